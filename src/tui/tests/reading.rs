//! Working a shift: reading, finding, and handing over.

use cutline_app::state::ReviewLog;
use cutline_engine::dataset::Request;
use cutline_engine::store::Judgement;
use ratatui::style::Modifier;

use super::harness::Driver;
use super::work::QUEUE;
use crate::terminal::TerminalCommand;

const TICKETS: &str = "\
key,summary,description,size,team,link,score
T-1,Uploads time out after the storage upgrade on Tuesday,<p>No upload over <b>2 GB</b> finishes.</p>,9,Core,https://example.com/T-1,84
T-2,Typo on the pricing page,It says anual.,10,,file:///etc/passwd,12
T-3,Login loop,The upload of a photo times out.,,web,,71
T-4,Slow report,Takes a minute.,2,,,40
";

#[test]
fn the_pane_follows_the_cursor_through_reviews_and_notes() {
    let mut driver = Driver::csv(TICKETS);
    driver.keys("B50\n").shows("No upload over 2 GB finishes.").shows("why it scored 84").lacks("<p>").lacks("photo");
    assert!(driver.find("Uploads time out after the storage upgrade on Tuesday").1 < 6, "{}", driver.text());
    driver.keys("vevery\nr").shows("photo").keys("n\x1Bnask Kim\n").shows("✎ ask Kim");
    driver.keys("nKim says no\n").shows("ask Kim").keys("\nb").shows("Takes a minute.").lacks("Typo");
    driver.keys("n\x1Bnin full\n").shows("in full").lacks("Typo");
}

#[test]
fn long_text_scrolls_and_why_stays_in_view() {
    let text: String = (1..=40).map(|line| format!("line {line}.\n")).collect();
    let mut driver = Driver::csv(&format!("id,body,score\na,\"{text}\",7\nb,short,1\n"));
    driver.shows("why it scored 7").lacks("line 40.").keys(&"J".repeat(20)).shows("line 40.").shows("why it scored 7");
    driver.keys("jk").lacks("line 40.");
}

#[test]
fn any_field_is_a_column_and_an_order() {
    let mut driver = Driver::csv(TICKETS);
    assert_eq!(driver.keys("1ssize\n").listed(), [1, 0, 3, 2]);
    assert_eq!(driver.keys("<").listed(), [3, 0, 1, 2]);
    assert_eq!(driver.keys("steam\n").listed(), [0, 2, 1, 3]);
    let has =
        |driver: &Driver, heading| driver.lines.iter().find(|line| line.contains("outcome")).unwrap().contains(heading);
    assert!(has(&driver, "score") && !has(&driver, "link") && !has(&driver, "flags"), "{}", driver.text());
    driver.keys("Clink\nCscore\n").reopen(false).keys("1");
    assert!(has(&driver, "link") && !has(&driver, "score"), "{}", driver.text());
}

#[test]
fn a_search_finds_words_phrases_patterns_and_notes_and_marks_them() {
    let mut driver = Driver::csv(TICKETS);
    assert_eq!(driver.keys("/out upload\n").listed(), [0, 2]);
    assert_eq!(driver.keys("/\"times out\"\n").listed(), [2]);
    let marked = driver.find("times out.");
    let plain = driver.find("photo");
    assert_eq!([marked, plain].map(|at| driver.buffer[at].modifier.contains(Modifier::REVERSED)), [true, false]);
    assert_eq!(driver.keys("nseen by legal\n//an+ual|minute/\n").listed(), [3, 1]);
    assert_eq!(driver.keys("/legal login\n").listed(), [2]);
}

#[test]
fn prompts_recall_and_complete() {
    let mut driver = Driver::csv(QUEUE);
    assert_eq!(driver.keys("fho\t == ma\t").shows("host == mail").keys("\n").listed(), [5]);
    assert_eq!(driver.keys("\x1Bfsev\t >= cr\t\n").listed(), [3]);
    assert_eq!(driver.keys("\x1Bf↑↑\n").listed(), [5]);
}

#[test]
fn a_blind_review_completes_nothing_that_it_hides() {
    let mut driver = Driver::csv(QUEUE);
    driver.reopen(true).keys("/f\t").lacks("fp").keys("\x1Bfconfidence == \t").lacks("0.95");
    driver.keys("\x1BC").lacks("fp").keys("\x1Bsconfid").shows("Nothing has that");
}

#[test]
fn filters_know_reviews_notes_reviewers_and_tags() {
    let mut driver = Driver::csv(TICKETS);
    driver.keys("1#VIP, retest\nr#vip-2\nn\x1Bnask legal\nu#x\n#-x\n");
    let who = driver.app.state().reviews().of(0).unwrap().stamp.who.clone();
    for (filter, rows) in [
        ("review == real", &[0][..]),
        ("review == none", &[3, 1]),
        ("note contains legal", &[2]),
        ("tag == vip", &[0]),
        ("tag == vip and tag == retest", &[0]),
        ("tag != vip", &[2, 3, 1]),
        ("tag in [x, vip-2]", &[2]),
        (&format!("reviewer == \"{who}\" and review != none"), &[0, 2]),
    ] {
        assert_eq!(driver.keys(&format!("\x1Bf{filter}\n")).listed(), rows, "{filter}");
    }
    assert_eq!(driver.keys("\x1Bftag == x\nU").shows("Undone: tag").listed(), [3]);
}

#[test]
fn a_queues_own_note_field_keeps_its_name() {
    let mut driver = Driver::csv("id,note,score\na,theirs,2\nb,,1\n");
    assert_eq!(driver.keys("jnours\nfnote contains r\n").listed(), [0]);
    assert_eq!(driver.keys("\x1Bfcutline.note contains r\n").listed(), [1]);
}

#[test]
fn a_queue_reopens_with_its_mapping_and_blind_mode() {
    let mut driver = Driver::csv("ref,rating\nx,10\ny,90\n");
    driver.keys("→↓←←←←←←\n\x1Br:blind\n").reopen(false).shows("blind").keys("1").shows("to a person").lacks("Mapping");
    assert_eq!((driver.cells(), driver.evaluation().queue.score_of(1)), ([1, 0, 0, 0], Some(90.0)));
    driver.keys(":blind\ny").reopen(false).lacks("blind");
}

#[test]
fn flags_that_read_a_queue_in_another_way_win_over_what_is_remembered() {
    let mut driver = Driver::csv("id,score,other\nx,10,7\ny,90,3\n");
    let mapping = |driver: &mut Driver, field: &str| {
        let field = cutline_core::mapping::FieldNames::One(field.to_owned());
        driver.request.read_options.mapping.fields.insert(cutline_core::queue::Role::Score, field);
        driver.reopen(false).evaluation().cut
    };
    mapping(&mut driver, "other");
    assert_eq!(driver.keys("~").reopen(false).evaluation().cut, cutline_core::policy::Cut::InvertedScore);
    assert_eq!(mapping(&mut driver, "score"), cutline_core::policy::Cut::Score);
}

#[test]
fn resuming_on_the_last_row_shows_the_rows_above_it() {
    let mut driver = Driver::csv(TICKETS);
    driver.keys("vevery\nrG").reopen(false).shows("It says anual").shows("Login loop").shows("Uploads");
}

#[test]
fn a_shift_opens_on_the_inbox_whichever_view_the_last_ended_in() {
    for view in ["1", "4"] {
        Driver::csv(TICKETS).keys("r").keys(view).reopen(false).shows("Inbox");
    }
}

#[test]
fn a_review_made_elsewhere_counts_once_the_store_is_read_again() {
    let mut driver = Driver::csv(TICKETS);
    ReviewLog::open(driver.evaluation())
        .unwrap()
        .review_as(&[1], Judgement::Real, cutline_engine::store::ChosenBy::Person)
        .unwrap();
    assert_eq!(driver.keys("nx\nvevery\nfreview == real\n").listed(), [1]);
}

#[test]
fn the_palette_finds_an_action_of_another_view() {
    let mut driver = Driver::csv(QUEUE);
    driver.keys(":floor off\n").shows("●off").keys(":slice_by\n").shows("Slice by");
}

#[test]
fn only_a_web_link_opens_and_only_after_it_was_shown() {
    let mut driver = Driver::csv(TICKETS);
    assert_eq!(driver.keys("e").shows("Open in the browser").app.take_terminal_commands(), []);
    assert_eq!(
        driver.keys("\n").app.take_terminal_commands(),
        [TerminalCommand::Browse("https://example.com/T-1".to_owned())]
    );
    driver.keys("Ge").shows("no web link");
}

#[test]
fn blanks_fold_together() {
    let mut driver = Driver::csv(TICKETS);
    assert_eq!(driver.keys("Zteam\n").shows("(none)").shows("×2").listed(), [0, 2, 3]);
    assert_eq!(driver.keys("G\n").listed(), [3, 1]);
}

#[test]
fn an_empty_export_has_a_header() {
    let mut driver = Driver::csv(TICKETS);
    let path = driver.folder.path().join("none.csv");
    driver.keys(&format!("/nowhere\nE{}\n", path.display()));
    assert!(
        std::fs::read_to_string(path).unwrap().starts_with("key,summary,description,size,team,link,score,cutline.id")
    );
}

#[test]
fn an_order_of_severities_that_is_accepted_unchanged_is_kept() {
    let mut driver =
        Driver::csv("id,severity,score\na,Blocker,1\nb,Minor,2\nc,Major,3\nd,low,4\ne,Trivial,5\nf,Odd,6\n");
    driver.keys("i\n").shows("Severities");
    let mut shown = ["Blocker", "Minor", "Major", "low", "Trivial", "Odd"];
    shown.sort_by_key(|name| driver.lines.iter().rposition(|line| line.contains(name) && line.contains("severe")));
    assert_eq!(driver.keys("\n\x1B").evaluation().queue.scale.names(), shown);
}

#[test]
fn an_order_of_severities_takes_the_place_of_a_presets() {
    let mut driver =
        Driver::csv("Issue key,Summary,Priority,score\nJ-1,One,Awful,1\nJ-2,Two,Meh,2\nJ-3,Three,Tiny,3\n");
    assert_eq!(driver.evaluation().mapping.preset.as_deref(), Some("jira"));
    driver.keys("i\n").shows("Severities").keys("\n\x1B");
    assert_eq!((driver.evaluation().queue.scale.len(), driver.evaluation().index.unreadable), (3, 0));
}

#[test]
fn mail_reads_as_a_conversation_and_folds_as_one() {
    let message = |id: u8, from: &str, parent: &str, body: &str| {
        let subject = if parent.is_empty() { "Disk full" } else { "Re: Disk full" };
        let date = format!("Date: Mon, 2 Mar 2026 0{id}:00:00 +0000");
        format!(
            "From x\nFrom: {from} <{from}@example.com>\nMessage-ID: <{id}@x>\n{parent}{date}\nSubject: {subject}\n\n{body}\n\n"
        )
    };
    let mbox = [
        message(1, "ops", "", "The disk is at 99%."),
        message(2, "desk", "In-Reply-To: <1@x>\n", "Which host?\n\n> The disk is at 99%."),
        message(3, "ops", "In-Reply-To: <2@x>\n", "The second one.\n\n> Which host?"),
    ];
    let mut driver = Driver::with(Request::default(), |path| std::fs::write(path, mbox.concat()).unwrap());
    driver.resize(80, 40).keys("vevery\nsfile\nG").shows("╭ Disk full").lacks("> Which");
    let lines = ["ops: The disk is at 99%.", "desk: Which host?", "The second one."].map(|text| driver.find(text).1);
    assert!(lines.is_sorted(), "{}", driver.text());
    driver.keys("Zthread\n").shows("×3");
}

#[test]
fn codes_that_most_items_share_give_way_to_the_fields_that_tell() {
    let names: String = (0..20).map(|field| format!(",code{field}")).collect();
    let rows: String = (0..30).map(|row| format!("i{row},{row}{},kind-{row}\n", ",98799".repeat(20))).collect();
    let mut driver = Driver::csv(&format!("id,score{names},kind\n{rows}"));
    driver.shows("kind-29").shows("20 more fields").lacks("98799").keys("\n").shows("98799").shows("1 of 30");
}

#[test]
fn a_reviewer_sees_the_items_that_come_next() {
    let rows: String = (0..30).map(|row| format!("i{row},Title {row}.,{}\n", 100 - row)).collect();
    Driver::csv(&format!("id,title,score\n{rows}"))
        .keys("B50\n")
        .keys(&"b".repeat(10))
        .shows("benign: “Title 9.”")
        .shows("Title 10.")
        .shows("Title 12.");
}

#[test]
fn posts_with_nothing_to_map_open_for_reading() {
    Driver::csv("id,body\na,The upload fails\nb,Thanks\n")
        .lacks("Mapping")
        .shows("The upload fails")
        .shows("likeliest");
    Driver::csv("id,grade\na,x\nb,y\n").shows("Mapping");
}
