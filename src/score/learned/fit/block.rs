//! Lays out one term for fitting: makes its weights from a field's values, and ties each weight to a parent.

use std::ops::AddAssign;
use std::sync::LazyLock;

use cutline_core::parallel;

use super::bundles::Bundles;
use super::examples::{Examples, FieldInput, Values};
use super::penalty::ZERO;
use super::ranges::{edges_for, ranges};
use super::starting;
use super::vocabulary::{lists, parts, texts};
use super::weights::{OTHER, Uses, Weight, most_frequent, weight};
use crate::learned::term::{Edges, TermKind};
use crate::values::{Coded, is_piece};

/// A value in no more rows than this is drawn toward [`OTHER`], so rare values tell what to expect of a new value.
const RARE: u32 = 2;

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

    /// Insisting on a field keeps the field's own terms, and not its parts or the pairs that it is in.
    pub(crate) fn is_insisted(&self, insisted: &[String]) -> bool {
        !matches!(self.kind, TermKind::Pair | TermKind::Parts)
            && self.fields.iter().any(|field| insisted.contains(field))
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

    /// Those of a text. Other terms have none.
    pub(crate) fn bundles(&self) -> &Bundles {
        static NONE: LazyLock<Bundles> = LazyLock::new(Bundles::default);
        match &self.uses {
            Uses::One { .. } => &NONE,
            Uses::Many { bundles, .. } => bundles,
        }
    }

    /// For each weight, the sum of `amount` over the benign rows that have its value, and that over the real rows.
    pub(crate) fn sums_by_kind<T: Copy + Default + AddAssign>(
        &self,
        amounts: impl Iterator<Item = (usize, T)>,
        examples: &Examples,
    ) -> [Vec<T>; 2] {
        let bundles = self.bundles();
        let mut sums = [(); 2].map(|()| vec![T::default(); self.weights.len() + bundles.len()]);
        for (row, amount) in amounts {
            let of_kind = &mut sums[usize::from(examples.real[row])][..];
            match &self.uses {
                Uses::One { places, .. } => of_kind[usize::from(places[row])] += amount,
                Uses::Many { .. } => self.each_use(row, |slot, _| of_kind[slot as usize] += amount),
            }
        }
        sums.map(|sums| bundles.hand_on(sums))
    }

    /// For each weight, the benign and the real items among `rows` that have its value.
    pub(crate) fn items(&self, rows: impl Iterator<Item = usize>, examples: &Examples) -> Vec<[f64; 2]> {
        let [benign, real] = self.sums_by_kind(rows.map(|row| (row, examples.counts[row])), examples);
        benign.into_iter().zip(real).map(Into::into).collect()
    }

    /// Calls `visit` with each slot that a row uses, and its factor. Without bundles, a slot is a weight's place.
    #[inline]
    pub(crate) fn each_use(&self, row: usize, mut visit: impl FnMut(u32, f32)) {
        match &self.uses {
            Uses::One { places, usual } if places[row] == *usual => {}
            Uses::One { places, .. } => visit(places[row].into(), 1.0),
            Uses::Many { codes, factors, .. } => {
                for &(slot, factor) in &factors[codes[row] as usize] {
                    visit(slot, factor);
                }
            }
        }
    }

    /// Appends what [`Block::each_use`] visits, with the weights counted from `first` and the bundles from `first_bundle`.
    #[inline]
    pub(crate) fn append_uses(&self, row: usize, first: u32, first_bundle: u32, uses: &mut Vec<(u32, f32)>) {
        match &self.uses {
            Uses::One { .. } => self.each_use(row, |place, factor| uses.push((first + place, factor))),
            Uses::Many { codes, factors, .. } => {
                let weights = self.weights.len() as u32;
                uses.extend(factors[codes[row] as usize].iter().map(|&(slot, factor)| {
                    (slot + std::hint::select_unpredictable(slot < weights, first, first_bundle - weights), factor)
                }));
            }
        }
    }

    /// The most slots that these rows use in all.
    pub(crate) fn most_uses(&self, rows: impl ExactSizeIterator<Item = usize>) -> usize {
        match &self.uses {
            Uses::One { .. } => rows.len(),
            Uses::Many { codes, factors, .. } => rows.map(|row| factors[codes[row] as usize].len()).sum(),
        }
    }

    /// What the term adds to the log-odds of each of `rows`.
    pub(crate) fn effects(&self, rows: &[usize], weights: &[f64]) -> Vec<f64> {
        const ROWS_IN_A_RUN: usize = 512;
        let by_slot = self.bundles().added_up(weights);
        parallel::joined(parallel::map_items(rows.chunks(ROWS_IN_A_RUN), |run| {
            let effects = run.iter().map(|&row| {
                let mut sum = self.expected(row);
                self.each_use(row, |slot, factor| sum += by_slot[slot as usize] * f64::from(factor));
                sum
            });
            effects.collect()
        }))
    }

    /// The share of rows that have a value.
    pub(crate) fn filled(&self) -> f64 {
        match &self.uses {
            Uses::One { places, .. } => {
                let blank = self.weights.iter().position(|weight| weight.value.as_deref() == Some(""));
                let filled = places.iter().filter(|&&place| Some(place.into()) != blank).count();
                filled as f64 / places.len() as f64
            }
            Uses::Many { codes, factors, .. } => {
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
