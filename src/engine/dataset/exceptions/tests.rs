//! Holds exceptions to the rule as the manual words it, on random synthetic queues.

use std::sync::Arc;

use cutline_core::policy::{Bar, Counts, Exception, Floor, Outcome, Rule, Then};
use cutline_core::queue::Seen;
use cutline_read::Input;
use fastrand::Rng;

use crate::dataset::{Evaluation, Mode, PolicyFile, QueueLoader, Request};

struct Item {
    fields: [&'static str; 2],
    level: Option<usize>,
    verdict: &'static str,
    confidence: Option<f64>,
    is_real: bool,
}

const LEVELS: [&str; 5] = ["info", "low", "medium", "high", "critical"];

/// Each with the fields that it reads, and what it comes to when they have these values.
type Test = (&'static str, &'static [usize], fn([&str; 2]) -> bool);
const TESTS: [Test; 5] = [
    ("a == x", &[0], |[a, _]| a == "x"),
    ("not b == y", &[1], |[_, b]| b != "y"),
    ("a == y and b in [x, z]", &[0, 1], |[a, b]| a == "y" && b != "y"),
    ("a == z or b == z", &[0, 1], |[a, b]| a == "z" || b == "z"),
    ("not (a == x or b != x)", &[0, 1], |[a, b]| a != "x" && b == "x"),
];

fn is_missing(value: &str) -> bool {
    value.len() != 1
}

/// Whether it holds for some, and for every, way to fill in the missing values.
fn completions(item: &Item, test: &Test) -> (bool, bool) {
    let [a, b] = item.fields.map(|value| if is_missing(value) { vec!["x", "y", "z"] } else { vec![value] });
    let outcomes: Vec<bool> = a.iter().flat_map(|a| b.iter().map(|b| test.2([a, b]))).collect();
    (outcomes.contains(&true), !outcomes.contains(&false))
}

fn clears(item: &Item, bar: f64) -> bool {
    item.verdict == "close" && item.confidence.is_some_and(|own| own >= bar)
}

fn naively_closes(item: &Item, exceptions: &[(Test, Then)], bar: f64, floor: Option<usize>) -> bool {
    if floor.is_some_and(|floor| item.level.is_none_or(|level| level >= floor))
        || exceptions.iter().any(|(test, then)| *then == Then::Escalate && completions(item, test).0)
    {
        return false;
    }
    for (test, then) in exceptions.iter().filter(|(test, _)| completions(item, test).0) {
        let is_complete = test.1.iter().all(|&field| !is_missing(item.fields[field]));
        match *then {
            Then::Close if is_complete => return true,
            Then::Bar(Bar::At(own)) if is_complete => return clears(item, own),
            Then::Bar(Bar::At(own)) if own >= bar || !clears(item, own) => {
                return false;
            }
            _ => {}
        }
    }
    clears(item, bar)
}

fn random_item(random: &mut Rng) -> Item {
    Item {
        fields: [(); 2].map(|()| ["x", "y", "z", "x", "y", "z", "", "N/A"][random.usize(..8)]),
        level: Some(random.usize(..6)).filter(|&level| level < 5),
        verdict: ["close", "close", "close", "escalate", ""][random.usize(..5)],
        confidence: Some(f64::from(random.u8(..12)) / 10.0).filter(|&confidence| confidence <= 1.0),
        is_real: random.bool(),
    }
}

fn line(row: usize, item: &Item) -> String {
    let severity = item.level.map_or("", |level| LEVELS[level]);
    let confidence = item.confidence.map(|own| format!("{own:.1}"));
    let day = 1 + row % 28;
    format!(
        "i{row},2026-03-{day:02},{},{severity},{},{},{}\n",
        item.fields.join(","),
        item.verdict,
        confidence.unwrap_or_default(),
        item.is_real
    )
}

fn decided(evaluation: &Evaluation) -> Vec<Rule> {
    Vec::from_iter((0..evaluation.queue.len()).map(|row| evaluation.decider().rule(row, evaluation.setting)))
}

fn load(items: &[Item], folder: &std::path::Path, request: Request) -> Evaluation {
    let text = "id,time,a,b,severity,verdict,confidence,truth\n".to_owned()
        + &items.iter().enumerate().map(|(row, item)| line(row, item)).collect::<String>();
    std::fs::write(folder.join("q.csv"), text).unwrap();
    let request = Request { inputs: vec![Input::Path(folder.join("q.csv"))], mode: Mode::MEASURE, ..request };
    QueueLoader::new(request).unwrap().load(|_| Ok(())).unwrap()
}

#[test]
fn the_decision_the_index_and_a_saved_policy_agree_with_a_naive_rule() {
    let mut random = Rng::with_seed(16);
    let folder = tempfile::tempdir().unwrap();
    let mut rules = Vec::new();
    for _ in 0..60 {
        let items: Vec<Item> = (0..120).map(|_| random_item(&mut random)).collect();
        let mut evaluation = load(&items, folder.path(), Request::default());
        let mut list = Vec::new();
        let mut in_force = Vec::new();
        for number in 0..random.usize(..5) {
            let test = TESTS[random.usize(..TESTS.len())];
            let own = Then::Bar(Bar::At(f64::from(random.u8(..=10)) / 10.0));
            let then = [Then::Escalate, Then::Close, own][random.usize(..3)];
            let is_off = random.u8(..5) == 0;
            let seen = random
                .bool()
                .then(|| Arc::new(Seen { seen_until: Some(jiff::civil::date(2026, 3, 10)), ..Seen::default() }));
            list.push(Exception {
                name: number.to_string(),
                seen,
                is_off,
                ..Exception::new(test.0.parse().unwrap(), then)
            });
            if !is_off {
                in_force.push((test, then));
            }
        }
        evaluation.analysis.reindex(Arc::new(list), evaluation.setting.bar).unwrap();
        for _ in 0..8 {
            let bar = f64::from(random.u8(..=10)) / 10.0;
            let floor = Some(random.usize(..6)).filter(|&floor| floor < 5);
            evaluation.set_bar(Bar::At(bar)).unwrap();
            evaluation.setting.floor =
                Floor::parse(floor.map_or("off", |floor| LEVELS[floor]), &evaluation.queue.scale).unwrap();
            let decider = evaluation.decider();
            let setting = evaluation.setting;
            let mut counts = Counts::default();
            for (row, item) in items.iter().enumerate() {
                assert_eq!(
                    decider.rule(row, setting).closes(),
                    naively_closes(item, &in_force, bar, floor),
                    "row {row}"
                );
                counts.add(decider.outcome(row, setting), 1);
                rules.push(decider.rule(row, setting));
            }
            assert_eq!(evaluation.figures().counts, counts);
            let unseen_misses = (0..items.len())
                .filter(|&row| !evaluation.queue.is_seen(row) && decider.outcome(row, setting) == Outcome::Missed);
            assert!(evaluation.certificate().missed() >= unseen_misses.count() as u64);
        }
        let path = folder.path().join("policy.toml");
        std::fs::write(
            &path,
            PolicyFile::signed(&evaluation, &path, jiff::Timestamp::UNIX_EPOCH).unwrap().to_toml().unwrap(),
        )
        .unwrap();
        let again = load(&items, folder.path(), PolicyFile::read(&path).unwrap());
        assert_eq!(decided(&again), decided(&evaluation));
        assert_eq!(again.certificate(), evaluation.certificate());
    }
    assert!(
        [Rule::KeptByException, Rule::ClosedByException, Rule::Floor, Rule::Unreadable]
            .iter()
            .all(|rule| rules.contains(rule))
    );
}

/// Among four conditions or more, each is judged only on the rows that its narrowest comparison leaves.
#[test]
fn an_exception_decides_among_others_as_it_does_alone() {
    let mut random = Rng::with_seed(17);
    let rare = ["x", "y", "X", "", "N/A", "\"x, y\"", "\"[\"\"y\"\"]\""];
    let items: Vec<Item> = (0..2000)
        .map(|_| Item {
            fields: [(); 2].map(|()| rare.get(random.usize(..200)).copied().unwrap_or("z")),
            level: Some(0),
            verdict: "close",
            confidence: Some(random.f64()),
            is_real: random.bool(),
        })
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let decided_under = |conditions: &[&str], then: Then| {
        let mut evaluation = load(&items, folder.path(), Request::default());
        let list = conditions.iter().map(|when| Exception::new(when.parse().unwrap(), then));
        evaluation.analysis.reindex(Arc::new(list.collect()), evaluation.setting.bar).unwrap();
        decided(&evaluation)
    };
    let without = decided_under(&[], Then::Escalate);
    for when in TESTS.map(|test| test.0).into_iter().chain(["a == x or b == y", "a != z", "a == x and b == z"]) {
        for then in [Then::Escalate, Then::Close] {
            let alone = decided_under(&[when], then);
            assert!(alone != without || then == Then::Close, "{when}");
            assert_eq!(decided_under(&[when, "id == p", "id == q", "id == r"], then), alone, "{when}");
        }
    }
}
