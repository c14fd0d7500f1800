//! The closures that a search finds, as records. A table of those that wait for a check is a sheet to label, so it is blind.

use cutline_engine::store::{Closure, ReviewIndex, Search, SearchState, Store};
use eyre::Result;
use foldhash::HashMap;
use serde_json::{Value, json};

use super::{Format, Put, trail};

const SHEET_COLUMNS: [&str; 4] = ["id", "title", "closed_at", "time"];

/// A search, and the form of its results.
pub struct ClosureList<'a> {
    pub search: &'a Search,
    pub format: Format,
}

impl ClosureList<'_> {
    fn is_sheet(&self) -> bool {
        self.format == Format::Csv && self.search.state == Some(SearchState::Unchecked)
    }

    /// The columns that a table starts with.
    pub fn columns(&self) -> &'static [&'static str] {
        if self.is_sheet() { &SHEET_COLUMNS } else { &trail::CLOSURE_COLUMNS }
    }

    pub fn each(&self, store: &Store, reviews: &ReviewIndex, put: Put) -> Result<()> {
        if self.is_sheet() {
            let mut telling: HashMap<i64, Vec<String>> = HashMap::default();
            return store.each_closure(self.search, reviews, |closure| {
                let run = &closure.run;
                put(to_check(&closure, telling.entry(run.policy_number).or_insert_with(|| run.policy.telling_fields())))
            });
        }
        let skipped = store.skipped_closures()?;
        let mut line_of = trail::closures_as(self.format);
        store.each_closure(self.search, reviews, |closure| {
            let mut line = line_of(&closure);
            if let Some(why) = skipped.get(&closure.number) {
                line["push_skipped"] = why.as_str().into();
            }
            put(line)
        })
    }
}

/// A closure without its `telling` fields and its grounds, and with the key by which its label finds it again.
fn to_check(closure: &Closure, telling: &[String]) -> Value {
    let subject = &closure.entry.subject;
    json!({
        "id": subject.id,
        "title": subject.title,
        "closed_at": trail::moment(closure.at),
        "time": subject.timestamp().map(trail::moment),
        "item": Value::from_iter(closure.blind_fields(telling)),
        "cutline": {"key": subject.sheet_key().to_string()},
    })
}
