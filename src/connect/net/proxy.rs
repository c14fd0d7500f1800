//! Which proxy a connection goes through, by the environment variables that curl reads and in curl's order.
//!
//! The variable of the URL's scheme, such as `https_proxy`, wins over `all_proxy`. A name in lower case wins over the
//! same name in capitals, and an empty variable counts as unset. Unlike in curl, loopback never goes through a proxy,
//! because a request to loopback may be plain text with a token in it.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cutline_core::queue::condition::address;
use eyre::{Report, Result, ensure, eyre};
use ureq::ProxyProtocol;

use super::{Address, transient};

/// The limit on a proxy's answer to `CONNECT`.
const MOST_HEAD_BYTES: usize = 16 << 10;

/// Looks up an environment variable.
type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A proxy, and the variable that named it. No message quotes the variable's value, which may hold a password.
pub(super) struct Proxy {
    pub(super) server: ureq::Proxy,
    pub(super) variable: String,
}

impl Proxy {
    /// The proxy for `address`. `None` when the address is reached directly.
    pub(super) fn for_address(address: &Address) -> Result<Option<Proxy>> {
        Proxy::chosen(address, &|name| std::env::var(name).ok())
    }

    fn chosen(address: &Address, environment: Environment) -> Result<Option<Proxy>> {
        let exemptions = variable("no_proxy", environment).map(|(_, list)| list).unwrap_or_default();
        if address.is_loopback() || is_exempt(address, &exemptions) {
            return Ok(None);
        }
        let of_scheme = variable(&format!("{}_proxy", address.scheme()), environment);
        let Some((variable, url)) = of_scheme.or_else(|| variable("all_proxy", environment)) else { return Ok(None) };
        let url = if url.contains("://") { url } else { format!("http://{url}") };
        let server = ureq::Proxy::new(&url)
            .map_err(|_| eyre!("{variable} does not hold a proxy's URL; write it as http://HOST:PORT"))?;
        let proxy = Proxy { server, variable };
        ensure!(
            address.scheme() == "https" || proxy.server.protocol() == ProxyProtocol::Http,
            "mail goes only through an http:// proxy, and {} names another kind; set IMAPS_PROXY, or add {} to NO_PROXY",
            proxy.variable,
            address.host
        );
        Ok(Some(proxy))
    }

    /// Asks the proxy at the other end of `socket` for a tunnel to `address`.
    pub(super) fn open_tunnel(&self, socket: &mut TcpStream, address: &Address) -> Result<()> {
        let target = address.host_and_port();
        let mut head = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n");
        if let Some(user) = self.server.username() {
            let credentials = BASE64_STANDARD.encode(format!("{user}:{}", self.server.password().unwrap_or_default()));
            head += &format!("Proxy-Authorization: Basic {credentials}\r\n");
        }
        let answer = socket.write_all(format!("{head}\r\n").as_bytes()).and_then(|()| read_head(socket));
        match status_in(&answer.unwrap_or_default()) {
            Some(200..=299) => Ok(()),
            status => Err(self.refusal(address, status)),
        }
    }

    /// The error for a tunnel that the proxy did not open. It is transient unless the proxy has said no.
    pub(super) fn refusal(&self, address: &Address, status: Option<u16>) -> Report {
        let proxy = format!("the proxy in {}", self.variable);
        match status {
            Some(407) => eyre!("{proxy} wants a user and a password; write it as http://USER:PASSWORD@HOST:PORT"),
            Some(status @ ..=499) => {
                eyre!("{proxy} answered {status} for {address}; to go there directly, add {} to NO_PROXY", address.host)
            }
            Some(status) => transient(format!("{proxy} answered {status} for {address}"), None),
            None => transient(format!("{proxy} opened no connection to {address}"), None),
        }
    }
}

/// The name and the value of a variable, in lower case or else in capitals.
fn variable(name: &str, environment: Environment) -> Option<(String, String)> {
    for name in [name.to_owned(), name.to_uppercase()] {
        if let Some(value) = environment(&name).filter(|value| !value.trim().is_empty()) {
            return Some((name, value.trim().to_owned()));
        }
    }
    None
}

/// Whether a `no_proxy` list has an entry for the address. Commas or spaces part the entries.
fn is_exempt(address: &Address, list: &str) -> bool {
    let entries = list.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    entries.map(str::to_ascii_lowercase).any(|entry| covers(&entry, address))
}

/// An entry is `*`, a network, a numeric address, or a domain, which stands for its subdomains too.
fn covers(entry: &str, address: &Address) -> bool {
    if entry == "*" || entry == address.host_and_port() {
        return true;
    }
    if let Some(host) = address::single(&address.host) {
        let entry = entry.trim_matches(['[', ']']);
        let covered = address::single(entry).or_else(|| address::range(entry));
        return covered.is_some_and(|covered| covered.contains(host.start()));
    }
    let domain = entry.trim_start_matches('*').trim_matches('.');
    let subdomain = address.host.trim_end_matches('.').strip_suffix(domain);
    subdomain.is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

/// Reads a byte at a time, since whatever follows the head belongs to the tunnel.
fn read_head(socket: &mut TcpStream) -> io::Result<String> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && head.len() < MOST_HEAD_BYTES {
        let mut byte = [0];
        socket.read_exact(&mut byte)?;
        head.push(byte[0]);
    }
    Ok(String::from_utf8_lossy(&head).into_owned())
}

/// The first number of three digits in a proxy's answer, or in the HTTP client's account of that answer.
pub(super) fn status_in(text: &str) -> Option<u16> {
    text.split([' ', '/', '\r']).filter(|word| word.len() == 3).find_map(|word| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: &str, variables: &[(&str, &str)]) -> Result<Option<Proxy>> {
        let address = Address::parse(url, &url[..4]).unwrap();
        Proxy::chosen(&address, &|name| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned()))
    }

    fn variable_for(url: &str, variables: &[(&str, &str)]) -> Option<String> {
        chosen(url, variables).unwrap().map(|proxy| proxy.variable)
    }

    #[test]
    fn the_schemes_variable_wins_over_all_proxy_and_lower_case_over_capitals() {
        let all = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"].map(|name| (name, "proxy.example:3128"));
        for first in 0..all.len() {
            assert_eq!(variable_for("https://siem.example", &all[first..]).unwrap(), all[first].0);
        }
        assert_eq!(variable_for("imaps://mail.example", &all).unwrap(), "all_proxy");
        assert_eq!(variable_for("https://siem.example", &[("https_proxy", ""), all[1]]).unwrap(), "HTTPS_PROXY");
        assert_eq!(variable_for("https://siem.example", &[("http_proxy", "proxy.example:3128")]), None);
        assert_eq!(variable_for("http://localhost:11434", &all), None);
    }

    #[test]
    fn no_proxy_takes_domains_addresses_and_networks() {
        for (url, list, is_direct) in [
            ("https://siem.corp.example", "localhost, Corp.Example", true),
            ("https://corp.example:9200", ".corp.example", true),
            ("https://siem.corp.example", "a.example *.corp.example", true),
            ("https://siem.corp.example", "*", true),
            ("https://10.2.3.4:9200", "10.0.0.0/8", true),
            ("https://[fd00::1]", "fd00::/8", true),
            ("https://11.2.3.4", "10.0.0.0/8,2.3.4", false),
            ("https://notcorp.example", "corp.example,.", false),
            ("https://corp.example.org", "corp.example", false),
        ] {
            let variables = [("HTTPS_PROXY", "http://proxy.example"), ("NO_PROXY", list)];
            assert_eq!(variable_for(url, &variables).is_none(), is_direct, "{url} {list}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_named_and_never_passed_by() {
        for url in ["ftp://ann:hunter2@proxy.example", "http://ann:hunter2@proxy example"] {
            let said = chosen("https://siem.example", &[("ALL_PROXY", url)]).err().unwrap().to_string();
            assert!(said.contains("ALL_PROXY") && !said.contains("hunter2"), "{said}");
        }
        let socks = [("ALL_PROXY", "socks5h://proxy.example")];
        assert!(variable_for("https://siem.example", &socks).is_some());
        assert!(chosen("imaps://mail.example", &socks).is_err());
    }

    #[test]
    fn a_tunnel_is_asked_for_with_the_proxys_password_and_nothing_behind_the_answer_is_read() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let mut socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let mut served = listener.accept().unwrap().0;
        served.write_all(b"HTTP/1.1 200 OK\r\n\r\nHTTP/1.1 407 No\r\n\r\n").unwrap();
        let address = Address::parse("imaps://mail.example", "imap").unwrap();
        let proxy = chosen("imaps://mail.example", &[("ALL_PROXY", "ann:p%40ss@proxy.example")]).unwrap().unwrap();
        proxy.open_tunnel(&mut socket, &address).unwrap();
        let head = read_head(&mut served).unwrap();
        assert!(head.starts_with("CONNECT mail.example:993 ") && head.contains("Basic YW5uOnBAc3M="), "{head}");
        assert!(proxy.open_tunnel(&mut socket, &address).unwrap_err().to_string().contains("wants a user"));
    }
}
