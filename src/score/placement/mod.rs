//! The placement model: a fact goes to the page that fits best, if that page is clearly ahead.
//!
//! The engine scores each of a fact's `candidates` as a row of its own. The fact's score is its best fit, and its
//! confidence is the gap to the second best, so the bar decides how clear a lead must be.

mod candidates;

use std::any::Any;
use std::sync::Arc;

use cutline_core::parallel;
use cutline_core::queue::{Marks, Queue, Record, Verdict};
use eyre::Result;
use serde::Deserialize;

use self::candidates::Candidates;
use super::engine::with_scores;
use super::{Body, Context, Engine, Explanation, Inputs, Scorecard, Scored, Scorer, Section, Step};

const NEW_LOCATION: &str = "New location";
const REVIEW: &str = "Review";
const PLACE: &str = "Place";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The lead that the best page needs, unless the user sets another bar.
    least_gap: f64,
}

struct Placement {
    candidates: Candidates,
    least_gap: f64,
}

/// A candidate's row among the inputs, and its score.
#[derive(Clone, Copy)]
struct Fit {
    row: usize,
    score: f64,
}

/// A fact's two best pages.
#[derive(Clone, Copy, Default)]
struct Contest {
    best: Option<Fit>,
    second: Option<Fit>,
}

/// Why a fact has no contest. One candidate without a score is enough, since that candidate might have been the best.
enum Stopped {
    /// The card's checks stopped the fact itself.
    Fact(Scored),
    NoList,
    /// The candidate at this row names no page.
    NoPage(usize),
    /// The candidate at this row could not be scored.
    Candidate(usize),
}

impl Fit {
    /// Of equal fits the earlier one stays ahead.
    fn beats(self, other: Option<Fit>) -> bool {
        other.is_none_or(|other| self.score > other.score)
    }
}

impl Contest {
    fn score(&self) -> f64 {
        self.best.map_or(0.0, |fit| fit.score)
    }

    /// The best page's lead, without the noise of the subtraction, so that 0.9 against 0.8 clears a bar of 0.1.
    fn gap(&self) -> f64 {
        ((self.score() - self.second.map_or(0.0, |fit| fit.score)) * 1e12).round() / 1e12
    }
}

pub(crate) fn prepare(card: &Scorecard, queue: &Queue, _: &Context) -> Result<Arc<dyn Scorer>> {
    let Settings { least_gap } = card.settings()?;
    card.require((0.0..=1.0).contains(&least_gap), &["settings", "least_gap"], "a gap runs from 0 to 1")?;
    card.require(card.range() == (0.0, 1.0), &["range"], "the bar cuts the gap as a share, so the range is [0, 1]")?;
    Ok(Arc::new(Placement { candidates: Candidates::read(card, queue)?, least_gap }))
}

impl Placement {
    fn contest(&self, engine: &Engine, fact: usize, scratch: &mut Vec<bool>) -> Result<Contest, Stopped> {
        if let Some(stopped) = engine.stopped_by_checks(self.candidates.own_row(fact)) {
            return Err(Stopped::Fact(stopped));
        }
        let mut contest = Contest::default();
        for row in self.candidates.rows(fact).ok_or(Stopped::NoList)? {
            let page = self.candidates.page(row);
            let fit = match engine.score_row(row, scratch) {
                Scored::Excluded => continue,
                _ if page.is_empty() => return Err(Stopped::NoPage(row)),
                Scored::Unscored => return Err(Stopped::Candidate(row)),
                Scored::Score(score) => Fit { row, score },
            };

            // A page that is listed twice is no rival to itself.
            let is_rival = contest.best.is_none_or(|best| self.candidates.page(best.row) != page);
            if fit.beats(contest.best) {
                contest = Contest { best: Some(fit), second: if is_rival { contest.best } else { contest.second } };
            } else if is_rival && fit.beats(contest.second) {
                contest.second = Some(fit);
            }
        }
        Ok(contest)
    }

    fn band(&self, card: &Scorecard, contest: &Contest) -> &'static str {
        if contest.best.is_none() || contest.score() < card.gate() {
            NEW_LOCATION
        } else if contest.gap() < self.least_gap || contest.gap() == 0.0 {
            REVIEW
        } else {
            PLACE
        }
    }

    fn explain_stop(&self, engine: &Engine, fact: usize, stopped: Stopped, record: &Record) -> Explanation {
        let own_row = self.candidates.own_row(fact);
        let why = match stopped {
            Stopped::Fact(_) => return engine.explain(own_row, record),
            Stopped::NoList => "candidates is missing, or is not a list of objects".to_owned(),
            Stopped::NoPage(row) => format!("candidate {} has no page", row - own_row),
            Stopped::Candidate(row) => {
                let why = engine.explain(row, record).unscored.unwrap_or_default();
                format!("for the page '{}', {why}", self.candidates.page(row))
            }
        };
        Explanation { unscored: Some(why), ..Explanation::default() }
    }

    /// A table of the two best pages: their signals, the guards that fire for either, and their fits.
    fn side_by_side(&self, card: &Scorecard, engine: &Engine, fits: [Fit; 2]) -> Vec<Vec<String>> {
        let mut lines = vec![table_line("page", fits, |fit| self.candidates.page(fit.row).into_owned())];
        for (index, signal) in card.signals.iter().enumerate() {
            lines.push(table_line(signal.name(), fits, |fit| {
                format!("{:.2}", engine.signal_value(index, fit.row).unwrap_or_default())
            }));
        }
        for (index, guard) in card.guards.iter().enumerate() {
            if fits.iter().any(|fit| engine.guard_fires(index, fit.row)) {
                lines.push(table_line(&guard.name, fits, |fit| {
                    String::from(if engine.guard_fires(index, fit.row) { "yes" } else { "no" })
                }));
            }
        }
        lines.push(table_line("fit", fits, |fit| format!("{:.3}", fit.score)));
        lines
    }

    /// A fact's score, with its verdict and its gap.
    fn judge(&self, card: &Scorecard, contest: Result<Contest, Stopped>, marks: Marks) -> (Scored, (Verdict, f64)) {
        match contest {
            Ok(contest) if !marks.has(Marks::BROKEN) => {
                let verdict = if self.band(card, &contest) == PLACE { Verdict::Close } else { Verdict::Escalate };
                (Scored::Score(contest.score()), (verdict, contest.gap()))
            }
            Err(Stopped::Fact(scored)) => (scored, (Verdict::Missing, f64::NAN)),
            _ => (Scored::Unscored, (Verdict::Missing, f64::NAN)),
        }
    }

    fn in_words(&self, card: &Scorecard, contest: &Contest) -> String {
        let best = contest.best.map(|fit| format!("'{}'", self.candidates.page(fit.row)));
        let second = contest.second.map(|fit| format!("'{}'", self.candidates.page(fit.row)));
        let gap = contest.gap();
        let gate = card.gate();
        match (self.band(card, contest), best, second) {
            (_, None, _) => format!("{NEW_LOCATION}: it has no candidate."),
            (NEW_LOCATION, Some(best), _) => format!("{NEW_LOCATION}: the best fit, {best}, is under {gate}."),
            (band, Some(best), None) => format!("{band}: {best} is the only candidate."),
            (REVIEW, Some(best), Some(second)) => format!("{REVIEW}: {best} leads {second} by only {gap:.3}."),
            (band, Some(best), Some(second)) => format!("{band}: {best} leads {second} by {gap:.3}."),
        }
    }
}

impl Scorer for Placement {
    fn inputs(&self) -> &Inputs {
        &self.candidates.inputs
    }

    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        let engine = Engine::new(card, self.inputs());
        let runs = parallel::map_runs(queue.len(), |facts| {
            let mut scratch = Vec::new();
            Vec::from_iter(
                facts.map(|fact| self.judge(card, self.contest(&engine, fact, &mut scratch), queue.marks[fact])),
            )
        });
        let (scores, (verdicts, gaps)): (Vec<_>, (Vec<_>, Vec<_>)) = runs.into_iter().flatten().unzip();
        let scored = with_scores(queue, &scores);
        Ok(Queue { verdict: Some(Arc::new(verdicts)), confidence: Some(Arc::new(gaps)), ..scored })
    }

    fn explain(&self, card: &Scorecard, fact: usize, record: &Record) -> Explanation {
        let engine = Engine::new(card, self.inputs());
        let contest = match self.contest(&engine, fact, &mut Vec::new()) {
            _ if record.fault.is_some() => return engine.explain(self.candidates.own_row(fact), record),
            Ok(contest) => contest,
            Err(stopped) => return self.explain_stop(&engine, fact, stopped, record),
        };
        let mut explanation = match contest.best {
            Some(best) => engine.explain(best.row, record),
            None => {
                let step = Step { name: "no candidate".to_owned(), ..Step::default() };
                Explanation { score: Some(0.0), steps: vec![step], ..Explanation::default() }
            }
        };
        if let (Some(best), Some(second)) = (contest.best, contest.second) {
            explanation.table = self.side_by_side(card, &engine, [best, second]);
        }
        let band = self.band(card, &contest);
        let named = if band == NEW_LOCATION { Contest::default() } else { contest };
        let page = named.best.map(|fit| self.candidates.page(fit.row));
        let runner_up = named.second.map(|fit| self.candidates.page(fit.row));
        explanation.band = Some(band.to_owned());
        explanation.notes.push(self.in_words(card, &contest));
        explanation.columns.push(("page", page.as_deref().unwrap_or_default().to_owned()));
        explanation.extra.extend([
            ("page".to_owned(), page.into()),
            ("runner_up".to_owned(), runner_up.into()),
            ("gap".to_owned(), contest.gap().into()),
        ]);
        explanation
    }

    fn sections(&self, card: &Scorecard, _: &Queue, fact: usize, record: &Record) -> Vec<Section> {
        let engine = Engine::new(card, self.inputs());
        let is_open = engine.stopped_by_checks(self.candidates.own_row(fact)).is_none();
        let mut sections = Section::featuring(&card.details, record);
        if let Some(rows) = self.candidates.rows(fact).filter(|rows| is_open && !rows.is_empty()) {
            let fits = rows.map(|row| (self.candidates.page(row).into_owned(), fit_in_words(&engine, row)));
            sections.insert(0, Section { title: "Each candidate's fit".to_owned(), body: Body::Facts(fits.collect()) });
        }
        sections
    }

    fn confidence_bar(&self, _: &Scorecard) -> Option<f64> {
        Some(self.least_gap)
    }

    fn input_rows(&self, card: &Scorecard) -> Option<Vec<Option<usize>>> {
        let engine = Engine::new(card, self.inputs());
        let runs = parallel::map_runs(self.candidates.facts(), |facts| {
            let mut scratch = Vec::new();
            Vec::from_iter(facts.map(|fact| Some(self.contest(&engine, fact, &mut scratch).ok()?.best?.row)))
        });
        Some(parallel::joined(runs))
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

fn table_line(name: &str, [best, second]: [Fit; 2], cell: impl Fn(Fit) -> String) -> Vec<String> {
    vec![name.replace('_', " "), cell(best), cell(second)]
}

fn fit_in_words(engine: &Engine, row: usize) -> String {
    match engine.score_row(row, &mut Vec::new()) {
        Scored::Score(score) => format!("{score:.3}"),
        Scored::Excluded => "excluded".to_owned(),
        Scored::Unscored => "unscored".to_owned(),
    }
}
