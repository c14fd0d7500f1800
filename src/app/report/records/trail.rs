//! The audit trail's records, as JSON and in words. A key, once released, stays.

use std::borrow::Cow;

use cutline_core::parallel;
use cutline_core::policy::{Interval, Sample};
use cutline_core::queue::json::Mention;
use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::apply::{Applied, Ending};
use cutline_engine::explain::breakdown::number;
use cutline_engine::explain::format::{capitalised, count, counted};
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{live, sample};
use cutline_engine::store::{
    Closure, DecidedItem, Decision, Judgement, Past, Precedent, Remark, Review, SignOff, Subject,
};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Format;
use crate::report::text::{joined, nonzero};

/// The columns that a table of closures starts with. Further keys get columns as they are met.
pub const CLOSURE_COLUMNS: [&str; 12] = [
    "id",
    "title",
    "closed_at",
    "time",
    "severity",
    "reason",
    "confidence",
    "score",
    "rule",
    "why",
    "sampled",
    "reopened",
];
pub const REVIEW_COLUMNS: [&str; 10] =
    ["id", "title", "review", "note", "who", "at", "decision", "undoes", "chosen_by", "dismissal"];

/// A time in whole seconds.
pub fn moment(time: Timestamp) -> String {
    format!("{time:.0}")
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}

pub fn review(review: &Review) -> Value {
    json!({
        "judgement": review.judgement.map(Judgement::name),
        "dismissal": review.dismissal.map(DismissalReason::name),
        "note": review.note(),
        "tags": review.tags,
        "who": review.stamp.who,
        "at": moment(review.stamp.at),
    })
}

/// What was decided about the items that are most like one item. Null when nothing was.
pub fn precedent(past: &Past) -> Value {
    let Some(Precedent { likeness, tally }) = past.precedents.first() else { return Value::Null };
    json!({
        "by": likeness.name,
        "real": tally.real,
        "benign": tally.benign,
        "unsure": tally.unsure,
        "last": tally.last.as_ref().or(tally.last_note.as_ref()).map(remark),
        "last_note": tally.last_note.as_ref().map(remark),
    })
}

fn remark(Remark { judgement, note, stamp, .. }: &Remark) -> Value {
    json!({"review": judgement.map(Judgement::name), "note": note, "user": stamp.who, "time": moment(stamp.at)})
}

/// Who vouched for a policy, and on what terms it ran.
pub fn sign_off(sign_off: &SignOff) -> Value {
    json!({
        "certified": sign_off.is_certified(),
        "signature": sign_off.signature.name(),
        "hash": sign_off.hash,
        "saved_by": sign_off.saved_by,
        "saved_at": sign_off.saved_at.map(moment),
        "max_miss": sign_off.max_miss,
        "sample": sign_off.share,
    })
}

pub fn closure(closure: &Closure) -> Value {
    closure_with(closure, Some(&closure.run.policy.text))
}

fn closure_with(closure: &Closure, policy_text: Option<&String>) -> Value {
    let Closure { entry, run, .. } = closure;
    let mut line = json!({
        "id": entry.subject.id,
        "title": entry.subject.title,
        "closed_at": moment(closure.at),
        "time": entry.subject.timestamp().map(moment),
        "severity": entry.severity(),
        "reason": entry.reason(),
        "confidence": entry.confidence.map(number),
        "score": entry.score.map(number),
        "rule": entry.rule(),
        "exception": entry.exception(),
        "why": entry.why(),
        "sampled": closure.sampled,
        "reopened": closure.review.as_ref().is_some_and(|review| review.reopened),
        "review": closure.review.as_ref().map(review),
        "policy": {"number": run.policy_number, "in_words": run.policy.in_words, "text": policy_text},
        "sign_off": run.sign_off.as_ref().map(sign_off),
        "applied_by": run.stamp.who,
        "place": entry.place(),
    });
    for (key, text) in [("breakdown", entry.breakdown()), ("flags", entry.flags()), ("item", entry.item())] {
        line[key] = parsed(text);
    }
    line["cutline"] = json!({"key": entry.subject.sheet_key().to_string()});
    line
}

/// For closures one after another. A table leaves out the policy's whole text, which would make each row many lines
/// long. A policy with a learned model can fill megabytes, so only its first closure has it.
pub fn closures_as(format: Format) -> impl FnMut(&Closure) -> Value {
    let mut given = foldhash::HashSet::default();
    move |own| {
        let policy = own.run.policy_number;
        let text = &own.run.policy.text;
        let has_text = format != Format::Csv && !given.contains(&policy);
        if has_text && text.contains("\n[learned]\n") {
            given.insert(policy);
        }
        closure_with(own, has_text.then_some(text))
    }
}

/// One item's part in a decision.
pub fn decision(decision: &Decision, subject: &Subject) -> Value {
    json!({
        "id": subject.id,
        "title": subject.title,
        "review": decision.action.name(),
        "note": decision.note,
        "who": decision.stamp.who,
        "at": moment(decision.stamp.at),
        "decision": decision.number,
        "undoes": decision.action.undoes(),
        "chosen_by": decision.chosen_by.name(),
        "dismissal": decision.dismissal.map(DismissalReason::name),
        "cutline": {"key": subject.sheet_key().to_string()},
    })
}

/// What cutline says of an escalated item.
#[derive(Serialize)]
struct Grounds<'a> {
    id: &'a str,
    rule: &'a str,
    exception: Option<&'a str>,
    why: &'a str,
    score: Option<Value>,
    flags: Option<&'a RawValue>,
    place: &'a str,
    review: Option<Value>,
    precedent: Option<Value>,
    /// The item's own field of the name `cutline`.
    #[serde(skip_serializing_if = "Option::is_none")]
    own: Option<Value>,
}

/// A line for each item, with its own fields, untouched, and the grounds under `cutline`. `rule` is set too, unless the
/// item has one. The lines come in runs, which are made on every core.
pub fn escalations(entries: &[&DecidedItem]) -> Vec<Vec<u8>> {
    parallel::map_runs(entries.len(), |run| {
        let mut lines = Vec::with_capacity(entries[run.clone()].iter().map(|entry| entry.item().len() + 320).sum());
        for entry in &entries[run] {
            // A vector takes every write, and every key is text.
            _ = push_escalation(&mut lines, entry);
        }
        lines
    })
}

/// The item is JSON already, so the further keys are written in place of its last brace.
fn push_escalation(line: &mut Vec<u8>, entry: &DecidedItem) -> serde_json::Result<()> {
    static CUTLINE: Mention = Mention::of("\"cutline\":");
    static RULE: Mention = Mention::of("\"rule\":");
    let mut item = Cow::Borrowed(entry.item());
    let mut own = None;
    if has_key(&item, &CUTLINE) {
        let mut fields = parsed(&item);
        own = fields.as_object_mut().and_then(|fields| fields.shift_remove("cutline"));
        item = fields.to_string().into();
    }
    let fields = item.strip_suffix('}').unwrap_or("{");
    line.extend_from_slice(fields.as_bytes());
    line.extend((fields != "{").then_some(b','));
    if !has_key(&item, &RULE) {
        line.extend_from_slice(b"\"rule\":");
        serde_json::to_writer(&mut *line, entry.rule())?;
        line.push(b',');
    }
    let past = entry.past.as_deref();
    let grounds = Grounds {
        id: &entry.subject.id,
        rule: entry.rule(),
        exception: entry.exception(),
        why: entry.why(),
        score: entry.score.map(number),
        flags: serde_json::from_str(entry.flags()).ok(),
        place: entry.place(),
        review: past.and_then(|past| past.review.as_ref()).map(review),
        precedent: past.map(precedent),
        own,
    };
    line.extend_from_slice(b"\"cutline\":");
    serde_json::to_writer(&mut *line, &grounds)?;
    line.extend_from_slice(b"}\n");
    Ok(())
}

/// Whether an object in compact JSON has a key at its top. `written` is the key with its quotes and its colon.
fn has_key(object: &str, written: &Mention) -> bool {
    let key = &written.text[1..written.text.len() - 2];
    written.is_in(object)
        && serde_json::from_str::<HashMap<Cow<str>, IgnoredAny>>(object).is_ok_and(|keys| keys.contains_key(key))
}

/// An item with what cutline says of it under `cutline`. A field of its own with that name moves to `cutline.own`.
pub(crate) fn annotated(mut item: Value, mut said: Value) -> Value {
    if let Some(own) = item.get_mut("cutline") {
        said["own"] = own.take();
    }
    item["cutline"] = said;
    item
}

/// Such as `40 items: 25 closed (2 marked for a check), 15 escalated.`
pub fn applied(applied: &Applied) -> String {
    let closed = [nonzero(applied.already_logged, "logged before"), nonzero(applied.sampled, "marked for a check")];
    let escalated =
        [nonzero(applied.held, "reopened or reviewed as real"), nonzero(applied.out_of_scope, "out of scope")];
    let parts = [
        Some(with_asides(applied.closed, "closed", &closed)),
        Some(with_asides(applied.escalated, "escalated", &escalated)),
        nonzero(applied.excluded, "excluded"),
    ];
    format!("{}: {}.", counted(applied.items, "item"), joined(&parts, ", "))
}

/// A run's one line of counts, which also says how far behind the sample is once that is over a day.
pub fn ending(ending: &Ending) -> String {
    let waiting = &ending.health.waiting;
    let behind = live::behind(waiting).filter(|_| waiting.oldest_days > 1);
    joined(&[Some(applied(&ending.applied)), behind], " ")
}

/// [`ending`], and all that a run has to warn of, for a screen that shows one message.
pub fn ending_in_full(own: &Ending) -> String {
    let stop = own.health.stop.as_ref().map(live::stopped);
    [ending(own)].into_iter().chain(stop).chain(own.warnings.iter().cloned()).collect::<Vec<_>>().join(" ")
}

fn with_asides(number: u64, what: &str, asides: &[Option<String>]) -> String {
    let asides = joined(asides, ", ");
    if asides.is_empty() { format!("{} {what}", count(number)) } else { format!("{} {what} ({asides})", count(number)) }
}

/// What a checked sample says of the closures that it was drawn from.
pub fn sample(sample: &Sample, terms: Terms) -> Value {
    let estimate = sample.estimate();
    json!({
        "policy": sample.source.policy,
        "plan": sample.source.plan,
        "alpha": sample.test.alpha,
        "closures": sample.test.closures,
        "sampled": sample.drawn,
        "checked": sample.checked,
        "errors": sample.errors(),
        "error_rate": sample.error_rate(),
        "known_real": sample.known_real,
        "next_stop": sample.next_stop,
        "waiting": sample.waiting,
        "most_real_closed": estimate.map_or(sample.known_real + sample.unlabelled, |estimate| estimate.missed.high.ceil() as u64),
        "estimate": estimate.map(|estimate| closures_estimated(sample.test.closures, estimate.missed)),
        "real_escalated": sample.test.caught,
        "upper_bound": sample.upper_bound(),
        "max_miss": sample.test.max_miss,
        "within_target": sample.passes(),
        "in_words": capitalised(&sample::in_full(sample, terms)),
    })
}

fn closures_estimated(closures: u64, missed: Interval) -> Value {
    let real = missed.middle.round() as u64;
    let least = missed.low.floor() as u64;
    let most = missed.high.ceil() as u64;
    json!({"closures": closures, "fn": real, "tn": closures.saturating_sub(real), "fn_from": least, "fn_to": most})
}
