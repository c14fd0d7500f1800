//! Finds what makes a message need someone: a problem that its writer has, and a question or request for help.

use std::ops::Range;

use serde::Deserialize;

use super::evidence::{Field, Span};
use super::phrases::Phrases;
use super::tokens::{Tokens, ends_clause};
use super::voice;

/// The strength of one plain statement or question. Further cues each close that share of the gap to 1.
const PLAIN: f64 = 0.6;
/// The strength of a word that often means less, such as "issue".
const HINT: f64 = 0.2;
/// In words and marks. A longer text is likelier to have a cue by chance, so its cues count for less, down to half.
const SHORT_MESSAGE: f64 = 120.0;
const LEAST_SHARE: f64 = 0.5;
/// How much of a long question is quoted as evidence, in words.
const QUOTED_QUESTION: usize = 9;

/// The `needs` table of the model file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct NeedWords {
    problem: Vec<String>,
    problem_hint: Vec<String>,
    problem_when_denied: Vec<String>,
    solved: Vec<String>,
    request: Vec<String>,
    request_hint: Vec<String>,
    except: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Meaning {
    Problem(f64),
    ProblemWhenDenied,
    Solved,
    Request(f64),
    Except,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "NeedWords")]
pub(crate) struct NeedPhrases(Phrases<Meaning>);

#[derive(Debug, Default)]
pub(crate) struct Needs {
    pub problem: Need,
    pub question: Need,
    /// The writer says that the matter is over, and reports no problem after that.
    pub(crate) is_solved: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Need {
    /// From 0 to 1.
    pub strength: f64,
    /// It is stated outright, not only hinted at.
    pub is_plain: bool,
    /// Strongest first.
    pub spans: Vec<Span>,
}

struct Cue<'a> {
    strength: f64,
    span: Span,
    words: &'a [&'a str],
}

#[derive(Default)]
struct Cues<'a> {
    problems: Vec<Cue<'a>>,
    questions: Vec<Cue<'a>>,
    is_solved: bool,
}

impl From<NeedWords> for NeedPhrases {
    fn from(words: NeedWords) -> Self {
        let lists = [
            (&words.problem_when_denied, Meaning::ProblemWhenDenied),
            (&words.problem_hint, Meaning::Problem(HINT)),
            (&words.request_hint, Meaning::Request(HINT)),
            (&words.problem, Meaning::Problem(PLAIN)),
            (&words.request, Meaning::Request(PLAIN)),
            (&words.solved, Meaning::Solved),
            (&words.except, Meaning::Except),
        ];
        Self(lists.iter().flat_map(|(list, meaning)| list.iter().map(|phrase| (phrase.as_str(), *meaning))).collect())
    }
}

impl Default for NeedPhrases {
    fn default() -> Self {
        NeedWords::default().into()
    }
}

impl NeedPhrases {
    pub(crate) fn find(&self, texts: &[(Field, &Tokens)]) -> Needs {
        let length: usize = texts.iter().map(|(_, tokens)| tokens.words.len()).sum();
        let share = (SHORT_MESSAGE / length as f64).clamp(LEAST_SHARE, 1.0);
        let mut cues = Cues::default();
        for &(field, tokens) in texts {
            tokens.sentences().for_each(|sentence| self.read_sentence(field, tokens, sentence, &mut cues));
        }
        Needs {
            is_solved: cues.is_solved && cues.problems.is_empty(),
            problem: Need::of(cues.problems, share),
            question: Need::of(cues.questions, share),
        }
    }

    fn read_sentence<'a>(&self, field: Field, tokens: &'a Tokens, range: Range<usize>, cues: &mut Cues<'a>) {
        let sentence = &tokens.words[range.clone()];
        let cue = |strength: f64, words: Range<usize>| Cue {
            strength,
            span: Span { field, range: tokens.span(range.start + words.start..range.start + words.end) },
            words: &sentence[words],
        };
        let mark = sentence.iter().position(|word| *word == "?");
        let mut is_courtesy = false;
        let mut at = 0;
        while at < sentence.len() {
            let found = self.0.starting(&sentence[at..]).or_else(|| failure(&sentence[..at], &sentence[at..]));
            let is_word = |length| !tokens.is_in_identifier(range.start + at..range.start + at + length);
            let Some((&meaning, length)) =
                found.filter(|&(_, length)| names_exception(sentence[at]) || is_word(length))
            else {
                at += 1;
                continue;
            };
            let end = at + length;
            let denial = denial(&sentence[..at]);
            let is_own =
                || !is_supposed(&sentence[..at]) && !voice::is_readers(&sentence[..at]) && !is_mended(&sentence[..at]);
            match (meaning, denial) {
                (Meaning::Problem(strength), None) if is_own() => cues.problems.push(cue(strength, at..end)),
                (Meaning::ProblemWhenDenied | Meaning::Solved, Some(from)) if is_own() => {
                    cues.problems.push(cue(PLAIN, from..end))
                }
                (Meaning::Solved, None) if mark.is_none() && is_stated(&sentence[..at]) => {
                    *cues = Cues { is_solved: true, ..Cues::default() }
                }
                (Meaning::Request(strength), None) if !is_offered(&sentence[..at]) => {
                    cues.questions.push(cue(strength, at..end))
                }
                (Meaning::Except, _) => is_courtesy |= mark == Some(end),
                _ => {}
            }
            at = end;
        }
        let has_words = |mark: &usize| sentence[..*mark].iter().any(|word| word.starts_with(char::is_alphabetic));
        if let Some(mark) = mark.filter(|_| !is_courtesy).filter(has_words) {
            cues.questions.push(cue(PLAIN, mark.saturating_sub(QUOTED_QUESTION)..mark + 1));
        }
    }
}

impl Needs {
    /// How much it matters that nobody has answered: in full for a plain problem or question, however long the text.
    pub(crate) fn waiting_strength(&self) -> f64 {
        let strength = |need: &Need| if need.is_plain { 1.0 } else { need.strength };
        strength(&self.problem).max(strength(&self.question))
    }
}

impl Need {
    fn of(mut cues: Vec<Cue>, share: f64) -> Need {
        cues.sort_by(|left, right| right.strength.total_cmp(&left.strength));
        let mut said = foldhash::HashSet::default();
        cues.retain(|cue| said.insert(cue.words));
        Need {
            strength: share * (1.0 - cues.iter().map(|cue| 1.0 - cue.strength).product::<f64>()),
            is_plain: cues.first().is_some_and(|cue| cue.strength >= PLAIN),
            spans: cues.into_iter().map(|cue| cue.span).collect(),
        }
    }
}

/// Ways of saying that something fails which no list could hold: "keeps dropping", "will not sync", "returns 502".
fn failure(earlier: &[&str], rest: &[&str]) -> Option<(&'static Meaning, usize)> {
    let is_of_a_person = matches!(earlier, [] | [.., "i" | "we" | "you" | "he" | "she" | "they" | "who" | "have"]);
    let is_status = |word: &str| matches!(word, "401" | "403" | "404" | "500" | "502" | "503" | "504");
    let length = match rest {
        ["keeps" | "stopped" | "stops", verb, ..] if verb.ends_with("ing") && !is_of_a_person => 2,
        ["will" | "does", "not", "let" | "allow", "me" | "us", ..] => 4,
        ["refuses", "to", ..] if !is_of_a_person => 2,
        ["returns" | "returning" | "gives" | "get" | "gets" | "getting" | "got" | "http", "a" | "an", status, ..]
            if is_status(status) =>
        {
            3
        }
        ["returns" | "returning" | "gives" | "getting" | "http" | "status", status, ..] if is_status(status) => 2,
        [word, ..] if names_exception(word) => 1,
        _ => return None,
    };
    Some((&Meaning::Problem(PLAIN), length))
}

/// Such as `NullPointerException` or `KeyError`.
fn names_exception(word: &str) -> bool {
    ["exception", "error"].iter().any(|end| word.strip_suffix(end).is_some_and(|start| start.len() > 2))
}

/// "This release fixes a crash" is good news. "It has not fixed the crash" is not.
fn is_mended(earlier: &[&str]) -> bool {
    let clause = clause(earlier);
    let mends = clause.iter().rposition(|word| matches!(*word, "fixed" | "fixes" | "resolves" | "corrects"));
    mends.is_some_and(|verb| {
        is_stated(&clause[..verb]) && !clause[verb..].iter().any(|word| matches!(*word, "now" | "still"))
    })
}

/// Where the denial of the next word starts: "no errors", "does not seem to load", "no customer can log in".
fn denial(earlier: &[&str]) -> Option<usize> {
    let carries = |word: &str| {
        matches!(word, "a" | "an" | "any" | "the" | "be" | "been" | "being" | "have" | "had" | "having" | "to")
            || matches!(word, "seem" | "appear" | "able" | "even" | "yet" | "really" | "quite" | "longer" | "more")
            || matches!(word, "always" | "actually" | "fully" | "properly" | "further" | "other" | "such" | "is")
    };
    let nearest = earlier.iter().rposition(|word| !carries(word))?;
    match earlier[..=nearest] {
        [.., "not" | "no" | "never" | "without" | "nothing" | "zero" | "0"] => Some(nearest),
        [.., "nobody" | "nothing" | "none", "can" | "could" | "will"] => Some(nearest - 1),
        [.., "no", _, "can" | "could"] => Some(nearest - 2),
        _ => None,
    }
}

fn clause<'a>(earlier: &'a [&'a str]) -> &'a [&'a str] {
    earlier.rsplit(|word| ends_clause(word)).next().unwrap_or_default()
}

/// "If it fails, ring us" reports nothing, and nor does "to avoid errors". "If I save, it fails" does.
fn is_supposed(earlier: &[&str]) -> bool {
    let clause = clause(earlier);
    let supposes = |word: &&str| matches!(*word, "if" | "unless" | "case" | "avoid" | "prevent" | "otherwise");
    let condition = clause.iter().rposition(supposes).map(|start| &clause[start..]);
    matches!(clause, ["should", "you", ..])
        || condition.is_some_and(|words| !words.iter().any(|word| voice::is_writer(word)))
}

/// "Tell me when it is fixed" does not say that it is.
fn is_stated(earlier: &[&str]) -> bool {
    let is_open = |word: &&str| {
        matches!(*word, "if" | "when" | "once" | "until" | "hope" | "be" | "get" | "need" | "want" | "please" | "how")
            || matches!(*word, "said" | "says" | "told" | "thought" | "marked" | "whether" | "not" | "nobody")
    };
    !clause(earlier).iter().any(is_open)
}

/// "If you need help" offers it.
fn is_offered(earlier: &[&str]) -> bool {
    matches!(earlier, [.., "you"] | [.., "you", "have" | "need" | "still" | "ever" | "do"])
}
