//! Lets a fit start from a score that the items already have, so that a few labels adjust it and do not replace it.
//!
//! The score's ranges are expected to rise evenly in log-odds. The labels set how steeply, as one number. The fit then
//! draws the term toward that line, where it draws any other term toward zero.

use super::examples::Examples;
use super::lanes::chance_at;
use super::weights::{Uses, Weight};
use crate::learned::term::Edges;

/// The log-odds by which the highest range is expected to lie over the lowest, before any label.
const EXPECTED_RISE: f64 = 4.0;
/// The standard deviation of that expectation. Some dozens of labels can overturn it, as for a score that runs backwards.
const DOUBT: f64 = 1.5;
const NEWTON_STEPS: usize = 12;
/// The most by which one step moves the level or the rise, so that no step overshoots.
const LONGEST_STEP: f64 = 1.5;

/// Sets what each range of a score is expected to add.
pub(crate) fn expect_rise(weights: &mut [Weight], uses: &Uses, edges: &Edges, examples: &Examples) {
    let Uses::One { places, usual } = uses else { return };
    let heights: Vec<f64> = weights.iter().map(|weight| height_of(weight, edges)).collect();
    let mut items = vec![[0.0; 2]; weights.len()];
    for (row, &place) in places.iter().enumerate() {
        items[usize::from(place)][usize::from(examples.real[row])] += examples.counts[row];
    }
    let rise = likeliest_rise(&heights, &items);
    for (weight, height) in weights.iter_mut().zip(&heights) {
        weight.expected = rise * (height - heights[usize::from(*usual)]);
    }
}

/// From −0.5 for the lowest range to 0.5 for the highest. A blank lies in the middle.
fn height_of(weight: &Weight, edges: &Edges) -> f64 {
    let range = edges.names.iter().position(|name| Some(name.as_str()) == weight.value.as_deref());
    range.map_or(0.0, |range| range as f64 / edges.at.len() as f64 - 0.5)
}

/// The slope of a logistic regression on the heights alone. `items` has the benign and the real items at each height.
fn likeliest_rise(heights: &[f64], items: &[[f64; 2]]) -> f64 {
    let stiffness = DOUBT.powi(-2);
    let mut level = 0.0;
    let mut rise = EXPECTED_RISE;
    for _ in 0..NEWTON_STEPS {
        // The level is held a little, since the labels may all be of one kind.
        let mut gradient = [0.1 * level, stiffness * (rise - EXPECTED_RISE)];
        let mut curvature = [0.1, 0.0, stiffness];
        for (&height, [benign, real]) in heights.iter().zip(items) {
            let chance = chance_at(level + rise * height);
            let error = (benign + real) * chance - real;
            let spread = (benign + real) * chance * (1.0 - chance);
            gradient = [gradient[0] + error, gradient[1] + error * height];
            curvature =
                [curvature[0] + spread, curvature[1] + spread * height, curvature[2] + spread * height * height];
        }
        let [of_level, shared, of_rise] = curvature;
        let determinant = of_level * of_rise - shared * shared;
        let level_step = (of_rise * gradient[0] - shared * gradient[1]) / determinant;
        let rise_step = (of_level * gradient[1] - shared * gradient[0]) / determinant;
        let shortening = (level_step.abs().max(rise_step.abs()) / LONGEST_STEP).max(1.0);
        level -= level_step / shortening;
        rise -= rise_step / shortening;
    }
    rise
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_labels_leave_the_rise_and_many_set_it() {
        let heights = [-0.5, 0.5];
        assert!(likeliest_rise(&heights, &[[0.0, 1.0], [1.0, 0.0]]) > 1.0);
        assert!((likeliest_rise(&heights, &[[3.0, 0.0], [0.0, 0.0]]) - EXPECTED_RISE).abs() < 0.5);
        let backwards = likeliest_rise(&heights, &[[1000.0, 1000.0], [9000.0, 1000.0]]);
        assert!((backwards + 9.0_f64.ln()).abs() < 0.05, "{backwards}");
    }
}
