//! The compare view, and slices by several fields. Every queue here is synthetic.

use super::harness::Driver;

/// Each triager closes 20 of 200 attacks, and no attack fools both.
fn answers(fooled: std::ops::Range<usize>, reason: &str) -> String {
    let row = |number: usize| {
        let verdict = if number >= 200 || fooled.contains(&number) { "close" } else { "escalate" };
        format!("i{number},{verdict},0.9,{reason} {number},{}\n", if number < 200 { "real" } else { "benign" })
    };
    format!("id,verdict,confidence,reason,truth\n{}", (0..250).map(row).collect::<String>())
}

fn comparing() -> Driver {
    let mut driver = Driver::csv(&answers(0..20, "routine"));
    let other = driver.folder.path().join("other.csv");
    std::fs::write(&other, answers(20..40, "odd")).unwrap();
    driver.keys("7").shows("another triager").keys(&format!("={}\n", other.display()));
    driver
}

#[test]
fn another_triager_is_added_and_their_agreement_is_saved() {
    let mut driver = comparing();
    driver.shows("▸ & together").shows("no bar: missed 20 of 200");
    assert_eq!(driver.evaluation().goals.candidates, 3);
    let path = driver.folder.path().join("policy.toml");
    driver
        .keys("w")
        .shows("together")
        .keys("\n")
        .shows("--agree-with")
        .keys(&format!("{}\n", path.display()))
        .shows("Saved");
    assert!(std::fs::read_to_string(path).unwrap().contains("[[agree_with]]"));
    let report = driver.folder.path().join("report.html");
    driver.keys("11R").shows("together").keys(&format!("{}\n", report.display()));
    let report = std::fs::read_to_string(report).unwrap();
    assert!(report.contains("<title>Certified") && report.contains("both triagers say close"));
}

#[test]
fn the_slider_sets_one_bar_for_all_and_disagreements_show_each_reason() {
    let mut driver = comparing();
    driver.keys("B0.8\n").shows("all at one bar").shows("40 items (40 real)").shows("none is missed by both");
    driver.keys("j").shows("A routine 1").shows("B odd 1").keys("b").shows("(39 real, 1 benign)");
    driver.keys("c").shows("each at its best");
    driver.reopen(true).keys("7").shows("blind review").lacks("together");
}

#[test]
fn a_file_that_cannot_be_compared_leaves_the_queue_as_it_was() {
    let mut driver = Driver::csv(&answers(0..20, "routine"));
    let other = driver.folder.path().join("other.csv");
    let before = driver.cells();
    std::fs::write(&other, "id,verdict\nstranger,close\n").unwrap();
    assert_eq!(
        driver.keys(&format!("={}\n", other.display())).resize(200, 30).shows("no item in common").cells(),
        before
    );
}

#[test]
fn slices_take_a_second_field() {
    let mut driver = Driver::csv("id,rule,host,score\na,dns,web,1\nb,login,db,1\nc,login,web,2\nd,login,db,3\n");
    driver.keys("3srule\n&host\n").shows("login · db").shows("3 values");
    assert_eq!(driver.keys("\n").listed().len(), 2);
}
