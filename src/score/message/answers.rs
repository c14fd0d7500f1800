//! Finds the later message of its thread that answers each message.

use foldhash::HashMap;

use super::threads::Threads;

/// What a message can do for the earlier ones of its thread.
#[derive(Clone, Copy)]
pub(crate) struct Reply {
    /// A hash of the address. Without a sender, nobody can tell an answer from a reminder.
    pub sender: Option<u64>,
    /// A person wrote the message, and reports no problem of their own.
    pub answers: bool,
    /// The message says that the sender's own matter is over.
    pub(crate) withdraws: bool,
}

/// For each row, the row that answers it. `reply` is `None` for a message that has not arrived, or has no time.
pub(crate) fn find(threads: &Threads, reply: impl Fn(usize) -> Option<Reply>) -> Vec<Option<u32>> {
    let mut answers = vec![None; threads.oldest_first().len()];
    // The next answer in each thread, and the next one from somebody else than its sender.
    let mut next: HashMap<u64, [Option<(u64, u32)>; 2]> = HashMap::default();
    let mut withdrawals: HashMap<(u64, u64), u32> = HashMap::default();
    for &row in threads.oldest_first().iter().rev() {
        let (Some(thread), Some(reply @ Reply { sender: Some(sender), .. })) = (threads.key(row), reply(row)) else {
            continue;
        };
        let next = next.entry(thread).or_default();
        let from_another = next.iter().flatten().copied().find(|(other, _)| *other != sender);
        answers[row] = from_another.map(|(_, row)| row).or(withdrawals.get(&(thread, sender)).copied());
        if reply.answers {
            *next = [Some((sender, row as u32)), from_another];
        }
        if reply.withdraws {
            withdrawals.insert((thread, sender), row as u32);
        }
    }
    answers
}
