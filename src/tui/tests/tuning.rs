//! Tune's first screen says what the counts mean, and its pictures agree with them. Every queue here is synthetic.

use cutline_core::policy::Outcome;
use ratatui::style::Modifier;

use super::harness::Driver;
use crate::theme::Theme;

/// How many blocks of the histograms are in the colour of an outcome.
fn blocks(driver: &Driver, outcome: Outcome) -> usize {
    let (_, track) = driver.find("●");
    let (boxes, _) = driver.find("╮╭");
    let colour = Theme::Dark.outcome(outcome).fg.unwrap();
    let cells = (0..track).flat_map(|y| (0..boxes).map(move |x| &driver.buffer[(x, y)]));
    cells.filter(|cell| cell.fg == colour && "▁▂▃▄▅▆▇█".contains(cell.symbol())).count()
}

/// A hundred benign items from 0 to 99, and real items at these scores.
fn scored(real: &[f64]) -> Driver {
    let mut text = "id,host,score,truth\n".to_owned();
    text.extend((0..100).map(|score| format!("b{score},web,{score},benign\n")));
    text.extend(real.iter().map(|score| format!("r{score},db,{score},real\n")));
    Driver::csv(&text)
}

#[test]
fn the_histogram_is_red_exactly_when_something_is_missed() {
    for turn in ["", "~"] {
        let mut driver = scored(&[40.3]);
        driver.keys(turn);
        for bar in [0.0, 20.0, 39.9, 40.2, 40.3, 40.4, 41.0, 42.0, 70.0, 99.0] {
            let [caught, _, _, missed] = driver.keys(&format!("B{bar}\n")).cells();
            assert_eq!(blocks(&driver, Outcome::Missed) > 0, missed > 0, "{turn}{bar}\n{}", driver.text());
            assert_eq!(blocks(&driver, Outcome::Caught) > 0, caught > 0, "{turn}{bar}\n{}", driver.text());
        }
    }
}

#[test]
fn a_miss_that_an_exception_makes_is_in_the_histogram() {
    let mut driver = scored(&[90.0]);
    driver.keys("B50\n8+host == db\n↓\n1");
    assert_eq!(driver.cells()[3], 1);
    assert!(blocks(&driver, Outcome::Missed) > 0, "{}", driver.text());
}

#[test]
fn the_histograms_have_five_lines_on_a_usual_screen() {
    let mut driver = Driver::demo("alerts", None);
    assert_eq!(driver.resize(120, 35).find("●").1 - driver.find("╮╭").1, 6);
}

#[test]
fn the_shares_that_people_look_for_are_named_at_the_least_size() {
    let mut driver = scored(&[10.0, 20.0, 80.0, 90.0, 95.0]);
    // 3 of the 5 real are caught, beside 70 benign, and 2 are closed, beside 30 benign.
    driver.keys("B30\n").shows("recall 60%").shows("precision 4.1%").shows("6.2% are real");
    driver.resize(120, 35).shows("6.2% of what is closed is real: 2 of 32");
}

#[test]
fn the_verdict_has_its_word_at_eighty_columns() {
    let mut driver = Driver::demo("alerts", None);
    for (bar, word) in [("0.85", "✓ certified"), ("0.77", "✗ unproven"), ("0.5", "✗ refuted")] {
        driver.keys(&format!("1B{bar}\n")).shows(word).keys("3").shows(word);
    }
}

#[test]
fn a_small_bar_is_shown_in_full() {
    let row = |row: usize| {
        let severity = ["low", "high"][row % 2];
        format!("i{row},{severity},0.0000{:03}1,{}\n", row + 100, if row >= 400 { "real" } else { "benign" })
    };
    let mut driver = Driver::csv(&format!("id,severity,score,truth\n{}", (0..800).map(row).collect::<String>()));
    let bar = driver.keys("c").evaluation().setting.bar.to_string();
    driver.shows(&format!("under {bar}")).resize(120, 60).keys("$").shows(&format!("bar {bar}"));
    assert!(driver.lines.iter().all(|line| !line.contains("0…") && !line.contains("1…")), "{}", driver.text());
}

#[test]
fn no_row_is_certified_under_a_line_that_says_that_none_is() {
    let rows: String =
        (0..300).map(|row| format!("i{row},{row},{}\n", if row < 200 { "real" } else { "benign" })).collect();
    let mut driver = Driver::csv(&format!("id,score,truth\n{rows}"));
    driver.keys("B150\n$").resize(120, 60).shows("No bar that saves work").shows("saves nothing").lacks("✓");
}

#[test]
fn slices_open_on_a_field_of_kinds() {
    Driver::csv("id,score,team,truth\na,1,web,tp\nb,2,web,fp\nc,3,db,fp\n").keys("3").shows("By team");
}

#[test]
fn a_panel_with_nothing_to_say_is_not_offered() {
    let mut driver = Driver::csv("id,score,team\na,1,web\nb,2,web\n");
    driver.keys("1").lacks("Trade-off").lacks("Trust").lacks("Triagers").keys("3").shows("Slices").lacks("Model");
    Driver::csv("id,title,abstract,score\na,One,Text,1\nb,Two,More,2\n").keys("3").shows("Exceptions").lacks("Slices");
    scored(&[50.0]).shows("Items Trade-off Trust").lacks("Triagers").keys("\t").shows("How much can be");
}

#[test]
fn the_palette_knows_other_words() {
    let mut driver = scored(&[50.0]);
    for (typed, action) in [
        ("threshold", "type the bar"),
        ("dismiss", "dismiss in the console"),
        ("false positive", "review as benign"),
        ("comment", "write a note"),
    ] {
        driver.keys(&format!(":{typed}")).shows(action).keys("\x1B");
    }
}

#[test]
fn one_form_sets_several_things_or_none() {
    let mut driver = scored(&[50.0]);
    driver.keys("S20\t10%\tlots\n").shows("Budget");
    assert_eq!(driver.evaluation().goals.max_miss, 0.05);
    driver.keys("\x1BS20\t10%\t40\n");
    let goals = driver.evaluation().goals;
    assert_eq!((driver.cells()[2], goals.max_miss, goals.budget), (20, 0.1, Some(40.0)));
}

#[test]
fn the_help_fits_one_screen() {
    let mut driver = Driver::demo("alerts", Some(60));
    driver.with_default_keys().resize(120, 35).keys("?").shows("Views").shows("type a word for it").lacks("┃");
}

#[test]
fn the_model_says_what_the_signal_under_the_cursor_means() {
    Driver::demo("alerts", Some(200)).keys("6j").shows("recency: how fresh its evidence is");
}

#[test]
fn a_key_in_a_sentence_is_drawn_as_a_key_and_one_of_another_view_says_where_it_works() {
    let mut driver = scored(&[50.0]);
    let (x, y) = driver.keys("x").shows("x works in Live").find("x  works");
    assert!(driver.buffer[(x, y)].modifier.contains(Modifier::REVERSED));
    assert!(!driver.buffer[(x + 3, y)].modifier.contains(Modifier::REVERSED));
}
