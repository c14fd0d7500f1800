//! The pull of a scheduled run: every open item, and each closed item that the run has not read in its present form.
//!
//! The two kinds of closed item serve different ends. One that a person closed brings its label, and is never decided.
//! One that cutline closed is decided again, since it may have got worse, but counts only if it now escalates on
//! evidence. So a run neither logs a closure twice, nor reopens one because the triager was down.

use std::io::{BufWriter, Write};

use cutline_core::policy::{Floor, Rule};
use cutline_core::queue::Truth;
use cutline_core::queue::pulled::{self, State};
use cutline_engine::dataset::{Evaluation, Request, finder};
use cutline_engine::store::{Action, ChosenBy, ReviewIndex, Sighting, Stamp, Store};
use eyre::{Result, WrapErr};
use foldhash::HashMap;

use super::console::Item;
use super::history::Histories;
use super::pull::Watch;
use super::vetting::REOPENED_BY_HAND;
use super::{ConsoleSource, PullScope, Since, Snapshot};

/// Why an item is put to the policy.
#[derive(Clone, Copy)]
enum Purpose {
    Open,
    /// It is open and in a person's hands, so it may escalate, but no push would close it.
    InHand,
    /// cutline closed it, and no run has read this version.
    Recheck(Sighting),
}

/// What a run has to deal with.
pub struct News {
    /// The items to put to the policy. For a model that compares items, all the others are there too.
    to_decide: Snapshot,
    purposes: HashMap<String, Purpose>,
    /// The items that someone has closed or taken, and that are new or have changed.
    closed: Snapshot,
    has_closed: bool,
    /// The versions of closed items that need nothing more, once their labels are taken and the policy is applied.
    pub dealt_with: Vec<Sighting>,
}

impl ConsoleSource {
    /// Lists the console once, as far back as `since`. `policy` is the one that will decide.
    pub fn news(&mut self, store: &Store, policy: &Request, since: Option<Since>, watch: Watch) -> Result<News> {
        let needs_all = match &policy.model {
            Some(card) => !card.scores_each_item_alone(),
            // Mail gets the message model unless the policy has ruled a model out.
            None => self.console.is_mail() && !policy.is_pinned(),
        };
        let (to_decide, file) = Snapshot::create(&self.file_name())?;
        let mut deciding = BufWriter::new(file);
        let (closed, file) = Snapshot::create(&self.file_name())?;
        let mut labelled = BufWriter::new(file);
        let mut news =
            News { to_decide, purposes: HashMap::default(), closed, has_closed: false, dealt_with: Vec::new() };
        let source = self.stamp.clone();
        self.each_item(PullScope { since, open_only: false }, watch, &mut |item| {
            let sighting = Sighting::of([&source, &item.key, item.state.name(), &item.version]);
            let is_untouched = item.state == State::Open && item.taken.is_none();
            let is_unread = !is_untouched && !store.has_sighting(sighting)?;
            if is_unread {
                item.write(&source, &mut labelled)?;
            }
            let is_decided = news.note(item, is_unread.then_some(sighting));
            if is_decided || needs_all {
                item.write(&source, &mut deciding)?;
            }
            Ok(())
        })?;
        deciding.flush().and_then(|()| labelled.flush()).wrap_err_with(|| self.nothing_pulled())?;
        Ok(news)
    }

    /// Records a reopening for each open item whose dismissal was written, so that the item needs a person again.
    pub fn note_reopened_dismissals(&mut self, news: &News, store: &mut Store, stamp: &Stamp) -> Result<()> {
        for key in
            news.purposes.iter().filter(|(_, purpose)| !matches!(purpose, Purpose::Recheck(_))).map(|(key, _)| key)
        {
            let Some(dismissal) = store.dismissals_in(&self.stamp, key)?.pop() else { continue };
            let history = Histories::of(store, &self.stamp, key)?.dismissals;
            let is_written = history.is_closed && history.has_settled(dismissal.number, None);
            let subjects = std::slice::from_ref(&dismissal.subject);
            if !is_written || !ReviewIndex::concerning(store, subjects.iter())?.upholds(&dismissal) {
                continue;
            }
            // A list may lag behind a write, so the item itself has the last word.
            if self.console.read(key)?.is_some_and(|item| item.state == State::Open) {
                store.decide(Action::Reopen, Some(REOPENED_BY_HAND), subjects, ChosenBy::Person, stamp)?;
            }
        }
        Ok(())
    }
}

impl News {
    /// Notes an item, and returns whether the policy is to decide it. `unread` is given for an item that someone has
    /// closed or taken, when no run has read this version.
    fn note(&mut self, item: &Item, unread: Option<Sighting>) -> bool {
        self.has_closed |= unread.is_some();
        let purpose = match item.state {
            State::Open if item.taken.is_none() => Some(Purpose::Open),
            State::Open => Some(Purpose::InHand),
            State::ClosedByCutline => unread.map(Purpose::Recheck),
            State::Closed | State::Dismissed => None,
        };
        if item.state != State::ClosedByCutline {
            self.dealt_with.extend(unread);
        }
        self.purposes.extend(purpose.map(|purpose| (item.key.clone(), purpose)));
        purpose.is_some()
    }

    /// The queue to put to the policy. `None` when there is nothing to decide.
    pub fn to_decide(&self) -> Option<&Snapshot> {
        (!self.purposes.is_empty()).then_some(&self.to_decide)
    }

    /// The closed items whose labels are to be taken. `None` when there are none.
    pub fn closed(&self) -> Option<&Snapshot> {
        self.has_closed.then_some(&self.closed)
    }

    /// For each row of an evaluation of [`News::to_decide`]: whether a triager is to be asked about it.
    pub fn rows_to_ask(&self, evaluation: &Evaluation) -> Result<Vec<bool>> {
        Ok(self.purposes_of(evaluation)?.iter().map(Option::is_some).collect())
    }

    /// For each row of the policy's evaluation: whether its decision is to be logged and handed on. `lacks_answer`
    /// tells the rows that escalate only because a triager failed. A closure that someone has labelled real in the console
    /// is reopened here, whatever the policy says.
    pub fn rows_to_apply(
        &mut self,
        evaluation: &Evaluation,
        store: &mut Store,
        lacks_answer: &dyn Fn(usize) -> bool,
    ) -> Result<Vec<bool>> {
        let is_in_doubt = !evaluation.doubts().is_empty();
        let mut rows = Vec::new();
        let mut found_real = Vec::new();
        for (row, purpose) in self.purposes_of(evaluation)?.into_iter().enumerate() {
            let rule = evaluation.decider().rule(row, evaluation.setting);
            rows.push(match purpose {
                Some(Purpose::Open) => true,
                Some(Purpose::InHand) => is_in_doubt || !rule.closes(),
                Some(Purpose::Recheck(sighting)) if !is_in_doubt => {
                    let is_real = evaluation.queue.label_of(row) == Truth::Real;
                    found_real.extend(is_real.then_some(row));
                    let reopens = is_real || is_evidence(evaluation, row, rule, lacks_answer(row));
                    if reopens || rule.closes() || rule == Rule::Check {
                        self.dealt_with.push(sighting);
                    }
                    reopens
                }
                _ => false,
            });
        }
        if !found_real.is_empty() {
            let subjects = finder::subjects(&evaluation.queue, &found_real)?;
            let stamp = Stamp::new(evaluation.request.now);
            store.decide(
                Action::Reopen,
                Some("it is labelled real in the console"),
                &subjects,
                ChosenBy::Person,
                &stamp,
            )?;
        }
        Ok(rows)
    }

    /// A row whose key cannot be read counts as open, so that it reaches a person.
    fn purposes_of(&self, evaluation: &Evaluation) -> Result<Vec<Option<Purpose>>> {
        let mut purposes = Vec::new();
        evaluation.queue.convert_records(
            0..evaluation.queue.len(),
            |_, record| record.text(pulled::KEY).map_or(Some(Purpose::Open), |key| self.purposes.get(&key).copied()),
            |more| {
                purposes.extend(more);
                Ok(())
            },
        )?;
        Ok(purposes)
    }
}

/// Whether the rule that decides a closed item speaks against its closure.
fn is_evidence(evaluation: &Evaluation, row: usize, rule: Rule, lacks_answer: bool) -> bool {
    let queue = &evaluation.queue;
    match rule {
        Rule::Floor | Rule::KeptByException => true,
        Rule::Verdict | Rule::Bar => !lacks_answer,
        Rule::Unreadable => evaluation.setting.floor != Floor::Off && queue.scale.name(queue.level(row)).is_none(),
        _ => false,
    }
}
