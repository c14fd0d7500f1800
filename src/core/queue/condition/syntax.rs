//! A condition as it was parsed: comparisons, and the logic between them.

use std::ops::Range;

use crate::queue::{Role, Scale};

/// A parsed condition. It keeps its text, which is what a policy file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    text: String,
    fields: Vec<String>,
    comparisons: Vec<FieldTest>,
    root: Logic,
    /// The condition was saved under the first version of the language, and matches only where both readings agree.
    is_first_version: bool,
}

/// How a condition's comparisons are joined.
#[derive(Clone, Debug, PartialEq)]
pub enum Logic {
    /// An index into the comparisons.
    Compare(usize),
    Not(Box<Logic>),
    All(Vec<Logic>),
    Any(Vec<Logic>),
}

/// One comparison of a field with written values.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldTest {
    /// An index into [`Condition::fields`].
    pub field: usize,
    pub operator: Operator,
    /// The comparison holds when it holds for any of these values: `in` is `==` with several.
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

/// A value as it stands in a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    /// What the value is by the plain reading.
    pub value: Constant,
    /// The value as it was typed, without its quotes.
    pub written: String,
    pub(crate) quoting: Quoting,
    /// Where the value stands in the condition's text.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    Bare,
    Straight,
    /// The quotes of a word processor.
    Curly,
    /// After `exactly`, which makes the value text with no wildcard, range or date in it.
    Exactly,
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

impl Literal {
    /// For a comparison that has no written value, such as a bare field name. `place` is where one would stand.
    pub fn implied(value: Constant, place: usize) -> Literal {
        Literal { written: value.to_string(), value, quoting: Quoting::Bare, span: place..place }
    }
}

impl Constant {
    pub fn text(text: &str) -> Constant {
        Constant::Text(text.chars().flat_map(char::to_lowercase).collect())
    }
}

impl Operator {
    /// Whether the operator asks which of two values is the greater.
    pub fn orders(self) -> bool {
        matches!(self, Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual)
    }
}

impl Condition {
    pub(super) fn new(text: &str, fields: Vec<String>, comparisons: Vec<FieldTest>, root: Logic) -> Condition {
        Condition { text: text.to_owned(), fields, comparisons, root, is_first_version: false }
    }

    /// The same text in a policy that was saved under the first version of the language.
    ///
    /// That version took curly quotes as part of the value. It also wrote quoted values itself, so a condition that
    /// `closes` keeps a quoted value which `is_refused` today, as the text that it always was.
    pub(super) fn in_first_version(
        mut self,
        closes: bool,
        is_refused: impl Fn(&Literal, Operator) -> bool,
    ) -> Condition {
        for comparison in &mut self.comparisons {
            let operator = comparison.operator;
            for literal in &mut comparison.values {
                match literal.quoting {
                    Quoting::Curly => literal.value = Constant::text(&self.text[literal.span.clone()]),
                    Quoting::Straight if closes && !operator.orders() && is_refused(literal, operator) => {
                        literal.quoting = Quoting::Exactly;
                    }
                    _ => {}
                }
            }
        }
        Condition { is_first_version: true, ..self }
    }

    pub fn is_first_version(&self) -> bool {
        self.is_first_version
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The distinct fields that the condition reads.
    pub fn fields(&self) -> &[String] {
        &self.fields
    }

    pub fn logic(&self) -> &Logic {
        &self.root
    }

    pub fn comparisons(&self) -> &[FieldTest] {
        &self.comparisons
    }

    /// For callers that give words a meaning of their own.
    pub fn comparisons_mut(&mut self) -> &mut [FieldTest] {
        &mut self.comparisons
    }

    /// The condition with each word that `severity` is compared with replaced by its place on the scale.
    pub fn on_scale(&self, scale: &Scale) -> Result<Condition, String> {
        let mut condition = self.clone();
        for test in &mut condition.comparisons {
            if test.operator == Operator::Present || self.fields[test.field].parse() != Ok(Role::Severity) {
                continue;
            }
            for literal in &mut test.values {
                let word = literal.value.to_string();
                let level =
                    scale.find(&word).ok_or_else(|| format!("'{word}' is not one of {}", scale.names().join(", ")))?;
                literal.value = Constant::Number(level.0.into());
            }
        }
        Ok(condition)
    }
}

impl serde::Serialize for Condition {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
