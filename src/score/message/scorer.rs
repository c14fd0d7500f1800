//! Reads every message of a queue once, and turns the signals into urgencies and tiers.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use cutline_core::queue::{Cell, Column, FieldColumn, Kind, Level, Marks, Queue, Record, Scale, Time};
use eyre::Result;
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::xxh3_64;

use super::answers::{self, Reply};
use super::assessment::{Assessment, freshness};
use super::evidence::Signal;
use super::fields::{Fields, Message, Times};
use super::pace::Pace;
use super::priority::{Mood, Tier};
use super::relationship::address;
use super::sentiment::Label;
use super::settings::Settings;
use super::threads::{Links, Threads};
use super::version::Version;
use super::weighing::Weighing;
use super::{detail, explain};
use crate::{Context, EarlierBatches, Engine, Explanation, Inputs, Model, Scorecard, Scorer, Section};

/// The screen goes on explaining with one version of the model while the next is being scored.
const WEIGHINGS_KEPT: usize = 3;

pub(crate) struct MessageScorer {
    pub(super) fields: Fields,
    pub(super) threads: Threads,
    /// The row that answers each row.
    pub(super) answers: Vec<Option<u32>>,
    /// As they were when the text was read.
    pub(super) settings: Settings,
    context: Context,
    arrivals: Option<Column<Time>>,
    findings: Vec<Finding>,
    inputs: Inputs,
    lacks_body: bool,
    weighings: Mutex<Vec<Arc<Weighing>>>,
}

/// What is kept of each message. Its evidence is found again when it is shown.
struct Finding {
    /// NaN when there is no text to read, which leaves the message unscored.
    marker: f64,
    deadline: f64,
    relationship: f64,
    tone: f64,
    problem: f64,
    question: f64,
    waiting: f64,
    is_bulk: bool,
    reply: Reply,
    freshness: f64,
    polarity: f64,
    label: Label,
    is_damaged: bool,
    is_illegible: bool,
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    let settings = Settings::of(card)?;
    let fields = Fields::new(card, queue, &context.mapping)?;
    let lacks_body = !queue.is_empty() && fields.body().iter().all(|field| queue.find_field(field).is_none());
    if settings.version != Version::One {
        Fields::require_named(card, queue)?;
    }
    let read = queue.scan(&fields.names(), |first_row, table| {
        let read = (0..table.len).map(|row| {
            let message = fields.in_table(table, row);
            (Finding::of(&message, queue.time_of(first_row + row), context, &settings), Links::of(&message))
        });
        Ok(read.collect::<Vec<_>>())
    })?;
    let (findings, links): (Vec<Finding>, Vec<Links>) = read.into_iter().flatten().unzip();
    let threads = EarlierBatches::update(context.earlier.as_deref(), |earlier| {
        Threads::new(&links, earlier, |row| queue.time_of(row))
    });
    // As of its own arrival, no message has been answered.
    let has_come = |row| !context.at_arrival && queue.time_of(row).is_some_and(|time| time.timestamp() <= context.now);
    let answers = answers::find(&threads, |row| has_come(row).then_some(findings[row].reply));
    Ok(Arc::new(MessageScorer {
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
    }))
}

impl Finding {
    fn of(message: &Message, arrival: Option<Time>, context: &Context, settings: &Settings) -> Finding {
        let times = message.times(arrival, context);
        let assessment = Assessment::of(message, times, settings);
        let needs = &assessment.needs;
        let sender = address(&message.from).to_lowercase();
        Finding {
            marker: if message.has_text() { assessment.marker.strength } else { f64::NAN },
            deadline: assessment.deadline_strength(),
            relationship: settings.relationships.of(&message.from).map_or(0.0, |(_, strength)| strength),
            tone: assessment.tone_strength(),
            problem: needs.problem.strength,
            question: needs.question.strength,
            waiting: needs.waiting_strength(),
            is_bulk: assessment.bulk.is_some(),
            reply: Reply {
                sender: (!sender.is_empty()).then(|| xxh3_64(sender.as_bytes())),
                answers: message.has_text() && assessment.bulk.is_none() && !needs.problem.is_plain,
                withdraws: needs.is_solved,
            },
            freshness: freshness(times.sent.at, times.present),
            polarity: assessment.sentiment.polarity,
            label: assessment.sentiment.label,
            is_damaged: !message.fault.is_empty(),
            is_illegible: assessment.illegible.is_some(),
        }
    }
}

/// The signals, and what else a check, a guard or a filter may want to read.
fn columns(findings: &[Finding], threads: &Threads, answers: &[Option<u32>], version: Version) -> Inputs {
    let mut inputs = Inputs::default();
    for signal in Signal::all(version) {
        let strength = |(row, finding): (usize, &Finding)| match signal {
            Signal::Marker => finding.marker,
            Signal::Deadline => finding.deadline,
            Signal::Velocity => threads.pace(row).map_or(0.0, Pace::strength) * finding.freshness,
            Signal::Relationship => finding.relationship,
            Signal::Tone => finding.tone,
            Signal::Problem => finding.problem,
            Signal::Question => finding.question,
            Signal::Unanswered => answers[row].map_or(finding.waiting, |_| 0.0),
            Signal::Bulk => f64::from(finding.is_bulk),
        };
        let to_thousandths = |strength: f64| (strength * 1000.0).round() / 1000.0;
        inputs.insert(
            signal.name(),
            FieldColumn::Numbers(findings.iter().enumerate().map(strength).map(to_thousandths).collect()),
        );
    }
    inputs.insert("polarity", FieldColumn::Numbers(findings.iter().map(|finding| finding.polarity).collect()));
    let labels = findings.iter().map(|finding| Cell::Text(finding.label.name()));
    inputs.insert("sentiment", FieldColumn::from_cells(Kind::Text, labels));
    inputs
}

impl MessageScorer {
    /// The scorer of `model`, if that is the message model.
    pub(super) fn behind(model: &Model) -> Option<&MessageScorer> {
        model.scorer.as_any().downcast_ref()
    }

    pub(super) fn weighing(&self, card: &Scorecard) -> Result<Arc<Weighing>> {
        let kept = || self.weighings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(weighing) = kept().iter().find(|weighing| weighing.text == card.text) {
            return Ok(weighing.clone());
        }
        let tones: Vec<f64> = self.findings.iter().map(|finding| finding.tone).collect();
        let weighing = Arc::new(Weighing::new(card, &self.inputs, &tones)?);
        let mut kept = kept();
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
        (Assessment::of(message, times, &self.settings), times)
    }

    fn marking_damage(&self, queue: &Queue, change: fn(Marks, Marks) -> Marks) -> Column<Marks> {
        let marks = queue.marks.iter().zip(&self.findings);
        Arc::new(
            marks
                .map(|(&marks, finding)| if finding.is_damaged { change(marks, Marks::BROKEN) } else { marks })
                .collect(),
        )
    }
}

impl Scorer for MessageScorer {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        let weighing = self.weighing(card)?;
        // A damaged message is scored on what could be read, and marked afterwards so that it is never batched.
        let unmarked = Queue { marks: self.marking_damage(queue, Marks::without), ..queue.clone() };
        let scored = Engine::new(card, &weighing.inputs).score(&unmarked);
        let tier = |row| weighing.settings.tier(card.band(scored.score_of(row)?)?, self.mood(row));
        let levels = (0..scored.len()).map(|row| tier(row).map_or(Level::UNKNOWN, Tier::level)).collect();
        let mut marks = self.marking_damage(&scored, Marks::with);
        for (marks, finding) in Arc::make_mut(&mut marks).iter_mut().zip(&self.findings) {
            if finding.is_illegible && !marks.has(Marks::EXCLUDED) {
                *marks = marks.with(Marks::UNSCORED);
            }
        }
        Ok(Queue {
            marks,
            scale: Scale::new(&Tier::ALL.map(|tier| tier.name().to_lowercase()))?,
            severity: Some(Arc::new(levels)),
            ..scored
        })
    }

    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        match self.weighing(card) {
            Ok(weighing) => explain::explain(self, card, &weighing, row, record),
            Err(error) => Explanation { unscored: Some(error.to_string()), ..Explanation::default() },
        }
    }

    fn sections(&self, card: &Scorecard, queue: &Queue, row: usize, record: &Record) -> Vec<Section> {
        let mut sections = detail::sections(self, queue, row, record);
        sections.extend(Section::featuring(&card.details, record));
        sections
    }

    fn notes(&self, card: &Scorecard) -> Vec<String> {
        let mut notes = self.inputs.notes(card);
        let damaged = self.findings.iter().filter(|finding| finding.is_damaged).count() as u64;
        if damaged > 0 {
            notes.push(format!(
                "{} could not be read whole, so each is flagged and surfaces. If a priority is the cause, list them \
                 with --levels, least pressing first.",
                cutline_core::queue::counted(damaged, "message")
            ));
        }
        let timeless = |(row, finding): &(usize, &Finding)| finding.deadline > 0.0 && self.arrival(*row).is_none();
        match self.findings.iter().enumerate().filter(timeless).count() {
            0 => {}
            1 => notes.push("A message with a deadline has no time, so it was read as if sent now.".to_owned()),
            count => {
                notes.push(format!("{count} messages with a deadline have no time, so they were read as if sent now."))
            }
        }
        if self.context.at_arrival {
            notes.push(super::AS_OF_ARRIVAL.to_owned());
        }
        notes
    }

    fn misreadings(&self, card: &Scorecard) -> Vec<String> {
        let mut misreadings = self.inputs.misreadings(card);
        if self.lacks_body {
            misreadings.push(format!(
                "No message has a body under any of {}; name its field with --map body=FIELD, or use --accept model to \
                 go by subjects alone.",
                self.fields.body().join(", ")
            ));
        }
        misreadings
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
