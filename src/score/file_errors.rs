//! Words an error in a model file, with the line that it is on.

use eyre::{Report, eyre};

/// An error that gives the file and line of the byte at `offset`, the message, and then the line itself.
pub(crate) fn at_line(text: &str, origin: &str, offset: usize, message: &str) -> Report {
    let before = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    let line: String = text.lines().nth(before).unwrap_or_default().trim().chars().take(100).collect();
    let quote = if line.is_empty() { line } else { format!("\n    {line}") };
    eyre!("{origin} line {}: {message}{quote}", before + 1)
}

/// Rewords a TOML or serde error for someone who writes a model file and knows no Rust.
pub(crate) fn unparsed(text: &str, origin: &str, error: &toml::de::Error) -> Report {
    let message = error.message().trim_end();
    // Serde quotes the name that it met, and then those that it knows.
    let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let message = match names.as_slice() {
        [key, known @ ..] if message.starts_with("unknown field") => {
            format!("'{key}' is not a key here; {}", choices(key, known))
        }
        [key] if message.starts_with("missing field") => format!("the key '{key}' is missing here"),
        _ if message == "invalid type: map, expected a sequence" => {
            "this is a list; a check, signal, guard or band takes double brackets, as in [[signal]]".to_owned()
        }
        _ => message.to_owned(),
    };
    at_line(text, origin, error.span().map_or(0, |span| span.start), &message)
}

/// Suggests the known name that was probably meant, or else lists all known names.
pub(crate) fn choices(given: &str, known: &[&str]) -> String {
    let likenesses = known.iter().map(|name| (name, strsim::jaro_winkler(given, name)));
    match likenesses.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((name, likeness)) if likeness > 0.85 => format!("did you mean '{name}'?"),
        Some(_) => format!("the choices are {}", known.join(", ")),
        None => "there are none".to_owned(),
    }
}
