//! Takes over the terminal and gives it back, however the program ends.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::mem::ManuallyDrop;
use std::process::{Command, Stdio};
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, Event, KeyCode, KeyModifiers,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use cutline_read::system::{Temporary, signals};
use eyre::{Result, WrapErr};
use ratatui::backend::CrosstermBackend;
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::SIGTSTP;
use signal_hook::iterator::Signals;

use super::theme::Theme;

/// Presses, drags and the wheel in SGR form. Crossterm's own command also reports every bare movement.
const MOUSE_ON: &[u8] = b"\x1B[?1000h\x1B[?1002h\x1B[?1006h";
const ASK_BACKGROUND: &[u8] = b"\x1B]11;?\x1B\\";

/// Everything that the loop waits for.
pub(crate) enum Message {
    Input(Event),
    /// A job has posted a result.
    Wake,
    Background(Theme),
    Suspend,
    Stop,
}

/// What only the terminal's owner can do.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum TerminalCommand {
    Copy(String),
    Browse(String),
    Mouse(bool),
    Suspend,
}

pub(crate) type Terminal = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

/// Gives the terminal back when dropped.
pub(crate) struct Takeover;

impl Takeover {
    pub(crate) fn begin(mouse: bool) -> io::Result<Takeover> {
        terminal::enable_raw_mode()?;
        let takeover = Takeover;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)?;
        capture_mouse(mouse).map(|()| takeover)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    // The terminal may be gone, and then there is nothing to restore.
    _ = terminal::disable_raw_mode();
    _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
}

/// A panic on any thread ends the program with the terminal restored, rather than leave it half alive.
pub(crate) fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
        Temporary::remove_all();
        std::process::exit(101);
    }));
}

/// It is never dropped, because ratatui's `drop` panics when the terminal has gone. [`Takeover`] restores the cursor.
pub(crate) fn open() -> io::Result<ManuallyDrop<Terminal>> {
    let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
    ratatui::Terminal::new(backend).map(ManuallyDrop::new)
}

/// A terminal that has been closed no longer answers as one.
pub(crate) fn has_hung_up() -> bool {
    !io::stdout().is_terminal()
}

pub(crate) fn capture_mouse(on: bool) -> io::Result<()> {
    if on { send(MOUSE_ON) } else { execute!(io::stdout(), DisableMouseCapture) }
}

/// The answer arrives among the keys, so a terminal that gives none delays nothing.
pub(crate) fn ask_background() -> io::Result<()> {
    send(ASK_BACKGROUND)
}

fn send(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
}

/// With `$BROWSER`, or else the desktop's own opener. The link is one argument, and no shell sees it.
pub(crate) fn browse(link: &str) -> Result<()> {
    let named = std::env::var("BROWSER").unwrap_or_default();
    let mut words = named.split(':').next().unwrap_or_default().split_whitespace().filter(|word| *word != "%s");
    let program = words.next().unwrap_or(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
    let mut command = Command::new(program);
    command.args(words).arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut browser =
        command.spawn().wrap_err_with(|| format!("cannot start {program}; name your browser in BROWSER"))?;
    thread::spawn(move || browser.wait());
    Ok(())
}

pub(crate) fn stop_until_continued() -> io::Result<()> {
    signal_hook::low_level::emulate_default_handler(SIGTSTP)
}

/// Starts the threads that turn input, signals and a closed terminal into messages.
pub(crate) fn listen(messages: &Sender<Message>) -> io::Result<()> {
    let mut signals = Signals::new(signals::take_over().into_iter().chain([SIGTSTP]))?;
    let [for_signals, for_input, for_hangup] = [(); 3].map(|()| messages.clone());
    thread::spawn(move || {
        signals.forever().try_for_each(|signal| {
            for_signals.send(if signal == SIGTSTP { Message::Suspend } else { Message::Stop }).ok()
        })
    });
    thread::spawn(move || {
        let mut reply = BackgroundReply::default();
        while let Ok(event) = event::read() {
            reply.sift(event).into_iter().for_each(|message| _ = for_input.send(message));
        }
        _ = for_input.send(Message::Stop);
    });
    // A terminal can close without a SIGHUP, and reading it would then spin.
    thread::spawn(move || {
        let output = io::stdout();
        let mut watched = [PollFd::new(&output, PollFlags::empty())];
        while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
        if watched[0].revents().contains(PollFlags::HUP) {
            _ = for_hangup.send(Message::Stop);
        }
    });
    Ok(())
}

/// Picks `ESC ] 11;rgb:RRRR/GGGG/BBBB` out of the keys, where its letters would be taken for reviews.
#[derive(Default)]
struct BackgroundReply(Option<String>);

impl BackgroundReply {
    fn sift(&mut self, event: Event) -> Option<Message> {
        let typed = event.as_key_event().map(|key| (key.code, key.modifiers));
        match (&mut self.0, typed) {
            (None, Some((KeyCode::Char(']'), KeyModifiers::ALT))) => self.0 = Some(String::new()),
            (Some(_), Some((KeyCode::Char('\\'), KeyModifiers::ALT) | (KeyCode::Char('g'), KeyModifiers::CONTROL))) => {
                return self.0.take().and_then(|text| theme_for(&text)).map(Message::Background);
            }
            (Some(text), Some((KeyCode::Char(letter), _)))
                if letter.is_ascii_hexdigit() || ";rg:/".contains(letter) =>
            {
                text.push(letter)
            }
            _ => {
                self.0 = None;
                return Some(Message::Input(event));
            }
        }
        None
    }
}

fn theme_for(reply: &str) -> Option<Theme> {
    let channels = reply.split_once(':')?.1.split('/').map(|hex| u8::from_str_radix(hex.get(..2)?, 16).ok());
    let brightness: f64 =
        channels.zip([0.3, 0.59, 0.11]).map(|(level, share)| Some(f64::from(level?) * share)).sum::<Option<_>>()?;
    Some(if brightness > 128.0 { Theme::Light } else { Theme::Dark })
}
