//! Blends each item with the items most like it. Real items come in clusters, so a label then reaches its whole cluster,
//! and a short text gains the words that its like have.

use cutline_core::parallel;

use super::topics::{Sparse, Topics};

/// How many neighbours an item has, and their weight together beside the item's own, which is 1.
const NEIGHBOURS: usize = 10;
const WEIGHT: f32 = 0.3;
/// So many are found by their topics, and then compared word by word.
const SHORTLIST: usize = 30;
/// Neighbours are sought among no more items than this, so that the time grows only as the queue does.
const MOST_CANDIDATES: usize = 2000;
/// In a smaller queue any item would be a neighbour. In a larger one the candidates are too few of the items to be near.
const QUEUE_SIZES: std::ops::RangeInclusive<usize> = 100..=20_000;

/// An item's terms and its topics.
pub(super) type Vector = (Box<Sparse>, Topics);

/// Every item's vector, blended. `width` is the number of columns.
pub(super) fn blended(vectors: Vec<Vector>, width: usize) -> Vec<Vector> {
    if !QUEUE_SIZES.contains(&vectors.len()) {
        return vectors;
    }
    let runs = parallel::map_runs(vectors.len(), |rows| {
        let mut blender = Blender { vectors: &vectors, values: vec![0.0; width] };
        rows.map(|row| blender.blended(row)).collect()
    });
    parallel::joined(runs)
}

struct Blender<'a> {
    vectors: &'a [Vector],
    /// A value for each column. All are zero between two calls.
    values: Vec<f32>,
}

impl Blender<'_> {
    fn blended(&mut self, row: usize) -> Vector {
        let neighbours = self.neighbours(row);
        let total: f32 = neighbours.iter().map(|(likeness, _)| likeness).sum();
        let (own, mut topics) = self.vectors[row].clone();
        let mut columns: Vec<u32> = own.iter().map(|&(column, _)| column).collect();
        for &(column, value) in &own {
            self.values[column as usize] = value;
        }
        for (likeness, other) in neighbours {
            let share = WEIGHT * likeness / total;
            let (other_terms, other_topics) = &self.vectors[other];
            for &(column, value) in other_terms {
                let sum = &mut self.values[column as usize];
                columns.extend((*sum == 0.0).then_some(column));
                *sum += share * value;
            }
            for (sum, value) in topics.iter_mut().zip(other_topics) {
                *sum += share * value;
            }
        }
        let terms = columns.into_iter().map(|column| (std::mem::take(&mut self.values[column as usize]), column));
        let mut terms: Vec<(f32, u32)> = terms.collect();
        // Of the neighbours' terms, only those that many of them share are worth the memory.
        let mut gained = terms.split_off(own.len());
        keep_greatest(&mut gained, own.len() / 2);
        let mut terms: Box<Sparse> = terms.into_iter().chain(gained).map(|(value, column)| (column, value)).collect();
        terms.sort_unstable_by_key(|&(column, _)| column);
        (terms, topics)
    }

    /// The likeness and the row of each neighbour.
    fn neighbours(&mut self, row: usize) -> Vec<(f32, usize)> {
        let (own, topics) = &self.vectors[row];
        let step = self.vectors.len().div_ceil(MOST_CANDIDATES);
        let candidates = (row % step..self.vectors.len()).step_by(step).filter(|&other| other != row);
        let mut nearest: Vec<(f32, u32)> =
            candidates.map(|other| (dot(topics, &self.vectors[other].1), other as u32)).collect();
        keep_greatest(&mut nearest, SHORTLIST);
        for &(column, value) in own {
            self.values[column as usize] = value;
        }
        for (likeness, other) in &mut nearest {
            let terms = self.vectors[*other as usize].0.iter();
            *likeness += terms.map(|&(column, value)| value * self.values[column as usize]).sum::<f32>();
        }
        for &(column, _) in own {
            self.values[column as usize] = 0.0;
        }
        keep_greatest(&mut nearest, NEIGHBOURS);
        let alike = nearest.into_iter().filter(|(likeness, _)| *likeness > 0.0);
        alike.map(|(likeness, other)| (likeness, other as usize)).collect()
    }
}

/// Keeps the `most` entries with the greatest values, in no order.
fn keep_greatest(entries: &mut Vec<(f32, u32)>, most: usize) {
    if entries.len() > most {
        entries.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        entries.truncate(most);
    }
}

#[inline]
pub(super) fn dot(one: &Topics, other: &Topics) -> f32 {
    // Several sums, so that each addition need not wait for the one before.
    let mut sums = [0.0; 8];
    for (one, other) in one.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += one[lane] * other[lane];
        }
    }
    sums.iter().sum()
}
