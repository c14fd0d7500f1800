//! Whether the number under the bar means what it claims.

use super::{Cut, Decider, Eligibility, Floor, Index};
use crate::queue::{Queue, Truth};

/// Larger queues are judged on an even sample of this many rows.
const SAMPLED_ROWS: usize = 200_000;

/// How well a number tells real from benign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separation {
    /// The chance that a real item has a higher number than a benign item; ties count half.
    pub auc: f64,
    pub real: f64,
    pub benign: f64,
    /// The figures rest on a sample of the rows.
    pub sampled: bool,
}

impl Separation {
    /// `None` without both real and benign items that have the number.
    pub fn of(queue: &Queue, number: impl Fn(usize) -> Option<f64>) -> Option<Separation> {
        let labelled = queue.spread_rows(SAMPLED_ROWS).filter(|&row| queue.truth[row] != Truth::Unlabelled);
        let mut items: Vec<(f64, usize)> = labelled.filter_map(|row| Some((number(row)?, row))).collect();
        items.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut real = 0.0;
        let mut benign = 0.0;
        let mut wins = 0.0;
        for tie in items.chunk_by(|a, b| a.0 == b.0) {
            let real_here = weight_with_truth(queue, tie, Truth::Real);
            let benign_here = weight_with_truth(queue, tie, Truth::Benign);
            wins += real_here * (benign + benign_here / 2.0);
            real += real_here;
            benign += benign_here;
        }
        let sampled = queue.len() > SAMPLED_ROWS;
        (real > 0.0 && benign > 0.0).then(|| Separation { auc: wins / (real * benign), real, benign, sampled })
    }

    /// The separation of the number that the bar cuts, among the items that a bar could close. Over a half is the right
    /// way.
    pub fn of_cut(queue: &Queue, cut: Cut) -> Option<Separation> {
        let decider = Decider::new(queue, cut);
        Separation::of(queue, |row| match decider.eligibility(row) {
            Eligibility::Candidate(risk) if cut.has_number() => Some(risk),
            _ => None,
        })
    }

    /// Whether the AUC is under a half by more than chance explains (one-sided, 5%).
    pub fn runs_backwards(&self) -> bool {
        let error = ((self.real + self.benign + 1.0) / (12.0 * self.real * self.benign)).sqrt();
        self.auc < 0.45 && self.auc < 0.5 - 1.645 * error
    }
}

/// The weight of the items that have `truth`. Each item is a number and a row.
fn weight_with_truth(queue: &Queue, items: &[(f64, usize)], truth: Truth) -> f64 {
    let rows = items.iter().map(|&(_, row)| row).filter(|&row| queue.truth[row] == truth);
    rows.map(|row| queue.weight_of(row) as f64).sum()
}

/// Close verdicts with a confidence from `low` to `high`, and how they turned out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReliabilityBin {
    pub low: f64,
    pub high: f64,
    /// The mean confidence, to within a hundredth.
    pub claimed: f64,
    pub labelled: u64,
    /// The share that were benign, as the verdict said.
    pub right: f64,
}

impl Index {
    /// Bins of five points that hold labelled items. Empty unless the bar cuts a confidence.
    pub fn reliability(&self) -> Vec<ReliabilityBin> {
        if self.cut != Cut::Confidence {
            return Vec::new();
        }
        (0..100).step_by(5).filter_map(|first| self.reliability_bin(first)).collect()
    }

    /// The bin that starts at `first` hundredths. The last bin also holds a confidence of exactly 1.
    fn reliability_bin(&self, first: u32) -> Option<ReliabilityBin> {
        let mut labelled = 0;
        let mut benign = 0;
        let mut claimed = 0.0;
        let end = if first == 95 { 101 } else { first + 5 };
        for point in first..end {
            let [real_here, benign_here, _] = self.between(Floor::Off, hundredths(point), hundredths(point + 1));
            labelled += real_here + benign_here;
            benign += benign_here;
            claimed += (real_here + benign_here) as f64 * hundredths(point);
        }
        (labelled > 0).then(|| ReliabilityBin {
            low: hundredths(first),
            high: hundredths(first + 5),
            claimed: claimed / labelled as f64,
            labelled,
            right: benign as f64 / labelled as f64,
        })
    }
}

fn hundredths(count: u32) -> f64 {
    f64::from(count) / 100.0
}
