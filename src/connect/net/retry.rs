//! Trying again after a rate limit, a server's fault or a lost connection.
//!
//! Most rate limits are counted by the minute, so the waits for one add up to more than a minute before the last try.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use eyre::{Report, Result, bail};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const FIRST_WAIT_FOR_A_LIMIT: Duration = Duration::from_secs(2);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
const OVER_A_MINUTE: Duration = Duration::from_secs(61);
/// A server that asks for more has run out of a quota, and the user should know now.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

#[derive(Debug)]
struct Transient {
    message: String,
    wait: Option<Duration>,
    is_rate_limit: bool,
}

impl fmt::Display for Transient {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Transient {}

/// A failure that may pass. `wait` is the server's own word on how long that takes.
pub(crate) fn transient(message: String, wait: Option<Duration>) -> Report {
    Report::new(Transient { message, wait, is_rate_limit: false })
}

/// A [`transient`] failure that came of asking too often.
pub(crate) fn rate_limit(message: String, wait: Option<Duration>) -> Report {
    Report::new(Transient { message, wait, is_rate_limit: true })
}

/// How often to try again after a transient failure, and whom to tell.
#[derive(Clone)]
pub(crate) struct Retry {
    /// How many more tries follow the first.
    pub times: u32,
    /// Receives a sentence about each wait.
    pub notify: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Default for Retry {
    fn default() -> Retry {
        Retry { times: 5, notify: Arc::new(|_| {}) }
    }
}

/// The failures of one request so far.
#[derive(Default)]
struct Streak {
    failures: u32,
    waited: Duration,
}

impl Retry {
    /// Runs `attempt` again while it fails with a [`transient`] error. The error that this returns is never transient,
    /// so nested retries do not multiply.
    pub(crate) fn run<T>(&self, attempt: impl FnMut() -> Result<T>) -> Result<T> {
        self.run_among(&AtomicU64::new(0), attempt)
    }

    /// [`Retry::run`] for one of several threads that share a rate limit, and count their `successes` together. While
    /// the other threads get through, a rate limit is no outage, and does not use up the tries.
    pub(crate) fn run_among<T>(&self, successes: &AtomicU64, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let mut streak = Streak::default();
        let mut known_successes = successes.load(Relaxed);
        loop {
            let error = match attempt() {
                Ok(done) => {
                    successes.fetch_add(1, Relaxed);
                    return Ok(done);
                }
                Err(error) => error,
            };
            let Some(failure) = error.downcast_ref::<Transient>() else { return Err(error) };
            if failure.is_rate_limit && successes.load(Relaxed) != known_successes {
                known_successes = successes.load(Relaxed);
                streak = Streak::default();
            }
            let wait = self.next_wait(failure, &mut streak);
            let tries = streak.failures;
            if wait > LONGEST_WAIT {
                bail!("{error:#}; it asks for a wait of {} minutes, so try again then", wait.as_secs().div_ceil(60));
            } else if tries > self.times {
                bail!("{error:#}{}", if tries > 1 { format!(" (tried {tries} times)") } else { String::new() });
            }
            (self.notify)(&format!("{error:#}; trying again in {:.1} s", wait.as_secs_f64()));
            std::thread::sleep(wait);
        }
    }

    /// Counts a failure, and returns the wait before the next try.
    fn next_wait(&self, failure: &Transient, streak: &mut Streak) -> Duration {
        let first = if failure.is_rate_limit { FIRST_WAIT_FOR_A_LIMIT } else { FIRST_WAIT };
        let mut wait = failure.wait.unwrap_or_else(|| backoff(first, streak.failures));
        streak.failures += 1;
        let is_last = streak.failures == self.times && streak.failures > 1;
        // A server may name a second each time, while its limit lasts for the rest of the minute.
        if failure.is_rate_limit && is_last && !wait.is_zero() {
            wait = wait.max(OVER_A_MINUTE.saturating_sub(streak.waited));
        }
        streak.waited = streak.waited.saturating_add(wait);
        wait
    }
}

/// Jitter keeps parallel requests from coming back together.
fn backoff(first: Duration, failures: u32) -> Duration {
    (first * (1 << failures.min(10))).min(LONGEST_BACKOFF).mul_f64(1.0 + fastrand::f64() / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_waited(times: u32, wait: Option<Duration>, is_rate_limit: bool) -> u64 {
        let retry = Retry { times, ..Retry::default() };
        let failure = Transient { message: String::new(), wait, is_rate_limit };
        let mut streak = Streak::default();
        (0..times).map(|_| retry.next_wait(&failure, &mut streak)).sum::<Duration>().as_secs()
    }

    #[test]
    fn the_tries_outlast_a_limit_for_each_minute_whatever_wait_the_server_names() {
        for times in 2..=5 {
            for wait in [None, Some(Duration::from_secs(1))] {
                assert!((61..80).contains(&seconds_waited(times, wait, true)), "{times} {wait:?}");
            }
        }
        assert!(seconds_waited(4, None, false) < 10);
    }

    #[test]
    fn a_limit_uses_up_no_tries_while_other_requests_get_through() {
        let retry = Retry { times: 1, ..Retry::default() };
        let successes = AtomicU64::new(0);
        let mut tries = 0;
        let ended: Result<()> = retry.run_among(&successes, || {
            tries += 1;
            successes.fetch_add(u64::from(tries <= 20), Relaxed);
            Err(rate_limit("slow down".to_owned(), Some(Duration::ZERO)))
        });
        assert!(ended.is_err());
        assert_eq!(tries, 21);
    }
}
