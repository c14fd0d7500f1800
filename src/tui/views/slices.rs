//! The slices view: the matrix for each value of a field.

use std::cmp::Reverse;
use std::sync::Arc;

use cutline_app::state::{Content, Derived, Event, Lane, Revision, Topic};
use cutline_core::policy::{self, Outcome, Slice};
use cutline_core::queue::{FieldColumn, Role, shown_name};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::{count, counted};
use eyre::Result;
use ratatui::layout::Rect;

use crate::action::Action;
use crate::actions::exceptions;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::{Cursor, Motion, Way};
use crate::dialogs::{Menu, Picker};
use crate::list::{Query, SliceScope, Sort};
use crate::screen::{Pen, Screen, Target};
use crate::text::meter;
use crate::widgets::footer::{self, hint};
use crate::words::{cells_in_use, field_choices, outcome_name};

/// The column that the slices are sorted by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum SliceSort {
    #[default]
    Missed,
    Noise,
    Items,
    Value,
}

impl SliceSort {
    fn name(self) -> &'static str {
        match self {
            SliceSort::Missed => "missed",
            SliceSort::Noise => "noise",
            SliceSort::Items => "items",
            SliceSort::Value => "value",
        }
    }
}

/// In the order of [`SliceSort`], since a click on a heading names a sort by its number.
const SORTS: [SliceSort; 4] = [SliceSort::Missed, SliceSort::Noise, SliceSort::Items, SliceSort::Value];

/// What the user slices by, and the counts that a job has made for that.
pub(crate) struct Slices {
    /// One field, or several with commas between them. `None` until the first frame picks a field.
    field: Option<String>,
    cursor: Cursor,
    sort: SliceSort,
    counted: Derived<(String, SliceSort), Counted>,
}

/// The slices of one field at one setting, sorted.
struct Counted {
    /// Each row's value. The values are kept while a slider moves, since reading them takes a pass over the source.
    keys: (Revision, Arc<FieldColumn>),
    rows: Vec<Slice>,
    /// The most noise and the most misses in one slice, which fill their meters.
    most_noise: u64,
    most_missed: u64,
}

impl Counted {
    /// The greatest count in a cell's column, for the two columns that have a meter.
    fn peak(&self, cell: Outcome) -> Option<u64> {
        match cell {
            Outcome::Noise => Some(self.most_noise),
            Outcome::Missed => Some(self.most_missed),
            _ => None,
        }
    }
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

    /// The slice under the cursor. `None` while the slices are being counted.
    fn current(&self) -> Option<SliceScope> {
        Some(SliceScope { field: self.field.clone()?, value: self.rows()?.get(self.cursor.at)?.value.clone() })
    }

    fn sort_by(&mut self, sort: SliceSort) {
        self.sort = sort;
        self.cursor = Cursor::default();
    }

    /// Lists the items of the slice under the cursor.
    fn open(&self, cx: &mut Context) {
        let slice @ Some(_) = self.current() else { return };
        // What went wrong in the slice comes first.
        cx.change_query(|query| *query = Query { slice, sort: Sort::Outcome, ..Query::default() });
    }
}

/// The field to open on: the rule, or else the first field whose values are kinds. A field that names single items
/// would make a slice of each. `None` until the queue's values have been sampled.
fn first_field(cx: &Context) -> Option<String> {
    let profile = cx.list.profile();
    if profile.fields.is_empty() {
        return None;
    }
    let queue = &cx.state.evaluation().queue;
    let mut fields = field_choices(cx.state);
    let rule = queue.roles.get(&Role::Rule).filter(|rule| fields.contains(rule));
    if let Some(rule) = rule {
        return Some(rule.clone());
    }
    fields.retain(|name| queue.role_of(name) != Some(Role::Id));
    let kind = fields.iter().find(|name| {
        let is_number = matches!(queue.role_of(name), Some(Role::Score | Role::Confidence | Role::Truth));
        // The severity and the periods are no fields of the file.
        let repeats = profile.field(name).is_none_or(|field| field.values.iter().any(|(_, count)| *count > 1));
        repeats && !is_number
    });
    kind.or(fields.first()).cloned()
}

/// The menu for the table's columns, open at the tab in place `shown`.
fn menu(shown: usize, cx: &Context) -> Menu {
    let fields = field_choices(cx.state);
    let slice_by = Picker::new("Slice by", fields.clone(), |field, cx| cx.reply(Action::ChooseField, field));
    let and_by = Picker::new("And by", fields, |field, cx| cx.reply(Action::CrossField, field));
    let sorts = SORTS.iter().map(|sort| (sort.name().to_owned(), String::new())).collect();
    let sort_by = Picker::with_asides("Sort by", sorts, |place, cx| cx.send(Action::Heading(place)));
    Menu::new(vec![slice_by, and_by, sort_by], shown)
}

impl View for Slices {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let len = self.rows().map_or(0, Vec::len);
        match action {
            Action::Move(motion) => self.cursor.go(motion, len, cx.drawn.page),
            Action::Click(index) if index != self.cursor.at => self.cursor.go(Motion::To(index), len, cx.drawn.page),
            Action::Click(_) | Action::Open => self.open(cx),
            Action::AddException => {
                if let Some(slice) = self.current() {
                    exceptions::of_slice(&slice, cx);
                }
            }
            Action::NextSort => self.sort_by(Way::Up.cycle(&SORTS, &self.sort).unwrap_or_default()),
            Action::Heading(index) => self.sort_by(SORTS.get(index).copied().unwrap_or_default()),
            Action::ChooseSort | Action::ChooseField => cx.open(menu(0, cx)),
            Action::CrossField => cx.open(menu(1, cx)),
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
        self.field = self.field.take().or_else(|| first_field(cx));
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
            hint(Action::ChooseSort, "field"),
            hint(Action::Open, "items"),
            hint(Action::AddException, "exception"),
        ];
        [own, footer::next_panel(cx), footer::sliders(cx)].concat()
    }
}

/// Counts and sorts the slices. `keys` are the rows' values from an earlier count, if those still hold.
fn count_slices(
    evaluation: &Evaluation,
    field: &str,
    sort: SliceSort,
    revision: Revision,
    keys: Option<Arc<FieldColumn>>,
) -> Result<Counted> {
    let keys = keys.map_or_else(|| evaluation.keys(field).map(Arc::new), Ok)?;
    let mut rows = policy::slices(&evaluation.queue, evaluation.cut, evaluation.setting, &keys);

    match sort {
        SliceSort::Missed => rows.order_by_key(|slice| Reverse((missed(slice), noise(slice), slice.counts.total()))),
        SliceSort::Noise => rows.order_by_key(|slice| Reverse(noise(slice))),
        SliceSort::Items => rows.order_by_key(|slice| Reverse(slice.counts.total())),
        // Severities and weekdays come in their own order.
        SliceSort::Value if field == "severity" || field == "weekday" => {}
        SliceSort::Value => rows.order_by(|a, b| a.value.cmp(&b.value)),
    }
    let most_noise = rows.iter().map(noise).max().unwrap_or(0);
    let most_missed = rows.iter().map(missed).max().unwrap_or(0);
    Ok(Counted { keys: (revision, keys), rows, most_noise, most_missed })
}

fn missed(slice: &Slice) -> u64 {
    slice.counts.of(Outcome::Missed)
}

fn noise(slice: &Slice) -> u64 {
    slice.counts.of(Outcome::Noise)
}

fn draw(screen: &mut Screen, cx: &DrawContext, slices: &Slices, area: Rect) {
    if !cx.state.may_show(Content::Conclusions) {
        let inner = screen.panel(area, "Slices", "");
        return screen
            .message(inner, "A slice of a few items would give their truth away, so a blind review has none.");
    }
    let field = shown_name(slices.field.as_deref().unwrap_or("field"));
    let how_many = slices.rows().map_or("…".to_owned(), |rows| counted(rows.len() as u64, "value"));
    screen.target(Rect { height: 1, ..area }, Target::Button(Action::ChooseField));
    let inner = screen.panel(area, &format!("By {field}"), &format!("{how_many} · {}", dashboard::NONE_FOR_SLICES));
    let Some(counted) = slices.counted.get().filter(|counted| !counted.rows.is_empty()) else {
        let text = match slices.field {
            _ if cx.evaluation.queue.is_empty() => "The queue has no items.",
            None if !cx.list.profile().fields.is_empty() => "No field sorts these items into kinds.",
            _ => "Counting…",
        };
        return screen.message(inner, text);
    };
    let rows = &counted.rows;
    let table = Table::fitting(cx, inner.width.into());
    table.draw_headings(&mut screen.pen(inner, 0), cx, &field, slices.sort);
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = slices.cursor.window(rows.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        table.draw_row(screen.pen(body, line).row_button(Action::Click(index)), cx, &rows[index], counted);
        if index == slices.cursor.at {
            screen.highlight(body, line);
        }
    }
    screen.list_scrollbar(body, window.start, rows.len());
}

/// The columns of the table, and their widths.
struct Table {
    cells: Vec<Outcome>,
    name_width: usize,
    count_width: usize,
    /// Zero when there is no room for meters, or nothing to show in them.
    meter_width: usize,
}

impl Table {
    /// The counts get their room first. The meters and the names share what is left.
    fn fitting(cx: &DrawContext, width: usize) -> Table {
        let total = cx.evaluation.index.counts(cx.setting());
        let cells = cells_in_use(&total, [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed]);
        let least = if cells.contains(&Outcome::Escalated) { 10 } else { 8 };
        let count_width = (count(total.total()).len() + 1).max(least);
        let spare = width.saturating_sub(count_width * (cells.len() + 1));
        let meter_width = if total.labelled() > 0 { (spare.saturating_sub(22) / 3).min(30) } else { 0 };
        let name_width = (spare - 2 * meter_width).min(48);
        Table { cells, name_width, count_width, meter_width }
    }

    /// The headings that the slices can be sorted by are buttons.
    fn draw_headings(&self, pen: &mut Pen, cx: &DrawContext, field: &str, sorted_by: SliceSort) {
        let sorted = cx.theme.accent().underlined();
        let quiet = cx.theme.quiet();
        pen.left(field, self.name_width, if sorted_by == SliceSort::Value { sorted } else { quiet });
        pen.target(0, Target::Button(Action::Heading(SliceSort::Value as usize)));
        pen.right("items", self.count_width, if sorted_by == SliceSort::Items { sorted } else { quiet });
        pen.target(self.name_width, Target::Button(Action::Heading(SliceSort::Items as usize)));
        for &cell in &self.cells {
            let sort = match cell {
                Outcome::Noise => Some(SliceSort::Noise),
                Outcome::Missed => Some(SliceSort::Missed),
                _ => None,
            };
            let from = pen.column();
            let name = outcome_name(cx.evaluation, cell).to_lowercase();
            pen.right(&name, self.count_width, if sort == Some(sorted_by) { sorted } else { quiet });
            pen.target(from, Target::Button(sort.map_or(Action::Nothing, |sort| Action::Heading(sort as usize))));
            if sort.is_some() {
                pen.skip(self.meter_width);
            }
        }
    }

    fn draw_row(&self, pen: &mut Pen, cx: &DrawContext, slice: &Slice, counted: &Counted) {
        let theme = cx.theme;
        pen.left(if slice.value.is_empty() { "(none)" } else { &slice.value }, self.name_width, theme.text());
        pen.right(&count(slice.counts.total()), self.count_width, theme.text());
        for &cell in &self.cells {
            let items = slice.counts.of(cell);
            pen.right(&count(items), self.count_width, if items == 0 { theme.border() } else { theme.outcome(cell) });
            if self.meter_width > 0
                && let Some(peak) = counted.peak(cell)
            {
                let width = self.meter_width - 1;
                pen.skip(1).left(&meter(items as f64 / peak.max(1) as f64, width), width, theme.outcome(cell));
            }
        }
    }
}
