//! Turns the signals of a mailbox into urgencies and tiers.

use std::any::Any;
use std::sync::Arc;

use cutline_core::queue::{Column, Level, Marks, Queue, Record, Scale, counted};
use eyre::Result;

use super::mailbox::{self, Mailbox};
use super::priority::Tier;
use super::{detail, explain};
use crate::engine::mark_unscored;
use crate::{Context, Engine, Explanation, Inputs, Scorecard, Scorer, Section};

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    Ok(Arc::new(mailbox::read(card, queue, context)?))
}

/// The queue's marks, with `change` setting or clearing [`Marks::BROKEN`] on each damaged message.
fn marking_damage(mailbox: &Mailbox, queue: &Queue, change: fn(Marks, Marks) -> Marks) -> Column<Marks> {
    let rows = queue.marks.iter().zip(&mailbox.findings);
    let marks = rows.map(|(&marks, finding)| if finding.is_damaged { change(marks, Marks::BROKEN) } else { marks });
    Arc::new(marks.collect())
}

impl Scorer for Mailbox {
    fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        let weighing = self.weighing(card)?;
        // A damaged message is scored on what could be read, and marked afterwards so that it is never batched.
        let unmarked = Queue { marks: marking_damage(self, queue, Marks::without), ..queue.clone() };
        let mut scored = Engine::new(card, &weighing.inputs).score(&unmarked);
        let levels = (0..scored.len()).map(|row| {
            let band = scored.score_of(row).and_then(|score| card.band(score));
            let tier = band.and_then(|band| weighing.settings.tier(band, self.mood(row)));
            tier.map_or(Level::UNKNOWN, Tier::level)
        });
        let levels = levels.collect();
        scored.marks = marking_damage(self, &scored, Marks::with);
        mark_unscored(&mut scored, |row| self.findings[row].illegible.is_some());
        Ok(Queue {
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
                counted(damaged, "message")
            ));
        }
        let with_deadline = self.findings.iter().enumerate().filter(|(_, finding)| finding.deadline > 0.0);
        match with_deadline.filter(|(row, _)| self.arrival(*row).is_none()).count() {
            0 => {}
            1 => notes.push("A message with a deadline has no time, so it was read as if sent now.".to_owned()),
            count => {
                notes.push(format!("{count} messages with a deadline have no time, so they were read as if sent now."))
            }
        }
        notes
    }

    fn scores_as_of_arrival(&self) -> bool {
        self.context.at_arrival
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
