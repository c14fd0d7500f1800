//! A time of any type as its calendar day. What is not plainly a time is left as it is, for cutline to read.

use eyre::{OptionExt, Result};

use super::steps::{Steps, case};
use super::{Dialect, SqlPlan};

/// A pattern that fits only dates that exist, since PostgreSQL has no cast that fails softly.
pub(crate) const DATE: &str = "(20[0-9][0-9]-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)\
    |20([02468][048]|[13579][26])-02-29)";
const CLOCK: &str = "[T ]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?";
const OFFSET: &str = "(Z|[-+](0[0-9]|1[0-4])(:?[0-5][0-9])?)";
const EPOCH: &str = "[0-9]{1,19}([.][0-9]{1,30})?([eE][+]?[0-9]{1,2})?";
/// PostgreSQL takes these names for fixed offsets, so it gets the places that the time zone database links them to.
const SUMMER_ZONES: [(&str, &str); 4] =
    [("CET", "Europe/Brussels"), ("MET", "Europe/Brussels"), ("EET", "Europe/Athens"), ("WET", "Europe/Lisbon")];

/// The day of the time in `field`, as an expression of its own.
pub(crate) fn day(plan: &SqlPlan, field: &str) -> Result<String> {
    let mut steps = plan.steps();
    let day = day_in(&mut steps, plan, field)?;
    Ok(steps.giving(&day))
}

/// The day of the time in `field`, as a part of a larger expression.
pub(crate) fn day_in(steps: &mut Steps, plan: &SqlPlan, field: &str) -> Result<String> {
    let dialect = plan.dialect;
    let zone =
        plan.zone.iana_name().ok_or_eyre("the warehouse needs the zone's name; give one such as --tz Europe/Paris")?;
    let text = steps.define("time", plan.column_text(field)?);
    // PostgreSQL would round a long fraction up, perhaps into the next day.
    let whole = dialect.without(&text, "[.][0-9]+");
    let mut instants = Vec::new();
    if dialect == Dialect::Spark {
        // Spark writes its instants without their offset, so only the type tells them from local times.
        let column = dialect.column(field, plan.nested)?;
        instants.push((format!("typeof({column}) = 'timestamp'"), seconds_of(dialect, &column)));
    }
    instants.push((dialect.matches(&text, &format!("{DATE}{CLOCK}{OFFSET}")), seconds_of(dialect, &whole)));
    let number = steps.define("epoch", case([(dialect.matches(&text, EPOCH), dialect.to_double(&text))], None));
    // An epoch may count seconds or thousandths, millionths or billionths of one. Its size tells which.
    for unit in ["1e0", "1e3", "1e6", "1e9"] {
        let fits = format!("{number} / {unit} >= 1e8 AND {number} / {unit} < 4.29e9");
        instants.push((fits, format!("floor({number} / {unit})")));
    }
    let seconds = steps.define("seconds", case(instants, None));
    let date = date_of(dialect, &seconds, zone);
    let arms = [
        (format!("{seconds} = 0"), "'0'".to_owned()),
        (format!("{seconds} IS NOT NULL"), date),
        (dialect.matches(&text, &format!("{DATE}({CLOCK})?")), format!("left({text}, 10)")),
    ];
    Ok(case(arms, Some(&text)))
}

/// A time stamp with an offset, as seconds since 1970.
fn seconds_of(dialect: Dialect, stamp: &str) -> String {
    match dialect {
        Dialect::Duckdb => format!("epoch(TRY_CAST({stamp} AS TIMESTAMPTZ))"),
        Dialect::Spark => format!("unix_seconds(TRY_CAST({stamp} AS TIMESTAMP))"),
        Dialect::Postgres => format!("extract(epoch FROM CAST({stamp} AS TIMESTAMPTZ))"),
    }
}

/// Seconds since 1970 as the text of their date in `zone`.
fn date_of(dialect: Dialect, seconds: &str, zone: &str) -> String {
    let place = SUMMER_ZONES.iter().find(|(name, _)| dialect == Dialect::Postgres && name.eq_ignore_ascii_case(zone));
    let zone = dialect.literal(place.map_or(zone, |(_, place)| place));
    match dialect {
        Dialect::Duckdb => format!("CAST(CAST(timezone({zone}, to_timestamp({seconds})) AS DATE) AS TEXT)"),
        Dialect::Postgres => format!("to_char(to_timestamp({seconds}) AT TIME ZONE {zone}, 'YYYY-MM-DD')"),
        Dialect::Spark => {
            let local = format!("unix_seconds(from_utc_timestamp(timestamp_seconds({seconds}), {zone}))");
            dialect.to_text(&format!("date_from_unix_date(CAST(floor({local} / 86400) AS INT))"))
        }
    }
}
