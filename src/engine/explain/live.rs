//! A policy in use, in words: its state, its stops, its sample, what is new, and who changed what.

use cutline_core::policy::live::{Breach, LiveState, MOST_DAYS_UNCHECKED, Price, Quarter, Totals};
use cutline_core::policy::{Drift, Interval, Novelty, PolicyScope, ShareKind};
use jiff::Timestamp;

use super::format::{amount, count, counted, listed, percent, shortened};
use crate::live::{Event, EventKind, Health, PolicyUse, SettingChange, Status};
use crate::store::{Backlog, NoveltyCount, SignOff, Signature, Stop, StopCause};

/// A sample that has gone unchecked for this many days is worth a warning in each run.
const DAYS_UNCHECKED_TO_WARN: u64 = 30;
/// How many new values a sentence names.
const MOST_NAMED: usize = 5;

/// What the running test can and cannot show. It goes with every price and every report.
pub const LIMITS: &str = "The stop catches a breakage, not a slight excess over the target. A healthy policy is often \
    unproven for much of a quarter, which only means that there are too few labels so far.";

/// What to do about a stop.
pub const HOW_TO_RESUME: &str = "Nothing closes until someone runs `cutline resume --note TEXT`.";

/// Such as `2026-04-02 09:30 UTC`.
pub fn moment(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// The sample that a policy is saved with, and what it buys.
pub fn price(price: &Price) -> String {
    let share = percent(price.share);
    let Some(checks) = price.checks_per_day else {
        return format!(
            "Once it is live, {share} of its closures are marked for a check. The items have no times, so that share is \
             not sized from the target."
        );
    };
    let checks = if checks < 1.0 { "under 1 check".to_owned() } else { counted(checks.round() as u64, "check") };
    let broken = percent(price.broken_rate);
    let buys = match price.days_to_stop {
        Some(days) => format!("a miss rate of {broken} would stop it in about {}", counted(days.into(), "day")),
        None => format!("with so few incidents, even a miss rate of {broken} would take over a year to stop it"),
    };
    format!("Once it is live, {share} of its closures are marked for a check. That is {checks} a day; {buys}.")
}

/// The state in one or two sentences, starting with its name.
pub fn state(health: &Health) -> String {
    match (&health.stop, &health.quarter) {
        (Some(stop), _) => stopped(stop),
        (None, Some(own)) => quarter(own),
        (None, None) => "Unproven: no policy has decided an item yet.".to_owned(),
    }
}

/// What one quarter's sample shows, starting with the name of its state.
pub fn quarter(quarter: &Quarter) -> String {
    let name = quarter.name();
    let target = percent(quarter.max_miss);
    match quarter.state {
        LiveState::Certified => {
            format!("Certified: the sample of {name} shows with 95% confidence that the miss rate is within {target}.")
        }
        LiveState::Refuted => format!(
            "Refuted: the miss rate in {name} is {}, and all of that interval is over the target of {target}.",
            miss_rate(&quarter.totals)
        ),
        LiveState::Unproven | LiveState::Stopped => format!(
            "Unproven: {name} has too few labels so far to show that the miss rate is within {target}. {}",
            what_is_lacking(quarter)
        ),
    }
}

fn what_is_lacking(quarter: &Quarter) -> String {
    let totals = &quarter.totals;
    if totals.closed == 0 {
        "Nothing was closed.".to_owned()
    } else if quarter.checked_until.is_none() {
        "No day's sample is fully checked yet.".to_owned()
    } else if totals.caught == 0 {
        "No escalation is known to be real; `cutline audit --labels` takes their labels too.".to_owned()
    } else {
        format!("The evidence has come {}% of the way.", (quarter.progress * 100.0).floor().min(99.0))
    }
}

/// Why nothing closes, and how to go on.
pub fn stopped(stop: &Stop) -> String {
    format!("{} {HOW_TO_RESUME}", stop_with_its_cause(stop))
}

/// Such as `Stopped by ann on 2026-04-02 09:30 UTC: an incident is under way.`
pub fn stop_with_its_cause(stop: &Stop) -> String {
    let by = if stop.cause == StopCause::ByHand { format!(" by {}", stop.stamp.who) } else { String::new() };
    format!("Stopped{by} on {}: {}.", moment(stop.stamp.at), cause(stop))
}

/// A stop's cause, as a clause.
pub fn cause(stop: &Stop) -> String {
    match stop.cause {
        StopCause::ByHand => stop.note.as_deref().map_or("no reason was given", without_full_stop).to_owned(),
        StopCause::Evidence(Breach::Sample { found, days }) => format!(
            "the sample found {} in {}, far more than the target would give",
            counted(found, "missed incident"),
            counted(days.max(1), "day")
        ),
        StopCause::Evidence(Breach::KnownMisses { missed, incidents }) => format!(
            "{} of about {} were closed, far more than the target would give",
            count(missed),
            counted(incidents, "incident")
        ),
        StopCause::Unchecked { waiting, days } => format!(
            "nobody has checked the sample for {}, and it holds {}",
            counted(days, "day"),
            counted(waiting, "closure")
        ),
    }
}

fn without_full_stop(note: &str) -> &str {
    note.trim().trim_end_matches('.')
}

/// What `resume` has done.
pub fn resumed(stop: &Stop) -> String {
    format!(
        "Resumed. The stop of {} was for this: {}. The tests that stop start again with the next items, and every miss \
         stays on record.",
        moment(stop.stamp.at),
        cause(stop)
    )
}

/// Such as `1.8% (0.1% to 9.5%)`, or `not known` before any check.
pub fn miss_rate(totals: &Totals) -> String {
    totals.miss_rate.map_or("not known".to_owned(), |Interval { middle, low, high }| {
        format!("{} ({} to {})", rate(middle), rate(low), rate(high))
    })
}

/// A rate to a tenth of a percent, which is as much as a sample can tell.
fn rate(share: f64) -> String {
    percent((share * 1000.0).round() / 1000.0)
}

/// Such as `4 (1 to 21)`, with the interval rounded outwards, or `not known` before any check.
pub fn missed(totals: &Totals) -> String {
    totals.missed.map_or("not known".to_owned(), |Interval { middle, low, high }| {
        let [middle, low, high] = [middle.round(), low.floor(), high.ceil()].map(|number| count(number as u64));
        if low == high { middle } else { format!("{middle} ({low} to {high})") }
    })
}

/// How the estimate of these totals was made.
pub fn grounds(totals: &Totals) -> String {
    let outside = match totals.known_misses.saturating_sub(totals.found) {
        0 => String::new(),
        more => format!(", and {} more came to light outside it", count(more)),
    };
    let waiting = match totals.unanswered {
        0 => String::new(),
        waiting => format!(
            " The estimate takes the usual share of the {} without a label for incidents, and the top of its interval \
             takes none.",
            counted(waiting, "escalation")
        ),
    };
    format!(
        "The sample found {} among the {} checked of {}{outside}. People caught {}.{waiting}",
        counted(totals.found, "missed incident"),
        count(totals.checked),
        counted(totals.closed, "closure"),
        counted(totals.caught, "incident")
    )
}

/// How far behind the sample is. `None` when nothing waits.
pub fn behind(waiting: &Backlog) -> Option<String> {
    let closures = counted(waiting.closures, "sampled closure");
    let verb = if waiting.closures == 1 { "waits" } else { "wait" };
    let oldest = match waiting.oldest_days {
        0 => String::new(),
        days => format!(", the oldest for {}", counted(days, "day")),
    };
    (waiting.closures > 0).then(|| format!("{closures} {verb} for a check{oldest}."))
}

/// The days left, once an unchecked sample is close to stopping the policy.
pub fn days_until_stop(waiting: &Backlog) -> Option<u64> {
    let most = MOST_DAYS_UNCHECKED as u64;
    waiting.idle_days.filter(|days| (DAYS_UNCHECKED_TO_WARN..most).contains(days)).map(|idle| most - idle)
}

/// A warning, once an unchecked sample is close to stopping the policy.
pub fn about_to_stop(waiting: &Backlog) -> Option<String> {
    let left = days_until_stop(waiting)?;
    Some(format!(
        "Nobody has checked the sample for {}, and the policy stops in {} unless someone does. `cutline audit --unchecked` \
         lists it.",
        counted(waiting.idle_days?, "day"),
        counted(left, "day")
    ))
}

/// Such as `the rule 'consent'`.
pub fn novelty(novelty: &Novelty) -> String {
    let kind = match novelty.name.as_str() {
        PolicyScope::TRIAGER => "triager",
        PolicyScope::CONFIDENCE_KIND => "kind of confidence",
        _ => "rule",
    };
    match novelty.value.as_str() {
        "" => format!("an item that names no {kind}"),
        Novelty::LOST_FIELD => format!("a pull without the {kind}'s field"),
        value => format!("the {kind} '{}'", shortened(value, 80)),
    }
}

/// That these values are outside the scope, and how to bring them in.
pub fn out_of_scope(novelties: &[Novelty]) -> String {
    let mut names: Vec<String> = novelties.iter().take(MOST_NAMED).map(novelty).collect();
    if novelties.len() > MOST_NAMED {
        names.push(format!("{} more", count((novelties.len() - MOST_NAMED) as u64)));
    }
    format!(
        "The policy has never seen {}, so those items stay open. Once they have labels, `cutline tune --save` makes a \
         policy that covers them.",
        listed(&names, "or")
    )
}

/// Such as `the rule 'consent': 280 items since 2026-05-01, 20 a day`.
pub fn novelty_count(own: &NoveltyCount) -> String {
    let items = counted(own.items, "item");
    format!("{}: {items} since {}, {} a day", novelty(&own.novelty), own.first_day, amount(own.per_day()))
}

pub fn drift(drift: &Drift) -> String {
    let what = match drift.kind {
        ShareKind::Closed => "closed",
        ShareKind::Unscored => "left unscored, for values that are missing or never seen,",
    };
    format!(
        "Drift: the policy {what} {} of {}, and {} where it was chosen. That is only a hint; `cutline status` says what \
         the sample shows.",
        percent(drift.share),
        counted(drift.items, "item"),
        percent(drift.expected)
    )
}

/// Whether a certificate stands behind a policy, as a phrase.
pub fn signature(signature: Signature) -> &'static str {
    match signature {
        Signature::Certified => "certified",
        Signature::Uncertified => "not certified",
        Signature::Edited => "not certified, since it was edited after its sign-off",
        Signature::Overridden => "not certified, since it ran with other settings than were signed off",
        Signature::Unverified => "not certified, since it is from before a sign-off was tied to its policy",
    }
}

/// Such as `certified; saved by ann on 2026-03-30 16:02 UTC; hash 1a2b…`.
pub fn sign_off(sign_off: &SignOff) -> String {
    let mut parts = vec![signature(sign_off.signature).to_owned()];
    let by = sign_off.saved_by.as_ref().map(|who| format!(" by {who}")).unwrap_or_default();
    parts.extend(sign_off.saved_at.map(|at| format!("saved{by} on {}", moment(at))));
    parts.extend(sign_off.hash.as_ref().map(|hash| format!("hash {hash}")));
    parts.join("; ")
}

/// A warning for a policy whose file claims a certificate that does not stand behind this run.
pub fn false_claim(signature: Signature) -> Option<String> {
    let why = match signature {
        Signature::Edited => "it has been edited since",
        Signature::Overridden => "a flag changes what it decides",
        Signature::Certified | Signature::Uncertified | Signature::Unverified => return None,
    };
    Some(format!(
        "The policy says that it is certified, but {why}, so this run is logged as not certified. `cutline tune --save` \
         signs a policy off again."
    ))
}

fn setting_change(change: &SettingChange) -> String {
    match &change.values {
        Some([before, after]) => format!("{} from {before} to {after}", change.what),
        None => change.what.to_owned(),
    }
}

/// How a policy differs from the one before it. `None` for the first, and for one that only has another sign-off.
pub fn changes(policy: &PolicyUse) -> Option<String> {
    let changes: Vec<String> = policy.changes.iter().map(setting_change).collect();
    (!changes.is_empty()).then(|| format!("It changed {}.", listed(&changes, "and")))
}

/// Who did it. A stop that the running test made is nobody's doing, whoever's run or label met its cause.
pub fn actor(event: &Event) -> &str {
    match &event.kind {
        EventKind::Stopped(stop) if stop.cause != StopCause::ByHand => "cutline",
        _ => &event.stamp.who,
    }
}

/// What happened, without who and when, which the event's stamp gives.
pub fn event(event: &Event, status: &Status) -> String {
    match &event.kind {
        EventKind::FirstRun(place) => {
            let policy = &status.policies[*place];
            let began = format!("Policy {} first ran, {}.", policy.number, signature(policy.sign_off.signature));
            [Some(began), changes(policy)].into_iter().flatten().collect::<Vec<_>>().join(" ")
        }
        EventKind::Stopped(stop) if stop.cause == StopCause::ByHand => format!("Stopped by hand: {}.", cause(stop)),
        EventKind::Stopped(stop) => format!("Stopped itself: {}.", cause(stop)),
        EventKind::Resumed(note) => format!("Resumed: {}.", without_full_stop(note)),
    }
}
