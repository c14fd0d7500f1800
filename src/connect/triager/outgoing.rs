//! The items as a triager gets them.

use cutline_core::queue::{Marks, Queue, Record, Role};
use cutline_engine::dataset::Evaluation;
use eyre::Result;
use foldhash::HashSet;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::answer::AnswerKind;
use super::call::{OutgoingItem, TriagerClient};
use super::disclosed::Disclosed;
use super::disclosure::{Disclosure, refuse_misspelt};

/// Every item that may be sent, and an account of their fields.
pub struct Outgoing {
    pub items: Vec<OutgoingItem>,
    pub disclosed: Disclosed,
}

impl Outgoing {
    /// An excluded item is not sent. Nor is a record that could not be parsed, since its text may hold its truth.
    pub fn of(
        evaluation: &Evaluation,
        disclosure: &Disclosure,
        triager: &dyn TriagerClient,
        kind: AnswerKind,
    ) -> Result<Outgoing> {
        let queue = &evaluation.queue;
        let mut preparer = Preparer {
            queue,
            disclosure,
            kind,
            fingerprint: triager.fingerprint(),
            taken_ids: HashSet::default(),
            disclosed: Disclosed::default(),
        };
        let mut items = Vec::new();
        let rows = (0..queue.len()).filter(|&row| !queue.marks[row].has(Marks::EXCLUDED));
        queue.convert_records(
            rows,
            |row, record| (row, record.clone()),
            |records| {
                for (row, record) in records {
                    if record.fault.is_none() {
                        items.push(preparer.item(row, record));
                    }
                }
                Ok(())
            },
        )?;
        refuse_misspelt(&evaluation.request.field_choices.ignored, &preparer.disclosed)?;
        Ok(Outgoing { items, disclosed: preparer.disclosed })
    }
}

/// Turns records into outgoing items, and remembers what it has sent and withheld.
struct Preparer<'a> {
    queue: &'a Queue,
    disclosure: &'a Disclosure,
    kind: AnswerKind,
    /// The triager's fingerprint, which seeds each item's hash.
    fingerprint: u64,
    taken_ids: HashSet<String>,
    disclosed: Disclosed,
}

impl Preparer<'_> {
    fn item(&mut self, row: usize, mut record: Record) -> OutgoingItem {
        let own_id = self.queue.role_text(&record, Role::Id);
        let id = self.unique_id(row, &record);
        self.disclosure.narrow(&mut record.fields, &mut self.disclosed);
        let mut item = Value::Object(record.fields);
        // The hash is taken before the id is put in, since that id may depend on the item's place in its file.
        let question = format!("{} {own_id:?} {item}", self.kind.rubric());
        let hash = xxh3_128_with_seed(question.as_bytes(), self.fingerprint);
        if Record::show(&item["id"]) != id {
            item["id"] = id.as_str().into();
        }
        OutgoingItem { row, id, line: format!("{item}\n"), hash: format!("{hash:032x}") }
    }

    /// The id by which the triager names an item. The item's place stands in for an id that must be withheld.
    fn unique_id(&mut self, row: usize, record: &Record) -> String {
        let mut id = self.queue.id_of(record);
        if self.queue.roles.get(&Role::Id).is_some_and(|field| !self.disclosure.allows_id(field, &id)) {
            id = record.place.short();
        }
        while !self.taken_ids.insert(id.clone()) {
            id = format!("{id}#{}", row + 1);
        }
        id
    }
}
