//! The sign-off report: one HTML page that needs no script, no network and no other file.

mod chart;
mod destination;
mod distribution;
mod missed;
mod plots;
mod sections;
mod slices;
mod trade_off;

use color_eyre::eyre::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, escape_formatter};
use serde_json::json;

pub use destination::{check_destination, save};

use super::format::{count, counted, inert};
use crate::workspace::Workspace;

const TEMPLATES: [(&str, &str); 6] = [
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("effects.html", include_str!("templates/effects.html")),
    ("evidence.html", include_str!("templates/evidence.html")),
    ("method.html", include_str!("templates/method.html")),
    ("style.css", include_str!("templates/style.css")),
];

/// `by` names the fields to slice by. Without any, it picks some that suit the queue.
pub fn page(workspace: &Workspace, by: &[String]) -> Result<String> {
    let figures = workspace.figures();
    let context = json!({
        "about": sections::about(workspace, &figures)?,
        "answer": sections::answer(workspace, &figures),
        "counts": sections::counts(&figures.counts),
        "floor": sections::floor(workspace, &figures),
        "load": sections::load(&figures.load),
        "sweep": sections::sweep(workspace),
        "certificate": sections::certificate(workspace, &figures),
        "backtest": sections::backtest(workspace),
        "distribution": distribution::plot(workspace),
        "trade_off": trade_off::plot(workspace),
        "daily": plots::load_per_day(workspace),
        "reliability": plots::reliability(workspace),
        "slices": slices::tables(workspace, by)?,
        "missed": missed::list(workspace, &figures)?,
        "warnings": workspace.warnings,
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
