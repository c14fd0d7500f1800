//! Groups messages into threads. A message's thread and pace depend only on the messages before it.

use cutline_core::queue::Time;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::fields::Message;
use super::own_text;
use super::pace::Pace;

/// What a message says of its place in a conversation, as hashes.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    own: Option<u64>,
    parent: Option<u64>,
    thread: Option<u64>,
    sender: Option<u64>,
    is_reply: bool,
    /// It reports a problem or asks a question.
    has_need: bool,
}

impl Links {
    pub(crate) fn of(message: &Message, has_need: bool) -> Links {
        Links {
            own: hash(&message.message_id),
            parent: hash(&message.in_reply_to),
            thread: hash(&message.thread),
            sender: message.sender_key(),
            is_reply: !message.in_reply_to.is_empty() || own_text::is_reply(&message.subject),
            has_need,
        }
    }

    /// Whether the message may be help with someone else's matter. `first` is its thread's first message, if that is another.
    fn may_help(&self, first: Option<&Links>) -> bool {
        match first.filter(|first| !first.is_reply) {
            Some(first) => first.has_need && (self.sender.is_none() || self.sender != first.sender),
            None => self.is_reply,
        }
    }
}

/// The hash of a message's or a thread's id, with or without its angle brackets.
fn hash(id: &str) -> Option<u64> {
    (!id.is_empty()).then(|| xxh3_64(id.trim_matches(['<', '>']).as_bytes()))
}

/// Each message's thread, and the thread's pace at that message.
pub(crate) struct Threads {
    /// Each row's thread, unless it stands alone.
    keys: Vec<Option<u64>>,
    paces: Vec<Option<Pace>>,
    /// Whether each row replies to someone else's problem or question.
    may_help: Vec<bool>,
    /// Every row, oldest first.
    by_time: Vec<usize>,
}

/// What the messages so far tell a later one.
#[derive(Default)]
pub(crate) struct EarlierMessages {
    thread_of_message: HashMap<u64, u64>,
    first_of_thread: HashMap<u64, Links>,
    /// The times of each thread's messages, in ascending order.
    times_of_thread: HashMap<u64, Vec<i64>>,
}

impl Threads {
    pub(crate) fn new(
        links: &[Links],
        earlier: &mut EarlierMessages,
        time_of: impl Fn(usize) -> Option<Time>,
    ) -> Threads {
        let mut by_time: Vec<usize> = (0..links.len()).collect();
        by_time.sort_by_key(|&row| time_of(row));
        let mut keys = vec![None; links.len()];
        let mut paces = vec![None; links.len()];
        let mut may_help: Vec<bool> = links.iter().map(|links| links.may_help(None)).collect();
        let EarlierMessages { thread_of_message, first_of_thread, times_of_thread } = earlier;
        for &row in &by_time {
            let Links { own, parent, thread, .. } = links[row];
            // Some programs name only the message that they answer, so the parent's thread comes before any thread id.
            let inherited = parent.and_then(|parent| thread_of_message.get(&parent).copied());
            let Some(key) = inherited.or(thread).or(parent).or(own) else { continue };
            if let Some(own) = own {
                thread_of_message.insert(own, key);
            }
            keys[row] = Some(key);
            may_help[row] = links[row].may_help(first_of_thread.get(&key));
            first_of_thread.entry(key).or_insert(links[row]);
            let Some(time) = time_of(row).map(Time::seconds) else { continue };
            let times = times_of_thread.entry(key).or_default();
            // A second copy of a message is not a quick reply.
            let place = times.binary_search(&time).unwrap_or_else(|place| {
                times.insert(place, time);
                place
            });
            paces[row] = Pace::at_last_of(&times[..=place]);
        }
        Threads { keys, paces, may_help, by_time }
    }

    pub(crate) fn key(&self, row: usize) -> Option<u64> {
        self.keys[row]
    }

    pub(crate) fn may_help(&self, row: usize) -> bool {
        self.may_help[row]
    }

    pub(crate) fn oldest_first(&self) -> &[usize] {
        &self.by_time
    }

    pub(crate) fn pace(&self, row: usize) -> Option<Pace> {
        self.paces[row]
    }

    /// The rows of this row's thread, oldest first.
    pub(crate) fn around(&self, row: usize) -> Vec<usize> {
        let Some(thread) = self.keys[row] else { return vec![row] };
        self.by_time.iter().copied().filter(|&other| self.keys[other] == Some(thread)).collect()
    }
}
