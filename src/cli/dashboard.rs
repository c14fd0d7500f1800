//! `cutline QUEUE…`: the dashboard.

use std::path::PathBuf;

use clap::ValueEnum;
use color_eyre::eyre::Result;

use super::Answer;
use super::options::Queues;
use crate::tui::{self, Preferences, Theme};
use crate::workspace::Request;

#[derive(clap::Args)]
pub struct Args {
    /// Keep reading the file as it grows
    #[arg(long)]
    follow: bool,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    queues: Queues,
}

#[derive(clap::Args)]
pub struct Look {
    /// Hide each item's verdict, score and truth until it is reviewed
    #[arg(long)]
    blind: bool,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
    /// The colours [default: by the terminal's background, or none under NO_COLOR]
    #[arg(long)]
    theme: Option<ThemeName>,
    /// Keys, theme and mouse [default: ~/.config/cutline/config.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ThemeName {
    Dark,
    Light,
    None,
}

impl Look {
    pub fn open(self, mut request: Request, demo: bool) -> Result<Answer> {
        let saved = Preferences::read(self.config.as_deref())?;
        let named = self.theme.map(|name| [Theme::Dark, Theme::Light, Theme::None][name as usize]);
        let no_color = std::env::var_os("NO_COLOR").filter(|value| !value.is_empty()).map(|_| Theme::None);
        let theme = named.or(no_color).or(saved.theme);
        (request.measuring, request.opening.eager) = (true, true);
        tui::run(
            request,
            Preferences { theme, mouse: saved.mouse && !self.no_mouse, blind: self.blind, demo, ..saved },
        )?;
        Ok(Answer::Done)
    }
}

pub fn run(args: Args) -> Result<Answer> {
    let mut request = args.queues.request()?;
    request.opening.follow = args.follow;
    args.look.open(request, false)
}
