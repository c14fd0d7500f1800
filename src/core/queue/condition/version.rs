//! Versions, which compare part by part: 1.9 comes before 1.10, and 1.10 is not 1.1.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;

use super::Operator;

/// One part. SQL reads versions by these patterns too, and its integers have room for so many digits.
pub const PART: &str = "[0-9]{1,18}";
/// What may follow the parts, as in `1.2.3-rc1`, `1.1.1k` or `5.3.release`. The x of `1.x` stands for a missing part.
pub const SUFFIX: &str = "([-+~_a-z]|[.][a-w])[-+~_.a-z0-9]*";

static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("^v?(?:(?<parts>{PART}(?:[.]{PART})+)(?<suffix>{SUFFIX})?|(?<only>{PART}))$"))
        .expect("the pattern is a constant")
});

/// A version such as `1.2.3-rc1`.
#[derive(Clone, Debug)]
pub struct Version {
    /// The parts as they were written, since 1.01 may be another version than 1.1.
    pub parts: Vec<String>,
    pub suffix: String,
}

impl Version {
    /// Reads a version from folded text.
    pub fn read(text: &str) -> Option<Version> {
        let found = VERSION.captures(text)?;
        let parts = found.name("parts").or(found.name("only"))?.as_str().split('.');
        let suffix = found.name("suffix").map_or("", |suffix| suffix.as_str());
        Some(Version { parts: parts.map(String::from).collect(), suffix: suffix.to_owned() })
    }

    /// A part that is not written is zero.
    pub fn part(&self, place: usize) -> u64 {
        self.parts.get(place).and_then(|part| part.parse().ok()).unwrap_or(0)
    }

    /// Compares a cell with this version. `None` where projects differ in what they mean.
    pub fn judge(&self, operator: Operator, text: &str) -> Option<bool> {
        let found = Version::read(text)?;
        let mut places = 0..found.parts.len().max(self.parts.len());
        let Some(place) = places.find(|&place| found.part(place) != self.part(place)) else {
            // A suffix comes before the bare version in one project, and after it in another.
            let is_spelt_alike =
                found.suffix == self.suffix && found.parts.iter().zip(&self.parts).all(|(a, b)| a == b);
            return is_spelt_alike.then(|| operator.accepts(Ordering::Equal));
        };
        // Whoever writes == 1.2 may or may not mean 1.2.3 as well.
        let is_in_series = operator == Operator::Equal && place >= self.parts.len();
        (!is_in_series).then(|| operator.accepts(found.part(place).cmp(&self.part(place))))
    }
}
