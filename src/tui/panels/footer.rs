//! The bottom line: a message, or the keys that work here.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::policy::{Cut, Outcome};
use crate::store::Judgement;
use crate::tui::action::Way::{Down, Up};
use crate::tui::action::{Action, Motion, Question, View};
use crate::tui::app::App;
use crate::tui::screen::{Screen, Target};

/// Actions whose keys are shown together, and a word for them.
pub type Hint = (Vec<Action>, &'static str);

pub const SCROLL: [Action; 2] = [Action::Move(Motion::Line(-1)), Action::Move(Motion::Line(1))];

fn hints(app: &App) -> Vec<Hint> {
    let one = |action: Action, word| (vec![action], word);
    let ask = |question: Question, word| one(Action::Ask(question), word);
    let bar = (vec![Action::Bar(Down), Action::Bar(Up)], "bar");
    let floor = (vec![Action::Floor(Down), Action::Floor(Up)], "floor");
    let review = [(Judgement::Real, "real"), (Judgement::Benign, "benign"), (Judgement::Unsure, "unsure")]
        .map(|(call, word)| one(Action::Review(call), word));
    let tour = (app.preferences.demo && app.can_tour()).then(|| one(Action::Tour, "tour"));
    let back = app.list.query.widened().is_some().then(|| one(Action::Back, "back"));
    let tuning = [bar.clone(), floor.clone(), one(Action::OpenCell(Outcome::Missed), "missed")];
    let signing = [
        one(Action::BestBar, "best bar"),
        one(Action::Pin, "pin"),
        ask(Question::SavePolicy, "save"),
        ask(Question::SaveReport, "report"),
    ];
    match app.view {
        View::Queue if !app.list.selected.is_empty() => {
            [&review[..], &[ask(Question::Note, "note"), one(Action::SelectAll, "all"), one(Action::Back, "unselect")]]
                .concat()
        }
        View::Queue if app.is_reviewing() || app.evaluation.cut == Cut::Nothing => {
            let working = [
                one(Action::Undo, "undo"),
                one(Action::Open, "expand"),
                one(Action::UnreviewedOnly, "unreviewed"),
                ask(Question::Note, "note"),
            ];
            let more = [
                one(Action::Detail, "detail"),
                one(Action::Select, "select"),
                one(Action::ChooseField, "fold"),
                ask(Question::Filter, "filter"),
            ];
            [&review[..], &Vec::from_iter(back), &working, &more, &tuning].concat()
        }
        View::Queue => {
            let reading = [
                one(Action::Open, "expand"),
                (review.iter().take(2).flat_map(|hint| hint.0.clone()).collect(), "review"),
            ];
            let more = [
                ask(Question::Search, "search"),
                ask(Question::Filter, "filter"),
                one(Action::NextSort, "sort"),
                one(Action::Detail, "detail"),
            ];
            [&Vec::from_iter(back.or(tour))[..], &tuning, &reading, &signing[..1], &more, &signing[1..]].concat()
        }
        View::TradeOff | View::Trust => {
            [&[bar, floor][..], &signing, &[ask(Question::Target, "target"), ask(Question::Budget, "budget")]].concat()
        }
        View::Slices => vec![
            one(Action::ChooseField, "field"),
            one(Action::NextSort, "sort"),
            one(Action::Open, "items"),
            bar,
            floor,
        ],
        View::Audit => {
            let looking = [
                ask(Question::AuditSearch, "search"),
                one(Action::NextAuditList, ["sample", "reviews", "closures"][app.audit.list as usize]),
                one(Action::Open, "open"),
                one(Action::Reopen, "reopen"),
            ];
            [&looking[..], &review[..2], &[one(Action::Apply, "apply"), ask(Question::Export, "export")]].concat()
        }
        View::Model if app.evaluation.model.is_none() => vec![bar, floor],
        View::Model => vec![
            (SCROLL.into(), "choose"),
            (vec![Action::Adjust(Down), Action::Adjust(Up)], "change"),
            one(Action::ResetModel, "reset"),
            ask(Question::SaveModel, "save"),
            floor,
        ],
    }
}

pub fn draw(screen: &mut Screen, app: &App, area: Rect) {
    let always = [(vec![Action::Help], "help"), (vec![Action::Quit], "quit")];
    let (hints, kept) = app.dialog_hints().map_or_else(|| (hints(app), &always[..]), |hints| (hints, &[]));
    let keys = |(actions, _): &Hint| {
        let keys: Vec<&str> =
            actions.iter().map(|&action| if action == Action::Confirm { "y" } else { app.key(action) }).collect();
        keys.join(if keys.iter().all(|key| !key.is_ascii()) { "" } else { " " })
    };
    let gap = if area.width >= 110 { 3 } else { 2 };
    let size = |hint: &Hint| keys(hint).width() + 1 + hint.1.width() + gap;
    let mut room = (usize::from(area.width) + gap).saturating_sub(1 + kept.iter().map(size).sum::<usize>());
    let fitting = hints.iter().take_while(|hint| room.checked_sub(size(hint)).inspect(|rest| room = *rest).is_some());
    let mut pen = screen.pen(area, 0);
    pen.skip(1);
    for hint in fitting.chain(kept) {
        let (from, action) = (pen.column(), if let [only] = hint.0[..] { only } else { Action::Nothing });
        pen.put(&keys(hint), app.theme.accent())
            .skip(1)
            .put(hint.1, app.theme.quiet())
            .target(from, Target::Button(action))
            .skip(gap);
    }
}
