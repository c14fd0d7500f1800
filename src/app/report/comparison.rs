//! A comparison of triagers, for people and for programs.

use cutline_core::policy::{Bar, Figures, Floor, Outcome, Setting};
use cutline_core::queue::Record;
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::triagers::comparison::{Candidate, Comparison};
use cutline_engine::dataset::triagers::overlap::Overlap;
use cutline_engine::explain::format::{amount, bound, count, counted, inert, shortened};
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{comparison as words, grounds, reports};
use eyre::Result;
use serde_json::{Value, json};

use super::json;
use super::long_list::{LongList, Print};
use super::text::{cells, joined, paragraph, table};

const SHOWN_DISAGREEMENTS: usize = 10;

/// `compared` is the queue that holds every item, matched or not.
pub fn as_text(compared: &Evaluation, comparison: &Comparison, bars: &[Bar]) -> Result<String> {
    let first = &comparison.triagers[0].evaluation;
    let overlap = comparison.overlap();
    let figures = first.figures();
    let matched = figures.counts.total();
    let all = compared.index.counts(compared.setting).total();
    let floor = figures.setting.floor;
    let parts = [
        Some(counted(comparison.triagers.len() as u64, "triager")),
        Some(counted(matched, "item")),
        (all > matched).then(|| format!("{} unmatched", count(all - matched))),
        Some(counted(figures.incidents.real, Terms::of(first).incident)),
        (floor != Floor::Off).then(|| format!("floor {}", floor.name(&first.queue.scale))),
        comparison.has_best_bars.then(|| reports::EACH_AT_ITS_BEST.to_owned()),
    ];
    let summary = joined(&parts, " · ");
    let mut out = format!("{}\n\n{}\n", inert(&summary), standings(comparison));
    out += &paragraph("Choice", &words::choice(comparison));
    if let Some(text) = words::shared_misses(comparison, &overlap) {
        out += &paragraph("In common", &text);
    }
    for caution in words::cautions(comparison) {
        out += &paragraph("Caution", &caution);
    }
    out += &paragraph("Certificate", &grounds::assumptions(first, &first.certificate()).join(" "));
    let mut cuts: Vec<_> =
        comparison.candidates().map(|each| each.evaluation.cut).filter(|cut| cut.has_number()).collect();
    cuts.order_by_key(|&cut| cut as u8);
    cuts.dedup();
    for cut in cuts {
        out += &curves(&comparison.candidates().filter(|each| each.evaluation.cut == cut).collect::<Vec<_>>(), bars);
    }
    Ok(out + &disagreements(comparison, &overlap)?)
}

/// A row for each candidate at its own bar.
fn standings(comparison: &Comparison) -> String {
    const UNLABELLED_COLUMN: usize = 5;
    let all: Vec<_> = comparison.candidates().map(|each| (each, each.evaluation.figures())).collect();
    let (_, first) = &all[0];
    let load = if first.days.is_some() { "read a day" } else { "to read" };
    let mut rows = vec![cells(&["", "", "bar", "cleared", "missed", "unlabelled closed", load, "at worst", ""])];
    for (candidate, figures) in &all {
        rows.push(standing_cells(comparison, candidate, figures));
    }
    if first.counts.unlabelled() > 0 {
        return table("<<>>>>>><", &rows);
    }
    for row in &mut rows {
        row.remove(UNLABELLED_COLUMN);
    }
    table("<<>>>>><", &rows)
}

fn standing_cells(comparison: &Comparison, candidate: &Candidate, figures: &Figures) -> Vec<String> {
    let is_winner = comparison.winner().is_some_and(|winner| winner.name == candidate.name);
    let over = if figures.load.over_budget == Some(true) { ", over budget" } else { "" };
    let is_tried = figures.setting.bar != Bar::None && figures.counts.labelled() > 0;
    let standing =
        if candidate.is_certified() { "certified".to_owned() } else { words::standing(comparison, candidate) };
    vec![
        if is_winner { "▸" } else { "" }.to_owned(),
        candidate.name.clone(),
        words::bar(candidate),
        count(figures.counts.of(Outcome::Cleared)),
        count(figures.incidents.missed),
        count(figures.counts.of(Outcome::Closed)),
        figures.load.per_day.map_or(count(figures.load.items), amount),
        if is_tried { bound(candidate.evaluation.certificate().upper_bound()) } else { "-".to_owned() },
        standing + over,
    ]
}

/// What each candidate does at each bar. The candidates' bars must cut the same kind of number.
fn curves(candidates: &[&Candidate], bars: &[Bar]) -> String {
    let last = &candidates[candidates.len() - 1].evaluation;
    let mut bars: Vec<Bar> = last.sweep(bars).iter().map(|stop| stop.setting.bar).collect();
    bars.extend(candidates.iter().map(|each| each.setting().bar));
    bars.retain(|&bar| bar != Bar::None);
    bars.order_by(|a, b| last.cut.limit(*b).total_cmp(&last.cut.limit(*a)));
    bars.dedup();
    let is_labelled = last.index.counts(last.setting).labelled() > 0;
    let mut header = cells(&["bar"]);
    for candidate in candidates {
        header.extend(cells(&[&candidate.name, ""]));
    }
    let mut rows = vec![header];
    for bar in bars {
        let mut row = vec![bar.to_string()];
        for candidate in candidates {
            row.extend(curve_cells(&candidate.evaluation, bar, is_labelled));
        }
        rows.push(row);
    }
    let title = if is_labelled { reports::CURVES_LEGEND } else { "closed at each bar" };
    format!("\nCurves: {title}\n{}", table(&format!(">{}", "><".repeat(candidates.len())), &rows))
}

/// One candidate's figures at one bar, and a tick when that bar is certified.
fn curve_cells(evaluation: &Evaluation, bar: Bar, is_labelled: bool) -> [String; 2] {
    let stop = evaluation.stop(Setting { bar, ..evaluation.setting });
    let figures = if is_labelled {
        format!("{} / {}", count(stop.counts.of(Outcome::Cleared)), count(stop.incidents_missed))
    } else {
        count(stop.counts.closed())
    };
    [figures, if stop.certified { "✓" } else { "" }.to_owned()]
}

/// The first few items on which the triagers differ, with each triager's answer.
fn disagreements(comparison: &Comparison, overlap: &Overlap) -> Result<String> {
    let queue = &comparison.triagers[0].evaluation.queue;
    let (shown, rest) = overlap.disagreements.split_at(overlap.disagreements.len().min(SHOWN_DISAGREEMENTS));
    let title = format!("\nDisagreements: {}\n", words::disagreements(comparison, overlap));
    if shown.is_empty() {
        return Ok(title);
    }
    let mut header = cells(&["id", "truth"]);
    header.extend(comparison.triagers.iter().map(|each| each.name.clone()));
    let mut rows = vec![header];
    for (&row, record) in shown.iter().zip(queue.records(shown)?) {
        let mut line = vec![shortened(&queue.id_of(&record), 40), queue.truth[row].name().to_owned()];
        for (place, triager) in comparison.triagers.iter().enumerate() {
            let closes = triager.evaluation.decider().rule(row, triager.setting()).closes();
            line.push(format!("{} {}", if closes { "●" } else { " " }, words::answer_in(comparison, place, row)));
        }
        if let Some(title) = queue.title_of(row, &record) {
            line.push(shortened(&title, 40));
        }
        rows.push(line);
    }
    let more =
        if rest.is_empty() { String::new() } else { format!(" --json has the other {}.", count(rest.len() as u64)) };
    Ok(format!("{title}{}  ● closes it.{more}\n", table(&"<".repeat(comparison.triagers.len() + 3), &rows)))
}

/// Each candidate is as `eval --json` prints it, with its name.
pub fn print_json(compared: &Evaluation, comparison: &Comparison, bars: &[Bar], print: Print) -> Result<()> {
    let first = &comparison.triagers[0].evaluation;
    let overlap = comparison.overlap();
    let warnings = words::of_the_files(compared).map(|warning| warning.text.clone()).chain(words::cautions(comparison));
    let head = json!({
        "items": first.index.counts(first.setting).total(),
        "candidates": first.goals.candidates,
        "triagers": comparison.triagers.iter().map(|each| candidate(each, bars)).collect::<Value>(),
        "together": comparison.together.as_ref().ok().map(|each| candidate(each, bars)),
        "winner": comparison.winner().map(|winner| &winner.name),
        "missed_by_all": overlap.missed_by_all,
        "missed_by_any": overlap.missed_by_any,
        "unmatched": unmatched(compared)?,
        "warnings": warnings.collect::<Value>(),
    });
    let disagreements = LongList {
        key: "disagreements",
        queue: &first.queue,
        rows: overlap.disagreements.clone(),
        entry: &|row, record| disagreement(comparison, row, record),
    };
    disagreements.print_after(&head, print)
}

fn candidate(candidate: &Candidate, bars: &[Bar]) -> Value {
    let mut report = json::evaluation(&candidate.evaluation, bars, false);
    report["missed_elsewhere"] = candidate.evaluation.certificate().labels.missed_elsewhere.into();
    report["name"] = candidate.name.as_str().into();
    report
}

/// For each triager after the first, the ids that it lacks and the ids that only it has.
fn unmatched(compared: &Evaluation) -> Result<Vec<Value>> {
    let mut entries = Vec::new();
    for triager in &compared.triagers.0[1..] {
        let ids = compared.triagers.unmatched(triager, usize::MAX)?;
        entries.push(json!({"triager": triager.name, "lacks": ids.unanswered, "has_extra": ids.spare}));
    }
    Ok(entries)
}

fn disagreement(comparison: &Comparison, row: usize, record: &Record) -> Value {
    let queue = &comparison.triagers[0].evaluation.queue;
    json!({
        "id": queue.id_of(record),
        "title": queue.title_of(row, record),
        "truth": queue.truth[row],
        "answers": comparison.triagers.iter().map(|triager| answer(triager, row)).collect::<Value>(),
    })
}

fn answer(Candidate { name, evaluation, .. }: &Candidate, row: usize) -> Value {
    let queue = &evaluation.queue;
    let rule = evaluation.decider().rule(row, evaluation.setting);
    json!({
        "triager": name,
        "verdict": queue.verdict.as_ref().map(|verdicts| verdicts[row].name()).filter(|name| !name.is_empty()),
        "confidence": queue.confidence_of(row).map(json::number),
        "score": queue.score_of(row).map(json::number),
        "decision": rule.decision(),
        "rule": rule.name(),
    })
}
