//! The labels in a sheet, and which items each one means.
//!
//! A row with cutline's key means the item of that key, whatever has become of its other cells. Any other row goes by
//! its id, time and title, with room for what a spreadsheet does to them: an apostrophe in front, zeros lost from the
//! start of a number, and seconds or hours lost from every time.

use cutline_core::queue::sheet_key::{ItemHash, SheetKey};
use cutline_core::queue::{Place, Queue, Record, Time, Truth};
use cutline_core::sorting::Ordered;
use eyre::Result;
use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;

use crate::store::{ChosenBy, Judgement, Store, Subject};

const MINUTE: i64 = 60;
const DAY: i64 = 24 * 60 * MINUTE;

/// The labelled rows of a file, and what a spreadsheet may have done to them.
pub struct Sheet {
    /// Real labels come first, so that they win over benign labels for the same item.
    pub labels: Vec<Label>,
    /// Each of the sheet's times stands for a span of this many seconds.
    time_step: i64,
    /// Some id starts with a zero, so a spreadsheet has dropped none.
    has_kept_zeros: bool,
}

/// One labelled row of a sheet.
pub struct Label {
    pub judgement: Judgement,
    pub place: Place,
    /// The key that cutline wrote when it exported the row.
    pub key: Option<SheetKey>,
    /// The item as this row describes it.
    pub row: Subject,
}

/// An item that a label can be about.
pub(crate) struct Known {
    pub subject: Subject,
    pub chosen_by: ChosenBy,
}

/// Why a label was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// No item has the row's key.
    UnknownKey,
    /// No item has the row's id.
    UnknownId,
    /// A spreadsheet has taken the row's id for a number, and rounded it.
    RoundedId,
    /// The label is benign, and nothing but an id without its zeros says which item it means.
    LostZeros,
    /// The item with the row's id has another time.
    OtherTime,
    /// The item with the row's id has another title.
    OtherTitle,
    /// The label is benign, and could mean several items.
    SeveralItems,
    /// The label is benign, and another row calls its item real.
    Opposed,
}

impl Sheet {
    /// Reads the labelled rows of a queue. `zone` tells whether its times have lost their hours.
    pub fn of(queue: &Queue, zone: &TimeZone) -> Result<Sheet> {
        let fields = queue.source.fields();
        let key_field = SheetKey::field_among(&fields);
        let mut labels = Vec::new();
        queue.convert_records(
            (0..queue.len()).filter(|&row| queue.truth[row] != Truth::Unlabelled),
            |row, record| Label::of(queue, row, record, key_field),
            |more| {
                labels.extend(more);
                Ok(())
            },
        )?;
        labels.order_by_key(|label| label.judgement != Judgement::Real);
        let times: Vec<Time> = labels.iter().filter_map(|label| label.row.time).collect();
        let has_kept_zeros = labels.iter().any(|label| is_padded_number(unquoted(&label.row.id)));
        Ok(Sheet { labels, time_step: time_step(&times, zone), has_kept_zeros })
    }

    pub fn is_all_keyed(&self) -> bool {
        self.labels.iter().all(|label| label.key.is_some())
    }

    /// Every version of the items that a label may mean, in no order.
    pub(crate) fn meant_by<'k>(&self, label: &Label, known: &'k KnownItems) -> Result<Vec<&'k Known>, Cause> {
        if let Some(key) = label.key {
            let found = known.with_hash(key.item);
            return if found.is_empty() { Err(Cause::UnknownKey) } else { Ok(found) };
        }
        let row = &label.row;
        let namesakes = known.named_like(row);
        let (mut found, mut unpadded): (Vec<&Known>, Vec<&Known>) =
            namesakes.into_iter().partition(|item| has_same_id(row, &item.subject));
        if self.has_kept_zeros {
            unpadded.clear();
        }
        let Some(first) = found.iter().chain(&unpadded).next().copied() else {
            return Err(if is_rounded_number(&row.id) { Cause::RoundedId } else { Cause::UnknownId });
        };
        found.retain(|item| self.agrees(row, &item.subject) != Some(false));
        found.extend(unpadded.iter().filter(|item| self.agrees(row, &item.subject) == Some(true)));
        if !found.is_empty() {
            return Ok(found);
        }
        unpadded.retain(|item| self.agrees(row, &item.subject).is_none());
        if unpadded.is_empty() {
            let has_both_times = row.time.is_some() && first.subject.time.is_some();
            return Err(if has_both_times { Cause::OtherTime } else { Cause::OtherTitle });
        }
        // A real label that goes to the wrong item only keeps that item open.
        if label.judgement == Judgement::Real { Ok(unpadded) } else { Err(Cause::LostZeros) }
    }

    /// Whether a row's time, or else its title, is the item's. `None` when there is neither to compare.
    fn agrees(&self, row: &Subject, item: &Subject) -> Option<bool> {
        if row.identity.occasion == Default::default() {
            return None;
        }
        let titles = row.title.as_deref().zip(item.title.as_deref());
        let has_same_title = titles.map(|(one, other)| words(one).eq(words(other)));
        let Some((written, real)) = row.time.zip(item.time) else { return has_same_title };
        let lost = real.seconds() - written.seconds();
        Some(lost == 0 || (0..self.time_step).contains(&lost) && has_same_title != Some(false))
    }
}

impl Label {
    fn of(queue: &Queue, row: usize, record: &Record, key_field: Option<&String>) -> Label {
        let mut subject = Subject::of(queue, row, record);
        // A row's place in the sheet says nothing of an item's place in its queue.
        if subject.id == record.place.short() && subject.identity.key != subject.id {
            subject.id.clear();
        }
        Label {
            judgement: if queue.truth[row] == Truth::Real { Judgement::Real } else { Judgement::Benign },
            place: record.place.clone(),
            key: key_field.and_then(|field| SheetKey::in_record(record, field)),
            row: subject,
        }
    }

    /// The names that the label may know its item by, without what a spreadsheet adds or drops. A label with a key
    /// needs none.
    fn loose_names(&self) -> impl Iterator<Item = &str> {
        loose_names(&self.row).filter(|_| self.key.is_none())
    }
}

/// The items that a sheet's labels may be about.
#[derive(Default)]
pub struct KnownItems {
    items: Vec<Known>,
    /// Places in `items`, by the hash in a sheet's key.
    by_hash: HashMap<ItemHash, Vec<usize>>,
    /// Places in `items`, by each name without what a spreadsheet adds or drops.
    by_loose_name: HashMap<String, Vec<usize>>,
}

impl KnownItems {
    /// The closed, escalated and planned items that have the key or the name of one of the sheet's labels.
    pub fn in_store(store: &Store, sheet: &Sheet) -> Result<KnownItems> {
        let hashes: HashSet<u32> = sheet.labels.iter().filter_map(|label| Some(label.key?.item.key)).collect();
        let names: HashSet<&str> = sheet.labels.iter().flat_map(Label::loose_names).collect();
        let mut known = KnownItems::default();
        store.each_known(
            // The id of an item whose key starts with '#' shows only once the item is read.
            |key| {
                hashes.contains(&ItemHash::of_key(key))
                    || !names.is_empty() && (key.starts_with('#') || names.contains(loose(key)))
            },
            |subject, chosen_by| {
                if hashes.contains(&ItemHash::of_key(&subject.identity.key))
                    || loose_names(&subject).any(|name| names.contains(name))
                {
                    known.add(Known { subject, chosen_by });
                }
            },
        )?;
        Ok(known)
    }

    /// The keys of a sheet that belong to none of these items.
    pub fn lacking(&self, sheet: &Sheet) -> HashSet<ItemHash> {
        let keys = sheet.labels.iter().filter_map(|label| Some(label.key?.item));
        keys.filter(|hash| !self.by_hash.contains_key(hash)).collect()
    }

    /// Adds the items of a queue that have a `wanted` key, since the items of an exported list are in no store. The
    /// known items get their likenesses from the queue too, since a store keeps no fields of an escalation.
    pub fn add_from(&mut self, queue: &Queue, wanted: &HashSet<ItemHash>) -> Result<()> {
        let keys: HashSet<u32> = wanted.iter().chain(self.by_hash.keys()).map(|hash| hash.key).collect();
        let mut rows = queue.each_identity(|row, key, _| keys.contains(&ItemHash::of_key(key)).then_some(row))?;
        rows.sort_unstable();
        queue.convert_records(
            rows,
            |row, record| Subject::for_review(queue, row, record),
            |subjects| {
                for subject in subjects {
                    for &place in self.by_loose_name.get(loose(&subject.identity.key)).into_iter().flatten() {
                        self.items[place].subject.take_likenesses(&subject);
                    }
                    if wanted.contains(&subject.sheet_key().item) {
                        self.add(Known { subject, chosen_by: ChosenBy::Person });
                    }
                }
                Ok(())
            },
        )
    }

    pub(super) fn keys(&self) -> Vec<String> {
        self.items.iter().map(|item| item.subject.identity.key.clone()).collect()
    }

    fn add(&mut self, item: Known) {
        let place = self.items.len();
        self.by_hash.entry(item.subject.sheet_key().item).or_default().push(place);
        for name in loose_names(&item.subject) {
            self.by_loose_name.entry(name.to_owned()).or_default().push(place);
        }
        self.items.push(item);
    }

    fn with_hash(&self, hash: ItemHash) -> Vec<&Known> {
        self.by_hash.get(&hash).into_iter().flatten().map(|&place| &self.items[place]).collect()
    }

    fn named_like(&self, row: &Subject) -> Vec<&Known> {
        let places = loose_names(row).filter_map(|name| self.by_loose_name.get(name)).flatten();
        places.map(|&place| &self.items[place]).collect()
    }
}

/// An item's key, and also its printed id when that differs from the key.
fn names(subject: &Subject) -> impl Iterator<Item = &str> {
    let id = Some(subject.id.as_str()).filter(|id| !id.is_empty() && *id != subject.identity.key);
    [subject.identity.key.as_str()].into_iter().chain(id)
}

fn loose_names(subject: &Subject) -> impl Iterator<Item = &str> {
    names(subject).map(loose)
}

fn has_same_id(row: &Subject, item: &Subject) -> bool {
    names(row).any(|written| names(item).any(|own| own == written || own == unquoted(written)))
}

/// An id without what a spreadsheet may add or drop.
fn loose(id: &str) -> &str {
    let id = unquoted(id);
    if is_padded_number(id) { id.trim_start_matches('0') } else { id }
}

/// Without the apostrophe that cutline puts before what a spreadsheet would run as a formula.
fn unquoted(text: &str) -> &str {
    text.strip_prefix('\'').unwrap_or(text)
}

fn words(title: &str) -> impl Iterator<Item = &str> {
    unquoted(title).split_whitespace()
}

fn is_padded_number(id: &str) -> bool {
    id.len() > 1 && id.starts_with('0') && id.bytes().all(|byte| byte.is_ascii_digit())
}

/// Such as 1.23457E+15, or a number whose digits after the fifteenth have become zeros.
fn is_rounded_number(id: &str) -> bool {
    let has_zeros_at_end = id.len() > 15 && id.bytes().skip(15).all(|byte| byte == b'0');
    id.replace(',', ".").parse::<f64>().is_ok() && (id.contains(['E', 'e']) || has_zeros_at_end)
}

/// How many seconds each time stands for. A spreadsheet writes a whole column in one way, so a single time with seconds
/// shows that no time has lost them.
fn time_step(times: &[Time], zone: &TimeZone) -> i64 {
    if times.iter().all(|time| zone.to_datetime(time.timestamp()).time() == jiff::civil::Time::midnight()) {
        DAY
    } else if times.iter().all(|time| time.seconds() % MINUTE == 0) {
        MINUTE
    } else {
        1
    }
}
