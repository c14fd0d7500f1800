//! `cutline completions` and `cutline man`, made from the same definitions as `--help`.

use std::path::PathBuf;

use clap::CommandFactory;
use eyre::{Result, WrapErr};

use super::{Answer, Cli, console};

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

pub fn completions(args: CompletionArgs) -> Result<Answer> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "cutline", &mut script);
    console::print(&String::from_utf8(script)?).map(|()| Answer::Done)
}

pub fn man(args: ManArgs) -> Result<Answer> {
    match args.dir {
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .wrap_err_with(|| format!("cannot write to {}", folder.display()))?,
        None => clap_mangen::Man::new(Cli::command()).render(&mut std::io::stdout())?,
    }
    Ok(Answer::Done)
}
