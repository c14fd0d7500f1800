//! The rows that answer a query, and the pass over the queue that finds them.

use std::sync::{Arc, Mutex, PoisonError};

use cutline_app::state::{PileCounts, Piles, Revision, Topic, TriageState, settled_in_file};
use cutline_core::parallel;
use cutline_core::policy::{Cut, Outcome, Setting};
use cutline_core::queue::{Cell, DecimalMark, FieldColumn, Role, sorted_rows};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::context::Incidents;
use cutline_engine::dataset::filter::Filter;
use cutline_engine::dataset::text_search::{Hits, TextSearch};
use cutline_engine::dataset::{Analysis, Evaluation};
use cutline_engine::store::{Review, Stamp};
use eyre::Result;
use foldhash::HashMap;

use super::inbox::{Face, Gathered, Tray};
use super::query::{Query, SliceScope, Sort};
use crate::words::is_mail;

/// The answer to a query, as row numbers.
#[derive(Clone, Default)]
pub(crate) struct Listing {
    pub query: Query,
    /// The entries of the list, in order. In a folded list these are the first row of each fold.
    pub rows: Arc<Vec<u32>>,
    /// Every row that matches, folded or not.
    pub(crate) matching: Arc<Vec<u32>>,
    /// How many items the matching rows stand for, by their weights.
    pub items: u64,
    folds: Option<Folds>,
    /// How many rows the queue had when it was listed.
    pub(super) queue_len: usize,
    /// Present when the rows of each incident share an entry.
    pub(crate) gathered: Option<Gathered>,
    /// Where all the queue's items are. Only a listing of a tray counts them.
    pub(super) pile_counts: Option<PileCounts>,
}

/// How the matching rows are gathered under the values of a field.
#[derive(Clone)]
struct Folds {
    keys: Arc<FieldColumn>,
    /// Whether rows with no value make one fold, or each stand alone.
    blanks_fold: bool,
    /// One summary for each of the listing's rows.
    summaries: Arc<[Fold]>,
}

/// How many rows a fold holds, and how many of those rows are reviewed or missed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fold {
    pub rows: u32,
    pub(crate) reviewed: u32,
    pub(crate) missed: u32,
}

impl Listing {
    /// A listing of rows that are already in order, such as the rows that the state serves.
    pub(crate) fn of_rows(query: Query, rows: Arc<Vec<u32>>) -> Listing {
        Listing { query, items: rows.len() as u64, matching: rows.clone(), rows, ..Listing::default() }
    }

    /// The rows of a stretch of entries, which may run past the end of the list.
    pub(crate) fn rows_between(&self, from: usize, to: usize) -> &[u32] {
        let len = self.rows.len();
        &self.rows[from.min(len)..to.min(len)]
    }

    pub(crate) fn is_folded(&self) -> bool {
        self.folds.is_some()
    }

    /// What the entry at `index` holds, when that is more than one row.
    pub(crate) fn summary_at(&self, index: usize) -> Option<Fold> {
        self.folds.as_ref()?.summaries.get(index).copied().filter(|fold| fold.rows > 1)
    }

    /// A row's value in the field that the list is folded by.
    pub(crate) fn key_of(&self, row: u32) -> Option<String> {
        Some(self.folds.as_ref()?.keys.cell(row as usize).text().into_owned())
    }

    /// The fold at `index`, when it holds more than one row.
    pub(crate) fn fold_at(&self, index: usize) -> Option<SliceScope> {
        let row = *self.rows.get(index).filter(|_| self.summary_at(index).is_some())?;
        Some(SliceScope { field: self.query.fold.clone()?, value: self.key_of(row)? })
    }

    /// The place of the entry that is `row`, or that stands for its incident.
    pub(super) fn place_of(&self, row: u32) -> Option<usize> {
        let own = self.rows.iter().position(|&other| other == row);
        own.or_else(|| {
            let gathered = self.gathered.as_ref()?;
            let incident = gathered.incident_of(row)?;
            self.rows.iter().position(|&other| gathered.incident_of(other) == Some(incident))
        })
    }

    /// All rows that `entries` stand for.
    pub(crate) fn members(&self, entries: &std::collections::BTreeSet<u32>) -> Vec<usize> {
        if let Some(gathered) = &self.gathered {
            let incidents: foldhash::HashSet<u32> =
                entries.iter().filter_map(|&row| gathered.incident_of(row)).collect();
            let members = self.matching.iter().filter(|&&row| match gathered.incident_of(row) {
                Some(incident) => incidents.contains(&incident),
                None => entries.contains(&row),
            });
            return members.map(|&row| row as usize).collect();
        }
        let Some(FieldColumn::Texts { codes, texts }) = self.folds.as_ref().map(|folds| &*folds.keys) else {
            return entries.iter().map(|&row| row as usize).collect();
        };
        let blanks_fold = self.folds.as_ref().is_some_and(|folds| folds.blanks_fold);
        let folds = entries
            .iter()
            .map(|&row| codes[row as usize])
            .filter(|&code| blanks_fold || !texts[code as usize].is_empty());
        let folds: foldhash::HashSet<u32> = folds.collect();
        let members =
            self.matching.iter().filter(|row| entries.contains(row) || folds.contains(&codes[**row as usize]));
        members.map(|&row| row as usize).collect()
    }
}

/// A result and what it was computed for.
type Memo<K, V> = Option<(K, Arc<V>)>;

/// What need not be worked out again while a slider moves.
#[derive(Default)]
pub(crate) struct Cache {
    revision: Revision,
    order: Memo<(Sort, bool), Vec<u32>>,
    search: Memo<TextSearch, Vec<Hits>>,
    filter: Memo<Filter, Vec<bool>>,
    slice_keys: Memo<String, FieldColumn>,
    fold_keys: Memo<String, FieldColumn>,
    settled: Memo<(), Vec<bool>>,
    incidents: Memo<(), Option<Incidents>>,
}

/// The value in `memo` if it was computed for `key`, or else a new value, which replaces it.
fn remembered<K: PartialEq + Clone, V>(
    memo: &mut Memo<K, V>,
    key: &K,
    compute: impl FnOnce() -> Result<V>,
) -> Result<Arc<V>> {
    let value = match memo.take().filter(|(known, _)| known == key) {
        Some((_, value)) => value,
        None => Arc::new(compute()?),
    };
    Ok(memo.insert((key.clone(), value)).1.clone())
}

/// The rows of `order` that are kept. Every row is written and only a kept row advances the end, since a branch here
/// would be mispredicted half the time.
fn those_kept(order: &[u32], kept: &[bool]) -> Vec<u32> {
    let mut rows = vec![0; kept.iter().filter(|&&kept| kept).count() + 1];
    let mut len = 0;
    for &row in order {
        rows[len] = row;
        len += usize::from(kept[row as usize]);
    }
    rows.truncate(len);
    rows
}

/// A place for each text: the greatest first when most are numbers, else from A to Z. Blanks come last.
fn ranks(texts: &[Box<str>], mark: Option<DecimalMark>) -> Vec<f64> {
    let numbers =
        parallel::map_rows(texts.len(), |code| -Cell::Text(&texts[code]).number_in(mark).value().unwrap_or(f64::NAN));
    if numbers.iter().filter(|number| !number.is_nan()).count() * 2 >= texts.len() {
        return numbers;
    }
    let mut order: Vec<usize> = (0..texts.len()).filter(|&code| !texts[code].is_empty()).collect();
    let lower = parallel::map_rows(texts.len(), |code| texts[code].to_lowercase());
    order.order_by(|&one, &other| lower[one].cmp(&lower[other]));
    let mut ranks = vec![f64::NAN; texts.len()];
    for (rank, code) in order.into_iter().enumerate() {
        ranks[code] = rank as f64;
    }
    ranks
}

/// A key to sort by in the direction of `sign`. A missing value becomes NaN, which sorts last either way.
#[inline]
fn signed(sign: f64, key: Option<f64>) -> f64 {
    sign * key.unwrap_or(f64::NAN)
}

/// A copy of all that a listing is made from, so that another thread can make it.
pub(crate) struct Inputs {
    evaluation: Evaluation,
    query: Query,
    revision: Revision,
    pinned: Option<Setting>,
    reviews: Arc<HashMap<u32, Review>>,
    hidden: Vec<String>,
    is_blind: bool,
    /// The rows that the state serves, in their order.
    served: Arc<Vec<u32>>,
}

impl Inputs {
    /// Copies from the state what `query` needs. The large parts are shared, so the copy is cheap.
    pub(crate) fn of(query: &Query, state: &TriageState) -> Inputs {
        Inputs {
            evaluation: state.evaluation().clone(),
            query: query.clone(),
            revision: state.revision(Topic::Scores),
            pinned: state.pinned(),
            // The reviews are shared only when needed, because the next review has to clone a map that is shared.
            reviews: if query.depends_on() == Topic::Scores {
                Arc::default()
            } else {
                state.reviews().by_row().clone()
            },
            hidden: state.hidden_fields(),
            is_blind: state.is_blind(),
            served: state.serving().rows().clone(),
        }
    }

    /// Sorts, narrows and folds the rows. Each step is taken from `cache` when its inputs have not changed.
    pub(crate) fn list(self, cache: &Mutex<Cache>) -> Result<Listing> {
        let evaluation = &self.evaluation;
        let query = &self.query;
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        if cache.revision != self.revision {
            *cache = Cache { revision: self.revision, ..Cache::default() };
        }
        cache.order.take_if(|_| matches!(query.sort, Sort::Outcome | Sort::Served));
        cache.filter.take_if(|(filter, _)| filter.is_live());
        let order = remembered(&mut cache.order, &(query.sort.clone(), query.reversed), || self.order())?;
        let piles = query.tray.map(|_| self.piles(&mut cache)).transpose()?;
        let matching = match self.kept(piles.as_ref(), &mut cache)? {
            Some(kept) => Arc::new(those_kept(&order, &kept)),
            None => order,
        };
        let weights = evaluation.queue.weight.as_ref();
        let items =
            weights.map_or(matching.len() as u64, |weights| matching.iter().map(|&row| weights[row as usize]).sum());
        let mut listing = Listing {
            query: query.clone(),
            rows: matching.clone(),
            matching,
            items,
            queue_len: evaluation.queue.len(),
            pile_counts: piles.map(|piles| piles.counts),
            ..Listing::default()
        };
        if let Some(field) = query.folded_by() {
            self.fold(&mut listing, remembered(&mut cache.fold_keys, field, || evaluation.keys(field))?);
        } else if query.fold.is_none() && query.tray.is_some_and(|tray| tray != Tray::Decided) {
            let incidents = remembered(&mut cache.incidents, &(), || Incidents::of(evaluation))?;
            if let Some(incidents) = Option::clone(&incidents) {
                self.gather(&mut listing, incidents);
            }
        }
        Ok(listing)
    }

    fn piles(&self, cache: &mut Cache) -> Result<Piles> {
        let evaluation = &self.evaluation;
        let settled = remembered(&mut cache.settled, &(), || settled_in_file(&evaluation.queue))?;
        Ok(Piles::sort(evaluation, &self.reviews, &settled, &Stamp::new(evaluation.request.now), self.is_blind))
    }

    /// In an order other than time, the item that brings its incident forward is the one to show.
    fn gather(&self, listing: &mut Listing, incidents: Incidents) {
        let face = match incidents.noun {
            _ if self.query.sort != Sort::Time || self.is_blind && is_mail(&self.evaluation) => Face::First,
            "thread" => Face::MostSevereThenLatest,
            _ => Face::MostSevere,
        };
        let (rows, gathered) = Gathered::of(&listing.matching, incidents, &self.evaluation.queue, face);
        listing.rows = Arc::new(rows);
        listing.gathered = Some(gathered);
    }

    /// All rows in the query's order. What deserves a look comes first: high scores, severe levels, low confidences,
    /// late times.
    fn order(&self) -> Result<Vec<u32>> {
        let Evaluation { analysis: Analysis { queue, cut, .. }, setting, .. } = &self.evaluation;
        let decider = self.evaluation.decider();
        let len = queue.len();
        let sign = if self.query.reversed { -1.0 } else { 1.0 };
        let score_sign = if *cut == Cut::InvertedScore { sign } else { -sign };

        Ok(match &self.query.sort {
            Sort::Score => sorted_rows(len, |row| signed(score_sign, queue.score_of(row))),
            Sort::Severity => sorted_rows(len, |row| -sign * f64::from(queue.level(row).0)),
            Sort::Confidence => sorted_rows(len, |row| signed(sign, queue.confidence_of(row))),
            Sort::Outcome => sorted_rows(len, |row| sign * f64::from(decider.outcome(row, *setting) as u8)),
            Sort::Time => sorted_rows(len, |row| signed(-sign, queue.time_of(row).map(|time| time.seconds() as f64))),
            Sort::Served if self.query.reversed => self.served.iter().rev().copied().collect(),
            Sort::Served => self.served.to_vec(),
            Sort::File if self.query.reversed => (0..len as u32).rev().collect(),
            Sort::File => (0..len as u32).collect(),
            Sort::Field(name) => match self.evaluation.keys(name)? {
                FieldColumn::Numbers(numbers) => sorted_rows(len, |row| -sign * numbers[row]),
                FieldColumn::Texts { codes, texts } => {
                    let ranks = ranks(&texts, queue.decimal);
                    sorted_rows(len, |row| sign * ranks[codes[row] as usize])
                }
            },
        })
    }

    /// For each row, whether it is listed. `None` when every row is listed.
    fn kept(&self, piles: Option<&Piles>, cache: &mut Cache) -> Result<Option<Arc<Vec<bool>>>> {
        let evaluation = &self.evaluation;
        let query = &self.query;
        if *query == (Query { fold: query.fold.clone(), ..query.unnarrowed() }) {
            return Ok(None);
        }
        let found = query.search.as_ref().map(|search| self.found(search, cache));
        let passed = query
            .filter
            .as_ref()
            .map(|filter| remembered(&mut cache.filter, filter, || filter.matches(evaluation, &self.reviews)));
        let mut masks: Vec<Arc<Vec<bool>>> = found.into_iter().chain(passed).collect::<Result<_>>()?;
        if let Some((piles, tray)) = piles.zip(query.tray) {
            masks.push(Arc::new(piles.by_row.iter().map(|pile| tray.piles().contains(pile)).collect()));
        }
        if let Some(among) = &query.among {
            let mut is_among = vec![false; evaluation.queue.len()];
            for &row in among.rows.iter().filter(|&&row| (row as usize) < evaluation.queue.len()) {
                is_among[row as usize] = true;
            }
            masks.push(Arc::new(is_among));
        }
        let by_masks_alone = query.cell.is_none() && query.slice.is_none() && !query.changed && !query.unreviewed;
        if let ([only], true) = (masks.as_slice(), by_masks_alone) {
            return Ok(Some(only.clone()));
        }
        let keys = query
            .slice
            .as_ref()
            .map(|slice| remembered(&mut cache.slice_keys, &slice.field, || evaluation.keys(&slice.field)));
        let slice = keys.transpose()?.zip(query.slice.as_ref());
        let decider = evaluation.decider();
        let setting = evaluation.setting;
        let pinned = self.pinned.filter(|_| query.changed);
        let mut kept = parallel::map_rows(evaluation.queue.len(), |row| {
            masks.iter().all(|mask| mask[row])
                && query.cell.is_none_or(|cell| decider.outcome(row, setting) == cell)
                && pinned.is_none_or(|pinned| decider.rule(row, pinned).closes() != decider.rule(row, setting).closes())
                && slice.as_ref().is_none_or(|(keys, slice)| keys.cell(row).text() == slice.value)
        });
        if query.unreviewed {
            for row in self.judged() {
                if let Some(kept) = kept.get_mut(row as usize) {
                    *kept = false;
                }
            }
        }
        Ok(Some(Arc::new(kept)))
    }

    /// The rows whose review has a judgement, and not only a note or a tag.
    fn judged(&self) -> impl Iterator<Item = u32> {
        self.reviews.iter().filter(|(_, review)| review.judgement.is_some()).map(|(&row, _)| row)
    }

    /// For each row, whether the search finds it. The source is read once for a search, but notes and tags can change,
    /// so they are looked through each time.
    fn found(&self, search: &TextSearch, cache: &mut Cache) -> Result<Arc<Vec<bool>>> {
        let hits = remembered(&mut cache.search, search, || search.hits_in(&self.evaluation.queue, &self.hidden))?;
        let mut found: Vec<bool> = hits.iter().map(|&hits| search.is_met_by(hits)).collect();
        for (&row, review) in self.reviews.iter() {
            let tags: String = review.tags.iter().map(|tag| format!(" #{tag}")).collect();
            found[row as usize] = search.is_met_by(hits[row as usize] | search.hits(&(review.all_notes() + &tags)));
        }
        Ok(Arc::new(found))
    }

    /// Keeps the first row of each key. Blanks fold together, but an item that is in no incident stands alone.
    fn fold(&self, listing: &mut Listing, keys: Arc<FieldColumn>) {
        let FieldColumn::Texts { codes, texts } = &*keys else { return };
        let blanks_fold = self.evaluation.queue.roles.get(&Role::Group) != self.query.fold.as_ref();
        let decider = self.evaluation.decider();
        let reviewed = foldhash::HashSet::from_iter(self.judged());
        let mut rows = Vec::new();
        let mut summaries = Vec::new();
        let mut entry_of = vec![None; texts.len()];
        for &row in listing.matching.iter() {
            let code = codes[row as usize] as usize;
            let entry = entry_of[code].filter(|_| blanks_fold || !texts[code].is_empty()).unwrap_or_else(|| {
                rows.push(row);
                summaries.push(Fold::default());
                rows.len() - 1
            });
            entry_of[code] = Some(entry);
            summaries[entry].rows += 1;
            summaries[entry].reviewed += u32::from(reviewed.contains(&row));
            summaries[entry].missed +=
                u32::from(decider.outcome(row as usize, self.evaluation.setting) == Outcome::Missed);
        }
        listing.rows = Arc::new(rows);
        listing.folds = Some(Folds { keys, blanks_fold, summaries: summaries.into() });
    }
}
