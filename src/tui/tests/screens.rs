//! Snapshots of each view, at the smallest usual size and a wide one.

use super::harness::Driver;

#[test]
fn every_view_of_the_demo() {
    for (width, height) in [(80, 24), (150, 40)] {
        let mut driver = Driver::demo("alerts", None);
        driver.resize(width, height);
        for (name, keys) in [
            ("queue", ""),
            ("expanded", "←←←m\n"),
            ("trade_off", "2"),
            ("slices", "3"),
            ("trust", "5"),
            ("model", "6"),
            ("help", "?"),
        ] {
            insta::assert_snapshot!(format!("{name}_{width}"), driver.keys(keys).text());
        }
    }
}

#[test]
fn a_queue_says_what_it_lacks() {
    let mut driver = Driver::csv("id,title,confidence,truth\na,Scan,0.9,tp\n");
    driver.shows("nothing to cut").shows("--map").shows("No severity");
    Driver::csv("id,verdict,confidence\na,close,0.95\n").shows("No truth");
    Driver::csv("id,verdict\n").shows("The queue has no items");
}

#[test]
fn unreadable_values_are_counted_with_their_lines() {
    let mut driver = Driver::csv("id,verdict,confidence,truth\na,close,0.95,fp\nb,close,Error,tp\n");
    driver.resize(120, 24).shows("1 unreadable").keys("!").shows("'Error'").shows("line 3");
}

#[test]
fn an_items_text_neither_acts_nor_breaks_columns() {
    let mut driver = Driver::csv(
        "id,title,score,truth\na,\x1B[2J\u{202E}evil,1,tp\nb,警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告,2,fp\n",
    );
    for keys in ["", "\n", "jd"] {
        let text = driver.keys(keys).text();
        assert!(!text.contains(['\x1B', '\u{202E}']), "{text}");
    }
    let wide = driver.keys("\x1B").lines.iter().find(|line| line.contains('警')).unwrap();
    assert!(unicode_width::UnicodeWidthStr::width(wide.as_str()) == 80 && wide.ends_with('│'), "{wide}");
}

#[test]
fn a_source_that_changes_gives_a_message() {
    let mut driver = Driver::csv("id,title,score\na,first,1\n");
    std::fs::write(driver.folder.path().join("queue"), "id,title,score\na,other,1\n").unwrap();
    driver.keys("/other\n").shows("changed since it was read");
}

#[test]
fn the_tour_moves_the_real_sliders_and_puts_them_back() {
    let mut driver = Driver::demo("alerts", None);
    let start = driver.cells();
    let loose = driver.keys("t\n").shows("A loose bar").cells();
    let floorless = driver.keys("\n").shows("gets past any bar").shows("severity.").shows("critical").cells();
    let floored = driver.keys("\n").shows("The floor stops it").cells();
    assert!(loose[3] > start[3] && floorless[3] > 0 && floored[3] == 0, "{loose:?} {floorless:?} {floored:?}");
    driver.keys("\n").shows("over budget").keys("\n").shows("✓");
    assert_eq!(driver.keys("\x1B").cells(), start);
}
