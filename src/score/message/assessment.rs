//! Reads one message: how strong each signal of its text is, and which words show it.

use jiff::Timestamp;

use super::deadline::{self, Deadline, Due};
use super::evidence::{Field, Span};
use super::fields::{Message, Times};
use super::genre::{Bulk, Genre};
use super::markers;
use super::needs::{Need, Needs};
use super::own_text::{self, Part, PartKind};
use super::sentiment::{self, Sentiment};
use super::settings::Settings;
use super::tokens::{Text, Tokens};
use super::version::Version;
use crate::language::{self, Illegible};

const MILD_MARKER: f64 = 0.7;
/// A reply's subject repeats what someone said earlier, which may no longer hold.
const INHERITED: f64 = 0.7;
/// The strength of a fresh deadline that is tied to an event and has no date.
const UNDATED: f64 = 0.4;
/// A deadline has its full strength from this many days before it is due.
const FULL_DAYS_AHEAD: f64 = 1.0;
/// A deadline keeps its full strength for this many days after it was due.
const FULL_DAYS_PAST: f64 = 2.0;
/// This many days beyond the days of full strength, the strength is a half; at twice as many, a third.
const HALF_AFTER_DAYS: f64 = 3.0;
/// Tone counts from the first of these polarities, and in full from the second.
const STRONG_TONE: [f64; 2] = [0.5, 0.9];

/// All that one message's own text shows. Nothing here depends on other messages.
#[derive(Clone)]
pub(crate) struct Assessment {
    pub(crate) marker: MarkerEvidence,
    /// The most pressing deadline.
    pub(crate) deadline: Option<DeadlineEvidence>,
    pub(crate) sentiment: Sentiment,
    pub(crate) needs: Needs,
    /// The needs instead, if its thread shows that the writer is helping someone else. `None` when they are the same.
    pub(crate) needs_as_helper: Option<Needs>,
    pub bulk: Option<Bulk>,
}

#[derive(Clone, Default)]
pub(crate) struct MarkerEvidence {
    pub strength: f64,
    pub spans: Vec<Span>,
    /// The priority header or field that asks for attention.
    pub header: Option<String>,
    /// The strongest marker is in a subject taken over from an earlier message.
    pub(crate) is_inherited: bool,
}

#[derive(Clone)]
pub(crate) struct DeadlineEvidence {
    pub strength: f64,
    pub span: Span,
    pub due: Option<Due>,
}

impl Assessment {
    /// `parts` are those of the message's body.
    pub(crate) fn of(message: &Message, parts: &[Part], times: Times, settings: &Settings) -> Assessment {
        let subject = Text::new(&message.subject);
        let text = Text::new(&message.body);

        let subject = subject.tokens();
        let body = tokens_of(&text, parts, &[PartKind::Own]);
        let [in_subject, in_body] = [&subject, &body].map(|tokens| match settings.skips_urgency {
            true => Default::default(),
            false => settings.markers.find(tokens, settings.version),
        });

        let is_inherited = own_text::is_inherited(&message.subject);
        let subject_share = match is_inherited {
            true if in_body.is_calming || own_text::is_automatic_reply(&message.subject) => 0.0,
            true => INHERITED,
            false => 1.0,
        };
        let is_calming = in_subject.is_calming || in_body.is_calming;
        let found = [(Field::Subject, in_subject.markers, subject_share), (Field::Body, in_body.markers, 1.0)];
        let texts = [(Field::Subject, &subject), (Field::Body, &body)];
        // The tone and the trouble of an inherited subject are someone else's.
        let written = &texts[usize::from(is_inherited)..];
        let (mut needs, genre) = match settings.version {
            Version::One => (Needs::default(), Genre::default()),
            Version::Two | Version::Three => {
                let needs = settings.needs.find(written);
                let ending = tokens_of(&text, parts, &[PartKind::Signature, PartKind::Footer]);
                let genre = settings.genres.of(message, texts, &ending, needs.problem.is_plain);
                (needs, genre)
            }
        };
        let mut marker = MarkerEvidence::of(found, is_calming, &message.priority);
        if genre.is_broadcast {
            marker = MarkerEvidence::default();
            needs = Needs::default();
        } else if genre.bulk.is_some() {
            // A program can report a failure, but it waits for no answer to "Need help?".
            needs.question = Need::default();
            needs.unsettled = Need::default();
        }
        let may_help = settings.version >= Version::Three && !genre.is_broadcast && genre.bulk.is_none();
        Assessment {
            needs_as_helper: may_help.then(|| settings.needs.find_as_helper(written)).flatten(),
            marker,
            deadline: if settings.skips_urgency { None } else { most_pressing(texts, subject_share, times, settings) },
            sentiment: sentiment::read(
                &settings.sentiment,
                if settings.skips_urgency { &[] } else { written },
                settings.version,
            ),
            needs,
            bulk: genre.bulk,
        }
    }

    /// The assessment of a message whose writer is helping someone else.
    pub(crate) fn into_helpers(mut self) -> Assessment {
        if let Some(needs) = self.needs_as_helper.take() {
            self.needs = needs;
        }
        self
    }

    pub(crate) fn deadline_strength(&self) -> f64 {
        self.deadline.as_ref().map_or(0.0, |deadline| deadline.strength)
    }

    pub(crate) fn tone_strength(&self) -> f64 {
        // "Could you look? Thanks so much!" is polite, not pressing.
        let is_courtesy = self.needs.waiting_strength() > 0.0 && self.marker.strength + self.deadline_strength() == 0.0;
        if is_courtesy && self.sentiment.polarity > 0.0 {
            return 0.0;
        }
        let [from, full] = STRONG_TONE;
        ((self.sentiment.polarity.abs() - from) / (full - from)).clamp(0.0, 1.0)
    }
}

/// The words of a body's parts of these kinds.
fn tokens_of<'a>(body: &'a Text, parts: &[Part], kinds: &[PartKind]) -> Tokens<'a> {
    body.tokens_in(parts.iter().filter(|part| kinds.contains(&part.kind)).map(|part| part.range.clone()))
}

/// Why the lack of any signal says nothing about a message. Only the sender's own text counts, since a footer or a quoted
/// reply is often in another language.
pub(super) fn illegible(message: &Message, parts: &[Part], settings: &Settings) -> Option<Illegible> {
    if language::is_encrypted(&message.body) {
        return Some(Illegible::Encrypted);
    }
    if settings.languages.is_empty() {
        return None;
    }
    let own = parts.iter().filter(|part| part.kind == PartKind::Own).map(|part| &message.body[part.range.clone()]);
    let texts = std::iter::once(&*message.subject).chain(own);
    language::is_foreign(texts, &settings.languages).then_some(Illegible::Foreign)
}

impl MarkerEvidence {
    /// The strongest marker counts: saying it twice is no more urgent.
    fn of(found: [(Field, Vec<markers::Marker>, f64); 2], is_calming: bool, priority: &str) -> MarkerEvidence {
        let header = priority.lines().find(|line| markers::is_raised(line)).map(String::from);
        let mut evidence =
            MarkerEvidence { strength: if header.is_some() { 1.0 } else { 0.0 }, header, ..Self::default() };
        for (field, markers, share) in found.into_iter().filter(|(_, _, share)| *share > 0.0) {
            for marker in markers.into_iter().filter(|marker| marker.is_strong || !is_calming) {
                let strength = share * if marker.is_strong { 1.0 } else { MILD_MARKER };
                if strength > evidence.strength {
                    evidence.strength = strength;
                    evidence.is_inherited = share < 1.0;
                }
                evidence.spans.push(Span { field, range: marker.range });
            }
        }
        evidence
    }
}

fn most_pressing(
    texts: [(Field, &Tokens); 2],
    subject_share: f64,
    times: Times,
    settings: &Settings,
) -> Option<DeadlineEvidence> {
    let mut best: Option<DeadlineEvidence> = None;
    for ((field, tokens), share) in texts.into_iter().zip([subject_share, 1.0]) {
        for Deadline { range, due, is_absolute } in deadline::find(tokens, times.sent, settings.date_order) {
            // "Re: by Friday" meant the Friday after the first message, which may not be the one after this.
            if share < 1.0 && !is_absolute {
                continue;
            }
            let own_strength = match due {
                Some(due) => nearness(due.at, times.present),
                None => UNDATED * freshness(times.sent.at, times.present),
            };
            let strength = share * own_strength;
            if strength > best.as_ref().map_or(0.0, |best| best.strength) {
                best = Some(DeadlineEvidence { strength, span: Span { field, range }, due });
            }
        }
    }
    best
}

/// 1 when due within a day or just overdue, and less the further off either way.
pub(crate) fn nearness(due: Timestamp, present: Timestamp) -> f64 {
    let days_left = (due.as_second() - present.as_second()) as f64 / 86_400.0;
    let beyond = (days_left - FULL_DAYS_AHEAD).max(-days_left - FULL_DAYS_PAST).max(0.0);
    1.0 / (1.0 + beyond / HALF_AFTER_DAYS)
}

/// What was pressing when it was sent fades as a missed deadline does.
pub(crate) fn freshness(sent: Timestamp, present: Timestamp) -> f64 {
    nearness(sent.min(present), present)
}
