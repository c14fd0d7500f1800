//! How far the rows that share a value are wrong in the same direction. This finds the fields and the pairs that are worth
//! a place in a fit, without fitting them.

/// An agreement is clear at this many standard deviations over chance. A term under it would save little of the loss:
/// about half this number's square, where the whole loss is hundreds.
const CLEAR: f64 = 3.0;

/// What a fit makes of one row.
pub(crate) struct Residual {
    pub row: usize,
    /// The label less the chance.
    error: f64,
    curvature: f64,
}

impl Residual {
    /// `count` is how many items the row stands for.
    pub(crate) fn new(row: usize, is_real: bool, chance: f64, count: f64) -> Residual {
        Residual { row, error: count * (f64::from(is_real) - chance), curvature: count * chance * (1.0 - chance) }
    }

    #[inline]
    pub(crate) fn sums(&self) -> ResidualSums {
        let square = self.error * self.error;
        ResidualSums { errors: self.error, squares: square, fourth_powers: square * square, curvature: self.curvature }
    }
}

/// Sums over the rows that share a value.
#[derive(Clone, Copy, Default)]
pub(crate) struct ResidualSums {
    errors: f64,
    squares: f64,
    fourth_powers: f64,
    curvature: f64,
}

impl ResidualSums {
    #[inline]
    pub(crate) fn add(&mut self, more: &ResidualSums) {
        self.errors += more.errors;
        self.squares += more.squares;
        self.fourth_powers += more.fourth_powers;
        self.curvature += more.curvature;
    }
}

/// A row's agreement with itself is left out, so that many rare values earn nothing by chance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Agreement {
    pub amount: f64,
    /// The variance of the amount, if the values say nothing about the labels.
    chance_variance: f64,
}

impl Agreement {
    /// Adds the agreement among the rows of one value.
    #[inline]
    pub(crate) fn add(&mut self, sums: ResidualSums) {
        let weight = 1.0 / (sums.curvature + 1.0);
        self.amount += (sums.errors * sums.errors - sums.squares) * weight;
        self.chance_variance += 2.0 * (sums.squares * sums.squares - sums.fourth_powers) * weight * weight;
    }

    /// Whether chance would rarely give so much, even to the best of `tries` unrelated terms.
    pub(crate) fn is_clear(&self, tries: usize) -> bool {
        self.amount > (CLEAR + (tries as f64).ln()) * self.chance_variance.max(0.0).sqrt()
    }
}
