//! A field's name and its value as they read in a sentence: `DetectorId` is "detector", and a CVSS code is spelt out.

use cutline_core::queue::shown_name;

use crate::values::shown;

type Codes = &'static [(&'static str, &'static str)];

/// Each CVSS base metric's code and name, and what its own codes stand for.
const CVSS: [(&str, &str, Codes); 8] = [
    ("av", "attack vector", &[("n", "network"), ("a", "adjacent"), ("l", "local"), ("p", "physical")]),
    ("ac", "attack complexity", AMOUNTS),
    ("pr", "privilege needed", AMOUNTS),
    ("ui", "user interaction", &[("n", "none"), ("r", "required"), ("p", "passive"), ("a", "active")]),
    ("s", "scope", &[("u", "unchanged"), ("c", "changed")]),
    ("c", "confidentiality impact", AMOUNTS),
    ("i", "integrity impact", AMOUNTS),
    ("a", "availability impact", AMOUNTS),
];
const AMOUNTS: Codes = &[("n", "none"), ("l", "low"), ("m", "medium"), ("h", "high")];

/// The field's name as separate words. A last word "id" is dropped, since "rule 5" says as much as "rule id 5".
pub(crate) fn field_in_words(field: &str) -> String {
    if let Some(metric) = cvss_metric(field) {
        return CVSS[metric].1.to_owned();
    }
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in shown_name(field).chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if matches!(letter, '_' | '.') { ' ' } else { letter });
        previous = letter;
    }
    let spaced = spaced.to_lowercase();
    spaced.strip_suffix(" id").unwrap_or(&spaced).to_owned()
}

/// The value as the item has it, shortened, unless it is a CVSS code.
pub(crate) fn value_in_words(field: &str, written: &str) -> String {
    let written = written.trim();
    let codes = cvss_metric(field).map_or(&[][..], |metric| CVSS[metric].2);
    match codes.iter().find(|(code, _)| code.eq_ignore_ascii_case(written)) {
        Some((_, word)) => (*word).to_owned(),
        None if written.is_empty() => "blank".to_owned(),
        None => shown(written),
    }
}

/// The place in [`CVSS`] of a field such as `cvss_AV` or `cvss3.pr`.
fn cvss_metric(field: &str) -> Option<usize> {
    let field = field.to_ascii_lowercase();
    let (_, code) = field.strip_prefix("cvss")?.rsplit_once(['_', '.', ' '])?;
    CVSS.iter().position(|(own, ..)| *own == code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_codes_read_as_words() {
        let names = ["DetectorId", "rule.id", "src_ip", "id", "cvss_UI", "cvss_score"].map(field_in_words);
        assert_eq!(names, ["detector", "rule", "src ip", "id", "user interaction", "cvss score"]);
        assert_eq!([value_in_words("cvss_AV", "N"), value_in_words("grade", "N")], ["network", "N"]);
    }
}
