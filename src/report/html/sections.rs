//! The report's words and figures, as the templates take them.

use color_eyre::eyre::Result;
use serde_json::{Map, Value, json};

use crate::policy::{Backtest, Counts, Cut, Figures, Floor, Goals, Load, Outcome, Setting, Trial};
use crate::read::Input;
use crate::report::format::{amount, bound, hours, percent, rounded};
use crate::report::sentences;
use crate::workspace::{PolicyFile, Workspace};

fn share(part: u64, whole: u64) -> Option<String> {
    (whole > 0).then(|| percent(part as f64 / whole as f64))
}

/// The data, and everything that was assumed about it.
pub fn about(workspace: &Workspace, figures: &Figures) -> Result<Value> {
    let Workspace { request, queue, goals, words, cut, .. } = workspace;
    let span = workspace.calendar.as_ref().map(|calendar| format!("{} to {}", calendar.span().0, calendar.span().1));
    let number = if *cut == Cut::Confidence { &words.confidence } else { &words.score };
    Ok(json!({
        "title": request.title(),
        "files": request.inputs.iter().map(Input::name).collect::<Value>(),
        "written": workspace.context.now.to_zoned_datetime(request.zone.clone()).date().to_string(),
        "version": env!("CARGO_PKG_VERSION"),
        "span": span,
        "days": figures.days,
        "days_declared": goals.days.is_some(),
        "zone": request.zone.iana_name().unwrap_or("the given zone"),
        "weighted_rows": queue.weight.as_ref().map(|_| queue.len()),
        "grouped": workspace.index.has_groups(),
        "unreadable": workspace.index.unreadable,
        "model": workspace.model.as_ref().map(|model| &model.card.name),
        "roles": queue.roles.iter().map(|(role, field)| json!([role, field])).collect::<Value>(),
        "minutes": rounded(goals.minutes, 3),
        "budget": goals.budget.map(amount),
        "number": cut.has_number().then_some(number),
        "bar": workspace.setting.bar.to_string(),
        "closed": words.closed,
        "escalated": words.escalated,
        "policy": PolicyFile::of(workspace).to_toml()?.lines().collect::<Value>(),
    }))
}

/// What a reader in a hurry needs.
pub fn answer(workspace: &Workspace, figures: &Figures) -> Value {
    let (certified, has_budget) = (figures.certificate.certified(), workspace.goals.budget.is_some());
    let (headline, passes) = match (certified, figures.load.over_budget) {
        (false, Some(true)) => ("Not certified, and over budget", false),
        (false, _) => ("Not certified", false),
        (true, Some(true)) => ("Certified, but over budget", false),
        (true, None) if has_budget => ("Certified, but the budget cannot be checked", false),
        (true, _) if figures.counts.closed() == 0 => ("Certified, but it closes nothing", false),
        (true, None) => ("Certified", true),
        (true, Some(false)) => ("Certified and within budget", true),
    };
    json!({
        "headline": headline,
        "passes": passes,
        "rule": sentences::rule(workspace, figures.setting),
        "budget": sentences::budget(figures, workspace.goals.budget),
        "hours_saved": hours(figures.minutes_saved),
        "incidents": figures.incidents.real,
        "missed": figures.incidents.missed,
        "missed_share": share(figures.incidents.missed, figures.incidents.real),
    })
}

/// Each outcome under its name, and the totals.
pub fn counts(counts: &Counts) -> Value {
    let totals = [
        ("total", counts.total()),
        ("labelled", counts.labelled()),
        ("unlabelled", counts.unlabelled()),
        ("all_closed", counts.closed()),
    ];
    let named = Outcome::ALL.into_iter().map(|outcome| (outcome.name(), counts.of(outcome))).chain(totals);
    let mut figures: Map<String, Value> = named.map(|(name, number)| (name.to_owned(), number.into())).collect();
    figures.insert("closed_share".to_owned(), share(counts.closed(), counts.total()).into());
    figures.into()
}

pub fn load(load: &Load) -> Value {
    json!({"total": load.items, "per_day": load.per_day.map(amount), "peak": load.peak_day, "over": load.over_budget})
}

/// What every floor would cost at this bar. `None` for a queue without severities.
pub fn floor(workspace: &Workspace, figures: &Figures) -> Option<Value> {
    let scale = &workspace.queue.scale;
    let at = |floor: Floor| {
        let figures = workspace.index.figures(Setting { floor, ..figures.setting }, &workspace.goals);
        json!({
            "name": floor.name(scale),
            "is_off": floor == Floor::Off,
            "current": floor == workspace.setting.floor,
            "load": load(&figures.floor_load),
            "overridden": figures.overridden,
            "saved": figures.incidents_saved,
            "missed": figures.incidents.missed,
            "certified": figures.certificate.certified(),
        })
    };
    let all = || Floor::all(scale).into_iter().map(at).collect::<Value>();
    (!scale.is_empty()).then(|| json!({"current": at(figures.setting.floor), "all": all()}))
}

pub fn sweep(workspace: &Workspace) -> Vec<Value> {
    let has_values = workspace.index.value_range().is_some();
    let rows = workspace.sweep(&[]).into_iter().filter(|_| has_values).map(|stop| {
        json!({
            "bar": stop.setting.bar.to_string(),
            "current": stop.setting == workspace.setting,
            "closed": stop.counts.closed(),
            "hours": hours(stop.minutes_saved),
            "missed": stop.incidents_missed,
            "load": load(&stop.load),
            "certified": stop.certified,
        })
    });
    rows.collect()
}

pub fn certificate(workspace: &Workspace, figures: &Figures) -> Value {
    let certificate = &figures.certificate;
    json!({
        "certified": certificate.certified(),
        "in_words": sentences::certificate_in_full(certificate),
        "assumptions": sentences::assumptions(workspace, certificate),
        "target": percent(certificate.max_miss),
        "target_edited": workspace.goals.max_miss_edited,
        "incidents": certificate.incidents,
        "missed": certificate.missed,
        "unlabelled_missed": certificate.unlabelled_missed,
        "bound": bound(certificate.upper_bound),
        "needed": certificate.incidents_needed,
        "levels": workspace.queue.scale.len().max(1),
        "labels_random": workspace.goals.labels_random,
        "auc": workspace.separation.map(|separation| format!("{:.2}", separation.auc)),
        "auc_sampled": workspace.separation.is_some_and(|separation| separation.sampled),
    })
}

/// `None` without labels, a bar to tune, or two days to split.
pub fn backtest(workspace: &Workspace) -> Option<Value> {
    let Workspace { queue, cut, setting, goals, .. } = workspace;
    let testable = cut.has_number() && workspace.index.counts(*setting).labelled() > 0;
    let backtest = Backtest::split(queue, *cut, workspace.calendar.as_ref().filter(|_| testable)?)?;
    let trial = backtest.trial(setting.floor, setting.bar, goals);
    let (result, drift) = sentences::backtest(&trial, backtest.split);
    // With nothing certifiable, a trial falls back on the bar in force.
    let own = backtest.trial(setting.floor, setting.bar, &Goals { voided: true, ..*goals });
    let rows = |trial: &Trial| {
        [("before", trial.earlier), ("from", trial.later)].map(|(side, part)| {
            json!({
                "name": format!("{side} {}", backtest.split),
                "bar": trial.setting.bar.to_string(),
                "current": trial.setting == *setting,
                "counts": counts(&part.counts),
                "incidents": part.incidents,
                "missed": part.missed,
                "missed_share": share(part.missed, part.incidents),
            })
        })
    };
    let trials = [Some(&trial), Some(&own).filter(|own| own.setting != trial.setting)];
    Some(json!({
        "result": result,
        "drift": drift,
        "later_incidents": trial.later.incidents,
        "parts": trials.into_iter().flatten().flat_map(rows).collect::<Value>(),
    }))
}
