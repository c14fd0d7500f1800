//! What a search plan says about one paper: criteria, excluded phrases and anchors.

use cutline_core::queue::{Record, same_name};
use serde::Deserialize;
use serde_json::Value;

use super::paper::Paper;

/// The model file's plan, which stands in for any part that a row does not carry.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScreeningPlan {
    sub_criteria: Vec<Criterion>,
    must_not: Vec<String>,
    /// DOIs and titles.
    anchors: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Criterion {
    id: String,
    name: String,
}

fn or_else<T: Clone>(own: Vec<T>, standing: &[T]) -> Vec<T> {
    if own.is_empty() { standing.to_vec() } else { own }
}

impl ScreeningPlan {
    pub(crate) fn for_paper(&self, paper: Paper) -> ScreeningPlan {
        let criterion = |entry: &Value| {
            let id = Record::show(entry.get("id").unwrap_or(entry));
            Criterion { name: entry.get("name").map_or(id.clone(), Record::show), id }
        };
        let names = |anchor: &Value| match anchor {
            Value::Object(names) => {
                ["doi", "title"].iter().filter_map(|key| names.get(*key)).map(Record::show).collect()
            }
            name => vec![Record::show(name)],
        };
        let [criteria, anchors] = ["sub_criteria", "anchors"].map(|field| paper.list(field, &[';', '|']));
        ScreeningPlan {
            sub_criteria: or_else(criteria.iter().map(criterion).collect(), &self.sub_criteria),
            must_not: or_else(paper.texts("must_not", &[';', '|']), &self.must_not),
            anchors: or_else(anchors.iter().flat_map(names).collect(), &self.anchors),
        }
    }

    pub(crate) fn criterion_name(&self, id: &str) -> Option<&str> {
        self.sub_criteria.iter().find(|known| same_name(&known.id, id)).map(|known| known.name.as_str())
    }

    /// Without any criteria, none can be called unknown.
    pub(crate) fn is_unknown(&self, id: &str) -> bool {
        !self.sub_criteria.is_empty() && self.criterion_name(id).is_none()
    }

    pub(crate) fn is_anchor(&self, paper: Paper) -> bool {
        let dois = ["ids.doi", "doi"].map(|path| bare_doi(&paper.text(path)));
        let title = letters(&paper.text("title"));
        let names_it = |anchor: &String| {
            dois.iter().any(|doi| !doi.is_empty() && *doi == bare_doi(anchor))
                || !title.is_empty() && title == letters(anchor)
        };
        let was_pinned = |origin: &Value| origin["relation"] == "anchor";
        self.anchors.iter().any(names_it)
            || paper.has_flag("anchor")
            || paper.list("origins", &[]).iter().any(was_pinned)
    }

    /// The first excluded phrase that the paper has, and the field that has it.
    pub(crate) fn excluded_phrase(&self, paper: Paper) -> Option<(&str, &'static str)> {
        if self.must_not.is_empty() {
            return None;
        }
        ["title", "abstract"].into_iter().find_map(|field| {
            let text = folded(&paper.text(field));
            Some((self.must_not.iter().find(|phrase| has_words(&text, &folded(phrase)))?.as_str(), field))
        })
    }
}

fn bare_doi(text: &str) -> String {
    text.find("10.").map_or("", |start| &text[start..]).trim().to_lowercase()
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Lower case, with single spaces.
fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn has_words(text: &str, phrase: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let stands_at = |start: usize| {
        text[start..]
            .strip_prefix(phrase)
            .is_some_and(|rest| !rest.starts_with(in_word) && !text[..start].ends_with(in_word))
    };
    // Every start is tried, since a match inside a word can overlap a true one.
    !phrase.is_empty() && text.contains(phrase) && text.char_indices().any(|(start, _)| stands_at(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_matches_whole_words_only() {
        for (text, phrase) in [("In  Vitro\nassays", "in vitro"), ("tools for C++.", "c++"), ("ago go go", "go go")] {
            assert!(has_words(&folded(text), phrase), "{text}");
        }
        for (text, phrase) in [("strategy", "rat"), ("rats", "rat"), ("érat", "rat"), ("any", "")] {
            assert!(!has_words(&folded(text), phrase), "{text}");
        }
    }
}
