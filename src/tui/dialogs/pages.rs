//! Dialogs that are text to scroll through: help, warnings, a closure.

use cutline_core::queue::Warning;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::detail::Text;
use super::help;
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::Motion;
use crate::screen::Screen;
use crate::text::{labelled, wrapped};
use crate::widgets::footer::{self, hint};
use crate::words;

const WIDEST: usize = 124;

type Compose = dyn Fn(&DrawContext, usize) -> Text;

pub(crate) struct Page {
    compose: Box<Compose>,
    widest: usize,
    scroll: usize,
}

impl Page {
    /// `compose` gets the width, and gives a title, a subtitle and lines.
    pub(crate) fn new(compose: impl Fn(&DrawContext, usize) -> Text + 'static) -> Page {
        Page { compose: Box::new(compose), widest: WIDEST, scroll: 0 }
    }

    pub(crate) fn help() -> Page {
        Page {
            widest: help::WIDEST + 4,
            ..Page::new(|cx, width| ("Help".to_owned(), String::new(), help::lines(cx, width)))
        }
    }

    pub(crate) fn warnings() -> Page {
        Page::new(|cx, width| ("Warnings".to_owned(), cx.evaluation.request.title(), warnings(cx, width)))
    }
}

impl Dialog for Page {
    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        scroll(&mut self.scroll, action, cx)
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let width = usize::from(over.width).min(self.widest) - 4;
        let text = (self.compose)(cx, width);
        draw(screen, over, (width, text.2.len() + 2), &text, self.scroll);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![footer::upright("scroll"), hint(Action::Back, "close")]
    }
}

fn scroll(top: &mut usize, action: Action, cx: &Context) -> Flow {
    let most = cx.drawn.dialog_overflow;
    let step = cx.drawn.dialog_page as isize;
    *top = match action {
        Action::Back | Action::Quit | Action::Open | Action::Help | Action::Warnings | Action::Detail => {
            return Flow::Close;
        }
        Action::Move(Motion::Line(lines) | Motion::Wheel(lines)) => top.saturating_add_signed(lines),
        Action::Move(Motion::Page(pages)) => top.saturating_add_signed(pages * step),
        Action::Move(Motion::Last) => most,
        Action::Move(_) => 0,
        _ => *top,
    }
    .min(most);
    Flow::Stay
}

fn draw(screen: &mut Screen, over: Rect, (width, height): (usize, usize), (title, subtitle, lines): &Text, top: usize) {
    let inner = screen.dialog(over, width + 4, height, title, subtitle);
    let overflow = lines.len().saturating_sub(inner.height.into());
    screen.lines(inner, &lines[top.min(overflow)..]);
    screen.scrollbar(inner, top.min(overflow), inner.height.into(), lines.len());
    screen.drawn.dialog_overflow = overflow;
    screen.drawn.dialog_page = inner.height.into();
}

fn warnings(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let bullet = |warning: &Warning| {
        let text = words::warning_in_words(warning, &|action| cx.key(action));
        labelled(Span::styled("⚠", cx.theme.caution()), 2, &text, width, cx.theme.text())
    };
    match words::warnings(cx.state).into_iter().flat_map(bullet).collect::<Vec<_>>() {
        lines if lines.is_empty() => wrapped("Every item was read without a problem.", width, cx.theme.quiet()),
        lines => lines,
    }
}
