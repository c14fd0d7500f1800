//! A random sample of closures in words.

use cutline_core::policy::{Estimate, Sample};

use super::format::{bound, count, counted, percent};
use super::terms::Terms;

/// What the checks found, what follows for the miss rate, and how to go on. The text starts in lower case.
pub fn in_full(sample: &Sample, terms: Terms) -> String {
    let target = percent(sample.test.max_miss);
    let caught = counted(sample.test.caught, terms.incident);
    let outcome = match sample.next_stop {
        Some(_) if sample.passes() => format!(
            "Beside {caught} caught, the long-run miss rate is at most {} with 95% confidence. The target is {target}.",
            bound(sample.upper_bound())
        ),
        Some(_) => format!(
            "Beside {caught} caught, it meets the target of {target} if the next {} are benign. `cutline plan` lists them.",
            count(sample.waiting)
        ),
        None if sample.test.caught == 0 => {
            "No escalated item is known to be real, so nothing bounds the miss rate; label some.".to_owned()
        }
        None => format!("Beside {caught} caught, no sample of these closures can show a miss rate within {target}."),
    };
    format!("{} {outcome}", findings(sample))
}

/// What the checks found. The text starts in lower case.
pub fn findings(sample: &Sample) -> String {
    let closures = counted(sample.test.closures, "closure");
    let outside = match sample.known_real - sample.errors() {
        0 => String::new(),
        more => format!(" Outside that sample, {} known to be real or in doubt.", counted_are(more)),
    };
    match sample.checked {
        0 if sample.test.closures == 0 => "this setting closes none of these items.".to_owned(),
        0 => format!("the random sample of the {closures} has not begun, since its first item has no label.{outside}"),
        checked => format!(
            "in a random sample of {} of the {closures}, {} real or in doubt.{outside}",
            count(checked),
            counted_are(sample.errors())
        ),
    }
}

/// A count with its verb, such as `none is` or `3 are`.
fn counted_are(number: u64) -> String {
    match number {
        0 => "none is".to_owned(),
        1 => "1 is".to_owned(),
        _ => format!("{} are", count(number)),
    }
}

/// Such as `about 15% (4.9% to 31%)`.
pub(crate) fn estimated_rate(estimate: &Estimate) -> String {
    let rate = estimate.miss_rate;
    format!("about {} ({} to {})", percent(rate.middle), percent(rate.low), percent(rate.high))
}

/// Such as `about 80 (26 to 196)`.
pub(crate) fn estimated_misses(estimate: &Estimate) -> String {
    let missed = estimate.missed;
    let middle = count(missed.middle.round() as u64);
    // The interval is rounded outwards, so that it never looks narrower than it is.
    let low = count(missed.low.floor() as u64);
    let high = count(missed.high.ceil() as u64);
    format!("about {middle} ({low} to {high})")
}
