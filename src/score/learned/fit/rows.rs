//! The examples as a sparse matrix, and the passes over it that the solver needs.
//!
//! The rows are in a few parts that threads can share. The parts are added up in their order, whichever thread ends
//! first, so the result does not depend on the number of threads.

use cutline_core::parallel;

use super::lanes::{HeldOutBy, Lanes, losses_and_chances};

/// What the solver knows of a row, beside the weights that it uses.
#[derive(Clone, Copy)]
pub(crate) struct Example {
    pub real: bool,
    /// How many items the row stands for.
    pub count: f32,
    /// What the row's log-odds has before any weight.
    pub offset: f32,
    pub held_out_by: HeldOutBy,
}

/// A run of examples that one thread handles.
#[derive(Default)]
pub(crate) struct Rows {
    /// Each row, with where its stretches end.
    examples: Vec<(Example, u32)>,
    /// Each stretch of `places` that share a factor: its start, its end and the factor.
    stretches: Vec<(u32, u32, f32)>,
    /// The place of each weight that a row uses, row after row.
    places: Vec<u32>,
}

impl Rows {
    pub(crate) fn with_capacity(places: usize) -> Rows {
        Rows { places: Vec::with_capacity(places), ..Rows::default() }
    }

    /// Adds a row. Weights with the same factor should be neighbours, since each change of factor costs time.
    pub(crate) fn push(&mut self, example: Example, uses: &[(u32, f32)]) {
        for stretch in uses.chunk_by(|a, b| a.1 == b.1) {
            let start = self.places.len() as u32;
            self.places.extend(stretch.iter().map(|(place, _)| place));
            self.stretches.push((start, self.places.len() as u32, stretch[0].1));
        }
        self.examples.push((example, self.stretches.len() as u32));
    }

    fn iter(&self) -> impl Iterator<Item = (Example, Row<'_>)> {
        let mut start = 0;
        self.examples.iter().map(move |&(example, end)| {
            let stretches = &self.stretches[std::mem::replace(&mut start, end as usize)..end as usize];
            (example, Row { stretches, places: &self.places })
        })
    }
}

/// The weights that one row uses.
#[derive(Clone, Copy)]
struct Row<'a> {
    stretches: &'a [(u32, u32, f32)],
    places: &'a [u32],
}

impl Row<'_> {
    #[inline(always)]
    fn stretches(&self) -> impl Iterator<Item = (&[u32], Lanes)> {
        let stretches = self.stretches.iter();
        stretches.map(|&(start, end, factor)| (&self.places[start as usize..end as usize], Lanes::splat(factor)))
    }

    /// The sum of the row's weights, each times its factor.
    #[inline(always)]
    fn times(&self, weights: &[Lanes]) -> Lanes {
        let mut total = Lanes::ZERO;
        for (places, factor) in self.stretches() {
            // Four at a time, so that each addition need not wait for the one before.
            let (fours, rest) = places.as_chunks::<4>();
            let mut sum = Lanes::ZERO;
            for &[a, b, c, d] in fours {
                sum += (weights[a as usize] + weights[b as usize]) + (weights[c as usize] + weights[d as usize]);
            }
            for &place in rest {
                sum += weights[place as usize];
            }
            total += sum * factor;
        }
        total
    }

    /// Adds `amount`, times its factor, to the sum of each weight that the row uses.
    #[inline(always)]
    fn spread(&self, amount: Lanes, sums: &mut [Lanes]) {
        for (places, factor) in self.stretches() {
            let amount = amount * factor;
            for &place in places {
                sums[place as usize] += amount;
            }
        }
    }
}

/// The loss at some weights, and its first two derivatives.
pub(crate) struct Slope {
    pub loss: Lanes,
    pub gradient: Vec<Lanes>,
    /// Each weight's own second derivative.
    pub diagonal: Vec<Lanes>,
    /// For each part, each row's chance of being real.
    chances: Vec<Vec<Lanes>>,
}

/// The loss of the rows that each lane fits to, without any penalty. There must be at least one part.
pub(crate) fn slope(parts: &[Rows], weights: &[Lanes]) -> Slope {
    let mut slopes = parallel::map(parts.len(), |part| slope_of_part(&parts[part], weights)).into_iter();
    let (mut loss, mut derivatives, first_chances) = slopes.next().expect("there is a part");
    let mut chances = vec![first_chances];
    for (own_loss, own_derivatives, own_chances) in slopes {
        loss += own_loss;
        add(derivatives.as_flattened_mut(), own_derivatives.as_flattened());
        chances.push(own_chances);
    }
    let gradient = derivatives.iter().map(|both| both[0]).collect();
    let diagonal = derivatives.iter().map(|both| both[1]).collect();
    Slope { loss, gradient, diagonal, chances }
}

/// The loss, each weight's two derivatives, and each row's chance.
fn slope_of_part(rows: &Rows, weights: &[Lanes]) -> (Lanes, Vec<[Lanes; 2]>, Vec<Lanes>) {
    let mut loss = Lanes::ZERO;
    let mut derivatives = vec![[Lanes::ZERO; 2]; weights.len()];
    let mut chances = Vec::with_capacity(rows.examples.len());
    for (example, row) in rows.iter() {
        let real = Lanes::splat(f32::from(example.real));
        let (own_loss, chance) = losses_and_chances(row.times(weights) + example.offset, real);
        let count = example.held_out_by.fitting() * example.count;
        loss += count * own_loss;
        for (places, factor) in row.stretches() {
            let error = count * (chance - real) * factor;
            let curvature = count * chance * (Lanes::ONE - chance) * factor * factor;
            for &place in places {
                let [first, second] = &mut derivatives[place as usize];
                *first += error;
                *second += curvature;
            }
        }
        chances.push(chance);
    }
    (loss, derivatives, chances)
}

impl Slope {
    /// The loss's second derivative here, times `direction`.
    pub(crate) fn curve(&self, parts: &[Rows], direction: &[Lanes]) -> Vec<Lanes> {
        self.spread(parts, |example, row, chance| {
            example.held_out_by.fitting() * example.count * chance * (Lanes::ONE - chance) * row.times(direction)
        })
    }

    /// The gradient here of the loss of the rows that each lane holds out.
    pub(crate) fn held_out_gradient(&self, parts: &[Rows]) -> Vec<Lanes> {
        self.spread(parts, |example, _, chance| {
            (Lanes::ONE - example.held_out_by.fitting()) * example.count * (chance - f32::from(example.real))
        })
    }

    /// For each weight, the sum over its rows of what `amount` gives for the row and its chance, times the factor.
    fn spread(&self, parts: &[Rows], amount: impl Fn(Example, Row, Lanes) -> Lanes + Sync) -> Vec<Lanes> {
        let mut sums = parallel::map(parts.len(), |part| {
            let mut sums = vec![Lanes::ZERO; self.gradient.len()];
            for ((example, row), &chance) in parts[part].iter().zip(&self.chances[part]) {
                row.spread(amount(example, row, chance), &mut sums);
            }
            sums
        });
        let mut sum = sums.remove(0);
        for more in &sums {
            add(&mut sum, more);
        }
        sum
    }
}

fn add(sums: &mut [Lanes], more: &[Lanes]) {
    for (sum, &more) in sums.iter_mut().zip(more) {
        *sum += more;
    }
}
