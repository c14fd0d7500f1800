//! The queue's items in their one random order, and the sample that a setting's closures make in it.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::rows::Rows;
use super::{DELTA, Evidence};
use crate::policy::closed::{ClosedCounts, ClosedCountsBuilder, Joining, each_run};
use crate::policy::decision::CountedRow;
use crate::policy::sample::SampledClosure;
use crate::policy::{Floor, Goals, Sample, SampleSource, SequentialTest, Setting, bound};
use crate::queue::Truth;

/// An item that some setting closes.
struct Entry {
    /// With the lowest bucket and risk of the item's copies, since it closes when any copy does.
    row: CountedRow,
    closure: SampledClosure,
}

/// The loosest setting that one draw was made under.
#[derive(Clone, Copy)]
struct Frame {
    floor: Floor,
    limit: f64,
}

pub(super) struct Order {
    entries: Vec<Entry>,
    closures: ClosedCounts,
    real: ClosedCounts,
    frames: Vec<Frame>,
    /// The floor of the first draw, which was not chosen with the sample in view.
    first_floor: Option<Floor>,
    source: SampleSource,
    /// The slider asks about the same hundreds of settings at every draw.
    answers: Mutex<HashMap<Question, bool>>,
}

/// All that the answer of one test depends on. At one floor, the number of closures tells which they are.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    open: usize,
    closures: u64,
    caught: u64,
    max_miss: u64,
    alpha: u64,
}

impl Order {
    /// `None` when nothing was drawn.
    pub fn of(rows: &Rows) -> Option<Order> {
        let recorded = rows.recorded;
        let latest = recorded.draws.last()?;
        let mut entries = entries_of(rows);
        entries.sort_by(|one, other| recorded.places[one.row.row].total_cmp(&recorded.places[other.row.row]));
        let frames = recorded.draws.iter().filter_map(|draw| {
            let risks = draw.closures.iter().filter_map(|&row| rows.as_evidence(row as usize)).map(|row| row.risk);
            let loosest = risks.filter(|&risk| risk < f64::INFINITY).reduce(f64::max)?;
            Some(Frame { floor: draw.floor?, limit: loosest.next_up() })
        });
        Some(Order {
            closures: count(rows, entries.iter()),
            real: count(rows, entries.iter().filter(|entry| entry.closure.truth == Truth::Real)),
            entries,
            frames: frames.collect(),
            first_floor: recorded.draws[0].floor,
            source: SampleSource {
                is_audited: recorded.draws.iter().any(|draw| draw.source.is_audited),
                plan: recorded.draws.iter().filter_map(|draw| draw.source.plan).max(),
                policy: latest.source.policy.clone(),
            },
            answers: Mutex::default(),
        })
    }

    fn closed(&self, open: usize, limit: f64) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(move |entry| entry.row.bucket < open && entry.row.risk < limit)
    }

    fn passes(&self, open: usize, limit: f64, test: SequentialTest) -> bool {
        let question = Question {
            open,
            closures: test.closures,
            caught: test.caught,
            max_miss: test.max_miss.to_bits(),
            alpha: test.alpha.to_bits(),
        };
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        *answers.entry(question).or_insert_with(|| {
            let truths = self.closed(open, limit).map(|entry| entry.closure.truth);
            let checked = truths.take_while(|&truth| truth != Truth::Unlabelled);
            test.passes_after(checked.map(|truth| truth == Truth::Real), self.real.closed(open, limit)).is_some()
        })
    }
}

fn entries_of(rows: &Rows) -> Vec<Entry> {
    let queue = rows.queue;
    let mut is_drawn = vec![false; queue.len()];
    rows.recorded.draws.iter().flat_map(|draw| &draw.drawn).for_each(|&row| is_drawn[row as usize] = true);
    let mut entries = Vec::new();
    each_run(
        (0..queue.len()).filter_map(|row| rows.as_evidence(row)).filter(|row| row.weight > 0),
        |row| Joining::Items.key(queue, row),
        |row| rows.as_evidence(row),
        |copies| entries.extend(entry_of(copies, rows, &is_drawn)),
    );
    entries
}

fn entry_of(copies: &[CountedRow], rows: &Rows, is_drawn: &[bool]) -> Option<Entry> {
    let closable = copies.iter().copied().filter(|copy| copy.risk < f64::INFINITY);
    let row = closable.reduce(|one, other| CountedRow {
        bucket: one.bucket.min(other.bucket),
        risk: one.risk.min(other.risk),
        ..one
    })?;
    let truth = match copies.iter().map(|copy| rows.queue.truth[copy.row]).fold(Truth::Unlabelled, Truth::of_copies) {
        Truth::Unlabelled if copies.iter().any(|copy| rows.is_unsure(copy.row)) => Truth::Real,
        truth => truth,
    };
    Some(Entry { row, closure: SampledClosure { truth, is_drawn: copies.iter().any(|copy| is_drawn[copy.row]) } })
}

fn count<'a>(rows: &Rows, entries: impl Iterator<Item = &'a Entry>) -> ClosedCounts {
    let mut builder = ClosedCountsBuilder::new(rows.queue);
    entries.for_each(|entry| builder.add([[entry.row].as_slice()].into_iter(), 1));
    builder.finish()
}

impl Evidence {
    pub fn has_sample(&self) -> bool {
        self.order.is_some()
    }

    /// A sample speaks for the floor that it was first drawn under. Any other floor pays for having been chosen.
    fn sample_alpha(&self, floor: Floor, goals: &Goals) -> f64 {
        let is_first = self.order.as_ref().is_none_or(|order| order.first_floor == Some(floor));
        let floors = if is_first { 1 } else { self.levels().max(1) };
        DELTA / floors as f64 / f64::from(goals.candidates)
    }

    fn test_at(&self, order: &Order, Frame { floor, limit }: Frame, goals: &Goals) -> SequentialTest {
        SequentialTest {
            closures: order.closures.closed(self.open(floor), limit),
            caught: self.least_caught(floor, limit),
            max_miss: goals.max_miss,
            alpha: self.sample_alpha(floor, goals),
        }
    }

    /// The setting itself if its sample passes, or else a drawn setting that passes and closes all that it does.
    fn passing_frame(&self, own: Frame, goals: &Goals) -> Option<Frame> {
        let order = self.order.as_deref()?;
        let looser = order
            .frames
            .iter()
            .copied()
            .filter(|frame| self.open(frame.floor) >= self.open(own.floor) && frame.limit >= own.limit);
        let mut frames = [own].into_iter().chain(looser);
        frames.find(|&frame| order.passes(self.open(frame.floor), frame.limit, self.test_at(order, frame, goals)))
    }

    pub(in crate::policy) fn sample_passes(&self, floor: Floor, limit: f64, goals: &Goals) -> bool {
        self.passing_frame(Frame { floor, limit }, goals).is_some()
    }

    /// `None` unless `apply` or a plan has drawn some of these items.
    pub fn sample(&self, setting: Setting, goals: &Goals) -> Option<Sample> {
        let order = self.order.as_deref()?;
        let own = Frame { floor: setting.floor, limit: self.limit(setting) };
        Some(self.sample_at(order, self.passing_frame(own, goals).unwrap_or(own), goals))
    }

    /// The sample of this very setting's closures, even where a looser setting's sample certifies it.
    pub(in crate::policy) fn own_sample(&self, setting: Setting, goals: &Goals) -> Option<Sample> {
        let own = Frame { floor: setting.floor, limit: self.limit(setting) };
        Some(self.sample_at(self.order.as_deref()?, own, goals))
    }

    fn sample_at(&self, order: &Order, frame: Frame, goals: &Goals) -> Sample {
        let closures = order.closed(self.open(frame.floor), frame.limit).map(|entry| entry.closure);
        Sample::of(order.source.clone(), self.test_at(order, frame, goals), closures)
    }

    /// A row of each unlabelled item that the setting closes, in the random order.
    pub fn unlabelled_closures(&self, setting: Setting) -> Vec<usize> {
        let entries = self.order.iter().flat_map(|order| order.closed(self.open(setting.floor), self.limit(setting)));
        entries.filter(|entry| entry.closure.truth == Truth::Unlabelled).map(|entry| entry.row.row).collect()
    }

    /// Whether a sample with no real closure would pass before the closures run out.
    pub(in crate::policy) fn first_stop_is_in_reach(&self, setting: Setting, goals: &Goals) -> bool {
        let limit = self.limit(setting);
        let needed = bound::trials_needed(self.sample_alpha(setting.floor, goals) / 2.0, goals.max_miss);
        let known = self.counts[0].trials.at(self.open(setting.floor), limit);
        let closes_real = self.index.closed(Truth::Real, setting.floor, limit) > 0;
        !closes_real && known.missed + known.unsure == 0 && self.least_caught(setting.floor, limit) >= needed
    }
}
