//! Dialogs that are text to scroll through: help, warnings, a closure.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::detail::Text;
use crate::queue::Warning;
use crate::tui::action::Action;
use crate::tui::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::tui::cursor::Motion;
use crate::tui::keys::{Scope, symbol};
use crate::tui::screen::Screen;
use crate::tui::text::{labelled, padded, wrapped};
use crate::tui::widgets::footer::{self, hint};
use crate::tui::words;

const HELP_COLUMN: usize = 48;
const WIDEST: usize = 124;

type Compose = dyn Fn(&DrawContext, usize) -> Text;

pub struct Page {
    compose: Box<Compose>,
    widest: usize,
    scroll: usize,
}

impl Page {
    /// `compose` gets the width, and gives a title, a subtitle and lines.
    pub fn new(compose: impl Fn(&DrawContext, usize) -> Text + 'static) -> Page {
        Page { compose: Box::new(compose), widest: WIDEST, scroll: 0 }
    }

    pub fn help() -> Page {
        Page {
            widest: 3 * HELP_COLUMN + 4,
            ..Page::new(|cx, width| ("Help".to_owned(), String::new(), help(cx, width)))
        }
    }

    pub fn warnings() -> Page {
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
    let (most, step) = (cx.drawn.dialog_overflow, cx.drawn.dialog_page as isize);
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
    (screen.drawn.dialog_overflow, screen.drawn.dialog_page) = (overflow, inner.height.into());
}

fn warnings(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let bullet = |warning: &Warning| {
        let remedy = words::remedy(warning).map(|(action, effect)| format!("Here, {} {effect}.", cx.key(action)));
        let remedy = remedy.map(|text| labelled(Span::raw(""), 2, &text, width, cx.theme.accent())).unwrap_or_default();
        [labelled(Span::styled("⚠", cx.theme.caution()), 2, &warning.text, width, cx.theme.text()), remedy].concat()
    };
    match words::warnings(cx.state).into_iter().flat_map(bullet).collect::<Vec<_>>() {
        lines if lines.is_empty() => wrapped("Every item was read without a problem.", width, cx.theme.quiet()),
        lines => lines,
    }
}

fn help(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    const INTRODUCTION: &str = "Drag the bar and the floor, or click anything. That only previews: nothing is closed until you apply. \
        Real items are caught or MISSED; benign ones are noise or cleared. The histograms show what the bar could close at \
        this floor, on a square-root scale.";
    let theme = cx.theme;
    let section = |scope: Scope| {
        let rows = cx.keymap.in_scope(scope).map(|binding| {
            let keys: Vec<&str> = binding.keys.iter().map(|key| symbol(key)).collect();
            Line::from(vec![
                Span::styled(padded(&keys.join(" "), 16), theme.accent()),
                Span::raw(padded(binding.description, HELP_COLUMN - 16)),
            ])
        });
        [Span::styled(padded(scope.title(), HELP_COLUMN), theme.strong()).into()]
            .into_iter()
            .chain(rows)
            .chain([Line::default()])
            .collect::<Vec<_>>()
    };
    let mut columns: Vec<Vec<Line>> = vec![Vec::new(); (width / HELP_COLUMN).max(1)];
    let mut sections = Scope::ALL.map(section);
    if columns.len() > 1 {
        // Longest first, so that the columns end level.
        sections.sort_by_key(|section| std::cmp::Reverse(section.len()));
    }
    for section in sections {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            shortest.extend(section);
        }
    }
    let line = |index: usize| {
        let cells = columns.iter().flat_map(|column| match column.get(index).filter(|line| line.width() > 0) {
            Some(line) => line.spans.clone(),
            None => vec![Span::raw(" ".repeat(HELP_COLUMN.min(width)))],
        });
        Line::from_iter(cells)
    };
    let keys = (0..columns.iter().map(Vec::len).max().unwrap_or(1) - 1).map(line);
    wrapped(INTRODUCTION, width, theme.quiet()).into_iter().chain([Line::default()]).chain(keys).collect()
}
