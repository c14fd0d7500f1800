//! What values say about how their whole column is written, and what stays in doubt.

use cutline_core::mapping::Mapping;
use cutline_core::queue::times::TimeNotation;
use cutline_core::queue::{Cell, DecimalMark, Role};

/// A value's place is a row of its table, and a record id once it has been absorbed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Notation {
    pub time: TimeNotation,
    pub decimal: DecimalNotation,
    /// A confidence strictly between 0 and 1.
    pub fraction: Option<(usize, f64)>,
    /// A confidence over 1, or with a percent sign.
    pub(crate) percentage: Option<(usize, f64)>,
    /// A confidence of 1 or more with no percent sign, whose scale only the others can tell.
    pub(crate) bare_confidence_from_one: bool,
    pub(crate) score_with_percent_sign: Option<(usize, ())>,
    pub(crate) bare_score_over_one: Option<(usize, ())>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DecimalNotation {
    /// Some number can only be read with this decimal mark.
    pub point: bool,
    pub comma: bool,
    /// Such as `1,234`.
    pub(crate) doubtful_comma: Option<(usize, Role)>,
    /// Such as `1.234`, which is in doubt only beside decimal commas.
    pub(crate) doubtful_point: Option<(usize, Role)>,
}

impl DecimalNotation {
    /// Notes what a value shows, and gives the number that it is with a decimal point and with a decimal comma.
    pub(crate) fn observe(&mut self, cell: Cell, place: (usize, Role)) -> [Option<f64>; 2] {
        let readings = [DecimalMark::Point, DecimalMark::Comma].map(|mark| cell.number_with(mark));
        match readings {
            [Some(_), None] => self.point = true,
            [None, Some(_)] => self.comma = true,
            [point, comma] if point == comma => {}
            _ if cell.text().contains(',') => _ = self.doubtful_comma.get_or_insert(place),
            _ => _ = self.doubtful_point.get_or_insert(place),
        }
        readings
    }

    /// A number such as `1,234`, when the others show neither decimal mark, or both.
    pub(crate) fn doubt(&self) -> Option<(usize, Role)> {
        self.doubtful_comma.or(self.doubtful_point.filter(|_| self.comma)).filter(|_| self.point == self.comma)
    }
}

impl Notation {
    pub(crate) fn absorb(&mut self, other: Notation, id_of: impl Fn(usize) -> usize) {
        fn first<T>(own: &mut Option<(usize, T)>, other: Option<(usize, T)>, id_of: impl Fn(usize) -> usize) {
            *own = own.take().or(other.map(|(row, value)| (id_of(row), value)));
        }
        first(&mut self.fraction, other.fraction, &id_of);
        first(&mut self.percentage, other.percentage, &id_of);
        first(&mut self.score_with_percent_sign, other.score_with_percent_sign, &id_of);
        first(&mut self.bare_score_over_one, other.bare_score_over_one, &id_of);
        first(&mut self.decimal.doubtful_comma, other.decimal.doubtful_comma, &id_of);
        first(&mut self.decimal.doubtful_point, other.decimal.doubtful_point, &id_of);
        self.bare_confidence_from_one |= other.bare_confidence_from_one;
        self.decimal.point |= other.decimal.point;
        self.decimal.comma |= other.decimal.comma;
        self.time.serial |= other.time.serial;
        self.time.zoneless |= other.time.zoneless;
        self.time.day_first |= other.time.day_first;
        self.time.month_first |= other.time.month_first;
    }

    /// Takes what the values show, and `mapping` leaves open, into it. True when that changed it.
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
        mapping.scale = mapping.scale.or((self.fraction.is_none() && self.percentage.is_some()).then_some(100));
        mapping.date_order = mapping.date_order.or(self.time.order());
        before != (mapping.scale, mapping.date_order)
    }
}
