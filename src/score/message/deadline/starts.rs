//! Where an expression of time or an event may start. Trying the whole grammar at every word would take most of the time to
//! read a message. A new opening in `day`, `when` or `cue` must be listed here too.

use std::sync::LazyLock;

use crate::message::openings::{Opening, Openings};

/// What a day or a time of day starts with.
const FIRST_WORDS: &str = "0, today, tonight, tonite, tomorrow, tmrw, tmr, tomorow, tommorow, tommorrow, yesterday, \
    the day, the next, the weekend, the start, the beginning, the end, the close, the morning, the first, the 0, \
    day after, this, next, last, coming, early, mid, first, start of, end of, close of, eow, eom, eoq, eoy, \
    week 's, month end, quarter end, year end, noon, midday, lunch, lunchtime, midnight, morning, eod, cob, eob, eop, \
    monday, mon, tuesday, tue, tues, wednesday, wed, weds, thursday, thu, thur, thurs, friday, fri, saturday, sat, \
    sunday, sun, january, jan, february, feb, march, mar, april, apr, may, june, jun, july, jul, august, aug, \
    september, sep, sept, october, oct, november, nov, december, dec";
/// What follows an hour that is spelt out.
const AFTER_AN_HOUR: &str = "am, pm, o clock";
/// The one word before a length of time or an event.
const LEADING_WORDS: &str = "within, in, have, by, before, nlt, until, till, til, latest";
/// The two words before an event.
const LEADING_PAIRS: &str =
    "later than, time for, ahead of, prior to, by :, before :, before the, before our, before my, before your";

/// The four lists.
pub(super) struct Starts([Openings; 4]);

pub(super) static STARTS: LazyLock<Starts> =
    LazyLock::new(|| Starts([FIRST_WORDS, AFTER_AN_HOUR, LEADING_WORDS, LEADING_PAIRS].map(Openings::of)));

impl Starts {
    /// Whether anything may start at this word of a sentence.
    #[inline]
    pub(super) fn allow(&self, sentence: &[Opening], at: usize) -> bool {
        let [first, after, leading, leading_pairs] = &self.0;
        first.may_have(sentence[at])
            | has_at(after, sentence, at + 1)
            | has_at(leading, sentence, at.wrapping_sub(1))
            | has_at(leading_pairs, sentence, at.wrapping_sub(2))
    }
}

#[inline]
fn has_at(list: &Openings, sentence: &[Opening], at: usize) -> bool {
    sentence.get(at).is_some_and(|&opening| list.may_have(opening))
}
