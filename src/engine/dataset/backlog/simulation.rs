//! Reads a labelled queue as a person would, with each label hidden until its item is read.

use std::sync::Arc;

use cutline_core::policy::stopping::{Outlook, Progress};
use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Queue, Truth};
use cutline_score::backlog::{FirstOrder, Ranker};
use eyre::{Result, bail, ensure};
use foldhash::HashMap;

use super::ReadingHistory;
use crate::dataset::Analysis;
use crate::dataset::hindsight::Suspect;

/// The model is fitted again after each of this many reads, and then whenever the labels have grown by one part in
/// this many.
const CLOSELY_FITTED: usize = 100;
/// From this many reads on, fits grow rarer still, so that a queue of any length has fewer than 300. Each takes a pass over
/// the queue, and a further label then changes little.
const LOOSELY_FITTED: usize = 400;

/// The outcome of one replay.
pub struct Simulation {
    /// Only the items that have a label.
    pub analysis: Analysis,
    ids: Vec<String>,
    /// By row, the ids of the other rows that are the same item. Reading the item reads those too.
    copies: HashMap<usize, Vec<String>>,
    /// How many items were known at the outset.
    started_with: usize,
    pub fields: Vec<String>,
    /// What the labels show to be hindsight. The order does not read it, since an unread item would not have it.
    pub hindsight: Vec<Suspect>,
    /// Every row, in the order read.
    pub order: Vec<usize>,
    /// The outlook when the stopping rule first said to stop.
    pub at_stop: Outlook,
}

impl Simulation {
    /// `start` has the ids of the items that are known at the outset. `watch` is told the share that has been read.
    pub fn run(
        analysis: &Analysis,
        start: &[String],
        words: &str,
        max_miss: f64,
        watch: &mut dyn FnMut(f64),
    ) -> Result<Simulation> {
        let ReadingHistory { rows, labels, .. } = ReadingHistory::of(analysis, &HashMap::default());
        ensure!(!rows.is_empty(), "a replay needs labels; name their field with --map truth=FIELD");
        let rows: Vec<usize> = rows.into_iter().map(|row| row as usize).collect();
        let queue = Queue { truth: Arc::new(labels), ..analysis.queue.clone() }.select(&rows);
        let mut ids = Vec::new();
        queue.convert_records(
            0..queue.len(),
            |_, record| queue.id_of(record),
            |more| {
                ids.extend(more);
                Ok(())
            },
        )?;
        let mut copies = copies_of(&analysis.queue, &rows)?;
        // An item goes by whichever of its ids `start` names.
        for (&row, others) in &mut copies {
            if let Some(named) = others.iter_mut().find(|id| start.contains(id) && !start.contains(&ids[row])) {
                std::mem::swap(named, &mut ids[row]);
            }
        }
        let start = rows_named(start, &ids)?;
        let started_with = start.len();
        let mut analysis = analysis.clone();
        analysis.queue = queue;
        let hindsight = analysis.backlog_hindsight()?;
        let replay = Replay { ranker: analysis.ranker(&hindsight)?, first: analysis.first_order(words), max_miss };
        let (order, at_stop) = replay.run(&analysis.queue.truth, start, watch);
        let mut fields = analysis.backlog_fields()?;
        fields.retain(|field| !hindsight.iter().any(|suspect| suspect.field == *field && suspect.tags.is_empty()));
        Ok(Simulation { fields, hindsight, analysis, ids, copies, started_with, order, at_stop })
    }

    /// Every id in the order read. A copy follows its item, or all the starting items if its item is among them.
    pub fn ids_in_order(&self) -> Vec<&str> {
        let (start, rest) = self.order.split_at(self.started_with);
        let mut listed = Vec::new();
        for together in [start].into_iter().chain(rest.chunks(1)) {
            listed.extend(together.iter().map(|&row| self.ids[row].as_str()));
            listed.extend(together.iter().filter_map(|row| self.copies.get(row)).flatten().map(String::as_str));
        }
        listed
    }

    /// How many items had been read when each real one was found, itself included.
    pub fn finds(&self) -> Vec<usize> {
        let reads = self.order.iter().zip(1..);
        reads.filter(|&(&row, _)| self.analysis.queue.truth[row] == Truth::Real).map(|(_, reads)| reads).collect()
    }
}

/// For each place in `rows`, the ids of the rows that were left out as its copies. A copy with the same id adds none.
fn copies_of(queue: &Queue, rows: &[usize]) -> Result<HashMap<usize, Vec<String>>> {
    let mut copies: HashMap<usize, Vec<String>> = HashMap::default();
    let places: HashMap<usize, usize> = rows.iter().zip(0..).map(|(&row, place)| (queue.item_of(row), place)).collect();
    for row in (0..queue.len()).filter(|&row| queue.repeated(row).is_some()) {
        let Some(&place) = places.get(&queue.item_of(row)).filter(|&&place| rows[place] != row) else { continue };
        let id = queue.id_of(&queue.record(row)?);
        let others = copies.entry(place).or_default();
        if id != queue.id_of(&queue.record(rows[place])?) && !others.contains(&id) {
            others.push(id);
        }
    }
    Ok(copies)
}

fn rows_named(wanted: &[String], ids: &[String]) -> Result<Vec<usize>> {
    let mut rows = Vec::new();
    for wanted in wanted {
        let key = canonical(wanted.trim());
        let Some(row) = ids.iter().position(|id| key.is_some() && canonical(id) == key) else {
            bail!("--start names '{wanted}', and no labelled item has that id; the first is '{}'", ids[0]);
        };
        ensure!(!rows.contains(&row), "--start names '{wanted}' twice");
        rows.push(row);
    }
    Ok(rows)
}

/// The reader that a simulation stands in for: it always takes the items that the order offers.
struct Replay {
    ranker: Ranker,
    first: FirstOrder,
    max_miss: f64,
}

impl Replay {
    fn run(mut self, truth: &[Truth], start: Vec<usize>, watch: &mut dyn FnMut(f64)) -> (Vec<usize>, Outlook) {
        let mut known = vec![Truth::Unlabelled; truth.len()];
        let mut progress = Progress::of(truth.len());
        let mut order = Vec::new();
        let mut at_stop = None;
        let mut next = start;
        let mut were_offered = false;
        loop {
            for &row in &next {
                known[row] = truth[row];
                progress.add(truth[row], were_offered);
            }
            order.append(&mut next);
            if progress.unread() == 0 {
                return (order, at_stop.unwrap_or(progress).outlook(self.max_miss));
            }
            if at_stop.is_none() && progress.stop(self.max_miss).is_some() {
                at_stop = Some(progress.clone());
            }
            watch(progress.read() as f64 / truth.len() as f64);
            let batch = 1 + progress.read() / CLOSELY_FITTED * progress.read().max(LOOSELY_FITTED) / LOOSELY_FITTED;
            next.extend(self.ranker.order(&known, &self.first).rows.iter().take(batch).map(|&row| row as usize));
            were_offered = true;
        }
    }
}
