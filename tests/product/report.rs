//! The sign-off report, and the `weight` role in every figure. All queues here are synthetic.

use regex::Regex;

use crate::support::{Folder, Ran};

const HEADER: &str = "id,time,severity,verdict,confidence,truth,case\n";

/// 100 incidents that are caught and 200 benign items that are cleared, over two days.
fn clean_queue() -> String {
    let row = |n: usize| {
        let (verdict, truth) = if n < 100 { ("escalate", "tp") } else { ("close", "fp") };
        format!("a{n},2026-03-0{}T09:00:00Z,low,{verdict},0.95,{truth},\n", 1 + n % 2)
    };
    HEADER.to_owned() + &(0..300).map(row).collect::<String>()
}

fn page(queue: &str, options: &str) -> String {
    Folder::with("q.csv", queue).run(&format!("cutline report q.csv -o - {options}")).ok().out
}

/// The words of a page as a reader sees them.
fn words(html: &str) -> String {
    let inline = Regex::new(r"(?s)<style>.*</style>|</?(bdi|strong|b|a|code)\b[^>]*>").unwrap().replace_all(html, "");
    Regex::new("<[^>]*>").unwrap().replace_all(&inline, " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn says(html: &str, sentences: &[&str]) {
    let words = words(html);
    for sentence in sentences {
        assert!(words.contains(sentence), "no '{sentence}' in: {words}");
    }
}

#[test]
fn the_headline_is_the_answer() {
    for (options, headline) in [
        ("", "Certified"),
        ("--budget 50", "Certified and within budget"),
        ("--budget 49", "Certified, but over budget"),
        ("--budget 50 --map time=", "Certified, but the budget cannot be checked"),
        ("--bar none", "Certified, but it closes nothing"),
        ("--max-miss 1%", "Unproven"),
        ("--max-miss 1% --budget 1", "Unproven, and over budget"),
    ] {
        assert!(page(&clean_queue(), options).contains(&format!("<title>{headline} · q.csv</title>")), "{options}");
    }
}

#[test]
fn the_figures_are_those_of_the_queue() {
    let queue =
        clean_queue() + "lost,2026-03-02T09:00:00Z,medium,close,0.99,tp,\nh,2026-03-02T09:00:00Z,high,close,0.99,tp,\n";
    says(
        &page(&queue, "--minutes 6 --budget 50"),
        &[
            "real 101 caught",
            "1 missed",
            "200 cleared",
            "analyst hours saved 20 200 × 6 minutes",
            "On average 50.5 a day. The busiest day was 2026-03-02, with 51.",
            "exceeded on 1 of 2 days",
            "The floor alone kept 1 open, 1 of them real.",
            "real: 1 of 1 closed",
            "benign: 200 of 200 closed",
            "lost 2026-03-02 09:00 medium Closed: the verdict is close; its confidence, 0.99, is over the bar of 0.9; its severity, medium, is under the floor of high.",
        ],
    );
}

#[test]
fn the_backtest_shows_the_rule_beside_the_tuned_bar_and_claims_nothing_without_incidents() {
    let calm: String = (0..150).map(|row| format!("z{row},2026-03-03T09:00:00Z,low,close,0.95,fp,\n")).collect();
    let html = page(&(clean_queue() + &calm), "--bar 0.99");
    says(
        &html,
        &[
            "0.95 before 2026-03-03 300 66.7% 100 0 0%",
            "0.99 this rule before 2026-03-03 300 0% 100 0 0%",
            "test nothing",
        ],
    );
    assert!(!html.contains("no drift"));
}

#[test]
fn the_distribution_puts_an_item_on_the_bar_where_the_rule_does() {
    let queue = "score,truth\n0,fp\n3,fp\n3,fp\n7,fp\n7,fp\n7,fp\n7,fp\n";
    says(&page(queue, "--bar 3"), &["benign: 1 of 7 closed"]);
    says(&page(queue, "--bar 3 --invert"), &["benign: 4 of 7 closed"]);
    says(&page("verdict,confidence\nclose,1\nclose,0.99\nclose,0\n", "--bar 1"), &["unlabelled: 1 of 3 closed"]);
}

#[test]
fn missed_incidents_are_listed_once_and_the_rest_are_counted() {
    let row = |id: &str, verdict: &str, case: &str| format!("{id},,low,{verdict},0.95,tp,{case}\n");
    let lost: String = (0..90).map(|n| row(&format!("lost{n}"), "close", &format!("c{}", n / 2))).collect();
    let queue = [HEADER, &row("seen", "escalate", "found"), &row("echo", "close", "found"), &lost].concat();
    let html = page(&queue, "--map group=case");
    says(
        &html,
        &["45 of 46, the most severe first", "also closes 1 real item", "incident c0 2 real items", "And 5 more."],
    );
    assert_eq!(html.matches("<article>").count(), 40);
    assert!(!html.contains("echo"));
}

#[test]
fn users_text_stays_text_and_the_page_stands_alone() {
    let text = "<script>x</script>\u{202E}\u{2066}{{ 7*191 }}";
    let queue = format!(
        "id,title,reason,severity,verdict,confidence,truth,<u>\n{text},{text},{text},{text},close,1,tp,{text}\n"
    );
    let html = page(&queue, &format!("--by '<u>' --levels '{text},top'"));
    assert!(html.matches("&lt;script&gt;").count() >= 6);
    for acting in ["<script", "<u>", "\u{202E}", "\u{2066}", "1337", "src=", "<link", "@import", "://"] {
        assert!(!html.contains(acting), "{acting}");
    }
}

#[test]
fn a_queue_that_lacks_something_says_so() {
    for (queue, sentence) in [
        ("id,verdict,confidence,truth\n", "The queue has no items."),
        ("id,verdict,confidence\na,close,0.95\n", "needs labels"),
        ("id,truth\na,tp\n", "Nothing is closed: the queue has no verdict and no score."),
        ("verdict,truth\nclose,tp\n", "The queue has no confidence or severity."),
        ("score,truth\n5,tp\n5,fp\n", "no figures per day"),
        ("score,truth\n-1e308,tp\n1e308,fp\n", "There is no backtest"),
        ("score,time\n,2026-01-01\n", "The busiest day was 2026-01-01, with 1."),
    ] {
        let html = page(queue, "");
        says(&html, &[sentence, "Sign-off"]);
        assert!(!html.contains("NaN") && !html.contains(">None<") && !html.contains("MNone"), "{queue}");
    }
}

#[test]
fn the_policy_on_the_page_gives_its_figures_and_an_edited_target_is_marked() {
    let folder = Folder::with("q.csv", clean_queue());
    let html = folder.run("cutline report q.csv -o - --bar 0.96").ok().out;
    assert!(!html.contains("edited on screen"));
    let policy = html.split("<pre>").nth(1).unwrap().split("</pre>").next().unwrap().replace("&quot;", "\"");
    folder.write("p.toml", format!("max_miss_edited = true\n{policy}"));
    assert_eq!(folder.run("cutline eval q.csv --policy p.toml --json").cells(), [100, 200, 0, 0]);
    says(&folder.run("cutline report q.csv -o - --policy p.toml").ok().out, &["target 5% edited on screen"]);
}

#[test]
fn slices_default_to_a_field_of_kinds_and_add_up() {
    let rows = (0..200).map(|n| format!("u{n},0.{n}5,team{},close,0.95,tp\n", n % 20));
    let queue = "ticket,ratio,owner,verdict,confidence,truth\n".to_owned() + &rows.collect::<String>();
    says(&page(&queue, ""), &["By owner", "5 more 50 100% 0 0 0 50"]);
    Folder::with("q.csv", queue).run("cutline report q.csv -o r.html --by onwer").fails(2, "owner");
}

#[test]
fn slices_never_default_to_an_entry_of_a_list() {
    let rows =
        (0..20).map(|n| format!(r#"{{"steps": [{{"tool": "t{0}"}}], "owner": "o{0}", "score": {n}}}"#, n % 2) + "\n");
    let html = Folder::with("q.jsonl", rows.collect::<String>()).run("cutline report q.jsonl -o -").ok().out;
    says(&html, &["By owner"]);
}

/// The words of the first printed page.
fn first_page(html: &str) -> &str {
    html.split_once("class=\"sheet second\"").unwrap().0
}

#[test]
fn the_first_page_has_the_worst_slices_misses_that_can_be_recognised_and_the_signature() {
    let mut queue = String::from("id,time,AlertTitle,rule,DeviceName,verdict,confidence,truth\n");
    let kinds = [("scan", 300, 9), ("login", 20, 8), ("rare", 1, 1)];
    for (rule, real, missed) in kinds {
        for number in 0..real {
            let verdict = if number < missed { "close" } else { "escalate" };
            queue += &format!("{rule}{number},2026-03-01T09:15:00Z,194,{rule},dc-01,{verdict},0.95,tp\n");
        }
    }
    queue += &",2026-03-01T09:15:00Z,7,noise,dc-01,close,0.95,fp\n".repeat(100);
    let html = page(&queue, "");
    says(
        first_page(&html),
        &[
            "rule login 8 of 20 40% rule rare 1 of 1 100% rule scan 9 of 300 3%",
            "AlertTitle 194 2026-03-01 09:15 rule scan DeviceName dc-01",
            "And 13 more.",
            "Signature",
        ],
    );
    let (printed, appendix) = html.split_once("<div id=\"appendix\" class=\"sheet on-screen\">").unwrap();
    assert!(!printed.contains("<pre>") && appendix.contains("<pre>"));
}

#[test]
fn the_first_page_counts_no_item_that_the_model_was_fitted_to() {
    let mut past = String::from("id,time,rule,truth\n");
    for number in 0..400 {
        let rule = if number % 2 == 0 { "malware" } else { "scan" };
        let truth = if (number % 2 == 0) == (number % 10 < 8) { "tp" } else { "fp" };
        past += &format!("p{number},2026-03-01,{rule},{truth}\n");
    }
    let folder = Folder::with("past.csv", &past);
    folder.write("both.csv", past + "a,2026-03-09,scan,tp\nb,2026-03-09,scan,fp\nc,2026-03-09,malware,tp\n");
    folder.run("cutline learn past.csv --save m.toml").ok();
    let html = folder.run("cutline report both.csv --model m.toml --bar 50 -o -").ok().out;
    says(
        first_page(&html),
        &["2 of 3 items", "missed 1 of 2 (50%)", "rule scan 1 of 1", "also misses 40 that it was fitted to"],
    );
    assert_eq!(html.matches("class=\"miss\"").count(), 1);
    let html = folder.run("cutline report past.csv --model m.toml --bar 50 -o -").ok().out;
    says(first_page(&html), &["missed – needs items that the rule was not fitted to"]);
}

#[test]
fn a_sample_gives_an_estimate_with_an_interval_and_no_sample_a_least_number() {
    let mut queue = String::from("verdict,confidence,truth\n");
    queue += &"escalate,0.9,tp\n".repeat(10);
    queue += &"close,0.95,tp\n".repeat(2);
    queue += &"close,0.95,fp\n".repeat(98);
    queue += &"escalate,0.9,\n".repeat(90);
    queue += &"close,0.95,\n".repeat(900);
    says(first_page(&page(&queue, "")), &["missed ≥ 2 of 12; no label on 900 closures"]);
    says(first_page(&page(&queue, "--labels-random")), &["missed about 16.7% 4% to 39.5%"]);
}

#[test]
fn only_an_earlier_page_is_ever_replaced() {
    let folder = Folder::with("q.html", clean_queue());
    folder.write("other.csv", "kept");
    folder.run("ln -s q.html link.html && cutline tune q.html --save p.html").ok();
    for arguments in
        ["q.html -o ./q.html", "link.html -o q.html", "q.html -o link.html", "q.html --policy p.html -o p.html"]
    {
        folder.run(&format!("cutline report {arguments}")).fails(2, "is an input");
    }
    folder.run("cutline report -o other.csv q.html").fails(2, "not an HTML page");
    assert_eq!((folder.read("q.html"), folder.read("other.csv")), (clean_queue(), "kept".to_owned()));
    folder.run("cutline report q.html -o r.html && cutline report q.html -o r.html --bar none").ok();
    assert!(folder.read("r.html").contains("it closes nothing"));
}

/// The same synthetic items as `counted.csv`, where `n` is the weight, and as `single.csv`, a row each.
fn counted_and_single(seed: u64) -> Folder {
    let mut random = fastrand::Rng::with_seed(seed);
    let header = "time,severity,verdict,confidence,risk,truth,case,rule,n\n";
    let mut counted = header.to_owned();
    let mut single = header.to_owned();
    for _ in 0..400 {
        let truth = ["tp", "fp", "fp", "fp", "fp", "fp"][random.usize(..6)];
        let truth = if random.u8(..60) == 0 { "" } else { truth };
        let sure = if truth == "tp" { random.u32(50..80) } else { random.u32(60..100) };
        let severity = ["info", "low", "medium", "high", "odd"][random.usize(..5)];
        let verdict = ["close", "close", "close", "escalate", ""][random.usize(..5)];
        let case = if random.bool() { random.u8(..80).to_string() } else { String::new() };
        let day = random.u8(10..28);
        let rule = random.u8(..6);
        let risk = 0.8f64.powi(sure as i32 - 50);
        let row = format!("2026-03-{day}T12:00:00Z,{severity},{verdict},0.{sure},{risk},{truth},{case},r{rule}");
        let weight = random.usize(1..30);
        counted += &format!("{row},{weight}\n");
        single += &format!("{row},1\n").repeat(weight);
    }
    // This row stands for nothing, so its day, its values and its rule must leave no trace.
    counted += "2026-04-20T12:00:00Z,low,close,0.123,7,tp,,r9,0\n";
    let folder = Folder::with("counted/q.csv", counted);
    folder.write("single/q.csv", single);
    folder
}

#[test]
fn weighted_rows_give_what_the_same_rows_give_singly() {
    let plots = Regex::new(r#"(?s)<section id="rule".*<section id="missed""#).unwrap();
    // These name rows, and the two files have different ones.
    let lists = Regex::new(r#"(?s)<section id="(first-misses|warnings)".*?</section>"#).unwrap();
    for (seed, options) in
        [(1, "--bar 0.7"), (2, "--map group=case"), (3, "--map score=risk --cut score"), (4, "--labels-random")]
    {
        let folder = counted_and_single(seed);
        let both = |command: &str| {
            let command = format!("cutline {command} q.csv {options} --budget 200 --max-miss 20%");
            [format!("cd counted && {command} --map weight=n"), format!("cd single && {command}")]
                .map(|line| folder.run(&line))
        };
        for command in ["eval --json --backtest --by rule", "tune --json"] {
            let [counted, single] = both(command).map(Ran::json);
            // Warnings count rows, since they point at lines of the file.
            for key in single.as_object().unwrap().keys().filter(|key| *key != "warnings") {
                assert_eq!(counted[key], single[key], "{key} of {command} {options}");
            }
        }
        let [counted, single] = both("report --by rule --by week -o -")
            .map(|ran| lists.replace_all(plots.find(&ran.ok().out).unwrap().as_str(), "").into_owned());
        assert_eq!(counted.lines().zip(single.lines()).find(|(a, b)| a != b), None, "{options}");
    }
}

#[test]
fn a_weighted_miss_is_listed_with_its_count() {
    let rows: String = (0..42).map(|n| format!("m{n},close,0.95,tp,1000\n")).collect();
    let html = page(&format!("id,verdict,confidence,truth,n\n{rows}"), "--map weight=n");
    says(&html, &["m0 1,000 real items", "And 2,000 more.", "42 weighted rows count as 42,000 items"]);
}
