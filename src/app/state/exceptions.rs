//! The exceptions as the user has them. A change that is chosen with labels in view counts as fitting to them.

use std::sync::Arc;

use cutline_core::policy::{Bar, Exception, Then};
use cutline_engine::dataset::Evaluation;
use eyre::{OptionExt, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum ExceptionChange {
    Add(Vec<Exception>),
    /// On or off, by its place.
    Switch(usize),
    Remove(usize),
    SetBar(usize, Bar),
    SetWhy(usize, String),
}

impl ExceptionChange {
    /// An exception that is left with no record has seen every label at hand.
    pub fn applied_to(self, list: &[Exception], evaluation: &Evaluation) -> Result<Arc<Vec<Exception>>> {
        let mut list = list.to_vec();
        let closes_more = |each: &Exception| each.closes_more(evaluation.cut, evaluation.setting.bar);
        let at = |list: &[Exception], place: usize| list.get(place).cloned().ok_or_eyre("There is no such exception.");
        // Trying subsets of them is a search, so the whole kind has then seen these labels.
        let refit = |list: &mut [Exception], kind: bool| {
            list.iter_mut().filter(|each| closes_more(each) == kind).for_each(|each| each.seen = None)
        };
        match self {
            ExceptionChange::Add(new) => new.into_iter().for_each(|each| each.add_to(&mut list)),
            ExceptionChange::Switch(place) => {
                // One that closes more is counted whether it is on or off.
                let own = at(&list, place)?;
                if !closes_more(&own) && evaluation.exceptions.has_unseen_rows(&own.name) {
                    refit(&mut list, false);
                }
                list[place].is_off = !own.is_off;
            }
            ExceptionChange::Remove(place) => {
                let own = at(&list, place)?;
                list.remove(place);
                if evaluation.exceptions.has_unseen_rows(&own.name) {
                    refit(&mut list, closes_more(&own));
                }
            }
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
