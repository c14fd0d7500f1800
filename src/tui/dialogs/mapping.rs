//! The mapping screen: give fields their roles, say what their values mean, and open the queue that way.

use std::sync::Arc;

use color_eyre::eyre::{Report, Result};
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::Dialog;
use crate::queue::{DecimalMark, Reading, Role, Truth, Verdict};
use crate::read::{DateOrder, FieldNames, Mapping, Question};
use crate::report::format::count;
use crate::tui::action::{Action, Way};
use crate::tui::app::App;
use crate::tui::cursor::Cursor;
use crate::tui::jobs::Lane;
use crate::tui::screen::{Screen, wrapped};
use crate::workspace::{Opened, Request};

/// A field with more distinct values than this is not a list of words to sort.
const MOST_VALUES: usize = 32;
const TRUTHS: [&str; 3] = ["real", "benign", "neither"];
const VERDICTS: [&str; 2] = ["close", "escalate"];

pub struct Mapper {
    opened: Arc<Opened>,
    /// Why the queue could not be read.
    failure: Option<(Question, Report)>,
    steps: Vec<Step>,
    at: usize,
    cursor: Cursor,
}

struct Step {
    kind: Kind,
    rows: Vec<Row>,
    /// The user changed something here, or the mapping cannot do without it.
    is_needed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Fields,
    Truths,
    Verdicts,
    Severities,
    Doubt(Question),
}

struct Row {
    name: String,
    /// Sample values, or how often this value occurs.
    aside: String,
    /// An index into the step's choices.
    choice: Option<usize>,
}

impl Kind {
    fn title_and_help(self) -> (&'static str, &'static str) {
        match self {
            Kind::Fields => (
                "Fields",
                "Give fields their roles. Closing needs a verdict or a score, measuring needs a truth, and a floor needs a severity.",
            ),
            Kind::Truths => ("Truth", "Which values mean real, and which benign? One that is left open is no label."),
            Kind::Verdicts => ("Verdicts", "Which verdicts mean close? Everything else escalates."),
            Kind::Severities => ("Severities", "Put them in order, least severe first."),
            Kind::Doubt(_) => ("Meaning", "Which is meant?"),
        }
    }

    fn choices(self) -> Vec<&'static str> {
        match self {
            Kind::Fields => Role::ALL.map(Role::name).into(),
            Kind::Truths => TRUTHS.into(),
            Kind::Verdicts => VERDICTS.into(),
            Kind::Severities => vec!["↑ less severe", "↓ more severe"],
            Kind::Doubt(Question::Scale) => vec!["0 to 1", "0 to 100"],
            Kind::Doubt(Question::DateOrder) => vec!["day first", "month first"],
            Kind::Doubt(_) => vec!["1,234.5", "1.234,5"],
        }
    }
}

impl Mapper {
    /// The request as the steps so far have changed it.
    fn request(&self) -> Request {
        let mut request = Request::clone(&self.opened.request);
        let mapping = &mut request.opening.mapping;
        *mapping = Mapping { fields: Default::default(), ..self.opened.loader.mapping.clone() };
        for step in self.steps.iter().filter(|step| step.is_needed) {
            let with = |choice: usize| {
                step.rows
                    .iter()
                    .filter(|row| row.choice == Some(choice))
                    .map(|row| row.name.clone())
                    .collect::<Vec<_>>()
            };
            let first = step.rows.first().and_then(|row| row.choice);
            match step.kind {
                Kind::Fields => {
                    mapping.fields = (0..)
                        .zip(Role::ALL)
                        .map(|(index, role)| (role, FieldNames::One(with(index).concat())))
                        .collect()
                }
                Kind::Truths => [mapping.real, mapping.benign, mapping.neither] = [0, 1, 2].map(with),
                Kind::Verdicts => mapping.close = with(0),
                Kind::Severities => mapping.levels = step.rows.iter().map(|row| row.name.clone()).collect(),
                Kind::Doubt(Question::Scale) => mapping.scale = first.map(|choice| [1, 100][choice]),
                Kind::Doubt(Question::DateOrder) => {
                    mapping.date_order = first.map(|choice| [DateOrder::Dmy, DateOrder::Mdy][choice])
                }
                Kind::Doubt(_) => {
                    mapping.decimal = first.map(|choice| [DecimalMark::Point, DecimalMark::Comma][choice])
                }
            }
        }
        let has = |role: Role| mapping.fields.get(&role).is_some_and(|field| !field.names().is_empty());
        let (has_severity, roles_stay) = (
            has(Role::Severity),
            Role::ALL.iter().all(|&role| has(role) == self.opened.loader.roles().contains_key(&role)),
        );
        request.floor = request
            .floor
            .filter(|_| has_severity && !self.steps.iter().any(|step| step.kind == Kind::Severities && step.is_needed));
        (request.cut, request.bar) = if roles_stay { (request.cut, request.bar) } else { (None, None) };
        Request { required: Vec::new(), ..request }
    }

    fn choose(&mut self, row: usize, choice: Option<usize>) {
        let step = &mut self.steps[self.at];
        let Some(last) = step.rows.len().checked_sub(1).filter(|&last| row <= last) else { return };
        (step.is_needed, self.cursor.at) = (true, row);
        if step.kind == Kind::Severities {
            self.cursor.at = if choice == Some(0) { row.saturating_sub(1) } else { (row + 1).min(last) };
            step.rows.swap(row, self.cursor.at);
        } else {
            step.rows[row].choice = choice;
        }
    }

    /// Roles that other fields hold are skipped, so that passing over one does not take it away.
    fn change(&mut self, way: Way) {
        let step = &self.steps[self.at];
        let Some(current) = step.rows.get(self.cursor.at).map(|row| row.choice) else { return };
        let is_free = |choice: &Option<usize>| {
            step.kind != Kind::Fields || *choice == current || step.rows.iter().all(|row| row.choice != *choice)
        };
        let choices = (0..step.kind.choices().len()).map(Some).filter(is_free);
        let ring: Vec<Option<usize>> = choices.chain((step.kind == Kind::Fields).then_some(None)).collect();
        let choice = if step.kind == Kind::Severities {
            Some(usize::from(way == Way::Up))
        } else {
            way.cycle(&ring, &current).flatten()
        };
        self.choose(self.cursor.at, choice);
    }
}

fn fields_step(opened: &Opened) -> Step {
    let (source, roles) = (&opened.loader.source, opened.loader.roles());
    let mut rows: Vec<(String, Vec<String>)> = roles.values().map(|field| (field.clone(), Vec::new())).collect();
    for record in source.sample().iter().filter(|record| record.fault.is_none()).take(50) {
        for (path, value) in record.leaves().into_iter().take(500) {
            let index = rows.iter().position(|(name, _)| *name == path).unwrap_or_else(|| {
                rows.push((path, Vec::new()));
                rows.len() - 1
            });
            let text: String = crate::queue::Record::show(value).chars().take(60).collect();
            if !text.is_empty() && rows[index].1.len() < 8 && !rows[index].1.contains(&text) {
                rows[index].1.push(text);
            }
        }
    }
    let order = crate::queue::Records::fields(&**source);
    rows.sort_by_key(|(name, _)| order.iter().position(|field| field == name));
    rows.dedup_by(|later, first| later.0 == first.0);
    let row = |(name, samples): (String, Vec<String>)| Row {
        choice: Role::ALL.iter().position(|role| roles.get(role) == Some(&name)),
        aside: samples.join(" · "),
        name,
    };
    Step { kind: Kind::Fields, rows: rows.into_iter().map(row).collect(), is_needed: true }
}

/// A step for the values of each role that has words to sort.
fn value_steps(opened: &Opened, question: Option<Question>) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (kind, role) in
        [(Kind::Truths, Role::Truth), (Kind::Verdicts, Role::Verdict), (Kind::Severities, Role::Severity)]
    {
        let Some(survey) = opened.loader.roles().get(&role).map(|field| opened.loader.survey(field)).transpose()?
        else {
            continue;
        };
        let mut values: Vec<_> =
            survey.values.into_iter().filter(|value| !crate::queue::Cell::Text(&value.text).is_absent()).collect();
        let is_needed = kind == Kind::Severities && values.iter().all(|value| value.level == Reading::Unreadable);
        if values.is_empty()
            || kind == Kind::Severities
                && (values.len() > MOST_VALUES || values.iter().all(|value| value.level.value().is_some()))
        {
            continue;
        }
        if kind == Kind::Severities {
            let number = |text: &str| text.parse().unwrap_or(f64::NAN);
            values.sort_by(|a, b| {
                a.level
                    .value()
                    .cmp(&b.level.value())
                    .then(number(&a.text).total_cmp(&number(&b.text)))
                    .then(a.text.cmp(&b.text))
            });
        }
        let rows = values.into_iter().take(MOST_VALUES).map(|value| Row {
            choice: match kind {
                Kind::Truths => Truth::ALL.iter().position(|&truth| value.truth == Reading::Value(truth)),
                Kind::Verdicts => Some(usize::from(value.verdict != Reading::Value(Verdict::Close))),
                _ => None,
            },
            aside: format!("{} of {}", count(value.count as u64), count(survey.records as u64)),
            name: value.text,
        });
        steps.push(Step { kind, rows: rows.collect(), is_needed });
    }
    if let Some(question @ (Question::Scale | Question::DateOrder | Question::DecimalMark(_))) = question {
        let row = Row { name: question.role().to_string(), aside: String::new(), choice: None };
        steps.push(Step { kind: Kind::Doubt(question), rows: vec![row], is_needed: true });
    }
    Ok(steps)
}

impl App {
    pub fn open_mapping(&mut self, failure: Option<(Question, Report)>) {
        let Some(opened) = self.loading.opened.clone() else { return };
        if failure.is_none() && self.refuse_when_blind() {
            return;
        }
        let steps = vec![fields_step(&opened)];
        self.dialog =
            Some(Dialog::Mapping(Box::new(Mapper { opened, failure, steps, at: 0, cursor: Cursor::default() })));
    }

    pub(super) fn mapper_takes(&mut self, mut mapper: Box<Mapper>, action: Action) {
        match action {
            Action::Back if mapper.at > 0 => (mapper.at, mapper.cursor) = (mapper.at - 1, Cursor::default()),
            Action::Back if !self.loading.is_partial() => return,
            Action::Back | Action::Quit => {
                (self.fatal, self.done) =
                    (mapper.failure.map(|(_, error)| error).filter(|_| self.loading.is_partial()), true);
                return;
            }
            Action::Move(motion) => {
                mapper.cursor.go(motion, mapper.steps[mapper.at].rows.len(), self.drawn.dialog_page)
            }
            Action::Click(row) if row == mapper.cursor.at => mapper.change(Way::Up),
            Action::Click(row) => mapper.cursor.at = row,
            Action::Bar(way) | Action::Adjust(way) => mapper.change(way),
            Action::Choose(row, choice) => mapper.choose(row, Some(choice)),
            Action::Open if mapper.at == 0 => {
                mapper.steps.truncate(1);
                let (source, request) = (mapper.opened.loader.source.clone(), mapper.request());
                let question = mapper.failure.as_ref().map(|(question, _)| *question);
                self.start(
                    Lane::Detail,
                    move || value_steps(&Opened::on(source, request)?, question),
                    |app, steps| {
                        if let Some(Dialog::Mapping(mut mapper)) =
                            app.dialog.take_if(|dialog| matches!(dialog, Dialog::Mapping(mapper) if mapper.at == 0))
                        {
                            mapper.steps.extend(steps);
                            app.advance(mapper);
                        }
                    },
                );
            }
            Action::Open => return self.advance(mapper),
            _ => {}
        }
        self.dialog = Some(Dialog::Mapping(mapper));
    }

    fn advance(&mut self, mut mapper: Box<Mapper>) {
        if mapper.at + 1 == mapper.steps.len() {
            return self.load(mapper.request(), |app| app.ask(crate::tui::action::Question::SaveMapping));
        }
        (mapper.at, mapper.cursor) = (mapper.at + 1, Cursor::default());
        self.dialog = Some(Dialog::Mapping(mapper));
    }
}

pub fn draw(screen: &mut Screen, mapper: &Mapper, over: Rect) {
    let (theme, step) = (screen.theme, &mapper.steps[mapper.at]);
    let ((title, help), choices) = (step.kind.title_and_help(), step.kind.choices());
    let inner = screen.dialog(over, 140, usize::MAX, &format!("Mapping {}", mapper.opened.request.title()), title);
    screen.target(over, crate::tui::screen::Target::Button(Action::Nothing));
    let width = usize::from(inner.width);
    let failure = mapper.failure.iter().filter(|_| matches!(step.kind, Kind::Fields | Kind::Doubt(_)));
    let mut words: Vec<_> =
        failure.flat_map(|(_, error)| wrapped(&format!("⚠ {error:#}"), width, theme.caution())).collect();
    words.extend(wrapped(help, width, theme.quiet()));
    screen.lines(inner, &words);
    let used = (words.len() as u16 + 1).min(inner.height / 2);
    let body = Rect { y: inner.y + used, height: inner.height - used, ..inner };
    let name_width = step.rows.iter().map(|row| row.name.width() + 2).max().unwrap_or(0).min(width * 2 / 5);
    let window = mapper.cursor.window(step.rows.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        let (row, is_current, mut pen) = (&step.rows[index], index == mapper.cursor.at, screen.pen(body, line));
        pen.row_button(Action::Click(index)).left(&row.name, name_width, theme.strong());
        if step.kind == Kind::Fields {
            let role = row.choice.map_or("·", |choice| choices[choice]);
            pen.left(&if is_current { format!("‹ {role} ›") } else { format!("  {role}") }, 16, theme.accent());
        } else {
            for (choice, word) in choices.iter().enumerate() {
                let (mark, style) = match row.choice {
                    _ if step.kind == Kind::Severities => {
                        ("", if is_current { theme.accent() } else { theme.border() })
                    }
                    chosen if chosen == Some(choice) => ("◉ ", theme.accent()),
                    _ => ("○ ", theme.quiet()),
                };
                pen.button(&format!("{mark}{word}"), style, Action::Choose(index, choice)).skip(2);
            }
        }
        pen.skip(1).put(&row.aside, theme.quiet());
        if is_current {
            screen.highlight(body, line);
        }
    }
    screen.scrollbar(body, window.start, body.height.into(), step.rows.len());
    screen.drawn.dialog_page = body.height.into();
}
