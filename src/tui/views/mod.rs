//! What fills the screen for each panel, with a file or a folder for each.
//!
//! A panel implements [`View`], and holds only what is its own, such as a cursor. It changes anything else with a
//! command, and asks for slow work in `refresh` with `Context::derive`. Every panel exists for as long as the dashboard
//! does, so it is as the user left it when it is shown again. `slices.rs` is a good one to read first.

mod compare;
mod exceptions;
mod items;
mod learned;
mod live;
mod model;
mod model_tab;
mod signals;
mod slices;
mod trade_off;
mod trust;
mod whole_item;
mod work;

use super::component::View;
use super::panel::Panel;

/// A panel in its opening state.
pub(crate) fn create(panel: Panel) -> Box<dyn View> {
    match panel {
        Panel::Items => Box::new(items::Items::default()),
        Panel::TradeOff => Box::new(trade_off::TradeOff::default()),
        Panel::Trust => Box::new(trust::Trust::default()),
        Panel::Triagers => Box::new(compare::Compare::default()),
        Panel::Work => Box::new(work::Work::default()),
        Panel::Slices => Box::new(slices::Slices::default()),
        Panel::Exceptions => Box::new(exceptions::ExceptionsView::default()),
        Panel::Model => Box::new(model_tab::ModelTab::default()),
        Panel::Live => Box::new(live::Live::default()),
    }
}
