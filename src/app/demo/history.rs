//! A synthetic quarter of alerts with analysts' dispositions and no score. Some hosts trip a rule by
//! doing their job, which is what the history model can learn.

use std::sync::Arc;

use cutline_core::policy::Goals;
use cutline_engine::dataset::{Request, load_model};
use eyre::Result;
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::json;

use super::generator::pick;
use super::{Demo, DemoRequest, Emit};

pub(crate) const DEMO: Demo = Demo {
    name: "history",
    about: "a quarter of alerts with dispositions and no score, scored by rule and host",
    rows: 9000,
    request,
    make,
    compared_with: None,
};

/// 5 January 2026, a Monday.
const START: i64 = 1_767_571_200;
const DAYS: i64 = 91;
const FLEET: [&str; 6] = ["laptop", "laptop", "web", "app", "db", "kiosk"];

/// A detection rule.
struct Rule {
    name: &'static str,
    title: &'static str,
    severity: &'static str,
    /// The rule's share of all alerts, relative to the others.
    volume: usize,
    /// The hosts that trip the rule in their ordinary work, and their share of its alerts.
    regulars: (&'static [&'static str], f64),
    /// How often the rule's alert is real on any other host.
    real_rate: f64,
    /// The day on which the rule was switched on.
    since: i64,
}

#[rustfmt::skip]
const RULES: [Rule; 12] = [
    Rule { name: "network-sweep", title: "Many ports probed in a minute", severity: "low", volume: 22, regulars: (&["scanner-01", "scanner-02"], 0.88), real_rate: 0.65, since: 0 },
    Rule { name: "clock-drift", title: "System clock moved", severity: "info", volume: 14, regulars: (&["kiosk-01", "kiosk-02"], 0.5), real_rate: 0.002, since: 0 },
    Rule { name: "account-lockout", title: "Account locked after bad passwords", severity: "low", volume: 14, regulars: (&["printer-01"], 0.4), real_rate: 0.012, since: 0 },
    Rule { name: "new-service", title: "Service installed", severity: "medium", volume: 11, regulars: (&["build-01", "build-02"], 0.75), real_rate: 0.5, since: 0 },
    Rule { name: "bulk-file-read", title: "Thousands of files read in an hour", severity: "medium", volume: 9, regulars: (&["backup-01", "search-01"], 0.8), real_rate: 0.6, since: 0 },
    Rule { name: "unsigned-binary", title: "Unsigned program started", severity: "low", volume: 9, regulars: (&["build-01", "build-02"], 0.55), real_rate: 0.3, since: 0 },
    Rule { name: "remote-shell", title: "Remote shell opened out of hours", severity: "medium", volume: 6, regulars: (&["bastion-01"], 0.65), real_rate: 0.45, since: 0 },
    Rule { name: "usb-storage", title: "Removable drive attached", severity: "info", volume: 5, regulars: (&["kiosk-03"], 0.3), real_rate: 0.01, since: 0 },
    Rule { name: "dns-tunnel", title: "Long DNS names in a steady stream", severity: "medium", volume: 5, regulars: (&["mail-01"], 0.7), real_rate: 0.55, since: 55 },
    Rule { name: "macro-child", title: "Document started a command shell", severity: "medium", volume: 2, regulars: (&["laptop-04"], 0.2), real_rate: 0.55, since: 0 },
    Rule { name: "log-cleared", title: "Audit log cleared", severity: "high", volume: 2, regulars: (&["image-01"], 0.6), real_rate: 0.6, since: 0 },
    Rule { name: "agent-stopped", title: "Protection agent stopped", severity: "critical", volume: 1, regulars: (&["image-01"], 0.4), real_rate: 0.7, since: 0 },
];

/// Even a regular is sometimes the way in.
const REGULARS_REAL_RATE: f64 = 0.002;

fn request() -> Result<Request> {
    let goals = Goals { budget: Some(35.0), ..Goals::default() };
    let mut request = Request { model: Some(Arc::new(load_model("history")?)), goals, ..Request::default() };
    request.read_options.mapping.keys = vec!["rule".to_owned(), "host".to_owned()];
    Ok(request)
}

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let mut random = Rng::with_seed(order.seed);
    let mut seconds: Vec<i64> = (0..order.rows).map(|_| arrival(&mut random)).collect();
    seconds.sort_unstable();
    let tickets: Vec<&Rule> = RULES.iter().flat_map(|rule| std::iter::repeat_n(rule, rule.volume)).collect();
    for (number, second) in seconds.into_iter().enumerate() {
        let mut draws = std::iter::repeat_with(|| pick(&tickets, &mut random));
        let rule = draws.find(|rule| rule.since <= second / 86_400).unwrap_or(&RULES[0]);
        let (regulars, share) = rule.regulars;
        let (host, real_rate) = if random.f64() < share {
            (pick(regulars, &mut random).to_owned(), REGULARS_REAL_RATE)
        } else {
            (format!("{}-{:02}", pick(&FLEET, &mut random), random.u8(1..=4)), rule.real_rate)
        };
        emit(json!({
            "id": format!("H-{}", 10_000 + number),
            "time": Timestamp::from_second(START + second)?.to_string(),
            "title": format!("{} on {host}", rule.title),
            "rule": rule.name,
            "host": host,
            "severity": rule.severity,
            "disposition": if random.f64() < real_rate { "true positive" } else { "false positive" },
        }))?;
    }
    Ok(())
}

/// Seconds from the start. Weekends are half as busy.
fn arrival(random: &mut Rng) -> i64 {
    loop {
        let second = random.i64(0..DAYS * 86_400);
        if second / 86_400 % 7 < 5 || random.bool() {
            return second;
        }
    }
}
