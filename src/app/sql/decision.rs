//! The decision as one SQL expression: the rules of [`Rule`], in their order.

use cutline_core::mapping::Words;
use cutline_core::policy::{Bar, Cut, Exception, Floor, Rule};
use cutline_core::queue::condition::FieldSource;
use cutline_core::queue::{Role, Scale};
use cutline_engine::explain::exceptions::action;
use eyre::{Result, bail};

use super::dialect::double;
use super::exceptions::{self, Values};
use super::steps::{Steps, all, any, case};
use super::{SqlPlan, comment, scope, scorecard};

/// What the expression gives for a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Decision,
    Rule,
}

impl Naming {
    fn literal(self, rule: Rule) -> String {
        match self {
            Naming::Decision => format!("'{}'", rule.decision()),
            Naming::Rule => format!("'{}'", rule.name()),
        }
    }
}

/// The policy as one expression, under a comment that explains it. `table` appears only in the comment's example.
pub fn decision(plan: &SqlPlan, naming: Naming, table: Option<&str>) -> Result<String> {
    let words = Words::new(&plan.mapping)?;
    let scale = if plan.roles.contains_key(&Role::Severity) { words.scale.clone() } else { Scale::default() };
    let floor = plan.floor.as_ref().map_or(Ok(Floor::default_on(&scale)), |name| Floor::parse(name, &scale))?;
    let bar = bar(plan)?;
    let mut steps = plan.steps();
    let (rules, otherwise) = rules(&mut steps, plan, &words, floor, bar)?;
    let skipped = skipped(&mut steps, plan)?;
    let left_out = if skipped.is_some() { " A row that is not an item gives null." } else { "" };
    let mut arms = Vec::new();
    if let Some(when) = skipped {
        arms.push((when, "NULL".to_owned()));
    }
    for (when, rule) in rules {
        arms.push((when, naming.literal(rule)));
    }
    let result = case(arms, Some(&naming.literal(otherwise)));

    let gives = match naming {
        Naming::Decision => "'close', 'escalate' or, when a model's check fails, 'exclude'",
        Naming::Rule => {
            "the rule that decides: 'check', 'floor', 'out_of_scope', 'unreadable', 'exception', 'verdict', 'bar' or 'cleared'"
        }
    };
    let table = table.map_or(Ok("TABLE".to_owned()), |table| plan.dialect.table(table))?;
    let bar = match plan.number_role() {
        Some(Role::Confidence) => {
            format!("{bar}, on confidences written from 0 to {}", plan.mapping.scale.unwrap_or(1))
        }
        Some(_) => bar.to_string(),
        None => "none, since there is no number to cut".to_owned(),
    };
    let mut header = vec![
        format!("A cutline policy as one expression, which gives {gives}.{left_out}{}", plan.needs_latest_rows()),
        format!(
            "The floor is {} and the bar is {bar}. A missing or unreadable value that the decision needs escalates.",
            floor.name(&scale)
        ),
    ];
    header.extend(plan.exceptions.iter().map(exception_in_words));
    if !plan.scope.is_empty() {
        header.push(
            "A rule or a triager that the policy has never seen escalates. No store's stop reaches this SQL."
                .to_owned(),
        );
    }
    header.push(format!("  SELECT *, <this expression> AS decision FROM {table}"));
    Ok(format!("{}{}\n", comment(&header), steps.giving(&result)))
}

fn exception_in_words(exception: &Exception) -> String {
    let expiry = exception.expires.map(|last| format!(", until the engine's date passes {last}")).unwrap_or_default();
    format!("Exception '{}': {} when {}{expiry}.", exception.name, action(exception), exception.when.text())
}

/// The bar that was given, or else the default, where that needs no look at the data.
fn bar(plan: &SqlPlan) -> Result<Bar> {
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

/// Each rule with its condition, and the rule for a row that meets none. That last rule never closes while there
/// is a number to cut, so a null that slipped through would escalate.
fn rules(
    steps: &mut Steps,
    plan: &SqlPlan,
    words: &Words,
    floor: Floor,
    bar: Bar,
) -> Result<(Vec<(String, Rule)>, Rule)> {
    let mut rules = Vec::new();
    let weight = plan.weight(steps)?;
    let scoring = plan.card.as_ref().map(|card| scorecard::scoring(steps, plan, card)).transpose()?;
    if let Some(scoring) = scoring.as_ref().filter(|_| plan.card.iter().any(|card| !card.checks.is_empty())) {
        let is_whole = weight.iter().map(|weight| format!("{weight} IS NOT NULL"));
        rules.push((all(is_whole.chain([scoring.excluded.clone()])), Rule::Check));
    }
    let sources = plan.exception_sources()?;
    let needs_level = floor != Floor::Off || is_read(plan, &sources, Role::Severity);
    let level = if needs_level { level(steps, plan, words)? } else { None };
    let mut lacks_level = None;
    if let (Floor::At(floor), Some(level)) = (floor, &level) {
        rules.push((format!("{level} >= {}", floor.0), Rule::Floor));
        lacks_level = Some((format!("{level} IS NULL"), Rule::Unreadable));
    }
    rules.extend(weight.map(|weight| (format!("{weight} IS NULL"), Rule::Unreadable)));
    let closes = verdict(steps, plan, words)?;
    let modelled = scoring.map(|scoring| scoring.score);
    let confidence = number(steps, plan, &sources, Role::Confidence)?;
    let score = if modelled.is_some() { modelled.clone() } else { number(steps, plan, &sources, Role::Score)? };
    let number =
        plan.number_role().and_then(|role| if role == Role::Score { score.clone() } else { confidence.clone() });
    let mut needed: Vec<String> = [closes.clone(), modelled, number.clone()].into_iter().flatten().collect();
    needed.dedup();
    let values = Values { level, closes, confidence, score, number, needed };
    let of_exceptions = exceptions::rules(steps, plan, &words.scale, &values, bar)?;
    rules.extend(scope::rules(steps, plan, &values, &of_exceptions)?);
    rules.extend(lacks_level);
    rules.extend(of_exceptions);
    rules.extend(values.rules_of_bar(plan.cut, bar, None));
    Ok((rules, if plan.cut == Cut::Verdict && bar != Bar::None { Rule::Cleared } else { Rule::Bar }))
}

/// Whether the bar or an exception reads this role. `sources` are what the exceptions read.
fn is_read(plan: &SqlPlan, sources: &[FieldSource], role: Role) -> bool {
    plan.number_role() == Some(role) || sources.contains(&FieldSource::Role(role))
}

/// The score or the confidence. `None` when the table lacks the role, or nothing reads it.
fn number(steps: &mut Steps, plan: &SqlPlan, sources: &[FieldSource], role: Role) -> Result<Option<String>> {
    if !is_read(plan, sources, role) {
        return Ok(None);
    }
    let Some(field) = plan.read(steps, role)? else { return Ok(None) };
    Ok(Some(if role == Role::Score { steps.number(&field) } else { steps.confidence(&field, &plan.mapping) }))
}

/// Whether a row is not an item, by the mapping's filter or a weight of zero. `None` when every row is an item.
fn skipped(steps: &mut Steps, plan: &SqlPlan) -> Result<Option<String>> {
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
fn level(steps: &mut Steps, plan: &SqlPlan, words: &Words) -> Result<Option<String>> {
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
fn verdict(steps: &mut Steps, plan: &SqlPlan, words: &Words) -> Result<Option<String>> {
    let Some(field) = plan.read(steps, Role::Verdict)? else { return Ok(None) };
    let known: Vec<&str> = words.close_words().iter().map(String::as_str).collect();
    let closes = format!("{} IN ({})", steps.word(&field, &known), plan.dialect.literals(known.iter().copied()));
    let arms = [(closes, "TRUE".to_owned()), (format!("NOT {}", steps.is_absent(&field)), "FALSE".to_owned())];
    Ok(Some(steps.define("closes", case(arms, None))))
}
