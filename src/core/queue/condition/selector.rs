//! A condition for records that are in no queue, such as the closures of a store.

use jiff::tz::TimeZone;

use super::subject::{FieldMeaning, Notation};
use super::{Condition, Matcher};
use crate::queue::{Cell, Role, Scale};

/// A condition that is ready to judge texts, with no queue to check its names against.
#[derive(Clone, Debug)]
pub struct Selector {
    pub condition: Condition,
    /// A matcher for each comparison. A severity has none, since each record has a scale of its own.
    matchers: Vec<Option<Matcher>>,
}

impl Selector {
    pub fn new(condition: Condition, zone: &TimeZone) -> Result<Selector, String> {
        let notation = Notation::in_zone(zone);
        let mut matchers = Vec::new();
        for comparison in condition.comparisons() {
            let field = &condition.fields()[comparison.field];
            matchers.push(match field.parse() {
                Ok(Role::Severity) => None,
                _ => Some(Matcher::new(comparison, FieldMeaning::of(field), &notation)?),
            });
        }
        Ok(Selector { condition, matchers })
    }

    /// Whether a record meets the condition. `texts` has a value for each of the condition's fields, and a severity's
    /// value is its place on `scale`.
    pub fn selects(&self, texts: &[String], scale: &Scale) -> bool {
        // A severity that is not on this record's scale is not the record's.
        let Ok(condition) = self.condition.on_scale(scale) else { return false };
        condition.logic().holds(&mut |index| {
            let comparison = &condition.comparisons()[index];
            let cell = Cell::Text(&texts[comparison.field]);
            match &self.matchers[index] {
                Some(matcher) => matcher.selects(matcher.judge(cell)),
                None => comparison.holds(cell),
            }
        })
    }
}
