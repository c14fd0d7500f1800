//! The sign-off report: one HTML file that needs no script, no network and no other file.
//!
//! It prints as two pages. The first has the verdict, the worst of what the rule does and the signature, and the second
//! has the grounds. Every list on them has a limit, so that they fit. All else is in an appendix that does not print.
//!
//! [`page`] gathers one JSON context, with a key for each section, and renders `templates/page.html` with it. The
//! templates lay out what they are given and compute no figure. `chart.rs` has the geometry that all plots share.

mod chart;
mod distribution;
mod fields;
mod learned;
mod missed;
mod plots;
pub mod reading;
mod sections;
mod slices;
mod tiles;
mod trade_off;

use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{count, counted, inert, shortened};
use cutline_engine::explain::{exceptions, reports};
use eyre::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, escape_formatter};
use serde_json::json;

use self::fields::Fields;

const TEMPLATES: [(&str, &str); 9] = [
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("grounds.html", include_str!("templates/grounds.html")),
    ("effects.html", include_str!("templates/effects.html")),
    ("evidence.html", include_str!("templates/evidence.html")),
    ("learned.html", include_str!("templates/learned.html")),
    ("method.html", include_str!("templates/method.html")),
    ("reading.html", include_str!("templates/reading.html")),
    ("style.css", include_str!("templates/style.css")),
];

/// `by` names the fields to slice by. Without any, the page picks fields that suit the queue.
pub fn page(evaluation: &Evaluation, by: &[String]) -> Result<String> {
    let figures = evaluation.figures();
    let headline = evaluation.headline();
    let fields = Fields::of(evaluation)?;
    let sliced_by = if by.is_empty() { fields.for_slices() } else { by.to_vec() };
    let slices = slices::of(evaluation, &sliced_by, headline.fitted)?;
    let context = json!({
        "about": sections::about(evaluation, &figures)?,
        "answer": sections::answer(evaluation, &figures),
        "tiles": tiles::all(evaluation, &figures, &headline),
        "basis": reports::basis(&headline),
        "headline": sections::headline(&headline),
        "counts": sections::counts(&figures.counts),
        "floor": sections::floor(evaluation, &figures),
        "load": sections::load(&figures.load),
        "sweep": sections::sweep(evaluation),
        "certificate": sections::certificate(evaluation),
        "backtest": sections::backtest(evaluation),
        "distribution": distribution::plot(evaluation),
        "trade_off": trade_off::plot(evaluation),
        "daily": plots::load_per_day(evaluation),
        "reliability": plots::reliability(evaluation),
        "learned": learned::section(evaluation),
        "slices": slices.tables,
        "worst": slices.worst,
        "missed": missed::list(evaluation, &figures, &fields, headline.fitted)?,
        "exceptions": exceptions::rows(evaluation),
        "selection": evaluation.request.selection.in_words(),
        "warnings": evaluation.warnings,
    });
    Ok(environment()?.get_template("page.html")?.render(Serde(&context))?)
}

fn environment() -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // Escaping stops markup, but a bidirectional mark would still reorder the words around it.
    environment.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => escape_formatter(out, state, &Value::from(&*inert(text))),
        None => escape_formatter(out, state, value),
    });
    environment.add_filter("count", count);
    environment.add_filter("shortened", |text: &str, most: usize| shortened(text, most));
    environment.add_filter("counted", |number: u64, noun: &str| counted(number, noun));
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    Ok(environment)
}
