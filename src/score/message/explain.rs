//! Puts the evidence beside each step of a message's urgency, and adds its sentiment, tier and route.

use cutline_core::queue::{Cell, Record};
use serde_json::{Map, json};

use super::assessment::{Assessment, DeadlineEvidence};
use super::evidence::{Signal, Span};
use super::fields::{Message, Times};
use super::genre::Bulk;
use super::mailbox::Mailbox;
use super::priority::Tier;
use super::relationship::address;
use super::settings::Route;
use super::weighing::Weighing;
use crate::{Engine, Explanation, Scorecard, Scorer, Step};

/// The most phrases that one step quotes.
const QUOTED_WORDS: usize = 5;

/// One message, assessed again so that its evidence can be quoted.
struct Explainer<'a> {
    mailbox: &'a Mailbox,
    row: usize,
    message: Message<'a>,
    assessment: Assessment,
    times: Times,
}

pub(crate) fn explain(
    mailbox: &Mailbox,
    card: &Scorecard,
    weighing: &Weighing,
    row: usize,
    record: &Record,
) -> Explanation {
    let message = mailbox.fields.in_record(record);
    let (assessment, times) = mailbox.assess(row, &message);
    let explainer = Explainer { mailbox, row, message, assessment, times };
    let Explainer { message, assessment: Assessment { sentiment, deadline, .. }, .. } = &explainer;

    let mut explanation = Engine::new(card, &weighing.inputs).explain(row, record);
    if explanation.unscored.is_some() && record.fault.is_none() && !message.has_text() {
        explanation.unscored = Some("it has no subject and no body".to_owned());
    }
    if let Some(illegible) = mailbox.findings[row].illegible.filter(|_| explanation.unscored.is_none()) {
        explanation.flags.push(illegible.flag().to_owned());
        explanation.unscored = Some(format!("its text is {}", illegible.in_words()));
    }
    let mut factors = Vec::new();
    for (step, signal) in explanation.steps.iter_mut().zip(&card.signals) {
        if let Some(signal) = Signal::named(signal.input(), mailbox.settings.version) {
            explainer.add_evidence(signal, step);
        }
        if step.points > 0.0 {
            factors.push(step.name.clone());
        }
    }

    let mood = mailbox.mood(row);
    let tier = explanation.band.as_deref().and_then(|band| weighing.settings.tier(band, mood));
    let target = tier.and_then(|tier| explainer.route(&weighing.settings.routes, tier, &explanation, record));
    let words = explainer.distinct_words(sentiment.words.iter().map(|word| &word.span));
    let because = if words.is_empty() { String::new() } else { format!(": {}", quoted(&words)) };
    explanation.notes.push(format!(
        "Sentiment is {} ({:+.2}, confidence {:.2}){because}.",
        sentiment.label.name(),
        sentiment.polarity,
        sentiment.confidence
    ));
    if let (Some(band), Some(tier)) = (&explanation.band, tier) {
        let routed = target.map(|target| format!(", routed to {target}")).unwrap_or_default();
        explanation.notes.push(format!(
            "The matrix gives {} for {band} urgency and {} sentiment{routed}.",
            tier.name(),
            mood.name()
        ));
    }
    if !message.fault.is_empty() {
        explanation.notes.push(format!("The message could not be read whole: {}.", message.fault));
    }

    explanation.columns = vec![
        (Explanation::SENDER_COLUMN, message.sender().to_owned()),
        ("sentiment", sentiment.label.name().to_owned()),
        ("deadline", deadline.as_ref().map(short_date).unwrap_or_default()),
    ];
    let due = deadline.as_ref().and_then(|deadline| deadline.due).map(|due| due.at.to_string());
    let score = explanation.score.map(|score| if score.fract() == 0.0 { json!(score as i64) } else { json!(score) });
    let message_id =
        if message.message_id.is_empty() { record.text("id") } else { Some(message.message_id.to_string()) };
    let tone = json!({"label": sentiment.label, "polarity": sentiment.polarity, "confidence": sentiment.confidence, "words": words});
    explanation.extra = Map::from_iter([
        ("message_id".to_owned(), json!(message_id)),
        ("urgency".to_owned(), json!({"score": score, "factors": factors, "due": due})),
        ("sentiment".to_owned(), tone),
        ("priority_tier".to_owned(), json!(tier.map(Tier::name))),
        ("routing_target".to_owned(), json!(target)),
    ]);
    explanation
}

impl Explainer<'_> {
    /// Puts a signal's evidence before the note that the engine gave its step.
    fn add_evidence(&self, signal: Signal, step: &mut Step) {
        let evidence = match signal {
            Signal::Marker => self.marker(),
            Signal::Deadline => self.assessment.deadline.as_ref().map(|deadline| {
                let date = deadline.due.map_or("undated".to_owned(), |due| due.local.date().to_string());
                step.name = format!("{}:{date}", step.name);
                self.deadline(deadline)
            }),
            Signal::Velocity => self.mailbox.threads.pace(self.row).filter(|pace| pace.strength() > 0.0).map(|pace| {
                format!("a message every {}, against every {} before", length(pace.recent), length(pace.usual))
            }),
            Signal::Relationship => {
                let entry = self.mailbox.settings.relationships.of(&self.message.from);
                entry.map(|(entry, _)| format!("{entry} is in the table of relationships"))
            }
            Signal::Tone => self.tone(step),
            Signal::Problem => self.quote(&self.assessment.needs.problem.spans),
            Signal::Question => self.quote(&self.assessment.needs.question.spans),
            Signal::Unanswered => (self.assessment.needs.waiting_strength() > 0.0).then(|| self.answer()),
            Signal::Unsettled => self.quote(&self.assessment.needs.unsettled.spans),
            Signal::Bulk => self.assessment.bulk.as_ref().and_then(|bulk| self.bulk(bulk)),
        };
        let notes: Vec<String> =
            evidence.into_iter().chain([std::mem::take(&mut step.note)]).filter(|note| !note.is_empty()).collect();
        step.note = notes.join("; ");
    }

    fn quote(&self, spans: &[Span]) -> Option<String> {
        (!spans.is_empty()).then(|| quoted(&self.distinct_words(spans.iter())))
    }

    fn answer(&self) -> String {
        match self.seconds_until_answer() {
            Some(wait) => format!("answered after {}", length(wait)),
            None => "no answer in its thread yet".to_owned(),
        }
    }

    fn seconds_until_answer(&self) -> Option<i64> {
        let answer = self.mailbox.answers[self.row]?;
        let answered = self.mailbox.arrival(answer as usize)?;
        let asked = self.mailbox.arrival(self.row)?;
        Some(answered.seconds() - asked.seconds())
    }

    fn bulk(&self, bulk: &Bulk) -> Option<String> {
        match bulk {
            Bulk::Headers => Some("its headers say that a program or a mailing sent it".to_owned()),
            Bulk::Sender => Some(format!("sent by {}", address(&self.message.from))),
            Bulk::AutomaticReply => Some("an automatic reply".to_owned()),
            Bulk::Words(spans) => self.quote(spans),
        }
    }

    fn marker(&self) -> Option<String> {
        let marker = &self.assessment.marker;
        let words = self.distinct_words(marker.spans.iter());
        let header = marker
            .header
            .iter()
            .map(|header| if header.contains(':') { header.clone() } else { format!("priority {header}") });
        let place = if marker.is_inherited { " in a subject taken from an earlier message" } else { "" };
        let said = (!words.is_empty()).then(|| quoted(&words) + place);
        said.into_iter().chain(header).reduce(|said, header| format!("{said}, {header}"))
    }

    fn deadline(&self, deadline: &DeadlineEvidence) -> String {
        let words = self.message.words(&deadline.span);
        let Some(due) = deadline.due else { return format!("\"{words}\", which gives no date") };
        let distance = match due.at.as_second() - self.times.present.as_second() {
            left @ 0.. => format!("in {}", length(left)),
            past => format!("{} overdue", length(-past)),
        };
        format!("\"{words}\": {}, {distance}", due.local.strftime("%a %-d %b %H:%M"))
    }

    /// The words behind the tone, and why the step has fewer points than the tone alone would give.
    fn tone(&self, step: &Step) -> Option<String> {
        let strength = self.assessment.tone_strength();
        let sentiment = &self.assessment.sentiment;
        let (_, weight) = step.factors.filter(|_| strength > 0.0)?;
        let leading = sentiment.words.iter().filter(|word| word.effect * sentiment.polarity > 0.0);
        let limit = match step.points {
            points if step.guarded || points + 0.5 >= strength * weight => "",
            0.0 => "; tone alone is not urgency",
            _ => "; held to a quarter of the total",
        };
        Some(quoted(&self.distinct_words(leading.map(|word| &word.span))) + limit)
    }

    /// The words of the first few spans, without repeats.
    fn distinct_words<'a>(&self, spans: impl Iterator<Item = &'a Span>) -> Vec<String> {
        let mut distinct: Vec<String> = Vec::new();
        for words in spans.map(|span| self.message.words(span)) {
            if !distinct.iter().any(|known| known.eq_ignore_ascii_case(&words)) {
                distinct.push(words);
            }
            if distinct.len() == QUOTED_WORDS {
                break;
            }
        }
        distinct
    }

    /// The target of the first route whose condition holds.
    fn route<'r>(
        &self,
        routes: &'r [Route],
        tier: Tier,
        explanation: &Explanation,
        record: &Record,
    ) -> Option<&'r str> {
        let route = routes.iter().find(|route| {
            let Some(when) = &route.when else { return true };
            let values = when.fields().iter().map(|field| self.route_input(field, tier, explanation, record));
            let values: Vec<String> = values.map(Option::unwrap_or_default).collect();
            when.holds(&|index| Cell::Text(&values[index]))
        });
        route.map(|route| route.target.as_str())
    }

    /// What a name in a route's condition stands for: a result of the model, one of its inputs, or else a field.
    fn route_input(&self, field: &str, tier: Tier, explanation: &Explanation, record: &Record) -> Option<String> {
        match &*field.to_ascii_lowercase() {
            "tier" => Some(tier.name().to_owned()),
            "urgency" => explanation.score.map(|score| score.to_string()),
            "band" => explanation.band.clone(),
            "sender" => Some(address(&self.message.from).to_owned()),
            "domain" => address(&self.message.from).rsplit_once('@').map(|(_, domain)| domain.to_owned()),
            "due" => self.assessment.deadline.as_ref()?.due.map(|due| due.local.date().to_string()),
            _ => match self.mailbox.inputs().get(field) {
                Some(column) => Some(column.cell(self.row).text().into_owned()),
                None => record.text(field),
            },
        }
    }
}

fn short_date(deadline: &DeadlineEvidence) -> String {
    deadline.due.map_or("undated".to_owned(), |due| due.local.strftime("%b %d").to_string())
}

fn quoted(words: &[String]) -> String {
    format!("\"{}\"", words.join("\", \""))
}

/// A length of time in the largest unit of which it has at least two.
fn length(seconds: i64) -> String {
    let minutes = (seconds + 30) / 60;
    match minutes {
        ..120 => format!("{minutes} min"),
        120..2880 => format!("{} hours", (minutes + 30) / 60),
        _ => format!("{} days", (minutes + 720) / 1440),
    }
}
