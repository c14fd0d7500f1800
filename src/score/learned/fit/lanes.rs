//! Four fits side by side. Every number of the solver has a lane for each, so one pass over the rows serves all the folds.

pub(crate) const LANES: usize = 4;

/// A number for each fit. A comparison gives the same type, with all bits set in the lanes where it holds.
pub(crate) type Lanes = wide::f32x4;

/// The lane that does not fit to a row, and is judged by it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct HeldOutBy(u8);

impl HeldOutBy {
    pub(crate) const NONE: HeldOutBy = HeldOutBy(LANES as u8);

    pub(crate) fn lane(lane: usize) -> HeldOutBy {
        HeldOutBy(lane as u8)
    }

    /// One in each lane that fits to the row, and zero in the lane that does not.
    #[inline]
    pub(crate) fn fitting(self) -> Lanes {
        const FITTING: [[f32; LANES]; LANES + 1] =
            [[0., 1., 1., 1.], [1., 0., 1., 1.], [1., 1., 0., 1.], [1., 1., 1., 0.], [1.; LANES]];
        Lanes::from_array(FITTING[usize::from(self.0)])
    }
}

/// The loss and the chance of being real, at each of four log-odds. `real` is one or zero.
#[inline(always)]
pub(crate) fn losses_and_chances(log_odds: Lanes, real: Lanes) -> (Lanes, Lanes) {
    // Beyond this the lesser odds would be too small for the processor to work with at full speed.
    const FURTHEST: f32 = 30.0;
    let lesser = (-log_odds.abs().fast_min(Lanes::splat(FURTHEST))).exp();
    let losses = (Lanes::ONE + lesser).ln() + log_odds.fast_max(Lanes::ZERO) - real * log_odds;
    (losses, log_odds.simd_gt(Lanes::ZERO).select(Lanes::ONE, lesser) / (Lanes::ONE + lesser))
}

/// The chance that goes with one log-odds.
#[inline]
pub(crate) fn chance_at(log_odds: f64) -> f64 {
    let lesser = (-log_odds.abs()).exp();
    (if log_odds > 0.0 { 1.0 } else { lesser }) / (1.0 + lesser)
}

/// The numbers of one lane.
pub(crate) fn in_lane(values: &[Lanes], lane: usize) -> Vec<f64> {
    values.iter().map(|value| f64::from(value.as_array()[lane])).collect()
}

pub(crate) fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    // Two sums, so that each addition need not wait for the one before.
    let (a, a_rest) = a.as_chunks::<2>();
    let (b, b_rest) = b.as_chunks::<2>();
    let mut sums = [Lanes::ZERO; 2];
    for (a, b) in a.iter().zip(b) {
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1]];
    }
    a_rest.iter().zip(b_rest).fold(sums[0] + sums[1], |sum, (&a, &b)| sum + a * b)
}

pub(crate) fn add_scaled(sum: &mut [Lanes], scale: Lanes, more: &[Lanes]) {
    for (sum, &more) in sum.iter_mut().zip(more) {
        *sum += scale * more;
    }
}
