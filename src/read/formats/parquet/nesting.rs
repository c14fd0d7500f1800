//! Puts records together from the columns that their groups, lists and maps were split into.

use cutline_core::queue::{Record, same_name};
use eyre::{OptionExt, Result, ensure};
use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::{SchemaDescriptor, Type};
use serde_json::{Map, Value};

use super::column::Column;
use super::scalar::Meaning;
use crate::limits;

/// A map is first built as a list of pairs, under keys that no column can have.
const PAIR: [&str; 2] = ["\0key", "\0value"];

/// A column, and the way to it from the top of a record.
pub(crate) struct Leaf {
    /// Dotted, as far as the first list or map.
    pub path: String,
    pub meaning: Meaning,
    steps: Vec<Step>,
}

#[derive(Clone)]
enum Step {
    Key(String),
    /// The value here is null, unless the entry is defined further down.
    Optional,
    /// The value here is a list, which is empty unless the entry is defined further down.
    Each,
}

impl Leaf {
    pub(crate) fn all(schema: &SchemaDescriptor) -> Result<Vec<Leaf>> {
        let mut ways = Vec::new();
        for field in schema.root_schema().get_fields() {
            descend(field, Some(field.name()), ConvertedType::NONE, Vec::new(), &mut ways)?;
        }
        ensure!(ways.len() == schema.num_columns(), "its schema does not match its columns");
        let leaf = |(steps, column): (Vec<Step>, _)| {
            let keys = steps.iter().take_while(|step| !matches!(step, Step::Each));
            let keys: Vec<&str> =
                keys.filter_map(|step| if let Step::Key(key) = step { Some(key.trim()) } else { None }).collect();
            Leaf { path: keys.join("."), meaning: Meaning::of(column), steps }
        };
        Ok(ways.into_iter().zip(schema.columns().iter().map(AsRef::as_ref)).map(leaf).collect())
    }

    /// Whether each row has one value at most.
    pub(crate) fn is_plain(&self) -> bool {
        !self.steps.iter().any(|step| matches!(step, Step::Each))
    }

    /// Whether it is needed to give a field.
    pub(crate) fn is_part_of(&self, field: &str) -> bool {
        let holds = |outer: &str, inner: &str| {
            inner
                .split_at_checked(outer.len())
                .is_some_and(|(start, rest)| same_name(start, outer) && (rest.is_empty() || rest.starts_with('.')))
        };
        holds(field, &self.path) || !self.is_plain() && holds(&self.path, field)
    }

    /// The place for an entry's value, or `None` when it stops short. `indices` is its place in each list.
    fn place<'v>(&self, mut slot: &'v mut Value, definition: i16, indices: &[usize]) -> Option<&'v mut Value> {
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
    steps.extend(key.map(|key| Step::Key(key.to_owned())));
    steps.extend(match info.has_repetition().then(|| info.repetition()) {
        Some(Repetition::OPTIONAL) => Some(Step::Optional),
        Some(Repetition::REPEATED) => Some(Step::Each),
        _ => None,
    });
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

/// The next `rows` records, as far as these columns give them.
pub(crate) fn assemble(columns: &mut [Column], rows: usize) -> Result<Vec<Map<String, Value>>> {
    let mut records = vec![Value::Null; rows];
    for column in columns.iter_mut() {
        let values = column.read(rows)?;
        let mut indices = vec![0; column.leaf.steps.len()];
        let mut rows_begun = 0_usize;
        let mut next_value = 0;
        for entry in 0..column.definitions.len().max(rows) {
            let repetition = usize::try_from(column.repetitions.get(entry).copied().unwrap_or(0))?;
            indices.get_mut(repetition..).ok_or_eyre("a list is too deep")?.fill(0);
            match repetition.checked_sub(1) {
                Some(list) => indices[list] += 1,
                None => rows_begun += 1,
            }
            ensure!(
                indices.iter().all(|&index| index < limits::VALUES),
                "a list is over the limit of {} values",
                limits::VALUES
            );
            let record = records.get_mut(rows_begun.wrapping_sub(1)).ok_or_eyre("a list belongs to no row")?;
            if let Some(slot) = column.leaf.place(record, column.definitions.get(entry).copied().unwrap_or(0), &indices)
            {
                *slot = column.leaf.meaning.value(values.get(next_value).ok_or_eyre("a column has too few values")?);
                next_value += 1;
            }
        }
    }
    let has_lists = columns.iter().any(|column| !column.leaf.is_plain());
    records.iter_mut().filter(|_| has_lists).for_each(pairs_to_maps);
    Ok(records.into_iter().map(|record| if let Value::Object(fields) = record { fields } else { Map::new() }).collect())
}

fn pairs_to_maps(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(pairs_to_maps),
        Value::Array(entries) => {
            entries.iter_mut().for_each(pairs_to_maps);
            if entries.first().is_some_and(|pair| pair.get(PAIR[0]).is_some()) {
                let pair = |pair: &mut Value| {
                    (Record::show(&pair[PAIR[0]]), pair.get_mut(PAIR[1]).map_or(Value::Null, Value::take))
                };
                *value = entries.iter_mut().map(pair).collect::<Map<_, _>>().into();
            }
        }
        _ => {}
    }
}
