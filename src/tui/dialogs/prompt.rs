//! A typed line: a threshold, a goal, a search, a note or a file name. A mistake keeps it open and says why.

use color_eyre::eyre::{Result, ensure, eyre};
use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::Dialog;
use crate::dataset::filter::Filter;
use crate::explain::format::rounded;
use crate::policy::{Bar, Floor, Goals};
use crate::store::Search;
use crate::tui::action::{Action, Question, View};
use crate::tui::app::App;
use crate::tui::panels::AuditList;
use crate::tui::screen::{Screen, Target};
use crate::tui::text::wrapped;

pub struct Prompt {
    pub question: Question,
    pub input: Input,
    /// The text is only an offer, and the first letter typed replaces it.
    is_offer: bool,
    error: Option<String>,
}

impl Prompt {
    pub fn edit(&mut self, key: KeyEvent) {
        if std::mem::take(&mut self.is_offer) && matches!(key.code, KeyCode::Char(_)) {
            self.input.reset();
        }
        self.input.handle_event(&Event::Key(key));
        self.error = None;
    }
}

impl App {
    pub fn ask(&mut self, question: Question) {
        let (evaluation, query) = (&self.evaluation, &self.list.query);
        let text = match question {
            Question::SavePolicy | Question::SaveReport | Question::Export if self.loading.is_partial() => {
                return self.fail("The queue is still being read.");
            }
            Question::SaveModel if self.what_if.card.is_none() => return self.fail("There is no model to save."),
            Question::Bar if !evaluation.cut.has_number() => {
                return self.fail("The queue has no confidence or score to cut.");
            }
            Question::Note if self.list.current().is_none() => return,
            Question::Bar => evaluation.setting.bar.to_string(),
            Question::Floor => evaluation.setting.floor.name(&evaluation.queue.scale).to_owned(),
            Question::Target => format!("{}%", rounded(evaluation.goals.max_miss * 100.0, 8)),
            Question::Minutes => evaluation.goals.minutes.to_string(),
            Question::Budget => evaluation.goals.budget.map(|budget| budget.to_string()).unwrap_or_default(),
            Question::Search => query.search.clone().unwrap_or_default(),
            Question::Filter => query.filter.as_ref().map(|filter| filter.text().to_owned()).unwrap_or_default(),
            Question::AuditSearch => self.audit.search.clone(),
            Question::Note => String::new(),
            Question::SavePolicy
            | Question::SaveReport
            | Question::SaveModel
            | Question::SaveMapping
            | Question::Export => self.usual_file_name(question),
        };
        let is_offer = !matches!(question, Question::Filter | Question::AuditSearch);
        self.dialog = Some(Dialog::Prompt(Prompt { question, input: Input::new(text), is_offer, error: None }));
    }

    pub(super) fn prompt_takes(&mut self, mut prompt: Prompt, action: Action) {
        match action {
            Action::Back => return,
            Action::Open => match self.answer(prompt.question, prompt.input.value().trim()) {
                Ok(()) => return,
                Err(error) => prompt.error = Some(format!("{error:#}")),
            },
            _ => {}
        }
        self.dialog = Some(Dialog::Prompt(prompt));
    }

    fn answer(&mut self, question: Question, text: &str) -> Result<()> {
        let (given, goals) = (Some(text).filter(|text| !text.is_empty()), &mut self.evaluation.goals);
        let mistake = |message: String| eyre!(message);
        match question {
            Question::Bar => {
                let bar: Bar = text.parse().map_err(mistake)?;
                self.evaluation.cut.check(bar)?;
                self.set_bar(bar);
            }
            Question::Floor => self.set_floor(Floor::parse(text, &self.evaluation.queue.scale)?),
            Question::Target => {
                let target = Goals::parse_share(text).map_err(mistake)?;
                goals.max_miss_edited |= std::mem::replace(&mut goals.max_miss, target) != target;
            }
            Question::Minutes => goals.minutes = Goals::parse_amount(text).map_err(mistake)?,
            Question::Budget => goals.budget = given.map(Goals::parse_amount).transpose().map_err(mistake)?,
            Question::Search => self.change_query(|query| query.search = given.map(String::from)),
            Question::Filter => {
                let filter = given.map(|text| Filter::new(text, &self.evaluation)).transpose()?;
                let reveals = filter
                    .as_ref()
                    .is_some_and(|filter| self.preferences.blind && filter.reveals(&self.hidden_fields()));
                ensure!(!reveals, "that would show what a blind review hides");
                self.change_query(|query| query.filter = filter);
            }
            Question::AuditSearch => {
                if self.audit.list != AuditList::Reviews {
                    Search::typed(text, &self.evaluation.request.zone)?;
                }
                self.search_audit(text.to_owned());
            }
            Question::Note => self.add_note(text.to_owned()),
            Question::SavePolicy
            | Question::SaveReport
            | Question::SaveModel
            | Question::SaveMapping
            | Question::Export => {
                ensure!(given.is_some(), "type a file name");
                ensure!(
                    !self.preferences.blind
                        || matches!(question, Question::SavePolicy | Question::SaveMapping | Question::SaveModel),
                    "that would show what a blind review hides"
                );
                self.offer_to_save(question, text);
            }
        }
        Ok(())
    }
}

fn title_and_hint(app: &App, question: Question) -> (&'static str, String) {
    let hint = |text: &str| text.to_owned();
    match question {
        Question::Bar => ("Bar", hint("A number such as 0.85 or 85%, or none to close nothing.")),
        Question::Floor => (
            "Floor",
            app.evaluation.queue.scale.names().iter().map(|name| format!("{name}, ")).collect::<String>() + "off",
        ),
        Question::Target => (
            "Miss target",
            hint("Such as 5%. A target edited after looking is marked so in the policy and the report."),
        ),
        Question::Minutes => ("Minutes per item", hint("What an analyst spends on one item.")),
        Question::Budget => ("Budget", hint("Items that people can read in a day. Empty for none.")),
        Question::Search => ("Search", hint("Text to find in any field. Empty shows all.")),
        Question::Filter => (
            "Filter",
            hint(
                "Such as: severity >= medium and (score > 60 or flags contains support). Any field works, and so do outcome, truth and decided_by.",
            ),
        ),
        Question::AuditSearch => (
            "Search the store",
            hint(
                "Words, a condition such as host == web-01, or id:A-7 rule:port-scan since:2026-03-01 until:… is:unchecked",
            ),
        ),
        Question::Note => ("Note", hint("It is kept with your name and the time.")),
        Question::SavePolicy => ("Save the policy", hint("The mapping, model, bar, floor and goals, for --policy.")),
        Question::SaveReport => ("Write the report", hint("One HTML page for signing this setting off.")),
        Question::SaveModel => ("Save the model", hint("As TOML, for --model.")),
        Question::SaveMapping => {
            ("Save this mapping", hint("So that --policy opens such files at once. Esc skips this."))
        }
        Question::Export if app.view == View::Audit => {
            ("Export the records", hint("CSV when the name ends in .csv, else JSON Lines."))
        }
        Question::Export => ("Export the listed items", hint("CSV when the name ends in .csv, else JSON Lines.")),
    }
}

/// At the bottom and undimmed, so that what it is about stays in view.
pub fn draw(screen: &mut Screen, app: &App, prompt: &Prompt, over: Rect) {
    let (theme, (title, hint)) = (app.theme, title_and_hint(app, prompt.question));
    let width = usize::from(over.width) - 4;
    let below = prompt
        .error
        .as_ref()
        .map_or_else(|| wrapped(&hint, width, theme.quiet()), |error| wrapped(error, width, theme.bad()));
    let height = (below.len() as u16).min(over.height / 2) + 3;
    let area = Rect { y: over.bottom() - height, height, ..over };
    Clear.render(area, screen.buffer);
    screen.target(over, Target::Button(Action::Back));
    screen.target(area, Target::Button(Action::Nothing));
    let inner = screen.panel(area, title, "");
    super::draw_input(screen, &prompt.input, inner, if prompt.is_offer { theme.selected() } else { theme.text() });
    screen.lines(Rect { y: inner.y + 1, height: inner.height - 1, ..inner }, &below);
}
