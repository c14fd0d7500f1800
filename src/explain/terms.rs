//! What items, and the two kinds of them, are called in this kind of queue.

use crate::dataset::Analysis;
use crate::store::Judgement;

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub items: &'a str,
    pub real: &'static str,
    pub benign: &'static str,
    /// What the certificate counts.
    pub incident: &'static str,
}

impl Terms<'_> {
    pub fn of(analysis: &Analysis) -> Terms<'_> {
        let items = match analysis.words.items.as_str() {
            "items" if analysis.queue.find_field("abstract").is_some() => "papers",
            items => items,
        };
        let [real, benign, incident] = match items {
            "papers" => ["relevant", "irrelevant", "relevant paper"],
            "messages" => ["urgent", "routine", "urgent message"],
            "facts" => ["wanted", "unwanted", "wanted fact"],
            "links" => ["wanted", "unwanted", "wanted link"],
            _ => ["real", "benign", "incident"],
        };
        Terms { items, real, benign, incident: if analysis.queue.group.is_some() { "incident" } else { incident } }
    }

    pub fn judgement(&self, judgement: Judgement) -> &'static str {
        match judgement {
            Judgement::Real => self.real,
            Judgement::Benign => self.benign,
            Judgement::Unsure => judgement.name(),
        }
    }
}
