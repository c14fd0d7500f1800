//! Chooses the final papers from those that were reranked.

use std::cmp::Reverse;

use cutline_core::queue::{Marks, Queue, Record};
use cutline_core::sorting::Ordered;
use eyre::{OptionExt, Result, ensure};

use super::paper::{Paper, TOP_GRADE, grade};
use super::scorer::Screening;
use super::settings::Places;
use crate::Model;

/// The least grade of a paper that may be brought in for a reserved or a foundational place.
const RELEVANT: u8 = 2;

/// A paper on the final list.
pub struct Pick {
    pub row: usize,
    pub reason: Reason,
}

/// Why a paper has its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Score,
    /// A better paper was passed over, because its first author had enough places.
    Diversity,
    Review,
    Contradicting,
    Foundational,
    /// The paper takes a foundational place that no older paper earned.
    Backfill,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::Score => "score",
            Reason::Diversity => "diversity",
            Reason::Review => "review",
            Reason::Contradicting => "contradicting",
            Reason::Foundational => "foundational",
            Reason::Backfill => "backfill",
        }
    }
}

/// What the choice needs to know of a reranked paper.
struct Contender {
    row: usize,
    id: String,
    overall: u8,
    /// What settles a tie: the sum of the criteria, the number of origins, the date.
    merit: (u32, usize, String),
    surname: Option<String>,
    is_anchor: bool,
    is_current: bool,
    is_retracted: bool,
    review: Reserve,
    contradicting: Reserve,
}

/// How a paper stands to a reserved place.
#[derive(Clone, Copy)]
struct Reserve {
    /// With this paper on the list, no place needs to be reserved.
    satisfies: bool,
    /// The paper is good enough to be brought in for the place.
    earns: bool,
}

impl Contender {
    fn read(screening: &Screening, queue: &Queue, row: usize, record: &Record) -> Option<Contender> {
        let paper = Paper(record);
        let plan = screening.settings.plan.for_paper(paper);
        let overall = plan.capped(grade(&paper.text("overall")).value()?, paper);
        let criteria = paper.criteria().iter().filter_map(|(_, text)| grade(text).value()).map(u32::from).sum();
        let is_review = paper.has_flag("review");
        let contradicts = paper.has_relation("contradicting");
        let is_central = overall == TOP_GRADE || overall == RELEVANT && paper.has_relation("closely-related");
        Some(Contender {
            row,
            id: queue.id_of(record),
            overall,
            merit: (criteria, paper.origins(), paper.text("publication_date")),
            surname: paper.first_surname(),
            is_anchor: plan.is_anchor(paper),
            is_current: !paper.has_flag("outside_window"),
            is_retracted: paper.is_retracted(),
            review: Reserve { satisfies: is_review, earns: is_review && is_central },
            contradicting: Reserve {
                satisfies: contradicts,
                earns: contradicts && paper.has_flag("contradicts") && overall >= RELEVANT,
            },
        })
    }
}

/// The final list in reading order: current work by merit, then the foundational papers.
pub fn select(model: Option<&Model>, queue: &Queue) -> Result<Vec<Pick>> {
    let screening = model.and_then(|model| model.scorer.as_any().downcast_ref::<Screening>());
    let screening =
        screening.ok_or_eyre("--select chooses among screened papers; give a run folder, or --model screening")?;
    let mut papers = Vec::new();
    let rows = (0..queue.len()).filter(|&row| !queue.marks[row].has(Marks::EXCLUDED));
    queue.convert_records(
        rows,
        |row, record| Contender::read(screening, queue, row, record),
        |batch| {
            papers.extend(batch.into_iter().flatten());
            Ok(())
        },
    )?;
    ensure!(
        !papers.is_empty(),
        "--select needs reranked papers, and none has an `overall` from 0 to 3; add ranked.json"
    );
    // A paper is listed once, and not at all if any copy of it is retracted.
    let mut settled: foldhash::HashSet<String> =
        papers.iter().filter(|paper| paper.is_retracted).map(|paper| paper.id.clone()).collect();
    papers.retain(|paper| settled.insert(paper.id.clone()));
    papers.sort_by_cached_key(|paper| Reverse((paper.overall, paper.merit.clone())));

    let mut list = List { papers: &papers, places: &screening.settings.select, picks: Vec::new() };
    list.fill_by_merit();
    list.reserve(Reason::Review, |paper| paper.review);
    list.reserve(Reason::Contradicting, |paper| paper.contradicting);
    list.fill_foundational();
    list.picks.order_by_key(|&(rank, reason)| (reason == Reason::Foundational, rank));
    Ok(list.picks.into_iter().map(|(rank, reason)| Pick { row: papers[rank].row, reason }).collect())
}

/// The final list while it is being filled.
struct List<'a> {
    /// Best first.
    papers: &'a [Contender],
    places: &'a Places,
    /// Indexes into `papers`.
    picks: Vec<(usize, Reason)>,
}

impl List<'_> {
    /// Whether a paper is inside the window, not yet listed, and not one too many from its first author.
    fn is_open_to(&self, rank: usize) -> bool {
        let paper = &self.papers[rank];
        let listed = self.picks.iter().filter(|(other, _)| self.papers[*other].surname == paper.surname).count();
        let has_room = paper.is_anchor || paper.surname.is_none() || listed < self.places.per_author;
        paper.is_current && has_room && self.picks.iter().all(|(other, _)| *other != rank)
    }

    fn fill_by_merit(&mut self) {
        let papers = self.papers;
        let mut reason = Reason::Score;
        for rank in (0..papers.len()).filter(|&rank| papers[rank].is_current) {
            if self.picks.len() == self.places.top - self.places.foundational {
                break;
            }
            if self.is_open_to(rank) {
                self.picks.push((rank, std::mem::replace(&mut reason, Reason::Score)));
            } else {
                reason = Reason::Diversity;
            }
        }
    }

    /// Unless the list has a paper of some kind, gives the weakest pick's place to the best paper of that kind.
    fn reserve(&mut self, reason: Reason, standing: impl Fn(&Contender) -> Reserve) {
        if self.picks.iter().any(|(rank, _)| standing(&self.papers[*rank]).satisfies) {
            return;
        }
        let best = (0..self.papers.len()).find(|&rank| standing(&self.papers[rank]).earns && self.is_open_to(rank));
        let weakest = self.picks.iter_mut().rfind(|(_, reason)| matches!(reason, Reason::Score | Reason::Diversity));
        if let (Some(best), Some(weakest)) = (best, weakest) {
            *weakest = (best, reason);
        }
    }

    fn fill_foundational(&mut self) {
        let papers = self.papers;
        let mut classics =
            (0..papers.len()).filter(|&rank| !papers[rank].is_current && papers[rank].overall >= RELEVANT);
        for _ in 0..self.places.foundational.min(papers.len()) {
            if let Some(rank) = classics.next() {
                self.picks.push((rank, Reason::Foundational));
            } else if let Some(rank) = (0..papers.len()).find(|&rank| self.is_open_to(rank)) {
                self.picks.push((rank, Reason::Backfill));
            }
        }
    }
}
