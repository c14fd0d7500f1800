//! Open items that a person has in hand. A push never closes one over that person's head.

use cutline_engine::explain::format::{inert, shortened};
use serde_json::Value;

/// The names that ticket systems give the assignee, for consoles whose fields cutline does not know.
const ASSIGNEE_FIELDS: [&str; 7] = [
    "assignee",
    "assignees",
    "assignee_id",
    "assigned_to",
    "assignedTo",
    "assigned",
    "kibana.alert.workflow_assignee_ids",
];
/// The fields of a user that name them, best first.
const NAME_FIELDS: [&str; 8] =
    ["login", "displayName", "assignedTo", "name", "email", "userPrincipalName", "display_value", "objectId"];

/// What a person has done with an item that is still open. Each variant holds a clause that says so.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Taken {
    /// They are assigned to it, or are at work on it.
    InHand(String),
    /// They have recorded a finding, which a closure would erase.
    Classified(String),
}

impl Taken {
    /// `assignee` is a name, a user, a list of users, or `true`. `None` when it is nobody, or only a program or a group.
    pub(crate) fn by(assignee: &Value) -> Option<Taken> {
        Some(Taken::InHand(format!("it is assigned to {}", quoted(&person(assignee)?))))
    }

    /// [`Taken::by`], for a record that may name its assignee in any of the usual ways.
    pub(crate) fn by_usual_field(record: &Value) -> Option<Taken> {
        ASSIGNEE_FIELDS.iter().find_map(|field| Taken::by(&record[field]))
    }

    /// `None` for a blank, and for the console's word for no finding, which is `neutral`.
    pub(crate) fn classified_as(classification: &Value, neutral: &str) -> Option<Taken> {
        let finding = classification.as_str().filter(|finding| !finding.is_empty() && *finding != neutral)?;
        Some(Taken::Classified(format!("a person has classified it as {}", quoted(finding))))
    }
}

fn quoted(text: &str) -> String {
    shortened(&inert(text), 60)
}

fn person(assignee: &Value) -> Option<String> {
    match assignee {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some("someone".to_owned()),
        Value::Number(id) => (id.as_u64() != Some(0)).then(|| format!("user {id}")),
        Value::String(name) => {
            let is_nobody = ["", "unassigned", "none", "nobody"].contains(&name.trim().to_lowercase().as_str());
            (!is_nobody).then(|| name.clone())
        }
        Value::Array(users) => users.iter().find_map(person),
        Value::Object(fields) => {
            // These are the words of GitHub, Jira and Sentinel.
            if assignee["type"] == "Bot" || assignee["accountType"] == "app" || assignee["ownerType"] == "Group" {
                return None;
            }
            let name = NAME_FIELDS.iter().find_map(|field| person(&assignee[field]));
            // Sentinel gives an incident without an owner an owner whose fields are all null.
            let mut others = fields.iter().filter(|(field, _)| *field != "ownerType");
            name.or_else(|| others.any(|(_, value)| person(value).is_some()).then(|| "someone".to_owned()))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_person_takes_an_item() {
        let ann = Some(Taken::InHand("it is assigned to ann".to_owned()));
        for assignee in [json!("ann"), json!({"login": "ann"}), json!([{"login": "ci", "type": "Bot"}, "ann"])] {
            assert_eq!(Taken::by(&assignee), ann, "{assignee}");
        }
        assert!(Taken::by(&json!({"accountId": "5b10"})).is_some());
        for nobody in [
            json!(""),
            json!([]),
            json!("Unassigned"),
            json!({"objectId": null, "email": null, "assignedTo": null, "ownerType": "Unknown"}),
            json!({"assignedTo": "Night shift", "ownerType": "Group"}),
        ] {
            assert_eq!(Taken::by(&nobody), None, "{nobody}");
        }
    }
}
