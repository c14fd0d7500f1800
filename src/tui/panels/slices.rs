//! The slices view: the matrix for each value of a field.

use std::cmp::Reverse;
use std::sync::Arc;

use ratatui::layout::Rect;

use crate::explain::format::{count, counted};
use crate::policy::{self, Outcome, Slice};
use crate::queue::FieldColumn;
use crate::tui::action::{Action, Motion, View, Way};
use crate::tui::app::App;
use crate::tui::cursor::Cursor;
use crate::tui::jobs::Lane;
use crate::tui::list::{Query, SliceScope, Sort};
use crate::tui::screen::{Screen, Target};
use crate::tui::text::meter;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SliceSort {
    #[default]
    Missed,
    Noise,
    Items,
    Value,
}

const SORTS: [SliceSort; 4] = [SliceSort::Missed, SliceSort::Noise, SliceSort::Items, SliceSort::Value];

#[derive(Default)]
pub struct Slices {
    pub field: Option<String>,
    pub cursor: Cursor,
    sort: SliceSort,
    /// Kept while a slider moves, since reading them takes a pass over the source.
    pub keys: Option<Arc<FieldColumn>>,
    rows: Option<Vec<Slice>>,
    /// The most noise and the most misses in one slice.
    peaks: [u64; 2],
}

impl App {
    pub fn slice_by(&mut self, field: String) {
        self.slices = Slices { field: Some(field), sort: self.slices.sort, ..Slices::default() };
        self.refresh_slices();
    }

    pub fn refresh_slices(&mut self) {
        if self.view != View::Slices || self.preferences.blind {
            return;
        }
        self.slices.field = self.slices.field.take().or_else(|| self.field_choices().into_iter().next());
        let Some(field) = self.slices.field.clone() else { return };
        let (evaluation, sort, asked) = (self.evaluation.clone(), self.slices.sort, field.clone());
        let keys = self.slices.keys.clone().filter(|keys| field != "truth" && keys.len() == evaluation.queue.len());
        let count = move || {
            let keys = keys.map_or_else(|| evaluation.keys(&field).map(Arc::new), Ok)?;
            let mut rows = policy::slices(&evaluation.queue, evaluation.cut, evaluation.setting, &keys);
            let [missed, noise] =
                [Outcome::Missed, Outcome::Noise].map(|cell| move |slice: &Slice| slice.counts.of(cell));
            match sort {
                SliceSort::Missed => rows.sort_by_key(|slice| Reverse((missed(slice), noise(slice)))),
                SliceSort::Noise => rows.sort_by_key(|slice| Reverse(noise(slice))),
                SliceSort::Items => rows.sort_by_key(|slice| Reverse(slice.counts.total())),
                SliceSort::Value if field == "severity" || field == "weekday" => {}
                SliceSort::Value => rows.sort_by(|a, b| a.value.cmp(&b.value)),
            }
            let peaks = [noise, missed].map(|cell| rows.iter().map(cell).max().unwrap_or(0));
            Ok((keys, rows, peaks))
        };
        self.start(Lane::Slices, count, move |app, (keys, rows, peaks)| {
            let slices = &mut app.slices;
            if slices.field == Some(asked) {
                slices.cursor.go(Motion::Line(0), rows.len(), 1);
                (slices.keys, slices.rows, slices.peaks) = (Some(keys), Some(rows), peaks);
            }
        });
    }

    pub fn sort_slices(&mut self, sort: Option<SliceSort>) {
        self.slices.sort = sort.or(Way::Up.cycle(&SORTS, &self.slices.sort)).unwrap_or_default();
        self.slices.cursor = Cursor::default();
        self.refresh_slices();
    }

    pub fn move_in_slices(&mut self, motion: Motion) {
        self.slices.cursor.go(motion, self.slices.rows.as_ref().map_or(0, Vec::len), self.drawn.page);
    }

    pub fn open_slice(&mut self) {
        let Slices { field: Some(field), rows: Some(rows), cursor, .. } = &self.slices else { return };
        let Some(slice) = rows.get(cursor.at) else { return };
        let slice = Some(SliceScope { field: field.clone(), value: slice.value.clone() });
        // What went wrong in the slice comes first.
        self.change_query(|query| *query = Query { slice, sort: Sort::Outcome, ..Query::default() });
    }
}

pub fn draw(screen: &mut Screen, app: &App, area: Rect) {
    let (slices, theme) = (&app.slices, app.theme);
    if app.preferences.blind {
        let inner = screen.panel(area, "Slices", "");
        return screen
            .message(inner, "A slice of a few items would give their truth away, so a blind review has none.");
    }
    let field = slices.field.as_deref().unwrap_or("field");
    let how_many = slices.rows.as_ref().map_or("…".to_owned(), |rows| counted(rows.len() as u64, "value"));
    let inner = screen.panel(area, &format!("Slices by {field}"), &format!("{how_many} · slices get no certificate"));
    screen.target(Rect { height: 1, ..area }, Target::Button(Action::ChooseField));
    let Some(rows) = slices.rows.as_ref().filter(|rows| !rows.is_empty()) else {
        return screen
            .message(inner, if app.evaluation.queue.is_empty() { "The queue has no items." } else { "Counting…" });
    };
    let total = app.evaluation.index.counts(app.setting());
    let size = count(total.total()).len().max(7) + 1;
    let cells =
        [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed, Outcome::Escalated, Outcome::Closed];
    let cells = &cells[if total.labelled() > 0 { 0 } else { 4 }..if total.unlabelled() > 0 { 6 } else { 4 }];
    let size = if cells.contains(&Outcome::Escalated) { size.max(10) } else { size };
    let spare = usize::from(inner.width).saturating_sub(size * (cells.len() + 1));
    let bar = if total.labelled() > 0 { (spare.saturating_sub(22) / 3).min(30) } else { 0 };
    let name = (spare - 2 * bar).min(48);
    let peak = |cell: Outcome| {
        [Outcome::Noise, Outcome::Missed].iter().position(|&other| other == cell).map(|index| slices.peaks[index])
    };
    let heading =
        |sort: Option<SliceSort>| if sort == Some(slices.sort) { theme.accent().underlined() } else { theme.quiet() };
    let mut pen = screen.pen(inner, 0);
    pen.left(field, name, heading(Some(SliceSort::Value)))
        .target(0, Target::Button(Action::SortSlices(SliceSort::Value)));
    pen.right("items", size, heading(Some(SliceSort::Items)))
        .target(name, Target::Button(Action::SortSlices(SliceSort::Items)));
    for &cell in cells {
        let sort = peak(cell).map(|_| if cell == Outcome::Noise { SliceSort::Noise } else { SliceSort::Missed });
        let from = pen.column();
        pen.right(&app.outcome_name(cell).to_lowercase(), size, heading(sort));
        pen.target(from, Target::Button(sort.map_or(Action::Nothing, Action::SortSlices))).skip(if sort.is_some() {
            bar
        } else {
            0
        });
    }
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = slices.cursor.window(rows.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        let Slice { value, counts } = &rows[index];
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
    (screen.drawn.top, screen.drawn.page) = (window.start, body.height.into());
}
