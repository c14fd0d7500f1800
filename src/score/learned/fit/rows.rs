//! The examples as a sparse matrix, and the passes over it that the solver needs.
//!
//! The rows are in a few parts that threads can share. The parts are added up in their order, whichever thread ends
//! first, so the result does not depend on the number of threads.

use cutline_core::parallel;
use multiversion::multiversion;

use super::lanes::{HeldOutBy, LANES, Lanes, losses_and_chances};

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

/// How many weights a [`Group`] has room for. With their factor they fill half a cache line.
pub(super) const GROUP: usize = 7;

/// Some weights that a row uses with one factor. Every group is full, so a row is one loop with no inner loops, whose ends
/// would be mispredicted.
#[derive(Clone, Copy)]
struct Group {
    /// Places among [`Rows::slots`]. A group with fewer weights is filled up with the zeros at their start.
    slots: [u32; GROUP],
    factor: f32,
}

/// A run of examples that one thread handles.
#[derive(Default)]
pub(crate) struct Rows {
    /// Each row, with where its groups end.
    examples: Vec<(Example, u32)>,
    groups: Vec<Group>,
    /// The sets of weights that rows use as one.
    bundles: Vec<Group>,
}

impl Rows {
    /// `uses` is about how many uses of weights the rows will have in all.
    pub(crate) fn with_capacity(rows: usize, uses: usize) -> Rows {
        Rows {
            examples: Vec::with_capacity(rows),
            groups: Vec::with_capacity(rows + uses / (GROUP - 1)),
            bundles: Vec::new(),
        }
    }

    /// Adds a row. Weights with the same factor should be neighbours, since each change of factor starts a group.
    pub(crate) fn push(&mut self, example: Example, uses: &[(u32, f32)]) {
        for alike in uses.chunk_by(|a, b| a.1 == b.1) {
            let factor = alike[0].1;
            let (full, rest) = alike.as_chunks::<GROUP>();
            self.groups
                .extend(full.iter().map(|uses| Group { slots: uses.map(|(place, _)| place + GROUP as u32), factor }));
            if !rest.is_empty() {
                let slots = std::array::from_fn(|at| rest.get(at).map_or(at as u32, |(place, _)| place + GROUP as u32));
                self.groups.push(Group { slots, factor });
            }
        }
        self.examples.push((example, self.groups.len() as u32));
    }

    /// Adds a bundle of at most [`GROUP`] weights. Rows know the bundles by the places after the last weight's.
    pub(crate) fn push_bundle(&mut self, mut places: impl Iterator<Item = u32>) {
        let slots = std::array::from_fn(|at| places.next().map_or(at as u32, |place| place + GROUP as u32));
        self.bundles.push(Group { slots, factor: 1.0 });
    }

    /// What a group's slots point to: a zero for each slot of a group, the `weights`, and the sum of each bundle's weights.
    fn slots(&self, weights: &[Lanes]) -> Vec<Lanes> {
        let mut slots = Vec::with_capacity(GROUP + weights.len() + self.bundles.len());
        slots.extend([Lanes::ZERO; GROUP]);
        slots.extend_from_slice(weights);
        for bundle in self.bundles.chunks(1) {
            slots.push(Row(bundle).times(&slots));
        }
        slots
    }

    /// Turns a sum for each of [`Rows::slots`] into a sum for each weight.
    fn by_weight(&self, mut sums: Vec<Lanes>) -> Vec<Lanes> {
        let first_bundle = sums.len() - self.bundles.len();
        for (bundle, slot) in self.bundles.chunks(1).zip(first_bundle..) {
            Row(bundle).spread(sums[slot], &mut sums);
        }
        sums.truncate(first_bundle);
        sums.drain(..GROUP);
        sums
    }

    fn iter(&self) -> impl Iterator<Item = (Example, Row<'_>)> {
        let mut start = 0;
        self.examples.iter().map(move |&(example, end)| {
            (example, Row(&self.groups[std::mem::replace(&mut start, end as usize)..end as usize]))
        })
    }
}

/// The weights that one row uses. Its methods take a value for each of [`Rows::slots`].
#[derive(Clone, Copy)]
struct Row<'a>(&'a [Group]);

impl Row<'_> {
    /// The sum of the row's weights, each times its factor.
    #[inline(always)]
    fn times(self, weights: &[Lanes]) -> Lanes {
        let mut total = Lanes::ZERO;
        for Group { slots, factor } in self.0 {
            let mut sum = weights[slots[0] as usize];
            for &slot in &slots[1..] {
                sum += weights[slot as usize];
            }
            total += sum * *factor;
        }
        total
    }

    /// Adds `amount`, times its factor, to the sum of each weight that the row uses.
    #[inline(always)]
    fn spread(self, amount: Lanes, sums: &mut [Lanes]) {
        for Group { slots, factor } in self.0 {
            let amount = amount * *factor;
            for &slot in slots {
                sums[slot as usize] += amount;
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

/// A weight's first derivative in each lane, and then its second. The alignment keeps them in one cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Derivatives([f32; 2 * LANES]);

/// The loss of the rows that each lane fits to, without any penalty. There must be at least one part.
pub(crate) fn slope(parts: &[Rows], weights: &[Lanes]) -> Slope {
    let slopes = parallel::map_items(parts, |part| slope_of_part(part, weights));
    let whole = slopes.into_iter().reduce(|mut whole, mut part| {
        whole.loss += part.loss;
        add(&mut whole.gradient, &part.gradient);
        add(&mut whole.diagonal, &part.diagonal);
        whole.chances.append(&mut part.chances);
        whole
    });
    whole.expect("there is a part")
}

/// A second copy is compiled for processors that add to both of a weight's derivatives at once.
#[multiversion(targets("x86_64+avx2"))]
fn slope_of_part(rows: &Rows, weights: &[Lanes]) -> Slope {
    let weights = &rows.slots(weights)[..];
    let mut loss = Lanes::ZERO;
    let mut derivatives = vec![Derivatives([0.0; 2 * LANES]); weights.len()];
    let mut chances = Vec::with_capacity(rows.examples.len());
    for (example, row) in rows.iter() {
        let real = Lanes::splat(f32::from(example.real));
        let (own_loss, chance) = losses_and_chances(row.times(weights) + example.offset, real);
        let count = example.held_out_by.fitting() * example.count;
        loss += count * own_loss;
        let error = count * (chance - real);
        let curvature = count * chance * (Lanes::ONE - chance);
        for &Group { ref slots, factor } in row.0 {
            let own = [(error * factor).to_array(), (curvature * factor * factor).to_array()];
            for &slot in slots {
                for (sum, more) in derivatives[slot as usize].0.iter_mut().zip(own.as_flattened()) {
                    *sum += more;
                }
            }
        }
        chances.push(chance);
    }
    let [gradient, diagonal] = [0, 1].map(|which| {
        rows.by_weight(derivatives.iter().map(|both| Lanes::from_array(both.0.as_chunks().0[which])).collect())
    });
    Slope { loss, gradient, diagonal, chances: vec![chances] }
}

impl Slope {
    /// The loss's second derivative here, times `direction`.
    pub(crate) fn curve(&self, parts: &[Rows], direction: &[Lanes]) -> Vec<Lanes> {
        self.spread(parts, direction, |example, row, chance, direction| {
            example.held_out_by.fitting() * example.count * chance * (Lanes::ONE - chance) * row.times(direction)
        })
    }

    /// The gradient here of the loss of the rows that each lane holds out.
    pub(crate) fn held_out_gradient(&self, parts: &[Rows]) -> Vec<Lanes> {
        self.spread(parts, &self.gradient, |example, _, chance, _| {
            (Lanes::ONE - example.held_out_by.fitting()) * example.count * (chance - f32::from(example.real))
        })
    }

    /// For each weight, the sum over its rows of what `amount` gives for the row and its chance, times the factor.
    /// `amount` also gets the slots of `weights`.
    fn spread(
        &self,
        parts: &[Rows],
        weights: &[Lanes],
        amount: impl Fn(Example, Row, Lanes, &[Lanes]) -> Lanes + Sync,
    ) -> Vec<Lanes> {
        let mut sums = parallel::map(parts.len(), |part| {
            let slots = parts[part].slots(weights);
            let mut sums = vec![Lanes::ZERO; slots.len()];
            for ((example, row), &chance) in parts[part].iter().zip(&self.chances[part]) {
                row.spread(amount(example, row, chance, &slots), &mut sums);
            }
            parts[part].by_weight(sums)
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
