//! A `Matcher` in SQL. An outcome is a small number in the order of `Match`, so `least` is and, and `greatest` is or.
//!
//! Where SQL cannot read a cell as cutline does, the outcome is open, and so the item is never closed on it.

use std::collections::BTreeSet;

use cutline_core::queue::Cell;
use cutline_core::queue::condition::list::WORDS_OF_A_SENTENCE;
use cutline_core::queue::condition::pattern::{ANY, Texts, escaped};
use cutline_core::queue::condition::{ERROR_VALUE, FieldMeaning, Logic, Match, Matcher, Operator, Test};
use eyre::Result;

use super::SqlPlan;
use super::folding::Folded;
use super::reading::Field;
use super::steps::{Steps, any, case};
use super::typed::{self, Column};

pub(crate) const NO: u8 = Match::No as u8;
pub(crate) const OPEN: u8 = Match::Open as u8;
pub(crate) const PARTLY: u8 = Match::Partly as u8;
pub(crate) const YES: u8 = Match::Yes as u8;

/// The separators of a list, once it is folded, as the inside of a pattern's brackets.
const SEPARATORS: &str = r",;|、\n\r";
const BRACKETED: &str = r"[\[{][^\]}]*[\]}]";
/// PostgreSQL refuses a pattern with thousands of alternatives.
const MOST_ALTERNATIVES: usize = 200;

/// The outcome of a test that is null when it is open.
pub(crate) fn of_test(test: &str) -> String {
    format!("CASE {test} WHEN TRUE THEN {YES} WHEN FALSE THEN {NO} ELSE {OPEN} END")
}

/// Combines the outcomes of a condition's comparisons, as [`Logic::judge`] does.
pub(crate) fn judged(logic: &Logic, comparisons: &[String]) -> String {
    let (function, parts) = match logic {
        Logic::Compare(index) => return comparisons[*index].clone(),
        Logic::Not(inner) => return negated(&judged(inner, comparisons)),
        Logic::All(parts) => ("least", parts),
        Logic::Any(parts) => ("greatest", parts),
    };
    let parts: Vec<String> = parts.iter().map(|part| judged(part, comparisons)).collect();
    format!("{function}({})", parts.join(", "))
}

fn negated(outcome: &str) -> String {
    format!("CASE {outcome} WHEN {YES} THEN {NO} WHEN {NO} THEN {YES} WHEN {PARTLY} THEN {PARTLY} ELSE {OPEN} END")
}

/// Combines the outcomes of two values of one field, as [`Match::beside`] does.
pub(crate) fn beside(one: &str, other: &str) -> String {
    format!("CASE WHEN {one} = {other} THEN {one} ELSE least(greatest({one}, {other}), {PARTLY}) END")
}

impl Steps {
    /// What `matcher` comes to for the column `name`, which `field` reads.
    pub(crate) fn outcome(&mut self, plan: &SqlPlan, matcher: &Matcher, name: &str, field: &Field) -> Result<String> {
        let folded = self.folded(field, &letters_of(&matcher.each.texts));
        let mut outcome = if matcher.operator == Operator::Present {
            let is_error = self.dialect.matches(&folded.text, ERROR_VALUE);
            let is_missing = self.dialect.matches(&folded.text, &format!(r"{}|\[ ?\]", missing_values()));
            case([(is_error, OPEN.to_string()), (is_missing, NO.to_string())], Some(&YES.to_string()))
        } else {
            let column = Column { name, field, folded: &folded.text };
            let as_one = self.of_one_value(plan, matcher, &column, &folded)?;
            self.of_cell(matcher, field, &folded, &as_one)
        };
        if matcher.is_negated {
            outcome = negated(&outcome);
        }
        Ok(self.define(&format!("{}_match", field.hint), outcome))
    }

    /// The outcome for a cell that is taken as a single value.
    fn of_one_value(&mut self, plan: &SqlPlan, matcher: &Matcher, column: &Column, folded: &Folded) -> Result<String> {
        let texts = &matcher.each.texts;
        let text = &folded.text;
        let mut tests = vec![self.fits(text, &texts.sure.sources)];
        for test in &matcher.each.typed {
            tests.push(typed::test(self, plan, test, matcher.operator, column)?);
        }
        let mut is_possible = vec![self.fits(text, &texts.possible.sources)];
        if matcher.operator != Operator::Contains {
            is_possible.push(self.dialect.contains(text, "\u{FFFD}"));
        }
        let test = self.define(&format!("{}_test", column.field.hint), any(tests));
        let arms = [
            (self.is_among(text, &texts.words), YES),
            (self.dialect.matches(text, &unreadable_values()), OPEN),
            (folded.is_doubtful.clone(), OPEN),
            (test.clone(), YES),
            (any(is_possible), OPEN),
            (format!("NOT {test}"), NO),
        ];
        let arms = arms.map(|(when, outcome)| (when, outcome.to_string()));
        Ok(self.define(&format!("{}_value", column.field.hint), case(arms, Some(&OPEN.to_string()))))
    }

    /// The outcome for a cell that may hold several values. `as_one` is its outcome as a single value.
    fn of_cell(&mut self, matcher: &Matcher, field: &Field, folded: &Folded, as_one: &str) -> String {
        let dialect = self.dialect;
        let text = &folded.text;
        let is_bracketed = self.define(&format!("{}_bracketed", field.hint), dialect.matches(text, BRACKETED));
        let values = self.values(field, folded, &is_bracketed);
        let as_list = self.of_values(matcher, field, &values);
        let is_whole = [self.is_among(text, &matcher.whole.words), self.fits(text, &matcher.whole.sure.sources)];
        let has_separator = dialect.finds(&folded.spaced, &format!("[{SEPARATORS}]"));
        let mut arms = vec![(any(is_whole), YES.to_string())];
        if matcher.operator == Operator::Contains {
            let is_wrapper = dialect.finds(text, r#"^\{ ?"[$]|"display_value""#);
            arms.push((format!("{} AND NOT {is_wrapper}", dialect.finds(text, r#"^\{["']"#)), as_one.to_owned()));
        }
        arms.extend([
            // Objects, lists of them, and JSON with escapes would need a parser.
            (dialect.finds(text, r#"^(\{["']|\[ ?\{|\[ ?"[^\n]*\\)"#), OPEN.to_string()),
            (format!("NOT {is_bracketed} AND {}", dialect.finds(text, r#"^\[ ?["'\[]"#)), OPEN.to_string()),
            (format!("NOT ({is_bracketed} OR {has_separator})"), as_one.to_owned()),
            (folded.is_doubtful.clone(), OPEN.to_string()),
        ]);
        if matcher.operator.orders() && matcher.each.typed.iter().any(|test| matches!(test, Test::Number(_))) {
            arms.push((format!("{} IS NOT NULL", self.number(field)), as_one.to_owned()));
        }
        if matcher.each.typed.is_empty() {
            let sentence = format!(r"\n([^\n ]+ ){{{}}}", WORDS_OF_A_SENTENCE - 1);
            let is_prose = if matcher.subject == FieldMeaning::Prose {
                "TRUE".to_owned()
            } else {
                dialect.finds(&values, &sentence)
            };
            let of_prose =
                format!("CASE WHEN {as_list} >= {PARTLY} THEN greatest({as_one}, {PARTLY}) ELSE {as_one} END");
            arms.push((format!("NOT {is_bracketed} AND {is_prose}"), of_prose));
        }
        arms.push((format!("{as_one} = {YES}"), format!("greatest({as_list}, {PARTLY})")));
        case(arms, Some(&as_list))
    }

    /// The cell's values, each between two line breaks of its own.
    fn values(&mut self, field: &Field, folded: &Folded, is_bracketed: &str) -> String {
        let dialect = self.dialect;
        let line = self.with_single_spaces(&dialect.replaced(&folded.spaced, r"[\n\r]", ","));
        let line = self.define(&format!("{}_line", field.hint), format!("trim({line})"));
        let inside = dialect.without(&line, r"^[\[{]|[\]}]$");
        let inside = format!("CASE WHEN {is_bracketed} THEN {inside} ELSE {line} END");
        let trimmed = dialect.without(&inside, &format!(r#"^[ "'{SEPARATORS}]+|[ "'{SEPARATORS}]+$"#));
        let apart = dialect.replaced(&trimmed, &format!(r#"[ "']*[{SEPARATORS}][ "'{SEPARATORS}]*"#), "\n\n");
        let line_break = dialect.literal("\n");
        self.define(&format!("{}_values", field.hint), format!("concat({line_break}, {apart}, {line_break})"))
    }

    /// Takes the values that match out of `values`, and looks at what is left. Only text is matched in a list.
    fn of_values(&mut self, matcher: &Matcher, field: &Field, values: &str) -> String {
        let dialect = self.dialect;
        let texts = &matcher.each.texts;
        let words: Vec<String> = texts.words.iter().map(|word| escaped(word)).collect();
        let unnamed = self.define(&format!("{}_unnamed", field.hint), self.without_values(values, &words));
        let rest = self.define(&format!("{}_rest", field.hint), self.without_values(&unnamed, &texts.sure.sources));
        let has_unreadable = dialect.finds(&unnamed, &format!(r"\n(?:{})\n", unreadable_words()));
        let is_possible = format!("{} <> {rest}", self.without_values(&rest, &texts.possible.sources));
        let arms = [
            (format!("length({values}) = 2"), OPEN),
            (format!("{rest} = '' AND NOT {has_unreadable}"), YES),
            (format!("{rest} <> {values}"), PARTLY),
            (any([has_unreadable, is_possible, dialect.contains(values, "\u{FFFD}")]), OPEN),
        ];
        let otherwise = if matcher.each.typed.is_empty() { NO } else { OPEN };
        let arms = arms.map(|(when, outcome)| (when, outcome.to_string()));
        self.define(&format!("{}_list", field.hint), case(arms, Some(&otherwise.to_string())))
    }

    fn without_values(&self, values: &str, patterns: &[String]) -> String {
        let mut rest = values.to_owned();
        for patterns in patterns.chunks(MOST_ALTERNATIVES) {
            rest = self.dialect.without(&rest, &format!(r"\n(?:{})\n", patterns.join("|")));
        }
        rest
    }

    fn fits(&self, text: &str, patterns: &[String]) -> String {
        any(patterns.chunks(MOST_ALTERNATIVES).map(|patterns| self.dialect.matches(text, &patterns.join("|"))))
    }

    fn is_among(&self, text: &str, words: &BTreeSet<String>) -> String {
        if words.is_empty() {
            return "FALSE".to_owned();
        }
        format!("{text} IN ({})", self.dialect.literals(words.iter().map(String::as_str)))
    }
}

fn letters_of(texts: &Texts) -> BTreeSet<char> {
    texts.words.iter().flat_map(|word| word.chars()).filter(|letter| !letter.is_ascii()).collect()
}

/// The words that stand for a blank, as a pattern.
fn missing_words() -> String {
    let words = Cell::ABSENT_WORDS.into_iter().filter(|word| !word.is_empty()).chain(["nan"]);
    words.map(escaped).collect::<Vec<_>>().join("|")
}

fn missing_values() -> String {
    format!("(?:{})?", missing_words())
}

fn unreadable_words() -> String {
    format!("{}|{ERROR_VALUE}|{}{ANY}*", missing_words(), escaped(Cell::UNREADABLE))
}

fn unreadable_values() -> String {
    format!("(?:{})?", unreadable_words())
}
