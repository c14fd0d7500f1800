//! `cutline status -o`, and the store that `cutline demo live` makes.

use crate::support::Folder;

const STATUS: &str = "cutline status --store s --now 2026-06-01T00:00:00Z";

/// A page's words, without its markup and its style sheet.
fn words(page: &str) -> String {
    let body = page.split_once("<body>").unwrap().1;
    let text: Vec<&str> = body.split('<').filter_map(|part| part.split_once('>')).map(|(_, text)| text).collect();
    text.join(" ").split_whitespace().collect::<Vec<_>>().join(" ").replace("&#x27;", "'").replace(',', "")
}

#[test]
fn the_report_gives_the_figures_of_the_json_for_the_demo_store() {
    let folder = Folder::new();
    folder.run("cutline demo live --store s --write q.csv").ok();
    let ran = folder.run(&format!("{STATUS} --json"));
    let status: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.code, &status["state"]), (1, &"stopped".into()));

    folder.run(&format!("{STATUS} -o r.html")).fails(1, "Wrote r.html. Stopped on 2026-05");
    let page = words(&folder.read("r.html"));
    let months = status["months"].as_array().unwrap();
    assert_eq!(months.len(), 5);
    for (month, name) in months.iter().zip(["Jan", "Feb", "Mar", "Apr", "May"]) {
        assert!(page.contains(&format!("{name} 2026 {} {}", month["closed"], month["escalated"])), "{name}: {page}");
    }
    for said in ["2026 Q1 certified", "The rule 'oauth-consent'", "cutline Stopped itself", "How each number was made"]
    {
        assert!(page.contains(said), "no '{said}' in {page}");
    }
    assert!(months[4]["miss_rate"]["low"].as_f64().unwrap() > 0.05);

    folder.run("cutline demo live --store s --write q.csv").fails(2, "never go into an existing store");
    folder.run(&format!("{STATUS} -o s")).fails(2, "never overwritten");
}

#[test]
fn a_note_stays_text_and_an_unchecked_store_claims_no_rate() {
    let folder = Folder::with("q.csv", "id,verdict,confidence\na,close,0.97\nb,escalate,0.9\n");
    folder.run("cutline apply q.csv --store s && cutline status --store s -o r.html").ok();
    let page = words(&folder.read("r.html"));
    assert!(page.contains("not yet proven") && page.contains("not known no closure has been checked"), "{page}");

    folder.run("CUTLINE_USER='<i>ann' cutline stop --store s --note '<script>alert(1)</script>'").ok();
    folder.run("cutline status --store s -o r.html").fails(1, "Wrote r.html");
    let page = folder.read("r.html");
    assert!(!page.contains("<script") && !page.contains("<i>ann") && page.contains("&lt;script&gt;"));
}
