//! What people do in the dashboard, and what it must lead to.

use crossterm::event::Event;
use crossterm::event::MouseEventKind::{Down, Drag, Up};
use cutline_core::policy::Bar;
use cutline_engine::dataset::{PolicyFile, QueueLoader, Request};

use super::harness::Driver;
use crate::terminal::{Message, TerminalCommand};

pub(crate) const QUEUE: &str = "\
id,time,title,host,severity,verdict,confidence,truth
a,2026-03-01T09:00:00Z,Scan,web,low,close,0.80,fp
b,2026-03-01T10:00:00Z,Key read,db,high,close,0.99,tp
c,2026-03-01T11:00:00Z,Odd login,web,medium,close,0.70,tp
d,2026-03-02T09:00:00Z,Dump,db,critical,escalate,0.95,tp
e,2026-03-02T10:00:00Z,Scan,web,low,close,0.95,fp
f,2026-03-02T11:00:00Z,Upload,mail,low,close,0.92,
";

#[test]
fn a_drag_holds_wherever_the_pointer_goes_and_esc_cancels_it() {
    let mut driver = Driver::csv(QUEUE);
    let before = driver.cells();
    let handle = driver.find("●");
    driver.mouse(Down, handle).mouse(Drag, (0, 20));
    assert_eq!(driver.cells(), [2, 0, 2, 1]);
    assert_eq!(driver.keys("\x1B").mouse(Drag, (1, 20)).mouse(Up, (1, 20)).cells(), before);
    driver.mouse(Down, handle).mouse(Up, (79, 0));
    assert_eq!(driver.evaluation().setting.bar, Bar::None);
    assert_eq!(driver.keys("B0.5\n").click("━off").cells(), [1, 0, 2, 2]);
}

#[test]
fn a_mistyped_bar_is_explained_and_changes_nothing() {
    let mut driver = Driver::csv(QUEUE);
    driver.keys("B85\n").shows("write 85%").keys("%\n").shows("0.85 and above");
}

#[test]
fn a_cell_lists_its_items_and_follows_the_sliders() {
    let mut driver = Driver::csv(QUEUE);
    driver.keys("m").shows("Nothing is missed");
    assert_eq!(driver.keys("B0.7\n").listed(), [2]);
    assert_eq!(driver.keys("}").listed(), [2, 1]);
    assert_eq!(driver.click("cleared").listed(), [0, 4]);
}

#[test]
fn no_truth_is_not_called_no_miss() {
    Driver::csv("id,score\na,1\nb,2\n").keys("m").shows("no miss can be counted").lacks("Nothing is missed");
}

#[test]
fn search_filter_sort_and_copy() {
    let mut driver = Driver::csv(QUEUE);
    assert_eq!(driver.keys("/SCAN\n").listed(), [0, 4]);
    assert_eq!(driver.keys("\x1Bfseverity >= medium and host == db and time <= 2026-03-01\n").listed(), [1]);
    assert_eq!(driver.keys("\x1Bg").listed(), [2, 0, 5, 3, 4, 1]);
    assert_eq!(driver.keys("y").app.take_terminal_commands(), [TerminalCommand::Copy("c".to_owned())]);
    assert_eq!(driver.keys(">").listed(), [3, 1, 2, 0, 4, 5]);
    driver.keys("fhots == db\n").shows("no such field");
}

#[test]
fn a_pin_shows_changes_and_lists_what_changed_sides() {
    let mut driver = Driver::csv(QUEUE);
    driver.resize(120, 30).keys("pB0.7\n").shows("1 MISSED +1");
    assert_eq!(driver.keys("P").listed(), [2, 0]);
}

#[test]
fn a_slice_opens_its_items() {
    let mut driver = Driver::csv(QUEUE);
    assert_eq!(driver.keys("B0.7\n3shost\n\n").shows("host: web").listed(), [2, 0, 4]);
}

#[test]
fn a_saved_policy_decides_as_the_screen_did_and_owns_up_to_an_edited_target() {
    let mut driver = Driver::csv(QUEUE);
    let path = driver.folder.path().join("p.toml");
    driver.keys(&format!("B0.7\n[T10%\nw{}\n", path.display())).shows("Unproven");
    let request = Request { inputs: driver.evaluation().request.inputs.clone(), ..PolicyFile::read(&path).unwrap() };
    let again = QueueLoader::new(request).unwrap().load(|_| Ok(())).unwrap();
    assert_eq!((again.figures(), again.goals.max_miss_edited), (driver.evaluation().figures(), true));
    driver.keys(&format!("w{}\n", path.display())).shows("Replace").keys("n");
    driver.keys(&format!("w{}\n", path.with_file_name("queue").display())).shows("never overwritten");
}

#[test]
fn reviews_move_the_matrix_can_be_undone_and_are_resumed() {
    let mut driver = Driver::csv(QUEUE);
    assert_eq!(driver.cells(), [3, 1, 1, 0]);
    assert_eq!(driver.keys(">bb").shows("2 reviewed today").cells(), [1, 3, 1, 0]);
    assert_eq!(driver.keys("U").shows("Undone").cells(), [2, 2, 1, 0]);
    assert_eq!(driver.app.list().current(), Some(1));
    assert_eq!(driver.keys("Xjj").reopen(false).shows("Resumed").shows("unreviewed").cells(), [2, 2, 1, 0]);
    assert_eq!((driver.listed().len(), driver.app.list().current()), (5, Some(0)));
}

#[test]
fn an_export_replaces_a_file_only_when_the_user_agrees() {
    let mut driver = Driver::csv(QUEUE);
    let path = driver.folder.path().join("items.csv");
    let export = format!("E{}\n", path.display());
    std::fs::write(&path, "mine").unwrap();
    driver.keys(&export).shows("is not an export").lacks("Replace");
    std::fs::remove_file(&path).unwrap();
    driver.keys(&export);
    let old = std::fs::read_to_string(&path).unwrap().replace("Odd login", "Old login");
    std::fs::write(&path, &old).unwrap();
    driver.keys(&export).shows("Replace").keys("n");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), old);
    driver.keys(&export).keys("y");
    assert!(std::fs::read_to_string(&path).unwrap().contains("Odd login"));
}

#[test]
fn a_review_shows_only_once_it_is_written() {
    let mut driver = Driver::csv(QUEUE);
    let before = driver.cells();
    driver.app.handle(Message::Input(Event::Key(crossterm::event::KeyCode::Char('b').into())));
    assert_eq!(driver.cells(), before);
    std::fs::create_dir(driver.folder.path().join("queue.cutline")).unwrap();
    assert_eq!(driver.settle().shows("✗").cells(), before);
}

#[test]
fn a_whole_fold_is_reviewed_after_a_confirmation_with_its_count() {
    let mut driver = Driver::csv(QUEUE);
    driver.keys(">Zhost\n").shows("×3");
    assert_eq!(driver.find("Odd login").0, driver.find("title").0);
    driver.keys("jr").shows("Review 3 items (1 medium, 2 low) as real?");
    assert_eq!(driver.keys("\n").cells(), [3, 1, 1, 0]);
    assert_eq!(driver.keys("y").shows("3/3").shows("1 MISSED ").cells(), [4, 0, 0, 1]);
    assert_eq!(driver.keys("U").cells(), [3, 1, 1, 0]);
}

#[test]
fn pasted_text_is_no_review() {
    let mut driver = Driver::csv(QUEUE);
    driver.send(Event::Paste("rbrb".to_owned()));
    assert!(!driver.folder.path().join("queue.cutline").exists());
}

#[test]
fn a_blind_review_shows_nothing_until_it_is_decided() {
    let mut driver = Driver::csv(QUEUE);
    driver.reopen(true).lacks("0.80").keys("D").shows("web").lacks("0.80").lacks("fp");
    driver.keys("\x1Bftruth == real\n").shows("blind").keys("\x1Bm").shows("blind");
    driver.keys("vevery\nbkD").shows("0.80").lacks("0.99").keys("\x1B");
    driver.keys(":slices\n").shows("blind review").lacks("web");
}

#[test]
fn only_a_confirmed_apply_closes_and_a_closure_can_be_reopened() {
    let mut driver = Driver::csv(QUEUE);
    driver
        .keys("←→4")
        .shows("Nothing has been closed")
        .keys("A")
        .shows("Close 2 items")
        .keys("n")
        .shows("Nothing has been closed");
    driver.keys("Ay").shows("2 closures").keys("/id:e\n\n").shows("its confidence, 0.95, is");
    driver.keys("\x1Bxy").shows("reopened");
}

#[test]
fn a_changed_weight_rescores_and_voids_the_certificate_until_reset() {
    let mut driver = Driver::demo("alerts", None);
    let score = |driver: &Driver| driver.evaluation().queue.score_of(0).unwrap();
    let before = score(&driver);
    assert!(score(driver.keys("6→→→→→").shows("cannot certify it")) > before);
    assert_eq!(score(driver.keys("0").lacks("cannot certify it").shows("✓")), before);
}

#[test]
fn a_cell_of_the_priority_matrix_changes_its_messages_tier() {
    let mut driver = Driver::demo("messages", Some(300));
    let critical = |driver: &Driver| {
        driver.evaluation().queue.severity.as_ref().unwrap().iter().filter(|level| level.0 == 3).count()
    };
    assert!(critical(&driver) > 0);
    assert_eq!(critical(driver.keys("6←").shows("‹High›")), 0);
}

#[test]
fn an_unfamiliar_file_is_mapped_on_screen() {
    let mut driver = Driver::csv("ref,rating,how_bad,finding\nx,10,3,bogus\ny,90,1,legit\nz,20,1,legit\n");
    driver.shows("Mapping").shows("bogus · legit");
    driver.keys("→↓←←←←←←↓→→→↓←←←←←\n").shows("Truth").keys("→↓→→\n").shows("Severities").keys("→\n");
    assert_eq!(driver.shows("Save this mapping").keys("\x1B").cells(), [2, 0, 1, 0]);
    assert_eq!(driver.evaluation().queue.scale.names(), ["3", "1"]);
}

#[test]
fn an_ambiguous_file_asks_on_screen() {
    let mut driver = Driver::csv("id,time,score\na,01/02/2026,1\nb,03/02/2026,2\n");
    driver.shows("Mapping").keys("\n").shows("day first").keys("→\n\x1B").shows("Feb 03");
}

#[test]
fn history_is_offered_to_a_queue_with_only_labels() {
    let rows: String = (1..=18).map(|day| format!("a{day},2026-03-{day:02},noisy,fp\n")).collect();
    let mut driver = Driver::csv(&format!("id,time,rule,truth\n{rows}"));
    assert_eq!(driver.keys("6\n\n").shows("Score bar").cells()[2], 8);
}
