//! What the dashboard asks about a queue: a doubt to settle, or an offer to take. One question stands at a time, and
//! both of its answers are on keys.

use cutline_app::state::{Command, Content, LoadProgress, TriageState};
use cutline_core::policy::Cut;
use cutline_core::queue::{Doubt, Role, Warning, WarningKind, shown_name};

use super::action::Action;
use super::component::Context;
use super::dialogs::{Confirm, Mapper};
use super::remedies::without_flags;
use super::ui_state::UiState;
use super::words::has_labels;

/// A question, and what each answer does.
pub(crate) struct Question {
    pub text: String,
    /// What was found, and why the answer matters.
    pub why: String,
    yes: Answer,
    no: Answer,
}

enum Answer {
    Do(Action),
    /// The guess behind the doubt is right.
    Accept(Doubt),
    GiveRole(Role, String),
    Decline,
}

impl Question {
    /// The question to put under the header. An offer comes first, since a doubt matters only once something can close.
    pub(crate) fn standing(state: &TriageState, ui: &UiState) -> Option<Question> {
        let loading = state.loading();
        let is_idle = loading.progress() == LoadProgress::Done && loading.learning().is_none();
        if !is_idle || state.serving().served().is_some() || !state.may_show(Content::Conclusions) {
            return None;
        }
        let offer = if ui.layout.has_declined_offer { None } else { Question::offer(state) };
        if offer.is_some() || !state.evaluation().can_close() {
            return offer;
        }
        // Any move of the bar answers the doubt about a bar that nobody chose, so that is asked only before saving.
        let doubts = state.evaluation().doubts();
        doubts
            .into_iter()
            .filter(|doubt| doubt.kind != WarningKind::GuessedBar)
            .find_map(|doubt| Question::about(doubt, state))
    }

    /// An offer to learn a score, or to take a field as the truth.
    fn offer(state: &TriageState) -> Option<Question> {
        let evaluation = state.evaluation();
        // A first review brings no offer: the line would push the list down under the reviewer.
        let came_labelled = evaluation.queue.roles.contains_key(&Role::Truth) && has_labels(evaluation);
        let likely = evaluation.likely_truths.first().filter(|_| !has_labels(evaluation));
        let (text, why, action) = match (evaluation.cut, likely) {
            (Cut::Nothing, Some(field)) => (
                format!("Learn a score from the labels in {}?", shown_name(field)),
                "Nothing can close without a score.",
                Action::Learn,
            ),
            (Cut::Nothing, None) if came_labelled => {
                ("Learn a score from these labels?".to_owned(), "Nothing can close without a score.", Action::Learn)
            }
            (_, Some(field)) => (
                format!("Does {field} say how each one turned out?"),
                "Misses cannot be counted without that.",
                Action::TakeTruth,
            ),
            (_, None) => return None,
        };
        Some(Question { text, why: why.to_owned(), yes: Answer::Do(action), no: Answer::Decline })
    }

    /// The question that a warning leaves open, if it is a doubt.
    fn about(warning: &Warning, state: &TriageState) -> Option<Question> {
        let doubt = warning.kind.doubt()?;
        let accept = Answer::Accept(doubt);
        let bar = state.setting().bar;
        let (text, yes, no) = match (warning.kind, &warning.field) {
            (WarningKind::UnusedField(role), Some(field)) => {
                (format!("Is {field} the {}?", role.name()), Answer::GiveRole(role, field.clone()), accept)
            }
            (WarningKind::UnusedField(role), None) => {
                (format!("Go on without a {}?", role.name()), accept, Answer::Do(Action::Mapping))
            }
            (WarningKind::Backwards, _) if state.evaluation().cut != Cut::Confidence => {
                ("The score seems to run backwards. Turn it round?".to_owned(), Answer::Do(Action::Invert), accept)
            }
            (WarningKind::Backwards, _) => {
                ("Is the confidence how sure each verdict is?".to_owned(), accept, Answer::Do(Action::Mapping))
            }
            (WarningKind::ConfidenceAsScore, _) => {
                ("Does a higher score mean more likely real?".to_owned(), accept, Answer::Do(Action::Mapping))
            }
            _ if doubt == Doubt::Model => {
                ("Trust this model's scores for these items?".to_owned(), accept, Answer::Do(Action::Learn))
            }
            _ => (format!("Is {bar} the bar that you want?"), accept, Answer::Do(Action::TypeBar)),
        };
        Some(Question { text, why: without_flags(warning, state.evaluation()), yes, no })
    }

    pub(crate) fn answer(self, is_yes: bool, cx: &mut Context) {
        if is_yes { self.yes } else { self.no }.give(cx);
    }
}

impl Answer {
    fn give(self, cx: &mut Context) {
        match self {
            Answer::Do(action) => cx.send(action),
            Answer::Accept(doubt) => cx.run(Command::Accept(doubt)),
            Answer::Decline => cx.ui.layout.has_declined_offer = true,
            Answer::GiveRole(role, field) => {
                if let Some(loader) = cx.state.loading().loader() {
                    cx.open(Mapper::giving(loader.clone(), role, &field));
                }
            }
        }
    }

    /// Gives the answer, and when that settles the doubt says which key to press again.
    fn give_before(self, action: Action, cx: &mut Context) {
        if matches!(self, Answer::Accept(_)) {
            cx.tell(&format!("That is settled. Press {} again.", cx.key(action)));
        }
        self.give(cx);
    }
}

/// Puts the first open doubt to the user, and returns whether there was one. An answer only settles the doubt, so that
/// `action` must be asked for again, and no habit of answering yes closes anything.
pub(crate) fn ask_before(action: Action, cx: &mut Context) -> bool {
    let doubts = cx.state.evaluation().doubts();
    let Some(Question { text, why, yes, no }) = doubts.first().and_then(|doubt| Question::about(doubt, cx.state))
    else {
        return false;
    };
    let text = format!("{why} Nothing is closed or saved until this is settled.\n\n{text}");
    let confirm = Confirm::new("A question first", text, move |cx| yes.give_before(action, cx));
    cx.open(confirm.on_no(move |cx| no.give_before(action, cx)));
    true
}
