//! What a triager is given and what it gives back, whether it is a command or an endpoint.

use std::sync::atomic::AtomicBool;

use eyre::Result;

use super::answer::AskResult;

/// One item, narrowed to what the triager may see.
pub struct OutgoingItem {
    pub row: usize,
    /// The item's own id, with a number added when another item has that id too.
    pub id: String,
    /// The item as a line of JSON.
    pub line: String,
    /// The key of the item's answer in a store. It is the same for the same item, triager and rubric, wherever the item
    /// stands in its file.
    pub(crate) hash: String,
}

/// A command, or a model behind an endpoint.
pub trait TriagerClient: Sync {
    /// Such as "the command".
    fn name(&self) -> &'static str;

    /// A hash that differs when the triager or its rubric does.
    fn fingerprint(&self) -> u64;

    /// What a policy knows the triager by, with its rubric. A command's own text may hold a secret, so it is only hashed.
    fn identity(&self) -> String {
        format!("command {:016x}", self.fingerprint())
    }

    /// All that the triager gets for this item, as a line of JSON.
    fn request_for(&self, item: &OutgoingItem) -> String;

    /// Asks about a batch. This fails only when no later call could do better.
    fn ask(&self, items: &[&OutgoingItem], stop: &AtomicBool) -> Result<Call>;
}

/// What came of one call.
pub struct Call {
    /// The answer for each item, unless the triager did not speak of that item.
    pub answers: Vec<Option<AskResult>>,
    /// Why the triager left items without an answer.
    pub(crate) silence: String,
    /// The service failed, whatever the items were.
    pub(crate) is_outage: bool,
    /// Why an answer that an endpoint charges for was of no use.
    pub(crate) waste: Option<String>,
    pub tokens: Tokens,
}

/// The size of requests and answers, as an endpoint counts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub sent: u64,
    pub received: u64,
}

impl Tokens {
    pub(crate) fn plus(self, more: Tokens) -> Tokens {
        Tokens { sent: self.sent.saturating_add(more.sent), received: self.received.saturating_add(more.received) }
    }

    pub fn total(self) -> u64 {
        self.sent.saturating_add(self.received)
    }
}
