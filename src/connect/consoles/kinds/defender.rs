//! Microsoft Defender's alerts, through Graph. It has no conditional write.

use std::time::Duration;

use cutline_core::queue::pulled::{DismissalReason, State, is_dismissal_comment, is_own_comment};
use eyre::{OptionExt, Result, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::kind::Kind;
use super::odata;
use super::taken::Taken;
use crate::consoles::console::{Closing, Console, Item, TakePage, unless_gone};
use crate::consoles::settings::{NETWORK_KEYS, SIGN_IN_KEYS, Settings};
use crate::net::{Client, Request, escaped};

/// A closure is three requests, and Graph allows 150 a minute.
pub(crate) const KIND: Kind =
    Kind { names: &["defender"], keys: &[&SIGN_IN_KEYS, &NETWORK_KEYS], pause: Duration::from_millis(1200), open };

const ALERTS: &str = "/v1.0/security/alerts_v2";
/// Graph gives no more, whatever it is asked for.
const MOST_IN_A_PAGE: u32 = 1000;
/// A closure by policy is no finding, so it must not come back as a label.
const CLASSIFICATION: &str = "unknown";

fn classification(reason: DismissalReason) -> &'static str {
    match reason {
        DismissalReason::FalsePositive => "falsePositive",
        DismissalReason::Expected | DismissalReason::Test => "informationalExpectedActivity",
    }
}

struct Tenant {
    client: Client,
    place: String,
    page_size: u32,
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let address = settings.address("http", Some("https://graph.microsoft.com"))?;
    let place = format!("{address}/{}", settings.needed("tenant", "TENANT-ID")?.to_lowercase());
    Ok(Box::new(Tenant {
        client: settings.client(&address)?,
        place,
        page_size: settings.page_size(100, 2000)?.min(MOST_IN_A_PAGE),
    }))
}

fn comments(alert: &Value) -> impl Iterator<Item = &Value> {
    alert["comments"].as_array().into_iter().flatten().map(|comment| &comment["comment"])
}

fn item(mut alert: Value) -> Result<Item> {
    let id = alert["id"].as_str().ok_or_eyre("an alert has no id")?.to_owned();
    let is_unclassified = alert["classification"].is_null() || alert["classification"] == CLASSIFICATION;
    let is_benign = DismissalReason::ALL.iter().any(|reason| alert["classification"] == classification(*reason));
    let state = match alert["status"].as_str() {
        Some("new" | "newAlert") => State::Open,
        Some("resolved") if is_unclassified && comments(&alert).any(is_own_comment) => State::ClosedByCutline,
        Some("resolved") if is_benign && comments(&alert).any(is_dismissal_comment) => State::Dismissed,
        // An alert in progress is in a person's hands.
        _ => State::Closed,
    };
    // Only an alert that is read alone has this field, so it would make a listed alert look changed.
    if let Some(fields) = alert.as_object_mut() {
        fields.shift_remove("@odata.context");
    }
    Ok(Item { taken: taken(&alert), ..Item::new(id, state, alert, &["/comments", "/lastUpdateDateTime"]) })
}

/// Defender's own automation and other applications are assigned alerts too.
fn taken(alert: &Value) -> Option<Taken> {
    let assignee = alert["assignedTo"].as_str().unwrap_or_default();
    let is_program = assignee == "Automation" || assignee.starts_with("API-App:");
    let classified = Taken::classified_as(&alert["classification"], CLASSIFICATION);
    let determined = Taken::classified_as(&alert["determination"], CLASSIFICATION);
    classified.or(determined).or_else(|| Taken::by(&alert["assignedTo"]).filter(|_| !is_program))
}

/// `None` for an answer that has no status.
fn is_resolved(alert: &Value) -> Option<bool> {
    alert["status"].as_str().map(|status| status == "resolved")
}

impl Tenant {
    fn write(&self, item: &Item, change: Value) -> Result<()> {
        let reply =
            self.client.send_once(&Request::json("PATCH", format!("{ALERTS}/{}", escaped(&item.key)), &change))?;
        let is_done = reply.status == 204 || is_resolved(&reply.json()?) == is_resolved(&change);
        ensure!(is_done, "Defender answered 200, but left the alert as it was");
        Ok(())
    }
}

impl Console for Tenant {
    fn place(&self) -> String {
        self.place.clone()
    }

    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        let list = odata::List {
            client: &self.client,
            path: format!("{ALERTS}?"),
            page_size: self.page_size as usize,
            time_field: "createdDateTime",
            link_field: "@odata.nextLink",
            has_skip: true,
            item,
        };
        list.read(since, take)
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        let reply = unless_gone(self.client.send(&Request::get(format!("{ALERTS}/{}", escaped(key)))))?;
        reply.map(|reply| item(reply.json()?)).transpose()
    }

    /// The comment goes first, so that no alert is ever resolved without it.
    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let comment = closing.comment.as_str();
        if !comments(item.fields()).any(|own| own == comment) {
            let body = json!({"@odata.type": "microsoft.graph.security.alertComment", "comment": comment});
            self.client.send_once(&Request::json(
                "POST",
                format!("{ALERTS}/{}/comments", escaped(&item.key)),
                &body,
            ))?;
        }
        let classification = closing.reason().map_or(CLASSIFICATION, classification);
        self.write(item, json!({"status": "resolved", "classification": classification}))
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        let mut change = json!({"status": "new"});
        if item.state == State::Dismissed {
            change["classification"] = CLASSIFICATION.into();
        }
        self.write(item, change)
    }
}
