//! Time and memory to learn from a synthetic queue of 20 fields, and to score another: `cargo bench --bench learn [-- COUNT]`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use eyre::{Result, ensure};
use serde_json::Value;

/// How many values each category has.
const CATEGORIES: [u64; 14] = [2, 3, 5, 8, 12, 20, 50, 100, 200, 500, 1000, 2000, 10_000, 50_000];
/// Half of them are whole.
const NUMBERS: usize = 6;

fn main() -> Result<()> {
    let count: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000_000);
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    write_queue(&folder.join("past.csv"), 0..count)?;
    write_queue(&folder.join("new.csv"), 2 * count..3 * count)?;
    println!(
        "{count} rows of {} fields beside id, time and truth; every field bears on the truth",
        CATEGORIES.len() + NUMBERS
    );

    let (seconds, memory, model) = run(folder, &["learn", "past.csv", "--save", "model.toml"])?;
    println!("learn: {seconds:.1} s, {memory}, {} terms", model["terms"].as_array().map_or(0, Vec::len));
    let (seconds, memory, report) = run(folder, &["eval", "new.csv", "--model", "model.toml"])?;
    let auc = report["separation"]["auc"].as_f64().unwrap_or_default();
    ensure!(report["items"] == count && auc > 0.7, "the model did not score the new queue: {report}");
    println!(
        "eval, which reads, scores and certifies: {:.0} rows a second, {memory}, AUC {auc:.3}",
        count as f64 / seconds
    );
    Ok(())
}

/// The seconds that a command took, its peak memory, and the JSON that it printed.
fn run(folder: &Path, arguments: &[&str]) -> Result<(f64, String, Value)> {
    let start = Instant::now();
    let output = folder.join("output.json");
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutline"));
    command.args(arguments).arg("--json").current_dir(folder);
    let mut child = command.stdout(File::create(&output)?).stderr(Stdio::null()).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = peak_kibibytes(child.id()).or(peak);
        std::thread::sleep(Duration::from_millis(5));
    }
    let seconds = start.elapsed().as_secs_f64();
    ensure!(child.wait()?.success(), "cutline {} failed", arguments.join(" "));
    let memory = peak.map_or("memory unknown".to_owned(), |peak| format!("{} MiB at most", peak / 1024));
    Ok((seconds, memory, serde_json::from_slice(&fs::read(output)?)?))
}

/// Linux only.
fn peak_kibibytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

fn write_queue(path: &Path, numbers: std::ops::Range<usize>) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut random = fastrand::Rng::with_seed(numbers.start as u64);
    let names = (0..CATEGORIES.len())
        .map(|field| format!("kind{field}"))
        .chain((0..NUMBERS).map(|field| format!("amount{field}")));
    writeln!(file, "id,time,{},truth", names.collect::<Vec<_>>().join(","))?;
    let effect = |field: usize, value: u64| fastrand::Rng::with_seed(value * 100 + field as u64).f64() * 2.0 - 1.0;
    for number in numbers {
        write!(file, "A-{number},{}", jiff::Timestamp::from_second(1_767_225_600 + number as i64)?)?;
        // Squaring makes a few values common and most rare, as in real exports.
        let values = CATEGORIES.map(|size| (random.f64().powi(2) * size as f64) as u64);
        let mut log_odds = 1.5 * effect(99, values[3] * 100 + values[5]) - 3.0;
        for (field, value) in values.into_iter().enumerate() {
            log_odds += effect(field, value);
            write!(file, ",v{value}")?;
        }
        for field in 0..NUMBERS {
            let share = random.f64();
            log_odds += share - 0.5;
            write!(file, ",{:.*}", if field % 2 == 0 { 0 } else { 4 }, (share * 8.0).exp())?;
        }
        writeln!(file, ",{}", random.f64() < 1.0 / (1.0 + (-log_odds).exp()))?;
    }
    Ok(file.flush()?)
}
