use std::fmt::Write;

use crossterm::event::{Event, KeyCode};
use cutline_engine::dataset::PolicyFile;
use ratatui::style::Modifier;

use super::harness::Driver;
use crate::terminal::Message;

/// A month of alerts with no score. The rule decides most, the site a little, and `queue` is filled in after triage.
fn alerts(truth: &str) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = format!("id,time,rule,site,queue,{truth}\n");
    for row in 0..900 {
        let rule = random.usize(..4);
        let site = random.u8(..2);
        let real = random.f64() < [0.9, 0.3, 0.0, 0.0][rule] * if site == 0 { 1.0 } else { 0.5 };
        let (queue, grade) = if real { ("response", "TruePositive") } else { ("archive", "FalsePositive") };
        writeln!(text, "a{row},2026-03-{:02}T09:00:00Z,rule {rule},site {site},{queue},{grade}", 1 + row / 30).unwrap();
    }
    text
}

fn is_certified(driver: &Driver) -> bool {
    driver.evaluation().certificate().is_certified()
}

#[test]
fn one_key_leads_from_a_column_like_a_truth_to_a_matrix_and_on_to_a_policy() {
    let mut driver = Driver::csv(&alerts("Grade"));
    driver.shows("Learn a score from the labels in Grade? Y yes N no");
    driver.app.handle(Message::Input(Event::Key(KeyCode::Char('Y').into())));
    driver.draw();
    driver.shows("Learning a score").settle().lacks("Learning a score").shows("that it has not seen");
    let [caught, noise, cleared, missed] = driver.keys("c").cells();
    assert!(caught + noise + cleared + missed < 500 && cleared > noise && is_certified(&driver));

    let path = driver.folder.path().join("policy.toml");
    driver.keys("w");
    (0..20).for_each(|_| _ = driver.send(Event::Key(KeyCode::Backspace.into())));
    driver.keys(&format!("{}\n", path.display()));
    let shown = &driver.evaluation().model.as_ref().unwrap().card;
    assert_eq!(PolicyFile::read(&path).unwrap().model.unwrap().text, shown.text);
}

#[test]
fn a_switched_field_is_fitted_again_voids_the_certificate_and_is_remembered() {
    let mut driver = Driver::csv(&alerts("truth"));
    driver.keys("Lc6").shows("✓ rule").shows("rule 0").shows("filled in after triage");
    let certified = driver.cells();
    driver.click("✓ site").keys(" ").shows("✗ site").shows("switched off").shows("no certificate");
    assert!(!is_certified(&driver));
    driver.reopen(false).keys("6").shows("✗ site").shows("no certificate").keys("0c").shows("✓ site");
    assert!(driver.cells() == certified && is_certified(&driver));
    driver.click("✗ truth").keys(" ").shows("gives the answer away").shows("✓ site");
}

#[test]
fn dropping_the_model_brings_back_the_whole_queue_for_good() {
    let mut driver = Driver::csv(&alerts("truth"));
    assert!(driver.keys("L").listed().len() < 500);
    assert_eq!(driver.keys("L↓\n").listed().len(), 900);
    assert_eq!(driver.reopen(false).shows("Learn a score").listed().len(), 900);
}

#[test]
fn too_few_labels_leave_the_queue_as_it_was() {
    let few: Vec<String> = alerts("truth").lines().take(13).map(String::from).collect();
    let mut driver = Driver::csv(&few.join("\n"));
    assert_eq!(driver.keys("L").shows("more real labels").listed().len(), 12);
    assert!(driver.evaluation().model.is_none() && !driver.app.state().loading().loader().unwrap().learns());
}

#[test]
fn a_scored_queue_is_offered_its_truth() {
    let mut driver = Driver::csv("id,score,label_included\na,0.9,1\nb,0.1,0\nc,0.2,1\n");
    assert_eq!(driver.shows("Does label_included say").click(" yes").lacks("turned out").cells(), [1, 0, 1, 1]);
}

#[test]
fn the_words_that_counted_are_marked_in_an_expanded_row_and_in_the_pane() {
    let mut driver = Driver::demo("learned", Some(600));
    driver.resize(140, 50).keys("/cannot ship\n");
    let assert_top_word_is_marked = |driver: &Driver| {
        let list = driver.app.list();
        let (word, _) = &list.item(list.current().unwrap()).unwrap().explanation.words[0].points[0];
        let cells = driver.buffer.content.iter().skip(140).filter(|cell| cell.modifier.contains(Modifier::UNDERLINED));
        let marked: String = cells.map(|cell| cell.symbol()).collect();
        assert!(marked.contains(word.as_str()), "{word} in {marked}");
    };
    assert_top_word_is_marked(driver.keys("\n").shows("from a start of"));
    assert_top_word_is_marked(driver.keys("2").shows("why it scored"));
}

#[test]
fn a_blind_review_neither_learns_nor_shows_what_was_learned() {
    let mut driver = Driver::csv(&alerts("truth"));
    driver.reopen(true).lacks("Learn a score").keys("L").shows("blind review hides");
    assert!(driver.evaluation().model.is_none());
}
