//! The versions of the message model.

use serde::Deserialize;

/// The rules by which text is read. A file keeps the rules that it was written for, so that its scores stay as they
/// were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) enum Version {
    #[default]
    One,
    Two,
    Three,
}

impl TryFrom<u32> for Version {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Version, Self::Error> {
        match number {
            1 => Ok(Version::One),
            2 => Ok(Version::Two),
            3 => Ok(Version::Three),
            _ => Err("this cutline has versions 1 to 3 of the message model; upgrade cutline for a later one"),
        }
    }
}
