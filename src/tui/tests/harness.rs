use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use cutline_app::demo::{self, DemoRequest};
use cutline_app::state::Job;
use cutline_core::policy::Outcome;
use cutline_engine::dataset::{Evaluation, Mode, Request};
use cutline_read::Input;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::Preferences;
use crate::app::App;
use crate::terminal::Message;

/// Keys for the actions that only the palette has by default, so that a test can press them.
const FURTHER_KEYS: &str = r##"[keys]
type_bar = "B"
type_floor = "F"
target = "T"
floor_lowest = "{"
floor_off = "}"
plan = "^"
next_cell = "o"
pin = "p"
changed = "P"
invert = "~"
choose_rows = "V"
add_triager = "="
columns = "C"
fold = "Z"
sort = ">"
reverse = "<"
unreviewed = "X"
detail = "D"
open_link = "e"
copy_id = "y"
export = "E"
select_all = "ctrl-a"
tag = "#"
likeliest = "ctrl-l"
progress = "%"
blind = "ctrl-b"
slice_again = "&"
suggest = "*"
remove_exception = "-"
reset_model = "0"
save_model = "W"
mapping = "i"
present = "@"
trade_off = "$"
trust = "5"
model = "6"
compare = "7"
exceptions = "8"
"##;

pub(crate) fn preferences() -> Preferences {
    Preferences::parse(FURTHER_KEYS).unwrap()
}

pub(crate) struct Driver {
    pub(crate) app: App,
    /// As the command line gave it.
    pub request: Request,
    pub jobs: Vec<Job>,
    pub(crate) size: (u16, u16),
    pub lines: Vec<String>,
    pub(crate) buffer: Buffer,
    pub folder: tempfile::TempDir,
}

impl Driver {
    pub(crate) fn csv(text: &str) -> Driver {
        Driver::with(Request::default(), |path| std::fs::write(path, text).unwrap())
    }

    pub(crate) fn demo(name: &str, rows: Option<usize>) -> Driver {
        let demo = demo::ALL.into_iter().find(|demo| demo.name == name).unwrap();
        let request = (demo.request)().unwrap();
        let model = request.model.as_ref().map(|card| card.name.clone());
        Driver::with(request, |path| {
            let order = DemoRequest { rows: rows.unwrap_or(demo.rows), seed: 1, model: model.as_deref() };
            demo.save(&order, path, &Request::default()).unwrap()
        })
    }

    pub(crate) fn with(request: Request, write: impl FnOnce(&PathBuf)) -> Driver {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("queue");
        write(&path);
        let now = request.now.or("2026-04-01T09:00:00Z".parse().ok());
        let request = Request { inputs: vec![Input::Path(path)], mode: Mode::MEASURE, now, ..request };
        let app = App::new(request.clone(), preferences()).unwrap();
        let mut driver = Driver {
            app,
            request,
            jobs: Vec::new(),
            size: (80, 24),
            lines: Vec::new(),
            buffer: Buffer::default(),
            folder,
        };
        driver.settle();
        driver
    }

    /// Quits, and opens the same file again.
    pub(crate) fn reopen(&mut self, blind: bool) -> &mut Driver {
        self.app.before_quitting();
        self.settle();
        let preferences = Preferences { blind, ..preferences() };
        self.app = App::new(self.request.clone(), preferences).unwrap();
        self.settle()
    }

    /// Opens the same file again with the keys that a new user has.
    pub(crate) fn with_default_keys(&mut self) -> &mut Driver {
        self.app = App::new(self.request.clone(), Preferences::parse("").unwrap()).unwrap();
        self.settle()
    }

    pub(crate) fn draw(&mut self) {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        self.app.refresh();
        self.app.draw(&mut buffer);
        self.jobs.extend(self.app.take_jobs().into_iter().filter(|job| job.name != "watch"));
        let line = |y: u16| {
            let mut text = String::new();
            let mut x = 0;
            while x < self.size.0 {
                text += buffer[(x, y)].symbol();
                x += buffer[(x, y)].symbol().width().max(1) as u16;
            }
            text.trim_end().to_owned()
        };
        self.lines = (0..self.size.1).map(line).collect();
        self.buffer = buffer;
    }

    pub(crate) fn evaluation(&self) -> &Evaluation {
        self.app.state().evaluation()
    }

    pub(crate) fn settle(&mut self) -> &mut Driver {
        loop {
            while let Some(due) = self.app.next_tick() {
                self.app.tick(due);
            }
            self.draw();
            if self.jobs.is_empty() {
                return self;
            }
            self.jobs.remove(0).run(&|| ());
        }
    }

    pub(crate) fn send(&mut self, event: Event) -> &mut Driver {
        self.app.handle(Message::Input(event));
        self.settle()
    }

    /// A newline is Enter, and an escape is Esc.
    pub(crate) fn keys(&mut self, text: &str) -> &mut Driver {
        let code = |letter| match letter {
            '\n' => KeyCode::Enter,
            '\x1B' => KeyCode::Esc,
            '←' => KeyCode::Left,
            '→' => KeyCode::Right,
            '\t' => KeyCode::Tab,
            '↑' => KeyCode::Up,
            '↓' => KeyCode::Down,
            letter => KeyCode::Char(letter),
        };
        text.chars().fold(self, |driver, letter| driver.send(Event::Key(code(letter).into())))
    }

    pub(crate) fn mouse(&mut self, kind: fn(MouseButton) -> MouseEventKind, (column, row): (u16, u16)) -> &mut Driver {
        self.send(Event::Mouse(MouseEvent {
            kind: kind(MouseButton::Left),
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    }

    pub(crate) fn click(&mut self, text: &str) -> &mut Driver {
        let at = self.find(text);
        self.mouse(MouseEventKind::Down, at).mouse(MouseEventKind::Up, at)
    }

    pub(crate) fn resize(&mut self, width: u16, height: u16) -> &mut Driver {
        self.size = (width, height);
        self.send(Event::Resize(width, height))
    }

    #[track_caller]
    pub(crate) fn find(&self, text: &str) -> (u16, u16) {
        let found = self.lines.iter().zip(0..).find_map(|(line, y)| Some((line[..line.find(text)?].width() as u16, y)));
        found.unwrap_or_else(|| panic!("'{text}' is not on the screen:\n{}", self.text()))
    }

    /// A run of spaces counts as one, since a key in a sentence is drawn with a space at each edge.
    #[track_caller]
    pub(crate) fn shows(&mut self, text: &str) -> &mut Driver {
        if !self.lines.iter().any(|line| line.split_whitespace().collect::<Vec<_>>().join(" ").contains(text)) {
            self.find(text);
        }
        self
    }

    #[track_caller]
    pub(crate) fn lacks(&mut self, text: &str) -> &mut Driver {
        assert!(!self.text().contains(text), "'{text}' is on the screen:\n{}", self.text());
        self
    }

    pub(crate) fn text(&self) -> String {
        self.lines.join("\n")
    }

    /// Caught, noise, cleared, missed.
    pub(crate) fn cells(&self) -> [u64; 4] {
        let counts = self.evaluation().figures().counts;
        [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed].map(|cell| counts.of(cell))
    }

    pub(crate) fn listed(&self) -> Vec<u32> {
        self.app.list().listing().rows.to_vec()
    }
}
