//! The plain reading of conditions in SQL, which models and mappings have.

use cutline_core::queue::condition::list::NESTED_STARTS;
use cutline_core::queue::condition::{Condition, Constant, FieldTest, Literal, Logic, Operator};
use eyre::{Result, bail};

use super::dialect::double;
use super::reading::Field;
use super::steps::{Steps, all, any};

impl Steps {
    /// Never null: a comparison with a missing value is false. `fields` are those that the condition names.
    pub(crate) fn holds(&mut self, condition: &Condition, fields: &[Field]) -> Result<String> {
        let mut comparisons = Vec::new();
        for comparison in condition.comparisons() {
            let field = &fields[comparison.field];
            let tests = comparison
                .values
                .iter()
                .map(|literal| self.compare(condition, field, comparison.operator, &literal.value));
            comparisons.push(format!("coalesce({}, FALSE)", any(tests.collect::<Result<Vec<_>>>()?)));
        }
        Ok(logic(condition.logic(), &comparisons))
    }

    /// One comparison. Null when a missing or unreadable value leaves the answer open, as [`FieldTest::judge`] has it.
    pub(crate) fn judge(&mut self, condition: &Condition, comparison: &FieldTest, field: &Field) -> Result<String> {
        let mut tests = Vec::new();
        for Literal { value, .. } in &comparison.values {
            let test = self.compare(condition, field, comparison.operator, value)?;
            tests.push(match value {
                Constant::Text(_) if comparison.operator != Operator::Present => {
                    let starts = NESTED_STARTS.into_iter().filter(|_| comparison.operator != Operator::Contains);
                    let plain =
                        starts.map(|start| format!("left({}, 2) <> {}", field.text, self.dialect.literal(start)));
                    let plain: Vec<String> = plain.collect();
                    let is_known = all([self.is_present(field)].into_iter().chain(plain));
                    let is_named = self.compare(condition, field, Operator::Equal, value)?;
                    format!("CASE WHEN {is_known} OR {is_named} THEN {test} END")
                }
                _ => test,
            });
        }
        Ok(self.define(&format!("{}_test", field.hint), any(tests)))
    }

    fn is_present(&mut self, field: &Field) -> String {
        format!("(NOT {} AND {} <> 'nan')", self.is_absent(field), self.lowered(&field.text, &["nan"]))
    }

    /// The field's text in the case in which it is compared with `word`. Null for a blank.
    fn lowered_for(&self, field: &Field, word: &str) -> String {
        self.lowered(&format!("nullif({}, '')", field.text), &[word])
    }

    fn compare(
        &mut self,
        condition: &Condition,
        field: &Field,
        operator: Operator,
        constant: &Constant,
    ) -> Result<String> {
        let sign = sign(operator);
        Ok(match (constant, operator) {
            (_, Operator::Present) => self.is_present(field),
            (Constant::Number(number), _) => format!("{} {sign} {}", self.number(field), double(*number)),
            (Constant::Flag(flag), _) => format!("{} {sign} {flag}", self.flag(field)),
            (Constant::Text(word), Operator::Contains) => self.dialect.contains(&self.lowered_for(field, word), word),
            (Constant::Text(word), Operator::Equal | Operator::NotEqual) => {
                format!("{} {sign} {}", self.lowered_for(field, word), self.dialect.literal(word))
            }
            (Constant::Text(_), _) => bail!(
                "'{}' puts text in order, which each engine does in its own way; list the values with `in` instead",
                condition.text()
            ),
        })
    }
}

pub(crate) fn sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Equal | Operator::Contains | Operator::Present => "=",
        Operator::NotEqual => "<>",
        Operator::Less => "<",
        Operator::LessOrEqual => "<=",
        Operator::Greater => ">",
        Operator::GreaterOrEqual => ">=",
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
