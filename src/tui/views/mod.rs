//! A file for each tab.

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
