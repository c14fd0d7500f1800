//! What the screen keeps for all of its parts: how the queue is laid out, and what has been typed.

use std::collections::HashMap;

use cutline_core::policy::Setting;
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
    /// The user has said no to learning a score, or to taking a field as the truth.
    pub(crate) has_declined_offer: bool,
}

/// The queue that a step of the tour is shown on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Own,
    Messages,
    /// A queue whose policy has run, broken and stopped.
    Stopped,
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
    /// How many warnings there were when the user last read them.
    pub(crate) warnings_read: usize,
    /// Whether the tour has other queues to visit.
    pub(crate) has_other_queues: bool,
    /// The row under the cursor of Tune's list is to be opened, once the list is up to date.
    pub(crate) opens_row: bool,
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
