//! `apply`, `audit` and `ask`, and the store under them. Every queue here is synthetic.

mod apply;
mod ask;
mod audit;
mod durability;
mod endpoint;
mod findings;
mod histories;
mod live;
mod migration;
mod plans;
mod policies;
mod shared_store;
mod sharing;
mod sheets;
mod status_report;
mod streams;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::Folder;

const PATIENCE: Duration = Duration::from_secs(60);
const HEADER: &str = "id,title,severity,verdict,confidence,reason,truth\n";
const ROWS: &str = "\
n1,Port sweep,low,close,0.97,weekly scan,fp
n2,Vault opened,critical,close,0.98,usual hour,tp
n3,New device,medium,close,0.55,cannot tell,tp
";

fn queue() -> Folder {
    Folder::with("q.csv", format!("{HEADER}{ROWS}"))
}

/// Every third item is at the floor and real. The rest close.
fn many(items: usize) -> Folder {
    let row = |number: usize| match number % 3 {
        0 => format!("m{number},Alert,high,close,0.95,routine,tp\n"),
        _ => format!("m{number},Alert,low,close,0.95,routine,\n"),
    };
    Folder::with("q.csv", HEADER.to_owned() + &(0..items).map(row).collect::<String>())
}

/// The text at a JSON pointer in each line, joined by spaces.
fn column(lines: &[Value], pointer: &str) -> String {
    let text = |line: &Value| line.pointer(pointer).map_or("-".to_owned(), |value| value.to_string().replace('"', ""));
    lines.iter().map(text).collect::<Vec<_>>().join(" ")
}

fn closed(folder: &Folder) -> String {
    column(&folder.run("cutline audit --store s --json").json_lines(), "/id")
}

#[track_caller]
fn wait_for(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A command that is left running. It prints no more than has been asked for, bar a pipe's worth.
struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    fn start(folder: &Folder, command: &str) -> Running {
        let mut shell = folder.shell(&format!("exec {command} 2>stderr"));
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let out = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::sync_channel(0);
        std::thread::spawn(move || out.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Running { child, lines }
    }

    #[track_caller]
    fn next(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    /// Asks it to stop, and returns its exit status.
    fn stop(&mut self) -> Option<i32> {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), rustix::process::Signal::TERM)
            .unwrap();
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
