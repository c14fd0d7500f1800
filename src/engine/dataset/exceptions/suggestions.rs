//! Closing exceptions that a queue's own labels suggest or, when it has none, its loudest rules.

use std::sync::Arc;

use cutline_core::policy::suggest::{self, Found, NO_VALUE, OpenItem};
use cutline_core::policy::{Exception, Rule, Then};
use cutline_core::queue::condition::fold::fold;
use cutline_core::queue::condition::list::NESTED_STARTS;
use cutline_core::queue::condition::{Condition, is_error};
use cutline_core::queue::identity::canonical;
use cutline_core::queue::name_words;
use cutline_core::queue::{Cell, Effect, FieldColumn, Kind, Marks, Queue, Role, Seen, Truth, is_hidden, same_name};
use cutline_score::learned::Shape;
use eyre::Result;
use foldhash::HashMap;

use crate::dataset::Evaluation;
use crate::dataset::hindsight::{self, is_the_rule, known_fields};
use crate::dataset::learning::split::split;
use crate::dataset::learning::{UsedField, fields};
use crate::dataset::search::profile::Profile;

/// Every pair of fields is counted, so the search takes the last rows and the first fields.
const MOST_ROWS: usize = 200_000;
const MOST_FIELDS: usize = 30;
const LONGEST_VALUE: usize = 120;
/// Words in the name of a field that says which rule fired.
const RULE_WORDS: [&str; 6] = ["rule", "detector", "signature", "check", "monitor", "title"];

#[derive(Clone)]
pub struct Suggestions {
    /// The best first.
    pub list: Vec<Suggestion>,
    /// The rows that were searched.
    pub rows: usize,
    /// Their labels. It is empty when there are none.
    pub seen: Arc<Seen>,
}

#[derive(Clone)]
pub struct Suggestion {
    pub exception: Exception,
    pub evidence: Found,
}

/// From the selected rows or, with no selection, from the earlier two thirds, so that the rest can certify them.
pub fn suggest(evaluation: &Evaluation, limit: usize) -> Result<Suggestions> {
    let queue = &evaluation.queue;
    let (mut rows, seen) = rows_to_search(evaluation)?;
    rows.drain(..rows.len().saturating_sub(MOST_ROWS));
    let labelled: Vec<usize> = rows.iter().copied().filter(|&row| queue.truth[row] != Truth::Unlabelled).collect();
    let names = fields_to_search(evaluation, &labelled)?;

    let open: Vec<usize> = rows.iter().copied().filter(|&row| could_close(evaluation, row)).collect();
    let item = |&row: &usize| OpenItem {
        truth: queue.truth[row],
        weight: queue.weight_of(row),
        incident: queue.group_of(row).map_or(u64::MAX - row as u64, u64::from),
        day: evaluation.calendar.as_ref().zip(queue.time_of(row)).map(|(calendar, time)| calendar.day_of(time) as u32),
    };
    let items: Vec<OpenItem> = open.iter().map(item).collect();
    let wanted: Vec<_> = names.iter().map(|name| (vec![name.clone()], Kind::Text)).collect();
    let (codes, texts): (Vec<_>, Vec<_>) = queue.select(&open).columns(&wanted)?.into_iter().map(coded).unzip();
    let found = match codes.first() {
        Some(rule) if labelled.is_empty() => suggest::loudest(&items, rule, limit),
        _ => suggest::safest(&items, &codes, limit),
    };
    let seen = Arc::new(seen);
    let suggestion = |evidence: Found| {
        let values =
            evidence.values.iter().map(|&(field, code)| (names[field].as_str(), texts[field][code as usize].as_str()));
        let when = Condition::of_values(&values.collect::<Vec<_>>())?;
        let [real, benign, _] = evidence.items;
        let why = (real + benign > 0).then(|| {
            format!("suggested, with {real} real among the {} labelled items that it would newly close", real + benign)
        });
        Some(Suggestion {
            exception: Exception { why, seen: Some(seen.clone()), ..Exception::new(when, Then::Close) },
            evidence,
        })
    };
    Ok(Suggestions { list: found.into_iter().filter_map(suggestion).collect(), rows: rows.len(), seen })
}

fn rows_to_search(evaluation: &Evaluation) -> Result<(Vec<usize>, Seen)> {
    let queue = &evaluation.queue;
    let zone = &evaluation.request.zone;
    if !evaluation.request.selection.is_everything() || queue.truth.iter().all(|&truth| truth == Truth::Unlabelled) {
        return Ok(((0..queue.len()).collect(), Seen::of(queue, 0..queue.len(), zone)?));
    }
    let split = split(queue, &evaluation.goals, zone);
    let seen = split.seen(queue, zone)?;
    // A later item of an earlier incident is no evidence, yet it is not searched either, or it would be seen too.
    let mut is_earlier = seen.rows_in(queue, zone)?;
    (0..queue.len()).for_each(|row| is_earlier[row] &= queue.truth[row] == Truth::Unlabelled);
    split.fitted.iter().for_each(|&row| is_earlier[row] = true);
    Ok(((0..queue.len()).filter(|&row| is_earlier[row]).collect(), seen))
}

/// The one that names the rule comes first. With no labels, it is the only one.
fn fields_to_search(evaluation: &Evaluation, labelled: &[usize]) -> Result<Vec<String>> {
    let queue = &evaluation.queue;
    let mut choices = evaluation.request.field_choices.clone();
    let withheld = known_fields(queue, &evaluation.mapping);
    let is_allowed =
        |name: &String| !is_hidden(name, &withheld) && !choices.ignored.iter().any(|own| same_name(own, name));
    let mut names: Vec<String> = if labelled.is_empty() {
        let profile = Profile::of(queue)?;
        let repeating = profile.fields.iter().filter(|field| field.values.iter().any(|(_, count)| *count > 1));
        let is_named =
            |name: &String| choices.used.is_empty() || choices.used.iter().any(|used| same_name(&used.name, name));
        let mut names: Vec<String> =
            repeating.map(|field| field.name.clone()).filter(is_allowed).filter(is_named).collect();
        let suspects = hindsight::suspects(queue, &choices.not_vouched_for(&names))?;
        names.retain(|name| suspects.iter().all(|suspect| suspect.field != *name));
        names
    } else {
        // A rule's number is a name, however much it looks like an amount.
        let rules = queue.source.fields().into_iter().filter(is_allowed).filter(|name| is_the_rule(queue, name));
        let rules: Vec<_> =
            rules.map(|name| UsedField { name, shape: Some(Shape::Category), is_added: true }).collect();
        if choices.used.iter().all(|used| used.is_added) {
            choices.used.extend(rules);
        }
        let chosen = fields::choose(queue, labelled, &withheld, &choices)?;
        let usable = chosen.used.into_iter().filter(|(name, _)| chosen.tagged.iter().all(|text| text.field != *name));
        usable.filter(|(_, shape)| !matches!(shape, Shape::Number | Shape::List)).map(|(name, _)| name).collect()
    };
    names.retain(|name| !has_own_use(queue, name));
    names.sort_by_key(|name| rule_rank(queue, name));
    names.truncate(if labelled.is_empty() { 1 } else { MOST_FIELDS });
    Ok(names)
}

/// The bar and the floor are the way to use some of these, and the others say nothing of a later item.
fn has_own_use(queue: &Queue, name: &str) -> bool {
    let plays = |role: &Role| same_name(role.name(), name) || queue.roles.get(role).is_some_and(|field| field == name);
    [Role::Severity, Role::Verdict, Role::Confidence, Role::Score, Role::Reason, Role::Id, Role::Time, Role::Weight]
        .iter()
        .any(plays)
}

/// Lowest for the field that most likely names the rule.
fn rule_rank(queue: &Queue, name: &str) -> usize {
    let words = name_words(name);
    let is_title = queue.roles.get(&Role::Title).is_some_and(|title| title == name);
    let rank = RULE_WORDS.iter().position(|word| words.iter().any(|own| own == word));
    rank.unwrap_or(RULE_WORDS.len() + usize::from(!is_title))
}

/// Whether it is open, and one more closing exception would close it.
fn could_close(evaluation: &Evaluation, row: usize) -> bool {
    let decider = evaluation.decider();
    let setting = evaluation.setting;
    matches!(decider.rule(row, setting), Rule::Unreadable | Rule::Verdict | Rule::Bar)
        && setting.floor.lets_through(decider.level(row))
        && decider.excepted(row).effect == Effect::None
        && !evaluation.queue.marks[row].has(Marks::BROKEN)
}

/// One code for all the spellings that a condition takes as equal.
fn coded(column: FieldColumn) -> (Vec<u32>, Vec<String>) {
    let FieldColumn::Texts { codes, texts } = column else { unreachable!("the column was asked for as text") };
    let texts: Vec<String> =
        texts.iter().map(|text| canonical(&Cell::Text(text).inner_text()).unwrap_or_default().to_owned()).collect();
    let mut first: HashMap<String, u32> = HashMap::default();
    let code = |(text, own): (&String, u32)| {
        let folded = fold(text);
        let is_nested = NESTED_STARTS.iter().any(|start| text.starts_with(start));
        if folded.is_empty() || text.len() > LONGEST_VALUE || is_nested || is_error(&folded) {
            return NO_VALUE;
        }
        *first.entry(folded.into_owned()).or_insert(own)
    };
    let merged: Vec<u32> = texts.iter().zip(0..).map(code).collect();
    (codes.iter().map(|&code| merged[code as usize]).collect(), texts)
}
