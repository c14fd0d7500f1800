//! Finds the field for each role: the field that the mapping gives, else a field with a usual name.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Role, Roles, names_a_severity_abroad, same_name};

/// In bytes, over twice the longest usual name. The search for a header asks about whole lines too, which this rules
/// out quickly.
const LONGEST_NAME: usize = 80;

/// The usual names of the rule, best first, as [`plain`] writes them. A bare `category` is left out, since people set
/// that field too.
const RULE_NAMES: [&str; 19] = [
    "rule",
    "ruleid",
    "rulename",
    "detectionrule",
    "alertrule",
    "alertruleid",
    "alertrulename",
    "detector",
    "detectorid",
    "detectorname",
    "signature",
    "signatureid",
    "signaturename",
    "alertsignature",
    "alertsignatureid",
    "checkid",
    "checkname",
    "alerttype",
    "findingtype",
];

/// A role's usual names, best first, as [`plain`] writes them.
fn usual_names(role: Role) -> &'static [&'static str] {
    match role {
        Role::Id => &["id", "alertid", "itemid", "ticketid", "messageid", "findingid", "uuid", "uid", "eventid"],
        Role::Title => &[
            "title",
            "subject",
            "articletitle",
            "documenttitle",
            "primarytitle",
            "alertname",
            "name",
            "summary",
            "rulename",
            "signature",
            "description",
            "message",
            "triagedominantrelationrelation",
        ],
        Role::Time => &[
            "time",
            "timestamp",
            "createdat",
            "created",
            "createdtime",
            "eventtime",
            "datetime",
            "date",
            "timegenerated",
            "receivedat",
            "received",
            "ts",
            "publisheddate",
            "published",
        ],
        Role::Severity => &[
            "severity",
            "sev",
            "severitylevel",
            "severitylabel",
            "alertseverity",
            "risklevel",
            "criticality",
            "priority",
        ],
        Role::Verdict => &["verdict", "triageverdict", "modelverdict", "aiverdict", "prediction", "decision"],
        Role::Confidence => &["confidence", "conf", "verdictconfidence", "confidencescore", "certainty"],
        Role::Score => &["score", "riskscore", "triagescore", "anomalyscore"],
        Role::Truth => {
            &["truth", "groundtruth", "label", "truelabel", "analystlabel", "disposition", "actual", "ytrue", "xtruth"]
        }
        Role::Reason => &["reason", "rationale", "justification", "explanation", "reasoning"],
        // The rule's names are in `RULE_NAMES`, since they say nothing of where a header or an id is.
        Role::Group | Role::Weight | Role::Rule => &[],
    }
}

/// A name in lower case without punctuation. A search hit holds its record under `_source`, and the hit's `_score` is
/// only how well it fitted the search.
fn plain(name: &str) -> String {
    let name = if name == "_score" { "" } else { name.strip_prefix("_source.").unwrap_or(name) };
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The role that a field usually has.
pub fn role_named(name: &str) -> Option<Role> {
    if name.len() > LONGEST_NAME || !name.contains(char::is_alphabetic) {
        return None;
    }
    let name = plain(name);
    Role::ALL.into_iter().find(|&role| usual_names(role).contains(&name.as_str()))
}

/// Whether a field goes by a usual name for the rule that raised an item.
pub fn names_rule(name: &str) -> bool {
    RULE_NAMES.contains(&plain(name).as_str())
}

/// The field with the best of the rule's usual names. That field may have another role too.
fn rule_among(fields: &[String], withheld: &[String]) -> Option<String> {
    let free = fields.iter().filter(|field| !withheld.iter().any(|other| same_name(other, field)));
    let ranked = free.filter_map(|field| {
        let name = plain(field);
        Some((RULE_NAMES.iter().position(|usual| *usual == name)?, field))
    });
    ranked.filter(|(_, field)| !holds_fields(field, fields)).min().map(|(_, field)| field.clone())
}

/// Whether `field` is an object with other fields under it.
fn holds_fields(field: &str, fields: &[String]) -> bool {
    fields.iter().any(|other| other.strip_prefix(field).is_some_and(|rest| rest.starts_with('.')))
}

/// How well a name suggests a severity, even if it is no usual name. The lower the rank, the better.
pub(crate) fn severity_likeness(name: &str) -> Option<usize> {
    const ENDINGS: [&str; 9] =
        ["severity", "sev", "criticality", "priority", "prio", "level", "urgency", "risk", "impact"];
    const OTHER_MEASURES: [&str; 6] = ["confidence", "certainty", "likelihood", "precision", "evidence", "effort"];
    let whole = name.strip_suffix(".name").unwrap_or(name);
    let name = plain(whole);
    let name = ["name", "label", "rating"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    if OTHER_MEASURES.iter().any(|word| name.contains(word)) {
        return None;
    }
    ENDINGS
        .iter()
        .position(|ending| name.ends_with(ending))
        .or_else(|| names_a_severity_abroad(whole).then_some(ENDINGS.len()))
}

/// The role that the mapping gives a field, else the role that the field usually has.
pub(crate) fn role_of(name: &str, mapping: &Mapping) -> Option<Role> {
    let mapped = mapping
        .fields
        .iter()
        .filter(|(role, _)| **role != Role::Rule)
        .find(|(_, field)| field.names().iter().any(|field| same_name(field, name)));
    mapped.map(|(role, _)| *role).or_else(|| role_named(name))
}

/// The field for each role. A mapped role whose field is not among `fields` keeps its first name, since a later record
/// may have that field. `may_guess` says which roles may be found by name, and `reserved` fields are never found that
/// way.
pub(crate) fn resolve(
    mapping: &Mapping,
    fields: &[String],
    reserved: &[String],
    may_guess: &dyn Fn(Role) -> bool,
) -> Roles {
    let mut roles = Roles::new();
    for (&role, choices) in &mapping.fields {
        let found = choices.names().iter().find_map(|name| mapping.locate(name, fields));
        if let Some(field) = found.or(choices.names().first()) {
            roles.insert(role, field.clone());
        }
    }
    // The rule is set aside meanwhile, so that its field can still be found as the title.
    let mapped_rule = roles.remove(&Role::Rule);
    let taken: Vec<String> = roles.values().chain(reserved).chain(&mapping.withhold).cloned().collect();
    let free = fields.iter().filter(|field| !taken.iter().any(|other| same_name(other, field)));
    let free: Vec<(String, String)> = free.map(|field| (plain(field), field.clone())).collect();
    for role in Role::ALL.into_iter().filter(|&role| !mapping.fields.contains_key(&role) && may_guess(role)) {
        // What an alert tool calls confidence is about its own detection, unless a triager added a verdict.
        if role == Role::Confidence && mapping.preset.is_some() && !roles.contains_key(&Role::Verdict) {
            continue;
        }
        // An id may hold the truth or the like in its text, and still be the id.
        let shared =
            roles.iter().filter(|(other, field)| role == Role::Id && **other != Role::Group && fields.contains(field));
        let shared: Vec<(String, String)> = shared.map(|(_, field)| (plain(field), field.clone())).collect();
        if let Some(field) = best_named(role, &free, &shared, fields) {
            roles.insert(role, field.clone());
        }
    }
    let seeks_rule = !mapping.fields.contains_key(&Role::Rule) && may_guess(Role::Rule);
    let rule = if seeks_rule { rule_among(fields, &mapping.withhold) } else { mapped_rule };
    roles.extend(rule.map(|field| (Role::Rule, field)));
    roles
}

/// The field with the best of a role's usual names. `free` and `shared` hold each candidate's [`plain`] name and its
/// own name.
fn best_named<'f>(
    role: Role,
    free: &'f [(String, String)],
    shared: &'f [(String, String)],
    fields: &[String],
) -> Option<&'f String> {
    usual_names(role).iter().find_map(|name| {
        let fitting = free.iter().chain(shared).filter(|(plain, _)| plain == name).map(|(_, field)| field);
        // Suricata's `verdict` is an object.
        let usable = fitting.filter(|field| role != Role::Verdict || !holds_fields(field, fields));
        // A name that needed no punctuation taken off comes first.
        usable.min_by_key(|field| field.strip_prefix("_source.").unwrap_or(field).len())
    })
}

/// The field among `fields` that has `role` by its name alone.
pub(crate) fn field_for(role: Role, fields: &[String]) -> Option<String> {
    resolve(&Mapping::default(), fields, &[], &|other| other == role).remove(&role)
}
