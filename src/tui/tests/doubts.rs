//! The dashboard closes and saves nothing on a guess, and closes what `apply` does.

use std::collections::BTreeSet;

use cutline_engine::apply::Applier;
use cutline_engine::dataset::{PolicyFile, QueueLoader, Request};

use super::harness::Driver;

/// The ids of the closures in a request's store.
fn closed(request: &Request) -> BTreeSet<String> {
    let Some(path) = request.store_path().filter(|path| path.exists()) else { return BTreeSet::new() };
    let store = rusqlite::Connection::open(path).unwrap();
    let mut ids = store.prepare("SELECT id FROM closures").unwrap();
    ids.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Saves the rule on screen, and runs it as `apply` does, into a store of its own.
fn closed_by_apply(driver: &Driver) -> BTreeSet<String> {
    let path = driver.folder.path().join("policy.toml");
    let saved = PolicyFile::signed(driver.evaluation(), &path, jiff::Timestamp::UNIX_EPOCH).unwrap();
    let request = Request {
        inputs: driver.evaluation().request.inputs.clone(),
        store: Some(driver.folder.path().join("by-apply")),
        ..PolicyFile::parse(&saved.to_toml().unwrap(), &path).unwrap()
    };
    let evaluation = QueueLoader::new(request.clone()).unwrap().load(|_| Ok(())).unwrap();
    Applier::open(&request, Some(0.0)).unwrap().apply_whole(&evaluation, &mut |_| Ok(())).unwrap();
    closed(&request)
}

#[test]
fn each_doubt_is_answered_before_anything_is_saved_or_closed() {
    let mut driver = Driver::csv("id,band,score,truth\na,low,10,benign\nb,critical,20,benign\nc,low,90,real\n");
    let request = driver.evaluation().request.clone();
    driver.keys("w").shows("'band' looks like").keys("\x1B");
    driver.keys("A").shows("Is band the severity?").keys("n");
    driver.keys("A").shows("only the middle").keys("y");
    assert!(closed(&request).is_empty());
    driver.keys("A").shows("Close 2 items").keys("y");
    assert_eq!(Vec::from_iter(closed(&request)), ["a", "b"]);
    assert_eq!(closed(&request), closed_by_apply(&driver));
}

#[test]
fn the_key_closes_what_apply_does_also_when_the_screen_holds_only_the_later_items() {
    let mut queue = "id,time,rule,truth\n".to_owned();
    for row in 0..900 {
        let truth = if row % 3 == 0 && row % 7 > 0 { "real" } else { "benign" };
        queue += &format!("a{row},2026-03-{:02}T09:00:00Z,rule {},{truth}\n", 1 + row / 30, row % 3);
    }
    let mut driver = Driver::csv(&queue);
    driver.keys("L").keys("c");
    assert!(driver.evaluation().queue.len() < 900);
    driver.keys("A").keys("y");
    let by_key = closed(&driver.evaluation().request);
    assert_eq!(by_key.len(), 600);
    assert_eq!(by_key, closed_by_apply(&driver));
}

#[test]
fn a_doubt_is_one_question_with_both_answers_on_keys() {
    const QUEUE: &str = "id,band,score,truth\na,low,10,benign\nb,critical,20,benign\nc,low,90,real\n";
    let mut driver = Driver::csv(QUEUE);
    driver.shows("Is band the severity? Y yes N no").lacks("looks like").keys("Y").lacks("Is band").shows("●high");
    assert_eq!(driver.cells(), [1, 1, 1, 0]);
    let mut driver = Driver::csv(QUEUE);
    assert_eq!(driver.keys("NB50\n").lacks("Is band").cells(), [1, 0, 2, 0]);
    assert!(driver.evaluation().doubts().is_empty());
}

#[test]
fn an_offer_that_is_declined_stays_away() {
    let mut driver = Driver::csv("id,title,truth\na,Scan,tp\nb,Scan,fp\n");
    driver
        .shows("Learn a score")
        .keys("N")
        .lacks("Learn a score")
        .keys("1r")
        .reopen(false)
        .lacks("Learn a score from these");
}

#[test]
fn an_item_that_a_guessed_bar_would_close_is_not_called_closed() {
    let mut driver = Driver::csv("id,title,score\na,Scan,10\nb,Login,90\n");
    driver.resize(150, 40).keys("2/Scan\n").shows("Open until a bar is chosen.").lacks("Closed:");
}
