//! `pull`, `push` and `--from`, against stand-ins. `tests/consoles/run` tries the real servers.

mod dismissing;
mod faults;
mod labels;
mod people;
mod pulling;
mod pushing;
mod running;
mod sources;
pub mod stand_ins;
mod vendors;

use std::process::Command;

use serde_json::Value;

use self::stand_ins::{Fault, Kind, Request, Response, SECRET, StandIn, State};
use crate::support::{Folder, Ran};

const HTTP: [Kind; 9] = [
    Kind::Github,
    Kind::Opensearch,
    Kind::Elastic,
    Kind::Sentinel,
    Kind::Defender,
    Kind::Dependabot,
    Kind::Issues,
    Kind::Jira,
    Kind::JiraDataCenter,
];
const ALL: [Kind; 12] = [
    Kind::Github,
    Kind::Opensearch,
    Kind::Elastic,
    Kind::Sentinel,
    Kind::Defender,
    Kind::Dependabot,
    Kind::Issues,
    Kind::Jira,
    Kind::JiraDataCenter,
    Kind::Imap,
    Kind::Exchange,
    Kind::Command,
];
const PUSH: &str = "cutline push c.toml --store s --yes";

/// A stand-in, and a folder with its source file `c.toml`.
struct Bench {
    kind: Kind,
    console: StandIn,
    folder: Folder,
}

impl Bench {
    fn new(kind: Kind) -> Bench {
        println!("{kind:?}");
        let console = StandIn::start(kind);
        Bench { kind, folder: Folder::with("c.toml", console.source()), console }
    }

    /// With closures of the alerts under `bar` in the store `s`.
    fn decided(kind: Kind, bar: u32) -> Bench {
        let bench = Bench::new(kind);
        bench.decide(bar);
        bench
    }

    /// Flags that make an alert's number its score.
    fn scoring(&self) -> &'static str {
        match self.kind {
            Kind::Github | Kind::Opensearch | Kind::Dependabot | Kind::Issues | Kind::Command => "--map score=number",
            Kind::Jira | Kind::JiraDataCenter => "--map score=id",
            Kind::Elastic => "",
            Kind::Sentinel => "--map score=properties.incidentNumber",
            Kind::Defender => "--map score=providerAlertId",
            Kind::Imap | Kind::Exchange => "--derive 'n=subject:([0-9]+)' --map score=n --floor off",
        }
    }

    fn decide(&self, bar: u32) -> Ran {
        self.run(&format!("cutline pull c.toml -o q && cutline apply q {} --bar {bar} --store s", self.scoring())).ok()
    }

    fn command(&self, script: &str) -> Command {
        self.folder.shell(&format!("export SECRET='{SECRET}' TMPDIR=$PWD; {script}"))
    }

    fn run(&self, script: &str) -> Ran {
        self.folder.run(&format!("export SECRET='{SECRET}'; {script}"))
    }

    /// The states that a pull stamps, sorted.
    fn states(&self, flags: &str) -> Vec<String> {
        let pulled = self.run(&format!("cutline pull c.toml {flags}")).ok().out;
        let state = |line: &str| match self.kind {
            Kind::Imap | Kind::Exchange => line.strip_prefix("X-Cutline-state: ").map(String::from),
            _ => serde_json::from_str::<Value>(line).unwrap()["cutline_state"].as_str().map(String::from),
        };
        let mut states: Vec<String> = pulled.lines().filter_map(state).collect();
        states.sort();
        states
    }

    /// The closures and reopenings that the console took, sorted.
    fn changes(&self) -> String {
        let state = self.console.state();
        let mut changes = state.changes();
        changes.sort_unstable();
        changes.join(", ")
    }

    /// Makes the `nth` request of a sort, counted from 1, go wrong.
    fn once(
        &self,
        is_of_sort: fn(&Request) -> bool,
        nth: usize,
        fault: impl FnOnce(&mut State) -> Option<Fault> + Send + 'static,
    ) {
        let mut seen = 0;
        let mut fault = Some(fault);
        self.console.on_request(move |request, state| {
            seen += usize::from(is_of_sort(request));
            fault.take_if(|_| seen == nth)?(state)
        });
    }
}

/// A refusal that may be tried again at once.
fn busy(status: u16) -> Option<Fault> {
    Some(Fault::Answer(Response::error(status, "busy").with("Retry-After", "0")))
}

fn garble(change: impl FnOnce(&mut Response) + Send + 'static) -> Option<Fault> {
    Some(Fault::Garble(Box::new(change)))
}
