//! A token or a password. It has no `Debug` and no `Display`, so that no message can hold it by accident.

use eyre::{Result, bail, ensure};

use super::escaped;

#[derive(Clone)]
pub(crate) struct Secret {
    value: String,
    /// The variable that the secret came from, for messages.
    origin: String,
}

impl Secret {
    /// Reads a secret from an environment variable. `setting` is the key or the flag that named the variable.
    pub(crate) fn from_env(variable: &str, setting: &str) -> Result<Secret> {
        let value = std::env::var(variable).unwrap_or_default();
        let value = value.trim_matches(['\r', '\n']);
        if value.trim().is_empty() {
            // The secret itself is easily put where its variable's name belongs.
            let is_name = variable.len() < 32 && variable.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
            ensure!(!is_name, "the environment variable {variable}, which {setting} names, is not set; export it");
            bail!("{setting} names no environment variable that is set; it takes a variable's name, not the secret");
        }
        ensure!(!value.contains(char::is_control), "{variable} holds a line break or another control character");
        Ok(Secret::new(value, variable))
    }

    /// The value of every environment variable whose name says that it is a secret.
    pub(crate) fn all_in_environment() -> Vec<Secret> {
        // A shorter value is a switch or a placeholder, and would be found in any text.
        const LEAST_BYTES: usize = 6;
        let mut secrets = Vec::new();
        for (name, value) in std::env::vars_os() {
            let name = name.to_string_lossy().to_uppercase();
            let value = value.to_string_lossy();
            let is_secret = ["TOKEN", "KEY", "SECRET", "PASS", "CREDENTIAL"].iter().any(|word| name.contains(word));
            if is_secret && value.trim().len() >= LEAST_BYTES {
                secrets.push(Secret::new(&value, &name));
            }
        }
        secrets
    }

    pub(super) fn new(value: &str, origin: &str) -> Secret {
        Secret { value: value.to_owned(), origin: origin.to_owned() }
    }

    pub(crate) fn reveal(&self) -> &str {
        &self.value
    }

    pub(crate) fn origin(&self) -> &str {
        &self.origin
    }

    /// Masks the secret in a text, also in its URL and JSON spellings, because servers quote what they were sent.
    pub(crate) fn hide_in(&self, text: &str) -> String {
        let value = self.value.trim();
        let spellings = [value.to_owned(), escaped(value), value.replace('\\', "\\\\").replace('"', "\\\"")];
        spellings.iter().fold(text.to_owned(), |text, spelling| text.replace(spelling, "[hidden]"))
    }
}
