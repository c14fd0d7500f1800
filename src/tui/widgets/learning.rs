//! The line about learning: the offer of it, its progress, and then which items are shown.

use cutline_app::state::{Content, LoadProgress};
use cutline_core::policy::Cut;
use cutline_core::queue::Role;
use cutline_engine::explain::format::{count, counted};
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;

use crate::action::Action;
use crate::panel::Panel;

use crate::component::DrawContext;
use crate::screen::{Screen, Target};
use crate::text::meter;
use crate::words::has_labels;

const METER: usize = 24;

/// What the line has to say.
enum Notice<'a> {
    /// The share of the fitting that is done.
    Fitting(f64),
    /// Only items that the model has not seen are shown. Holds the number of labels behind the model.
    OnlyUnseen(u64),
    /// An offer to learn, with the field that looks like the truth when the queue has no labels yet.
    Learn(Option<&'a str>),
    /// An offer to take this field as the truth.
    TakeTruth(&'a str),
}

/// What the line says now. `None` takes the line away.
fn notice<'a>(cx: &DrawContext<'a>) -> Option<Notice<'a>> {
    let state = cx.state;
    let evaluation = cx.evaluation;
    if let Some(share) = state.loading().learning() {
        return Some(Notice::Fitting(share));
    }
    if let Some(labels) = evaluation.labels_set_aside() {
        return Some(Notice::OnlyUnseen(labels));
    }
    let is_serving = state.serving().served().is_some();
    if is_serving || !state.may_show(Content::Conclusions) || state.loading().progress() != LoadProgress::Done {
        return None;
    }
    // A first review brings no offer: the line would push the list down under the reviewer.
    let came_labelled = evaluation.queue.roles.contains_key(&Role::Truth) && has_labels(evaluation);
    let likely = evaluation.likely_truths.first().filter(|_| !has_labels(evaluation)).map(String::as_str);
    match (evaluation.cut, likely) {
        (Cut::Nothing, _) if came_labelled || likely.is_some() => Some(Notice::Learn(likely)),
        (_, likely) => likely.map(Notice::TakeTruth),
    }
}

pub(crate) fn height(cx: &DrawContext) -> u16 {
    notice(cx).is_some().into()
}

pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let Some(notice) = notice(cx) else { return };
    let theme = cx.theme;
    let mut pen = screen.pen(area.inner(Margin::new(1, 0)), 0);

    let (wordings, action) = match notice {
        Notice::Fitting(share) => {
            let done = meter(share, METER);
            pen.put("Learning a score ", theme.text()).put(&done, theme.accent());
            pen.put(&"─".repeat(METER - done.chars().count()), theme.border());
            pen.put(&format!(" {:.0}%", share * 100.0), theme.text());
            return;
        }
        Notice::OnlyUnseen(labels) => {
            let labels = counted(labels, "label");
            let shown = count(cx.evaluation.queue.len() as u64);
            let short = format!("Learned from {labels}. Shown: the {shown} {} that it has not seen.", cx.terms.items);
            let long = format!("{short} {} learns again or drops the model.", cx.key(Action::Learn));
            let wordings = [vec![Span::styled(long, theme.quiet())], vec![Span::styled(short, theme.quiet())]];
            (wordings, Action::Show(Panel::Model))
        }
        Notice::Learn(likely) => {
            let short = match likely {
                Some(field) => format!("learns a score from {field}, which looks like the truth"),
                None => "learns a score from this queue's labels".to_owned(),
            };
            let long = format!("{short}. Without a score, nothing can be closed.");
            ([offer(cx, Action::Learn, long), offer(cx, Action::Learn, short)], Action::Learn)
        }
        Notice::TakeTruth(field) => {
            let short = format!("takes {field} as the truth");
            let long = format!("{short}: its values look like labels, and nothing is measured without one.");
            ([offer(cx, Action::TakeTruth, long), offer(cx, Action::TakeTruth, short)], Action::TakeTruth)
        }
    };
    pen.first_fitting(wordings).target(0, Target::Button(action));
}

/// An action's key as a button, and then what the key does.
fn offer(cx: &DrawContext, action: Action, text: String) -> Vec<Span<'static>> {
    let key = Span::raw(cx.key(action).to_owned());
    vec![key, Span::raw(" "), Span::raw(text)]
}
