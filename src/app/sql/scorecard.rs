//! A scorecard in SQL. It takes the engine's steps in the engine's order, so both round alike.

use cutline_core::queue::Kind;
use cutline_core::queue::condition::Condition;
use cutline_score::Scorecard;
use eyre::Result;

use super::dialect::double;
use super::reading::Field;
use super::steps::{Steps, any, case};
use super::{SqlPlan, learned};

/// What a scorecard says of a row, as SQL.
pub(crate) struct Scoring {
    /// True when a check fails.
    pub excluded: String,
    /// Null when the item is unscored.
    pub score: String,
}

/// A condition on one row.
struct Test {
    holds: String,
    /// Each field that the condition reads, with the kind of value that it must hold.
    inputs: Vec<(Field, Kind)>,
}

pub(crate) fn scoring(steps: &mut Steps, plan: &SqlPlan, card: &Scorecard) -> Result<Scoring> {
    let mut failed = Vec::new();
    let mut unscored = Vec::new();
    for check in &card.checks {
        if check.optional && check.require.fields().iter().any(|input| plan.fields_of(card, input).is_empty()) {
            continue;
        }
        let Test { holds, inputs } = test(steps, plan, card, &check.require)?;
        let lacking = any(inputs.iter().map(|(field, kind)| steps.lacks_value(field, *kind)));
        failed.push(format!("(NOT ({lacking}) AND NOT {holds})"));
        unscored.push(lacking);
    }
    let mut fired = Vec::new();
    for guard in &card.guards {
        let Test { holds, inputs } = test(steps, plan, card, &guard.when)?;
        for (field, kind) in &inputs {
            unscored.push(format!("({} AND NOT {})", steps.lacks_value(field, *kind), steps.is_absent(field)));
        }
        fired.push(steps.define(&guard.name, holds));
    }
    let mut terms = Vec::new();
    if let Some(learned) = &card.learned {
        let learned::Points { addends, doubts } = learned::points(steps, plan, learned)?;
        terms.extend(addends);
        unscored.extend(doubts);
    }
    for signal in &card.signals {
        let field = input(steps, plan, card, signal.input())?;
        let mut given = steps.number(&field);
        if let Some(default) = signal.default {
            let arms = [(steps.is_absent(&field), double(default))];
            given = steps.define(signal.name(), case(arms, Some(&given)));
        }
        unscored.push(format!("{given} IS NULL"));
        let caps = card.guards.iter().zip(&fired).filter_map(|(guard, fired)| {
            Some(format!(", CASE WHEN {fired} THEN {} ELSE 1 END", double(*guard.cap.get(signal.name())?)))
        });
        terms.push(format!("least(greatest({given}, 0), 1{}) * {}", caps.collect::<String>(), double(signal.weight)));
    }
    let score = total(steps, card, &terms, &fired);
    let arms = unscored.into_iter().map(|condition| (condition, "NULL".to_owned()));
    Ok(Scoring { excluded: any(failed), score: steps.define("score", case(arms, Some(&score))) })
}

/// The sum of `terms` after the guards' scales and subtractions, within the card's range and rounded as the card says.
/// `fired` says for each guard whether it applies.
fn total(steps: &mut Steps, card: &Scorecard, terms: &[String], fired: &[String]) -> String {
    let mut total = format!("({})", terms.join("\n  + "));
    for (guard, fired) in card.guards.iter().zip(fired) {
        if let Some(scale) = guard.scale {
            total += &format!("\n  * CASE WHEN {fired} THEN {} ELSE 1 END", double(scale));
        }
    }
    for (guard, fired) in card.guards.iter().zip(fired) {
        if let Some(points) = guard.subtract {
            total += &format!("\n  - CASE WHEN {fired} THEN {} ELSE 0 END", double(points));
        }
    }
    let (low, high) = card.range();
    let score = steps.define("total", format!("least(greatest({total}, {}), {})", double(low), double(high)));
    let Some(decimals) = card.decimals.or(card.round.map(|_| 0)) else { return score };
    // The engines break ties in different ways, so a half is sent to its even neighbour here.
    let units = steps.define("units", format!("{score} * 1e{decimals}"));
    let nearest = steps.dialect.round(&units);
    let half = steps.dialect.round(&format!("{units} / 2"));
    format!("CASE WHEN abs({units} - {nearest}) = 0.5 THEN 2 * {half} ELSE {nearest} END / 1e{decimals}")
}

fn input(steps: &mut Steps, plan: &SqlPlan, card: &Scorecard, name: &str) -> Result<Field> {
    let columns = plan.fields_of(card, name).iter().map(|field| plan.column_text(field)).collect::<Result<Vec<_>>>()?;
    Ok(steps.field(name, &columns))
}

fn test(steps: &mut Steps, plan: &SqlPlan, card: &Scorecard, condition: &Condition) -> Result<Test> {
    let fields = condition.fields().iter().map(|name| input(steps, plan, card, name)).collect::<Result<Vec<_>>>()?;
    let holds = steps.holds(condition, &fields)?;
    let inputs = fields.into_iter().enumerate().map(|(index, field)| (field, condition.kind_of(index))).collect();
    Ok(Test { holds, inputs })
}
