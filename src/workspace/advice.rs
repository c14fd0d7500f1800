//! What a queue lacks or gets wrong as a whole, and how to mend it.

use color_eyre::eyre::Result;

use super::Workspace;
use crate::policy::Cut;
use crate::queue::{Marks, Role, Truth};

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
