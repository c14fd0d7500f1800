//! Quoting and refusals of `cutline sql`. What the SQL computes is checked on real engines, in tests/engines.

use crate::support::{Folder, Ran};

fn sql(arguments: &str) -> Ran {
    Folder::new().run(&format!("cutline sql {arguments}"))
}

#[track_caller]
fn holds(arguments: &str, parts: &[&str]) {
    let text = sql(arguments).ok().out;
    for part in parts {
        assert!(text.contains(part), "no {part} in:\n{text}");
    }
}

#[test]
fn names_are_quoted_in_each_dialect() {
    let names = r#"--table 'soc."q1.raw".a;b' --map 'severity=se"v`x'"#;
    for dialect in ["duckdb", "postgres"] {
        holds(&format!("--dialect {dialect} {names}"), &[r#"FROM "soc"."q1.raw"."a;b""#, r#"CAST("se""v`x" AS TEXT)"#]);
    }
    holds(&format!("--dialect spark {names}"), &["FROM `soc`.`q1.raw`.`a;b`", "CAST(`se\"v``x` AS STRING)"]);
}

#[test]
fn values_are_quoted_in_each_dialect() {
    for (dialect, literal) in
        [("duckdb", r"'o''k\${x}'"), ("postgres", r"E'o''k\\${x}'"), ("spark", r"'o\'k\\$\u007Bx}'")]
    {
        holds(&format!(r#"--dialect {dialect} --decide --bar 0.9 --close "o'k\\\${{x}}""#), &[literal]);
    }
}

#[test]
fn a_dot_is_part_of_a_name_unless_fields_are_nested() {
    let options = "--table t --map severity=alert.level";
    holds(&format!("--dialect duckdb {options}"), &[r#"CAST("alert.level" AS TEXT)"#]);
    holds(&format!("--dialect duckdb {options} --nested"), &[r#"CAST("alert"."level" AS TEXT) AS "alert.level""#]);
}

#[test]
fn an_option_cannot_leave_the_comment() {
    let text = sql("--dialect spark --table t --close 'a\nSELECT 1\r${x}'").ok().out;
    let (comment, query) = text.split_once("\n\n").unwrap();
    assert!(comment.split(['\n', '\r']).all(|line| line.starts_with("--")), "{comment}");
    assert!(query.starts_with("WITH") && !text.contains("${"), "{text}");
}

#[test]
fn the_comment_says_how_to_open_the_rows_and_what_they_lack() {
    holds(
        "--dialect=duckdb --table t --tz Asia/Tokyo --map group=case --close 'no risk' --by cutline_items",
        &[
            "cutline eval counts.csv --tz Asia/Tokyo --map group=case --close 'no risk' --map weight=cutline_items_\n",
            r#"CASE WHEN cutline_benign = 0 THEN "case" END AS "case""#,
            "an allowance for bursts",
        ],
    );
}

#[test]
fn a_policy_tuned_on_counts_runs_on_the_table_behind_them() {
    let folder =
        Folder::with("counts.csv", "verdict,confidence,truth,cutline_items\nclose,0.9,fp,500\nescalate,0.9,tp,100\n");
    folder.run("cutline tune counts.csv --map weight=cutline_items --save p.toml").ok();
    let run =
        |arguments: &str| folder.run(&format!("cutline sql --dialect duckdb --policy p.toml {arguments}")).ok().out;
    assert!(!run("--decide").contains("cutline_items"));
    assert!(run("--table alerts").contains(r#"count(*) AS "cutline_items""#));
    assert!(run("--table counts --sample counts.csv").contains(r#"sum("cutline_items")"#));
}

#[test]
fn what_sql_cannot_express_is_refused_with_a_remedy() {
    for (arguments, naming) in [
        ("--table t --model message", "--map score=COLUMN"),
        ("--decide --model message", "derives its signals in code"),
        ("--decide", "needs a bar"),
        ("--decide --bar 85", "85%"),
        ("--decide --bar 0.9 --floor severe", "not a severity"),
        ("--decide --bar 0.9 --floor high --map severity=", "needs a severity"),
        ("--decide --bar 0.9 --cut confidence --map verdict=", "needs a verdict"),
        ("--decide --bar 0.9 --map confidence=", "the bar needs a confidence or a score"),
        ("--table t --join labels.csv", "in a view"),
        ("--table t --preset sentinel", "keep the latest in a view"),
        ("--table t --decimal comma --decimals 2", "decimal commas"),
        ("--table t --model insight --decimals 2", "leave it out"),
        ("--table '\"t'", "does not close it"),
        ("--table a..b", "empty"),
        ("--table '${t}'", "Spark would expand"),
        ("", "--table"),
    ] {
        let ran = sql(&format!("--dialect spark {arguments}"));
        ran.fails(2, naming);
        assert_eq!(ran.out, "");
    }
}

#[test]
fn a_model_that_orders_text_is_refused() {
    let model =
        "name = 'm'\nrange = [0, 1]\n[[signal]]\nname = 'x'\nweight = 1\n[[guard]]\nname = 'g'\nwhen = 'host > web'\n";
    Folder::with("m.toml", model).run("cutline sql --dialect duckdb --decide --model m.toml").fails(2, "host > web");
}
