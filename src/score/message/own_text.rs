//! Tells what the sender wrote for this message from quoted replies, signatures and footers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartKind {
    /// The only kind that is evidence.
    Own,
    Quote,
    Signature,
    Footer,
}

/// A run of whole lines of a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub kind: PartKind,
    pub range: Range<usize>,
}

/// The most lines that a signature has, counted from the sender's name.
const LONGEST_SIGNATURE: usize = 8;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

/// The line that introduces a quoted reply, such as "On 3 Aug, Ops wrote:".
static ATTRIBUTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(On|Am|Le|El|Op|Il|Em) .*\d.*(wrote|schrieb.*|écrit|escribió|schreef.*|scritto|escreveu)\s?:$|@.* (wrote|writes):$",
    )
});
static QUOTE_RULE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(-{2,} ?(original message|forwarded (message|by)|ursprüngliche nachricht)|begin forwarded message)")
});
static QUOTED_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\*?(Sent|Date|To|Cc|Subject|Gesendet|An|Betreff):"));
/// The line that a phone or a mail program adds, such as "Sent from my phone".
static DEVICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(sent (from my|from outlook|from mail for|via|with) |get outlook for )[^.!?]{0,40}\.?$")
});
static SIGN_OFF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)^( ((best|kind|kindest|warm|warmest|with|thanks\ (and|&))\ )?(regards|wishes) | (many\ )?thanks(\ again)?
        | thank\ you | cheers | best | all\ the\ best | (yours\ )?(sincerely|faithfully|truly) | br | thx )[,.!]?$",
    )
});
static POSTSCRIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^p\.? ?(p\.? ?)?s[.: ]"));
static FOOTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) ^(to\ )?unsubscribe($|[\ ,:.]) | here\ to\ unsubscribe | unsubscribe\ (here|at\ any) | [|·]\ unsubscribe
        | ^you('re|\ are|\ have)?\ receiv(ed|ing)\ this | (manage|update)\ your\ (email\ |notification\ )?preferences
        | intended\ (recipient|solely|only\ for) | received\ this\ (e-?mail|message|communication)\ (in\ error|by\ mistake)
        | ^(confidentiality\ notice|disclaimer:) | ^this\ (e-?mail|message)\ (and\ any|is\ confidential|may\ contain)
        | ^[a-z0-9-]+\ mailing\ list($|\ --) | /listinfo/",
    )
});

/// Splits a body into parts that cover it exactly, in order. A line with only the `sender`'s name starts a signature.
pub(crate) fn parts(body: &str, sender: &str) -> Vec<Part> {
    let raw_lines: Vec<&str> = body.split_inclusive('\n').collect();
    let lines: Vec<&str> = raw_lines.iter().map(|line| line.trim()).collect();
    let mut kinds = vec![PartKind::Own; lines.len()];
    mark_quotes(&lines, &mut kinds);
    mark_footers(&lines, &mut kinds);
    mark_signatures(&lines, sender, &mut kinds);

    let mut parts: Vec<Part> = Vec::new();
    let mut start = 0;
    for (line, kind) in raw_lines.iter().zip(kinds) {
        let end = start + line.len();
        match parts.last_mut() {
            Some(last) if last.kind == kind => last.range.end = end,
            _ => parts.push(Part { kind, range: start..end }),
        }
        start = end;
    }
    parts
}

/// Whether a subject was taken over from the message that this one answers or forwards.
pub(crate) fn is_inherited(subject: &str) -> bool {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^\s*(\[[^\]]*\]\s*)*(re|fwd?|aw|wg|sv|automatic reply|auto(-?reply)?|out of office)(\[\d+\])?\s*:",
        )
    });
    PREFIX.is_match(subject)
}

/// Whether the subject is that of a reply. A forward passes a matter on, and may well ask about it.
pub(crate) fn is_reply(subject: &str) -> bool {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\s*(\[[^\]]*\]\s*)*(re|aw|sv)(\[\d+\])?\s*:"));
    PREFIX.is_match(subject)
}

/// An absence notice repeats a subject that its sender has not even read.
pub(crate) fn is_automatic_reply(subject: &str) -> bool {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\s*(auto|out of office)[a-z -]*:"));
    PREFIX.is_match(subject)
}

fn mark_quotes(lines: &[&str], kinds: &mut [PartKind]) {
    for (at, line) in lines.iter().enumerate() {
        if line.starts_with('>') {
            kinds[at] = PartKind::Quote;
        } else if QUOTE_RULE.is_match(line) || starts_quoted_headers(&lines[at..]) {
            return kinds[at..].fill(PartKind::Quote);
        } else if let Some(start) = attribution_ending_at(lines, at) {
            // Where the quote is marked line by line, answers may follow it or sit inside it.
            let next = lines[at + 1..].iter().find(|line| !line.is_empty());
            if !next.is_some_and(|line| line.starts_with('>')) {
                return kinds[start..].fill(PartKind::Quote);
            }
            kinds[start..=at].fill(PartKind::Quote);
        }
    }
}

fn starts_quoted_headers(lines: &[&str]) -> bool {
    let first = lines[0].trim_start_matches('*');
    (first.starts_with("From:") || first.starts_with("Von:"))
        && lines.iter().skip(1).take(5).filter(|line| QUOTED_HEADER.is_match(line)).count() >= 2
}

/// The first line of an "On …, … wrote:", which mail programs wrap when it is long.
fn attribution_ending_at(lines: &[&str], at: usize) -> Option<usize> {
    if !lines[at].ends_with(':') {
        return None;
    }
    let wrapped = at.checked_sub(1).filter(|&above| {
        !lines[at].starts_with("On ")
            && lines[above].starts_with("On ")
            && ATTRIBUTION.is_match(&lines[above..=at].join(" "))
    });
    wrapped.or_else(|| ATTRIBUTION.is_match(lines[at]).then_some(at))
}

/// A footer takes its whole paragraph, except in the first paragraph, which is the message itself.
fn mark_footers(lines: &[&str], kinds: &mut [PartKind]) {
    let mut start = 0;
    let mut opening = true;
    for paragraph in lines.split(|line| line.is_empty()) {
        let end = start + paragraph.len();
        let own = (start..end).filter(|&at| kinds[at] == PartKind::Own);
        let has_own_text = own.clone().next().is_some();
        let found = own.skip(usize::from(opening)).find(|&at| FOOTER.is_match(lines[at]));
        if let Some(found) = found {
            let footer = &mut kinds[if opening { found } else { start }..end];
            for kind in footer.iter_mut().filter(|kind| **kind == PartKind::Own) {
                *kind = PartKind::Footer;
            }
        }
        opening &= !has_own_text;
        start = end + 1;
    }
}

/// Where a line stands while a body is read from the top.
#[derive(Clone, Copy, PartialEq)]
enum Signature {
    Outside,
    /// After "-- ", which by convention ends the message.
    Declared,
    /// After a sign-off and a name; a new paragraph of prose ends it.
    Guessed,
}

fn mark_signatures(lines: &[&str], sender: &str, kinds: &mut [PartKind]) {
    let mut state = Signature::Outside;
    let mut has_written = false;

    let last_own = kinds.iter().rposition(|kind| *kind == PartKind::Own).unwrap_or(0);

    for (at, line) in lines.iter().enumerate() {
        if kinds[at] != PartKind::Own {
            state = if kinds[at] == PartKind::Quote { Signature::Outside } else { state };
            continue;
        }
        // Higher up, the sender's name is a letterhead.
        let is_near_end = at + LONGEST_SIGNATURE > last_own;
        state = match state {
            _ if *line == "--" => Signature::Declared,
            Signature::Outside
                if has_written && (signs_off(&lines[at..]) || is_near_end && is_name_of(sender, line)) =>
            {
                Signature::Guessed
            }
            Signature::Guessed if lines[at - 1].is_empty() && is_prose(line) => Signature::Outside,
            Signature::Guessed | Signature::Declared if POSTSCRIPT.is_match(line) => Signature::Outside,
            unchanged => unchanged,
        };
        if state != Signature::Outside || DEVICE.is_match(line) {
            kinds[at] = PartKind::Signature;
        }
        // A greeting alone is not yet a message to sign off from.
        has_written |= !line.is_empty() && !line.ends_with(',');
    }
}

/// Whether the first line is a sign-off, with a name or nothing of the sender's after it.
fn signs_off(lines: &[&str]) -> bool {
    if !SIGN_OFF.is_match(lines[0]) {
        return false;
    }
    let next = lines[1..].iter().find(|line| !line.is_empty());
    next.is_none_or(|line| line.starts_with('>') || looks_like_a_name(line))
}

fn looks_like_a_name(line: &str) -> bool {
    line.split_whitespace().count() <= 4 && !line.ends_with(['!', '?']) && !is_prose(line)
}

fn is_name_of(sender: &str, line: &str) -> bool {
    !line.is_empty() && (line == sender || sender.split(' ').next() == Some(line))
}

fn is_prose(line: &str) -> bool {
    let lower_case_words = line.split_whitespace().filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
    lower_case_words.count() >= if line.ends_with(['.', '!', '?']) { 2 } else { 3 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(body: &str) -> String {
        let own = parts(body, "Front Desk").into_iter().filter(|part| part.kind == PartKind::Own);
        own.flat_map(|part| body[part.range].split_whitespace()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn what_others_wrote_is_set_aside() {
        for quote in [
            "> old",
            "On Mon, 3 Aug 2026, Ops <ops@example.com> wrote:\n> old",
            "On Mon, 3 Aug 2026 at 09:12, Operations Desk <\nops@example.com> wrote:\n\nold",
            "-----Original Message-----\nold",
            "From: Ops\nSent: Monday\nTo: Desk\n\nold",
            "---------- Forwarded message ---------\nold",
        ] {
            assert_eq!(own(&format!("New.\n\n{quote}\n")), "New.", "{quote}");
        }
    }

    #[test]
    fn answers_between_quotes_are_kept() {
        assert_eq!(own("On 3 Aug, Ops wrote:\n> one?\nYes.\n> two?\nNo."), "Yes. No.");
    }

    #[test]
    fn signatures_and_footers_are_set_aside() {
        for ending in [
            "-- \nDesk\nFor anything urgent, ring us.",
            "Kind regards,\nFront Desk\nEmergency Response Unit",
            "Front Desk\nEmergency Planning | Floor 2",
            "Sent from my phone",
            "If you are not the\nintended recipient, tell us immediately.",
            "____\nops mailing list\nhttps://example.com/listinfo/ops",
            "Act now.\nTo unsubscribe, write to us.",
        ] {
            assert_eq!(own(&format!("New.\n\n{ending}\n")), "New.", "{ending}");
        }
    }

    #[test]
    fn what_only_resembles_an_ending_is_kept() {
        for body in [
            "Hello,\n\nThanks!\nSend it today",
            "Got it.\nThanks.\nNow send the rest.",
            "Hello\n\nI tried to unsubscribe and you still bill me.",
            "From: the depot\nTo: the shop\nShip it today.",
        ] {
            assert_eq!(own(body), body.split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }

    #[test]
    fn a_postscript_is_the_senders_own() {
        assert_eq!(own("New.\n\nCheers,\nDesk\n\nPS: by Friday"), "New. PS: by Friday");
    }
}
