//! The policy in force, in the form that a store keeps with each run and plan, and the sign-off that it runs under.

use cutline_core::mapping::Mapping;
use cutline_core::policy::{Cut, Exception, Then};
use cutline_core::queue::Role;
use eyre::Result;
use jiff::civil::Date;

use crate::dataset::{Evaluation, PolicyFile, SavedRule};
use crate::explain::{exceptions, sentences};
use crate::store::{DecidingParts, Policy, SignOff, Signature};

/// The evaluation's policy as a file, as the parts that decide, and in words.
pub(super) fn stored_policy(evaluation: &Evaluation) -> Result<Policy> {
    let Evaluation { analysis, setting, .. } = evaluation;
    let in_force = analysis.exceptions.list.iter().filter(|each| each.is_in_force(analysis.exceptions.today));
    let parts = DecidingParts {
        cut: analysis.cut,
        bar: setting.bar,
        floor: setting.floor.name(&analysis.queue.scale).to_lowercase(),
        model: analysis.model.as_ref().map_or(0, |model| DecidingParts::hash_of_model(&model.card.text)),
        exceptions: in_force.map(exceptions::in_short).collect(),
        agreeing: analysis.agreeing().len(),
    };
    let text = PolicyFile::of(evaluation).to_toml()?;
    Ok(Policy::new(text, &parts, sentences::rule(evaluation, *setting)))
}

/// The terms on which the evaluation's policy runs.
pub fn sign_off(evaluation: &Evaluation) -> SignOff {
    let saved = evaluation.request.saved.as_deref();
    let is_as_saved = saved.is_some_and(|saved| decides_as(evaluation, &saved.rule));
    let signature = match saved.map_or(Signature::Uncertified, |saved| saved.signature) {
        Signature::Certified if !is_as_saved => Signature::Overridden,
        signature => signature,
    };
    SignOff {
        signature,
        hash: saved.map(|saved| saved.hash.clone()),
        saved_by: saved.and_then(|saved| saved.saved_by.clone()),
        saved_at: saved.and_then(|saved| saved.saved_at),
        max_miss: evaluation.goals.max_miss,
        minutes: evaluation.goals.minutes,
        share: saved.and_then(|saved| saved.share),
        incidents_per_escalation: saved.and_then(|saved| saved.incidents_per_escalation),
        // What the policy expects of a run was measured under its own rule.
        expected: evaluation.request.expected.filter(|_| signature != Signature::Overridden),
        is_weighted: evaluation.queue.weight.is_some(),
    }
}

/// Whether neither a flag nor the dashboard has changed what the saved policy closes, or its target.
fn decides_as(evaluation: &Evaluation, saved: &SavedRule) -> bool {
    let Evaluation { analysis, setting, goals } = evaluation;
    let request = &analysis.request;
    let floor = setting.floor.name(&analysis.queue.scale);
    let model = analysis.model.as_ref().map(|model| &model.card.text);
    // A small pull may lack the field that is cut, or the severity. Its items then escalate whatever the setting is.
    saved.cut.is_none_or(|cut| cut == analysis.cut || analysis.cut == Cut::Nothing)
        && (!analysis.cut.has_number() || saved.bar == Some(setting.bar))
        && (request.floor == saved.floor && analysis.queue.severity.is_none()
            || saved.floor.as_ref().is_some_and(|saved| saved.eq_ignore_ascii_case(floor)))
        && saved.max_miss == goals.max_miss
        && saved.model.as_ref().map(|card| &card.text) == model
        && saved.others == analysis.agreeing().len().saturating_sub(1)
        && effects(&saved.exceptions).eq(effects(&analysis.exceptions.list))
        && reads_alike(&saved.mapping, &request.read_options.mapping)
}

fn effects(exceptions: &[Exception]) -> impl Iterator<Item = (&str, Then, Option<Date>)> {
    exceptions.iter().filter(|each| !each.is_off).map(|each| (each.when.text(), each.then, each.expires))
}

/// Whether two mappings give the decision the same values.
fn reads_alike(one: &Mapping, other: &Mapping) -> bool {
    let mut deciding = Role::ALL.into_iter().filter(|role| role.decides() || *role == Role::Rule);
    deciding.all(|role| one.fields.get(&role) == other.fields.get(&role))
        && one.levels == other.levels
        && one.close == other.close
        && one.scale == other.scale
        && one.derive == other.derive
        && one.keys == other.keys
}
