//! As much of HTTP as the stand-ins need.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{Kind, Shared, command, github, jira, microsoft, search};

/// For IMAP, the method is the command.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub headers: BTreeMap<String, String>,
    /// A form is an object too.
    pub body: Value,
    /// Where there are no keywords, a move is the change.
    pub is_to_exchange: bool,
}

impl Request {
    /// It closes or reopens.
    pub fn is_change(&self) -> bool {
        ["PATCH", "PUT", "STORE"].contains(&self.method.as_str())
            || self.path.contains("/_update/")
            || self.path.ends_with("/status")
            || self.method == "POST" && self.path.ends_with("/transitions")
            || self.method == "MOVE" && self.is_to_exchange
    }

    /// It asks for a page of the list.
    pub fn is_page(&self) -> bool {
        let endings =
            ["/alerts", "/alerts_v2", "/incidents", "/_search", "/scroll", "/search", "/jql", "/issues", "/list"];
        self.method != "DELETE" && endings.iter().any(|ending| self.path.ends_with(ending)) && self.body["size"] != 2
            || self.method == "FETCH" && self.path.contains("BODY")
    }

    pub(super) fn number(&self, name: &str) -> Option<usize> {
        self.query.get(name).map(|number| number.parse().unwrap())
    }

    pub(super) fn is_signed(&self, with: &str) -> bool {
        self.headers.get("authorization").is_some_and(|own| own == with)
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// A string is sent as it stands.
    pub body: Value,
}

impl Response {
    pub fn ok(body: Value) -> Response {
        Response { status: 200, headers: Vec::new(), body }
    }

    pub fn error(status: u16, message: &str) -> Response {
        Response { status, ..Response::ok(json!({"message": message})) }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Response {
        self.headers.push((name, value.into()));
        self
    }

    /// It quotes the credentials, as some servers do.
    pub(super) fn refusal(request: &Request) -> Response {
        Response::error(401, &format!("bad credentials: {:?} {}", request.headers.get("authorization"), request.body))
    }
}

fn decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        format!("{text}{}{}", u8::from_str_radix(&part[..2], 16).unwrap() as char, &part[2..])
    })
}

fn pairs(text: &str) -> BTreeMap<String, String> {
    let pairs = text.split('&').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (decoded(name), decoded(&value.replace('+', " ")))).collect()
}

fn read(client: &mut BufReader<TcpStream>) -> Option<Request> {
    let mut lines = client.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: BTreeMap<String, String> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    client.read_exact(&mut body).ok()?;
    let body = match headers.get("content-type").map(String::as_str) {
        Some("application/json") => serde_json::from_slice(&body).unwrap(),
        Some(_) => json!(pairs(str::from_utf8(&body).unwrap())),
        None => Value::Null,
    };
    let (method, target) = first.strip_suffix(" HTTP/1.1")?.split_once(' ')?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Some(Request {
        method: method.to_owned(),
        path: decoded(path),
        query: pairs(query),
        headers,
        body,
        is_to_exchange: false,
    })
}

pub(super) fn converse(shared: &Shared, mut client: BufReader<TcpStream>) -> Option<()> {
    loop {
        let request = read(&mut client)?;
        let serve = match shared.kind {
            Kind::Github | Kind::Dependabot | Kind::Issues => github::serve,
            Kind::Jira => jira::cloud,
            Kind::JiraDataCenter => jira::data_center,
            Kind::Command => command::serve,
            Kind::Opensearch => search::opensearch,
            Kind::Elastic => search::kibana,
            Kind::Sentinel => microsoft::sentinel,
            Kind::Defender | Kind::Imap | Kind::Exchange => microsoft::defender,
        };
        let Response { status, headers, body } =
            shared.exchange(&request, &mut client, |state| serve(state, &request, &shared.url))?;
        let body = body.as_str().map_or_else(|| body.to_string(), String::from);
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let answer = format!("HTTP/1.1 {status} \r\nContent-Length: {}\r\n{headers}\r\n{body}", body.len());
        client.get_mut().write_all(answer.as_bytes()).ok()?;
    }
}
