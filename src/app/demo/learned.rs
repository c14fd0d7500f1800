//! A synthetic quarter of support tickets with dispositions and no score. What makes one real is spread over its
//! component, its customer's plan, a count and its words, and one field is written only after triage.

use std::sync::Arc;

use cutline_core::policy::Goals;
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::{Request, load_model};
use cutline_score::learned;
use eyre::Result;
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::json;

use super::generator::pick;
use super::{Demo, DemoRequest, Emit};

pub(crate) const DEMO: Demo = Demo {
    name: "learned",
    about: "a quarter of tickets with dispositions and no score, scored by a model that learns from them",
    rows: 6000,
    request,
    make,
    compared_with: None,
};

/// 5 January 2026, a Monday.
const START: i64 = 1_767_571_200;
const DAYS: i64 = 91;

/// Here and in the lists below, each choice comes with what it adds to the log-odds that a ticket needs an engineer.
const COMPONENTS: [(&str, f64); 7] = [
    ("checkout", 1.6),
    ("login", 1.0),
    ("uploads", 0.6),
    ("reports", -0.3),
    ("billing", 0.0),
    ("search", -0.8),
    ("docs", -2.2),
];
const PLANS: [(&str, f64); 4] = [("free", -0.7), ("free", -0.7), ("team", 0.0), ("enterprise", 0.7)];
const SUBJECTS: [(&str, f64); 10] = [
    ("fails with an error", 2.0),
    ("times out", 1.6),
    ("shows wrong data", 1.2),
    ("is slow", 0.0),
    ("looks different", -1.0),
    ("question", -1.6),
    ("has a typo", -2.2),
    ("feature request", -2.4),
    ("settings are unclear", -1.5),
    ("feedback", -2.0),
];
const REMARKS: [(&str, f64); 14] = [
    ("It began after the last release.", 1.2),
    ("Nobody on our team can get past it.", 1.6),
    ("We cannot ship until this works.", 1.4),
    ("It happens every time, in every browser.", 1.1),
    ("Could someone look today?", 0.5),
    ("I have attached a screenshot.", 0.1),
    ("We use the mobile site.", 0.0),
    ("A colleague told me to write to you.", 0.0),
    ("Our account is the one in my signature.", 0.0),
    ("It went away when I tried again.", -1.6),
    ("No hurry, just curious.", -1.5),
    ("Where is this explained?", -1.0),
    ("I may have missed a setting.", -1.1),
    ("Thanks for a great product!", -0.6),
];

fn request() -> Result<Request> {
    let goals = Goals { budget: Some(40.0), ..Goals::default() };
    Ok(Request { model: Some(Arc::new(load_model(learned::NAME)?)), goals, ..Request::default() })
}

/// Without a trace id, a description would be taken for a copy of others that have the same remarks. The id is too long
/// to be learned as a word.
fn trace_id(ticket: i64) -> String {
    let mut random = Rng::with_seed(ticket as u64);
    format!("trace_{:032x}{:032x}", random.u128(..), random.u128(..))
}

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let mut random = Rng::with_seed(order.seed);
    for number in 0..order.rows as i64 {
        let component = pick(&COMPONENTS, &mut random);
        let plan = pick(&PLANS, &mut random);
        let subject = pick(&SUBJECTS, &mut random);
        let mut remarks: Vec<_> = (0..3).map(|_| pick(&REMARKS, &mut random)).collect();
        remarks.order_by_key(|remark| remark.0.len());
        remarks.dedup();
        let users = (1.0 / (1.0 - random.f64()).powf(1.3)).min(5000.0).floor();
        // Only large customers depend on reports, which neither field shows alone.
        let together = if (component.0, plan.0) == ("reports", "enterprise") { 3.0 } else { 0.0 };
        let effects: f64 = [component, plan, subject].iter().chain(&remarks).map(|(_, effect)| effect).sum();
        let log_odds = 1.3 * (effects + together + 0.6 * users.ln()) - 3.2;
        let is_real = random.f64() < 1.0 / (1.0 + (-log_odds).exp());
        let channel = pick(&["mail", "chat", "form"], &mut random);
        let remarks: Vec<&str> = remarks.iter().map(|(text, _)| *text).collect();
        emit(json!({
            "id": format!("T-{}", 20_000 + number),
            "time": Timestamp::from_second(START + number * DAYS * 86_400 / order.rows as i64)?.to_string(),
            "title": format!("{}{} {}", component.0[..1].to_uppercase(), &component.0[1..], subject.0),
            "description": format!("{} {}", remarks.join(" "), trace_id(number)),
            "component": component.0,
            "plan": plan.0,
            "users_affected": users as u32,
            "channel": channel,
            "handled_by": if is_real { "engineering" } else { "support" },
            "disposition": if is_real { "real" } else { "benign" },
        }))?;
    }
    Ok(())
}
