//! How things stand with what is served, in full: the progress through a backlog, or a plan's verdict.

use ratatui::layout::Rect;

use super::pages::{Page, PageText};
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::screen::Screen;
use crate::widgets::footer::hint;
use crate::widgets::{plan, progress};

/// A page that also passes on the keys that its text names.
pub(crate) struct Standing(Page);

impl Default for Standing {
    fn default() -> Standing {
        Standing(Page::new(compose))
    }
}

fn compose(cx: &DrawContext, width: usize) -> PageText {
    if cx.state.serving().is_likeliest() {
        PageText::new("Progress", "likeliest first", progress::in_full(cx, width))
    } else {
        PageText::new("Plan for labelling", "", plan::in_full(cx, width))
    }
}

impl Dialog for Standing {
    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Progress => Flow::Close,
            Action::SaveReport | Action::SavePolicy | Action::EditTarget | Action::Undo | Action::Plan => {
                cx.send(action);
                Flow::Close
            }
            _ => self.0.update(action, cx),
        }
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        self.0.draw(screen, cx, over);
    }

    fn hints(&self) -> Vec<Hint> {
        [self.0.hints(), vec![hint(Action::SaveReport, "report"), hint(Action::Undo, "undo")]].concat()
    }
}
