//! What makes two items alike enough that a decision about one is a precedent for the other.
//!
//! Each way of being alike gives an item a hash, and items that share a hash are alike in that way. The hashes are a
//! part of the store's format, so the way that they are made must not change.

use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Entity, Queue, Record, Role, Roles, shown_name};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Fields that hold an item's running text.
const BODIES: [&str; 6] = ["body", "text", "description", "abstract", "content", "message"];
/// What mail programs put before the subject of a reply or a forward.
const REPLY_MARKS: [&str; 6] = ["re:", "fw:", "fwd:", "aw:", "sv:", "wg:"];
/// A shorter text is alike only by its title.
const LEAST_WORDS: usize = 8;
const MOST_WORDS: usize = 400;
/// Two texts are alike when all the minimum hashes of some band agree. With these sizes that happens to 99% of the
/// pairs that share nine tenths of their words, to 6% of those that share half, and to 0.2% of those that share 30%.
const BANDS: u64 = 8;
const HASHES_IN_BAND: u64 = 7;

/// One way in which an item can be like others.
#[derive(Clone, Debug, PartialEq)]
pub struct Likeness {
    pub(crate) hash: i64,
    /// What the items have in common, such as `rule and host`.
    pub name: String,
    /// The fields that the items agree in, with their values. Empty when the items are only nearly the same.
    pub shared: Vec<(String, String)>,
}

/// The parts of an item that likenesses are made from.
pub(crate) struct Traits<'a> {
    record: &'a Record,
    entities: &'a [Entity],
    /// The field and its value.
    rule: Option<(String, String)>,
    title: Option<(String, String)>,
    incident: Option<(String, String)>,
}

impl<'a> Traits<'a> {
    pub(crate) fn in_queue(queue: &'a Queue, record: &'a Record) -> Traits<'a> {
        Traits::new(record, &queue.roles, &queue.outline.entities)
    }

    pub(crate) fn new(record: &'a Record, roles: &Roles, entities: &'a [Entity]) -> Traits<'a> {
        let rule = field_and_value(record, roles.get(&Role::Rule));
        let title = field_and_value(record, roles.get(&Role::Title));
        Traits { record, entities, rule, title, incident: field_and_value(record, roles.get(&Role::Group)) }
    }

    /// Every hash that the store indexes a review of this item under.
    pub(crate) fn hashes(&self) -> Vec<i64> {
        let all = [self.exact(), self.near(), self.of_entities()].concat();
        let mut hashes: Vec<i64> = all.iter().map(|likeness| likeness.hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes
    }

    /// The narrowest first: the rule with all entities, the rule with each entity, and the title. An item without a
    /// rule has its title for one, and an item without a title has its rule for one.
    pub(crate) fn exact(&self) -> Vec<Likeness> {
        let mut all = Vec::new();
        let rule = self.rule.as_ref().map(|rule| ("rule", rule));
        let title = self.title.as_ref().map(|title| ("title", title));
        if let Some((word, kind)) = rule.or(title) {
            let present = self.entities.iter().filter_map(|entity| Some((entity, entity.in_record(self.record)?)));
            let present: Vec<(&Entity, String)> = present.collect();
            if present.len() > 1 {
                all.push(with_entities(word, kind, &present));
            }
            all.extend(present.chunks(1).map(|one| with_entities(word, kind, one)));
        }
        if let Some((word, named)) = title.or(rule) {
            all.push(Likeness { hash: of_title(&named.1), name: word.to_owned(), shared: vec![named.clone()] });
        }
        all
    }

    /// One for the incident and one for each entity, whatever the rule, and whichever field of its family names it.
    pub(crate) fn of_entities(&self) -> Vec<Likeness> {
        let mut all = Vec::new();
        if let Some((field, value)) = &self.incident {
            let hash = xxh3_64(format!("{}#{value}", shown_name(field)).as_bytes()) as i64;
            all.push(Likeness { hash, name: "incident".to_owned(), shared: vec![(field.clone(), value.clone())] });
        }
        for entity in self.entities {
            if let Some(value) = entity.in_record(self.record) {
                let hash = xxh3_64(format!("{}={value}", entity.family).to_lowercase().as_bytes()) as i64;
                all.push(Likeness { hash, name: entity.label.clone(), shared: vec![(entity.field.clone(), value)] });
            }
        }
        all
    }

    /// The likenesses of nearly the same text. Digits are left out, since they are what differs between the copies of
    /// a template.
    pub(crate) fn near(&self) -> Vec<Likeness> {
        let title = self.title.as_ref().map_or("", |(_, title)| title);
        let body = BODIES.iter().find_map(|field| self.record.borrowed_text(field)).unwrap_or_default();
        let mut words = word_hashes(without_reply_marks(title));
        let mut hashes = Vec::new();
        // A title of a word or two, such as an id, says nothing once its digits are gone.
        if words.len() > 2 {
            hashes.push(words.iter().fold(1, |hash, word| xxh3_64_with_seed(&word.to_le_bytes(), hash)));
        }
        words.extend(word_hashes(&body));
        if words.len() >= LEAST_WORDS {
            hashes.extend((0..BANDS).map(|band| band_of(&words, band)));
        }
        hashes.into_iter().map(|hash| Likeness { hash: hash as i64, name: "text".into(), shared: Vec::new() }).collect()
    }
}

fn field_and_value(record: &Record, field: Option<&String>) -> Option<(String, String)> {
    let text = record.borrowed_text(field?)?;
    Some((field?.clone(), canonical(&text)?.to_owned()))
}

/// The likeness of items of one `kind` about the same entities. `word` says whether the kind is a rule or a title.
fn with_entities(word: &str, kind: &(String, String), entities: &[(&Entity, String)]) -> Likeness {
    let mut hash = of_title(&kind.1) as u64;
    let mut shared = vec![kind.clone()];
    let mut names = vec![word.to_owned()];
    let seed = hash;
    for (entity, value) in entities {
        // The parts are added up, so that the order in which a mapping lists its entities does not matter.
        let text = format!("{}={value}", shown_name(&entity.field)).to_lowercase();
        hash = hash.wrapping_add(xxh3_64_with_seed(text.as_bytes(), seed));
        shared.push((entity.field.clone(), value.clone()));
        if !names.contains(&entity.label) {
            names.push(entity.label.clone());
        }
    }
    let last = names.pop().unwrap_or_default();
    let name = if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) };
    Likeness { hash: hash as i64, name, shared }
}

/// The hash of a title, whatever its case and spacing, and whether or not it is a reply's.
pub(super) fn of_title(title: &str) -> i64 {
    let lower = without_reply_marks(title).to_lowercase();
    lower.split_whitespace().fold(0, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash)) as i64
}

fn without_reply_marks(title: &str) -> &str {
    let mut title = title.trim();
    while let Some(colon) = title.find(':').filter(|&colon| colon + 1 < title.len())
        && REPLY_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(&title[..=colon]))
    {
        title = title[colon + 1..].trim_start();
    }
    title
}

fn word_hashes(text: &str) -> Vec<u64> {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.take(MOST_WORDS).map(|word| xxh3_64(word.to_lowercase().as_bytes())).collect()
}

/// One hash for a band's minimum hashes.
fn band_of(words: &[u64], band: u64) -> u64 {
    let mut hash = band;
    for place in 0..HASHES_IN_BAND {
        let multiplier = xxh3_64(&(band * HASHES_IN_BAND + place).to_le_bytes()) | 1;
        let least = words.iter().map(|word| word.wrapping_mul(multiplier)).min().unwrap_or(0);
        hash = xxh3_64_with_seed(&least.to_le_bytes(), hash);
    }
    hash
}
