//! The verdict and the headline figures, for programs. A key, once released, stays.

use cutline_core::policy::{
    Certificate, Certification, Fitted, Headline, Interval, KnownMisses, Obstacle, Scope, Unit,
};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::breakdown::number;
use cutline_engine::explain::{grounds, verdict};
use serde_json::{Value, json};

pub(crate) fn certificate(evaluation: &Evaluation, certificate: &Certificate) -> Value {
    let span = evaluation.calendar.as_ref().map(|calendar| calendar.span());
    let counts = evaluation.evidence.units().map(|(own, incidents)| json!({"by": unit(own), "incidents": incidents}));
    let refuted_by = match &certificate.verdict {
        Certification::Refuted(known) => known_misses(known),
        _ => Value::Null,
    };
    json!({
        "verdict": certificate.verdict.name(),
        "max_miss": certificate.max_miss,
        "incidents": certificate.incidents(),
        "missed": certificate.missed(),
        "upper_bound": certificate.upper_bound(),
        "certified": certificate.is_certified(),
        "incidents_needed": certificate.incidents_needed,
        "counted_by": unit(&certificate.labels.unit),
        "counts": counts.collect::<Value>(),
        "candidates": evaluation.goals.candidates,
        "obstacle": obstacle(&certificate.verdict),
        "refuted_by": refuted_by,
        "unlabelled_missed": certificate.labels.unlabelled_missed,
        "items_seen": evaluation.evidence.items_seen(),
        "real_excluded": certificate.real_excluded,
        "max_miss_edited": evaluation.goals.max_miss_edited,
        "first_day": span.map(|span| span.0.to_string()),
        "last_day": span.map(|span| span.1.to_string()),
        "in_words": verdict::in_full(evaluation, certificate),
        "assumptions": grounds::assumptions(evaluation, certificate),
    })
}

/// The name by which programs know why a setting is not certified.
fn obstacle(verdict: &Certification) -> Option<&'static str> {
    Some(match verdict {
        Certification::Certified => return None,
        Certification::Refuted(_) | Certification::Unproven(Obstacle::TooManyMisses) => "too_many_misses",
        Certification::Unproven(Obstacle::Voided) => "model_tuned_on_these_labels",
        Certification::Unproven(Obstacle::Selected) => "rows_selected",
        Certification::Unproven(Obstacle::Untried) => "mostly_unreadable",
        Certification::Unproven(Obstacle::UnlabelledEscalations(_)) => "unlabelled_escalations",
        Certification::Unproven(Obstacle::LabelsNotRandom) => "labels_not_random",
        Certification::Unproven(Obstacle::TooFewIncidents) => "too_few_incidents",
        Certification::Unproven(Obstacle::UnlabelledClosures) => "unlabelled_closures",
    })
}

fn unit(unit: &Unit) -> Value {
    match unit {
        Unit::Item => json!({"unit": "item"}),
        Unit::Group => json!({"unit": "group"}),
        Unit::Cluster(field) => json!({"unit": "cluster", "field": **field}),
    }
}

/// The misses that refute a setting, and the items among which they were counted.
fn known_misses(known: &KnownMisses) -> Value {
    let scope = match known.scope {
        Scope::All => "all",
        Scope::Latest(_) => "latest",
        Scope::Judged => "judged",
        Scope::Fitted => "fitted",
        Scope::AfterChosenDays => "after_chosen_days",
        Scope::BeforeChosenDays => "before_chosen_days",
    };
    let since = if let Scope::Latest(start) = known.scope { Some(start.timestamp().to_string()) } else { None };
    json!({"scope": scope, "since": since, "by": unit(&known.unit), "incidents": known.incidents, "missed": known.missed})
}

/// What the verdict rests on.
pub(crate) fn evidence(certificate: &Certificate) -> &'static str {
    match certificate.deciding_sample() {
        None => "certificate",
        Some(sample) if sample.source.plan.is_some() => "plan",
        Some(_) => "sample",
    }
}

pub(crate) fn headline(headline: &Headline) -> Value {
    let estimate = headline.estimate.map(|estimate| {
        json!({"missed": interval(estimate.missed), "miss_rate": interval(estimate.miss_rate), "checked": estimate.checked})
    });
    json!({
        "items": headline.counts.total(),
        "fitted_to_these": headline.fitted == Fitted::All,
        "incidents": headline.incidents.real,
        "missed": headline.incidents.missed,
        "unlabelled_closures": headline.unlabelled_closures(),
        "estimate": estimate,
        "analyst_minutes_saved": number(headline.minutes_saved),
    })
}

fn interval(interval: Interval) -> Value {
    json!({"middle": interval.middle, "low": interval.low, "high": interval.high})
}
