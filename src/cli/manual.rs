//! `cutline completions` and `cutline man`, made from the same definitions as `--help`.

use std::path::PathBuf;

use clap::Command;
use eyre::{Result, WrapErr};

use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  cutline completions bash > ~/.local/share/bash-completion/completions/cutline")]
pub struct CompletionArgs {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cutline man | man -l -\n  cutline man --dir ~/.local/share/man/man1")]
pub struct ManArgs {
    /// Write a page for every command into this folder
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

pub fn completions(args: CompletionArgs, mut cli: Command) -> Result<Answer> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "cutline", &mut script);
    console::print(&String::from_utf8(script)?).map(|()| Answer::Done)
}

pub fn man(args: ManArgs, cli: Command) -> Result<Answer> {
    match args.dir {
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(cli, &folder))
            .wrap_err_with(|| format!("cannot write to {}", folder.display()))?,
        None => clap_mangen::Man::new(cli).render(&mut std::io::stdout())?,
    }
    Ok(Answer::Done)
}
