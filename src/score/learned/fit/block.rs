//! Lays out one term for fitting: makes its weights from a field's values, and ties each weight to a parent.

use super::examples::{Examples, FieldInput, Values};
use super::solver::ZERO;
use super::starting;
use super::vocabulary::{lists, parts, texts};
use super::weights::{OTHER, Uses, Weight, most_frequent, weight};
use crate::learned::term::{Edges, TermKind};
use crate::values::{Coded, is_piece, range_of};

const MOST_RANGES: usize = 24;
/// A value in no more rows than this is drawn toward [`OTHER`], so rare values tell what to expect of a new value.
const RARE: u32 = 2;
/// Is multiplied by the number of ranges, so that the whole curve may bend as far however finely it is cut.
const RANGE_STIFFNESS: f64 = 0.8;

/// A term while it is being fitted.
pub(crate) struct Block {
    pub kind: TermKind,
    pub fields: Vec<String>,
    pub edges: Vec<Edges>,
    /// The least and the greatest number.
    pub span: Option<[f64; 2]>,
    pub weights: Vec<Weight>,
    pub uses: Uses,
    /// The term is a score that the fit starts from.
    pub is_start: bool,
}

impl Block {
    /// `None` when every row is alike.
    pub(crate) fn new(input: FieldInput, examples: &Examples) -> Option<Block> {
        let mut edges = Vec::new();
        let mut span = None;
        let is_start = matches!(input.values, Values::Scores { .. });
        let (kind, (weights, uses)) = match input.values {
            Values::Categories(coded) => (TermKind::Category, categories(&coded)?),
            Values::Lists(coded) => (TermKind::List, lists(coded)?),
            Values::Parts(coded) => (TermKind::Parts, parts(coded)?),
            Values::Texts(columns) => (TermKind::Text, texts(&columns)?),
            Values::Numbers(numbers) => {
                span = Some(span_of(&numbers)?);
                edges.push(Edges::from(edges_for(&numbers, examples)));
                (TermKind::Number, ranges(&numbers, &edges[0])?)
            }
            Values::Scores { numbers, edges: given } => {
                span = Some(span_of(&[&numbers[..], &given].concat())?);
                edges.push(Edges::from(given));
                let (mut weights, uses) = ranges(&numbers, &edges[0])?;
                starting::expect_rise(&mut weights, &uses, &edges[0], examples);
                (TermKind::Number, (weights, uses))
            }
        };
        Some(Block { kind, fields: input.fields, edges, span, weights, uses, is_start })
    }

    /// The place of the first piece of a word. A text's pieces follow its words, and are held with a firmness of their own.
    pub(crate) fn first_piece(&self) -> usize {
        match self.kind {
            TermKind::Text => self.weights.partition_point(|weight| !weight.value.as_deref().is_some_and(is_piece)),
            _ => self.weights.len(),
        }
    }

    /// What the term adds to a row's log-odds before any label.
    #[inline]
    pub(crate) fn expected(&self, row: usize) -> f64 {
        match &self.uses {
            Uses::One { places, .. } if self.is_start => self.weights[usize::from(places[row])].expected,
            _ => 0.0,
        }
    }

    /// For each weight, the benign and the real items among `rows` that have its value.
    pub(crate) fn items(&self, rows: impl Iterator<Item = usize>, examples: &Examples) -> Vec<[f64; 2]> {
        let mut items = vec![[0.0; 2]; self.weights.len()];
        for row in rows {
            let kind = usize::from(examples.real[row]);
            match &self.uses {
                Uses::One { places, .. } => items[usize::from(places[row])][kind] += examples.counts[row],
                Uses::Many { .. } => self.each_use(row, |place, _| items[place as usize][kind] += examples.counts[row]),
            }
        }
        items
    }

    /// Calls `visit` with the place and the factor of each weight that a row uses.
    #[inline]
    pub(crate) fn each_use(&self, row: usize, mut visit: impl FnMut(u32, f32)) {
        match &self.uses {
            Uses::One { places, usual } if places[row] == *usual => {}
            Uses::One { places, .. } => visit(places[row].into(), 1.0),
            Uses::Many { codes, factors } => {
                for &(place, factor) in &factors[codes[row] as usize] {
                    visit(place, factor);
                }
            }
        }
    }

    /// What the term adds to a row's log-odds.
    #[inline]
    pub(crate) fn effect(&self, row: usize, weights: &[f64]) -> f64 {
        let mut sum = self.expected(row);
        self.each_use(row, |place, factor| sum += weights[place as usize] * f64::from(factor));
        sum
    }

    /// The share of rows that have a value.
    pub(crate) fn filled(&self) -> f64 {
        match &self.uses {
            Uses::One { places, .. } => {
                let blank = self.weights.iter().position(|weight| weight.value.as_deref() == Some(""));
                let filled = places.iter().filter(|&&place| Some(place.into()) != blank).count();
                filled as f64 / places.len() as f64
            }
            Uses::Many { codes, factors } => {
                let filled = codes.iter().filter(|&&code| !factors[code as usize].is_empty()).count();
                filled as f64 / codes.len() as f64
            }
        }
    }
}

/// The least and the greatest of the finite numbers.
fn span_of(numbers: &[f64]) -> Option<[f64; 2]> {
    let finite = numbers.iter().copied().filter(|number| number.is_finite());
    Some([finite.clone().reduce(f64::min)?, finite.reduce(f64::max)?])
}

/// A weight for each of the most frequent values. `None` when there is only one value.
fn categories(coded: &Coded) -> Option<(Vec<Weight>, Uses)> {
    const FREQUENT: u32 = 1;
    let tally = coded.tally();
    let kept = Some(most_frequent(&tally)).filter(|kept| kept.len() > 1)?;
    // The first two weights stand for the mean of the rare values and the mean of the frequent values.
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
    let shares = rows.map(|row| (numbers[row], examples.counts[row] / totals[usize::from(examples.real[row])]));
    let mut sorted: Vec<(f64, f64)> = shares.collect();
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
            if below < above {
                edges.push(roundest_between(below, above));
            }
            held = 0.0;
        }
        held += share;
        left -= share;
        place += run.len();
    }
    edges
}

/// The number with the fewest digits that is over `below` and at most `above`.
pub(super) fn roundest_between(below: f64, above: f64) -> f64 {
    let candidates = (0..16).flat_map(|digits| [above, below.midpoint(above)].map(|near| format!("{near:.digits$e}")));
    candidates.filter_map(|text| text.parse().ok()).find(|&edge| below < edge && edge <= above).unwrap_or(above)
}

/// Each range is drawn toward its neighbour on the way to the fullest one, so the points follow a smooth curve.
fn ranges(numbers: &[f64], edges: &Edges) -> Option<(Vec<Weight>, Uses)> {
    let blank = Some(edges.names.len()).filter(|&count| count > 1)?;
    let ranges = numbers.iter().map(|&number| if number.is_finite() { range_of(&edges.at, number) } else { blank });
    let ranges: Vec<u16> = ranges.map(|range| range as u16).collect();
    let mut tally = vec![0; blank + 1];
    for &range in &ranges {
        tally[usize::from(range)] += 1;
    }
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
