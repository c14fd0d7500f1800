//! The placement model: a fact goes to the page that fits best, if that one is clearly ahead.

mod candidates;

use std::any::Any;
use std::sync::Arc;

use cutline_core::queue::{Marks, Queue, Record, Verdict};
use eyre::Result;
use rayon::prelude::*;
use serde::Deserialize;

use self::candidates::Candidates;
use super::{Body, Context, Engine, Explanation, Inputs, Scorecard, Scored, Scorer, Section, Step};

const NEW_LOCATION: &str = "New location";
const REVIEW: &str = "Review";
const PLACE: &str = "Place";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    least_gap: f64,
}

struct Placement {
    candidates: Candidates,
    least_gap: f64,
}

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

/// Why a fact has no contest. One candidate without a score is enough, since it might have been the best.
enum Stopped {
    Fact(Scored),
    NoList,
    NoPage(usize),
    Candidate(usize),
}

impl Contest {
    fn score(&self) -> f64 {
        self.best.map_or(0.0, |fit| fit.score)
    }

    /// Without the noise of the subtraction, so that 0.9 against 0.8 clears a bar of 0.1.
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
            let beats = |other: Option<Fit>| other.is_none_or(|other| fit.score > other.score);
            // A page that is listed twice is no rival to itself.
            let is_rival = contest.best.is_none_or(|best| self.candidates.page(best.row) != page);
            if beats(contest.best) {
                contest = Contest { best: Some(fit), second: if is_rival { contest.best } else { contest.second } };
            } else if is_rival && beats(contest.second) {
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

    fn side_by_side(&self, card: &Scorecard, engine: &Engine, fits: [Fit; 2]) -> Vec<Vec<String>> {
        let line =
            |name: &str, cell: &dyn Fn(Fit) -> String| vec![name.replace('_', " "), cell(fits[0]), cell(fits[1])];
        let signals = card.signals.iter().enumerate().map(|(index, signal)| {
            line(signal.name(), &|fit| format!("{:.2}", engine.signal_value(index, fit.row).unwrap_or_default()))
        });
        let guards = card.guards.iter().enumerate();
        let guards = guards.filter(|(index, _)| fits.iter().any(|fit| engine.guard_fires(*index, fit.row)));
        let guards = guards.map(|(index, guard)| {
            line(&guard.name, &|fit| if engine.guard_fires(index, fit.row) { "yes" } else { "no" }.to_owned())
        });
        let header = line("page", &|fit| self.candidates.page(fit.row).into_owned());
        [header]
            .into_iter()
            .chain(signals)
            .chain(guards)
            .chain([line("fit", &|fit| format!("{:.3}", fit.score))])
            .collect()
    }

    fn in_words(&self, card: &Scorecard, contest: &Contest) -> String {
        let page = |fit: Option<Fit>| fit.map(|fit| format!("'{}'", self.candidates.page(fit.row)));
        let gap = contest.gap();
        let gate = card.gate();
        match (self.band(card, contest), page(contest.best), page(contest.second)) {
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
        let judge = |scratch: &mut Vec<bool>, fact: usize| match self.contest(&engine, fact, scratch) {
            Ok(contest) if !queue.marks[fact].has(Marks::BROKEN) => {
                let verdict = if self.band(card, &contest) == PLACE { Verdict::Close } else { Verdict::Escalate };
                (Scored::Score(contest.score()), (verdict, contest.gap()))
            }
            Err(Stopped::Fact(scored)) => (scored, (Verdict::Missing, f64::NAN)),
            _ => (Scored::Unscored, (Verdict::Missing, f64::NAN)),
        };
        let (scores, (verdicts, gaps)): (Vec<_>, (Vec<_>, Vec<_>)) =
            (0..queue.len()).into_par_iter().map_init(Vec::new, judge).unzip();
        let scored = Engine::fill(queue, |fact, _| scores[fact]);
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
        let page = |fit: Option<Fit>| Some(self.candidates.page(fit.filter(|_| band != NEW_LOCATION)?.row));
        explanation.band = Some(band.to_owned());
        explanation.notes.push(self.in_words(card, &contest));
        explanation.columns.push(("page", page(contest.best).unwrap_or_default().into_owned()));
        explanation.extra.extend([
            ("page".to_owned(), page(contest.best).into()),
            ("runner_up".to_owned(), page(contest.second).into()),
            ("gap".to_owned(), contest.gap().into()),
        ]);
        explanation
    }

    fn sections(&self, card: &Scorecard, _: &Queue, fact: usize, record: &Record) -> Vec<Section> {
        let engine = Engine::new(card, self.inputs());
        let is_open = engine.stopped_by_checks(self.candidates.own_row(fact)).is_none();
        let fit = |row| match engine.score_row(row, &mut Vec::new()) {
            Scored::Score(score) => format!("{score:.3}"),
            Scored::Excluded => "excluded".to_owned(),
            Scored::Unscored => "unscored".to_owned(),
        };
        let fits = self.candidates.rows(fact).filter(|rows| is_open && !rows.is_empty()).map(|rows| Section {
            title: "Each candidate's fit".to_owned(),
            body: Body::Facts(rows.map(|row| (self.candidates.page(row).into_owned(), fit(row))).collect()),
        });
        fits.into_iter().chain(Section::featuring(&card.details, record)).collect()
    }

    fn confidence_bar(&self, _: &Scorecard) -> Option<f64> {
        Some(self.least_gap)
    }

    fn input_rows(&self, card: &Scorecard) -> Option<Vec<Option<usize>>> {
        let engine = Engine::new(card, self.inputs());
        let best = |scratch: &mut Vec<bool>, fact| Some(self.contest(&engine, fact, scratch).ok()?.best?.row);
        Some((0..self.candidates.facts()).into_par_iter().map_init(Vec::new, best).collect())
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
