//! Latent semantic analysis. It needs no labels, so one real item already points to others that share few of its words.

use cutline_core::parallel;

/// How many topics are taken together, broadest first, and their weight beside an item's words, which weigh 1.
const SCALES: [(usize, f32); 2] = [(5, 0.05), (RANK - 1, 0.15)];
/// How many directions are found. The first is what all items share, and is left out.
const RANK: usize = 96;
/// The scales side by side, then the place of the queue's own score, padded so that sums can run in eight lanes.
pub(crate) const WIDTH: usize = (SCORE + 1).next_multiple_of(8);
pub(crate) const SCORE: usize = SCALES[0].0 + SCALES[1].0;
const ITERATIONS: usize = 8;
/// The topics of a larger queue are found from this many of its items, and from this many of its terms.
const MOST_ITEMS: usize = 5000;
const MOST_TERMS: usize = 30_000;

/// An item's columns in ascending order, and their values.
pub(crate) type Sparse = [(u32, f32)];
/// An item's place among the topics, at each of the [`SCALES`].
pub(crate) type Topics = [f32; WIDTH];
type Coordinates = [f32; RANK];

/// Each row's topics. The first `shared` columns are the terms that several rows have, and only those count.
pub(crate) fn of(rows: &[Box<Sparse>], shared: usize) -> Vec<Topics> {
    let terms = shared.min(MOST_TERMS);
    let step = rows.len().div_ceil(MOST_ITEMS).max(1);
    let sample: Vec<&Sparse> = rows.iter().step_by(step).map(|row| commonest(row, terms)).collect();
    let directions = leading_directions(&sample, terms);
    parallel::joined(parallel::map_runs(rows.len(), |run| {
        rows[run].iter().map(|row| scaled(&project(commonest(row, terms), &directions))).collect()
    }))
}

/// The part of a row that is in the first `terms` columns.
fn commonest(row: &Sparse, terms: usize) -> &Sparse {
    &row[..row.partition_point(|&(column, _)| (column as usize) < terms)]
}

/// Orthogonal iteration towards the leading singular vectors. For each term, its part in each of them.
fn leading_directions(rows: &[&Sparse], terms: usize) -> Vec<Coordinates> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut directions: Vec<Coordinates> = (0..terms).map(|_| std::array::from_fn(|_| random.f32() - 0.5)).collect();
    for _ in 0..ITERATIONS {
        let runs =
            parallel::map_runs(rows.len(), |run| rows[run].iter().map(|row| project(row, &directions)).collect());
        let mut items: Vec<Coordinates> = parallel::joined(runs);
        orthonormalise(&mut items);
        directions.fill([0.0; RANK]);
        for (row, item) in rows.iter().zip(&items) {
            for &(column, value) in *row {
                add(&mut directions[column as usize], value, item);
            }
        }
    }
    normalise(&mut directions);
    directions
}

/// Scales each direction to a length of one.
fn normalise(directions: &mut [Coordinates]) {
    let mut squares = [f32::MIN_POSITIVE; RANK];
    for term in directions.iter() {
        for (sum, part) in squares.iter_mut().zip(term) {
            *sum += part * part;
        }
    }
    let lengths = squares.map(f32::sqrt);
    for term in directions {
        for (part, length) in term.iter_mut().zip(&lengths) {
            *part /= length;
        }
    }
}

fn project(row: &Sparse, directions: &[Coordinates]) -> Coordinates {
    let mut coordinates = [0.0; RANK];
    for &(column, value) in row {
        add(&mut coordinates, value, &directions[column as usize]);
    }
    coordinates
}

#[inline]
fn add(sum: &mut Coordinates, times: f32, other: &Coordinates) {
    for (sum, other) in sum.iter_mut().zip(other) {
        *sum += times * other;
    }
}

/// Gram-Schmidt on the columns. A column of mere rounding error, as in a queue of few kinds of item, becomes zero.
fn orthonormalise(items: &mut [Coordinates]) {
    let mut least = 0.0;
    for column in 0..RANK {
        let mut products = [0.0; RANK];
        for item in items.iter() {
            add(&mut products, item[column], item);
        }
        let square = products[column];
        least = f32::max(least, square * 1e-9);
        let scale = if square > least { square.sqrt().recip() } else { 0.0 };
        products[..=column].fill(0.0);
        for item in items.iter_mut() {
            item[column] *= scale;
            add(item, -item[column] * scale, &products);
        }
    }
}

/// The coordinates at each of the [`SCALES`], each scale with a squared length equal to its weight.
fn scaled(coordinates: &Coordinates) -> Topics {
    let mut values = SCALES.iter().flat_map(|&(count, weight)| {
        let part = &coordinates[1..=count];
        let square = part.iter().map(|value| value * value).sum::<f32>().max(1e-12);
        part.iter().map(move |value| value * (weight / square).sqrt())
    });
    std::array::from_fn(|_| values.next().unwrap_or(0.0))
}
