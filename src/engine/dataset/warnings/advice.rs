//! What a queue lacks or gets wrong as a whole, and how to mend it.

use cutline_core::policy::{Bar, Cut, Floor, Setting};
use cutline_core::queue::{Level, Marks, Queue, Role, Truth, Verdict, Warning, WarningKind, counted};
use cutline_read::role_named;
use eyre::Result;

use crate::dataset::learning::ungrouped_warning;
use crate::dataset::{Analysis, Evaluation};
use crate::explain::fitted_rows;

pub(crate) fn on(evaluation: &Evaluation) -> Result<Vec<Warning>> {
    let Analysis { queue, index, request, .. } = &evaluation.analysis;
    if queue.is_empty() {
        return Ok(vec![WarningKind::Empty.says("The queue has no items.")]);
    }
    let labelled = index.total(Truth::Real) + index.total(Truth::Benign) > 0;
    let mut advice: Vec<Warning> =
        unscored(evaluation)?.into_iter().map(|text| WarningKind::Unscored.says(text)).collect();
    advice.extend(evaluation.exceptions.list.iter().filter(|each| !each.is_off).filter_map(|each| {
        let last = each.expires.filter(|_| each.has_expired(evaluation.exceptions.today))?;
        Some(WarningKind::Exception.says(format!(
            "The exception '{}' expired on {last}, and decides nothing. Renew it or remove it.",
            each.name
        )))
    }));
    advice.extend(evaluation.exceptions.held_back());
    if evaluation.cut == Cut::Nothing && !evaluation.exceptions.close_more(Cut::Nothing, Bar::None) {
        advice.push(WarningKind::NothingToCut.says(nothing_to_cut(evaluation, labelled)));
    }
    if !labelled && request.mode.is_measuring() {
        let name = match evaluation.likely_truths.first() {
            Some(field) => format!("'{field}' looks like one: use it with --map truth={field}. Otherwise"),
            None => "Name its field with --map truth=FIELD,".to_owned(),
        };
        advice.push(WarningKind::NoTruth.says(format!(
            "No item has a truth, so nothing can be measured. {name} add labels with --join FILE, or review items in the dashboard."
        )));
    }
    advice.extend(backwards(evaluation));
    match evaluation.model.as_ref().map(|model| &model.card).filter(|card| card.is_made_by_fitting()) {
        Some(card) if request.learns() => advice.extend(ungrouped_warning(card)),
        Some(_) if labelled && request.mode.is_measuring() => {
            advice.extend(evaluation.seen_by_model.as_ref().and_then(|seen| fitted_rows::seen_by_model(seen)))
        }
        _ => {}
    }
    advice.extend(no_signal(evaluation).map(|text| WarningKind::NoSignal.says(text)));
    advice.extend(
        stray_dates(evaluation).filter(|_| request.mode.is_measuring()).map(|text| WarningKind::StrayDates.says(text)),
    );
    if evaluation.model.is_none()
        && request.policy.is_none()
        && !request.read_options.mapping.keys.is_empty()
        && evaluation.mapping.preset.is_none()
    {
        advice.push(WarningKind::UnusedOption.says("--keys is for --model history, and changes nothing here."));
    }
    // With --use, a user also vouches for a field that an exception or the history model reads.
    let is_keyed = evaluation.model.as_ref().is_some_and(|model| model.card.reads_earlier_labels());
    let vouches = request.field_choices.ignored.is_empty() && (is_keyed || !request.exceptions.is_empty());
    if !request.field_choices.is_empty() && !request.learns() && !vouches {
        advice.push(
            WarningKind::UnusedOption.says("--use and --ignore are for --model learned, and change nothing here."),
        );
    }
    if evaluation.goals.budget.is_some() && index.days(&evaluation.goals).is_none() {
        advice.push(
            WarningKind::UnknownDays
                .says("The days are unknown, so the budget cannot be checked. Use --map time=FIELD or --days N."),
        );
    }
    if request.is_pinned() {
        let lost = request.read_options.mapping.fields.iter().filter(|(role, _)| !queue.roles.contains_key(role));
        // No decision rests on the rule's role. A model or an exception that reads its field asks for that itself.
        let lost = lost.filter(|(role, _)| **role != Role::Rule);
        let lost = lost.filter(|(role, _)| request.mode.is_measuring() || **role != Role::Truth);
        advice.extend(lost.filter_map(|(role, field)| {
            Some(WarningKind::RoleLost(*role).says(format!(
                "The policy takes the {role} from '{}', which this queue lacks.",
                field.names().first()?
            )))
        }));
    }
    Ok(advice)
}

/// Of a number that closes the wrong items first.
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
            return Some(WarningKind::Misleading.says(format!(
                "The triager is surest when it is wrong: its close verdicts are surer on real items than on benign ones \
                 (AUC {auc:.2}). A higher bar closes less but no better; try another prompt, or a second triager."
            )));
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

/// Most close verdicts come with more than a half, which a chance of being real would not.
fn backs_its_verdicts(queue: &Queue, number: fn(&Queue, usize) -> Option<f64>) -> bool {
    let Some(verdicts) = &queue.verdict else { return false };
    let rows = || queue.spread_rows(100_000);
    let half = if rows().filter_map(|row| number(queue, row)).any(|number| number > 1.0) { 50.0 } else { 0.5 };
    let closing = || rows().filter(|&row| verdicts[row] == Verdict::Close).filter_map(|row| number(queue, row));
    closing().filter(|&number| number > half).count() * 2 > closing().count()
}

/// A model that is blind to this kind of item, or to its language, would close it all.
fn no_signal(evaluation: &Evaluation) -> Option<String> {
    const LEAST_ITEMS: usize = 10;
    const NEARLY_ALL: f64 = 0.9;
    let card = &evaluation.model.as_ref()?.card;
    let queue = &evaluation.queue;
    let scores: Vec<f64> = queue.spread_rows(100_000).filter_map(|row| queue.score_of(row)).collect();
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

fn nothing_to_cut(evaluation: &Evaluation, labelled: bool) -> String {
    let remedy = if evaluation.queue.confidence.is_some() {
        "A confidence alone is not cut; if it means \"sure that this is real\", use --map score=confidence."
    } else if labelled {
        "Its labels can supply one: --model learned fits a score to them, and --model history goes by how often like items were real."
    } else {
        "Name one with --map score=FIELD or --map verdict=FIELD, or choose a --model."
    };
    format!("The queue has no verdict and no score, so nothing closes. {remedy}")
}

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
