//! The dashboard. Events become actions, `update` changes the app without I/O, and drawing changes nothing.

mod action;
mod app;
mod config;
mod cursor;
mod dialogs;
mod frame;
mod input;
mod jobs;
mod keys;
mod list;
mod loading;
mod panels;
mod reviewing;
mod saving;
mod screen;
mod terminal;
mod text;
mod theme;
mod thresholds;
mod watching;
mod what_if;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use color_eyre::eyre::{Result, ensure};
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::Event;
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{execute, queue};

pub use config::Preferences;
pub use theme::Theme;

use self::app::{App, TerminalCommand};
use self::jobs::{Change, Workers};
use self::terminal::{Takeover, Terminal};
use crate::dataset::Request;

enum Message {
    Input(Event),
    Change(Change),
    Background(Theme),
    Suspend,
    Stop,
}

/// Returns anything that the user should still see afterwards.
pub fn run(request: Request, preferences: Preferences) -> Result<Option<String>> {
    ensure!(
        io::stdout().is_terminal(),
        "the dashboard needs a terminal; `cutline eval` and `cutline score` print to a pipe"
    );
    let (sender, messages) = channel();
    let mut workers = Workers::new(sender.clone(), Message::Change);
    let mut app = App::new(request, preferences)?;
    // Before any reader runs, since one may put a hook of its own in front of this.
    terminal::restore_on_panic();
    app.jobs.drain(..).for_each(|job| workers.submit(job));
    let takeover = Takeover::begin(app.preferences.mouse)?;
    terminal::listen(&sender)?;
    if app.preferences.theme.is_none() {
        terminal::ask_background()?;
    }
    let shown = show(&mut app, &messages, &mut workers, takeover);
    app.before_quitting();
    app.jobs.drain(..).for_each(|job| workers.submit(job));
    workers.finish_writes();
    // A write that failed after the last frame must still be reported.
    app.toast = None;
    for message in messages.try_iter() {
        if let Message::Change(change) = message {
            change(&mut app);
        }
    }
    shown?;
    app.into_result()
}

/// Draws, waits for a message, drains the channel, and draws once again. Nothing is drawn while idle.
fn show(
    app: &mut App,
    messages: &Receiver<Message>,
    workers: &mut Workers<Message>,
    mut takeover: Takeover,
) -> Result<()> {
    let mut terminal = terminal::open()?;
    while !app.done {
        draw(app, &mut terminal)?;
        app.jobs.drain(..).for_each(|job| workers.submit(job));
        let first = match app.next_tick() {
            Some(due) => messages.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
            None => messages.recv().ok(),
        };
        for message in first.into_iter().chain(messages.try_iter()) {
            match message {
                Message::Input(event) => app.handle(&event),
                Message::Change(change) => change(app),
                Message::Background(theme) => app.theme = theme,
                Message::Suspend => app.wishes.push(TerminalCommand::Suspend),
                Message::Stop => app.done = true,
            }
            if app.done {
                return Ok(());
            }
        }
        app.tick(Instant::now());
        for wish in std::mem::take(&mut app.wishes) {
            match wish {
                TerminalCommand::Copy(text) => execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))?,
                TerminalCommand::Mouse(on) => terminal::capture_mouse(on)?,
                TerminalCommand::Suspend => {
                    drop(takeover);
                    terminal::stop_until_continued()?;
                    takeover = Takeover::begin(app.preferences.mouse)?;
                    terminal = terminal::open()?;
                }
            }
        }
    }
    Ok(())
}

fn draw(app: &mut App, terminal: &mut Terminal) -> io::Result<()> {
    queue!(terminal.backend_mut(), BeginSynchronizedUpdate)?;
    let mut drawn = None;
    terminal.draw(|frame| {
        let result = drawn.insert(frame::draw(app, frame.buffer_mut()));
        if let Some(position) = result.cursor {
            frame.set_cursor_position(position);
        }
    })?;
    app.after_frame(drawn.unwrap_or_default());
    execute!(terminal.backend_mut(), EndSynchronizedUpdate)
}

#[cfg(test)]
mod tests;
