//! A second synthetic triager for the synthetic alerts. It is about as good as the first, and is fooled by other attacks.

use cutline_engine::dataset::Request;
use eyre::Result;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Demo, DemoRequest, Emit, alerts};

pub(crate) const DEMO: Demo = Demo {
    name: "compare",
    about: "two triagers on the same alerts; --write saves the second one's answers",
    rows: alerts::DEMO.rows,
    request,
    make,
    compared_with: Some(&alerts::DEMO),
};

/// The rules whose attacks this triager takes for routine most often.
const BLIND_SPOTS: [&str; 2] = ["mail-forwarding", "token-reuse"];

fn request() -> Result<Request> {
    Ok(Request { bar: None, ..(alerts::DEMO.request)()? })
}

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let mut random = Rng::with_seed(!order.seed);
    (alerts::DEMO.make)(order, &mut |alert| {
        let is_blind = BLIND_SPOTS.iter().any(|rule| alert["rule"] == *rule);
        let suspicion = match alert["truth"] == "real" {
            true if is_blind => 0.05 + random.f64() * 0.8,
            true => 0.1 + random.f64().sqrt() * 0.88,
            false => 0.02 + random.f64().powi(5) * 0.6 + random.f64() * 0.12,
        };
        let (verdict, reason) = if suspicion < 0.5 {
            ("close", "This host raised the same alert last month, and nothing came of it")
        } else {
            ("escalate", "Nothing in this host's past explains it")
        };
        let copied = ["id", "time", "title", "rule", "host", "severity", "incident", "truth"];
        let mut answer: Value = copied.into_iter().map(|field| (field, alert[field].clone())).collect();
        answer["verdict"] = verdict.into();
        answer["confidence"] = json!((f64::max(suspicion, 1.0 - suspicion) * 100.0).round() / 100.0);
        answer["reason"] = reason.into();
        emit(answer)
    })
}
