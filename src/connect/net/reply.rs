//! A server's answer.

use std::borrow::Cow;
use std::sync::LazyLock;

use eyre::{Result, eyre};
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

    pub(super) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// The server's own words for a failure. Empty for a page of HTML, which would say nothing in one line.
    pub(super) fn complaint(&self) -> String {
        const PLACES: [&str; 8] = [
            "/error/message",
            "/0/error/message",
            "/errorMessages/0",
            "/error/root_cause/0/reason",
            "/error/reason",
            "/error_description",
            "/message",
            "/error",
        ];
        let json: Value = self.json().unwrap_or_default();
        let said = PLACES.iter().find_map(|place| json.pointer(place)?.as_str());
        let text = said.map_or_else(|| self.text().into_owned(), String::from);
        if text.trim_start().starts_with('<') { String::new() } else { text }
    }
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

    #[test]
    fn half_a_character_is_replaced_and_a_whole_one_kept() {
        let body = br#"["cut \ud83d", "\ud83d\ude00", "C:\\ud800"]"#.to_vec();
        let reply = Reply { status: 200, headers: HeaderMap::new(), body, asked: String::new() };
        assert_eq!(reply.json::<Vec<String>>().unwrap(), ["cut \u{FFFD}", "\u{1F600}", r"C:\ud800"]);
    }
}
