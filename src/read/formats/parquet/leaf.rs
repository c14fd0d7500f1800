//! Where each column of a schema stands in a record: under which keys, and inside which lists.

use cutline_core::queue::same_name;
use eyre::{Result, ensure};
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type};
use serde_json::{Map, Value};

use super::scalar::Meaning;
use crate::limits;

/// A map is first built as a list of pairs, under keys that no column can have.
pub(super) const PAIR: [&str; 2] = ["\0key", "\0value"];

/// A column, and the way to the column from the top of a record.
pub(crate) struct Leaf {
    /// The column's dotted name, as far as the first list or map.
    pub path: String,
    pub meaning: Meaning,
    steps: Vec<Step>,
}

/// One step from a record towards a leaf.
#[derive(Clone)]
enum Step {
    Key(String),
    /// The value here is null, unless the entry is defined further down.
    Optional,
    /// The value here is a list, which is empty unless the entry is defined further down.
    Each,
}

impl Leaf {
    /// One leaf for each of the schema's columns, in their order.
    pub(crate) fn all(schema: &SchemaDescriptor) -> Result<Vec<Leaf>> {
        let mut ways = Vec::new();
        for field in schema.root_schema().get_fields() {
            descend(field, Some(field.name()), ConvertedType::NONE, Vec::new(), &mut ways)?;
        }
        ensure!(ways.len() == schema.num_columns(), "its schema does not match its columns");
        Ok(ways.into_iter().zip(schema.columns()).map(|(steps, column)| Leaf::new(steps, column)).collect())
    }

    fn new(steps: Vec<Step>, column: &ColumnDescriptor) -> Leaf {
        let mut keys = Vec::new();
        for step in &steps {
            match step {
                Step::Key(key) => keys.push(key.trim()),
                Step::Optional => {}
                Step::Each => break,
            }
        }
        Leaf { path: keys.join("."), meaning: Meaning::of(column), steps }
    }

    /// How many steps lead to the column, which is also the most lists that it can lie in.
    pub(super) fn depth(&self) -> usize {
        self.steps.len()
    }

    /// Whether each row has one value at most.
    pub(crate) fn is_plain(&self) -> bool {
        !self.steps.iter().any(|step| matches!(step, Step::Each))
    }

    /// Whether this column is needed to put `field` together.
    pub(crate) fn is_part_of(&self, field: &str) -> bool {
        holds(field, &self.path) || !self.is_plain() && holds(&self.path, field)
    }

    /// The slot for an entry's value, or `None` when the entry is null or empty higher up. `indices` gives the entry's
    /// place in each list.
    pub(super) fn place<'v>(
        &self,
        mut slot: &'v mut Value,
        definition: i16,
        indices: &[usize],
    ) -> Option<&'v mut Value> {
        let mut defined = 0;
        let mut indices = indices.iter();
        for step in &self.steps {
            defined += i16::from(!matches!(step, Step::Key(_)));
            match step {
                Step::Key(key) => {
                    if !slot.is_object() {
                        *slot = Map::new().into();
                    }
                    slot = slot.as_object_mut()?.entry(key).or_insert(Value::Null);
                }
                Step::Each if !slot.is_array() => *slot = Value::Array(Vec::new()),
                _ => {}
            }
            if definition < defined {
                return None;
            }
            if matches!(step, Step::Each) {
                let entries = slot.as_array_mut()?;
                let index = *indices.next()?;
                entries.resize(entries.len().max(index + 1), Value::Null);
                slot = &mut entries[index];
            }
        }
        Some(slot)
    }
}

/// Whether the dotted path `inner` is `outer`, or lies under `outer`.
fn holds(outer: &str, inner: &str) -> bool {
    let Some((start, rest)) = inner.split_at_checked(outer.len()) else { return false };
    same_name(start, outer) && (rest.is_empty() || rest.starts_with('.'))
}

/// Adds the way to each leaf under `node` to `ways`.
///
/// `key` is `None` for the wrappers that a list or a map is stored with. `parent` is the enclosing group's kind.
fn descend(
    node: &Type,
    key: Option<&str>,
    parent: ConvertedType,
    mut steps: Vec<Step>,
    ways: &mut Vec<Vec<Step>>,
) -> Result<()> {
    ensure!(steps.len() <= 2 * limits::NESTING, "it is nested over {} deep, which is the limit", limits::NESTING);
    let info = node.get_basic_info();
    if let Some(key) = key {
        steps.push(Step::Key(key.to_owned()));
    }
    if info.has_repetition() {
        match info.repetition() {
            Repetition::OPTIONAL => steps.push(Step::Optional),
            Repetition::REPEATED => steps.push(Step::Each),
            _ => {}
        }
    }
    if node.is_primitive() {
        ways.push(steps);
        return Ok(());
    }
    let children = node.get_fields();
    let is_wrapper = key.is_none() && matches!(steps.last(), Some(Step::Each));
    let kind = if is_wrapper { ConvertedType::NONE } else { info.converted_type() };
    // Older writers repeat a list's element itself, and name it `array` or `…_tuple`.
    let wraps_element = children.len() == 1 && node.name() != "array" && !node.name().ends_with("_tuple");
    for (index, child) in children.iter().enumerate() {
        let key = match (kind, parent) {
            (ConvertedType::LIST | ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, _) => None,
            (_, ConvertedType::LIST) if is_wrapper && wraps_element => None,
            (_, ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE) if is_wrapper => PAIR.get(index).copied(),
            _ => Some(child.name()),
        };
        descend(child, key, kind, steps.clone(), ways)?;
    }
    Ok(())
}
