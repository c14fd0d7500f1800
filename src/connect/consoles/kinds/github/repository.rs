//! A repository on GitHub, or on Gitea, which has much the same API.

use eyre::{OptionExt, Result, ensure};
use foldhash::HashSet;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::consoles::console::unless_gone;
use crate::consoles::kinds::trail::time_of;
use crate::consoles::settings::Settings;
use crate::net::{Address, Client, Request, escaped};

pub(super) const GITHUB: &str = "https://api.github.com";
/// Where the API of Gitea and Forgejo is. That of GitHub Enterprise Server is at `/api/v3`.
pub(super) const GITEA_API: &str = "/api/v1";

/// Takes a page of a list, and returns whether the next is wanted.
type TakeRecords<'a> = &'a mut dyn FnMut(Vec<Value>) -> Result<bool>;

pub(super) struct Repository {
    pub(super) client: Client,
    address: Address,
    name: String,
    /// Such as `/repos/acme/shop`.
    pub(super) path: String,
    page_size: u32,
}

impl Repository {
    pub(super) fn open(settings: &Settings, address: Address) -> Result<Repository> {
        let name = settings.needed("repository", "acme/shop")?.to_lowercase();
        let parts =
            name.split_once('/').filter(|(owner, rest)| !owner.is_empty() && !rest.is_empty() && !rest.contains('/'));
        let (owner, repository) = parts.ok_or_eyre("write the repository as OWNER/NAME, such as acme/shop")?;
        let path = format!("/repos/{}/{}", escaped(owner), escaped(repository));
        settings.needed("token_env", "GITHUB_TOKEN")?;
        let headers = &[("accept", "application/vnd.github+json"), ("x-github-api-version", "2022-11-28")];
        let client = settings.client(&address)?.with_headers(headers);
        Ok(Repository { client, address, name, path, page_size: settings.page_size(100, 100)? })
    }

    pub(super) fn place(&self) -> String {
        format!("{}/{}", self.address, self.name)
    }

    pub(super) fn is_gitea(&self) -> bool {
        self.address.to_string().ends_with(GITEA_API)
    }

    /// Names the repository in a record as an organisation's list does, so that several can be read as one queue.
    pub(super) fn sign(&self, record: &mut Value) {
        record["repository"] = json!({"full_name": self.name});
    }

    /// Follows a list under the repository. `query` is empty, or ends in `&`.
    pub(super) fn pages(&self, list: &str, query: &str, take: TakeRecords) -> Result<()> {
        let size = if self.is_gitea() { "limit" } else { "per_page" };
        let first = format!("{}/{list}?{query}{size}={}", self.path, self.page_size);
        let mut request = Request::get(&first);
        let mut links = HashSet::default();
        let mut listed = 0;
        let mut page = 1;
        loop {
            let reply = self.client.send(&request)?;
            let records: Vec<Value> = reply.json()?;
            let is_empty = records.is_empty();
            listed += records.len();
            page += 1;
            if !take(records)? {
                return Ok(());
            }
            // Gitea counts every list, but gives only some of them links, and to an address that may not be this one.
            if let Some(total) = reply.header("x-total-count").and_then(|total| total.parse::<usize>().ok()) {
                if listed >= total || is_empty {
                    return Ok(());
                }
                request = Request::get(format!("{first}&page={page}"));
                continue;
            }
            let Some(link) = reply.header("link").and_then(next_link) else { return Ok(()) };
            ensure!(links.insert(link.clone()), "the console's pages lead in a circle");
            request = Request::link(link);
        }
    }

    /// Follows a list from its newest record back to `since`. The list has every state, so that what happens meanwhile
    /// can repeat a record but never hide one.
    pub(super) fn newest_first(
        &self,
        list: &str,
        query: &str,
        since: Option<Timestamp>,
        take: &mut dyn FnMut(Vec<Value>) -> Result<()>,
    ) -> Result<()> {
        self.pages(list, &format!("{query}sort=created&direction=desc&"), &mut |mut records| {
            let is_empty = records.is_empty();
            records.retain(|record| !is_older(record, since));
            let is_past = records.is_empty() && !is_empty;
            take(records)?;
            Ok(!is_past)
        })
    }

    /// One record of a list. `None` when the record is gone.
    pub(super) fn read(&self, list: &str, key: &str) -> Result<Option<Value>> {
        let request = Request::get(format!("{}/{list}/{}", self.path, escaped(key)));
        unless_gone(self.client.send(&request))?.map(|reply| reply.json()).transpose()
    }

    /// Changes one record of a list, and returns the record as it is afterwards.
    pub(super) fn patch(&self, list: &str, key: &str, change: &Value) -> Result<Value> {
        let request = Request::json("PATCH", format!("{}/{list}/{}", self.path, escaped(key)), change);
        self.client.send_once(&request)?.json()
    }
}

/// A record whose time cannot be read is not older, so it is kept.
fn is_older(record: &Value, since: Option<Timestamp>) -> bool {
    since.zip(time_of(&record["created_at"])).is_some_and(|(since, created)| created < since)
}

/// The URL of the next page, from a `Link` header.
fn next_link(links: &str) -> Option<String> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, rest)| rest.replace('"', "").contains("rel=next")).map(|(url, _)| url.to_owned())
}
