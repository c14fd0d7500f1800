//! The summary of the shift, to read, copy or save.

use crossterm::event::{KeyCode, KeyEvent};
use cutline_app::report::hand_over;
use cutline_app::state::{Content, Derived, FileWriter, Lane, Topic};
use cutline_engine::dataset::OutputKind;
use eyre::Result;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::actions::saving;
use crate::component::{Context, Dialog, DrawContext, Effect, Flow, Hint};
use crate::dialogs::{Page, PageText};
use crate::screen::Screen;
use crate::terminal::TerminalCommand;
use crate::text::{heading, labelled, wrapped};
use crate::widgets::footer::{self, hint};

pub(super) struct HandOver {
    summary: Derived<(), String>,
    page: Page,
}

impl HandOver {
    pub(super) fn open(cx: &mut Context) -> Result<()> {
        cx.state.ensure_may_show(Content::Conclusions)?;
        cx.state.reviews().log()?;
        cx.open(HandOver { summary: Derived::new("hand-over", Lane::Writes), page: page("Looking…".to_owned()) });
        Ok(())
    }
}

fn page(summary: String) -> Page {
    Page::new(move |cx, width| PageText::new("Hand-over", &cx.evaluation.request.title(), lines(cx, &summary, width)))
}

/// The summary with its headings and lists drawn as such. The page's title stands for its first heading.
fn lines(cx: &DrawContext, summary: &str, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let mut lines = Vec::new();
    for line in summary.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        if let Some(title) = line.strip_prefix("## ") {
            lines.push(heading(title, width, theme));
        } else if let Some(entry) = line.strip_prefix("- ") {
            lines.extend(labelled(Span::styled("•", theme.quiet()), 2, entry, width, theme.text()));
        } else {
            lines.extend(wrapped(line, width, theme.quiet()));
        }
    }
    lines
}

fn ask_where_to_save(summary: String, cx: &mut Context) {
    cx.open(saving::prompt("Save the summary", "Plain text that also reads as Markdown.", "hand-over.md", move |_| {
        let summary = summary.clone();
        Ok(FileWriter::new(OutputKind::HandOver, move |output| {
            output.write(summary.as_bytes())?;
            Ok(format!("Wrote {}.", output.path().display()))
        }))
    }));
}

impl Dialog for HandOver {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        (key.code == KeyCode::Char('y')).then_some(Action::Confirm)
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match (action, self.summary.get().cloned()) {
            (Action::Confirm, Some(summary)) => {
                cx.effects.push(Effect::Terminal(TerminalCommand::Copy(summary)));
                cx.tell("Copied the summary.");
            }
            (Action::Open, Some(summary)) => ask_where_to_save(summary, cx),
            _ => return self.page.update(action, cx),
        }
        Flow::Close
    }

    fn refresh(&mut self, cx: &mut Context) -> Flow {
        let Ok(log) = cx.state.reviews().log() else { return Flow::Close };
        let evaluation = cx.state.evaluation();
        let was_known = self.summary.get().is_some();
        cx.derive(&mut self.summary, Topic::Rows, (), || {
            let evaluation = evaluation.clone();
            move || log.with(|log| hand_over::summary(log, &evaluation))
        });
        if let Some(summary) = self.summary.get().filter(|_| !was_known) {
            self.page = page(summary.clone());
        }
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        self.page.draw(screen, cx, over);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![
            hint(Action::Confirm, "copy"),
            hint(Action::Open, "save"),
            footer::upright("scroll"),
            hint(Action::Back, "close"),
        ]
    }

    fn is_about_rows(&self) -> bool {
        true
    }
}
