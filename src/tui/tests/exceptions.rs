//! Making, switching and saving exceptions, and choosing rows. The queues are synthetic.

use crossterm::event::MouseEventKind::{Down, Drag, Up};
use cutline_core::policy::{Bar, Then};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::harness::Driver;
use super::work::QUEUE;

#[test]
fn a_slice_becomes_an_exception_only_once_its_effect_is_accepted() {
    let mut driver = Driver::csv(QUEUE);
    driver.keys("B0.5\n}3shost\n");
    assert_eq!(driver.cells(), [1, 0, 2, 2]);
    driver.keys("+").shows("New exception").shows("keeps 3 open, catches 1");
    assert_eq!(driver.keys("\x1B").cells(), [1, 0, 2, 2]);
    assert_eq!(driver.keys("+\n").cells(), [2, 2, 0, 1]);
    driver.keys("8").shows("[x] host == web").shows("never close");
    assert_eq!(driver.keys(" ").shows("off: matches 3, 1 real").cells(), [1, 0, 2, 2]);
    driver.keys("+severity == critical\n↓\n{").shows("shadowed");
    driver.keys("+host == nowhere\n\n").shows("matches nothing");
    driver.keys("+truth == real\n").shows("only known after triage");
}

#[test]
fn saving_keeps_the_files_never_close_exceptions_but_not_one_that_was_removed_on_screen() {
    let mut driver = Driver::csv(QUEUE);
    let path = driver.folder.path().join("p.toml");
    std::fs::write(&path, "version = 2\n[[exception]]\nwhen = \"host == db\"\nthen = \"escalate\"\n").unwrap();
    let save = format!("w{}\ny", path.display());
    driver.keys("8+host == web\n\n").keys(&save).shows("Saved");
    let saved = std::fs::read_to_string(&path).unwrap();
    assert!(saved.contains("host == db") && saved.contains("host == web"), "{saved}");
    driver.keys("j-y").keys(&save);
    let saved = std::fs::read_to_string(&path).unwrap();
    assert!(saved.contains("host == db") && !saved.contains("host == web"), "{saved}");
}

#[test]
fn a_missed_item_offers_its_own_values() {
    let mut driver = Driver::csv(QUEUE);
    driver.keys("}m+").shows("host == db").lacks("truth ==");
    assert_eq!(driver.keys("host\n\n").cells(), [3, 1, 1, 0]);
}

#[test]
fn an_own_bar_is_dragged_while_the_policys_stays() {
    let mut driver = Driver::csv(QUEUE);
    driver.keys("8+host == web\n↑\n").keys("j");
    let (_, line) = driver.find("its bar 0.9");
    driver.mouse(Down, (40, line)).mouse(Drag, (0, line)).mouse(Up, (0, line));
    assert_eq!((driver.cells(), driver.evaluation().setting.bar), ([2, 0, 2, 1], Bar::At(0.9)));
    assert!(matches!(driver.evaluation().exceptions.list[0].then, Then::Bar(Bar::At(own)) if own <= 0.7));
}

#[test]
fn looking_at_suggestions_changes_nothing_and_one_that_is_taken_can_be_taken_out() {
    let row = |row: u32| {
        let (rule, truth) = [("backup", "benign"), ("malware", "real"), ("malware", "benign")][row as usize % 3];
        format!("{row},2026-03-{:02},{rule},{truth}\n", 1 + row / 30)
    };
    let mut driver = Driver::csv(&("id,time,rule,truth\n".to_owned() + &(0..900).map(row).collect::<String>()));
    let before = driver.evaluation().certificate().incidents();
    driver.keys("*").shows("rule == backup").shows("0 real of 200").keys("\x1B");
    assert_eq!((driver.app.state().exceptions().len(), driver.evaluation().certificate().incidents()), (0, before));
    assert_eq!(driver.keys("*\n").shows("[x] rule == backup").cells(), [300, 300, 300, 0]);
    let certificate = driver.evaluation().certificate();
    assert_eq!((certificate.is_certified(), certificate.incidents()), (true, 100));
    assert_eq!(driver.keys("U").cells(), [300, 600, 0, 0]);
    assert_eq!(driver.evaluation().certificate().incidents(), before);
}

#[test]
fn quitting_asks_about_an_exception_until_it_is_saved() {
    let mut driver = Driver::csv(QUEUE);
    let path = driver.folder.path().join("p.toml");
    assert!(!driver.keys("8+host == web\n\nq").shows("are not saved").keys("\x1B").app.is_done());
    let report = driver.folder.path().join("r.html");
    assert!(!driver.keys(&format!("R{}\nq", report.display())).app.is_done());
    assert!(driver.keys(&format!("w{}\nq", path.display())).app.is_done());
    assert!(std::fs::read_to_string(path).unwrap().contains("host == web"));
    assert!(Driver::csv(QUEUE).keys("8+host == web\n\nqy").app.is_done());
}

#[test]
fn ctrl_c_asks_about_an_unsaved_exception_once() {
    let ctrl_c = Event::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL));
    let mut driver = Driver::csv(QUEUE);
    assert!(!driver.keys("8+host == web\n\n").send(ctrl_c.clone()).shows("are not saved").app.is_done());
    assert!(!driver.keys("n").send(ctrl_c.clone()).app.is_done());
    assert!(driver.send(ctrl_c).app.is_done());
}

#[test]
fn a_selection_changes_the_matrix_and_says_so_and_a_filter_does_not() {
    let mut driver = Driver::csv(QUEUE);
    let all = driver.cells();
    assert_eq!(driver.keys("fhost == web\n").lacks("Measuring only").cells(), all);
    assert_eq!(driver.keys("V\n").shows("Measuring only 3 of 6: where host == web").cells(), [1, 1, 1, 0]);
    assert!(!driver.evaluation().gate().passes());
    driver.keys("A").shows("every item");
}

#[test]
fn an_exception_on_the_score_follows_a_changed_weight() {
    let mut driver = Driver::demo("alerts", Some(400));
    let matched = |driver: &Driver| {
        let evaluation = driver.app.state().evaluation();
        let over = evaluation.queue.score.as_ref().unwrap().iter().filter(|&&score| score > 60.0).count() as u64;
        assert_eq!(evaluation.exception_figures(evaluation.setting)[0].matched, over);
        over
    };
    let before = matched(driver.keys("8+score > 60\n\n"));
    assert!(matched(driver.keys("6lllll")) > before);
}
