//! The exceptions as the user has them. A change that is chosen with labels in view counts as fitting to them.

use std::sync::Arc;

use cutline_core::policy::{Bar, Exception, Then};
use cutline_core::queue::condition::Condition;
use cutline_engine::dataset::Evaluation;
use eyre::{OptionExt, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum ExceptionChange {
    Add(Vec<Exception>),
    /// Switches an exception on or off. This and the changes below name the exception by its place in the list.
    Switch(usize),
    Remove(usize),
    /// Takes out all the suggestions that one search added, by their conditions. That chooses nothing among them.
    Withdraw(Vec<Condition>),
    SetBar(usize, Bar),
    SetWhy(usize, String),
}

impl ExceptionChange {
    /// The list after this change. An exception whose `seen` is cleared counts as fitted to every label at hand.
    pub fn applied_to(self, list: &[Exception], evaluation: &Evaluation) -> Result<Arc<Vec<Exception>>> {
        let mut list = list.to_vec();
        match self {
            ExceptionChange::Add(new) => {
                for exception in new {
                    exception.add_to(&mut list);
                }
            }
            ExceptionChange::Switch(place) => {
                // An exception that closes more counts as fitted whether it is on or off, so switching it refits nothing.
                let own = at(&list, place)?;
                if !closes_more(&own, evaluation) && evaluation.exceptions.has_unseen_rows(&own.name) {
                    refit(&mut list, false, evaluation);
                }
                list[place].is_off = !own.is_off;
            }
            ExceptionChange::Remove(place) => {
                let own = at(&list, place)?;
                list.remove(place);
                if evaluation.exceptions.has_unseen_rows(&own.name) {
                    refit(&mut list, closes_more(&own, evaluation), evaluation);
                }
            }
            ExceptionChange::Withdraw(conditions) => list.retain(|each| !conditions.contains(&each.when)),
            ExceptionChange::SetWhy(place, why) => {
                list[place] = Exception { why: Some(why).filter(|why| !why.is_empty()), ..at(&list, place)? };
            }
            ExceptionChange::SetBar(place, bar) => {
                list[place] = Exception { then: Then::Bar(bar), seen: None, ..at(&list, place)? };
            }
        }
        Ok(Arc::new(list))
    }
}

fn at(list: &[Exception], place: usize) -> Result<Exception> {
    list.get(place).cloned().ok_or_eyre("There is no such exception.")
}

fn closes_more(exception: &Exception, evaluation: &Evaluation) -> bool {
    exception.closes_more(evaluation.cut, evaluation.setting.bar)
}

/// Marks every exception that closes more, or every exception that keeps items open, as fitted to all the labels.
/// Trying subsets of exceptions is a search, so the exceptions that remain have seen the labels too.
fn refit(list: &mut [Exception], that_close_more: bool, evaluation: &Evaluation) {
    for exception in list {
        if closes_more(exception, evaluation) == that_close_more {
            exception.seen = None;
        }
    }
}
