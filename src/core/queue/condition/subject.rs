//! What is known of a field before its values are read: what its name says, and how its queue writes values.

use jiff::tz::TimeZone;

use crate::queue::{DateOrder, DecimalMark, Queue, name_words};

/// How a queue writes numbers and dates.
#[derive(Clone, Debug)]
pub struct Notation {
    pub zone: TimeZone,
    pub decimal: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
}

impl Notation {
    /// The notation when nothing is known but the zone.
    pub(crate) fn in_zone(zone: &TimeZone) -> Notation {
        Notation { zone: zone.clone(), decimal: None, date_order: None }
    }

    pub fn of(queue: &Queue, zone: &TimeZone) -> Notation {
        Notation { zone: zone.clone(), decimal: queue.decimal, date_order: queue.date_order }
    }
}

/// What a field holds. Only its name is asked, so that an item's outcome never depends on the items beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldMeaning {
    /// `1.10` is a version here, and no number.
    Version,
    /// A short name and a full name may be the same machine.
    Host,
    /// A name with a domain and a name without may be the same account.
    Account,
    /// A comma is punctuation here, and no sign of a list.
    Prose,
    Other,
}

const VERSIONS: [&str; 6] = ["versions", "ver", "release", "build", "firmware", "kernel"];
#[rustfmt::skip]
const HOSTS: [&str; 22] = [
    "host", "hosts", "hostname", "hostnames", "fqdn", "computer", "computername", "device", "machine", "server", "asset",
    "node", "endpoint", "workstation", "agent", "dest", "destination", "dst", "src", "target", "dns", "entity",
];
const ACCOUNTS: [&str; 7] = ["user", "users", "username", "account", "principal", "upn", "login"];
#[rustfmt::skip]
const PROSE: [&str; 20] = [
    "title", "subject", "summary", "description", "message", "msg", "body", "text", "comment", "note", "notes", "reason",
    "abstract", "signature", "details", "command", "commandline", "cmdline", "line", "snippet",
];

impl FieldMeaning {
    pub fn of(field: &str) -> FieldMeaning {
        let mut words = name_words(field);
        if words.iter().any(|word| word == "version") {
            return FieldMeaning::Version;
        }
        let is_name = words.pop_if(|word| word == "name").is_some();
        match words.last().map_or("", String::as_str) {
            word if VERSIONS.contains(&word) => FieldMeaning::Version,
            word if HOSTS.contains(&word) => FieldMeaning::Host,
            word if ACCOUNTS.contains(&word) => FieldMeaning::Account,
            word if PROSE.contains(&word) => FieldMeaning::Prose,
            "rule" | "alert" | "incident" | "display" if is_name => FieldMeaning::Prose,
            _ => FieldMeaning::Other,
        }
    }
}
