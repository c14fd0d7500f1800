//! Dates that lack their day or their month, as a paper's date of publication often does.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// In bytes.
const LONGEST: usize = 30;

/// `2019`, `2019-03`, RIS's `2019/03//`, MEDLINE's `2019 Mar-Apr` and `2019 Mar 5`, or `March 2019`. A data frame writes
/// a year as `2019.0`.
static PARTIAL: LazyLock<Regex> = LazyLock::new(|| {
    let numbered = r"[-/](?<number>[0-9]{1,2})(?:/(?<numbered_day>[0-9]{1,2})/)?/*";
    let named = r" (?<after>[A-Za-z]{3,9})(?: (?<day>[0-9]{1,2})|-[A-Za-z]{3})?";
    Regex::new(&format!(
        r"^(?:(?<before>[A-Za-z]{{3,9}})\.? )?(?<year>(?:19|20)[0-9]{{2}})(?:\.0|/+|{numbered}|{named})?$"
    ))
    .expect("the pattern is a constant")
});

/// The first day that a partial date may mean.
pub(super) fn first_day(text: &str) -> Option<Date> {
    if text.len() > LONGEST {
        return None;
    }
    let parts = PARTIAL.captures(text)?;
    let month = match (parts.name("number"), parts.name("before").or(parts.name("after"))) {
        (Some(number), _) => number.as_str().parse().ok()?,
        (None, Some(name)) => month_named(name.as_str())?,
        (None, None) => 1,
    };
    let day = parts.name("day").or(parts.name("numbered_day")).map_or(Ok(1), |day| day.as_str().parse());
    Date::new(parts["year"].parse().ok()?, month, day.ok()?).ok()
}

/// A season says no more than its year, since the two halves of the world have it in different months.
fn month_named(name: &str) -> Option<i8> {
    let name = name.to_ascii_lowercase();
    if ["spring", "summer", "autumn", "fall", "winter"].contains(&name.as_str()) {
        return Some(1);
    }
    (1..).zip(MONTHS).find(|(_, month)| name.starts_with(month)).map(|(number, _)| number)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_partial_date_is_its_first_day() {
        for text in ["2019", "2019.0", "2019//", "2019///", "2019 Winter"] {
            assert_eq!(first_day(text), Some(date(2019, 1, 1)), "{text}");
        }
        for text in ["2019-03", "2019/03//", "2019 Mar", "2019 Mar-Apr", "March 2019", "Mar. 2019"] {
            assert_eq!(first_day(text), Some(date(2019, 3, 1)), "{text}");
        }
        assert_eq!(["2019 Mar 5", "2019/03/05/"].map(first_day), [Some(date(2019, 3, 5)); 2]);
        assert_eq!(["201", "3019", "2019.5", "2019-13", "Room 2019", "20190"].map(first_day), [None; 6]);
    }
}
