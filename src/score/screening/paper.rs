//! A paper's fields, whether they are nested JSON or the flat text of a table.

use cutline_core::queue::{Cell, Reading, Record, same_name};
use serde_json::Value;

pub(crate) const TOP_GRADE: u8 = 3;

#[derive(Clone, Copy)]
pub(crate) struct Paper<'a>(pub &'a Record);

/// A table holds a list or an object as JSON text.
fn unpacked(value: &Value) -> Value {
    let packed = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    packed.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

/// A whole number from 0 to 3.
pub(crate) fn grade(text: &str) -> Reading<u8> {
    match Cell::Text(text).number() {
        Reading::Value(number) if number.fract() == 0.0 && (0.0..=f64::from(TOP_GRADE)).contains(&number) => {
            Reading::Value(number as u8)
        }
        Reading::Missing => Reading::Missing,
        _ => Reading::Unreadable,
    }
}

impl Paper<'_> {
    pub(crate) fn value(self, path: &str) -> Option<Value> {
        let inner = || {
            let (outer, inner) = path.split_once('.')?;
            unpacked(self.0.get(outer)?).get(inner).cloned()
        };
        self.0.get(path).map(unpacked).or_else(inner).filter(|value| !value.is_null())
    }

    /// Empty when it is missing.
    pub(crate) fn text(self, path: &str) -> String {
        self.0.text(path).or_else(|| Some(Record::show(&self.value(path)?))).unwrap_or_default()
    }

    /// A list, or text that is split at any of `separators`.
    pub(crate) fn list(self, path: &str, separators: &[char]) -> Vec<Value> {
        match self.value(path) {
            None => Vec::new(),
            Some(Value::Array(entries)) => entries,
            Some(Value::String(text)) => {
                text.split(separators).filter(|part| !Cell::Text(part).is_absent()).map(Value::from).collect()
            }
            Some(one) => vec![one],
        }
    }

    pub(crate) fn texts(self, path: &str, separators: &[char]) -> Vec<String> {
        self.list(path, separators).iter().map(Record::show).filter(|text| !text.is_empty()).collect()
    }

    /// Whether the field is true, under `flags` or on its own.
    pub(crate) fn has_flag(self, name: &str) -> bool {
        [&format!("flags.{name}"), name].iter().any(|path| Cell::Text(&self.text(path)).flag() == Reading::Value(true))
    }

    pub(crate) fn criteria_hit(self) -> Vec<String> {
        self.texts("criteria_hit", &[',', ';', '|'])
    }

    /// The rerank's grade for each criterion, by id.
    pub(crate) fn criteria(self) -> Vec<(String, String)> {
        let grades: Vec<(String, String)> = match self.value("criteria") {
            Some(Value::Object(grades)) => grades.iter().map(|(id, grade)| (id.clone(), Record::show(grade))).collect(),
            _ => {
                let flat = self.0.fields.iter();
                flat.filter_map(|(key, grade)| Some((key.strip_prefix("criteria.")?.to_owned(), Record::show(grade))))
                    .collect()
            }
        };
        grades.into_iter().filter(|(_, grade)| !grade.is_empty()).collect()
    }

    pub(crate) fn is_retracted(self) -> bool {
        let found = self.texts("verification.mismatches", &[',', ';', '|']);
        self.has_flag("is_retracted") || self.has_flag("retracted") || found.iter().any(|what| what == "retracted")
    }

    /// From another field, with no word on how its method carries over.
    pub(crate) fn is_stranger(self) -> bool {
        let says_how = |path: &&str| {
            let text = self.text(path);
            matches!(Cell::Text(&text).flag(), Reading::Value(true) | Reading::Unreadable)
        };
        self.has_flag("off_domain") && !["method_transfer", "flags.method_transfer"].iter().any(says_how)
    }

    pub(crate) fn has_relation(self, relation: &str) -> bool {
        same_name(&self.text("relation").replace([' ', '_'], "-"), relation)
    }

    pub(crate) fn origins(self) -> usize {
        let count = |path| self.text(path).parse().ok();
        count("origin_count").or_else(|| count("origins")).unwrap_or_else(|| self.list("origins", &[';', '|']).len())
    }

    /// In lower case, from "Given Family" or "Family, Given".
    pub(crate) fn first_surname(self) -> Option<String> {
        let first = self.list("authors", &[';', '|']).into_iter().next().or_else(|| self.value("first_author"))?;
        let name = Record::show(first.get("name").unwrap_or(&first)).to_lowercase();
        let name = name.split(" and ").next()?.split(',').next()?;
        let is_suffix = |word: &&str| ["jr", "sr", "ii", "iii", "et", "al"].contains(word);
        let mut words = name.split_whitespace().map(|word| word.trim_matches('.'));
        words.rfind(|word| !is_suffix(word)).map(String::from)
    }

    /// How it was found, by the family of its batch.
    pub(crate) fn source(self) -> Option<&'static str> {
        let batch = self.0.text("batch")?.to_lowercase();
        match batch.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "" => Some("retrieved"),
            "x" => Some("expansion"),
            "r" => Some("gap round"),
            "xr" => Some("gap expansion"),
            _ => None,
        }
    }
}
