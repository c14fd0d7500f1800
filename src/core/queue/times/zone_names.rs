//! Zones that a time gives by name: `CET`, `UTC+2` or `Europe/Paris`.

use std::sync::LazyLock;

use jiff::civil::{DateTime, date};
use jiff::tz::{Offset, TimeZone};
use regex::Regex;

/// Hours east of UTC. Names that several zones share, such as CST, IST and BST, are left to `--tz`.
#[rustfmt::skip]
const SHORT_NAMES: [(&str, f64); 30] = [
    ("UTC", 0.0), ("GMT", 0.0), ("WET", 0.0), ("WEST", 1.0), ("CET", 1.0), ("CEST", 2.0), ("MEZ", 1.0), ("MESZ", 2.0),
    ("EET", 2.0), ("EEST", 3.0), ("MSK", 3.0), ("SAST", 2.0), ("SGT", 8.0), ("HKT", 8.0), ("JST", 9.0), ("KST", 9.0),
    ("AWST", 8.0), ("ACST", 9.5), ("AEST", 10.0), ("AEDT", 11.0), ("NZST", 12.0), ("NZDT", 13.0), ("EST", -5.0),
    ("EDT", -4.0), ("CDT", -5.0), ("MST", -7.0), ("MDT", -6.0), ("PST", -8.0), ("PDT", -7.0), ("HST", -10.0),
];

/// A name stands last, or before a year or a remark in brackets.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.*[0-9M]) ((?:UTC|GMT)[-+][0-9:]{1,5}|[A-Z]{3,5}|[A-Z][a-z]+/[A-Za-z_/-]+)( [0-9]{4})?(?: \(.*\))?$")
        .expect("the pattern is a constant")
});

/// The time without its zone's name, and that name.
pub(crate) fn split(text: &str) -> Option<(String, &str)> {
    let parts = NAME.captures(text).filter(|_| text.contains(':') || !text.ends_with(|c: char| c.is_ascii_digit()))?;
    Some((format!("{}{}", &parts[1], parts.get(3).map_or("", |year| year.as_str())), parts.get(2)?.as_str()))
}

/// Whether a mail's date ends in an offset, or in one of the names that RFC 2822 lists.
pub(crate) fn is_known_to_mail(text: &str) -> bool {
    let Some((_, name)) = split(text) else { return true };
    matches!(name.as_bytes(), b"GMT" | [b'E' | b'C' | b'M' | b'P', b'S' | b'D', b'T'])
}

/// The offset that a zone's name has at `moment`. What the user's `own` zone means by a name comes first.
pub(crate) fn offset(name: &str, moment: DateTime, own: &TimeZone) -> Option<Offset> {
    if let Some(shift) = name.get(3..).filter(|rest| rest.starts_with(['+', '-'])) {
        let digits: f64 = shift.replace(':', "").parse().ok()?;
        return hours(if shift.len() <= 3 { digits } else { (digits / 100.0).trunc() + digits % 100.0 / 60.0 });
    }
    if name.contains('/') {
        let zone = TimeZone::get(name).ok()?;
        return Some(zone.to_offset(zone.to_timestamp(moment).ok()?));
    }
    // The name may be that of the other half of the year, so a winter's and a summer's day are tried too.
    let moments = [moment, date(moment.year(), 1, 15).into(), date(moment.year(), 7, 15).into()];
    let in_own_zone = moments.into_iter().find_map(|moment| {
        let info = own.to_offset_info(own.to_timestamp(moment).ok()?);
        (info.abbreviation() == name).then(|| info.offset())
    });
    in_own_zone.or_else(|| hours(SHORT_NAMES.iter().find(|(known, _)| *known == name)?.1))
}

fn hours(hours: f64) -> Option<Offset> {
    Offset::from_seconds((hours * 3600.0) as i32).ok()
}
