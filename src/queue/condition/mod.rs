//! The condition language of filters, checks and guards. A comparison with a missing value is false.

mod bound;
mod parse;

use std::cmp::Ordering;
use std::ops::Range;

use serde::{Deserialize, Deserializer};

pub use self::bound::{Bound, Findings, Source, field_named};
use super::identity::canonical;
use super::{Cell, Kind, Reading, Role, Scale};

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    text: String,
    fields: Vec<String>,
    comparisons: Vec<Comparison>,
    root: Logic,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Logic {
    /// An index into the comparisons.
    Compare(usize),
    Not(Box<Logic>),
    All(Vec<Logic>),
    Any(Vec<Logic>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// An index into [`Condition::fields`].
    pub field: usize,
    pub operator: Operator,
    /// It holds when it holds for any of these: `in` is `==` with several.
    pub values: Vec<Literal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Contains,
    /// The field has a value. Its one literal means nothing.
    Present,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub value: Constant,
    /// Where it stands in the condition's text.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Number(f64),
    Flag(bool),
    /// In lower case, since text compares without regard to case.
    Text(String),
}

impl std::fmt::Display for Constant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Constant::Text(text) => text.fmt(f),
            Constant::Number(number) => number.fmt(f),
            Constant::Flag(flag) => flag.fmt(f),
        }
    }
}

impl Condition {
    /// The condition that each field has its value, quoted where that is needed. `None` when no quotes would do.
    pub fn of_values(values: &[(&str, &str)]) -> Option<Condition> {
        let quoted = |text: &str, quotes: &[char]| {
            let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
                && !["and", "or", "not", ""].contains(&text.to_lowercase().as_str())
                // Long numbers would be rounded into their neighbours.
                && (text.len() < 16 || text.parse::<f64>().is_err());
            if is_plain {
                Some(text.to_owned())
            } else {
                quotes.iter().find(|&&quote| !text.contains(quote)).map(|quote| format!("{quote}{text}{quote}"))
            }
        };
        let test = |(field, value): &(&str, &str)| {
            let field = quoted(field, &['`', '"'])?;
            Some(if value.is_empty() {
                format!("{field} is missing")
            } else {
                format!("{field} == {}", quoted(value, &['\'', '"'])?)
            })
        };
        values.iter().map(test).collect::<Option<Vec<_>>>()?.join(" and ").parse().ok()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The distinct fields that it reads.
    pub fn fields(&self) -> &[String] {
        &self.fields
    }

    pub fn logic(&self) -> &Logic {
        &self.root
    }

    pub fn comparisons(&self) -> &[Comparison] {
        &self.comparisons
    }

    /// For callers that give words a meaning of their own.
    pub fn comparisons_mut(&mut self) -> &mut [Comparison] {
        &mut self.comparisons
    }

    /// With each word that `severity` is compared with replaced by its place on the scale.
    pub fn on_scale(&self, scale: &Scale) -> Result<Condition, String> {
        let mut condition = self.clone();
        let of_severity = |test: &&mut Comparison| {
            test.operator != Operator::Present && self.fields[test.field].parse() == Ok(Role::Severity)
        };
        for literal in condition.comparisons.iter_mut().filter(of_severity).flat_map(|test| &mut test.values) {
            let word = literal.value.to_string();
            let level =
                scale.find(&word).ok_or_else(|| format!("'{word}' is not one of {}", scale.names().join(", ")))?;
            literal.value = Constant::Number(level.0.into());
        }
        Ok(condition)
    }

    /// What a field must be readable as. Text when it is compared with values of several kinds.
    pub fn kind_of(&self, field: usize) -> Kind {
        let values = self
            .comparisons
            .iter()
            .filter(|test| test.field == field && test.operator != Operator::Present)
            .flat_map(|test| &test.values);
        let kinds = values.map(|literal| match literal.value {
            Constant::Number(_) => Kind::Number,
            Constant::Flag(_) => Kind::Flag,
            Constant::Text(_) => Kind::Text,
        });
        kinds.reduce(|a, b| if a == b { a } else { Kind::Text }).unwrap_or(Kind::Text)
    }

    /// `cell` gives the value of a field, by its index in [`Condition::fields`].
    #[inline]
    pub fn holds<'a>(&self, cell: &impl Fn(usize) -> Cell<'a>) -> bool {
        self.evaluate(&self.root, cell)
    }

    fn evaluate<'a>(&self, logic: &Logic, cell: &impl Fn(usize) -> Cell<'a>) -> bool {
        match logic {
            Logic::Compare(index) => {
                let Comparison { field, operator, values } = &self.comparisons[*index];
                let cell = cell(*field);
                values.iter().any(|literal| operator.holds(cell, &literal.value))
            }
            Logic::Not(inner) => !self.evaluate(inner, cell),
            Logic::All(parts) => parts.iter().all(|part| self.evaluate(part, cell)),
            Logic::Any(parts) => parts.iter().any(|part| self.evaluate(part, cell)),
        }
    }
}

/// How a list or an object starts, which is equal to no one word and may yet hold it.
pub const NESTED_STARTS: [&str; 4] = ["[\"", "['", "[{", "{\""];

impl Comparison {
    /// `None` when a missing or unreadable value leaves it open.
    pub fn judge(&self, cell: Cell) -> Option<bool> {
        let one = |constant: &Constant| {
            let is_known = match constant {
                _ if self.operator == Operator::Present => true,
                Constant::Number(_) => cell.number().value().is_some(),
                Constant::Flag(_) => cell.flag().value().is_some(),
                Constant::Text(_) => {
                    let is_nested = self.operator != Operator::Contains
                        && NESTED_STARTS.iter().any(|start| cell.inner_text().starts_with(start));
                    // A word such as NA is a value where the condition names it.
                    canonical(&cell.inner_text()).is_some() && !is_nested || Operator::Equal.holds(cell, constant)
                }
            };
            is_known.then(|| self.operator.holds(cell, constant))
        };
        either(true, self.values.iter().map(|literal| one(&literal.value)))
    }
}

impl Logic {
    /// By the logic of three values, given what each comparison came to.
    pub fn judge(&self, comparisons: &[Option<bool>]) -> Option<bool> {
        match self {
            Logic::Compare(index) => comparisons[*index],
            Logic::Not(inner) => inner.judge(comparisons).map(|holds| !holds),
            Logic::All(parts) => either(false, parts.iter().map(|part| part.judge(comparisons))),
            Logic::Any(parts) => either(true, parts.iter().map(|part| part.judge(comparisons))),
        }
    }
}

/// One part that is `decisive` settles it; else one that is open leaves it open.
fn either(decisive: bool, parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(!decisive);
    for part in parts {
        if part == Some(decisive) {
            return part;
        }
        outcome = outcome.and(part);
    }
    outcome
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

impl serde::Serialize for Condition {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Condition, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    fn holds(text: &str) -> bool {
        let condition: Condition = text.parse().unwrap();
        condition.holds(&|index| match condition.fields()[index].as_str() {
            "n" => Cell::Text("0.5"),
            "host" | "host name" => Cell::Text("Web-01"),
            "ok" => Cell::Text("TRUE"),
            _ => Cell::MISSING,
        })
    }

    #[test]
    fn comparisons_and_logic() {
        for text in [
            "n == 0.5",
            "n = 50%",
            "n<1 and n>=0.5",
            "host == web-01",
            "`host name` in ('db', \"WEB-01\")",
            "host not in [db, mail]",
            "host contains 01",
            "ok",
            "ok == true or n > 1 and n > 2",
            "not (ok == false or n != 0.5)",
        ] {
            assert!(holds(text), "{text}");
        }
        for text in ["n < 0.5", "(ok or n > 1) and n > 2", "not ok", "host > 3"] {
            assert!(!holds(text), "{text}");
        }
    }

    #[test]
    fn a_comparison_with_a_missing_value_is_false() {
        for text in ["gone < 2", "gone != 2", "gone != x", "gone == false", "gone not in [a]", "gone"] {
            assert!(!holds(text), "{text}");
        }
    }

    #[test]
    fn a_missing_value_leaves_a_judgement_open_unless_the_rest_settles_it() {
        let judge = |text: &str, value: &str| {
            let condition: Condition = text.parse().unwrap();
            let cell = |field: usize| Cell::Text(if condition.fields()[field] == "x" { value } else { "1" });
            condition
                .logic()
                .judge(&Vec::from_iter(condition.comparisons().iter().map(|test| test.judge(cell(test.field)))))
        };
        for value in ["", "N/A", "NaN", r#"["a","b"]"#] {
            assert_eq!(["x == a", "not x in [a, b]", "x > 2"].map(|text| judge(text, value)), [None; 3], "{value}");
            assert_eq!(
                ["x == a or y == 1", "x == a and y == 2"].map(|text| judge(text, value)),
                [Some(true), Some(false)]
            );
        }
        assert_eq!(
            [judge("x is present and x == a", ""), judge("x is missing", "null"), judge("x == NA", "na")],
            [Some(false), Some(true), Some(true)]
        );
    }

    #[test]
    fn an_error_says_where_and_what_was_expected() {
        let error = "n >= ".parse::<Condition>().unwrap_err();
        assert!(error.contains("a value") && error.contains("at the end"), "{error}");
        let error = "n > 1 nad ok".parse::<Condition>().unwrap_err();
        assert!(error.contains("nad ok"), "{error}");
        assert!(format!("{}n{}", "(".repeat(500), ")".repeat(500)).parse::<Condition>().is_err());
        assert!(format!("{}n", "not ".repeat(5000)).parse::<Condition>().is_err());
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn damaged_conditions_are_refused_or_usable(text in r#"(a|b\.c|é| |\(|\)|\[|\]|,|'|"|`|<|>|=|!|not |and |or |in |contains |1|%|\PC){0,14}"#) {
            match text.parse::<Condition>() {
                Ok(condition) => {
                    condition.holds(&|index| Cell::Text(&condition.fields()[index]));
                    let mut spans = condition.comparisons().iter().flat_map(|test| &test.values);
                    prop_assert!(spans.all(|literal| text.get(literal.span.clone()).is_some()));
                }
                Err(message) => prop_assert!(message.contains("expected")),
            }
        }
    }
}
