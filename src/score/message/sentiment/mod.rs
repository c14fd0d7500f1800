//! The tone of a message: polarity, label, confidence and the words behind them.
//!
//! The lexicon and the rules of thumb (negation, intensifiers, capitals, "but") are VADER's, by Hutto and
//! Gilbert. They are applied here word by word so that each word's share of the result is known.

mod label;
mod lexicon;
mod negation;

use std::cell::LazyCell;
use std::ops::Range;

pub(crate) use self::label::Label;
pub(crate) use self::lexicon::Lexicon;
use super::evidence::{Field, Span};
use super::tokens::{Tokens, ends_clause};
use super::version::Version;

/// How slowly a sum of ratings nears a polarity of ±1.
const VADER_ALPHA: f64 = 15.0;
const INTENSIFIER: f64 = 0.293;
const SHOUTING: f64 = 0.733;
const NEGATION: f64 = -0.74;
/// "No errors" is a relief, not a delight.
const NEGATED_COMPLAINT: f64 = -0.3;
const EXCLAMATION: f64 = 0.12;
/// Mail is polite by habit, so a complaint says more than a pleasantry.
const COMPLAINT_WEIGHT: f64 = 1.25;
/// Beyond this many words the sum is scaled down, or every long message would reach ±1.
const SHORT_MESSAGE: f64 = 60.0;
/// A polarity nearer to 0 than this is neutral.
const NEUTRAL_WITHIN: f64 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sentiment {
    /// From −1 to 1.
    pub(crate) polarity: f64,
    pub label: Label,
    /// From 0 to 1: how strong and how one-sided the words are. Not a calibrated probability.
    pub confidence: f64,
    /// Every word that counted, strongest first.
    pub words: Vec<ToneWord>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ToneWord {
    /// Where the word stands, with the negation that turned it, if any.
    pub span: Span,
    /// What the word added to the sum behind the polarity.
    pub effect: f64,
    feeling: Option<Label>,
}

pub(crate) fn read(lexicon: &Lexicon, texts: &[(Field, &Tokens)], version: Version) -> Sentiment {
    let mut words = Vec::new();
    for (field, tokens) in texts {
        for sentence in tokens.sentences() {
            words.extend(read_sentence(lexicon, *field, tokens, sentence, version));
        }
    }
    words.sort_by(|left, right| right.effect.abs().total_cmp(&left.effect.abs()));

    let length: usize = texts.iter().map(|(_, tokens)| tokens.words.len()).sum();
    let damping = VADER_ALPHA * (length as f64 / SHORT_MESSAGE).max(1.0);

    let sum: f64 = words.iter().map(|word| word.effect).sum();
    let mass: f64 = words.iter().map(|word| word.effect.abs()).sum();
    let polarity = to_thousandths(normalise(sum, damping));
    let label = label(polarity, &words);
    let confidence = match label {
        Label::Neutral => 0.9 - 0.6 * normalise(mass, damping),
        _ => 0.4 + 0.6 * polarity.abs() * sum.abs() / mass,
    };
    Sentiment { polarity, label, confidence: to_thousandths(confidence), words }
}

fn read_sentence(
    lexicon: &Lexicon,
    field: Field,
    tokens: &Tokens,
    range: Range<usize>,
    version: Version,
) -> Vec<ToneWord> {
    let mut found = Vec::new();
    let sentence = &tokens.words[range.clone()];
    let turn = LazyCell::new(|| sentence.iter().position(|word| matches!(*word, "but" | "however")));
    let exclamations = sentence.iter().rev().take(4).filter(|word| **word == "!").count();
    let emphasis = 1.0 + EXCLAMATION * exclamations as f64;
    // A word inside one rated phrase must not also negate the next: "not working, awful".
    let mut at = 0;
    let mut free_from = 0;
    while let Some(next) = lexicon.openings().next_in(&tokens.openings[range.clone()], at) {
        at = next;
        let rating = lexicon.starting(&sentence[at..]);
        let end = at + rating.length;
        let words = range.start + at..range.start + end;
        if rating.valence != 0.0 && (version == Version::One || !tokens.is_in_identifier(words)) {
            let reach = (free_from.max(at.saturating_sub(negation::NEAR))..at)
                .rev()
                .take_while(|&near| !ends_clause(sentence[near]));
            let negation = negation::governing(sentence, free_from..at, version);
            let stress = reach.map(|near| intensity(sentence[near])).sum::<f64>()
                + if tokens.is_shouted(range.start + at) { SHOUTING } else { 0.0 };
            let mut effect = (rating.valence + stress * rating.valence.signum()) * emphasis;
            let mut feeling = rating.feeling;
            if negation.is_some() {
                feeling = (effect > 0.0).then_some(Label::Disappointed);
                effect *= if effect > 0.0 { NEGATION } else { NEGATED_COMPLAINT };
            }
            effect *= turn.map_or(1.0, |turn| if at < turn { 0.5 } else { 1.5 });
            effect *= if effect < 0.0 { COMPLAINT_WEIGHT } else { 1.0 };
            let range = tokens.span(range.start + negation.unwrap_or(at)..range.start + end);
            found.push(ToneWord { span: Span { field, range }, effect, feeling });
        }
        if rating.length > 1 {
            free_from = end;
        }
        at = end;
    }
    found
}

/// The feeling with the most weight behind it, among those on the polarity's side.
fn label(polarity: f64, words: &[ToneWord]) -> Label {
    // Of equals the last wins, so each list ends with the label for words that show no particular feeling.
    let candidates: &[Label] = match polarity {
        _ if polarity.abs() < NEUTRAL_WITHIN => return Label::Neutral,
        0.0.. => &[Label::Excited, Label::Appreciative],
        ..-0.6 => &[Label::Angry, Label::Anxious, Label::Disappointed, Label::Frustrated],
        _ => &[Label::Angry, Label::Anxious, Label::Frustrated, Label::Disappointed],
    };
    let heaviest = candidates.iter().max_by(|left, right| weight(**left, words).total_cmp(&weight(**right, words)));
    heaviest.copied().unwrap_or(Label::Neutral)
}

/// How much the words that show this feeling added, either way.
fn weight(feeling: Label, words: &[ToneWord]) -> f64 {
    words.iter().filter(|word| word.feeling == Some(feeling)).fold(0.0, |sum, word| sum + word.effect.abs())
}

/// Squeezes a sum of any size into −1 to 1, as VADER does.
fn normalise(sum: f64, damping: f64) -> f64 {
    sum / (sum * sum + damping).sqrt()
}

/// What a word adds to the strength of a rated word soon after it.
fn intensity(word: &str) -> f64 {
    match word {
        "very" | "really" | "so" | "extremely" | "absolutely" | "completely" | "totally" | "utterly" | "incredibly"
        | "deeply" | "highly" | "hugely" | "seriously" | "truly" | "super" | "most" | "quite" => INTENSIFIER,
        "slightly" | "somewhat" | "bit" | "little" | "barely" | "mildly" | "minor" | "fairly" | "less" => -INTENSIFIER,
        _ => 0.0,
    }
}

/// Adding zero turns −0 into 0.
fn to_thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::message::tokens::Text;

    fn tone(lexicon: &Lexicon, body: &str) -> Sentiment {
        read(lexicon, &[(Field::Body, &Text::new(body).tokens())], Version::Two)
    }

    #[test]
    fn each_label_is_reached_by_its_own_words() {
        let lexicon = Lexicon::default();
        for (body, expected) in [
            ("This is unacceptable and I am furious.", Label::Angry),
            ("Thanks for nothing.", Label::Angry),
            ("Still waiting, and the export is still not working.", Label::Frustrated),
            ("I'm worried that our keys were leaked.", Label::Anxious),
            ("Security alert: outage in the east region.", Label::Anxious),
            ("I expected better, to be honest.", Label::Disappointed),
            ("I am not happy with the result.", Label::Disappointed),
            ("Dear support, please share the urgent security update. Thanks.", Label::Neutral),
            ("The job ran with no errors.", Label::Neutral),
            ("Thank you so much, that was very helpful.", Label::Appreciative),
            ("We are thrilled and can't wait to start!", Label::Excited),
        ] {
            assert_eq!(tone(&lexicon, body).label, expected, "{body}");
        }
    }

    #[test]
    fn the_strongest_words_come_first_with_their_negation() {
        let body = "The box was nice but the lamp is not good.";
        let sentiment = tone(&Lexicon::default(), body);
        let words: Vec<&str> = sentiment.words.iter().map(|word| &body[word.span.range.clone()]).collect();
        assert_eq!(words, ["not good", "nice"]);
    }

    #[test]
    fn a_negation_reaches_as_far_as_it_is_meant() {
        let lexicon = Lexicon::default();
        for (body, sign) in [
            ("That may not be such a great idea.", -1.0),
            ("I don't think that the new editor is good.", -1.0),
            ("It doesn't seem to be a very good fit.", -1.0),
            ("Nobody is happy.", -1.0),
            ("The result is far from perfect.", -1.0),
            ("It was not at all a bad week.", 1.0),
            ("It did not rain and we had a great day.", 1.0),
            ("It is not only good, it is cheap.", 1.0),
            ("It could not have been better.", 1.0),
            ("I did not order the lamp that looks so lovely.", 1.0),
        ] {
            assert!(tone(&lexicon, body).polarity * sign > 0.0, "{body}");
        }
    }

    #[test]
    fn names_in_code_have_no_tone_and_faces_do() {
        let lexicon = Lexicon::default();
        assert_eq!(tone(&lexicon, "Set kill_on_error in /etc/smart/best.conf, then call win().").polarity, 0.0);
        assert!(tone(&lexicon, "The lamp came 😠").polarity < 0.0 && tone(&lexicon, "It came :)").polarity > 0.0);
    }

    #[test]
    fn mixed_words_lower_the_confidence() {
        let lexicon = Lexicon::default();
        let one_sided = tone(&lexicon, "Awful. Horrible.");
        let mixed = tone(&lexicon, "Awful. Horrible. Nice.");
        assert!(mixed.label.is_negative() && mixed.confidence < one_sided.confidence);
    }

    #[test]
    fn an_owners_rating_wins() {
        let lexicon = Lexicon::from(BTreeMap::from([("outage".into(), 0.0), ("churn".into(), -3.0)]));
        assert_eq!(tone(&lexicon, "Planned outage").polarity, 0.0);
        assert!(tone(&lexicon, "They may churn").label.is_negative());
    }
}
