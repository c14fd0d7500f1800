//! What a queue lacks or gets wrong as a whole, and how to mend it.

use cutline_core::policy::{Bar, Cut, Floor, Setting};
use cutline_core::queue::{Level, Marks, Queue, Role, Truth, Verdict, Warning, WarningKind, counted};
use cutline_read::{flags_for_answers, role_named};
use eyre::Result;

use crate::dataset::learning::ungrouped_warning;
use crate::dataset::{Analysis, Evaluation};
use crate::explain::{fitted_rows, triager};

/// A larger queue is judged on an even sample of this many rows.
const SAMPLED_ROWS: usize = 100_000;

/// All the advice on a queue. Warnings of one kind keep the order that they have here.
pub(crate) fn on(evaluation: &Evaluation) -> Result<Vec<Warning>> {
    let Analysis { queue, index, request, .. } = &evaluation.analysis;
    if queue.is_empty() {
        return Ok(vec![WarningKind::Empty.says("The queue has no items.")]);
    }
    let labelled = index.total(Truth::Real) + index.total(Truth::Benign) > 0;
    let is_measuring = request.mode.is_measuring();
    let mut advice = Vec::new();
    advice.extend(unscored(evaluation)?.map(|text| WarningKind::Unscored.says(text)));
    advice.extend(expired_exceptions(evaluation));
    advice.extend(evaluation.exceptions.held_back());
    if evaluation.cut == Cut::Nothing && !evaluation.exceptions.close_more(Cut::Nothing, Bar::None) {
        advice.push(WarningKind::NothingToCut.says(nothing_to_cut(evaluation, labelled)?));
    }
    if !labelled && is_measuring {
        advice.push(no_truth(evaluation));
    }
    advice.extend(backwards(evaluation));
    advice.extend(about_learned_model(evaluation, labelled));
    advice.extend(no_signal(evaluation).map(|text| WarningKind::NoSignal.says(text)));
    if is_measuring {
        advice.extend(stray_dates(evaluation).map(|text| WarningKind::StrayDates.says(text)));
    }
    advice.extend(unused_keys(evaluation));
    advice.extend(unused_field_choices(evaluation));
    if evaluation.goals.budget.is_some() && index.days(&evaluation.goals).is_none() {
        let text = "The days are unknown, so the budget cannot be checked. Use --map time=FIELD or --days N.";
        advice.push(WarningKind::UnknownDays.says(text));
    }
    if request.is_pinned() {
        advice.extend(lost_roles(evaluation));
    }
    Ok(advice)
}

fn expired_exceptions(evaluation: &Evaluation) -> impl Iterator<Item = Warning> {
    let exceptions = &evaluation.exceptions;
    let expired = exceptions.list.iter().filter(|each| !each.is_off && each.has_expired(exceptions.today));
    expired.filter_map(|each| {
        let last = each.expires?;
        Some(WarningKind::Exception.says(format!(
            "The exception '{}' expired on {last}, and decides nothing. Renew it or remove it.",
            each.name
        )))
    })
}

fn no_truth(evaluation: &Evaluation) -> Warning {
    let name = match evaluation.likely_truths.first() {
        Some(field) => format!("'{field}' looks like one: use it with --map truth={field}. Otherwise"),
        None => "Name its field with --map truth=FIELD,".to_owned(),
    };
    WarningKind::NoTruth.says(format!(
        "No item has a truth, so nothing can be measured. {name} add labels with --join FILE, or review items in the dashboard."
    ))
}

/// A model that was just fitted may have learned an incident's name, and a saved model may have seen these rows.
fn about_learned_model(evaluation: &Evaluation, labelled: bool) -> Option<Warning> {
    let card = &evaluation.model.as_ref()?.card;
    if !card.is_made_by_fitting() {
        None
    } else if evaluation.request.learns() {
        ungrouped_warning(card)
    } else if labelled && evaluation.request.mode.is_measuring() {
        fitted_rows::seen_by_model(evaluation.seen_by_model.as_ref()?)
    } else {
        None
    }
}

fn unused_keys(evaluation: &Evaluation) -> Option<Warning> {
    let request = &evaluation.request;
    let is_unused = evaluation.model.is_none()
        && request.policy.is_none()
        && !request.read_options.mapping.keys.is_empty()
        && evaluation.mapping.preset.is_none();
    is_unused.then(|| WarningKind::UnusedOption.says("--keys is for --model history, and changes nothing here."))
}

fn unused_field_choices(evaluation: &Evaluation) -> Option<Warning> {
    let request = &evaluation.request;
    // With --use, a user also vouches for a field that an exception or the history model reads.
    let is_keyed = evaluation.model.as_ref().is_some_and(|model| model.card.reads_earlier_labels());
    let vouches = request.field_choices.ignored.is_empty() && (is_keyed || !request.exceptions.is_empty());
    let is_unused = !request.field_choices.is_empty() && !request.learns() && !vouches;
    is_unused
        .then(|| WarningKind::UnusedOption.says("--use and --ignore are for --model learned, and change nothing here."))
}

/// A warning for each role that the policy maps and this queue lacks.
fn lost_roles(evaluation: &Evaluation) -> Vec<Warning> {
    let request = &evaluation.request;
    let mut warnings = Vec::new();
    for (&role, field) in &request.read_options.mapping.fields {
        let is_wanted = match role {
            // No decision rests on the rule's role. A model or an exception that reads its field asks for that itself.
            Role::Rule => false,
            Role::Truth => request.mode.is_measuring(),
            _ => true,
        };
        if is_wanted
            && !evaluation.queue.roles.contains_key(&role)
            && let Some(name) = field.names().first()
        {
            let text = format!("The policy takes the {role} from '{name}', which this queue lacks.");
            warnings.push(WarningKind::RoleLost(role).says(text));
        }
    }
    warnings
}

/// The warning about a number that closes the wrong items first.
pub(in crate::dataset) fn backwards(evaluation: &Evaluation) -> Option<Warning> {
    let queue = &evaluation.queue;
    let cut = evaluation.cut;
    let cuts_a_confidence = cut == Cut::Score
        && evaluation.model.is_none()
        && queue.roles.get(&Role::Score).is_some_and(|field| role_named(field) == Some(Role::Confidence));
    if cuts_a_confidence && backs_its_verdicts(queue, Queue::score_of) {
        return Some(WarningKind::ConfidenceAsScore.says(
            "The score is the triager's confidence in its own verdict, so this closes the verdicts that it is least \
             sure of. Leave out --map score to close the surest; if this is meant, use --accept direction.",
        ));
    }
    let auc = evaluation.separation.filter(|separation| separation.runs_backwards())?.auc;
    let (number, remedy) = match cut {
        Cut::Confidence if backs_its_verdicts(queue, Queue::confidence_of) => {
            return Some(WarningKind::Misleading.says(triager::surest_when_wrong("The triager", auc)));
        }
        Cut::Confidence => ("confidence", "If it means \"sure that this is real\", use --map score=confidence."),
        Cut::InvertedScore => ("inverted score", "Try it without --invert."),
        _ => ("score", "If a high score means benign, use --invert."),
    };
    Some(WarningKind::Backwards.says(format!(
        "The {number} seems to run the wrong way: real items close before benign ones (AUC {auc:.2}). {remedy} \
         If it is right as it is, use --accept direction."
    )))
}

/// Whether most close verdicts come with a `number` over a half, which a chance of being real would not.
fn backs_its_verdicts(queue: &Queue, number: fn(&Queue, usize) -> Option<f64>) -> bool {
    let Some(verdicts) = &queue.verdict else { return false };
    let is_percentage = queue.spread_rows(SAMPLED_ROWS).filter_map(|row| number(queue, row)).any(|number| number > 1.0);
    let half = if is_percentage { 50.0 } else { 0.5 };
    let closing = queue.spread_rows(SAMPLED_ROWS).filter(|&row| verdicts[row] == Verdict::Close);
    let numbers: Vec<f64> = closing.filter_map(|row| number(queue, row)).collect();
    numbers.iter().filter(|&&number| number > half).count() * 2 > numbers.len()
}

/// A model that is blind to this kind of item, or to its language, would close every item.
fn no_signal(evaluation: &Evaluation) -> Option<String> {
    const LEAST_ITEMS: usize = 10;
    const NEARLY_ALL: f64 = 0.9;
    let card = &evaluation.model.as_ref()?.card;
    let queue = &evaluation.queue;
    let scores: Vec<f64> = queue.spread_rows(SAMPLED_ROWS).filter_map(|row| queue.score_of(row)).collect();
    let share = scores.iter().filter(|&&score| score <= card.range().0).count() as f64 / scores.len() as f64;
    (scores.len() >= LEAST_ITEMS && share >= NEARLY_ALL).then(|| {
        format!(
            "The {} model finds no signal in {:.0}% of the {}, so a low score says little here. Read some before \
             closing any, or label some and use --model learned. To close them as they are, use --accept model.",
            card.name,
            (share * 100.0).floor(),
            card.words.items
        )
    })
}

/// Says which days the figures are over, when a few items with far dates have been left out of them.
fn stray_dates(evaluation: &Evaluation) -> Option<String> {
    let days = evaluation.index.days_without_strays().filter(|_| evaluation.goals.days.is_none())?;
    let dates = evaluation.calendar.as_ref()?.dates();
    let by_day = evaluation.index.load_by_day(Setting { bar: Bar::None, floor: Floor::At(Level(0)) });
    let strays = by_day.iter().enumerate().filter(|(day, _)| !days.contains(day)).map(|(_, load)| load.0).sum();
    Some(format!(
        "Figures per day are over the {} from {} to {}, since the other days hold only {}. --days N says otherwise.",
        counted(days.len() as u64, "day"),
        dates[days.start],
        dates[days.end - 1],
        counted(strays, "stray item")
    ))
}

fn nothing_to_cut(evaluation: &Evaluation, labelled: bool) -> Result<String> {
    let answers = flags_for_answers(&evaluation.queue, &evaluation.mapping)?;
    let offer = answers.map(|(field, flags)| format!("'{field}' looks like a triager's answer: use it with {flags}."));
    let remedy = if evaluation.queue.confidence.is_some() {
        "A confidence alone is not cut; if it means \"sure that this is real\", use --map score=confidence."
    } else if labelled {
        "Its labels can supply one: --model learned fits a score to them, and --model history goes by how often like items were real."
    } else {
        "Name one with --map score=FIELD or --map verdict=FIELD, or choose a --model."
    };
    let remedy = match offer {
        Some(offer) if labelled && evaluation.queue.confidence.is_none() => format!("{offer} {remedy}"),
        Some(offer) => offer,
        None => remedy.to_owned(),
    };
    Ok(format!("The queue has no verdict and no score, so nothing closes. {remedy}"))
}

/// Counts the rows that the model could not score, and says why for the first.
fn unscored(evaluation: &Evaluation) -> Result<Option<String>> {
    let marks = &evaluation.queue.marks;
    let mut rows = (0..marks.len()).filter(|&row| marks[row].has(Marks::UNSCORED) && !marks[row].has(Marks::BROKEN));
    let Some(first) = evaluation.model.as_ref().and_then(|_| rows.next()) else { return Ok(None) };
    let record = evaluation.queue.record(first)?;
    let why = evaluation.explain(first, &record).unscored.unwrap_or_default();
    let count = match rows.count() {
        0 => "1 row is".to_owned(),
        more => format!("{} rows are", more + 1),
    };
    let state = if evaluation.queue.score_of(first).is_some() { "" } else { "unscored, " };
    Ok(Some(format!("{count} {state}flagged and escalated. The first is {}: {why}.", record.place)))
}
