//! A mailbox. A closure is a keyword, and then a move if one is asked for. Nothing is marked as read.
//!
//! A move changes a message's UID, so its key is its size, which the server can search by, and a hash of its bytes.

mod mbox;
mod session;

use std::time::Duration;

use cutline_core::queue::pulled::{DISMISSAL_KEYWORD, KEYWORD, State};
use eyre::{OptionExt, Result, ensure, eyre};
use foldhash::HashSet;
use imap::types::{Fetch, Fetches, Flag};
use jiff::{SignedDuration, Timestamp};
use xxhash_rust::xxh3::xxh3_128;

use self::session::{Server, Session, encoded};
use super::kind::Kind;
use crate::consoles::console::{Closing, Console, Item, TakePage, conflict, version_of};
use crate::consoles::settings::{SIGN_IN_KEYS, Settings};
use crate::net::escaped;

type UidAndSize = (u32, u64);

pub(crate) const KIND: Kind = Kind {
    names: &["imap"],
    keys: &[&["user", "password_env", "mailbox", "move_to"], &SIGN_IN_KEYS],
    pause: Duration::ZERO,
    open,
};

/// What to fetch of a message. `PEEK` leaves the message unread.
const WHOLE: &str = "UID FLAGS INTERNALDATE RFC822.SIZE BODY.PEEK[]";
/// The limit on the messages that are fetched at once, unless a single message is larger.
const BATCH_BYTES: u64 = 8 << 20;

/// The mailbox that is triaged, and the mailbox that closed messages move to.
struct Mailboxes {
    server: Server,
    mailbox: String,
    move_to: Option<String>,
    page_size: usize,
    /// Every copy of the message that was last read, where it was found.
    found: Vec<Found>,
}

/// One copy of a message, with what is needed to write to it.
struct Found {
    mailbox: String,
    uid_validity: Option<u32>,
    uid: u32,
    /// Makes a write conditional, on a server that has CONDSTORE.
    mod_seq: Option<u64>,
    state: State,
    /// The keywords of cutline's closures and of people's dismissals.
    keywords: Vec<String>,
}

impl Found {
    /// Whether the copy has cutline's keyword, and no person has dealt with it since.
    fn has_own_mark(&self) -> bool {
        !self.keywords.is_empty() && self.state != State::Closed
    }
}

fn open(settings: &Settings) -> Result<Box<dyn Console>> {
    let address = settings.address("imap", None)?;
    let user = settings.needed("user", "support@example.com")?;
    let server =
        Server::new(address, user, settings.auth("https://outlook.office365.com/.default")?, settings.options.clone());
    let mailbox = settings.text("mailbox")?.unwrap_or("INBOX".to_owned());
    let move_to = settings.text("move_to")?;
    ensure!(
        !move_to.as_ref().is_some_and(|other| other.eq_ignore_ascii_case(&mailbox)),
        "move_to must be another mailbox"
    );
    Ok(Box::new(Mailboxes {
        server,
        mailbox,
        move_to,
        page_size: settings.page_size(200, 500)? as usize,
        found: Vec::new(),
    }))
}

fn is_keyword(flag: &Flag) -> bool {
    let Flag::Custom(name) = flag else { return false };
    let start = name.get(..DISMISSAL_KEYWORD.len()).unwrap_or_default();
    name.eq_ignore_ascii_case(KEYWORD) || start.eq_ignore_ascii_case(DISMISSAL_KEYWORD)
}

fn own_keywords(fetch: &Fetch) -> Vec<String> {
    fetch.flags().iter().filter(|flag| is_keyword(flag)).map(Flag::to_string).collect()
}

fn set_of(uids: impl IntoIterator<Item = u32>) -> String {
    uids.into_iter().map(|uid| uid.to_string()).collect::<Vec<_>>().join(",")
}

/// Every message of exactly this size in the selected mailbox.
fn fetch_of_size(session: &mut Session, size: u64) -> imap::Result<Vec<Fetches>> {
    // A server tells of other clients' changes only in its answer to some command.
    session.noop()?;
    let uids = session.uid_search(format!("LARGER {} SMALLER {}", size.saturating_sub(1), size + 1))?;
    let mod_seq = if session.capabilities()?.has_str("CONDSTORE") { " MODSEQ" } else { "" };
    let mut fetches = Vec::new();
    for uids in Vec::from_iter(uids).chunks(500) {
        fetches.push(session.uid_fetch(set_of(uids.iter().copied()), format!("({WHOLE}{mod_seq})"))?);
    }
    Ok(fetches)
}

fn arrival(fetch: &Fetch) -> Option<Timestamp> {
    Timestamp::from_second(fetch.internal_date()?.timestamp()).ok()
}

impl Mailboxes {
    fn names(&self) -> Vec<String> {
        [Some(self.mailbox.clone()), self.move_to.clone()].into_iter().flatten().collect()
    }

    /// `None` for an answer that only reports a change of flags.
    fn item(&self, mailbox: &str, fetch: &Fetch) -> Option<Item> {
        let raw = fetch.body()?;
        let keywords = own_keywords(fetch);
        let has_keyword = !keywords.is_empty();
        let is_put_away = mailbox != self.mailbox || self.move_to.is_none() && has_keyword;
        let state = match (is_put_away, has_keyword) {
            _ if fetch.flags().contains(&Flag::Deleted) => State::Closed,
            (true, true) if keywords.iter().any(|own| own.eq_ignore_ascii_case(KEYWORD)) => State::ClosedByCutline,
            (true, true) => State::Dismissed,
            (true, false) => State::Closed,
            (false, _) => State::Open,
        };
        let told = fetch.flags().iter().filter(|flag| !matches!(flag, Flag::Seen | Flag::Recent) && !is_keyword(flag));
        let mut flags: Vec<String> = told.map(|flag| flag.to_string().replace('\\', "")).collect();
        flags.sort();
        Some(Item {
            key: format!("{}-{:032x}", fetch.size?, xxh3_128(raw)),
            state,
            has_leftover: has_keyword && state == State::Open,
            version: version_of(flags.join(" ").as_bytes()),
            guard: String::new(),
            body: mbox::entry(raw, arrival(fetch).unwrap_or_default(), &flags),
        })
    }

    /// The UIDs and sizes of the messages that arrived from `since` on, and the UIDVALIDITY under which they hold.
    fn survey(&mut self, mailbox: &str, since: Option<Timestamp>) -> Result<(Vec<UidAndSize>, Option<u32>)> {
        // SINCE takes whole days, in a zone that it does not name.
        let day = since.map(|since| (since - SignedDuration::from_hours(24)).strftime("SINCE %d-%b-%Y").to_string());
        self.server.read(mailbox, |session, selected| {
            let uids = session.uid_search(day.as_deref().unwrap_or("ALL"))?;
            let Some(first) = uids.iter().min() else { return Ok((Vec::new(), selected.uid_validity)) };
            let fetches = session.uid_fetch(format!("{first}:*"), "(UID INTERNALDATE RFC822.SIZE)")?;
            let wanted = fetches.iter().filter(|fetch| arrival(fetch).zip(since).is_none_or(|(at, since)| at >= since));
            Ok((wanted.filter_map(|fetch| Some((fetch.uid?, u64::from(fetch.size?)))).collect(), selected.uid_validity))
        })
    }

    /// How many of the first messages to fetch at once. A message that is too large for any batch goes alone.
    fn batch_len(&self, messages: &[UidAndSize]) -> usize {
        let mut bytes = 0;
        let fitting = messages.iter().take(self.page_size).take_while(|(_, size)| {
            bytes += size;
            bytes <= BATCH_BYTES
        });
        fitting.count().max(1)
    }

    /// Fetches whole messages. A message may be missing from the result only if it has left the mailbox.
    fn fetch_batch(&mut self, mailbox: &str, batch: &[UidAndSize], uid_validity: Option<u32>) -> Result<Vec<Item>> {
        let set = set_of(batch.iter().map(|(uid, _)| *uid));
        let (fetches, validity_now) = self.server.read(mailbox, |session, selected| {
            Ok((session.uid_fetch(&set, format!("({WHOLE})"))?, selected.uid_validity))
        })?;
        ensure!(validity_now == uid_validity, "{mailbox} was renumbered meanwhile; try again");
        let items: Vec<Item> = fetches.iter().filter_map(|fetch| self.item(mailbox, fetch)).collect();
        if items.len() < batch.len() {
            let remaining = self.server.read(mailbox, |session, _| {
                session.noop()?;
                session.uid_search(format!("UID {set}"))
            })?;
            ensure!(remaining.len() <= items.len(), "the server left out a message that is still in {mailbox}");
        }
        Ok(items)
    }

    /// Runs a command on one copy, in the mailbox as it was read. Returns the server's last line.
    fn command(&mut self, copy: &Found, command: &str) -> Result<String> {
        let answer = self.server.once(&copy.mailbox, |session, selected| {
            (selected.uid_validity == copy.uid_validity).then(|| session.run(command)).transpose()
        });
        let (lines, last) = answer?.ok_or_else(conflict)?;
        Ok(String::from_utf8_lossy(&lines[last..]).to_uppercase())
    }

    /// Adds `keywords` when `sign` is `+`, and removes them when `sign` is `-`.
    fn set_keywords(&mut self, copy: &Found, sign: char, keywords: &str) -> Result<()> {
        let unchanged = copy.mod_seq.map(|mod_seq| format!(" (UNCHANGEDSINCE {mod_seq})")).unwrap_or_default();
        let last = self.command(copy, &format!("UID STORE {}{unchanged} {sign}FLAGS.SILENT ({keywords})", copy.uid))?;
        if last.contains("[MODIFIED") { Err(conflict()) } else { Ok(()) }
    }

    fn relocate(&mut self, copy: &Found, to: &str) -> Result<()> {
        let name = encoded(to).replace('\\', "\\\\").replace('"', "\\\"");
        self.command(copy, &format!("UID MOVE {} \"{name}\"", copy.uid)).map(drop)
    }

    /// Checks beforehand that a closure can be made, since a server answers OK to a keyword that it will not keep.
    fn refuse_if_unable(&mut self, keyword: &str) -> Result<()> {
        let (keeps, moves) = self.server.read(&self.mailbox, |session, selected| {
            let kept = &selected.permanent_flags;
            let keeps = kept.is_empty()
                || kept.contains(&Flag::MayCreate)
                || kept.iter().any(|flag| flag.to_string().eq_ignore_ascii_case(keyword));
            Ok((keeps && !selected.is_read_only, session.capabilities()?.has_str("MOVE")))
        })?;
        ensure!(keeps, "{} is read-only or keeps no keywords, so cutline could not tell its closures", self.mailbox);
        ensure!(
            moves || self.move_to.is_none(),
            "the server has no MOVE; leave move_to out, to close by keyword alone"
        );
        Ok(())
    }
}

impl Console for Mailboxes {
    fn place(&self) -> String {
        format!("{}/{}/{}", self.server.address, escaped(&self.server.user), escaped(&self.mailbox))
    }

    fn is_mail(&self) -> bool {
        true
    }

    fn list(&mut self, since: Option<Timestamp>, take: TakePage) -> Result<()> {
        let mut seen = HashSet::default();
        for mailbox in self.names() {
            let (messages, uid_validity) = self.survey(&mailbox, since)?;
            let mut left = &messages[..];
            while !left.is_empty() {
                let (batch, rest) = left.split_at(self.batch_len(left));
                left = rest;
                let items = self.fetch_batch(&mailbox, batch, uid_validity)?;
                take(items.into_iter().filter(|item| seen.insert(item.key.clone())).collect(), None)?;
            }
        }
        Ok(())
    }

    fn read(&mut self, key: &str) -> Result<Option<Item>> {
        let size = key.split_once('-').and_then(|(size, _)| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| eyre!("'{key}' is not a key that pull wrote"))?;
        let mut items = Vec::new();
        self.found.clear();
        for mailbox in self.names() {
            let (fetches, uid_validity) = self
                .server
                .read(&mailbox, |session, selected| Ok((fetch_of_size(session, size)?, selected.uid_validity)))?;
            for fetch in fetches.iter().flat_map(|fetches| fetches.iter()) {
                if let Some(item) = self.item(&mailbox, fetch).filter(|item| item.key == key) {
                    let uid = fetch.uid.ok_or_eyre("the server sent no UID")?;
                    let mod_seq = fetch.mod_seq();
                    let state = item.state;
                    let keywords = own_keywords(fetch);
                    self.found.push(Found { mailbox: mailbox.clone(), uid_validity, uid, mod_seq, state, keywords });
                    items.push(item);
                }
            }
        }
        // Copies are one item, which is open while any of them is.
        let has_leftover = self.found.iter().any(Found::has_own_mark);
        let first = items.into_iter().min_by_key(|item| (item.state != State::Open, item.state == State::Closed));
        Ok(first.map(|item| Item { has_leftover, ..item }))
    }

    fn close(&mut self, _: &Item, closing: &Closing) -> Result<()> {
        let keyword = match closing.reason() {
            Some(reason) => format!("{DISMISSAL_KEYWORD}{}", reason.name()),
            None => KEYWORD.to_owned(),
        };
        self.refuse_if_unable(&keyword)?;
        for copy in std::mem::take(&mut self.found).iter().filter(|copy| copy.state == State::Open) {
            if copy.keywords.iter().any(|own| !own.eq_ignore_ascii_case(&keyword)) {
                // A keyword left from earlier would say that someone else closed the message. Taking it off changes
                // the message, so the push reads it again.
                self.set_keywords(copy, '-', &copy.keywords.join(" "))?;
                return Err(conflict());
            }
            self.set_keywords(copy, '+', &keyword)?;
            if let Some(to) = self.move_to.clone() {
                self.relocate(copy, &to)?;
            }
        }
        Ok(())
    }

    /// The keyword goes last, since it is how an unfinished reopening is found.
    fn reopen(&mut self, item: &Item) -> Result<()> {
        let home = self.mailbox.clone();
        for copy in std::mem::take(&mut self.found) {
            if copy.has_own_mark() && copy.mailbox != home {
                self.relocate(&copy, &home)?;
            }
        }
        // A move gives a message another UID, so the copies are found again.
        self.read(&item.key)?;
        for copy in std::mem::take(&mut self.found) {
            if copy.has_own_mark() {
                self.set_keywords(&copy, '-', &copy.keywords.join(" "))?;
            }
        }
        Ok(())
    }
}
