//! Mappings for the exports of other tools, and how a preset is chosen and fitted to a file.
//!
//! A preset is a TOML file beside this module, with the keys of a policy's mapping. [`choose`] finds the preset, and
//! [`fit`] lays the user's own mapping over the preset.

use std::path::Path;

use cutline_core::mapping::{FieldNames, Mapping, plain};
use cutline_core::queue::{Cell, Role, same_name};
use eyre::{Result, WrapErr, ensure, eyre};

use super::role_names;

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!($name, ".toml")))),*] };
}

/// Each built-in preset's name and TOML, in the order in which the presets are tried on a file.
pub const BUILT_IN: &[(&str, &str)] = built_in![
    "sentinel",
    "defender",
    "splunk",
    "elastic",
    "ocsf",
    "wazuh",
    "suricata",
    "security-hub",
    "guardduty",
    "sarif",
    "github",
    "dependabot",
    "grype",
    "trivy",
    "snyk",
    "gitlab",
    "github-issues",
    "alerta",
    "thehive",
    "jira",
    "servicenow",
    "zendesk",
    "freshdesk",
    "pagerduty",
    "ris",
    "web-of-science",
    "rayyan",
    "asreview"
];

/// The name and TOML of a built-in preset, whatever the case and hyphens, or of a preset file.
pub fn text(name: &str) -> Result<(String, String)> {
    if let Some((name, text)) = BUILT_IN.iter().find(|(known, _)| plain(Cell::Text(known)) == plain(Cell::Text(name))) {
        return Ok((name.to_string(), text.to_string()));
    }
    let names: Vec<&str> = BUILT_IN.iter().map(|(name, _)| *name).collect();
    ensure!(Path::new(name).exists(), "'{name}' is neither a preset file nor a built-in preset ({})", names.join(", "));
    Ok((name.to_owned(), std::fs::read_to_string(name).wrap_err_with(|| format!("cannot read {name}"))?))
}

/// The mapping of a built-in preset or of a preset file.
pub fn load(name: &str) -> Result<Mapping> {
    let (name, text) = text(name)?;
    let preset: Mapping = toml::from_str(&text).map_err(|error| eyre!("{name}: {}", error.to_string().trim_end()))?;
    Ok(Mapping { preset: Some(name), ..preset })
}

/// A mapping over the preset that it names, with no file at hand.
pub fn with_preset(mapping: Mapping) -> Result<Mapping> {
    Ok(match choose(&mapping, &[], false)? {
        Some(preset) => over_preset(mapping, preset),
        None => corrected(mapping),
    })
}

/// The built-in preset that a mapping started from.
pub(crate) fn built_in_of(mapping: &Mapping) -> Option<Mapping> {
    load(mapping.preset.as_deref().filter(|name| is_built_in(name))?).ok()
}

fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(known, _)| *known == name)
}

/// A saved mapping with the keys that its built-in preset has gained since, and that keep an item from closing wrongly.
fn corrected(mut mapping: Mapping) -> Mapping {
    let Some(preset) = built_in_of(&mapping) else { return mapping };
    mapping.edited = mapping.edited.or(preset.edited);
    mapping.raised_by = mapping.raised_by.or(preset.raised_by);
    mapping
}

/// The preset that a mapping names, else the preset that `fields` show.
pub fn choose(mapping: &Mapping, fields: &[String], may_recognise: bool) -> Result<Option<Mapping>> {
    match mapping.preset.as_deref() {
        _ if mapping.resolved => Ok(None),
        Some("none") => Ok(None),
        Some(name) => load(name).map(Some),
        None if may_recognise => {
            let presets = BUILT_IN.iter().map(|(name, _)| load(name)).collect::<Result<Vec<_>>>()?;
            Ok(presets.into_iter().find(|preset| is_shown_by(preset, fields)))
        }
        None => Ok(None),
    }
}

/// Whether `fields` have every name of one of the sets by which a preset is recognised.
fn is_shown_by(preset: &Mapping, fields: &[String]) -> bool {
    preset.recognise.iter().any(|names| names.iter().all(|name| preset.locate(name, fields).is_some()))
}

/// The user's mapping over a preset, with the preset's names as `fields` spell them. `fixed` roles
/// keep their field, and the preset gives only the roles that are `open`.
pub fn fit(
    mapping: Mapping,
    preset: Option<Mapping>,
    fields: &[String],
    joined: &[String],
    fixed: &[Role],
    open: impl Fn(Role) -> bool,
) -> Mapping {
    let open: Vec<Role> = Role::ALL.into_iter().filter(|&role| open(role)).collect();
    fit_open_roles(mapping, preset, fields, joined, fixed, &open)
}

/// The body of [`fit`], which is not generic so that it is compiled once.
fn fit_open_roles(
    mut mapping: Mapping,
    preset: Option<Mapping>,
    fields: &[String],
    joined: &[String],
    fixed: &[Role],
    open: &[Role],
) -> Mapping {
    let sought: Vec<Role> =
        [Role::Truth, Role::Score].into_iter().filter(|role| open.contains(role) && !fixed.contains(role)).collect();
    let Some(preset) = preset else {
        mapping.preset.take_if(|name| name == "none");
        // Labels that are joined on purpose win over the labels of a saved preset too.
        let mut labels = Mapping::default();
        if mapping.preset.is_some()
            && sought.contains(&Role::Truth)
            && let Some(field) = role_names::field_for(Role::Truth, joined)
        {
            labels.fields.insert(Role::Truth, FieldNames::One(field));
        }
        return labels.over(corrected(mapping));
    };
    let mut preset = unwrapped(preset, fields);
    preset.fields.retain(|role, _| open.contains(role));
    let own: Vec<String> =
        fields.iter().filter(|field| !preset.withhold.iter().any(|held| same_name(held, field))).cloned().collect();
    for role in sought {
        let names = preset.fields.get(&role).map_or(&[][..], FieldNames::names);
        let absent = names.iter().all(|name| preset.locate(name, fields).is_none());
        let mut found = role_names::field_for(role, joined);
        if found.is_none() && absent {
            found = role_names::field_for(role, &own);
        }
        if let Some(field) = found {
            mapping.fields.entry(role).or_insert(FieldNames::One(field));
        }
    }
    over_preset(mapping, preset)
}

/// Moves a preset's names into the wrapper that the file uses, and keeps only the history keys that the file has.
fn unwrapped(mut preset: Mapping, fields: &[String]) -> Mapping {
    let prefix = likeliest_prefix(&preset, fields);
    for field in preset.fields.values_mut() {
        let beside = if prefix.is_empty() { &[] } else { field.names() };
        *field = FieldNames::Several([&with_prefix(&prefix, field.names()), beside].concat());
    }
    let spaced =
        preset.withhold.iter().filter_map(|name| preset.locate(name, fields)).filter(|field| field.contains(' '));
    let spaced: Vec<String> =
        spaced.filter(|field| !preset.withhold.iter().any(|name| same_name(name, field))).cloned().collect();
    preset.withhold.extend(spaced);
    if !prefix.is_empty() {
        preset.withhold = [with_prefix(&prefix, &preset.withhold), preset.withhold].concat();
    }
    preset.keys = preset.keys.iter().filter_map(|key| preset.locate(key, fields)).cloned().collect();
    preset
}

/// The wrapper, with its dot, under which `fields` have most of a preset's names. No wrapper wins a tie.
fn likeliest_prefix(preset: &Mapping, fields: &[String]) -> String {
    let prefixes = preset.within.iter().map(|wrapper| format!("{wrapper}.")).chain([String::new()]);
    prefixes.max_by_key(|prefix| names_found(preset, prefix, fields)).unwrap_or_default()
}

fn names_found(preset: &Mapping, prefix: &str, fields: &[String]) -> usize {
    let names = preset.fields.values().flat_map(FieldNames::names).map(|name| format!("{prefix}{name}"));
    names.filter(|name| fields.iter().any(|field| same_name(field, name))).count()
}

fn with_prefix(prefix: &str, names: &[String]) -> Vec<String> {
    names.iter().map(|name| format!("{prefix}{name}")).collect()
}

/// Truth values that the user sorts add to the preset's, and win where the two disagree.
fn over_preset(mut mapping: Mapping, preset: Mapping) -> Mapping {
    let preset = preset.without_values_unfit_for(&mapping);
    let sorted = [&mapping.real, &mapping.benign, &mapping.neither].into_iter().flatten();
    let sorted: Vec<String> = sorted.map(|value| plain(Cell::Text(value))).collect();
    mapping.real.extend(unsorted(&preset.real, &sorted));
    mapping.benign.extend(unsorted(&preset.benign, &sorted));
    mapping.neither.extend(unsorted(&preset.neither, &sorted));
    let mut base = Mapping { real: Vec::new(), benign: Vec::new(), neither: Vec::new(), ..preset };
    // Entities and columns decide nothing, so a policy leaves them to its built-in preset.
    if base.preset.as_deref().is_some_and(is_built_in) {
        base.entities = None;
        base.columns.clear();
    }
    Mapping { preset: base.preset.clone(), resolved: true, ..mapping }.over(base)
}

/// A preset's truth `values`, without the values that the user has `sorted`.
fn unsorted(values: &[String], sorted: &[String]) -> Vec<String> {
    values.iter().filter(|value| !sorted.contains(&plain(Cell::Text(value)))).cloned().collect()
}
