//! The key by which a push finds a message again.
//!
//! A move changes a message's UID. So the key is a hash of the message's bytes, after something that the server can
//! search by. That is the size, except on Exchange, which reports the size that a message has in its own database. There
//! it is the time of arrival.

use eyre::{Result, eyre};
use imap::types::{Fetch, Fetches};
use jiff::{SignedDuration, Timestamp};
use xxhash_rust::xxh3::xxh3_128;

use super::session::Session;

/// What to fetch of a message. `PEEK` leaves the message unread.
pub(super) const WHOLE: &str = "UID FLAGS INTERNALDATE RFC822.SIZE BODY.PEEK[]";
/// SINCE and BEFORE take whole days, in a zone that they do not name.
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// The part of a key that a server can search by.
#[derive(Clone, Copy)]
pub(super) enum Clue {
    Size(u64),
    Arrival(Timestamp),
}

pub(super) fn arrival(fetch: &Fetch) -> Option<Timestamp> {
    Timestamp::from_second(fetch.internal_date()?.timestamp()).ok()
}

/// A search for every message that arrived from `time` on, and for some that came a little earlier.
pub(super) fn arrived_since(time: Timestamp) -> String {
    time.saturating_sub(DAY).unwrap_or(time).strftime("SINCE %d-%b-%Y").to_string()
}

pub(super) fn set_of(uids: impl IntoIterator<Item = u32>) -> String {
    uids.into_iter().map(|uid| uid.to_string()).collect::<Vec<_>>().join(",")
}

/// A whole message's key. `None` when the server has left out what the key is made of.
pub(super) fn key_of(fetch: &Fetch, has_exact_size: bool) -> Option<String> {
    let hash = xxh3_128(fetch.body()?);
    if has_exact_size {
        Some(format!("{}-{hash:032x}", fetch.size?))
    } else {
        Some(format!("t{}-{hash:032x}", arrival(fetch)?.as_second()))
    }
}

/// Whether a message has the bytes that a key was made of.
pub(super) fn has_key(fetch: &Fetch, key: &str) -> bool {
    fetch.body().is_some_and(|raw| key.ends_with(&format!("-{:032x}", xxh3_128(raw))))
}

impl Clue {
    pub(super) fn in_key(key: &str) -> Result<Clue> {
        let clue = key.rsplit_once('-').and_then(|(clue, _)| match clue.strip_prefix('t') {
            Some(seconds) => Timestamp::from_second(seconds.parse().ok()?).ok().map(Clue::Arrival),
            None => clue.parse().ok().map(Clue::Size),
        });
        clue.ok_or_else(|| eyre!("'{key}' is not a key that pull wrote"))
    }

    /// Every message in the selected mailbox that fits the clue, whole.
    pub(super) fn fetch(self, session: &mut Session) -> imap::Result<Vec<Fetches>> {
        // A server tells of other clients' changes only in its answer to some command.
        session.noop()?;
        let uids = self.search(session)?;
        let mod_seq = if session.capabilities()?.has_str("CONDSTORE") { " MODSEQ" } else { "" };
        fetch_all(session, &uids, &format!("({WHOLE}{mod_seq})"))
    }

    fn search(self, session: &mut Session) -> imap::Result<Vec<u32>> {
        match self {
            Clue::Size(size) => {
                let query = format!("LARGER {} SMALLER {}", size.saturating_sub(1), size.saturating_add(1));
                Ok(Vec::from_iter(session.uid_search(query)?))
            }
            Clue::Arrival(time) => {
                let before = time.saturating_add(DAY * 2).unwrap_or(time).strftime("BEFORE %d-%b-%Y");
                let near = Vec::from_iter(session.uid_search(format!("{} {before}", arrived_since(time)))?);
                let dated = fetch_all(session, &near, "(UID INTERNALDATE)")?;
                let exact = dated.iter().flat_map(Fetches::iter).filter(|fetch| arrival(fetch) == Some(time));
                Ok(exact.filter_map(|fetch| fetch.uid).collect())
            }
        }
    }
}

/// Servers limit the length of a command, so a long list of UIDs goes in parts.
fn fetch_all(session: &mut Session, uids: &[u32], items: &str) -> imap::Result<Vec<Fetches>> {
    uids.chunks(500).map(|uids| session.uid_fetch(set_of(uids.iter().copied()), items)).collect()
}
