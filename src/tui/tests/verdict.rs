//! The dashboard shows the verdict that it saves and signs. Every queue here is synthetic.

use cutline_engine::dataset::{Mode, PolicyFile, QueueLoader, Request};

use super::harness::Driver;

fn random_queue(random: &mut fastrand::Rng) -> String {
    let miss_rate = [0.0, 0.03, 0.3][random.usize(..3)];
    let mut text = "id,verdict,confidence,truth\n".to_owned();
    for row in 0..random.usize(60..500) {
        let is_real = random.bool();
        let verdict = if !is_real || random.f64() < miss_rate { "close" } else { "escalate" };
        text += &format!("i{row},{verdict},0.{},{is_real}\n", random.u8(80..100));
    }
    text
}

#[test]
fn the_screen_the_saved_policy_and_the_report_give_the_verdict_of_a_check() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut met = std::collections::BTreeSet::new();
    for _ in 0..12 {
        let mut driver = Driver::csv(&random_queue(&mut random));
        let policy = driver.folder.path().join("policy.toml");
        let report = driver.folder.path().join("report.html");
        driver.resize(140, 40).keys(&format!("B0.{}\n", random.u8(81..95)));
        // A review changes the evidence after the queue was read.
        driver.keys("r");
        let screen = driver.text();
        driver.keys(&format!("w{}\nR{}\n", policy.display(), report.display()));
        let inputs = driver.request.inputs.clone();
        let request = Request { inputs, mode: Mode::MEASURE, ..PolicyFile::read(&policy).unwrap() };
        let verdict = QueueLoader::new(request).unwrap().load(|_| Ok(())).unwrap().certificate().verdict.name();
        assert!(screen.contains(&format!(" {verdict} · ")), "{verdict}\n{screen}");
        assert!(std::fs::read_to_string(policy).unwrap().contains(&format!("verdict = \"{verdict}\"")));
        assert!(std::fs::read_to_string(report).unwrap().to_lowercase().contains(&format!("<title>{verdict}")));
        met.insert(verdict);
    }
    assert_eq!(met.len(), 3);
}
