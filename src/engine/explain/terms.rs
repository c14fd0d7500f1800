//! What items, and the two kinds of them, are called in this kind of queue.

use cutline_core::policy::Unit;

use crate::dataset::Analysis;
use crate::store::Judgement;

/// The kinds of item that have words of their own for "real" and "benign".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Papers,
    Messages,
    Facts,
    Links,
    /// Alerts, and whatever else a model calls its items.
    Other,
}

impl ItemKind {
    /// The kind that a model declares with its `items` key. Only this function reads that word; other code asks the kind.
    fn declared(items: &str) -> ItemKind {
        match items {
            "papers" => ItemKind::Papers,
            "messages" => ItemKind::Messages,
            "facts" => ItemKind::Facts,
            "links" => ItemKind::Links,
            _ => ItemKind::Other,
        }
    }

    fn terms(self) -> Terms<'static> {
        let plain = Terms { kind: self, ..Terms::PLAIN };
        match self {
            ItemKind::Papers => Terms { real: "relevant", benign: "irrelevant", real_item: "relevant paper", ..plain },
            ItemKind::Messages => Terms { real: "urgent", benign: "routine", real_item: "urgent message", ..plain },
            ItemKind::Facts => Terms { real: "wanted", benign: "unwanted", real_item: "wanted fact", ..plain },
            ItemKind::Links => Terms { real: "wanted", benign: "unwanted", real_item: "wanted link", ..plain },
            ItemKind::Other => plain,
        }
    }
}

/// The nouns and adjectives that sentences about one queue use.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub kind: ItemKind,
    /// In the plural, such as `papers`.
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
        let declared = analysis.words.items.as_str();
        // Where no model names the items, an abstract shows that they are papers.
        let is_literature = declared == Terms::PLAIN.items && analysis.queue.find_field("abstract").is_some();
        let items = if is_literature { "papers" } else { declared };
        let terms = ItemKind::declared(items).terms();
        let incident = if analysis.queue.group.is_some() { "incident" } else { terms.real_item };
        Terms { items, incident, ..terms }
    }

    /// The terms to use where there is no queue to look at, as in a store's audit.
    pub const PLAIN: Terms<'static> = Terms {
        kind: ItemKind::Other,
        items: "items",
        real: "real",
        benign: "benign",
        real_item: "real item",
        incident: "real item",
    };

    /// The singular noun for what a count of misses counts.
    pub fn unit(&self, unit: &Unit) -> &'static str {
        if *unit == Unit::Item { self.real_item } else { "incident" }
    }

    /// What a reviewer's judgement is called in this queue.
    pub fn judgement(&self, judgement: Judgement) -> &'static str {
        match judgement {
            Judgement::Real => self.real,
            Judgement::Benign => self.benign,
            Judgement::Unsure => judgement.name(),
        }
    }
}
