//! What a search plan says about one paper: criteria, excluded phrases and anchors.

use cutline_core::queue::{Record, same_name};
use serde::Deserialize;
use serde_json::Value;

use super::paper::Paper;
use crate::language::letters;

/// The highest grade of a paper from another field that does not say how its method carries over.
pub(crate) const OFF_DOMAIN_CAP: u8 = 2;

/// The model file's plan, which stands in for any part that a row does not carry.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScreeningPlan {
    sub_criteria: Vec<Criterion>,
    /// Phrases that exclude a paper whose title or abstract has one.
    must_not: Vec<String>,
    /// The DOIs and titles of papers that are known to belong, which no cap or author limit touches.
    anchors: Vec<String>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Criterion {
    id: String,
    name: String,
}

impl Criterion {
    /// From an object with an id and a name, or from a bare id.
    fn read(entry: &Value) -> Criterion {
        let id = Record::show(entry.get("id").unwrap_or(entry));
        Criterion { name: entry.get("name").map_or(id.clone(), Record::show), id }
    }
}

/// The DOI and the title by which an entry of `anchors` names a paper.
fn anchor_names(anchor: &Value) -> Vec<String> {
    match anchor {
        Value::Object(names) => ["doi", "title"].iter().filter_map(|key| names.get(*key)).map(Record::show).collect(),
        name => vec![Record::show(name)],
    }
}

/// The row's own list, or the model file's when the row has none.
fn or_else<T: Clone>(own: Vec<T>, standing: &[T]) -> Vec<T> {
    if own.is_empty() { standing.to_vec() } else { own }
}

impl ScreeningPlan {
    /// The plan that the paper's row carries, with this plan's parts for those that the row lacks.
    pub(crate) fn for_paper(&self, paper: Paper) -> ScreeningPlan {
        let criteria = paper.list("sub_criteria", &[';', '|']);
        let anchors = paper.list("anchors", &[';', '|']);
        ScreeningPlan {
            sub_criteria: or_else(criteria.iter().map(Criterion::read).collect(), &self.sub_criteria),
            must_not: or_else(paper.texts("must_not", &[';', '|']), &self.must_not),
            anchors: or_else(anchors.iter().flat_map(anchor_names).collect(), &self.anchors),
        }
    }

    /// A grade after the cap on papers from another field.
    pub(crate) fn capped(&self, grade: u8, paper: Paper) -> u8 {
        if grade > OFF_DOMAIN_CAP && paper.is_stranger() && !self.is_anchor(paper) { OFF_DOMAIN_CAP } else { grade }
    }

    pub(crate) fn criterion_name(&self, id: &str) -> Option<&str> {
        self.sub_criteria.iter().find(|known| same_name(&known.id, id)).map(|known| known.name.as_str())
    }

    /// Whether the plan has criteria and this id is not among them.
    pub(crate) fn is_unknown(&self, id: &str) -> bool {
        !self.sub_criteria.is_empty() && self.criterion_name(id).is_none()
    }

    pub(crate) fn is_anchor(&self, paper: Paper) -> bool {
        let dois = ["ids.doi", "doi"].map(|path| bare_doi(&paper.text(path)));
        let title = letters(&paper.text("title"));
        let is_listed = self.anchors.iter().any(|anchor| {
            let by_doi = dois.iter().any(|doi| !doi.is_empty() && *doi == bare_doi(anchor));
            by_doi || !title.is_empty() && title == letters(anchor)
        });
        is_listed
            || paper.has_flag("anchor")
            || paper.list("origins", &[]).iter().any(|origin| origin["relation"] == "anchor")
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

/// A DOI without the `doi:` or the address before it.
fn bare_doi(text: &str) -> String {
    text.find("10.").map_or("", |start| &text[start..]).trim().to_lowercase()
}

/// Lower case, with single spaces.
fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether `phrase` stands in `text` as whole words.
fn has_words(text: &str, phrase: &str) -> bool {
    // Every start is tried, since a match inside a word can overlap a true match.
    !phrase.is_empty() && text.contains(phrase) && text.char_indices().any(|(start, _)| stands_at(text, start, phrase))
}

fn stands_at(text: &str, start: usize, phrase: &str) -> bool {
    let Some(rest) = text[start..].strip_prefix(phrase) else { return false };
    !rest.starts_with(is_in_word) && !text[..start].ends_with(is_in_word)
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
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
