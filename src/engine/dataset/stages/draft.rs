//! What each stage hands on to the next, beside the facts that it adds.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Queue, Warning};

use super::opened::QueueLoader;
use crate::dataset::figures::left_out::LeftOut;
use crate::dataset::learning::OwnFit;
use crate::dataset::triagers::Triagers;

/// A queue on its way to becoming an analysis. The fields are those of the same names in `Analysis`.
pub(super) struct Draft<'a> {
    pub loader: &'a QueueLoader,
    pub queue: Queue,
    pub mapping: Mapping,
    pub warnings: Vec<Warning>,
    pub triagers: Arc<Triagers>,
    pub has_reused_ids: bool,
    pub own_fit: OwnFit,
    pub unsplit: Option<Queue>,
    pub left_out: Vec<LeftOut>,
}
