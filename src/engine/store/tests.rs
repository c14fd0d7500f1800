//! The store, through real files.

use std::path::{Path, PathBuf};

use cutline_core::queue::identity::Identity;
use eyre::Result;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::migrations::VERSION;
use super::*;

fn subject(id: &str) -> Subject {
    let identity = Identity { key: id.to_owned(), occasion: Default::default() };
    Subject {
        identity,
        content: 1,
        id: id.to_owned(),
        title: None,
        time: None,
        labelled_real: false,
        likenesses: Vec::new(),
    }
}

fn made() -> (TempDir, PathBuf, Store) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store");
    let store = Store::create(&path).unwrap();
    (folder, path, store)
}

fn judge(store: &mut Store, subjects: &[Subject]) -> Result<i64> {
    store.decide(Action::Judge(Judgement::Real), None, subjects, ChosenBy::Person, &Stamp::new(None))
}

fn typed(text: &str) -> Result<Search> {
    Search::typed(text, &jiff::tz::TimeZone::UTC)
}

fn refusal(path: &Path) -> [String; 2] {
    [Store::open(path).map(drop), Store::create(path).map(drop)].map(|result| result.unwrap_err().to_string())
}

#[test]
fn no_record_can_be_changed_or_removed() {
    let (_folder, _, mut store) = made();
    judge(&mut store, &[subject("a")]).unwrap();
    for change in ["DELETE FROM reviews", "UPDATE decisions SET action = 'benign'"] {
        assert!(store.access.borrow().connection.execute(change, []).unwrap_err().to_string().contains("append-only"));
    }
}

#[test]
fn a_policy_that_was_logged_as_version_1_keeps_its_number() {
    let (_folder, _, store) = made();
    let access = store.access.borrow();
    let transaction = access.connection.unchecked_transaction().unwrap();
    let mut numbers = Vec::new();
    for (version, bar) in [(1, 0.9), (2, 0.9), (2, 0.8), (2, 0.8)] {
        let text = format!("# A policy.\nversion = {version}\nbar = {bar}\n");
        let policy = Policy { text, decides: String::new(), in_words: String::new() };
        numbers.push(policy.number(&transaction).unwrap());
    }
    assert_eq!(numbers, [1, 1, 2, 2]);
}

#[test]
fn a_newer_store_is_refused() {
    let (_folder, path, store) = made();
    store.access.borrow().connection.pragma_update(None, "user_version", VERSION + 1).unwrap();
    assert!(refusal(&path).iter().all(|error| error.contains("upgrade cutline")));
}

#[test]
fn another_file_is_refused_and_left_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("database");
    let text = folder.path().join("text");
    Connection::open(&database).unwrap().execute("CREATE TABLE own (x)", []).unwrap();
    std::fs::write(&text, "id,title\na,b\n").unwrap();
    for path in [database, text] {
        let before = std::fs::read(&path).unwrap();
        assert!(refusal(&path).iter().all(|error| error.contains("not a cutline store")));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_full_disk_loses_the_whole_decision_and_no_earlier_one() {
    let (_folder, path, mut store) = made();
    judge(&mut store, &[subject("kept")]).unwrap();
    store.access.borrow().connection.pragma_update(None, "max_page_count", 1).unwrap();
    let many: Vec<Subject> = (0..5000).map(|number| subject(&number.to_string())).collect();
    assert!(judge(&mut store, &many).unwrap_err().to_string().contains("free some space"));
    let reviews = ReviewIndex::of(&Store::open(&path).unwrap().unwrap()).unwrap();
    assert_eq!(reviews.keys().collect::<Vec<_>>(), ["kept"]);
}

#[test]
fn writers_that_make_a_store_at_once_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("store");
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                let mut store = Store::create(path).unwrap();
                for item in 0..25 {
                    judge(&mut store, &[subject(&format!("{writer}-{item}"))]).unwrap();
                }
            });
        }
    });
    assert_eq!(ReviewIndex::of(&Store::open(path).unwrap().unwrap()).unwrap().keys().count(), 100);
}

#[test]
fn a_typed_search_has_terms_and_then_a_condition_or_words() {
    let search = typed("id:a:1 rule:\"Odd login\" on:2026-03-01 host == \"web 3\"").unwrap();
    assert_eq!((json!(search.ids), json!(search.rule)), (json!(["a:1"]), Value::from("Odd login")));
    assert_eq!(search.conditions[0].condition.fields(), ["host"]);
    assert!(search.covers("2026-03-01T00:00:00Z".parse().unwrap()));
    assert!(search.covers("2026-03-01T23:59:59Z".parse().unwrap()));
    assert!(!search.covers("2026-03-02T00:00:00Z".parse().unwrap()));
    assert_eq!(typed("signed in twice").unwrap().words, ["signed", "in", "twice"]);
    assert!(typed("since:yesterday").is_err() && typed("host ==").is_err() && typed("is:open").is_err());
}

#[test]
fn a_reader_of_an_older_store_sees_what_is_written_after_its_upgrade() {
    for name in ["version-1", "version-3"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("store");
        std::fs::copy(format!("{}/../../fixtures/store/{name}.cutline", env!("CARGO_MANIFEST_DIR")), &path).unwrap();
        let reader = Store::open(&path).unwrap().unwrap();
        let mut reviews = ReviewIndex::of(&reader).unwrap();
        assert!(!reader.is_ready_for_writes());
        assert_eq!(reader.last_turn("console", "1").unwrap(), None);
        judge(&mut Store::create(&path).unwrap(), &[subject("later")]).unwrap();
        assert_eq!(reviews.catch_up(&reader).unwrap(), ["later"]);
        assert!(reader.is_ready_for_writes());
    }
}

#[test]
fn the_running_totals_of_a_likeness_agree_with_the_reviews_of_its_items() {
    let (_folder, _, mut store) = made();
    let mut items = Vec::new();
    for number in 0..12 {
        items.push(Subject { likenesses: vec![number % 3, 10 + number % 2], ..subject(&format!("i{number}")) });
    }
    let judgements = [Judgement::Real, Judgement::Benign, Judgement::Unsure];
    let stamp = Stamp::new(None);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..150 {
        let first = random.usize(..10);
        let chosen = &items[first..first + random.usize(1..4)];
        let written = match random.usize(..6) {
            place @ 0..3 => {
                store.decide(Action::Judge(judgements[place]), None, chosen, ChosenBy::Person, &stamp).map(drop)
            }
            3 => store.decide(Action::Note, Some("seen"), chosen, ChosenBy::Person, &stamp).map(drop),
            _ => store.undo(&[], &stamp).map(drop),
        };
        written.unwrap();
        let reviews = ReviewIndex::of(&store).unwrap();
        for likeness in [0, 1, 2, 10, 11] {
            let others = items[1..].iter().filter(|item| item.likenesses.contains(&likeness));
            let standing: Vec<Judgement> = others.filter_map(|item| reviews.review(item)?.judgement).collect();
            let expected = judgements.map(|wanted| standing.iter().filter(|&&own| own == wanted).count() as u64);
            let tally = store.tallies(&[likeness], Some(&items[0])).unwrap().remove(0).unwrap_or_default();
            assert_eq!([tally.real, tally.benign, tally.unsure], expected);
        }
    }
}

#[test]
fn the_pulled_closures_of_a_version_7_store_are_found_before_and_after_its_upgrade() {
    const BACK_TO_7: &str = r#"DROP TABLE stamped_closures;
        CREATE INDEX pulled_closures ON closures (content) WHERE instr(item, '"cutline_source"');
        INSERT INTO closures (run, sampled, at, key, content, shared, id, rule, why, breakdown, flags, place, item)
            SELECT 1, 0, 0, column1, 0, 0, '', '', '', '', '', '', column2
            FROM (VALUES ('a', '{}'), ('b', '{"cutline_source":"desk"}'));
        PRAGMA user_version = 7"#;
    let (_folder, path, store) = made();
    store.access.borrow().connection.execute_batch(BACK_TO_7).unwrap();
    drop(store);
    assert_eq!(Store::open(&path).unwrap().unwrap().unpushed("desk").unwrap().closures, [2]);
    assert_eq!(Store::create(&path).unwrap().unpushed("desk").unwrap().closures, [2]);
}

#[test]
fn the_keys_that_were_decided_are_found_however_they_lie_among_the_others() {
    const ENTER: &str = "INSERT INTO ledger VALUES (?, ?, 0, NULL, 0, 0, 0, 1, 0, 0, 0, 0, NULL, NULL, NULL, 0, 0)";
    let mut random = fastrand::Rng::with_seed(1);
    let all = Vec::from_iter((100..400).map(|key| key.to_string()));
    for (stored_share, asked_share) in [(0.0, 0.5), (0.05, 0.9), (0.9, 0.05), (0.5, 0.5)] {
        let (_folder, _, store) = made();
        let stored = Vec::from_iter(all.iter().map(String::as_str).filter(|_| random.f64() < stored_share));
        for key in &stored {
            for time in 0..random.i64(1..7) {
                store.access.borrow().connection.execute(ENTER, rusqlite::params![key, time]).unwrap();
            }
        }
        let asked = Vec::from_iter(all.iter().map(String::as_str).filter(|_| random.f64() < asked_share));
        let expected = Vec::from_iter(asked.iter().map(|key| stored.contains(key)));
        assert_eq!(store.which_were_decided(&asked).unwrap(), expected);
    }
}
