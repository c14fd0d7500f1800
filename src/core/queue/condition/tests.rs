//! The grammar, and what each kind of value matches. All values are synthetic.

use std::net::Ipv4Addr;

use jiff::tz::TimeZone;
use proptest::prelude::*;

use super::Match::{No, Open, Partly, Yes};
use super::*;
use crate::queue::Cell;
use crate::queue::testing::seeded;

fn holds(text: &str) -> bool {
    let condition: Condition = text.parse().unwrap();
    condition.holds(&|index| match condition.fields()[index].as_str() {
        "n" => Cell::Text("0.5"),
        "host" | "host name" => Cell::Text("Web-01"),
        "ok" => Cell::Text("TRUE"),
        _ => Cell::MISSING,
    })
}

#[test]
fn comparisons_and_logic() {
    for text in [
        "n == 0.5",
        "n = 50%",
        "n<1 and n>=0.5",
        "host == web-01",
        "`host name` in ('db', \"WEB-01\")",
        "host not in [db, mail]",
        "host contains 01",
        "ok",
        "ok == true or n > 1 and n > 2",
        "not (ok == false or n != 0.5)",
    ] {
        assert!(holds(text), "{text}");
    }
    for text in ["n < 0.5", "(ok or n > 1) and n > 2", "not ok", "host > 3"] {
        assert!(!holds(text), "{text}");
    }
}

#[test]
fn a_comparison_with_a_missing_value_is_false() {
    for text in ["gone < 2", "gone != 2", "gone != x", "gone == false", "gone not in [a]", "gone"] {
        assert!(!holds(text), "{text}");
    }
}

#[test]
fn an_error_says_where_and_what_was_expected() {
    let error = "n >= ".parse::<Condition>().unwrap_err();
    assert!(error.contains("a value") && error.contains("at the end"), "{error}");
    let error = "n > 1 nad ok".parse::<Condition>().unwrap_err();
    assert!(error.contains("nad ok"), "{error}");
    assert!(format!("{}n{}", "(".repeat(500), ")".repeat(500)).parse::<Condition>().is_err());
    assert!(format!("{}n", "not ".repeat(5000)).parse::<Condition>().is_err());
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn damaged_conditions_are_refused_or_usable(text in r#"(a|b\.c|é| |\(|\)|\[|\]|,|'|"|`|<|>|=|!|not |and |or |in |contains |1|%|\PC){0,14}"#) {
        match text.parse::<Condition>() {
            Ok(condition) => {
                condition.holds(&|index| Cell::Text(&condition.fields()[index]));
                let mut spans = condition.comparisons().iter().flat_map(|test| &test.values);
                prop_assert!(spans.all(|literal| text.get(literal.span.clone()).is_some()));
            }
            Err(message) => prop_assert!(message.contains("expected") || message.contains("write")),
        }
    }
}

fn try_judge(text: &str, value: &str) -> Result<Match, String> {
    let condition: Condition = text.parse()?;
    let mut outcomes = Vec::new();
    for comparison in condition.comparisons() {
        let subject = FieldMeaning::of(&condition.fields()[comparison.field]);
        outcomes.push(Matcher::new(comparison, subject, &Notation::in_zone(&TimeZone::UTC))?.judge(Cell::Text(value)));
    }
    Ok(condition.logic().judge(&outcomes))
}

/// What a condition comes to when each of its fields has this value.
fn judge(text: &str, value: &str) -> Match {
    try_judge(text, value).unwrap_or_else(|message| panic!("{text}: {message}"))
}

#[track_caller]
fn check(text: &str, wanted: &[(Match, &[&str])]) {
    for (outcome, values) in wanted {
        for value in *values {
            assert_eq!(judge(text, value), *outcome, "{text} on {value:?}");
            assert_eq!(judge(&format!("not ({text})"), value), outcome.negated(), "not {text} on {value:?}");
        }
    }
}

#[test]
fn a_missing_or_unreadable_value_leaves_it_open() {
    for text in ["x == a", "x not in [a, b]", "x > 2", "x == *", "x contains e", "x == 10.0.0.0/8", "x < 2026-01-01"] {
        check(text, &[(Open, &["", "N/A", "NaN", "[]", "#REF!", "#NAME?", "#DIV/0!", "#WERT!", "#####", "Err:502"])]);
    }
    check("x == a", &[(Open, &[r#"{"name":"a"}"#, r#"[{"name":"a"}]"#, r#"["b","a"#, "\u{FFFD}"]), (No, &["#12"])]);
    check("x is present and x == a", &[(No, &["", "null"]), (Open, &["#REF!"])]);
    check("x == NA", &[(Yes, &["na"])]);
}

#[test]
fn wildcards() {
    check("x == dc-*", &[(Yes, &["dc-01", "DC-", "dc-*"]), (No, &["web-dc-01", "dc"])]);
    check("x in [dc-0?, *.test]", &[(Yes, &["dc-01", "a.b.test", "a.test."]), (No, &["dc-011", "atest"])]);
    check(
        r#"x == "C:\Program Files\*""#,
        &[(Yes, &[r"c:\program files\a\b.exe"]), (No, &[r"c:\program files (x86)\a"])],
    );
    check("x contains a*z", &[(Yes, &["the abz of it"]), (No, &["za"])]);
    check("x == 'why?'", &[(Yes, &["Why?"]), (Open, &["whys"]), (No, &["why"])]);
    check("x == dc.*", &[(Yes, &["dc.corp"]), (Open, &["dc01"]), (No, &["web"])]);
    check("x == exactly 'a*'", &[(Yes, &["A*"]), (No, &["ab"])]);
}

#[test]
fn addresses() {
    check(
        "x in [10.0.0.0/8, 2001:db8::/32]",
        &[
            (
                Yes,
                &["10.0.0.0", "10.255.255.255", "10.1.2.3:443", "::ffff:10.1.2.3", "10.1.0.0/16", "[2001:DB8::1]:80"],
            ),
            (No, &["9.255.255.255", "11.0.0.0", "100.1.2.3", "2001:db9::1", "fe80::1%eth0"]),
            (Open, &["web-01", "010.1.2.3", "0.0.0.0/0", "10.1.2"]),
        ],
    );
    for text in ["x == 10.0.0.8-10.0.0.15", "x == 10.0.0.8-15", "x == 10.0.0.8/255.255.255.248", "x == 10.0.0.9/29"] {
        check(text, &[(Yes, &["10.0.0.8", "10.0.0.15"]), (No, &["10.0.0.7", "10.0.0.16", "10.0.0.100"])]);
    }
    check("x == ::/0", &[(Yes, &["::1"])]);
    check("x == 2001:db8::1", &[(Yes, &["2001:0DB8:0:0:0:0:0:1"]), (No, &["2001:db8::2", "web"])]);
    check("x == 10.0.0.5", &[(Yes, &["10.0.0.5:22"]), (Open, &["010.000.000.005"]), (No, &["10.0.0.50", "web"])]);
    check("x < 10.0.0.10", &[(Yes, &["10.0.0.9"]), (No, &["10.0.0.10", "10.0.0.100"])]);
}

#[test]
fn a_mail_address_matches_its_mailbox_and_not_a_display_name() {
    let own = ["Ada <CEO@corp.com>", "<ceo@corp.com>", r#""Ada B." <ceo@corp.com>"#, "ceo@corp.com (Ada)"];
    let shared = ["Bob <bob@x.com>, Ada <ceo@corp.com>", r#"["Ada <ceo@corp.com>","bob@x.com"]"#];
    let others = [r#""ceo@corp.com" <evil@x.com>"#, r#""<ceo@corp.com>" <evil@x.com>"#, "Ada <ceo@corp.com.x.com>"];
    for text in ["from == ceo@corp.com", "from == *@corp.com", "from in [cfo@corp.com, ceo@corp.com]"] {
        check(text, &[(Yes, &own), (Partly, &shared), (No, &others)]);
    }
    check("from == ceo@corp.com", &[(No, &["Ada <vice-ceo@corp.com>"])]);
    check("from == ceo@*", &[(Yes, &["Ada <ceo@corp.com>"]), (No, &[r#""<ceo@corp.com>" <evil@x.com>"#])]);
}

#[test]
fn a_range_in_shorthand_is_refused_with_its_spelling() {
    for (text, remedy) in [
        ("ip == 10/8", "10.0.0.0/8"),
        ("ip == 192.168/16", "10.0.0.0/8"),
        ("ip == 10.1.x.x", "10.1.0.0/16"),
        ("ip == 10.1.2.X", "10.1.0.0/16"),
        ("host in [dc-01..dc-09]", "dc-0?"),
        ("host == 'dc-[01-09]'", "dc-0?"),
    ] {
        let message = try_judge(text, "x").expect_err(text);
        assert!(message.contains(remedy), "{text}: {message}");
    }
    for value in ["24/7", "9.8/10"] {
        assert_eq!(judge(&format!("x == '{value}'"), value), Yes);
    }
    check("version == 1.2.3.x", &[(Yes, &["1.2.3.4"])]);
}

#[test]
fn dates() {
    check(
        "x < 2025-06-01",
        &[
            (
                Yes,
                &[
                    "28/Dec/24 9:30 AM",
                    "May 31, 2025",
                    "2025-06-01T01:00:00+02:00",
                    "1700000000",
                    "1965-01-01",
                    "03/04/2025",
                ],
            ),
            (No, &["15/Mar/26 9:30 AM", "2025-06-01", "13.06.2025"]),
            (Open, &["03/07/2025", "soon"]),
        ],
    );
    check("x == 2026-03-05", &[(Yes, &["2026-03-05T23:59:59Z", "5 March 2026"]), (No, &["2026-03-06T00:00:00Z"])]);
    check("x <= '5 Mar 2026'", &[(Yes, &["2026-03-05 23:00"]), (No, &["2026-03-06"])]);
    check("x > 2026-03-05T12:00", &[(Yes, &["2026-03-06"]), (Open, &["2026-03-05"]), (No, &["2026-03-05 11:00"])]);
}

#[test]
fn a_bare_year_is_that_whole_year_beside_a_date() {
    let within = ["2026-01-01", "2026-12-31T23:59:59Z", "Mar 5, 2026", "03/04/2026", "2026"];
    check("x == 2026", &[(Yes, &within), (No, &["2025-12-31", "2027-01-01"]), (Open, &["soon", "1.2.26"])]);
    check("x > 2026", &[(No, &within), (Yes, &["2027-01-01"])]);
    check("x >= 2026", &[(Yes, &within), (No, &["2025-12-31"])]);
    check("x > 8080", &[(Open, &["2026-01-01"])]);
}

#[test]
fn versions() {
    check(
        "version == 1.10",
        &[(Yes, &["1.10", "v1.10", "1.10.0"]), (No, &["1.1", "1.100"]), (Open, &["1.10.3", "1.10-rc1"])],
    );
    check(
        "AppVersion < 1.10",
        &[(Yes, &["1.9", "1.9.99-1", "1"]), (No, &["1.10", "1.11", "2"]), (Open, &["latest", "1.x"])],
    );
    check("version == 1.x", &[(Yes, &["1.2.3"]), (No, &["10.1"])]);
    check("x >= 2.10.0", &[(Yes, &["2.10", "10.0.0"]), (No, &["2.9.1"])]);
    check("x == 1.10", &[(Yes, &["1.10"]), (Open, &["1.1"]), (No, &["1.2"])]);
    check("x < 1.10", &[(Yes, &["0.9"]), (Open, &["1.9"]), (No, &["1.20", "2"])]);
    check("conversion < 7.5", &[(Yes, &["7.25", "7.10"]), (No, &["7.6"])]);
}

#[test]
fn numbers_and_codes() {
    check(
        "x == 12345678901234567891",
        &[
            (Yes, &["12345678901234567891"]),
            (No, &["12345678901234567892", "5"]),
            (Open, &["1.23457E+19", "12345678901234500000"]),
        ],
    );
    check("x > 12345678901234567891", &[(Yes, &["12345678901234567892"]), (No, &["12345678901234567891"])]);
    check("x == 7", &[(Yes, &["7", "7.0"]), (Open, &["007", "seven"]), (No, &["8"])]);
    check("x == 007", &[(Yes, &["007"]), (Open, &["7"]), (No, &["70"])]);
    check("x > '100'", &[(Yes, &["1000"]), (No, &["20"])]);
    check("x in [1-1024]", &[(Yes, &["22", "1024", "1-1024"]), (No, &["1025"])]);
    check("x > 90%", &[(Yes, &["95%", "0.95", "95"]), (No, &["50%", "0.5"]), (Open, &["50"])]);
    check("x < 90", &[(Yes, &["50%"]), (Open, &["95%"])]);
    check("x == 10MB", &[(Yes, &["10 mb"]), (Open, &["10485760"]), (No, &["20MB"])]);
}

#[test]
fn text_has_one_form() {
    for (text, value) in [
        ("x == “main controller”", "Main\u{A0} controller"),
        ("„x“\u{A0}==\u{A0}‘dc\u{2011}01’", "\u{200B}DC-01"),
        ("x == Zürich", "ZU\u{308}RICH"),
        ("x == straße", "STRASSE"),
        ("x == ΟΔΟΣ", "οδος"),
        ("x == istanbul", "İSTANBUL"),
        ("x == dc-01", "ｄｃ－０１"),
        ("x == 'o''neil'", "O’Neil"),
        (r#"x == "C:\\Tools\\a.exe""#, r"C:\Tools\a.exe"),
        ("x == a.example.", "a.example"),
    ] {
        check(text, &[(Yes, &[value])]);
    }
    check("x == Zürich", &[(No, &["Zurich"])]);
    check("x contains ' ok '", &[(Yes, &["all ok now"]), (No, &["token"])]);
}

#[test]
fn a_name_with_another_domain_part_is_left_open() {
    check("host.name == dc-01", &[(Open, &["dc-01.corp.example", "DC-01$", "web dc-01"]), (No, &["dc-011", "adc-01"])]);
    check("host == dc-01.corp.example", &[(Open, &["dc-01"]), (No, &["dc-01.other.example"])]);
    check("UserName == ada", &[(Open, &[r"CORP\ada", "ada@corp.example"]), (No, &["ada.byron"])]);
    check("file == backup", &[(No, &["backup.exe"])]);
}

#[test]
fn a_cell_with_several_values() {
    let mixed =
        ["dc-01\nlab-7", "lab-7, dc-01", "lab-7;dc-01", r#"["dc-01","lab-7"]"#, "['lab-7', 'dc-01']", "{lab-7,dc-01}"];
    for text in ["x == lab-7", "x != lab-7", "x == lab-*", "x contains lab-", "x not in [lab-7, web]"] {
        check(text, &[(Partly, &mixed)]);
    }
    check("x == lab-*", &[(Yes, &["lab-1, lab-2", r#"["lab-1"]"#]), (No, &["a, b"]), (Open, &["a, #REF!"])]);
    check("x == 'Doe, Jane'", &[(Yes, &["doe, jane", r#"["Doe, Jane"]"#]), (No, &["Roe, Rick"])]);
    check("x == 443", &[(Partly, &["80, 443", "[80,443]"]), (Open, &["80,443"]), (No, &["80, 22"])]);
    check("x < 500", &[(Open, &["1,234"]), (Yes, &["0,5"])]);
    check("version == 1.10", &[(Partly, &["[1.10, 1.1]"])]);
}

#[test]
fn a_comma_in_prose_makes_no_list() {
    check("title contains backup", &[(Yes, &["Backup done, 3 warnings"]), (No, &["Result, none"])]);
    check(
        "x contains backup",
        &[(Yes, &["The nightly backup has finished, 3 warnings"]), (Partly, &["backup, malware"])],
    );
    check("x contains exactly 'ou=lab'", &[(Yes, &["CN=a,OU=lab"])]);
}

#[test]
fn another_language_is_refused_with_the_remedy() {
    for (text, remedy) in [
        ("host like 'dc-%'", "dc-*"),
        ("host not like 'dc-%'", "dc-*"),
        ("host == 'dc-%'", "* in place of %"),
        ("host == %.corp", "* in place of %"),
        ("ip == 10.1.%", "* in place of %"),
        ("host=~dc", "regular expressions"),
        ("host matches 'dc'", "regular expressions"),
        ("host == dc-.*", "regular expression"),
        (r"host == '^dc-\d+$'", "regular expression"),
        ("host == 'dc-[0-9]+'", "regular expression"),
        ("host == '(dc|db)-01'", "regular expression"),
        ("host == a|b", "[a, b]"),
        ("host == a, b", "[a, b]"),
        ("host : dc-01", "=="),
        ("host startswith dc", "dc-*"),
        ("host=a rule=b", "and or or"),
        ("port between 1 and 9", "both ends"),
        ("day == 2026-03-01..2026-03-05", "both ends"),
        ("ip == 10.0.0.0/33", "10.0.0.0/8"),
        ("ip == 10.0.0.9-10.0.0.1", "10.0.0.0/8"),
        ("ip contains 10.0.0.0/8", "=="),
        ("size > 10MB", "own unit"),
        ("seen > now-7d", "2026-03-05"),
        ("priority > high", "in [a, b]"),
        ("seen < 03/04/2026", "either of two days"),
        ("host == ''", "is missing"),
    ] {
        let message = try_judge(text, "x").expect_err(text);
        assert!(message.contains(remedy), "{text}: {message}");
    }
    for value in
        ["Disk at 90%", "%SYS-5-CONFIG_I", r"%TEMP%\a.exe", r"C:\Users\d", "/usr/bin/", "C++", "a%20b", "DC01$"]
    {
        assert_eq!(judge(&format!("x == '{value}'"), value), Yes);
    }
}

#[test]
fn a_model_refuses_what_it_would_take_as_plain_text() {
    assert!(Condition::parse_plain("host == dc-*").unwrap_err().contains("contains"));
    assert!(Condition::parse_plain("ip in [10.0.0.0/8]").is_err());
    assert!(Condition::parse_plain("stars == '***'").is_ok());
}

/// Wildcards as the manual words them.
fn fits(pattern: &[u8], text: &[u8]) -> bool {
    match pattern {
        [] => text.is_empty(),
        [b'*', rest @ ..] => (0..=text.len()).any(|skipped| fits(rest, &text[skipped..])),
        [first, rest @ ..] => !text.is_empty() && [b'?', text[0]].contains(first) && fits(rest, &text[1..]),
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_list_holds_as_its_values_do(
        pattern in "[ab*?]{1,4}",
        values in prop::collection::vec("[abAB]{1,3}", 1..4),
        separator in prop::sample::select(vec![",", "; ", "\r\n", " | ", "json"]),
    ) {
        let cell = if separator == "json" { serde_json::to_string(&values).unwrap() } else { values.join(separator) };
        let count = values.iter().filter(|value| fits(pattern.as_bytes(), value.to_lowercase().as_bytes())).count();
        let outcome = judge(&format!("x == {pattern}"), &cell);
        prop_assert_eq!(outcome == Yes, count == values.len());
        prop_assert!(count == 0 || outcome >= Partly);
        prop_assert!(count > 0 || outcome == No || pattern.contains(['*', '?']) && values.len() > 1);
        prop_assert_eq!(judge(&format!("x != {pattern}"), &cell), outcome.negated());
    }

    #[test]
    fn a_network_holds_the_addresses_with_its_prefix(base: u32, length in 0..=32_u32, flipped in 0..32_u32) {
        let address = Ipv4Addr::from(base ^ 1 << flipped);
        let outcome = judge(&format!("x == {}/{length}", Ipv4Addr::from(base)), &address.to_string());
        prop_assert_eq!(outcome, Match::of(Some(flipped < 32 - length)));
    }

    #[test]
    fn versions_compare_part_by_part(one in [0..12_u8, 0..12, 0..12], other in [0..12_u8, 0..12, 0..12]) {
        let first = one.map(|part| part.to_string()).join(".");
        let second = other.map(|part| part.to_string()).join(".");
        prop_assert_eq!(judge(&format!("x < {second}"), &first), Match::of(Some(one < other)));
    }

    #[test]
    fn a_value_that_cutline_writes_matches_itself_and_no_other(
        field in prop::sample::select(vec!["x", "host", "user", "version", "title", "it's `odd`"]),
        value in r#"(a|É|\*|\?|%|\.|,| |'|"|“|\\|\[|\]|\^|0|1|10\.0\.0\.0/8|2026-03-05|1-9|true|or|exactly){1,5}"#,
    ) {
        let value = value.trim();
        prop_assume!(!value.is_empty());
        let condition = Condition::of_values(&[(field, value)]).unwrap();
        prop_assert_eq!(condition.fields(), [field]);
        prop_assert_eq!(judge(condition.text(), value), Yes, "{}", condition.text());
        for other in ["z", "az", "10.1.2.3", "5", "2026-03-05T09:00:00Z"] {
            prop_assert_ne!(judge(condition.text(), other), Yes, "{} on {}", condition.text(), other);
        }
    }
}
