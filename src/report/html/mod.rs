//! The sign-off report: one HTML page that needs no script, no network and no other file.

mod chart;
mod destination;
mod distribution;
mod learned;
mod missed;
mod plots;
pub mod reading;
mod sections;
mod slices;
mod trade_off;

use eyre::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, escape_formatter};
use serde_json::json;

pub use destination::{check_destination, save};

use crate::dataset::Evaluation;
use crate::explain::exceptions;
use crate::explain::format::{count, counted, inert};

const TEMPLATES: [(&str, &str); 8] = [
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("effects.html", include_str!("templates/effects.html")),
    ("evidence.html", include_str!("templates/evidence.html")),
    ("learned.html", include_str!("templates/learned.html")),
    ("method.html", include_str!("templates/method.html")),
    ("reading.html", include_str!("templates/reading.html")),
    ("style.css", include_str!("templates/style.css")),
];

/// `by` names the fields to slice by. Without any, it picks some that suit the queue.
pub fn page(evaluation: &Evaluation, by: &[String]) -> Result<String> {
    let figures = evaluation.figures();
    let context = json!({
        "about": sections::about(evaluation, &figures)?,
        "answer": sections::answer(evaluation, &figures),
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
        "slices": slices::tables(evaluation, by)?,
        "missed": missed::list(evaluation, &figures)?,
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
    environment.add_filter("counted", |number: u64, noun: &str| counted(number, noun));
    TEMPLATES.into_iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
    Ok(environment)
}
