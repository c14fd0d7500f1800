//! What a user says about the fields that a model may learn from.

use std::str::FromStr;

use cutline_core::queue::{Seen, same_name};
use cutline_score::values::Shape;
use serde::{Deserialize, Serialize};

const KINDS: [(&str, Shape); 4] =
    [("category", Shape::Category), ("number", Shape::Number), ("list", Shape::List), ("text", Shape::Prose)];

/// What `--use` and `--ignore` say, and what has been switched on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldChoices {
    pub used: Vec<UsedField>,
    pub ignored: Vec<String>,
    /// Set once a field has been switched in the dashboard.
    pub switched: Option<Box<Switched>>,
}

/// The choices before any field was switched on screen, and the items that were in view meanwhile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Switched {
    pub before: FieldChoices,
    /// Choosing fields by the results is fitting too, so these items are no evidence for the model either.
    pub(crate) in_view: Seen,
}

/// Such as `rule`, `port:category` or `+closed_port`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedField {
    pub name: String,
    pub(crate) shape: Option<Shape>,
    /// The field is used beside the fields that are found, not instead of them.
    pub is_added: bool,
}

impl FromStr for UsedField {
    type Err = String;

    fn from_str(text: &str) -> Result<UsedField, String> {
        let added = text.trim().strip_prefix('+');
        let text = added.unwrap_or(text.trim());
        let (name, shape) = with_shape(text);
        if name.is_empty() {
            return Err("name a field, such as rule or port:category".to_owned());
        }
        Ok(UsedField { name: name.to_owned(), shape, is_added: added.is_some() })
    }
}

impl FieldChoices {
    pub fn is_empty(&self) -> bool {
        self.used.is_empty() && self.ignored.is_empty()
    }

    /// Those of `fields` that `--use` does not name. By naming one, the user says that a new item has it.
    pub(crate) fn not_vouched_for(&self, fields: &[String]) -> Vec<String> {
        let others = fields.iter().filter(|field| !self.used.iter().any(|used| same_name(&used.name, field)));
        others.cloned().collect()
    }

    /// These choices with a field switched on or off. Switching it back gives the earlier choices again.
    pub fn with_switched(&self, field: &str, on: bool, in_view: Seen) -> FieldChoices {
        let before = self.switched.as_ref().map_or(self, |switched| &switched.before).clone();
        let mut choices = FieldChoices { switched: None, ..self.clone() };
        let added = UsedField { name: field.to_owned(), shape: None, is_added: true };
        match on {
            true if self.ignored.iter().any(|own| same_name(own, field)) => {
                choices.ignored.retain(|own| !same_name(own, field))
            }
            true => choices.used.push(added),
            false if self.used.contains(&added) && !before.used.contains(&added) => {
                choices.used.retain(|own| *own != added)
            }
            false => choices.ignored.push(added.name),
        }
        if choices != before {
            choices.switched = Some(Switched { before, in_view }.into());
        }
        choices
    }
}

/// Parts `port:category` into a name and a shape. An ending that names no shape is part of the name.
fn with_shape(text: &str) -> (&str, Option<Shape>) {
    if let Some((name, kind)) = text.rsplit_once(':')
        && let Some((_, shape)) = KINDS.iter().find(|(known, _)| *known == kind)
    {
        return (name, Some(*shape));
    }
    (text, None)
}
