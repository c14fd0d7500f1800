//! The four views, and the panels that each of them holds.

use cutline_app::state::{Content, TriageState};
use cutline_core::queue::{Role, WarningKind};

use super::words::{can_offer_history, has_kinds, has_labels, is_mail};

/// A view, as the header lists it. Each answers one person's question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tab {
    /// What may close?
    Tune,
    /// What needs me now?
    Work,
    /// Where does it go wrong?
    Rules,
    /// Is it still safe?
    Live,
}

impl Tab {
    /// In the order of the header.
    pub(crate) const ALL: [Tab; 4] = [Tab::Tune, Tab::Work, Tab::Rules, Tab::Live];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Tab::Tune => "Tune",
            Tab::Work => "Work",
            Tab::Rules => "Rules",
            Tab::Live => "Live",
        }
    }

    pub(crate) fn panels(self) -> &'static [Panel] {
        match self {
            Tab::Tune => &[Panel::Items, Panel::TradeOff, Panel::Trust, Panel::Triagers],
            Tab::Work => &[Panel::Work],
            Tab::Rules => &[Panel::Slices, Panel::Exceptions, Panel::Model],
            Tab::Live => &[Panel::Live],
        }
    }

    /// The first panel that has something to say, or else the first panel, which then says what it lacks.
    pub(crate) fn first_panel(self, state: &TriageState) -> Panel {
        let panels = self.panels();
        panels.iter().copied().find(|panel| panel.is_offered(state)).unwrap_or(panels[0])
    }
}

/// One tab of the Live view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LiveTab {
    #[default]
    Status,
    Check,
    Closures,
    Sample,
    Reviews,
}

/// What fills a view under its controls. One panel is on screen at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Panel {
    #[default]
    Items,
    TradeOff,
    Trust,
    Triagers,
    Work,
    Slices,
    Exceptions,
    Model,
    Live,
}

impl Panel {
    pub(crate) const ALL: [Panel; 9] = [
        Panel::Items,
        Panel::TradeOff,
        Panel::Trust,
        Panel::Triagers,
        Panel::Work,
        Panel::Slices,
        Panel::Exceptions,
        Panel::Model,
        Panel::Live,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Panel::Items => "Items",
            Panel::TradeOff => "Trade-off",
            Panel::Trust => "Trust",
            Panel::Triagers => "Triagers",
            Panel::Work => "Work",
            Panel::Slices => "Slices",
            Panel::Exceptions => "Exceptions",
            Panel::Model => "Model",
            Panel::Live => "Live",
        }
    }

    /// The view that holds the panel.
    pub(crate) fn tab(self) -> Tab {
        match self {
            Panel::Items | Panel::TradeOff | Panel::Trust | Panel::Triagers => Tab::Tune,
            Panel::Work => Tab::Work,
            Panel::Slices | Panel::Exceptions | Panel::Model => Tab::Rules,
            Panel::Live => Tab::Live,
        }
    }

    /// Whether the panel is a list of the queue's items.
    pub(crate) fn lists_items(self) -> bool {
        matches!(self, Panel::Items | Panel::Work)
    }

    /// Whether the panel has something to say of this queue. One that is not offered can still be asked for by name,
    /// and then says what it lacks.
    pub(crate) fn is_offered(self, state: &TriageState) -> bool {
        let evaluation = state.evaluation();
        let is_open = state.may_show(Content::Conclusions);
        match self {
            Panel::Items | Panel::Work | Panel::Live => true,
            Panel::TradeOff => evaluation.can_close() && has_labels(evaluation),
            Panel::Trust => evaluation.can_close() && (has_labels(evaluation) || evaluation.evidence.has_sample()),
            Panel::Triagers => is_open && !evaluation.triagers.0.is_empty(),
            Panel::Slices => is_open && has_kinds(state),
            Panel::Exceptions => is_open,
            Panel::Model => evaluation.model.is_some() || can_offer_history(evaluation),
        }
    }

    /// This panel and the others that its view offers, in their order.
    pub(crate) fn with_siblings(self, state: &TriageState) -> Vec<Panel> {
        self.tab().panels().iter().copied().filter(|&panel| panel == self || panel.is_offered(state)).collect()
    }

    /// The panel that a queue opens in. A stopped policy comes before all else. Tuning needs a bar to move and labels to count,
    /// and any other queue is worked.
    pub(crate) fn suiting(state: &TriageState) -> Panel {
        let evaluation = state.evaluation();
        if state.warnings().any(|warning| warning.kind == WarningKind::Stopped) {
            return Panel::Live;
        }
        let is_labelled = evaluation.queue.roles.contains_key(&Role::Truth) && has_labels(evaluation);
        let can_tune = is_labelled && evaluation.can_close() && state.may_show(Content::Conclusions);
        if can_tune && state.serving().served().is_none() && !is_mail(evaluation) { Panel::Items } else { Panel::Work }
    }
}
