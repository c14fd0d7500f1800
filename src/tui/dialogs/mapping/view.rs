//! Draws the mapping screen's current step.

use eyre::Report;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::steps::{Kind, Step};
use crate::action::Action;
use crate::component::DrawContext;
use crate::cursor::Cursor;
use crate::screen::{Pen, Screen, Target};
use crate::text::wrapped;
use crate::theme::Theme;

/// A step, with all else that is shown of the mapping screen.
pub(super) struct StepView<'a> {
    pub step: &'a Step,
    pub cursor: Cursor,
    pub queue_name: &'a str,
    /// Why the queue could not be read.
    pub failure: Option<&'a Report>,
}

impl StepView<'_> {
    pub(super) fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let theme = cx.theme;
        let rows = &self.step.rows;
        let (title, _) = self.step.kind.title_and_help();
        let inner = screen.dialog(over, 140, usize::MAX, &format!("Mapping {}", self.queue_name), title);
        // A stray click beside the dialog must not throw the answers away.
        screen.target(over, Target::Button(Action::Nothing));
        let width = usize::from(inner.width);
        let introduction = self.introduction(cx, width);
        screen.lines(inner, &introduction);

        let used = (introduction.len() as u16).min(inner.height / 2);
        let body = Rect { y: inner.y + used, height: inner.height - used, ..inner };
        let name_width = rows.iter().map(|row| row.name.width() + 2).max().unwrap_or(0).min(width * 2 / 5);
        let window = self.cursor.window(rows.len(), body.height.into());
        for (line, index) in window.clone().enumerate() {
            let mut pen = screen.pen(body, line);
            pen.row_button(Action::Click(index)).left(&rows[index].name, name_width, theme.strong());
            self.draw_choices(&mut pen, theme, index);
            pen.skip(1).put(&rows[index].aside, theme.quiet());
            if self.step.kind == Kind::Severities && (index == 0 || index + 1 == rows.len()) {
                pen.skip(2).put(if index == 0 { "LEAST severe" } else { "MOST severe" }, theme.caution());
            }
            if index == self.cursor.at {
                screen.highlight(body, line);
            }
        }
        screen.scrollbar(body, window.start, body.height.into(), rows.len());
        screen.drawn.dialog_page = body.height.into();
    }

    /// The lines over the rows. The last is kept for the caveat, so that the rows hold still when it comes and goes.
    fn introduction(&self, cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
        let theme = cx.theme;
        let kind = self.step.kind;
        let caveat = self.step.caveat();
        let mut lines = Vec::new();
        if let Some(error) = self.failure
            && matches!(kind, Kind::Fields | Kind::Doubt(_))
        {
            lines.extend(wrapped(&format!("⚠ {error:#}"), width, theme.caution()));
        }
        let (_, help) = kind.title_and_help();
        lines.extend(wrapped(help, width, theme.quiet()));
        if kind == Kind::Fields {
            lines.extend(wrapped(&format!("The roles: {}.", kind.choices().join(", ")), width, theme.quiet()));
        }
        if kind == Kind::Fields && self.failure.is_none() && caveat.is_some() {
            let key = cx.key(Action::Likeliest);
            let other_way = format!("If nobody has judged these yet, {key} reads them likeliest first.");
            lines.extend(wrapped(&other_way, width, theme.accent()));
        }
        lines.push(Span::styled(caveat.unwrap_or_default(), theme.caution()).into());
        lines
    }

    /// A field shows only its own role, since there are many roles. Any other row shows each choice as a button.
    fn draw_choices(&self, pen: &mut Pen, theme: Theme, index: usize) {
        let kind = self.step.kind;
        let choices = kind.choices();
        let chosen = self.step.rows[index].choice;
        let is_current = index == self.cursor.at;
        if kind == Kind::Fields {
            let role = chosen.map_or(if is_current { "no role" } else { "·" }, |choice| choices[choice]);
            let text = if is_current { format!("‹ {role} ›") } else { format!("  {role}") };
            pen.left(&text, 16, theme.accent());
            return;
        }
        for (choice, word) in choices.iter().enumerate() {
            let (mark, style) = match kind {
                Kind::Severities if is_current => ("", theme.accent()),
                Kind::Severities => ("", theme.border()),
                _ if chosen == Some(choice) => ("◉ ", theme.accent()),
                _ => ("○ ", theme.quiet()),
            };
            pen.button(&format!("{mark}{word}"), style, Action::Choose(index, choice)).skip(2);
        }
    }
}
