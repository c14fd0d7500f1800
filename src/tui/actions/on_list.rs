//! The actions that mean the same in every panel that lists the queue's items.

use super::{item, listing, reviewing, saving, serving};
use crate::action::Action;
use crate::component::Context;
use crate::cursor::Motion;

/// Carries out an action about the list or the item under its cursor. Returns false for any other action.
pub(crate) fn update(action: Action, cx: &mut Context) -> bool {
    match action {
        Action::Move(motion) => cx.list.go(motion),
        Action::Click(index) => cx.list.go(Motion::To(index)),
        Action::Back => cx.list.back(),
        Action::CopyId => item::copy_id(cx),
        Action::Own(place) => item::run_own(place, cx),
        Action::OpenLink => item::open_link(cx),
        Action::SaveReport if cx.state.serving().is_likeliest() => serving::report_reading(cx),
        Action::Export => cx.attempt(saving::export_items),

        Action::ChooseSort | Action::ChooseColumns | Action::ChooseField => listing::open_columns_menu(action, cx),
        Action::NextSort => listing::next_sort(cx),
        Action::ReverseSort => listing::sort_by(cx.list.query().sort.clone(), cx),
        Action::Heading(index) => listing::sort_by_column(index, cx),
        Action::UnreviewedOnly => cx.change_query(|query| query.unreviewed = !query.unreviewed),

        Action::Select => cx.list.select(),
        Action::SelectAll => cx.list.select_all(),
        Action::Review(judgement) => reviewing::review(judgement, cx),
        Action::Note => reviewing::note(cx),
        Action::Tag => reviewing::tag(cx),
        _ => return false,
    }
    true
}
