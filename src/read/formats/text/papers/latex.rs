//! Turns the LaTeX in a BibTeX value into plain text, so that a title matches the same title from another database.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

/// Each accent's command, with the accent as a combining mark.
#[rustfmt::skip]
const ACCENTS: [(&str, char); 13] = [
    ("`", '\u{300}'), ("'", '\u{301}'), ("^", '\u{302}'), ("~", '\u{303}'), ("=", '\u{304}'), ("u", '\u{306}'),
    (".", '\u{307}'), ("\"", '\u{308}'), ("r", '\u{30A}'), ("H", '\u{30B}'), ("v", '\u{30C}'), ("c", '\u{327}'),
    ("k", '\u{328}'),
];
/// Commands that stand for a letter or a sign.
#[rustfmt::skip]
const SIGNS: [(&str, &str); 20] = [
    ("ss", "ß"), ("o", "ø"), ("O", "Ø"), ("l", "ł"), ("L", "Ł"), ("aa", "å"), ("AA", "Å"), ("ae", "æ"), ("AE", "Æ"),
    ("oe", "œ"), ("OE", "Œ"), ("i", "ı"), ("textendash", "–"), ("textemdash", "—"), ("textless", "<"),
    ("textgreater", ">"), ("textquotesingle", "'"), ("textquoteright", "’"), ("textbackslash", "\\"), ("textbar", "|"),
];
/// Commands that only change how their text looks.
const STYLES: [&str; 12] = [
    "emph",
    "em",
    "it",
    "bf",
    "textit",
    "textbf",
    "textsc",
    "textrm",
    "texttt",
    "textsubscript",
    "textsuperscript",
    "url",
];

/// An accent with its letter, a named command, an escaped sign, or a brace.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let accent = r#"\\(?:(?<sign>[`'^~=."])\s*\{?|(?<letter>[urHvck])(?:\s+|\s*\{))\\?(?<base>[A-Za-z])"#;
    Regex::new(&format!(r"{accent}|\\(?<command>[A-Za-z]+) ?|\\(?<escaped>[&%$#_{{}}])|[{{}}]"))
        .expect("the pattern is a constant")
});

/// The text on one line, without braces. A command that is not known stays as it is.
pub(super) fn plain_text(latex: &str) -> String {
    let one_line = latex.split_whitespace().collect::<Vec<_>>().join(" ");
    if !one_line.contains(['\\', '{']) {
        return one_line;
    }
    MARKUP.replace_all(&one_line, meaning).nfc().collect()
}

fn meaning(markup: &Captures) -> String {
    if let Some(accent) = markup.name("sign").or(markup.name("letter")) {
        let marks = ACCENTS.iter().filter(|(command, _)| *command == accent.as_str()).map(|(_, mark)| *mark);
        return markup["base"].chars().chain(marks).collect();
    }
    let Some(command) = markup.name("command").map(|command| command.as_str()) else {
        return markup.name("escaped").map_or("", |sign| sign.as_str()).to_owned();
    };
    if STYLES.contains(&command) {
        return String::new();
    }
    SIGNS.iter().find(|(name, _)| *name == command).map_or(&markup[0], |(_, sign)| sign).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accents_escapes_and_braces_become_plain_text() {
        let latex = r#"{M}{\"u}ller, Garc\'{\i}a, \v{S}imon \& Gro{\ss}: 5\% of \emph{all}
            cost $3 in \alpha"#;
        assert_eq!(plain_text(latex), r"Müller, García, Šimon & Groß: 5% of all cost $3 in \alpha");
    }
}
