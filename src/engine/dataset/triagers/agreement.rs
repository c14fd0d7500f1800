//! What follows for an analysis when several triagers answer about its items.

use cutline_core::policy::Cut;
use cutline_read::Input;

use super::Triager;
use crate::dataset::{Analysis, Request};

impl Analysis {
    /// The names of the files whose answers decide.
    pub fn files(&self) -> Vec<String> {
        let others = self.agreeing().iter().skip(1).map(|other| &other.input);
        self.request.inputs.iter().chain(others).map(Input::name).collect()
    }

    /// How many candidates share the certificate's chance of error. A comparison under way counts. So does a policy's
    /// comparison, unless every item came after the days that it saw.
    pub(in crate::dataset) fn candidates(&self) -> u32 {
        let Request { goals, others, compared_until, .. } = &*self.request;
        let first_day = self.calendar.as_ref().map(|calendar| calendar.span().0);
        let is_later = first_day.zip(*compared_until).is_some_and(|(first, until)| first > until)
            && (0..self.queue.len()).all(|row| self.queue.time_of(row).is_some());
        let earlier = if is_later { 1 } else { goals.candidates };
        if others.must_agree { earlier } else { earlier.max(self.triagers.candidates()) }
    }

    /// Says that the number which the bar cuts is the worst of several.
    pub(in crate::dataset) fn name_the_joint_number(&mut self) {
        if self.agreeing().iter().filter(|each| each.cut.has_number()).count() > 1 {
            let end = if self.cut == Cut::Score { "highest" } else { "lowest" };
            self.words.confidence = "lowest confidence".to_owned();
            self.words.score = format!("{end} score");
        }
    }

    /// The triagers that must all close an item. Empty when one decides alone.
    pub fn agreeing(&self) -> &[Triager] {
        if self.request.others.must_agree { &self.triagers.0 } else { &[] }
    }
}
