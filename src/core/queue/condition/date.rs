//! Dates and times in any field, in every notation that a queue's own time may have.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;

use super::subject::Notation;
use crate::queue::DateOrder;
use crate::queue::times::TimeReader;

/// A whole day, or one second.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    /// The first and the last second, since 1970.
    pub seconds: RangeInclusive<i64>,
    /// `None` when the text has a time of day.
    pub day: Option<Date>,
}

/// What `text` may mean. A date such as 03/04/2026 has two meanings until the queue's order is known.
pub fn readings(text: &str, notation: &Notation) -> [Option<Period>; 2] {
    let mut reader = TimeReader::new(&notation.zone, notation.date_order);
    match reader.seconds(text) {
        None if reader.ambiguous => [DateOrder::Dmy, DateOrder::Mdy].map(|order| {
            let seconds = TimeReader::new(&notation.zone, Some(order)).seconds(text)?;
            period(text, seconds, notation)
        }),
        seconds => [seconds.and_then(|seconds| period(text, seconds, notation)), None],
    }
}

/// The whole day when `text` has no clock and `start` is a midnight, and else the one second.
fn period(text: &str, start: i64, notation: &Notation) -> Option<Period> {
    let instant = Period { seconds: start..=start, day: None };
    if text.contains(':') {
        return Some(instant);
    }
    let zone = &notation.zone;
    let day = zone.to_datetime(Timestamp::from_second(start).ok()?).date();
    if zone.to_timestamp(day.into()).ok()?.as_second() != start {
        return Some(instant);
    }
    let end = zone.to_timestamp(day.tomorrow().ok()?.into()).ok()?.as_second() - 1;
    Some(Period { seconds: start..=end, day: Some(day) })
}
