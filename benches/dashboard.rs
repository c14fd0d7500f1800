//! Times the real dashboard in a pseudo-terminal, from the bytes of an event to the last byte of its frame.
//!
//! `cargo bench --bench dashboard -- [ROWS | FILE]`. The default is a million synthetic alerts with groups and a model.

#[allow(dead_code)]
#[path = "../tests/product/pty.rs"]
mod pty;

use std::process::Command;
use std::time::{Duration, Instant};

use pty::Pty;

const SIZE: (u16, u16) = (160, 48);
const PAGE_DOWN: &str = "\x1B[6~";

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |share: f64| times[((times.len() - 1) as f64 * share).round() as usize].as_secs_f64() * 1e3;
    match times.len() {
        1 => println!("{name:<34} {:>9.2} ms", at(0.0)),
        count @ ..100 => println!("{name:<34} {:>9.2} ms median, {:>7.2} ms slowest of {count}", at(0.5), at(1.0)),
        count => println!("{name:<34} {:>9.2} ms median, {:>7.2} ms 99th percentile of {count}", at(0.5), at(0.99)),
    }
}

/// From `act` to the end of the first frame that satisfies `shown`.
fn time(pty: &mut Pty, act: impl FnOnce(&mut Pty), shown: impl Fn(&Pty) -> bool) -> Duration {
    let written = pty.written.len();
    let start = Instant::now();
    act(pty);
    pty.wait_until("a frame", |pty| pty.written.len() > written && pty.is_between_frames() && shown(pty)) - start
}

fn settle(pty: &mut Pty, quiet: Duration) {
    while pty.listen(quiet).is_some() {}
}

fn drag(pty: &mut Pty, handle: &str) -> Vec<Duration> {
    let (x, y) = pty.find(handle);
    time(pty, |pty| _ = pty.mouse(0, (x, y)), |_| true);
    let times = (0..1000)
        .map(|step: u16| time(pty, |pty| _ = pty.mouse(32, (10 + (step % 160).abs_diff(80), y)), |_| true))
        .collect();
    pty.release((x, y));
    settle(pty, Duration::from_millis(500));
    times
}

fn list_title(pty: &Pty) -> String {
    pty.text()
        .lines()
        .find(|line| line.starts_with("╭ Items"))
        .and_then(|line| line.split('╮').next())
        .unwrap_or_default()
        .to_owned()
}

fn relist(pty: &mut Pty, keys: &str) -> Vec<Duration> {
    let before = list_title(pty);
    let took = time(pty, |pty| _ = pty.send(keys), |pty| list_title(pty) != before && !list_title(pty).contains('…'));
    settle(pty, Duration::from_millis(500));
    vec![took]
}

/// Three pages down is past the rows that were fetched ahead. A row shows `…` until its text has come.
fn fill_in(pty: &mut Pty) -> Duration {
    let is_waiting = |pty: &Pty| pty.text().lines().any(|line| line.contains(" …  "));
    let took = time(
        pty,
        |pty| _ = pty.send(&PAGE_DOWN.repeat(3)).wait_until("rows that wait", is_waiting),
        |pty| !is_waiting(pty),
    );
    settle(pty, Duration::from_millis(700));
    took
}

/// Until the matrix shows what the key has changed.
fn change_matrix(pty: &mut Pty, key: &str) -> Duration {
    let matrix = |pty: &Pty| pty.text().lines().filter(|line| line.contains("cleared")).take(1).collect::<String>();
    let before = matrix(pty);
    let took = time(pty, |pty| _ = pty.send(key), |pty| matrix(pty) != before);
    settle(pty, Duration::from_millis(700));
    took
}

/// A policy in which fifty narrow bands of confidence are kept open, closed or given a bar.
fn fifty_exceptions() -> String {
    let exception = |number: usize| {
        let then = ["then = \"escalate\"", "then = \"close\"", "bar = 0.97"][number % 3];
        format!(
            "[[exception]]\nwhen = \"rule is present and confidence >= 0.{0} and confidence < 0.{0}5\"\n{then}\n",
            99 - number
        )
    };
    "version = 2\n".to_owned() + &(0..50).map(exception).collect::<String>()
}

fn open(folder: &std::path::Path, arguments: &str) -> Pty {
    let start = Instant::now();
    let mut pty = Pty::start(folder, &format!("exec cutline {arguments} --store store --fresh"), SIZE);
    report("first rows", vec![pty.wait_until("rows", |pty| pty.text().contains('▸')) - start]);
    report(
        "whole queue",
        vec![pty.wait_until("the whole", |pty| pty.text().contains("% sure") || pty.text().contains('✗')) - start],
    );
    pty
}

fn main() {
    let argument = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or("1000000".to_owned());
    // Memory stands in for the disk where it can, so that a review's time leaves out the sync.
    let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let data = tempfile::tempdir().unwrap();
    let is_demo = argument.parse::<usize>().is_ok();
    let queue = if is_demo {
        let path = data.path().join("alerts.csv");
        let made = Command::new(env!("CARGO_BIN_EXE_cutline"))
            .args(["demo", "--rows", &argument, "--write"])
            .arg(&path)
            .status();
        assert!(made.unwrap().success());
        format!("{} --map group=incident", path.display())
    } else {
        std::path::absolute(&argument).unwrap().display().to_string()
    };
    let mut pty = open(folder.path(), &queue);
    settle(&mut pty, Duration::from_secs(4));
    report("drag the bar", drag(&mut pty, "●"));
    report("drag the floor", drag(&mut pty, "●high"));
    settle(pty.send("\r"), Duration::from_millis(500));
    report("drag the bar with a row open", drag(&mut pty, "●"));
    settle(pty.send("2"), Duration::from_secs(2));
    let scroll = |_| {
        let took = time(&mut pty, |pty| _ = pty.mouse(65, (40, 30)), |_| true);
        settle(&mut pty, Duration::from_millis(15));
        took
    };
    report("scroll with the pane open", (0..300).map(scroll).collect());
    settle(pty.send("1\r"), Duration::from_millis(500));
    report("open a cell", relist(&mut pty, "m"));
    relist(&mut pty, "m");
    report("filter on a decision field", relist(&mut pty, "fconfidence < 0.9\r"));
    relist(&mut pty, "\x1B");
    // Few items are like this, so in order of confidence each lies far from the next.
    relist(&mut pty, "ftruth == real and verdict == close\r");
    report("fill in scattered rows", (0..15).map(|_| fill_in(&mut pty)).collect());
    relist(&mut pty, "\x1B");
    report("sort", [":sort\r", ":sort\r", ":reverse\r"].map(|keys| relist(&mut pty, keys)).concat());
    let review = |done: usize| {
        let took =
            time(&mut pty, |pty| _ = pty.send("r"), |pty| pty.text().contains(&format!(" {done} reviewed today")));
        settle(&mut pty, Duration::from_millis(15));
        took
    };
    report("review an item", (1..=150).map(review).collect());
    pty.send("\t").wait_for("How much can be");
    report("drag the bar in the trade-off view", drag(&mut pty, "●"));
    let written = pty.written.len();
    settle(&mut pty, Duration::from_secs(3));
    println!("{:<34} {:>9} bytes", "drawn in 3 idle seconds", pty.written.len() - written);
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", pty.child.process_id().unwrap())).unwrap_or_default();
    if let Some(kib) =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok())
    {
        println!("{:<34} {:>9} MiB", "peak memory", kib / 1024);
    }
    if is_demo {
        drop(pty);
        println!("with the bar on the model's score:");
        let mut pty = open(folder.path(), &format!("{queue} --cut score"));
        settle(pty.send(":model\r"), Duration::from_secs(3));
        report("change a weight, rescore, reindex", (0..15).map(|_| change_matrix(&mut pty, "l")).collect());
        drop(pty);
        println!("with fifty exceptions:");
        std::fs::write(folder.path().join("exceptions.toml"), fifty_exceptions()).unwrap();
        let mut pty = open(folder.path(), &format!("{queue} --policy exceptions.toml"));
        settle(&mut pty, Duration::from_secs(3));
        report("drag the bar", drag(&mut pty, "●"));
        settle(pty.send("S0.9\r:exceptions\r"), Duration::from_secs(2));
        report("switch an exception", (0..15).map(|_| change_matrix(&mut pty, " ")).collect());
    }
}
