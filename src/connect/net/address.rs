//! Where a server is, and which links stay on it.

use std::fmt::Write;
use std::net::IpAddr;

use eyre::{Report, Result, bail, ensure, eyre};
use ureq::http::Uri;

/// A server's URL, checked to hold no secret and to be encrypted unless it is on loopback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    /// `https://host:port`, in lower case and without a usual port.
    origin: String,
    /// Empty, or a path that starts with a slash and does not end with one.
    path: String,
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) is_encrypted: bool,
}

impl Address {
    /// `protocol` is `http` or `imap`. No message quotes the URL, which may hold a password.
    pub(crate) fn parse(url: &str, protocol: &str) -> Result<Address> {
        let uri: Uri = url.trim().parse().map_err(|_| malformed(protocol))?;
        let scheme = uri.scheme_str().ok_or_else(|| malformed(protocol))?;
        let authority = uri.authority().ok_or_else(|| malformed(protocol))?;
        ensure!(
            !authority.as_str().contains('@') && uri.query().is_none(),
            "the URL holds a user, a password or a query; leave that out, and keep secrets in environment variables"
        );
        let scheme = scheme.to_ascii_lowercase();
        let (is_encrypted, usual_port) = match (protocol, scheme.as_str()) {
            ("http", "https") => (true, 443),
            ("http", "http") => (false, 80),
            ("imap", "imaps") => (true, 993),
            ("imap", "imap") => (false, 143),
            _ => return Err(malformed(protocol)),
        };
        let written = authority.host().to_ascii_lowercase();
        let port = match authority.as_str()[written.len()..].strip_prefix(':') {
            Some(port) => port.parse().map_err(|_| malformed(protocol))?,
            None => usual_port,
        };
        let origin =
            if port == usual_port { format!("{scheme}://{written}") } else { format!("{scheme}://{written}:{port}") };
        let host = written.trim_matches(['[', ']']).to_owned();
        let path = uri.path().trim_end_matches('/').to_owned();
        let address = Address { origin, path, host, port, is_encrypted };
        ensure!(
            is_encrypted || address.is_loopback(),
            "{protocol}:// would send everything in the clear, so it is for loopback only; write {protocol}s://{written}"
        );
        Ok(address)
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// Such as `https` or `imaps`.
    pub(super) fn scheme(&self) -> &str {
        self.origin.split(':').next().unwrap_or_default()
    }

    /// Such as `mail.example.com:993`, with the port even where it is the usual one.
    pub(super) fn host_and_port(&self) -> String {
        if self.host.contains(':') {
            format!("[{}]:{}", self.host, self.port)
        } else {
            format!("{}:{}", self.host, self.port)
        }
    }

    /// The URL of a path under this address. `path` starts with a slash.
    pub(super) fn join(&self, path: &str) -> String {
        format!("{self}{path}")
    }

    /// The URL of a redirect or of a next page, unless it leads to another host, port or scheme.
    pub(super) fn follow(&self, link: &str) -> Result<String> {
        if link.starts_with('/') && !link.starts_with("//") {
            return Ok(format!("{}{link}", self.origin));
        }
        let after_scheme = link.find("://").map_or(0, |at| at + 3);
        let (origin, rest) = link.split_at(link[after_scheme..].find('/').map_or(link.len(), |at| after_scheme + at));
        match Address::parse(origin, "http") {
            Ok(other) if other.origin == self.origin => Ok(format!("{}{rest}", self.origin)),
            _ => bail!(
                "{} points on to '{}', and cutline goes only where you sent it; if that is the right place, name it in the URL",
                self.origin,
                origin.split('?').next().unwrap_or_default().rsplit('@').next().unwrap_or_default()
            ),
        }
    }
}

fn malformed(protocol: &str) -> Report {
    eyre!("the URL is not one; write it as {protocol}s://HOST or {protocol}s://HOST:PORT")
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.origin, self.path)
    }
}

/// Text as one segment of a path, or as one value of a query or a form.
pub(crate) fn escaped(text: &str) -> String {
    // A segment such as `..` would climb the path, so its dots are escaped too.
    let is_dots = text.bytes().all(|byte| byte == b'.');
    let mut escaped = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) && !is_dots {
            escaped.push(byte.into());
        } else {
            _ = write!(escaped, "%{byte:02X}");
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_for_loopback_only() {
        for url in ["http://127.0.0.1:9200", "http://LOCALHOST/", "http://[::1]:80", "https://siem.example"] {
            assert!(Address::parse(url, "http").is_ok(), "{url}");
        }
        for url in ["http://siem.example", "http://127.0.0.1.example", "http://localhost.example"] {
            assert!(Address::parse(url, "http").unwrap_err().to_string().contains("loopback"), "{url}");
        }
        assert!(Address::parse("imap://mail.example", "imap").is_err());
    }

    #[test]
    fn a_url_with_a_password_or_a_bad_port_is_refused_and_not_quoted() {
        for url in ["https://ann:hunter2@siem.example", "https://siem.example?key=hunter2", "https://a.example:hunter2"]
        {
            assert!(!Address::parse(url, "http").unwrap_err().to_string().contains("hunter2"), "{url}");
        }
    }

    #[test]
    fn a_link_stays_on_its_host_port_and_scheme() {
        let address = Address::parse("https://siem.example/api/", "http").unwrap();
        for link in ["/next?a=1", "https://siem.example/next?a=1", "HTTPS://Siem.example:443/next?a=1"] {
            assert_eq!(address.follow(link).unwrap(), "https://siem.example/next?a=1");
        }
        for link in [
            "//other.example/next",
            "https://siem.example.other.example/",
            "https://siem.example@other.example/",
            "https://siem.example:8443/",
            "http://siem.example/",
            "next",
        ] {
            assert!(address.follow(link).is_err(), "{link}");
        }
    }

    #[test]
    fn text_stays_one_segment() {
        assert_eq!(["a/b?c é", "..", "v1.2"].map(escaped), ["a%2Fb%3Fc%20%C3%A9", "%2E%2E", "v1.2"]);
    }
}
