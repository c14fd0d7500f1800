//! Random histories of exports, policies, reviews and reopenings, played against a naive ledger.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use crate::support::Folder;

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
        let (bar, floor, raised) =
            ([80, 95][random.usize(..2)], random.usize(1..4), random.bool().then(|| rows[0].item.0));
        let mut flags = format!("--bar 0.{bar} --floor {}", LEVELS[floor]);
        if let Some(id) = raised {
            folder.write("j.csv", format!("id,severity\n{id},critical\n"));
            rows.iter_mut().filter(|row| row.item.0 == id).for_each(|row| row.level = Some(3));
            flags += " --join j.csv";
        }
        let closes = |row: &&Row| {
            row.level.is_some_and(|level| level < floor) && row.confidence >= bar && !self.holds(row.item.0)
        };
        let (closed, open): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(closes);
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
    let (mut closures, mut holds) = (0, 0);
    for seed in 0..12 {
        let (folder, mut random, mut ledger) = (Folder::new(), Rng::with_seed(seed), Ledger::default());
        for _ in 0..5 {
            ledger.apply(&folder, &mut random);
            (0..random.u8(..4)).for_each(|_| ledger.review(&folder, &mut random));
        }
        closures += ledger.closed.len();
        holds += (1..14).filter(|&id| ledger.holds(id)).count();
    }
    assert!(closures > 100 && holds > 20, "{closures} closures, {holds} holds");
}
