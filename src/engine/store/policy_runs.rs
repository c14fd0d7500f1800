//! Which policies have run in a store.

use eyre::Result;
use foldhash::HashSet;

use super::{DecidingParts, Policy, Store};

impl Store {
    /// Whether any run has been made with a policy that decides as this one does.
    pub(crate) fn has_run(&self, policy: &Policy) -> Result<bool> {
        const QUERY: &str = "SELECT EXISTS (SELECT 1 FROM policies
            WHERE decides = ? AND EXISTS (SELECT 1 FROM runs WHERE policy = policies.number))";
        self.read(|connection| connection.query_row(QUERY, [&policy.decides], |row| row.get(0)))
    }

    /// The numbers of the runs whose policy had the model with this text.
    pub(crate) fn runs_scored_by(&self, model: &str) -> Result<HashSet<i64>> {
        const QUERY: &str =
            "SELECT number FROM runs WHERE policy IN (SELECT number FROM policies WHERE instr(decides || ',', ?))";
        let part = DecidingParts::part_of_model(model);
        self.read(|connection| connection.prepare(QUERY)?.query_map([part], |row| row.get(0))?.collect())
    }

    /// The numbers of the policies that have run from a file whose deciding keys have this hash.
    pub fn policies_from_file(&self, hash: &str) -> Result<Vec<i64>> {
        const QUERY: &str = "SELECT DISTINCT policy FROM sign_offs WHERE hash = ?";
        self.read(|connection| connection.prepare(QUERY)?.query_map([hash], |row| row.get(0))?.collect())
    }
}
