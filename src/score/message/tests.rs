//! The whole model, on queues of rows.

use std::ops::Range;
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::testing::seeded;
use cutline_core::queue::{Queue, Role};
use cutline_read::{Input, Loader, ReadOptions, Source};
use jiff::tz::TimeZone;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Grid, Mood, Tier};
use crate::{Body, Context, Explanation, Model, Scorecard, latest_built_in};

const NOW: &str = "2026-03-11T10:00:00Z";

struct Inbox {
    model: Model,
    queue: Queue,
    _file: tempfile::NamedTempFile,
}

fn card() -> Scorecard {
    latest_built_in("message").unwrap().unwrap()
}

impl Inbox {
    fn new(card: Scorecard, rows: &[Value]) -> Inbox {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, rows.iter().map(|row| format!("{row}\n")).collect::<String>()).unwrap();
        let source = Source::open(&[Input::Path(file.path().into())], ReadOptions::default()).unwrap();
        let loader = Loader {
            source: Arc::new(source),
            mapping: Mapping::default(),
            guessed: [Role::Time].into_iter().collect(),
            required: Vec::new(),
            reserved: Vec::new(),
            numbers: Vec::new(),
            sparse: Vec::new(),
            likely_group: None,
            zone: TimeZone::UTC,
        };
        let queue = loader.load(|_| Ok(())).unwrap().queue;
        let now = NOW.parse().unwrap();
        let context = Context {
            explains_all: false,
            skips_urgency: false,
            now,
            at_arrival: false,
            zone: TimeZone::UTC,
            keys: Vec::new(),
            label_delay: None,
            past: None,
            earlier: None,
            mapping: Default::default(),
        };
        let model = Model::prepare(Arc::new(card), &queue, &context).unwrap();
        Inbox { queue: model.score(&queue).unwrap(), model, _file: file }
    }

    fn of(messages: &[(&str, &str)]) -> Inbox {
        Inbox::new(
            card(),
            &messages
                .iter()
                .map(|(subject, body)| json!({"subject": subject, "body": body, "time": NOW}))
                .collect::<Vec<_>>(),
        )
    }

    fn explain(&self, row: usize) -> Explanation {
        self.model.explain(row, &self.queue.record(row).unwrap())
    }

    fn texts(&self, row: usize) -> Vec<(String, Vec<Range<usize>>)> {
        let sections = self.model.scorer.sections(&self.model.card, &self.queue, row, &self.queue.record(row).unwrap());
        sections
            .into_iter()
            .filter_map(|section| if let Body::Text(text, marked) = section.body { Some((text, marked)) } else { None })
            .collect()
    }
}

#[test]
fn a_marker_counts_only_when_the_sender_claims_it() {
    let cases = [
        (1.0, "URGENT", "See below."),
        (1.0, "Printer", "Not working, urgent"),
        (1.0, "Printer", "Site not loading urgent help needed"),
        (1.0, "Keys", "Please rotate them immediately."),
        (1.0, "Invoice A.S.A.P.", "Attached."),
        (1.0, "Forms", "No rush on the logo. The contract is urgent."),
        (1.0, "Re: URGENT", "It's still urgent."),
        (0.7, "Action required", "Renew the badge."),
        (0.7, "Re: URGENT: printer", "Same here."),
        (0.0, "Re: URGENT: printer", "All fixed, thanks."),
        (0.0, "Automatic reply: URGENT", "I am away."),
        (0.0, "Non-urgent question", "It isn't really that urgent."),
        (0.0, "Idea", "I don't think this is urgent. Nothing urgent, no emergency."),
        (0.0, "Idea", "No need to reply immediately."),
        (0.0, "Form", "Urgent: no\nNo action required."),
        (0.0, "Away", "If your request is urgent, ring the desk. For urgent matters, ring twice."),
        (0.0, "Away", "In an emergency, ring us. Should you have an urgent question, ask."),
        (0.0, "Over", "It was urgent, but it is no longer urgent."),
        (0.0, "Ticket", "Is this urgent?"),
        (0.0, "Received", "We will reply as soon as possible."),
        (0.0, "Bug", "It crashed immediately."),
        (0.0, "Thanks", "Thanks for the urgent fix."),
        (0.0, "Staff form", "Add your emergency contact. The insurgent brand is at https://example.com/urgent"),
    ];
    let inbox = Inbox::of(&cases.map(|(_, subject, body)| (subject, body)));
    for (row, (strength, subject, body)) in cases.into_iter().enumerate() {
        assert_eq!(inbox.explain(row).components["explicit_marker"], strength, "{subject}: {body}");
    }
}

#[test]
fn a_marker_in_news_advertising_or_code_is_not_the_writers_own() {
    let cases = [
        (0.0, "World", "The minister said that they should stop immediately."),
        (0.0, "Emergency declared as the river rises", "Police and residents left the valley."),
        (0.0, "Town", "Emergency crews were praised."),
        (0.0, "URGENT: 40% off chairs", "Shop now, while stocks last."),
        (0.0, "Schema", "The column is called is_urgent."),
        (0.0, "Health", "Doctors say urgent action is needed."),
        (1.0, "Server", "Sam said to restart it immediately, please."),
        (1.0, "Loan", "The bank said this is urgent."),
        (1.0, "Order", "The customer said it is urgent."),
        (1.0, "Disk", "The volume must be replaced immediately."),
        (1.0, "URGENT", "The 40% off coupon is not working."),
        (1.0, "URGENT: permit", "The police said that our gate blocks the residents."),
    ];
    let inbox = Inbox::of(&cases.map(|(_, subject, body)| (subject, body)));
    for (row, (strength, subject, body)) in cases.into_iter().enumerate() {
        assert_eq!(inbox.explain(row).components["explicit_marker"], strength, "{subject}: {body}");
    }
}

#[test]
fn a_problem_or_a_question_counts_when_it_is_the_writers_own() {
    let cases = [
        ([0.6, 0.0], "The export doesn't seem to load."),
        ([0.6, 0.0], "No customer can log in."),
        ([0.6, 0.0], "If I press save, it crashes."),
        ([0.6, 0.0], "It is still not resolved."),
        ([0.6, 0.0], "It works now. The printer is broken, though."),
        ([0.6, 0.0], "The tunnel keeps dropping."),
        ([0.6, 0.0], "It throws java.lang.NullPointerException"),
        ([0.6, 0.0], "Every page returns 502."),
        ([0.6, 0.0], "Sam said that the server is down."),
        ([0.6, 0.0], "The patch has not fixed the crash."),
        ([0.0, 0.0], "This release fixes a crash."),
        ([0.2, 0.0], "There is an odd issue."),
        ([0.0, 0.6], "Which port does it use?"),
        ([0.0, 0.6], "how do i renew the badge"),
        ([0.84, 0.6], "The build failed and I am stuck. Please advise."),
        ([0.0, 0.0], "It ran with no errors, and nothing is broken."),
        ([0.0, 0.0], "If it fails, or if you need help, ring the desk."),
        ([0.0, 0.0], "The upload failed earlier, but it works now."),
        ([0.0, 0.0], "Officials said that the talks failed."),
        ([0.0, 0.0], "How are you? I can't wait to start."),
        ([0.0, 0.0], "See https://example.com/a?b=1 and on_error.log"),
        ([0.0, 0.0], "Done.\n\n> Why is it broken?"),
    ];
    let inbox = Inbox::of(&cases.map(|(_, body)| ("Note", body)));
    for (row, (strengths, body)) in cases.into_iter().enumerate() {
        let components = inbox.explain(row).components;
        assert_eq!(json!([components["problem"], components["question"]]), json!(strengths), "{body}");
    }
}

#[test]
fn a_plain_question_is_surfaced_however_long_the_message() {
    let inbox =
        Inbox::of(&[("Note", "Which port?"), ("Note", &format!("{} Which port?", "Here is the log. ".repeat(200)))]);
    assert_eq!(**inbox.queue.score.as_ref().unwrap(), [37.0, 31.0]);
}

#[test]
fn only_a_persons_later_reply_or_the_writers_own_word_answers() {
    let replies = [
        (0.0, "desk@example.com", "Use port 80.", "2026-03-11T09:30:00Z"),
        (0.0, "asker@example.com", "Never mind, figured it out.", "2026-03-11T09:30:00Z"),
        (1.0, "Asker <ASKER@example.com>", "It is the blue one.", "2026-03-11T09:30:00Z"),
        (1.0, "other@example.com", "Same problem for me.", "2026-03-11T09:30:00Z"),
        (1.0, "no-reply@example.com", "Your request was logged.", "2026-03-11T09:30:00Z"),
        (1.0, "", "Use port 80.", "2026-03-11T09:30:00Z"),
        (1.0, "desk@example.com", "Use port 80.", "2026-03-11T08:30:00Z"),
        (1.0, "desk@example.com", "Use port 80.", "2026-03-11T10:30:00Z"),
    ];
    let messages = replies.iter().enumerate().flat_map(|(thread, (_, from, body, time))| {
        let question = json!({"thread": thread, "from": "asker@example.com", "body": "Which port?", "time": "2026-03-11T09:00:00Z"});
        [question, json!({"thread": thread, "from": from, "body": body, "time": time})]
    });
    let inbox = Inbox::new(card(), &messages.collect::<Vec<_>>());
    for (thread, reply) in replies.iter().enumerate() {
        assert_eq!(inbox.explain(2 * thread).components["unanswered"], reply.0, "{reply:?}");
    }
}

#[test]
fn a_helper_who_asks_for_details_waits_for_nobody() {
    let replies = [
        (0.0, "The export is broken.", "desk@example.com", "What does the log say?"),
        (0.0, "The export is broken.", "desk@example.com", "Odd. Can you post the stack trace?"),
        (1.0, "The export is broken.", "asker@example.com", "Have you looked at it? What does the log say?"),
        (1.0, "The export is broken.", "other@example.com", "Same here. What does the log say?"),
        (1.0, "The export is broken.", "other@example.com", "Where do I find my logs?"),
        (1.0, "The export is broken.", "boss@example.com", "Can you look at this?"),
        (1.0, "The export is new.", "other@example.com", "What version is it in?"),
    ];
    let messages = replies.iter().enumerate().flat_map(|(thread, (_, first, from, body))| {
        let first =
            json!({"thread": thread, "from": "asker@example.com", "body": first, "time": "2026-03-11T09:00:00Z"});
        [first, json!({"thread": thread, "from": from, "body": body, "time": "2026-03-11T09:30:00Z"})]
    });
    let inbox = Inbox::new(card(), &messages.collect::<Vec<_>>());
    for (thread, reply) in replies.iter().enumerate() {
        assert_eq!(inbox.explain(2 * thread + 1).components["unanswered"], reply.0, "{reply:?}");
    }
    let alone = Inbox::of(&[("Re: Export", "What does the log say?"), ("Export", "What does the log say?")]);
    assert_eq!([0, 1].map(|row| alone.explain(row).components["unanswered"].clone()), [0.0, 1.0]);
}

#[test]
fn faint_words_lift_a_message_off_zero_and_never_surface_it() {
    let many = "It should not, but perhaps we still need to fix, update, remove or replace what seems too hard.";
    let inbox = Inbox::of(&[
        ("Note", "The volume is too low."),
        ("Note", many),
        ("Not urgent", "No rush. Thanks for your help."),
    ]);
    assert_eq!(**inbox.queue.score.as_ref().unwrap(), [2.0, 9.0, 0.0]);
}

#[test]
fn entities_are_read_as_their_characters_from_version_3_on() {
    let rows =
        ["&gt; URGENT: it is down\n\nDone.", "I can&#39;t log in."].map(|body| json!({"body": body, "time": NOW}));
    let plain = ["> URGENT: it is down\n\nDone.", "I can't log in."].map(|body| json!({"body": body, "time": NOW}));
    assert_eq!(Inbox::new(card(), &rows).queue.score, Inbox::new(card(), &plain).queue.score);
    let earlier = Inbox::new(latest_built_in("message@2").unwrap().unwrap(), &rows);
    assert_eq!(earlier.explain(0).components["explicit_marker"], 1.0);
}

#[test]
fn a_deadline_weighs_most_when_near_or_just_missed() {
    let bodies = [
        "Pay by 5pm.",
        "It was due yesterday.",
        "Pay by Monday.",
        "Read it before the call.",
        "Pay by 30 June.",
        "It was due on 5 January.",
    ];
    let inbox = Inbox::of(&bodies.map(|body| ("Note", body)));
    assert_eq!(**inbox.queue.score.as_ref().unwrap(), [35.0, 35.0, 14.0, 14.0, 1.0, 2.0]);
    assert_eq!(inbox.explain(3).extra["urgency"]["factors"], json!(["deadline:undated"]));
}

#[test]
fn a_replys_subject_passes_on_only_a_calendar_date() {
    let inbox = Inbox::of(&[("Re: Report by Friday", "Here."), ("Re: Report by 12 March", "Here.")]);
    assert_eq!(
        [0, 1].map(|row| inbox.explain(row).extra["urgency"]["factors"].clone()),
        [json!([]), json!(["deadline:2026-03-12"])]
    );
}

#[test]
fn the_detail_view_marks_the_evidence_and_not_the_quote() {
    let inbox = Inbox::of(&[("Café: URGENT", "The till is not working.\nFix it by noon.\n\n> Awful, urgent")]);
    let texts = inbox.texts(0);
    let marked: Vec<&str> =
        texts.iter().flat_map(|(text, marked)| marked.iter().map(|range| &text[range.clone()])).collect();
    assert_eq!(marked, ["URGENT", "not working", "by noon"]);
}

#[test]
fn changing_a_cell_moves_its_messages_and_only_its_line_of_the_file() {
    let inbox = Inbox::of(&[
        ("Lamp", "Awful. I hate it."),
        ("Lamp", "Dreadful."),
        ("Lamp", "It is blue."),
        ("URGENT", "Pay by noon."),
    ]);
    let grid = Grid::of(&inbox.model, &inbox.queue).unwrap();
    let counts: Vec<[u64; 2]> = grid.rows.iter().map(|row| row.cells.map(|cell| cell.messages)).collect();
    assert_eq!(counts, [[0, 1], [0, 0], [2, 1]]);

    let model = grid.with_tier(&inbox.model, 2, Mood::Negative, Tier::Critical).unwrap();
    let levels = model.score(&inbox.queue).unwrap().severity.unwrap();
    assert_eq!(*levels, [Tier::Critical, Tier::Critical, Tier::Low, Tier::High].map(Tier::level));
    assert_eq!(
        model.card.text,
        inbox.model.card.text.replace("low = { negative = \"Low\"", "low = { negative = \"Critical\"")
    );
}

fn text() -> impl Strategy<Value = String> {
    let pieces = "URGENT|not|asap|action required|please send it|by|before|due|Friday|tomorrow|the call|at|3|31|12:30|pm|ET|May|4/5|\
        2026-02-30|9999-12-31|within|999|months|end of|next|week|I'll|don’t|was|furious|awful|hate|wonderful|thrilled|!|.|,|:|(|é|İ|日本|😡|\
        \n|\n\n|\n> |\n-- \n|\nThanks,\n|Re:|a.m.|x@example.com|'|th";
    let piece = prop_oneof![9 => prop::sample::select(pieces.split('|').collect::<Vec<_>>()).prop_map(String::from), 1 => "\\PC{0,3}"];
    prop::collection::vec((piece, prop::sample::select(vec![" ", " ", " ", ""])), 0..24)
        .prop_map(|pieces| pieces.into_iter().map(|(piece, gap)| piece + gap).collect())
}

fn rows() -> impl Strategy<Value = Vec<Value>> {
    let row = (text(), text(), 0..3, 1_772_900_000..1_773_300_000_i64).prop_map(
        |(subject, body, thread, time)| json!({"subject": subject, "body": body, "thread": thread, "time": time}),
    );
    prop::collection::vec(row, 1..40)
}

fn with_ending(rows: &[Value], ending: &str) -> Vec<Value> {
    let ended = rows.iter().map(|row| {
        let body = format!("Hello.\n\n{}\n\n{ending}", row["body"].as_str().unwrap());
        json!({"subject": row["subject"], "body": body, "time": row["time"]})
    });
    ended.collect()
}

fn first_scores(rows: &[Value], count: usize) -> Vec<Option<f64>> {
    let inbox = Inbox::new(card(), rows);
    (0..count).map(|row| inbox.queue.score_of(row)).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn tone_is_never_over_a_quarter_under_any_weights(rows in rows(), weights in [0..100_i64, 0..100, 0..100, 0..100, 0..200], penalty in 0..40_i64) {
        let guarded = format!("{}\n[[guard]]\nname = 'g'\nwhen = 'thread == 0'\nsubtract = {penalty}\n", card().text);
        let reweighed = Scorecard::parse(&guarded, "test").unwrap().edited(|file| {
            (0..5).for_each(|signal| file["signal"][signal]["weight"] = toml_edit::value(weights[signal]));
        });
        for card in [card(), reweighed.unwrap()] {
            let inbox = Inbox::new(card, &rows);
            for row in 0..rows.len() {
                let explanation = inbox.explain(row);
                prop_assert_eq!(explanation.score, inbox.queue.score_of(row));
                let Some(score) = explanation.score else { continue };
                prop_assert!(explanation.steps[4].points <= score / 4.0 + 1e-9, "{:?}", explanation);
                prop_assert!((explanation.steps.iter().map(|step| step.points).sum::<f64>() - score).abs() < 1e-6);
            }
        }
    }

    #[test]
    fn every_point_has_evidence_that_lies_in_the_text(rows in rows()) {
        let inbox = Inbox::new(card(), &rows);
        for row in 0..rows.len() {
            prop_assert!(inbox.explain(row).steps.iter().take(9).all(|step| step.points == 0.0 || !step.note.is_empty()));
            for (text, marked) in inbox.texts(row) {
                prop_assert!(marked.iter().all(|range| text.get(range.clone()).is_some_and(|words| !words.is_empty())));
                prop_assert!(marked.is_sorted_by(|left, right| left.end < right.start));
            }
        }
    }

    #[test]
    fn quoting_anything_changes_no_score(rows in rows(), quote in text()) {

        let quoted = Inbox::new(card(), &with_ending(&rows, &format!("> {}", quote.replace('\n', "\n> "))));
        prop_assert_eq!(quoted.queue.score, Inbox::new(card(), &with_ending(&rows, "> ")).queue.score);
    }

    #[test]
    fn later_messages_change_no_earlier_score(mut rows in rows(), kept in 1..40_usize) {
        rows.sort_by_key(|row| row["time"].as_i64());
        let kept = kept.min(rows.len());
        prop_assert_eq!(first_scores(&rows, kept), first_scores(&rows[..kept], kept));
    }
}

#[test]
fn a_learned_model_gets_the_same_signals_when_the_urgency_is_skipped() {
    use crate::learned::signals;
    let inbox =
        Inbox::of(&[("Urgent", "The export is broken, which is awful. Can you look by Friday?"), ("Hi", "Lunch.")]);
    let [all, some] = [false, true].map(|skips| signals::read(&inbox.queue, signals::LATEST, skips).unwrap().1);
    for ((name, all), some) in signals::names(signals::LATEST).iter().zip(all).zip(some) {
        if ["problem", "question", "bulk"].iter().any(|kept| name.ends_with(kept)) {
            assert_eq!(some, all, "{name}");
            assert!(all[0] > 0.0 || name.ends_with("bulk"), "{name}");
        } else {
            assert!(some.iter().all(|value| value.is_nan()), "{name}");
        }
    }
}
