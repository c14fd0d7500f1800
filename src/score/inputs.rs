//! The columns that a scorecard reads.

use std::sync::Arc;

use cutline_core::queue::{FieldColumn, Kind, Queue, same_name};
use eyre::Result;

use super::Scorecard;

/// Columns by name. An input that the whole queue lacks has no column.
#[derive(Clone, Default)]
pub struct Inputs(Vec<(String, Arc<FieldColumn>)>);

impl Inputs {
    /// Adds, from the queue's fields, every input of the card that is not here yet. So a model derives its
    /// own signals first, and the user's checks and guards can still read any field.
    pub fn fill(mut self, card: &Scorecard, queue: &Queue) -> Result<Inputs> {
        let needed: Vec<(String, Kind)> =
            card.inputs().into_iter().filter(|(name, _)| self.get(name).is_none()).collect();
        let wanted: Vec<_> = needed.iter().map(|(name, kind)| (card.fields_of(name), *kind)).collect();
        let columns = queue.columns(&wanted)?;
        let fields = queue.source.fields();
        for (((name, _), (choices, _)), column) in needed.into_iter().zip(wanted).zip(columns) {
            if choices.iter().any(|choice| fields.iter().any(|field| same_name(field, choice))) {
                self.insert(&name, column);
            }
        }
        Ok(self)
    }

    /// Adds a column, in place of any that has this name.
    pub fn insert(&mut self, name: &str, column: FieldColumn) {
        self.0.retain(|(known, _)| !same_name(known, name));
        self.0.push((name.to_owned(), Arc::new(column)));
    }

    pub fn get(&self, name: &str) -> Option<&FieldColumn> {
        self.0.iter().find(|(known, _)| same_name(known, name)).map(|(_, column)| &**column)
    }

    /// Whether the whole queue lacks one of these inputs.
    pub(crate) fn lacks_any(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.get(name).is_none())
    }

    /// A sentence for each thing that the card reads and the whole queue lacks.
    pub fn notes(&self, card: &Scorecard) -> Vec<String> {
        let mut notes = Vec::new();
        let without_default = card.signals.iter().filter(|signal| signal.default.is_none());
        let needed = without_default.map(|signal| signal.input());
        let lacking: Vec<&str> = needed.filter(|input| self.get(input).is_none()).collect();
        if !lacking.is_empty() {
            notes.push(format!(
                "The {} model needs {}, which no item has, so all are unscored and escalate. If the fields have \
                 other names, give them under [fields] in a model file.",
                card.name,
                lacking.join(", ")
            ));
        }
        for check in card.checks.iter().filter(|check| self.lacks_any(check.require.fields())) {
            let effect = if check.optional { "it was skipped" } else { "all are unscored and escalate" };
            let condition = check.require.text();
            notes.push(format!("No item has what the check '{}' reads ({condition}), so {effect}.", check.name));
        }
        for guard in card.guards.iter().filter(|guard| !guard.optional) {
            if let Some(field) = guard.when.fields().iter().find(|field| self.get(field).is_none()) {
                let condition = guard.when.text();
                notes.push(format!("No item has {field}, which the guard '{}' reads ({condition}).", guard.name));
            }
        }
        notes
    }

    /// The signals that seem to be on another scale.
    pub fn misreadings(&self, card: &Scorecard) -> Vec<String> {
        let mut misreadings = Vec::new();
        for input in card.signals.iter().map(|signal| signal.input()) {
            if self.get(input).is_some_and(is_mostly_over_one) {
                misreadings.push(format!(
                    "Most values of {input} are over 1 and count as 1. A signal runs from 0 to 1, or 0% to 100%. \
                     Export it that way, or use --accept model."
                ));
            }
        }
        misreadings
    }
}

/// The mark of a field on another scale, judged by its first values.
fn is_mostly_over_one(column: &FieldColumn) -> bool {
    let FieldColumn::Numbers(numbers) = column else { return false };
    let first = numbers.iter().take(1000).filter(|number| number.is_finite());
    let over_one = first.clone().filter(|number| **number > 1.0).count();
    over_one * 2 > first.count()
}
