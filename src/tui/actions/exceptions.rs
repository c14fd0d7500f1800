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

/// Shows what it would do, or says why it cannot be one.
pub(crate) fn offer(when: Condition, cx: &mut Context) -> Result<()> {
    cx.state.ensure_may_show(Content::Conclusions)?;
    cx.state.evaluation().check_condition(&when)?;
    cx.open(NewException::new(Exception::new(when, Then::Escalate), type_condition));
    Ok(())
}

pub(crate) fn of_slice(slice: &SliceScope, cx: &mut Context) {
    cx.attempt(|cx| offer(condition_of(slice).ok_or_eyre("That value cannot be written in a condition.")?, cx));
}

fn condition_of(SliceScope { field, value }: &SliceScope) -> Option<Condition> {
    Condition::of_values(&[(field, value)])
}

/// From a fold, or else from a choice of the filter, the open slice and the values of the item.
pub(crate) fn of_list(cx: &mut Context) {
    if let Some(fold) = cx.list.listing().fold_at(cx.list.cursor().at) {
        return of_slice(&fold, cx);
    }
    if !cx.may_show(Content::Conclusions) {
        return;
    }
    let query = cx.list.query();
    let evaluation = cx.state.evaluation();
    let listed = query.filter.iter().filter_map(|filter| Some((filter.text().parse().ok()?, "the filter")));
    let sliced = query.slice.iter().filter_map(|slice| Some((condition_of(slice)?, "this slice")));
    let item = cx.list.current().and_then(|row| cx.list.item(row));
    let names = evaluation.key_names();
    let is_shared = |name: &&String| {
        cx.list.profile().field(name).is_some_and(|field| field.values.iter().any(|(_, count)| *count > 1))
    };
    let is_triagers = |name: &String| {
        [Role::Verdict, Role::Confidence, Role::Score, Role::Reason]
            .iter()
            .any(|role| evaluation.queue.roles.get(role) == Some(name))
    };
    let own = names.iter().filter(is_shared).filter(|name| !is_triagers(name)).filter_map(|name| {
        let value = Record::show(item?.record.get(name)?);
        let is_amount = value.parse::<f64>().is_ok_and(|number| number.fract() != 0.0);
        Some((Condition::of_values(&[(name, &value)]).filter(|_| !is_amount)?, "this item"))
    });
    let choices: Vec<(Condition, &str)> =
        listed.chain(sliced).chain(own).filter(|(when, _)| evaluation.check_condition(when).is_ok()).collect();
    let names = choices.iter().map(|(when, origin)| (when.text().to_owned(), origin.to_string()));
    let names = names.chain([("type a condition…".to_owned(), String::new())]).collect();
    cx.open(Picker::with_asides("An exception for", names, move |index, cx| match choices.get(index) {
        Some((when, _)) => cx.attempt(|cx| offer(when.clone(), cx)),
        None => type_condition("", cx),
    }));
}

pub(crate) fn type_condition(text: &str, cx: &mut Context) {
    const HELP: &str =
        "Such as: host in [dc-01, dc-02], or rule == scan and port < 1024. You see its effect before it counts.";
    if cx.may_show(Content::Conclusions) {
        let prompt =
            Prompt::editing("An exception for", HELP, text, |text, cx| offer(text.parse().map_err(Report::msg)?, cx));
        cx.open(prompt.completing(completion::condition));
    }
}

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
        let request = Request { selection, ..Request::clone(&cx.state.evaluation().request) };
        cx.run(Command::Load(request.into(), LoadReason::Selection));
        Ok(())
    }));
}
