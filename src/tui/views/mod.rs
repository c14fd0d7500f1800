//! What fills the screen under each tab, with a file for each view.
//!
//! A view implements [`View`], and holds only what is its own, such as a cursor. It changes anything else with a
//! command, and asks for slow work in `refresh` with `Context::derive`. Every view exists for as long as the dashboard
//! does, so a view is as the user left it when its tab is shown again. `slices.rs` is a good view to read first.

mod audit;
mod compare;
mod exceptions;
mod learned;
mod model;
mod model_tab;
mod queue;
mod signals;
mod slices;
mod trade_off;
mod trust;

use super::action::Tab;
use super::component::View;

/// A tab's view, in its opening state.
pub(crate) fn create(tab: Tab) -> Box<dyn View> {
    match tab {
        Tab::Queue => Box::new(queue::QueueView::default()),
        Tab::TradeOff => Box::new(trade_off::TradeOff::default()),
        Tab::Slices => Box::new(slices::Slices::default()),
        Tab::Audit => Box::new(audit::Audit::default()),
        Tab::Compare => Box::new(compare::Compare::default()),
        Tab::Trust => Box::new(trust::Trust::default()),
        Tab::Exceptions => Box::new(exceptions::ExceptionsView::default()),
        Tab::Model => Box::new(model_tab::ModelTab::default()),
    }
}
