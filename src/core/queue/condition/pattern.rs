//! Text and wildcards, as regular expressions over folded text that cutline and every SQL engine read alike.
//!
//! A value has a sure meaning, and may have possible meanings: `dc-01` is possibly `dc-01.corp.example`. A cell that
//! meets only a possible meaning is left open, so that it neither closes nor slips past a never-close exception.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::fold::{fold, fold_inside};
use super::list::SEPARATORS;
use super::number::{has_leading_zero, is_digits};
use super::subject::FieldMeaning;
use super::{Literal, Operator, Quoting};

/// Any one character. Folded text has no line break, so SQL can put a line break between the values of a list and use
/// the same patterns.
pub const ANY: &str = r"[^\n]";
/// [`ANY`] inside a mail address, so that a wildcard cannot run from a display name into the address after it.
const ANY_IN_ADDRESS: &str = r"[^\n<>]";
/// The comment that may follow a mail address, as in `ada@corp.example (Ada)`.
const COMMENT: &str = r"\([^\n()]*\)";
/// A spreadsheet shows a number of this many digits with an exponent, and saves it so.
const DIGITS_OF_AN_ID: usize = 12;
/// A spreadsheet turns the digits after these into zeros.
const DIGITS_THAT_A_SPREADSHEET_KEEPS: usize = 15;
/// Room for a list of some ten thousand names.
const LARGEST_REGEX: usize = 256 << 20;

static SIZE: LazyLock<Regex> = LazyLock::new(|| constant("^([0-9.]+) ?([kmgt]i?b)$"));
static MONTH: LazyLock<Regex> = LazyLock::new(|| constant("^(19|20)[0-9]{2}-(0[1-9]|1[0-2])$"));
static SERIES: LazyLock<Regex> = LazyLock::new(|| constant(r"^v?([0-9.]+)[.][x*]$"));
static DOMAIN_NAME: LazyLock<Regex> = LazyLock::new(|| constant("^[-a-z0-9_*?]+([.][-a-z0-9_*?]+)*[.][a-z]+[.]?$"));

fn constant(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// The text values of one comparison.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// Cells that match as they are, even where they would otherwise count as missing.
    pub words: BTreeSet<String>,
    pub sure: Patterns,
    pub possible: Patterns,
    /// Patterns of hosts or accounts, which may stand in a cell with or without their domain.
    names: Vec<String>,
    /// Patterns of mail addresses, which may stand in a cell with a display name.
    mail_addresses: Vec<String>,
}

/// Alternatives, of which one must fit the whole text.
#[derive(Clone, Debug, Default)]
pub struct Patterns {
    pub sources: Vec<String>,
    regex: Option<Regex>,
}

impl Patterns {
    fn compile(&mut self) -> Result<(), String> {
        if !self.sources.is_empty() {
            let regex =
                RegexBuilder::new(&format!("^(?:{})$", self.sources.join("|"))).size_limit(LARGEST_REGEX).build();
            self.regex = Some(regex.map_err(|_| "the list is too long; write it as several exceptions")?);
        }
        Ok(())
    }

    fn fit(&self, text: &str) -> bool {
        self.regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

impl Texts {
    /// `None` when the folded `text` meets only a possible meaning.
    pub fn judge(&self, text: &str) -> Option<bool> {
        if self.sure.fit(text) { Some(true) } else { (!self.possible.fit(text)).then_some(false) }
    }

    /// Adds one written value, with its sure and its possible meanings.
    pub fn add(&mut self, literal: &Literal, operator: Operator, subject: FieldMeaning) {
        let text = fold(&literal.written);
        if operator == Operator::Contains {
            // A space at either end of the part is there to mark the end of a word.
            self.add_part(&fold_inside(&literal.written), literal.quoting);
        } else if literal.quoting != Quoting::Exactly {
            self.add_whole(&text, literal.quoting, subject);
            self.add_listed(&literal.written);
        }
        self.words.insert(text.into_owned());
    }

    /// Compiles the patterns. Call this after the last [`Texts::add`].
    pub(crate) fn compile(&mut self, subject: FieldMeaning) -> Result<(), String> {
        // The names share one pattern, since a wildcard for each would make a long list slow.
        for names in std::mem::take(&mut self.names).chunks(200) {
            let names = names.join("|");
            self.possible.sources.push(match subject {
                FieldMeaning::Account => format!(r"(?:{ANY}*\\)?(?:{names})(?:@{ANY}*)?"),
                _ => format!(r"(?:{ANY}*[ \\])?(?:{names})(?:[.$: ]{ANY}*)?"),
            });
        }
        for addresses in std::mem::take(&mut self.mail_addresses).chunks(200) {
            self.add_mailboxes(&addresses.join("|"));
        }
        self.sure.compile()?;
        self.possible.compile()
    }

    /// Adds `Ada <ADDRESS>` and `ADDRESS (Ada)`. A sender chooses the display name, so an address in it does not count.
    fn add_mailboxes(&mut self, addresses: &str) {
        let separators: String = SEPARATORS.iter().filter(|mark| !mark.is_whitespace()).collect();
        let display_name = format!(r#"(?:"[^\n"]*" ?|[^\n<>{separators}]*)"#);
        let in_brackets = format!("< ?(?:{addresses}) ?>(?: ?{COMMENT})?");
        self.sure.sources.push(format!("{display_name}{in_brackets}"));
        self.sure.sources.push(format!("(?:{addresses}) {COMMENT}"));
        self.possible.sources.push(format!("{ANY}*{in_brackets}"));
    }

    /// [`Texts::compile`], for a caller that has no use for possible meanings.
    pub(crate) fn compile_sure(&mut self) -> Result<(), String> {
        self.possible = Patterns::default();
        self.sure.compile()
    }

    /// Adds a value of `contains`.
    fn add_part(&mut self, text: &str, quoting: Quoting) {
        let (sure, possible) = wildcards(text, quoting);
        self.sure.sources.push(format!("{ANY}*{sure}{ANY}*"));
        if let Some(possible) = possible {
            self.possible.sources.push(format!("{ANY}*{possible}{ANY}*"));
        }
    }

    /// Adds a value of `==`, with the other spellings that its kind has.
    fn add_whole(&mut self, text: &str, quoting: Quoting, subject: FieldMeaning) {
        if is_digits(text.strip_prefix('-').unwrap_or(text)) {
            return self.add_digits(text);
        }
        if text.parse::<std::net::Ipv4Addr>().is_ok() {
            return self.add_address(text);
        }
        if let Some(series) = SERIES.captures(text).filter(|_| subject == FieldMeaning::Version) {
            return self.sure.sources.push(format!("v?{}(?:[.]{ANY}*)?", escaped(&series[1])));
        }
        // The last dot of a full domain name is optional.
        let is_domain_name = DOMAIN_NAME.is_match(text);
        let text = if is_domain_name { text.trim_end_matches('.') } else { text };
        let (sure, possible) = wildcards(text, quoting);
        if is_domain_name {
            self.sure.sources.push(format!("{sure}[.]?"));
        } else if sure != escaped(text) {
            self.sure.sources.push(sure.clone());
        }
        self.possible.sources.extend(possible);
        if text.contains('@') && !text.contains([' ', '<', '>']) {
            self.mail_addresses.push(sure.replace(ANY, ANY_IN_ADDRESS));
        }
        if matches!(subject, FieldMeaning::Host | FieldMeaning::Account) {
            self.names.push(sure);
            self.possible.sources.extend(without_domain(text, subject).map(escaped));
        }
        if let Some(size) = SIZE.captures(text) {
            self.sure.sources.push(format!("{} ?{}", escaped(&size[1]), &size[2]));
            // A bare number does not say what its unit is.
            self.possible.sources.push("[0-9.]+".to_owned());
        }
        if MONTH.is_match(text) {
            self.possible.sources.push(format!("{}-{ANY}*", escaped(text)));
        }
    }

    /// Whoever quotes `"a, b"` may mean a list of two.
    fn add_listed(&mut self, written: &str) {
        if written.contains(SEPARATORS) {
            let parts = written.split(SEPARATORS).map(fold).filter(|part| !part.is_empty());
            self.possible.sources.extend(parts.map(|part| wildcards(&part, Quoting::Straight).0));
        }
    }

    /// A code or an id keeps every digit. What a spreadsheet may have made of it is left open.
    fn add_digits(&mut self, text: &str) {
        self.sure.sources.push(format!("{text}[.]0+"));
        let digits = text.trim_start_matches(['-', '0']);
        let sign = if text.starts_with('-') { "-" } else { "" };
        let grouped: Vec<String> = digits.chars().map(String::from).collect();
        self.possible.sources.push(format!("{sign}0*{}(?:[.]0+)?", grouped.join("[,.' ]?")));
        if digits.len() >= DIGITS_OF_AN_ID {
            self.possible.sources.push(format!("{sign}[0-9](?:[.,][0-9]+)?e[+]?0?{}", digits.len() - 1));
        }
        if digits.len() > DIGITS_THAT_A_SPREADSHEET_KEEPS {
            // The last digit that is kept may have been rounded.
            let kept = &digits[..DIGITS_THAT_A_SPREADSHEET_KEEPS - 1];
            let lost = "0".repeat(digits.len() - DIGITS_THAT_A_SPREADSHEET_KEEPS);
            self.possible.sources.push(format!("{sign}{kept}[0-9]{lost}"));
        }
    }

    /// An IPv4 address may have a port or its IPv6 prefix, and is possibly padded with zeros.
    fn add_address(&mut self, text: &str) {
        self.sure.sources.push(format!("(?:::ffff:)?{}(?::[0-9]+|/32)?", escaped(text)));
        let padded = text.replace('.', "[.]0*");
        self.names.push(format!("0*{padded}(?:/[0-9]+)?"));
    }
}

/// Whether a bare number is a code or an id, whose digits matter more than its size.
pub(crate) fn is_code(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    is_digits(digits) && (has_leading_zero(digits) || digits.len() >= DIGITS_OF_AN_ID)
}

/// Whether folded text names a series of versions, as `1.2.x` does.
pub(crate) fn is_series(text: &str) -> bool {
    SERIES.is_match(text)
}

pub fn has_wildcard(literal: &Literal) -> bool {
    literal.quoting != Quoting::Exactly && literal.written.contains(['*', '?'])
}

/// The short form of a host's or an account's full name.
fn without_domain(text: &str, subject: FieldMeaning) -> Option<&str> {
    let short = match subject {
        FieldMeaning::Account => {
            text.rsplit_once('\\').map(|(_, name)| name).or(text.split_once('@').map(|(name, _)| name))
        }
        _ => text.split_once('.').map(|(name, _)| name),
    };
    short.filter(|name| name.starts_with(char::is_alphabetic))
}

/// The sure pattern of a value, and a wider pattern where the value has a second meaning.
///
/// In quotes a question mark is more often punctuation than a wildcard. And `dc.*` may be a regular expression.
fn wildcards(text: &str, quoting: Quoting) -> (String, Option<String>) {
    if quoting == Quoting::Exactly {
        return (escaped(text), None);
    }
    let mut sure = String::new();
    let mut wider = String::new();
    for (place, letter) in text.char_indices() {
        let own = match letter {
            '*' => format!("{ANY}*"),
            '?' if quoting == Quoting::Bare => ANY.to_owned(),
            _ => escaped(letter.encode_utf8(&mut [0; 4])),
        };
        let starts_regex_star = text[place..].starts_with(".*") && text[..place].ends_with(char::is_alphabetic);
        wider.push_str(if starts_regex_star {
            ""
        } else if letter == '?' {
            ANY
        } else {
            &own
        });
        sure.push_str(&own);
    }
    let possible = (wider != sure).then_some(wider);
    (sure, possible)
}

/// Only what every engine takes as special is escaped, since they differ on other escapes.
pub fn escaped(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for letter in text.chars() {
        if r"\.+*?()|[]{}^$".contains(letter) {
            pattern.push('\\');
        }
        pattern.push(letter);
    }
    pattern
}
