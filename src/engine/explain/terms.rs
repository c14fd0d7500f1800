//! What items, and the two kinds of them, are called in this kind of queue.

use cutline_core::policy::Unit;

use crate::dataset::Analysis;
use crate::store::Judgement;

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub items: &'a str,
    pub real: &'static str,
    pub benign: &'static str,
    /// One real item.
    pub(crate) real_item: &'static str,
    /// What the figures count as caught or missed: an incident where a field tells one, and else a real item.
    pub incident: &'static str,
}

impl Terms<'_> {
    pub fn of(analysis: &Analysis) -> Terms<'_> {
        let items = match analysis.words.items.as_str() {
            "items" if analysis.queue.find_field("abstract").is_some() => "papers",
            items => items,
        };
        let [real, benign, real_item] = match items {
            "papers" => ["relevant", "irrelevant", "relevant paper"],
            "messages" => ["urgent", "routine", "urgent message"],
            "facts" => ["wanted", "unwanted", "wanted fact"],
            "links" => ["wanted", "unwanted", "wanted link"],
            _ => ["real", "benign", "real item"],
        };
        let incident = if analysis.queue.group.is_some() { "incident" } else { real_item };
        Terms { items, real, benign, real_item, incident }
    }

    /// Where there is no queue to look at.
    pub const PLAIN: Terms<'static> =
        Terms { items: "items", real: "real", benign: "benign", real_item: "real item", incident: "real item" };

    /// What one of a count is called.
    pub fn unit(&self, unit: &Unit) -> &'static str {
        if *unit == Unit::Item { self.real_item } else { "incident" }
    }

    pub fn judgement(&self, judgement: Judgement) -> &'static str {
        match judgement {
            Judgement::Real => self.real,
            Judgement::Benign => self.benign,
            Judgement::Unsure => judgement.name(),
        }
    }
}
