//! Results for programs. A key, once released, stays.

use cutline_core::policy::{Backtest, BacktestPart, Bar, Counts, Exception, Floor, Load, Outcome, Slice, Stop, Then};
use cutline_core::queue::{Record, Truth};
use cutline_engine::dataset::{Evaluation, ExceptionFigures};
use cutline_engine::explain::breakdown::breakdown;
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{decision, exceptions, sentences, verdict};
use cutline_score::Step;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::records::trail;
use super::verdict_json;
pub use cutline_engine::explain::breakdown::number;

fn maybe(value: Option<f64>) -> Value {
    value.map_or(Value::Null, number)
}

/// Null for the bar that closes nothing, and for a queue that has no number to cut.
fn bar(evaluation: &Evaluation, bar: Bar) -> Value {
    maybe(bar.value().filter(|_| evaluation.cut.has_number()))
}

fn floor(evaluation: &Evaluation, floor: Floor) -> Value {
    (floor != Floor::Off).then(|| floor.name(&evaluation.queue.scale)).into()
}

fn confusion(counts: &Counts) -> Value {
    json!({
        "tp": counts.of(Outcome::Caught),
        "fp": counts.of(Outcome::Noise),
        "tn": counts.of(Outcome::Cleared),
        "fn": counts.of(Outcome::Missed),
    })
}

fn unlabelled(counts: &Counts) -> Value {
    json!({"escalated": counts.of(Outcome::Escalated), "closed": counts.of(Outcome::Closed)})
}

fn load(load: &Load) -> Value {
    json!({"per_day": maybe(load.per_day), "peak_day": load.peak_day, "over_budget": load.over_budget})
}

/// What one setting of a sweep does.
pub(super) fn stop(evaluation: &Evaluation, stop: &Stop) -> Value {
    json!({
        "bar": bar(evaluation, stop.setting.bar),
        "analyst_minutes_saved": number(stop.minutes_saved),
        "incidents_missed": stop.incidents_missed,
        "confusion": confusion(&stop.counts),
        "per_day": maybe(stop.load.per_day),
        "over_budget": stop.load.over_budget,
        "certified": stop.certified,
    })
}

/// What `eval --json` prints. `closures_logged` is true only when they were written to a store.
pub fn evaluation(evaluation: &Evaluation, bars: &[Bar], closures_logged: bool) -> Value {
    let figures = evaluation.figures();
    let goals = &evaluation.goals;
    let reliability = evaluation
        .index
        .reliability()
        .into_iter()
        .map(|bin| json!({"from": bin.low, "to": bin.high, "labelled": bin.labelled, "right": bin.right}));
    let gate = evaluation.gate_at(&figures);
    let mut report = json!({
        "items": figures.counts.total(),
        "excluded": figures.counts.of(Outcome::Excluded),
        "unreadable": evaluation.index.unreadable,
        "days": figures.days,
        "setting": {
            "cut": evaluation.cut,
            "bar": bar(evaluation, figures.setting.bar),
            "floor": floor(evaluation, figures.setting.floor),
            "model": evaluation.model.as_ref().map(|model| &model.card.name),
            "minutes": number(goals.minutes),
            "budget": maybe(goals.budget),
            "in_words": sentences::rule(evaluation, figures.setting),
        },
        "confusion": confusion(&figures.counts),
        "unlabelled": unlabelled(&figures.counts),
        "analyst_minutes_saved": number(figures.minutes_saved),
        "incidents_missed": figures.incidents.missed,
        "confidence_sweep": evaluation.sweep(bars).iter().map(|each| stop(evaluation, each)).collect::<Value>(),
        "floor": {
            "severity": floor(evaluation, figures.setting.floor),
            "escalated_regardless": figures.floor_load.items,
            "per_day": maybe(figures.floor_load.per_day),
            "peak_day": figures.floor_load.peak_day,
            "overridden": figures.overridden,
            "incidents_saved": figures.incidents_saved,
            "over_budget": figures.floor_load.over_budget,
        },
        "load": load(&figures.load),
        "audit": {"closures_logged": closures_logged, "fields": ["reason", "confidence", "rule"]},
        "certificate": verdict_json::certificate(evaluation, &gate.certificate),
        "headline": verdict_json::headline(&evaluation.headline()),
        "separation": evaluation.separation.map(|separation| json!({"auc": separation.auc, "sampled": separation.sampled})),
        "reliability": reliability.collect::<Value>(),
        "gate": {
            "passes": gate.passes(),
            "evidence": verdict_json::evidence(&gate.certificate),
            "failures": verdict::failures(evaluation, &figures, &gate),
        },
        "warnings": evaluation.warnings,
    });
    if !evaluation.exceptions.list.is_empty() {
        report["exceptions"] = exceptions(evaluation);
    }
    if !evaluation.request.selection.is_everything() {
        report["selection"] = evaluation.request.selection.in_words().into();
    }
    if let Some(sample) = &gate.certificate.sample {
        let figures = trail::sample(sample, Terms::of(evaluation));
        if sample.source.plan.is_some() {
            report["plan"] = figures.clone();
        }
        if sample.source.is_audited {
            report["audit"]["sample"] = figures;
        }
    }
    report
}

fn exceptions(evaluation: &Evaluation) -> Value {
    let all = evaluation.exceptions.list.iter().zip(evaluation.exception_figures(evaluation.setting));
    all.map(|(own, figures)| exception(evaluation, own, &figures)).collect()
}

fn exception(evaluation: &Evaluation, exception: &Exception, figures: &ExceptionFigures) -> Value {
    let (then, own_bar) = match exception.then {
        Then::Escalate => ("escalate", Value::Null),
        Then::Close => ("close", Value::Null),
        Then::Bar(own) => ("bar", bar(evaluation, own)),
    };
    json!({
        "name": exception.name,
        "when": exception.when,
        "then": then,
        "bar": own_bar,
        "why": exception.why,
        "expires": exception.expires.map(|day| day.to_string()),
        "seen_until": exception.seen.as_ref().and_then(|seen| seen.last_day()).map(|day| day.to_string()),
        "state": exceptions::idleness(evaluation, exception, figures).unwrap_or("in force"),
        "matched": figures.matched,
        "confusion": confusion(&figures.decided),
        "unlabelled": unlabelled(&figures.decided),
        "kept_open": figures.kept_open,
        "real_kept_open": figures.saved,
        "unreadable": figures.unreadable,
    })
}

pub fn slices(slices: &[Slice]) -> Value {
    slices.iter().map(slice).collect()
}

/// `values` has one entry for each of the fields that were crossed.
fn slice(Slice { value, parts, counts }: &Slice) -> Value {
    let values = if parts.is_empty() { std::slice::from_ref(value) } else { parts };
    json!({
        "value": value,
        "values": values,
        "items": counts.total(),
        "confusion": confusion(counts),
        "unlabelled": unlabelled(counts),
    })
}

fn part(part: &BacktestPart) -> Value {
    json!({"confusion": confusion(&part.counts), "incidents": part.incidents, "missed": part.missed})
}

pub fn backtest(evaluation: &Evaluation, backtest: &Backtest) -> Value {
    let trial = backtest.trial(evaluation.setting.floor, evaluation.setting.bar, &evaluation.goals);

    json!({
        "split": backtest.split.to_string(),
        "bar": bar(evaluation, trial.setting.bar),
        "tuned": trial.tuned,
        "earlier": part(&trial.earlier),
        "later": part(&trial.later),
        "drift": trial.misses_drifted || trial.closures_drifted,
    })
}

/// One line of `score --json`.
#[derive(Serialize)]
pub struct ScoredItem<'a> {
    id: String,
    title: Option<String>,
    score: Value,
    band: Option<String>,
    components: Map<String, Value>,
    #[serde(serialize_with = "steps")]
    breakdown: Vec<Step>,
    flags: Vec<String>,
    severity: Option<&'a str>,
    confidence: Value,
    truth: Truth,
    /// This field is read back under the name [`SEEN_FIELD`](cutline_core::queue::seen::SEEN_FIELD).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    seen_by_model: bool,
    decision: &'static str,
    rule: &'static str,
    exception: Option<&'a str>,
    why: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// Keys that the model adds.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
    /// Null for an item that has none. It is left out where none was looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precedent: Option<Value>,
}

fn steps<S: Serializer>(steps: &[Step], serializer: S) -> Result<S::Ok, S::Error> {
    breakdown(steps).serialize(serializer)
}

/// Explains and decides one item.
pub fn item<'a>(evaluation: &'a Evaluation, row: usize, record: &Record) -> ScoredItem<'a> {
    let queue = &evaluation.queue;
    let mut explanation = evaluation.explain(row, record);
    let rule = evaluation.decider().rule(row, evaluation.setting);
    for value in explanation.components.values_mut() {
        *value = value.as_f64().map_or_else(|| value.take(), number);
    }
    let chance = explanation.chance.take();
    explanation.notes.extend(chance.map(|chance| format!("Estimated chance that it is real: {chance}.")));
    ScoredItem {
        why: decision::in_one_text(evaluation, row, &explanation),
        id: queue.id_of(record),
        title: queue.title_of(row, record),
        score: maybe(explanation.score),
        band: explanation.band,
        components: explanation.components,
        breakdown: explanation.steps,
        flags: explanation.flags,
        severity: queue.scale.name(queue.level(row)),
        confidence: maybe(queue.confidence_of(row)),
        truth: queue.truth[row],
        seen_by_model: evaluation.score_has_seen(row),
        decision: rule.decision(),
        rule: rule.name(),
        exception: evaluation.exception_of(row, evaluation.setting).map(|exception| exception.name.as_str()),
        notes: explanation.notes,
        extra: explanation.extra,
        precedent: None,
    }
}

impl ScoredItem<'_> {
    pub fn push_line(&self, lines: &mut Vec<u8>) {
        // A vector takes every write, and every key is text.
        _ = serde_json::to_writer(&mut *lines, self);
        lines.push(b'\n');
    }
}
