//! What-if: the numbers of a scorecard that can be dragged, and the card that results.

use std::ops::Range;

use cutline_core::queue::Seen;
use cutline_core::queue::condition::{Condition, Constant};
use eyre::{OptionExt, Result};
use toml_edit::{DocumentMut, Item, Value};

use super::Scorecard;

/// One number of a scorecard. Take the knobs once, from the card as it was loaded, so that their ranges
/// hold still while it is edited.
#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    /// The signal or guard that the number belongs to.
    pub part: CardPart,
    /// Such as `provenance` or `label_coverage: subtract`.
    pub label: String,
    /// The number's value in the card that listed this knob.
    pub value: f64,
    pub low: f64,
    pub high: f64,
    pub step: f64,
    number: Number,
}

/// A signal or a guard, by its place in the card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardPart {
    Signal(usize),
    Guard(usize),
}

/// Which number of its signal or guard a knob turns.
#[derive(Clone, Debug, PartialEq)]
enum Number {
    Weight,
    Cap(String),
    Scale,
    Subtract,
    /// A threshold, by its place among the numbers of the guard's condition.
    InCondition(usize),
}

impl Knob {
    fn new(part: CardPart, number: Number, label: String, value: f64, (low, high): (f64, f64)) -> Knob {
        let low = low.min(value);
        let high = high.max(value);
        Knob { part, label, value, low, high, step: round_step(high - low), number }
    }

    /// A number in a guard's condition. The file gives it no range, so the range is guessed from the value: a share
    /// runs from 0 to 1, and a whole number moves in whole steps.
    fn threshold(part: CardPart, place: usize, label: String, value: f64, is_signal: bool) -> Knob {
        let is_whole = value.fract() == 0.0;
        let is_share = (0.0..=1.0).contains(&value) && (is_signal || !is_whole);
        let reach = (value.abs() * 4.0).max(10.0);
        let low = if value < 0.0 { -reach } else { 0.0 };
        let range = if is_share { (0.0, 1.0) } else { (low, reach) };
        let mut knob = Knob::new(part, Number::InCondition(place), label, value, range);
        if is_whole && !is_share {
            knob.step = knob.step.max(1.0);
        }
        knob
    }

    /// The nearest stop within the range, without the noise of float arithmetic.
    pub fn snap(&self, value: f64) -> f64 {
        let stop = (value / self.step).round() * self.step;
        format!("{stop:.11e}").parse().unwrap_or(stop).clamp(self.low, self.high) + 0.0
    }
}

/// A power of ten that divides `span` into 30 to 300 steps.
fn round_step(span: f64) -> f64 {
    format!("1e{}", (span / 30.0).log10().floor()).parse().unwrap_or(1.0)
}

/// Each number in a condition: the field that it is compared with, its value, and where it is written.
fn numbers_in(condition: &Condition) -> impl Iterator<Item = (&str, f64, Range<usize>)> {
    condition.comparisons().iter().flat_map(move |comparison| {
        comparison.values.iter().filter_map(move |literal| match literal.value {
            Constant::Number(number) => {
                Some((condition.fields()[comparison.field].as_str(), number, literal.span.clone()))
            }
            _ => None,
        })
    })
}

impl Scorecard {
    /// Every signal's weight, then each guard's numbers, in file order.
    pub fn knobs(&self) -> Vec<Knob> {
        let (low, high) = self.range();
        let span = high - low;
        let mut knobs = Vec::new();
        for (index, signal) in self.signals.iter().enumerate() {
            let reach = span.max(signal.weight.abs());
            let range = if signal.weight < 0.0 { (-reach, 0.0) } else { (0.0, reach) };
            let label = signal.name().to_owned();
            knobs.push(Knob::new(CardPart::Signal(index), Number::Weight, label, signal.weight, range));
        }
        for (index, guard) in self.guards.iter().enumerate() {
            let part = CardPart::Guard(index);
            let name = &guard.name;
            for (place, (field, value, _)) in numbers_in(&guard.when).enumerate() {
                let what = if field == name { "threshold".to_owned() } else { format!("{field} threshold") };
                let is_signal = self.signals.iter().any(|signal| signal.input() == field);
                knobs.push(Knob::threshold(part, place, format!("{name}: {what}"), value, is_signal));
            }
            for (signal, &cap) in &guard.cap {
                let label = format!("{name}: cap on {signal}");
                knobs.push(Knob::new(part, Number::Cap(signal.to_string()), label, cap, (0.0, 1.0)));
            }
            if let Some(scale) = guard.scale {
                let range = (0.0, scale.ceil().max(1.0));
                knobs.push(Knob::new(part, Number::Scale, format!("{name}: scale"), scale, range));
            }
            if let Some(points) = guard.subtract {
                knobs.push(Knob::new(part, Number::Subtract, format!("{name}: subtract"), points, (0.0, span)));
            }
        }
        knobs
    }

    /// Where a knob stands in this version of its card.
    pub fn value_of(&self, knob: &Knob) -> Option<f64> {
        let guard = match knob.part {
            CardPart::Signal(index) => return Some(self.signals.get(index)?.weight),
            CardPart::Guard(index) => self.guards.get(index)?,
        };
        match &knob.number {
            Number::Weight => None,
            Number::Cap(signal) => guard.cap.get(signal.as_str()).copied(),
            Number::Scale => guard.scale,
            Number::Subtract => guard.subtract,
            Number::InCondition(place) => Some(numbers_in(&guard.when).nth(*place)?.1),
        }
    }

    /// This card with one number changed, in its text too.
    pub fn turned(&self, knob: &Knob, value: f64) -> Result<Scorecard> {
        self.value_of(knob).ok_or_eyre("the model no longer has that number")?;
        let (table, index) = match knob.part {
            CardPart::Signal(index) => ("signal", index),
            CardPart::Guard(index) => ("guard", index),
        };
        let number: Value =
            if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() };
        self.edited(|file| {
            let part = &mut file[table][index];
            match &knob.number {
                Number::Weight => replace(&mut part["weight"], number),
                Number::Cap(signal) => replace(&mut part["cap"][signal], number),
                Number::Scale => replace(&mut part["scale"], number),
                Number::Subtract => replace(&mut part["subtract"], number),
                Number::InCondition(place) => {
                    let condition = &self.guards[index].when;
                    let mut text = condition.text().to_owned();
                    if let Some((_, _, span)) = numbers_in(condition).nth(*place) {
                        text.replace_range(span, &value.to_string());
                    }
                    replace(&mut part["when"], text.into());
                }
            }
        })
    }

    /// This card, marked as fitted to the items in `on`. Items that it was fitted to before stay marked.
    pub fn tuned(&self, on: &Seen) -> Result<Scorecard> {
        let seen = self.tuned_on.as_ref().map_or_else(|| on.clone(), |before| before.with(on));
        let mark: DocumentMut = toml::to_string(&seen)?.parse()?;
        self.edited(|file| _ = file.insert("tuned_on", toml_edit::value(mark.into_table().into_inline_table())))
    }
}

/// Replaces a value in the file, and keeps the spacing and any comment around the old value.
fn replace(item: &mut Item, mut value: Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{built_in, built_in_names};

    const CARD: &str = r#"
name = "own"
range = [0, 100]
signal = [{ name = "impact", weight = 80 }, { name = "age", weight = -20 }]

[[guard]]
name = "thin"
when = "sources < 2 or share <= 25%"
cap = { impact = 0.5 }
scale = 0.6 # from last year's review
subtract = 15
"#;

    #[test]
    fn every_number_is_a_knob_with_a_fitting_range() {
        let knobs = Scorecard::parse(CARD, "own").unwrap().knobs();
        let seen: Vec<_> =
            knobs.iter().map(|knob| (&*knob.label, knob.value, knob.low, knob.high, knob.step)).collect();
        assert_eq!(
            seen,
            [
                ("impact", 80.0, 0.0, 100.0, 1.0),
                ("age", -20.0, -100.0, 0.0, 1.0),
                ("thin: sources threshold", 2.0, 0.0, 10.0, 1.0),
                ("thin: share threshold", 0.25, 0.0, 1.0, 0.01),
                ("thin: cap on impact", 0.5, 0.0, 1.0, 0.01),
                ("thin: scale", 0.6, 0.0, 1.0, 0.01),
                ("thin: subtract", 15.0, 0.0, 100.0, 1.0),
            ]
        );
        assert_eq!([knobs[5].snap(0.5699), knobs[5].snap(7.0)], [0.57, 1.0]);
    }

    #[test]
    fn turning_a_knob_changes_that_number_alone() {
        let cards = built_in_names().filter_map(built_in).chain([Scorecard::parse(CARD, "own")]);
        for card in cards.map(Result::unwrap) {
            let knobs = card.knobs();
            for knob in &knobs {
                let value = knob.snap(knob.low + (knob.high - knob.low) * 0.37);
                let turned = card.turned(knob, value).unwrap();
                for other in &knobs {
                    assert_eq!(turned.value_of(other), Some(if other == knob { value } else { other.value }));
                }
                assert_eq!(turned.text.matches('#').count(), card.text.matches('#').count());
            }
        }
    }

    fn on(last: &str, id: u32) -> Seen {
        Seen { seen_until: last.parse().ok(), ids: [id].into_iter().collect(), ..Seen::default() }
    }

    #[test]
    fn tuning_again_keeps_the_earlier_days() {
        let card = Scorecard::parse(CARD, "own").unwrap().tuned(&on("2026-03-31", 700)).unwrap();
        let seen = card.tuned(&on("2026-01-31", 9)).unwrap().tuned_on.unwrap();
        assert_eq!(seen, Seen { ids: [9, 700].into_iter().collect(), ..on("2026-03-31", 0) });
    }
}
