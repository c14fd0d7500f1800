//! Mappings for the exports of other tools, and how one is chosen and fitted to a file.

use std::path::Path;

use cutline_core::mapping::{FieldNames, Mapping, plain};
use cutline_core::queue::{Cell, Role, same_name};
use eyre::{Result, WrapErr, ensure, eyre};

use super::role_names;

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!($name, ".toml")))),*] };
}

/// Names and TOML, in the order in which they are tried on a file.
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
    "thehive",
    "jira",
    "servicenow",
    "zendesk",
    "freshdesk",
    "pagerduty",
    "ris",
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

/// A saved mapping with the keys that its built-in preset has gained since, and that keep an item from closing wrongly.
fn corrected(mut mapping: Mapping) -> Mapping {
    let built_in = BUILT_IN.iter().find(|(name, _)| mapping.preset.as_deref() == Some(name));
    let Some(preset) = built_in.and_then(|(name, _)| load(name).ok()) else { return mapping };
    mapping.edited = mapping.edited.or(preset.edited);
    mapping.raised_by = mapping.raised_by.or(preset.raised_by);
    mapping
}

/// The preset that a mapping names, else the one that `fields` show.
pub fn choose(mapping: &Mapping, fields: &[String], may_recognise: bool) -> Result<Option<Mapping>> {
    match mapping.preset.as_deref() {
        _ if mapping.resolved => Ok(None),
        Some("none") => Ok(None),
        Some(name) => load(name).map(Some),
        None if may_recognise => {
            let presets = BUILT_IN.iter().map(|(name, _)| load(name)).collect::<Result<Vec<_>>>()?;
            let has_all =
                |preset: &Mapping, names: &[String]| names.iter().all(|name| preset.locate(name, fields).is_some());
            Ok(presets.into_iter().find(|preset| preset.recognise.iter().any(|names| has_all(preset, names))))
        }
        None => Ok(None),
    }
}

/// The user's mapping over a preset, with the preset's names as `fields` spell them. `fixed` roles
/// keep their field, and the preset gives only the roles that are `open`.
pub fn fit(
    mut mapping: Mapping,
    preset: Option<Mapping>,
    fields: &[String],
    joined: &[String],
    fixed: &[Role],
    open: impl Fn(Role) -> bool,
) -> Mapping {
    let named = |among: &[String], role: Role| {
        let field = role_names::resolve(&Mapping::default(), among, &[], |other| other == role).remove(&role);
        field.filter(|_| open(role) && !fixed.contains(&role)).map(|field| (role, FieldNames::One(field)))
    };
    let Some(preset) = preset else {
        mapping.preset.take_if(|name| name == "none");
        // Labels that are joined on purpose win over those of a saved preset too.
        let labels = named(joined, Role::Truth).filter(|_| mapping.preset.is_some());
        return Mapping { fields: labels.into_iter().collect(), ..Mapping::default() }.over(corrected(mapping));
    };
    let mut preset = unwrapped(preset, fields);
    preset.fields.retain(|role, _| open(*role));
    let own: Vec<String> =
        fields.iter().filter(|field| !preset.withhold.iter().any(|held| same_name(held, field))).cloned().collect();
    for role in [Role::Truth, Role::Score] {
        let names = preset.fields.get(&role).map_or(&[][..], FieldNames::names);
        let absent = names.iter().all(|name| preset.locate(name, fields).is_none());
        if let Some((role, field)) = named(joined, role).or_else(|| named(&own, role).filter(|_| absent)) {
            mapping.fields.entry(role).or_insert(field);
        }
    }
    over_preset(mapping, preset)
}

/// Moves a preset's names into the wrapper that the file uses, and keeps the history keys that it has.
fn unwrapped(mut preset: Mapping, fields: &[String]) -> Mapping {
    let has = |name: &str| fields.iter().any(|field| same_name(field, name));
    let found = |prefix: &String| {
        preset.fields.values().flat_map(FieldNames::names).filter(|name| has(&format!("{prefix}{name}"))).count()
    };
    let prefixes = preset.within.iter().map(|wrapper| format!("{wrapper}.")).chain([String::new()]);
    let prefix = prefixes.max_by_key(found).unwrap_or_default();
    let wrapped = |names: &[String]| -> Vec<String> { names.iter().map(|name| format!("{prefix}{name}")).collect() };
    for field in preset.fields.values_mut() {
        let beside = if prefix.is_empty() { &[] } else { field.names() };
        *field = FieldNames::Several([&wrapped(field.names()), beside].concat());
    }
    let spaced =
        preset.withhold.iter().filter_map(|name| preset.locate(name, fields)).filter(|field| field.contains(' '));
    let spaced: Vec<String> =
        spaced.filter(|field| !preset.withhold.iter().any(|name| same_name(name, field))).cloned().collect();
    preset.withhold.extend(spaced);
    if !prefix.is_empty() {
        preset.withhold = [wrapped(&preset.withhold), preset.withhold].concat();
    }
    preset.keys = preset.keys.iter().filter_map(|key| preset.locate(key, fields)).cloned().collect();
    preset
}

/// Truth values that the user sorts add to the preset's, and win where the two disagree.
fn over_preset(mut mapping: Mapping, preset: Mapping) -> Mapping {
    let preset = preset.without_values_unfit_for(&mapping);
    let sorted = [&mapping.real, &mapping.benign, &mapping.neither].into_iter().flatten();
    let sorted: Vec<String> = sorted.map(|value| plain(Cell::Text(value))).collect();
    let rest = |values: &[String]| -> Vec<String> {
        values.iter().filter(|value| !sorted.contains(&plain(Cell::Text(value)))).cloned().collect()
    };
    mapping.real.extend(rest(&preset.real));
    mapping.benign.extend(rest(&preset.benign));
    mapping.neither.extend(rest(&preset.neither));
    let base = Mapping { real: Vec::new(), benign: Vec::new(), neither: Vec::new(), ..preset };
    Mapping { preset: base.preset.clone(), resolved: true, ..mapping }.over(base)
}
