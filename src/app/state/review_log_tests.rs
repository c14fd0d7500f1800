//! The log of reviews, and what it leaves for every command.

use cutline_core::queue::Truth;
use cutline_core::queue::Truth::{Benign, Real, Unlabelled};
use cutline_engine::apply::Applied;
use cutline_engine::dataset::finder::ReviewChange;
use cutline_engine::dataset::{Evaluation, QueueLoader, Request};
use cutline_engine::store::{Action, Judgement};
use cutline_read::Input;
use tempfile::TempDir;

use super::*;

const HEADER: &str = "id,title,verdict,confidence,truth\n";
const QUEUE: &str = "a,one,close,0.95,fp\nb,two,close,0.95,\nc,three,escalate,0.6,tp\n";

struct Office(TempDir);

impl Office {
    fn new() -> Office {
        Office(tempfile::tempdir().unwrap())
    }

    fn export(&self, text: &str) -> Evaluation {
        let path = tempfile::NamedTempFile::new_in(&self.0).unwrap().keep().unwrap().1;
        std::fs::write(&path, text).unwrap();
        let store = Some(self.0.path().join("store"));
        let request = Request { inputs: vec![Input::Path(path)], store, ..Request::default() };
        QueueLoader::new(request).unwrap().load(|_| Ok(())).unwrap()
    }

    fn rows(&self, rows: &str) -> Evaluation {
        self.export(&format!("{HEADER}{rows}"))
    }

    fn review_log(&self, rows: &str) -> ReviewLog {
        ReviewLog::open(&self.rows(rows)).unwrap()
    }

    fn truths(&self, rows: &str) -> Vec<Truth> {
        self.rows(rows).queue.truth.to_vec()
    }
}

fn truths(changes: Vec<ReviewChange>) -> Vec<(usize, Truth)> {
    changes.into_iter().map(|change| (change.row, change.truth)).collect()
}

#[test]
fn looking_makes_no_store() {
    let office = Office::new();
    let mut review_log = office.review_log(QUEUE);
    review_log.remember(1, "").unwrap();
    assert!(review_log.undo().unwrap().is_none() && review_log.catch_up().unwrap().is_empty());
    assert_eq!((review_log.reviewed_today().unwrap(), review_log.closures("", 5).unwrap().1), (0, 0));
    assert!(!office.0.path().join("store").exists());
}

#[test]
fn undo_takes_back_a_bulk_decision_whole_and_restores_the_files_labels() {
    let office = Office::new();
    office.review_log(QUEUE).review(&[0], Judgement::Real).unwrap();
    let mut review_log = office.review_log(QUEUE);
    assert_eq!(truths(review_log.catch_up().unwrap()), [(0, Real)]);
    review_log.review(&[0, 1, 2], Judgement::Benign).unwrap();
    assert_eq!((office.truths(QUEUE), review_log.reviewed_today().unwrap()), (vec![Benign; 3], 3));
    let undone = review_log.undo().unwrap().unwrap();
    assert_eq!((undone.action, undone.items), (Action::Judge(Judgement::Benign), 3));
    assert_eq!(review_log.reviewed_today().unwrap(), 1);
    assert_eq!(truths(undone.changes), [(0, Real), (1, Unlabelled), (2, Real)]);
    assert_eq!(review_log.undo().unwrap().unwrap().changes, [ReviewChange { row: 0, review: None, truth: Benign }]);
    assert!(review_log.undo().unwrap().is_none());
    assert_eq!(review_log.read_store().unwrap().unwrap().0.review_records().unwrap(), 8);
}

#[test]
fn a_note_keeps_the_judgement_and_unsure_keeps_the_files_label() {
    let office = Office::new();
    let mut review_log = office.review_log(QUEUE);
    review_log.review(&[2], Judgement::Unsure).unwrap();
    let ReviewChange { review, truth, .. } = review_log.note(&[2], "ask the owner").unwrap().remove(0);
    let review = review.unwrap();
    assert_eq!((review.judgement, review.note(), truth), (Some(Judgement::Unsure), Some("ask the owner"), Real));
}

#[test]
fn a_desk_picks_up_anothers_reviews_and_undoes_its_own_first() {
    let office = Office::new();
    let mut first = office.review_log(QUEUE);
    let mut second = office.review_log(QUEUE);
    first.review(&[0], Judgement::Real).unwrap();
    assert_eq!(truths(second.review(&[1], Judgement::Real).unwrap()), [(0, Real), (1, Real)]);
    assert_eq!(truths(first.undo().unwrap().unwrap().changes), [(0, Benign), (1, Real)]);
}

#[test]
fn a_review_follows_its_item_and_not_another_with_its_id() {
    let office = Office::new();
    office.review_log(QUEUE).review(&[1], Judgement::Real).unwrap();
    assert_eq!(office.truths("b,two,close,0.5,fp\na,one,close,0.95,\n"), [Real, Unlabelled]);
    assert_eq!(office.truths("b,other,close,0.95,\nb,two,close,0.7,\nb,,close,0.7,\n"), [Unlabelled, Real, Real]);
}

#[test]
fn a_benign_review_overrules_only_a_label_that_it_could_see() {
    let office = Office::new();
    office.review_log(QUEUE).review(&[1, 2], Judgement::Benign).unwrap();
    assert_eq!(office.truths("b,two,close,0.95,tp\nc,three,escalate,0.6,tp\n"), [Real, Benign]);
}

#[test]
fn a_review_of_one_item_under_a_repeated_id_is_not_the_others() {
    let office = Office::new();
    let changes = office.review_log("a,one,close,0.9,\na,two,close,0.9,\n").review(&[1], Judgement::Real).unwrap();
    assert_eq!(truths(changes), [(0, Unlabelled), (1, Real)]);
    assert_eq!([office.truths("a,one,close,0.9,\n"), office.truths("a,two,close,0.9,\n")], [[Unlabelled], [Real]]);
}

#[test]
fn one_of_many_items_under_an_id_is_reviewed_alone() {
    let office = Office::new();
    let rows: String = (0..9).map(|number| format!("a,{number},close,0.9,fp\n")).collect();
    let changes = office.review_log(&rows).review(&[6], Judgement::Real).unwrap();
    let expected: Vec<Truth> = (0..9).map(|row| if row == 6 { Real } else { Benign }).collect();
    assert_eq!(truths(changes), expected.iter().copied().enumerate().collect::<Vec<_>>());
    assert_eq!(office.truths(&rows), expected);
}

#[test]
fn an_item_without_an_id_is_known_in_another_order_and_format() {
    let office = Office::new();
    ReviewLog::open(&office.export("title,score\nx,1\ny,2\n")).unwrap().review(&[1], Judgement::Real).unwrap();
    let again = office.export("{\"score\":2,\"title\":\"y\",\"truth\":\"fp\"}\n{\"score\":1,\"title\":\"x\"}\n");
    assert_eq!(*again.queue.truth, [Real, Unlabelled]);
}

#[test]
fn ids_are_found_however_json_writes_them() {
    let office = Office::new();
    let ids = ["1.50", "1e3", "18446744073709551615", "\" a\\u0041 \"", "{\"n\": 1}", "null", "\"N/A\"", "true"];
    let text: String = ids.iter().zip(0..).map(|(id, score)| format!("{{\"id\":{id},\"score\":{score}}}\n")).collect();
    let mut review_log = ReviewLog::open(&office.export(&text)).unwrap();
    for (row, id) in ids.iter().enumerate() {
        assert_eq!(truths(review_log.review(&[row], Judgement::Real).unwrap()), [(row, Real)], "{id}");
    }
}

#[test]
fn a_few_items_find_their_reviews_among_many() {
    let office = Office::new();
    let rows: String = (0..40).map(|number| format!("i{number},t,close,0.9,\n")).collect();
    office.review_log(&rows).review(&Vec::from_iter(0..39), Judgement::Benign).unwrap();
    assert_eq!(office.truths("i39,t,close,0.9,\ni7,t,close,0.9,\n"), [Unlabelled, Benign]);
}

#[test]
fn a_bookmark_follows_its_item() {
    let office = Office::new();
    let mut review_log = office.review_log(QUEUE);
    review_log.review(&[0], Judgement::Real).unwrap();
    review_log.remember(2, "unreviewed").unwrap();
    let bookmark = office.review_log("c,three,close,0.6,\n").recall().unwrap().unwrap();
    assert_eq!((bookmark.row, bookmark.view.as_str()), (Some(0), "unreviewed"));
}

#[test]
fn closures_are_checked_from_any_queue_and_bound_the_miss_rate() {
    let office = Office::new();
    let evaluation = office.rows(QUEUE);
    let applied = cutline_engine::apply::in_place(&evaluation, Some(1.0)).unwrap().applied;
    assert_eq!(applied, Applied { items: 3, closed: 2, sampled: 2, escalated: 1, ..Applied::default() });
    let elsewhere = office.rows("z,other,close,0.95,\n");
    let mut review_log = ReviewLog::open(&elsewhere).unwrap();
    assert_eq!(review_log.sample(&elsewhere).unwrap().unwrap().upper_bound(), 1.0);
    let (newest, total) = review_log.closures("is:unchecked", 1).unwrap();
    assert_eq!((newest.len(), newest[0].entry.subject.id.as_str(), total), (1, "b", 2));
    review_log.check(&newest[0], Judgement::Real).unwrap();
    let other = review_log.closures("is:unchecked", 9).unwrap().0.remove(0);
    review_log.check(&other, Judgement::Benign).unwrap();
    let sample = review_log.sample(&elsewhere).unwrap().unwrap();
    assert_eq!((sample.checked, sample.errors(), sample.known_real, sample.test.caught), (2, 1, 1, 1));
    assert_eq!((sample.error_rate(), sample.passes()), (Some(0.5), false));
    assert_eq!(cutline_engine::apply::in_place(&evaluation, Some(1.0)).unwrap().applied.held, 1);
    evaluation.request.create_store().unwrap().stop(None, &cutline_engine::store::Stamp::new(None)).unwrap();
    assert!(cutline_engine::apply::in_place(&evaluation, None).unwrap_err().to_string().starts_with("Stopped by"));
}
