//! A repository's issues, on GitHub or Gitea. An issue has no reason for closing that tells a policy from a person, so
//! cutline's comment does that. Neither server has a conditional write.

use std::time::Duration;

use cutline_core::queue::pulled::State;
use cutline_core::queue::usual_level;
use eyre::{OptionExt, Result, ensure, eyre};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::repository::{GITEA_API, GITHUB, Repository};
use crate::consoles::console::{Closing, Console, Item, REOPENING_COMMENT, TakePage, version_of};
use crate::consoles::kinds::kind::Kind;
use crate::consoles::kinds::taken::Taken;
use crate::consoles::kinds::trail::Trail;
use crate::consoles::settings::{NETWORK_KEYS, Settings};
use crate::net::{self, Address, Request, escaped};

/// A closure is two writes, and GitHub asks for a second between writes.
pub(crate) const GITHUB_ISSUES: Kind = Kind {
    names: &["github-issues"],
    keys: &[&["repository", "token_env", "default_severity"], &NETWORK_KEYS],
    pause: Duration::from_secs(2),
    open: |settings| open(settings, settings.address("http", Some(GITHUB))?),
};

pub(crate) const GITEA: Kind =
    Kind { names: &["gitea", "forgejo"], pause: Duration::ZERO, open: open_gitea, ..GITHUB_ISSUES };

const LIST: &str = "issues";
/// Least severe first.
const LEVELS: [&str; 5] = ["info", "low", "medium", "high", "critical"];

struct Issues {
    repository: Repository,
    /// The severity of an issue whose labels name none.
    default_severity: Option<&'static str>,
    /// cutline's comments on the issue that was last read.
    trail: Trail,
}

/// Takes the address of the site as well as that of its API.
fn open_gitea(settings: &Settings) -> Result<Box<dyn Console>> {
    let site = settings.address("http", None)?.to_string();
    open(settings, Address::parse(&format!("{}{GITEA_API}", site.trim_end_matches(GITEA_API)), "http")?)
}

fn open(settings: &Settings, address: Address) -> Result<Box<dyn Console>> {
    let default_severity = match settings.text("default_severity")? {
        Some(word) => {
            Some(usual_level(&word).ok_or_else(|| eyre!("default_severity is one of {}", LEVELS.join(", ")))?)
        }
        None => None,
    };
    Ok(Box::new(Issues { repository: Repository::open(settings, address)?, default_severity, trail: Trail::default() }))
}

/// One field of each member of a list.
fn each<'v>(list: &'v Value, field: &'v str) -> Vec<&'v str> {
    list.as_array().into_iter().flatten().filter_map(|member| member[field].as_str()).collect()
}

/// The worst level that a label names, as `priority: high`, `Priority/High` or `P1` do.
fn labelled_severity(issue: &Value) -> Option<&'static str> {
    let named: Vec<&str> = each(&issue["labels"], "name").into_iter().filter_map(usual_level).collect();
    LEVELS.into_iter().rfind(|level| named.contains(level))
}

fn comment_count(issue: &Value) -> u64 {
    issue["comments"].as_u64().unwrap_or(0)
}

/// A list and a single issue differ in many fields, so the version is made of those that a decision may rest on.
/// Another person's comment changes it, and cutline's own does not.
fn version(issue: &Value, trail: &Trail) -> String {
    let lasting = json!([
        issue["title"],
        issue["body"],
        issue["state"],
        issue["severity"],
        issue["type"]["name"],
        issue["milestone"]["title"],
        each(&issue["labels"], "name"),
        each(&issue["assignees"], "login"),
        comment_count(issue).saturating_sub(trail.count),
    ]);
    version_of(lasting.to_string().as_bytes())
}

fn add_to(trail: &mut Trail, comment: &Value) {
    trail.add(&comment["body"], &comment["created_at"], &comment["user"]["login"]);
}

impl Issues {
    fn item(&self, mut issue: Value, trail: &Trail) -> Result<Item> {
        let number = issue["number"].as_u64().ok_or_eyre("an issue has no number")?;
        let state = match issue["state"].as_str() {
            Some("open") => State::Open,
            // cutline closes as not planned, so any other reason is a person's. Gitea has no reasons.
            _ if issue["state_reason"].as_str().is_some_and(|reason| reason != "not_planned") => State::Closed,
            _ => trail.state_when_closed(&issue["closed_at"], &issue["closed_by"]["login"]),
        };
        issue["severity"] = json!(labelled_severity(&issue).or(self.default_severity));
        self.repository.sign(&mut issue);
        Ok(Item {
            version: version(&issue, trail),
            has_leftover: state == State::Open && trail.says_closed(),
            taken: Taken::by(&issue["assignees"]).or_else(|| Taken::by(&issue["assignee"])),
            ..Item::new(number.to_string(), state, issue, &[])
        })
    }

    /// cutline's comments on every issue, by the issue's number. One list of the repository's comments takes far fewer
    /// requests than a list for each issue.
    fn trails(&self, since: Option<Timestamp>) -> Result<HashMap<u64, Trail>> {
        let query = since.map(|since| format!("since={}&", escaped(&format!("{since:.0}")))).unwrap_or_default();
        let mut trails: HashMap<u64, Trail> = HashMap::default();
        let mut seen = HashSet::default();
        self.repository.pages(&format!("{LIST}/comments"), &query, &mut |comments| {
            for comment in comments.iter().filter(|comment| Trail::has_place_for(&comment["body"])) {
                let number = comment["issue_url"].as_str().and_then(|url| url.rsplit('/').next()?.parse().ok());
                // Pages may overlap.
                if let Some(number) = number.filter(|_| seen.insert(comment["id"].as_u64())) {
                    add_to(trails.entry(number).or_default(), comment);
                }
            }
            Ok(true)
        })?;
        Ok(trails)
    }

    fn trail_of(&self, issue: &Value) -> Result<Trail> {
        let mut trail = Trail::default();
        if comment_count(issue) > 0 {
            self.repository.pages(&format!("{LIST}/{}/comments", issue["number"]), "", &mut |comments| {
                comments.iter().for_each(|comment| add_to(&mut trail, comment));
                Ok(true)
            })?;
        }
        Ok(trail)
    }

    /// A public repository's list may answer a token that has expired, and a repository without issues has an empty
    /// one.
    fn prove_access(&self) -> Result<()> {
        let client = &self.repository.client;
        match client.send(&Request::get("/user")) {
            // The server knows the token, which is an application's or may not read its own account.
            Err(error) if net::status_of(&error) == Some(403) => {}
            account => drop(account?),
        }
        let repository: Value = client.send(&Request::get(&self.repository.path))?.json()?;
        ensure!(repository["has_issues"] != false, "the repository has its issues turned off");
        Ok(())
    }

    fn comment(&self, item: &Item, text: &str) -> Result<()> {
        let path = format!("{}/{LIST}/{}/comments", self.repository.path, item.key);
        self.repository.client.send_once(&Request::json("POST", path, &json!({"body": text}))).map(drop)
    }

    fn set_state(&self, item: &Item, state: &str, reason: &str) -> Result<()> {
        let issue = self.repository.patch(LIST, &item.key, &json!({"state": state, "state_reason": reason}))?;
        ensure!(issue["state"] == state, "the server answered 200, but left the issue as it was");
        Ok(())
    }
}

impl Console for Issues {
    fn place(&self) -> String {
        self.repository.place()
    }

    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        // On GitHub, `type` is an issue's own type, and nothing leaves pull requests out.
        let query = if self.repository.is_gitea() { "state=all&type=issues&" } else { "state=all&" };
        let mut trails = None;
        let mut is_empty = true;
        self.repository.newest_first(LIST, query, since, &mut |mut issues| {
            issues.retain(|issue| issue["pull_request"].is_null());
            is_empty &= issues.is_empty();
            if trails.is_none() && issues.iter().any(|issue| comment_count(issue) > 0) {
                trails = Some(self.trails(since)?);
            }
            let mut items = Vec::new();
            for issue in issues {
                let trail = trails.as_ref().zip(issue["number"].as_u64()).and_then(|(all, number)| all.get(&number));
                items.push(self.item(issue, &trail.cloned().unwrap_or_default())?);
            }
            take(items, None)
        })?;
        if is_empty { self.prove_access() } else { Ok(()) }
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        let Some(issue) = self.repository.read(LIST, key)? else { return Ok(None) };
        // GitHub redirects to an issue that was moved to another repository, where it has another number.
        let is_this_issue = issue["number"].as_u64() == key.parse().ok() && issue["pull_request"].is_null();
        if !is_this_issue {
            return Ok(None);
        }
        self.trail = self.trail_of(&issue)?;
        self.item(issue, &self.trail).map(Some)
    }

    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        if !self.trail.has_fresh(&closing.comment) {
            self.comment(item, &closing.comment)?;
        }
        self.set_state(item, "closed", "not_planned")
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        if item.state != State::Open {
            self.set_state(item, "open", "reopened")?;
        }
        self.comment(item, REOPENING_COMMENT)
    }
}
