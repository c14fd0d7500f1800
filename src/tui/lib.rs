//! The dashboard: cutline's views, widgets and dialogs, and the only crate that uses ratatui.
//!
//! The Rust interface of this crate is internal to cutline, and may change in any release. The binary reads the
//! user's [`Preferences`] and calls [`run`].
//!
//! # From a key to a frame
//!
//! 1. `terminal` turns input, signals and finished jobs into messages on one channel. The loop in this file drains
//!    the channel and then draws once, so a burst of drag events costs one frame.
//! 2. `keys` and `mouse` turn a message into an `Action`. The table in `key_table` drives the dispatch, the footer, the help,
//!    the palette and the manual.
//! 3. `app` offers the action to the open dialog, the tour, the view on screen and lastly `actions::global`.
//! 4. The taker of an action changes only its own state. It asks for everything else through a `Context`, most often
//!    with a command for `TriageState`, which owns all that the user changes and lives in `cutline-app`.
//! 5. `events` reacts to what the state reports. Each view then asks, in `refresh`, for the slow work that its next
//!    frame needs. That work runs on other threads, and the newest request wins.
//! 6. `frame` lays out the screen and draws it through a `Screen`. Drawing changes nothing, but it records what can be
//!    clicked and how much fitted, for the next event.
//!
//! # Where things are
//!
//! | place | holds |
//! |---|---|
//! | `component` | the `View` and `Dialog` traits, and the contexts that they work through |
//! | `panel`, `views` | the four views, and what fills the screen for each of their panels |
//! | `dialogs` | what opens over a view: prompts, pickers, pages, the mapping screen and the tour |
//! | `widgets` | the parts that views are drawn from, such as the sliders, the matrix and the table |
//! | `actions` | what an action does, when it needs no state of its own |
//! | `list` | which items are listed, in what order, and their fetched text |
//!
//! Start with `component.rs` and `app.rs`, and then read `views/slices.rs`, which is a whole view in one file.
//! Sentences about a decision or a certificate are not written here, but in `cutline_engine::explain`.

mod action;
mod actions;
mod app;
mod component;
mod config;
mod cursor;
mod dialogs;
mod events;
mod frame;
mod key_table;
mod keys;
mod list;
mod mouse;
mod panel;
mod question;
mod remedies;
mod screen;
mod sheet;
mod stops;
mod terminal;
mod text;
mod theme;
mod ui_state;
mod views;
mod widgets;
mod words;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crossterm::clipboard::CopyToClipboard;
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{execute, queue};
use cutline_app::state::{Pulls, Workers};
use cutline_engine::dataset::Request;
use eyre::{Result, ensure};

use self::app::App;
use self::terminal::{Message, Takeover, Terminal, TerminalCommand};
pub use config::Preferences;
pub use theme::Theme;

/// How often an idle inbox is drawn, so that its ages move on and snoozed items come back.
const AGES_EVERY: Duration = Duration::from_secs(60);

/// Fails when standard output is not a terminal, and names the commands that print to a pipe.
pub fn require_terminal() -> Result<()> {
    ensure!(
        io::stdout().is_terminal(),
        "the dashboard needs a terminal; `cutline eval` and `cutline score` print to a pipe"
    );
    Ok(())
}

/// Shows the dashboard until the user quits. Returns a message to print once the terminal has been given back.
pub fn run(request: Request, pulls: Option<Pulls>, preferences: Preferences) -> Result<Option<String>> {
    require_terminal()?;
    let (sender, messages) = channel();
    let waker = sender.clone();
    let mut workers = Workers::new(move || _ = waker.send(Message::Wake));
    let mouse = preferences.mouse;
    let follows_background = preferences.theme.is_none();
    let mut app = App::new(request, preferences)?;
    app.pull_from(pulls);
    // The hook is set before any reader runs, because a reader may put a hook of its own in front of this one.
    terminal::restore_on_panic();
    submit_jobs(&mut app, &mut workers);
    let takeover = Takeover::begin(mouse)?;
    terminal::listen(&sender)?;
    if follows_background {
        terminal::ask_background()?;
    }
    let shown = show(&mut app, &messages, &mut workers, takeover);
    app.before_quitting();
    submit_jobs(&mut app, &mut workers);
    workers.finish_writes();
    if !terminal::has_hung_up() {
        shown?;
    }
    app.finish()
}

fn submit_jobs(app: &mut App, workers: &mut Workers) {
    for job in app.take_jobs() {
        workers.submit(job);
    }
}

/// Draws, waits for a message, drains the channel, and draws once again. Only an inbox is drawn while idle.
fn show(app: &mut App, messages: &Receiver<Message>, workers: &mut Workers, mut takeover: Takeover) -> Result<()> {
    let mut terminal = terminal::open()?;
    while !app.is_done() {
        draw(app, &mut terminal)?;
        submit_jobs(app, workers);
        let first = match app.next_tick() {
            Some(due) => messages.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
            None if app.shows_ages() => messages.recv_timeout(AGES_EVERY).ok(),
            None => messages.recv().ok(),
        };
        for message in first.into_iter().chain(messages.try_iter()) {
            app.handle(message);
            if app.is_done() {
                return Ok(());
            }
        }
        app.tick(Instant::now());
        app.refresh();
        for command in app.take_terminal_commands() {
            match command {
                TerminalCommand::Copy(text) => execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))?,
                TerminalCommand::Browse(link) => app.report(terminal::browse(&link)),
                TerminalCommand::Mouse(on) => terminal::capture_mouse(on)?,
                TerminalCommand::Suspend => {
                    drop(takeover);
                    terminal::stop_until_continued()?;
                    takeover = Takeover::begin(app.has_mouse())?;
                    terminal = terminal::open()?;
                }
            }
        }
    }
    Ok(())
}

/// Draws one frame as a synchronised update, so that the terminal never shows half of it.
fn draw(app: &mut App, terminal: &mut Terminal) -> io::Result<()> {
    queue!(terminal.backend_mut(), BeginSynchronizedUpdate)?;
    terminal.draw(|frame| {
        if let Some(position) = app.draw(frame.buffer_mut()) {
            frame.set_cursor_position(position);
        }
    })?;
    execute!(terminal.backend_mut(), EndSynchronizedUpdate)
}

#[cfg(test)]
mod tests;
