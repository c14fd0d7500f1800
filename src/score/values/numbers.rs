//! What a field of whole numbers stands for, when it is no amount: a code, or a position in a file.

use cutline_core::queue::name_words;

/// The last words of names whose numbers only name something. An anonymised export has numbers for all of these.
const NAMES: [&str; 33] = [
    "id", "uid", "uuid", "guid", "sid", "pid", "gid", "upn", "asn", "code", "key", "name", "title", "type", "category",
    "address", "addr", "ip", "url", "uri", "path", "domain", "hash", "md", "sha", "zip", "zipcode", "postcode",
    "phone", "city", "country", "region", "family",
];
/// A name with one of these words is an amount, whatever its last word: `count_by_ip`, `days_since_title`.
const AMOUNTS: [&str; 12] =
    ["count", "num", "n", "total", "per", "by", "since", "distinct", "unique", "same", "len", "length"];
const POSITIONS: [&str; 9] =
    ["line", "lineno", "linenumber", "column", "col", "offset", "indent", "indentation", "character"];
const BESIDE_A_POSITION: [&str; 9] = ["start", "end", "begin", "first", "last", "number", "no", "char", "byte"];
/// Fewer digits are as likely a year, a size or a price.
const LEAST_DIGITS_OF_A_CODE: usize = 5;

/// Whether a field's name says that its numbers name things, as `AccountSid` and `status_code` do.
pub(super) fn names_a_code(name: &str) -> bool {
    let words = words_of_last_part(name);
    let last =
        words.iter().map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit())).rfind(|word| !word.is_empty());
    last.is_some_and(|word| NAMES.contains(&word)) && !words.iter().any(|word| AMOUNTS.contains(&word.as_str()))
}

/// Whether whole numbers are written as only codes are. `values` has each distinct one with its number of rows.
pub(super) fn are_written_as_codes(values: &[(&str, f64)]) -> bool {
    let rows: f64 = values.iter().map(|(_, rows)| rows).sum();
    let padded: f64 = values.iter().filter(|(text, _)| is_padded(text)).map(|(_, rows)| rows).sum();
    // No amount is the same long, odd number on most items. It is the code for "none", or for the usual case.
    let has_usual_code = values.iter().any(|(text, own)| *own > rows / 2.0 && is_long_and_odd(text));
    padded > rows / 20.0 || has_usual_code
}

fn is_padded(number: &str) -> bool {
    number.len() > 2 && number.starts_with('0') && number.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a number is long, and neither round nor a limit such as 65,535.
fn is_long_and_odd(number: &str) -> bool {
    let Ok(value) = number.parse::<u64>() else { return false };
    let is_limit = [value, value.saturating_add(1)].iter().any(|near| near.is_power_of_two() || near % 100 == 0);
    number.len() >= LEAST_DIGITS_OF_A_CODE && !is_limit
}

/// Whether a field's name says that it holds a line or a column, as `region.startColumn` and `line_number` do.
pub fn names_a_position(name: &str) -> bool {
    let mut words = words_of_last_part(name);
    words.retain(|word| !BESIDE_A_POSITION.contains(&word.as_str()));
    matches!(&words[..], [word] if POSITIONS.contains(&word.as_str()))
}

fn words_of_last_part(name: &str) -> Vec<String> {
    name_words(name.rsplit('.').next().unwrap_or(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_codes_and_positions_from_amounts() {
        assert!(["AccountSid", "Sha256", "http.status_code", "Zip"].into_iter().all(names_a_code));
        assert!(!["bytes", "alerts_per_ip", "name_length", "id.count"].into_iter().any(names_a_code));
        assert!(["region.startColumn", "start.col", "line_number"].into_iter().all(names_a_position));
        assert!(!["lines_changed", "credit_line", "utc_offset", "start"].into_iter().any(names_a_position));
    }

    #[test]
    fn padding_or_one_long_usual_number_shows_codes() {
        assert!(are_written_as_codes(&[("02134", 3.0), ("60657", 20.0), ("60659", 20.0)]));
        assert!(are_written_as_codes(&[("441377", 70.0), ("12", 30.0)]));
        assert!(!are_written_as_codes(&[("65535", 70.0), ("12", 30.0)]));
        assert!(!are_written_as_codes(&[("0", 70.0), ("441377", 30.0)]));
    }
}
