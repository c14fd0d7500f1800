//! Dialogs that are text to scroll through: help, warnings, an item and a closure.

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Dialog, detail};
use crate::score::Section;
use crate::store::Closure;
use crate::tui::action::{Action, Motion, Question};
use crate::tui::app::App;
use crate::tui::jobs::Lane;
use crate::tui::keys::{Context, symbol};
use crate::tui::screen::Screen;
use crate::tui::text::{labelled, padded, wrapped};

const HELP_COLUMN: usize = 48;

pub struct Page {
    subject: Subject,
    scroll: usize,
}

enum Subject {
    Help,
    Warnings,
    /// The item under the list's cursor, with the model's sections for a row once they have come.
    Item(Option<(u32, Vec<Section>)>),
    Closure(Arc<Closure>),
}

impl Page {
    pub fn is_detail(&self) -> bool {
        matches!(self.subject, Subject::Item(_))
    }
}

impl App {
    pub fn open_page(&mut self, action: Action) {
        let subject = match action {
            Action::Help => Subject::Help,
            Action::Warnings => Subject::Warnings,
            _ if self.list.current().is_none() => return,
            _ => Subject::Item(None),
        };
        self.dialog = Some(Dialog::Page(Page { subject, scroll: 0 }));
    }

    pub fn show_closure(&mut self, closure: Arc<Closure>) {
        self.dialog = Some(Dialog::Page(Page { subject: Subject::Closure(closure), scroll: 0 }));
    }

    pub fn fetch_sections(&mut self) {
        let Some(Dialog::Page(Page { subject: Subject::Item(sections), .. })) = &mut self.dialog else { return };
        let Some((row, item)) = self.list.current().and_then(|row| Some((row, self.list.items.get(&row)?.clone())))
        else {
            return;
        };
        if sections.as_ref().is_some_and(|(asked, _)| *asked == row) {
            return;
        }
        *sections = Some((row, Vec::new()));
        let (queue, Some(model)) = (self.evaluation.queue.clone(), self.evaluation.model.clone()) else { return };
        self.start(
            Lane::Detail,
            move || Ok(model.scorer.sections(&model.card, &queue, row as usize, &item.record)),
            move |app, found| {
                if let Some(Dialog::Page(Page { subject: Subject::Item(Some((asked, sections))), .. })) =
                    &mut app.dialog
                    && *asked == row
                {
                    *sections = found;
                }
            },
        );
    }

    /// An item's page lets reviews through, and follows the cursor to the next item.
    pub(super) fn page_takes(&mut self, mut page: Page, action: Action) -> bool {
        let (most, step) = (self.drawn.dialog_overflow, self.drawn.dialog_page as isize);
        let passes = page.is_detail()
            && matches!(action, Action::Review(_) | Action::Undo | Action::CopyId | Action::Ask(Question::Note));
        page.scroll = match action {
            Action::Back | Action::Quit | Action::Open | Action::Help | Action::Warnings | Action::Detail => {
                return true;
            }
            Action::Move(Motion::Line(lines) | Motion::Wheel(lines)) => page.scroll.saturating_add_signed(lines),
            Action::Move(Motion::Page(pages)) => page.scroll.saturating_add_signed(pages * step),
            Action::Move(Motion::Last) => most,
            Action::Move(_) | Action::Review(_) => 0,
            Action::Bar(way) if page.is_detail() => {
                self.move_in_list(Motion::Line(way.sign()));
                0
            }
            _ => page.scroll,
        }
        .min(most);
        self.dialog = Some(Dialog::Page(page));
        !passes
    }
}

pub fn draw(screen: &mut Screen, app: &App, page: &Page, over: Rect) {
    let widest = if matches!(page.subject, Subject::Help) { 3 * HELP_COLUMN + 4 } else { 124 };
    let width = usize::from(over.width).min(widest) - 4;
    let (title, subtitle, lines) = match &page.subject {
        Subject::Help => ("Help".to_owned(), String::new(), help(app, width)),
        Subject::Warnings => ("Warnings".to_owned(), app.evaluation.request.title(), warnings(app, width)),
        Subject::Item(sections) => detail::of_item(app, sections.as_ref(), width),
        Subject::Closure(closure) => detail::of_closure(app, closure, width),
    };
    let inner =
        screen.dialog(over, width + 4, if page.is_detail() { usize::MAX } else { lines.len() + 2 }, &title, &subtitle);
    let overflow = lines.len().saturating_sub(inner.height.into());
    screen.lines(inner, &lines[page.scroll.min(overflow)..]);
    screen.scrollbar(inner, page.scroll.min(overflow), inner.height.into(), lines.len());
    (screen.drawn.dialog_overflow, screen.drawn.dialog_page) = (overflow, inner.height.into());
}

fn warnings(app: &App, width: usize) -> Vec<Line<'static>> {
    let bullet =
        |warning: &String| labelled(Span::styled("⚠", app.theme.caution()), 2, warning, width, app.theme.text());
    match app.warnings().iter().flat_map(bullet).collect::<Vec<_>>() {
        lines if lines.is_empty() => wrapped("Every item was read without a problem.", width, app.theme.quiet()),
        lines => lines,
    }
}

fn help(app: &App, width: usize) -> Vec<Line<'static>> {
    const INTRODUCTION: &str = "Drag the bar and the floor, or click anything. That only previews: nothing is closed until you apply. \
        Real items are caught or MISSED; benign ones are noise or cleared. The histograms show what the bar could close at \
        this floor, on a square-root scale.";
    let theme = app.theme;
    let section = |context: Context| {
        let rows = app.preferences.keymap.in_context(context).map(|binding| {
            let keys: Vec<&str> = binding.keys.iter().map(|key| symbol(key)).collect();
            Line::from(vec![
                Span::styled(padded(&keys.join(" "), 16), theme.accent()),
                Span::raw(padded(binding.description, HELP_COLUMN - 16)),
            ])
        });
        [Span::styled(padded(context.title(), HELP_COLUMN), theme.strong()).into()]
            .into_iter()
            .chain(rows)
            .chain([Line::default()])
            .collect::<Vec<_>>()
    };
    let mut columns: Vec<Vec<Line>> = vec![Vec::new(); (width / HELP_COLUMN).max(1)];
    let mut sections = Context::ALL.map(section);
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
