//! Reads every message of a queue once, and keeps the strength of each signal.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cutline_core::queue::{Cell, Column, FieldColumn, Kind, Queue, Time};
use eyre::Result;
use jiff::tz::TimeZone;

use super::answers::{self, Reply};
use super::assessment::{Assessment, freshness, illegible};
use super::evidence::Signal;
use super::fields::{Fields, Message, Times};
use super::own_text;
use super::pace::Pace;
use super::priority::Mood;
use super::sentiment::Label;
use super::settings::Settings;
use super::threads::{Links, Threads};
use super::version::Version;
use super::weighing::Weighing;
use crate::language::Illegible;
use crate::{Context, EarlierBatches, Inputs, Model, Scorecard};

/// The screen goes on explaining with one version of the model while the next is being scored.
const WEIGHINGS_KEPT: usize = 3;

/// Every message of a queue, as the message model has read it.
pub(crate) struct Mailbox {
    pub(super) fields: Fields,
    pub(super) threads: Threads,
    /// The row that answers each row.
    pub(super) answers: Vec<Option<u32>>,
    /// The settings as they were when the text was read. A later card's matrix and routes are in its [`Weighing`].
    pub(super) settings: Settings,
    pub(super) context: Context,
    arrivals: Option<Column<Time>>,
    pub(super) findings: Vec<Finding>,
    pub(super) inputs: Inputs,
    /// No record has a field that could hold a body.
    pub(super) lacks_body: bool,
    /// The latest weighings, newest first.
    weighings: Mutex<Vec<Arc<Weighing>>>,
}

/// What is kept of each message. As a rule, the words behind each strength are found again when the message is shown.
pub(super) struct Finding {
    /// NaN when there is no text to read, which leaves the message unscored.
    marker: f64,
    pub deadline: f64,
    relationship: f64,
    tone: f64,
    problem: f64,
    question: f64,
    unsettled: f64,
    waiting: f64,
    is_bulk: bool,
    reply: Reply,
    /// From 1 for a new message toward 0 for an old message.
    freshness: f64,
    polarity: f64,
    label: Label,
    pub is_damaged: bool,
    pub illegible: Option<Illegible>,
    /// What is found instead if the writer is helping someone else. `None` when that would change nothing.
    as_helper: Option<Box<Finding>>,
    assessment: Option<Box<Assessment>>,
}

/// Assesses every message, and then joins the messages into threads.
pub(super) fn read(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Mailbox> {
    let mut settings = Settings::of(card)?;
    settings.skips_urgency = context.skips_urgency;
    let fields = Fields::new(card, queue, &context.mapping, settings.version)?;
    let lacks_body = !queue.is_empty() && fields.body().iter().all(|field| queue.find_field(field).is_none());
    if settings.version != Version::One {
        Fields::require_named(card, queue)?;
    }
    let read = queue.scan(&fields.names(), |first_row, table| {
        let read = (0..table.len).map(|row| {
            let message = fields.in_table(table, row);
            let (mut finding, assessment) = Finding::read(&message, queue.time_of(first_row + row), context, &settings);
            finding.assessment = context.keeps_readings_of(queue).then(|| Box::new(assessment));
            let links = Links::of(&message, finding.waiting > 0.0);
            (finding, links)
        });
        Ok(read.collect::<Vec<_>>())
    })?;
    let (mut findings, links): (Vec<Finding>, Vec<Links>) = read.into_iter().flatten().unzip();
    let threads = EarlierBatches::update(context.earlier.as_deref(), |earlier| {
        Threads::new(&links, earlier, |row| queue.time_of(row))
    });
    for (row, finding) in findings.iter_mut().enumerate() {
        if let Some(as_helper) = finding.as_helper.take().filter(|_| threads.may_help(row)) {
            *finding = Finding { assessment: finding.assessment.take(), ..*as_helper };
        }
    }
    let answers = answers::find(&threads, |row| has_come(queue.time_of(row), context).then_some(findings[row].reply));
    Ok(Mailbox {
        inputs: columns(&findings, &threads, &answers, settings.version).fill(card, queue)?,
        lacks_body,
        answers,
        context: context.clone(),
        arrivals: queue.time.clone(),
        weighings: Mutex::default(),
        fields,
        threads,
        settings,
        findings,
    })
}

/// Whether a message can count as an answer yet. When each message is scored as of its own arrival, none can.
fn has_come(arrival: Option<Time>, context: &Context) -> bool {
    !context.at_arrival && arrival.is_some_and(|time| time.timestamp() <= context.now)
}

impl Finding {
    fn read(message: &Message, arrival: Option<Time>, context: &Context, settings: &Settings) -> (Finding, Assessment) {
        let times = message.times(arrival, context);
        let parts = own_text::parts(&message.body, message.sender());
        let illegible = illegible(message, &parts, settings);
        let assessment = Assessment::of(message, &parts, times, settings);
        let mut finding = Finding { illegible, ..Finding::of(message, &assessment, times, settings) };
        if assessment.needs_as_helper.is_some() {
            let as_helper = Finding::of(message, &assessment.clone().into_helpers(), times, settings);
            finding.as_helper = Some(Finding { illegible, ..as_helper }.into());
        }
        (finding, assessment)
    }

    fn of(message: &Message, assessment: &Assessment, times: Times, settings: &Settings) -> Finding {
        let needs = &assessment.needs;
        Finding {
            marker: if message.has_text() { assessment.marker.strength } else { f64::NAN },
            deadline: assessment.deadline_strength(),
            relationship: settings.relationships.of(&message.from).map_or(0.0, |(_, strength)| strength),
            tone: assessment.tone_strength(),
            problem: needs.problem.strength,
            question: needs.question.strength,
            unsettled: needs.unsettled.strength,
            waiting: needs.waiting_strength(),
            is_bulk: assessment.bulk.is_some(),
            reply: Reply {
                sender: message.sender_key(),
                answers: message.has_text() && assessment.bulk.is_none() && !needs.problem.is_plain,
                withdraws: needs.is_solved,
            },
            freshness: freshness(times.sent.at, times.present),
            polarity: assessment.sentiment.polarity,
            label: assessment.sentiment.label,
            is_damaged: !message.fault.is_empty(),
            illegible: None,
            as_helper: None,
            assessment: None,
        }
    }
}

/// The signals, and what else a check, a guard or a filter may want to read.
fn columns(findings: &[Finding], threads: &Threads, answers: &[Option<u32>], version: Version) -> Inputs {
    let mut inputs = Inputs::default();
    for signal in Signal::all(version) {
        let strengths = findings.iter().enumerate().map(|(row, finding)| match signal {
            Signal::Marker => finding.marker,
            Signal::Deadline => finding.deadline,
            Signal::Velocity => threads.pace(row).map_or(0.0, Pace::strength) * finding.freshness,
            Signal::Relationship => finding.relationship,
            Signal::Tone => finding.tone,
            Signal::Problem => finding.problem,
            Signal::Question => finding.question,
            Signal::Unanswered => answers[row].map_or(finding.waiting, |_| 0.0),
            Signal::Unsettled => finding.unsettled,
            Signal::Bulk => f64::from(finding.is_bulk),
        });
        let rounded = strengths.map(|strength| (strength * 1000.0).round() / 1000.0);
        inputs.insert(signal.name(), FieldColumn::Numbers(rounded.collect()));
    }
    inputs.insert("polarity", FieldColumn::Numbers(findings.iter().map(|finding| finding.polarity).collect()));
    let labels = findings.iter().map(|finding| Cell::Text(finding.label.name()));
    inputs.insert("sentiment", FieldColumn::from_cells(Kind::Text, labels));
    inputs
}

impl Mailbox {
    /// The mailbox behind `model`, if that is the message model.
    pub(super) fn behind(model: &Model) -> Option<&Mailbox> {
        model.scorer.as_any().downcast_ref()
    }

    /// The inputs and settings under this version of the card. No text is read again.
    pub(super) fn weighing(&self, card: &Scorecard) -> Result<Arc<Weighing>> {
        if let Some(weighing) = self.kept_weighings().iter().find(|weighing| weighing.text == card.text) {
            return Ok(weighing.clone());
        }
        let tones: Vec<f64> = self.findings.iter().map(|finding| finding.tone).collect();
        let weighing = Arc::new(Weighing::new(card, &self.inputs, &tones)?);
        let mut kept = self.kept_weighings();
        kept.insert(0, weighing.clone());
        kept.truncate(WEIGHINGS_KEPT);
        Ok(weighing)
    }

    pub(super) fn zone(&self) -> &TimeZone {
        &self.context.zone
    }

    pub(super) fn mood(&self, row: usize) -> Mood {
        Mood::of(self.findings[row].label)
    }

    pub(super) fn arrival(&self, row: usize) -> Option<Time> {
        self.arrivals.as_ref().and_then(|times| times[row].known())
    }

    /// The same reading that gave the row its signals.
    pub(super) fn assess(&self, row: usize, message: &Message) -> (Assessment, Times) {
        let times = message.times(self.arrival(row), &self.context);
        let assessment = self.findings[row].assessment.as_deref().cloned().unwrap_or_else(|| {
            Assessment::of(message, &own_text::parts(&message.body, message.sender()), times, &self.settings)
        });
        (if self.threads.may_help(row) { assessment.into_helpers() } else { assessment }, times)
    }

    fn kept_weighings(&self) -> MutexGuard<'_, Vec<Arc<Weighing>>> {
        self.weighings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
