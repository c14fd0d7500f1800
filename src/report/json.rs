//! Results for programs. A key, once released, stays.

use serde_json::{Map, Value, json};

use super::sentences;
use crate::policy::{Backtest, Bar, Counts, Floor, Load, Obstacle, Outcome, Part, Slice, Stop};
use crate::queue::Record;
use crate::score::{Explanation, Step};
use crate::workspace::Workspace;

/// A whole number is written without a point.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { (value as i64).into() } else { value.into() }
}

fn maybe(value: Option<f64>) -> Value {
    value.map_or(Value::Null, number)
}

fn bar(workspace: &Workspace, bar: Bar) -> Value {
    maybe(bar.value().filter(|_| workspace.cut.has_number()))
}

fn floor(workspace: &Workspace, floor: Floor) -> Value {
    (floor != Floor::Off).then(|| floor.name(&workspace.queue.scale)).into()
}

fn confusion(counts: &Counts) -> Value {
    let [tp, fp, tn, missed] =
        [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed].map(|cell| counts.of(cell));
    json!({"tp": tp, "fp": fp, "tn": tn, "fn": missed})
}

fn unlabelled(counts: &Counts) -> Value {
    json!({"escalated": counts.of(Outcome::Escalated), "closed": counts.of(Outcome::Closed)})
}

fn load(load: &Load) -> Value {
    json!({"per_day": maybe(load.per_day), "peak_day": load.peak_day, "over_budget": load.over_budget})
}

pub fn stop(workspace: &Workspace, stop: &Stop) -> Value {
    json!({
        "bar": bar(workspace, stop.setting.bar),
        "analyst_minutes_saved": number(stop.minutes_saved),
        "incidents_missed": stop.incidents_missed,
        "confusion": confusion(&stop.counts),
        "per_day": maybe(stop.load.per_day),
        "over_budget": stop.load.over_budget,
        "certified": stop.certified,
    })
}

/// What `eval --json` prints. `closures_logged` is true only when they were written to a store.
pub fn evaluation(workspace: &Workspace, bars: &[Bar], closures_logged: bool) -> Value {
    let figures = workspace.figures();
    let (goals, certificate) = (&workspace.goals, &figures.certificate);
    let span = workspace.calendar.as_ref().map(|calendar| calendar.span());
    let obstacle = certificate.obstacle.map(|obstacle| match obstacle {
        Obstacle::Voided => "model_tuned_on_these_labels",
        Obstacle::LabelsNotRandom => "labels_not_random",
        Obstacle::TooFewIncidents => "too_few_incidents",
        Obstacle::UnlabelledClosures => "unlabelled_closures",
        Obstacle::TooManyMisses => "too_many_misses",
    });
    let reliability = workspace
        .index
        .reliability()
        .into_iter()
        .map(|bin| json!({"from": bin.low, "to": bin.high, "labelled": bin.labelled, "right": bin.right}));
    json!({
        "items": figures.counts.total(),
        "excluded": figures.counts.of(Outcome::Excluded),
        "unreadable": workspace.index.unreadable,
        "days": figures.days,
        "setting": {
            "cut": workspace.cut,
            "bar": bar(workspace, figures.setting.bar),
            "floor": floor(workspace, figures.setting.floor),
            "model": workspace.model.as_ref().map(|model| &model.card.name),
            "minutes": number(goals.minutes),
            "budget": maybe(goals.budget),
            "in_words": sentences::rule(workspace, figures.setting),
        },
        "confusion": confusion(&figures.counts),
        "unlabelled": unlabelled(&figures.counts),
        "analyst_minutes_saved": number(figures.minutes_saved),
        "incidents_missed": figures.incidents.missed,
        "confidence_sweep": workspace.sweep(bars).iter().map(|each| stop(workspace, each)).collect::<Value>(),
        "floor": {
            "severity": floor(workspace, figures.setting.floor),
            "escalated_regardless": figures.floor_load.items,
            "per_day": maybe(figures.floor_load.per_day),
            "peak_day": figures.floor_load.peak_day,
            "overridden": figures.overridden,
            "incidents_saved": figures.incidents_saved,
            "over_budget": figures.floor_load.over_budget,
        },
        "load": load(&figures.load),
        "audit": {"closures_logged": closures_logged, "fields": ["reason", "confidence", "rule"]},
        "certificate": {
            "max_miss": certificate.max_miss,
            "incidents": certificate.incidents,
            "missed": certificate.missed,
            "upper_bound": certificate.upper_bound,
            "certified": certificate.certified(),
            "incidents_needed": certificate.incidents_needed,
            "obstacle": obstacle,
            "unlabelled_missed": certificate.unlabelled_missed,
            "real_excluded": certificate.real_excluded,
            "max_miss_edited": goals.max_miss_edited,
            "first_day": span.map(|span| span.0.to_string()),
            "last_day": span.map(|span| span.1.to_string()),
            "in_words": sentences::certificate_in_full(certificate),
            "assumptions": sentences::assumptions(workspace, certificate),
        },
        "separation": workspace.separation.map(|separation| json!({"auc": separation.auc, "sampled": separation.sampled})),
        "reliability": reliability.collect::<Value>(),
        "warnings": workspace.warnings,
    })
}

pub fn slices(slices: &[Slice]) -> Value {
    let slice = |Slice { value, counts }: &Slice| json!({"value": value, "items": counts.total(), "confusion": confusion(counts), "unlabelled": unlabelled(counts)});
    slices.iter().map(slice).collect()
}

pub fn backtest(workspace: &Workspace, backtest: &Backtest) -> Value {
    let trial = backtest.trial(workspace.setting.floor, workspace.setting.bar, &workspace.goals);
    let part =
        |part: &Part| json!({"confusion": confusion(&part.counts), "incidents": part.incidents, "missed": part.missed});
    json!({
        "split": backtest.split.to_string(),
        "bar": bar(workspace, trial.setting.bar),
        "tuned": trial.tuned,
        "earlier": part(&trial.earlier),
        "later": part(&trial.later),
        "drift": trial.misses_drifted || trial.closures_drifted,
    })
}

pub fn breakdown(explanation: &Explanation) -> Value {
    let step = |step: &Step| {
        let mut fields = json!({"name": step.name, "points": number(step.points)});
        if let Some((value, weight)) = step.factors {
            (fields["value"], fields["weight"]) = (number(value), number(weight));
        }
        if !step.note.is_empty() {
            fields["note"] = step.note.as_str().into();
        }
        fields
    };
    explanation.steps.iter().map(step).collect()
}

/// One line of `score --json`.
pub fn item(workspace: &Workspace, row: usize, record: &Record) -> Value {
    let (queue, explanation) = (&workspace.queue, workspace.explain(row, record));
    let rule = workspace.decider().rule(row, workspace.setting);
    let whole = |(name, value): (&String, &Value)| (name.clone(), value.as_f64().map_or_else(|| value.clone(), number));
    let mut line = json!({
        "id": queue.id_of(record),
        "title": queue.title_of(row, record),
        "score": maybe(explanation.score),
        "band": explanation.band,
        "components": explanation.components.iter().map(whole).collect::<Map<_, _>>(),
        "breakdown": breakdown(&explanation),
        "flags": explanation.flags,
        "severity": queue.scale.name(queue.level(row)),
        "confidence": maybe(queue.confidence_of(row)),
        "truth": queue.truth[row],
        "decision": rule.decision(),
        "rule": rule.name(),
        "why": sentences::decision(workspace, workspace.setting, row, &explanation).join(" "),
    });
    if !explanation.notes.is_empty() {
        line["notes"] = explanation.notes.into();
    }
    for (key, value) in explanation.extra {
        line[key] = value;
    }
    line
}
