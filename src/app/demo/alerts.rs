//! A synthetic month of security alerts, with a triager that is mostly right and sometimes sure and wrong.

use cutline_core::mapping::FieldNames;
use cutline_core::policy::{Bar, Goals};
use cutline_core::queue::{Role, Scale};
use cutline_engine::dataset::Request;
use eyre::Result;
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::generator::pick;
use super::{Demo, DemoRequest, Emit};

pub(crate) const DEMO: Demo = Demo {
    name: "alerts",
    about: "a month of security alerts with a triager's verdicts and insight scores",
    rows: 4200,
    request,
    make,
    compared_with: None,
};

/// 1 March 2026, a Sunday.
const START: i64 = 1_772_323_200;
const DAYS: usize = 30;

/// A detection rule, and how its alerts tend to turn out.
struct Detector {
    rule: &'static str,
    title: &'static str,
    /// The rule's share of all alerts, relative to the others.
    volume: u32,
    real_rate: f64,
    /// The rule's usual place on the standard scale.
    level: usize,
    /// What the triager says when it closes, and when it escalates.
    reasons: [&'static str; 2],
}

#[rustfmt::skip]
const DETECTORS: [Detector; 14] = [
    Detector { rule: "port-scan", title: "Port scan from an internal address", volume: 190, real_rate: 0.015, level: 0,
        reasons: ["The source is the vulnerability scanner, inside its weekly window", "The source is a workstation that has never scanned before"] },
    Detector { rule: "failed-logins", title: "Burst of failed sign-ins", volume: 170, real_rate: 0.04, level: 1,
        reasons: ["One client retried a stale password after a rotation", "Many accounts were tried once each from one address"] },
    Detector { rule: "impossible-travel", title: "Sign-ins from two distant places", volume: 130, real_rate: 0.07, level: 2,
        reasons: ["The second address is the company's VPN exit", "The second device is new and skipped the second factor"] },
    Detector { rule: "rare-domain", title: "DNS queries to a rarely seen domain", volume: 120, real_rate: 0.04, level: 1,
        reasons: ["The domain belongs to a browser extension's update service", "The domain is four days old and is queried every 60 seconds"] },
    Detector { rule: "expired-certificate", title: "Connection with an expired certificate", volume: 80, real_rate: 0.005, level: 0,
        reasons: ["It is a test service whose renewal is already ticketed", "The certificate's name does not match any service of ours"] },
    Detector { rule: "encoded-command", title: "Encoded PowerShell command", volume: 75, real_rate: 0.16, level: 2,
        reasons: ["The parent process is the software deployment agent", "The parent process is a document viewer"] },
    Detector { rule: "mail-forwarding", title: "Mailbox forwarding rule added", volume: 50, real_rate: 0.2, level: 1,
        reasons: ["It forwards to a colleague during recorded leave", "It forwards invoices to an outside address and hides them"] },
    Detector { rule: "token-reuse", title: "Token reused from a new region", volume: 45, real_rate: 0.24, level: 2,
        reasons: ["The region matches a build runner that moved last week", "The token was used from two networks within one minute"] },
    Detector { rule: "large-upload", title: "Large upload to an unlisted host", volume: 45, real_rate: 0.2, level: 2,
        reasons: ["The size and hour match the nightly off-site backup", "An archive of the shared drive left just after it was made"] },
    Detector { rule: "public-bucket", title: "Storage bucket made public", volume: 25, real_rate: 0.25, level: 2,
        reasons: ["The bucket holds the website's static files", "The bucket holds database exports"] },
    Detector { rule: "new-admin", title: "Account added to an admin group", volume: 30, real_rate: 0.33, level: 3,
        reasons: ["A change ticket names this account and this group", "No ticket exists, and the account was made an hour ago"] },
    Detector { rule: "secret-read", title: "Production secrets read in bulk", volume: 20, real_rate: 0.45, level: 3,
        reasons: ["The reader is the deployment role, during a release", "The reader is a person's role that never used this vault"] },
    Detector { rule: "credential-dump", title: "Memory of the sign-in service read", volume: 12, real_rate: 0.65, level: 4,
        reasons: ["The process has the name of the endpoint protection agent", "An unsigned tool opened the process from a temporary folder"] },
    Detector { rule: "backup-deleted", title: "Backups deleted, then files renamed", volume: 8, real_rate: 0.7, level: 4,
        reasons: ["It looks like the retention job, which runs under this account", "Thousands of files got a new extension within a minute"] },
];

const HOSTS: [&str; 8] = ["laptop", "laptop", "laptop", "web", "build", "db", "mail", "vpn"];

fn request() -> Result<Request> {
    let goals = Goals { budget: Some(70.0), ..Goals::default() };
    let mut request = Request { bar: Some(Bar::At(0.85)), goals, ..Request::default() };
    request.read_options.mapping.fields.insert(Role::Group, FieldNames::One("incident".to_owned()));
    Ok(request)
}

fn make(order: &DemoRequest, emit: Emit) -> Result<()> {
    let mut random = Rng::with_seed(order.seed);
    let mut times: Vec<i64> = (0..order.rows).map(|_| arrival(&mut random)).collect();
    times.sort_unstable();
    let mut open_incident: Option<(usize, String)> = None;
    for (number, time) in times.into_iter().enumerate() {
        let detector = pick_detector(&mut random);
        let real = random.f64() < detector.real_rate;
        let mut host = format!("{}-{:02}", pick(&HOSTS, &mut random), random.u8(1..=9));
        let mut incident = String::new();
        if real {
            // One real alert in twelve is a further sign of the last incident.
            let (id, at) = open_incident.take().filter(|_| random.u8(..12) == 0).unwrap_or((number, host));
            incident = format!("INC-{}", 1000 + id);
            host = at.clone();
            open_incident = Some((id, at));
        }
        let mut alert = json!({
            "id": format!("A-{}", 1000 + number),
            "time": Timestamp::from_second(time)?.to_string(),
            "title": detector.title,
            "rule": detector.rule,
            "host": host,
        });
        triage(&mut alert, detector, real, &mut random);
        add_signals(&mut alert, real, &mut random);
        alert["incident"] = incident.into();
        alert["truth"] = if real { "real" } else { "benign" }.into();
        emit(alert)?;
    }
    Ok(())
}

/// When an alert comes. The queue is busier on working days and in working hours.
fn arrival(random: &mut Rng) -> i64 {
    loop {
        let day = random.usize(..DAYS);
        let second = random.i64(0..86_400);
        let weekend = matches!(day % 7, 0 | 6);
        let chance = if weekend { 0.55 } else { 1.0 } * if (8 * 3600..18 * 3600).contains(&second) { 1.0 } else { 0.4 };
        if random.f64() < chance {
            return START + day as i64 * 86_400 + second;
        }
    }
}

fn pick_detector(random: &mut Rng) -> &'static Detector {
    let mut ticket = random.u32(..DETECTORS.iter().map(|detector| detector.volume).sum::<u32>());
    for detector in &DETECTORS {
        if ticket < detector.volume {
            return detector;
        }
        ticket -= detector.volume;
    }
    &DETECTORS[0]
}

/// A bell around `centre`, kept from 0 to 1, with two decimals.
fn around(random: &mut Rng, centre: f64, spread: f64) -> f64 {
    let bell = (random.f64() + random.f64() + random.f64() - 1.5) * 2.0;
    ((centre + bell * spread).clamp(0.0, 1.0) * 100.0).round() / 100.0
}

/// Adds the alert's severity, and the triager's verdict, confidence and reason.
fn triage(alert: &mut Value, detector: &Detector, real: bool, random: &mut Rng) {
    let level = match random.u8(..10) {
        0 => detector.level.saturating_sub(1),
        1 if detector.level < 3 => detector.level + 1,
        _ => detector.level,
    };
    // Serious attacks hide behind routine names, which is what fools a triager while it is sure.
    let disguised = real && level >= 3 && random.f64() < 0.17;
    let suspicion = match (real, disguised) {
        (true, true) => around(random, 0.02, 0.012),
        (true, false) => around(random, 0.62, 0.24),
        (false, _) => 0.01 + random.f64().powi(5) * 0.72 + around(random, 0.045, 0.035),
    };
    let close = suspicion < 0.5;
    let confidence = (suspicion.max(1.0 - suspicion).min(0.99) * 100.0).round() / 100.0;
    alert["severity"] = Scale::standard().names()[level].as_str().into();
    alert["verdict"] = if close { "close" } else { "escalate" }.into();
    alert["confidence"] = confidence.into();
    alert["reason"] = detector.reasons[usize::from(!close)].into();
}

/// Adds the signals of the insight model, each around one centre for benign alerts and another for attacks.
fn add_signals(alert: &mut Value, real: bool, random: &mut Rng) {
    let centres = [
        ("provenance", 0.62, 0.8),
        ("recency", 0.55, 0.76),
        ("surprise", 0.27, 0.68),
        ("motif_density", 0.38, 0.62),
        ("controllability", 0.8, 0.82),
        ("label_coverage", 0.93, 0.92),
    ];
    for (name, benign, attack) in centres {
        let spread = if name == "label_coverage" { 0.11 } else { 0.18 };
        alert[name] = around(random, if real { attack } else { benign }, spread).into();
    }
    alert["low_support"] = (random.f64() < 0.08).into();
}
