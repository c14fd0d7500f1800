//! Whether a field looks filled in after triage. A model that read it would be perfect on the past and blind on new items.

use foldhash::HashMap;

use super::fit::Coded;
use super::shape::{Shape, name_words};
use super::words::each_term;
use crate::queue::{Cell, DecimalMark};

/// A field gives the label away when guessing from it alone errs on no more than this share of the rarer kind.
const MOST_ERRORS: f64 = 0.05;
const PURE: f64 = 0.98;
const LEAST_ITEMS: f64 = 10.0;
/// The most values of an answer, or of a field that says whether it was right.
const MOST_GRADES: usize = 6;
const MOST_TELLING_WORDS: usize = 5;
const NAMES_OF_AN_ENDING: [&str; 8] =
    ["closing", "closure", "closed", "dismissed", "dismissal", "resolution", "resolved", "determination"];
/// An item's own text is there from the start, however telling it is.
const NAMES_OF_OWN_TEXT: [&str; 8] =
    ["title", "subject", "body", "abstract", "text", "description", "summary", "message"];

/// The benign and the real items that each row of a sample stands for. Both are zero when it has no label.
pub struct Labels(pub Vec<[f64; 2]>);

type Counts = [f64; 2];

fn plus(a: Counts, b: Counts) -> Counts {
    [a[0] + b[0], a[1] + b[1]]
}

fn sum(counts: impl Iterator<Item = Counts>) -> Counts {
    counts.fold([0.0; 2], plus)
}

/// One value of a field.
struct Entry<'a> {
    text: &'a str,
    items: Counts,
    labelled_rows: usize,
    unlabelled_rows: usize,
}

/// Why the field looks filled in after triage, if it does.
pub fn leak(
    name: &str,
    shape: Shape,
    column: &Coded,
    labels: &Labels,
    decimal: Option<DecimalMark>,
) -> Option<&'static str> {
    let words = name_words(name);
    let is_named = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
    let entry = |text| Entry { text, items: [0.0; 2], labelled_rows: 0, unlabelled_rows: 0 };
    let mut entries: Vec<Entry> = column.texts.iter().map(|text| entry(text)).collect();
    for (&code, &items) in column.codes.iter().zip(&labels.0) {
        let entry = &mut entries[code as usize];
        entry.items = plus(entry.items, items);
        *if items == [0.0; 2] { &mut entry.unlabelled_rows } else { &mut entry.labelled_rows } += 1;
    }
    let all = sum(entries.iter().map(|entry| entry.items));
    let filled = sum(entries.iter().filter(|entry| !Cell::Text(entry.text).is_absent()).map(|entry| entry.items));
    let by_blanks = filled[0].min(filled[1]) + (all[0] - filled[0]).min(all[1] - filled[1]);
    let by_values = match shape {
        Shape::Number | Shape::WholeNumber => {
            errors_by_threshold(&entries, decimal).min(errors_by_value(&entries, all))
        }
        Shape::Prose | Shape::Tokens if is_named(&NAMES_OF_OWN_TEXT) && !is_named(&NAMES_OF_AN_ENDING) => return None,
        Shape::Prose | Shape::Tokens | Shape::List => errors_by_words(&entries, all),
        _ => errors_by_value(&entries, all),
    };
    // A flag such as `exploited` is blank or false on all but some of the real items.
    let usual = entries.iter().max_by(|a, b| a.items[0].total_cmp(&b.items[0]))?.items;
    let unusual = [all[0] - usual[0], all[1] - usual[1]];
    if by_blanks.min(by_values) <= MOST_ERRORS * all[0].min(all[1]) {
        Some("it all but gives the label away")
    } else if unusual[1] >= LEAST_ITEMS.max(all[1] / 2.0) && unusual[1] >= PURE * (unusual[0] + unusual[1]) {
        Some("it is set only on real items")
    } else if is_only_on_labelled(&entries) {
        Some("it is present only on labelled items")
    } else {
        is_named(&NAMES_OF_AN_ENDING).then_some("its name speaks of how the item ended")
    }
}

/// Whether a field, such as `model_was_right`, gives the label away together with a triager's `answer`.
pub fn grades_answer(column: &Coded, answer: &Coded, labels: &Labels) -> bool {
    if column.texts.len().max(answer.texts.len()) > MOST_GRADES {
        return false;
    }
    let errors = |cell: &dyn Fn(usize) -> u32| -> f64 {
        let mut cells = [[0.0; 2]; MOST_GRADES * MOST_GRADES];
        for (row, &items) in labels.0.iter().enumerate() {
            cells[cell(row) as usize] = plus(cells[cell(row) as usize], items);
        }
        cells.iter().map(|items| items[0].min(items[1])).sum()
    };
    let (all, alone) = (sum(labels.0.iter().copied()), errors(&|row| answer.codes[row]));
    let together = errors(&|row| answer.codes[row] * MOST_GRADES as u32 + column.codes[row]);
    together <= MOST_ERRORS * all[0].min(all[1]) && alone >= LEAST_ITEMS.max(together / MOST_ERRORS)
}

fn is_only_on_labelled(entries: &[Entry]) -> bool {
    let rows = |of: fn(&Entry) -> usize| {
        let filled = entries.iter().filter(|entry| !Cell::Text(entry.text).is_absent());
        (filled.map(of).sum::<usize>() as f64, entries.iter().map(of).sum::<usize>() as f64)
    };
    let (labelled, unlabelled) = (rows(|entry| entry.labelled_rows), rows(|entry| entry.unlabelled_rows));
    let expected = unlabelled.1 * labelled.0 / labelled.1;
    expected >= LEAST_ITEMS && unlabelled.0 <= (1.0 - PURE) * expected
}

/// A value that one row has would only repeat that row's label, so all such values count as one.
fn errors_by_value(entries: &[Entry], all: Counts) -> f64 {
    let repeated = || entries.iter().filter(|entry| entry.labelled_rows > 1).map(|entry| entry.items);
    let rest = sum(repeated());
    // Among values that are met a few times, many are pure by chance or as the rows of one incident.
    let by_chance = entries.iter().filter(|entry| (2..5).contains(&entry.labelled_rows)).count() as f64 / 2.0;
    repeated().map(|items| items[0].min(items[1])).sum::<f64>() + (all[0] - rest[0]).min(all[1] - rest[1]) + by_chance
}

fn errors_by_threshold(entries: &[Entry], decimal: Option<DecimalMark>) -> f64 {
    let number = |entry: &Entry| Cell::Text(entry.text).number_in(decimal).value().unwrap_or(f64::NEG_INFINITY);
    let mut numbers: Vec<(f64, Counts)> = entries.iter().map(|entry| (number(entry), entry.items)).collect();
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (all, mut below) = (sum(numbers.iter().map(|(_, items)| *items)), [0.0; 2]);
    let errors = numbers.chunk_by(|a, b| a.0 == b.0).map(|run| {
        below = plus(below, sum(run.iter().map(|(_, items)| *items)));
        below[0].min(below[1]) + (all[0] - below[0]).min(all[1] - below[1])
    });
    errors.fold(f64::INFINITY, f64::min)
}

/// The real items that are left when the few words that mark most of them are taken as the sign of one.
fn errors_by_words(entries: &[Entry], all: Counts) -> f64 {
    let mut holders: HashMap<Box<str>, Vec<usize>> = HashMap::default();
    for (place, entry) in entries.iter().enumerate() {
        each_term(entry.text, |word, _| match holders.get_mut(word) {
            Some(places) => places.extend((places.last() != Some(&place)).then_some(place)),
            None => _ = holders.insert(word.into(), vec![place]),
        });
    }
    let is_telling = |places: &Vec<usize>| {
        let [benign, real] = sum(places.iter().map(|&place| entries[place].items));
        real >= LEAST_ITEMS && real >= PURE * (benign + real)
    };
    let mut telling: Vec<Vec<usize>> = holders.into_values().filter(is_telling).collect();
    telling.sort_unstable();
    let mut left: Vec<f64> = entries.iter().map(|entry| entry.items[1]).collect();
    for _ in 0..MOST_TELLING_WORDS {
        let marked = |places: &Vec<usize>| places.iter().map(|&place| left[place]).sum::<f64>();
        let Some(best) = telling.iter().max_by(|a, b| marked(a).total_cmp(&marked(b))) else { return all[1] };
        best.iter().for_each(|&place| left[place] = 0.0);
    }
    left.iter().sum()
}
