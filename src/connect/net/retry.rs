//! Trying again after a rate limit, a server's fault or a lost connection.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use eyre::{Report, Result, bail};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// A server that asks for more has run out of a quota, and the user should know now.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

#[derive(Debug)]
struct Transient {
    message: String,
    wait: Option<Duration>,
}

impl fmt::Display for Transient {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Transient {}

/// A failure that may pass. `wait` is the server's own word on how long that takes.
pub(crate) fn transient(message: String, wait: Option<Duration>) -> Report {
    Report::new(Transient { message, wait })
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

impl Retry {
    /// Runs `attempt` again while it fails with a [`transient`] error. The error that this returns is never transient,
    /// so nested retries do not multiply.
    pub(crate) fn run<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let mut failures = 0;
        loop {
            let error = match attempt() {
                Ok(done) => return Ok(done),
                Err(error) => error,
            };
            let Some(Transient { wait, .. }) = error.downcast_ref() else { return Err(error) };
            let wait = wait.unwrap_or_else(|| backoff(failures));
            failures += 1;
            if wait > LONGEST_WAIT {
                bail!("{error:#}; it asks for a wait of {} minutes, so try again then", wait.as_secs().div_ceil(60));
            } else if failures > self.times {
                bail!("{error:#}{}", if failures > 1 { format!(" (tried {failures} times)") } else { String::new() });
            }
            (self.notify)(&format!("{error:#}; trying again in {:.1} s", wait.as_secs_f64()));
            std::thread::sleep(wait);
        }
    }
}

/// Jitter keeps parallel requests from coming back together.
fn backoff(failures: u32) -> Duration {
    (FIRST_WAIT * (1 << failures.min(10))).min(LONGEST_BACKOFF).mul_f64(1.0 + fastrand::f64() / 4.0)
}
