//! Finds where the sender says that a message is urgent, in words or in a header.

use std::ops::Range;

use serde::Deserialize;

use super::phrases::Phrases;
use super::stance::{self, Stance};
use super::tokens::{Tokens, ends_clause};
use super::version::Version;
use super::voice;

/// The `markers` table of the model file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct MarkerWords {
    strong: Vec<String>,
    mild: Vec<String>,
    /// Phrases that are strong in a request, and nothing elsewhere: "it crashed immediately".
    when_asked: Vec<String>,
    /// Longer phrases that contain a marker and are no marker themselves.
    except: Vec<String>,
    /// Phrases that say there is no hurry, or no longer any.
    calming: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    Strong,
    Mild,
    WhenAsked,
    Except,
    Calming,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "MarkerWords")]
pub(crate) struct Markers(Phrases<Meaning>);

/// A phrase that claims urgency, by its bytes in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Marker {
    pub range: Range<usize>,
    pub(crate) is_strong: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Found {
    pub(crate) markers: Vec<Marker>,
    /// The text says somewhere that there is no hurry.
    pub(crate) is_calming: bool,
}

impl From<MarkerWords> for Markers {
    fn from(words: MarkerWords) -> Self {
        let lists = [
            (&words.mild, Meaning::Mild),
            (&words.when_asked, Meaning::WhenAsked),
            (&words.strong, Meaning::Strong),
            (&words.calming, Meaning::Calming),
            (&words.except, Meaning::Except),
        ];
        Self(Phrases::from_lists(&lists))
    }
}

impl Markers {
    pub(crate) fn find(&self, tokens: &Tokens, version: Version) -> Found {
        let mut found = Found::default();
        for range in tokens.sentences() {
            let sentence = &tokens.words[range.clone()];
            let mut at = 0;
            while let Some(next) = self.0.openings.next_in(&tokens.openings[range.clone()], at) {
                at = next;
                let Some((&meaning, length)) = self.0.starting(&sentence[at..]) else {
                    at += 1;
                    continue;
                };
                let denied = is_denied(&sentence[..at], &sentence[at + length..]);
                let words = range.start + at..range.start + at + length;
                let is_of_others = version != Version::One
                    && (voice::is_reported(sentence, at)
                        || !tokens.is_shouted(words.start)
                            && (voice::is_narrated(sentence, at, at + length)
                                || tokens.is_in_identifier(words.clone())));
                match meaning {
                    Meaning::Except => {}
                    Meaning::Calming => found.is_calming |= !denied,
                    _ if denied => found.is_calming = true,
                    _ if !is_of_others && is_meant(sentence, at, meaning) => found.markers.push(Marker {
                        range: tokens.span(words),
                        // "It was urgent" may be over.
                        is_strong: meaning != Meaning::Mild && !matches!(sentence[..at], [.., "was" | "were"]),
                    }),
                    _ => {}
                }
                at += length;
            }
        }
        found
    }
}

/// "Not urgent", "I don't think it is that urgent" and "Urgent: no", but not "not working, urgent".
fn is_denied(earlier: &[&str], later: &[&str]) -> bool {
    let nearest = earlier.iter().rev().find(|word| !carries_negation(word));
    matches!(
        nearest,
        Some(&("not" | "no" | "non" | "nothing" | "never" | "hardly" | "neither" | "nor" | "less" | "without"))
    ) || matches!(later, [":" | "=", "no" | "false" | "none", end, ..] if ends_clause(end))
}

/// Words that may stand between a negation and the marker that it denies.
fn carries_negation(word: &str) -> bool {
    matches!(
        word,
        "a" | "an" | "the" | "at" | "all" | "that" | "so" | "too" | "very" | "super" | "really" | "as" | "any"
    ) || matches!(word, "terribly" | "particularly" | "especially" | "exactly" | "remotely" | "overly" | "longer")
        || matches!(word, "think" | "say" | "consider" | "considered" | "it" | "this" | "is" | "be" | "here" | "means")
        || matches!(word, "need" | "needed" | "to" | "anything" | "by" | "of" | "these" | "them" | "or")
}

/// Whether the sender claims urgency, rather than supposing, asking about or promising it.
fn is_meant(sentence: &[&str], at: usize, meaning: Meaning) -> bool {
    let clause_start = sentence[..at].iter().rposition(|word| ends_clause(word)).map_or(0, |end| end + 1);
    let clause = &sentence[clause_start..at];
    let lead = clause.iter().rposition(|word| !carries_negation(word) && !is_vague(word)).map(|lead| clause[lead]);
    let is_supposed = matches!(lead, Some("if" | "unless" | "whether" | "case" | "event" | "how"))
        || (matches!(lead, Some("for" | "in" | "should")) && lead == clause.first().copied());
    let is_question = matches!(clause, ["is" | "was", "it" | "this" | "that", ..]) && sentence.contains(&"?");
    if is_supposed || is_question {
        return false;
    }
    let is_asserted = matches!(clause, [.., "is" | "are"]);
    match stance::towards(sentence, at) {
        Stance::Request => true,
        Stance::Promise | Stance::Thanks => is_asserted && meaning != Meaning::WhenAsked,
        _ => meaning != Meaning::WhenAsked,
    }
}

/// The words of "if you have something urgent" and "if your request is urgent".
fn is_vague(word: &str) -> bool {
    matches!(word, "you" | "your" | "have" | "there" | "something" | "require" | "becomes")
        || matches!(word, "matter" | "request" | "issue" | "query" | "enquiry" | "inquiry" | "message")
}

/// Whether a priority field asks for attention: `X-Priority: 1`, `Importance: high`, or a ticket's `urgent`.
pub(crate) fn is_raised(priority: &str) -> bool {
    let value = priority.rsplit(':').next().unwrap_or(priority).to_ascii_lowercase();
    let level = value.split(|character: char| !character.is_alphanumeric()).find(|word| !word.is_empty());
    match level {
        Some("high" | "highest" | "urgent" | "critical" | "blocker" | "emergency" | "p0" | "p1") => true,
        // Only the header fixes which way its numbers run.
        Some("1" | "2") => priority.contains(':'),
        _ => false,
    }
}
