//! An IMAP server with CONDSTORE and MOVE, for the faults that a real one will not make on request.
//! A closed alert is a message in `Done`, a comment is the keyword, and a severe or assigned alert is flagged.
//!
//! As Exchange, it has neither CONDSTORE nor keywords, its sizes are those of its database, and a dismissed alert is in
//! `Dismissed`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use super::{Alert, Kind, Request, Response, SECRET, Shared, State};

fn message(alert: &Alert) -> String {
    let number = alert.number;
    let day = alert.number.div_ceil(2);
    let head = format!(
        "Message-ID: <{number}>\r\nFrom: ann@example.com\r\nDate: {day} Mar 2026 09:00:00 +0000\r\nSubject: Order {number}"
    );
    format!("{head}\r\n\r\nThanks, that is all{}\r\n", "!".repeat(number as usize / 2))
}

fn mailbox_of(alert: &Alert) -> &'static str {
    match (alert.is_closed, alert.reason.as_deref()) {
        (false, _) => "INBOX",
        (true, Some("Dismissed")) => "Dismissed",
        (true, _) => "Done",
    }
}

fn fetched(alert: &Alert, request: &Request) -> String {
    let items = &request.path;
    let number = alert.number;
    let text = message(alert);
    let is_flagged = alert.is_severe || alert.assignee.is_some();
    let keywords = alert.comments.iter().chain(&alert.reason).filter(|_| !request.is_to_exchange);
    let flags = keywords.map(String::as_str).chain(is_flagged.then_some("\\Flagged"));
    let size = text.len() as u64 + if request.is_to_exchange { 4000 + alert.revision } else { 0 };
    let flags = flags.collect::<Vec<_>>().join(" ");
    assert!(!items.contains("BODY["), "a fetch without PEEK marks the message as read");
    let body =
        if items.contains("BODY.PEEK[]") { format!(" BODY[] {{{}}}\r\n{text}", text.len()) } else { String::new() };
    format!(
        "* {number} FETCH (UID {number} FLAGS ({flags}) MODSEQ ({}) INTERNALDATE \"{:02}-Mar-2026 09:00:00 +0000\" RFC822.SIZE {size}{body})\r\n",
        alert.revision + 1,
        number.div_ceil(2),
    )
}

/// The body is the untagged lines, and then the last line without its tag.
fn serve(state: &mut State, request: &Request, selected: &mut String) -> Response {
    let words: Vec<&str> = request.path.split(' ').collect();
    let here = |alert: &&Alert| mailbox_of(alert) == selected.as_str();
    let is_in = |set: &str, alert: &Alert| match set.strip_suffix(":*") {
        Some(first) => alert.number >= first.parse().unwrap(),
        None => set.split(',').any(|uid| uid == alert.number.to_string()),
    };
    let lines = match request.method.as_str() {
        "LOGIN" if request.path != format!("\"ann\" \"{SECRET}\"") => {
            return Response::ok(format!("NO [AUTHENTICATIONFAILED] wrong: {}", request.path).into());
        }
        "LOGIN" | "NOOP" => String::new(),
        "CAPABILITY" if request.is_to_exchange => "* CAPABILITY IMAP4rev1 MOVE\r\n".to_owned(),
        "CAPABILITY" => "* CAPABILITY IMAP4rev1 CONDSTORE MOVE\r\n".to_owned(),
        "SELECT" => {
            *selected = words[0].trim_matches('"').to_owned();
            let keywords = if request.is_to_exchange { "$MDNSent" } else { "\\*" };
            format!("* OK [PERMANENTFLAGS (\\Flagged {keywords})] kept\r\n* OK [UIDVALIDITY 1] valid\r\n")
        }
        "SEARCH" => {
            let fits = |alert: &&Alert| match words[0] {
                "LARGER" => message(alert).len() == words[1].parse::<usize>().unwrap() + 1,
                "UID" => is_in(words[1], alert),
                _ => true,
            };
            let uids = state.alerts.iter().filter(here).filter(fits);
            format!("* SEARCH{}\r\n", uids.map(|alert| format!(" {}", alert.number)).collect::<String>())
        }
        "FETCH" => {
            let alerts = state.alerts.iter().filter(here).filter(|alert| is_in(words[0], alert));
            alerts.map(|alert| fetched(alert, request)).collect()
        }
        "STORE" => {
            assert!(!request.is_to_exchange, "Exchange refuses a keyword");
            let number = words[0].parse().unwrap();
            if words[1] == "(UNCHANGEDSINCE" && words[2] != format!("{})", state.alert(number).revision + 1) {
                return Response::ok(format!("OK [MODIFIED {number}] it has changed").into());
            }
            let keyword = words.last().unwrap().trim_matches(['(', ')']).to_owned();
            state.edit(number, |alert| {
                alert.comments = Vec::from_iter(request.path.contains("+FLAGS").then_some(keyword))
            });
            String::new()
        }
        "MOVE" => {
            let to = words[1].trim_matches('"');
            state.set_closed(words[0].parse().unwrap(), to != "INBOX", Some(to).filter(|to| *to == "Dismissed"));
            String::new()
        }
        other => panic!("no command is called {other}"),
    };
    Response::ok(format!("{lines}OK done").into())
}

pub(super) fn converse(shared: &Shared, mut client: BufReader<TcpStream>) -> Option<()> {
    client.get_mut().write_all(b"* OK ready\r\n").ok()?;
    let mut selected = String::new();
    let is_to_exchange = shared.kind == Kind::Exchange;
    loop {
        let line = (&mut client).lines().next()?.ok()?;
        let (tag, command) = line.split_once(' ')?;
        let command = command.strip_prefix("UID ").unwrap_or(command);
        let (method, rest) = command.split_once(' ').unwrap_or((command, ""));
        let request =
            Request { method: method.to_owned(), path: rest.to_owned(), is_to_exchange, ..Request::default() };
        let response = shared.exchange(&request, &mut client, |state| serve(state, &request, &mut selected))?;
        let text = response.body.as_str().unwrap_or("NO [UNAVAILABLE] later");
        let (lines, last) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
        client.get_mut().write_all(format!("{lines}{tag} {last}\r\n").as_bytes()).ok()?;
    }
}
