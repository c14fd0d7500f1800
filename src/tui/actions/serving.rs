//! Starting and stopping the serving of items: likeliest first, or in the order that a plan for labelling drew.

use std::sync::Arc;

use cutline_app::report::reading;
use cutline_app::report::records::reading::ReadingLog;
use cutline_app::state::{Command, Content, FileWriter, Served};
use cutline_core::queue::Truth;
use cutline_engine::apply::plan::{NewPlan, Proposal};
use cutline_engine::dataset::{Evaluation, OutputKind};
use cutline_engine::explain::format::hours;
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{dashboard, sentences};
use eyre::{Result, ensure};

use super::{layout, saving};
use crate::action::Action;
use crate::component::Context;
use crate::dialogs::{Confirm, Prompt, Standing};
use crate::list::Query;
use crate::panel::Panel;

/// Stops serving. From another order, a filter or another view, the key first leads back to the served items.
fn leave_or_return(cx: &mut Context, farewell: &str) {
    let usual = Query::usual(cx.state);
    if *cx.list.query() == usual && cx.panel.lists_items() {
        cx.run(Command::Serve(None));
        cx.tell(farewell);
    } else {
        cx.change_query(|query| *query = usual);
    }
}

/// Starts or stops likeliest first. Until there is a label of each kind, the order needs words to start from.
pub(crate) fn switch_likeliest(cx: &mut Context) -> Result<()> {
    if cx.state.serving().is_likeliest() {
        leave_or_return(cx, &format!("Likeliest first is off. {} goes on from here.", cx.key(Action::Likeliest)));
        return Ok(());
    }
    cx.state.ensure_may_show(Content::Conclusions)?;
    let evaluation = cx.state.settled()?;
    evaluation.backlog_fields()?;
    if [Truth::Real, Truth::Benign].into_iter().all(|truth| evaluation.index.total(truth) > 0) {
        cx.run(Command::Serve(Some(Served::Likeliest { words: String::new() })));
        return Ok(());
    }
    let Terms { real, benign, .. } = Terms::of(evaluation);
    let otherwise = if evaluation.given_scores().is_some() { "by score" } else { "at random" };
    let help = format!(
        "Type a few words that a {real} one would use, or just press Enter to start {otherwise}. \
         Once you have marked one {real} and one {benign}, the order learns from your reviews."
    );
    cx.open(Prompt::new("Likeliest first: words to start from", &help, "", |words, cx| {
        cx.run(Command::Serve(Some(Served::Likeliest { words: words.to_owned() })));
        Ok(())
    }));
    Ok(())
}

/// Opens the page about the served items, or says how to have items served.
pub(crate) fn show_progress(cx: &mut Context) {
    if cx.state.serving().served().is_some() {
        cx.open(Standing::default());
    } else {
        let likeliest = cx.key(Action::Likeliest);
        let plan = cx.key(Action::Plan);
        cx.fail(&format!("Nothing is under way. {likeliest} reads likeliest first, and {plan} plans labels."));
    }
}

/// Asks where to write the record of what was read likeliest first.
pub(crate) fn report_reading(cx: &mut Context) {
    const HELP: &str = "What was read, in what order, by whom, and why it stopped: one HTML page, or a row for each \
        item when the name ends in .csv or .jsonl.";
    cx.open(saving::prompt("Write the record of reading", HELP, "reading.html", |cx| {
        let evaluation = cx.state.settled()?.clone();
        let log = cx.state.reviews().log()?;
        Ok(FileWriter::new(OutputKind::Reading, move |output| {
            log.with(|log| reading::save(&ReadingLog::of(log, &evaluation)?, output))?;
            Ok(format!("Wrote {}.", output.path().display()))
        }))
    }));
}

/// Proposes a plan for labelling, or puts the served plan aside.
pub(crate) fn switch_plan(cx: &mut Context) -> Result<()> {
    if cx.state.serving().plan().is_some() {
        leave_or_return(cx, &format!("The plan is put aside. {} takes it up again.", cx.key(Action::Plan)));
        return Ok(());
    }
    let evaluation = cx.state.settled()?;
    ensure!(evaluation.can_close(), "{}", dashboard::nothing_to_certify(cx.key(Action::Likeliest)));
    cx.run(Command::ProposePlan(evaluation.clone().into()));
    Ok(())
}

/// Acts on the answer to a request for a plan.
pub(crate) fn consider(evaluation: Arc<Evaluation>, proposal: Proposal, cx: &mut Context) {
    match proposal {
        Proposal::Needless(why) => cx.tell(&format!("No plan is needed. {why}")),
        Proposal::Hopeless(why) => cx.fail(&why),
        Proposal::Unfinished { number, .. } => cx.run(Command::Serve(Some(Served::plan(number, &evaluation)))),
        Proposal::New(plan) => confirm(plan, evaluation, cx),
    }
}

/// Says what a new plan will cost, and records the plan on a yes.
fn confirm(plan: NewPlan, evaluation: Arc<Evaluation>, cx: &mut Context) {
    let minutes = evaluation.goals.minutes;
    let text = format!(
        "{} At {minutes} minutes each, that is {} hours.\n\n{}\n\nStart now?",
        plan.in_words(),
        hours(plan.labels as f64 * minutes),
        sentences::rule(&evaluation, evaluation.setting)
    );
    cx.open(Confirm::new("Plan for labelling", text, move |cx| cx.run(Command::RecordPlan(plan, evaluation))));
}

/// Fits the screen to the state, once the state has started or stopped serving.
pub(crate) fn adapt(cx: &mut Context) {
    if cx.state.serving().served().is_some() {
        cx.ui.has_chosen_view = false;
        cx.show(Panel::Work);
    }
    layout::save(cx);
}

/// A plan that is taken up again brings its setting, unless the user has asked for a bar or a floor.
pub(crate) fn restore_setting(cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    let is_free = evaluation.request.bar.is_none() && evaluation.request.floor.is_none();
    if let Some(setting) = cx.state.serving().served().and_then(|served| served.setting(evaluation)).filter(|_| is_free)
    {
        cx.run(Command::Set(setting));
    }
}
