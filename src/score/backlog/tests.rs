use std::sync::Arc;

use cutline_core::queue::Truth::{self, Benign, Real, Unlabelled};

use super::*;

fn ranker<T: AsRef<str>>(texts: &[T]) -> Ranker {
    ranker_with_ranks(texts, &[])
}

fn ranker_with_ranks<T: AsRef<str>>(texts: &[T], ranks: &[f32]) -> Ranker {
    let documents = texts.iter().map(|text| {
        let mut document = Document::among(texts.len());
        document.add_text(text.as_ref());
        document.finish()
    });
    Ranker::new(Corpus::new(documents.collect(), ranks))
}

/// The order of six items, of which the first two and the last have these labels.
fn order_of_six(ranker: &mut Ranker, labels: [Truth; 3]) -> Order {
    ranker.order(&[labels[0], labels[1], Unlabelled, Unlabelled, Unlabelled, labels[2]], &FirstOrder::Random)
}

fn six_words_of_topic(topic: usize, random: &mut fastrand::Rng) -> String {
    (0..6).map(|_| format!("s{topic}w{}. ", random.u8(..40))).collect()
}

/// Rows 0 and 1 are like no other. Rows 2 to 11 have a rare topic, and the other 188 the queue's main one.
fn texts_with_a_rare_topic() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut texts = vec!["lone".to_owned(), "apart".to_owned()];
    texts.extend((2..12).map(|_| format!("otters {}", six_words_of_topic(0, &mut random))));
    texts.extend((12..200).map(|_| format!("trials {}", six_words_of_topic(1, &mut random))));
    texts
}

/// The order of 200 items, of which one is real and one benign.
fn rows_after_two_labels(mut ranker: Ranker, real: usize, benign: usize) -> Vec<u32> {
    let mut labels = vec![Unlabelled; 200];
    labels[real] = Real;
    labels[benign] = Benign;
    ranker.order(&labels, &FirstOrder::Random).rows
}

fn shares_a_word(first: &str, other: &str) -> bool {
    first.split(' ').take(6).any(|word| other.contains(word))
}

#[test]
fn before_both_labels_the_order_is_by_score_or_words() {
    let mut ranker = ranker(&["red fox", "blue whale", "red whale song", "grey owl"]);
    let labels = [Benign, Unlabelled, Unlabelled, Unlabelled];
    assert_eq!(ranker.order(&labels, &FirstOrder::Score(Arc::new(vec![9.0, 1.0, f64::NAN, 2.0]))).rows, [2, 3, 1]);
    let found = ranker.order(&labels, &FirstOrder::Words("OWL".into()));
    assert_eq!((found.rows[0], found.basis), (3, Basis::Words { matches: 1 }));
}

#[test]
fn a_changed_or_undone_label_leaves_no_trace() {
    let texts = ["red fox", "blue whale", "red hen", "blue jay", "", "red blue"];
    let mut ranker = ranker(&texts);

    let first = order_of_six(&mut ranker, [Real, Benign, Unlabelled]);
    assert_eq!(Vec::from_iter(first.rows.iter().copied().filter(|&row| row != 5)), [4, 2, 3]);
    let telling = first.telling_terms(2, [texts[2]].into_iter(), 3);
    assert_eq!(Vec::from_iter(telling.into_iter().map(|(term, _)| term)), ["red"]);
    assert_eq!(order_of_six(&mut ranker, [Benign, Real, Real]).rows, [4, 3, 2]);
    assert_eq!(order_of_six(&mut ranker, [Real, Benign, Unlabelled]).rows, first.rows);
}

#[test]
fn a_real_item_points_to_others_of_its_topic_that_share_none_of_its_words() {
    let mut random = fastrand::Rng::with_seed(1);

    let texts: Vec<String> = (0..400).map(|row| six_words_of_topic(row % 4, &mut random) + "All share these").collect();
    let mut labels = vec![Unlabelled; texts.len()];
    labels[0] = Real;
    labels[1] = Benign;
    let order = ranker(&texts).order(&labels, &FirstOrder::Random);

    let strangers: Vec<u32> =
        order.rows.iter().copied().filter(|&row| !shares_a_word(&texts[0], &texts[row as usize])).take(20).collect();
    assert!(strangers.iter().filter(|&row| row % 4 == 0).count() >= 18, "{strangers:?}");
}

#[test]
fn an_item_with_nothing_to_read_comes_after_three_tenths_of_the_queue() {
    let texts: Vec<String> =
        (0..100).map(|row| if row == 50 { String::new() } else { format!("w{}", row % 9) }).collect();
    let mut labels = vec![Unlabelled; texts.len()];
    labels[0] = Real;
    labels[1] = Benign;
    let order = ranker(&texts).order(&labels, &FirstOrder::Random);
    assert_eq!((order.rows[28], order.blanks), (50, 1));
}

#[test]
fn a_typed_word_finds_its_other_forms() {
    let order = ranker(&["a survey", "randomized trial", "a cohort"])
        .order(&[Unlabelled; 3], &FirstOrder::Words("randomised".into()));
    assert_eq!((order.rows[0], order.basis), (1, Basis::Words { matches: 1 }));
}

#[test]
fn an_empty_queue_and_one_of_equal_items_have_an_order() {
    assert!(ranker::<&str>(&[]).order(&[], &FirstOrder::Random).rows.is_empty());
    let order = ranker(&["same words"; 4]).order(&[Real, Benign, Unlabelled, Unlabelled], &FirstOrder::Random);
    assert_eq!(order.rows.len(), 2);
}

#[test]
fn a_word_is_known_inside_a_compound_or_a_phrase_without_spaces() {
    for texts in [
        ["ein Ausfall am Morgen", "ein Gruß am Morgen", "der Grußkartenversand ist da", "der Serverausfall ist da"],
        ["서버 장애입니다", "행사 안내입니다", "오늘 안내에서", "오늘 장애에서"],
        ["ระบบล้มเหลว", "ระบบขอบคุณ", "วันนี้ขอบคุณอีก", "วันนี้ล้มเหลวอีก"],
    ] {
        let order = ranker(&texts).order(&[Real, Benign, Unlabelled, Unlabelled], &FirstOrder::Random);
        assert_eq!(order.rows, [3, 2], "{texts:?}");
        let (word, _) = &order.telling_terms(3, [texts[3]].into_iter(), 1)[0];
        assert!(texts[3].to_lowercase().split(' ').any(|own| own == word), "{word}");
    }
    let order =
        ranker(&["系统正常", "服务器故障了", "谢谢"]).order(&[Unlabelled; 3], &FirstOrder::Words("故障".into()));
    assert_eq!((order.rows[0], order.basis), (1, Basis::Words { matches: 1 }));
}

#[test]
fn the_first_labels_do_not_undo_the_order_of_the_score() {
    let texts: Vec<String> = (0..6).map(|row| format!("item{row}")).collect();
    let mut ranker = ranker_with_ranks(&texts, &[0.5, 0.5, 0.1, 0.9, 0.3, 0.7]);
    assert_eq!(order_of_six(&mut ranker, [Real, Benign, Unlabelled]).rows, [3, 5, 4, 2]);
}

#[test]
fn typical_items_come_first_while_the_labels_say_nothing_of_them() {
    let rows = rows_after_two_labels(ranker(&texts_with_a_rare_topic()), 0, 1);
    assert!(rows[188..].iter().all(|&row| row < 12), "{rows:?}");
}

#[test]
fn real_items_of_a_rare_topic_come_before_typical_items() {
    let mut ranker = ranker(&texts_with_a_rare_topic());
    let mut labels = vec![Unlabelled; 200];
    labels[2] = Real;
    labels[12] = Benign;
    for _ in 0..20 {
        let row = ranker.order(&labels, &FirstOrder::Random).rows[0] as usize;
        labels[row] = if (2..12).contains(&row) { Real } else { Benign };
    }
    assert_eq!(labels[2..12], [Real; 10]);
}

#[test]
fn a_queue_with_a_score_does_not_favour_typical_items() {
    let ranks: Vec<f32> = (0..200).map(|row| if row < 12 { 0.6 } else { 0.5 }).collect();
    let rows = rows_after_two_labels(ranker_with_ranks(&texts_with_a_rare_topic(), &ranks), 0, 1);
    assert!(rows[..10].iter().all(|&row| row < 12), "{rows:?}");
}
