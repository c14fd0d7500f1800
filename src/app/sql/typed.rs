//! The tests of numbers, addresses, dates and versions in SQL. Each is null where the value leaves it open.

use std::cmp::Ordering;

use cutline_core::queue::Cell;
use cutline_core::queue::condition::address::{Addresses, IPV4};
use cutline_core::queue::condition::date::Period;
use cutline_core::queue::condition::number::Number;
use cutline_core::queue::condition::pattern::{ANY, escaped};
use cutline_core::queue::condition::version::{PART, SUFFIX, Version};
use cutline_core::queue::condition::{Operator, Test};
use eyre::{OptionExt, Result, bail, ensure};

use super::condition::sign;
use super::dialect::double;
use super::reading::{Field, has_percent_sign};
use super::steps::{Steps, any, case};
use super::{SqlPlan, day};

const OCTET: &str = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
/// The IPv6 addresses that are in use. None of them stands for an IPv4 address.
const IPV6: &str = "[23f][0-9a-f]{3}(:[0-9a-f]{0,4}){2,7}";
/// A cell's version may have this many parts, or as many as the version that it is compared with.
const USUAL_PARTS: usize = 4;

/// The column that is tested: its name, its text and its folded text.
pub(crate) struct Column<'a> {
    pub name: &'a str,
    pub field: &'a Field,
    pub(crate) folded: &'a str,
}

/// One typed test of a column, as [`Test::judge`] makes it.
pub(crate) fn test(
    steps: &mut Steps,
    plan: &SqlPlan,
    test: &Test,
    operator: Operator,
    column: &Column,
) -> Result<String> {
    Ok(match test {
        Test::Flag(flag) => format!("({} {} {flag})", steps.flag(column.field), sign(operator)),
        Test::Number(wanted) => number(steps, wanted, operator, column)?,
        Test::Span(span) => {
            let found = steps.number(column.field);
            format!("coalesce({found} BETWEEN {} AND {}, FALSE)", double(*span.start()), double(*span.end()))
        }
        Test::Addresses(wanted) => address(steps, wanted, operator, column)?,
        Test::Date(wanted) => date(steps, plan, wanted, operator, column.name)?,
        Test::Version(wanted) => version(steps, wanted, operator, column),
        Test::Alphabet(_) => {
            bail!("it puts text in order, which each engine does in its own way; list the values with `in` instead")
        }
    })
}

fn number(steps: &mut Steps, wanted: &Number, operator: Operator, column: &Column) -> Result<String> {
    ensure!(
        !wanted.is_long(),
        "it puts numbers of over 15 digits in order, which a double cannot tell apart; make that test a column of a view"
    );
    let dialect = steps.dialect;
    let text = column.folded;
    let found = steps.number(column.field);
    let sign = sign(operator);
    let value = double(wanted.value);
    let holds = format!("({found} {sign} {value})");
    let mut arms = Vec::new();
    if wanted.is_percentage() {
        let as_percent = format!("({} {sign} {value})", steps.fraction_of_percent(&found));
        arms.push((format!("NOT {} AND abs({found}) > 1", has_percent_sign(text)), if_agreed(&holds, &as_percent)));
    } else if wanted.value.abs() > 1.0 {
        let as_percent = format!("({found} {sign} {})", double(Cell::fraction_of_percent(wanted.value)));
        arms.push((has_percent_sign(text), if_agreed(&holds, &as_percent)));
    }
    if operator == Operator::Equal {
        let mut is_spelt_apart = vec![dialect.matches(text, &format!("0[0-9]{ANY}*"))];
        if let Some(fraction) = wanted.fraction() {
            let has_point = dialect.matches(text, "[0-9]+[.][0-9]+");
            is_spelt_apart.push(format!("({has_point} AND split_part({text}, '.', 2) <> '{fraction}')"));
        }
        arms.push((any(is_spelt_apart), if_agreed(&holds, "FALSE")));
    } else if let Some((whole, minor)) = wanted.as_version() {
        let as_version = format!("({} {sign} {minor})", dialect.integer_part(text, 2));
        arms.push((dialect.matches(text, &format!("{whole}[.]{PART}")), if_agreed(&holds, &as_version)));
    }
    if let Some(year) = wanted.as_year() {
        arms.push((dialect.matches(text, day::DATE), format!("(left({text}, 4) {sign} '{year}')")));
    }
    Ok(case(arms, Some(&holds)))
}

/// A value that can be read in two ways decides only when both readings agree.
fn if_agreed(one: &str, other: &str) -> String {
    format!("CASE WHEN {one} = {other} THEN {one} END")
}

fn address(steps: &mut Steps, wanted: &Addresses, operator: Operator, column: &Column) -> Result<String> {
    ensure!(
        IPV4.contains(wanted.start()) && IPV4.contains(wanted.end()),
        "it compares IPv6 addresses, which the engines have no common way to read; make that test a column of a view"
    );
    let dialect = steps.dialect;
    let text = column.folded;
    let is_address = dialect.matches(
        text,
        &format!("::ffff:{OCTET}([.]{OCTET}){{3}}|{OCTET}([.]{OCTET}){{3}}(:[0-9]{{1,4}}|:[1-5][0-9]{{4}}|/32)?"),
    );
    let bare = case([(is_address, dialect.without(text, "^::ffff:|[:/][0-9]+$"))], None);
    let bare = steps.define(&format!("{}_dotted", column.field.hint), bare);
    let octets = (1..=4).map(|place| format!("{} * {}", dialect.integer_part(&bare, place), 1_u32 << (32 - 8 * place)));
    let found = steps.define(&format!("{}_address", column.field.hint), octets.collect::<Vec<_>>().join(" + "));
    let first = wanted.start() - IPV4.start();
    let last = wanted.end() - IPV4.start();
    Ok(match operator {
        Operator::Equal => {
            let is_inside = format!("{found} BETWEEN {first} AND {last}");
            case([(dialect.matches(text, IPV6), "FALSE".to_owned())], Some(&is_inside))
        }
        Operator::Less | Operator::GreaterOrEqual => format!("({found} {} {first})", sign(operator)),
        _ => format!("({found} {} {last})", sign(operator)),
    })
}

pub(crate) fn date(
    steps: &mut Steps,
    plan: &SqlPlan,
    wanted: &Period,
    operator: Operator,
    column: &str,
) -> Result<String> {
    let wanted = wanted.day.ok_or_eyre(
        "it compares a time of day, which warehouses each read in their own way; compare a date alone, or make that \
         test a column of a view",
    )?;
    let found = day::day_in(steps, plan, column)?;
    let found = steps.define("day", found);
    Ok(format!("CASE WHEN {} THEN {found} {} '{wanted}' END", steps.dialect.matches(&found, day::DATE), sign(operator)))
}

fn version(steps: &mut Steps, wanted: &Version, operator: Operator, column: &Column) -> String {
    let dialect = steps.dialect;
    let text = column.folded;
    let places = wanted.parts.len().max(USUAL_PARTS);
    let is_version = dialect.matches(text, &format!("v?{PART}(([.]{PART}){{1,{}}}({SUFFIX})?)?", places - 1));
    let parts = dialect.without(&dialect.without(text, "^v"), &format!("{SUFFIX}$"));
    let parts = steps.define(&format!("{}_parts", column.field.hint), case([(is_version, parts)], None));
    let mut arms = vec![(format!("{parts} IS NULL"), "NULL".to_owned())];
    for place in 0..places {
        let found = format!("coalesce({}, 0)", dialect.integer_part(&parts, place + 1));
        let part = wanted.part(place);
        let is_in_series = operator == Operator::Equal && place >= wanted.parts.len();
        let outcome = if is_in_series { "NULL".to_owned() } else { format!("{found} {} {part}", sign(operator)) };
        arms.push((format!("{found} <> {part}"), outcome));
    }
    // Either side may leave out zeros at its end.
    let later_parts: String = wanted.parts[1..].iter().map(|part| format!("([.]{part}")).collect();
    let ends = ")?".repeat(wanted.parts.len() - 1);
    let spelling = format!("v?{}{later_parts}([.]0+)*{ends}{}", wanted.parts[0], escaped(&wanted.suffix));
    arms.push((dialect.matches(text, &spelling), operator.accepts(Ordering::Equal).to_string()));
    case(arms, None)
}
