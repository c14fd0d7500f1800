//! A policy's exceptions as rules in SQL, whose null is the "left open" of [`crate::policy::Resolver`].

use eyre::{Result, WrapErr, bail, eyre};

use super::Plan;
use super::condition::{logic, sign};
use super::dialect::double;
use super::reading::Field;
use super::steps::{Steps, all, any};
use crate::policy::{Bar, Cut, Exception, Rule, Then};
use crate::queue::condition::{Comparison, Constant, Operator, Source};
use crate::queue::{Role, Scale};

/// The decision's own values, as SQL. Each is null when it is missing or unreadable.
pub struct Values {
    pub level: Option<String>,
    /// Whether the verdict is close.
    pub closes: Option<String>,
    pub confidence: Option<String>,
    pub score: Option<String>,
    /// The one that the bar cuts.
    pub number: Option<String>,
    /// Those without which no bar closes an item.
    pub needed: Vec<String>,
}

impl Values {
    /// The rules of a bar, for the rows that `only` picks. Those that meet none fall short of it.
    pub fn rules_of_bar(&self, cut: Cut, bar: Bar, only: Option<&str>) -> Vec<(String, Rule)> {
        let unreadable = self.needed.iter().map(|value| (format!("{value} IS NULL"), Rule::Unreadable));
        let kept = self.closes.iter().map(|closes| (format!("NOT {closes}"), Rule::Verdict));
        let rules = unreadable.chain(kept).chain(self.clears(cut, bar).map(|clears| (clears, Rule::Cleared)));
        rules.map(|(when, rule)| (all(only.map(String::from).into_iter().chain([when])), rule)).collect()
    }

    fn clears(&self, cut: Cut, bar: Bar) -> Option<String> {
        let sign = match cut {
            Cut::Score => "<",
            Cut::InvertedScore => ">",
            _ => ">=",
        };
        Some(format!("{} {sign} {}", self.number.as_ref()?, double(bar.value()?)))
    }
}

/// In the order in which they decide.
pub fn rules(steps: &mut Steps, plan: &Plan, scale: &Scale, values: &Values, bar: Bar) -> Result<Vec<(String, Rule)>> {
    let (mut kept, mut open, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for exception in &plan.exceptions {
        let name = || format!("the exception '{}'", exception.name);
        exception.check(plan.cut, bar).wrap_err_with(name)?;
        let (judged, is_complete) = judge(steps, plan, scale, values, exception).wrap_err_with(name)?;
        let is_possible = format!("coalesce({judged}, TRUE)");
        match exception.then {
            Then::Escalate => {
                open.push((is_possible, Rule::Unreadable));
                kept.push((judged, Rule::KeptByException));
            }
            Then::Close => others.push((is_complete, Rule::ClosedByException)),
            Then::Bar(own) => {
                let applies = if exception.closes_more(plan.cut, bar) {
                    let clears = values.clears(plan.cut, own).unwrap_or("FALSE".to_owned());
                    any([is_complete, format!("({is_possible} AND NOT coalesce({clears}, FALSE))")])
                } else {
                    others.push((format!("({is_possible} AND NOT {is_complete})"), Rule::Unreadable));
                    is_complete
                };
                others.extend(values.rules_of_bar(plan.cut, own, Some(&applies)));
                others.push((applies, Rule::Bar));
            }
        }
    }
    Ok([kept, open, others].concat())
}

/// What its condition comes to, and whether that is true with a value in every field that it reads.
fn judge(
    steps: &mut Steps,
    plan: &Plan,
    scale: &Scale,
    values: &Values,
    exception: &Exception,
) -> Result<(String, String)> {
    let sources = plan.sources(&exception.when)?;
    let when = match sources.contains(&Source::Role(Role::Severity)) {
        true => exception.when.on_scale(scale).map_err(|message| eyre!(message))?,
        false => exception.when.clone(),
    };
    let (mut tests, mut has_values) = (Vec::new(), Vec::new());
    for comparison in when.comparisons() {
        let test = match &sources[comparison.field] {
            Source::Field(name) => {
                let field = steps.field(name, &[plan.column_text(name)?]);
                steps.judge(&when, comparison, &field)?
            }
            Source::Role(Role::Verdict) => {
                comparison.refuse_unknown_words(Source::words_of(Role::Verdict))?;
                let closes = values.closes.as_deref().unwrap_or("FALSE");
                let text = format!("CASE WHEN {closes} THEN 'close' WHEN NOT {closes} THEN 'escalate' ELSE '' END");
                let field = Field { hint: "verdict".to_owned(), text: steps.define("verdict", text) };
                steps.judge(&when, comparison, &field)?
            }
            Source::Role(Role::Severity) => of_number(values.level.as_deref(), comparison)?,
            Source::Role(Role::Confidence) => of_number(values.confidence.as_deref(), comparison)?,
            Source::Role(Role::Score) => of_number(values.score.as_deref(), comparison)?,
            _ => bail!(
                "it compares a time, which warehouses each read in their own way; make that test a column of a view"
            ),
        };
        has_values.push(if comparison.operator == Operator::Present {
            test.clone()
        } else {
            format!("{test} IS NOT NULL")
        });
        tests.push(test);
    }
    let is_current = exception.expires.map(|last| format!("current_date <= DATE '{last}'"));
    let judged = steps.define("exception", all([logic(when.logic(), &tests)].into_iter().chain(is_current)));
    let is_complete = all([format!("coalesce({judged}, FALSE)")].into_iter().chain(has_values));
    Ok((judged, is_complete))
}

fn of_number(value: Option<&str>, comparison: &Comparison) -> Result<String> {
    let value = value.unwrap_or("NULL");
    let tests = comparison.values.iter().map(|literal| match &literal.value {
        _ if comparison.operator == Operator::Present => Ok(format!("({value} IS NOT NULL)")),
        Constant::Number(number) => Ok(format!("({value} {} {})", sign(comparison.operator), double(*number))),
        other => bail!("'{other}' is not a number"),
    });
    Ok(any(tests.collect::<Result<Vec<_>>>()?))
}
