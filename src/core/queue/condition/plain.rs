//! The plain reading of a condition, in which every value is one number, one flag or one text as written.
//!
//! Models and mappings use this reading, since they judge every item and mostly compare signals. Exceptions that were
//! saved under the first version of the language are held to it too, so that they never start to close more.

use std::cmp::Ordering;

use super::list::NESTED_STARTS;
use super::outcome::any_holds;
use super::{Condition, Constant, FieldTest, Operator};
use crate::queue::identity::canonical;
use crate::queue::{Cell, Kind, Reading};

impl Condition {
    /// What a field must be readable as. Text when it is compared with values of several kinds.
    pub fn kind_of(&self, field: usize) -> Kind {
        let tests = self.comparisons().iter().filter(|test| test.field == field && test.operator != Operator::Present);
        let kinds = tests.flat_map(|test| &test.values).map(|literal| match literal.value {
            Constant::Number(_) => Kind::Number,
            Constant::Flag(_) => Kind::Flag,
            Constant::Text(_) => Kind::Text,
        });
        kinds.reduce(|a, b| if a == b { a } else { Kind::Text }).unwrap_or(Kind::Text)
    }

    /// Whether the condition holds. `cell` gives the value of a field, by its index in [`Condition::fields`]. A
    /// comparison with a missing value is false.
    #[inline]
    pub fn holds<'a>(&self, cell: &impl Fn(usize) -> Cell<'a>) -> bool {
        self.logic().holds(&mut |index| {
            let comparison = &self.comparisons()[index];
            comparison.holds(cell(comparison.field))
        })
    }
}

impl FieldTest {
    #[inline]
    pub fn holds(&self, cell: Cell) -> bool {
        self.values.iter().any(|literal| self.operator.holds(cell, &literal.value))
    }

    /// Whether the comparison holds. `None` when a missing or unreadable value leaves the answer open.
    pub fn judge(&self, cell: Cell) -> Option<bool> {
        let constants = self.values.iter().map(|literal| &literal.value);
        any_holds(constants.map(|constant| self.can_read(cell, constant).then(|| self.operator.holds(cell, constant))))
    }

    fn can_read(&self, cell: Cell, constant: &Constant) -> bool {
        match constant {
            _ if self.operator == Operator::Present => true,
            Constant::Number(_) => cell.number().value().is_some(),
            Constant::Flag(_) => cell.flag().value().is_some(),
            Constant::Text(_) => {
                let text = cell.inner_text();
                let is_nested =
                    self.operator != Operator::Contains && NESTED_STARTS.iter().any(|start| text.starts_with(start));
                // A word such as NA is a value where the condition names it.
                canonical(&text).is_some() && !is_nested || Operator::Equal.holds(cell, constant)
            }
        }
    }
}

impl Operator {
    #[inline]
    fn holds(self, cell: Cell, constant: &Constant) -> bool {
        let order = match constant {
            _ if self == Operator::Present => return canonical(&cell.inner_text()).is_some(),
            Constant::Number(number) => cell.number().value().and_then(|value| value.partial_cmp(number)),
            Constant::Flag(flag) => cell.flag().value().map(|value| value.cmp(flag)),
            Constant::Text(_) if cell.is_blank() => None,
            Constant::Text(text) if self == Operator::Contains => {
                return cell.inner_text().to_lowercase().contains(text);
            }
            Constant::Text(text) => Some(cell.inner_text().chars().flat_map(char::to_lowercase).cmp(text.chars())),
        };
        order.is_some_and(|order| self.accepts(order))
    }

    /// Whether the operator holds for a cell that stands in this `order` to the written value.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Operator::Equal | Operator::Contains | Operator::Present => order.is_eq(),
            Operator::NotEqual => order.is_ne(),
            Operator::Less => order.is_lt(),
            Operator::LessOrEqual => order.is_le(),
            Operator::Greater => order.is_gt(),
            Operator::GreaterOrEqual => order.is_ge(),
        }
    }
}

impl Kind {
    /// Whether a cell can be read as this kind.
    #[inline]
    pub fn check(self, cell: Cell) -> Reading<()> {
        fn forget<T>(reading: Reading<T>) -> Reading<()> {
            match reading {
                Reading::Value(_) => Reading::Value(()),
                Reading::Missing => Reading::Missing,
                Reading::Unreadable => Reading::Unreadable,
            }
        }
        match self {
            Kind::Number => forget(cell.number()),
            Kind::Flag => forget(cell.flag()),
            Kind::Text if cell.is_blank() => Reading::Missing,
            Kind::Text if cell.is_unreadable() => Reading::Unreadable,
            Kind::Text => Reading::Value(()),
        }
    }
}
