//! What the dashboard writes: policies, reports, models, exports and closures.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_app::report::html;
use cutline_app::report::records::export;
use cutline_app::state::{Command, Content, FileWriter};
use cutline_engine::dataset::{Evaluation, OutputKind, PolicyFile, ReplacedPolicy};
use cutline_engine::explain::format::counted;
use cutline_engine::explain::{comparison, live, sentences, verdict};
use eyre::{OptionExt, Result, WrapErr, ensure};
use jiff::Timestamp;

use crate::action::Action;
use crate::component::Context;
use crate::dialogs::{Confirm, Prompt};
use crate::panel::Panel;
use crate::question;
use crate::words::is_mail;

/// The help of every prompt that exports rows.
pub(crate) const EXPORT_HINT: &str = "CSV when the name ends in .csv, else JSON Lines.";

/// Asks for a file's name. `writer` is called on Enter, so the file holds what was on screen then.
pub(crate) fn prompt(
    title: &'static str,
    help: &str,
    usual_name: &str,
    writer: impl Fn(&mut Context) -> Result<FileWriter> + 'static,
) -> Prompt {
    Prompt::new(title, help, usual_name, move |typed, cx| {
        let path = typed_path(typed, cx)?;
        let writer = writer(cx)?;
        cx.run(Command::Save { path, writer, replace: false });
        Ok(())
    })
}

/// The file that a typed name stands for. No shell has seen the name, so `~/` is expanded here.
#[cfg_attr(not(test), expect(unused_variables))]
pub(crate) fn typed_path(typed: &str, cx: &Context) -> Result<PathBuf> {
    ensure!(!typed.is_empty(), "type a file name");
    #[cfg(test)]
    if let Some(folder) = &cx.ui.only_folder {
        return Ok(folder.join(PathBuf::from(typed).file_name().ok_or_eyre("type a file name")?));
    }
    let at_home = typed.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok(at_home.unwrap_or(PathBuf::from(typed)))
}

/// Asks where to save the policy, once every doubt is settled.
pub(crate) fn policy(cx: &mut Context) -> Result<()> {
    if question::ask_before(Action::SavePolicy, cx) {
        return Ok(());
    }
    let opened = cx.state.evaluation().request.policy.as_ref();
    let name = opened.map_or("policy.toml".to_owned(), |path| path.display().to_string());
    let evaluation = cx.state.evaluation();
    let help = if evaluation.triagers.0.is_empty() {
        "The mapping, model, bar, floor and goals, for --policy.".to_owned()
    } else {
        format!("Use it as: cutline apply {} --policy FILE", comparison::arguments(evaluation))
    };
    cx.open(prompt("Save the policy", &help, &name, |cx| Ok(policy_writer(cx.state.settled()?.clone(), cx))));
    Ok(())
}

/// Writes the setting on screen, with all that the store holds by now.
fn policy_writer(on_screen: Evaluation, cx: &Context) -> FileWriter {
    let known = cx.state.known_exceptions();
    let plan_key = cx.key(Action::Plan).to_owned();
    let as_read = cx.state.request();
    FileWriter::new(OutputKind::Policy, move |output| {
        let path = output.path();
        let replaced = ReplacedPolicy::at(output, &known)?;
        let mut evaluation = with_kept_exceptions(on_screen.clone(), &replaced)?.measured()?;
        // A chosen triager borrows the first one's store, which must not pass for a store that the user named.
        Arc::make_mut(&mut evaluation.analysis.request).store = as_read.store.clone();
        let saved = [vec![format!("Saved {}.", path.display())], replaced.in_words(path)].concat().join(" ");
        let mut file = PolicyFile::signed(&evaluation, path, evaluation.request.now.unwrap_or_else(Timestamp::now))?;
        let changes = file.take_over_from(output, &as_read)?;
        file.write(output)?;
        let gate = evaluation.gate();
        let answer = verdict::headline(&gate, &evaluation.figures());
        let evidence = verdict::short(&evaluation, &gate.certificate);
        let advice = verdict::plan_advice(&gate.certificate, &plan_key);
        let price = live::price(&evaluation.price());
        Ok([vec![format!("{saved} {answer}: {evidence}.{advice} {price}")], changes].concat().join(" "))
    })
}

/// Adds the exceptions that only the replaced policy file has, so that saving over it loses none.
fn with_kept_exceptions(mut evaluation: Evaluation, replaced: &ReplacedPolicy) -> Result<Evaluation> {
    if replaced.keeps_any() {
        let exceptions = replaced.joined_with(&evaluation.exceptions.list);
        let reindexed = evaluation.analysis.reindex(exceptions, evaluation.setting.bar);
        reindexed.wrap_err("That policy has an exception which cannot be kept, so name another file")?;
    }
    Ok(evaluation)
}

/// Quits, after a question if that would lose what the user has made. Reviews are in the store already.
pub(crate) fn quit(cx: &mut Context) {
    let Some(unsaved) = cx.state.unsaved() else { return cx.quit(None) };
    let text = format!("Your changes to {unsaved} are not saved. Quit and lose them?");
    cx.open(Confirm::new("Quit", text, |cx| cx.quit(None)).or_instead(Action::SavePolicy, "save the policy"));
}

/// Asks where to write the sign-off report.
pub(crate) fn report(cx: &mut Context) -> Result<()> {
    cx.state.ensure_may_show(Content::Conclusions)?;
    cx.open(prompt("Write the report", "One HTML page for signing this setting off.", "report.html", |cx| {
        let on_screen = cx.state.settled()?.clone();
        Ok(FileWriter::new(OutputKind::Page, move |output| {
            let evaluation = on_screen.clone().measured()?;
            output.write(html::page(&evaluation, &[])?.as_bytes())?;
            Ok(format!("Wrote {}.", output.path().display()))
        }))
    }));
    Ok(())
}

/// Asks where to save the model, with the user's changes to it.
pub(crate) fn model(cx: &mut Context) -> Result<()> {
    let card = cx.state.model().card().ok_or_eyre("There is no model to save.")?.clone();
    let name = format!("{}-tuned.toml", card.name);
    let writer = FileWriter::new(OutputKind::Model, move |output| {
        output.write(card.text.as_bytes())?;
        Ok(format!("Saved. Use it with --model {}", output.path().display()))
    });
    cx.open(prompt("Save the model", "As TOML, for --model.", &name, move |_| Ok(writer.clone())));
    Ok(())
}

/// Offers to save the mapping that the user has just made.
pub(crate) fn mapping_prompt() -> Prompt {
    prompt(
        "Save this mapping",
        "This file will open this way from now on. A saved mapping opens others like it, as --policy. Esc skips this.",
        "mapping.toml",
        |cx| {
            let evaluation = cx.state.evaluation();
            let file = PolicyFile::of_mapping(evaluation.mapping.clone());
            let writer = FileWriter::new(OutputKind::Mapping, move |output| {
                file.write(output)?;
                Ok(format!("The mapping is saved. Open such files with --policy {}", output.path().display()))
            });
            Ok(FileWriter { is_lasting: true, ..writer })
        },
    )
}

/// Asks where to export the listed items. A folded list exports every row of each fold.
pub(crate) fn export_items(cx: &mut Context) -> Result<()> {
    cx.state.ensure_may_show(Content::Conclusions)?;
    cx.open(prompt("Export the listed items", EXPORT_HINT, "items.csv", |cx| {
        let evaluation = cx.state.settled()?.clone();
        let log = cx.state.reviews().log()?;
        let rows: Vec<usize> = cx.list.listing().matching.iter().map(|&row| row as usize).collect();
        Ok(FileWriter::new(OutputKind::Items, move |output| {
            let path = output.path();
            let records = log.with(|log| export::rows(log, &evaluation, &rows, output))?;
            Ok(format!("Wrote {} to {}.", counted(records, "record"), path.display()))
        }))
    }));
    Ok(())
}

/// Asks whether to close items for real, and shows the rule and its verdict with the question.
pub(crate) fn apply(cx: &mut Context) -> Result<()> {
    cx.state.evaluation().request.selection.refuse_in_apply()?;
    let evaluation = cx.state.settled()?.clone();
    let figures = evaluation.figures();
    ensure!(figures.counts.closed() > 0, "This setting closes nothing.");
    ensure!(
        !(evaluation.context.at_arrival && is_mail(&evaluation)),
        "Mail is closed on how urgent it is now. Press {} first.",
        cx.key(Action::SwitchPresent)
    );
    let store = evaluation.request.needed_store_path()?;
    let store = cx.state.request().policys_store_path().unwrap_or(store);
    if question::ask_before(Action::Apply, cx) {
        return Ok(());
    }
    let earlier = match evaluation.labels_set_aside() {
        Some(_) => ", and what the same rule closes of the earlier items that the model learned from,",
        None => "",
    };
    let text = format!(
        "Close {}{earlier} for real, and log each in {}? Those logged already are not logged twice, and reopened ones stay open.\n\n{}\n\n{}",
        counted(figures.counts.closed(), "item"),
        store.file_name().unwrap_or_default().display(),
        sentences::rule(&evaluation, evaluation.setting),
        verdict::in_full(&evaluation, &evaluation.certificate())
            + &verdict::plan_advice(&evaluation.certificate(), cx.key(Action::Plan))
    );
    cx.open(Confirm::new("Apply", text, |cx| {
        cx.show(Panel::Live);
        cx.tell("Applying…");
        cx.run(Command::Apply(evaluation.into()));
    }));
    Ok(())
}
