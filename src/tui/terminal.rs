//! Takes over the terminal and gives it back, however the program ends.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::mem::ManuallyDrop;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;

use crossterm::event::MouseEventKind::Moved;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, KeyCode,
    KeyModifiers,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use cutline_read::system::{Temporary, TerminalSignal, os, signals};
use eyre::{Result, WrapErr};
use ratatui::backend::CrosstermBackend;

use super::theme::Theme;

/// Presses, drags and the wheel in SGR form. Crossterm's own command also reports every bare movement.
const MOUSE_ON: &[u8] = b"\x1B[?1000h\x1B[?1002h\x1B[?1006h";
/// The OSC 11 query for the background colour.
const ASK_BACKGROUND: &[u8] = b"\x1B]11;?\x1B\\";

/// Everything that the loop waits for.
pub(crate) enum Message {
    Input(Event),
    /// A job has posted a result.
    Wake,
    /// The terminal has told its background colour, which this theme suits.
    Background(Theme),
    Suspend,
    /// A signal has come, or the terminal has closed.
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
    /// Enters raw mode and the alternate screen. The guard is made first, so that a later failure restores the
    /// terminal.
    pub(crate) fn begin(mouse: bool) -> io::Result<Takeover> {
        terminal::enable_raw_mode()?;
        let takeover = Takeover;
        execute!(io::stdout(), EnterAlternateScreen)?;
        if os::INPUT_IS_ESCAPES {
            execute!(io::stdout(), EnableBracketedPaste)?;
        }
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
    _ = capture_mouse(false);
    _ = execute!(io::stdout(), DisableBracketedPaste);
    _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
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

/// The terminal is never dropped, because ratatui's `drop` panics when the window has gone. [`Takeover`] restores the
/// cursor.
pub(crate) fn open() -> io::Result<ManuallyDrop<Terminal>> {
    let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
    ratatui::Terminal::new(backend).map(ManuallyDrop::new)
}

/// Whether the window has been closed. Output then no longer counts as a terminal.
pub(crate) fn has_hung_up() -> bool {
    !io::stdout().is_terminal()
}

pub(crate) fn capture_mouse(on: bool) -> io::Result<()> {
    match on {
        true if os::INPUT_IS_ESCAPES => send(MOUSE_ON),
        true => execute!(io::stdout(), EnableMouseCapture),
        false => execute!(io::stdout(), DisableMouseCapture),
    }
}

/// Asks for the background colour. The answer arrives among the keys, so a terminal that gives no answer delays
/// nothing.
pub(crate) fn ask_background() -> io::Result<()> {
    if os::INPUT_IS_ESCAPES { send(ASK_BACKGROUND) } else { Ok(()) }
}

fn send(bytes: &[u8]) -> io::Result<()> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
}

/// Opens a link with `$BROWSER`, or else with the desktop's own opener. The link is one argument, and no shell sees it.
pub(crate) fn browse(link: &str) -> Result<()> {
    let named = std::env::split_paths(&std::env::var_os("BROWSER").unwrap_or_default()).next().unwrap_or_default();
    let named = named.to_string_lossy();
    let mut words: Vec<&str> = named.split_whitespace().filter(|word| *word != "%s").collect();
    if words.is_empty() {
        words.extend(os::LINK_OPENER);
    }
    let program = words.remove(0);
    let mut command = Command::new(program);
    command.args(words).arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut browser =
        command.spawn().wrap_err_with(|| format!("cannot start {program}; name your browser in BROWSER"))?;
    thread::spawn(move || browser.wait());
    Ok(())
}

/// Stops the process as Ctrl-Z would in a shell, and returns after `fg`.
pub(crate) fn stop_until_continued() -> io::Result<()> {
    signals::suspend()
}

/// Starts the threads that turn input, signals and a closed terminal into messages.
pub(crate) fn listen(messages: &Sender<Message>) -> io::Result<()> {
    let for_signals = messages.clone();
    // A signal becomes a message, so that the loop can finish its writes and restore the terminal.
    signals::listen(Arc::new(move |signal| {
        _ = for_signals.send(if signal == TerminalSignal::Suspend { Message::Suspend } else { Message::Stop });
    }))?;
    let for_input = messages.clone();
    thread::spawn(move || forward_input(&for_input));
    Ok(())
}

/// Input that can no longer be read ends the dashboard.
fn forward_input(messages: &Sender<Message>) {
    let mut reply = BackgroundReply::default();
    while let Ok(event) = event::read() {
        // A Windows console also reports every bare movement of the mouse.
        let is_idle = event.as_mouse_event().is_some_and(|mouse| mouse.kind == Moved);
        if !is_idle && let Some(message) = reply.sift(event) {
            _ = messages.send(message);
        }
    }
    _ = messages.send(Message::Stop);
}

/// Picks `ESC ] 11;rgb:RRRR/GGGG/BBBB` out of the keys, where its letters would be taken for reviews.
#[derive(Default)]
struct BackgroundReply(Option<String>);

impl BackgroundReply {
    /// Returns nothing while the reply is arriving, its theme at its end, and any other event as it came.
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

/// The theme that suits the colour in a reply, by how bright the eye finds its red, green and blue.
fn theme_for(reply: &str) -> Option<Theme> {
    let (_, channels) = reply.split_once(':')?;
    let mut brightness = 0.0;
    for (hex, share) in channels.split('/').zip([0.3, 0.59, 0.11]) {
        let level = u8::from_str_radix(hex.get(..2)?, 16).ok()?;
        brightness += f64::from(level) * share;
    }
    Some(if brightness > 128.0 { Theme::Light } else { Theme::Dark })
}
