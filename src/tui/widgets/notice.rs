//! The one line under the header. It asks a question if there is one, and else shows the most serious unread warning.

use cutline_core::queue::{Role, Warning, WarningKind};
use cutline_engine::explain::format::counted;
use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::DrawContext;
use crate::panel::Panel;
use crate::question::Question;
use crate::remedies::warning_in_words;
use crate::screen::{Pen, Screen};
use crate::words::warnings;

/// What the line has to say.
pub(crate) enum Notice<'a> {
    Question(Question),
    /// The most serious warning, and the number of warnings.
    Warning(&'a Warning, usize),
}

impl<'a> Notice<'a> {
    /// `None` takes the line away. A demo's warnings are part of its story, and wait behind their key.
    pub(crate) fn of(cx: &DrawContext<'a>) -> Option<Notice<'a>> {
        if let Some(question) = Question::standing(cx.state, cx.ui) {
            return Some(Notice::Question(question));
        }
        let warnings = warnings(cx.state);
        let is_unread = warnings.len() > cx.ui.warnings_read && !cx.evaluation.queue.is_empty() && !cx.is_demo;
        let first = warnings.iter().find(|warning| is_unread && deserves_the_line(warning, cx.panel))?;
        Some(Notice::Warning(first, warnings.len()))
    }

    pub(crate) fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let mut pen = screen.pen(area, 0);
        pen.row_button(Action::Warnings).at(1);
        match self {
            Notice::Question(question) => write_question(&mut pen, cx, question),
            Notice::Warning(first, all) => write_warning(&mut pen, cx, first, *all),
        }
    }
}

/// A doubt is asked and never told. A shift needs no line about what only the figures or a second export bring.
fn deserves_the_line(warning: &Warning, panel: Panel) -> bool {
    use WarningKind::{FieldsLeftOut, RoleLost, StrayDates, UnknownDays, UnmatchedReviews, Zoneless};
    let is_about_figures =
        matches!(warning.kind, UnmatchedReviews | UnknownDays | StrayDates | Zoneless | RoleLost(Role::Truth));
    // The Live view is about the store, and tells of a stop itself.
    let is_out_of_place = is_about_figures && panel == Panel::Work || panel == Panel::Live;
    warning.kind.doubt().is_none() && warning.kind != FieldsLeftOut && !is_out_of_place
}

fn write_question(pen: &mut Pen, cx: &DrawContext, question: &Question) {
    let theme = cx.theme;
    let yes = format!("{} yes", cx.key(Action::Answer(true)));
    let no = format!("{} no", cx.key(Action::Answer(false)));
    let room = pen.room().saturating_sub(yes.width() + no.width() + 5);
    pen.left(&question.text, question.text.width().min(room), theme.strong()).skip(2);
    pen.button(&yes, theme.text(), Action::Answer(true)).skip(2);
    pen.button(&no, theme.text(), Action::Answer(false)).skip(3);
    let first_sentence = question.why.split_inclusive(". ").next().unwrap_or_default().trim_end();
    let reasons = [question.why.as_str(), first_sentence, ""];
    pen.first_fitting(reasons.map(|why| vec![Span::styled(why, theme.quiet())]));
}

fn write_warning(pen: &mut Pen, cx: &DrawContext, first: &Warning, all: usize) {
    let more = format!("{} {}", cx.key(Action::Warnings), counted(all as u64, "warning"));
    let room = pen.room().saturating_sub(more.width() + 3);
    let text = format!("⚠ {}", warning_in_words(first, cx.evaluation, &|action| cx.key(action)));
    pen.left(&text, room, cx.theme.caution()).skip(2).put(&more, cx.theme.quiet());
}
