//! Messages a second, from an mbox of synthetic mail to the result: `cargo bench --bench messages [-- COUNT]`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use eyre::{Result, ensure};
use serde_json::Value;

const MESSAGE_BYTES: usize = 2048;
const RUNS: usize = 3;

fn main() -> Result<()> {
    let count: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let folder = tempfile::tempdir()?;
    cutline(folder.path(), &["demo", "messages", "--write", "demo.jsonl", "--rows", &count.to_string()])?;
    let mbox = folder.path().join("inbox.mbox");
    write_mbox(&fs::read_to_string(folder.path().join("demo.jsonl"))?, &mbox)?;
    println!("{count} messages of {} bytes on average, median of {RUNS} runs", mbox.metadata()?.len() / count as u64);

    for (what, command) in [("read and scored", "eval"), ("read, scored and explained", "score")] {
        let runs = (0..RUNS).map(|_| cutline(folder.path(), &[command, "inbox.mbox", "--json"]));
        let mut seconds = runs.collect::<Result<Vec<f64>>>()?;
        seconds.sort_by(f64::total_cmp);
        println!("{:>9.0} a second {what} (cutline {command} --json)", count as f64 / seconds[RUNS / 2]);
    }
    Ok(())
}

/// Runs the program and gives the seconds that it took.
fn cutline(folder: &Path, arguments: &[&str]) -> Result<f64> {
    let start = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_cutline"))
        .args(arguments)
        .current_dir(folder)
        .stdout(Stdio::null())
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(start.elapsed().as_secs_f64())
}

/// The demo's messages are short, so each is lengthened with the prose of others. Quoted text would be skipped.
fn write_mbox(demo: &str, path: &Path) -> Result<()> {
    let messages = demo.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let text = |message: &Value, field: &str| message[field].as_str().unwrap_or_default().to_owned();
    let prose =
        |message: &Value| text(message, "body").split("\n\n").find(|part| !part.ends_with(',')).map(String::from);
    let mut paragraphs = messages.iter().filter_map(prose).cycle();
    let mut file = BufWriter::new(File::create(path)?);
    for message in &messages {
        let sent: jiff::Timestamp = text(message, "time").parse()?;
        let [from, id, thread, subject, body] =
            ["from", "id", "thread", "subject", "body"].map(|field| text(message, field));
        let mut mail = format!(
            "From - {}\nFrom: {from}\nTo: team@example.com\nDate: {}\nMessage-ID: <{id}>\nReferences: <{thread}>\nSubject: {subject}\n\n",
            sent.strftime("%a %b %e %T %Y"),
            sent.strftime("%a, %d %b %Y %T +0000"),
        );
        while mail.len() + body.len() < MESSAGE_BYTES {
            mail += &(paragraphs.next().unwrap_or_default() + "\n\n");
        }
        writeln!(file, "{mail}{body}\n")?;
    }
    Ok(file.flush()?)
}
