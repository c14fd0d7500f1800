//! A condition joined to the columns that it reads.

use cutline_core::queue::condition::Condition;
use cutline_core::queue::{Cell, FieldColumn, Kind, Reading};
use serde_json::Value;

use super::{Inputs, plain_name};

const SIDES: [(&str, &str); 4] = [("<", "under"), ("<=", "at most"), (">", "over"), (">=", "at least")];

/// A condition on one field with at most this many values is judged once for each, not once an item.
const FEW_VALUES: usize = 24;

/// A check's or a guard's condition, ready to be judged row by row.
pub(crate) struct Binding<'a> {
    condition: &'a Condition,
    /// For each field of the condition: its column, unless the queue lacks the field, and how the field is read.
    columns: Vec<(Option<&'a FieldColumn>, Kind)>,
    /// Each item's code, and the finding for each code.
    by_code: Option<(&'a [u32], Vec<Finding>)>,
}

/// What a condition makes of one row. Checks and guards differ in what they do about a gap, so gaps are kept apart.
#[derive(Clone, Copy)]
pub(crate) struct Finding {
    pub holds: bool,
    pub(crate) any_missing: bool,
    pub any_unreadable: bool,
}

/// A row's cell, which is missing when the whole queue lacks the column.
#[inline]
pub(crate) fn cell(column: Option<&FieldColumn>, row: usize) -> Cell<'_> {
    column.map_or(Cell::MISSING, |column| column.cell(row))
}

impl<'a> Binding<'a> {
    pub(crate) fn new(condition: &'a Condition, inputs: &'a Inputs) -> Binding<'a> {
        let fields = condition.fields().iter().enumerate();
        let columns = fields.map(|(index, field)| (inputs.get(field), condition.kind_of(index))).collect();
        let mut binding = Binding { condition, columns, by_code: None };
        if let [(Some(FieldColumn::Texts { codes, texts }), _)] = *binding.columns
            && texts.len() <= FEW_VALUES
        {
            let findings = texts.iter().map(|text| binding.judge_cells(|_| Cell::Text(text))).collect();
            binding.by_code = Some((codes, findings));
        }
        binding
    }

    #[inline]
    pub(crate) fn judge(&self, row: usize) -> Finding {
        match &self.by_code {
            Some((codes, findings)) => findings[codes[row] as usize],
            None => self.judge_cells(|index| cell(self.columns[index].0, row)),
        }
    }

    #[inline]
    fn judge_cells<'c>(&self, cell: impl Fn(usize) -> Cell<'c>) -> Finding {
        let mut finding = Finding { holds: self.condition.holds(&cell), any_missing: false, any_unreadable: false };
        for (index, (_, kind)) in self.columns.iter().enumerate() {
            let reading = kind.check(cell(index));
            finding.any_missing |= reading == Reading::Missing;
            finding.any_unreadable |= reading == Reading::Unreadable;
        }
        finding
    }

    /// Such as `sources is unreadable`, for a row whose finding shows a gap.
    pub(crate) fn gap(&self, row: usize) -> String {
        let fields = self.condition.fields();
        if let Some(index) = self.first_field_in_state(Reading::Unreadable, row) {
            return format!("{} is unreadable", fields[index]);
        }
        let index = self.first_field_in_state(Reading::Missing, row).unwrap_or(0);
        format!("{} is missing", fields[index])
    }

    fn first_field_in_state(&self, state: Reading<()>, row: usize) -> Option<usize> {
        self.columns.iter().position(|&(column, kind)| kind.check(cell(column, row)) == state)
    }

    /// Each field of the condition, with the row's value as the condition read it.
    pub(crate) fn values(&self, row: usize) -> impl Iterator<Item = (&String, Value)> {
        let values = self.columns.iter().map(move |&(column, kind)| as_json(cell(column, row), kind));
        self.condition.fields().iter().zip(values)
    }

    /// The condition as it held, for a reader. A single comparison is put into words, as in `sources is 1, under 2`.
    pub(crate) fn held(&self, row: usize) -> String {
        let fields = self.condition.fields();
        let text = self.condition.text();
        let ([(column, kind)], Some(test)) =
            (self.columns.as_slice(), fields.first().and_then(|own| text.strip_prefix(own)))
        else {
            return self.describe(row);
        };
        let field = plain_name(&fields[0]);
        if *kind == Kind::Flag {
            return format!("{field} is {}", cell(*column, row).flag().value().unwrap_or(false));
        }
        let mut words = test.split_whitespace();
        let side = words.next().and_then(|sign| SIDES.iter().find(|(own, _)| *own == sign));
        match (side, words.next(), words.next()) {
            (Some((_, side)), Some(limit), None) => format!("{field} is {}, {side} {limit}", cell(*column, row).text()),
            _ => self.describe(row),
        }
    }

    /// Such as `sources < 2: it is 1`.
    pub(crate) fn describe(&self, row: usize) -> String {
        match self.columns.as_slice() {
            [(_, Kind::Flag)] => self.condition.text().to_owned(),
            [(column, _)] => format!("{}: it is {}", self.condition.text(), cell(*column, row).text()),
            _ => {
                let values: Vec<String> =
                    self.values(row).map(|(field, value)| format!("{field} is {value}")).collect();
                format!("{}: {}", self.condition.text(), values.join(", "))
            }
        }
    }
}

fn as_json(cell: Cell, kind: Kind) -> Value {
    match kind {
        Kind::Number => cell.number().value().into(),
        Kind::Flag => cell.flag().value().unwrap_or(false).into(),
        Kind::Text => Some(cell.text()).filter(|text| !text.is_empty()).into(),
    }
}
