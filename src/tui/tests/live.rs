//! The Live view, on the store of `demo live` and on small stores of its own.

use crossterm::event::{Event, KeyCode};
use cutline_app::demo;
use cutline_app::state::live;
use cutline_engine::dataset::{Mode, Request};
use cutline_engine::live::Status;

use super::harness::{Driver, preferences};
use crate::app::App;
use crate::terminal::Message;

fn stopped_demo() -> Driver {
    let mut driver = Driver::csv("id\nx\n");
    let staged = demo::TourQueues::in_folder(driver.folder.path()).stopped().unwrap();
    driver.request = Request { mode: Mode::MEASURE, ..staged };
    driver.app = App::new(driver.request.clone(), preferences()).unwrap();
    driver.settle().keys("4");
    driver
}

/// A store in which 120 items were closed, some of them sampled.
fn applied() -> Driver {
    let rows: String = (0..120).map(|n| format!("i{n},Alert {n},web-{n},close,0.97,looks routine\n")).collect();
    let mut driver = Driver::csv(&format!("id,title,host,verdict,confidence,reason\n{rows}"));
    driver.keys("Ay\x1B");
    driver
}

fn status(driver: &Driver) -> Status {
    live::status(&driver.request).unwrap().unwrap()
}

/// The screen without the name of whoever runs the tests, which the store has logged.
fn anonymous(driver: &Driver) -> String {
    let lines = driver.lines.iter().skip(1).take_while(|line| !line.contains("Who changed what"));
    lines.cloned().collect::<Vec<_>>().join("\n")
}

#[test]
fn the_demo_shows_a_healthy_quarter_a_break_and_the_stop() {
    let mut driver = stopped_demo();
    driver.shows("■ Stopped on 2026-05").shows("2026 Q1 ✓ certified").shows("target 5%").shows("May 2026");
    insta::assert_snapshot!("live_80", anonymous(&driver));
    driver.keys("j").shows("The rule 'oauth-consent'").shows("cutline Stopped itself");
    driver.keys("k").resize(120, 35).shows("Who changed what");
    insta::assert_snapshot!("live_120", anonymous(&driver));

    driver.keys(":resume\n\n").shows("resuming needs a note").keys("the prompt is mended\n").lacks("■ Stopped");
    driver.shows("Resumed: the prompt is mended.");
    assert_eq!(status(&driver).health.stop, None);
}

#[test]
fn the_sample_is_checked_blind_with_one_key_for_each_item() {
    let mut driver = applied();
    let waiting = status(&driver).health.waiting.closures;
    assert!(waiting >= 3);
    driver.shows("wait for a check").keys("\n").shows(&format!("{waiting} left")).shows("host");
    driver.lacks("0.97").lacks("looks routine").lacks("verdict");
    driver
        .keys("r")
        .shows("so it was MISSED")
        .shows("The triager said: \"looks")
        .shows(&format!("{} left", waiting - 1));
    assert_eq!(status(&driver).totals.found, 1);

    driver.keys("U").shows(&format!("{waiting} left"));
    assert_eq!(status(&driver).totals.found, 0);
    driver.keys(&"b".repeat(waiting as usize + 2)).shows(&format!("You checked {waiting} closures, and found 0 real"));
    let totals = status(&driver).totals;
    assert_eq!([totals.checked, totals.unchecked, totals.found], [waiting, 0, 0]);
    assert_eq!(driver.app.state().reviews().by_row().len() as u64, waiting);
}

#[test]
fn keys_that_outrun_the_store_each_judge_another_closure() {
    let mut driver = applied();
    driver.keys("\n");
    for _ in 0..3 {
        driver.app.handle(Message::Input(Event::Key(KeyCode::Char('b').into())));
        driver.draw();
    }
    driver.settle();
    assert_eq!(status(&driver).totals.checked, 3);
}

#[test]
fn a_stop_by_hand_is_logged_and_reported() {
    let mut driver = applied();
    driver.keys(":stop\nan incident is under way\n").shows("■ Stopped by");
    assert_eq!(status(&driver).health.stop.unwrap().note.as_deref(), Some("an incident is under way"));
    let path = driver.folder.path().join("status.html");
    driver.keys(&format!("R{}\n", path.display())).shows("Wrote");
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page.contains("Stopped: nothing is being closed") && page.contains("an incident is under way"));
}

#[test]
fn without_a_store_nothing_is_stopped_judged_or_made() {
    let mut driver = Driver::csv("id,verdict,confidence\na,close,0.97\n");
    driver.keys("4").shows("Nothing has been closed").keys("rb:stop\nwhy\n").shows("nothing to stop");
    assert!(!driver.request.needed_store_path().unwrap().exists());
}

#[test]
fn under_a_stop_the_inbox_has_every_item_that_was_not_closed_before() {
    const FIRST: &str = "id,title,verdict,confidence\na,Old scan,close,0.97\n";
    let mut driver = Driver::csv(FIRST);
    driver.keys("Ay\x1B");
    std::fs::write(driver.folder.path().join("queue"), format!("{FIRST}b,New scan,close,0.97\n")).unwrap();
    assert!(driver.reopen(false).resize(150, 40).keys("2").listed().is_empty());

    assert_eq!(driver.keys("4:stop\nan incident\n2").listed(), [1]);
    driver.shows("1 closed before the stop").shows("Open while the policy is stopped.");
    driver.keys("1").shows("would close").lacks("closed unread");
    assert_eq!(driver.reopen(false).keys("2").listed(), [1]);

    assert!(driver.keys("4:resume\nit is over\n2").listed().is_empty());
    driver.keys("1").shows("closed unread");
}

#[test]
fn the_screen_follows_a_queue_into_its_policys_store() {
    let mut driver = Driver::csv("id,title,verdict,confidence\na,Scan,close,0.97\nb,Login,close,0.97\n");
    let shared = driver.folder.path().join("shared.cutline");
    driver.keys("1r");
    driver.request.shared_store = Some(shared.clone());
    driver.reopen(false).keys("Ay\x1B");
    let totals = status(&driver).totals;
    assert_eq!(driver.request.store_path(), shared.canonicalize().ok());
    assert_eq!(totals.closed, 1);
    driver.keys("1gbjb");
    let store = rusqlite::Connection::open(shared).unwrap();
    assert_eq!(store.query_row("SELECT count(*) FROM decisions", [], |row| row.get(0)), Ok(3));
}

#[test]
fn an_item_that_was_closed_in_two_versions_is_checked_once() {
    let rows: String =
        (0..240).map(|n| format!("i{},Alert {},web-{n},close,0.97,looks routine\n", n / 2, n / 2)).collect();
    let mut driver = Driver::csv(&format!("id,title,host,verdict,confidence,reason\n{rows}"));
    driver.keys("Ay\x1B");
    let waiting = status(&driver).health.waiting.closures;
    assert!(waiting >= 3);
    driver.keys("\n").shows(&format!(" {waiting} left"));
}
