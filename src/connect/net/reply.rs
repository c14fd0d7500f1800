//! A server's answer.

use std::sync::LazyLock;
use std::time::Duration;

use eyre::{Result, eyre};
use jiff::Timestamp;
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::HeaderMap;

/// A whole answer, held in memory.
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
    /// Such as `GET https://host/path`.
    pub(super) asked: String,
}

impl Reply {
    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        // serde's own message would quote the answer.
        serde_json::from_slice(&self.body).or_else(|_| serde_json::from_str(&as_unicode(&self.body))).map_err(|error| {
            let fault = if error.is_data() { "JSON of another shape" } else { "something other than whole JSON" };
            eyre!("{} answered with {fault}; check that the URL is that of the API", self.asked)
        })
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// How long a rate limit lasts, when the server says.
    pub(super) fn wait(&self) -> Option<Duration> {
        self.retry_after().or_else(|| self.quota_reset())
    }

    /// The standard header, which gives either seconds or a date.
    fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after")?;
        match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok().map(time_until),
        }
    }

    /// GitHub's headers, which say when a spent quota is renewed.
    fn quota_reset(&self) -> Option<Duration> {
        if self.header("x-ratelimit-remaining") != Some("0") {
            return None;
        }
        let reset = Timestamp::from_second(self.header("x-ratelimit-reset")?.parse().ok()?).ok()?;
        Some(time_until(reset) + Duration::from_secs(1))
    }

    /// The server's own words for a failure. Empty for a page of HTML, which would say nothing in one line.
    pub(super) fn complaint(&self) -> String {
        const PLACES: [&str; 6] = [
            "/error/message",
            "/error/root_cause/0/reason",
            "/error/reason",
            "/error_description",
            "/message",
            "/error",
        ];
        let json: Value = self.json().unwrap_or_default();
        let said = PLACES.iter().find_map(|place| json.pointer(place)?.as_str());
        let text = said.map_or_else(|| String::from_utf8_lossy(&self.body).into_owned(), String::from);
        if text.trim_start().starts_with('<') { String::new() } else { text }
    }
}

/// Zero for a moment that has passed.
fn time_until(moment: Timestamp) -> Duration {
    Duration::try_from(moment.duration_since(Timestamp::now())).unwrap_or_default()
}

/// Logs hold half characters where a string was cut, and one such character must not stop every pull.
fn as_unicode(json: &[u8]) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)").expect("the pattern is a constant")
    });
    ESCAPE.replace_all(&String::from_utf8_lossy(json), mended).into_owned()
}

/// The replacement character for half a surrogate pair. Any other escape stays as it is.
fn mended(escape: &Captures) -> String {
    if escape.get(1).is_some() { "\u{FFFD}".to_owned() } else { escape[0].to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(headers: &[(&'static str, &str)], body: &[u8]) -> Reply {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        Reply { status: 429, headers, body: body.to_vec(), asked: String::new() }
    }

    fn minutes(headers: &[(&'static str, &str)]) -> Option<u64> {
        reply(headers, b"").wait().map(|wait| (wait.as_secs() + 30) / 60)
    }

    #[test]
    fn half_a_character_is_replaced_and_a_whole_one_kept() {
        let texts: Vec<String> = reply(&[], br#"["cut \ud83d", "\ud83d\ude00", "C:\\ud800"]"#).json().unwrap();
        assert_eq!(texts, ["cut \u{FFFD}", "\u{1F600}", r"C:\ud800"]);
    }

    #[test]
    fn a_wait_is_read_as_seconds_as_a_date_or_from_a_spent_quota() {
        let later = Timestamp::now() + Duration::from_secs(600);
        let date = later.strftime("%a, %d %b %Y %T GMT").to_string();
        let reset = later.as_second().to_string();
        assert_eq!(minutes(&[("retry-after", "120")]), Some(2));
        assert_eq!(minutes(&[("retry-after", &date)]), Some(10));
        assert_eq!(minutes(&[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &reset)]), Some(10));
        assert_eq!(minutes(&[("x-ratelimit-remaining", "7"), ("x-ratelimit-reset", &reset)]), None);
        assert_eq!(minutes(&[("retry-after", "-1")]), None);
    }
}
