//! Dialogs that are text to scroll through: help, warnings, a closure.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::help;
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::Motion;
use crate::remedies::warning_in_words;
use crate::screen::Screen;
use crate::text::{labelled, wrapped};
use crate::widgets::footer::{self, hint};
use crate::words;

/// A page is no wider than this, since longer lines are hard to read.
const WIDEST: usize = 124;

/// What a page says, wrapped to its width.
pub(crate) struct PageText {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) lines: Vec<Line<'static>>,
}

impl PageText {
    pub(crate) fn new(title: &str, subtitle: &str, lines: Vec<Line<'static>>) -> PageText {
        PageText { title: title.to_owned(), subtitle: subtitle.to_owned(), lines }
    }
}

type Compose = dyn Fn(&DrawContext, usize) -> PageText;

/// Text that scrolls. It is composed again for each frame, so it follows the state and the window's size.
pub(crate) struct Page {
    compose: Box<Compose>,
    widest: usize,
    scroll: usize,
}

impl Page {
    /// `compose` is given the width to wrap to.
    pub(crate) fn new(compose: impl Fn(&DrawContext, usize) -> PageText + 'static) -> Page {
        Page { compose: Box::new(compose), widest: WIDEST, scroll: 0 }
    }

    pub(crate) fn help() -> Page {
        Page { widest: help::WIDEST + 4, ..Page::new(|cx, width| PageText::new("Help", "", help::lines(cx, width))) }
    }

    pub(crate) fn warnings() -> Page {
        Page::new(|cx, width| PageText::new("Warnings", &cx.evaluation.request.title(), warnings(cx, width)))
    }
}

impl Dialog for Page {
    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        scroll(&mut self.scroll, action, cx)
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let width = usize::from(over.width).min(self.widest) - 4;
        let PageText { title, subtitle, lines } = (self.compose)(cx, width);
        let inner = screen.dialog(over, width + 4, lines.len() + 2, &title, &subtitle);
        let page = usize::from(inner.height);
        let overflow = lines.len().saturating_sub(page);
        let top = self.scroll.min(overflow);
        screen.lines(inner, &lines[top..]);
        screen.scrollbar(inner, top, page, lines.len());
        screen.drawn.dialog_overflow = overflow;
        screen.drawn.dialog_page = page;
    }

    fn hints(&self) -> Vec<Hint> {
        vec![footer::upright("scroll"), hint(Action::Back, "close")]
    }
}

/// Moves the page's first line. Any key that opens a page also closes it.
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

/// A paragraph for each warning, with the key that mends it.
fn warnings(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for warning in words::warnings(cx.state) {
        let text = warning_in_words(warning, cx.evaluation, &|action| cx.key(action));
        lines.extend(labelled(Span::styled("⚠", cx.theme.caution()), 2, &text, width, cx.theme.text()));
        lines.push(Line::default());
    }
    lines.pop();
    if lines.is_empty() { wrapped("Every item was read without a problem.", width, cx.theme.quiet()) } else { lines }
}
