//! The demo's first screen and its tour show what they say. Every queue here is synthetic.

use cutline_app::demo::TourQueues;

use super::harness::Driver;
use crate::Preferences;
use crate::app::App;

/// The demo as `cutline demo` opens it.
fn demo(name: &str) -> Driver {
    let mut driver = Driver::demo(name, None);
    let tour_queues = Some(TourQueues::in_folder(driver.folder.path()));
    let preferences = Preferences { tour_queues, demo: true, ..Preferences::parse("").unwrap() };
    driver.app = App::new(driver.request.clone(), preferences).unwrap();
    driver.settle();
    driver
}

/// The row under the cursor, which must be open.
fn open_row(driver: &Driver) -> u32 {
    let row = driver.app.list().current().unwrap();
    assert!(driver.app.list().is_expanded(row), "{}", driver.text());
    row
}

#[test]
fn the_demo_opens_on_the_whole_idea_at_the_least_size() {
    let mut driver = demo("alerts");
    driver.shows("●high").shows("MISSED").shows("score").shows("▾").shows("│ ⚑");
    assert!(!driver.app.list().item(open_row(&driver)).unwrap().explanation.flags.is_empty());
    let (_, list) = driver.find("Items");
    let rows = driver.lines[usize::from(list)..].join("\n");
    assert!([" caught ", " noise ", " cleared "].iter().all(|outcome| rows.contains(outcome)), "{rows}");
}

#[test]
fn no_demo_shows_a_warning_unasked_or_its_folder() {
    for name in ["history", "screening"] {
        let mut driver = demo(name);
        let folder = driver.folder.path().file_name().unwrap().to_string_lossy().into_owned();
        driver.resize(200, 30).lacks("unscored,").keys("!").shows("unscored").lacks(&folder);
    }
}

#[test]
fn each_step_shows_what_it_says() {
    for (width, height) in [(80, 24), (120, 35)] {
        let mut driver = demo("alerts");
        let start = driver.resize(width, height).cells();

        driver.keys("t").shows("1 of 8 · A score").shows("A flag ⚑").shows("│ ⚑");
        open_row(&driver);

        let [.., dragged] = driver.keys("\n").shows("2 of 8 · A drag").cells();
        driver.shows(&format!("{dragged} MISSED")).shows(&format!("{} to {dragged}", start[3])).shows("changed sides");

        let [.., floorless] = driver.keys("\n").shows("3 of 8 · A miss").cells();
        driver.shows(&format!("misses {floorless}")).shows("●off").shows("critical");
        assert!(driver.listed().len() as u64 == floorless && driver.listed()[0] == open_row(&driver));

        let [.., floored] = driver.keys("\n").shows("4 of 8 · The floor").cells();
        driver.shows(&format!("catches {}", floorless - floored)).shows("●high");
        assert!(floored < floorless && driver.listed().len() as u64 >= floorless - floored);

        driver.keys("\n").shows("5 of 8 · The certificate").shows("✓ Certified").shows("at worst");
        assert!(driver.evaluation().gate().passes());

        driver.keys("\n").shows("6 of 8 · A message").shows("urgency").shows("sets a deadline");
        open_row(&driver);

        driver.keys("\n").shows("7 of 8 · A shift").shows("Inbox").lacks("Nothing needs you");
        assert!(!driver.listed().is_empty());

        driver.keys("\n").shows("8 of 8 · The stop").shows("Stopped");
        driver.keys("←←").shows("6 of 8").shows("urgency");
        assert_eq!(driver.keys("\n\n\n").shows("That was the tour").cells(), start);
    }
}

#[test]
fn the_tour_can_be_put_aside_taken_up_again_and_ended() {
    let mut driver = demo("alerts");
    let start = driver.cells();
    driver.keys("t\n\n3").lacks("3 of 8").shows("Slices").keys("t").shows("3 of 8");
    assert_eq!(driver.keys("\n\n\n").shows("A message").keys("\x1B").cells(), start);
    assert_eq!(driver.app.state().pinned(), None);
}

#[test]
fn the_tour_tells_any_queue_the_steps_that_it_can_show() {
    let mut driver = Driver::csv("id,title,abstract,score,truth\na,One,Text,1,1\nb,Two,Text,5,0\nc,Three,Text,9,1\n");
    driver.keys("t").shows("1 of 5").keys("\n").shows("to move the bar").keys("\n").shows("misses 1 of the relevant");
    driver.keys("\n").shows("Not on this data");
    Driver::csv("id,score\na,1\nb,2\n").keys("t\n\n").shows("It takes labels").keys("\n").shows("A shift");
}
