//! A month of a live policy in a few characters, for the Live view's chart and the status report alike.

use cutline_core::policy::live::Totals;
use jiff::civil::Date;

use super::format::rounded;
use crate::live::Month;

/// Where a month's interval lies against the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The whole interval is at or under the target.
    Within,
    /// The interval holds the target.
    Open,
    Over,
    /// No closure has a label.
    Unknown,
}

impl Standing {
    pub fn of(totals: &Totals, target: f64) -> Standing {
        match totals.miss_rate {
            None => Standing::Unknown,
            Some(rate) if rate.low > target => Standing::Over,
            Some(rate) if rate.high <= target => Standing::Within,
            Some(_) => Standing::Open,
        }
    }
}

/// Such as `Apr 2026`.
pub fn name(first_day: Date) -> String {
    first_day.strftime("%b %Y").to_string()
}

/// The estimated share of incidents missed.
pub fn rate(totals: &Totals) -> String {
    let unknown = if totals.closed == 0 { "–" } else { "not known" };
    totals.miss_rate.map_or(unknown.to_owned(), |rate| format!("{}%", in_percent(rate.middle, f64::round)))
}

/// Such as `0.4–12%`. The ends are rounded outward, so that the interval never reads narrower than it is.
pub fn rate_interval(totals: &Totals) -> String {
    let Some(rate) = totals.miss_rate else { return String::new() };
    format!("{}–{}%", in_percent(rate.low, f64::floor), in_percent(rate.high, f64::ceil))
}

/// The top of a chart's axis. It holds every estimate and the target, but a wide interval of a thin month may run over
/// it, or it would flatten all the others.
pub fn chart_top(months: &[Month], target: f64) -> f64 {
    let rates = months.iter().filter_map(|month| month.totals.miss_rate);
    let estimate = rates.clone().map(|rate| rate.middle).fold(0.0, f64::max);
    let high = rates.map(|rate| rate.high).fold(0.0, f64::max);
    high.min(f64::max(4.0 * target, 1.5 * estimate)).max(2.0 * target).min(1.0)
}

/// A share in percent, with one decimal while it is under ten.
fn in_percent(share: f64, round: fn(f64) -> f64) -> String {
    let per_unit = if share < 0.1 { 10.0 } else { 1.0 };
    // Float noise must not push an end that is exact to the next digit.
    let units = (share * 100.0 * per_unit * 1e6).round() / 1e6;
    rounded(round(units) / per_unit, 1)
}

#[cfg(test)]
mod tests {
    use cutline_core::policy::Interval;

    use super::*;

    #[test]
    fn an_interval_is_rounded_outward() {
        let totals =
            Totals { miss_rate: Some(Interval { middle: 0.031, low: 0.00499, high: 0.121 }), ..Totals::default() };
        assert_eq!([rate(&totals), rate_interval(&totals)], ["3.1%", "0.4–13%"]);
        assert_eq!(Standing::of(&totals, 0.05), Standing::Open);
        assert_eq!(rate(&Totals { closed: 9, ..Totals::default() }), "not known");
    }
}
