//! Refuses a model file that parses but makes no sense, and points at the line that is wrong.

use cutline_core::queue::same_name;
use eyre::{Report, Result};
use toml_edit::Document;

use super::Scorecard;
use super::card::VERSION;
use super::file_errors::{at_line, choices};

const MOST_DECIMALS: u8 = 12;

impl Scorecard {
    /// An error at the line of a key, or of the nearest table above it that is written. A number in `path` is
    /// a place in a list.
    fn error_in(&self, path: &[&str], message: &str) -> Report {
        let offset = Document::parse(self.text.as_str()).ok().and_then(|file| {
            let items = path.iter().scan(file.as_item(), |item, key| {
                *item = item.get(key).or_else(|| item.get(key.parse::<usize>().ok()?))?;
                Some(*item)
            });
            Some(items.filter_map(|item| item.span()).last()?.start)
        });
        at_line(&self.text, &self.origin, offset.unwrap_or(0), message)
    }

    /// Fails with `message`, at the line of the key at `path`, unless the condition `holds`.
    pub(super) fn require(&self, holds: bool, path: &[&str], message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error_in(path, message)) }
    }

    /// Fails unless `name` is among the `known`. `what` completes "'name' is not …".
    pub(super) fn require_one_of(&self, name: &str, known: &[&str], path: &[&str], what: &str) -> Result<()> {
        self.require(known.contains(&name), path, &format!("'{name}' is not {what}; {}", choices(name, known)))
    }

    /// Checks the whole card, from the top of the file down, and reports the first fault.
    pub(super) fn validate(&self) -> Result<()> {
        let (low, high) = self.range();
        self.require(self.version.is_none_or(|version| version == VERSION), &["version"], "the version must be 1")?;
        let is_range = (high - low).is_finite() && low < high;
        self.require(is_range, &["range"], "the range must run from a lower number to a higher one")?;
        let in_range = format!("must lie in the range, {low} to {high}");
        self.require((low..=high).contains(&self.gate()), &["gate"], &format!("the gate {in_range}"))?;
        if let Some(decimals) = self.decimals {
            self.require(self.round.is_none(), &["decimals"], "`round` gives a whole number; keep one of the two")?;
            self.require(decimals <= MOST_DECIMALS, &["decimals"], &format!("it runs from 0 to {MOST_DECIMALS}"))?;
        }
        self.validate_deriving()?;
        self.validate_learned()?;
        self.validate_names()?;
        self.validate_signals()?;
        self.validate_guards()?;
        self.validate_bands(&in_range)
    }

    fn validate_signals(&self) -> Result<()> {
        for (place, signal) in numbered(&self.signals) {
            let is_signal = signal.default.is_none_or(|value| (0.0..=1.0).contains(&value));
            self.require(is_signal, &["signal", &place, "default"], "a default runs from 0 to 1, as signals do")?;
        }
        Ok(())
    }

    /// `in_range` is the end of the message for a band that starts outside the card's range.
    fn validate_bands(&self, in_range: &str) -> Result<()> {
        let (low, high) = self.range();
        for (index, (place, band)) in numbered(&self.bands).enumerate() {
            let path = ["band", &place, "from"];
            self.require((low..=high).contains(&band.from), &path, &format!("a band's start {in_range}"))?;
            let is_first = self.bands[..index].iter().all(|other| other.from != band.from);
            self.require(is_first, &path, "another band starts here too")?;
        }
        Ok(())
    }

    /// A card without `derive` needs signals, and must not have the keys that only deriving code reads.
    fn validate_deriving(&self) -> Result<()> {
        if self.derive.is_some() {
            return Ok(());
        }
        self.require(!self.signals.is_empty(), &[], "the model needs a [[signal]] with a name and a weight")?;
        self.require(self.settings.is_none(), &["settings"], "only a model with `derive` takes [settings]")?;
        self.require(self.supplies.is_empty(), &["supplies"], "only a model with `derive` supplies roles")?;
        let inputs = self.inputs();
        let inputs: Vec<&str> = inputs.iter().map(|(name, _)| name.as_str()).collect();
        for name in self.fields.keys() {
            if !inputs.iter().any(|input| same_name(input, name)) {
                self.require_one_of(name, &inputs, &["fields", name], "read by this model")?;
            }
        }
        Ok(())
    }

    fn validate_names(&self) -> Result<()> {
        let tables: [(&str, Vec<&str>); 3] = [
            ("check", self.checks.iter().map(|check| check.name.as_str()).collect()),
            ("signal", self.signals.iter().map(|signal| signal.name()).collect()),
            ("guard", self.guards.iter().map(|guard| guard.name.as_str()).collect()),
        ];
        for (table, names) in tables {
            for (index, name) in names.iter().enumerate() {
                let path = [table, &index.to_string(), "name"];
                self.require(!name.trim().is_empty(), &path, &format!("a {table} needs a name"))?;
                let twice = format!("there are two {table}s named '{name}'; rename one");
                self.require(!names[..index].contains(name), &path, &twice)?;
            }
        }
        Ok(())
    }

    fn validate_guards(&self) -> Result<()> {
        let signals: Vec<&str> = self.signals.iter().map(|signal| signal.name()).collect();
        for (place, guard) in numbered(&self.guards) {
            for (name, cap) in &guard.cap {
                let path = ["guard", &place, "cap", name.get_ref()];
                self.require_one_of(name.get_ref(), &signals, &path, "a signal")?;
                self.require((0.0..=1.0).contains(cap), &path, "a cap runs from 0 to 1, as signals do")?;
            }
            let is_factor = guard.scale.is_none_or(|scale| scale >= 0.0);
            self.require(is_factor, &["guard", &place, "scale"], "a scale multiplies the sum, so it is 0 or more")?;
        }
        Ok(())
    }
}

/// Each table with its place in the list, as the text that a key's path takes.
fn numbered<T>(tables: &[T]) -> impl Iterator<Item = (String, &T)> {
    tables.iter().enumerate().map(|(index, table)| (index.to_string(), table))
}
