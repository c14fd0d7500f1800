//! Reads what a sentence is doing at a given word: asking, promising, recounting or waiving.
//!
//! "Send it by Friday", "I'll send it by Friday" and "no need to send it by Friday" differ only in this.

use super::tokens::ends_clause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    /// No cue either way, as in a subject line.
    Plain,
    /// Asks the reader for something.
    Request,
    /// Says what the reader stands to lose.
    Warning,
    /// Recalls what was promised to the sender.
    Owed,
    /// The sender's own undertaking, a forecast or a routine.
    Promise,
    Past,
    Thanks,
    /// Says that something is not needed, or must not happen.
    Waived,
}

/// A stance, and the index of the word that set it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cue {
    pub(crate) stance: Stance,
    pub at: usize,
}

/// The stance in force just before `sentence[end]`.
pub(crate) fn before(sentence: &[&str], end: usize) -> Cue {
    let mut current = Cue { stance: Stance::Plain, at: 0 };
    // A request governs its whole clause: "fix the page that did not load by Friday".
    let mut asking = false;
    for at in 0..end {
        let (earlier, rest) = sentence.split_at(at);
        let lapses = matches!(current.stance, Stance::Waived | Stance::Thanks);
        if matches!(rest[0], ";" | "but" | "however") || (lapses && (ends_clause(rest[0]) || rest[0] == "and")) {
            current = Cue { stance: Stance::Plain, at };
        }
        asking &= !ends_clause(rest[0]);
        let found = firm_cue(earlier, rest).or_else(|| if asking { None } else { loose_cue(earlier, rest) });
        let is_already_waived = current.stance == Stance::Waived && found == Some(Stance::Past);
        if let Some(stance) = found.filter(|_| !is_already_waived) {
            current = Cue { stance, at };
            asking = matches!(stance, Stance::Request | Stance::Owed);
        }
    }
    current
}

/// The stance towards the words from `start`. A phrase that opens its sentence takes it from what follows.
pub(crate) fn towards(sentence: &[&str], start: usize) -> Stance {
    match before(sentence, start).stance {
        Stance::Plain if start <= 1 => before(sentence, sentence.len()).stance,
        Stance::Plain if sentence[start..].iter().any(|word| matches!(*word, "please" | "pls")) => Stance::Request,
        stance => stance,
    }
}

/// Cues that hold wherever they stand.
fn firm_cue(earlier: &[&str], rest: &[&str]) -> Option<Stance> {
    Some(match rest {
        ["please" | "kindly", "note" | "find" | "allow" | "expect" | "be", ..] => return None,
        ["please" | "kindly", "do", "not", "forget", ..] | ["forget" | "unless", ..] => Stance::Request,
        ["please" | "kindly", "do", "not", ..] | ["need" | "must" | "should", "not", ..] => Stance::Waived,
        ["please" | "pls" | "plz" | "kindly", ..] => Stance::Request,
        ["should", "have", "been" | "arrived" | "had" | "received", ..] => Stance::Owed,
        ["promised" | "supposed" | "guaranteed", ..] if !is_first_person(earlier) => Stance::Owed,
        ["should", "arrive" | "receive" | "see" | "have", ..]
        | ["should", "be", "ready" | "back" | "there" | "with" | "up" | "over" | "live", ..] => Stance::Promise,
        ["should", ..] if is_first_person(earlier) => Stance::Promise,
        ["need" | "needs" | "needed" | "must" | "should" | "require" | "requires" | "required" | "requested", ..]
        | ["want" | "expect" | "expecting" | "hoping" | "ensure" | "remember" | "reminder" | "demand", ..]
        | ["have" | "has" | "got", "to", ..]
        | ["would", "like" | "love" | "appreciate", ..]
        | ["make" | "be", "sure", ..]
        | ["any", "chance", ..]
        | ["asked" | "told", "to", ..]
        | ["asked", "you" | "me" | "us", "to", ..]
        | ["is", "it", "possible", ..]
        | ["are" | "were", "you", "able", ..]
        | ["let", "me" | "us", "know", ..]
        | ["let", "us", ..] => request_unless_denied(earlier),
        ["can" | "could" | "would" | "will", "you" | "u" | "we" | "i" | "someone" | "somebody" | "anyone", ..]
        | ["if" | "whether", "you", "can" | "could", ..] => Stance::Request,
        ["if", condition @ ..] if condition.iter().take(5).any(|word| matches!(*word, "not" | "no")) => Stance::Request,
        ["will", outcome @ ..] if outcome.iter().take(4).any(|word| is_loss(word)) && outcome[0] != "not" => {
            Stance::Warning
        }
        // "Approve it so we can ship by Friday" is still a request.
        ["i" | "we", ..] if matches!(earlier, [.., "so"] | [.., "so", "that"]) => return None,
        ["i" | "we", "will" | "shall" | "can" | "aim" | "plan" | "hope" | "intend" | "promise", ..]
        | ["i" | "we", "expect", "to", ..]
        | ["i" | "we", "am" | "are", "going" | "aiming" | "planning" | "back" | "away" | "out", ..] => Stance::Promise,
        [verb, ..] if is_task(verb) && opens_clause(earlier) => Stance::Request,
        _ => return None,
    })
}

/// Cues that count only outside a request.
fn loose_cue(earlier: &[&str], rest: &[&str]) -> Option<Stance> {
    let is_passive = matches!(earlier, [.., "be" | "get" | "it" | "this"]);
    Some(match rest {
        ["not", "later", ..] => return None,
        ["not" | "never", ..] | ["no", "need" | "rush" | "hurry" | "pressure", ..] => Stance::Waived,
        ["thanks", "for", ..] | ["thank", "you", "for", ..] => Stance::Thanks,
        ["would", "be", ..] => Stance::Request,
        [
            "will" | "usually" | "normally" | "typically" | "always" | "every" | "estimated" | "eta" | "projected",
            ..,
        ]
        | ["expected", "to" | "delivery", ..]
        | ["arrives" | "arriving" | "ships", ..] => Stance::Promise,
        ["was" | "were" | "had" | "did" | "went" | "came" | "took" | "got" | "left" | "met" | "managed", ..] => {
            Stance::Past
        }
        ["has" | "have", "been" | "already", ..] => Stance::Past,
        ["finished" | "ended" | "arrived" | "happened" | "recovered" | "cleared" | "stopped", ..] if !is_passive => {
            Stance::Past
        }
        ["i" | "we" | "he" | "she" | "they" | "it", verb, ..] if is_past_tense(verb) => Stance::Past,
        _ => return None,
    })
}

/// "We need it" asks, and "we do not need it" waives.
fn request_unless_denied(earlier: &[&str]) -> Stance {
    if is_denied(earlier) { Stance::Waived } else { Stance::Request }
}

fn is_denied(earlier: &[&str]) -> bool {
    let clause =
        earlier.iter().rev().take_while(|word| !ends_clause(word) && !matches!(**word, "i" | "we" | "and" | "so"));
    // Only these may stand between: "not working need help" denies nothing.
    let mut nearest = clause.skip_while(|word| {
        matches!(**word, "really" | "actually" | "strictly" | "longer" | "is" | "be" | "action" | "reply" | "response")
    });
    nearest.next().is_some_and(|word| matches!(*word, "not" | "no" | "never" | "nothing" | "nobody"))
}

fn is_first_person(earlier: &[&str]) -> bool {
    matches!(earlier, [.., "i" | "we"])
}

fn opens_clause(earlier: &[&str]) -> bool {
    earlier.last().is_none_or(|word| ends_clause(word) || matches!(*word, "just" | "so" | "then" | "now"))
}

/// Whether these words go on to say what will be lost: "… will not be accepted".
pub(crate) fn threatens(later: &[&str]) -> bool {
    match later {
        ["will" | "can" | "may", "not", "be", "accepted" | "considered" | "processed" | "counted" | "paid", ..] => true,
        ["will" | "may", outcome @ ..] => outcome.iter().take(3).any(|word| is_loss(word)),
        _ => false,
    }
}

pub(crate) fn is_past_tense(word: &str) -> bool {
    (word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed"))
        || matches!(
            word,
            "sent" | "paid" | "made" | "wrote" | "said" | "saw" | "spoke" | "gave" | "bought" | "ran" | "broke"
        )
}

/// Verbs for the things that people ask of one another by mail.
pub(crate) fn is_task(word: &str) -> bool {
    matches!(word, "send" | "resend" | "reply" | "respond" | "answer" | "confirm" | "rsvp" | "call" | "ring" | "email")
        || matches!(word, "sign" | "approve" | "pay" | "submit" | "file" | "return" | "renew" | "upload" | "register")
        || matches!(word, "fix" | "resolve" | "restore" | "patch" | "rotate" | "revert" | "investigate" | "refund")
        || matches!(word, "review" | "check" | "finish" | "complete" | "deliver" | "ship" | "provide" | "prepare")
        || matches!(word, "get" | "give" | "tell" | "share" | "forward" | "update" | "verify" | "act" | "look" | "read")
        || matches!(
            word,
            "contact" | "cancel" | "stop" | "remove" | "reset" | "merge" | "deploy" | "sort" | "handle" | "fill"
        )
        || matches!(
            word,
            "advise" | "acknowledge" | "publish" | "transfer" | "settle" | "finalise" | "finalize" | "turn"
        )
}

fn is_loss(word: &str) -> bool {
    matches!(word, "suspend" | "suspended" | "cancel" | "cancelled" | "canceled" | "terminate" | "terminated")
        || matches!(word, "deleted" | "disabled" | "deactivated" | "disconnected" | "locked" | "revoked")
        || matches!(word, "expire" | "lapse" | "lose" | "escalate" | "rejected" | "forfeited" | "removed")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::tokens::Text;

    #[test]
    fn the_last_cue_decides_but_a_request_governs_its_clause() {
        for (sentence, expected) in [
            ("Send the form", Stance::Request),
            ("I'll send the form", Stance::Promise),
            ("I'll need the form", Stance::Request),
            ("We posted the form", Stance::Past),
            ("You don't need to send the form", Stance::Waived),
            ("Please resend the form that did not arrive", Stance::Request),
            ("Your account will be suspended", Stance::Warning),
            ("The form", Stance::Plain),
        ] {
            let text = Text::new(sentence);
            let words = text.tokens().words;
            assert_eq!(before(&words, words.len() - 1).stance, expected, "{sentence}");
        }
    }
}
