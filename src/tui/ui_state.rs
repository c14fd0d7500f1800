//! What the screen keeps for all of its parts: how the queue is laid out, and what has been typed.

use std::collections::HashMap;

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::{Bar, Setting};
use cutline_core::queue::Role;
use serde::{Deserialize, Serialize};

use super::words::{has_labels, is_mail};

/// The two layouts of the queue view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Posture {
    /// Large sliders and the matrix, over the list.
    Tuning,
    /// The list beside a reading pane.
    #[default]
    Working,
}

impl Posture {
    /// The posture that a queue opens in. Tuning needs a bar to move and labels to count.
    pub(crate) fn suiting(state: &TriageState) -> Posture {
        let evaluation = state.evaluation();
        let is_labelled = evaluation.queue.roles.contains_key(&Role::Truth) && has_labels(evaluation);
        let can_tune = is_labelled && evaluation.can_close() && state.may_show(Content::Conclusions);
        if can_tune && state.serving().served().is_none() && !is_mail(evaluation) {
            Posture::Tuning
        } else {
            Posture::Working
        }
    }
}

/// The user's own choices of layout, which the store keeps. Whatever is not chosen follows the queue.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct QueueLayout {
    pub(crate) posture: Option<Posture>,
    /// Columns that the user has switched on, by their keys.
    pub added: Vec<String>,
    /// Columns that the user has switched off, by their keys.
    pub(crate) removed: Vec<String>,
}

/// A candidate of the comparison that the user has saved as the policy.
#[derive(Clone)]
pub(crate) struct SavedChoice {
    pub(crate) candidate: String,
    pub bar: Bar,
    /// Where the sliders stood.
    pub(crate) sliders: Setting,
}

/// The state that several parts of the screen share, and that `TriageState` has no need of.
#[derive(Default)]
pub(crate) struct UiState {
    pub(crate) layout: QueueLayout,
    pub(crate) is_layout_saved: bool,
    /// The posture that suits the queue. It is settled when the queue is read, so that a review never changes the
    /// layout.
    pub(crate) suited: Posture,
    /// Where the sliders stood before the drag or key that last moved them.
    pub(crate) moved_from: Option<Setting>,
    /// What was last saved from the comparison. The report signs that choice off, until a slider moves or another
    /// policy is saved.
    pub(crate) saved_choice: Option<SavedChoice>,
    /// How many warnings there were when the user last read them.
    pub(crate) warnings_read: usize,
    /// The tour has brought this queue up, to show what the earlier ones could not.
    pub(crate) is_tour_stop: bool,
    /// Whether the tour has another queue to go on to.
    pub(crate) has_next_queue: bool,
    /// The scene at which the user took over, and from which the tour goes on.
    pub(crate) tour_left_at: usize,
    /// Earlier answers, oldest first, by their prompt's title.
    pub history: HashMap<&'static str, Vec<String>>,
    /// Where typed file names lead in a test that types at random.
    #[cfg(test)]
    pub(crate) only_folder: Option<std::path::PathBuf>,
}

impl UiState {
    /// The posture that the user chose, or else the posture that suits the queue.
    pub(crate) fn posture(&self) -> Posture {
        self.layout.posture.unwrap_or(self.suited)
    }
}
