//! Ids that occur more than once.

use color_eyre::eyre::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::queue::{Cell, Queue, Role};

const NO_ID: u64 = 0;
const EXAMPLES: usize = 3;
/// Hashes are sorted a share at a time, so that ten million ids need no second copy.
const SHARES: u64 = 16;

/// Stands for an id in eight bytes. `None` when the item has no id.
pub fn fingerprint(id: Cell) -> Option<u64> {
    let text = id.text();
    // A data frame writes whole numbers as 7.0 once their column has a blank, and the blank as NaN.
    let whole = text.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    (!id.is_absent() && !text.eq_ignore_ascii_case("nan")).then(|| xxh3_64(whole.unwrap_or(&text).as_bytes()))
}

impl Queue {
    /// A warning, when an item has the id of an earlier one. It reads the ids again from the source.
    pub fn repeated_ids(&self) -> Result<Option<String>> {
        let Some(field) = self.roles.get(&Role::Id) else { return Ok(None) };
        let runs = self.scan(std::slice::from_ref(field), |_, table| {
            Ok(table.columns[0].iter().map(|&id| fingerprint(id).unwrap_or(NO_ID)).collect::<Vec<_>>())
        })?;
        let (mut repeats, mut examples) = (0, Vec::new());
        for share in 0..SHARES {
            let ids = runs.iter().flatten().copied().zip(0..);
            let mut ids: Vec<(u64, usize)> = ids.filter(|&(id, _)| id != NO_ID && id % SHARES == share).collect();
            ids.sort_unstable();
            for same in ids.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
                repeats += same.len() - 1;
                examples.push(same[1].1);
            }
            examples.sort_unstable();
            examples.truncate(EXAMPLES);
        }
        if repeats == 0 {
            return Ok(None);
        }
        let records = self.records(&examples)?;
        let examples: Vec<_> =
            records.iter().map(|record| format!("'{}' at {}", self.id_of(record), record.place)).collect();
        Ok(Some(format!(
            "{} an earlier id in '{field}', such as {}. Each counts as an item; if they belong to one incident, \
             use --map group={field}.",
            if repeats == 1 { "1 row repeats".to_owned() } else { format!("{repeats} rows repeat") },
            examples.join(", ")
        )))
    }
}
