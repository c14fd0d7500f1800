//! Dates that the text itself calls a deadline, whoever is speaking and whatever they ask.

use super::cue::{ANY_DAY, DeadlineCue, limit_word};
use super::day::Words;
use super::resolve::Lean;
use crate::message::stance::{self, Stance};

/// "Due Friday", "the deadline for bids is Friday", "Friday at the latest".
pub(crate) fn as_deadline(earlier: Words, later: Words) -> Option<DeadlineCue> {
    if let ["at", "the", "latest", ..]
    | ["at", "the", "very", "latest", ..]
    | ["deadline", ..]
    | ["is", "the" | "our" | "your", "deadline" | "cutoff" | "last", ..] = later
    {
        let start = limit_word(earlier).unwrap_or(earlier.len());
        let stance = stance::before(earlier, start).stance;
        let counts = matches!(stance, Stance::Plain | Stance::Request | Stance::Warning);
        return counts.then_some(DeadlineCue { start, lean: Lean::Ahead, days: ANY_DAY });
    }
    let noun = (earlier.len().saturating_sub(12)..earlier.len())
        .rfind(|&at| names_deadline(&earlier[..at], &earlier[at..]))?;
    let before = &earlier[..noun];
    let between = &earlier[noun + 1..];
    let is_linked = match earlier[noun] {
        "due" | "expires" | "expire" | "expiring" | "overdue" | "close" | "closes" | "ends" => {
            between.iter().all(|word| is_link(word))
        }
        _ => {
            between.last().is_none_or(|word| is_link(word))
                && !between.iter().any(|word| matches!(*word, "," | "but" | "and"))
        }
    };
    let is_denied = matches!(before, [.., "no" | "not" | "nothing"] | [.., "no" | "not" | "nothing", _])
        && !between.contains(&"until");
    let was_met = before.iter().any(|word| matches!(*word, "met" | "hit" | "beat" | "thanks" | "thank"))
        || matches!(
            later,
            ["has" | "have", "been", "paid" | "received" | "met" | "settled", ..]
                | ["was" | "is", "paid" | "met" | "settled", ..]
        );
    let is_history = between.ends_with(&["was", "in"]);
    if !is_linked || is_history || is_denied || was_met {
        return None;
    }
    let was_moved = matches!(between.last(), Some(&("to" | "until")));
    let has_passed = matches!(before, [.., "was" | "were" | "missed"] | [.., "was" | "were" | "missed", _])
        || between.iter().any(|word| matches!(*word, "was" | "passed" | "since"));
    let lean = if has_passed && !was_moved { Lean::Back } else { Lean::Ahead };
    Some(DeadlineCue { start: noun, lean, days: ANY_DAY })
}

/// Whether `rest` starts with a word for a deadline. `before` tells "the report is due" from "the baby is due".
fn names_deadline(before: Words, rest: Words) -> bool {
    match rest {
        ["due", "to", ..] => false,
        ["due", ..] => !matches!(
            before,
            [.., "baby" | "train" | "flight" | "rain" | "parcel" | "package", _] | [.., "i" | "we", "am" | "are"]
        ),
        ["deadline" | "cutoff" | "expires" | "expire" | "expiring" | "expiry" | "expiration" | "overdue", ..] => true,
        ["cut", "off", ..] | ["closing" | "last", "date", ..] | ["last", "day", "to" | "for", ..] => true,
        ["ends", ..] => {
            matches!(before.last(), Some(&("trial" | "subscription" | "contract" | "licence" | "license" | "lease")))
        }
        ["date", ..] => before.last() == Some(&"due"),
        ["close" | "closes", ..] => matches!(
            before.last(),
            Some(
                &("applications"
                    | "submissions"
                    | "registration"
                    | "nominations"
                    | "bids"
                    | "entries"
                    | "enrolment"
                    | "enrollment"
                    | "voting")
            )
        ),
        _ => false,
    }
}

/// Words that may join "deadline" or "due" to its date.
fn is_link(word: &str) -> bool {
    matches!(
        word,
        "is" | "was" | "on" | "at" | "by" | "in" | "within" | "of" | "for" | "to" | "until" | "since" | "before"
    ) || matches!(
        word,
        ":" | "-" | "(" | "=" | "now" | "still" | "back" | "date" | "off" | "passed" | "remains" | "be" | "later"
    )
}
