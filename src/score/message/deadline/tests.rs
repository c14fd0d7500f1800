use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::*;
use crate::message::tokens::Text;

/// Reads a time such as `2026-03-11T10:00-05:00`.
fn sent(time: &str) -> Sent {
    let at: Timestamp = time.parse().unwrap();
    let local: DateTime = time[..16].parse().unwrap();
    let seconds = Offset::UTC.to_datetime(at).duration_until(local).as_secs();
    Sent { at, offset: Offset::from_seconds(seconds as i32).unwrap() }
}

fn deadlines(phrase: &str, sent: Sent, order: DateOrder) -> Vec<Deadline> {
    find(&Text::new(phrase).tokens(), sent, order)
}

fn only_due(phrase: &str, time: &str, order: DateOrder) -> Due {
    deadlines(phrase, sent(time), order)[0].due.unwrap()
}

#[test]
fn every_phrase_of_the_table_gets_its_date() {
    let mut written = None;
    let mut phrases = 0;
    let mut wrong = Vec::new();
    for line in include_str!("phrases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(time) = line.strip_prefix("@ ") {
            written = Some(sent(time));
            continue;
        }
        let (expected, phrase) = line.split_once(" | ").unwrap();
        let format = if expected.contains(':') { "%F %H:%M" } else { "%F" };
        let found: Vec<String> = deadlines(phrase, written.unwrap(), DateOrder::Nearest)
            .iter()
            .map(|deadline| deadline.due.map_or("undated".into(), |due| due.local.strftime(format).to_string()))
            .collect();
        let found = if found.is_empty() { "none".into() } else { found.join(" + ") };
        phrases += 1;
        if found != expected {
            wrong.push(format!("{phrase}: expected {expected}, found {found}"));
        }
    }
    assert!(phrases >= 150, "the table was not read whole");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn due_at(phrase: &str, time: &str) -> String {
    only_due(phrase, time, DateOrder::Nearest).at.to_string()
}

fn ambiguous_date(order: DateOrder) -> String {
    only_due("Pay by 5/6.", "2026-04-20T09:00+00:00", order).local.date().to_string()
}

#[test]
fn a_named_zone_overrides_the_senders_and_follows_summer_time() {
    assert_eq!(due_at("Reply by 5pm.", "2026-07-01T09:00+02:00"), "2026-07-01T15:00:00Z");
    assert_eq!(due_at("Reply by 5pm EST.", "2026-07-01T09:00+02:00"), "2026-07-01T21:00:00Z");
    assert_eq!(due_at("Reply by 5pm (ET) tomorrow.", "2026-01-05T09:00+01:00"), "2026-01-06T22:00:00Z");
    assert_eq!(due_at("Reply by Friday 09:00 UTC.", "2026-07-01T09:00-07:00"), "2026-07-03T09:00:00Z");
}

#[test]
fn the_date_order_settles_an_ambiguous_date() {
    assert_eq!(ambiguous_date(DateOrder::Nearest), "2026-05-06");
    assert_eq!(ambiguous_date(DateOrder::MonthFirst), "2026-05-06");
    assert_eq!(ambiguous_date(DateOrder::DayFirst), "2026-06-05");
}

#[test]
fn the_evidence_is_the_limit_word_and_its_date() {
    let phrase = "Café order: send it no later than Friday at 3pm, thanks.";
    let found = deadlines(phrase, sent("2026-03-11T10:00+00:00"), DateOrder::Nearest);
    assert_eq!(&phrase[found[0].range.clone()], "no later than Friday at 3pm");
}

/// Every word that the grammar's source has in quotes.
fn words_of_the_grammar() -> Vec<&'static str> {
    let sources = [include_str!("day.rs"), include_str!("when.rs"), include_str!("cue.rs"), include_str!("mod.rs")];
    let lines = sources.into_iter().flat_map(str::lines).filter(|line| !line.trim_start().starts_with("//"));
    let mut words: Vec<&str> = lines.flat_map(|line| line.split('"').skip(1).step_by(2)).collect();
    words.retain(|word| !word.is_empty() && !word.contains(|c: char| c.is_uppercase()));
    words.extend(["7", "7/8", "2026-08-07", "17:30", "call"]);
    words.sort_unstable();
    words.dedup();
    words
}

/// The runs of words that the grammar's source has in one pattern, such as `["the", "end", "of", …]`, with one of each
/// set of alternatives.
fn patterns_of_the_grammar(random: &mut fastrand::Rng) -> Vec<Vec<&'static str>> {
    let sources = [include_str!("day.rs"), include_str!("when.rs"), include_str!("cue.rs")];
    let patterns = sources.into_iter().flat_map(|source| source.split('[')).filter_map(|rest| rest.split(']').next());
    let mut runs = Vec::new();
    for pattern in patterns.filter(|pattern| pattern.contains('"') && !pattern.contains('\n')) {
        let choices = pattern.split(", ").map(|choice| Vec::from_iter(choice.split('"').skip(1).step_by(2)));
        runs.push(choices.filter_map(|words| random.choice(words)).collect());
    }
    runs
}

#[test]
fn nothing_starts_where_the_lists_of_starts_say_that_nothing_can() {
    let mut random = fastrand::Rng::with_seed(1);
    let vocabulary = words_of_the_grammar();
    let mut runs: Vec<Vec<&str>> = (0..8).flat_map(|_| patterns_of_the_grammar(&mut random)).collect();
    runs.extend(vocabulary.iter().map(|word| vec![*word]));
    let mut found = 0;
    for run in &runs {
        for ending in
            [&["call"][..], &["7"], &["7", "th"], &["friday"], &["pm"], &["of", "may"], &["week"], &["2", "days"]]
        {
            let words = [&[*random.choice(&vocabulary).unwrap()], &run[..], ending].concat();
            let openings = crate::message::openings::openings_of(&words);
            let sentence = Sentence { words: &words, sent: sent("2026-03-11T10:00-05:00"), order: DateOrder::Nearest };
            for at in 0..words.len() {
                let starts_here = sentence.dated(at, &mut None).or_else(|| sentence.tied_to_event(at, None)).is_some();
                assert!(!starts_here || STARTS.allow(&openings, at), "{words:?} at {at}");
                found += usize::from(starts_here);
            }
        }
    }
    assert!(found > 2000, "only {found} expressions were tried");
}
