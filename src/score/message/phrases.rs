//! A dictionary of phrases, matched on whole words with the longest first.

use foldhash::HashMap;

use super::openings::Openings;
use super::tokens::{BREAK, Text};

/// Phrases, each with a meaning of type `T`.
#[derive(Clone, Debug)]
pub(crate) struct Phrases<T> {
    /// The phrases that start with each word, longest first.
    by_first_word: HashMap<String, Vec<Phrase<T>>>,
    /// Where one may start. The owner adds any further places at which it looks.
    pub openings: Openings,
}

#[derive(Clone, Debug)]
struct Phrase<T> {
    other_words: Vec<String>,
    meaning: T,
}

impl<T> Phrase<T> {
    /// Whether the words after the phrase's first word start with the rest of the phrase.
    fn is_continued_by(&self, words: &[&str]) -> bool {
        words.get(..self.other_words.len()).is_some_and(|words| self.other_words == words)
    }
}

impl<T: Copy> Phrases<T> {
    /// From lists whose phrases share a meaning. A phrase in two lists has the later list's meaning.
    pub(crate) fn from_lists(lists: &[(&Vec<String>, T)]) -> Phrases<T> {
        lists.iter().flat_map(|(list, meaning)| list.iter().map(|phrase| (phrase.as_str(), *meaning))).collect()
    }
}

impl<T> Phrases<T> {
    /// The longest phrase that `words` starts with, and how many words it has.
    pub(crate) fn starting(&self, words: &[&str]) -> Option<(&T, usize)> {
        let (first, others) = words.split_first()?;
        let rivals = self.by_first_word.get(*first)?;
        let phrase = rivals.iter().find(|phrase| phrase.is_continued_by(others))?;
        Some((&phrase.meaning, phrase.other_words.len() + 1))
    }
}

/// Of two equal phrases, the later one wins.
impl<'a, T> FromIterator<(&'a str, T)> for Phrases<T> {
    fn from_iter<I: IntoIterator<Item = (&'a str, T)>>(entries: I) -> Self {
        let mut by_first_word: HashMap<String, Vec<Phrase<T>>> = HashMap::default();
        let mut openings = Openings::default();
        for (written, meaning) in entries {
            let text = Text::new(written);
            let mut words = text.tokens().words;
            words.retain(|word| *word != BREAK);
            openings.add(&words);
            let mut words = words.into_iter().map(String::from);
            let Some(first) = words.next() else { continue };
            let phrase = Phrase { other_words: words.collect(), meaning };
            let rivals = by_first_word.entry(first).or_default();
            let place = rivals.partition_point(|rival| rival.other_words.len() > phrase.other_words.len());
            rivals.insert(place, phrase);
        }
        Self { by_first_word, openings }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_phrase_wins_and_then_the_latest() {
        let phrases: Phrases<u8> = [("urgent", 1), ("Urgent care", 2), ("urgent", 3)].into_iter().collect();
        assert_eq!(phrases.starting(&["urgent", "care", "clinic"]), Some((&2, 2)));
        assert_eq!(phrases.starting(&["urgent", "call"]), Some((&3, 1)));
        assert_eq!(phrases.starting(&["insurgent"]), None);
    }
}
