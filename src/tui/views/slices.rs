//! The slices view: the matrix for each value of a field.

use std::cmp::Reverse;
use std::sync::Arc;

use cutline_app::state::{Content, Derived, Event, Lane, Revision, Topic};
use cutline_core::policy::{self, Outcome, Slice};
use cutline_core::queue::FieldColumn;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{count, counted};
use eyre::Result;
use ratatui::layout::Rect;

use crate::action::Action;
use crate::actions::exceptions;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::{Cursor, Motion, Way};
use crate::dialogs::Picker;
use crate::list::{Query, SliceScope, Sort};
use crate::screen::{Screen, Target};
use crate::text::meter;
use crate::widgets::footer::{self, hint};
use crate::words::{field_choices, outcome_name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum SliceSort {
    #[default]
    Missed,
    Noise,
    Items,
    Value,
}

const SORTS: [SliceSort; 4] = [SliceSort::Missed, SliceSort::Noise, SliceSort::Items, SliceSort::Value];

pub(crate) struct Slices {
    field: Option<String>,
    cursor: Cursor,
    sort: SliceSort,
    counted: Derived<(String, SliceSort), Counted>,
}

struct Counted {
    /// Kept while a slider moves, since reading them takes a pass over the source.
    keys: (Revision, Arc<FieldColumn>),
    rows: Vec<Slice>,
    /// The most noise and the most misses in one slice.
    peaks: [u64; 2],
}

impl Default for Slices {
    fn default() -> Slices {
        let counted = Derived::new("slices", Lane::Newest);
        Slices { field: None, cursor: Cursor::default(), sort: SliceSort::default(), counted }
    }
}

impl Slices {
    fn rows(&self) -> Option<&Vec<Slice>> {
        self.counted.get().map(|counted| &counted.rows)
    }

    fn current(&self) -> Option<SliceScope> {
        Some(SliceScope { field: self.field.clone()?, value: self.rows()?.get(self.cursor.at)?.value.clone() })
    }

    fn open(&self, cx: &mut Context) {
        let slice @ Some(_) = self.current() else { return };
        // What went wrong in the slice comes first.
        cx.change_query(|query| *query = Query { slice, sort: Sort::Outcome, ..Query::default() });
    }
}

impl View for Slices {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let len = self.rows().map_or(0, Vec::len);
        match action {
            Action::Move(motion) => self.cursor.go(motion, len, cx.drawn.page),
            Action::Click(index) if index != self.cursor.at => self.cursor.go(Motion::To(index), len, cx.drawn.page),
            Action::Click(_) | Action::Open => self.open(cx),
            Action::AddException => self.current().iter().for_each(|slice| exceptions::of_slice(slice, cx)),
            Action::NextSort => {
                (self.sort, self.cursor) = (Way::Up.cycle(&SORTS, &self.sort).unwrap_or_default(), Cursor::default())
            }
            Action::Heading(index) => {
                (self.sort, self.cursor) = (SORTS.get(index).copied().unwrap_or_default(), Cursor::default())
            }
            Action::ChooseField => {
                cx.open(Picker::new("Slice by", field_choices(cx.state), move |field, cx| cx.reply(action, field)))
            }
            Action::CrossField => {
                cx.open(Picker::new("And by", field_choices(cx.state), move |field, cx| cx.reply(action, field)))
            }
            _ => return false,
        }
        true
    }

    fn reply(&mut self, about: Action, field: String, _: &mut Context) {
        let earlier = self.field.take().filter(|_| about == Action::CrossField);
        let field = earlier.map_or(field.clone(), |earlier| format!("{earlier}, {field}"));
        self.field = Some(field);
        self.cursor = Cursor::default();
    }

    fn notice(&mut self, event: &Event, _: &mut Context) {
        if matches!(event, Event::RolesChanged) {
            *self = Slices::default();
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        self.field = self.field.take().or_else(|| field_choices(state).into_iter().next());
        let Some(field) = self.field.clone().filter(|_| state.may_show(Content::Conclusions)) else { return };
        let sort = self.sort;
        let revision =
            state.revision(if field.split(", ").any(|name| name == "truth") { Topic::Reviews } else { Topic::Scores });
        let is_same_field = self.counted.key().is_some_and(|(known, _)| *known == field);
        let keys = self.counted.get().map(|counted| counted.keys.clone());
        let keys = keys.filter(|(read_at, _)| is_same_field && *read_at == revision).map(|(_, keys)| keys);
        cx.derive(&mut self.counted, Topic::Setting, (field.clone(), sort), || {
            let evaluation = state.evaluation().clone();
            move || count_slices(&evaluation, &field, sort, revision, keys)
        });
        if let Some(len) = self.rows().map(Vec::len) {
            self.cursor.at = self.cursor.at.min(len.saturating_sub(1));
        }
    }

    fn scrolled_to(&mut self, top: usize) {
        self.cursor.top = top;
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        draw(screen, cx, self, area);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let own = vec![
            hint(Action::ChooseField, "field"),
            hint(Action::CrossField, "and by"),
            hint(Action::NextSort, "sort"),
            hint(Action::Open, "items"),
            hint(Action::AddException, "exception"),
        ];
        [own, footer::sliders(cx)].concat()
    }
}

fn count_slices(
    evaluation: &Evaluation,
    field: &str,
    sort: SliceSort,
    revision: Revision,
    keys: Option<Arc<FieldColumn>>,
) -> Result<Counted> {
    let keys = keys.map_or_else(|| evaluation.keys(field).map(Arc::new), Ok)?;
    let mut rows = policy::slices(&evaluation.queue, evaluation.cut, evaluation.setting, &keys);
    let [missed, noise] = [Outcome::Missed, Outcome::Noise].map(|cell| move |slice: &Slice| slice.counts.of(cell));
    match sort {
        SliceSort::Missed => rows.sort_by_key(|slice| Reverse((missed(slice), noise(slice), slice.counts.total()))),
        SliceSort::Noise => rows.sort_by_key(|slice| Reverse(noise(slice))),
        SliceSort::Items => rows.sort_by_key(|slice| Reverse(slice.counts.total())),
        SliceSort::Value if field == "severity" || field == "weekday" => {}
        SliceSort::Value => rows.sort_by(|a, b| a.value.cmp(&b.value)),
    }
    let peaks = [noise, missed].map(|cell| rows.iter().map(cell).max().unwrap_or(0));
    Ok(Counted { keys: (revision, keys), rows, peaks })
}

fn draw(screen: &mut Screen, cx: &DrawContext, slices: &Slices, area: Rect) {
    let theme = cx.theme;
    if !cx.state.may_show(Content::Conclusions) {
        let inner = screen.panel(area, "Slices", "");
        return screen
            .message(inner, "A slice of a few items would give their truth away, so a blind review has none.");
    }
    let field = slices.field.as_deref().unwrap_or("field");
    let how_many = slices.rows().map_or("…".to_owned(), |rows| counted(rows.len() as u64, "value"));
    let inner = screen.panel(area, &format!("Slices by {field}"), &format!("{how_many} · slices get no certificate"));
    screen.target(Rect { height: 1, ..area }, Target::Button(Action::ChooseField));
    let Some(Counted { rows, peaks, .. }) = slices.counted.get().filter(|counted| !counted.rows.is_empty()) else {
        return screen
            .message(inner, if cx.evaluation.queue.is_empty() { "The queue has no items." } else { "Counting…" });
    };
    let total = cx.evaluation.index.counts(cx.setting());
    let size = count(total.total()).len().max(7) + 1;
    let cells =
        [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed, Outcome::Escalated, Outcome::Closed];
    let cells = &cells[if total.labelled() > 0 { 0 } else { 4 }..if total.unlabelled() > 0 { 6 } else { 4 }];
    let size = if cells.contains(&Outcome::Escalated) { size.max(10) } else { size };
    let spare = usize::from(inner.width).saturating_sub(size * (cells.len() + 1));
    let bar = if total.labelled() > 0 { (spare.saturating_sub(22) / 3).min(30) } else { 0 };
    let name = (spare - 2 * bar).min(48);
    let peak = |cell: Outcome| {
        [Outcome::Noise, Outcome::Missed].iter().position(|&other| other == cell).map(|index| peaks[index])
    };
    let heading =
        |sort: Option<SliceSort>| if sort == Some(slices.sort) { theme.accent().underlined() } else { theme.quiet() };
    let mut pen = screen.pen(inner, 0);
    pen.left(field, name, heading(Some(SliceSort::Value)))
        .target(0, Target::Button(Action::Heading(SliceSort::Value as usize)));
    pen.right("items", size, heading(Some(SliceSort::Items)))
        .target(name, Target::Button(Action::Heading(SliceSort::Items as usize)));
    for &cell in cells {
        let sort = peak(cell).map(|_| if cell == Outcome::Noise { SliceSort::Noise } else { SliceSort::Missed });
        let from = pen.column();
        pen.right(&outcome_name(cx.evaluation, cell).to_lowercase(), size, heading(sort));
        pen.target(from, Target::Button(sort.map_or(Action::Nothing, |sort| Action::Heading(sort as usize))))
            .skip(if sort.is_some() { bar } else { 0 });
    }
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = slices.cursor.window(rows.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        let Slice { value, counts, .. } = &rows[index];
        let mut pen = screen.pen(body, line);
        pen.row_button(Action::Click(index)).left(if value.is_empty() { "(none)" } else { value }, name, theme.text());
        pen.right(&count(counts.total()), size, theme.text());
        for &cell in cells {
            pen.right(
                &count(counts.of(cell)),
                size,
                if counts.of(cell) == 0 { theme.border() } else { theme.outcome(cell) },
            );
            if let Some(peak) = peak(cell).filter(|_| bar > 0) {
                pen.skip(1).left(
                    &meter(counts.of(cell) as f64 / peak.max(1) as f64, bar - 1),
                    bar - 1,
                    theme.outcome(cell),
                );
            }
        }
        if index == slices.cursor.at {
            screen.highlight(body, line);
        }
    }
    screen.scrollbar(body, window.start, body.height.into(), rows.len());
    screen.drawn.top = window.start;
    screen.drawn.page = body.height.into();
}
