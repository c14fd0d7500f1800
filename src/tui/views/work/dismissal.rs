//! Asks for the reason and the note of a dismissal. Enter alone takes the reason that was given last.

use crossterm::event::{Event, KeyCode, KeyEvent};
use cutline_app::state::Command;
use cutline_core::queue::pulled::{self, DismissalReason};
use cutline_engine::explain::format::counted;
use ratatui::layout::Rect;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use crate::action::Action;
use crate::actions::reviewing;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Motion, Way};
use crate::dialogs::line;
use crate::screen::Screen;
use crate::text::wrapped;
use crate::widgets::footer::{self, hint};

const WIDTH: usize = 72;

pub(super) struct Dismissal {
    rows: Vec<usize>,
    /// What is about to be dismissed, in words.
    what: String,
    reason: DismissalReason,
    note: Input,
}

impl Dismissal {
    /// `None` when no item is chosen.
    pub(super) fn of_chosen(cx: &Context) -> Option<Dismissal> {
        let rows = cx.list.chosen_rows();
        let what = match rows[..] {
            [] => return None,
            [only] => cx.list.item(only as u32).map(|item| item.reading.title.clone()).unwrap_or_default(),
            _ => reviewing::in_words(&rows, cx),
        };
        let reason = cx.ui.last_reason.unwrap_or(DismissalReason::ALL[0]);
        Some(Dismissal { rows, what, reason, note: Input::default() })
    }
}

impl Dialog for Dismissal {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        Some(match key.code {
            KeyCode::Enter => Action::Open,
            KeyCode::Up | KeyCode::BackTab => Action::Move(Motion::Line(-1)),
            KeyCode::Down | KeyCode::Tab => Action::Move(Motion::Line(1)),
            _ => {
                self.note.handle_event(&Event::Key(key));
                Action::Nothing
            }
        })
    }

    fn paste(&mut self, text: &str) {
        line::paste(&mut self.note, text);
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Back => return Flow::Close,
            Action::Open => {
                cx.ui.last_reason = Some(self.reason);
                let rows = std::mem::take(&mut self.rows);
                let note = self.note.value().trim().to_owned();
                reviewing::record(Command::Dismiss(rows.clone(), self.reason, note), &rows, cx);
                return Flow::Close;
            }
            Action::Move(Motion::Line(steps)) => {
                let way = if steps > 0 { Way::Up } else { Way::Down };
                self.reason = way.cycle(&DismissalReason::ALL, &self.reason).unwrap_or(self.reason);
            }
            Action::Click(place) => self.reason = DismissalReason::ALL.get(place).copied().unwrap_or(self.reason),
            _ => {}
        }
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let theme = cx.theme;
        let width = usize::from(over.width).min(WIDTH) - 4;
        let mut what = wrapped(&self.what, width, theme.strong());
        what.truncate(2);
        let effect = match cx.evaluation.queue.find_field(pulled::SOURCE) {
            Some(_) => "The next push closes it in the console under your name, unless it has changed there.",
            None => "It is kept as a benign review. This queue was not pulled from a console, so no push closes it.",
        };
        let effect = wrapped(effect, width, theme.quiet());
        let reasons = DismissalReason::ALL;
        let height = what.len() + reasons.len() + effect.len() + 7;
        let inner = screen.dialog(over, WIDTH, height, "Dismiss", &counted(self.rows.len() as u64, "item"));
        screen.lines(inner, &what);
        let top = what.len() + 1;
        for (place, reason) in reasons.into_iter().enumerate() {
            let (mark, style) =
                if reason == self.reason { ("(•)", theme.accent().bold()) } else { ("( )", theme.text()) };
            let mut pen = screen.pen(inner, top + place);
            pen.row_button(Action::Click(place)).put(mark, style).skip(1).put(reason.in_words(), style);
        }
        let note = Rect { y: inner.y + (top + reasons.len() + 1) as u16, ..inner }.intersection(inner);
        screen.pen(note, 0).put("Note", theme.quiet());
        line::draw(screen, &self.note, Rect { x: note.x + 5, ..note }.intersection(inner), theme.text());
        screen.lines(Rect { y: note.y + 2, ..inner }.intersection(inner), &effect);
        let mut pen = screen.pen(inner, usize::from(inner.height).saturating_sub(1));
        pen.button(" enter dismiss ", theme.accent().reversed(), Action::Open).skip(2);
        pen.button(" esc cancel ", theme.text().reversed(), Action::Back);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![footer::upright("reason"), hint(Action::Open, "dismiss"), hint(Action::Back, "cancel")]
    }

    fn is_about_rows(&self) -> bool {
        true
    }
}
