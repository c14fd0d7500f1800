//! Labels by class and time, so that the count up to any moment is a look-up.

use std::ops::{Add, Range, Sub};
use std::sync::Arc;

use cutline_core::queue::{Marks, Queue, Time, Truth};
use foldhash::HashMap;
use rayon::prelude::*;

use super::likeness::{Class, Likeness, NO_CLASS};

/// How many items had a label, and how many of those were real.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LabelCounts {
    pub real: u64,
    pub labelled: u64,
}

impl Add for LabelCounts {
    type Output = LabelCounts;

    fn add(self, other: LabelCounts) -> LabelCounts {
        LabelCounts { real: self.real + other.real, labelled: self.labelled + other.labelled }
    }
}

impl Sub for LabelCounts {
    type Output = LabelCounts;

    fn sub(self, other: LabelCounts) -> LabelCounts {
        LabelCounts { real: self.real - other.real, labelled: self.labelled - other.labelled }
    }
}

/// For each class, the moments at which it has labels and its running total at each.
struct Timelines {
    /// Where each class stands in `times` and `totals`.
    spans: HashMap<Class, Range<u32>>,
    times: Vec<Time>,
    totals: Vec<LabelCounts>,
}

/// A class, a moment, and the number under which the caller of [`Timelines::of`] keeps that moment's counts.
type Entry = (Class, Time, u32);

/// Kept out of the generic callers, so that the parallel sort is compiled once.
fn sort_entries(entries: &mut [Entry]) {
    entries.par_sort_unstable_by_key(|&(class, time, _)| (class, time));
}

impl Timelines {
    /// From the time and row of each labelled item.
    fn new(queue: &Queue, labelled: &[(Time, u32)], class_of: impl Fn(usize) -> Class) -> Timelines {
        let labels = labelled.iter().map(|&(time, row)| (class_of(row as usize), time, row));
        let labels = labels.filter(|label| label.0 != NO_CLASS).collect();
        Timelines::of(labels, |row| {
            let labelled = queue.weight_of(row as usize);
            let real = if queue.truth[row as usize] == Truth::Real { labelled } else { 0 };
            LabelCounts { real, labelled }
        })
    }

    fn of(mut labels: Vec<Entry>, tally: impl Fn(u32) -> LabelCounts) -> Timelines {
        sort_entries(&mut labels);
        let mut timelines = Timelines { spans: HashMap::default(), times: Vec::new(), totals: Vec::new() };
        for class in labels.chunk_by(|a, b| a.0 == b.0) {
            let start = timelines.times.len() as u32;
            let mut total = LabelCounts::default();
            for moment in class.chunk_by(|a, b| a.1 == b.1) {
                total = moment.iter().fold(total, |total, label| total + tally(label.2));
                timelines.times.push(moment[0].1);
                timelines.totals.push(total);
            }
            timelines.spans.insert(class[0].0, start..timelines.times.len() as u32);
        }
        timelines
    }

    /// The labels of both.
    fn with(&self, other: &Timelines) -> Timelines {
        let mut labels = Vec::new();
        let mut counts = Vec::new();
        for Timelines { spans, times, totals } in [self, other] {
            for (&class, span) in spans {
                let mut before = LabelCounts::default();
                for at in span.start as usize..span.end as usize {
                    labels.push((class, times[at], counts.len() as u32));
                    counts.push(totals[at] - before);
                    before = totals[at];
                }
            }
        }
        Timelines::of(labels, |place| counts[place as usize])
    }

    /// The labels of a class up to and at `seconds`.
    fn until(&self, class: Class, seconds: i64) -> LabelCounts {
        let Some(span) = self.spans.get(&class) else { return LabelCounts::default() };
        let start = span.start as usize;
        let end = span.end as usize;
        match self.times[start..end].partition_point(|time| time.seconds() <= seconds) {
            0 => LabelCounts::default(),
            moments => self.totals[start + moments - 1],
        }
    }
}

/// The labels at one depth of the keys.
struct Depth {
    whole: Timelines,
    /// The part of each class that is in each group, so that an item's own group can be taken out.
    in_group: Timelines,
}

/// The labels of one queue or batch, at every depth of the keys.
pub(crate) struct Ledger(Vec<Depth>);

impl Ledger {
    /// A label without a time cannot be shown to be earlier, so it never counts. Nor does a label that `past` holds
    /// already, as happens when two exports overlap.
    pub(crate) fn new(queue: &Queue, likeness: &Likeness, past: Option<&Ledger>) -> Ledger {
        let mut labelled: Vec<(Time, u32)> = Vec::new();
        for row in 0..queue.len() {
            if queue.truth[row] == Truth::Unlabelled || queue.marks[row].has(Marks::BROKEN) {
                continue;
            }
            let Some(time) = queue.time_of(row) else { continue };
            if !past.is_some_and(|past| past.has_twin(likeness, row, time)) {
                labelled.push((time, row as u32));
            }
        }
        let depths = (0..likeness.depths()).map(|depth| Depth {
            whole: Timelines::new(queue, &labelled, |row| likeness.class(depth, row)),
            in_group: Timelines::new(queue, &labelled, |row| likeness.class_in_group(depth, row)),
        });
        Ledger(depths.collect())
    }

    /// Adds a batch's ledger to those of a stream. Ledgers of like size are merged, so there are only a few to ask.
    pub(crate) fn add_to(ledgers: &mut Vec<Arc<Ledger>>, mut newest: Arc<Ledger>) {
        while let Some(older) = ledgers.pop_if(|older| older.moments() <= 2 * newest.moments()) {
            let depths = older.0.iter().zip(&newest.0).map(|(one, other)| Depth {
                whole: one.whole.with(&other.whole),
                in_group: one.in_group.with(&other.in_group),
            });
            newest = Arc::new(Ledger(depths.collect()));
        }
        ledgers.push(newest);
    }

    /// The ledger's size, for deciding when to merge.
    fn moments(&self) -> usize {
        self.0.iter().map(|depth| depth.whole.times.len() + depth.in_group.times.len()).sum()
    }

    /// Whether the ledger has a label with this item's keys and time.
    fn has_twin(&self, likeness: &Likeness, row: usize, time: Time) -> bool {
        let depth = (0..likeness.depths()).rfind(|&depth| likeness.class(depth, row) != NO_CLASS).unwrap_or(0);
        let class = likeness.class(depth, row);
        let whole = &self.0[depth].whole;
        whole.until(class, time.seconds()) != whole.until(class, time.seconds() - 1)
    }

    /// The labels of an item's class up to and at `seconds`, without those of its own group.
    #[inline]
    pub(crate) fn tally(&self, likeness: &Likeness, depth: usize, row: usize, seconds: i64) -> LabelCounts {
        let Depth { whole, in_group } = &self.0[depth];
        whole.until(likeness.class(depth, row), seconds) - in_group.until(likeness.class_in_group(depth, row), seconds)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0[0].whole.times.is_empty()
    }
}
