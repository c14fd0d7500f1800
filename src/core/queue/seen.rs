//! Which labelled items a model or an exception was fitted to. Such items are no evidence for what was fitted.

use std::cmp::Reverse;
use std::fmt;

use eyre::Result;
use foldhash::HashSet;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::identity::content_hash;
use super::{Column, Queue, Role, Truth};

/// The field by which `score --json` marks an item that its model has seen.
pub const SEEN_FIELD: &str = "seen_by_model";

/// Beside a last day, only this many of the latest items leave fingerprints, because only their incidents may go on.
const LATEST_ITEMS: usize = 50_000;

/// A compact record of labelled items, as a model or a policy file holds it. It errs towards calling an item seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seen {
    /// The day of the latest item. Every item up to the end of this day counts as seen.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "optional_date",
        serialize_with = "as_toml_date"
    )]
    pub seen_until: Option<Date>,
    /// Fingerprints of ids, groups, and the texts by which a copy of an item is known.
    #[serde(skip_serializing_if = "Fingerprints::is_empty")]
    pub ids: Fingerprints,
    /// Fingerprints of the contents of the undated items that have no id.
    #[serde(skip_serializing_if = "Fingerprints::is_empty")]
    pub contents: Fingerprints,
    /// The size of the queue, which is all that the first model format knew of an undated queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// The first and the last day, as the first model format wrote them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<[String; 2]>,
}

impl Seen {
    /// The record of the labelled items among `rows`.
    pub fn of(queue: &Queue, rows: impl Iterator<Item = usize>, zone: &TimeZone) -> Result<Seen> {
        let (mut dated, undated): (Vec<usize>, Vec<usize>) =
            rows.filter(|&row| queue.truth[row] != Truth::Unlabelled).partition(|&row| queue.time_of(row).is_some());
        dated.sort_unstable_by_key(|&row| (Reverse(queue.time_of(row)), row));
        dated.truncate(LATEST_ITEMS);
        let names = Names::of(queue)?;
        let nameless: Vec<usize> = undated.iter().copied().filter(|&row| names.id(row).is_none()).collect();
        let latest = dated.first().and_then(|&row| queue.time_of(row));
        Ok(Seen {
            seen_until: latest.map(|time| zone.to_datetime(time.timestamp()).date()),
            ids: dated.iter().chain(&undated).flat_map(|&row| names.all(row)).collect(),
            rows: None,
            contents: contents(queue, nameless)?.into_iter().collect(),
            days: None,
        })
    }

    pub fn is_empty(&self) -> bool {
        *self == Seen::default()
    }

    pub fn last_day(&self) -> Option<Date> {
        // A day that cannot be read could be any.
        self.seen_until.max(self.days.as_ref().map(|[_, last]| last.parse().unwrap_or(Date::MAX)))
    }

    /// What either record has seen.
    pub fn with(&self, other: &Seen) -> Seen {
        Seen {
            seen_until: self.last_day().max(other.last_day()),
            ids: self.ids.union(&other.ids),
            contents: self.contents.union(&other.contents),
            rows: other.rows.or(self.rows),
            days: None,
        }
    }

    /// For each row, whether it was seen or cannot be told from a seen row. A row also counts when it is a copy of such
    /// a row, or shares an id or a group with such a row.
    pub fn rows_in(&self, queue: &Queue, zone: &TimeZone) -> Result<Vec<bool>> {
        if self.is_empty() || self.has_the_size_of(queue) {
            return Ok(vec![!self.is_empty(); queue.len()]);
        }
        let end =
            self.last_day().map(|day| zone.to_timestamp(day.at(23, 59, 59, 0)).map_or(i64::MAX, |end| end.as_second()));
        let names = Names::of(queue)?;
        let knows_only_ids = end.is_none() && self.contents.is_empty() && !self.ids.is_empty();
        let seen = (0..queue.len()).map(|row| {
            end.is_some_and(|end| queue.time_of(row).is_none_or(|time| time.seconds() <= end))
                || names.all(row).any(|name| self.ids.has(name))
                || knows_only_ids && names.id(row).is_none()
        });
        let mut seen: Vec<bool> = seen.collect();
        if !self.contents.is_empty() {
            let all = contents(queue, (0..queue.len()).collect())?;
            for (seen, content) in seen.iter_mut().zip(all) {
                *seen |= self.contents.has(content);
            }
        }
        let met: HashSet<u32> = (0..queue.len()).filter(|&row| seen[row]).flat_map(|row| names.all(row)).collect();
        Ok((0..queue.len()).map(|row| seen[row] || names.all(row).any(|name| met.contains(&name))).collect())
    }

    /// A record that knows only a size takes any undated queue within a tenth of that size for its own.
    fn has_the_size_of(&self, queue: &Queue) -> bool {
        let Some(rows) = self.rows.filter(|_| self.last_day().is_none()) else { return false };
        let is_dated = (0..queue.len()).any(|row| queue.time_of(row).is_some());
        let leeway = if is_dated { 0 } else { rows / 10 };
        rows.abs_diff(queue.len()) <= leeway
    }
}

/// Each row's id, its group and the texts by which a copy is known, hashed. Zero stands for none.
struct Names {
    ids: Column<u64>,
    groups: Column<u64>,
    texts: Vec<Column<u64>>,
}

impl Names {
    fn of(queue: &Queue) -> Result<Names> {
        Ok(Names {
            ids: queue.fingerprints(Role::Id)?,
            groups: queue.fingerprints(Role::Group)?,
            texts: queue.copy_fingerprints()?,
        })
    }

    fn id(&self, row: usize) -> Option<u32> {
        self.ids.get(row).filter(|&&id| id != 0).map(|&id| id as u32)
    }

    /// Every name of a row. A group takes the other half of its hash, so that incident 7 is not item 7.
    fn all(&self, row: usize) -> impl Iterator<Item = u32> {
        let group = self.groups.get(row).filter(|&&group| group != 0).map(|&group| (group >> 32) as u32);
        let texts = self.texts.iter().map(move |texts| texts[row]).filter(|&text| text != 0);
        self.id(row).into_iter().chain(group).chain(texts.map(|text| text as u32))
    }
}

/// A short hash of the content of each of `rows`.
fn contents(queue: &Queue, rows: Vec<usize>) -> Result<Vec<u32>> {
    let mut all = Vec::new();
    queue.convert_records(
        rows,
        |_, record| content_hash(record) as u32,
        |more| {
            all.extend(more);
            Ok(())
        },
    )?;
    Ok(all)
}

/// A set of hashes, written as the gaps between them in hexadecimal. A chance match only costs some evidence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprints(Vec<u32>);

impl Fingerprints {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn union(&self, other: &Fingerprints) -> Fingerprints {
        self.0.iter().chain(&other.0).copied().collect()
    }

    /// Reads the gaps that `Display` writes. `None` when the text is damaged.
    fn from_gaps(text: &str) -> Option<Fingerprints> {
        let mut hashes = Vec::new();
        let mut last = 0_u32;
        for gap in text.split_whitespace() {
            last = last.checked_add(u32::from_str_radix(gap, 16).ok()?)?;
            hashes.push(last);
        }
        Some(hashes.into_iter().collect())
    }

    fn has(&self, hash: u32) -> bool {
        self.0.binary_search(&hash).is_ok()
    }
}

impl FromIterator<u32> for Fingerprints {
    fn from_iter<I: IntoIterator<Item = u32>>(hashes: I) -> Fingerprints {
        let mut hashes: Vec<u32> = hashes.into_iter().collect();
        hashes.sort_unstable();
        hashes.dedup();
        Fingerprints(hashes)
    }
}

impl fmt::Display for Fingerprints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.first().map_or(Ok(()), |first| write!(f, "{first:x}"))?;
        self.0.windows(2).try_for_each(|pair| write!(f, " {:x}", pair[1] - pair[0]))
    }
}

impl Serialize for Fingerprints {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fingerprints {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Fingerprints, D::Error> {
        let hashes = Fingerprints::from_gaps(&String::deserialize(deserializer)?);
        hashes.ok_or_else(|| de::Error::custom("these fingerprints are damaged; save the file again from cutline"))
    }
}

/// Reads a TOML date, with or without quotes.
pub fn optional_date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    text.parse().map(Some).map_err(|_| de::Error::custom(format!("{text} is not a date such as 2026-03-31")))
}

/// Writes a date as TOML's own, without quotes.
pub fn as_toml_date<S: Serializer>(date: &Option<Date>, serializer: S) -> Result<S::Ok, S::Error> {
    let date = date.and_then(|date| date.to_string().parse::<toml::value::Datetime>().ok());
    date.serialize(serializer)
}
