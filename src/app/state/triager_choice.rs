//! Which of several triagers decides. Every view shows the chosen one, and its setting is what is saved and applied.

use cutline_core::policy::{Bar, Setting};
use cutline_engine::dataset::triagers::comparison::Comparison;
use cutline_engine::dataset::{Analysis, Evaluation};
use eyre::Result;

use super::jobs::{Inbox, Lane};
use super::outbox::Outbox;
use super::revision::{Revision, Topic};

/// A candidate of the comparison, as the queue to put on screen.
pub(super) struct Chosen {
    place: usize,
    evaluation: Evaluation,
}

/// The choice in force, and the job that prepares the next.
#[derive(Default)]
pub(super) struct TriagerChoice {
    /// The place of the chosen candidate, and the analysis as it was read. `None` while that analysis is on screen.
    made: Option<(usize, Analysis)>,
    /// When the last choice was asked for, until it has come.
    asked: Option<Revision>,
    inbox: Inbox<Result<Option<Chosen>>>,
}

impl TriagerChoice {
    /// The place among the comparison's candidates of the one that decides. All of them together come last.
    pub(super) fn place(&self, on_screen: &Evaluation) -> usize {
        match &self.made {
            Some((place, _)) => *place,
            None => on_screen.agreeing().len(),
        }
    }

    pub(super) fn is_pending(&self) -> bool {
        self.asked.is_some()
    }

    /// The analysis as it was read, whichever candidate is on screen.
    pub(super) fn as_read<'a>(&'a self, on_screen: &'a Evaluation) -> &'a Analysis {
        self.made.as_ref().map_or(&on_screen.analysis, |(_, as_read)| as_read)
    }

    /// What the candidates are made from: the queue as it was read, with all that the user has changed since.
    pub(super) fn to_compare(&self, on_screen: &Evaluation) -> Evaluation {
        match &self.made {
            Some((_, as_read)) => Comparison::origin(on_screen, as_read),
            None => on_screen.clone(),
        }
    }

    /// Starts to prepare the candidate at `place`, or with `None` the one that clears the most while certified.
    pub(super) fn ask(&mut self, place: Option<usize>, on_screen: &Evaluation, outbox: &mut Outbox) {
        let compared = self.to_compare(on_screen);
        let setting = on_screen.setting;
        let stamp = outbox.revisions.advance(Topic::Anything);
        self.asked = Some(stamp);
        outbox.jobs.push(self.inbox.job("choose", Lane::Newest, stamp, move || choose(&compared, place, setting)));
    }

    /// Starts to prepare the candidate at `place` from a new reading, at the bar that the user had.
    pub(super) fn ask_again(&mut self, place: usize, bar: Bar, as_read: &Evaluation, outbox: &mut Outbox) {
        let compared = as_read.clone();
        let stamp = outbox.revisions.advance(Topic::Anything);
        self.asked = Some(stamp);
        outbox.jobs.push(self.inbox.job("choose", Lane::Newest, stamp, move || {
            Ok(Some(Chosen { place, evaluation: Comparison::deciding(&compared, place, bar)? }))
        }));
    }

    /// The evaluation of the candidate that was last asked for, once it has come. The caller must put it on screen.
    pub(super) fn receive(&mut self, on_screen: &Evaluation, outbox: &mut Outbox) -> Option<Evaluation> {
        while let Some((stamp, result)) = self.inbox.take() {
            if self.asked.take_if(|asked| *asked == stamp).is_none() {
                continue;
            }
            let Chosen { place, evaluation } = outbox.report(result).flatten()?;
            self.made = Some((place, self.as_read(on_screen).clone()));
            return Some(evaluation);
        }
        None
    }

    /// Ends the choice, when a new reading takes the place of the one that it was made from. Returns the choice's place and
    /// that old reading.
    pub(super) fn forget(&mut self) -> Option<(usize, Analysis)> {
        self.asked = None;
        self.made.take()
    }
}

/// A candidate stands at its best certified bar. One that has none stands at the bar on screen, if that fits it.
fn choose(compared: &Evaluation, place: Option<usize>, on_screen: Setting) -> Result<Option<Chosen>> {
    let comparison = Comparison::of(compared, None)?;
    let Some(place) = place.or(comparison.place_of_winner()) else { return Ok(None) };
    let best = comparison.candidates().nth(place).filter(|each| each.is_certified());
    let bar = best.map_or(on_screen.bar, |each| each.setting().bar);
    Ok(Some(Chosen { place, evaluation: Comparison::deciding(compared, place, bar)? }))
}
