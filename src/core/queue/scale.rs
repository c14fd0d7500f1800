//! The ordered scale of severities.

use std::sync::Arc;

use eyre::{Result, ensure};

use super::usual_levels::means_high;

/// A place on a [`Scale`], counted from its least severe level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(pub u8);

impl Level {
    /// Sorts above every level, so that no floor lets it through.
    pub const UNKNOWN: Level = Level(u8::MAX);
}

/// The names of a queue's severities, least severe first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scale(Arc<[String]>);

impl Scale {
    pub(crate) const MOST_LEVELS: usize = 32;

    pub fn standard() -> Scale {
        Scale(["info", "low", "medium", "high", "critical"].map(String::from).into())
    }

    /// `names` run from least to most severe.
    pub fn new(names: &[String]) -> Result<Scale> {
        ensure!(
            names.len() <= Scale::MOST_LEVELS,
            "--levels lists {} levels, and a scale holds at most {}",
            names.len(),
            Scale::MOST_LEVELS
        );
        let scale = Scale(names.iter().map(|name| name.trim().to_owned()).collect());
        for (level, name) in scale.levels() {
            ensure!(!name.is_empty(), "--levels has an empty name; write it as low,medium,high");
            ensure!(scale.find(name) == Some(level), "--levels names '{name}' twice");
        }
        Ok(scale)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn levels(&self) -> impl DoubleEndedIterator<Item = (Level, &str)> {
        self.0.iter().enumerate().map(|(index, name)| (Level(index as u8), name.as_str()))
    }

    pub fn name(&self, level: Level) -> Option<&str> {
        self.0.get(usize::from(level.0)).map(String::as_str)
    }

    /// The level called high, else the first level that means high or worse, else the top level.
    pub fn high(&self) -> Option<Level> {
        let meaning_high = self.levels().find(|(_, name)| means_high(name)).or(self.levels().next_back());
        self.find("high").or(meaning_high.map(|(level, _)| level))
    }

    /// The level of a name, whatever its letter case.
    pub fn find(&self, name: &str) -> Option<Level> {
        let wanted = name.trim().to_lowercase();
        self.levels().find(|(_, name)| name.to_lowercase() == wanted).map(|(level, _)| level)
    }
}
