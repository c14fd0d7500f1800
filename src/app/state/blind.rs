//! What a blind review keeps out of sight. Whatever shows or writes a conclusion asks here first.

use cutline_core::queue::is_hidden;
use cutline_engine::dataset::Analysis;
use cutline_engine::dataset::filter::Filter;
use cutline_engine::store::Closure;

use super::reviews::Reviews;

/// Something that the screen is about to show or write.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// Anything that ranks, groups or exports items by their score, verdict, truth or outcome.
    Conclusions,
    /// One item's score, verdict, truth and outcome.
    Item(u32),
    Closure(&'a Closure),
    /// A field's values, for items whether reviewed or not.
    Field(&'a str),
    Filter(&'a Filter),
}

/// Whether a blind review may show `content`. An item's conclusions appear once the item has been reviewed.
pub(crate) fn allows(content: Content, analysis: &Analysis, reviews: &Reviews) -> bool {
    match content {
        Content::Conclusions => false,
        Content::Item(row) => reviews.judgement(row).is_some(),
        Content::Closure(closure) => closure.review.is_some(),
        Content::Field(name) => name != "truth" && !is_hidden(name, &analysis.telling_fields().all()),
        Content::Filter(filter) => !filter.reveals(&analysis.telling_fields().all()),
    }
}
