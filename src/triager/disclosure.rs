//! Which fields a triager sees.

use std::collections::BTreeSet;

use eyre::{Result, ensure};
use serde_json::{Map, Value};

use super::answer::{ABOUT_CONFIDENCE, AnswerKind};
use crate::dataset::Evaluation;
use crate::queue::lacks_field;

/// Earlier grades of a paper, and the list of papers that are known to be relevant.
const GRADES: [&str; 14] = [
    "anchors",
    "overall",
    "criteria",
    "relation",
    "evidence_level",
    "flags",
    "key_finding",
    "methodology",
    "why_it_matters",
    "limitations",
    "relevance_reason",
    "selection_reason",
    "verification",
    "screen_score",
];
/// Other names for what the screening model hides.
const PRESTIGE: [&str; 5] = ["citations", "cited_by_count", "citationcount", "journal", "publisher"];

/// Dotted paths in lower case. A path passes through a list to each of its entries.
#[derive(Default)]
pub struct Disclosure {
    withheld: Vec<String>,
    /// Empty for all that are not withheld.
    only: Vec<String>,
}

/// The fields that were sent and withheld, as they really came.
#[derive(Default)]
pub struct Disclosed {
    sent: BTreeSet<String>,
    withheld: BTreeSet<String>,
}

fn path_of(field: &str) -> String {
    let is_index = |(place, part): &(usize, &str)| *place > 0 && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = field.trim().split('.').enumerate().filter(|part| !is_index(part));
    parts.map(|(_, part)| part.to_lowercase()).collect::<Vec<_>>().join(".")
}

fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A search engine repeats a document's fields under wrappers of its own, such as `fields` and `highlight`.
fn is_copy_of(path: &str, withheld: &str) -> bool {
    withheld.contains('.') && path.split_once('.').is_some_and(|(_, inner)| is_within(inner, withheld))
}

impl Disclosure {
    /// What gives the truth away is never sent. What would only sway the triager is sent when `send` names it.
    pub fn new(evaluation: &Evaluation, kind: AnswerKind, send: &[String]) -> Result<Disclosure> {
        let (telling, fields) = (evaluation.telling_fields(), evaluation.queue.source.fields());
        let mut withheld: Vec<String> = telling.truth.iter().map(|field| path_of(field)).collect();
        let only: Vec<String> = send.iter().map(|field| path_of(field)).collect();
        for (field, path) in send.iter().zip(&only) {
            ensure!(
                !withheld.iter().any(|own| is_within(path, own)),
                "--send names '{field}', which gives the truth away"
            );
            let is_known = |known: &String| is_within(&path_of(known), path) || is_within(path, &path_of(known));
            ensure!(fields.iter().any(is_known), "--send names '{field}', but {}", lacks_field(field, &fields));
        }
        let answers = kind
            .fields()
            .into_iter()
            .chain(ABOUT_CONFIDENCE)
            .flat_map(|field| [field.to_owned(), format!("earlier_{field}")]);
        let hidden = evaluation.model.iter().flat_map(|model| model.card.hidden.clone());
        let grades = GRADES.into_iter().chain(PRESTIGE).filter(|_| kind == AnswerKind::Screening).map(String::from);
        let swaying = telling.triage.into_iter().chain(answers).chain(hidden).chain(grades);
        withheld.extend(swaying.map(|field| path_of(&field)).filter(|path| !only.contains(path)));
        Ok(Disclosure { withheld, only })
    }

    pub fn narrow(&self, fields: &mut Map<String, Value>, disclosed: &mut Disclosed) {
        self.narrow_under("", fields, disclosed);
        disclosed.sent.extend(fields.keys().cloned());
    }

    fn narrow_under(&self, prefix: &str, fields: &mut Map<String, Value>, disclosed: &mut Disclosed) {
        fields.retain(|key, value| {
            let name = format!("{prefix}{key}");
            let path = path_of(&name);
            if self.withheld.iter().any(|own| is_within(&path, own) || is_copy_of(&path, own)) {
                disclosed.withheld.insert(name);
                return false;
            }
            let is_named = self.only.is_empty() || self.only.iter().any(|own| is_within(&path, own));
            let leads_on = (value.is_object() || value.is_array()) && self.only.iter().any(|own| is_within(own, &path));
            if is_named || leads_on {
                self.narrow_value(&format!("{name}."), value, disclosed);
            }
            is_named || leads_on
        });
    }

    fn narrow_value(&self, prefix: &str, value: &mut Value, disclosed: &mut Disclosed) {
        match value {
            Value::Object(fields) => self.narrow_under(prefix, fields, disclosed),
            Value::Array(entries) => entries.iter_mut().for_each(|entry| self.narrow_value(prefix, entry, disclosed)),
            _ => {}
        }
    }
}

impl Disclosed {
    pub fn in_words(&self) -> String {
        let sent = ["id"].into_iter().chain(self.sent.iter().map(String::as_str).filter(|name| *name != "id"));
        let withheld = Vec::from_iter(self.withheld.iter().map(String::as_str)).join(", ");
        let withheld = if withheld.is_empty() { withheld } else { format!("\nWithholding: {withheld}.") };
        format!("Sending: {}.{withheld}", sent.collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn narrowed(withheld: &[&str], only: &[&str], mut item: Value) -> Value {
        let [withheld, only] = [withheld, only].map(|fields| fields.iter().map(|field| path_of(field)).collect());
        Disclosure { withheld, only }.narrow(item.as_object_mut().unwrap(), &mut Disclosed::default());
        item
    }

    #[test]
    fn a_withheld_field_goes_however_it_is_nested_or_spelt() {
        let item = json!({"A.b": 1, "a": {"B": 2, "c": 3}, "a.b.d": 4, "ab": 5, "list": [{"x": 6, "y": 7}, {"X": 8}]});
        assert_eq!(narrowed(&["a.b", "list.0.x"], &[], item), json!({"a": {"c": 3}, "ab": 5, "list": [{"y": 7}, {}]}));
    }

    #[test]
    fn a_withheld_field_goes_from_under_a_wrapper_too() {
        let item = json!({"fields": {"alert.outcome": [1], "alert.host": [2]}, "http": {"status": 3}});
        assert_eq!(
            narrowed(&["alert.outcome", "status"], &[], item),
            json!({"fields": {"alert.host": [2]}, "http": {"status": 3}})
        );
    }

    #[test]
    fn naming_an_object_does_not_send_what_is_withheld_inside_it() {
        let item = json!({"a": {"truth": 1, "c": 2}, "d": {"e": 3, "f": 4}, "g": 5});
        assert_eq!(narrowed(&["a.truth"], &["a", "d.e"], item), json!({"a": {"c": 2}, "d": {"e": 3}}));
    }
}
