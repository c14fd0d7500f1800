//! The instructions that a triager is handed.

use std::path::Path;

use eyre::{Result, WrapErr, eyre};

pub const BUILT_IN: [(&str, &str); 4] = [
    ("alerts", include_str!("rubrics/alerts.md")),
    ("planning", include_str!("rubrics/planning.md")),
    ("screening", include_str!("rubrics/screening.md")),
    ("reranking", include_str!("rubrics/reranking.md")),
];

pub struct Rubric {
    pub text: String,
}

impl Rubric {
    /// A built-in rubric by its name, or a file.
    pub fn named(name: &str) -> Result<Rubric> {
        let text = match BUILT_IN.iter().find(|(own, _)| *own == name) {
            Some((_, text)) => text.to_string(),
            None if Path::new(name).exists() => {
                std::fs::read_to_string(name).wrap_err_with(|| format!("cannot read the rubric {name}"))?
            }
            None => {
                let names = BUILT_IN.map(|(name, _)| name).join(", ");
                return Err(eyre!("'{name}' is neither a file nor a built-in rubric ({names})"));
            }
        };
        Ok(Rubric { text })
    }
}
