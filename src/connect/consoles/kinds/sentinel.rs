//! A Microsoft Sentinel workspace's incidents.

use std::time::Duration;

use cutline_core::queue::pulled::{DismissalReason, State, is_dismissal_comment, is_own_comment};
use eyre::{OptionExt, Result, ensure};
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::kind::Kind;
use super::odata;
use super::taken::Taken;
use crate::consoles::console::{Closing, Console, Item, TakePage, conditional, unless_gone};
use crate::consoles::settings::{NETWORK_KEYS, SIGN_IN_KEYS, Settings};
use crate::net::{Client, Request, escaped};

pub(crate) const KIND: Kind = Kind {
    names: &["sentinel"],
    keys: &[&["subscription", "resource_group", "workspace"], &SIGN_IN_KEYS, &NETWORK_KEYS],
    pause: Duration::from_millis(250),
    open,
};

const VERSION: &str = "api-version=2024-09-01";
/// A closure by policy is no finding, so it must not come back as a label.
const CLASSIFICATION: &str = "Undetermined";
/// A write replaces the incident, so it repeats each property that can be set and is not about closing.
const KEPT: [&str; 7] =
    ["title", "description", "severity", "owner", "labels", "firstActivityTimeUtc", "lastActivityTimeUtc"];

/// A dismissal's classification, and the reason that Sentinel requires with that classification.
fn classification(reason: DismissalReason) -> (&'static str, &'static str) {
    match reason {
        DismissalReason::FalsePositive => ("FalsePositive", "IncorrectAlertLogic"),
        DismissalReason::Expected | DismissalReason::Test => ("BenignPositive", "SuspiciousButExpected"),
    }
}

struct Workspace {
    client: Client,
    place: String,
    /// The path of the workspace's incidents.
    incidents: String,
    page_size: u32,
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let address = settings.address("http", Some("https://management.azure.com"))?;
    let subscription = escaped(&settings.needed("subscription", "SUBSCRIPTION-ID")?);
    let group = escaped(&settings.needed("resource_group", "security")?);
    let workspace = escaped(&settings.needed("workspace", "soc")?);
    let incidents = format!(
        "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.OperationalInsights\
         /workspaces/{workspace}/providers/Microsoft.SecurityInsights/incidents"
    );
    let place = format!("{address}/{subscription}/{group}/{workspace}").to_lowercase();
    Ok(Box::new(Workspace {
        client: settings.client(&address)?,
        place,
        incidents,
        page_size: settings.page_size(500, 1000)?,
    }))
}

/// The key is the incident's name, and not the number that people know it by.
fn item(incident: Value) -> Result<Item> {
    let name = incident["name"].as_str().ok_or_eyre("an incident has no name")?;
    let properties = &incident["properties"];
    let is_own = properties["classification"] == CLASSIFICATION && is_own_comment(&properties["classificationComment"]);
    let is_benign = DismissalReason::ALL.iter().any(|reason| properties["classification"] == classification(*reason).0);
    let state = match properties["status"].as_str() {
        Some("New") => State::Open,
        Some("Closed") if is_own => State::ClosedByCutline,
        Some("Closed") if is_benign && is_dismissal_comment(&properties["classificationComment"]) => State::Dismissed,
        // An active incident is in a person's hands.
        _ => State::Closed,
    };
    let classified = Taken::classified_as(&properties["classification"], CLASSIFICATION);
    let taken = classified.or_else(|| Taken::by(&properties["owner"]));
    let bookkeeping = ["/etag", "/systemData", "/properties/lastModifiedTimeUtc"];
    Ok(Item { taken, ..Item::new(name.to_owned(), state, incident, &bookkeeping) })
}

impl Workspace {
    fn path(&self, key: &str) -> String {
        format!("{}/{}?{VERSION}", self.incidents, escaped(key))
    }

    /// Replaces an incident with a changed copy, unless its etag shows that someone else has changed it meanwhile.
    fn write(&self, item: &Item, change: &[(&str, &str)]) -> Result<()> {
        let old = &item.fields()["properties"];
        let etag = &item.fields()["etag"];
        ensure!(etag.is_string(), "the incident has no etag, so a write could undo someone's change");
        let kept = KEPT.into_iter().filter_map(|name| Some((name.to_owned(), old.get(name)?.clone())));
        let properties: Map<String, Value> =
            kept.chain(change.iter().map(|&(name, value)| (name.to_owned(), value.into()))).collect();
        let request = Request::json("PUT", self.path(&item.key), &json!({"etag": etag, "properties": properties}));
        let reply = conditional(self.client.send_once(&request))?;
        ensure!(
            reply.status != 201,
            "the incident had just been deleted, and this write made it anew; delete it again"
        );
        let is_done = reply.json::<Value>()?["properties"]["status"] == properties["status"];
        ensure!(is_done, "Sentinel answered 200, but left the incident as it was");
        Ok(())
    }
}

impl Console for Workspace {
    fn place(&self) -> String {
        self.place.clone()
    }

    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        let list = odata::List {
            client: &self.client,
            path: format!("{}?{VERSION}&$orderby={}&", self.incidents, escaped("properties/createdTimeUtc desc")),
            page_size: self.page_size as usize,
            time_field: "properties/createdTimeUtc",
            link_field: "nextLink",
            has_skip: false,
            item,
        };
        list.read(since, take)
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        unless_gone(self.client.send(&Request::get(self.path(key))))?.map(|reply| item(reply.json()?)).transpose()
    }

    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let mut change = vec![("status", "Closed"), ("classificationComment", closing.comment.as_str())];
        match closing.reason().map(classification) {
            Some((class, reason)) => change.extend([("classification", class), ("classificationReason", reason)]),
            None => change.push(("classification", CLASSIFICATION)),
        }
        self.write(item, &change)
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        self.write(item, &[("status", "New")])
    }
}
