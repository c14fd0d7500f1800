//! Fields that a few records may all lack, in formats that leave out what is blank.

use cutline_core::queue::condition::field_named;
use cutline_core::queue::{Roles, WarningKind, counted};

use super::inputs::Source;

/// A field that a policy reads, and that many items lack.
#[derive(Clone)]
pub struct SparseField {
    pub name: String,
    /// When more items than this all lack the field, the export has lost it.
    pub most_items: usize,
}

impl Source {
    /// Counts as blank each of the `sparse` fields that no record has, if so few `items` may lack it by chance.
    pub(crate) fn allow_sparse_fields(&self, sparse: &[SparseField], items: usize) {
        if self.has_header() || self.sample.is_empty() {
            return;
        }
        for field in sparse.iter().filter(|field| items <= field.most_items) {
            if field_named(&field.name, &self.context.fields.all(), &Roles::new()).is_some() {
                continue;
            }
            self.context.fields.add([&field.name]);
            // Beyond the sample, a nested field may be there without having been noted yet.
            if (1..=self.sample.len()).contains(&items) {
                let items = counted(items as u64, "item");
                let text =
                    format!("The policy reads '{}', which this pull of {items} lacks. It counts as blank.", field.name);
                self.context.warn(WarningKind::SparseField, text);
            }
        }
    }
}
