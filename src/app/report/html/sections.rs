//! The report's words and figures, as the templates take them.

use cutline_core::policy::{Backtest, Counts, Cut, Figures, Fitted, Floor, Headline, Load, Outcome, Setting, Trial};
use cutline_engine::apply::sign_off;
use cutline_engine::dataset::{Analysis, Evaluation, PolicyFile};
use cutline_engine::explain::format::{amount, bound, capitalised, hours, percent, rounded};
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{grounds, live, sample, sentences, verdict};
use eyre::Result;
use serde_json::{Map, Value, json};

use crate::report::text;

fn share(part: u64, whole: u64) -> Option<String> {
    (whole > 0).then(|| percent(part as f64 / whole as f64))
}

/// The data, and everything that was assumed about it.
pub(crate) fn about(evaluation: &Evaluation, figures: &Figures) -> Result<Value> {
    let Evaluation { analysis: Analysis { request, queue, words, cut, .. }, goals, .. } = evaluation;
    let span = text::span(evaluation);
    let number = if *cut == Cut::Confidence { &words.confidence } else { &words.score };
    Ok(json!({
        "title": request.title(),
        "files": evaluation.files(),
        "written": evaluation.context.now.to_zoned_datetime(request.zone.clone()).date().to_string(),
        "version": env!("CARGO_PKG_VERSION"),
        "span": span,
        "days": figures.days,
        "days_declared": goals.days.is_some(),
        "zone": request.zone.iana_name().unwrap_or("the given zone"),
        "weighted_rows": queue.weight.as_ref().map(|_| queue.len()),
        "grouped": queue.group.is_some(),
        "unreadable": evaluation.index.unreadable,
        "model": evaluation.model.as_ref().map(|model| &model.card.name),
        "roles": queue.roles.iter().map(|(role, field)| json!([role, field])).collect::<Value>(),
        "minutes": rounded(goals.minutes, 3),
        "budget": goals.budget.map(amount),
        "number": cut.has_number().then_some(number),
        "bar": evaluation.setting.bar.to_string(),
        "incident": Terms::of(evaluation).incident,
        "closed": words.closed,
        "escalated": words.escalated,
        "policy": PolicyFile::of(evaluation).to_toml()?.lines().collect::<Value>(),
    }))
}

/// What a reader in a hurry needs.
pub(crate) fn answer(evaluation: &Evaluation, figures: &Figures) -> Value {
    let gate = evaluation.gate_at(figures);
    let terms = Terms::of(evaluation);
    let samples = gate.certificate.sample.iter().map(|own| {
        json!({
            "in_words": capitalised(&sample::in_full(own, terms)),
            "policy": own.source.policy,
            "closures": own.test.closures,
            "checked": own.checked,
            "errors": own.errors(),
            "caught": own.test.caught,
            "bound": bound(own.upper_bound()),
            "chance": rounded(own.test.alpha * 100.0, 3),
        })
    });
    json!({
        "headline": verdict::headline(&gate, figures),
        "passes": gate.passes(),
        "meets_target": gate.certificate.is_certified(),
        "evidence": verdict::in_full(evaluation, &gate.certificate),
        "samples": samples.collect::<Value>(),
        "rule": sentences::rule(evaluation, figures.setting),
        "budget": sentences::budget(figures, evaluation.goals.budget),
        "incidents": figures.incidents.real,
        "missed": figures.incidents.missed,
        "policy_file": evaluation.request.saved.as_ref().map(|_| live::sign_off(&sign_off(evaluation))),
        "price": (figures.counts.closed() > 0).then(|| format!("{} {}", live::price(&evaluation.price_in_force()), live::LIMITS)),
    })
}

/// The figures of the printed pages, which leave out the items that the rule was fitted to.
pub(crate) fn headline(headline: &Headline) -> Value {
    json!({
        "counts": counts(&headline.counts),
        "incidents": headline.incidents.real,
        "missed": headline.incidents.missed,
        "leaves_out": matches!(headline.fitted, Fitted::LeftOut(_)),
        "is_fitted": headline.fitted != Fitted::None,
    })
}

/// Each outcome under its name, and the totals.
pub(crate) fn counts(counts: &Counts) -> Value {
    let totals = [
        ("total", counts.total()),
        ("labelled", counts.labelled()),
        ("unlabelled", counts.unlabelled()),
        ("real", counts.of(Outcome::Missed) + counts.of(Outcome::Caught)),
        ("all_closed", counts.closed()),
    ];
    let named = Outcome::ALL.into_iter().map(|outcome| (outcome.name(), counts.of(outcome))).chain(totals);
    let mut figures: Map<String, Value> = named.map(|(name, number)| (name.to_owned(), number.into())).collect();
    figures.insert("closed_share".to_owned(), share(counts.closed(), counts.total()).into());
    figures.into()
}

pub(crate) fn load(load: &Load) -> Value {
    json!({"total": load.items, "per_day": load.per_day.map(amount), "peak": load.peak_day, "over": load.over_budget})
}

/// What every floor would cost at this bar. `None` for a queue without severities.
pub(crate) fn floor(evaluation: &Evaluation, figures: &Figures) -> Option<Value> {
    let scale = &evaluation.queue.scale;
    if scale.is_empty() {
        return None;
    }
    let all: Value = Floor::all(scale)
        .into_iter()
        .map(|floor| floor_cost(evaluation, Setting { floor, ..figures.setting }))
        .collect();
    Some(json!({"current": floor_cost(evaluation, figures.setting), "all": all}))
}

fn floor_cost(evaluation: &Evaluation, setting: Setting) -> Value {
    let figures = evaluation.index.figures(setting, &evaluation.goals);
    json!({
        "name": setting.floor.name(&evaluation.queue.scale),
        "is_off": setting.floor == Floor::Off,
        "current": setting.floor == evaluation.setting.floor,
        "load": load(&figures.floor_load),
        "overridden": figures.overridden,
        "saved": figures.incidents_saved,
        "missed": figures.incidents.missed,
        "certified": evaluation.certifies(figures.setting),
    })
}

pub(crate) fn sweep(evaluation: &Evaluation) -> Vec<Value> {
    let has_values = evaluation.index.value_range().is_some();
    let rows = evaluation.sweep(&[]).into_iter().filter(|_| has_values).map(|stop| {
        json!({
            "bar": stop.setting.bar.to_string(),
            "current": stop.setting == evaluation.setting,
            "closed": stop.counts.closed(),
            "hours": hours(stop.minutes_saved),
            "missed": stop.incidents_missed,
            "load": load(&stop.load),
            "certified": stop.certified,
        })
    });
    rows.collect()
}

pub(crate) fn certificate(evaluation: &Evaluation) -> Value {
    let certificate = &evaluation.certificate();
    json!({
        "certified": certificate.is_certified(),
        "is_by_sample": certificate.deciding_sample().is_some(),
        "unit": Terms::of(evaluation).unit(&certificate.labels.unit),
        "assumptions": grounds::assumptions(evaluation, certificate),
        "target": percent(certificate.max_miss),
        "target_edited": evaluation.goals.max_miss_edited,
        "incidents": certificate.labels.incidents,
        "missed": certificate.labels.missed,
        "unlabelled_missed": certificate.labels.unlabelled_missed,
        "bound": bound(certificate.labels.upper_bound),
        "needed": certificate.incidents_needed,
        "levels": evaluation.queue.scale.len().max(1),
        "candidates": evaluation.goals.candidates,
        "labels_random": evaluation.goals.labels_random,
        "auc": evaluation.separation.map(|separation| format!("{:.2}", separation.auc)),
        "auc_sampled": evaluation.separation.is_some_and(|separation| separation.sampled),
    })
}

/// `None` without labels, a bar to tune, or two days to split.
pub(crate) fn backtest(evaluation: &Evaluation) -> Option<Value> {
    let Evaluation { analysis: Analysis { queue, cut, .. }, setting, goals } = evaluation;
    let testable = cut.has_number() && evaluation.index.counts(*setting).labelled() > 0;
    let backtest = Backtest::split(queue, *cut, evaluation.calendar.as_ref().filter(|_| testable)?)?;
    let trial = backtest.trial(setting.floor, setting.bar, goals);
    let (result, drift) = sentences::backtest(&trial, backtest.split);
    let own = backtest.trial_of(*setting, goals);
    let mut parts = trial_rows(&backtest, &trial, *setting);
    if own.setting != trial.setting {
        parts.extend(trial_rows(&backtest, &own, *setting));
    }
    Some(json!({
        "result": result,
        "drift": drift,
        "later_incidents": trial.later.incidents,
        "parts": parts,
    }))
}

/// What one bar did before the split and from the split on.
fn trial_rows(backtest: &Backtest, trial: &Trial, current: Setting) -> Vec<Value> {
    let mut rows = Vec::new();
    for (side, part) in [("before", trial.earlier), ("from", trial.later)] {
        rows.push(json!({
            "name": format!("{side} {}", backtest.split),
            "bar": trial.setting.bar.to_string(),
            "current": trial.setting == current,
            "counts": counts(&part.counts),
            "incidents": part.incidents,
            "missed": part.missed,
            "missed_share": share(part.missed, part.incidents),
        }));
    }
    rows
}
