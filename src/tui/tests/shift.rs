//! Working a shift: the inbox, an item's context and precedent, and what a person does about it. The alerts are synthetic.

use std::fmt::Write;

use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::dataset::finder::subjects;
use cutline_engine::store::{Action, Assignment, ChosenBy, Judgement, Stamp, Store};
use serde_json::Value;

use super::harness::Driver;
use crate::Preferences;
use crate::app::App;
use crate::terminal::TerminalCommand;

const HEADER: &str = "id,time,incident,rule,title,host,user,severity,site\n";
/// The harness's present is 09:00 on the first of April.
const NIGHT: &str = "\
a,2026-04-01T08:00:00Z,i3,mail,Mailbox rule added,pc-310,lee,low,north
b,2026-04-01T03:00:00Z,i1,travel,Sign-ins from two places,db-04,okafor,medium,south
c,2026-04-01T03:29:00Z,i1,wipe,Backups deleted,db-04,root,critical,south
d,2026-04-01T05:00:00Z,i2,scan,Port scan,web-11,,low,north
e,2026-04-01T06:00:00Z,i4,shell,Backup agent spawned a shell,db-04,backup,low,north
";

fn night() -> Driver {
    let mut driver = Driver::csv(&format!("{HEADER}{NIGHT}"));
    driver.resize(140, 36);
    driver
}

/// Puts another export in the place of the open one, with the same store.
fn next_export(driver: &mut Driver, rows: &str) {
    std::fs::write(driver.folder.path().join("queue"), format!("{HEADER}{rows}")).unwrap();
    driver.reopen(false);
}

fn judgement(driver: &Driver, row: u32) -> Option<Judgement> {
    driver.app.state().reviews().judgement(row)
}

fn with_config(driver: &mut Driver, config: &str, blind: bool) {
    let preferences = Preferences { blind, ..Preferences::parse(config).unwrap() };
    driver.app = App::new(driver.request.clone(), preferences).unwrap();
    driver.settle();
}

#[test]
fn the_inbox_opens_on_the_oldest_incident_under_its_worst_item() {
    let mut driver = night();
    assert_eq!(driver.listed(), [2, 3, 4, 0]);
    driver.shows("5 left in 4 rows · oldest 6 h").shows("×2 6 h critical db-04");
}

#[test]
fn a_medium_alert_shows_the_critical_one_of_its_incident() {
    let mut driver = night();
    driver.keys("\n");
    for (width, height) in [(80, 24), (140, 36)] {
        driver.resize(width, height).keys("g").shows("Backups deleted” +29 min");
        insta::assert_snapshot!(format!("incident_{width}"), driver.text());
    }
}

#[test]
fn the_inbox_leaves_out_what_is_labelled_and_what_would_close() {
    let mut driver = Driver::csv("id,title,score,truth\na,Low,1,\nb,Known,90,fp\nc,High,80,\n");
    assert_eq!(driver.keys("B50\n2").shows("1 would close").listed(), [2]);
    assert_eq!(driver.keys("r").shows("Nothing needs you").keys("vwould\n").listed(), [0]);
    assert_eq!(driver.reopen(true).keys("vinbox\n").listed(), [0, 1]);
}

#[test]
fn an_incident_is_decided_whole_after_its_count_and_undone_whole() {
    let mut driver = night();
    driver.keys("r").shows("Review 2 items (1 critical, 1 medium) as real?");
    assert_eq!(judgement(&driver, 1), None);
    assert_eq!(driver.keys("y").shows("3 left").listed(), [3, 4, 0]);
    assert_eq!([judgement(&driver, 1), judgement(&driver, 2)], [Some(Judgement::Real); 2]);
    assert_eq!(driver.keys("U").listed(), [2, 3, 4, 0]);
    assert_eq!([judgement(&driver, 1), judgement(&driver, 2)], [None; 2]);
}

#[test]
fn an_unsure_item_stays_and_a_decided_one_leaves() {
    let mut driver = night();
    assert_eq!(driver.keys("jub").listed(), [2, 3, 0]);
    assert_eq!(driver.app.list().current(), Some(0));
}

#[test]
fn context_takes_no_key_and_counts_a_review_at_once() {
    let mut driver = night();
    driver.keys("jj").shows("host db-04 3 in 24 h").shows("−2 h ○ critical Backups deleted").lacks("real before");
    driver.keys("gryj").shows("2 real before");
}

#[test]
fn a_field_lists_its_items_and_esc_returns_to_the_same_row_and_field() {
    let mut driver = night();
    assert_eq!(driver.keys("jj→\n").shows("host db-04 · 3 items").listed(), [4, 2, 1]);
    assert_eq!(driver.keys("j→\n").shows("incident i1").listed(), [1, 2]);
    assert_eq!(driver.keys("\x1B\x1B\x1B").shows("Inbox").app.list().current(), Some(4));
    assert_eq!(driver.keys("\n").listed(), [4, 2, 1]);
    assert_eq!(driver.keys("\x1B\x1B←\n").shows("site north · 3 items").listed(), [0, 4, 3]);
    assert_eq!(driver.keys("\x1B").click("backup").shows("user backup · 1 item").listed(), [4]);
}

#[test]
fn a_learned_score_hides_no_earlier_item_from_the_context() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = "id,time,rule,host,truth\n".to_owned();
    for row in 0..900 {
        let rule = random.usize(..4);
        let truth = if random.f64() < [0.9, 0.3, 0.0, 0.0][rule] { "tp" } else { "fp" };
        let host = if row == 0 || row == 899 { "rare".to_owned() } else { format!("h{}", row % 7) };
        writeln!(text, "a{row},2026-03-{:02}T09:00:00Z,rule {rule},{host},{truth}", 1 + row / 30).unwrap();
    }
    let mut driver = Driver::csv(&text);
    driver.resize(140, 36).keys("L2/a899\nvevery\n");
    assert!(driver.evaluation().queue.len() < 900);
    driver.shows("2 in a year").keys("→\n").shows("host rare").shows("1 item the score learned from");
    driver.keys("j").shows("id a0").keys("r").shows("can only be read");
}

#[test]
fn precedent_comes_from_an_earlier_export_and_a_blind_review_hides_it() {
    let mut driver = night();
    driver.keys("jjbnthe nightly job\n");
    next_export(&mut driver, "z,2026-04-01T08:30:00Z,i9,shell,Backup agent spawned a shell,db-04,backup,low,north\n");
    let who = Stamp::new(None).who;
    driver.shows("this rule, host and user: 1 benign").shows(&format!("last benign, by {who}")).shows("nightly job");
    assert_eq!(driver.listed(), [0]);
    driver.reopen(true).shows("Backup agent").lacks("1 benign").lacks("nightly").lacks("has been reviewed");
}

#[test]
fn a_host_that_was_found_real_yesterday_says_so_under_another_rule() {
    let mut driver = night();
    driver.keys("rynhost isolated\n");
    next_export(&mut driver, "z,2026-04-01T08:30:00Z,i9,dns,Odd lookup,db-04,,low,north\n");
    driver.shows("nothing like it").shows("this host, in any export: 2 real").shows("host isolated");
    next_export(&mut driver, "y,2026-04-01T08:40:00Z,i1,dns,Odd lookup,pc-1,,low,north\n");
    driver.shows("this incident, in any export: 2 real").reopen(true).lacks("2 real").lacks("isolated");
}

#[test]
fn a_note_after_a_decision_is_about_what_was_decided_until_the_cursor_moves() {
    let mut driver = night();
    driver.keys("jbn").shows("“Port scan”, which you just decided").keys("first\nbjknsecond\n");
    let notes = [3, 4, 2].map(|row| driver.app.state().reviews().of(row).and_then(|review| review.note()));
    assert_eq!(notes, [Some("first"), None, Some("second")]);
}

#[test]
fn a_dismissal_keeps_its_reason_and_note_and_can_be_undone() {
    let mut driver = night();
    assert_eq!(driver.keys("jd").shows("a false positive").keys("↓our own scanner\n").listed(), [2, 4, 0]);
    let review = driver.app.state().reviews().of(3).unwrap();
    assert_eq!(review.dismissal, Some(DismissalReason::Expected));
    assert_eq!(review.note(), Some("our own scanner"));
    assert_eq!(driver.keys("d").shows("(•) expected").keys("\x1BU").listed(), [2, 3, 4, 0]);
    assert_eq!(driver.app.state().reviews().of(3).and_then(|review| review.dismissal), None);
}

#[test]
fn a_claim_takes_an_item_out_of_the_inboxes_of_others() {
    let mut driver = night();
    let mut store = Store::create(&driver.request.store_path().unwrap()).unwrap();
    let scan = subjects(&driver.evaluation().queue, &[3]).unwrap();
    let kim = Stamp { who: "kim".to_owned(), ..Stamp::new(driver.request.now) };
    store.decide(Action::Assign(Assignment::Claim), None, &scan, ChosenBy::Person, &kim).unwrap();
    assert_eq!(driver.reopen(false).shows("1 with others").listed(), [2, 4, 0]);
    driver.keys("vothers\n").shows("kim").keys("a").shows("kim claimed this").keys("y");
    assert_eq!(driver.keys("vmine\n").listed(), [3]);
    assert_eq!(driver.keys("a").shows("Released").keys("\x1B").listed(), [2, 3, 4, 0]);
    assert_eq!(judgement(&driver, 3), None);
}

#[test]
fn a_snoozed_item_comes_back_when_its_time_is_up() {
    let mut driver = night();
    assert_eq!(driver.keys("jz\n").shows("until 2026-04-01 10:00").listed(), [2, 4, 0]);
    driver.request.now = "2026-04-01T09:59:00Z".parse().ok();
    assert_eq!(driver.reopen(false).keys("g").shows("1 snoozed").listed(), [2, 4, 0]);
    driver.request.now = "2026-04-01T10:00:00Z".parse().ok();
    assert_eq!(driver.reopen(false).listed(), [2, 3, 4, 0]);
}

#[test]
fn a_saved_view_serves_the_next_export() {
    let mut driver = night();
    driver.keys("fsite == north\nvsave\nNorth\n\x1B");
    next_export(
        &mut driver,
        "y,2026-04-01T08:00:00Z,i8,scan,Scan,a,,low,south\nz,2026-04-01T08:30:00Z,i9,scan,Scan,b,,low,north\n",
    );
    assert_eq!(driver.keys("vNorth\n").listed(), [1]);
    driver.keys("\x1Bvremove\n\nv").lacks("site == north");
}

#[test]
fn the_hand_over_says_what_was_found_and_what_is_left() {
    let mut driver = night();
    driver.keys("rynhost isolated\nd\nz\n:hand_over\n").shows("Waiting: 1").keys("y");
    let [TerminalCommand::Copy(summary)] = &driver.app.take_terminal_commands()[..] else { panic!("nothing copied") };
    for part in ["## Snoozed: 1", "1 dismissed, 2 real", "## Found real: 2", "host isolated", "a Mailbox rule added"] {
        assert!(summary.contains(part), "{part} is not in {summary}");
    }
}

fn repeats(driver: &mut Driver) {
    let mut rows = String::new();
    for (row, host) in ["db-1", "db-1", "db-1", "db-1", "db-1", "web-2"].into_iter().enumerate() {
        writeln!(rows, "r{row},2026-04-01T0{row}:00:00Z,i{row},shell,Agent spawned a shell,{host},,low,north").unwrap();
    }
    next_export(driver, &rows);
}

#[test]
fn three_like_decisions_bring_the_offer_of_an_exception_with_its_evidence() {
    let mut driver = night();
    repeats(&mut driver);
    driver.keys("bb").lacks("previews an exception").keys("bnnightly\n").shows("previews an exception");
    driver.keys("+").shows("rule == shell and host == db-1").shows("3 benign with this rule and host").shows("nightly");
    assert!(driver.app.state().exceptions().is_empty());
    assert_eq!(driver.keys("\n").lacks("previews an exception").listed(), [5]);
}

#[test]
fn one_real_item_among_like_decisions_brings_no_offer() {
    let mut driver = night();
    repeats(&mut driver);
    driver.keys("rbbb").shows("1 real, 3 benign").lacks("previews an exception");
}

#[test]
fn an_own_action_reads_the_item_on_standard_input_and_never_as_a_command() {
    let mut driver = night();
    let trap = driver.folder.path().join("ran");
    let title = format!("$(touch {0}); `touch {0}`", trap.display());
    next_export(&mut driver, &format!("z,2026-04-01T08:30:00Z,i9,shell,{title},db-04,,low,north\n"));
    let kept = driver.folder.path().join("item.json");
    let config = format!("[[action]]\nname = 'ticket'\nkey = 'T'\ncommand = 'cat >{}; echo SEC-7 $#'", kept.display());
    with_config(&mut driver, &config, false);
    driver.keys("T").shows("ticket: SEC-7 0");
    let item: Value = serde_json::from_str(&std::fs::read_to_string(kept).unwrap()).unwrap();
    assert_eq!(item["title"], title);
    assert_eq!(item["cutline"]["entities"]["host"], "db-04");
    assert!(!trap.exists());
}

#[test]
fn an_own_action_that_fails_or_hangs_says_so() {
    let mut driver = night();
    let config = "[[action]]\nname = 'broken'\ncommand = 'echo no token >&2; exit 3'\n\
                  [[action]]\nname = 'slow'\ncommand = 'sleep 60'\ntimeout = 1";
    with_config(&mut driver, config, false);
    driver.keys(":broken\n").shows("'broken' failed").shows("no token").keys(":slow\n").shows("ended after 1 s");
}

#[test]
fn an_own_action_shows_nothing_that_a_blind_review_hides() {
    let mut driver = Driver::csv("id,title,verdict,confidence\na,Scan,close,0.83\n");
    with_config(&mut driver, "[[action]]\nname = 'peek'\ncommand = 'cat'", true);
    driver.resize(140, 36).keys(":peek\n").shows(r#""title":"Scan""#).lacks("0.83");
}

#[test]
fn a_mistake_in_an_own_action_is_named() {
    for (config, named) in [
        ("[[action]]\nname = 'x'", "command"),
        ("[[action]]\nname = 'undo'\ncommand = 'true'", "already an action"),
        ("[[action]]\nname = 'x'\ncommand = 'true'\nkey = 'T'\n[keys]\nundo = 'T'", "given to both"),
    ] {
        let error = Preferences::parse(config).err().unwrap().to_string();
        assert!(error.contains(named), "{error}");
    }
}

#[test]
fn a_search_hit_shows_its_own_names_and_its_host() {
    let hit = r#"{"_index":"wazuh-1","_id":"x1","_source":{"id":"1.1","timestamp":"2026-04-01T08:00:00Z",
        "agent":{"name":"db-04"},"rule":{"id":"5503","level":5,"description":"Login failed","mail":false},
        "data":{"tty":"ssh"}}}"#;
    let mut driver = Driver::csv(&hit.replace('\n', ""));
    driver.resize(140, 36).shows("╭ Login failed · low").shows("08:00 db-04").lacks("_source").lacks("wazuh-1");
    assert!(driver.find("data.tty").1 <= driver.find("rule.mail").1);
    driver.keys("\n").shows("wazuh-1").lacks("_source").keys("\x1Bs").shows("agent.name").lacks("_source");
}

#[test]
fn a_finding_shows_its_file_its_line_and_its_code() {
    let report = r#"{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"lint"}},"results":[{"ruleId":"sql",
        "level":"error","message":{"text":"Query built from input"},"locations":[{"physicalLocation":{
        "artifactLocation":{"uri":"app/db.py"},"region":{"startLine":42,"snippet":{"text":"run(sql + name)"}}}}]}]}]}"#;
    let mut driver = Driver::csv(report);
    driver.shows("file app/db.py:42").shows("│ run(sql + name)");
}

#[test]
fn a_paper_without_an_abstract_says_so() {
    let papers = "title,abstract\nA trial of nothing,\nA trial of something,We tried it.\n";
    Driver::csv(papers).keys("vevery\ng").shows("╭ A trial of nothing").shows("It has no abstract.");
}
