//! A repository's code scanning alerts.

use std::time::Duration;

use cutline_core::queue::pulled::{DismissalReason, State, is_dismissal_comment, is_own_comment};
use cutline_engine::explain::format::shortened;
use eyre::{OptionExt, Result, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::kind::Kind;
use super::paging;
use crate::consoles::console::{Closing, Console, Item, TakePage, unless_gone};
use crate::consoles::settings::Settings;
use crate::net::{Address, Client, Request, escaped};

pub(crate) const KIND: Kind =
    Kind { names: &["github"], keys: &[&["repository", "token_env"]], pause: Duration::from_secs(1), open };

/// None of GitHub's reasons for a dismissal is neutral. This reason at least does not say that the alert was false.
const REASON: &str = "won't fix";
/// GitHub takes 280 characters, and a comment that is cut short gains one.
const COMMENT_CHARACTERS: usize = 279;

/// GitHub has no word for expected activity. A pull still reads that dismissal as benign, by its comment.
fn dismissed_reason(reason: DismissalReason) -> &'static str {
    match reason {
        DismissalReason::FalsePositive => "false positive",
        DismissalReason::Expected => REASON,
        DismissalReason::Test => "used in tests",
    }
}

/// Fields that are no part of an alert's version. Each scan renews the first three, and only an alert that is read
/// alone is sure to have the rest.
const BOOKKEEPING: [&str; 8] = [
    "/updated_at",
    "/most_recent_instance/commit_sha",
    "/tool/version",
    "/linked_pull_requests",
    "/rule/full_description",
    "/rule/help",
    "/rule/help_uri",
    "/most_recent_instance/message/markdown",
];

struct Repository {
    client: Client,
    address: Address,
    name: String,
    /// The path of the repository's alerts.
    alerts: String,
    page_size: u32,
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let address = settings.address("http", Some("https://api.github.com"))?;
    let name = settings.needed("repository", "acme/shop")?.to_lowercase();
    let parts =
        name.split_once('/').filter(|(owner, rest)| !owner.is_empty() && !rest.is_empty() && !rest.contains('/'));
    let (owner, repository) = parts.ok_or_eyre("write the repository as OWNER/NAME, such as acme/shop")?;
    let alerts = format!("/repos/{}/{}/code-scanning/alerts", escaped(owner), escaped(repository));
    settings.needed("token_env", "GITHUB_TOKEN")?;
    let headers = &[("accept", "application/vnd.github+json"), ("x-github-api-version", "2022-11-28")];
    let client = settings.client(&address)?.with_headers(headers);
    Ok(Box::new(Repository { client, address, name, alerts, page_size: settings.page_size(100, 100)? }))
}

impl Repository {
    fn item(&self, mut alert: Value) -> Result<Item> {
        let number = alert["number"].as_u64().ok_or_eyre("an alert has no number")?;
        let state = match alert["state"].as_str() {
            Some("open") => State::Open,
            Some("dismissed") if is_own_comment(&alert["dismissed_comment"]) => State::ClosedByCutline,
            Some("dismissed") if is_dismissal_comment(&alert["dismissed_comment"]) => State::Dismissed,
            _ => State::Closed,
        };
        // As an organisation's list has it, so that several repositories can be read as one queue.
        alert["repository"] = json!({"full_name": self.name});
        Ok(Item::new(number.to_string(), state, alert, &BOOKKEEPING))
    }

    fn write(&self, item: &Item, change: Value) -> Result<()> {
        let request = Request::json("PATCH", format!("{}/{}", self.alerts, item.key), &change);
        let alert: Value = self.client.send_once(&request)?.json()?;
        // An alert that was fixed while it was dismissed comes back as fixed.
        let is_done = (alert["state"] == "dismissed") == (change["state"] == "dismissed") && alert["state"].is_string();
        ensure!(is_done, "GitHub answered 200, but left the alert as it was");
        Ok(())
    }
}

/// An alert whose time cannot be read is not older, so it is kept.
fn is_older(alert: &Value, since: Option<Timestamp>) -> bool {
    let created = alert["created_at"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
    since.zip(created).is_some_and(|(since, created)| created < since)
}

/// The URL of the next page, from a `Link` header.
fn next_link(links: &str) -> Option<String> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, rest)| rest.replace('"', "").contains("rel=next")).map(|(url, _)| url.to_owned())
}

impl Console for Repository {
    fn place(&self) -> String {
        format!("{}/{}", self.address, self.name)
    }

    /// Newest first and in every state, so that what happens meanwhile can repeat an alert but never hide one.
    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        let first = Request::get(format!("{}?sort=created&direction=desc&per_page={}", self.alerts, self.page_size));
        paging::follow(&self.client, first, |reply| {
            let alerts: Vec<Value> = reply.json()?;
            let is_past = !alerts.is_empty() && alerts.iter().all(|alert| is_older(alert, since));
            let wanted = alerts.into_iter().filter(|alert| !is_older(alert, since));
            take(wanted.map(|alert| self.item(alert)).collect::<Result<_>>()?, None)?;
            Ok(reply.header("link").and_then(next_link).filter(|_| !is_past))
        })
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        let reply = unless_gone(self.client.send(&Request::get(format!("{}/{}", self.alerts, escaped(key)))))?;
        reply.map(|reply| self.item(reply.json()?)).transpose()
    }

    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let reason = closing.reason().map_or(REASON, dismissed_reason);
        let comment = shortened(&closing.comment, COMMENT_CHARACTERS);
        self.write(item, json!({"state": "dismissed", "dismissed_reason": reason, "dismissed_comment": comment}))
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        self.write(item, json!({"state": "open"}))
    }
}
