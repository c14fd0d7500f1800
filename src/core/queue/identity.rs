//! Is this the same item? The store, samples, repeats, joins and models all ask here.
//! The hashes are part of the formats of stores and models.

use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Cell, Record, Time};

/// Fields that are filled in later. The list is fixed, so that content does not depend on a command's flags.
const LABELS: [&str; 5] = ["truth", "ground_truth", "label", "analyst_label", "disposition"];

/// In a column of fingerprints, stands for a row that has none.
pub const NO_ID: u64 = 0;

/// An id or a group in its one spelling. `None` for a blank or a word such as N/A, which name nothing.
#[inline]
pub fn canonical(text: &str) -> Option<&str> {
    let text = text.trim();
    if text.len() <= 4 && (Cell::Text(text).is_absent() || text.eq_ignore_ascii_case("nan")) {
        return None;
    }
    // A data frame writes whole numbers as 7.0 once their column has a blank, and the blank as NaN.
    let whole = text.strip_suffix('0').and_then(|rest| rest.trim_end_matches('0').strip_suffix('.'));
    Some(whole.filter(|digits| is_whole_number(digits)).unwrap_or(text))
}

fn is_whole_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Stands for an id or a group in eight bytes. `None` when the cell names none.
#[inline(always)]
pub fn fingerprint(id: Cell) -> Option<u64> {
    match id {
        Cell::Text(text) if is_plainly_canonical(text) => Some(xxh3_64(text.as_bytes())),
        _ => fingerprint_of_any(id),
    }
}

/// A fingerprint of whatever could be an id in a record that cannot be parsed.
pub fn ids_in_broken(record: &Record) -> Vec<u64> {
    let raw = record.text(Record::RAW).unwrap_or_default();
    // An id may hold any of these marks itself, so the row is split in several ways.
    let marks: [&[char]; 6] = [&[','], &[';'], &['\t'], &['|'], &['"'], &[',', ':', '{', '}', '"']];
    marks.iter().flat_map(|marks| raw.split(*marks)).filter_map(|word| fingerprint(Cell::Text(word))).collect()
}

fn fingerprint_of_any(id: Cell) -> Option<u64> {
    canonical(&id.inner_text()).map(|id| xxh3_64(id.as_bytes()))
}

/// Nearly every id shows by its ends that it has no spaces, no wrapper and no `.0`.
#[inline(always)]
pub fn is_plainly_canonical(id: &str) -> bool {
    let [first, _, _, .., before, last] = *id.as_bytes() else { return false };
    let may_be_whole = (last == b'0') & matches!(before, b'0' | b'.');
    last.is_ascii_graphic() && (first.is_ascii_alphabetic() || first.is_ascii_digit() && !may_be_whole)
}

/// What an item is known by from one export to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The item's id, or `#` and its content's hash when it has none.
    pub key: String,
    pub occasion: Occasion,
}

/// What tells apart two items that have one id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Occasion {
    pub time: Option<Time>,
    /// A hash of the title.
    pub title: Option<u64>,
}

impl Occasion {
    pub fn new(time: Option<Time>, title: Option<&str>) -> Occasion {
        let title = title.map(str::trim).filter(|title| !title.is_empty());
        Occasion { time, title: title.map(|title| xxh3_64(title.as_bytes())) }
    }

    /// One number for the occasion: its time, else its title, else zero.
    pub(super) fn seed(self) -> u64 {
        self.time.map(|time| time.seconds() as u64).or(self.title).unwrap_or(0)
    }

    /// Whether two rows with one id are one item: by their times, else by their titles, else the id decides.
    pub fn is_same(self, other: Occasion) -> bool {
        match (self.time.zip(other.time), self.title.zip(other.title)) {
            (Some((one, other)), _) => one == other,
            (None, Some((one, other))) => one == other,
            (None, None) => true,
        }
    }
}

impl Identity {
    /// The item's place in the one random order of items, from 0 to 1. Every run and every version of the item gives
    /// the same place.
    pub fn place(&self) -> f64 {
        let draw = xxh3_64_with_seed(self.key.as_bytes(), self.occasion.seed());
        (draw >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Whether the item falls in a sample of this share.
    pub fn is_drawn(&self, share: f64) -> bool {
        self.place() < share
    }
}

/// Whether a scan and a whole record spell an id alike. A scan gives JSON as it is written and a record as it is
/// parsed, which differ for `1.50` and for an object.
pub(super) fn reads_as_written(id: &str) -> bool {
    let may_be_number = id.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    !id.starts_with(['{', '[']) && (!may_be_number || is_whole_number(id) || id.parse::<f64>().is_err())
}

/// A hash of a record's fields apart from its label, whatever their order and the format.
pub fn content_hash(record: &Record) -> i64 {
    let content = record.fields.iter().filter(|(name, _)| !LABELS.iter().any(|own| own.eq_ignore_ascii_case(name)));
    sum_of_fields(content, 0) as i64
}

/// The hashes of fields are added up, so that their order does not matter.
fn sum_of_fields<'a>(fields: impl Iterator<Item = (&'a String, &'a Value)>, seed: u64) -> u64 {
    let hashes = fields.map(|(name, value)| hash_of(value, xxh3_64(name.as_bytes()) ^ seed.rotate_left(1)));
    hashes.fold(0, u64::wrapping_add)
}

/// A blank counts as no field, and a number as its text, since formats differ in both.
fn hash_of(value: &Value, seed: u64) -> u64 {
    match value {
        Value::Null => 0,
        Value::String(text) if text.trim().is_empty() => 0,
        Value::String(text) => xxh3_64_with_seed(text.trim().as_bytes(), seed),
        Value::Object(fields) => sum_of_fields(fields.iter(), seed),
        Value::Array(entries) => {
            entries.iter().fold(seed, |hash, entry| xxh3_64_with_seed(&hash_of(entry, seed).to_le_bytes(), hash))
        }
        other => xxh3_64_with_seed(other.to_string().as_bytes(), seed),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn the_quick_way_gives_the_fingerprint_of_the_plain_way(id in r"[ \[7-]?(a|7|07|null|#n/a){0,4}(\.0{0,3})?[ \]]?") {
            prop_assert_eq!(fingerprint(Cell::Text(&id)), fingerprint_of_any(Cell::Text(&id)));
        }
    }

    #[test]
    fn a_whole_number_has_one_spelling_and_other_ids_stay_as_written() {
        assert_eq!(["7", " 7.0", "7.00"].map(canonical), [Some("7"); 3]);
        for id in ["70", "07", "7.10", "v7.0", "10.0.0.0", ".0", "12345678901234567890124"] {
            assert_eq!(canonical(id), Some(id));
        }
        assert_eq!(["", "NaN", "n/a"].map(canonical), [None; 3]);
    }

    fn on(second: i64, title: Option<&str>) -> Occasion {
        Occasion::new(Time::from_seconds(second), title)
    }

    #[test]
    fn times_decide_before_titles_and_titles_before_the_id() {
        assert!(on(5, Some("a")).is_same(on(5, Some("b"))) && !on(5, Some("a")).is_same(on(6, Some("a"))));
        assert!(on(0, Some("a")).is_same(on(6, Some(" a"))) && !on(0, Some("a")).is_same(on(6, Some("b"))));
        assert!(on(0, None).is_same(on(6, Some("b"))));
    }
}
