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
use cutline_core::sorting::Ordered;
use cutline_score::values::Shape;
use eyre::Result;
use foldhash::HashMap;

use crate::dataset::Evaluation;
use crate::dataset::hindsight::{self, is_the_rule, known_fields};
use crate::dataset::learning::split::split;
use crate::dataset::learning::{FieldChoices, UsedField, fields};
use crate::dataset::search::profile::Profile;

/// Every pair of fields is counted, so the search takes the last rows and the first fields.
const MOST_ROWS: usize = 200_000;
const MOST_FIELDS: usize = 30;
const LONGEST_VALUE: usize = 120;
/// Words in the name of a field that says which rule fired.
const RULE_WORDS: [&str; 6] = ["rule", "detector", "signature", "check", "monitor", "title"];

/// The outcome of one search.
#[derive(Clone)]
pub struct Suggestions {
    /// The best first.
    pub list: Vec<Suggestion>,
    /// How many rows were searched.
    pub rows: usize,
    /// The record of the labels that the search saw. It is empty when the rows have none.
    pub seen: Arc<Seen>,
}

/// A closing exception, and the items that speak for it.
#[derive(Clone)]
pub struct Suggestion {
    pub exception: Exception,
    pub evidence: Found,
}

/// Searches the selected rows or, with no selection, the earlier two thirds, so that the rest can certify the
/// suggestions.
pub fn suggest(evaluation: &Evaluation, limit: usize) -> Result<Suggestions> {
    let queue = &evaluation.queue;
    let (mut rows, seen) = rows_to_search(evaluation)?;
    rows.drain(..rows.len().saturating_sub(MOST_ROWS));
    let labelled: Vec<usize> = rows.iter().copied().filter(|&row| queue.truth[row] != Truth::Unlabelled).collect();
    let names = fields_to_search(evaluation, &labelled)?;

    let open: Vec<usize> = rows.iter().copied().filter(|&row| could_close(evaluation, row)).collect();
    let items: Vec<OpenItem> = open.iter().map(|&row| open_item(evaluation, row)).collect();
    let wanted: Vec<_> = names.iter().map(|name| (vec![name.clone()], Kind::Text)).collect();
    let (codes, texts): (Vec<_>, Vec<_>) = queue.select(&open).columns(&wanted)?.into_iter().map(coded).unzip();
    let found = match codes.first() {
        Some(rule) if labelled.is_empty() => suggest::loudest(&items, rule, limit),
        _ => suggest::safest(&items, &codes, limit),
    };
    let seen = Arc::new(seen);
    let list = found.into_iter().filter_map(|evidence| suggestion(evidence, &names, &texts, &seen)).collect();
    Ok(Suggestions { list, rows: rows.len(), seen })
}

fn open_item(evaluation: &Evaluation, row: usize) -> OpenItem {
    let queue = &evaluation.queue;
    OpenItem {
        truth: queue.truth[row],
        weight: queue.weight_of(row),
        incident: queue.group_of(row).map_or(u64::MAX - row as u64, u64::from),
        day: evaluation.calendar.as_ref().zip(queue.time_of(row)).map(|(calendar, time)| calendar.day_of(time) as u32),
    }
}

/// Writes a find as an exception. `texts` has the values of each field in `names`, by their codes.
fn suggestion(evidence: Found, names: &[String], texts: &[Vec<String>], seen: &Arc<Seen>) -> Option<Suggestion> {
    let values =
        evidence.values.iter().map(|&(field, code)| (names[field].as_str(), texts[field][code as usize].as_str()));
    let when = Condition::of_values(&values.collect::<Vec<_>>())?;
    let [real, benign, _] = evidence.items;
    let labelled = real + benign;
    let why = (labelled > 0)
        .then(|| format!("suggested, with {real} real among the {labelled} labelled items that it would newly close"));
    let exception = Exception { why, seen: Some(seen.clone()), ..Exception::new(when, Then::Close) };
    Some(Suggestion { exception, evidence })
}

/// The rows to search, and the record of their labels.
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
    for (is_earlier, &truth) in is_earlier.iter_mut().zip(queue.truth.iter()) {
        *is_earlier &= truth == Truth::Unlabelled;
    }
    for &row in &split.fitted {
        is_earlier[row] = true;
    }
    Ok(((0..queue.len()).filter(|&row| is_earlier[row]).collect(), seen))
}

/// The fields whose values may make a suggestion. The field that names the rule comes first, and is the only one when
/// there are no labels.
fn fields_to_search(evaluation: &Evaluation, labelled: &[usize]) -> Result<Vec<String>> {
    let queue = &evaluation.queue;
    let choices = &evaluation.request.field_choices;
    let withheld = known_fields(queue, &evaluation.mapping);
    let mut names = if labelled.is_empty() {
        repeating_fields(queue, &withheld, choices)?
    } else {
        learnable_fields(queue, labelled, &withheld, choices.clone())?
    };
    names.retain(|name| !has_own_use(queue, name));
    names.order_by_key(|name| rule_rank(queue, name));
    names.truncate(if labelled.is_empty() { 1 } else { MOST_FIELDS });
    Ok(names)
}

/// For a queue without labels: the allowed fields in which some value repeats.
fn repeating_fields(queue: &Queue, withheld: &[String], choices: &FieldChoices) -> Result<Vec<String>> {
    let profile = Profile::of(queue)?;
    let repeating = profile.fields.iter().filter(|field| field.values.iter().any(|(_, count)| *count > 1));
    let mut names: Vec<String> = repeating.map(|field| field.name.clone()).collect();
    names.retain(|name| is_allowed(name, withheld, choices));
    if !choices.used.is_empty() {
        names.retain(|name| choices.used.iter().any(|used| same_name(&used.name, name)));
    }
    let suspects = hindsight::suspects(queue, &choices.not_vouched_for(&names))?;
    names.retain(|name| suspects.iter().all(|suspect| suspect.field != *name));
    Ok(names)
}

/// The fields that a model would learn from, less the amounts, the lists and the tagged texts.
fn learnable_fields(
    queue: &Queue,
    labelled: &[usize],
    withheld: &[String],
    mut choices: FieldChoices,
) -> Result<Vec<String>> {
    if choices.used.iter().all(|used| used.is_added) {
        for name in queue.source.fields() {
            // A rule's number is a name, however much it looks like an amount.
            if is_allowed(&name, withheld, &choices) && is_the_rule(queue, &name) {
                choices.used.push(UsedField { name, shape: Some(Shape::Category), is_added: true });
            }
        }
    }
    let chosen = fields::choose(queue, labelled, withheld, &choices)?;
    let usable = chosen.used.into_iter().filter(|(name, _)| chosen.tagged.iter().all(|text| text.field != *name));
    Ok(usable.filter(|(_, shape)| !matches!(shape, Shape::Number | Shape::List)).map(|(name, _)| name).collect())
}

fn is_allowed(name: &str, withheld: &[String], choices: &FieldChoices) -> bool {
    !is_hidden(name, withheld) && !choices.ignored.iter().any(|own| same_name(own, name))
}

/// Whether the field plays a role that no suggestion should read. The bar and the floor are the way to use some of
/// those roles, and the others say nothing of a later item.
fn has_own_use(queue: &Queue, name: &str) -> bool {
    const ROLES: [Role; 8] = [
        Role::Severity,
        Role::Verdict,
        Role::Confidence,
        Role::Score,
        Role::Reason,
        Role::Id,
        Role::Time,
        Role::Weight,
    ];
    ROLES.iter().any(|role| same_name(role.name(), name) || queue.roles.get(role).is_some_and(|field| field == name))
}

/// Lowest for the field that most likely names the rule.
fn rule_rank(queue: &Queue, name: &str) -> usize {
    let words = name_words(name);
    let is_title = queue.roles.get(&Role::Title).is_some_and(|title| title == name);
    let rank = RULE_WORDS.iter().position(|word| words.iter().any(|own| own == word));
    rank.unwrap_or(RULE_WORDS.len() + usize::from(!is_title))
}

/// Whether the item is open, and one more closing exception would close it.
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
    let mut merged = Vec::new();
    for (text, own) in texts.iter().zip(0..) {
        let folded = fold(text);
        let is_nested = NESTED_STARTS.iter().any(|start| text.starts_with(start));
        let is_unusable = folded.is_empty() || text.len() > LONGEST_VALUE || is_nested || is_error(&folded);
        merged.push(if is_unusable { NO_VALUE } else { *first.entry(folded.into_owned()).or_insert(own) });
    }
    (codes.iter().map(|&code| merged[code as usize]).collect(), texts)
}
