//! What values say about how their whole column is written, and what stays in doubt.

use color_eyre::eyre::Result;

use super::times::TimeClues;
use super::{DateOrder, Mapping, MappingQuestion, Source};
use crate::queue::{DecimalMark, Records, Role, Roles};

/// A clue's place is a row of its table, and a record id once it has been absorbed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clues {
    pub time: TimeClues,
    pub decimal: DecimalClues,
    /// A confidence strictly between 0 and 1.
    pub fraction: Option<(usize, f64)>,
    /// A confidence over 1, or with a percent sign.
    pub percentage: Option<(usize, f64)>,
    pub score_with_percent_sign: Option<(usize, ())>,
    pub bare_score_over_one: Option<(usize, ())>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct DecimalClues {
    /// Some number can only be read with this decimal mark.
    pub point: bool,
    pub comma: bool,
    /// Such as `1,234`.
    pub doubtful_comma: Option<(usize, Role)>,
    /// Such as `1.234`, which is in doubt only beside decimal commas.
    pub doubtful_point: Option<(usize, Role)>,
}

impl Clues {
    pub fn absorb(&mut self, other: Clues, id_of: impl Fn(usize) -> usize) {
        fn first<T>(own: &mut Option<(usize, T)>, other: Option<(usize, T)>, id_of: impl Fn(usize) -> usize) {
            *own = own.take().or(other.map(|(row, clue)| (id_of(row), clue)));
        }
        first(&mut self.fraction, other.fraction, &id_of);
        first(&mut self.percentage, other.percentage, &id_of);
        first(&mut self.score_with_percent_sign, other.score_with_percent_sign, &id_of);
        first(&mut self.bare_score_over_one, other.bare_score_over_one, &id_of);
        first(&mut self.decimal.doubtful_comma, other.decimal.doubtful_comma, &id_of);
        first(&mut self.decimal.doubtful_point, other.decimal.doubtful_point, &id_of);
        self.decimal.point |= other.decimal.point;
        self.decimal.comma |= other.decimal.comma;
        self.time.zoneless |= other.time.zoneless;
        self.time.day_first |= other.time.day_first;
        self.time.month_first |= other.time.month_first;
    }

    /// Takes what the clues settle, and `declared` leaves open, into `mapping`. True when that changed it.
    pub fn settle(&self, mapping: &mut Mapping, declared: &Mapping, source: &Source) -> Result<bool> {
        let before = (mapping.scale, mapping.date_order, mapping.decimal);
        match (declared.decimal.or(mapping.decimal), self.decimal.point, self.decimal.comma) {
            (None, false, true) => mapping.decimal = Some(DecimalMark::Comma),
            (None, true, false) if self.decimal.doubtful_comma.is_some() => mapping.decimal = Some(DecimalMark::Point),
            _ => {}
        }
        if before.2 != mapping.decimal {
            return Ok(true);
        }
        match (declared.scale, self.fraction, self.percentage) {
            (None, Some(fraction), Some(percentage)) => {
                let records = source.fetch(&[fraction.0, percentage.0])?;
                return Err(MappingQuestion::Scale.ask(format!(
                    "the confidence mixes two scales: {} has {}, a fraction, and {} has {}, a percentage; \
                     say which is meant with --scale 1 or --scale 100",
                    records[0].place, fraction.1, records[1].place, percentage.1
                )));
            }
            (None, None, Some(_)) => mapping.scale = Some(100),
            _ => {}
        }
        match (declared.date_order, self.time.day_first, self.time.month_first) {
            (None, true, true) => {
                let message = "some times put the day first and others the month; \
                               say which is meant with --date-order dmy or mdy";
                return Err(MappingQuestion::DateOrder.ask(message.to_owned()));
            }
            (None, true, false) => mapping.date_order = Some(DateOrder::Dmy),
            (None, false, true) => mapping.date_order = Some(DateOrder::Mdy),
            _ => {}
        }
        Ok(before != (mapping.scale, mapping.date_order, mapping.decimal))
    }

    /// Refuses a number such as `1,234` when the others show neither decimal mark, or both.
    pub fn check_decimal_mark(&self, source: &Source, roles: &Roles) -> Result<()> {
        let DecimalClues { point, comma, doubtful_comma, doubtful_point } = self.decimal;
        let doubt = doubtful_comma.or(doubtful_point.filter(|_| comma)).filter(|_| point == comma);
        doubt.map_or(Ok(()), |doubt| ask_decimal_mark(doubt, source, roles))
    }
}

/// Always fails.
pub fn ask_decimal_mark((id, role): (usize, Role), source: &Source, roles: &Roles) -> Result<()> {
    let record = source.fetch(&[id])?.remove(0);
    let field = roles.get(&role).cloned().unwrap_or_default();
    Err(MappingQuestion::DecimalMark(role).ask(format!(
        "{}: '{}' in '{field}' may have a decimal mark or a thousands mark; say which mark starts the decimals \
         with --decimal point or --decimal comma",
        record.place,
        record.text(&field).unwrap_or_default()
    )))
}
