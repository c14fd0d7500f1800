//! Decides from the words around a date whether it is a deadline for the reader.

use std::ops::Range;

use super::cue::{ANY_DAY, DeadlineCue, limit_word};
use super::day::{Day, Words};
use super::named;
use super::resolve::Lean;
use super::when::{Clock, When};
use crate::message::stance::{self, Stance, is_past_tense, is_task};
use crate::message::tokens::ends_clause;

const NOT_PAST: Range<i64> = 0..i64::MAX;
const SOON: Range<i64> = 0..46;

/// Judges the expression at `sentence[at]`.
pub(crate) fn judge(sentence: Words, at: Range<usize>, when: When) -> Option<DeadlineCue> {
    let earlier = &sentence[..at.start];
    let later = &sentence[at.end..];
    if could_be_something_else(when, &sentence[at.clone()]) && !closes_phrase(later) {
        return None;
    }
    if let Some(reading) = named::as_deadline(earlier, later) {
        return Some(reading);
    }
    if stance::threatens(later)
        && let Some(start) = limit_word(earlier).or(earlier.strip_suffix(&["after"]).map(<[_]>::len))
    {
        return Some(DeadlineCue { start, lean: Lean::Ahead, days: NOT_PAST });
    }
    match (when, limit_word(earlier)) {
        (When::Within(..), _) => length_of_time(sentence, at),
        (_, None) if earlier.last() == Some(&"within") => length_of_time(sentence, at),
        (_, Some(start)) => after_limit_word(sentence, start, later, when),
        (_, None) => asked_for(sentence, at),
    }
}

/// "By 5" may be an amount, "the 3rd" a floor, "1/2" a fraction and "August" a person.
fn could_be_something_else(when: When, written: Words) -> bool {
    match when {
        When::Moment { day: None, clock: Some(Clock::OnDial(..)), zone: None } => written.len() == 1,
        When::Moment {
            day: Some(Day::OfMonth(_) | Day::Month(_) | Day::Numeric { year: None, .. }),
            clock: None,
            ..
        } => true,
        When::Moment { day: None, .. } => matches!(written, [.., "morning" | "lunch"]),
        _ => false,
    }
}

/// Whether the next word starts something new, rather than making the date describe a noun: "the Friday report".
pub(crate) fn closes_phrase(later: Words) -> bool {
    later.first().is_none_or(|word| {
        ends_clause(word)
            || matches!(*word, "so" | "or" | "and" | "if" | "as" | "because" | "since" | "otherwise" | "else" | "when")
            || matches!(
                *word,
                "please" | "pls" | "thanks" | "at" | "to" | "for" | "with" | "before" | "latest" | "sharp"
            )
            || matches!(*word, "i" | "we" | "would" | "instead" | "without" | "though" | "asap" | "unless")
    })
}

/// Judges a date that follows "by", "before" or the like, which starts at `sentence[start]`.
fn after_limit_word(sentence: Words, start: usize, later: Words, when: When) -> Option<DeadlineCue> {
    let is_only_a_number = matches!(
        when,
        When::Moment { day: None, clock: Some(Clock::OnDial(..)), zone: None }
            | When::Moment { day: Some(Day::Numeric { year: None, .. }), clock: None, .. }
    );
    if is_only_a_number && sentence[..start].iter().any(|word| changes_amount(word)) {
        return None;
    }
    // "Before Friday's call" is a limit; "caused by Friday's outage" is not.
    if later.first() == Some(&"'s") && !later.iter().take(4).any(|word| is_event(word)) {
        return None;
    }
    let (lean, days) = match stance::towards(sentence, start) {
        Stance::Request | Stance::Warning => (Lean::Ahead, ANY_DAY),
        Stance::Plain if later.first() == Some(&"'s") && sentence[start] == "by" => return None,
        // "Logs before 14:00 look normal" picks out some logs.
        Stance::Plain if sentence[start] == "before" && later.first() != Some(&"'s") && !closes_phrase(later) => {
            return None;
        }
        Stance::Plain => (Lean::Ahead, NOT_PAST),
        Stance::Owed if sentence[..start].contains(&"promised") => (Lean::Nearest, ANY_DAY),
        Stance::Owed if sentence[..start].iter().any(|word| matches!(*word, "is" | "are")) => (Lean::Ahead, ANY_DAY),
        Stance::Owed => (Lean::Back, ANY_DAY),
        Stance::Promise | Stance::Past | Stance::Thanks | Stance::Waived => return None,
    };
    Some(DeadlineCue { start, lean, days })
}

/// Words after which "by 5" is an amount: "increase it by 5".
fn changes_amount(word: &str) -> bool {
    const STEMS: [&str; 14] = [
        "increas", "decreas", "reduc", "multipl", "divid", "rais", "lower", "cut", "grow", "grew", "shrink", "scal",
        "bump", "exceed",
    ];
    STEMS.iter().any(|stem| word.starts_with(stem))
        || matches!(word, "up" | "down" | "off" | "out" | "short" | "rose" | "fell" | "won")
}

/// Judges a length of time, such as the "24 hours" of "reply within 24 hours".
fn length_of_time(sentence: Words, at: Range<usize>) -> Option<DeadlineCue> {
    let start = at.start.checked_sub(1)?;
    let earlier = &sentence[..start];
    let later = &sentence[at.end..];
    // "Within 30 days of purchase" counts from some other day.
    if matches!(later, ["of" | "after", from, ..] if !matches!(*from, "this" | "receipt" | "receiving" | "today")) {
        return None;
    }
    let counts = match (sentence[start], stance::towards(sentence, start)) {
        ("have", _) => earlier.contains(&"you") && matches!(later, ["to" | "left", ..]),
        ("within", Stance::Request | Stance::Warning) => true,
        ("within", Stance::Plain) => earlier.last().is_none_or(|word| {
            ends_clause(word)
                || matches!(*word, "response" | "reply" | "answer" | "action" | "payment" | "approval" | "payable")
        }),
        ("in", _) => return asked_for(sentence, at),
        _ => false,
    };
    counts.then_some(DeadlineCue { start, lean: Lean::Ahead, days: ANY_DAY })
}

/// With no "by" or "due", a date counts only as the time at which something is wanted: "I need it today".
fn asked_for(sentence: Words, at: Range<usize>) -> Option<DeadlineCue> {
    let written = &sentence[at.clone()];
    let has_preposition = matches!(sentence[..at.start].last(), Some(&("on" | "in" | "at" | "for")));
    let start = at.start - usize::from(has_preposition);
    let is_idiom = matches!(&sentence[start..at.end], ["at", "the", "end", "of", "the", "day"]);
    let is_bare_number =
        matches!(written, [word] if word.len() <= 5 && word.starts_with(|first: char| first.is_ascii_digit()));
    let is_other_word = matches!(written, ["sat" | "sun" | "morning"] | ["lunch", ..] | ["the", "morning" | "weekend"])
        && sentence[start] != "in";
    if is_idiom || is_other_word || (is_bare_number && !has_preposition) || !closes_phrase(&sentence[at.end..]) {
        return None;
    }
    let cue = stance::before(sentence, start);
    let asked = &sentence[cue.at..start];
    let counts = match cue.stance {
        Stance::Warning => true,
        Stance::Plain => matches!(written[0], "eod" | "cob" | "eob" | "eow") && !has_preposition,
        Stance::Request if is_bare_number && !written[0].contains([':', '/']) => false,
        Stance::Request if sentence[start] == "for" => {
            matches!(asked, ["need" | "needed", .., "it" | "this" | "them" | "ready" | "done"])
        }
        Stance::Request => wants_something_done(asked),
        _ => false,
    };
    counts.then_some(DeadlineCue { start, lean: Lean::Ahead, days: SOON })
}

/// Whether the words from a request up to a date ask for work, with nothing between that the date could belong to.
fn wants_something_done(asked: Words) -> bool {
    let dangles = matches!(
        asked.last(),
        Some(&("of" | "to" | "not" | "than" | "and" | "or" | "the" | "last" | "with" | "between"))
    );
    asked.iter().any(|word| wants(word)) && !dangles && !(0..asked.len()).any(|at| starts_other_matter(asked, at))
}

fn wants(word: &str) -> bool {
    is_task(word)
        || matches!(word, "need" | "needs" | "needed" | "must" | "required" | "want" | "expect")
        || matches!(word, "know" | "hear" | "do" | "done" | "have")
}

/// Whether `asked[at]` brings up something else that a later date could belong to: "confirm the meeting on Friday".
fn starts_other_matter(asked: Words, at: usize) -> bool {
    match asked[at] {
        "meet" | "meeting" | "join" | "attend" | "attendance" | "come" | "free" | "available" | "availability"
        | "visit" | "lunch" | "book" | "schedule" | "reschedule" | "move" | "leave" | "about" | "regarding"
        | "from" | "since" | "after" | "until" | "every" | "which" | "who" | "whether" | "when" | "what" | "why"
        | "how" | "was" | "were" | "because" | "," | "(" => true,
        "off" => matches!(asked[..at].last(), Some(&("day" | "time" | "afternoon" | "morning" | "%"))),
        "out" => asked[..at].last() == Some(&"check"),
        "if" => at > 0,
        "is" | "are" => !matches!(asked[0], "if" | "unless" | "make" | "ensure"),
        "i" | "we" | "you" | "they" => asked.get(at + 1).is_some_and(|verb| is_past_tense(verb)),
        _ => false,
    }
}

/// Words for an occasion that a deadline can be tied to: "before the call".
pub(crate) fn is_event(word: &str) -> bool {
    matches!(
        word,
        "call" | "meeting" | "standup" | "sync" | "demo" | "presentation" | "interview" | "workshop" | "session"
    ) || matches!(
        word,
        "launch" | "release" | "deploy" | "deployment" | "freeze" | "cutover" | "migration" | "kickoff" | "rollout"
    ) || matches!(
        word,
        "audit" | "review" | "hearing" | "vote" | "inspection" | "renewal" | "payroll" | "deadline" | "cutoff"
    ) || matches!(
        word,
        "flight" | "trip" | "visit" | "event" | "conference" | "webinar" | "holiday" | "holidays" | "appointment"
    )
}
