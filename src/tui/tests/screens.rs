//! Snapshots of each view, at the smallest usual size and a wide one.

use super::harness::Driver;

#[test]
fn every_view_of_the_demo() {
    for (width, height) in [(80, 24), (150, 40)] {
        let mut driver = Driver::demo("alerts", None);
        driver.with_default_keys().resize(width, height);
        for (name, keys) in [
            ("queue", ""),
            ("working", "2"),
            ("expanded", "1←←←m\n"),
            ("trade_off", "\t"),
            ("trust", "\t"),
            ("slices", "3"),
            ("model", "\t\t"),
            ("help", "?"),
        ] {
            insta::assert_snapshot!(format!("{name}_{width}"), driver.keys(keys).text());
        }
    }
}

#[test]
fn a_queue_says_what_it_lacks() {
    let mut driver = Driver::csv("id,title,confidence,truth\na,Scan,0.9,tp\n");
    driver.keys("1").shows("nothing to cut").shows("make it the score").lacks("--").lacks("Floor");
    Driver::csv("id,verdict,confidence\na,close,0.95\n").keys("1").shows("No labels yet").shows("No severity");
    Driver::csv("id,verdict\n").shows("The queue has no items");
}

#[test]
fn unreadable_values_are_counted_with_their_lines() {
    let mut driver = Driver::csv("id,verdict,confidence,truth\na,close,0.95,fp\nb,close,Error,tp\n");
    driver.resize(120, 24).shows("! 1 warning").keys("!").shows("'Error'").shows("line 3");
    driver.keys("\x1B").lacks("1 warning").shows("! ⚠");
}

#[test]
fn an_items_text_neither_acts_nor_breaks_columns() {
    let mut driver = Driver::csv(
        "id,title,score,truth\na,\x1B[2J\u{202E}evil,1,tp\nb,警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告警告,2,fp\n",
    );
    for keys in ["", "\n", "jD"] {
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
fn papers_are_relevant_or_not_in_every_view() {
    let mut driver = Driver::demo("screening", Some(60));
    for keys in ["", "2", "$", "5"] {
        driver.resize(150, 40).keys(keys).lacks("benign").lacks("incident").shows("relevant");
    }
}

#[test]
fn missed_items_are_related_to_the_incidents_that_they_lose() {
    Driver::demo("alerts", None).shows("2 MISSED").shows("1 of 390 incidents missed entirely");
    Driver::csv("id,score,truth\na,1,tp\nb,9,fp\n").shows("1 MISSED").lacks("entirely");
}

#[test]
fn a_decision_is_told_in_plain_words() {
    let mut driver = Driver::csv("id,score,truth\na,100,tp\nb,3,fp\nc,1,fp\n");
    driver.keys("B2\n\n").shows("No score is higher").lacks("over 100");
    driver.keys("\nj\n").shows("Escalated: its score, 3, is over the bar of 2.").shows("closed with a bar over 3");
    Driver::demo("messages", Some(50)).resize(120, 60).keys("1G\n").shows("It would be surfaced").lacks("escalate");
}

#[test]
fn a_score_that_runs_backwards_is_turned_round_by_the_key_that_trust_names() {
    let rows: String = (0..60).map(|n| format!("i{n},{n},{}\n", if n < 20 { "tp" } else { "fp" })).collect();
    let mut driver = Driver::csv(&format!("id,score,truth\n{rows}"));
    assert_eq!(driver.keys("5").shows("turns it round").cells()[3], 20);
    assert_eq!((driver.keys("~").cells()[3], driver.reopen(false).cells()[3]), (0, 0));
}

#[test]
fn every_view_has_a_tick_exactly_when_the_check_would_pass() {
    let mut driver = Driver::demo("alerts", None);
    for (bar, passes, why) in [("0.85", true, ""), ("0.95", false, "over budget"), ("0.5", false, "")] {
        driver.keys(&format!("B{bar}\n"));
        assert_eq!(driver.evaluation().gate().passes(), passes, "{bar}");
        for keys in ["11", "3", "5"] {
            let top = driver.keys(keys).lines[..if keys == "11" { 12 } else { 3 }].join("\n");
            assert!(top.contains('✓') == passes && top.contains('✗') != passes && top.contains(why), "{top}");
        }
    }
    driver.keys("B0.95\n").shows("✗ Certified, but over budget. On data");
}

#[test]
fn a_move_shows_what_it_changed_until_the_next_key() {
    let mut driver = Driver::demo("alerts", None);
    let before = driver.cells()[3];
    let after = driver.keys("←").cells()[3];
    driver.shows(&format!("{after} MISSED +{}", after - before)).keys("j").lacks("MISSED +");
}

#[test]
fn a_warning_names_a_key_where_one_does_what_a_flag_would() {
    let mut driver = Driver::csv("id,score,truth\na,1,tp\nb,2,dunno\n");
    driver.resize(200, 24).shows("'dunno'").shows("Counted as unlabelled. Use i to say what").lacks("--");
}
