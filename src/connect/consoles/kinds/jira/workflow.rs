//! Chooses how to close or reopen a Jira issue. Each project has transitions and resolutions of its own, so cutline
//! takes what the source file names, else the only choice, else one with a usual name. It never takes one at random.

use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::explain::format::inert;
use eyre::{Result, bail, ensure, eyre};
use serde_json::{Value, json};

use super::issue::{category, is_done};
use crate::consoles::settings::Settings;

pub(super) const KEYS: [&str; 4] = ["close_transition", "reopen_transition", "resolution", "dismissal_resolution"];

/// Usual names of a status or a transition, best first.
const CLOSED: [&str; 4] = ["Won't Do", "Closed", "Done", "Resolved"];
const REOPENED: [&str; 5] = ["Reopened", "Open", "To Do", "Backlog", "Waiting for support"];
/// Resolutions that say only that nobody will work on an issue.
const NEUTRAL: [&str; 3] = ["Won't Do", "Won't Fix", "Declined"];

/// What the source file says of the project's workflow.
pub(super) struct Workflow {
    close_transition: Option<String>,
    reopen_transition: Option<String>,
    resolution: Option<String>,
    dismissal_resolution: Option<String>,
}

impl Workflow {
    pub(super) fn new(settings: &Settings) -> Result<Workflow> {
        Ok(Workflow {
            close_transition: settings.text("close_transition")?,
            reopen_transition: settings.text("reopen_transition")?,
            resolution: settings.text("resolution")?,
            dismissal_resolution: settings.text("dismissal_resolution")?,
        })
    }

    /// The body of the request that closes an issue. `answer` lists the issue's transitions.
    pub(super) fn closing(&self, answer: &Value, reason: Option<DismissalReason>) -> Result<Value> {
        let closing: Vec<&Value> = members(&answer["transitions"]).filter(|each| is_done(&each["to"])).collect();
        let transition = choose(&closing, self.close_transition.as_deref(), &CLOSED, "close_transition")?;
        let mut body = json!({"transition": {"id": transition["id"]}});
        // Jira refuses a field that is not on the transition's screen. The workflow then sets the resolution itself.
        if let Some(field) = transition["fields"].get("resolution") {
            let allowed: Vec<&Value> = members(&field["allowedValues"]).collect();
            body["fields"] = json!({"resolution": {"id": self.resolution(&allowed, reason)?["id"]}});
        }
        refuse_needed_fields(transition, &body)?;
        Ok(body)
    }

    /// The body of the request that reopens an issue. A status in which work has not started is preferred.
    pub(super) fn reopening(&self, answer: &Value) -> Result<Value> {
        let mut opening: Vec<&Value> = members(&answer["transitions"]).filter(|each| !is_done(&each["to"])).collect();
        if self.reopen_transition.is_none() && opening.iter().any(|each| category(&each["to"]) == "new") {
            opening.retain(|each| category(&each["to"]) == "new");
        }
        let transition = choose(&opening, self.reopen_transition.as_deref(), &REOPENED, "reopen_transition")?;
        let body = json!({"transition": {"id": transition["id"]}});
        refuse_needed_fields(transition, &body)?;
        Ok(body)
    }

    /// A dismissal gets the project's own word for its reason, and the neutral resolution where there is none.
    fn resolution<'v>(&self, allowed: &[&'v Value], reason: Option<DismissalReason>) -> Result<&'v Value> {
        if let (Some(_), Some(named)) = (reason, &self.dismissal_resolution) {
            return choose(allowed, Some(named), &[], "dismissal_resolution");
        }
        let usual: &[&str] = match reason {
            Some(DismissalReason::FalsePositive) => &["False Positive", "Not a Bug", "Invalid"],
            Some(DismissalReason::Expected) => &["Works as Designed", "Expected Behavior", "Not a Bug"],
            Some(DismissalReason::Test) => &["Test", "Invalid"],
            None => &[],
        };
        match first_named(allowed, usual) {
            Some(own) => Ok(own),
            None => choose(allowed, self.resolution.as_deref(), &NEUTRAL, "resolution"),
        }
    }
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Whether a transition or a resolution has this name. A transition also goes by the status that it leads to.
fn is_named(choice: &Value, name: &str) -> bool {
    [&choice["name"], &choice["to"]["name"]]
        .iter()
        .any(|own| own.as_str().is_some_and(|own| own.eq_ignore_ascii_case(name)))
}

fn first_named<'v>(choices: &[&'v Value], names: &[&str]) -> Option<&'v Value> {
    names.iter().find_map(|name| choices.iter().copied().find(|choice| is_named(choice, name)))
}

/// The choice that the source file has `named` under `key`, else the only one, else the first with a `usual` name.
fn choose<'v>(choices: &[&'v Value], named: Option<&str>, usual: &[&str], key: &str) -> Result<&'v Value> {
    ensure!(!choices.is_empty(), "the workflow offers this account no {} for the issue", key.replace('_', " "));
    let found = match named {
        Some(name) => first_named(choices, &[name]),
        None if choices.len() == 1 => Some(choices[0]),
        None => first_named(choices, usual),
    };
    found.ok_or_else(|| {
        let names: Vec<&str> = choices.iter().filter_map(|choice| choice["name"].as_str()).collect();
        eyre!("set {key} in the source file to one of: {}", inert(&names.join(", ")))
    })
}

/// Fails for a transition whose screen needs a value that only a person can give.
fn refuse_needed_fields(transition: &Value, body: &Value) -> Result<()> {
    for (id, field) in transition["fields"].as_object().into_iter().flatten() {
        if field["required"] == true && field["hasDefaultValue"] != true && body["fields"][id].is_null() {
            let name = inert(field["name"].as_str().unwrap_or(id));
            bail!("the transition {} needs a value for {name}, so name another in the source file", transition["name"]);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNSET: Workflow =
        Workflow { close_transition: None, reopen_transition: None, resolution: None, dismissal_resolution: None };

    fn transition(name: &str, status: &str, category: &str) -> Value {
        json!({"id": name, "name": name, "to": {"name": status, "statusCategory": {"key": category}}, "fields": {}})
    }

    #[test]
    fn a_transition_is_the_named_one_the_only_one_or_a_usual_one_and_never_a_guess() {
        let start = transition("Start", "In Progress", "indeterminate");
        let ship = transition("Ship", "Released", "done");
        let refund = transition("Refund", "Refunded", "done");
        let only = json!({"transitions": [start, ship]});
        assert_eq!(UNSET.closing(&only, None).unwrap()["transition"]["id"], "Ship");
        let usual = json!({"transitions": [ship, transition("Finish", "Closed", "done")]});
        assert_eq!(UNSET.closing(&usual, None).unwrap()["transition"]["id"], "Finish");
        let unclear = json!({"transitions": [start, ship, refund]});
        assert!(UNSET.closing(&unclear, None).unwrap_err().to_string().ends_with("one of: Ship, Refund"));
        let named = Workflow { close_transition: Some("refund".to_owned()), ..UNSET };
        assert_eq!(named.closing(&unclear, None).unwrap()["transition"]["id"], "Refund");
        let back = json!({"transitions": [start, transition("Again", "Inbox", "new")]});
        assert_eq!(UNSET.reopening(&back).unwrap()["transition"]["id"], "Again");
    }

    #[test]
    fn a_screen_that_needs_a_persons_answer_is_refused() {
        let mut close = transition("Close", "Closed", "done");
        close["fields"]["customfield_1"] = json!({"name": "Root cause", "required": true});
        assert!(UNSET.closing(&json!({"transitions": [close]}), None).unwrap_err().to_string().contains("Root cause"));
    }
}
