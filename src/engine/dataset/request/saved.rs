//! What a policy's file says of its own sign-off, and the rule as the file has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::{Bar, Cut, Exception};
use cutline_score::Scorecard;
use jiff::Timestamp;

use crate::store::Signature;

/// For each field in which real items came in bursts, the values that are too common to make one.
pub(crate) type BurstFields = BTreeMap<String, Vec<String>>;

/// A policy as it was read from its file. Flags and the dashboard change the request, and leave this as it is.
pub struct SavedPolicy {
    /// What the file's own claim is worth.
    pub signature: Signature,
    /// A hash of what decides in the file.
    pub hash: String,
    pub saved_by: Option<String>,
    pub saved_at: Option<Timestamp>,
    /// The share of closures to check.
    pub share: Option<f64>,
    pub(crate) incidents_per_escalation: Option<f64>,
    pub(crate) bursts: BurstFields,
    pub(crate) rule: SavedRule,
}

/// The parts of a request that the certificate was for.
pub(crate) struct SavedRule {
    pub cut: Option<Cut>,
    pub bar: Option<Bar>,
    pub floor: Option<String>,
    pub max_miss: f64,
    pub model: Option<Arc<Scorecard>>,
    pub exceptions: Arc<Vec<Exception>>,
    pub mapping: Mapping,
    /// How many other triagers must agree.
    pub others: usize,
}
