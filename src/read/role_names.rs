//! Finds the field for each role: the one that the mapping gives, else one with a usual name.

use super::Mapping;
use crate::queue::{Role, Roles, same_name};

/// Best first, in lower case without punctuation.
fn usual_names(role: Role) -> &'static [&'static str] {
    match role {
        Role::Id => &["id", "alertid", "itemid", "ticketid", "messageid", "findingid", "uuid", "uid", "eventid"],
        Role::Title => &[
            "title",
            "subject",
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
            &["truth", "groundtruth", "label", "truelabel", "analystlabel", "disposition", "actual", "ytrue"]
        }
        Role::Reason => &["reason", "rationale", "justification", "explanation", "reasoning"],
        Role::Group | Role::Weight => &[],
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn is_role_name(name: &str) -> bool {
    let name = plain(name);
    Role::ALL.into_iter().any(|role| usual_names(role).contains(&name.as_str()))
}

/// A mapped role whose field is not among `fields` keeps its first name, since a later record may have it.
/// `may_guess` says which roles may be found by name, and `reserved` fields are never found that way.
pub fn resolve(mapping: &Mapping, fields: &[String], reserved: &[String], may_guess: impl Fn(Role) -> bool) -> Roles {
    let mut roles = Roles::new();
    for (&role, choices) in &mapping.fields {
        let spelled = |name: &String| {
            fields.iter().find(|field| *field == name).or_else(|| fields.iter().find(|field| same_name(field, name)))
        };
        if let Some(field) = choices.names().iter().find_map(spelled).or(choices.names().first()) {
            roles.insert(role, field.clone());
        }
    }
    let taken: Vec<String> = roles.values().chain(reserved).cloned().collect();
    let free = fields.iter().filter(|field| !taken.iter().any(|other| same_name(other, field)));
    let free: Vec<(String, &String)> = free.map(|field| (plain(field), field)).collect();
    for role in Role::ALL.into_iter().filter(|&role| !mapping.fields.contains_key(&role) && may_guess(role)) {
        let named = |name: &&str| {
            // `id` is preferred to `_id`, which only reads the same without its punctuation.
            free.iter().filter(|(plain, _)| plain == name).min_by_key(|(_, field)| field.len())
        };
        if let Some((_, field)) = usual_names(role).iter().find_map(named) {
            roles.insert(role, (*field).clone());
        }
    }
    roles
}
