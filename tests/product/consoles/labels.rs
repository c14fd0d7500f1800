//! A write-back is never a label, and a person's disposition is.

use super::stand_ins::Kind;
use super::{Bench, PUSH};

/// Each kind's words for a false alarm and for cutline's closure, and its field and word for being closed.
const WORDS: [(Kind, &str, &str, &str, &str); 6] = [
    (Kind::Dependabot, "inaccurate", "tolerable_risk", "state", "dismissed"),
    (Kind::Github, "false positive", "won't fix", "state", "dismissed"),
    (Kind::Elastic, "false_positive", "automated_closure", "kibana.alert.workflow_status", "closed"),
    (Kind::Sentinel, "FalsePositive", "Undetermined", "properties.status", "Closed"),
    (Kind::Defender, "falsePositive", "unknown", "status", "resolved"),
    (Kind::Opensearch, "benign", "unused", "cutline_state", "closed,closed_by_cutline"),
];

#[test]
fn only_a_persons_closure_is_a_label_whatever_the_mapping_and_without_the_store_or_the_stamps() {
    for (kind, false_alarm, own_reason, status, closed) in WORDS {
        let bench = Bench::decided(kind, 4);
        bench.run(PUSH).ok();
        bench.console.state().edit(7, |alert| (alert.is_closed, alert.reason) = (true, Some(false_alarm.to_owned())));
        bench.run("cutline pull c.toml -o stamped && sed 's/,\"cutline_source\".*/}/' stamped > plain").ok();
        for file in if kind == Kind::Opensearch { &["stamped"][..] } else { &["stamped", "plain"] } {
            let by_reason = ["--benign", "--real"].map(|flag| format!("{flag} \"{own_reason}\""));
            for flags in by_reason.into_iter().chain([String::new(), format!("--map truth={status} --benign {closed}")])
            {
                let cells =
                    bench.run(&format!("cutline eval {file} {} --bar 4 {flags} --json", bench.scoring())).cells();
                assert_eq!(cells, [0, 1, 0, 0], "{file} {flags}");
            }
        }
    }
}

#[test]
fn a_tickets_ending_is_a_label_only_when_a_person_gave_it() {
    for (kind, field, ending) in [
        (Kind::Issues, "state_reason", "not_planned"),
        (Kind::Jira, "fields.resolution.name", "Won't Do"),
        (Kind::Command, "resolution", "ignored"),
    ] {
        let bench = Bench::decided(kind, 4);
        bench.run(PUSH).ok();
        bench.console.state().edit(7, |alert| alert.is_closed = true);
        bench.console.state().edit(7, |alert| alert.reason = Some(ending.to_owned()));
        bench.run("cutline pull c.toml -o stamped && sed 's/,\"cutline_source\".*/}/' stamped > plain").ok();
        // Only Jira's records hold their comments.
        for file in if kind == Kind::Jira { &["stamped", "plain"][..] } else { &["stamped"] } {
            let flags = format!("{} --bar 4 --map truth={field} --benign \"{ending}\"", bench.scoring());
            assert_eq!(bench.run(&format!("cutline eval {file} {flags} --json")).cells(), [0, 1, 0, 0], "{file}");
        }
    }
}

#[test]
fn a_person_who_classifies_cutlines_closure_makes_a_label() {
    for (kind, real) in
        [(Kind::Elastic, "true_positive"), (Kind::Sentinel, "TruePositive"), (Kind::Defender, "truePositive")]
    {
        let bench = Bench::decided(kind, 4);
        bench.run(PUSH).ok();
        bench.console.state().edit(1, |alert| alert.reason = Some(real.to_owned()));
        let eval = format!("cutline pull c.toml | cutline eval - {} --bar 4 --json", bench.scoring());
        assert_eq!(bench.run(&eval).cells(), [0, 0, 0, 1]);
    }
}

#[test]
fn a_triager_is_not_shown_the_stamps() {
    let bench = Bench::new(Kind::Github);
    bench.run("cutline pull c.toml -o q && cutline ask q --with 'cat >> sent'");
    let sent = bench.folder.read("sent");
    assert!(sent.contains("js/noise") && !sent.contains("cutline_"), "{sent}");
}
