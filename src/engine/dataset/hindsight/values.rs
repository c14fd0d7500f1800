//! What a field's values, beside the labels, say about whether it was filled in after triage.

use cutline_core::queue::{Cell, DecimalMark};
use cutline_score::values::Coded;
use foldhash::HashMap;

/// A field gives the label away when guessing from it alone errs on no more than this share of the rarer kind.
const MOST_ERRORS: f64 = 0.05;
/// A group of items counts as all of one kind when this share of it is.
const PURE: f64 = 0.98;
const LEAST_ITEMS: f64 = 10.0;
/// The most values of an answer, or of a field that says whether it was right.
const MOST_GRADES: usize = 6;
/// A team has a handful of words for how an item ended.
const MOST_MARKS: usize = 8;

const BENIGN: usize = 0;
const REAL: usize = 1;

/// A number of benign items, and of real ones.
pub(crate) type Counts = [f64; 2];

fn plus(a: Counts, b: Counts) -> Counts {
    [a[BENIGN] + b[BENIGN], a[REAL] + b[REAL]]
}

fn minus(a: Counts, b: Counts) -> Counts {
    [a[BENIGN] - b[BENIGN], a[REAL] - b[REAL]]
}

fn sum(counts: impl Iterator<Item = Counts>) -> Counts {
    counts.fold([0.0; 2], plus)
}

/// The items that a guess of the commoner label gets wrong.
fn rarer(counts: Counts) -> f64 {
    counts[BENIGN].min(counts[REAL])
}

/// One value of a field.
#[derive(Default)]
struct Entry<'a> {
    text: &'a str,
    items: Counts,
    labelled_rows: usize,
    unlabelled_rows: usize,
}

/// A word or a tag, with the places of the entries that hold it.
type Mark = (Box<str>, Vec<usize>);

/// The values of one field, each with the labels of the items that have it.
pub(crate) struct ValueCounts<'a> {
    entries: Vec<Entry<'a>>,
    all: Counts,
}

impl<'a> ValueCounts<'a> {
    /// `labels` has the items that each row stands for. Both counts are zero for a row with no label.
    pub(crate) fn of(column: &'a Coded, labels: &[Counts]) -> ValueCounts<'a> {
        let mut entries: Vec<Entry> = column.texts.iter().map(|text| Entry { text, ..Entry::default() }).collect();
        for (&code, &items) in column.codes.iter().zip(labels) {
            let entry = &mut entries[code as usize];
            entry.items = plus(entry.items, items);
            if items == [0.0; 2] {
                entry.unlabelled_rows += 1;
            } else {
                entry.labelled_rows += 1;
            }
        }
        let all = sum(entries.iter().map(|entry| entry.items));
        ValueCounts { entries, all }
    }

    fn filled(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.iter().filter(|entry| !Cell::Text(entry.text).is_absent())
    }

    fn is_few(&self, errors: f64) -> bool {
        errors <= MOST_ERRORS * rarer(self.all)
    }

    /// Whether the mere presence of a value gives the label away.
    pub(crate) fn blanks_tell(&self) -> bool {
        let filled = sum(self.filled().map(|entry| entry.items));
        self.is_few(rarer(filled) + rarer(minus(self.all, filled)))
    }

    /// Whether the values give the label away. A value that one row has would only repeat that row's label, so all such
    /// values count as one.
    pub(crate) fn values_tell(&self) -> bool {
        let repeated: Vec<&Entry> = self.entries.iter().filter(|entry| entry.labelled_rows > 1).collect();
        let single = minus(self.all, sum(repeated.iter().map(|entry| entry.items)));
        // Among values that are met a few times, many are pure by chance or as the rows of one incident.
        let by_chance = repeated.iter().filter(|entry| entry.labelled_rows < 5).count() as f64 / 2.0;
        let errors: f64 = repeated.iter().map(|entry| rarer(entry.items)).sum();
        self.is_few(errors + rarer(single) + by_chance)
    }

    /// Whether some threshold on the number parts the real items from the benign ones.
    pub(crate) fn a_threshold_tells(&self, decimal: Option<DecimalMark>) -> bool {
        let mut numbers: Vec<(f64, Counts)> = Vec::new();
        for entry in &self.entries {
            let number = Cell::Text(entry.text).number_in(decimal).value();
            numbers.push((number.unwrap_or(f64::NEG_INFINITY), entry.items));
        }
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut below = [0.0; 2];
        numbers.chunk_by(|a, b| a.0 == b.0).any(|equal| {
            below = plus(below, sum(equal.iter().map(|(_, items)| *items)));
            self.is_few(rarer(below) + rarer(minus(self.all, below)))
        })
    }

    /// A flag such as `exploited` is blank or false on all but some of the real items.
    pub(crate) fn is_set_only_on_real(&self) -> bool {
        let usual = self.entries.iter().max_by(|a, b| a.items[BENIGN].total_cmp(&b.items[BENIGN]));
        usual.is_some_and(|usual| self.is_half_of_real(minus(self.all, usual.items)))
    }

    /// There is no such test for benign items: a noisy source that is never real is what triage looks for.
    fn is_half_of_real(&self, marked: Counts) -> bool {
        marked[REAL] >= LEAST_ITEMS.max(self.all[REAL] / 2.0) && marked[REAL] >= PURE * (marked[BENIGN] + marked[REAL])
    }

    /// Whether unlabelled items nearly all lack the field, though chance would give it to many of them.
    pub(crate) fn is_only_on_labelled(&self) -> bool {
        let labelled: usize = self.entries.iter().map(|entry| entry.labelled_rows).sum();
        let unlabelled: usize = self.entries.iter().map(|entry| entry.unlabelled_rows).sum();
        let filled_labelled: usize = self.filled().map(|entry| entry.labelled_rows).sum();
        let filled_unlabelled: usize = self.filled().map(|entry| entry.unlabelled_rows).sum();
        let expected = unlabelled as f64 * filled_labelled as f64 / labelled as f64;
        expected >= LEAST_ITEMS && filled_unlabelled as f64 <= (1.0 - PURE) * expected
    }

    /// The marks in the values. `each_mark` calls its second argument with each mark of a text.
    pub(crate) fn marks(&self, each_mark: impl Fn(&str, &mut dyn FnMut(&str))) -> Marks<'_> {
        let mut holders: HashMap<Box<str>, Vec<usize>> = HashMap::default();
        for (place, entry) in self.entries.iter().enumerate() {
            each_mark(entry.text, &mut |mark| match holders.get_mut(mark) {
                Some(places) if places.last() == Some(&place) => {}
                Some(places) => places.push(place),
                None => _ = holders.insert(mark.into(), vec![place]),
            });
        }
        let mut marks: Vec<Mark> = holders.into_iter().collect();
        marks.retain(|(_, places)| self.items_at(places).iter().sum::<f64>() >= LEAST_ITEMS);
        marks.sort_unstable();
        Marks { tally: self, marks }
    }

    fn items_at(&self, places: &[usize]) -> Counts {
        sum(places.iter().map(|&place| self.entries[place].items))
    }
}

/// The words or tags that enough of a field's items have.
pub(crate) struct Marks<'a> {
    tally: &'a ValueCounts<'a>,
    marks: Vec<Mark>,
}

impl Marks<'_> {
    pub(crate) fn all(&self) -> Vec<String> {
        self.marks.iter().map(|(mark, _)| mark.to_string()).collect()
    }

    /// The few marks that nearly all real items have and no others, and the same for benign items.
    pub(crate) fn of_a_whole_kind(&self) -> Vec<String> {
        [self.covering(REAL), self.covering(BENIGN)].concat()
    }

    /// The marks that half of the real items or more have, and no others.
    pub(crate) fn of_half_the_real(&self) -> Vec<String> {
        let marks = self.marks.iter().filter(|(_, places)| self.tally.is_half_of_real(self.tally.items_at(places)));
        marks.map(|(mark, _)| mark.to_string()).collect()
    }

    /// Empty unless a few marks together tell the items of `kind` from the others.
    fn covering(&self, kind: usize) -> Vec<String> {
        let other = 1 - kind;
        let all = self.tally.all;
        let pure = self.marks.iter().filter(|(_, places)| {
            let items = self.tally.items_at(places);
            // Where one kind is rare, any word is nearly pure by its count. So the shares are compared too.
            items[kind] >= PURE * (items[kind] + items[other])
                && items[other] / all[other] <= MOST_ERRORS * items[kind] / all[kind]
        });
        let pure: Vec<&Mark> = pure.collect();
        let mut unmarked: Vec<Counts> = self.tally.entries.iter().map(|entry| entry.items).collect();
        let mut chosen = Vec::new();
        while chosen.len() < MOST_MARKS {
            let gains = pure.iter().map(|mark| (mark.1.iter().map(|&place| unmarked[place][kind]).sum::<f64>(), mark));
            let best = gains.filter(|(gain, _)| *gain > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, (mark, places))) = best else { break };
            for &place in places {
                unmarked[place] = [0.0; 2];
            }
            chosen.push(mark.to_string());
        }
        let left = sum(unmarked.into_iter());
        if left[kind] <= MOST_ERRORS * all[kind] { chosen } else { Vec::new() }
    }
}

/// Whether each rule always has the same value in `column`, on real and on benign items alike. Some rule must have both,
/// since a closing note also follows from rules that are always right or always wrong.
pub(crate) fn follows_from(column: &Coded, rule: &Coded, labels: &[Counts]) -> bool {
    let mut value_of_rule = vec![None; rule.texts.len()];
    let mut items = vec![[0.0; 2]; rule.texts.len()];
    for ((&value, &code), &own) in column.codes.iter().zip(&rule.codes).zip(labels) {
        if *value_of_rule[code as usize].get_or_insert(value) != value {
            return false;
        }
        items[code as usize] = plus(items[code as usize], own);
    }
    items.into_iter().any(|of_rule| rarer(of_rule) > 0.0)
}

/// Whether a field, such as `model_was_right`, gives the label away together with a triager's `answer`.
pub(crate) fn grades_answer(column: &Coded, answer: &Coded, labels: &[Counts]) -> bool {
    if column.texts.len().max(answer.texts.len()) > MOST_GRADES {
        return false;
    }
    let mut cells = [[[0.0; 2]; MOST_GRADES]; MOST_GRADES];
    for (row, &items) in labels.iter().enumerate() {
        let cell = &mut cells[answer.codes[row] as usize][column.codes[row] as usize];
        *cell = plus(*cell, items);
    }
    let errors_alone: f64 = cells.iter().map(|grades| rarer(sum(grades.iter().copied()))).sum();
    let errors_together: f64 = cells.iter().flatten().map(|&items| rarer(items)).sum();
    let all = sum(labels.iter().copied());
    errors_together <= MOST_ERRORS * rarer(all) && errors_alone >= LEAST_ITEMS.max(errors_together / MOST_ERRORS)
}
