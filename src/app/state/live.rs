//! What the Live view reads from the store. Every call may wait on the disk.

use std::sync::Arc;

use cutline_engine::dataset::Request;
use cutline_engine::live::Status;
use cutline_engine::store::{Closure, Search, SearchState};
use eyre::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::review_log::ReviewLog;

/// This many of the waiting closures are made ready at a time. The list is read again after every check.
const READY: usize = 50;

/// The status of the request's store, or `None` while it has no store. It opens the store for itself, so that no
/// review waits behind it.
pub fn status(request: &Request) -> Result<Option<Status>> {
    let now = request.now.unwrap_or_else(Timestamp::now);
    request.existing_store()?.map(|store| Status::of(&store, now)).transpose()
}

/// The sampled closures that wait for a check.
#[derive(Default)]
pub struct Waiting {
    /// The oldest come first, since evidence counts only up to the last day that is fully checked. Those that someone
    /// was unsure of come last, so that they do not keep the others from being seen.
    pub oldest: Vec<Arc<WaitingClosure>>,
    pub total: u64,
}

/// A closure, with the fields that a blind check may show.
pub struct WaitingClosure {
    pub closure: Arc<Closure>,
    pub fields: Vec<(String, String)>,
}

impl Waiting {
    /// `hidden` names the telling fields of the queue on screen. Each closure's own policy adds its own.
    pub fn read(log: &mut ReviewLog, hidden: &[String]) -> Result<Waiting> {
        let mut waiting = Waiting::default();
        let Some((store, reviews)) = log.read_store()? else { return Ok(waiting) };
        let mut fresh = Vec::new();
        let mut unsure = Vec::new();
        let mut listed = HashSet::default();
        store.each_closure(
            &Search { state: Some(SearchState::Unchecked), ..Search::default() },
            reviews,
            |closure| {
                // An item that came in two versions has two closures, and one check answers for both.
                if !listed.insert(closure.entry.subject.identity.clone()) {
                    return Ok(());
                }
                waiting.total += 1;
                let was_seen = closure.review.as_ref().is_some_and(|review| review.judgement.is_some());
                let list = if was_seen { &mut unsure } else { &mut fresh };
                if list.len() < READY {
                    list.push(closure);
                }
                Ok(())
            },
        )?;
        let mut telling: HashMap<i64, Vec<String>> = HashMap::default();
        for closure in fresh.into_iter().chain(unsure) {
            let run = &closure.run;
            let telling =
                telling.entry(run.policy_number).or_insert_with(|| [&run.policy.telling_fields(), hidden].concat());
            waiting
                .oldest
                .push(Arc::new(WaitingClosure { fields: closure.blind_fields(telling), closure: closure.into() }));
        }
        Ok(waiting)
    }
}
