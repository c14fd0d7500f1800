//! Latent semantic analysis. It needs no labels, so one real item already points to others that share few of its words.

use rayon::prelude::*;

use super::corpus::Sparse;

/// How many topics are taken together, broadest first, and their weight beside an item's words, which weigh 1.
const SCALES: [(usize, f32); 2] = [(5, 0.02), (RANK - 1, 0.15)];
/// The first direction is what all items share, and is left out.
const RANK: usize = 96;
/// The scales side by side.
pub(crate) const WIDTH: usize = (SCALES[0].0 + SCALES[1].0).next_multiple_of(4);
const ITERATIONS: usize = 8;
/// The topics of a larger queue are found from this many of its items, and from this many of its terms.
const MOST_ITEMS: usize = 5000;
const MOST_TERMS: usize = 30_000;

pub(crate) type Topics = [f32; WIDTH];
type Coordinates = [f32; RANK];

/// Each row's topics. Its columns ascend, and the first `shared` are those that several rows have.
pub(crate) fn of(rows: &[Box<Sparse>], shared: usize) -> Vec<Topics> {
    let terms = shared.min(MOST_TERMS);
    let common = |row: usize| &rows[row][..rows[row].partition_point(|&(column, _)| (column as usize) < terms)];
    let sample: Vec<&Sparse> = (0..rows.len()).step_by(rows.len().div_ceil(MOST_ITEMS).max(1)).map(common).collect();
    let directions = leading_directions(&sample, terms);
    (0..rows.len()).into_par_iter().map(|row| scaled(&project(common(row), &directions))).collect()
}

/// Orthogonal iteration towards the leading singular vectors. For each term, its part in each of them.
fn leading_directions(rows: &[&Sparse], terms: usize) -> Vec<Coordinates> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut directions: Vec<Coordinates> = (0..terms).map(|_| std::array::from_fn(|_| random.f32() - 0.5)).collect();
    for _ in 0..ITERATIONS {
        let mut items: Vec<Coordinates> = rows.par_iter().map(|row| project(row, &directions)).collect();
        orthonormalise(&mut items);
        directions.fill([0.0; RANK]);
        for (row, item) in rows.iter().zip(&items) {
            row.iter().for_each(|&(column, value)| add(&mut directions[column as usize], value, item));
        }
    }
    let mut squares = [f32::MIN_POSITIVE; RANK];
    directions.iter().for_each(|term| squares.iter_mut().zip(term).for_each(|(sum, part)| *sum += part * part));
    let lengths = squares.map(f32::sqrt);
    directions.iter_mut().for_each(|term| term.iter_mut().zip(lengths).for_each(|(part, length)| *part /= length));
    directions
}

fn project(row: &Sparse, directions: &[Coordinates]) -> Coordinates {
    let mut coordinates = [0.0; RANK];
    row.iter().for_each(|&(column, value)| add(&mut coordinates, value, &directions[column as usize]));
    coordinates
}

fn add(sum: &mut Coordinates, times: f32, other: &Coordinates) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += times * other);
}

/// Gram-Schmidt on the columns. One that holds only rounding error, as in a queue of few kinds of item, becomes zero.
fn orthonormalise(items: &mut [Coordinates]) {
    let mut least = 0.0;
    for column in 0..RANK {
        let mut products = [0.0; RANK];
        items.iter().for_each(|item| add(&mut products, item[column], item));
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

fn scaled(coordinates: &Coordinates) -> Topics {
    let mut values = SCALES.iter().flat_map(|&(count, weight)| {
        let part = &coordinates[1..=count];
        let square = part.iter().map(|value| value * value).sum::<f32>().max(1e-12);
        part.iter().map(move |value| value * (weight / square).sqrt())
    });
    std::array::from_fn(|_| values.next().unwrap_or(0.0))
}
