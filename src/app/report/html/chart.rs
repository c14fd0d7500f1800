//! Lays shapes out on two axes. The template turns them into SVG, and the style sheet dresses them by class.

use cutline_engine::explain::format::{count, value};
use serde::Serialize;

/// Room for the labels of the axes.
const LEFT: f64 = 52.0;
const RIGHT: f64 = 20.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 22.0;

pub(crate) type Point = (f64, f64);

/// One plot, as the template takes it.
#[derive(Serialize)]
pub(crate) struct Chart {
    width: f64,
    height: f64,
    /// What the chart shows, for readers who cannot see it.
    description: String,
    shapes: Vec<Shape>,
    #[serde(skip)]
    least: Point,
    #[serde(skip)]
    most: Point,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Shape {
    Path { class: &'static str, steps: String },
    Dot { class: &'static str, x: f64, y: f64, radius: f64 },
    Label { class: &'static str, x: f64, y: f64, text: String },
}

impl Chart {
    /// `size` is in pixels. Every other point is in the data's units, from `least` to `most`.
    pub(crate) fn new(description: String, size: Point, least: Point, most: Point) -> Chart {
        Chart { width: size.0, height: size.1, description, shapes: Vec::new(), least, most }
    }

    /// Where a point of the data lies, in pixels from the top left.
    fn place(&self, (x, y): Point) -> Point {
        let across = LEFT + share(x, self.least.0, self.most.0) * (self.width - LEFT - RIGHT);
        let down = self.height - BOTTOM - share(y, self.least.1, self.most.1) * (self.height - TOP - BOTTOM);
        ((across * 10.0).round() / 10.0, (down * 10.0).round() / 10.0)
    }

    /// A line, or an area when its class fills it.
    pub(crate) fn path(&mut self, class: &'static str, points: impl IntoIterator<Item = Point>) {
        let mut places: Vec<Point> = points.into_iter().map(|point| self.place(point)).collect();
        places.dedup();
        if places.len() > 1 {
            let steps: Vec<String> = places.iter().map(|(x, y)| format!("{x} {y}")).collect();
            self.shapes.push(Shape::Path { class, steps: format!("M{}", steps.join("L")) });
        }
    }

    /// A box between two corners. A box that holds anything is drawn tall enough to see.
    pub(crate) fn block(&mut self, class: &'static str, from: Point, to: Point) {
        if to.1 > from.1 {
            let (left, bottom) = self.place(from);
            let (right, top) = self.place(to);
            let steps = format!("M{left} {bottom}H{right}V{:.1}H{left}Z", top.min(bottom - 1.5));
            self.shapes.push(Shape::Path { class, steps });
        }
    }

    pub(crate) fn dot(&mut self, class: &'static str, at: Point, radius: f64) {
        let (x, y) = self.place(at);
        self.shapes.push(Shape::Dot { class, x, y, radius: (radius * 10.0).round() / 10.0 });
    }

    /// `shift` moves the label from `at`, in pixels.
    pub(crate) fn label(&mut self, class: &'static str, at: Point, shift: Point, text: String) {
        let (x, y) = self.place(at);
        self.shapes.push(Shape::Label { class, x: x + shift.0, y: y + shift.1, text });
    }

    /// A label beside a point, on the side that has more room.
    pub(crate) fn note(&mut self, at: Point, down: f64, text: String) {
        let (class, across) =
            if at.0 > self.least.0.midpoint(self.most.0) { ("note end", -9.0) } else { ("note", 9.0) };
        self.label(class, at, (across, down), text);
    }

    pub(crate) fn x_axis(&mut self, ticks: impl IntoIterator<Item = (f64, String)>) {
        self.path("axis", [self.least, (self.most.0, self.least.1)]);
        for (x, text) in ticks {
            let (across, down) = self.place((x, self.least.1));
            self.shapes.push(Shape::Path { class: "axis", steps: format!("M{across} {down}v4") });
            self.label("middle", (x, self.least.1), (0.0, 16.0), text);
        }
    }

    pub(crate) fn y_axis(&mut self, title: &str, ticks: impl IntoIterator<Item = (f64, String)>) {
        for (y, text) in ticks {
            self.path("grid", [(self.least.0, y), (self.most.0, y)]);
            self.label("end", (self.least.0, y), (-6.0, 4.0), text);
        }
        self.shapes.push(Shape::Label { class: "title", x: 0.0, y: 10.0, text: title.to_owned() });
    }
}

/// How far `at` is along the way from `from` to `to`, from 0 to 1.
fn share(at: f64, from: f64, to: f64) -> f64 {
    if to > from { ((at - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 }
}

/// `digits` times ten to the `exponent`. It is parsed rather than multiplied, so that 0.3 here is the 0.3 in the data.
fn scaled(digits: f64, exponent: f64) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

/// Evenly spaced round values that cover `low` to `high` in at most about `steps` steps.
pub(crate) fn round_values(low: f64, high: f64, steps: f64, least_step: f64) -> Vec<f64> {
    let rough = (high / steps - low / steps).max(least_step);
    let exponent = rough.log10().floor();
    let digit = [1.0, 2.0, 5.0].into_iter().find(|&digit| scaled(digit, exponent) >= rough * 0.999).unwrap_or(10.0);
    let step = scaled(digit, exponent);
    let first = (low / step + 1e-9).floor();
    let last = (high / step - 1e-9).ceil();
    let indices = 0..=(last - first).clamp(1.0, 2.0 * steps) as u32;
    let values: Vec<f64> = indices.map(|index| scaled((first + f64::from(index)) * digit, exponent) + 0.0).collect();
    if values.iter().all(|value| value.is_finite()) { values } else { vec![low, high] }
}

/// Labelled ticks from zero to just past `most`, and the last of them.
pub(crate) fn amounts(most: f64, steps: f64) -> (Vec<(f64, String)>, f64) {
    let values = round_values(0.0, most, steps, 1.0);
    let last = values.last().copied().unwrap_or(most);
    (values.into_iter().map(|amount| (amount, brief(amount))).collect(), last)
}

fn brief(amount: f64) -> String {
    match [(1e12, "T"), (1e9, "B"), (1e6, "M")].into_iter().find(|(unit, _)| amount >= *unit) {
        Some((unit, letter)) => format!("{}{letter}", value(amount / unit)),
        None => count(amount as u64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_values_cover_the_range_with_exact_decimals() {
        assert_eq!(round_values(0.0, 0.7, 7.0, 0.0), [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]);
        assert_eq!(round_values(-3.0, 7.0, 2.0, 0.0), [-5.0, 0.0, 5.0, 10.0]);
        assert_eq!(round_values(0.0, 0.0, 4.0, 1.0), [0.0, 1.0]);
        assert_eq!(round_values(f64::MIN, f64::MAX, 4.0, 0.0), [f64::MIN, f64::MAX]);
    }

    #[test]
    fn large_amounts_fit_beside_the_axis() {
        let labels: Vec<String> = amounts(5e9, 3.0).0.into_iter().map(|(_, label)| label).collect();
        assert_eq!(labels, ["0", "2B", "4B", "6B"]);
    }
}
