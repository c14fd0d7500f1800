//! Reads a Jira issue: whether it is open, who has it in hand, and which of its fields a decision may rest on.

use cutline_core::queue::pulled::State;
use eyre::{OptionExt, Result};
use serde_json::{Map, Value, json};

use crate::consoles::console::Item;
use crate::consoles::kinds::taken::Taken;
use crate::consoles::kinds::trail::Trail;

/// Fields that change while an issue stays what it was. Other people's comments count by their number.
const BOOKKEEPING: [&str; 6] = ["updated", "lastViewed", "watches", "votes", "comment", "worklog"];

/// An issue keeps its id when it moves to another project, and gets another key.
pub(super) fn id(issue: &Value) -> Result<&str> {
    issue["id"].as_str().ok_or_eyre("an issue has no id")
}

/// Each workflow names its own statuses, but every status is in one of three categories.
pub(super) fn category(status: &Value) -> &str {
    status["statusCategory"]["key"].as_str().unwrap_or_default()
}

pub(super) fn is_done(status: &Value) -> bool {
    category(status) == "done"
}

/// `trail` with cutline's comments among `comments`.
pub(super) fn trail(comments: &Value, mut trail: Trail) -> Trail {
    for comment in comments.as_array().into_iter().flatten() {
        trail.add(&comment["body"], &comment["created"], &Value::Null);
    }
    trail
}

/// `new_status` is a status in which nobody has started work, whatever its category.
pub(super) fn item(issue: Value, trail: &Trail, new_status: &str) -> Result<Item> {
    let key = id(&issue)?.to_owned();
    let fields = &issue["fields"];
    let status = fields["status"]["name"].as_str().ok_or_eyre("an issue came without its status")?;
    let state = if is_done(&fields["status"]) {
        // A resolution's date is renewed when a person changes the resolution, and is missing in some workflows.
        let closed_at = fields.get("resolutiondate").filter(|date| !date.is_null());
        trail.state_when_closed(closed_at.unwrap_or(&fields["statuscategorychangedate"]), &Value::Null)
    } else {
        State::Open
    };
    // A workflow may leave the resolution set on an issue that cutline has reopened.
    let classified = Taken::classified_as(&fields["resolution"]["name"], "Unresolved").filter(|_| trail.count == 0);
    let is_started = category(&fields["status"]) == "indeterminate" && !status.eq_ignore_ascii_case(new_status);
    let started = is_started.then(|| Taken::InHand("a person has started work on it".to_owned()));
    Ok(Item {
        version: Item::new(String::new(), state, lasting(fields, trail), &[]).version,
        has_leftover: state == State::Open && trail.says_closed(),
        taken: classified.or_else(|| Taken::by(&fields["assignee"])).or(started),
        ..Item::new(key, state, issue, &[])
    })
}

/// The fields that make an issue's version.
fn lasting(fields: &Value, trail: &Trail) -> Value {
    let mut lasting = Map::new();
    for (name, value) in fields.as_object().into_iter().flatten() {
        if value.get("completedCycles").is_some() {
            // A service desk's SLA counts down by the minute, so only a breach is a change.
            lasting.insert(name.clone(), json!(value["ongoingCycle"]["breached"] == true));
        } else if !value.is_null() && !BOOKKEEPING.contains(&name.as_str()) {
            lasting.insert(name.clone(), value.clone());
        }
    }
    let comments = fields["comment"]["total"].as_u64().unwrap_or(0);
    lasting.insert("comment".to_owned(), comments.saturating_sub(trail.count).into());
    Value::Object(lasting)
}
