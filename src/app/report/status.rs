//! A store's status as text and as JSON. A key, once released, stays.

use cutline_core::policy::live::{Quarter, Totals};
use cutline_core::policy::{Drift, Interval, ShareKind};
use cutline_engine::explain::format::{amount, capitalised, count, counted, percent};
use cutline_engine::explain::live;
use cutline_engine::live::{Event, EventKind, Month, PolicyUse, Status};
use cutline_engine::store::{NoveltyCount, Stop};
use serde_json::{Value, json};

use super::records::trail::{self, moment};
use super::text::{cells, paragraph, table};

/// The most new values, policies and events that the text lists. JSON has them all.
const MOST_LISTED: usize = 10;

pub fn as_text(status: &Status) -> String {
    let health = &status.health;
    let mut text = paragraph("State", &live::state(health));
    if let Some(quarter) = health.quarter.filter(|_| health.stop.is_some()) {
        text += &paragraph("Quarter", &live::quarter(&quarter));
    }
    if let Some(last) = &health.last_quarter {
        let result = format!(
            "{} ended {}, with a miss rate of {}.",
            last.name(),
            last.state.name(),
            live::miss_rate(&last.totals)
        );
        text += &paragraph("Before", &result);
    }
    if status.months.is_empty() {
        return text + &events(status);
    }
    text += &paragraph(
        "Sample",
        &live::behind(&health.waiting).unwrap_or("No sampled closure waits for a check.".to_owned()),
    );
    text.extend(live::about_to_stop(&health.waiting).map(|warning| paragraph("", &warning)));
    text += &format!("\n{}\n", months(status));
    text += &paragraph("Estimate", &format!("Each has its 95% interval. {}", live::grounds(&status.totals)));
    text += &paragraph("Hours", &hours(&status.totals));
    text += &listing("New", status.new.iter().map(|new| format!("{}.", capitalised(&live::novelty_count(new)))));
    text += &listing("Drift", status.drift.iter().map(live::drift));
    text += &listing("Policies", status.policies.iter().rev().map(policy_in_words));
    text + &events(status)
}

fn months(status: &Status) -> String {
    let mut rows = vec![cells(&["month", "closed", "escalated", "checked", "waiting", "missed", "miss rate", "hours"])];
    rows.extend(status.months.iter().map(|month| month_row(month.name(), &month.totals)));
    if status.months.len() > 1 {
        rows.push(month_row("all".to_owned(), &status.totals));
    }
    table("<>>>>>>>", &rows)
}

fn month_row(name: String, totals: &Totals) -> Vec<String> {
    let counts = [totals.closed, totals.escalated, totals.checked, totals.unchecked].map(count);
    let estimates = [live::missed(totals), live::miss_rate(totals), amount(totals.hours_saved)];
    [name].into_iter().chain(counts).chain(estimates).collect()
}

fn hours(totals: &Totals) -> String {
    format!(
        "Reading the benign closures would have taken {} hours, and checking the sample took {}.",
        amount(totals.hours_saved),
        amount(totals.hours_checking)
    )
}

fn policy_in_words(policy: &PolicyUse) -> String {
    let share = policy
        .sign_off
        .share
        .map(|share| format!(" It was saved with a sample of {}.", percent(share)))
        .unwrap_or_default();
    format!(
        "Policy {}: {} from {} to {}; {}. {}{share}",
        policy.number,
        counted(policy.runs, "run"),
        live::moment(policy.first_run.at),
        live::moment(policy.last_run),
        live::sign_off(&policy.sign_off),
        policy.policy.in_words
    )
}

fn events(status: &Status) -> String {
    let newest_first = status.events.iter().rev();
    listing("Changes", newest_first.map(|event| event_in_words(event, status)))
}

fn event_in_words(event: &Event, status: &Status) -> String {
    format!("{}, {}: {}", live::moment(event.stamp.at), live::actor(event), live::event(event, status))
}

/// A paragraph for each of the first few lines, under one heading.
fn listing(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = lines.len().saturating_sub(MOST_LISTED) as u64;
    let rest = (more > 0).then(|| format!("And {} more, which --json lists.", count(more)));
    let lines = lines.take(MOST_LISTED).chain(rest).enumerate();
    lines.map(|(place, line)| paragraph(if place == 0 { heading } else { "" }, &line)).collect()
}

pub fn as_json(status: &Status) -> Value {
    let health = &status.health;
    let head = json!({
        "state": health.state.name(),
        "in_words": live::state(health),
        "max_miss": health.max_miss,
        "stop": health.stop.as_ref().map(stop),
    });
    let rest = json!({
        "first_day": status.span.map(|(first, _)| first.to_string()),
        "last_day": status.span.map(|(_, last)| last.to_string()),
        "oldest_unchecked_days": (health.waiting.closures > 0).then_some(health.waiting.oldest_days),
        "alarm": health.alarm,
        "quarter": health.quarter.as_ref().map(quarter),
        "last_quarter": health.last_quarter.as_ref().map(quarter),
        "quarters": status.quarters.iter().map(quarter).collect::<Value>(),
        "months": status.months.iter().map(month).collect::<Value>(),
        "new": status.new.iter().map(novelty).collect::<Value>(),
        "drift": status.drift.iter().map(drift).collect::<Value>(),
        "policies": status.policies.iter().map(policy).collect::<Value>(),
        "events": status.events.iter().map(|own| event(own, status)).collect::<Value>(),
    });
    merged(merged(head, totals(&status.totals)), rest)
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

fn totals(totals: &Totals) -> Value {
    json!({
        "closed": totals.closed,
        "escalated": totals.escalated,
        "withheld": totals.withheld,
        "checked": totals.checked,
        "unchecked": totals.unchecked,
        "found": totals.found,
        "known_misses": totals.known_misses,
        "caught": totals.caught,
        "unlabelled_escalations": totals.unanswered,
        "missed": interval(totals.missed),
        "miss_rate": interval(totals.miss_rate),
        "hours_saved": totals.hours_saved,
        "hours_checking": totals.hours_checking,
    })
}

/// Each figure is null until a closure has a label.
fn interval(interval: Option<Interval>) -> Value {
    json!({
        "estimate": interval.map(|own| own.middle),
        "low": interval.map(|own| own.low),
        "high": interval.map(|own| own.high),
    })
}

fn month(month: &Month) -> Value {
    merged(json!({"month": month.name()}), totals(&month.totals))
}

fn quarter(quarter: &Quarter) -> Value {
    let own = json!({
        "quarter": quarter.name(),
        "state": quarter.state.name(),
        "max_miss": quarter.max_miss,
        "progress": quarter.progress,
        "checked_until": quarter.checked_until.map(|day| day.to_string()),
    });
    merged(own, totals(&quarter.totals))
}

fn stop(stop: &Stop) -> Value {
    json!({
        "cause": stop.cause.name(),
        "in_words": live::stop_with_its_cause(stop),
        "note": stop.note,
        "who": stop.stamp.who,
        "at": moment(stop.stamp.at),
    })
}

fn novelty(own: &NoveltyCount) -> Value {
    json!({
        "field": own.novelty.name,
        "value": own.novelty.value,
        "items": own.items,
        "per_day": own.per_day(),
        "first_day": own.first_day.to_string(),
        "last_day": own.last_day.to_string(),
    })
}

fn drift(drift: &Drift) -> Value {
    let of = if drift.kind == ShareKind::Closed { "closed" } else { "unscored" };
    json!({"of": of, "share": drift.share, "expected": drift.expected, "items": drift.items})
}

fn policy(policy: &PolicyUse) -> Value {
    let own = json!({
        "number": policy.number,
        "in_words": policy.policy.in_words,
        "runs": policy.runs,
        "first_run": moment(policy.first_run.at),
        "first_run_by": policy.first_run.who,
        "last_run": moment(policy.last_run),
        "changes": live::changes(policy),
    });
    merged(own, trail::sign_off(&policy.sign_off))
}

fn event(event: &Event, status: &Status) -> Value {
    let (name, note) = match &event.kind {
        EventKind::FirstRun(_) => ("policy", None),
        EventKind::Stopped(stop) => ("stop", stop.note.as_ref()),
        EventKind::Resumed(note) => ("resume", Some(note)),
    };
    json!({"event": name, "who": live::actor(event), "at": moment(event.stamp.at), "note": note, "in_words": live::event(event, status)})
}
