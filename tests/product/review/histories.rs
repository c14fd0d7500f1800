//! Random histories, played against naive ledgers: one of exports, policies, reviews and reopenings, and one of a
//! console whose alerts, verdicts and policy change between pulls and pushes.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use crate::consoles::stand_ins::{Kind, SECRET, StandIn};
use crate::support::{Folder, Ran};

const LEVELS: [&str; 4] = ["low", "medium", "high", "critical"];

/// An id and a day. The same id on another day is another item.
type Item = (u8, u8);

struct Row {
    item: Item,
    /// The id as this export writes it.
    written: String,
    host: u8,
    /// `None` is unreadable.
    level: Option<usize>,
    confidence: u8,
}

impl Row {
    fn random(random: &mut Rng) -> Row {
        let item = (random.u8(1..14), random.u8(1..4));
        Row {
            item,
            written: format!("{}{}", item.0, if random.u8(..4) == 0 { ".0" } else { "" }),
            host: random.u8(..2),
            level: Some([0, 0, 0, 1, 2, 3][random.usize(..6)]).filter(|_| random.u8(..12) > 0),
            confidence: [70, 90, 99][random.usize(..3)],
        }
    }

    fn severity(&self) -> &str {
        self.level.map_or("???", |level| LEVELS[level])
    }
}

fn time(item: Item) -> String {
    format!("2026-03-0{}T09:00:00Z", item.1)
}

fn item_of(id: &Value, time: &Value) -> Item {
    (id.as_str().unwrap().parse::<f64>().unwrap() as u8, time.as_str().unwrap()[8..10].parse().unwrap())
}

#[derive(Default)]
struct Ledger {
    /// Every version that was closed.
    closed: BTreeSet<(Item, String)>,
    reopened: BTreeSet<u8>,
    /// Whether its last review said real.
    reviews: BTreeMap<Item, bool>,
}

impl Ledger {
    fn holds(&self, id: u8) -> bool {
        self.reopened.contains(&id) || self.reviews.iter().any(|(item, real)| item.0 == id && *real)
    }

    fn apply(&mut self, folder: &Folder, random: &mut Rng) {
        let mut rows: Vec<Row> = (0..random.usize(1..25)).map(|_| Row::random(random)).collect();
        let line = |row: &Row| {
            format!("{},{},h{},{},close,0.{}\n", row.written, time(row.item), row.host, row.severity(), row.confidence)
        };
        folder.write(
            "q.csv",
            "id,time,host,severity,verdict,confidence\n".to_owned() + &rows.iter().map(line).collect::<String>(),
        );
        let bar = [80, 95][random.usize(..2)];
        let floor = random.usize(1..4);
        let raised = random.bool().then(|| rows[0].item.0);
        let mut flags = format!("--bar 0.{bar} --floor {}", LEVELS[floor]);
        if let Some(id) = raised {
            folder.write("j.csv", format!("id,severity\n{id},critical\n"));
            rows.iter_mut().filter(|row| row.item.0 == id).for_each(|row| row.level = Some(3));
            flags += " --join j.csv";
        }
        let closes = |row: &&Row| {
            row.level.is_some_and(|level| level < floor) && row.confidence >= bar && !self.holds(row.item.0)
        };
        let (closed, open): (Vec<&Row>, Vec<&Row>) =
            rows.iter().partition(|row| rows.iter().filter(|copy| copy.item == row.item).all(|copy| closes(&copy)));
        let version = |row: &Row| format!("{} h{} {} 0.{}", row.written, row.host, row.severity(), row.confidence);
        self.closed.extend(closed.iter().map(|row| (row.item, version(row))));
        for (command, store) in [("cutline apply q.csv", "file"), ("cat q.csv | cutline apply -", "pipe")] {
            let escalated = folder.run(&format!("{command} {flags} --store {store}")).json_lines();
            let escalated: Vec<Item> = escalated.iter().map(|line| item_of(&line["id"], &line["time"])).collect();
            assert_eq!(escalated, Vec::from_iter(open.iter().map(|row| row.item)), "{command} {flags}");
            let logged = |line: &Value| {
                let fields =
                    ["id", "host", "severity", "confidence"].map(|field| line["item"][field].as_str().unwrap());
                (item_of(&line["id"], &line["time"]), fields.join(" "))
            };
            let mut logged: Vec<_> =
                folder.run(&format!("cutline audit --store {store} --json")).json_lines().iter().map(logged).collect();
            logged.sort();
            assert_eq!(logged, Vec::from_iter(self.closed.iter().cloned()), "{command} {flags}");
        }
        let truths = folder.run("cutline score q.csv --store file --json").json_lines();
        let expected =
            |row: &Row| self.reviews.get(&row.item).map_or("unlabelled", |&real| if real { "real" } else { "benign" });
        assert_eq!(
            Vec::from_iter(truths.iter().map(|line| line["truth"].as_str().unwrap())),
            Vec::from_iter(rows.iter().map(expected))
        );
    }

    fn review(&mut self, folder: &Folder, random: &mut Rng) {
        let Some(item) = random.choice(self.closed.iter()).map(|(item, _)| *item) else { return };
        let flags = if random.u8(..4) == 0 {
            self.reopened.insert(item.0);
            format!("--reopen {}", item.0)
        } else {
            let real = random.bool();
            self.reviews.insert(item, real);
            folder.write("labels.csv", format!("id,time,truth\n{},{},{real}\n", item.0, time(item)));
            "--labels labels.csv".to_owned()
        };
        folder.run(&format!("cutline audit --store file {flags} && cutline audit --store pipe {flags}")).ok();
    }
}

#[test]
fn every_item_is_accounted_for_and_a_pipe_agrees_with_a_file() {
    let mut closures = 0;
    let mut holds = 0;
    for seed in 0..12 {
        let folder = Folder::new();
        let mut random = Rng::with_seed(seed);
        let mut ledger = Ledger::default();
        for _ in 0..5 {
            ledger.apply(&folder, &mut random);
            (0..random.u8(..4)).for_each(|_| ledger.review(&folder, &mut random));
        }
        closures += ledger.closed.len();
        holds += (1..14).filter(|&id| ledger.holds(id)).count();
    }
    assert!(closures > 100 && holds > 20, "{closures} closures, {holds} holds");
}

const ALERTS: u64 = 7;

/// All that a policy decides an alert by.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Facts {
    is_severe: bool,
    says_close: bool,
    confidence: u8,
}

#[derive(Clone, Copy)]
struct Policy {
    bar: u8,
    /// The alert that an exception keeps open.
    excepted: u64,
}

impl Policy {
    fn random(random: &mut Rng) -> Policy {
        Policy { bar: [80, 80, 95][random.usize(..3)], excepted: random.u64(1..=ALERTS) }
    }

    fn text(self) -> String {
        let mapping = "[mapping]\npreset = 'github'\n[mapping.fields]\nverdict = 'verdict'\nconfidence = 'confidence'";
        let exception = format!("[[exception]]\nwhen = 'number == {}'\nthen = 'escalate'", self.excepted);
        format!("version = 2\ncut = 'confidence'\nbar = 0.{}\nfloor = 'high'\n{mapping}\n{exception}\n", self.bar)
    }

    fn closes(self, number: u64, facts: Facts) -> bool {
        !facts.is_severe && facts.says_close && facts.confidence >= self.bar && number != self.excepted
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shown {
    Open,
    ClosedByCutline,
    ClosedByPerson,
}

/// What the last run that saw an alert leaves for a push to do.
#[derive(Clone, Copy, PartialEq)]
enum Owed {
    Nothing,
    Closure(Facts),
    Reopening,
}

struct Alert {
    number: u64,
    facts: Facts,
    shown: Shown,
    owed: Owed,
    was_ever_closed: bool,
    /// A push closed it, and no push has seen it open since.
    was_pushed: bool,
    /// A person reopened it, and the store knows.
    is_held: bool,
}

impl Alert {
    fn apply(&mut self, policy: Policy) -> bool {
        let closes = policy.closes(self.number, self.facts) && !self.is_held;
        self.was_ever_closed |= closes;
        self.owed = match self.shown {
            _ if !closes => Owed::Reopening,
            Shown::Open => Owed::Closure(self.facts),
            _ => Owed::Nothing,
        };
        closes
    }

    /// The write that a push must make, in the console's words.
    fn push(&mut self, given: Option<Policy>) -> Option<String> {
        let owed = std::mem::replace(&mut self.owed, Owed::Nothing);
        let must_be_open = self.is_held || owed == Owed::Reopening;
        if self.was_pushed && self.shown == Shown::Open && (must_be_open || owed != Owed::Nothing) {
            self.is_held = true;
            self.was_pushed = false;
            return None;
        }
        if must_be_open {
            self.was_pushed = false;
            return self.write(Shown::ClosedByCutline, Shown::Open, "reopen");
        }
        let Owed::Closure(judged) = owed else { return None };
        if judged.is_severe != self.facts.is_severe || given.is_some_and(|given| !given.closes(self.number, judged)) {
            return None;
        }
        self.was_pushed |= self.shown == Shown::Open;
        self.write(Shown::Open, Shown::ClosedByCutline, "close")
    }

    fn write(&mut self, from: Shown, to: Shown, word: &str) -> Option<String> {
        (self.shown == from).then(|| {
            self.shown = to;
            format!("{word} {}", self.number)
        })
    }
}

struct Console {
    stand_in: StandIn,
    folder: Folder,
    policy: Policy,
    alerts: Vec<Alert>,
    /// Every write that was expected.
    writes: Vec<String>,
}

impl Console {
    fn start(random: &mut Rng) -> Console {
        let stand_in = StandIn::start(Kind::Github);
        let folder = Folder::with("c.toml", stand_in.source());
        let alerts = (1..=ALERTS).map(|number| Alert {
            number,
            facts: Facts { is_severe: false, says_close: true, confidence: [90, 99][random.usize(..2)] },
            shown: Shown::Open,
            owed: Owed::Nothing,
            was_ever_closed: false,
            was_pushed: false,
            is_held: false,
        });
        let alerts = alerts.collect();
        Console { stand_in, folder, policy: Policy::random(random), alerts, writes: Vec::new() }
    }

    fn run(&self, command: &str) -> Ran {
        self.folder.write("p.toml", self.policy.text());
        self.folder.run(&format!("SECRET='{SECRET}' cutline {command}")).ok()
    }

    /// One thing that a scanner, a triager or a person does.
    fn change(&mut self, random: &mut Rng) {
        let alert = &mut self.alerts[random.usize(..ALERTS as usize)];
        let number = alert.number;
        match random.u8(..12) {
            0..3 => alert.facts.is_severe = !alert.facts.is_severe && random.bool(),
            3..7 => alert.facts.says_close = !alert.facts.says_close || random.bool(),
            7..9 => self.policy = Policy::random(random),
            9 if alert.shown == Shown::Open => alert.shown = Shown::ClosedByPerson,
            9 | 10 => alert.shown = Shown::Open,
            _ if alert.was_ever_closed && random.bool() => {
                alert.is_held = true;
                self.run(&format!("audit --store s --reopen {number}"));
            }
            _ => {}
        }
        let alert = &self.alerts[number as usize - 1];
        self.stand_in.state().edit(number, |served| {
            served.is_severe = alert.facts.is_severe;
            if alert.shown != Shown::ClosedByCutline {
                served.is_closed = alert.shown == Shown::ClosedByPerson;
                served.reason = served.is_closed.then(|| "mitigated".to_owned());
                served.comments.clear();
            }
        });
    }

    fn pull_and_apply(&mut self, flags: &str) {
        let mut queue = String::new();
        let mut expected = Vec::new();
        for mut record in self.run(&format!("pull c.toml {flags}")).json_lines() {
            let alert = &mut self.alerts[record["number"].as_u64().unwrap() as usize - 1];
            record["verdict"] = if alert.facts.says_close { "close" } else { "escalate" }.into();
            record["confidence"] = (f64::from(alert.facts.confidence) / 100.0).into();
            queue += &format!("{record}\n");
            if !alert.apply(self.policy) {
                expected.push(alert.number);
            }
        }
        self.folder.write("q.jsonl", queue);
        let escalated = self.run("apply q.jsonl --policy p.toml --store s").json_lines();
        assert_eq!(Vec::from_iter(escalated.iter().map(|line| line["number"].as_u64().unwrap())), expected);
    }

    fn push(&mut self, is_given_policy: bool) {
        let given = is_given_policy.then_some(self.policy);
        let mut expected: Vec<String> = self.alerts.iter_mut().filter_map(|alert| alert.push(given)).collect();
        let said =
            self.run(&format!("push c.toml --store s --yes {}", if is_given_policy { "--policy p.toml" } else { "" }));
        let mut written = std::mem::take(&mut self.stand_in.state().writes);
        written.sort();
        expected.sort();
        assert_eq!(written, expected, "{}", said.out);
        self.writes.extend(expected);
    }
}

#[test]
fn a_push_writes_what_the_latest_run_and_the_given_policy_call_for_and_nothing_else() {
    let mut writes = Vec::new();
    for seed in 0..8 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut console = Console::start(&mut random);
        console.pull_and_apply("");
        for _ in 0..20 {
            (0..random.u8(..4)).for_each(|_| console.change(&mut random));
            match random.u8(..6) {
                0 => console.pull_and_apply("--open"),
                1..4 => console.pull_and_apply(""),
                _ => console.push(random.bool()),
            }
        }
        writes.extend(console.writes);
    }
    let reopenings = writes.iter().filter(|write| write.starts_with("reopen")).count();
    assert!(reopenings > 15 && writes.len() - reopenings > 30, "{reopenings} reopenings among {} writes", writes.len());
}
