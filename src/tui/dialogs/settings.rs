//! The one form for what can be typed: the bar, the floor and the goals. Nothing changes until every line can be read.

use crossterm::event::{Event, KeyCode, KeyEvent};
use cutline_app::state::Command;
use cutline_core::policy::{Bar, Floor, Goals, Setting};
use cutline_core::queue::Doubt;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::rounded;
use eyre::{Report, Result};
use ratatui::layout::Rect;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::line;
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Motion, Way};
use crate::screen::Screen;
use crate::text::wrapped;
use crate::widgets::footer::{self, hint};

const WIDTH: usize = 64;
/// The width of the column of names.
const NAME: u16 = 18;
/// The lines kept under the form for the help or an error.
const HELP: usize = 3;

/// A line of the form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SettingName {
    Bar,
    Floor,
    Target,
    Budget,
    Minutes,
}

impl SettingName {
    const ALL: [SettingName; 5] =
        [SettingName::Bar, SettingName::Floor, SettingName::Target, SettingName::Budget, SettingName::Minutes];

    /// A queue with no number to cut has no bar to type, and one with no severity has no floor.
    fn applies_to(self, evaluation: &Evaluation) -> bool {
        match self {
            SettingName::Bar => evaluation.cut.has_number(),
            SettingName::Floor => !evaluation.queue.scale.is_empty(),
            _ => true,
        }
    }

    fn label(self) -> &'static str {
        match self {
            SettingName::Bar => "Bar",
            SettingName::Floor => "Floor",
            SettingName::Target => "Miss at most",
            SettingName::Budget => "Budget a day",
            SettingName::Minutes => "Minutes an item",
        }
    }

    fn help(self, evaluation: &Evaluation) -> String {
        match self {
            SettingName::Bar => "The threshold: a number such as 0.85 or 85%, or none to close nothing.".to_owned(),
            SettingName::Floor => {
                format!("From this level up, a person reads it: {}, or off.", evaluation.queue.scale.names().join(", "))
            }
            SettingName::Target => {
                "The share of incidents that may be missed. A target edited after looking is marked so in the policy \
                 and the report."
                    .to_owned()
            }
            SettingName::Budget => "How many items people can read in a day. Empty for no budget.".to_owned(),
            SettingName::Minutes => "What a person spends on one item. The hours saved follow from it.".to_owned(),
        }
    }

    fn value(self, evaluation: &Evaluation) -> String {
        let goals = evaluation.goals;
        match self {
            SettingName::Bar => evaluation.setting.bar.to_string(),
            SettingName::Floor => evaluation.setting.floor.name(&evaluation.queue.scale).to_owned(),
            SettingName::Target => format!("{}%", rounded(goals.max_miss * 100.0, 8)),
            SettingName::Budget => goals.budget.map(|budget| budget.to_string()).unwrap_or_default(),
            SettingName::Minutes => goals.minutes.to_string(),
        }
    }

    /// Reads what was typed into the setting or the goals.
    fn read(self, text: &str, evaluation: &Evaluation, setting: &mut Setting, goals: &mut Goals) -> Result<()> {
        match self {
            SettingName::Bar => {
                setting.bar = text.parse::<Bar>().map_err(Report::msg)?;
                evaluation.cut.check(setting.bar)?;
            }
            SettingName::Floor => setting.floor = Floor::parse(text, &evaluation.queue.scale)?,
            SettingName::Target => goals.max_miss = Goals::parse_share(text).map_err(Report::msg)?,
            SettingName::Budget if text.is_empty() => goals.budget = None,
            SettingName::Budget => goals.budget = Some(Goals::parse_amount(text).map_err(Report::msg)?),
            SettingName::Minutes => goals.minutes = Goals::parse_amount(text).map_err(Report::msg)?,
        }
        Ok(())
    }
}

struct Field {
    name: SettingName,
    input: Input,
    /// Until the user types here, the first letter replaces the text, and the value in force is left alone.
    is_edited: bool,
}

/// The form while it is open.
pub(crate) struct Settings {
    fields: Vec<Field>,
    at: usize,
    /// Why the line at the cursor was refused. It takes the place of the help.
    error: Option<String>,
}

impl Settings {
    /// Opens the form on the line for `wanted`, or says why this queue has no such line.
    pub(crate) fn open(wanted: Option<SettingName>, cx: &mut Context) {
        let evaluation = cx.state.evaluation();
        let mut fields = Vec::new();
        for name in SettingName::ALL.into_iter().filter(|name| name.applies_to(evaluation)) {
            fields.push(Field { name, input: Input::new(name.value(evaluation)), is_edited: false });
        }
        match fields.iter().position(|field| wanted.is_none_or(|wanted| wanted == field.name)) {
            Some(at) => cx.open(Settings { fields, at, error: None }),
            None if wanted == Some(SettingName::Bar) => cx.fail("The queue has no confidence or score to cut."),
            None => cx.fail("The queue has no severity, so it has no floor."),
        }
    }

    /// The line at the cursor, ready to be typed in. `replaces` says whether what comes takes the place of an offer.
    fn edit(&mut self, replaces: bool) -> &mut Input {
        self.error = None;
        let field = &mut self.fields[self.at];
        if !field.is_edited && replaces {
            field.input.reset();
        }
        field.is_edited = true;
        &mut field.input
    }

    /// Puts every edited line in force, or goes to the first line that cannot be read.
    fn accept(&mut self, cx: &mut Context) -> Flow {
        let evaluation = cx.state.evaluation();
        let mut setting = evaluation.setting;
        let mut goals = evaluation.goals;
        for (place, field) in self.fields.iter().enumerate().filter(|(_, field)| field.is_edited) {
            if let Err(error) = field.name.read(field.input.value().trim(), evaluation, &mut setting, &mut goals) {
                self.at = place;
                self.error = Some(format!("{error:#}"));
                return Flow::Stay;
            }
        }
        if goals != evaluation.goals {
            cx.run(Command::SetGoals(goals));
        }
        // Typing the bar that was only a guess makes it a choice, although nothing moves.
        if self.fields.iter().any(|field| field.name == SettingName::Bar && field.is_edited) {
            cx.run(Command::Accept(Doubt::Bar));
        }
        cx.run(Command::Set(setting));
        Flow::Close
    }

    fn go_to(&mut self, place: usize) {
        self.at = place.min(self.fields.len() - 1);
        self.error = None;
    }
}

impl Dialog for Settings {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        Some(match key.code {
            KeyCode::Enter => Action::Open,
            KeyCode::Up | KeyCode::BackTab => Action::Move(Motion::Line(-1)),
            KeyCode::Down | KeyCode::Tab => Action::Move(Motion::Line(1)),
            code => {
                self.edit(matches!(code, KeyCode::Char(_))).handle_event(&Event::Key(key));
                Action::Nothing
            }
        })
    }

    fn paste(&mut self, text: &str) {
        line::paste(self.edit(true), text);
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Back => return Flow::Close,
            Action::Open => return self.accept(cx),
            Action::Click(place) => self.go_to(place),
            Action::Move(Motion::Line(steps)) => {
                let way = if steps > 0 { Way::Up } else { Way::Down };
                self.go_to(way.step(self.at, self.fields.len()));
            }
            _ => {}
        }
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let theme = cx.theme;
        let inner = screen.dialog(over, WIDTH, self.fields.len() + HELP + 3, "Settings", "");
        for (place, field) in self.fields.iter().enumerate() {
            let mut pen = screen.pen(inner, place);
            pen.row_button(Action::Click(place)).left(field.name.label(), NAME.into(), theme.quiet());
            if place != self.at {
                pen.skip(2).put(field.input.value(), theme.text());
                continue;
            }
            let area = Rect::new(inner.x + NAME, inner.y + place as u16, inner.width.saturating_sub(NAME), 1);
            let style = if field.is_edited { theme.strong() } else { theme.selected().bold() };
            line::draw(screen, &field.input, area.intersection(inner), style);
        }
        let below = match &self.error {
            Some(error) => wrapped(error, inner.width.into(), theme.bad()),
            None => wrapped(&self.fields[self.at].name.help(cx.evaluation), inner.width.into(), theme.quiet()),
        };
        screen.lines(Rect { y: inner.y + self.fields.len() as u16 + 1, ..inner }.intersection(inner), &below);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![footer::upright("choose"), hint(Action::Open, "accept"), hint(Action::Back, "cancel")]
    }
}
