//! Learning a score from the queue's labels, and switching the fields that it reads.

use std::sync::Arc;

use cutline_app::state::{Command, Content, LoadReason};
use cutline_core::mapping::FieldNames;
use cutline_core::policy::Cut;
use cutline_core::queue::Role;
use cutline_engine::dataset::learning::FieldChoices;
use cutline_engine::dataset::{Evaluation, Request, load_model};
use cutline_engine::explain::dashboard;
use cutline_score::learned;
use eyre::{OptionExt, Result, bail, ensure};

use super::layout;
use crate::action::Action;
use crate::component::Context;
use crate::dialogs::{Confirm, Picker};
use crate::panel::Panel;
use crate::words::has_labels;

/// Fits a score to the queue's labels. The user is asked first when that would replace a score or a verdict.
pub(crate) fn learn(cx: &mut Context) -> Result<()> {
    let evaluation = idle(cx)?;
    ensure!(!evaluation.request.mode.is_followed(), "A followed file cannot be learned from. Open a copy of it.");
    let mut request = cx.state.request();
    if request.learns() && evaluation.likely_truths.is_empty() {
        offer_to_refit_or_stop(request, cx);
        return Ok(());
    }
    request.model = Some(Arc::new(load_model(learned::NAME)?));
    request.model_path = None;
    request.cut = None;
    request.bar = None;
    request.invert = false;
    request.expected = None;

    if !has_labels(evaluation) {
        return with_likely_truth(request, LoadReason::Learning, cx);
    }
    if evaluation.cut == Cut::Nothing {
        load(request, LoadReason::Learning, cx);
    } else {
        let text = "Learn a score from this queue's labels, and cut that instead?".to_owned();
        cx.open(Confirm::new("Learn", text, move |cx| load(request, LoadReason::Learning, cx)));
    }
    Ok(())
}

/// Takes the field whose values look like labels as the truth.
pub(crate) fn take_truth(cx: &mut Context) -> Result<()> {
    let evaluation = idle(cx)?;
    ensure!(
        !has_labels(evaluation),
        "The queue has a truth already. To take another field, use {}",
        cx.key(Action::Mapping)
    );
    with_likely_truth(cx.state.request(), LoadReason::Role, cx)
}

/// The evaluation, unless a blind review hides the labels or the queue is still being read or fitted.
fn idle<'a>(cx: &Context<'a>) -> Result<&'a Evaluation> {
    cx.state.ensure_may_show(Content::Conclusions)?;
    ensure!(cx.state.loading().learning().is_none(), "The model is still being fitted.");
    cx.state.settled()
}

fn load(request: Request, reason: LoadReason, cx: &mut Context) {
    cx.run(Command::Load(request.into(), reason));
}

fn load_with_truth(mut request: Request, field: String, reason: LoadReason, cx: &mut Context) {
    request.read_options.mapping.fields.insert(Role::Truth, FieldNames::One(field));
    load(request, reason, cx);
}

/// Loads the queue with its likely truth field. When several fields look like the truth, the user chooses.
fn with_likely_truth(request: Request, reason: LoadReason, cx: &mut Context) -> Result<()> {
    let state = cx.state;
    match state.evaluation().likely_truths.as_slice() {
        [] => bail!(
            "No item has a label, and no field looks like one. Review some, or name the field that holds them with {}",
            cx.key(Action::Mapping)
        ),
        [only] => load_with_truth(request, only.clone(), reason, cx),
        fields => cx.open(Picker::new("The truth is in", fields.to_vec(), move |field, cx| {
            load_with_truth(request, field, reason, cx)
        })),
    }
    Ok(())
}

/// What the key for learning offers when the queue is scored by a learned model already.
fn offer_to_refit_or_stop(request: Request, cx: &mut Context) {
    let choices = vec![
        ("Learn again".to_owned(), "with any new reviews".to_owned()),
        ("Drop the model".to_owned(), "and show the whole queue".to_owned()),
    ];
    cx.open(Picker::with_asides("The learned model", choices, move |choice, cx| {
        if choice == 0 {
            return cx.run(Command::Load(request.into(), LoadReason::Learning));
        }
        let request = Request { model: None, cut: None, bar: None, field_choices: FieldChoices::default(), ..request };
        cx.run(Command::Load(request.into(), LoadReason::Model));
    }));
}

/// Goes to the matrix, and says what to do next.
pub(crate) fn learned(cx: &mut Context) {
    if cx.panel != Panel::Model {
        cx.show(Panel::suiting(cx.state));
    }
    let auc = cx.state.evaluation().separation.map(|separation| format!(", with an AUC of {:.2}", separation.auc));
    let advice = dashboard::after_learning(cx.key(Action::BestBar), cx.key(Action::Show(Panel::Model)));
    cx.tell(&format!("Learned a score{}. {advice}", auc.unwrap_or_default()));
    layout::save(cx);
}

/// Fits the model again, with other fields switched on and off.
fn refit(field_choices: FieldChoices, cx: &mut Context) {
    let request = Request { field_choices, ..cx.state.request() };
    cx.run(Command::Load(request.into(), LoadReason::Fields));
}

/// Switches a field of a learned model on or off. A model of this queue is fitted again. A model from a file cannot be,
/// and only loses the field's terms.
pub(crate) fn switch_field(field: &str, on: bool, cx: &mut Context) -> Result<()> {
    let evaluation = idle(cx)?;
    if evaluation.request.learns() {
        refit(evaluation.request.field_choices.with_switched(field, on, evaluation.as_tuning_data()), cx);
        return Ok(());
    }
    let card = cx.state.model().card().ok_or_eyre("There is no model.")?;
    let mut terms = card.learned.iter().flat_map(|learned| &learned.terms);
    let key = cx.key(Action::Learn);
    let reset = cx.key(Action::ResetModel);
    ensure!(!on || !cx.state.model().is_changed(), "To bring back the fields that you switched off, use {reset}");
    ensure!(!on, "This saved model has no points for {field}. {key} learns a new one from this queue.");
    ensure!(
        !terms.any(|term| term.required && term.fields.iter().any(|own| own == field)),
        "This saved model cannot do without {field}. {key} learns a new one from this queue."
    );
    cx.run(Command::EditModel(card.without_field(field)?.into()));
    Ok(())
}

/// Undoes the user's switching of fields.
pub(crate) fn reset(cx: &mut Context) {
    let state = cx.state;
    match &state.evaluation().request.field_choices.switched {
        Some(switched) => refit(switched.before.clone(), cx),
        None => cx.run(Command::ResetModel),
    }
}
