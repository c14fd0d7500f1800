//! The weights of one term while it is fitted, and which of them each row uses.

use std::cmp::Reverse;

use super::examples::{Coded, Examples, FieldInput, Values};
use super::solver::ZERO;
use super::vocabulary::{lists, texts};
use crate::learned::term::{Edges, TermKind};
use crate::learned::value::range_of;

/// A term lists its most frequent values or words, and no more than this.
pub(crate) const MOST_LISTED: usize = 30_000;
const MOST_RANGES: usize = 24;
/// What a value that is not listed gets, in a term with one value a row.
pub(crate) const OTHER: u16 = 0;
/// Rare values are drawn toward [`OTHER`], so they tell what to expect of a new one.
const RARE: u32 = 2;
/// Times the number of ranges, so that the whole curve may bend as far however finely it is cut.
const RANGE_STIFFNESS: f64 = 0.8;

pub(crate) struct Block {
    pub kind: TermKind,
    pub fields: Vec<String>,
    pub edges: Vec<Edges>,
    /// The least and the greatest number.
    pub span: Option<[f64; 2]>,
    pub weights: Vec<Weight>,
    pub uses: Uses,
}

pub(crate) struct Weight {
    /// `None` for one that stands for no value of its own.
    pub value: Option<Box<str>>,
    pub parent: u32,
    /// How firmly it is drawn toward its parent, before tuning.
    pub(crate) stiffness: f64,
}

pub(crate) enum Uses {
    /// Rows with the `usual` weight skip it. It stays at zero, which keeps the rows sparse and loses nothing,
    /// since the starting value can take its place.
    One { places: Vec<u16>, usual: u16 },
    /// Each row's code, and for each code its weights with their factors.
    Many { codes: Vec<u32>, factors: Vec<Vec<(u32, f32)>> },
}

impl Block {
    /// `None` when every row is alike.
    pub(crate) fn new(input: FieldInput, examples: &Examples) -> Option<Block> {
        let mut edges = Vec::new();
        let mut span = None;
        let (kind, (weights, uses)) = match input.values {
            Values::Categories(coded) => (TermKind::Category, categories(&coded)?),
            Values::Lists(coded) => (TermKind::List, lists(coded)?),
            Values::Texts(columns) => (TermKind::Text, texts(&columns)?),
            Values::Numbers(numbers) => {
                let finite = || numbers.iter().copied().filter(|number| number.is_finite());
                span = Some([finite().reduce(f64::min)?, finite().reduce(f64::max)?]);
                edges.push(Edges::from(edges_for(&numbers, examples)));
                (TermKind::Number, ranges(&numbers, &edges[0])?)
            }
        };
        Some(Block { kind, fields: input.fields, edges, span, weights, uses })
    }

    #[inline]
    pub(crate) fn each_use(&self, row: usize, mut visit: impl FnMut(u32, f32)) {
        match &self.uses {
            Uses::One { places, usual } if places[row] == *usual => {}
            Uses::One { places, .. } => visit(places[row].into(), 1.0),
            Uses::Many { codes, factors } => {
                factors[codes[row] as usize].iter().for_each(|&(place, factor)| visit(place, factor));
            }
        }
    }

    /// What it adds to a row's log-odds.
    #[inline]
    pub(crate) fn effect(&self, row: usize, weights: &[f64]) -> f64 {
        let mut sum = 0.0;
        self.each_use(row, |place, factor| sum += weights[place as usize] * f64::from(factor));
        sum
    }

    /// The share of rows that have a value.
    pub(crate) fn filled(&self) -> f64 {
        let share = |count: usize, all: usize| count as f64 / all as f64;
        match &self.uses {
            Uses::One { places, .. } => {
                let blank = self.weights.iter().position(|weight| weight.value.as_deref() == Some(""));
                share(places.iter().filter(|&&place| Some(place.into()) != blank).count(), places.len())
            }
            Uses::Many { codes, factors } => {
                share(codes.iter().filter(|&&code| !factors[code as usize].is_empty()).count(), codes.len())
            }
        }
    }
}

pub(crate) fn weight(value: Option<&str>, parent: u32, stiffness: f64) -> Weight {
    Weight { value: value.map(Box::from), parent, stiffness }
}

/// The places of the counts over zero, greatest first.
pub(crate) fn most_frequent(tally: &[u32]) -> Vec<usize> {
    let mut kept: Vec<usize> = (0..tally.len()).filter(|&code| tally[code] > 0).collect();
    kept.sort_by_key(|&code| Reverse(tally[code]));
    kept.truncate(MOST_LISTED);
    kept
}

fn categories(coded: &Coded) -> Option<(Vec<Weight>, Uses)> {
    const FREQUENT: u32 = 1;
    let tally = coded.tally();
    let kept = Some(most_frequent(&tally)).filter(|kept| kept.len() > 1)?;
    // The first two stand for the mean of the rare values and that of the frequent ones.
    let mut weights = vec![weight(None, ZERO, 1.0), weight(None, OTHER.into(), 4.0)];
    let mut places = vec![OTHER; tally.len()];
    for &code in &kept {
        places[code] = weights.len() as u16;
        let parent = match tally[code] {
            _ if code == kept[0] => ZERO,
            ..=RARE => OTHER.into(),
            _ => FREQUENT,
        };
        weights.push(weight(Some(&coded.texts[code]), parent, 1.0));
    }
    let usual = places[kept[0]];
    Some((weights, Uses::One { places: coded.codes.iter().map(|&code| places[code as usize]).collect(), usual }))
}

/// Ranges that hold about equal shares of the real and the benign items, so that a rare kind gets its own.
fn edges_for(numbers: &[f64], examples: &Examples) -> Vec<f64> {
    let rows = (0..numbers.len()).filter(|&row| numbers[row].is_finite());
    let totals = examples.totals();
    let share = |row: usize| examples.counts[row] / totals[usize::from(examples.real[row])];
    let mut sorted: Vec<(f64, f64)> = rows.map(|row| (numbers[row], share(row))).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut left: f64 = sorted.iter().map(|(_, share)| share).sum();
    let step = left / MOST_RANGES as f64;
    // An edge may pass this many rows to reach a rounder number.
    let leeway = (totals[0].min(totals[1]) as usize).min(sorted.len()) / (8 * MOST_RANGES);
    let mut edges = Vec::new();
    let mut held = 0.0;
    let mut place = 0_usize;
    for run in sorted.chunk_by(|a, b| a.0 == b.0) {
        let share: f64 = run.iter().map(|(_, share)| share).sum();
        let is_full = held + share / 2.0 >= step || held.min(share) >= step / 4.0;
        if place > 0 && is_full && left >= step / 4.0 {
            let below = sorted[place.saturating_sub(1 + leeway)].0.max(edges.last().copied().unwrap_or(f64::MIN));
            let above = sorted[(place + leeway).min(sorted.len() - 1)].0;
            edges.extend((below < above).then(|| roundest_between(below, above)));
            held = 0.0;
        }
        held = held + share;
        left = left - share;
        place = place + run.len();
    }
    edges
}

/// The number with the fewest digits that is over `below` and at most `above`.
fn roundest_between(below: f64, above: f64) -> f64 {
    let candidates = (0..16).flat_map(|digits| [above, below.midpoint(above)].map(|near| format!("{near:.digits$e}")));
    candidates.filter_map(|text| text.parse().ok()).find(|&edge| below < edge && edge <= above).unwrap_or(above)
}

/// Each range is drawn toward its neighbour on the way to the fullest one, so the points follow a smooth curve.
fn ranges(numbers: &[f64], edges: &Edges) -> Option<(Vec<Weight>, Uses)> {
    let blank = Some(edges.names.len()).filter(|&count| count > 1)?;
    let range = |&number: &f64| if number.is_finite() { range_of(&edges.at, number) } else { blank };
    let ranges: Vec<u16> = numbers.iter().map(|number| range(number) as u16).collect();
    let mut tally = vec![0; blank + 1];
    ranges.iter().for_each(|&range| tally[usize::from(range)] += 1);
    let fullest = *most_frequent(&tally[..blank]).first()?;
    let mut weights = vec![weight(None, ZERO, 1.0)];
    let mut places = vec![OTHER; blank + 1];
    let stiffness = blank as f64 * RANGE_STIFFNESS;
    for range in (fullest..blank).chain((0..fullest).rev()) {
        let neighbour = if range > fullest { range - 1 } else { range + 1 };
        let parent = if range == fullest || neighbour == fullest { ZERO } else { places[neighbour].into() };
        places[range] = weights.len() as u16;
        weights.push(weight(Some(&edges.names[range]), parent, stiffness));
    }
    if tally[blank] > 0 {
        places[blank] = weights.len() as u16;
        weights.push(weight(Some(""), ZERO, 1.0));
    }
    let usual = places[fullest];
    Some((weights, Uses::One { places: ranges.iter().map(|&range| places[usize::from(range)]).collect(), usual }))
}
