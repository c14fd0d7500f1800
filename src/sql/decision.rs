//! The decision as one SQL expression: the rules of [`Rule`], in their order.

use eyre::{Result, bail};

use super::dialect::double;
use super::steps::{Steps, all, any, case};
use super::{Plan, comment, scorecard};
use crate::policy::{Bar, Cut, Floor, Rule};
use crate::queue::{Role, Scale};
use crate::read::Words;

/// What the expression gives for a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Decision,
    Rule,
}

/// `table` appears only in the comment's example.
pub fn decision(plan: &Plan, naming: Naming, table: Option<&str>) -> Result<String> {
    let words = Words::new(&plan.mapping)?;
    let scale = if plan.roles.contains_key(&Role::Severity) { words.scale.clone() } else { Scale::default() };
    let floor = plan.floor.as_ref().map_or(Ok(Floor::default_on(&scale)), |name| Floor::parse(name, &scale))?;
    let bar = bar(plan)?;
    let mut steps = Steps::new(plan);
    let (rules, otherwise) = rules(&mut steps, plan, &words, floor, bar)?;
    let name = |rule: Rule| format!("'{}'", if naming == Naming::Rule { rule.name() } else { rule.decision() });
    let skipped = skipped(&mut steps, plan)?;
    let left_out = if skipped.is_some() { " A row that is not an item gives null." } else { "" };
    let arms = skipped.map(|when| (when, "NULL".to_owned())).into_iter();
    let result = case(arms.chain(rules.into_iter().map(|(when, rule)| (when, name(rule)))), Some(&name(otherwise)));

    let gives = match naming {
        Naming::Decision => "'close', 'escalate' or, when a model's check fails, 'exclude'",
        Naming::Rule => "the rule that decides: 'check', 'floor', 'unreadable', 'verdict', 'bar' or 'cleared'",
    };
    let table = table.map_or(Ok("TABLE".to_owned()), |table| plan.dialect.table(table))?;
    let bar = match plan.number_role() {
        Some(Role::Confidence) => {
            format!("{bar}, on confidences written from 0 to {}", plan.mapping.scale.unwrap_or(1))
        }
        Some(_) => bar.to_string(),
        None => "none, since there is no number to cut".to_owned(),
    };
    let header = comment(&[
        format!("A cutline policy as one expression, which gives {gives}.{left_out}{}", plan.needs_latest_rows()),
        format!(
            "The floor is {} and the bar is {bar}. A missing or unreadable value that the decision needs escalates.",
            floor.name(&scale)
        ),
        format!("  SELECT *, <this expression> AS decision FROM {table}"),
    ]);
    Ok(format!("{header}{}\n", steps.giving(&result)))
}

fn bar(plan: &Plan) -> Result<Bar> {
    Ok(match (plan.bar, plan.cut, &plan.card) {
        (Some(Bar::At(_)), Cut::Verdict | Cut::Nothing, _) => {
            bail!("the bar needs a confidence or a score; name one with --map confidence=COLUMN or --map score=COLUMN")
        }
        (Some(bar), ..) => bar,
        (None, Cut::Verdict, _) => Bar::OPEN,
        (None, Cut::Nothing, _) => Bar::None,
        (None, Cut::Score | Cut::InvertedScore, Some(card)) => Bar::At(card.gate()),
        (None, ..) => bail!("--decide needs a bar; give a --policy that `cutline tune --save` wrote, or --bar"),
    })
}

/// Each rule with its condition, and the rule for a row that meets none. Closing is never that one while there
/// is a number to cut, so a null that slipped through would escalate.
fn rules(steps: &mut Steps, plan: &Plan, words: &Words, floor: Floor, bar: Bar) -> Result<(Vec<(String, Rule)>, Rule)> {
    let mut rules = Vec::new();
    let weight = plan.weight(steps)?;
    let scoring = plan.card.as_ref().map(|card| scorecard::scoring(steps, plan, card)).transpose()?;
    if let Some(scoring) = scoring.as_ref().filter(|_| plan.card.iter().any(|card| !card.checks.is_empty())) {
        let is_whole = weight.iter().map(|weight| format!("{weight} IS NOT NULL"));
        rules.push((all(is_whole.chain([scoring.excluded.clone()])), Rule::Check));
    }
    let mut needed: Vec<String> = weight.into_iter().collect();
    if let Floor::At(floor) = floor
        && let Some(level) = level(steps, plan, words)?
    {
        rules.push((format!("{level} >= {}", floor.0), Rule::Floor));
        needed.push(level);
    }
    let verdict = verdict(steps, plan, words)?;
    let score = scoring.map(|scoring| scoring.score);
    let number = match plan.number_role() {
        Some(Role::Score) if score.is_some() => score.clone(),
        Some(role) => plan.read(steps, role)?.map(|field| match role {
            Role::Confidence => steps.confidence(&field, &plan.mapping),
            _ => steps.number(&field),
        }),
        None => None,
    };
    needed.extend([verdict.clone(), score, number.clone()].into_iter().flatten());
    needed.dedup();
    rules.extend(needed.into_iter().map(|value| (format!("{value} IS NULL"), Rule::Unreadable)));
    rules.extend(verdict.map(|closes| (format!("NOT {closes}"), Rule::Verdict)));
    let (Bar::At(bar), false) = (bar, plan.cut == Cut::Nothing) else { return Ok((rules, Rule::Bar)) };
    let Some(number) = number else { return Ok((rules, Rule::Cleared)) };
    let sign = match plan.cut {
        Cut::Score => "<",
        Cut::InvertedScore => ">",
        _ => ">=",
    };
    rules.push((format!("{number} {sign} {}", double(bar)), Rule::Cleared));
    Ok((rules, Rule::Bar))
}

/// Whether a row is not an item, by the mapping's filter or a weight of zero. `None` when every row is one.
fn skipped(steps: &mut Steps, plan: &Plan) -> Result<Option<String>> {
    let mut reasons: Vec<String> = plan.weight(steps)?.iter().map(|weight| format!("{weight} = 0")).collect();
    if let Some(skip) = plan.skip()? {
        let mut fields = Vec::new();
        for name in skip.fields() {
            let column = plan.locate(name).map(|field| plan.column_text(&field)).transpose()?;
            fields.push(steps.field(name, column.as_slice()));
        }
        reasons.push(steps.holds(&skip, &fields)?);
    }
    Ok((!reasons.is_empty()).then(|| any(reasons)))
}

/// The severity's place on the scale, or null.
fn level(steps: &mut Steps, plan: &Plan, words: &Words) -> Result<Option<String>> {
    let Some(field) = plan.read(steps, Role::Severity)? else { return Ok(None) };
    let known = words.level_words();
    let word = steps.word(&field, &known.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>());
    let arms =
        known.iter().map(|(known, level)| (format!("{word} = {}", plan.dialect.literal(known)), level.0.to_string()));
    let by_number = words.level_starts().iter().map(|(start, level)| {
        (format!("{} >= {}", steps.number_in(&field, None), double(*start)), level.0.to_string())
    });
    let level = case(arms.chain(by_number), None);
    Ok(Some(steps.define("level", level)))
}

/// Whether the verdict is close, or null when there is none.
fn verdict(steps: &mut Steps, plan: &Plan, words: &Words) -> Result<Option<String>> {
    let Some(field) = plan.read(steps, Role::Verdict)? else { return Ok(None) };
    let known: Vec<&str> = words.close_words().iter().map(String::as_str).collect();
    let closes = format!("{} IN ({})", steps.word(&field, &known), plan.dialect.literals(known.iter().copied()));
    let arms = [(closes, "TRUE".to_owned()), (format!("NOT {}", steps.is_absent(&field)), "FALSE".to_owned())];
    Ok(Some(steps.define("closes", case(arms, None))))
}
