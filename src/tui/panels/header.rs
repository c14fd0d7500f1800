//! The top line: what is open, what is wrong with it, and the views.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::explain::format::{count, counted};
use crate::policy::Outcome;
use crate::tui::action::{Action, View};
use crate::tui::app::App;
use crate::tui::screen::{Screen, Target};

pub fn draw(screen: &mut Screen, app: &App, area: Rect) {
    let (theme, evaluation, width) = (app.theme, &app.evaluation, usize::from(area.width));
    let gap = if width >= 120 { 3 } else { 1 };
    let tab =
        |view: View| (app.key(Action::Show(view)), if width >= 76 || view == app.view { view.name() } else { "" });
    let tabs_width: usize =
        View::ALL.into_iter().map(tab).map(|(key, name)| key.width() + 1 + name.width() + gap).sum();
    let start = width.saturating_sub(tabs_width);
    let mut pen = screen.pen(area, 0);
    pen.at(start);
    for view in View::ALL {
        let (from, (key, name)) = (pen.column(), tab(view));
        let style = if view == app.view { theme.accent().bold().underlined() } else { theme.quiet() };
        pen.put(key, theme.accent())
            .skip(1)
            .put(name, style)
            .target(from, Target::Button(Action::Show(view)))
            .skip(gap);
    }

    let mut pen = screen.pen(Rect { width: start.saturating_sub(gap) as u16, ..area }, 0);
    if width >= 100 {
        pen.put(" cutline ", theme.accent().bold().reversed());
    }
    pen.skip(1);
    if let Some(progress) = app.loading.progress() {
        pen.put(&progress, theme.caution()).skip(2);
    }
    let counts = evaluation.index.counts(app.setting());
    let facts = [
        Some(format!("{} {}", count(counts.total()), evaluation.words.items)).filter(|_| counts.total() != 1),
        evaluation.index.days(&evaluation.goals).map(|days| counted(days.into(), "day")),
        evaluation.model.as_ref().map(|model| format!("{} model", model.card.name)),
        app.preferences.blind.then(|| "blind".to_owned()),
    ];
    pen.put(&evaluation.request.title(), theme.strong());
    let excluded = format!(" · {} excluded", count(counts.of(Outcome::Excluded)));
    if counts.of(Outcome::Excluded) > 0 && excluded.width() <= pen.room() {
        pen.button(&excluded, theme.text(), Action::OpenCell(Outcome::Excluded));
    }
    for fact in facts.into_iter().flatten().map(|fact| format!(" · {fact}")) {
        if fact.width() <= pen.room() {
            pen.put(&fact, theme.quiet());
        }
    }
}

/// Lines for what must not go unseen: the warnings, and when mail is scored as of.
pub fn notices(app: &App) -> Vec<(String, Action)> {
    let (evaluation, warnings) = (&app.evaluation, app.warnings());
    let unreadable =
        (evaluation.index.unreadable > 0).then(|| format!("{} unreadable · ", count(evaluation.index.unreadable)));
    let warning = warnings.first().filter(|_| !evaluation.queue.is_empty()).map(|first| {
        let all = format!("{} shows {}", app.key(Action::Warnings), counted(warnings.len() as u64, "warning"));
        (format!("⚠ {}{all}: {first}", unreadable.unwrap_or_default()), Action::Warnings)
    });
    let has_labels = evaluation.index.counts(app.setting()).labelled() > 0;
    let present = (app.model_gives_severity() && has_labels).then(|| {
        let moments = ["now", "its arrival"];
        let [this, other] = [evaluation.context.at_arrival, !evaluation.context.at_arrival]
            .map(|at_arrival| moments[usize::from(at_arrival)]);
        (
            format!("Each message is scored as of {this}; {} switches to {other}.", app.key(Action::SwitchPresent)),
            Action::SwitchPresent,
        )
    });
    warning.into_iter().chain(present).collect()
}
