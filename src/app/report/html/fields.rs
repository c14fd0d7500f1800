//! The fields by which a signer knows an item, and by which the report slices the queue.

use cutline_core::queue::{Cell, Record, Role, is_hidden};
use cutline_engine::dataset::{Evaluation, hindsight};
use eyre::Result;
use foldhash::HashSet;

const SAMPLED_ROWS: usize = 300;
/// Each field that the report slices by is read from every item.
const MOST_KINDS: usize = 2;

/// How the name of a field ends, in lower case without punctuation, best first.
const HOSTS: [&str; 8] = ["hostname", "host", "devicename", "computername", "computer", "agentname", "asset", "device"];
const PEOPLE: [&str; 8] = ["username", "user", "accountname", "accountupn", "sender", "from", "requester", "author"];
const TITLES: [&str; 3] = ["title", "subject", "summary"];

/// The queue's fields by what they say of an item, as guessed from their names and a sample of their values.
pub(crate) struct Fields {
    /// The title, and then the fields that can stand in for one.
    headings: Vec<String>,
    rule: Option<String>,
    host: Option<String>,
    person: Option<String>,
    /// Other fields that sort the items into kinds, the likeliest first.
    kinds: Vec<String>,
    has_severity: bool,
}

impl Fields {
    pub(crate) fn of(evaluation: &Evaluation) -> Result<Fields> {
        let queue = &evaluation.queue;
        let rows: Vec<usize> = queue.spread_rows(SAMPLED_ROWS).collect();
        let sample = queue.records(&rows)?;
        let rule = queue.roles.get(&Role::Rule).cloned();
        let mut free = free_fields(evaluation);
        free.retain(|field| Some(field) != rule.as_ref() && sample.iter().any(|record| record.text(field).is_some()));
        let host = first_named(&free, &HOSTS);
        let person = first_named(&free, &PEOPLE);
        let title = first_named(&free, &TITLES);
        let others = free.iter().filter(|field| Some(*field) != host.as_ref() && Some(*field) != title.as_ref());
        let kinds = others.filter(|field| names_kinds(&sample, field)).take(MOST_KINDS).cloned().collect();
        let headings = [
            queue.roles.get(&Role::Title).cloned(),
            title,
            free.iter().find(|field| is_prose(&sample, field)).cloned(),
            rule.clone(),
            free.iter().find(|field| !queue.roles.contains_key(&Role::Id) && names_each(&sample, field)).cloned(),
        ];
        let headings = headings.into_iter().flatten().collect();
        Ok(Fields { headings, rule, host, person, kinds, has_severity: queue.severity.is_some() })
    }

    pub(crate) fn for_slices(&self) -> Vec<String> {
        let mut fields: Vec<String> = self.rule.iter().chain(&self.kinds).take(MOST_KINDS).cloned().collect();
        fields.extend(self.host.clone());
        if self.has_severity {
            fields.push("severity".to_owned());
        }
        fields
    }

    /// What to call an item. A value that is only a number needs the name of its field.
    pub(crate) fn heading(&self, record: &Record) -> Option<String> {
        let (field, text) = self.headings.iter().find_map(|field| Some((field, record.text(field)?)))?;
        Some(if text.contains(char::is_alphabetic) { text } else { format!("{field} {text}") })
    }

    /// The item's rule, host, person and kinds, each after the name of its field.
    pub(crate) fn facts<'a>(&'a self, record: &Record) -> Vec<(&'a str, String)> {
        let named = [&self.rule, &self.host, &self.person].into_iter().flatten();
        let mut listed = HashSet::default();
        let fields = named.chain(&self.kinds).filter(|field| listed.insert(*field));
        fields.filter_map(|field| Some((field.as_str(), record.text(field)?))).collect()
    }
}

/// The fields that have no role, and were not filled in after triage.
fn free_fields(evaluation: &Evaluation) -> Vec<String> {
    let queue = &evaluation.queue;
    let mut hidden = evaluation.telling_fields().truth;
    hidden.extend(evaluation.model.iter().flat_map(|model| model.card.hidden.clone()));
    let mut fields = evaluation.key_names();
    fields.retain(|field| {
        // A list's first entry says little about an item.
        let is_in_list = field.split('.').skip(1).any(|part| part.parse::<usize>().is_ok());
        let is_hindsight = is_hidden(field, &hidden) || hindsight::is_named_so(queue, field);
        !is_in_list && !is_hindsight && queue.role_of(field).is_none()
    });
    fields
}

fn first_named(fields: &[String], endings: &[&str]) -> Option<String> {
    endings.iter().find_map(|ending| fields.iter().find(|field| plain(field).ends_with(ending))).cloned()
}

fn plain(field: &str) -> String {
    field.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

fn values_of(sample: &[Record], field: &str) -> Vec<String> {
    sample.iter().filter_map(|record| record.text(field)).collect()
}

/// Whether most items have several words in the field.
fn is_prose(sample: &[Record], field: &str) -> bool {
    let sentences = values_of(sample, field).into_iter().filter(|text| text.split_whitespace().nth(4).is_some());
    sentences.count() * 2 > sample.len()
}

/// Whether every item has a name of its own in the field, such as that of a CVE.
fn names_each(sample: &[Record], field: &str) -> bool {
    let names: HashSet<String> = values_of(sample, field).into_iter().collect();
    names.len() == sample.len() && names.iter().all(|name| name.contains(char::is_alphabetic))
}

/// Whether most items have the field, its values repeat, and they are names rather than measurements or prose.
fn names_kinds(sample: &[Record], field: &str) -> bool {
    let values: Vec<String> = values_of(sample, field);
    let distinct: HashSet<&String> = values.iter().collect();
    let is_common = values.len() * 2 > sample.len();
    let repeats = (2..=values.len() / 2).contains(&distinct.len());
    is_common && repeats && distinct.iter().all(|text| is_name(text))
}

/// A short text or a whole number can be a name. Any other number is a measurement.
fn is_name(text: &str) -> bool {
    text.len() <= 120 && text.parse::<u64>().is_ok() == Cell::Text(text).number().value().is_some()
}
