//! Reading likeliest first, and labelling what a plan drew.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use cutline_core::policy::stopping::Progress;
use cutline_engine::store::ChosenBy;

use super::harness::Driver;
use crate::terminal::Message;

/// Every tenth of 120 is about otters, and relevant.
fn papers() -> Driver {
    let row = |row: usize| {
        let subject = if row.is_multiple_of(10) { "river otters".to_owned() } else { format!("topic{}", row % 7) };
        format!("p{row},On {subject},Notes {} from a site\n", row % 13)
    };
    Driver::csv(&format!("id,title,abstract\n{}", (0..120).map(row).collect::<String>()))
}

/// Forty real escalations, and sixty closures with no label.
fn alerts() -> Driver {
    let row = |row: usize| match row {
        0..120 => format!("a{row},Alert {row},escalate,0.9,real\n"),
        _ => format!("a{row},Alert {row},close,0.8,\n"),
    };
    let mut driver =
        Driver::csv(&format!("id,title,verdict,confidence,truth\n{}", (0..180).map(row).collect::<String>()));
    driver.keys("B0.75\n");
    driver
}

fn likeliest(driver: &mut Driver) -> &mut Driver {
    driver.send(Event::Key(KeyEvent::new(KeyCode::Char('l'), KeyModifiers::CONTROL)))
}

fn current(driver: &Driver) -> u32 {
    driver.app.list().current().unwrap()
}

fn read_papers(driver: &mut Driver, how_many: usize) -> &mut Driver {
    for _ in 0..how_many {
        let key = if current(driver).is_multiple_of(10) { "r" } else { "b" };
        driver.keys(key);
    }
    driver
}

fn progress(driver: &Driver) -> Progress {
    driver.app.state().serving().ranking().unwrap().outlook.progress.clone()
}

fn chosen_by(driver: &Driver, row: u32) -> ChosenBy {
    driver.app.state().reviews().of(row).unwrap().chosen_by
}

#[test]
fn a_backlog_is_read_from_no_labels_to_safe_to_stop_and_recorded() {
    let mut driver = papers();
    likeliest(driver.shows("puts the likeliest first")).keys("otters\n").shows("By your words until");
    read_papers(&mut driver, 14).shows("12 relevant in 14 read").shows("Not yet safe to stop");
    // One more would be a miss. It hides among u unread of 108 with chance u / 108, under 5% / 2 at 2.
    read_papers(driver.shows("104 more irrelevant"), 103).lacks("Safe to stop");
    read_papers(&mut driver, 1).shows("✓ Safe to stop").shows("no worse than random");
    let path = driver.folder.path().join("read.csv");
    driver.keys(&format!("R{}\n", path.display())).shows("Wrote");
    let record = std::fs::read_to_string(path).unwrap();
    assert_eq!((record.matches(",model,").count(), record.matches("Safe to stop").count()), (118, 1));
}

#[test]
fn the_item_being_read_stays_while_the_rest_are_ordered_again_and_quick_keys_never_wait() {
    let mut driver = papers();
    read_papers(likeliest(&mut driver).keys("\n"), 4);
    let before = driver.listed();
    let line = driver.find("▸");
    for key in ['b', 'r', 'b'] {
        driver.app.handle(Message::Input(Event::Key(KeyCode::Char(key).into())));
    }
    assert_eq!(current(&driver), before[7]);
    let after = driver.settle().listed();
    assert_eq!((&after[..8], current(&driver), driver.find("▸")), (&before[..8], before[7], line));
    assert_ne!(after[8..], before[8..]);
    assert_eq!(progress(&driver).offered, 7);
}

#[test]
fn only_the_item_on_offer_counts_as_chosen_by_the_model() {
    let mut driver = papers();
    let first = current(likeliest(&mut driver).keys("otters\n"));
    let offered = current(driver.keys("b"));
    let picked = current(driver.keys("jj"));
    assert_eq!(current(driver.keys("b")), offered);
    assert_eq!([first, picked].map(|row| chosen_by(&driver, row)), [ChosenBy::Model, ChosenBy::Person]);
    // A change of mind keeps the item's place in the sample, so a late find ends the benign run.
    assert_eq!(progress(&driver).benign_run(), 1);
    assert_eq!(current(driver.keys("gr")), offered);
    let Progress { offered: drawn, given, found, .. } = progress(&driver);
    assert_eq!((drawn, given, found, progress(&driver).benign_run()), (1, 1, 1, 0));
    driver.keys("%").shows("leaves out 1 label");
}

#[test]
fn an_undone_review_is_offered_again_and_a_reopened_queue_goes_on() {
    let mut driver = papers();
    let undone = current(read_papers(likeliest(&mut driver).keys("otters\n"), 14));
    assert_eq!(current(driver.keys("rU")), undone);
    let before = progress(read_papers(&mut driver, 1));
    assert_eq!((before.offered, before.found), (15, 12));
    driver.reopen(false).shows("likeliest first").shows("12 relevant in 15 read");
    assert_eq!((progress(&driver), driver.app.list().cursor().at), (before, 15));
    likeliest(&mut driver).reopen(false).lacks("in 15 read");
    likeliest(&mut driver).shows("12 relevant in 15 read");
}

#[test]
fn reviews_in_the_order_offered_are_no_random_sample_for_a_certificate() {
    let rows: String = (0..140).map(|row| format!("a{row},Alert,{}\n", if row < 70 { 90 } else { 10 })).collect();
    let request = cutline_engine::dataset::Request {
        goals: cutline_core::policy::Goals { labels_random: true, ..Default::default() },
        ..Default::default()
    };
    let mut driver = Driver::with(request, |path| std::fs::write(path, format!("id,title,score\n{rows}")).unwrap());
    likeliest(&mut driver).keys("\n").shows("By score").keys(&"r".repeat(70));
    assert_eq!((driver.cells(), driver.evaluation().certificate().is_certified()), ([70, 0, 0, 0], false));
}

#[test]
fn a_plan_is_served_blind_survives_a_reopening_and_turns_the_verdict() {
    let mut driver = alerts();
    // Beside 120 caught, the stops among 60 closures are at 34 and 56.
    driver.shows("unproven · ^").keys("^").shows("Label 34 of the 60").keys("y");
    driver.shows("34 to go").shows("blind").lacks("0.80");
    let first = current(&driver);
    driver.keys(&"b".repeat(20)).reopen(false).shows("14 to go").keys("^").lacks("blind").shows("14 closures to label");
    driver.keys("^").keys(&"b".repeat(13)).shows("1 to go");
    assert!(!driver.evaluation().certificate().is_certified());
    driver.keys("b").shows("✓ Certified").lacks("blind");
    assert_eq!((chosen_by(&driver, first), driver.evaluation().gate().passes()), (ChosenBy::Plan, true));
}

#[test]
fn doubt_counts_against_a_plan_at_once_and_declining_one_records_nothing() {
    let mut driver = alerts();
    assert!(driver.keys("^\nn").evaluation().draws.recorded.draws.is_empty());
    driver.keys("^ybuu").shows("can no longer pass").keys("U").lacks("can no longer pass");
    driver.keys(&"b".repeat(32)).shows("Unproven so far").shows("^ goes on");
    driver.keys("\x1B^").shows("Label 22 of the 26").keys("y").keys(&"b".repeat(22)).shows("✓ Certified");
}
