//! Every spelling of a time gives the same one.

use proptest::prelude::*;

use super::*;
use crate::queue::testing::seeded;

#[test]
fn the_usual_spellings_give_one_time() {
    let expected = Time::from_seconds(1_773_585_000).unwrap();
    for text in [
        "2026-03-15T14:30:00Z",
        "2026-03-15T14:30:00.1234567Z",
        "2026-03-15T14:30Z",
        "2026-03-15 14:30:00",
        "2026-03-15T08:30:00.037299-0600",
        "2026-03-15 14:30:00 UTC",
        "Mar 15, 2026 @ 14:30:00.000",
        "Sun, 15 Mar 2026 15:30:00 +0100",
        "15.03.2026 14:30",
        "3/15/26 2:30 PM",
        "Sun Mar 15 14:30:00 UTC 2026",
        "15/Mar/2026:15:30:00 +0100",
        "1773585000",
        "2026-03-15 14:30:00.000 GMT",
        "2026-03-15 20:00:00 +05:30",
        "3/15/2026, 2:30:00.000 PM",
        "15-Mar-26 14:30",
        "March 15, 2026 at 2:30 PM",
        "1773585000123",
        "15/Mar/26 2:30 PM",
        "15/Mar/2026 14:30",
        "2026-03-15 15:30:00.000 CET",
        "Sun, 15 Mar 2026 15:30:00 CET",
        "Sun Mar 15 07:30:00 PDT 2026",
        "3/15/2026 10:30 AM EDT",
        "2026-03-15 15:30:00 +0100 CET",
        "2026-03-15 20:00 UTC+5:30",
        "2026-03-15 23:30:00 Asia/Tokyo",
        "Sun Mar 15 2026 15:30:00 GMT+0100 (Central European Standard Time)",
        "March 15th 2026, 14:30:00.000",
        "/Date(1773585000000+0100)/",
        r#"{"$date": {"$numberLong": "1773585000000"}}"#,
        r#"["2026-03-15T14:30:00Z"]"#,
        "46096.6041666667",
        "20260315143000",
    ] {
        assert_eq!(TimeReader::new(&TimeZone::UTC, None).read(Cell::Text(text)), Reading::Value(expected), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_quick_way_gives_what_the_general_way_gives(
        text in r"2026-(03-2[89]|10-25|02-30)[T ][0-2][0-4]:[0-6]0:[05]9(\.[0-9]{0,10})?(Z|[+-][01][05]:?[03]0|x|)"
    ) {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        if let Some(quick) = TimeReader::new(&zone, None).plain_iso(text.as_bytes()) {
            prop_assert_eq!(Some(quick), TimeReader::new(&zone, None).any_spelling(&text));
        }
    }
}

fn read_in(zone: &str, text: &str) -> Reading<Time> {
    TimeReader::new(&TimeZone::get(zone).unwrap(), None).read(Cell::Text(text))
}

fn read_as(format: Option<&str>, text: &str) -> Reading<Time> {
    TimeReader::new(&TimeZone::UTC, None).with_format(format).read(Cell::Text(text))
}

#[test]
fn a_name_that_several_zones_have_needs_its_zone() {
    for text in ["2026-03-15 20:00 IST", "Sun, 15 Mar 2026 20:00:00 IST"] {
        assert_eq!(read_in("UTC", text), Reading::Unreadable);
        assert_eq!(read_in("Asia/Kolkata", text), read_in("UTC", "2026-03-15T14:30Z"));
    }
}

#[test]
fn a_declared_format_comes_first() {
    assert_eq!(read_as(Some("%Y-%d-%m %H:%M:%S"), "2026-01-02 09:00:00"), read_as(None, "2026-02-01T09:00Z"));
    assert_eq!(read_as(Some("%Hh%M %d.%m.%y %Z"), "10h00 01.02.26 CET"), read_as(None, "2026-02-01T09:00Z"));
}

#[test]
fn day_and_month_are_never_guessed() {
    let zone = TimeZone::UTC;
    let mut reader = TimeReader::new(&zone, None);
    assert_eq!(reader.read(Cell::Text("01/02/2026")), Reading::Unreadable);
    assert!(reader.ambiguous);
}

#[test]
fn september_may_have_four_letters() {
    assert_eq!(TimeReader::new(&TimeZone::UTC, None).any_spelling("15 Sept 2026, 14:30"), Some(1_789_482_600));
}
