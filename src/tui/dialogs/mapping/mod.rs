//! The mapping screen: give fields their roles, say what their values mean, and open the queue that way.

mod steps;
mod view;

use std::sync::Arc;

use color_eyre::eyre::Report;

pub use view::draw;

use self::steps::{fields_step, value_steps};
use super::Dialog;
use crate::dataset::{QueueLoader, Request};
use crate::policy::Cut;
use crate::queue::{DecimalMark, Role};
use crate::read::{DateOrder, FieldNames, Mapping, MappingQuestion};
use crate::tui::action::{self, Action, Way};
use crate::tui::app::App;
use crate::tui::cursor::Cursor;
use crate::tui::jobs::Lane;

const TRUTHS: [&str; 3] = ["real", "benign", "neither"];
const VERDICTS: [&str; 2] = ["close", "escalate"];

pub struct Mapper {
    loader: Arc<QueueLoader>,
    /// Why the queue could not be read.
    failure: Option<(MappingQuestion, Report)>,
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
                        .collect()
                }
                Kind::Truths => [mapping.real, mapping.benign, mapping.neither] = [0, 1, 2].map(with),
                Kind::Verdicts => mapping.close = with(0),
                Kind::Severities => mapping.levels = step.rows.iter().map(|row| row.name.clone()).collect(),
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
        let (has_severity, roles_stay) = (
            has(Role::Severity),
            Role::ALL.iter().all(|&role| has(role) == self.loader.reader.roles().contains_key(&role)),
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

impl App {
    pub fn open_mapping(&mut self, failure: Option<(MappingQuestion, Report)>) {
        let Some(loader) = self.loading.loader.clone() else { return };
        if failure.is_none() && self.refuse_when_blind() {
            return;
        }
        let steps = vec![fields_step(&loader)];
        self.dialog =
            Some(Dialog::Mapping(Box::new(Mapper { loader, failure, steps, at: 0, cursor: Cursor::default() })));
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
                let (source, request) = (mapper.loader.reader.source.clone(), mapper.request());
                let question = mapper.failure.as_ref().map(|(question, _)| *question);
                self.start(
                    Lane::Detail,
                    move || value_steps(&QueueLoader::on(source, request)?, question),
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
            return self.load(mapper.request(), |app| {
                if app.evaluation.cut != Cut::Nothing || app.evaluation.queue.roles.contains_key(&Role::Truth) {
                    app.ask(action::Question::SaveMapping);
                }
            });
        }
        (mapper.at, mapper.cursor) = (mapper.at + 1, Cursor::default());
        self.dialog = Some(Dialog::Mapping(mapper));
    }
}
