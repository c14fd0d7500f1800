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
fn the_winner_is_the_setting_that_every_view_shows_saves_and_applies() {
    let mut driver = comparing();
    driver.shows("◉ & together").shows("no bar: missed 20 of").shows("0 MISSED").shows("✓ certified");
    assert_eq!((driver.evaluation().goals.candidates, driver.cells()), (3, [200, 0, 50, 0]));
    let path = driver.folder.path().join("policy.toml");
    driver.keys("1").shows("50 cleared").keys("w").shows("--agree-with");
    driver.keys(&format!("{}\n", path.display())).shows("Saved");
    let policy = std::fs::read_to_string(path).unwrap();
    assert!(
        policy.contains("[[agree_with]]") && policy.contains("store = \"queue.cutline\"\nlink_queues = true"),
        "{policy}"
    );
    let report = driver.folder.path().join("report.html");
    driver.keys(&format!("R{}\n", report.display()));
    let report = std::fs::read_to_string(report).unwrap();
    assert!(report.contains("<title>Certified") && report.contains("both triagers say close"));
    driver.keys("A").shows("Close 50 items").keys("y");
    let store = rusqlite::Connection::open(driver.request.store_path().unwrap()).unwrap();
    assert_eq!(store.query_row("SELECT count(*) FROM closures", [], |row| row.get(0)), Ok(50));
}

#[test]
fn any_triager_can_decide_and_keeps_the_reviews_and_the_store() {
    let mut driver = comparing();
    driver.click("other.csv").keys("b").shows("◉ B other.csv").shows("28.6%");
    assert_eq!(driver.cells(), [179, 1, 50, 20]);
    assert_eq!(driver.evaluation().request.store_path(), driver.request.store_path());
    assert_eq!(driver.keys("11m").listed(), Vec::from_iter(20..40));
    assert_eq!(driver.keys("7  ").shows("◉ A queue").cells(), [180, 0, 51, 19]);
    // The queue is read again from the first file, and the chosen triager goes on deciding.
    driver.keys(" Vwhere id != i21\n").shows("◉ B other.csv");
    assert_eq!(driver.app.state().request().inputs, driver.request.inputs);
    assert_eq!(driver.cells(), [179, 1, 50, 19]);
}

#[test]
fn the_slider_sets_one_bar_for_all_and_a_disagreement_opens_to_each_reason() {
    let mut driver = comparing();
    driver.resize(120, 35).keys("B0.8\n").shows("all at one bar").shows("40 items (40 real)");
    driver.shows("none is missed by both").keys("j").shows("A routine 1").shows("B odd 1");
    driver.keys("\n").shows("queue closes it: close 0.9").shows("other.csv keeps it open").keys("\x1B");
    driver.keys("b").shows("(39 real, 1 benign)").keys("c").shows("each at its best");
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
