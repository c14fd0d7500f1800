//! The dashboard. Keys and clicks become actions, [`app`] routes them, and drawing changes nothing.

mod action;
mod actions;
mod app;
mod component;
mod config;
mod cursor;
mod dialogs;
mod events;
mod frame;
mod keys;
mod list;
mod mouse;
mod screen;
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
use std::time::Instant;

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

pub fn require_terminal() -> Result<()> {
    ensure!(
        io::stdout().is_terminal(),
        "the dashboard needs a terminal; `cutline eval` and `cutline score` print to a pipe"
    );
    Ok(())
}

/// Returns anything that the user should still see afterwards.
pub fn run(request: Request, pulls: Option<Pulls>, preferences: Preferences) -> Result<Option<String>> {
    require_terminal()?;
    let (sender, messages) = channel();
    let waker = sender.clone();
    let mut workers = Workers::new(move || _ = waker.send(Message::Wake));
    let mouse = preferences.mouse;
    let follows_background = preferences.theme.is_none();
    let mut app = App::new(request, preferences)?;
    app.pull_from(pulls);
    // Before any reader runs, since one may put a hook of its own in front of this.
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
    app.take_jobs().into_iter().for_each(|job| workers.submit(job));
}

/// Draws, waits for a message, drains the channel, and draws once again. Nothing is drawn while idle.
fn show(app: &mut App, messages: &Receiver<Message>, workers: &mut Workers, mut takeover: Takeover) -> Result<()> {
    let mut terminal = terminal::open()?;
    while !app.is_done() {
        draw(app, &mut terminal)?;
        submit_jobs(app, workers);
        let first = match app.next_tick() {
            Some(due) => messages.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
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
