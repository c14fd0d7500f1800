//! A mailbox. A closure is a keyword, and then a move if one is asked for. Nothing is marked as read.
//!
//! Exchange and Microsoft 365 keep no keywords. There the move is all of the closure, and the mailbox that a message is
//! in says who closed it.

mod key;
mod mbox;
mod session;

use std::time::Duration;

use cutline_core::queue::pulled::{DISMISSAL_KEYWORD, KEYWORD, State};
use eyre::{OptionExt, Result, ensure};
use foldhash::HashSet;
use imap::types::{Fetch, Flag, Mailbox};
use jiff::Timestamp;

use self::key::{Clue, WHOLE, arrival, arrived_since, has_key, key_of, set_of};
use self::session::{Server, encoded};
use super::kind::Kind;
use super::taken::Taken;
use crate::consoles::console::{Closing, Console, Item, TakePage, conflict, version_of};
use crate::consoles::settings::{NETWORK_KEYS, SIGN_IN_KEYS, Settings};
use crate::net::escaped;

type UidAndSize = (u32, u64);

pub(crate) const KIND: Kind = Kind {
    names: &["imap"],
    keys: &[&["user", "password_env", "mailbox", "move_to", "dismiss_to"], &SIGN_IN_KEYS, &NETWORK_KEYS],
    pause: Duration::ZERO,
    open,
};

/// The limit on the messages that are fetched at once, unless a single message is larger.
const BATCH_BYTES: u64 = 8 << 20;

/// The mailbox that is triaged, and the mailboxes that closed messages move to.
struct Mailboxes {
    server: Server,
    mailbox: String,
    move_to: Option<String>,
    /// Where a person's dismissals go, in place of `move_to`.
    dismiss_to: Option<String>,
    page_size: usize,
    /// Every copy of the message that was last read, where it was found.
    found: Vec<Found>,
}

/// What a server says of a mailbox when it is selected.
#[derive(Clone, Copy)]
struct Selected {
    uid_validity: Option<u32>,
    keeps_keywords: bool,
}

impl Selected {
    /// A server that lists no permanent flags keeps all of them.
    fn of(mailbox: &Mailbox) -> Selected {
        let kept = &mailbox.permanent_flags;
        let keeps_keywords = kept.is_empty() || kept.contains(&Flag::MayCreate) || kept.iter().any(is_keyword);
        Selected { uid_validity: mailbox.uid_validity, keeps_keywords }
    }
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
    /// Whether cutline has closed the copy or has begun to, and no person has dealt with it since.
    fn has_own_mark(&self) -> bool {
        match self.state {
            State::Open => !self.keywords.is_empty(),
            State::Closed => false,
            State::ClosedByCutline | State::Dismissed => true,
        }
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
    let dismiss_to = settings.text("dismiss_to")?;
    ensure!(
        !dismiss_to
            .as_ref()
            .is_some_and(|other| other.eq_ignore_ascii_case(&mailbox) || move_to.as_ref() == Some(other)),
        "dismiss_to must be a mailbox of its own"
    );
    Ok(Box::new(Mailboxes {
        server,
        mailbox,
        move_to,
        dismiss_to,
        page_size: settings.page_size(200, 500)? as usize,
        found: Vec::new(),
    }))
}

fn is_keyword(flag: &Flag) -> bool {
    let Flag::Custom(name) = flag else { return false };
    let start = name.get(..DISMISSAL_KEYWORD.len()).unwrap_or_default();
    name.eq_ignore_ascii_case(KEYWORD) || start.eq_ignore_ascii_case(DISMISSAL_KEYWORD)
}

/// Whether a mailbox takes no write at all, or keeps keywords and has no room for this one.
fn refuses(mailbox: &Mailbox, keyword: &str) -> bool {
    let kept = &mailbox.permanent_flags;
    let is_listed = kept.iter().any(|flag| flag.to_string().eq_ignore_ascii_case(keyword));
    let has_room = kept.is_empty() || kept.contains(&Flag::MayCreate) || is_listed;
    mailbox.is_read_only || Selected::of(mailbox).keeps_keywords && !has_room
}

fn own_keywords(fetch: &Fetch) -> Vec<String> {
    fetch.flags().iter().filter(|flag| is_keyword(flag)).map(Flag::to_string).collect()
}

impl Mailboxes {
    fn names(&self) -> Vec<String> {
        [Some(self.mailbox.clone()), self.move_to.clone(), self.dismiss_to.clone()].into_iter().flatten().collect()
    }

    /// The mailbox that a closure or a dismissal moves a message to, if any.
    fn destination(&self, is_dismissal: bool) -> Option<String> {
        self.dismiss_to.clone().filter(|_| is_dismissal).or(self.move_to.clone())
    }

    fn state(&self, mailbox: &str, selected: Selected, fetch: &Fetch) -> State {
        let keywords = own_keywords(fetch);
        let is_home = mailbox == self.mailbox;
        if fetch.flags().contains(&Flag::Deleted) {
            return State::Closed;
        }
        if keywords.is_empty() {
            return match self.dismiss_to.as_deref() {
                _ if is_home => State::Open,
                _ if selected.keeps_keywords => State::Closed,
                Some(dismissed) if dismissed == mailbox => State::Dismissed,
                _ => State::ClosedByCutline,
            };
        }
        let is_dismissal = !keywords.iter().any(|own| own.eq_ignore_ascii_case(KEYWORD));
        if is_home && self.destination(is_dismissal).is_some() {
            // The move is still to come.
            State::Open
        } else if is_dismissal {
            State::Dismissed
        } else {
            State::ClosedByCutline
        }
    }

    /// `None` for an answer that only reports a change of flags.
    fn item(&self, mailbox: &str, selected: Selected, fetch: &Fetch) -> Option<Item> {
        let raw = fetch.body()?;
        let state = self.state(mailbox, selected, fetch);
        let is_flagged = fetch.flags().contains(&Flag::Flagged);
        let told = fetch.flags().iter().filter(|flag| !matches!(flag, Flag::Seen | Flag::Recent) && !is_keyword(flag));
        let mut flags: Vec<String> = told.map(|flag| flag.to_string().replace('\\', "")).collect();
        flags.sort();
        Some(Item {
            // Keeping no keywords is the sign of Exchange.
            key: key_of(fetch, selected.keeps_keywords)?,
            state,
            has_leftover: state == State::Open && fetch.flags().iter().any(is_keyword),
            taken: is_flagged.then(|| Taken::InHand("a person has flagged it".to_owned())),
            version: version_of(flags.join(" ").as_bytes()),
            guard: String::new(),
            body: mbox::entry(raw, arrival(fetch).unwrap_or_default(), &flags),
        })
    }

    /// The UIDs and sizes of the messages that arrived from `since` on, and the UIDVALIDITY under which they hold.
    fn survey(&mut self, mailbox: &str, since: Option<Timestamp>) -> Result<(Vec<UidAndSize>, Option<u32>)> {
        let day = since.map(arrived_since);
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
        let (fetches, selected) = self.server.read(mailbox, |session, selected| {
            Ok((session.uid_fetch(&set, format!("({WHOLE})"))?, Selected::of(selected)))
        })?;
        ensure!(selected.uid_validity == uid_validity, "{mailbox} was renumbered meanwhile; try again");
        let items: Vec<Item> = fetches.iter().filter_map(|fetch| self.item(mailbox, selected, fetch)).collect();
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
    /// Returns whether the keyword is to be set.
    fn refuse_if_unable(&mut self, keyword: &str, is_dismissal: bool) -> Result<bool> {
        let selected = self.server.read(&self.mailbox, |_, selected| Ok(Selected::of(selected)))?;
        let is_refused = self.server.read(&self.mailbox, |_, selected| Ok(refuses(selected, keyword)))?;
        let moves = self.server.read(&self.mailbox, |session, _| Ok(session.capabilities()?.has_str("MOVE")))?;
        ensure!(!is_refused, "{} is read-only, or has no room for the keyword {keyword}", self.mailbox);
        ensure!(
            moves || self.destination(is_dismissal).is_none(),
            "the server has no MOVE; leave move_to and dismiss_to out, to close by keyword alone"
        );
        let key = if is_dismissal { "dismiss_to" } else { "move_to" };
        let folder = if is_dismissal { &self.dismiss_to } else { &self.move_to };
        ensure!(
            selected.keeps_keywords || folder.is_some(),
            "the server keeps no keywords, as Microsoft 365 does not; make a folder that only cutline fills, and name it in {key}"
        );
        Ok(selected.keeps_keywords)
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
        let clue = Clue::in_key(key)?;
        let mut items = Vec::new();
        self.found.clear();
        for mailbox in self.names() {
            let (fetches, selected) =
                self.server.read(&mailbox, |session, selected| Ok((clue.fetch(session)?, Selected::of(selected))))?;
            let uid_validity = selected.uid_validity;
            for fetch in fetches.iter().flat_map(|fetches| fetches.iter()).filter(|fetch| has_key(fetch, key)) {
                if let Some(item) = self.item(&mailbox, selected, fetch) {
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
        let taken = items.iter().filter(|item| item.state == State::Open).find_map(|item| item.taken.clone());
        let first = items.into_iter().min_by_key(|item| (item.state != State::Open, item.state == State::Closed));
        Ok(first.map(|item| Item { key: key.to_owned(), has_leftover, taken, ..item }))
    }

    fn close(&mut self, _: &Item, closing: &Closing) -> Result<()> {
        let keyword = match closing.reason() {
            Some(reason) => format!("{DISMISSAL_KEYWORD}{}", reason.name()),
            None => KEYWORD.to_owned(),
        };
        let is_dismissal = closing.dismissal.is_some();
        let sets_keyword = self.refuse_if_unable(&keyword, is_dismissal)?;
        for copy in std::mem::take(&mut self.found).iter().filter(|copy| copy.state == State::Open) {
            if copy.keywords.iter().any(|own| !own.eq_ignore_ascii_case(&keyword)) {
                // A keyword left from earlier would say that someone else closed the message. Taking it off changes
                // the message, so the push reads it again.
                self.set_keywords(copy, '-', &copy.keywords.join(" "))?;
                return Err(conflict());
            }
            if sets_keyword {
                self.set_keywords(copy, '+', &keyword)?;
            }
            if let Some(to) = self.destination(is_dismissal) {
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
            if copy.has_own_mark() && !copy.keywords.is_empty() {
                self.set_keywords(&copy, '-', &copy.keywords.join(" "))?;
            }
        }
        Ok(())
    }
}
