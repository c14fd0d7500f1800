//! What a blind review keeps out of sight.

use crate::queue::Role;
use crate::tui::action::Action;
use crate::tui::app::App;

impl App {
    /// In a blind review, until the analyst has decided.
    pub fn is_veiled(&self, row: u32) -> bool {
        self.preferences.blind && self.judgement(row).is_none()
    }

    /// The fields that a blind review keeps out of sight.
    pub fn hidden_fields(&self) -> Vec<String> {
        const TELLING: [Role; 6] =
            [Role::Verdict, Role::Confidence, Role::Score, Role::Truth, Role::Reason, Role::Group];
        let evaluation = &self.evaluation;
        let roles = TELLING.iter().filter_map(|role| evaluation.queue.roles.get(role));
        let stated = evaluation.model.iter().flat_map(|model| &model.card.stated);
        roles.chain(&evaluation.mapping.withhold).chain(stated).filter(|_| self.preferences.blind).cloned().collect()
    }

    pub fn refuse_when_blind(&mut self) -> bool {
        if self.preferences.blind {
            self.fail(&format!(
                "That would show what a blind review hides. {} lists what is left to do.",
                self.key(Action::UnreviewedOnly)
            ));
        }
        self.preferences.blind
    }
}
