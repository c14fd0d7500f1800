//! Making an exception from what is under the cursor, and choosing the rows that are measured.

use cutline_app::state::{Command, Content, LoadReason};
use cutline_core::policy::{Exception, Then};
use cutline_core::queue::condition::Condition;
use cutline_core::queue::{Record, Role};
use cutline_engine::dataset::{Request, Selection};
use eyre::{OptionExt, Report, Result};

use crate::component::Context;
use crate::dialogs::{NewException, Picker, Prompt, completion};
use crate::list::SliceScope;

/// Shows what an exception with this condition would do, or says why the condition cannot be used.
pub(crate) fn offer(when: Condition, cx: &mut Context) -> Result<()> {
    cx.state.ensure_may_show(Content::Conclusions)?;
    cx.state.evaluation().check_condition(&when)?;
    cx.open(NewException::new(Exception::new(when, Then::Escalate), type_condition));
    Ok(())
}

/// Offers an exception for the items of a slice or a fold.
pub(crate) fn of_slice(slice: &SliceScope, cx: &mut Context) {
    cx.attempt(|cx| offer(condition_of(slice).ok_or_eyre("That value cannot be written in a condition.")?, cx));
}

/// The condition that picks a slice's items. `None` when the value cannot be written in a condition.
fn condition_of(SliceScope { field, value }: &SliceScope) -> Option<Condition> {
    Condition::of_values(&[(field, value)])
}

/// Offers an exception for the fold under the cursor. On an item, asks which condition to use.
pub(crate) fn of_list(cx: &mut Context) {
    if let Some(fold) = cx.list.listing().fold_at(cx.list.cursor().at) {
        return of_slice(&fold, cx);
    }
    if !cx.may_show(Content::Conclusions) {
        return;
    }
    let choices = conditions_at_cursor(cx);
    let mut names: Vec<_> = choices.iter().map(|(when, origin)| (when.text().to_owned(), origin.to_string())).collect();
    names.push(("type a condition…".to_owned(), String::new()));
    cx.open(Picker::with_asides("An exception for", names, move |index, cx| match choices.get(index) {
        Some((when, _)) => cx.attempt(|cx| offer(when.clone(), cx)),
        None => type_condition("", cx),
    }));
}

/// The conditions that the filter, the open slice and the current item suggest, each with where it came from.
fn conditions_at_cursor(cx: &Context) -> Vec<(Condition, &'static str)> {
    let query = cx.list.query();
    let evaluation = cx.state.evaluation();
    let mut choices = Vec::new();
    if let Some(when) = query.filter.as_ref().and_then(|filter| filter.text().parse().ok()) {
        choices.push((when, "the filter"));
    }
    if let Some(when) = query.slice.as_ref().and_then(condition_of) {
        choices.push((when, "this slice"));
    }
    if let Some(item) = cx.list.current().and_then(|row| cx.list.item(row)) {
        for name in evaluation.key_names() {
            if tells_a_kind(&name, cx)
                && let Some(when) = having_value_of(&item.record, &name)
            {
                choices.push((when, "this item"));
            }
        }
    }
    choices.retain(|(when, _)| evaluation.check_condition(when).is_ok());
    choices
}

/// Whether a field sorts items into kinds: several items share a value of it, and it is not the triager's answer.
fn tells_a_kind(name: &String, cx: &Context) -> bool {
    let roles = &cx.state.evaluation().queue.roles;
    let is_shared = cx.list.profile().field(name).is_some_and(|field| field.values.iter().any(|(_, count)| *count > 1));
    let answer = [Role::Verdict, Role::Confidence, Role::Score, Role::Reason];
    is_shared && answer.iter().all(|role| roles.get(role) != Some(name))
}

/// The condition that a field has this record's value. A fraction is an amount and not a kind, so it gives none.
fn having_value_of(record: &Record, name: &str) -> Option<Condition> {
    let value = Record::show(record.get(name)?);
    if value.parse::<f64>().is_ok_and(|number| number.fract() != 0.0) {
        return None;
    }
    Condition::of_values(&[(name, &value)])
}

/// Asks for the condition of a new exception, starting from `text`.
pub(crate) fn type_condition(text: &str, cx: &mut Context) {
    const HELP: &str =
        "Such as: host in [dc-01, dc-02], or rule == scan and port < 1024. You see its effect before it counts.";
    if cx.may_show(Content::Conclusions) {
        let prompt =
            Prompt::editing("An exception for", HELP, text, |text, cx| offer(text.parse().map_err(Report::msg)?, cx));
        cx.open(prompt.completing(completion::condition));
    }
}

/// Asks which rows to measure. The prompt starts from the selection in force, or else from the list's filter.
pub(crate) fn choose_rows(cx: &mut Context) {
    const HELP: &str = "Such as: since 2026-03-01 until 2026-03-31, or where host == web-1. Unlike a filter, this changes the \
        matrix. Empty measures all.";
    if !cx.may_show(Content::Conclusions) {
        return;
    }
    let filter = cx.list.query().filter.as_ref().map(|filter| format!("where {}", filter.text()));
    let text = Some(cx.state.evaluation().request.selection.in_words()).filter(|text| !text.is_empty()).or(filter);
    cx.open(Prompt::editing("Measure only", HELP, &text.unwrap_or_default(), |text, cx| {
        let selection = Selection::parse(text, &cx.state.evaluation().request.zone)?;
        let request = Request { selection, ..cx.state.request() };
        cx.run(Command::Load(request.into(), LoadReason::Selection));
        Ok(())
    }));
}
