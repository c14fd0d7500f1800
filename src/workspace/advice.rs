//! What a queue lacks or gets wrong as a whole, and how to mend it.

use color_eyre::eyre::Result;

use super::Workspace;
use crate::policy::{Bar, Cut, Floor, Setting};
use crate::queue::{Marks, Role, Truth, counted};

const NOTHING_TO_CUT: &str = "The queue has no verdict and no score, so nothing closes.";
const NO_TRUTH: &str = "No item has a truth, so nothing can be measured.";

/// Whether a warning only says that the queue lacks a role, which the dashboard's panels say for themselves.
pub fn is_about_a_lacking_role(warning: &str) -> bool {
    [NOTHING_TO_CUT, NO_TRUTH].iter().any(|start| warning.starts_with(start))
}

pub fn on(workspace: &Workspace) -> Result<Vec<String>> {
    let Workspace { queue, index, request, .. } = workspace;
    if queue.is_empty() {
        return Ok(vec!["The queue has no items.".to_owned()]);
    }
    let labelled = index.total(Truth::Real) + index.total(Truth::Benign) > 0;
    let mut advice: Vec<String> = unscored(workspace)?.into_iter().collect();
    if workspace.cut == Cut::Nothing {
        advice.push(nothing_to_cut(workspace, labelled));
    }
    if !labelled && request.measuring {
        advice.push(format!("{NO_TRUTH} Name its field with --map truth=FIELD, add labels with --join FILE, or review items in the dashboard."));
    }
    if let Some(separation) = workspace.separation.filter(|separation| separation.runs_backwards()) {
        let (number, remedy) = match workspace.cut {
            Cut::Confidence => ("confidence", "If it means \"sure that this is real\", use --map score=confidence."),
            Cut::InvertedScore => ("inverted score", "Try it without --invert."),
            _ => ("score", "If a high score means benign, use --invert."),
        };
        let auc = separation.auc;
        advice.push(format!(
            "The {number} seems to run the wrong way: real items close before benign ones (AUC {auc:.2}). {remedy}"
        ));
    }
    advice.extend(bar_in_other_units(workspace));
    advice.extend(stray_dates(workspace));
    if workspace.model.is_none()
        && request.policy.is_none()
        && !request.opening.mapping.keys.is_empty()
        && workspace.mapping.preset.is_none()
    {
        advice.push("--keys is for --model history, and changes nothing here.".to_owned());
    }
    if workspace.goals.budget.is_some() && index.days(&workspace.goals).is_none() {
        advice.push(
            "The days are unknown, so the budget cannot be checked. Use --map time=FIELD or --days N.".to_owned(),
        );
    }
    if request.pinned {
        let lost = request.opening.mapping.fields.iter().filter(|(role, _)| !queue.roles.contains_key(role));
        let lost = lost.filter(|(role, _)| request.measuring || **role != Role::Truth);
        advice.extend(lost.filter_map(|(role, field)| {
            Some(format!("The policy takes the {role} from '{}', which this queue lacks.", field.names().first()?))
        }));
    }
    Ok(advice)
}

/// Such as a bar of 50 on scores from 0 to 1, which would close them all.
fn bar_in_other_units(workspace: &Workspace) -> Option<String> {
    let is_given_score = workspace.model.is_none() && matches!(workspace.cut, Cut::Score | Cut::InvertedScore);
    let (bar, (low, high)) =
        (workspace.request.bar?.value()?, workspace.index.value_range().filter(|_| is_given_score)?);
    (high <= 1.0 && bar >= 2.0 || low >= 2.0 && bar > 0.0 && bar < 1.0).then(|| {
        format!("The bar is {bar}, but the scores run from {low} to {high}. A bar is in the score's own units, and 50% is 0.5.")
    })
}

/// One mistyped year spreads the load over so many days that any budget holds.
fn stray_dates(workspace: &Workspace) -> Option<String> {
    const LEAST_GAP_DAYS: usize = 30;
    const STRAY_SHARE: f64 = 0.05;
    let dates = workspace.calendar.as_ref().filter(|_| workspace.goals.days.is_none())?.dates();
    let all_items = workspace.index.load_by_day(Setting { bar: Bar::None, floor: Floor::Off });
    let busy: Vec<(usize, u64)> = all_items.iter().map(|day| day.0).enumerate().filter(|day| day.1 > 0).collect();
    let widest = (1..busy.len()).max_by_key(|&after| busy[after].0 - busy[after - 1].0)?;
    let (last, next) = (busy[widest - 1].0, busy[widest].0);
    let [before, after] = [&busy[..widest], &busy[widest..]].map(|days| days.iter().map(|day| day.1).sum::<u64>());
    let (strays, side, days) = match before < after {
        true => (before, format!("{} or earlier", dates[last]), dates.len() - next),
        false => (after, format!("{} or later", dates[next]), last + 1),
    };
    let is_far = next - last > LEAST_GAP_DAYS.max(dates.len() / 2);
    (is_far && strays as f64 <= STRAY_SHARE * (before + after) as f64).then(|| {
        format!(
            "The queue spans {} only because of {} dated {side}, which lowers every figure per day. Mend such times, or use --days {days}.",
            counted(dates.len() as u64, "day"),
            counted(strays, "item")
        )
    })
}

fn nothing_to_cut(workspace: &Workspace, labelled: bool) -> String {
    let remedy = if workspace.queue.confidence.is_some() {
        "A confidence alone is not cut; if it means \"sure that this is real\", use --map score=confidence."
    } else if labelled && workspace.queue.time.is_some() && !workspace.mapping.keys.is_empty() {
        "Its labels can supply one: --model history scores each item by how often ones like it were real."
    } else if labelled && workspace.queue.time.is_some() {
        "Its labels can supply one: --model history --keys FIELD scores each item by how often ones like it were real."
    } else {
        "Name one with --map score=FIELD or --map verdict=FIELD, or choose a --model."
    };
    format!("{NOTHING_TO_CUT} {remedy}")
}

fn unscored(workspace: &Workspace) -> Result<Option<String>> {
    let marks = &workspace.queue.marks;
    let mut rows = (0..marks.len()).filter(|&row| marks[row].has(Marks::UNSCORED) && !marks[row].has(Marks::BROKEN));
    let Some(first) = workspace.model.as_ref().and_then(|_| rows.next()) else { return Ok(None) };
    let record = workspace.queue.record(first)?;
    let why = workspace.explain(first, &record).unscored.unwrap_or_default();
    let count = match rows.count() {
        0 => "1 row is".to_owned(),
        more => format!("{} rows are", more + 1),
    };
    Ok(Some(format!("{count} unscored, flagged and escalated. The first is {}: {why}.", record.place)))
}
