//! The condition language in SQL.

use eyre::{Result, bail};

use super::dialect::double;
use super::reading::Field;
use super::steps::{Steps, all, any};
use crate::queue::condition::{Condition, Constant, Logic, Operator};

impl Steps {
    /// Never null: a comparison with a missing value is false. `fields` are those that the condition names.
    pub fn holds(&mut self, condition: &Condition, fields: &[Field]) -> Result<String> {
        let mut comparisons = Vec::new();
        for comparison in condition.comparisons() {
            let tests = comparison
                .values
                .iter()
                .map(|literal| self.compare(&fields[comparison.field], comparison.operator, &literal.value));
            let Some(tests) = tests.collect::<Option<Vec<_>>>() else {
                bail!(
                    "'{}' puts text in order, which each engine does in its own way; list the values with `in` instead",
                    condition.text()
                );
            };
            comparisons.push(format!("coalesce({}, FALSE)", any(tests)));
        }
        Ok(logic(condition.logic(), &comparisons))
    }

    fn compare(&mut self, field: &Field, operator: Operator, constant: &Constant) -> Option<String> {
        let sign = match operator {
            Operator::Equal | Operator::Contains => "=",
            Operator::NotEqual => "<>",
            Operator::Less => "<",
            Operator::LessOrEqual => "<=",
            Operator::Greater => ">",
            Operator::GreaterOrEqual => ">=",
        };
        let text = |steps: &Steps, word: &str| steps.lowered(&format!("nullif({}, '')", field.text), &[word]);
        Some(match (constant, operator) {
            (Constant::Number(number), _) => format!("{} {sign} {}", self.number(field), double(*number)),
            (Constant::Flag(flag), _) => format!("{} {sign} {flag}", self.flag(field)),
            (Constant::Text(word), Operator::Contains) => self.dialect.contains(&text(self, word), word),
            (Constant::Text(word), Operator::Equal | Operator::NotEqual) => {
                format!("{} {sign} {}", text(self, word), self.dialect.literal(word))
            }
            (Constant::Text(_), _) => return None,
        })
    }
}

fn logic(tree: &Logic, comparisons: &[String]) -> String {
    match tree {
        Logic::Compare(index) => comparisons[*index].clone(),
        Logic::Not(inner) => format!("(NOT {})", logic(inner, comparisons)),
        Logic::All(parts) => all(parts.iter().map(|part| logic(part, comparisons))),
        Logic::Any(parts) => any(parts.iter().map(|part| logic(part, comparisons))),
    }
}
