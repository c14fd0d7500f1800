//! An index of OpenSearch or Elasticsearch, such as Wazuh's. A closure is a field of cutline's own in the document.

use std::time::Duration;

use cutline_core::queue::condition::Condition;
use cutline_core::queue::pulled::{CLOSURE, State};
use cutline_core::queue::{Cell, Place, Record};
use eyre::{Result, ensure, eyre};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::kind::Kind;
use super::search_answer;
use super::taken::Taken;
use crate::consoles::console::{Closing, Console, Item, TakePage, conditional, unless_gone};
use crate::consoles::settings::{NETWORK_KEYS, Settings};
use crate::net::{Address, Client, Request, escaped};

pub(crate) const KIND: Kind = Kind {
    names: &["opensearch", "elasticsearch", "wazuh"],
    keys: &[
        &["index", "query", "time_field", "closed_when", "user", "password_env", "api_key_env", "token_env"],
        &NETWORK_KEYS,
    ],
    pause: Duration::ZERO,
    open,
};

/// How long the server keeps a search between two pages.
const KEEP: &str = "5m";

struct Index {
    client: Client,
    address: Address,
    index: String,
    query: Option<String>,
    time_field: String,
    /// How the index's own workflow says that a person has closed a document.
    closed_when: Option<Condition>,
    page_size: u32,
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let address = settings.address("http", None)?;
    let closed_when = settings.text("closed_when")?.map(|text| Condition::parse_plain(&text)).transpose();
    Ok(Box::new(Index {
        index: settings.needed("index", "wazuh-alerts-*")?,
        query: settings.text("query")?,
        time_field: settings.text("time_field")?.unwrap_or("@timestamp".to_owned()),
        closed_when: closed_when.map_err(|error| eyre!("closed_when: {error}"))?,
        page_size: settings.page_size(500, 10_000)?,
        client: settings.client(&address)?,
        address,
    }))
}

impl Index {
    /// The key is `INDEX/ID` or `INDEX/ID/ROUTING`, with each part escaped.
    fn item(&self, mut hit: Value) -> Result<Item> {
        let parts = ["_index", "_id", "_routing"].map(|name| hit[name].as_str().map(escaped));
        let key = parts.into_iter().flatten().collect::<Vec<_>>().join("/");
        let document = search_answer::document(&mut hit)?;
        let state = if document[CLOSURE]["state"] == "closed" {
            State::ClosedByCutline
        } else if document[CLOSURE]["state"] == "dismissed" {
            State::Dismissed
        } else if self.closed_when.as_ref().is_some_and(|condition| holds(condition, &document)) {
            State::Closed
        } else {
            State::Open
        };
        let guard = format!("if_seq_no={}&if_primary_term={}", hit["_seq_no"], hit["_primary_term"]);
        Ok(Item { guard, taken: Taken::by_usual_field(&document), ..Item::new(key, state, document, &[]) })
    }

    /// A scroll is one view of the index, and every version of either product has it.
    fn scroll(&self, search: &Value, scroll_id: &mut Value, take: TakePage) -> Result<()> {
        let path = format!("/{}/_search?scroll={KEEP}&allow_no_indices=false", escaped(&self.index));
        let mut request = Request::json("POST", path, search);
        let mut left = None;
        loop {
            let mut answer: Value = self.client.send(&request)?.json()?;
            let hits = search_answer::hits(&self.client, &mut answer)?;
            let total = search_answer::total(&answer)?;
            let count = hits.len() as u64;
            *scroll_id = answer["_scroll_id"].take();
            take(hits.into_iter().map(|hit| self.item(hit)).collect::<Result<_>>()?, Some(total))?;
            left = Some(left.unwrap_or(total).saturating_sub(count));
            if count == 0 || left == Some(0) {
                return Ok(());
            }
            request = Request::json("POST", "/_search/scroll", &json!({"scroll": KEEP, "scroll_id": scroll_id}));
        }
    }

    /// Sets cutline's field in a document, unless the document has changed since it was read.
    fn write(&self, item: &Item, mut closure: Value) -> Result<()> {
        closure["at"] = format!("{:.3}", Timestamp::now()).into();
        // An update merges objects, so what an earlier dismissal wrote has to be blanked.
        for field in ["reason", "by"] {
            if closure.get(field).is_none() && !item.fields()[CLOSURE][field].is_null() {
                closure[field] = Value::Null;
            }
        }
        let request =
            Request::json("POST", path(&item.key, "_update", &item.guard)?, &json!({"doc": {CLOSURE: closure}}));
        let answer: Value = conditional(self.client.send_once(&request))?.json()?;
        ensure!(answer["result"] == "updated", "the index answered 200, but did not update the document");
        Ok(())
    }
}

fn holds(condition: &Condition, document: &Value) -> bool {
    let fields = document.as_object().cloned().unwrap_or_default();
    let record = Record { place: Place::Record("".into(), 1), fields, fault: None };
    let texts: Vec<String> = condition.fields().iter().map(|field| record.text(field).unwrap_or_default()).collect();
    condition.holds(&|field| Cell::Text(&texts[field]))
}

fn older_than(time_field: &str, since: Timestamp) -> Value {
    json!({"range": {time_field: {"lt": since.as_millisecond(), "format": "epoch_millis"}}})
}

/// The path of a call on one document. A key comes from a file, so it must be as escaped as a pull left it.
fn path(key: &str, verb: &str, query: &str) -> Result<String> {
    let is_escaped = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~%/".contains(c));
    match key.split('/').collect::<Vec<_>>()[..] {
        [index, id] if is_escaped => Ok(format!("/{index}/{verb}/{id}?{query}")),
        [index, id, routing] if is_escaped => Ok(format!("/{index}/{verb}/{id}?routing={routing}&{query}")),
        _ => Err(eyre!("'{key}' is not a key that pull wrote")),
    }
}

impl Console for Index {
    fn place(&self) -> String {
        format!("{}/{}", self.address, self.index)
    }

    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        // The query leaves out older documents, and does not ask for newer, so a document without a time is kept.
        let must_not = Vec::from_iter(since.map(|since| older_than(&self.time_field, since)));
        let filter = Vec::from_iter(self.query.iter().map(|query| json!({"query_string": {"query": query}})));
        let query = json!({"bool": {"filter": filter, "must_not": must_not}});
        let search = json!({"query": query, "size": self.page_size, "sort": ["_doc"], "track_total_hits": true});
        let mut scroll_id = Value::Null;
        let listed = self.scroll(&search, &mut scroll_id, take);
        if scroll_id.is_string() {
            // A courtesy: the server drops the scroll by itself before long.
            _ = self.client.send_once(&Request::json("DELETE", "/_search/scroll", &json!({"scroll_id": [scroll_id]})));
        }
        listed
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        let reply = unless_gone(self.client.send(&Request::get(path(key, "_doc", "realtime=true")?)))?;
        reply.map(|reply| self.item(reply.json()?)).transpose()
    }

    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let comment = &closing.comment;
        let closure = match &closing.dismissal {
            Some(own) => json!({"state": "dismissed", "comment": comment, "reason": own.reason.name(), "by": own.who}),
            None => json!({"state": "closed", "comment": comment}),
        };
        self.write(item, closure)
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        self.write(item, json!({"state": "reopened"}))
    }
}
