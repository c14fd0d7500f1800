//! What the severities and priorities of other tools mean on the standard scale.

use std::sync::LazyLock;

use regex::Regex;

use super::other_languages;

/// Words that come together, each with its standard level.
type Family = &'static [(&'static str, &'static str)];

const FAMILIES: [Family; 10] = [
    &[("info", "info"), ("low", "low"), ("medium", "medium"), ("high", "high"), ("critical", "critical")],
    &[
        ("informational", "info"),
        ("information", "info"),
        ("moderate", "medium"),
        ("med", "medium"),
        ("crit", "critical"),
    ],
    // Jira's Major is its default, but a monitor's is an outage. The preset knows which; here it counts as the worse.
    &[("trivial", "info"), ("minor", "low"), ("major", "high"), ("blocker", "critical")],
    &[("lowest", "info"), ("highest", "critical"), ("very low", "info"), ("very high", "critical")],
    &[("normal", "medium"), ("urgent", "critical"), ("emergency", "critical")],
    &[("planning", "info"), ("negligible", "info"), ("important", "high"), ("severe", "high")],
    &[("cosmetic", "info"), ("showstopper", "critical")],
    &[("s0", "critical"), ("s1", "critical"), ("s2", "high"), ("s3", "medium"), ("s4", "low")],
    &[("p0", "critical"), ("p1", "critical"), ("p2", "high"), ("p3", "medium"), ("p4", "low"), ("p5", "info")],
    &[
        ("sev0", "critical"),
        ("sev1", "critical"),
        ("sev2", "high"),
        ("sev3", "medium"),
        ("sev4", "low"),
        ("sev5", "info"),
    ],
];

/// A word with a number before or after it, such as `1 - Critical`, `P2: High` or `Low (4)`.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:p|s|sev)? ?\d\W+([a-z ]+)\)?$|^([a-z ]+?)\W+(?:p|s|sev)? ?\d\)?$")
        .expect("the pattern is a constant")
});

/// A word with a symbol or the name of its scale beside it, such as `🔴 High`, `priority::high` or `High risk`.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    let name = "(?:severity|priority|prio|risk|urgency)";
    Regex::new(&format!(r"(?i)^[\p{{So}}\x{{FE0F}} ]*(?:{name}[ :/_-]+)?(.+?)(?:[ _-]{name})?[\p{{So}}\x{{FE0F}} ]*$"))
        .expect("the pattern is a constant")
});

/// A text in lower case, without spaces, hyphens and underscores.
fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !b" -_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

/// Whether any family's word stands in a text. Most values show by this that they are no level, and then no pattern has
/// to be compiled.
fn holds_a_word(text: &str) -> bool {
    let own: Vec<u8> = letters(text).collect();
    FAMILIES.into_iter().flatten().any(|(word, _)| (0..own.len()).any(|at| starts_with(&own[at..], word)))
}

fn starts_with(own: &[u8], word: &str) -> bool {
    letters(word).enumerate().all(|(at, letter)| own.get(at) == Some(&letter))
}

/// The family that has this word, and the word's level.
fn find(text: &str) -> Option<(Family, &'static str)> {
    if text.len() >= 20 {
        return None;
    }
    FAMILIES.into_iter().find_map(|family| {
        let (_, level) = family.iter().find(|(known, _)| letters(known).eq(letters(text)))?;
        Some((family, *level))
    })
}

/// [`find`], for a word with a number beside it.
fn find_numbered(text: &str) -> Option<(Family, &'static str)> {
    let parts = NUMBERED.captures(text)?;
    find(parts.get(1).or(parts.get(2))?.as_str())
}

/// [`find`], for a word with a symbol or the name of its scale beside it.
fn find_labelled(text: &str) -> Option<(Family, &'static str)> {
    find(&LABELLED.captures(text)?[1])
}

/// The name of the standard level that a value means. Where the value has a word and a number, the word decides.
pub fn usual_level(text: &str) -> Option<&'static str> {
    let text = text.trim();
    if text.len() >= 60 || !text.contains(char::is_alphabetic) {
        return None;
    }
    let mut found = find(text);
    if found.is_none() && holds_a_word(text) {
        found = find_numbered(text).or_else(|| find_labelled(text));
    }
    found.map(|(_, level)| level).or_else(|| other_languages::level(text))
}

/// A value with its standard level, and the other words of its family, which a later export may hold.
pub(crate) fn usual_family(text: &str) -> Vec<(&str, &'static str)> {
    match find(text) {
        Some((family, _)) => family.to_vec(),
        None => usual_level(text).map(|level| (text, level)).into_iter().chain(other_languages::family(text)).collect(),
    }
}

/// Every word of every family.
pub fn usual_words() -> Vec<String> {
    FAMILIES.into_iter().flatten().map(|(word, _)| word.to_string()).collect()
}

/// Whether a value means high or worse.
pub fn means_high(text: &str) -> bool {
    matches!(usual_level(text), Some("high" | "critical"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_decides_over_its_number_and_a_bare_number_means_nothing() {
        for text in ["1 - Critical", "4-critical", "P3: Blocker", "Highest", "Critical (1)", "1 (Very High)", "Sev 1"] {
            assert_eq!(usual_level(text), Some("critical"), "{text}");
        }
        for text in ["🔴 High", "High ⚠️", "priority::high", "SEVERITY_HIGH", "High risk", "Priority: P2", "S2"] {
            assert_eq!(usual_level(text), Some("high"), "{text}");
        }
        for text in ["1", "> low", "low+", "priority", "not critical", "low or high", "1 - Whenever", "10 - Low", ""] {
            assert_eq!(usual_level(text), None, "{text}");
        }
    }
}
