//! What a person is shown first of an item: what it is about, and the fields that suit a list.
//!
//! Nothing here decides. The entities give an item its context and its precedent.

use super::identity::canonical;
use super::{Cell, Record};

/// A queue's entities and columns, by their fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The most telling first.
    pub entities: Vec<Entity>,
    /// The fields of each column that a preset asks for. Several are shown as one, such as a file and its line.
    pub columns: Vec<Vec<String>>,
}

/// A field that says what an item is about: a host, a user, an address, a file or a sender.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entity {
    pub field: String,
    /// What a sentence calls the field, such as `host`.
    pub label: String,
    /// Fields of one family hold the same sort of thing, so one item's source address can be another's destination.
    pub family: String,
    /// The code that an anonymised export writes where an item has no such entity.
    pub stand_in: Option<String>,
}

impl Entity {
    /// The entity of one item, unless the item has none.
    pub fn in_record(&self, record: &Record) -> Option<String> {
        self.in_cell(Cell::Text(&record.borrowed_text(&self.field)?)).map(String::from)
    }

    /// The entity that a cell of this field names.
    pub fn in_cell<'a>(&self, cell: Cell<'a>) -> Option<std::borrow::Cow<'a, str>> {
        let text = cell.inner_text();
        let name = canonical(&text).filter(|name| self.stand_in.as_deref() != Some(name))?;
        Some(if name.len() == text.len() { text } else { name.to_owned().into() })
    }
}

/// A field's name without the wrapper that a search hit puts around its record.
pub fn shown_name(field: &str) -> String {
    let unwrapped = field.strip_prefix("_source.").unwrap_or(field);
    unwrapped.replace("._source.", ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blank_or_a_stand_in_names_no_entity() {
        let stand_in = Some("999".to_owned());
        let entity = Entity { field: "host".into(), label: "host".into(), family: "host".into(), stand_in };
        for nothing in ["", " ", "-", "N/A", "999", "999.0", "[]"] {
            assert_eq!(entity.in_cell(Cell::Text(nothing)), None, "{nothing}");
        }
        for written in ["db-1", " db-1 ", r#"["db-1"]"#] {
            assert_eq!(entity.in_cell(Cell::Text(written)).as_deref(), Some("db-1"));
        }
    }

    #[test]
    fn only_the_wrapper_of_a_search_hit_is_dropped() {
        let names = ["_source.rule.id", "alert._source.agent.name", "log_source.name"].map(shown_name);
        assert_eq!(names, ["rule.id", "alert.agent.name", "log_source.name"]);
    }
}
