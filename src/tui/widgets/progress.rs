//! Progress through a backlog: real items found against items read, what is left, and whether it is safe to stop.

use cutline_app::state::{Content, Ranking, Served};
use cutline_core::policy::stopping::{Outlook, StopReason};
use cutline_core::queue::Role;
use cutline_engine::explain::backlog as words;
use cutline_engine::explain::format::{count, percent};
use cutline_score::CountedWords;
use cutline_score::backlog::Basis;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::reading::joined;
use super::{curve, plan};
use crate::action::Action;
use crate::component::DrawContext;
use crate::list::Item;
use crate::panel::Panel;
use crate::screen::{Screen, Target};
use crate::text::{labelled, wrapped};

/// The panel needs this many lines.
pub(crate) const PANEL: u16 = 16;
/// How many of an item's words are named as bringing it forward.
const TELLING_WORDS: usize = 6;
/// Stands in for the progress until the first ranking has come.
const STARTING: &str = "Reading the words of every item, once…";

fn number(items: usize) -> String {
    count(items as u64)
}

/// Such as `12 real in 80 read of 2,000`.
fn tally(cx: &DrawContext, Outlook { progress, .. }: &Outlook) -> Vec<Span<'static>> {
    vec![
        Span::styled(format!("{} {}", number(progress.found), cx.terms.real), cx.theme.real().bold()),
        Span::raw(format!(" in {} read", number(progress.read()))),
        Span::styled(format!(" of {}", number(progress.items)), cx.theme.quiet()),
    ]
}

/// Whether it is safe to stop, with its mark and its style.
fn headline(cx: &DrawContext, outlook: &Outlook) -> (String, Style) {
    let (mark, style) = if outlook.stop.is_some() { ("✓", cx.theme.good()) } else { ("○", cx.theme.caution()) };
    (format!("{mark} {}", words::headline(outlook)), style.bold())
}

/// Draws the lines about what is served, or could be, at the top of `area`, and returns the rest of it.
pub(crate) fn draw_above(screen: &mut Screen, cx: &DrawContext, area: Rect) -> Rect {
    let state = cx.state;
    let evaluation = cx.evaluation;
    // A first review does not take the line away, which would move the list under the reviewer.
    let has_no_label = evaluation.index.counts(cx.setting()).labelled() == 0;
    let is_backlog =
        evaluation.likely_truths.is_empty() && (has_no_label || !evaluation.queue.roles.contains_key(&Role::Truth));
    let may_start =
        state.may_show(Content::Conclusions) && !state.loading().is_partial() && !evaluation.queue.is_empty();
    let (height, draw): (u16, fn(&mut Screen, &DrawContext, Rect)) = match state.serving().served() {
        Some(Served::Likeliest { .. }) => (2, strip),
        Some(Served::Plan { .. }) => (2, plan::strip),
        None if is_backlog && may_start && evaluation.queue.outline.entities.is_empty() && cx.panel == Panel::Work => {
            (1, invitation)
        }
        None => return area,
    };
    let [lines, rest] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    draw(screen, cx, lines.inner(Margin::new(1, 0)));
    rest
}

/// Two lines, for a screen that has no room for the panel.
fn strip(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let terms = cx.terms;
    let Some(ranking @ Ranking { outlook, order, .. }) = cx.state.serving().ranking() else {
        screen.pen(area, 0).put(STARTING, theme.quiet());
        return;
    };
    screen.target(area, Target::Button(Action::Progress));
    let left = match outlook.likely_left {
        _ if outlook.progress.unread() == 0 => String::new(),
        _ if outlook.stop.is_some() => format!("at most {} left", number(outlook.most_left)),
        Some(likely) => format!("a guess: {} left", number(likely)),
        None => String::new(),
    };
    let mut pen = screen.pen(area, 0);
    pen.line(&tally(cx, outlook).into()).skip(2);
    let width = pen.room().saturating_sub(left.len().max(18) + 2).min(60);
    pen.line(&curve::spark(ranking, width, theme)).skip(2).put(&left, theme.quiet());

    let more = number(outlook.reads_to_stop);
    let ((headline, style), grounds) = match (outlook.stop, &order.basis) {
        (Some(StopReason::AllRead), _) => (headline(cx, outlook), String::new()),
        (Some(_), _) => {
            let found = percent(1.0 - outlook.max_miss);
            (headline(cx, outlook), format!(": {found} found, if the order is no worse than random"))
        }
        (None, Basis::Model { .. }) => {
            (headline(cx, outlook), format!(": it takes {more} more {} in a row", terms.benign))
        }
        (None, first) => ((String::new(), theme.text()), words::basis(first, terms)),
    };
    let key =
        [Span::styled(format!("  {}", cx.key(Action::Progress)), theme.accent()), Span::styled(" why", theme.quiet())];
    let said = vec![Span::styled(headline, style), Span::raw(grounds)];
    screen.pen(area, 1).first_fitting([[&said[..], &key].concat(), said]);
}

/// The panel under the list, with the curve and the verdict on stopping.
pub(crate) fn panel(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let inner = screen.panel(area, "Progress", "");
    screen.target(area, Target::Button(Action::Progress));
    let Some(ranking @ Ranking { outlook, order, .. }) = cx.state.serving().ranking() else {
        return screen.message(inner, STARTING);
    };
    let theme = cx.theme;
    let width = usize::from(inner.width);
    let (headline, style) = headline(cx, outlook);
    let assumption = outlook.stop.filter(|&stop| stop == StopReason::TargetReached).map(|_| words::ASSUMPTION_IN_SHORT);
    let verdict = format!("{} {}", words::verdict(outlook, cx.terms), assumption.unwrap_or_default());
    let left = words::left(outlook, cx.terms).unwrap_or_default();
    let lines = [
        vec![tally(cx, outlook).into()],
        curve::plot(ranking, width, usize::from(inner.height.saturating_sub(9)), theme),
        vec![Span::styled(headline, style).into()],
        wrapped(&verdict, width, theme.text()),
        wrapped(&left, width, theme.quiet()),
        wrapped(&words::basis(&order.basis, cx.terms), width, theme.quiet()),
    ];
    screen.lines(inner, &lines.concat());
    let more = format!(" {} shows more ", cx.key(Action::Progress));
    let mut pen = screen.pen(area, usize::from(area.height).saturating_sub(1));
    pen.at(usize::from(area.width).saturating_sub(more.width() + 2)).put(&more, theme.quiet());
}

/// The page about progress, with the caveats and the method.
pub(crate) fn in_full(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let terms = cx.terms;
    let Some(ranking @ Ranking { outlook, order, fields, .. }) = cx.state.serving().ranking() else {
        return wrapped(STARTING, width, theme.quiet());
    };

    let (headline, style) = headline(cx, outlook);
    let mut caveats = words::caveats(&outlook.progress, terms);
    if order.blanks > 0 {
        caveats.push(format!("The order knows nothing of {} unread, which have no text.", number(order.blanks)));
    }
    let report = cx.key(Action::SaveReport);
    let target = cx.key(Action::EditTarget);
    let edited = if cx.evaluation.goals.max_miss_edited { " It has been edited, and the record says so." } else { "" };
    let method = format!("{} {} It reads {}.", words::ASSUMPTION, words::basis(&order.basis, terms), fields.join(", "));
    let advice = format!("{report} writes the record of what was read. {target} edits the target.{edited}");

    let mut chart = vec![tally(cx, outlook).into()];
    chart.extend(curve::plot(ranking, width, 5, theme));
    let mut verdict = wrapped(&headline, width, style);
    verdict.extend(wrapped(&words::verdict(outlook, terms), width, theme.text()));
    verdict.extend(wrapped(&words::left(outlook, terms).unwrap_or_default(), width, theme.text()));
    for caveat in &caveats {
        verdict.extend(labelled(Span::styled("⚠", theme.caution()), 2, caveat, width, theme.text()));
    }
    let mut ending = wrapped(&method, width, theme.quiet());
    ending.extend(wrapped(&advice, width, theme.accent()));
    joined(vec![chart, verdict, ending])
}

/// One line for a queue that came with no labels.
fn invitation(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let key = Span::raw(cx.key(Action::Likeliest));
    let long = vec![key.clone(), Span::raw(" puts the likeliest first, learns as you review, and says when to stop")];
    let short = vec![key, Span::raw(" puts the likeliest first")];
    screen.pen(area, 0).row_button(Action::Likeliest).first_fitting([long, short]);
}

/// The words that do most to bring an unread item forward.
pub(crate) fn telling_words(cx: &DrawContext, row: u32, item: &Item) -> Option<CountedWords> {
    let Ranking { order, fields, .. } =
        cx.state.serving().ranking().filter(|_| cx.state.reviews().judgement(row).is_none())?;
    let points =
        order.telling_terms(row as usize, fields.iter().filter_map(|field| item.reading.field(field)), TELLING_WORDS);
    (!points.is_empty()).then(|| CountedWords { fields: fields.clone(), points })
}

/// A line that names the telling words of an unread item, when it has any.
pub(crate) fn why(cx: &DrawContext, row: u32, item: &Item) -> Vec<Line<'static>> {
    let Some(CountedWords { points, .. }) = telling_words(cx, row, item) else { return Vec::new() };
    let terms: Vec<&str> = points.iter().map(|(term, _)| term.as_str()).collect();
    let terms = Span::styled(terms.join(" · "), cx.theme.real());
    vec![vec![Span::styled("raised by ", cx.theme.quiet()), terms].into()]
}
