//! The mapping screen: give fields their roles, say what their values mean, and open the queue that way.

mod steps;
mod view;

use std::sync::Arc;

use cutline_app::state::{Command, Derived, Lane, LoadReason, Topic};
use cutline_core::mapping::{FieldNames, Mapping};
use cutline_core::queue::{DateOrder, DecimalMark, Role};
use cutline_engine::dataset::{QueueLoader, Request};
use cutline_read::MappingQuestion;
use eyre::Report;
use ratatui::layout::Rect;

use self::steps::{fields_step, value_steps};
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Cursor, Way};
use crate::screen::Screen;
use crate::widgets::footer::{self, hint};

const TRUTHS: [&str; 3] = ["real", "benign", "neither"];
const VERDICTS: [&str; 2] = ["close", "escalate"];

pub(crate) struct Mapper {
    loader: Arc<QueueLoader>,
    /// Why the queue could not be read.
    failure: Option<(MappingQuestion, Report)>,
    steps: Vec<Step>,
    at: usize,
    cursor: Cursor,
    /// The steps that follow from the fields as they were accepted, while they are being worked out.
    later_steps: Option<Derived<(), Vec<Step>>>,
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
    Doubt(MappingQuestion),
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
            Kind::Severities => {
                ("Severities", "Put them in order: the least severe at the top, the most severe at the bottom.")
            }
            Kind::Doubt(_) => ("Meaning", "Which is meant?"),
        }
    }

    fn choices(self) -> Vec<&'static str> {
        match self {
            Kind::Fields => Role::ALL.map(Role::name).into(),
            Kind::Truths => TRUTHS.into(),
            Kind::Verdicts => VERDICTS.into(),
            Kind::Severities => vec!["← less severe", "→ more severe"],
            Kind::Doubt(MappingQuestion::Scale) => vec!["0 to 1", "0 to 100"],
            Kind::Doubt(MappingQuestion::DateOrder) => vec!["day first", "month first"],
            Kind::Doubt(_) => vec!["1,234.5", "1.234,5"],
        }
    }
}

impl Step {
    /// What would come of this step as it stands, when that is probably not what the user wants.
    fn caveat(&self) -> Option<&'static str> {
        let has = |word: &str| {
            self.rows.iter().any(|row| row.choice.is_some_and(|choice| self.kind.choices()[choice] == word))
        };
        match self.kind {
            Kind::Fields if !has("verdict") && !has("score") => Some("No field is the verdict or the score yet."),
            Kind::Truths if !has("real") => Some("No value means real yet, so no miss can be counted."),
            Kind::Verdicts if !has("close") => Some("No value means close yet, so nothing would close."),
            _ => None,
        }
    }
}

impl Mapper {
    pub(crate) fn new(loader: Arc<QueueLoader>, failure: Option<(MappingQuestion, Report)>) -> Mapper {
        let steps = vec![fields_step(&loader)];
        Mapper { loader, failure, steps, at: 0, cursor: Cursor::default(), later_steps: None }
    }

    fn advance(&mut self, cx: &mut Context) -> Flow {
        if self.at + 1 == self.steps.len() {
            cx.run(Command::Load(self.request().into(), LoadReason::Mapping));
            return Flow::Close;
        }
        self.at = self.at + 1;
        self.cursor = Cursor::default();
        Flow::Stay
    }

    /// The request as the steps so far have changed it.
    fn request(&self) -> Request {
        let mut request = Request::clone(&self.loader.request);
        let mapping = &mut request.read_options.mapping;
        *mapping = Mapping { fields: Default::default(), ..self.loader.reader.mapping.clone() };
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
                        .collect();
                    // A group that the user left as it was offered is still a guess, and none is still to be sought.
                    let offered = FieldNames::One(self.loader.named_group().unwrap_or_default());
                    let was_open = !self.loader.reader.mapping.fields.contains_key(&Role::Group);
                    mapping.fields.retain(|role, field| !(*role == Role::Group && was_open && *field == offered));
                    // A row shows one role, so a rule that is also the title has no row to be chosen in.
                    let roles = self.loader.reader.roles();
                    let shared = roles.get(&Role::Rule).filter(|rule| roles.get(&Role::Title) == Some(rule));
                    let is_chosen = mapping.fields.get(&Role::Rule).is_some_and(|rule| !rule.names().is_empty());
                    if let Some(rule) = shared.filter(|_| !is_chosen) {
                        mapping.fields.insert(Role::Rule, FieldNames::One(rule.clone()));
                    }
                }
                Kind::Truths => [mapping.real, mapping.benign, mapping.neither] = [0, 1, 2].map(with),
                Kind::Verdicts => mapping.close = with(0),
                Kind::Severities => {
                    mapping.levels = step.rows.iter().map(|row| row.name.clone()).collect();
                    // A preset's words belong to its own levels.
                    (mapping.severity_values, mapping.severity_from) = Default::default();
                }
                Kind::Doubt(MappingQuestion::Scale) => mapping.scale = first.map(|choice| [1, 100][choice]),
                Kind::Doubt(MappingQuestion::DateOrder) => {
                    mapping.date_order = first.map(|choice| [DateOrder::Dmy, DateOrder::Mdy][choice])
                }
                Kind::Doubt(_) => {
                    mapping.decimal = first.map(|choice| [DecimalMark::Point, DecimalMark::Comma][choice])
                }
            }
        }
        let has = |role: Role| mapping.fields.get(&role).is_some_and(|field| !field.names().is_empty());
        let has_severity = has(Role::Severity);
        let roles_stay = Role::ALL.iter().all(|&role| has(role) == self.loader.reader.roles().contains_key(&role));
        request.floor = request
            .floor
            .filter(|_| has_severity && !self.steps.iter().any(|step| step.kind == Kind::Severities && step.is_needed));
        (request.cut, request.bar) = if roles_stay { (request.cut, request.bar) } else { (None, None) };
        Request { required: Vec::new(), ..request }
    }

    fn choose(&mut self, row: usize, choice: Option<usize>) {
        let step = &mut self.steps[self.at];
        let Some(last) = step.rows.len().checked_sub(1).filter(|&last| row <= last) else { return };
        step.is_needed = true;
        self.cursor.at = row;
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

impl Dialog for Mapper {
    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        let has_queue = !cx.state.loading().is_partial();
        self.later_steps = None;
        match action {
            Action::Back if self.at > 0 => (self.at, self.cursor) = (self.at - 1, Cursor::default()),
            Action::Back if has_queue => return Flow::Close,
            Action::Likeliest if has_queue => {
                cx.send(action);
                return Flow::Close;
            }
            Action::Back | Action::Quit => cx.quit(self.failure.take().map(|(_, error)| error).filter(|_| !has_queue)),
            Action::Move(motion) => self.cursor.go(motion, self.steps[self.at].rows.len(), cx.drawn.dialog_page),
            Action::Click(row) if row == self.cursor.at => self.change(Way::Up),
            Action::Click(row) => self.cursor.at = row,
            Action::Bar(way) | Action::Adjust(way) => self.change(way),
            Action::Choose(row, choice) => self.choose(row, Some(choice)),
            Action::Open if self.at == 0 => {
                self.steps.truncate(1);
                self.later_steps = Some(Derived::new("mapping", Lane::Newest));
            }
            Action::Open => return self.advance(cx),
            _ => {}
        }
        Flow::Stay
    }

    fn refresh(&mut self, cx: &mut Context) -> Flow {
        let Some(mut later) = self.later_steps.take() else { return Flow::Stay };
        cx.derive(&mut later, Topic::Rows, (), || {
            let source = self.loader.reader.source.clone();
            let request = self.request();
            let question = self.failure.as_ref().map(|(question, _)| *question);
            move || value_steps(&QueueLoader::on(source, request)?, question)
        });
        let Some(steps) = later.get_mut() else {
            self.later_steps = Some(later);
            return Flow::Stay;
        };
        self.steps.append(steps);
        self.advance(cx)
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        view::draw(screen, self, cx.key(Action::Likeliest), over);
    }

    fn hints(&self) -> Vec<Hint> {
        let leaving = [hint(Action::Open, "next"), hint(Action::Back, "back"), hint(Action::Quit, "quit")];
        [&[footer::upright("choose"), footer::sideways("change")][..], &leaving].concat()
    }
}
