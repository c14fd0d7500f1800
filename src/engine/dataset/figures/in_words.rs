//! An item's explanation with its reasons in words.

use cutline_core::queue::Record;
use cutline_score::Explanation;

use super::Analysis;
use crate::explain::given;

impl Analysis {
    /// As [`Analysis::explain`], with the reasons in words, for an item that a person looks at.
    pub fn explain_in_words(&self, row: usize, record: &Record) -> Explanation {
        let mut explanation = self.explain(row, record);
        let card = self.model.as_ref().map(|model| &*model.card);
        let mut reasons = match &self.model {
            Some(model) if explanation.score.is_some() => model.scorer.reasons(&model.card, row, record),
            Some(_) => Vec::new(),
            None => given::reasons(self, row, record),
        };
        reasons.extend(cutline_score::reasons::of_steps(card, &explanation));
        explanation.reasons = reasons;
        explanation
    }
}
