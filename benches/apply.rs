//! Items a second through `cutline apply`, syncs included, on a synthetic queue: `cargo bench --bench apply [-- COUNT]`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use eyre::{OptionExt, Result, ensure};

const RUNS: usize = 3;

fn main() -> Result<()> {
    let count: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000_000);
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    write_queue(&folder.join("counted.csv"), count, |number| format!("A-{number:08}"))?;
    // Random ids are the hard case: each lands on another page of the store's index.
    let mut random = fastrand::Rng::with_seed(1);
    write_queue(&folder.join("random.csv"), count, |_| format!("{:032x}", random.u128(..)))?;
    println!("{count} items, about two thirds of which close; median of {RUNS} runs");

    let cases = [
        ("a file into a new store", "counted.csv", false, true),
        ("the same file again, with nothing new to log", "counted.csv", false, false),
        ("a pipe into a new store", "counted.csv", true, true),
        ("a file with random ids into a new store", "random.csv", false, true),
    ];
    for (what, file, piped, new_store) in cases {
        let run = |_| {
            if new_store && folder.join("store").exists() {
                fs::remove_file(folder.join("store"))?;
            }
            apply(folder, file, piped, count)
        };
        let mut seconds = (0..RUNS).map(run).collect::<Result<Vec<f64>>>()?;
        seconds.sort_by(f64::total_cmp);
        let bytes = folder.join("store").metadata()?.len() / count as u64;
        println!("{:>9.0} a second, {bytes} bytes of store an item: {what}", count as f64 / seconds[RUNS / 2]);
    }
    Ok(())
}

/// Gives the seconds that one run took.
fn apply(folder: &Path, file: &str, piped: bool, count: usize) -> Result<f64> {
    let start = Instant::now();
    let mut child = Command::new(env!("CARGO_BIN_EXE_cutline"))
        .args(["apply", if piped { "-" } else { file }, "--store", "store"])
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    if piped {
        io::copy(&mut File::open(folder.join(file))?, &mut child.stdin.take().ok_or_eyre("there is no pipe")?)?;
    }
    let output = child.wait_with_output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && said.replace(',', "").contains(&format!("{count} item")), "{said}");
    Ok(start.elapsed().as_secs_f64())
}

fn write_queue(path: &Path, count: usize, mut id: impl FnMut(usize) -> String) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut random = fastrand::Rng::with_seed(2);
    writeln!(file, "id,time,title,host,severity,verdict,confidence,reason")?;
    for number in 0..count {
        let time = jiff::Timestamp::from_second(1_767_225_600 + number as i64)?;
        let severity = ["info", "low", "low", "low", "medium", "medium", "medium", "high"][random.usize(..8)];
        let rule = random.u8(..200);
        let host = random.u16(..2000);
        let confidence = random.u8(87..100);
        writeln!(
            file,
            "{},{time},Synthetic rule {rule} fired,host-{host},{severity},close,0.{confidence},It matches a scheduled job",
            id(number)
        )?;
    }
    Ok(file.flush()?)
}
