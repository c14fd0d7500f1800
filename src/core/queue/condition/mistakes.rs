//! Values in the notation of another language, which would be taken for text and match nothing.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Deserializer};

use super::fold::fold;
use super::pattern::has_wildcard;
use super::{Condition, Literal, Operator, Quoting, address};

/// Patterns of mistaken values, each with what such a value looks like and what to write. They are tried on the value
/// as it was typed.
static SIGNS: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
    let regex = [
        r"^\^",
        r"^\(\?[a-z]",
        r"(^|[^\w*?\\/])\.\*",
        r"\w\.\+($|\W)",
        r"\\[dws][+{]|[-_]\\d",
        r"\[([0-9]-[0-9]|a-z|A-Z|a-f)+\]",
        r"^[\w-]+(\\\.[\w-]+)+$",
        r"\(\w[\w.-]*(\|[\w.-]+)+\)",
        r"^/[^/]*(\.\*|[\^$\\+])[^/]*/i?$",
    ];
    [
        (regex.join("|"), "a regular expression; write a wildcard such as dc-* or a list such as in [dc-01, dc-02]"),
        (
            r"(^|\s)\S*[^\s0-9.,(\[<>=~+-]\S*%$|\d\.%$|^%[a-z.@_-][^%]*$".to_owned(),
            "a pattern for SQL's LIKE; write * in place of %",
        ),
        (
            r"^[0-9]{1,3}(\.[0-9]{1,3}){2,3}/[0-9.]+$|^[0-9]{1,3}(\.[0-9]{1,3}){3} ?(-|\.\.) ?[0-9.]+$|^[0-9a-fA-F:]*::[0-9a-fA-F:]*/[0-9]+$"
                .to_owned(),
            "an address range with a mistake in it; write one such as 10.0.0.0/8 or 10.0.0.1-10.0.0.9",
        ),
        (
            r"^[0-9][-0-9./:]*[0-9]\.\.[0-9][-0-9./:]*$".to_owned(),
            "a range; write both ends, such as day >= 2026-03-01 and day <= 2026-03-31",
        ),
        // Scores such as 9.8/10 and shares such as 3/8 are text.
        (
            r"^[0-9]{2,3}/8$|^(224|240)/4$|^[0-9]{2,3}\.[0-9]{1,3}/(8|9|1[1-6]|24)$|^100\.64/10$".to_owned(),
            "a network in short; write all four parts, such as 10.0.0.0/8 or 172.16.0.0/12",
        ),
        (
            r"(?i)^[0-9]{1,3}(\.([0-9]{1,3}|x{1,3}|\*)){2}\.x{1,3}(/[0-9]+)?$".to_owned(),
            "an address range; write a network such as 10.1.0.0/16, or * in place of x",
        ),
        (
            r"^[\w.-]*[0-9]\.{2,3}[\w-]*[0-9][\w.-]*$|^[\w.-]+[\[{][0-9]+(-|\.\.)[0-9]+[\]}][\w.-]*$".to_owned(),
            "a range of names; write a wildcard such as dc-0? or a list such as in [dc-01, dc-02]",
        ),
    ]
    .map(|(pattern, meaning)| (Regex::new(&pattern).expect("the pattern is a constant"), meaning))
});

/// Why a value cannot be taken as text, with the remedy.
pub(crate) fn in_text(literal: &Literal, operator: Operator) -> Option<String> {
    let written = literal.written.as_str();
    if fold(written).is_empty() && (written.is_empty() || operator != Operator::Contains) {
        return Some("an empty value matches nothing; write FIELD is missing, or FIELD is present".to_owned());
    }
    if literal.quoting == Quoting::Exactly {
        return None;
    }
    let meaning = match address::range(written) {
        Some(_) if operator == Operator::Contains => "an address range; write == in place of contains",
        Some(_) => return None,
        None => SIGNS.iter().find(|(sign, _)| sign.is_match(written))?.1,
    };
    Some(format!("'{written}' looks like {meaning}. {}", as_text(written)))
}

/// The second remedy of every refusal.
pub(crate) fn as_text(written: &str) -> String {
    format!("If it is plain text, write exactly \"{}\"", written.replace('"', "\"\""))
}

impl Condition {
    /// The condition as an exception of a policy that was saved under the first version of the language reads it.
    pub fn saved_in_first_version(self, closes: bool) -> Condition {
        self.in_first_version(closes, |literal, operator| in_text(literal, operator).is_some())
    }

    /// Parses a condition for a model or a mapping, which take every value as it is written.
    pub fn parse_plain(text: &str) -> Result<Condition, String> {
        let condition: Condition = text.parse()?;
        let mut literals = condition.comparisons().iter().flat_map(|comparison| &comparison.values);
        match literals.find(|literal| is_bare_pattern(literal)) {
            Some(Literal { written, .. }) => Err(format!(
                "'{written}' would be compared as plain text, since wildcards and address ranges work only in exceptions \
                 and filters; write contains or a list. {}",
                as_text(written)
            )),
            None => Ok(condition),
        }
    }
}

fn is_bare_pattern(literal: &Literal) -> bool {
    literal.quoting == Quoting::Bare && (has_wildcard(literal) || address::range(&literal.written).is_some())
}

/// This is how a model's conditions are read.
impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Condition, D::Error> {
        Condition::parse_plain(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
