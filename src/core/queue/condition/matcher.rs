//! One comparison, made ready to judge cells. A cell may hold several values, and each is judged by itself.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::fold::fold;
use super::outcome::{Match, any_holds};
use super::pattern::{Texts, has_wildcard};
use super::subject::{FieldMeaning, Notation};
use super::value::Test;
use super::{FieldTest, Literal, Operator, Quoting, list};
use crate::queue::Cell;
use crate::queue::identity::canonical;

/// What a spreadsheet shows in place of a value, folded: `#REF!`, `#NAME?`, `#WERT!`, `#####` or `Err:502`.
pub const ERROR_VALUE: &str = r"#[^ \n]+[!?]|###+|#nv|#n/[bdv]|#getting_data|#name|#num|#ref|#value|err:[0-9]{3}";

static ERROR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("^(?:{ERROR_VALUE})$")).expect("the pattern is a constant"));

/// One comparison, with its values read and its patterns compiled.
#[derive(Clone, Debug)]
pub struct Matcher {
    /// The operator is never `!=`, which is `==` negated.
    pub operator: Operator,
    pub is_negated: bool,
    pub subject: FieldMeaning,
    /// The tests for each value of a cell.
    pub each: Tests,
    /// The texts that a cell may meet as a whole, whatever separators it has.
    pub whole: Texts,
    notation: Notation,
}

/// A value passes when it meets any of these tests.
#[derive(Clone, Debug, Default)]
pub struct Tests {
    pub texts: Texts,
    pub typed: Vec<Test>,
}

/// One value with all that does not depend on the comparison.
#[derive(Clone)]
pub(super) struct PlainValue<'a> {
    text: &'a str,
    folded: Cow<'a, str>,
    /// It is a blank, a word such as N/A, or an error.
    says_nothing: bool,
}

impl<'a> PlainValue<'a> {
    /// `None` for a cell that may be a list, a pair or an object, or that has a wrapper around its value.
    pub(super) fn of(text: &'a str) -> Option<PlainValue<'a>> {
        let cell = Cell::Text(text);
        let is_one_value = list::json_entries(text).is_none()
            && cell.shown_in_pair().is_none()
            && cell.text() == text
            && cell.inner_text() == text
            && !list::is_opaque(text)
            && list::parts(text).is_none();
        is_one_value.then(|| PlainValue::whole(text))
    }

    fn whole(text: &'a str) -> PlainValue<'a> {
        let folded = fold(text);
        PlainValue { text, says_nothing: canonical(&folded).is_none() || is_error(&folded), folded }
    }
}

impl Matcher {
    /// The error says why a value is refused, and what to write.
    pub fn new(comparison: &FieldTest, subject: FieldMeaning, notation: &Notation) -> Result<Matcher, String> {
        let is_negated = comparison.operator == Operator::NotEqual;
        let operator = if is_negated { Operator::Equal } else { comparison.operator };
        let mut each = Tests::default();
        let mut whole = Texts::default();
        for literal in comparison.values.iter().filter(|_| operator != Operator::Present) {
            match Test::of(literal, operator, subject, notation)? {
                Some(test @ Test::Span(_)) => {
                    each.texts.words.insert(fold(&literal.written).into_owned());
                    each.typed.push(test);
                }
                Some(test) => each.typed.push(test),
                None => {
                    each.texts.add(literal, operator, subject);
                    if takes_cell_whole(literal, operator) {
                        whole.add(literal, operator, FieldMeaning::Other);
                    }
                }
            }
        }
        each.texts.compile(subject)?;
        whole.compile_sure()?;
        Ok(Matcher { operator, is_negated, subject, each, whole, notation: notation.clone() })
    }

    /// What the comparison comes to for a cell, over all the values that the cell holds.
    pub fn judge(&self, cell: Cell) -> Match {
        self.judge_prepared(cell, None)
    }

    /// [`Matcher::judge`], which is quicker when it is given the cell as a [`PlainValue`].
    #[inline]
    pub(super) fn judge_prepared(&self, cell: Cell, plain: Option<&PlainValue>) -> Match {
        let outcome = match plain.filter(|_| self.operator != Operator::Present) {
            Some(plain) => self.judge_plain(plain),
            None => self.judge_text(&cell.text()),
        };
        if self.is_negated { outcome.negated() } else { outcome }
    }

    /// Whether a filter takes an item with this outcome. `tag != a` leaves out every item that has the tag.
    pub fn selects(&self, outcome: Match) -> bool {
        outcome == Match::Yes || outcome == Match::Partly && !self.is_negated
    }

    /// Finds out whether a text is a list, an object or one value, and judges it as that.
    fn judge_text(&self, text: &str) -> Match {
        if self.operator == Operator::Present {
            return presence(&Cell::Text(text).inner_text());
        }
        if let Some(entries) = list::json_entries(text) {
            let outcomes = entries.iter().map(|entry| self.judge_text(entry));
            return self.unless_whole(text, outcomes.reduce(Match::beside).unwrap_or(Match::Open));
        }
        // A person names a group or a state as it is shown, and a pair's value is the id behind that.
        let shown = Cell::Text(text).shown_in_pair().filter(|_| !self.operator.orders());
        if shown.is_some_and(|shown| self.judge_text(&shown) == Match::Yes) {
            return Match::Yes;
        }
        let text = &*Cell::Text(text).inner_text();
        if list::is_opaque(text) {
            return self.unless_whole(text, self.judge_opaque(text));
        }
        let as_one = self.judge_value(text);
        let is_prose = self.subject == FieldMeaning::Prose && !text.starts_with("['");
        match list::parts(text) {
            Some(parts) if !(is_prose && self.operator == Operator::Contains) => {
                self.unless_whole(text, self.judge_parts(text, as_one, &parts, is_prose))
            }
            _ => as_one,
        }
    }

    /// An object equals no value, but its text can be searched.
    fn judge_opaque(&self, text: &str) -> Match {
        let is_list = text.starts_with('[');
        match self.judge_value(text) {
            _ if self.operator != Operator::Contains => Match::Open,
            Match::Yes if is_list => Match::Partly,
            Match::No if is_list && !text.ends_with(']') => Match::Open,
            outcome => outcome,
        }
    }

    /// Yes when the cell as a whole is a text that was asked for, and else `outcome`.
    fn unless_whole(&self, text: &str, outcome: Match) -> Match {
        if outcome == Match::Yes || self.whole.words.is_empty() {
            return outcome;
        }
        let folded = fold(text);
        if self.whole.words.contains(&*folded) || self.whole.judge(&folded) == Some(true) {
            Match::Yes
        } else {
            outcome
        }
    }

    /// Judges a cell with separators, which came to `as_one` when it was taken as one value.
    fn judge_parts(&self, text: &str, as_one: Match, parts: &[&str], is_prose: bool) -> Match {
        let as_list = parts.iter().map(|part| self.judge_value(part)).reduce(Match::beside).unwrap_or(Match::Open);
        let has_match = as_list >= Match::Partly;
        if self.each.typed.iter().any(|test| test.reads_whole(text, &self.notation)) {
            // 22,80 may be a number with a decimal comma, or two ports.
            let is_in_doubt = as_one == Match::No && has_match && self.operator == Operator::Equal;
            return if is_in_doubt { Match::Open } else { as_one };
        }
        if is_prose || list::is_sentence(parts) {
            return if has_match { as_one.max(Match::Partly) } else { as_one };
        }
        if as_one == Match::Yes { as_list.max(Match::Partly) } else { as_list }
    }

    /// Judges one value of a cell.
    fn judge_value(&self, text: &str) -> Match {
        self.judge_plain(&PlainValue::whole(text))
    }

    fn judge_plain(&self, PlainValue { text, folded, says_nothing }: &PlainValue) -> Match {
        let Tests { texts, typed } = &self.each;
        // A word such as NA is a value where the condition names it.
        if texts.words.contains(&**folded) {
            return Match::Yes;
        }
        if *says_nothing {
            return Match::Open;
        }
        let typed = typed.iter().map(|test| test.judge(self.operator, text, folded, &self.notation));
        match any_holds(std::iter::once(texts.judge(folded)).chain(typed)) {
            // A letter that was lost in a wrong encoding may have been the letter that matches.
            Some(false) if self.operator != Operator::Contains && text.contains('\u{FFFD}') => Match::Open,
            holds => Match::of(holds),
        }
    }
}

/// Whether a literal may match a cell as a whole. A wildcard or a part may not run from one value of a list into the
/// next, unless it was written to.
fn takes_cell_whole(literal: &Literal, operator: Operator) -> bool {
    let is_plain = operator == Operator::Equal && !has_wildcard(literal);
    is_plain || literal.quoting == Quoting::Exactly || list::spans_parts(&literal.written)
}

fn presence(text: &str) -> Match {
    if is_error(&fold(text)) { Match::Open } else { Match::of(Some(canonical(text).is_some())) }
}

/// Whether folded text stands in for a value that was lost.
pub fn is_error(folded: &str) -> bool {
    Cell::Text(folded).is_unreadable()
        || (folded.starts_with('#') || folded.starts_with("err:")) && ERROR.is_match(folded)
}
