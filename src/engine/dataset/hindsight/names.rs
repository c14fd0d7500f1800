//! What a field's name, its role and a preset say about whether it is filled in after triage.

use cutline_core::mapping::Mapping;
use cutline_core::queue::name_words;
use cutline_core::queue::seen::SEEN_FIELD;
use cutline_core::queue::{COUNTED_BURSTS, Queue, Role, pulled, same_name};
use cutline_read::{names_rule, role_named};
use cutline_score::values::Shape;

const ENDINGS: [&str; 8] =
    ["closing", "closure", "closed", "dismissed", "dismissal", "resolution", "resolved", "determination"];
const PEOPLE: [&str; 2] = ["analyst", "reviewer"];
const FINDINGS: [&str; 8] = ["note", "notes", "comment", "comments", "label", "verdict", "decision", "conclusion"];
/// A name such as `LastVerdict` speaks of where an investigation ended.
const LAST: [&str; 2] = ["last", "final"];
const OUTCOMES: [&str; 6] = ["verdict", "decision", "classification", "disposition", "outcome", "grade"];
/// A name such as `ActionGrouped` or `remediation_action` speaks of what was done about an item. A bare `action` is more
/// often what a sensor did when it raised the item.
const ACTIONS: [&str; 2] = ["action", "actions"];
const OF_A_RESPONSE: [&str; 5] = ["grouped", "granular", "remediation", "containment", "analyst"];
/// How the names of the columns that ASReview adds begin. It writes one for each note and each tag.
const SCREENING_TOOLS: [&str; 2] = ["asreview_", "exported_notes"];
/// Reviews of literature keep each stage's decision in a column such as `label_abstract_screening`.
const SCREENING_STAGES: [&str; 2] = ["label_", "included"];
const OWN_TEXTS: [&str; 6] = ["title", "subject", "body", "abstract", "text", "message"];
/// These name an item's own text in some exports, and an analyst's stock phrase in others.
const OWN_TEXTS_IF_FREE: [&str; 2] = ["description", "summary"];
/// How the name of a triager's answer ends, when it has not been mapped as the verdict.
const ANSWERS: [&str; 5] = ["verdict", "classification", "prediction", "predicted", "decision"];

/// The truth, whatever else goes by a usual name for one, and what a tool is known to fill in after triage.
pub(crate) fn known_fields(queue: &Queue, mapping: &Mapping) -> Vec<String> {
    let all = queue.source.fields();
    let mut known: Vec<String> = queue.roles.get(&Role::Truth).into_iter().chain(&mapping.withhold).cloned().collect();
    known.extend(all.iter().filter(|field| queue.role_of(field).is_none() && names_an_outcome(field)).cloned());
    known.extend(mapping.fallbacks(Role::Truth, &all));
    // `apply` adds `cutline` to an item that it escalates, and `pull` says whether an item was closed.
    known.extend(["cutline", pulled::CLOSURE, SEEN_FIELD].into_iter().chain(pulled::STAMPS).map(String::from));
    // `score --json` adds what was decided about an item's like, perhaps after the item came.
    known.extend(all.iter().filter(|field| field.starts_with("precedent.")).cloned());
    // A warehouse's counts have these only for items that are not benign.
    known.extend(all.iter().filter(|field| field.starts_with(COUNTED_BURSTS)).cloned());

    // A text gives away whatever is taken out of it, and the other way round.
    let origins: Vec<String> = known.iter().filter_map(|field| queue.source.origin_of(field)).collect();
    known.extend(origins);
    let repeats: Vec<String> =
        all.iter().filter(|field| first_column(field).is_some_and(|first| is_among(first, &known))).cloned().collect();
    known.extend(repeats);
    let derived = mapping.derive.iter().filter(|(_, rule)| is_among(&rule.from, &known));
    let derived: Vec<String> = derived.map(|(name, _)| name.clone()).collect();
    known.extend(derived);
    known
}

fn names_an_outcome(field: &str) -> bool {
    role_named(field) == Some(Role::Truth) || starts_with_any(field, &SCREENING_TOOLS)
}

fn is_among(field: &str, fields: &[String]) -> bool {
    fields.iter().any(|other| same_name(other, field))
}

fn starts_with_any(field: &str, starts: &[&str]) -> bool {
    let field = field.to_lowercase();
    starts.iter().any(|start| field.starts_with(start))
}

fn has_word(field: &str, words: &[&str]) -> bool {
    name_words(field).iter().any(|word| words.contains(&word.as_str()))
}

/// The name of the column that this one would repeat. cutline reads a second `Comment` as `Comment_2`, and other
/// programs save it as `Comment.1`, `Comment 2`, `Comment (2)` or `Comment2`.
pub(crate) fn first_column(field: &str) -> Option<&str> {
    let numbered = field.strip_suffix(')').unwrap_or(field);
    let name = numbered.trim_end_matches(|c: char| c.is_ascii_digit());
    (name.len() < numbered.len()).then(|| name.trim_end_matches(['_', '.', ' ', '(']))
}

/// An export often has the rule twice, as a number and as a name.
pub(crate) fn is_the_rule(queue: &Queue, field: &str) -> bool {
    queue.roles.get(&Role::Rule).is_some_and(|rule| same_name(rule, field)) || names_rule(field)
}

/// Whether a new item has the field, however well it tells the label. The rule that fired may be right every time,
/// and so may a triager.
pub(crate) fn comes_before_triage(queue: &Queue, field: &str) -> bool {
    let is_triagers = matches!(
        queue.role_of(field).or(role_named(field)),
        Some(Role::Severity | Role::Verdict | Role::Confidence | Role::Score | Role::Reason)
    );
    is_the_rule(queue, field)
        || is_triagers
        || matches!(queue.role_of(field), Some(Role::Id | Role::Time | Role::Group | Role::Weight))
}

/// Whether the field's name alone makes it a suspect.
pub fn is_named_so(queue: &Queue, field: &str) -> bool {
    speaks_of_the_ending(queue, field) && !comes_before_triage(queue, field)
}

/// Whether the name speaks of how an item ended, or of what a person found.
fn speaks_of_the_ending(queue: &Queue, field: &str) -> bool {
    has_word(field, &ENDINGS)
        || has_word(field, &PEOPLE) && has_word(field, &FINDINGS)
        || has_word(field, &LAST) && has_word(field, &OUTCOMES)
        || has_word(field, &ACTIONS) && has_word(field, &OF_A_RESPONSE)
        || starts_with_any(field, &SCREENING_STAGES) && queue.holds_papers()
}

/// Whether the field is the item's own text, which is there from the start. Only a tag in it can be hindsight.
pub(crate) fn is_own_text(queue: &Queue, field: &str, shape: Shape) -> bool {
    let is_free_text = matches!(shape, Shape::Prose | Shape::Tokens);
    let is_named = match shape {
        Shape::Prose | Shape::Tokens => has_word(field, &OWN_TEXTS),
        _ => OWN_TEXTS.iter().any(|name| same_name(name, field)),
    };
    let is_own =
        queue.role_of(field) == Some(Role::Title) || is_named || is_free_text && has_word(field, &OWN_TEXTS_IF_FREE);
    is_own && !speaks_of_the_ending(queue, field)
}

pub(crate) fn is_an_answer(queue: &Queue, field: &str) -> bool {
    queue.role_of(field) == Some(Role::Verdict)
        || name_words(field).last().is_some_and(|word| ANSWERS.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_column_is_known_however_a_program_numbered_it() {
        for repeat in ["Comment_2", "Comment.1", "Comment 12", "Comment (2)", "Comment2"] {
            assert_eq!(first_column(repeat), Some("Comment"));
        }
        assert_eq!(["Comment", "Comment (old)"].map(first_column), [None; 2]);
    }
}
