//! Finds the deadlines that a text sets for its reader.
//!
//! Most dates in mail are no deadline, so there are three steps. `day` and `when` read an expression such as "Friday at
//! 3". `context` and `named` decide from the words around it whether it is a deadline, and give a `cue` if so. `resolve`
//! then dates the expression from when and where the message was sent.

mod context;
mod cue;
mod day;
mod named;
mod resolve;
mod starts;
#[cfg(test)]
mod tests;
mod when;

use std::ops::Range;

use self::day::Words;
pub(crate) use self::resolve::{DateOrder, Due, Sent};
use self::resolve::{Lean, days_between, resolve};
use self::starts::STARTS;
use self::when::When;
use super::stance::{self, Stance};
use super::tokens::{Tokens, ends_sentence};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Deadline {
    /// The bytes that say so.
    pub range: Range<usize>,
    /// `None` for a deadline that is tied to an event: "before the call".
    pub due: Option<Due>,
    /// The deadline names a calendar date, so it means the same when a reply repeats it.
    pub is_absolute: bool,
}

pub(crate) fn find(tokens: &Tokens, sent: Sent, order: DateOrder) -> Vec<Deadline> {
    let mut deadlines = Vec::new();
    let mut mentioned = None;
    let starts = &*STARTS;
    for range in tokens.sentences() {
        let sentence = Sentence { words: &tokens.words[range.clone()], sent, order };
        let mut at = 0;
        let openings = &tokens.openings[range.clone()];
        while at < range.len() {
            if !starts.allow(openings, at) {
                at += 1;
                continue;
            }
            let step = sentence.dated(at, &mut mentioned).or_else(|| sentence.tied_to_event(at, mentioned));
            let (end, found) = step.unwrap_or((at + 1, None));
            if let Some(Found { start, due, when }) = found {
                let is_absolute = matches!(when, Some(When::Moment { day: Some(day), .. }) if day.is_absolute());
                let range = tokens.span(range.start + start..range.start + end);
                deadlines.push(Deadline { range, due, is_absolute });
            }
            at = end;
        }
    }
    deadlines
}

struct Sentence<'a> {
    words: Words<'a>,
    sent: Sent,
    order: DateOrder,
}

/// A deadline within a sentence, and the word at which its evidence starts.
struct Found {
    start: usize,
    when: Option<When>,
    due: Option<Due>,
}

/// Where an expression ends, and the deadline if it is one.
type Step = Option<(usize, Option<Found>)>;

impl Sentence<'_> {
    /// Keeps the last day that was `mentioned`, deadline or not, for a later "by then".
    fn dated(&self, at: usize, mentioned: &mut Option<When>) -> Step {
        let measures = matches!(self.words[..at], [.., "within" | "in" | "have"]);
        let length = if measures { when::length(&self.words[at..]) } else { None };
        let (when, rest) = length.or_else(|| when::moment(&self.words[at..]))?;
        let end = self.words.len() - rest.len();
        if matches!(when, When::Moment { day: Some(_), .. }) && context::closes_phrase(rest) {
            *mentioned = Some(when);
        }
        let found = context::judge(self.words, at..end, when).and_then(|reading| {
            let due = resolve(when, self.sent, reading.lean, self.order)?;
            let days = days_between(self.sent.offset.to_datetime(self.sent.at).date(), due.local.date());
            reading.days.contains(&days).then_some(Found { start: reading.start, when: Some(when), due: Some(due) })
        });
        Some((end, found))
    }

    /// "Before the board meeting", which has a date only if one follows: "before the call at 3".
    fn tied_to_event(&self, at: usize, mentioned: Option<When>) -> Step {
        let start = cue::limit_word(&self.words[..at])?;
        let after_event = event(&self.words[at..], self.words[start] == "by")?;
        let dated = match after_event {
            _ if self.words[at] == "then" => mentioned.map(|when| (when, after_event)),
            ["on" | "at", rest @ ..] => when::moment(rest),
            ["in", rest @ ..] => when::length(rest).or_else(|| when::moment(rest)),
            _ => when::moment(after_event),
        };
        let rest = dated.map_or(after_event, |(_, rest)| rest);
        let when = dated.map(|(when, _)| when);
        let counts = match stance::towards(self.words, start) {
            Stance::Request => when.is_some() || context::closes_phrase(rest),
            Stance::Plain if self.words[start] == "by" || self.words[at] == "then" => false,
            Stance::Plain => when.is_some() || (start == 0 && rest.iter().all(|word| ends_sentence(word))),
            _ => false,
        };
        let due = when.and_then(|when| resolve(when, self.sent, Lean::Ahead, self.order));
        Some((self.words.len() - rest.len(), counts.then_some(Found { start, when, due })))
    }
}

/// The words after an event, if `words` starts with one.
fn event(words: Words<'_>, follows_by: bool) -> Option<Words<'_>> {
    let rest = match words {
        ["then", rest @ ..] => rest,
        ["i" | "we" | "you" | "they", "go", "live" | "home", rest @ ..]
        | [
            "i" | "we" | "you" | "they",
            "leave" | "fly" | "ship" | "launch" | "meet" | "present" | "board",
            rest @ ..,
        ] => rest,
        ["the" | "our" | "my" | "your" | "their" | "this" | "next", rest @ ..] | rest => {
            // A day inside the name is read as a date instead: "before our Monday call".
            let name = rest.iter().take(3).take_while(|word| word.starts_with(char::is_alphabetic)).count();
            let noun = rest[..name].iter().rposition(|word| context::is_event(word))?;
            let has_article = rest.len() < words.len();
            if (!has_article && (follows_by || noun > 0)) || when::moment(rest).is_some() {
                return None;
            }
            &rest[noun + 1..]
        }
    };
    Some(match rest {
        ["starts" | "begins", rest @ ..] => rest,
        _ => rest,
    })
}
