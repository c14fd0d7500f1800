//! Elastic Security's alerts, through Kibana. Closing takes no comment, so the comment goes into a tag.

use std::time::Duration;

use cutline_core::queue::pulled::{DismissalReason, State, is_dismissal_comment, is_own_comment};
use eyre::{OptionExt, Result, bail, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::kind::Kind;
use super::search_answer;
use super::taken::Taken;
use crate::consoles::console::{Closing, Console, Item, TakePage, conditional, conflict};
use crate::consoles::settings::{NETWORK_KEYS, Settings};
use crate::net::{Address, Client, Request, escaped};

pub(crate) const KIND: Kind = Kind {
    names: &["elastic"],
    keys: &[&["space", "api_key_env", "user", "password_env"], &NETWORK_KEYS],
    pause: Duration::ZERO,
    open,
};

const STATUS: &str = "kibana.alert.workflow_status";
const TAGS: &str = "kibana.alert.workflow_tags";
const ASSIGNEES: &str = "kibana.alert.workflow_assignee_ids";
const UUID: &str = "kibana.alert.uuid";
const REASON: &str = "automated_closure";

fn workflow_reason(reason: DismissalReason) -> &'static str {
    match reason {
        DismissalReason::FalsePositive => "false_positive",
        DismissalReason::Expected | DismissalReason::Test => "benign_positive",
    }
}

/// The alerts of one Kibana space.
struct Space {
    client: Client,
    address: Address,
    /// The space's part of each path, which is empty for the default space.
    prefix: String,
    page_size: u32,
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let address = settings.address("http", None)?;
    let space = settings.text("space")?.filter(|space| space != "default");
    let prefix = space.map(|space| format!("/s/{}", escaped(&space))).unwrap_or_default();
    let client =
        settings.client(&address)?.with_headers(&[("kbn-xsrf", "true"), ("elastic-api-version", "2023-10-31")]);
    Ok(Box::new(Space { client, address, prefix, page_size: settings.page_size(500, 10_000)? }))
}

fn is_own_tag(tag: &Value) -> bool {
    is_own_comment(tag) || is_dismissal_comment(tag)
}

/// The tags that cutline's closures and people's dismissals have put on an alert.
fn own_tags(alert: &Value) -> Vec<&Value> {
    alert[TAGS].as_array().into_iter().flatten().filter(|tag| is_own_tag(tag)).collect()
}

/// An alert's version leaves out cutline's own tags, so that a closure that stopped halfway does not change it.
fn item(mut hit: Value) -> Result<Item> {
    let alert = search_answer::document(&mut hit)?;
    let is_tagged = !own_tags(&alert).is_empty();
    let has_closure = own_tags(&alert).into_iter().any(is_own_comment);
    let has_dismissal = own_tags(&alert).into_iter().any(is_dismissal_comment);
    let reason = &alert["kibana.alert.workflow_reason"];
    let is_benign = DismissalReason::ALL.iter().any(|own| reason == workflow_reason(*own));
    let state = match alert[STATUS].as_str() {
        Some("open") => State::Open,
        // Kibana keeps a reason from version 9.2 on.
        Some("closed") if has_closure && (reason == REASON || reason.is_null()) => State::ClosedByCutline,
        Some("closed") if has_dismissal && (is_benign || reason.is_null()) => State::Dismissed,
        // An acknowledged alert is in a person's hands.
        _ => State::Closed,
    };
    let key = alert["_id"].as_str().unwrap_or_default().to_owned();
    let mut lasting = alert.clone();
    lasting[TAGS] = alert[TAGS].as_array().into_iter().flatten().filter(|tag| !is_own_tag(tag)).cloned().collect();
    let version = Item::new(String::new(), state, lasting, &["/kibana.alert.updated_at"]).version;
    let has_leftover = is_tagged && state == State::Open;
    Ok(Item { version, has_leftover, taken: taken(&alert), ..Item::new(key, state, alert, &[]) })
}

/// Kibana offers analysts the tags "False Positive", "Duplicate" and "Further investigation required". It names an
/// assignee only by an id.
fn taken(alert: &Value) -> Option<Taken> {
    let mut tags = alert[TAGS].as_array().into_iter().flatten().filter(|tag| !is_own_tag(tag));
    let finding = tags.find(|tag| {
        let tag = tag.as_str().unwrap_or_default().to_lowercase();
        ["positive", "duplicate", "investigat"].iter().any(|word| tag.contains(word))
    });
    let assigned = Taken::by(&alert[ASSIGNEES]).map(|_| Taken::InHand("it is assigned to someone".to_owned()));
    finding.and_then(|tag| Taken::classified_as(tag, "")).or(assigned)
}

/// A query for the alerts on one `side`, such as `gte`, of a time in milliseconds.
fn time_range(side: &str, time: &Value) -> Value {
    json!({"range": {"@timestamp": {side: time, "format": "epoch_millis"}}})
}

impl Space {
    fn request(&self, call: &str, body: &Value) -> Request {
        Request::json("POST", format!("{}/api/detection_engine/signals/{call}", self.prefix), body)
    }

    /// Both writes are an update by query, which answers 200 whatever became of each document.
    fn update(&self, call: &str, body: &Value) -> Result<()> {
        let answer: Value = conditional(self.client.send_once(&self.request(call, body)))?.json()?;
        if let Some(failure) = answer["failures"].get(0).filter(|failure| failure["status"] != 409) {
            let reason = failure["cause"]["reason"].as_str().unwrap_or("no reason is given");
            bail!("Kibana answered 200, but the update failed ({})", self.client.quote(reason));
        }
        ensure!(answer["timed_out"] != true, "Kibana answered 200, but the update timed out");
        if answer["updated"].as_u64().ok_or_eyre("Kibana's answer counts no updates")? == 0 {
            Err(conflict())
        } else {
            Ok(())
        }
    }

    /// Changes an alert's status. The query asks for the status that the alert was read in, and for no assignee if it
    /// had none, which makes the write conditional.
    fn set_status(&self, item: &Item, mut change: Value) -> Result<()> {
        let same = [json!({"term": {"_id": item.key}}), json!({"term": {STATUS: item.fields()[STATUS]}})];
        change["query"] = json!({"bool": {"filter": same}});
        if item.taken.is_none() && item.state == State::Open {
            change["query"]["bool"]["must_not"] = json!([{"exists": {"field": ASSIGNEES}}]);
        }
        change["conflicts"] = "abort".into();
        self.update("status", &change)
    }
}

impl Console for Space {
    fn place(&self) -> String {
        format!("{}{}", self.address, self.prefix)
    }

    /// The call has no `search_after`, so each page asks for what sorts after the last alert.
    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        let mut start =
            since.map_or(json!({"match_all": {}}), |since| time_range("gte", &since.as_millisecond().into()));
        loop {
            let building_block = json!({"exists": {"field": "kibana.alert.building_block_type"}});
            let query = json!({"bool": {"filter": [start], "must_not": [building_block]}});
            let sort = json!([{"@timestamp": "asc"}, {UUID: "asc"}]);
            let search = json!({"query": query, "sort": sort, "size": self.page_size, "track_total_hits": true});
            let mut answer: Value = self.client.send(&self.request("search", &search))?.json()?;
            let hits = search_answer::hits(&self.client, &mut answer)?;
            let left = search_answer::total(&answer)?;
            let last = hits.last().filter(|_| (hits.len() as u64) < left).map(|hit| hit["sort"].clone());
            take(hits.into_iter().map(item).collect::<Result<_>>()?, Some(left))?;
            let Some(last) = last else { return Ok(()) };
            let tied = json!({"bool": {"filter": [time_range("gte", &last[0]), {"range": {UUID: {"gt": last[1]}}}]}});
            start = json!({"bool": {"should": [time_range("gt", &last[0]), tied], "minimum_should_match": 1}});
        }
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        let search = json!({"query": {"term": {"_id": key}}, "size": 2});
        let mut hits =
            search_answer::hits(&self.client, &mut self.client.send(&self.request("search", &search))?.json()?)?;
        ensure!(hits.len() < 2, "two alerts have this id, and a write would reach both");
        hits.pop().map(item).transpose()
    }

    /// The tag goes first, so that no alert is ever closed without it.
    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let comment = closing.comment.as_str();
        let mut stale = own_tags(item.fields());
        if stale != [comment] {
            stale.retain(|tag| *tag != comment);
            let tags = json!({"tags_to_add": [comment], "tags_to_remove": stale});
            self.update("tags", &json!({"ids": [item.key], "tags": tags}))?;
        }
        self.set_status(item, json!({"status": "closed", "reason": closing.reason().map_or(REASON, workflow_reason)}))
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        if item.state != State::Open {
            self.set_status(item, json!({"status": "open"}))?;
        }
        let tags = json!({"tags_to_add": [], "tags_to_remove": own_tags(item.fields())});
        self.update("tags", &json!({"ids": [item.key], "tags": tags}))
    }
}
