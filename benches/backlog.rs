//! Times likeliest first in the real dashboard: from a review's key to the frame that shows the new order.
//!
//! `cargo bench --bench backlog -- [ABSTRACTS…]`. The default is 10,000 and 200,000 synthetic abstracts.

#[allow(dead_code)]
#[path = "../tests/product/pty.rs"]
mod pty;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use eyre::Result;
use fastrand::Rng;
use pty::Pty;

const SIZE: (u16, u16) = (160, 48);
const WORDS: usize = 220;
const VOCABULARY: f64 = 100_000.0;
/// Labels that the file comes with, as after a day of reading. One in ten is real.
const LABELLED: usize = 1000;
const REVIEWS: usize = 40;

/// Words follow Zipf's law, and each of fifty subjects adds some of its own.
fn write_abstracts(count: usize, path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut random = Rng::with_seed(1);
    writeln!(file, "id,title,abstract,truth")?;
    for row in 0..count {
        let is_real = row.is_multiple_of(if row < LABELLED { 10 } else { 50 });
        let subject = if is_real { 0 } else { random.usize(1..50) };
        let mut word = |_| match random.u8(..10) {
            0 => format!("s{subject}t{} ", random.u8(..)),
            _ => format!("w{} ", VOCABULARY.powf(random.f64()) as usize),
        };
        let [title, text]: [String; 2] = [12, WORDS].map(|length| (0..length).map(&mut word).collect());
        let truth = if row >= LABELLED {
            ""
        } else if is_real {
            "real"
        } else {
            "benign"
        };
        writeln!(file, "p{row},{title},{text},{truth}")?;
    }
    Ok(file.flush()?)
}

/// From `key` until the order rests on this many real and benign labels.
fn time(pty: &mut Pty, key: &str, [real, benign]: [usize; 2]) -> Duration {
    let fitted = format!("{real} relevant and {benign} irrelevant");
    let start = Instant::now();
    pty.send(key);
    let took = pty.wait_until(&fitted, |pty| pty.is_between_frames() && pty.text().contains(&fitted)) - start;
    while pty.listen(Duration::from_millis(100)).is_some() {}
    took
}

fn main() -> Result<()> {
    let counts: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    for count in if counts.is_empty() { vec![10_000, 200_000] } else { counts } {
        let folder = tempfile::tempdir()?;
        write_abstracts(count, &folder.path().join("papers.csv"))?;
        let mut pty = Pty::start(folder.path(), "exec cutline papers.csv", SIZE);
        pty.wait_for("papers.csv");
        while pty.listen(Duration::from_secs(3)).is_some() {}
        let mut labels = [LABELLED / 10, LABELLED - LABELLED / 10];
        let first = time(&mut pty, ":likeliest\r", labels);
        let review = |review: usize| {
            labels[review % 2] += 1;
            time(&mut pty, ["r", "b"][review % 2], labels).as_secs_f64() * 1e3
        };
        let mut times: Vec<f64> = (0..REVIEWS).map(review).collect();
        times.sort_by(f64::total_cmp);
        let median = times[REVIEWS / 2];
        let slowest = times[REVIEWS - 1];
        println!(
            "{count:>7} abstracts: first order {first:.1?}; after a review {median:.0} ms median, {slowest:.0} ms slowest of {REVIEWS}"
        );
    }
    Ok(())
}
