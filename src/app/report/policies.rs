//! A comparison of two policies, for people and for programs.

use cutline_core::policy::{Outcome, Rule};
use cutline_core::queue::{Record, Truth};
use cutline_engine::explain::format::{amount, count, counted, inert, shortened};
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{headline, sentences, verdict};
use eyre::Result;
use serde_json::{Value, json};

use super::json;
use super::long_list::{LongList, Print};
use super::text::{cells, joined, nonzero, paragraph, table};
use crate::policies::{ChangedItem, NamedPolicy, PolicyComparison};

const SHOWN_CHANGES: usize = 10;

pub fn as_text(comparison: &PolicyComparison) -> Result<String> {
    let items = counted(comparison.policies[0].evaluation.figures().counts.total(), "item");
    let unmatched = nonzero(comparison.unmatched, "read by only one policy");
    let mut out = format!(
        "{}\n\n{}",
        joined(&[Some("2 policies".to_owned()), Some(items), unmatched], " · "),
        side_by_side(comparison)
    );
    for policy in &comparison.policies {
        out += &account(policy);
    }
    out += "\n";
    out += &paragraph("Changed", &[only_closed(comparison, 0), only_closed(comparison, 1)].join(" "));
    Ok(out + &changes(comparison)?)
}

/// A row for each policy.
fn side_by_side(comparison: &PolicyComparison) -> String {
    let has_days = comparison.policies[0].evaluation.figures().days.is_some();
    let load = if has_days { "read a day" } else { "to read" };
    let mut rows = vec![cells(&["", "cleared", "missed", "unlabelled closed", "caught", load, ""])];
    for NamedPolicy { name, evaluation } in &comparison.policies {
        let figures = evaluation.figures();
        rows.push(vec![
            name.clone(),
            count(figures.counts.of(Outcome::Cleared)),
            count(figures.counts.of(Outcome::Missed)),
            count(figures.counts.of(Outcome::Closed)),
            count(figures.counts.of(Outcome::Caught)),
            figures.load.per_day.map_or(count(figures.load.items), amount),
            verdict::headline(&evaluation.gate_at(&figures), &figures).to_lowercase(),
        ]);
    }
    table("<>>>>><", &rows)
}

/// A policy's rule, and the figures that leave out the items which it was fitted to.
fn account(NamedPolicy { name, evaluation }: &NamedPolicy) -> String {
    let figures = evaluation.headline();
    let paragraphs = [
        paragraph("  Rule", &sentences::rule(evaluation, evaluation.setting)),
        paragraph("  Missed", &headline::missed(&figures, Terms::of(evaluation))),
        paragraph("  Saved", &headline::saved(&figures, &evaluation.goals)),
        paragraph("  Verdict", &verdict::in_full(evaluation, &evaluation.certificate())),
    ];
    format!("\n{}\n{}", inert(name), paragraphs.concat())
}

/// Such as `Only new.toml closes 40 items: 1 real, 39 benign.`
fn only_closed(comparison: &PolicyComparison, place: usize) -> String {
    let name = &comparison.policies[place].name;
    let only = comparison.only_closed_by(place);
    if only.total() == 0 {
        return format!("{name} closes nothing that the other keeps open.");
    }
    let parts = [nonzero(only.real, "real"), nonzero(only.benign, "benign"), nonzero(only.unlabelled, "unlabelled")];
    format!("Only {name} closes {}: {}.", counted(only.total(), "item"), joined(&parts, ", "))
}

/// The changed items that matter most: the real ones, and then those that nobody has looked at.
fn changes(comparison: &PolicyComparison) -> Result<String> {
    let queue = &comparison.policies[0].evaluation.queue;
    let mut rows = vec![cells(&["id", "truth", &comparison.policies[0].name, &comparison.policies[1].name])];
    for truth in [Truth::Real, Truth::Unlabelled, Truth::Benign] {
        let room = SHOWN_CHANGES + 1 - rows.len();
        for item in comparison.changed.iter().filter(|item| item.truth == truth).take(room) {
            let record = queue.record(item.row)?;
            let mut line = vec![shortened(&queue.id_of(&record), 40), truth.name().to_owned()];
            line.extend(item.rules.map(outcome));
            line.extend(queue.title_of(item.row, &record).map(|title| shortened(&title, 40)));
            rows.push(line);
        }
    }
    let rest = comparison.changed.len().saturating_sub(SHOWN_CHANGES);
    let more = if rest > 0 { format!("  --json has the other {}.\n", count(rest as u64)) } else { String::new() };
    Ok(if comparison.changed.is_empty() { more } else { format!("\n{}{more}", table("<<<<<", &rows)) })
}

fn outcome(rule: Rule) -> String {
    if rule.closes() { "closes".to_owned() } else { format!("keeps: {}", rule.name()) }
}

/// Each policy is as `eval --json` prints it, with its name and what it alone closes.
pub fn print_json(comparison: &PolicyComparison, print: Print) -> Result<()> {
    let first = &comparison.policies[0].evaluation;
    let head = json!({
        "items": first.figures().counts.total(),
        "unmatched": comparison.unmatched,
        "policies": [policy(comparison, 0), policy(comparison, 1)],
    });
    let changed = LongList {
        key: "changed",
        queue: &first.queue,
        rows: comparison.changed.iter().map(|item| item.row).collect(),
        entry: &|row, record| {
            let place = comparison.changed.partition_point(|item| item.row < row);
            changed_item(comparison, &comparison.changed[place], record)
        },
    };
    changed.print_after(&head, print)
}

fn policy(comparison: &PolicyComparison, place: usize) -> Value {
    let NamedPolicy { name, evaluation } = &comparison.policies[place];
    let only = comparison.only_closed_by(place);
    let mut report = json::evaluation(evaluation, &[], false);
    report["name"] = name.as_str().into();
    report["only_closed"] = json!({"real": only.real, "benign": only.benign, "unlabelled": only.unlabelled});
    report
}

fn changed_item(comparison: &PolicyComparison, item: &ChangedItem, record: &Record) -> Value {
    let queue = &comparison.policies[0].evaluation.queue;
    let [of_policy, against] = item.rules.map(|rule| json!({"decision": rule.decision(), "rule": rule.name()}));
    json!({
        "id": queue.id_of(record),
        "title": queue.title_of(item.row, record),
        "truth": item.truth,
        "policy": of_policy,
        "against": against,
    })
}
