//! What values say about how their whole column is written, and what stays in doubt.

use cutline_core::mapping::Mapping;
use cutline_core::queue::times::TimeNotation;
use cutline_core::queue::{Cell, DecimalMark, Role};

/// The signs of how a file writes its numbers and times. Each example comes with its place: a row of its table at
/// first, and a record id once [`Notation::absorb`] has taken it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Notation {
    pub time: TimeNotation,
    pub decimal: DecimalNotation,
    /// A confidence strictly between 0 and 1.
    pub fraction: Option<(usize, f64)>,
    /// A confidence over 1, or with a percent sign.
    pub(crate) percentage: Option<(usize, f64)>,
    /// Whether some confidence is 1 or more with no percent sign. Only other confidences can tell its scale.
    pub(crate) bare_confidence_from_one: bool,
    /// A score such as `90%`, which reads as 0.9 and so cannot stand beside a bare score over 1.
    pub(crate) score_with_percent_sign: Option<(usize, ())>,
    pub(crate) bare_score_over_one: Option<(usize, ())>,
}

/// The signs of which decimal mark a file uses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DecimalNotation {
    /// Some number can only be read with a decimal point.
    pub point: bool,
    /// Some number can only be read with a decimal comma.
    pub comma: bool,
    /// The first number such as `1,234`, whose comma may start the decimals or group the thousands.
    pub(crate) doubtful_comma: Option<(usize, Role)>,
    /// The first number such as `1.234`, which is in doubt only beside decimal commas.
    pub(crate) doubtful_point: Option<(usize, Role)>,
}

impl DecimalNotation {
    /// Notes what a value shows. Returns the value as read with a decimal point, and as read with a decimal comma.
    pub(crate) fn observe(&mut self, cell: Cell, place: (usize, Role)) -> [Option<f64>; 2] {
        let readings = [cell.number_with(DecimalMark::Point), cell.number_with(DecimalMark::Comma)];
        match readings {
            [Some(_), None] => self.point = true,
            [None, Some(_)] => self.comma = true,
            [point, comma] if point == comma => {}
            _ if cell.text().contains(',') => _ = self.doubtful_comma.get_or_insert(place),
            _ => _ = self.doubtful_point.get_or_insert(place),
        }
        readings
    }

    /// The place of a number such as `1,234`, when the other numbers show neither decimal mark, or both.
    pub(crate) fn doubt(&self) -> Option<(usize, Role)> {
        if self.point != self.comma {
            return None;
        }
        self.doubtful_comma.or(self.doubtful_point.filter(|_| self.comma))
    }
}

impl Notation {
    /// Adds what a later table showed. `id_of` turns that table's rows into record ids.
    pub(crate) fn absorb(&mut self, other: Notation, id_of: &dyn Fn(usize) -> usize) {
        keep_first(&mut self.fraction, other.fraction, id_of);
        keep_first(&mut self.percentage, other.percentage, id_of);
        keep_first(&mut self.score_with_percent_sign, other.score_with_percent_sign, id_of);
        keep_first(&mut self.bare_score_over_one, other.bare_score_over_one, id_of);
        keep_first(&mut self.decimal.doubtful_comma, other.decimal.doubtful_comma, id_of);
        keep_first(&mut self.decimal.doubtful_point, other.decimal.doubtful_point, id_of);
        self.bare_confidence_from_one |= other.bare_confidence_from_one;
        self.decimal.point |= other.decimal.point;
        self.decimal.comma |= other.decimal.comma;
        self.time.serial |= other.time.serial;
        self.time.zoneless |= other.time.zoneless;
        self.time.day_first |= other.time.day_first;
        self.time.month_first |= other.time.month_first;
    }

    /// Writes into `mapping` what the values show and the mapping leaves open. True when the mapping changed.
    pub(crate) fn settle(&self, mapping: &mut Mapping) -> bool {
        let decimal = match (self.decimal.point, self.decimal.comma) {
            (false, true) => Some(DecimalMark::Comma),
            (true, false) if self.decimal.doubtful_comma.is_some() => Some(DecimalMark::Point),
            _ => None,
        };
        // The mark comes first, since it changes what the other numbers are.
        if mapping.decimal.is_none() && decimal.is_some() {
            mapping.decimal = decimal;
            return true;
        }
        let before = (mapping.scale, mapping.date_order);
        if mapping.scale.is_none() && self.fraction.is_none() && self.percentage.is_some() {
            mapping.scale = Some(100);
        }
        mapping.date_order = mapping.date_order.or(self.time.order());
        before != (mapping.scale, mapping.date_order)
    }
}

/// Takes the `later` example only when there is no example yet.
fn keep_first<T>(own: &mut Option<(usize, T)>, later: Option<(usize, T)>, id_of: &dyn Fn(usize) -> usize) {
    if own.is_none() {
        *own = later.map(|(row, value)| (id_of(row), value));
    }
}
