//! What each built-in signal and flag means, in a line.
//!
//! The lines are kept here and not in the model files, because a released model file is never edited, and a saved
//! policy embeds the text that it was signed off with. A model file can give its own line with `meaning`.

use crate::Scorecard;

/// A model's name, and then each of its signals and guards with its line.
type Meanings = (&'static str, &'static [(&'static str, &'static str)]);

const MODELS: &[Meanings] = &[
    (
        "insight",
        &[
            ("provenance", "how much of it can be traced to a source"),
            ("recency", "how fresh its evidence is"),
            ("surprise", "how far it departs from what is usual"),
            ("motif_density", "how often the same pattern recurs"),
            ("controllability", "how far anyone can act on it"),
            ("label_coverage", "too many of its links have no label"),
            ("low_support", "it rests on too little evidence"),
        ],
    ),
    (
        "history",
        &[
            ("real_rate", "how often earlier items like it were real"),
            ("low_support", "few earlier items like it have a label"),
        ],
    ),
    (
        "message",
        &[
            ("explicit_marker", "the sender says that it is urgent, in words or in a header"),
            ("deadline", "it names a time by which something is due; the nearer, the more points"),
            ("thread_velocity", "its thread is moving faster than it did before"),
            ("relationship", "the sender is in the model file's table of people who matter"),
            ("sentiment_intensity", "its tone is strong, whether angry or glad"),
            ("problem", "the writer has a problem of their own"),
            ("question", "it asks a question, or asks for help"),
            ("unanswered", "its problem or question has no answer in its thread"),
            ("unsettled", "its wording hints at doubt or need"),
            ("bulk", "a program or a mailing sent it"),
            ("urgency", "how urgent its wording is, by the message model"),
        ],
    ),
    (
        "worthiness",
        &[
            ("durability", "how long it will stay true"),
            ("impact", "how much depends on it"),
            ("recurrence", "how often it comes up"),
            ("novelty", "how much it adds to what is known"),
            ("future_use", "how likely it is to be needed again"),
            ("extraction_confidence", "how surely it was read from its source"),
            ("project_relevance", "how closely it bears on current work"),
            ("unsuitable", "how unfit it is to keep"),
        ],
    ),
    (
        "placement",
        &[
            ("semantic_match", "how close it is to the page in meaning"),
            ("lexical_match", "how many words it shares with the page"),
            ("shared_entities", "whether both name the same people and things"),
            ("relationship", "how directly it relates to the page's subject"),
            ("temporal_consistency", "how well its dates fit the page's"),
            ("graph_proximity", "how near the page it lies in the graph"),
            ("routing_history", "how often facts like it went to this page"),
            ("no_shared_entity", "it names nobody and nothing that the page names"),
        ],
    ),
    (
        "resonance",
        &[
            ("proximity", "how close the two facts are in subject"),
            ("relationship_meaning", "how much the link says"),
            ("evidence_strength", "how well the link is supported"),
            ("temporal_relevance", "how much the link matters now"),
            ("graph_evidence", "how many other paths join the two"),
            ("usefulness", "how much seeing the link would help"),
            ("complementarity", "how much each fact adds to the other"),
            ("duplication", "how far the two say the same thing"),
            ("staleness", "how far out of date the link is"),
        ],
    ),
    (
        "reentry",
        &[
            ("task_fit", "how well it fits the task at hand"),
            ("connection_strength", "how firmly it is tied to what is in view"),
            ("urgency", "how soon it matters"),
            ("open_commitments", "how far it bears on something promised"),
            ("recurrence", "how often it comes up"),
            ("impact", "how much depends on it"),
            ("affinity", "how much its owner cares for the subject"),
            ("new_information", "how much has changed since it was last seen"),
            ("fatigue", "how often it was shown and ignored"),
        ],
    ),
    (
        "screening",
        &[
            ("long_reason", "the screener's reason is longer than the rubric allows"),
            ("no_criterion", "it is graded relevant, and meets no criterion"),
            ("unknown_criterion", "the screener names a criterion that is not in the plan"),
            ("retracted", "the paper has been retracted"),
            ("anchor", "the plan pins this paper, so no filter or cap applies"),
            ("off_domain", "it is from another field and names no method that carries over, so its grade is at most 2"),
            ("unreadable_overall", "its overall grade is not 0, 1, 2 or 3"),
        ],
    ),
];

/// What a message is said to do when a signal fires.
const TITLES: &[(&str, &str)] = &[
    ("explicit_marker", "is marked urgent"),
    ("deadline", "sets a deadline"),
    ("thread_velocity", "its thread is speeding up"),
    ("relationship", "its sender matters"),
    ("sentiment_intensity", "has a strong tone"),
    ("problem", "reports a problem"),
    ("question", "asks for something"),
    ("unanswered", "waits for an answer"),
    ("unsettled", "sounds unsure"),
    ("bulk", "is bulk mail"),
];

/// Flags that any model can raise, after which no bar closes the item.
const DOUBTS: &[(&str, &str)] = &[
    ("missing_value", "it lacks a value that the model relies on"),
    ("unreadable_value", "a value that the model relies on cannot be read"),
    ("never_seen", "the model has no evidence about one of its values"),
    ("no_known_word", "the model knows no word of its text"),
    ("encrypted", "its text is encrypted"),
    ("unknown_language", "its text is in a language that the model does not read"),
    ("unreadable_record", "its record cannot be read"),
];

/// The other flags that belong to no one model.
const FLAGS: &[(&str, &str)] = &[
    ("unscored", "the model cannot judge it"),
    ("score_mismatch", "the file states another score than its inputs give"),
    ("unreadable_severity", "its severity is missing or cannot be read"),
    ("unreadable_verdict", "its verdict is missing or cannot be read"),
    ("unreadable_confidence", "its confidence is missing or cannot be read"),
    ("unreadable_score", "its score is missing or cannot be read"),
    ("unreadable_time", "its time cannot be read"),
    ("unreadable_for_exception", "a value that an exception reads is missing or cannot be read"),
];

/// What a signal or a guard of this card means: the card's own line, or else the built-in model's.
pub fn meaning<'a>(card: &'a Scorecard, name: &str) -> Option<&'a str> {
    let of_signal = card.signals.iter().find(|signal| signal.name() == name).map(|signal| &signal.meaning);
    let of_guard = card.guards.iter().find(|guard| guard.name == name).map(|guard| &guard.meaning);
    if let Some(Some(own)) = of_signal.or(of_guard) {
        return Some(own);
    }
    let (_, lines) = MODELS.iter().find(|(model, _)| card.name == *model || card.derives(model))?;
    look_up(lines, name)
}

/// What a signal of the message model means, for a learned model that reads it.
pub(crate) fn of_message_signal(signal: &str) -> Option<&'static str> {
    MODELS.iter().find(|(model, _)| *model == "message").and_then(|(_, lines)| look_up(lines, signal))
}

/// The words for a signal that has fired, when its evidence is a quotation and not a number.
pub(crate) fn title(card: &Scorecard, signal: &str) -> Option<&'static str> {
    message_title(signal).filter(|_| card.derives("message"))
}

pub(crate) fn message_title(signal: &str) -> Option<&'static str> {
    look_up(TITLES, signal)
}

pub(crate) fn of_flag(flag: &str) -> Option<&'static str> {
    look_up(DOUBTS, flag).or_else(|| look_up(FLAGS, flag))
}

/// Whether this flag is itself the reason that an item cannot be closed.
pub(crate) fn keeps_open(flag: &str) -> bool {
    look_up(DOUBTS, flag).is_some()
}

fn look_up(lines: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    lines.iter().find(|(own, _)| *own == name).map(|(_, line)| *line)
}

/// The name of a signal, a flag or a term as a person would write it: without underscores, and without the version
/// code that marks a message signal in a learned model.
pub fn plain_name(name: &str) -> String {
    let words = name.split(' ').filter(|word| !word.starts_with("message@"));
    words.collect::<Vec<_>>().join(" ").replace('_', " ")
}

/// A learned model's inputs as a list of them shows them. A field keeps its own name, and a message signal has a word in
/// place of its version code, as in `wording: problem`.
pub fn inputs_in_words(names: &str) -> String {
    let words = names.split(' ').map(|word| if word.starts_with("message@") { "wording:" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{built_in_names, latest_built_in};

    #[test]
    fn every_signal_and_guard_of_every_built_in_model_has_a_meaning() {
        for name in built_in_names() {
            let versions = (1..).map_while(|version| latest_built_in(&format!("{name}@{version}"))?.ok());
            for card in versions {
                let signals = card.signals.iter().map(|signal| signal.name());
                for part in signals.chain(card.guards.iter().map(|guard| guard.name.as_str())) {
                    assert!(meaning(&card, part).is_some(), "{name} does not say what {part} means");
                }
            }
        }
    }

    #[test]
    fn a_name_loses_its_version_code() {
        assert_eq!(plain_name("message@2 problem & message@2 explicit_marker"), "problem & explicit marker");
        assert_eq!(inputs_in_words("plan_id & message@2 problem"), "plan_id & wording: problem");
    }
}
