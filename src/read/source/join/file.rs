//! The values of one joined file, by id.

use std::ops::Range;

use cutline_core::queue::identity::{fingerprint, ids_in_broken};
use cutline_core::queue::sheet_key::SheetKey;
use cutline_core::queue::{Cell, IdRules, Record, WarningKind, counted};
use eyre::{Result, ensure};
use foldhash::{HashMap, HashSet};

use crate::formats::ReadContext;
use crate::limits;

/// How many distinct values are kept for one field of one id. More values than this cannot all mean the same.
const SPELLINGS: usize = 8;

/// What one row says of one field. `text` is a span of the text that the file holds.
#[derive(Clone)]
struct Value {
    row: u32,
    field: u32,
    text: Range<u32>,
}

/// A file's values, held in memory. Rows with the same id are merged into one row.
#[derive(Default)]
pub(crate) struct JoinedFile {
    pub name: String,
    /// The derived field of the queue on which the file is matched, in place of the id.
    pub key: Option<String>,
    /// Whether some of the file's ids are such as cutline prints: a place in a file, or an id with its scope.
    pub(crate) has_printed_ids: bool,
    /// The column of keys, if the file is a sheet of labels that cutline wrote. Only `fields` are taken from such a
    /// sheet.
    pub(crate) sheet_keys: Option<String>,
    /// A field that is not joined.
    pub(crate) passed_over: Option<String>,
    /// The file's fields, without its id.
    pub fields: Vec<String>,
    /// Each field's place in `fields`, by its name in lower case.
    field_numbers: HashMap<String, u32>,
    /// Each row's number, by the fingerprint of its id.
    rows: HashMap<u64, u32>,
    /// Each row's id, as a span of `text`.
    ids: Vec<Range<u32>>,
    /// In the order of rows and then fields, once the file is finished. Blanks are not kept.
    values: Vec<Value>,
    /// Where each row's values start, and then where the last row's values end.
    starts: Vec<u32>,
    /// All ids and values, end to end, which saves an allocation for each.
    text: String,
    broken: Option<Broken>,
    without_id: u64,
    repeated: u64,
    first_repeated: Option<String>,
}

/// The rows that could not be parsed. Which item such a row speaks of is not known for sure.
struct Broken {
    count: u64,
    /// The first broken row's place and fault.
    first: String,
    /// What the values of the items in doubt read as.
    stand_in: String,
    /// The fingerprint of every word in the broken rows, since any word may be an id.
    words: HashSet<u64>,
}

/// What a file has on one item.
#[derive(Clone, Copy)]
pub(crate) enum Match<'f> {
    Nothing,
    Row(usize),
    /// A broken row may be the item's. This text stands for each of its values.
    Broken(&'f str),
}

impl JoinedFile {
    pub(crate) fn new(name: String, fields: &[String]) -> JoinedFile {
        let mut file = JoinedFile { name, ..JoinedFile::default() };
        for field in fields {
            file.number_field(field);
        }
        file
    }

    /// A field's number, which is given now if the field is new. `None` past the limit of fields.
    fn number_field(&mut self, name: &str) -> Option<u32> {
        let known = self.field_number(name).map(|number| number as u32);
        if known.is_some() || self.fields.len() >= limits::FIELDS {
            return known;
        }
        self.field_numbers.insert(name.to_ascii_lowercase(), self.fields.len() as u32);
        self.fields.push(name.to_owned());
        Some(self.fields.len() as u32 - 1)
    }

    pub(crate) fn field_number(&self, name: &str) -> Option<usize> {
        self.field_numbers.get(&name.to_ascii_lowercase()).map(|&number| number as usize)
    }

    /// Adds a record. `renamed` are the columns that repeat an earlier column's name, and so speak for that field too.
    pub(crate) fn add(&mut self, record: &Record, id_field: &str, renamed: &[String]) -> Result<()> {
        if let Some(fault) = &record.fault {
            self.add_broken(record, fault);
            return Ok(());
        }
        let id = record.text(id_field).unwrap_or_default();
        let is_place = id.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u64>().is_ok());
        let sheet_key = self.sheet_keys.as_ref().and_then(|field| SheetKey::in_record(record, field));
        self.has_printed_ids |= sheet_key.is_some() || is_place || id.contains(IdRules::MARK);
        let Some(key) = sheet_key.map(|key| key.id).or_else(|| fingerprint(Cell::Text(&id))) else {
            self.without_id += 1;
            return Ok(());
        };
        let row = *self.rows.entry(key).or_insert(self.ids.len() as u32);
        if row as usize == self.ids.len() {
            let id = self.hold(&id)?;
            self.ids.push(id);
        } else {
            self.repeated += 1;
            self.first_repeated.get_or_insert(id);
        }
        self.add_values(row, record, id_field, renamed)
    }

    fn add_values(&mut self, row: u32, record: &Record, id_field: &str, renamed: &[String]) -> Result<()> {
        let lists = record.fields.iter().filter(|(_, value)| value.get(0).is_some_and(|entry| entry.is_object()));
        let values = record.leaves().into_iter().chain(lists.map(|(name, list)| (name.into(), list)));
        let embedded = record.embedded().into_iter().flat_map(|(_, leaves)| leaves);
        for (path, text) in values.map(|(path, value)| (path.into_owned(), Record::show(value))).chain(embedded) {
            let is_taken = self.sheet_keys.is_none() || self.field_number(&path).is_some();
            let is_an_id = path.eq_ignore_ascii_case(id_field) || self.passed_over.as_ref() == Some(&path);
            if text.is_empty() || is_an_id || !is_taken {
                continue;
            }
            let text = self.hold(&text)?;
            let namesake = path.rsplit_once('_').filter(|_| renamed.contains(&path)).map(|(name, _)| name);
            for name in namesake.into_iter().chain([path.as_str()]) {
                if let Some(field) = self.number_field(name) {
                    self.values.push(Value { row, field, text: text.clone() });
                }
            }
        }
        Ok(())
    }

    fn add_broken(&mut self, record: &Record, fault: &str) {
        let broken = self.broken.get_or_insert_with(|| Broken {
            count: 0,
            first: format!("{} ({fault})", record.place),
            stand_in: format!("{}{} has a broken row", Cell::UNREADABLE, self.name),
            words: HashSet::default(),
        });
        broken.count += 1;
        broken.words.extend(ids_in_broken(record));
    }

    /// Keeps a text, and returns its span.
    fn hold(&mut self, value: &str) -> Result<Range<u32>> {
        let start = self.text.len();
        ensure!(
            start + value.len() + self.values.len() * size_of::<Value>() <= limits::HELD_BYTES,
            "{} is over the limit of {} GiB for a joined file; keep only the id and the fields to add",
            self.name,
            limits::HELD_BYTES >> 30
        );
        self.text += value;
        Ok(start as u32..self.text.len() as u32)
    }

    /// Brings each row's values together, and says what was wrong with the file.
    pub(crate) fn finish(&mut self, context: &ReadContext) -> Result<()> {
        let too_many = self.hold(&format!("{}too many different values", Cell::UNREADABLE))?;
        let mut all = std::mem::take(&mut self.values);
        all.sort_by_key(|value| (value.row, value.field));
        let mut kept = Vec::<Value>::with_capacity(all.len());
        let mut disagreeing = 0;
        for same in all.chunk_by(|a, b| (a.row, a.field) == (b.row, b.field)) {
            let start = kept.len();
            for value in same {
                let text = self.text(&value.text);
                if kept[start..].iter().any(|known| self.text(&known.text).eq_ignore_ascii_case(text)) {
                    continue;
                }
                if kept.len() - start == SPELLINGS {
                    kept.push(Value { text: too_many.clone(), ..*value });
                    break;
                }
                kept.push(value.clone());
            }
            disagreeing += usize::from(kept.len() - start > 1);
        }
        self.starts =
            (0..=self.ids.len() as u32).map(|row| kept.partition_point(|value| value.row < row) as u32).collect();
        self.values = kept;
        self.warn(disagreeing, context);
        Ok(())
    }

    fn warn(&self, disagreeing: usize, context: &ReadContext) {
        let name = &self.name;
        if let Some(Broken { count, first, .. }) = &self.broken {
            let text = format!(
                "{name}: {} could not be parsed, such as {first}. Its fields are unreadable for the items that such a \
                 row names, and for those with no other row.",
                counted(*count, "row")
            );
            context.warn(WarningKind::JoinBroken, text);
        }
        if self.without_id > 0 {
            let rows = counted(self.without_id, "row");
            context.warn(WarningKind::JoinWithoutId, format!("{name}: {rows} without a readable id added nothing."));
        }
        if let Some(example) = &self.first_repeated {
            let outcome = match disagreeing {
                0 => "They agree.".to_owned(),
                count => format!("Where they disagree ({count}), the value is unreadable; keep one row per id."),
            };
            let rows = counted(self.repeated, "row");
            context.warn(
                WarningKind::JoinRepeats,
                format!("{name}: {rows} repeated an id, such as '{example}'. {outcome}"),
            );
        }
    }

    fn text(&self, span: &Range<u32>) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// Each row's id, as it was first written.
    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = &str> {
        self.ids.iter().map(|id| self.text(id))
    }

    /// Whether a row has the id with this fingerprint, or a broken row may have.
    #[inline]
    fn knows(&self, key: u64) -> bool {
        self.rows.contains_key(&key) || self.broken.as_ref().is_some_and(|broken| broken.words.contains(&key))
    }

    /// What the file has on an item. `printed` are the item's place or qualified ids, the most exact first. A printed
    /// id that the file has wins over `id`.
    pub(crate) fn find(&self, id: Cell, printed: &[String]) -> Match<'_> {
        let mut printed = printed.iter().filter_map(|id| fingerprint(Cell::Text(id)));
        let key = printed.find(|&key| self.knows(key)).or(fingerprint(id));
        match (key.and_then(|key| self.rows.get(&key)), &self.broken) {
            (None, Some(broken)) => Match::Broken(&broken.stand_in),
            (_, Some(broken)) if key.is_some_and(|key| broken.words.contains(&key)) => Match::Broken(&broken.stand_in),
            (row, _) => row.map_or(Match::Nothing, |&row| Match::Row(row as usize)),
        }
    }

    fn values_of(&self, row: usize) -> &[Value] {
        &self.values[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    /// The fields on which the file has something to say about an item. A field may come several times.
    pub(crate) fn fields_of(&self, found: Match) -> Vec<&String> {
        match found {
            Match::Nothing => Vec::new(),
            Match::Row(row) => self.values_of(row).iter().map(|value| &self.fields[value.field as usize]).collect(),
            Match::Broken(_) => self.fields.iter().collect(),
        }
    }

    /// All that the file says of one field of an item.
    pub(crate) fn values<'f>(&'f self, found: Match<'f>, field: usize) -> impl Iterator<Item = &'f str> {
        let (values, stand_in) = match found {
            Match::Nothing => (&[][..], None),
            Match::Row(row) => (self.values_of(row), None),
            Match::Broken(stand_in) => (&[][..], Some(stand_in)),
        };
        let values = &values[values.partition_point(|value| (value.field as usize) < field)..];
        let values = values.iter().take_while(move |value| value.field as usize == field);
        values.map(|value| self.text(&value.text)).chain(stand_in)
    }
}
