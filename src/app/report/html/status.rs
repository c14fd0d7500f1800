//! The status report: two printed pages on a policy in use, for a manager or an auditor.
//!
//! The first page has the state and the months. The second has what is new, who changed what, and how each number was
//! made. Long lists print their latest entries, and show whole on screen.

use std::path::Path;

use cutline_core::policy::live::{LiveState, MOST_DAYS_UNCHECKED, Quarter, Totals};
use cutline_engine::explain::format::{amount, capitalised, count, percent};
use cutline_engine::explain::live;
use cutline_engine::explain::months::{self, Standing};
use cutline_engine::live::{Event, Month, PolicyUse, Status};
use eyre::Result;
use serde_json::{Value, json};

use super::chart::{Chart, round_values};
use super::environment::render;

/// The chart has the latest months, up to this many.
const CHARTED: usize = 12;

/// `store` is the path of the store that the status is of.
pub fn page(status: &Status, store: &Path) -> Result<String> {
    let health = &status.health;
    let target = health.max_miss;
    let context = json!({
        "store": store.file_name().unwrap_or_default().to_string_lossy(),
        "written": live::moment(status.now),
        "version": env!("CARGO_PKG_VERSION"),
        "span": status.span.map(|(first, last)| format!("{first} to {last}")),
        "state": health.state.name(),
        "headline": headline(status),
        "answer": health.stop.as_ref().map_or_else(|| live::state(health), live::stop_with_its_cause),
        "last_quarter": health.last_quarter.as_ref().map(quarter_row),
        "behind": live::behind(&health.waiting),
        "target": percent(target),
        "totals": figures(&status.totals, target),
        "grounds": live::grounds(&status.totals),
        "chart": chart(&status.months[status.months.len().saturating_sub(CHARTED)..], target),
        "months": status.months.iter().map(|month| month_row(month, target)).collect::<Value>(),
        "quarters": status.quarters.iter().map(quarter_row).collect::<Value>(),
        "new": status.new.iter().map(|new| capitalised(&live::novelty_count(new))).collect::<Value>(),
        "drift": status.drift.iter().map(live::drift).collect::<Value>(),
        "events": status.events.iter().rev().map(|event| event_row(event, status)).collect::<Value>(),
        "policies": status.policies.iter().rev().map(policy_row).collect::<Value>(),
        "policy": status.latest_policy().map(policy_row),
        "limits": live::LIMITS,
        "most_days_unchecked": MOST_DAYS_UNCHECKED,
    });
    render("status.html", &context)
}

fn headline(status: &Status) -> String {
    let quarter = status.health.quarter.map(|quarter| quarter.name()).unwrap_or_default();
    match status.health.state {
        LiveState::Stopped => "Stopped: nothing is being closed".to_owned(),
        LiveState::Refuted => format!("Over its target in {quarter}"),
        LiveState::Certified => format!("Within its target in {quarter}"),
        LiveState::Unproven if quarter.is_empty() => "No item has been decided yet".to_owned(),
        LiveState::Unproven => format!("Running, and not yet proven for {quarter}"),
    }
}

fn figures(totals: &Totals, target: f64) -> Value {
    let items = totals.closed + totals.escalated;
    json!({
        "items": items,
        "closed": totals.closed,
        "closed_share": percent(totals.closed as f64 / items.max(1) as f64),
        "escalated": totals.escalated,
        "checked": totals.checked,
        "unchecked": totals.unchecked,
        "found": totals.found,
        "known": totals.known_misses,
        "caught": totals.caught,
        "missed": live::missed(totals),
        "missed_middle": totals.missed.map(|missed| count(missed.middle.round() as u64)),
        "missed_interval": totals.missed.map(|missed| [missed.low.floor(), missed.high.ceil()].map(|end| end as u64)),
        "rate": months::rate(totals),
        "rate_interval": months::rate_interval(totals),
        "is_over": Standing::of(totals, target) == Standing::Over,
        "hours_saved": amount(totals.hours_saved),
        "hours_checking": amount(totals.hours_checking),
    })
}

fn month_row(month: &Month, target: f64) -> Value {
    let mut row = figures(&month.totals, target);
    row["name"] = months::name(month.first_day).into();
    row
}

fn quarter_row(quarter: &Quarter) -> Value {
    let mut row = figures(&quarter.totals, quarter.max_miss);
    row["name"] = quarter.name().into();
    row["state"] = quarter.state.name().into();
    row
}

fn event_row(event: &Event, status: &Status) -> Value {
    json!({"when": live::moment(event.stamp.at), "who": live::actor(event), "what": live::event(event, status)})
}

fn policy_row(policy: &PolicyUse) -> Value {
    json!({
        "number": policy.number,
        "rule": policy.policy.in_words,
        "sign_off": live::sign_off(&policy.sign_off),
        "runs": policy.runs,
        "from": policy.first_run.at.strftime("%Y-%m-%d").to_string(),
        "to": policy.last_run.strftime("%Y-%m-%d").to_string(),
        "minutes": amount(policy.sign_off.minutes),
        "share": policy.sign_off.share.map(percent),
    })
}

/// Each month's estimate as a dot on its interval, with the target as a rule across.
fn chart(months: &[Month], target: f64) -> Option<Chart> {
    months.iter().find_map(|month| month.totals.miss_rate)?;
    let ticks = round_values(0.0, months::chart_top(months, target), 5.0, 0.0);
    let top = ticks.last().copied()?;
    let right = months.len() as f64;
    let description = "The estimated share of incidents missed in each month, with its 95% interval and the target";
    let mut chart = Chart::new(description.to_owned(), (760.0, 180.0), (0.0, 0.0), (right, top));
    chart.y_axis("share of incidents missed", ticks.into_iter().map(|tick| (tick, percent(tick))));
    chart.x_axis((0..).zip(months).map(|(place, month)| (f64::from(place) + 0.5, months::name(month.first_day))));
    chart.path("limit", [(0.0, target), (right, target)]);
    for (place, month) in months.iter().enumerate() {
        let across = place as f64 + 0.5;
        let Some(rate) = month.totals.miss_rate else {
            chart.label("middle", (across, 0.0), (0.0, -6.0), months::rate(&month.totals));
            continue;
        };
        let is_over = Standing::of(&month.totals, target) == Standing::Over;
        chart.path(if is_over { "interval over" } else { "interval" }, [(across, rate.low), (across, rate.high)]);
        if rate.high > top {
            chart.label("middle", (across, top), (0.0, -3.0), "▲".to_owned());
        }
        chart.dot(if is_over { "estimate over" } else { "estimate" }, (across, rate.middle), 4.5);
        chart.label("note", (across, rate.middle), (8.0, -3.0), months::rate(&month.totals));
    }
    chart.label("note end", (right, target), (18.0, -5.0), "target".to_owned());
    Some(chart)
}
