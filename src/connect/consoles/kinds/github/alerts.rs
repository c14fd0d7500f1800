//! A repository's code scanning alerts and its Dependabot alerts. They differ only in their path and their reasons.

use std::time::Duration;

use cutline_core::queue::pulled::{DismissalReason, State};
use cutline_engine::explain::format::shortened;
use eyre::{OptionExt, Result, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::repository::{GITHUB, Repository};
use crate::consoles::console::{Closing, Console, Item, TakePage, conditional};
use crate::consoles::kinds::kind::Kind;
use crate::consoles::kinds::taken::Taken;
use crate::consoles::kinds::trail::state_by_comment;
use crate::consoles::settings::{NETWORK_KEYS, Settings};

pub(crate) const CODE_SCANNING: Kind = Kind {
    names: &["github", "code-scanning"],
    keys: &[&["repository", "token_env"], &NETWORK_KEYS],
    pause: Duration::from_secs(1),
    open: |settings| open(settings, &OF_CODE_SCANNING),
};

pub(crate) const DEPENDABOT: Kind =
    Kind { names: &["dependabot"], open: |settings| open(settings, &OF_DEPENDABOT), ..CODE_SCANNING };

/// GitHub takes 280 characters, and a comment that is cut short gains one.
const COMMENT_CHARACTERS: usize = 279;

/// What sets one of the two lists of alerts apart.
struct Vocabulary {
    list: &'static str,
    /// None of GitHub's reasons for a dismissal is neutral. This reason at least does not say that the alert was false.
    /// It also serves for expected activity, which a pull still reads as benign, by its comment.
    neutral: &'static str,
    false_positive: &'static str,
    test: &'static str,
    /// Fields that are no part of an alert's version.
    bookkeeping: &'static [&'static str],
}

const OF_CODE_SCANNING: Vocabulary = Vocabulary {
    list: "code-scanning/alerts",
    neutral: "won't fix",
    false_positive: "false positive",
    test: "used in tests",
    // Each scan renews the first three, and only an alert that is read alone is sure to have the rest.
    bookkeeping: &[
        "/updated_at",
        "/most_recent_instance/commit_sha",
        "/tool/version",
        "/linked_pull_requests",
        "/rule/full_description",
        "/rule/help",
        "/rule/help_uri",
        "/most_recent_instance/message/markdown",
    ],
};

const OF_DEPENDABOT: Vocabulary = Vocabulary {
    list: "dependabot/alerts",
    neutral: "tolerable_risk",
    false_positive: "inaccurate",
    test: "not_used",
    bookkeeping: &["/updated_at", "/security_advisory/updated_at"],
};

struct Alerts {
    repository: Repository,
    vocabulary: &'static Vocabulary,
}

fn open(settings: &Settings, vocabulary: &'static Vocabulary) -> Result<Box<dyn Console>> {
    let repository = Repository::open(settings, settings.address("http", Some(GITHUB))?)?;
    Ok(Box::new(Alerts { repository, vocabulary }))
}

/// Where an organisation reviews dismissals, a person's request for one waits on the open alert.
fn taken(alert: &Value) -> Option<Taken> {
    if alert["dismissal_request"]["status"] == "pending" {
        return Some(Taken::Classified("a person has asked to dismiss it".to_owned()));
    }
    Taken::by(&alert["assignees"])
}

impl Alerts {
    fn item(&self, mut alert: Value) -> Result<Item> {
        let number = alert["number"].as_u64().ok_or_eyre("an alert has no number")?;
        let state = match alert["state"].as_str() {
            Some("open") => State::Open,
            Some("dismissed") => state_by_comment(&alert["dismissed_comment"]),
            _ => State::Closed,
        };
        self.repository.sign(&mut alert);
        Ok(Item { taken: taken(&alert), ..Item::new(number.to_string(), state, alert, self.vocabulary.bookkeeping) })
    }

    fn write(&self, item: &Item, change: Value) -> Result<()> {
        let alert = conditional(self.repository.patch(self.vocabulary.list, &item.key, &change))?;
        // An alert that was fixed while it was dismissed comes back as fixed.
        let is_done = (alert["state"] == "dismissed") == (change["state"] == "dismissed") && alert["state"].is_string();
        ensure!(is_done, "GitHub answered 200, but left the alert as it was");
        Ok(())
    }
}

impl Console for Alerts {
    fn place(&self) -> String {
        self.repository.place()
    }

    /// GitHub shows alerts to nobody who may not read them, so an empty list needs no other proof of access.
    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        self.repository.newest_first(self.vocabulary.list, "", since, &mut |alerts| {
            take(alerts.into_iter().map(|alert| self.item(alert)).collect::<Result<_>>()?, None)
        })
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        self.repository.read(self.vocabulary.list, key)?.map(|alert| self.item(alert)).transpose()
    }

    fn close(&mut self, item: &Item, closing: &Closing) -> Result<()> {
        let reason = match closing.reason() {
            None | Some(DismissalReason::Expected) => self.vocabulary.neutral,
            Some(DismissalReason::FalsePositive) => self.vocabulary.false_positive,
            Some(DismissalReason::Test) => self.vocabulary.test,
        };
        let comment = shortened(&closing.comment, COMMENT_CHARACTERS);
        self.write(item, json!({"state": "dismissed", "dismissed_reason": reason, "dismissed_comment": comment}))
    }

    fn reopen(&mut self, item: &Item) -> Result<()> {
        self.write(item, json!({"state": "open"}))
    }
}
