//! A typed line: a search, a condition, a note or a file name. A mistake keeps it open and says why.

use crossterm::event::{Event, KeyCode, KeyEvent};
use eyre::Result;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::completion::Completions;
use super::line;
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Motion, Way};
use crate::screen::{Screen, Target};
use crate::text::wrapped;
use crate::theme::Theme;
use crate::widgets::footer::{self, hint};

/// Acts on the answer. An error is shown under the line, and the prompt stays open.
type OnAnswer = dyn Fn(&str, &mut Context) -> Result<()>;
/// Gives the completions for the text typed so far.
type Complete = dyn Fn(&str, &Context) -> Completions;

/// Takes a line of text and hands it to `on_answer`. Earlier answers are kept by the prompt's title.
pub(crate) struct Prompt {
    title: &'static str,
    help: String,
    input: Input,
    /// The text is only an offer, and the first letter typed replaces it.
    is_offer: bool,
    /// Why the last answer was refused. It takes the place of the help.
    error: Option<String>,
    on_answer: Box<OnAnswer>,
    /// How many earlier answers back the user has gone, and what was typed before that.
    recalled: Option<(usize, String)>,
    complete: Option<Box<Complete>>,
    completions: Completions,
    /// The completion that Tab has put in.
    chosen: Option<usize>,
    is_about_rows: bool,
}

impl Prompt {
    /// The first letter typed replaces `offer`.
    pub(crate) fn new(
        title: &'static str,
        help: &str,
        offer: &str,
        on_answer: impl Fn(&str, &mut Context) -> Result<()> + 'static,
    ) -> Prompt {
        let help = help.to_owned();
        let input = Input::new(offer.to_owned());
        let on_answer = Box::new(on_answer);
        Prompt {
            title,
            help,
            input,
            is_offer: true,
            error: None,
            on_answer,
            recalled: None,
            complete: None,
            completions: Completions::default(),
            chosen: None,
            is_about_rows: false,
        }
    }

    /// What is typed is added to `text`.
    pub(crate) fn editing(
        title: &'static str,
        help: &str,
        text: &str,
        on_answer: impl Fn(&str, &mut Context) -> Result<()> + 'static,
    ) -> Prompt {
        Prompt { is_offer: false, ..Prompt::new(title, help, text, on_answer) }
    }

    /// Lets Tab step through what `complete` offers for the typed text.
    pub(crate) fn completing(self, complete: impl Fn(&str, &Context) -> Completions + 'static) -> Prompt {
        Prompt { complete: Some(Box::new(complete)), ..self }
    }

    /// Says that `on_answer` holds row numbers.
    pub(crate) fn about_rows(self) -> Prompt {
        Prompt { is_about_rows: true, ..self }
    }

    /// Puts text in the line as if the user had typed it.
    fn replace(&mut self, text: String) {
        self.input = Input::new(text);
        self.is_offer = false;
        self.error = None;
    }

    /// Steps through earlier answers, as a shell does. Negative steps go back in time.
    fn recall(&mut self, steps: isize, cx: &Context) {
        let earlier = cx.ui.history.get(self.title).map_or(&[][..], Vec::as_slice);
        let (back, typed) = self.recalled.take().unwrap_or_else(|| (0, self.input.value().to_owned()));
        let back = back.saturating_add_signed(-steps).min(earlier.len());
        self.replace(earlier.get(earlier.len() - back).unwrap_or(&typed).clone());
        self.recalled = Some((back, typed));
        self.chosen = None;
    }

    /// Puts the next or the previous completion in place of the unfinished word.
    fn next_completion(&mut self, way: Way, cx: &Context) {
        self.offer_completions(cx);
        let (start, options) = &self.completions;
        let Some(next) = way.cycle(&Vec::from_iter(0..options.len()), &self.chosen.unwrap_or(usize::MAX)) else {
            return;
        };
        self.replace(format!("{}{}", &self.input.value()[..*start], options[next]));
        self.chosen = Some(next);
    }

    /// The offers hold still while Tab steps through them.
    fn offer_completions(&mut self, cx: &Context) {
        if let Some(complete) = self.complete.as_ref().filter(|_| self.chosen.is_none()) {
            self.completions = complete(self.input.value(), cx);
        }
    }

    /// Hands the answer over, and keeps an answer that was taken as the newest in the history.
    fn accept(&mut self, cx: &mut Context) -> Flow {
        let text = self.input.value().trim();
        if let Err(error) = (self.on_answer)(text, cx) {
            self.error = Some(format!("{error:#}"));
            return Flow::Stay;
        }
        let history = cx.ui.history.entry(self.title).or_default();
        history.retain(|earlier| earlier != text);
        if !text.is_empty() {
            history.push(text.to_owned());
        }
        Flow::Close
    }
}

impl Dialog for Prompt {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        match key.code {
            KeyCode::Enter => return Some(Action::Open),
            KeyCode::Up => return Some(Action::Move(Motion::Line(-1))),
            KeyCode::Down => return Some(Action::Move(Motion::Line(1))),
            KeyCode::Tab => return Some(Action::NextTab(Way::Up)),
            KeyCode::BackTab => return Some(Action::NextTab(Way::Down)),
            _ => self.chosen = None,
        }
        if std::mem::take(&mut self.is_offer) && matches!(key.code, KeyCode::Char(_)) {
            self.input.reset();
        }
        self.input.handle_event(&Event::Key(key));
        self.error = None;
        Some(Action::Nothing)
    }

    fn paste(&mut self, text: &str) {
        if std::mem::take(&mut self.is_offer) {
            self.input.reset();
        }
        line::paste(&mut self.input, text);
        self.chosen = None;
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Back => return Flow::Close,
            Action::Open => return self.accept(cx),
            Action::Move(Motion::Line(steps)) => self.recall(steps, cx),
            Action::NextTab(way) => self.next_completion(way, cx),
            _ => {}
        }
        Flow::Stay
    }

    fn refresh(&mut self, cx: &mut Context) -> Flow {
        self.offer_completions(cx);
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, _: &DrawContext, over: Rect) {
        draw(screen, self, over);
    }

    fn is_about_rows(&self) -> bool {
        self.is_about_rows
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = vec![hint(Action::Open, "accept"), hint(Action::Back, "cancel"), footer::upright("earlier")];
        if self.complete.is_some() {
            hints.push(hint(Action::NextTab(Way::Up), "complete"));
        }
        hints
    }
}

/// The prompt stands at the bottom and dims nothing, so that its subject stays in view.
fn draw(screen: &mut Screen, prompt: &Prompt, over: Rect) {
    let theme = screen.theme;
    let width = usize::from(over.width) - 4;
    let mut below = match &prompt.error {
        Some(error) => wrapped(error, width, theme.bad()),
        None => wrapped(&prompt.help, width, theme.quiet()),
    };
    if prompt.complete.is_some() {
        below.insert(0, completions_line(prompt, theme));
    }
    let height = (below.len() as u16).min(over.height / 2) + 3;
    let area = Rect { y: over.bottom() - height, height, ..over };
    Clear.render(area, screen.buffer);
    screen.target(over, Target::Button(Action::Back));
    screen.target(area, Target::Button(Action::Nothing));
    let inner = screen.panel(area, prompt.title, "");
    line::draw(screen, &prompt.input, inner, if prompt.is_offer { theme.selected() } else { theme.text() });
    screen.lines(Rect { y: inner.y + 1, height: inner.height - 1, ..inner }, &below);
}

/// The completions on offer, from two before the chosen completion on.
fn completions_line(prompt: &Prompt, theme: Theme) -> Line<'static> {
    let (_, options) = &prompt.completions;
    let first = prompt.chosen.unwrap_or(0).saturating_sub(2);
    let mut line = Line::default();
    for (index, option) in options.iter().enumerate().skip(first).take(40) {
        let style = if prompt.chosen == Some(index) { theme.accent().reversed() } else { theme.accent() };
        line.push_span(Span::styled(option.clone(), style));
        line.push_span("  ");
    }
    line
}
