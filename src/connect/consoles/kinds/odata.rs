//! Microsoft's form of a list: a page's records are in `value`, newest first, and a link leads to the next page.
//!
//! A full page without a link is not believed to be the last. In OData, `$top` may limit the whole answer, and Graph
//! stops giving links some thousands of records in. So the list goes on by `$skip` where the API has that, and then
//! starts again from the time of the oldest record so far.

use eyre::{OptionExt, Result, ensure};
use foldhash::HashSet;
use jiff::Timestamp;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128;

use super::trail::time_of;
use crate::consoles::console::{Item, TakePage};
use crate::net::{self, Client, Request, escaped};

/// One list of one API.
pub(crate) struct List<'a> {
    pub(crate) client: &'a Client,
    /// The path and the query of the first page, without `$top` and `$filter`. It ends in `?` or `&`.
    pub(crate) path: String,
    pub(crate) page_size: usize,
    /// The time that the list is ordered by, such as `properties/createdTimeUtc`.
    pub(crate) time_field: &'static str,
    /// The field of a page that holds the link to the next.
    pub(crate) link_field: &'static str,
    pub(crate) has_skip: bool,
    pub(crate) item: fn(Value) -> Result<Item>,
}

/// What has come so far.
#[derive(Default)]
struct Listed {
    keys: HashSet<u128>,
    oldest: Option<Timestamp>,
    /// The size of the last page that had a link. A server may give fewer records than it is asked for.
    linked_size: Option<usize>,
}

impl List<'_> {
    /// Hands `take` every record from `since` on.
    pub(crate) fn read(&self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        let mut listed = Listed::default();
        let mut until = None;
        loop {
            let known = listed.keys.len();
            let (count, may_go_on) = self.read_span(since, until, &mut listed, take)?;
            if !may_go_on {
                return Ok(());
            }
            if listed.keys.len() == known {
                // The span held only what had come before. If that was one whole page, more may hide behind it.
                let can_page = self.has_skip || listed.linked_size.is_some();
                ensure!(can_page || count != self.page_size, "a whole page has one time and no link; raise page_size");
                return Ok(());
            }
            until =
                Some(listed.oldest.ok_or_eyre("a full page has no link to the next, and its records have no time")?);
        }
    }

    fn first_page(&self, since: Option<Timestamp>, until: Option<Timestamp>) -> String {
        let field = self.time_field;
        let limits =
            [since.map(|since| format!("{field} ge {since:.0}")), until.map(|until| format!("{field} le {until}"))];
        let filter = limits.into_iter().flatten().collect::<Vec<_>>().join(" and ");
        let filter = if filter.is_empty() { filter } else { format!("&$filter={}", escaped(&filter)) };
        format!("{}$top={}{filter}", self.path, self.page_size)
    }

    /// Pages through one span of time. Returns how many records came, and whether the last of them filled a page.
    fn read_span(
        &self,
        since: Option<Timestamp>,
        until: Option<Timestamp>,
        listed: &mut Listed,
        take: TakePage,
    ) -> Result<(usize, bool)> {
        let first = self.first_page(since, until);
        let mut page = self.page(&Request::get(&first))?;
        let mut in_span = HashSet::default();
        let mut links = HashSet::default();
        let mut count = 0;
        let mut was_full = false;
        loop {
            let items = self.items(&mut page, listed)?;
            let size = items.len();
            count += size;
            let new_in_span = items.iter().filter(|item| in_span.insert(xxh3_128(item.key.as_bytes()))).count();
            ensure!(size == 0 || new_in_span > 0, "the console sent a page again in place of the next");
            let new = items.into_iter().filter(|item| listed.keys.insert(xxh3_128(item.key.as_bytes())));
            take(new.collect(), page["@odata.count"].as_u64())?;
            if let Some(link) = page[self.link_field].as_str().filter(|link| !link.is_empty()) {
                ensure!(links.insert(link.to_owned()), "the console's pages lead in a circle");
                listed.linked_size = Some(size).filter(|size| *size > 0).or(listed.linked_size);
                was_full |= size > 0;
                page = self.page(&Request::link(link))?;
                continue;
            }
            if size == 0 {
                return Ok((count, was_full));
            }
            was_full = size >= listed.linked_size.unwrap_or(self.page_size);
            if !was_full || !self.has_skip {
                return Ok((count, was_full));
            }
            page = match self.page(&Request::get(format!("{first}&$skip={count}"))) {
                // Graph has a limit on `$skip`.
                Err(error) if net::status_of(&error) == Some(400) && count > self.page_size => {
                    return Ok((count, true));
                }
                next => next?,
            };
        }
    }

    fn page(&self, request: &Request) -> Result<Value> {
        let reply = self.client.send(request)?;
        let page: Value = reply.json()?;
        // Graph answers 206 when one of its providers did not.
        ensure!(reply.status == 200 && page["error"].is_null(), "the console sent only a part of a page");
        Ok(page)
    }

    /// Takes the items out of a page, and notes the oldest time among them.
    fn items(&self, page: &mut Value, listed: &mut Listed) -> Result<Vec<Item>> {
        let records = page.get_mut("value").and_then(Value::as_array_mut).ok_or_eyre("the answer holds no list")?;
        let pointer = format!("/{}", self.time_field);
        let times = records.iter().filter_map(|record| time_of(record.pointer(&pointer)?));
        listed.oldest = times.chain(listed.oldest).min();
        records.drain(..).map(self.item).collect()
    }
}
