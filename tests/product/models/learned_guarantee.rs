//! The promise of `tune --model learned`, tried on seeded queues that invite a model to memorise them.
//! `SIMULATED_QUEUES=1000` runs more.

use std::fmt::Write;

use fastrand::Rng;
use rayon::prelude::*;

use crate::support::Folder;

const MAX_MISS: f64 = 0.2;
const OPTIONS: &str = "--map group=incident --max-miss 20%";

/// An incident has up to five alerts over a few days, with one truth, one session and one user. Only the rule and the
/// size say anything about a new incident.
fn queue(seed: u64, incidents: usize, month: u8) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = "id,time,incident,rule,size,session,user,truth\n".to_owned();
    for incident in 0..incidents {
        let rule = random.u8(..6);
        let user = random.u16(..150);
        let day = random.u8(1..=24);
        let real = random.f64() < [0.8, 0.6, 0.4, 0.2, 0.1, 0.05][usize::from(rule)];
        let session = random.u32(..);
        for alert in 0..[1, 1, 2, 5][random.usize(..4)] {
            let size = random.f64() + if real { 0.2 } else { 0.0 };
            let day = day + alert;
            let name = format!("{seed}-{incident}");
            writeln!(
                text,
                "{name}-{alert},2026-{month:02}-{day:02},{name},r{rule},{size:.3},s{session},u{user},{real}"
            )
            .unwrap();
        }
    }
    text
}

/// The share of new incidents that the policy from `tuning` misses, or `None` when it certified nothing.
fn true_miss_rate(seed: u64, future: &Folder, tuning: &str) -> Option<f64> {
    let folder = Folder::with("q.csv", queue(seed, 240, 1));
    let tuned = folder.run(&format!("{tuning} {OPTIONS} --save p.toml"));
    if tuned.code == 1 {
        return None;
    }
    tuned.ok();
    let report = folder.run(&format!("cutline eval {} --policy p.toml --json", future.path("q.csv").display())).json();
    Some(report["certificate"]["missed"].as_f64()? / report["certificate"]["incidents"].as_f64()?)
}

fn trial(queues: u64, tuning: &str) -> (usize, usize) {
    let future = Folder::with("q.csv", queue(0, 2000, 2));
    let rates: Vec<f64> =
        (1..=queues).into_par_iter().filter_map(|seed| true_miss_rate(seed, &future, tuning)).collect();
    let broken = rates.iter().filter(|&&rate| rate > MAX_MISS).count();
    println!("{queues} queues: {} certified, {broken} broke the target", rates.len());
    (rates.len(), broken)
}

#[test]
fn a_tuned_learned_model_breaks_its_target_in_at_most_one_queue_of_twenty() {
    let queues: usize = std::env::var("SIMULATED_QUEUES").map_or(40, |count| count.parse().unwrap());
    let (certified, broken) = trial(queues as u64, "cutline tune q.csv --model learned");
    assert!(certified * 4 >= queues * 3 && broken * 20 <= queues, "{certified} certified, {broken} broken");
}

#[test]
fn the_same_queues_do_fool_a_model_that_is_tuned_on_its_own_labels() {
    let learn = "cutline learn q.csv --use rule,size,session,user --save m.toml";
    let forget = "sed -e '/^.tuned_on/,$d' -e '/^required/d' m.toml > forgetful.toml";
    let (_, broken) = trial(6, &format!("{learn} && {forget} && cutline tune q.csv --model forgetful.toml"));
    assert!(broken >= 3, "{broken}");
}
