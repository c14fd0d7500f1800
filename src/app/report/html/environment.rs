//! The templates, and how users' text is escaped in them.

use cutline_engine::explain::format::{count, counted, inert, shortened};
use eyre::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, escape_formatter};

const TEMPLATES: &[(&str, &str)] = &[
    ("head.html", include_str!("templates/head.html")),
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("grounds.html", include_str!("templates/grounds.html")),
    ("effects.html", include_str!("templates/effects.html")),
    ("evidence.html", include_str!("templates/evidence.html")),
    ("learned.html", include_str!("templates/learned.html")),
    ("method.html", include_str!("templates/method.html")),
    ("reading.html", include_str!("templates/reading.html")),
    ("status.html", include_str!("templates/status.html")),
    ("style.css", include_str!("templates/style.css")),
];

/// Renders the template of this name. A key that `context` lacks is an error, and never a blank on the page.
pub(super) fn render(name: &str, context: &serde_json::Value) -> Result<String> {
    Ok(environment()?.get_template(name)?.render(Serde(context))?)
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
