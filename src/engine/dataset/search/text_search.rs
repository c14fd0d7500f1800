//! A search: words, "phrases" and /regular expressions/, all of which an item must hold somewhere.

use std::ops::Range;
use std::sync::LazyLock;

use cutline_core::queue::{Queue, Table, is_hidden};
use eyre::{Result, ensure, eyre};
use regex::{Regex, RegexBuilder};

/// A bit for each term that a text holds.
pub type Hits = u16;

/// A search as it was typed, with a pattern for each of its terms.
#[derive(Clone)]
pub struct TextSearch {
    text: String,
    terms: Vec<Regex>,
}

impl PartialEq for TextSearch {
    fn eq(&self, other: &TextSearch) -> bool {
        self.text == other.text
    }
}

impl TextSearch {
    /// Letter case is ignored. A path such as `/etc/passwd` is a word, since it does not end with its slash.
    pub fn new(text: &str) -> Result<TextSearch> {
        static TERM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"["“]([^"”]+)["”]|/((?:\\.|[^/\\])+)/(?:\s|$)|(\S+)"#).expect("the pattern is a constant")
        });
        let terms: Vec<Regex> = TERM.captures_iter(text).map(|found| term(&found)).collect::<Result<_>>()?;
        ensure!(
            terms.len() <= Hits::BITS as usize,
            "a search takes {} words at most; put a phrase in quotes",
            Hits::BITS
        );
        Ok(TextSearch { text: text.to_owned(), terms })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn hits(&self, text: &str) -> Hits {
        self.terms.iter().enumerate().fold(0, |hits, (place, term)| hits | Hits::from(term.is_match(text)) << place)
    }

    pub fn is_met_by(&self, hits: Hits) -> bool {
        hits.count_ones() as usize == self.terms.len()
    }

    /// What each item holds, in all of its fields but the hidden.
    pub fn hits_in(&self, queue: &Queue, hidden: &[String]) -> Result<Vec<Hits>> {
        let fields: Vec<String> = queue.source.fields().into_iter().filter(|field| !is_hidden(field, hidden)).collect();
        Ok(queue.scan(&fields, |_, table| Ok(self.hits_by_row(table)))?.concat())
    }

    fn hits_by_row(&self, table: &Table) -> Vec<Hits> {
        // Each thread has a copy, since a shared pattern's scratch space is contended.
        let own = self.clone();
        (0..table.len)
            .map(|row| table.columns.iter().fold(0, |hits, cells| hits | own.hits(&cells[row].text())))
            .collect()
    }

    /// Where the terms stand in `text`.
    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        self.terms.iter().flat_map(|term| term.find_iter(text)).map(|found| found.range()).collect()
    }
}

/// The pattern for one term. The groups of `found` are a phrase, a regular expression and a word.
fn term(found: &regex::Captures) -> Result<Regex> {
    let pattern = match found.get(1).or(found.get(3)) {
        Some(words) => words.as_str().split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"\s+"),
        None => found[2].to_owned(),
    };
    RegexBuilder::new(&pattern).case_insensitive(true).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        eyre!("/{pattern}/ is not a regular expression: {cause}. Put it in quotes to find that very text.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(search: &str, text: &str) -> bool {
        let search = TextSearch::new(search).unwrap();
        search.is_met_by(search.hits(text))
    }

    #[test]
    fn words_phrases_and_patterns() {
        let text = "Upload of /etc/passwd timed\nout (web-01)";
        for search in ["OUT upload", "\"timed out\"", r"/web-\d+/ upload", "/etc/passwd", "(web-01)", "/of .etc/"] {
            assert!(finds(search, text), "{search}");
        }
        for search in ["upload missing", "\"out timed\"", r"/db-\d+/", "w.b"] {
            assert!(!finds(search, text), "{search}");
        }
        assert!(TextSearch::new("/(a/").err().unwrap().to_string().contains("unclosed group"));
    }
}
