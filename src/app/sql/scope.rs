//! A policy's scope as rules in SQL, as [`cutline_core::policy::NovelRows`] applies it.

use std::collections::BTreeSet;

use cutline_core::policy::{PolicyScope, Rule, Then};
use cutline_core::queue::Role;
use eyre::Result;

use super::SqlPlan;
use super::exceptions::Values;
use super::steps::{Steps, all, case};

/// The conditions under which a row is out of scope. `of_exceptions` are the exceptions' rules, in their order.
pub(super) fn rules(
    steps: &mut Steps,
    plan: &SqlPlan,
    values: &Values,
    of_exceptions: &[(String, Rule)],
) -> Result<Vec<(String, Rule)>> {
    let mut rules = Vec::new();
    for (name, known) in &plan.scope.0 {
        let value = value(steps, plan, name)?;
        let mut conditions = vec![is_new(plan, &value, known)];
        let is_rule = name == PolicyScope::RULE;
        if !is_rule {
            // An item that got no answer to close it names no triager, and escalates already.
            let is_readable = values.needed.iter().map(|value| format!("{value} IS NOT NULL"));
            let could_close = all(is_readable.chain(values.closes.clone()));
            conditions.push(format!("({value} <> '' OR coalesce({could_close}, FALSE))"));
        }
        if of_exceptions.iter().any(|(_, rule)| *rule == Rule::ClosedByException) {
            let vouched = vouched_for(plan, is_rule.then_some(&value), of_exceptions);
            conditions.push(format!("NOT {}", steps.define("vouched", vouched)));
        }
        rules.push((all(conditions), Rule::OutOfScope));
    }
    Ok(rules)
}

/// A value in its one spelling, which is empty when the row has none.
fn value(steps: &mut Steps, plan: &SqlPlan, name: &str) -> Result<String> {
    let column = plan.scope_column(name).map(|column| plan.column_text(&column)).transpose()?;
    let field = steps.field(name, column.as_slice());
    let text = &field.text;
    let arms = [
        (format!("{} OR {}", steps.is_absent(&field), plan.dialect.matches(text, "[nN][aA][nN]")), "''".to_owned()),
        (plan.dialect.matches(text, "-?[0-9]+[.]0+"), plan.dialect.without(text, "[.]0+$")),
    ];
    Ok(steps.define(&format!("{name}_value"), case(arms, Some(text))))
}

fn is_new(plan: &SqlPlan, value: &str, known: &BTreeSet<String>) -> String {
    if known.is_empty() {
        return "TRUE".to_owned();
    }
    format!("{value} NOT IN ({})", plan.dialect.literals(known.iter().map(String::as_str)))
}

/// Whether the exception that decides a row closes it and, when a `rule` is given, names that rule.
fn vouched_for(plan: &SqlPlan, rule: Option<&String>, of_exceptions: &[(String, Rule)]) -> String {
    let mut closing = plan.exceptions.iter().filter(|exception| exception.then == Then::Close);
    let mut arms = Vec::new();
    for (when, own) in of_exceptions {
        let exception = if *own == Rule::ClosedByException { closing.next() } else { None };
        let named = exception.map(|exception| exception.rules_named(plan.roles.get(&Role::Rule)));
        let answer = match (named, rule) {
            (Some(_), None) => "TRUE".to_owned(),
            (Some(named), Some(rule)) if !named.is_empty() => {
                format!("lower({rule}) IN ({})", plan.dialect.literals(named.iter().map(String::as_str)))
            }
            _ => "FALSE".to_owned(),
        };
        arms.push((when.clone(), answer));
    }
    case(arms, Some("FALSE"))
}
