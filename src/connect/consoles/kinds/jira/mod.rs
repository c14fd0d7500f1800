//! A Jira project's issues, on Cloud or Data Center, through version 2 of the API, which gives text as text.
//!
//! Jira answers a token that has expired as it answers a visitor: with 200, and with whatever is public. So nothing is
//! believed until `/myself` has named the account.

mod issue;
mod workflow;

use std::time::Duration;

use cutline_core::queue::pulled::State;
use eyre::{OptionExt, Result, WrapErr, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use self::workflow::Workflow;
use super::kind::Kind;
use super::trail::Trail;
use crate::consoles::console::{Closing, Console, Item, REOPENING_COMMENT, TakePage, conditional, unless_gone};
use crate::consoles::settings::{NETWORK_KEYS, Settings};
use crate::net::{self, Address, Client, Request, escaped};

pub(crate) const KIND: Kind = Kind {
    names: &["jira"],
    keys: &[&["project", "jql", "user", "token_env", "password_env", "new_status"], &workflow::KEYS, &NETWORK_KEYS],
    pause: Duration::from_millis(250),
    open,
};

const API: &str = "/rest/api/2";
/// Without this, Cloud's search gives only ids.
const FIELDS: &str = "fields=*navigable,comment";
/// A service desk's requests start in this status, though Jira counts it as in progress.
const NEW_STATUS: &str = "Waiting for support";

/// The two products search at different paths, and page in different ways.
#[derive(Clone, Copy, PartialEq)]
enum Product {
    Cloud,
    DataCenter,
}

struct Project {
    client: Client,
    address: Address,
    key: String,
    /// A condition that narrows the project's issues.
    jql: Option<String>,
    new_status: String,
    workflow: Workflow,
    page_size: u32,
    /// Known once the server has named the account.
    product: Option<Product>,
    /// cutline's comments on the issue that was last read.
    trail: Trail,
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let address = settings.address("http", None)?;
    let key = settings.needed("project", "HELP")?.to_uppercase();
    ensure!(key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "project is the project's key, such as HELP");
    let jql = settings.text("jql")?;
    ensure!(
        !jql.as_ref().is_some_and(|jql| jql.to_lowercase().contains("order by")),
        "leave ORDER BY out of jql, since cutline orders the issues itself"
    );
    if settings.text("password_env")?.is_none() {
        settings.needed("token_env", "JIRA_TOKEN")?;
    }
    Ok(Box::new(Project {
        client: Client::new(address.clone(), settings.auth_as_user()?, &settings.options)?,
        address,
        key,
        jql,
        new_status: settings.text("new_status")?.unwrap_or(NEW_STATUS.to_owned()),
        workflow: Workflow::new(settings)?,
        page_size: settings.page_size(100, 1000)?,
        product: None,
        trail: Trail::default(),
    }))
}

impl Project {
    /// Reads a path under the API. A header is the only sign that a token has run out since `/myself` was asked.
    fn get(&self, path: &str) -> Result<Value> {
        let reply = self.client.send(&Request::get(format!("{API}{path}")))?;
        let login = reply.header("x-seraph-loginreason").unwrap_or_default();
        if login.contains("FAILED") || login.contains("DENIED") {
            return Err(self.not_signed_in());
        }
        reply.json()
    }

    fn not_signed_in(&self) -> eyre::Report {
        net::refusal(401, format!("{} answered as it answers a visitor; {}", self.address, self.client.remedy()))
    }

    fn sign_in(&mut self) -> Result<Product> {
        if let Some(product) = self.product {
            return Ok(product);
        }
        let account = self.get("/myself").map_err(|error| match net::status_of(&error) {
            // This must not be taken for an issue that is gone.
            Some(404 | 410) => eyre::eyre!("{error:#}; check that the URL is that of Jira itself"),
            Some(403) => error.wrap_err("on Jira Cloud, a token needs the e-mail address of its account in user"),
            _ => error,
        })?;
        let product = if account["accountId"].is_string() {
            Product::Cloud
        } else if account["name"].is_string() {
            Product::DataCenter
        } else {
            return Err(self.not_signed_in());
        };
        Ok(*self.product.insert(product))
    }

    /// JQL reads a date in the account's zone, so `since` is given as minutes before now.
    fn query(&self, since: Option<Timestamp>) -> String {
        let mut jql = format!("project = \"{}\"", self.key);
        if let Some(own) = &self.jql {
            jql += &format!(" AND ({own})");
        }
        if let Some(since) = since {
            jql += &format!(" AND created >= \"-{}m\"", Timestamp::now().duration_since(since).as_mins().max(0) + 1);
        }
        let jql = escaped(&format!("{jql} ORDER BY created DESC, key DESC"));
        format!("jql={jql}&{FIELDS}&maxResults={}", self.page_size)
    }

    /// cutline's comments on an issue. An issue comes with only some of its comments when it has many.
    fn trail_of(&self, issue: &Value) -> Result<Trail> {
        let given = &issue["fields"]["comment"];
        let count = given["comments"].as_array().map_or(0, Vec::len) as u64;
        if given["total"].as_u64().is_none_or(|total| total <= count) {
            return Ok(issue::trail(&given["comments"], Trail::default()));
        }
        let mut trail = Trail::default();
        let mut start = 0;
        loop {
            let page = self.get(&format!("/issue/{}/comment?startAt={start}", escaped(issue::id(issue)?)))?;
            let count = page["comments"].as_array().map_or(0, Vec::len) as u64;
            trail = issue::trail(&page["comments"], trail);
            start += count;
            if count == 0 || page["total"].as_u64().is_none_or(|total| start >= total) {
                return Ok(trail);
            }
        }
    }

    /// Hands on one page of a search, and returns how many issues it had.
    fn take_page(&self, page: &mut Value, take: TakePage) -> Result<u64> {
        let issues = page.get_mut("issues").and_then(Value::as_array_mut).map(std::mem::take);
        let mut items = Vec::new();
        for issue in issues.ok_or_eyre("the answer holds no list of issues")? {
            let trail = self.trail_of(&issue)?;
            items.push(issue::item(issue, &trail, &self.new_status)?);
        }
        let count = items.len() as u64;
        take(items, page["total"].as_u64())?;
        Ok(count)
    }

    /// A page may be shorter than was asked for, or even empty, so only a missing token ends the list.
    fn search_cloud(&self, query: &str, take: TakePage) -> Result<u64> {
        let mut listed = 0;
        let mut next = String::new();
        loop {
            let mut page = self.get(&format!("/search/jql?{query}{next}"))?;
            listed += self.take_page(&mut page, take)?;
            let Some(token) = page["nextPageToken"].as_str().filter(|_| page["isLast"] != true) else {
                ensure!(page["isLast"] != false, "Jira says that there are more issues, but not where");
                return Ok(listed);
            };
            let following = format!("&nextPageToken={}", escaped(token));
            ensure!(following != next, "the console's pages lead in a circle");
            next = following;
        }
    }

    fn search_data_center(&self, query: &str, take: TakePage) -> Result<u64> {
        let mut listed = 0;
        loop {
            let mut page = self.get(&format!("/search?{query}&startAt={listed}"))?;
            let total = page["total"].as_u64().ok_or_eyre("the answer does not count its issues")?;
            let count = self.take_page(&mut page, take)?;
            listed += count;
            if count == 0 || listed >= total {
                return Ok(listed);
            }
        }
    }

    /// In a service desk, a comment reaches the customer unless it is marked as internal.
    fn comment(&self, item: &Item, text: &str) -> Result<()> {
        let body = json!({"body": text, "properties": [{"key": "sd.public.comment", "value": {"internal": true}}]});
        self.client.send_once(&Request::json("POST", format!("{API}/issue/{}/comment", escaped(&item.key)), &body))?;
        Ok(())
    }

    /// The transitions that the account may make from the issue's present status, with the fields of their screens.
    fn transitions(&self, item: &Item) -> Result<Value> {
        self.get(&format!("/issue/{}/transitions?expand=transitions.fields", escaped(&item.key)))
    }

    /// Jira answers a transition with no body, so the issue is read again to see that it has moved.
    fn transition(&self, item: &Item, body: &Value, closes: bool) -> Result<()> {
        let path = format!("/issue/{}", escaped(&item.key));
        conditional(self.client.send_once(&Request::json("POST", format!("{API}{path}/transitions"), body)))?;
        let moved = self.get(&format!("{path}?fields=status"))?;
        ensure!(
            issue::is_done(&moved["fields"]["status"]) == closes,
            "Jira answered 200, but left the issue as it was"
        );
        Ok(())
    }
}

impl Console for Project {
    fn place(&self) -> String {
        format!("{}/{}", self.address, self.key)
    }

    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        let query = self.query(since);
        let listed = match self.sign_in()? {
            Product::Cloud => self.search_cloud(&query, take)?,
            Product::DataCenter => self.search_data_center(&query, take)?,
        };
        // A search in a project that is misspelt, or that the account may not browse, finds nothing and is no error.
        if listed == 0 {
            let project = self.get(&format!("/project/{}", self.key));
            project.wrap_err_with(|| format!("there is no project {}, or the account may not browse it", self.key))?;
        }
        Ok(())
    }

    /// Search lags behind writes, so this asks for the issue itself.
    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        self.sign_in()?;
        let Some(issue) = unless_gone(self.get(&format!("/issue/{}?{FIELDS}", escaped(key))))? else { return Ok(None) };
        self.trail = self.trail_of(&issue)?;
        issue::item(issue, &self.trail, &self.new_status).map(Some)
    }

    /// The transition is chosen first, so that an issue which cannot be closed gets no comment.
    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let body = self.workflow.closing(&self.transitions(item)?, closing.reason())?;
        if !self.trail.has_fresh(&closing.comment) {
            self.comment(item, &closing.comment)?;
        }
        self.transition(item, &body, true)
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        if item.state != State::Open {
            let body = self.workflow.reopening(&self.transitions(item)?)?;
            self.transition(item, &body, false)?;
        }
        self.comment(item, REOPENING_COMMENT)
    }
}
