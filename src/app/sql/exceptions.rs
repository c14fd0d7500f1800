//! A policy's exceptions as rules in SQL, in the order of [`cutline_core::policy::Resolver`].

use cutline_core::policy::{Bar, Cut, Exception, Rule, Then};
use cutline_core::queue::condition::{
    Condition, Constant, FieldMeaning, FieldSource, FieldTest, Matcher, Notation, Operator, period, repeats_of,
};
use cutline_core::queue::{Role, Scale};
use eyre::{OptionExt, Report, Result, WrapErr, bail, ensure};

use super::condition::sign;
use super::dialect::double;
use super::matching::{NO, OPEN, PARTLY, YES, beside, judged, of_test};
use super::reading::Field;
use super::steps::{Steps, all, any};
use super::{SqlPlan, typed};

/// The decision's own values, as SQL. Each is null when it is missing or unreadable.
pub(crate) struct Values {
    pub level: Option<String>,
    /// Whether the verdict is close.
    pub closes: Option<String>,
    pub confidence: Option<String>,
    pub score: Option<String>,
    /// The number that the bar cuts.
    pub number: Option<String>,
    /// The values without which no bar closes an item.
    pub needed: Vec<String>,
}

impl Values {
    /// The rules of a bar, for the rows that `only` picks. A row that meets none falls short of the bar.
    pub(crate) fn rules_of_bar(&self, cut: Cut, bar: Bar, only: Option<&str>) -> Vec<(String, Rule)> {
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

/// The rules of all the exceptions, in the order in which they decide.
pub(crate) fn rules(
    steps: &mut Steps,
    plan: &SqlPlan,
    scale: &Scale,
    values: &Values,
    bar: Bar,
) -> Result<Vec<(String, Rule)>> {
    let mut kept = Vec::new();
    let mut open = Vec::new();
    let mut others = Vec::new();
    for exception in &plan.exceptions {
        let name = format!("the exception '{}'", exception.name);
        exception.check(plan.cut, bar).wrap_err(name.clone())?;
        let (outcome, is_complete) = judge(steps, plan, scale, values, exception).wrap_err(name)?;
        let is_possible = format!("{outcome} <> {NO}");
        match exception.then {
            Then::Escalate => {
                open.push((is_possible, Rule::Unreadable));
                kept.push((format!("{outcome} >= {PARTLY}"), Rule::KeptByException));
            }
            Then::Close => others.push((is_complete, Rule::ClosedByException)),
            Then::Bar(own) => {
                let applies = if exception.closes_more(plan.cut, bar) {
                    let clears = values.clears(plan.cut, own).unwrap_or("FALSE".to_owned());
                    let is_readable = values.needed.iter().map(|value| format!("{value} IS NOT NULL"));
                    let closes = all(is_readable.chain(values.closes.clone()).chain([clears]));
                    any([is_complete, format!("({is_possible} AND NOT coalesce({closes}, FALSE))")])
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

/// The outcome of an exception's condition, and whether the condition holds for every value, with a value in every
/// field that it reads.
fn judge(
    steps: &mut Steps,
    plan: &SqlPlan,
    scale: &Scale,
    values: &Values,
    exception: &Exception,
) -> Result<(String, String)> {
    let sources = plan.sources(&exception.when)?;
    let when = if sources.contains(&FieldSource::Role(Role::Severity)) {
        exception.when.on_scale(scale).map_err(Report::msg)?
    } else {
        exception.when.clone()
    };
    let mut outcomes = Vec::new();
    let mut has_values = Vec::new();
    for comparison in when.comparisons() {
        let outcome = match &sources[comparison.field] {
            FieldSource::Field(name) => of_field(steps, plan, &when, comparison, name)?,
            FieldSource::Role(role) => {
                comparison.check_for_role(*role)?;
                let test = of_role(steps, plan, values, &when, comparison, *role)?;
                steps.define(role.name(), of_test(&test))
            }
            FieldSource::Other(_) => bail!("it reads a name that only the dashboard knows"),
        };
        has_values.push(match comparison.operator {
            Operator::Present => format!("{outcome} = {YES}"),
            _ => format!("{outcome} <> {OPEN}"),
        });
        outcomes.push(outcome);
    }
    let mut outcome = judged(when.logic(), &outcomes);
    if let Some(last) = exception.expires {
        outcome = format!("CASE WHEN current_date <= DATE '{last}' THEN {outcome} ELSE {NO} END");
    }
    let outcome = steps.define("exception", outcome);
    let is_complete = all([format!("{outcome} = {YES}")].into_iter().chain(has_values));
    Ok((outcome, is_complete))
}

fn notation(plan: &SqlPlan) -> Notation {
    Notation { zone: plan.zone.clone(), decimal: plan.mapping.decimal, date_order: plan.mapping.date_order }
}

/// The outcome of a comparison with a column, and with any columns that repeat its name.
fn of_field(steps: &mut Steps, plan: &SqlPlan, when: &Condition, comparison: &FieldTest, name: &str) -> Result<String> {
    let matcher = Matcher::new(comparison, FieldMeaning::of(name), &notation(plan)).map_err(Report::msg)?;
    let field = steps.field(name, &[plan.column_text(name)?]);
    let mut outcome = steps.outcome(plan, &matcher, name, &field)?;
    if when.is_first_version() {
        let plain = of_test(&steps.judge(when, comparison, &field)?);
        let plain = steps.define(&format!("{name}_plain"), plain);
        let agreed =
            format!("CASE WHEN {OPEN} IN ({outcome}, {plain}) THEN {OPEN} ELSE {} END", beside(&outcome, &plain));
        outcome = steps.define(&format!("{name}_agreed"), agreed);
    }
    for repeat in repeats_of(name, plan.columns.as_deref().unwrap_or_default()) {
        let field = steps.field(&repeat, &[plan.column_text(&repeat)?]);
        let further = steps.outcome(plan, &matcher, &repeat, &field)?;
        let both =
            format!("CASE WHEN {} THEN {outcome} ELSE {} END", steps.is_absent(&field), beside(&outcome, &further));
        outcome = steps.define(&format!("{name}_both"), both);
    }
    Ok(outcome)
}

/// A comparison with a role's value. Null when the role has no value.
fn of_role(
    steps: &mut Steps,
    plan: &SqlPlan,
    values: &Values,
    when: &Condition,
    comparison: &FieldTest,
    role: Role,
) -> Result<String> {
    match role {
        Role::Verdict => {
            let closes = values.closes.as_deref().unwrap_or("FALSE");
            let text = format!("CASE WHEN {closes} THEN 'close' WHEN NOT {closes} THEN 'escalate' ELSE '' END");
            let field = Field { hint: "verdict".to_owned(), text: steps.define("verdict", text) };
            steps.judge(when, comparison, &field)
        }
        Role::Severity => of_number(values.level.as_deref(), comparison),
        Role::Confidence => of_number(values.confidence.as_deref(), comparison),
        Role::Score => of_number(values.score.as_deref(), comparison),
        _ => of_time(steps, plan, comparison),
    }
}

fn of_time(steps: &mut Steps, plan: &SqlPlan, comparison: &FieldTest) -> Result<String> {
    ensure!(
        comparison.operator.orders() && plan.mapping.time_format.is_none(),
        "it needs a time to be read in every notation, which SQL cannot do; make that test a column of a view"
    );
    let column = plan.roles.get(&Role::Time).ok_or_eyre("it reads the time; name its column with --map time=COLUMN")?;
    let wanted = period(&comparison.values[0].written, &notation(plan)).map_err(Report::msg)?;
    let wanted =
        wanted.ok_or_eyre("it compares the time with something that is no date; write one such as 2026-03-05")?;
    typed::date(steps, plan, &wanted, comparison.operator, column)
}

fn of_number(value: Option<&str>, comparison: &FieldTest) -> Result<String> {
    let value = value.unwrap_or("NULL");
    let tests = comparison.values.iter().map(|literal| match &literal.value {
        _ if comparison.operator == Operator::Present => Ok(format!("({value} IS NOT NULL)")),
        Constant::Number(number) => Ok(format!("({value} {} {})", sign(comparison.operator), double(*number))),
        other => bail!("'{other}' is not a number"),
    });
    Ok(any(tests.collect::<Result<Vec<_>>>()?))
}
