//! The versions of the rules by which a value is read.

use serde::Deserialize;

/// How a cell becomes keys and words. A model file names its rules, so that its scores stay as they were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u32")]
pub enum ReadingRules {
    /// Categories ignore the case of ASCII letters only. Text is read by `first_words`.
    #[default]
    One = 1,
    /// Categories ignore the case of any letter. Text is read by `words`.
    Two = 2,
}

impl ReadingRules {
    /// The rules by which a new model is fitted.
    pub const LATEST: ReadingRules = ReadingRules::Two;
}

impl TryFrom<u32> for ReadingRules {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<ReadingRules, Self::Error> {
        match number {
            1 => Ok(ReadingRules::One),
            2 => Ok(ReadingRules::Two),
            _ => Err("this cutline has readings 1 and 2; upgrade cutline for a later one"),
        }
    }
}
