//! A synthetic literature search on street trees and summer heat. No paper, author or finding in it is real.
//! A paper's truth is its hidden relevance, of which the screener's grade is a noisy reading.

use std::sync::Arc;

use cutline_engine::dataset::{Request, load_model};
use eyre::Result;
use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::generator::{Titles, pick};
use super::{Demo, DemoRequest, Emit};

pub(crate) const DEMO: Demo = Demo {
    name: "screening",
    about: "papers on street trees and heat, graded 0 to 3 under a rubric",
    rows: 600,
    request: || Ok(Request { model: Some(Arc::new(load_model("screening")?)), ..Request::default() }),
    make,
    compared_with: None,
};

const CRITERIA: [(&str, &str); 4] =
    [("C1", "measured cooling"), ("C2", "street setting"), ("C3", "health outcome"), ("C4", "cost and upkeep")];
const MUST_NOT: &str = "decision tree";

/// For each grade, what such papers study and what they measure.
#[rustfmt::skip]
const TOPICS: [([&str; 4], [&str; 3]); 4] = [
    (["Timber grading", "Orchard pruning", "Server room airflow", "Decision tree pruning"], ["yield", "running costs", "error rates"]),
    (["Green roofs", "Reflective paving", "Park ponds", "Rural shelter belts"], ["surface temperature", "storm run-off", "house prices"]),
    (["Urban canopy cover", "Pocket parks", "Tree watering schedules", "Species choice"], ["night-time heat", "cooling demand", "shade at noon"]),
    (["Street tree planting", "Street canopy loss", "Tree spacing on avenues", "Mature street trees"], ["pedestrian heat stress", "air temperature", "heat-related admissions"]),
];
const SETTINGS: [&str; 6] = [
    "a coastal city",
    "two dry summers",
    "twelve districts",
    "a humid climate",
    "a mid-sized town",
    "a ten-year record",
];
/// Each design with its level of evidence.
const DESIGNS: [(&str, &str); 5] = [
    ("a sensor study", "observational"),
    ("a simulation", "computational"),
    ("a paired trial", "experimental"),
    ("a cohort study", "prospective"),
    ("a systematic review", "systematic-review"),
];
const REASONS: [&str; 4] = [
    "nothing on trees in streets or on outdoor heat",
    "near the topic, but street trees are not the thing studied",
    "relates urban trees to heat, though not street by street",
    "measures what street trees do to heat where people walk",
];
const RAMBLING: &str = ", although the abstract leaves the sites, the season and the instruments unclear, so the full text may read otherwise";
const BATCHES: [&str; 8] = ["01", "02", "03", "04", "x01", "x02", "r01", "xr01"];

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let mut random = Rng::with_seed(order.seed);
    let mut titles = Titles::default();
    for number in 1..=order.rows {
        let relevance = pick(&[0, 0, 0, 1, 1, 1, 1, 2, 2, 3], &mut random);
        let design = pick(&DESIGNS, &mut random);
        let mut paper = candidate(number, relevance, design.0, &mut titles, &mut random);
        let grade = match random.u8(..100) {
            0..9 => relevance.saturating_sub(1),
            9..24 => (relevance + 1).min(3),
            _ => relevance,
        };
        let is_screened = random.f64() > 0.01;
        let ranked = rerank(relevance, design, &mut random);
        for (fields, is_filled) in [(screen(grade, &mut random), is_screened), (ranked, is_screened && grade == 3)] {
            // Every row has every key, as a table needs.
            for (key, value) in fields.as_object().into_iter().flatten() {
                paper[key] = if is_filled { value.clone() } else { Value::Null };
            }
        }
        paper["sub_criteria"] = CRITERIA.map(|(id, name)| json!({"id": id, "name": name})).into();
        paper["must_not"] = json!([MUST_NOT]);
        paper["truth"] = if relevance >= 2 { "real" } else { "benign" }.into();
        emit(paper)?;
    }
    Ok(())
}

/// A paper as the search found it, before anyone graded it.
fn candidate(number: usize, relevance: usize, design: &str, titles: &mut Titles, random: &mut Rng) -> Value {
    let (subjects, measures) = &TOPICS[relevance];
    let subject = pick(subjects, random);
    let measure = pick(measures, random);
    let setting = pick(&SETTINGS, random);
    let is_old = random.f64() < 0.07;
    let year = if is_old { random.u16(2004..2020) } else { random.u16(2023..2026) };
    json!({
        "cid": format!("P-{number:04}"),
        "title": titles.distinct(format!("{subject} and {measure}: {design} of {setting}")),
        "abstract": format!("This synthetic paper stands for {design} of {setting}. It asks what {} can do for {measure}.", subject.to_lowercase()),
        "authors": [{"name": format!("Synthetic Author-{:02}", random.u8(1..=40))}],
        "publication_date": format!("{year}-{:02}-{:02}", random.u8(1..=12), random.u8(1..=28)),
        "venue": format!("Synthetic Journal {}", random.u8(1..=9)),
        "citation_count": random.u32(..if is_old { 900 } else { 60 }),
        "origin_count": random.usize(1..=1 + relevance),
        "outside_window": is_old,
        "is_retracted": random.f64() < 0.01,
        "batch": pick(&BATCHES, random),
    })
}

/// The screener sometimes rambles, and sometimes forgets its criteria.
fn screen(grade: usize, random: &mut Rng) -> Value {
    let reason = format!("{}{}", REASONS[grade], if random.f64() < 0.03 { RAMBLING } else { "" });
    let hit = CRITERIA.iter().zip([0.93, 0.25 * grade as f64, 0.3, 0.2]);
    let hit: Vec<&str> =
        hit.filter(|(_, chance)| grade >= 2 && random.f64() < *chance).map(|((id, _), _)| *id).collect();
    json!({"score": grade, "reason": reason, "criteria_hit": hit})
}

/// The fields of a closer second reading, which only the papers with the top grade keep.
fn rerank(relevance: usize, (design, evidence): (&str, &str), random: &mut Rng) -> Value {
    let contradicts = random.f64() < 0.08;
    let relation = if contradicts { "contradicting" } else { pick(&["closely-related", "plan-influencing"], random) };
    let criteria: Map<_, _> =
        CRITERIA.iter().map(|(id, _)| ((*id).to_owned(), random.usize(..=relevance).into())).collect();
    let (finding, matters) = if contradicts {
        ("Dense crowns kept streets warmer at night by", "It questions planting as closely as possible.")
    } else {
        ("Shaded stretches were cooler in the afternoon by", "It gives a size for the cooling to plan around.")
    };
    json!({
        "criteria": criteria,
        "overall": relevance,
        "relation": relation,
        "evidence_level": evidence,
        "flags": {"review": design.ends_with("review"), "contradicts": contradicts},
        "key_finding": format!("{finding} {:.1} °C (synthetic).", 0.4 + random.f64() * 2.0),
        "why_it_matters": matters,
        "limitations": [pick(&["few sites", "clear days only", "no record of watering"], random)],
    })
}
