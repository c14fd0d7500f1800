//! A question that must be answered yes before something is written. Enter is not a yes.

use std::path::PathBuf;
use std::sync::Arc;

use ratatui::layout::Rect;

use super::Dialog;
use crate::apply;
use crate::dataset::Evaluation;
use crate::report::records::trail;
use crate::store::{Closure, Judgement};
use crate::tui::action::{Action, Question, View};
use crate::tui::app::App;
use crate::tui::screen::Screen;
use crate::tui::text::wrapped;

pub enum Pending {
    Review(Vec<usize>, Judgement),
    /// The items and the setting as the question described them.
    Apply(Box<Evaluation>),
    Reopen(Arc<Closure>),
    Save(Question, PathBuf),
}

pub struct Confirm {
    title: &'static str,
    text: String,
    pending: Pending,
}

impl App {
    pub fn confirm(&mut self, title: &'static str, text: String, pending: Pending) {
        self.dialog = Some(Dialog::Confirm(Confirm { title, text, pending }));
    }

    pub(super) fn confirm_takes(&mut self, confirm: Confirm, action: Action) {
        match (action, confirm.pending) {
            (Action::Back, _) => {}
            (Action::Confirm, Pending::Review(rows, judgement)) => self.record(rows, judgement),
            (Action::Confirm, Pending::Save(question, path)) => self.save(question, path),
            (Action::Confirm, Pending::Reopen(closure)) => {
                self.write(
                    move |review_log| review_log.reopen(&closure),
                    Some("Reopened. It escalates from now on.".to_owned()),
                );
            }
            (Action::Confirm, Pending::Apply(evaluation)) => {
                self.view = View::Audit;
                self.tell("Applying…");
                self.at_desk(
                    move |_| apply::in_place(&evaluation, apply::SAMPLE_SHARE),
                    |app, applied| {
                        app.refresh_audit();
                        app.tell(&trail::applied(&applied));
                    },
                );
            }
            (_, pending) => self.dialog = Some(Dialog::Confirm(Confirm { pending, ..confirm })),
        }
    }
}

pub fn draw(screen: &mut Screen, confirm: &Confirm, over: Rect) {
    let (theme, width) = (screen.theme, usize::from(over.width).min(72));
    let lines = wrapped(&confirm.text, width - 4, theme.text());
    let inner = screen.dialog(over, width, lines.len() + 4, confirm.title, "");
    screen.lines(inner, &lines);
    let mut pen = screen.pen(inner, usize::from(inner.height).saturating_sub(1));
    pen.button(" y yes ", theme.accent().reversed(), Action::Confirm).skip(2).button(
        " esc no ",
        theme.text().reversed(),
        Action::Back,
    );
}
