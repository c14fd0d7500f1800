//! How long a server asks its client to wait. Each vendor says so in a place of its own.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use regex::Regex;

use super::Reply;

/// Finds a span in Gemini's `retryDelay`, in the sentences of OpenAI, Groq and Azure, and in Microsoft 365's IMAP.
static SPAN_IN_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r#"(?:"retryDelay"\s*:\s*"|(?:try again|retry) (?:in|after) |Backoff Time: )"#;
    let span = r"((?:[0-9.]+ ?(?:milliseconds?|seconds?|minutes?|ms|h|m|s))+)\b";
    Regex::new(&format!("(?i){lead}{span}")).expect("the pattern is a constant")
});

/// How long a rate limit lasts, when an answer's headers say.
pub(super) fn in_headers(reply: &Reply) -> Option<Duration> {
    retry_after(reply).or_else(|| quota_reset(reply))
}

/// How long a rate limit lasts, when a server's words say.
pub(crate) fn in_words(text: &str) -> Option<Duration> {
    let span: SignedDuration = SPAN_IN_WORDS.captures(text)?[1].to_lowercase().parse().ok()?;
    span.try_into().ok()
}

/// The standard header gives either seconds or a date. Azure has one of its own for milliseconds.
fn retry_after(reply: &Reply) -> Option<Duration> {
    let Some(text) = reply.header("retry-after") else {
        return reply.header("retry-after-ms")?.parse().ok().map(Duration::from_millis);
    };
    match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok().map(time_until),
    }
}

/// When a spent quota is renewed. GitHub gives seconds since 1970, OpenRouter milliseconds, and Jira a date.
fn quota_reset(reply: &Reply) -> Option<Duration> {
    const FIRST_IN_MILLISECONDS: i64 = 100_000_000_000;
    let remaining = reply.header("x-ratelimit-remaining");
    if remaining != Some("0") && (remaining.is_some() || reply.status != 429) {
        return None;
    }
    let text = reply.header("x-ratelimit-reset")?;
    let reset = match text.parse() {
        Ok(number) if number >= FIRST_IN_MILLISECONDS => Timestamp::from_millisecond(number),
        Ok(number) => Timestamp::from_second(number),
        Err(_) => text.parse(),
    };
    Some(time_until(reset.ok()?) + Duration::from_secs(1))
}

/// Zero for a moment that has passed.
fn time_until(moment: Timestamp) -> Duration {
    Duration::try_from(moment.duration_since(Timestamp::now())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minutes(headers: &[(&'static str, &str)]) -> Option<u64> {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let reply = Reply { status: 429, headers, body: Vec::new(), asked: String::new() };
        in_headers(&reply).map(|wait| (wait.as_secs() + 30) / 60)
    }

    #[test]
    fn a_wait_is_read_as_seconds_as_a_date_or_from_a_spent_quota() {
        let later = Timestamp::now() + Duration::from_secs(600);
        let date = later.strftime("%a, %d %b %Y %T GMT").to_string();
        assert_eq!(minutes(&[("retry-after", "120")]), Some(2));
        assert_eq!(minutes(&[("retry-after-ms", "120000")]), Some(2));
        assert_eq!(minutes(&[("retry-after", &date)]), Some(10));
        for reset in [later.as_second().to_string(), later.as_millisecond().to_string(), later.to_string()] {
            assert_eq!(minutes(&[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &reset)]), Some(10));
            assert_eq!(minutes(&[("x-ratelimit-remaining", "7"), ("x-ratelimit-reset", &reset)]), None);
        }
        assert_eq!(minutes(&[("retry-after", "-1")]), None);
    }

    #[test]
    fn a_wait_is_read_from_each_vendors_words() {
        for (words, milliseconds) in [
            (r#"{"retryDelay": "37s"}"#, Some(37_000)),
            ("Please try again in 1m2.5s. Visit", Some(62_500)),
            ("Please try again in 120ms.", Some(120)),
            ("Please retry after 6 seconds.", Some(6000)),
            ("Request is throttled. Suggested Backoff Time: 299961 milliseconds", Some(299_961)),
            ("Try again in 3 months", None),
        ] {
            assert_eq!(in_words(words).map(|wait| wait.as_millis()), milliseconds, "{words}");
        }
    }
}
