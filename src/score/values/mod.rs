//! Ways of looking at a field's values that belong to no one model.
//!
//! [`Shape`] tells whether a field holds categories, numbers, lists or text, and `numbers` what a whole number stands
//! for. `keys` gives the spelling under which a value is counted, `words` splits a text into terms, and `shares` says
//! how much each counts. A `lexicon` finds a model's terms in a text. The learner and the backlog's order are built on these, and so are the searches for incidents,
//! exceptions and hindsight in other crates.
//!
//! Saved models list their points under these keys and terms, so a change to them is a new version of
//! [`ReadingRules`]. `first_words` has the terms of the first version.

mod coded;
pub(crate) mod first_words;
mod keys;
mod lexicon;
mod markup;
mod numbers;
mod reading;
mod shape;
mod shares;
mod tags;
mod word_key;
mod words;

pub use coded::Coded;
pub use keys::{LIST_MARKS, MISSING_MARKS, PAIR_JOINER, PART_MARKS, SECOND_FORMS, category, entries, shown};
pub(crate) use keys::{is_blank, is_lost, range_names, range_of, split_at};
pub(crate) use lexicon::{Finding, Lexicon, WordKnowledge};
pub(crate) use markup::unescaped;
pub use markup::without_markup;
pub use numbers::names_a_position;
pub use reading::ReadingRules;
pub use shape::{Shape, names_incident};
pub(crate) use shares::{FoundTerms, Share, damped_counts};
pub use tags::{note_in, tags_in, without_tags};
pub(crate) use word_key::{WordKey, ascii_word_length, small_letters};
pub use words::{CountedWords, Token, each_term, each_word_and_pair};
pub(crate) use words::{Cutter, LONGEST_WORD_BYTES, folded, is_piece, is_syllabic, keyed_words, word_spans};
