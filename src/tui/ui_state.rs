//! What the screen keeps for all of its parts: how the queue is laid out, and what has been typed.

use std::collections::HashMap;

use cutline_core::policy::{Bar, Setting};
use cutline_core::queue::pulled::DismissalReason;
use serde::{Deserialize, Serialize};

use super::panel::{Panel, Tab};

/// The user's own choices of layout, which the store keeps. Whatever is not chosen follows the queue.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct QueueLayout {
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
    /// Until the user goes to a view, the screen follows the view that suits the queue.
    pub(crate) has_chosen_view: bool,
    /// The panel that each view was left on, in the order of [`Tab::ALL`].
    pub(crate) left_on: [Option<Panel>; Tab::ALL.len()],
    /// The list of items that was last on screen, which Esc goes back to from another panel.
    pub(crate) last_list: Panel,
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
    /// The reason of the last dismissal, which the next one starts from.
    pub(crate) last_reason: Option<DismissalReason>,
    /// Earlier answers, oldest first, by their prompt's title.
    pub history: HashMap<&'static str, Vec<String>>,
    /// Where typed file names lead in a test that types at random.
    #[cfg(test)]
    pub(crate) only_folder: Option<std::path::PathBuf>,
}

impl UiState {
    /// Remembers that a panel has come on screen.
    pub(crate) fn note_shown(&mut self, panel: Panel) {
        self.left_on[panel.tab() as usize] = Some(panel);
        if panel.lists_items() {
            self.last_list = panel;
        }
    }
}
