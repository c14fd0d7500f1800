//! The breakdown for people: its words, its evidence, and that it adds up for every kind of model.

use crate::support::Folder;

/// The lines of `score --id`'s breakdown, with single spaces.
fn breakdown(folder: &Folder, arguments: &str) -> Vec<String> {
    let out = folder.run(&format!("cutline score {arguments}")).ok().out;
    let lines = out.lines().skip(2).take_while(|line| !line.is_empty());
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// The start and the printed parts together, and the printed total.
fn sum_and_total(printed: &str) -> (f64, f64) {
    let mut sum = 0.0;
    for line in printed.lines().skip(2) {
        // The points are the first cell after the words, and cells are two spaces apart.
        let cells = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
        let points = cells.clone().nth(1).unwrap_or_default().replace('−', "-");
        if let Some(total) = points.strip_prefix("= ") {
            let start = line.split_once("from a start of ").and_then(|(_, rest)| rest.split(' ').next());
            return (sum + start.map_or(0.0, |start| start.parse().unwrap()), total.parse().unwrap());
        }
        sum += points.parse::<f64>().unwrap_or(0.0);
    }
    panic!("no total in {printed}");
}

#[test]
fn the_printed_reasons_add_up_to_the_score_under_every_model() {
    let folder = Folder::new();
    for (demo, model) in [
        ("alerts", "insight"),
        ("history", "history --keys rule,host"),
        ("learned", "learned"),
        ("messages", "message --now 2026-03-11T10:00:00Z"),
        ("memory", "worthiness"),
        ("screening", "screening"),
    ] {
        let rows = if demo == "messages" { "" } else { "--rows 500" };
        folder.run(&format!("cutline demo {demo} {rows} --write {demo}.jsonl")).ok();
        let scoring = format!("cutline score {demo}.jsonl --model {model}");
        let items = folder.run(&format!("{scoring} --json")).json_lines();
        let scored: Vec<_> =
            items.iter().filter(|item| item["score"].as_f64().is_some_and(|score| score > 0.0)).collect();
        for (item, extent) in scored.iter().rev().step_by(5).zip(["", "--all"]) {
            let printed = folder.run(&format!("{scoring} --id '{}' {extent}", item["id"].as_str().unwrap())).ok().out;
            let (sum, total) = sum_and_total(&printed);
            assert!((sum - total).abs() < 0.006, "{printed}");
            assert!((total - item["score"].as_f64().unwrap()).abs() <= 0.55, "{printed}");
            assert!(!printed.contains("message@"), "{printed}");
        }
    }
}

#[test]
fn a_flag_says_all_that_it_cost_and_why_in_the_words_of_its_file() {
    let folder = Folder::with("q.csv", "id,fit,visits\na,0.9,1\n");
    folder.write(
        "m.toml",
        "name = 'm'\nrange = [0, 100]\n[[signal]]\nname = 'fit'\nweight = 100\nmeaning = 'how well they match'\n\
         [[guard]]\nname = 'new'\nwhen = 'visits < 3'\ncap = { fit = 0.5 }\nsubtract = 4\nmeaning = 'a stranger'\n",
    );
    let lines = breakdown(&folder, "q.csv --model m.toml --id a").join(" ");
    assert_eq!(
        lines,
        "fit +90 0.9 × 100 · how well they match ⚑ new −44 a stranger (visits is 1, under 3), so fit is capped at 0.5 \
         (−40) and 4 is taken off score = 46"
    );
}

#[test]
fn a_number_from_the_file_is_placed_among_the_others() {
    let rows: String = (1..=100).map(|n| format!("i{n},{n},{}\n", if n > 96 { "real" } else { "benign" })).collect();
    let folder = Folder::with("q.csv", format!("id,score,truth\n{rows}"));
    let high = breakdown(&folder, "q.csv --bar 50 --id i91");
    assert_eq!(high, ["score, as the file gives it 91 in the highest 10% of the queue; among those, 4 real of 10"]);
    let low = breakdown(&folder, "q.csv --bar 50 --id i20");
    assert_eq!(low, ["score, as the file gives it 20 in the lowest 20% of the queue; among those, 0 real of 20"]);

    let rows: String =
        (51..=99).map(|n| format!("i{n},fp,0.{n},{}\n", if n == 95 { "real" } else { "benign" })).collect();
    folder.write("v.csv", format!("id,verdict,confidence,truth\n{rows}"));
    let sure = breakdown(&folder, "v.csv --id i90").join(" ");
    assert_eq!(
        sure,
        "the triager says \"fp\" with a confidence of 0.9 · its closures at least this sure: 1 real of 10"
    );
}

#[test]
fn a_learned_reason_counts_its_labels_and_an_older_file_claims_none() {
    let mut rows = String::new();
    for n in 0..200 {
        let (rule, is_real) = if n % 5 == 0 { ("token-theft", n > 10) } else { ("scan", n % 50 == 1) };
        rows += &format!("i{n},{rule},{}\n", if is_real { "real" } else { "benign" });
    }
    let folder = Folder::with("q.csv", format!("id,DetectorId,truth\n{rows}"));
    folder.run("cutline learn q.csv --save m.toml").ok();
    let lines = breakdown(&folder, "q.csv --model m.toml --id i0");
    assert!(
        lines[0].starts_with("detector is token-theft +") && lines[0].contains("37 real of 40 before"),
        "{lines:?}"
    );

    folder.write(
        "old.toml",
        "name = 'old'\nrange = [0, 100]\nderive = 'learned'\n[learned]\nstart = 40.0\n[[learned.term]]\n\
         kind = 'category'\nfields = ['DetectorId']\n[learned.term.points]\ntoken-theft = 12.0\nscan = -3.0\n",
    );
    let lines = breakdown(&folder, "q.csv --model old.toml --id i0");
    assert_eq!(lines, ["detector is token-theft +12", "score = 52 from a start of 40 · 61% likely real"]);
}
