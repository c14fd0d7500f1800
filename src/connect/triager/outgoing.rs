//! The items as a triager gets them.

use cutline_core::queue::{Marks, Record, Role};
use cutline_engine::dataset::Evaluation;
use eyre::Result;
use foldhash::HashSet;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::answer::AnswerKind;
use super::disclosed::Disclosed;
use super::disclosure::{Disclosure, refuse_misspelt};
use super::run::Triager;

pub struct OutgoingItem {
    pub row: usize,
    /// The item's own, with a number added when another has it too.
    pub id: String,
    pub line: String,
    /// The same for the same item, triager and rubric, wherever the item stands in its file.
    pub(crate) hash: String,
}

pub struct Outgoing {
    pub items: Vec<OutgoingItem>,
    pub disclosed: Disclosed,
}

impl Outgoing {
    /// An excluded item is not sent. Nor is one that could not be parsed, since its text may hold its truth.
    pub fn of(
        evaluation: &Evaluation,
        disclosure: &Disclosure,
        triager: &dyn Triager,
        kind: AnswerKind,
    ) -> Result<Outgoing> {
        let queue = &evaluation.queue;
        let mut all = Vec::new();
        let mut disclosed = Disclosed::default();
        let mut taken = HashSet::default();
        let id_field = queue.roles.get(&Role::Id);
        let mut add = |row: usize, mut record: Record| {
            let own_id = queue.role_text(&record, Role::Id);
            let mut id = queue.id_of(&record);
            if id_field.is_some_and(|field| !disclosure.allows_id(field, &id)) {
                id = record.place.short();
            }
            while !taken.insert(id.clone()) {
                id = format!("{id}#{}", row + 1);
            }
            disclosure.narrow(&mut record.fields, &mut disclosed);
            let mut item = Value::Object(record.fields);
            let hash =
                xxh3_128_with_seed(format!("{} {own_id:?} {item}", kind.rubric()).as_bytes(), triager.fingerprint());
            if Record::show(&item["id"]) != id {
                item["id"] = id.as_str().into();
            }
            all.push(OutgoingItem { row, id, line: format!("{item}\n"), hash: format!("{hash:032x}") });
        };
        let rows = (0..queue.len()).filter(|&row| !queue.marks[row].has(Marks::EXCLUDED));
        queue.convert_records(
            rows,
            |row, record| (row, record.clone()),
            |records| {
                records
                    .into_iter()
                    .filter(|(_, record)| record.fault.is_none())
                    .for_each(|(row, record)| add(row, record));
                Ok(())
            },
        )?;
        refuse_misspelt(&evaluation.request.field_choices.ignored, &disclosed)?;
        Ok(Outgoing { items: all, disclosed })
    }
}
