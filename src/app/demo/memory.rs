//! Synthetic facts from an imaginary software team's notes, for any of the four memory policies. Each item
//! has a hidden merit. Its truth follows from that, and its signals are noisy readings of it.

use std::sync::Arc;

use cutline_engine::dataset::{Request, load_model};
use eyre::{Result, bail};
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::generator::pick;
use super::{Demo, DemoRequest, Emit};

pub(crate) const DEMO: Demo = Demo {
    name: "memory",
    about: "facts for a knowledge base, under --model worthiness, placement, resonance or reentry",
    rows: 1500,
    request: || Ok(Request { model: Some(Arc::new(load_model("worthiness")?)), ..Request::default() }),
    make,
    compared_with: None,
};

/// 1 March 2026.
const START: i64 = 1_772_323_200;
const SPAN: i64 = 30 * 86_400;

const SYSTEMS: [&str; 10] = [
    "Billing",
    "Search",
    "Checkout",
    "Onboarding",
    "Reporting",
    "Inventory",
    "Sign-in",
    "Shipping",
    "Exports",
    "Payroll",
];

/// A kind of note, its wordings with `_` for the system, and its usual merit.
#[rustfmt::skip]
const KINDS: [(&str, [&str; 3], f64); 7] = [
    ("decision", ["_ will keep one database per region", "_ drops its old API after the next release", "_ moves to weekly releases"], 0.78),
    ("constraint", ["_ must keep its records for seven years", "_ may not store card numbers", "_ is limited to 50 calls a second"], 0.74),
    ("commitment", ["The _ migration is promised for this quarter", "An audit of _ is owed to the customer", "The _ runbook is due before launch"], 0.62),
    ("lesson", ["_ slows down when its cache is cold", "Retries made the last _ outage worse", "The _ tests hide a time zone fault"], 0.52),
    ("status", ["The _ build is green again", "_ was deployed this morning", "Two _ tickets are still in review"], 0.27),
    ("logistics", ["The _ stand-up starts ten minutes late", "The _ demo is in the small room", "The _ slides are being reformatted"], 0.17),
    ("aside", ["Someone liked the new _ icon", "The _ channel was quiet today", "The _ call had an echo"], 0.1),
];

struct Fact {
    system: usize,
    kind: &'static str,
    text: String,
    merit: f64,
}

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let fill: fn(&mut Value, &Fact, &mut Rng) -> bool = match order.model.unwrap_or("worthiness") {
        "worthiness" => worthiness,
        "placement" => placement,
        "resonance" => resonance,
        "reentry" => reentry,
        other => bail!("the memory demo is for worthiness, placement, resonance or reentry, not {other}"),
    };
    let mut random = Rng::with_seed(order.seed);
    let mut seconds: Vec<i64> = (0..order.rows).map(|_| random.i64(0..SPAN)).collect();
    seconds.sort_unstable();
    for (number, second) in seconds.into_iter().enumerate() {
        let system = random.usize(..SYSTEMS.len());
        let fact = fact_about(system, &mut random);
        let mut item = json!({
            "id": format!("M-{}", 1000 + number),
            "time": Timestamp::from_second(START + second)?.to_string(),
            "title": fact.text,
            "category": fact.kind,
            "allowed": random.f64() > 0.015,
        });
        let real = fill(&mut item, &fact, &mut random);
        item["truth"] = if real { "real" } else { "benign" }.into();
        emit(item)?;
    }
    Ok(())
}

fn fact_about(system: usize, random: &mut Rng) -> Fact {
    // Small talk outnumbers decisions.
    let (kind, wordings, merit) = KINDS[random.usize(..KINDS.len() + 4).min(4 + random.usize(..3))];
    let text = pick(&wordings, random).replace('_', SYSTEMS[system]);
    Fact { system, kind, text, merit: near(random, merit, 0.25) }
}

/// Within `reach` of `centre` and likelier close to it, from 0 to 1, with two decimals.
fn near(random: &mut Rng, centre: f64, reach: f64) -> f64 {
    ((centre + (random.f64() - random.f64()) * reach).clamp(0.0, 1.0) * 100.0).round() / 100.0
}

/// Each signal follows the merit as far as its share says, and is noise for the rest.
fn read_signals(item: &mut Value, merit: f64, signals: &[(&str, f64)], random: &mut Rng) {
    // One extractor gives all the signals, so they tend to err together.
    let impression = near(random, merit, 0.22);
    for &(name, share) in signals {
        item[name] = near(random, share * impression + (1.0 - share) * 0.5, 0.3).into();
    }
}

/// High with the given chance, else next to nothing.
fn penalty(chance: f64, random: &mut Rng) -> f64 {
    if random.f64() < chance { near(random, 0.75, 0.25) } else { near(random, 0.0, 0.1) }
}

/// Adds the signals of the worthiness model, and returns whether the fact is real: it was needed again.
fn worthiness(item: &mut Value, fact: &Fact, random: &mut Rng) -> bool {
    let signals = [("durability", 1.0), ("impact", 0.95), ("recurrence", 0.6), ("novelty", 0.4), ("future_use", 1.0)];
    read_signals(item, fact.merit, &signals, random);
    read_signals(item, fact.merit, &[("extraction_confidence", 0.1), ("project_relevance", 0.7)], random);
    item["unsuitable"] = penalty(if fact.merit < 0.4 { 0.15 } else { 0.015 }, random).into();
    near(random, fact.merit, 0.2) > 0.5
}

/// Adds candidate pages, and returns whether the fact is real: its page is not the page that looks best.
fn placement(item: &mut Value, fact: &Fact, random: &mut Rng) -> bool {
    let has_home = random.f64() > 0.12;
    let first = if has_home { near(random, 0.72, 0.25) } else { near(random, 0.27, 0.18) };
    let lead = if has_home { near(random, 0.24, 0.35) } else { near(random, 0.05, 0.08) };
    let neighbour = SYSTEMS[(fact.system + random.usize(1..SYSTEMS.len())) % SYSTEMS.len()];
    let pages = [
        (format!("{}: {} log", SYSTEMS[fact.system], fact.kind), first),
        (format!("{}: overview", SYSTEMS[fact.system]), first - lead),
        (format!("{neighbour}: {} log", fact.kind), first - lead - 0.1),
    ];
    let mut candidates = pages.map(|(page, fit)| {
        let mut candidate = json!({"page": page});
        let signals = "semantic_match lexical_match shared_entities relationship temporal_consistency graph_proximity routing_history";
        for name in signals.split(' ') { candidate[name] = near(random, fit, 0.2).into(); }
        candidate
    });
    // Another system's page can read just like the fact while it shares nothing with it.
    if random.f64() < 0.3 {
        for (name, value) in [("semantic_match", 0.92), ("lexical_match", 0.88)] {
            candidates[2][name] = near(random, value, 0.08).into();
        }
        candidates[2]["shared_entities"] = 0.into();
    }
    item["candidates"] = candidates.into();
    !has_home || random.f64() < 0.5 * (-lead * 16.0).exp()
}

/// Links the fact to another, and returns whether the link is real: it was of use to its reader.
fn resonance(item: &mut Value, fact: &Fact, random: &mut Rng) -> bool {
    let system = if random.f64() < 0.6 { fact.system } else { random.usize(..SYSTEMS.len()) };
    let other = fact_about(system, random);
    let is_copy = other.text == fact.text;
    let merit = fact.merit.midpoint(other.merit) + if system == fact.system { 0.12 } else { -0.12 };
    item["title"] = format!("{} ↔ {}", fact.text, other.text).into();
    read_signals(item, if system == fact.system { 0.75 } else { 0.3 }, &[("proximity", 1.0)], random);
    let signals = [("relationship_meaning", 1.0), ("evidence_strength", 0.8), ("temporal_relevance", 0.3)];
    read_signals(item, merit, &signals, random);
    read_signals(item, merit, &[("graph_evidence", 0.6), ("usefulness", 1.0), ("complementarity", 0.8)], random);
    let staleness = penalty(0.12, random);
    item["duplication"] = penalty(f64::from(is_copy), random).into();
    item["staleness"] = staleness.into();
    !is_copy && near(random, merit - staleness * 0.25, 0.15) > 0.55
}

/// Adds the signals of the reentry model, and returns whether the fact is real: its owner would have wanted it back.
fn reentry(item: &mut Value, fact: &Fact, random: &mut Rng) -> bool {
    let merit = fact.merit * 0.75 + random.f64() * 0.3;
    let signals = [("task_fit", 1.0), ("connection_strength", 0.6), ("urgency", 0.9), ("open_commitments", 0.9)];
    read_signals(item, merit, &signals, random);
    read_signals(
        item,
        merit,
        &[("recurrence", 0.3), ("impact", 0.9), ("affinity", 0.2), ("new_information", 0.6)],
        random,
    );
    let shown = random.u32(..9).saturating_sub(2);
    let ignored = (0..shown).filter(|_| random.f64() > merit + 0.15).count();
    item["times_shown"] = shown.into();
    item["times_ignored"] = ignored.into();
    near(random, merit - ignored as f64 * 0.03, 0.2) > 0.55
}
