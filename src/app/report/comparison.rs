//! A comparison of triagers, for people and for programs.

use cutline_core::policy::{Bar, Floor, Outcome, Setting};
use cutline_core::queue::Record;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::triagers::comparison::{Candidate, Comparison};
use cutline_engine::dataset::triagers::overlap::Overlap;
use cutline_engine::explain::format::{amount, bound, count, counted, inert, shortened};
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{comparison as words, grounds};
use eyre::Result;
use serde_json::{Value, json};

use super::json;
use super::text::{paragraph, table};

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
        comparison.has_best_bars.then(|| "each at its best certified bar".to_owned()),
    ];
    let summary = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let mut out = format!("{}\n\n{}\n", inert(&summary), standings(comparison));
    out += &paragraph("Choice", &words::choice(comparison));
    out.extend(words::shared_misses(comparison, &overlap).map(|text| paragraph("In common", &text)));
    out.extend(words::cautions(comparison).iter().map(|text| paragraph("Caution", text)));
    out += &paragraph("Certificate", &grounds::assumptions(first, &first.certificate()).join(" "));
    let mut cuts: Vec<_> =
        comparison.candidates().map(|each| each.evaluation.cut).filter(|cut| cut.has_number()).collect();
    cuts.sort_by_key(|&cut| cut as u8);
    cuts.dedup();
    for cut in cuts {
        out += &curves(&comparison.candidates().filter(|each| each.evaluation.cut == cut).collect::<Vec<_>>(), bars);
    }
    Ok(out + &disagreements(comparison, &overlap)?)
}

fn standings(comparison: &Comparison) -> String {
    let winner = comparison.winner().map(|winner| &winner.name);
    let all: Vec<_> = comparison.candidates().map(|each| (each, each.evaluation.figures())).collect();
    let has_unlabelled = all[0].1.counts.unlabelled() > 0;
    let has_days = all[0].1.days.is_some();
    let header = [
        "",
        "",
        "bar",
        "cleared",
        "missed",
        "unlabelled closed",
        if has_days { "read a day" } else { "to read" },
        "at worst",
        "",
    ];
    let rows = all.iter().map(|(candidate, figures)| {
        let over = if figures.load.over_budget == Some(true) { ", over budget" } else { "" };
        let is_tried = figures.setting.bar != Bar::None && figures.counts.labelled() > 0;
        let standing =
            if candidate.is_certified() { "certified".to_owned() } else { words::standing(comparison, candidate) };
        [
            if winner == Some(&candidate.name) { "▸" } else { "" }.to_owned(),
            candidate.name.clone(),
            words::bar(candidate),
            count(figures.counts.of(Outcome::Cleared)),
            count(figures.incidents.missed),
            count(figures.counts.of(Outcome::Closed)),
            figures.load.per_day.map_or(count(figures.load.items), amount),
            if is_tried { bound(candidate.evaluation.certificate().upper_bound()) } else { "-".to_owned() },
            standing + over,
        ]
    });
    let mut rows: Vec<Vec<String>> = [header.map(String::from)].into_iter().chain(rows).map(Vec::from).collect();
    if !has_unlabelled {
        rows.iter_mut().for_each(|row| drop(row.remove(5)));
    }
    table(if has_unlabelled { "<<>>>>>><" } else { "<<>>>>><" }, &rows)
}

/// Of candidates whose bars cut the same kind of number.
fn curves(candidates: &[&Candidate], bars: &[Bar]) -> String {
    let last = &candidates[candidates.len() - 1].evaluation;
    let mut bars: Vec<Bar> = last.sweep(bars).iter().map(|stop| stop.setting.bar).collect();
    bars.extend(candidates.iter().map(|each| each.setting().bar));
    bars.retain(|&bar| bar != Bar::None);
    bars.sort_by(|a, b| last.cut.limit(*b).total_cmp(&last.cut.limit(*a)));
    bars.dedup();
    let is_labelled = last.index.counts(last.setting).labelled() > 0;
    let row = |&bar: &Bar| {
        let cells = candidates.iter().flat_map(|Candidate { evaluation, .. }| {
            let stop = evaluation.stop(Setting { bar, ..evaluation.setting });
            let figures = match is_labelled {
                true => format!("{} / {}", count(stop.counts.of(Outcome::Cleared)), count(stop.incidents_missed)),
                false => count(stop.counts.closed()),
            };
            [figures, if stop.certified { "✓" } else { "" }.to_owned()]
        });
        [bar.to_string()].into_iter().chain(cells).collect()
    };
    let names = candidates.iter().flat_map(|each| [each.name.clone(), String::new()]);
    let rows: Vec<Vec<String>> =
        [["bar".to_owned()].into_iter().chain(names).collect()].into_iter().chain(bars.iter().map(row)).collect();
    let title = if is_labelled { "cleared / missed at each bar; ✓ is certified" } else { "closed at each bar" };
    format!("\nCurves: {title}\n{}", table(&format!(">{}", "><".repeat(candidates.len())), &rows))
}

fn disagreements(comparison: &Comparison, overlap: &Overlap) -> Result<String> {
    let queue = &comparison.triagers[0].evaluation.queue;
    let (shown, rest) = overlap.disagreements.split_at(overlap.disagreements.len().min(SHOWN_DISAGREEMENTS));
    let title = format!("\nDisagreements: {}\n", words::disagreements(comparison, overlap));
    if shown.is_empty() {
        return Ok(title);
    }
    let names = comparison.triagers.iter().map(|each| each.name.clone());
    let mut rows = vec![["id", "truth"].map(String::from).into_iter().chain(names).collect::<Vec<_>>()];
    for (&row, record) in shown.iter().zip(queue.records(shown)?) {
        let answers = comparison.triagers.iter().enumerate().map(|(place, each)| {
            let closes = each.evaluation.decider().rule(row, each.setting()).closes();
            format!("{} {}", if closes { "●" } else { " " }, words::answer_in(comparison, place, row))
        });
        let about = [shortened(&queue.id_of(&record), 40), queue.truth[row].name().to_owned()];
        rows.push(
            about
                .into_iter()
                .chain(answers)
                .chain(queue.title_of(row, &record).map(|title| shortened(&title, 40)))
                .collect(),
        );
    }
    let more =
        if rest.is_empty() { String::new() } else { format!(" --json has the other {}.", count(rest.len() as u64)) };
    Ok(format!("{title}{}  ● closes it.{more}\n", table(&"<".repeat(comparison.triagers.len() + 3), &rows)))
}

/// Each candidate is as `eval --json` prints it, with its name.
pub fn as_json(compared: &Evaluation, comparison: &Comparison, bars: &[Bar]) -> Result<Value> {
    let first = &comparison.triagers[0].evaluation;
    let overlap = comparison.overlap();
    let candidate = |each: &Candidate| {
        let mut report = json::evaluation(&each.evaluation, bars, false);
        report["missed_elsewhere"] = each.evaluation.certificate().labels.missed_elsewhere.into();
        report["name"] = each.name.as_str().into();
        report
    };
    let unmatched = compared.triagers.0[1..].iter().map(|triager| {
        let ids = compared.triagers.unmatched(triager, usize::MAX)?;
        Ok(json!({"triager": triager.name, "lacks": ids.unanswered, "has_extra": ids.spare}))
    });
    let disagreement = |row: usize, record: &Record| {
        let answers = comparison.triagers.iter().map(|Candidate { name, evaluation, .. }| {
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
        });
        let queue = &first.queue;
        json!({"id": queue.id_of(record), "title": queue.title_of(row, record), "truth": queue.truth[row], "answers": answers.collect::<Value>()})
    };
    let mut disagreements = Vec::new();
    first.queue.convert_records(overlap.disagreements.iter().copied(), disagreement, |more| {
        disagreements.extend(more);
        Ok(())
    })?;
    let warnings = words::of_the_files(compared).map(|warning| warning.text.clone()).chain(words::cautions(comparison));
    Ok(json!({
        "items": first.index.counts(first.setting).total(),
        "candidates": first.goals.candidates,
        "triagers": comparison.triagers.iter().map(candidate).collect::<Value>(),
        "together": comparison.together.as_ref().ok().map(candidate),
        "winner": comparison.winner().map(|winner| &winner.name),
        "missed_by_all": overlap.missed_by_all,
        "missed_by_any": overlap.missed_by_any,
        "unmatched": unmatched.collect::<Result<Value>>()?,
        "warnings": warnings.collect::<Value>(),
        "disagreements": disagreements,
    }))
}
