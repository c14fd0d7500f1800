//! A paper's fields, whether they are nested JSON or the flat text of a table.

use cutline_core::queue::{Cell, Reading, Record, same_name};
use serde_json::Value;

pub(crate) const TOP_GRADE: u8 = 3;
/// Words after a name that are not its surname.
const NAME_SUFFIXES: [&str; 6] = ["jr", "sr", "ii", "iii", "et", "al"];

/// A record, read as a paper.
#[derive(Clone, Copy)]
pub(crate) struct Paper<'a>(pub &'a Record);

/// The value, parsed if it is JSON text, which is how a table holds a list or an object.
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
    /// The value at a dotted path, even when the outer field is JSON text. A null counts as missing.
    pub(crate) fn value(self, path: &str) -> Option<Value> {
        let value = match self.0.get(path) {
            Some(value) => unpacked(value),
            None => {
                let (outer, inner) = path.split_once('.')?;
                unpacked(self.0.get(outer)?).get(inner)?.clone()
            }
        };
        (!value.is_null()).then_some(value)
    }

    /// The text at a path, which is empty when the field is missing.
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

    /// Whether the paper is from another field, with no word on how its method carries over.
    pub(crate) fn is_stranger(self) -> bool {
        self.has_flag("off_domain")
            && !self.says_something("method_transfer")
            && !self.says_something("flags.method_transfer")
    }

    /// Whether a field is true, or holds text that is no flag at all, such as a sentence.
    fn says_something(self, path: &str) -> bool {
        matches!(Cell::Text(&self.text(path)).flag(), Reading::Value(true) | Reading::Unreadable)
    }

    pub(crate) fn has_relation(self, relation: &str) -> bool {
        same_name(&self.text("relation").replace([' ', '_'], "-"), relation)
    }

    /// How many searches found the paper.
    pub(crate) fn origins(self) -> usize {
        let stated = ["origin_count", "origins"].iter().find_map(|path| self.text(path).parse().ok());
        stated.unwrap_or_else(|| self.list("origins", &[';', '|']).len())
    }

    /// The first author's surname in lower case, from "Given Family" or "Family, Given".
    pub(crate) fn first_surname(self) -> Option<String> {
        let first = self.list("authors", &[';', '|']).into_iter().next().or_else(|| self.value("first_author"))?;
        let name = Record::show(first.get("name").unwrap_or(&first)).to_lowercase();
        let name = name.split(" and ").next()?.split(',').next()?;

        let mut words = name.split_whitespace().map(|word| word.trim_matches('.'));
        words.rfind(|word| !NAME_SUFFIXES.contains(word)).map(String::from)
    }

    /// How the paper was found, which the letters of its batch's name say.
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
