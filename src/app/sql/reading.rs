//! Reads a column as cutline reads a cell. Everything goes by way of text, so a column's type does not matter.

use std::collections::BTreeSet;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Cell, DecimalMark, Kind};

use super::dialect::double;
use super::steps::{Steps, case};

/// No letter beyond this has two cases.
const LAST_CASED: char = '\u{1E943}';

/// A field's text without surrounding spaces. Never null: a missing value is empty.
#[derive(Clone)]
pub(crate) struct Field {
    pub hint: String,
    pub text: String,
}

impl Steps {
    /// Row by row, the first of `columns` that is not blank.
    pub(crate) fn field(&mut self, hint: &str, columns: &[String]) -> Field {
        let spaces = self.dialect.spaces();
        let trimmed = columns.iter().map(|column| self.dialect.without(column, &format!("^[{spaces}]+|[{spaces}]+$")));
        let choices: Vec<String> =
            trimmed.map(|text| if columns.len() > 1 { format!("nullif({text}, '')") } else { text }).collect();
        let text = if choices.is_empty() {
            self.dialect.to_text("''")
        } else {
            format!("coalesce({}, '')", choices.join(", "))
        };
        Field { hint: hint.to_owned(), text: self.define(hint, text) }
    }

    /// A field as a number. Null when it is missing, unreadable, NaN or infinite. The table's decimal mark settles a number such as `1,234`.
    pub(crate) fn number(&mut self, field: &Field) -> String {
        self.number_in(field, self.decimal)
    }

    /// A field as a number, with a decimal mark that need not be the table's.
    pub(crate) fn number_in(&mut self, Field { hint, text }: &Field, mark: Option<DecimalMark>) -> String {
        let dialect = self.dialect;
        let wide = "0123456789.,%+-".chars().filter_map(|c| Some((full_width(c)?, c)));
        let typeset =
            [('−', '-'), ('’', '\''), ('\u{A0}', ' '), ('\u{2009}', ' '), ('\u{202F}', ' '), ('\u{3000}', ' ')];
        let text = &self.define(&format!("{hint}_ascii"), self.translated(text, wide.chain(typeset)));
        let point = self.digits_arm(text, '.', ',');
        let comma = self.digits_arm(text, ',', '.');
        let mut arms = vec![(format!("length({text}) > 1000"), "NULL".to_owned())];
        if mark.is_none() {
            arms.push((dialect.matches(text, "[-+]?[1-9][0-9]{0,2}([ '][0-9]{3})*,[0-9]{3}( *%)?"), "NULL".to_owned()));
        }
        arms.extend(if mark == Some(DecimalMark::Comma) { [comma, point] } else { [point, comma] });
        let digits = self.define(&format!("{hint}_digits"), case(arms, None));
        let written = self.define(&format!("{hint}_written"), dialect.to_double(&digits));
        let arms = [(has_percent_sign(text), self.fraction_of_percent(&written))];
        self.define(&format!("{hint}_number"), case(arms, Some(&written)))
    }

    /// An arm of a CASE: whether `text` is a number with these marks, and its digits with a decimal point.
    fn digits_arm(&self, text: &str, decimal: char, grouping: char) -> (String, String) {
        let exponent = "([eE][-+]?0*[0-9]{1,4})?";
        let groups = format!("[1-9][0-9]{{0,2}}([{grouping} '][0-9]{{3}})+");
        let plain = format!("([0-9]+([{decimal}][0-9]*)?|[{decimal}][0-9]+){exponent}");
        let pattern = format!("[-+]?({plain}|{groups}([{decimal}][0-9]*{exponent})?)( *%)?");
        let marks = self.dialect.literals([&*format!("{decimal}{grouping} '%"), "."]);
        (self.dialect.matches(text, &pattern), format!("translate({text}, {marks})"))
    }

    /// A field as a confidence from 0 to 1, or null.
    pub(crate) fn confidence(&mut self, field: &Field, mapping: &Mapping) -> String {
        let mut number = self.number(field);
        if mapping.scale == Some(100) {
            let arms = [(has_percent_sign(&field.text), number.clone())];
            number = self.define("fraction", case(arms, Some(&self.fraction_of_percent(&number))));
        }
        self.define("confidence", format!("CASE WHEN {number} BETWEEN 0 AND 1 THEN {number} END"))
    }

    /// As [`Cell::fraction_of_percent`], so that 85.1% meets a bar of 0.851.
    pub(crate) fn fraction_of_percent(&self, percent: &str) -> String {
        let digits = self.dialect.round(&format!("{percent} * 1e10"));
        format!(
            "CASE WHEN abs({percent}) > 1e290 THEN {percent} / 100 \
             WHEN {digits} / 1e10 = {percent} THEN {digits} / 1e12 ELSE {percent} / 100 END"
        )
    }

    pub(crate) fn translated(&self, text: &str, pairs: impl IntoIterator<Item = (char, char)>) -> String {
        let (from, to): (String, String) = pairs.into_iter().unzip();
        if from.is_empty() {
            text.to_owned()
        } else {
            format!("translate({text}, {})", self.dialect.literals([&*from, &*to]))
        }
    }

    /// `text` with each capital that matters to `words` in lower case. An engine's own `lower` depends on its locale.
    pub(crate) fn lowered(&self, text: &str, words: &[&str]) -> String {
        let letters: BTreeSet<char> = words.iter().flat_map(|word| word.chars()).collect();
        // The Kelvin sign is the one capital outside ASCII whose lower case is inside it.
        let last = if letters.iter().all(char::is_ascii) { '\u{212A}' } else { LAST_CASED };
        let capitals = ('A'..=last).filter(|&c| is_capital_of(c, &letters));
        let (single, longer): (Vec<char>, _) = capitals.partition(|c| c.to_lowercase().len() == 1);
        let mut text = text.to_owned();
        for capital in longer {
            text = format!("replace({text}, '{capital}', '{}')", capital.to_lowercase());
        }
        self.translated(&text, single.into_iter().filter_map(|c| Some((c, c.to_lowercase().next()?))))
    }

    fn is_any_of(&self, field: &Field, words: &[&str]) -> String {
        format!("{} IN ({})", self.lowered(&field.text, words), self.dialect.literals(words.iter().copied()))
    }

    pub(crate) fn is_absent(&mut self, field: &Field) -> String {
        self.define(&format!("{}_absent", field.hint), self.is_any_of(field, &Cell::ABSENT_WORDS))
    }

    /// The form in which vocabularies are matched: lower case without spaces, hyphens, underscores or a final full
    /// stop, or the shortest form of a number that is among `words`. Null for a blank.
    pub(crate) fn word(&mut self, field: &Field, words: &[&str]) -> String {
        let letters = words.iter().flat_map(|word| word.chars()).flat_map(|c| [c, c.to_ascii_uppercase()]);
        let letters: BTreeSet<char> = letters.chain(['-', '_']).collect();
        let narrow = letters.into_iter().filter_map(|c| Some((full_width(c)?, c)));
        let narrow = self.translated(&self.dialect.without(&field.text, "[.]+$"), narrow);
        let squeezed = self.dialect.without(&narrow, &format!("[{}_-]", self.dialect.spaces()));
        let mut arms = vec![(format!("{} = ''", field.text), "NULL".to_owned())];
        let numbers = words.iter().filter_map(|word| Some((*word, Cell::Text(word).number().value()?)));
        let numbers: Vec<(&str, f64)> = numbers.collect();
        if !numbers.is_empty() {
            let number = self.number_in(field, None);
            arms.extend(
                numbers
                    .iter()
                    .map(|(word, value)| (format!("{number} = {}", double(*value)), self.dialect.literal(word))),
            );
            arms.push((format!("{number} IS NOT NULL"), "NULL".to_owned()));
            arms.push((self.dialect.matches(&field.text, "[0-9]+-"), field.text.clone()));
        }
        self.define(&format!("{}_word", field.hint), case(arms, Some(&self.lowered(&squeezed, words))))
    }

    pub(crate) fn flag(&mut self, field: &Field) -> String {
        let arms = [
            (self.is_any_of(field, &Cell::TRUE_WORDS), "TRUE".to_owned()),
            (self.is_any_of(field, &Cell::FALSE_WORDS), "FALSE".to_owned()),
        ];
        self.define(&format!("{}_flag", field.hint), case(arms, None))
    }

    /// Whether the field is missing or unreadable as this kind.
    pub(crate) fn lacks_value(&mut self, field: &Field, kind: Kind) -> String {
        match kind {
            Kind::Number => format!("{} IS NULL", self.number(field)),
            Kind::Flag => format!("{} IS NULL", self.flag(field)),
            Kind::Text => format!("{} = ''", field.text),
        }
    }
}

/// Whether `c` has a lower case, and that is made of `letters`.
fn is_capital_of(c: char, letters: &BTreeSet<char>) -> bool {
    c.to_lowercase().ne([c]) && c.to_lowercase().all(|lower| letters.contains(&lower))
}

/// The form of an ASCII character that East Asian keyboards give.
fn full_width(c: char) -> Option<char> {
    char::from_u32(u32::from(c) + 0xFEE0).filter(|_| c.is_ascii_graphic())
}

pub(crate) fn has_percent_sign(text: &str) -> String {
    format!("right({text}, 1) IN ('%', '％')")
}
