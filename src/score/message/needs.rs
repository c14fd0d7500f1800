//! Finds what makes a message need someone: a problem that its writer has, and a question or request for help.
//! Fainter words show that a matter is open at all.

use std::ops::Range;

use serde::Deserialize;

use super::evidence::{Field, Span};
use super::openings::Opening;
use super::phrases::Phrases;
use super::tokens::{ENDINGS_OF_EXCEPTIONS, Tokens, ends_clause, ends_sentence};
use super::voice;

/// The strength of one plain statement or question. Further cues each close that share of the gap to 1.
const PLAIN: f64 = 0.6;
/// The strength of a word that often means less, such as "issue".
const HINT: f64 = 0.2;
/// The strength of a word that only shows something to be unsettled, such as "but" or "should".
const FAINT: f64 = 0.15;
/// A length in words and marks. A longer text is likelier to have a cue by chance, so its cues count for less, down to
/// half.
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
    asking_for_details: Vec<String>,
    unsettled: Vec<String>,
    settled: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Meaning {
    Problem(f64),
    /// A word such as "working", which shows a problem only after a denial.
    ProblemWhenDenied,
    Solved,
    Request(f64),
    Except,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "NeedWords")]
pub(crate) struct NeedPhrases {
    needs: Phrases<Meaning>,
    asking_for_details: Phrases<()>,
    /// Whether each phrase leaves something unsettled.
    unsettled: Phrases<bool>,
}

/// What one message needs of its reader.
#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    pub problem: Need,
    pub question: Need,
    pub unsettled: Need,
    /// The writer says that the matter is over, and reports no problem after that.
    pub(crate) is_solved: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Need {
    /// From 0 to 1.
    pub strength: f64,
    /// The need is stated outright, not only hinted at.
    pub is_plain: bool,
    /// The evidence, strongest first.
    pub spans: Vec<Span>,
}

/// A phrase that shows a need. Its words are kept so that a repeated phrase counts once.
struct Cue<'a> {
    strength: f64,
    span: Span,
    words: &'a [&'a str],
}

#[derive(Default)]
struct Cues<'a> {
    problems: Vec<Cue<'a>>,
    questions: Vec<Cue<'a>>,
    unsettled: Vec<Cue<'a>>,
    is_solved: bool,
}

/// A sentence of the subject or the body, by its place among the words of that text.
struct Sentence<'a> {
    field: Field,
    tokens: &'a Tokens<'a>,
    range: Range<usize>,
}

impl<'a> Sentence<'a> {
    fn words(&self) -> &'a [&'a str] {
        &self.tokens.words[self.range.clone()]
    }

    fn openings(&self) -> &'a [Opening] {
        &self.tokens.openings[self.range.clone()]
    }

    /// The place in the whole text of a run of the sentence's words.
    fn in_text(&self, words: &Range<usize>) -> Range<usize> {
        self.range.start + words.start..self.range.start + words.end
    }

    fn is_in_identifier(&self, words: Range<usize>) -> bool {
        self.tokens.is_in_identifier(self.in_text(&words))
    }

    fn cue(&self, strength: f64, words: Range<usize>) -> Cue<'a> {
        let span = Span { field: self.field, range: self.tokens.span(self.in_text(&words)) };
        Cue { strength, span, words: &self.words()[words] }
    }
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
        let mut needs = Phrases::from_lists(&lists);
        for word in FAILURE_OPENINGS.split_whitespace() {
            needs.openings.add(&[word]);
        }
        NeedPhrases {
            needs,
            asking_for_details: Phrases::from_lists(&[(&words.asking_for_details, ())]),
            unsettled: Phrases::from_lists(&[(&words.unsettled, true), (&words.settled, false)]),
        }
    }
}

impl Default for NeedPhrases {
    fn default() -> Self {
        NeedWords::default().into()
    }
}

impl NeedPhrases {
    pub(crate) fn find(&self, texts: &[(Field, &Tokens)]) -> Needs {
        self.find_as(false, texts)
    }

    /// What the message needs if its writer is helping someone else. `None` when that would change nothing.
    pub(crate) fn find_as_helper(&self, texts: &[(Field, &Tokens)]) -> Option<Needs> {
        let mut sentences = texts.iter().flat_map(|(_, tokens)| tokens.sentences().map(|range| &tokens.words[range]));
        sentences.any(|words| self.asks_for_details(words)).then(|| self.find_as(true, texts))
    }

    /// "What does the log say?" asks about the reader's matter. "Where are my logs?" does not.
    fn asks_for_details(&self, words: &[&str]) -> bool {
        let asks = question_mark(words).is_some() || matches!(words, ["please", ..] | ["can" | "could", "you", ..]);
        asks && !words.iter().any(|word| matches!(*word, "i" | "my" | "we" | "our"))
            && (0..words.len()).any(|at| self.asking_for_details.starting(&words[at..]).is_some())
    }

    fn find_as(&self, is_helper: bool, texts: &[(Field, &Tokens)]) -> Needs {
        let length: usize = texts.iter().map(|(_, tokens)| tokens.words.len()).sum();
        let share = (SHORT_MESSAGE / length as f64).clamp(LEAST_SHARE, 1.0);
        let mut cues = Cues::default();
        for &(field, tokens) in texts {
            for range in tokens.sentences() {
                let sentence = Sentence { field, tokens, range };
                self.read_faint_words(&sentence, &mut cues);
                if !(is_helper && self.asks_for_details(sentence.words())) {
                    self.read_sentence(&sentence, &mut cues);
                }
            }
        }
        let is_solved = cues.is_solved && cues.problems.is_empty();
        let problem = Need::of(cues.problems, share);
        let question = Need::of(cues.questions, share);
        // Faint words add nothing to a need that is stated outright.
        let unsettled =
            if problem.is_plain || question.is_plain { Need::default() } else { Need::of(cues.unsettled, share) };
        Needs { problem, question, unsettled, is_solved }
    }

    fn read_faint_words<'a>(&self, sentence: &Sentence<'a>, cues: &mut Cues<'a>) {
        let words = sentence.words();
        let mut at = 0;
        while let Some(next) = self.unsettled.openings.next_in(sentence.openings(), at) {
            at = next;
            let (&is_unsettled, length) = self.unsettled.starting(&words[at..]).unwrap_or((&false, 1));
            if is_unsettled && !sentence.is_in_identifier(at..at + length) {
                cues.unsettled.push(sentence.cue(FAINT, at..at + length));
            }
            at += length;
        }
    }

    /// Adds a sentence's cues. A sentence that says the matter is solved clears the cues before it.
    fn read_sentence<'a>(&self, sentence: &Sentence<'a>, cues: &mut Cues<'a>) {
        let words = sentence.words();
        let mark = question_mark(words);
        let mut is_courtesy = false;
        let mut at = 0;
        let openings = sentence.openings();
        loop {
            let next = match sentence.tokens.may_name_an_exception {
                true => (at..words.len())
                    .find(|&at| self.needs.openings.may_have(openings[at]) || names_exception(words[at])),
                false => self.needs.openings.next_in(openings, at),
            };
            let Some(next) = next else { break };
            at = next;
            let (earlier, rest) = words.split_at(at);
            let found = self.needs.starting(rest).or_else(|| failure(earlier, rest));
            let found =
                found.filter(|&(_, length)| names_exception(rest[0]) || !sentence.is_in_identifier(at..at + length));
            let Some((&meaning, length)) = found else {
                at += 1;
                continue;
            };
            let end = at + length;
            match (meaning, denial(earlier)) {
                (Meaning::Problem(strength), None) if is_own(earlier) => {
                    cues.problems.push(sentence.cue(strength, at..end))
                }
                (Meaning::ProblemWhenDenied | Meaning::Solved, Some(from)) if is_own(earlier) => {
                    cues.problems.push(sentence.cue(PLAIN, from..end))
                }
                (Meaning::Solved, None) if mark.is_none() && is_stated(earlier) => {
                    *cues = Cues { is_solved: true, ..Cues::default() }
                }
                (Meaning::Request(strength), None) if !is_offered(earlier) => {
                    cues.questions.push(sentence.cue(strength, at..end))
                }
                (Meaning::Except, _) => is_courtesy |= mark == Some(end),
                _ => {}
            }
            at = end;
        }
        if let Some(mark) = mark
            && !is_courtesy
            && words[..mark].iter().any(|word| word.starts_with(char::is_alphabetic))
        {
            cues.questions.push(sentence.cue(PLAIN, mark.saturating_sub(QUOTED_QUESTION)..mark + 1));
        }
    }
}

impl Needs {
    /// How much it matters that nobody has answered: in full for a plain problem or question, however long the text.
    pub(crate) fn waiting_strength(&self) -> f64 {
        self.problem.waiting_strength().max(self.question.waiting_strength())
    }
}

impl Need {
    fn waiting_strength(&self) -> f64 {
        if self.is_plain { 1.0 } else { self.strength }
    }

    /// Combines the cues as independent chances, and scales the result by `share` for a long text.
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

/// The words at which [`failure`] is asked, beside the name of an exception.
const FAILURE_OPENINGS: &str =
    "keeps stopped stops will does refuses returns returning gives get gets getting got http status";

/// Ways of saying that something fails which no list could hold: "keeps dropping", "will not sync", "returns 502".
fn failure(earlier: &[&str], rest: &[&str]) -> Option<(&'static Meaning, usize)> {
    let is_of_a_person = matches!(earlier, [] | [.., "i" | "we" | "you" | "he" | "she" | "they" | "who" | "have"]);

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

/// The place of a sentence's first question mark. A mark ends its sentence, so only the closing marks are looked at.
fn question_mark(sentence: &[&str]) -> Option<usize> {
    let closing = sentence.iter().rposition(|word| !ends_sentence(word)).map_or(0, |last| last + 1);
    sentence[closing..].iter().position(|word| *word == "?").map(|place| closing + place)
}

/// The HTTP statuses that people report as a failure.
fn is_status(word: &str) -> bool {
    matches!(word, "401" | "403" | "404" | "500" | "502" | "503" | "504")
}

/// Whether the problem named after `earlier` is one that the writer has now.
fn is_own(earlier: &[&str]) -> bool {
    !is_supposed(earlier) && !voice::is_readers(earlier) && !is_mended(earlier)
}

/// Such as `NullPointerException` or `KeyError`.
#[inline]
fn names_exception(word: &str) -> bool {
    ENDINGS_OF_EXCEPTIONS.iter().any(|ending| word.strip_suffix(ending.text).is_some_and(|name| name.len() > 2))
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
    let nearest = earlier.iter().rposition(|word| !carries_denial(word))?;
    match earlier[..=nearest] {
        [.., "not" | "no" | "never" | "without" | "nothing" | "zero" | "0"] => Some(nearest),
        [.., "nobody" | "nothing" | "none", "can" | "could" | "will"] => Some(nearest - 1),
        [.., "no", _, "can" | "could"] => Some(nearest - 2),
        _ => None,
    }
}

/// Words that may stand between a denial and what it denies.
fn carries_denial(word: &str) -> bool {
    matches!(word, "a" | "an" | "any" | "the" | "be" | "been" | "being" | "have" | "had" | "having" | "to")
        || matches!(word, "seem" | "appear" | "able" | "even" | "yet" | "really" | "quite" | "longer" | "more")
        || matches!(word, "always" | "actually" | "fully" | "properly" | "further" | "other" | "such" | "is")
}

/// The last clause of `earlier`.
fn clause<'a>(earlier: &'a [&'a str]) -> &'a [&'a str] {
    earlier.rsplit(|word| ends_clause(word)).next().unwrap_or_default()
}

/// "If it fails, ring us" reports nothing, and nor does "to avoid errors". "If I save, it fails" does.
fn is_supposed(earlier: &[&str]) -> bool {
    let clause = clause(earlier);
    let start =
        clause.iter().rposition(|word| matches!(*word, "if" | "unless" | "case" | "avoid" | "prevent" | "otherwise"));
    let condition = start.map(|start| &clause[start..]);
    matches!(clause, ["should", "you", ..])
        || condition.is_some_and(|words| !words.iter().any(|word| voice::is_writer(word)))
}

/// "Tell me when it is fixed" does not say that it is.
fn is_stated(earlier: &[&str]) -> bool {
    !clause(earlier).iter().any(|word| {
        matches!(*word, "if" | "when" | "once" | "until" | "hope" | "be" | "get" | "need" | "want" | "please" | "how")
            || matches!(*word, "said" | "says" | "told" | "thought" | "marked" | "whether" | "not" | "nobody")
    })
}

/// "If you need help" offers it.
fn is_offered(earlier: &[&str]) -> bool {
    matches!(earlier, [.., "you"] | [.., "you", "have" | "need" | "still" | "ever" | "do"])
}
