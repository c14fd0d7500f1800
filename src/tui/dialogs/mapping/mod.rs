//! The mapping screen: give fields their roles, say what their values mean, and open the queue that way.
//!
//! The screen is a series of steps. The first gives the roles, and the later steps follow from those roles. `steps`
//! makes the steps, `view` draws a step, and [`Mapper`] takes the keys and turns the answers into a request.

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

use self::steps::{Kind, Step, fields_step, value_steps};
use self::view::StepView;
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Cursor, Way};
use crate::screen::Screen;
use crate::widgets::footer::{self, hint};

/// The dialog that leads through the steps.
pub(crate) struct Mapper {
    loader: Arc<QueueLoader>,
    /// Why the queue could not be read.
    failure: Option<(MappingQuestion, Report)>,
    steps: Vec<Step>,
    /// The step on screen.
    at: usize,
    cursor: Cursor,
    /// The steps that follow from the fields as they were accepted, while they are being worked out.
    later_steps: Option<Derived<(), Vec<Step>>>,
    /// The one role that the user is giving, by answering a question. Only its values are then asked about.
    only: Option<Role>,
}

impl Mapper {
    /// Starts at the step for fields. `failure` is the question that stopped the reader, if the queue could not be
    /// read.
    pub(crate) fn new(loader: Arc<QueueLoader>, failure: Option<(MappingQuestion, Report)>) -> Mapper {
        let steps = vec![fields_step(&loader)];
        Mapper { loader, failure, steps, at: 0, cursor: Cursor::default(), later_steps: None, only: None }
    }

    /// Gives one field a role, and goes straight on to what its values mean, if that needs asking.
    pub(crate) fn giving(loader: Arc<QueueLoader>, role: Role, field: &str) -> Mapper {
        let mut mapper = Mapper { only: Some(role), ..Mapper::new(loader, None) };
        let choice = Role::ALL.iter().position(|&other| other == role);
        for row in &mut mapper.steps[0].rows {
            if row.name == field {
                row.choice = choice;
            } else if row.choice == choice {
                row.choice = None;
            }
        }
        mapper.later_steps = Some(Derived::new("mapping", Lane::Newest));
        mapper
    }

    /// Goes to the next step, or after the last step loads the queue.
    fn advance(&mut self, cx: &mut Context) -> Flow {
        if self.at + 1 == self.steps.len() {
            let reason = if self.only.is_some() { LoadReason::Role } else { LoadReason::Mapping };
            cx.run(Command::Load(self.request().into(), reason));
            return Flow::Close;
        }
        self.at += 1;
        self.cursor = Cursor::default();
        Flow::Stay
    }

    /// The request as the steps so far have changed it.
    fn request(&self) -> Request {
        let mut request = Request::clone(&self.loader.request);
        let mapping = &mut request.read_options.mapping;
        *mapping = Mapping { fields: Default::default(), ..self.loader.reader.mapping.clone() };
        for step in self.steps.iter().filter(|step| step.is_needed) {
            self.write_answers(step, mapping);
        }
        // A floor or a bar from before means nothing on other levels or for other roles.
        let levels_changed = self.steps.iter().any(|step| step.kind == Kind::Severities && step.is_needed);
        let floor_stays = has_field(mapping, Role::Severity) && !levels_changed;
        let earlier_roles = self.loader.reader.roles();
        let roles_stay = Role::ALL.iter().all(|&role| has_field(mapping, role) == earlier_roles.contains_key(&role));
        if !floor_stays {
            request.floor = None;
        }
        if !roles_stay {
            request.cut = None;
            request.bar = None;
        }
        Request { required: Vec::new(), ..request }
    }

    /// Puts what a step says into the mapping.
    fn write_answers(&self, step: &Step, mapping: &mut Mapping) {
        let first = step.rows.first().and_then(|row| row.choice);
        match step.kind {
            Kind::Fields => self.write_roles(step, mapping),
            Kind::Truths => {
                mapping.real = step.names_with(steps::REAL);
                mapping.benign = step.names_with(steps::BENIGN);
                mapping.neither = step.names_with(steps::NEITHER);
            }
            Kind::Verdicts => mapping.close = step.names_with(steps::CLOSE),
            Kind::Severities => {
                mapping.levels = step.rows.iter().map(|row| row.name.clone()).collect();
                // A preset's words belong to the preset's own levels.
                mapping.severity_values = Default::default();
                mapping.severity_from = Default::default();
            }
            Kind::Doubt(MappingQuestion::Scale) => mapping.scale = first.map(|choice| [1, 100][choice]),
            Kind::Doubt(MappingQuestion::DateOrder) => {
                mapping.date_order = first.map(|choice| [DateOrder::Dmy, DateOrder::Mdy][choice])
            }
            Kind::Doubt(_) => mapping.decimal = first.map(|choice| [DecimalMark::Point, DecimalMark::Comma][choice]),
        }
    }

    /// Names a field for every role. An empty name says that the role has no field, so that none is guessed.
    fn write_roles(&self, step: &Step, mapping: &mut Mapping) {
        for (choice, role) in Role::ALL.into_iter().enumerate() {
            mapping.fields.insert(role, FieldNames::One(step.names_with(choice).concat()));
        }
        // A group that the user left as it was offered stays a guess, and a group left blank is still to be sought.
        let offered = FieldNames::One(self.loader.named_group().unwrap_or_default());
        let was_open = !self.loader.reader.mapping.fields.contains_key(&Role::Group);
        mapping.fields.retain(|role, field| !(*role == Role::Group && was_open && *field == offered));
        // A row shows one role, so a rule that is also the title has no row to be chosen in.
        let roles = self.loader.reader.roles();
        let shared = roles.get(&Role::Rule).filter(|rule| roles.get(&Role::Title) == Some(rule));
        if let Some(rule) = shared
            && !has_field(mapping, Role::Rule)
        {
            mapping.fields.insert(Role::Rule, FieldNames::One(rule.clone()));
        }
    }

    /// Gives a row its choice. Among severities, the choice moves the row up or down.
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

    /// Steps the current row to its next choice. Roles that other fields hold are skipped, so that passing over a role
    /// does not take it away.
    fn change(&mut self, way: Way) {
        let step = &self.steps[self.at];
        let Some(current) = step.rows.get(self.cursor.at).map(|row| row.choice) else { return };
        let mut ring: Vec<Option<usize>> = (0..step.kind.choices().len()).map(Some).collect();
        if step.kind == Kind::Fields {
            ring.retain(|choice| *choice == current || step.rows.iter().all(|row| row.choice != *choice));
            ring.push(None);
        }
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
            Action::Back if self.at > 0 => {
                self.at -= 1;
                self.cursor = Cursor::default();
            }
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
        steps.retain(|step| self.only.is_none_or(|role| step.kind.is_about(role)));
        self.steps.append(steps);
        self.advance(cx)
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let view = StepView {
            step: &self.steps[self.at],
            cursor: self.cursor,
            queue_name: &self.loader.request.title(),
            failure: self.failure.as_ref().map(|(_, error)| error),
        };
        view.draw(screen, cx, over);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![
            footer::upright("choose"),
            footer::sideways("change"),
            hint(Action::Open, "next"),
            hint(Action::Back, "back"),
            hint(Action::Quit, "quit"),
        ]
    }
}

/// An empty name says that a role has no field, so only a name that is not empty counts.
fn has_field(mapping: &Mapping, role: Role) -> bool {
    mapping.fields.get(&role).is_some_and(|field| !field.names().is_empty())
}
