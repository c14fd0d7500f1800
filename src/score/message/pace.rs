//! A thread's pace at one of its messages, against its own earlier pace.

const RECENT_GAPS: usize = 2;
/// How far back the usual pace is taken from.
const EARLIER_GAPS: usize = 20;
/// In a live chat every gap is short, and ten seconds against a minute means nothing.
const SHORTEST_GAP: i64 = 5 * 60;
const LONGEST_RECENT_GAP: i64 = 24 * 3600;
const LEAST_SPEED_UP: f64 = 2.0;
const FULL_SPEED_UP: f64 = 8.0;

/// Seconds between messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pace {
    /// The mean of the latest gaps.
    pub(crate) recent: i64,
    /// The median of the gaps before the latest.
    pub usual: i64,
}

impl Pace {
    /// From the thread's times in rising order, the last being the message's own. `None` without an earlier pace.
    pub(crate) fn at_last_of(times: &[i64]) -> Option<Pace> {
        let earlier = times.get(..times.len().checked_sub(RECENT_GAPS)?)?;
        let recent = times.last()?;
        let mut gaps: Vec<i64> = earlier.windows(2).rev().take(EARLIER_GAPS).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        let usual = *gaps.get(gaps.len().checked_sub(1)? / 2)?;
        Some(Pace { recent: (recent - earlier.last()?) / RECENT_GAPS as i64, usual })
    }

    /// From 0 to 1: a third for each doubling.
    pub(crate) fn strength(self) -> f64 {
        let speed_up = self.usual as f64 / self.recent.max(SHORTEST_GAP) as f64;
        if speed_up < LEAST_SPEED_UP || self.recent > LONGEST_RECENT_GAP {
            return 0.0;
        }
        speed_up.log(FULL_SPEED_UP).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strength(minutes: &[i64]) -> Option<f64> {
        Pace::at_last_of(&minutes.iter().map(|minute| minute * 60).collect::<Vec<_>>()).map(Pace::strength)
    }

    #[test]
    fn only_a_thread_that_speeds_up_counts() {
        assert_eq!(strength(&[0, 1440, 2880, 2890, 2900]), Some(1.0));
        assert!((strength(&[0, 120, 180, 240]).unwrap() - 1.0 / 3.0).abs() < 1e-9);
        assert_eq!(strength(&[0, 10, 20, 30, 40]), Some(0.0), "always quick");
        assert_eq!(strength(&[0, 10, 20, 1440, 2880]), Some(0.0), "slowing down");
        assert_eq!(strength(&[0, 2, 2, 2]), Some(0.0), "a live chat");
    }

    #[test]
    fn a_short_thread_has_no_pace() {
        for minutes in [&[][..], &[0], &[0, 600], &[0, 600, 601]] {
            assert_eq!(strength(minutes), None);
        }
    }
}
