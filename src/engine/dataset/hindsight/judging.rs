//! Reads some fields on a sample of the rows, and puts their names and values to the tests for hindsight.

use cutline_core::parallel;
use cutline_core::queue::{Cell, FieldColumn, Kind, Queue, Truth, name_words, same_name};
use cutline_score::values::{Coded, Shape, Token, each_term, entries, note_in, tags_in, without_tags};
use eyre::Result;
use foldhash::HashSet;

use super::names;
use super::values::{Counts, ValueCounts, follows_from, grades_answer};
use crate::dataset::learning::sample::{is_usable, shortfall, thinned};

/// The most rows of each truth that are read.
const ROWS_JUDGED: usize = 10_000;

/// A name made of one of these and of [`NAMING_WORDS`] is that of the rule that fired, as `check` and `rule.description`
/// are. `check_result` is not.
const RULE_WORDS: [&str; 12] = [
    "rule",
    "rules",
    "signature",
    "detector",
    "detection",
    "check",
    "checker",
    "analytic",
    "plugin",
    "linter",
    "cwe",
    "alertname",
];
const NAMING_WORDS: [&str; 18] = [
    "id",
    "uid",
    "name",
    "title",
    "type",
    "kind",
    "key",
    "code",
    "index",
    "description",
    "group",
    "groups",
    "category",
    "source",
    "alert",
    "kibana",
    "finding",
    "info",
];

const GIVES_AWAY: &str = "it all but gives the label away";
const ONLY_ON_REAL: &str = "it is set only on real items";
const ONLY_ON_LABELLED: &str = "it is present only on labelled items";
const NAMES_THE_ENDING: &str = "its name speaks of how the item ended";
const GRADES_THE_VERDICT: &str = "it tells whether the verdict was right";
const TAGGED: &str = "a tag in it gives the label away";

/// A field that looks filled in, or tagged, after triage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspect {
    pub field: String,
    /// A clause that can follow the field's name.
    pub why: &'static str,
    /// When there are tags, only the tags are hindsight, and [`without_tags`] gives the text as a new item has it.
    pub tags: Vec<String>,
}

impl Suspect {
    /// Whether a condition on the field, written as `condition`, goes by the part that is hindsight.
    pub(crate) fn is_read_by(&self, condition: &str) -> bool {
        let condition = condition.to_lowercase();
        self.tags.is_empty() || self.tags.iter().flat_map(|tag| tag.split(' ')).any(|word| condition.contains(word))
    }
}

/// The fields that were judged, each in its place in all three lists.
pub struct JudgedFields {
    /// The rows that were read. In a small queue that is all rows.
    pub rows: Vec<usize>,
    pub columns: Vec<Coded>,
    pub shapes: Vec<Shape>,
    pub suspects: Vec<Option<Suspect>>,
}

/// Those of `fields` that look like hindsight. With too few labels only their names can tell, and nothing is read.
pub fn suspects(queue: &Queue, fields: &[String]) -> Result<Vec<Suspect>> {
    if fields.iter().all(|field| names::comes_before_triage(queue, field)) {
        return Ok(Vec::new());
    }
    let labelled: Vec<usize> = (0..queue.len()).filter(|&row| is_usable(queue, row)).collect();
    if shortfall(queue, labelled.iter().copied()).is_some() {
        return Ok(fields.iter().filter_map(|field| by_name(queue, field)).collect());
    }
    // A repeated column is judged together with its fellows, whether or not they were asked about.
    let all = queue.source.fields();
    let firsts: Vec<&str> = fields.iter().map(|field| first_of(field, &all)).collect();
    let related: Vec<String> = all.iter().filter(|field| firsts.contains(&first_of(field, &all))).cloned().collect();
    let found = judge(queue, &related, &labelled)?.suspects.into_iter().flatten();
    Ok(found.filter(|suspect| fields.contains(&suspect.field)).collect())
}

/// Judges `fields` by the labels of the rows in `labelled`, which ascend and have enough of each truth.
pub fn judge(queue: &Queue, fields: &[String], labelled: &[usize]) -> Result<JudgedFields> {
    let unlabelled = (0..queue.len()).filter(|&row| queue.truth[row] == Truth::Unlabelled);
    let mut rows: Vec<usize> = unlabelled.chain(labelled.iter().copied()).collect();
    rows.sort_unstable();
    let (rows, counts) = thinned(queue, &rows, ROWS_JUDGED);
    let labels: Vec<Counts> = rows.iter().zip(counts).map(|(&row, count)| counts_of(queue.truth[row], count)).collect();
    let wanted: Vec<_> = fields.iter().map(|field| (vec![field.clone()], Kind::Text)).collect();
    let columns: Vec<Coded> = queue.select(&rows).columns(&wanted)?.into_iter().map(Coded::from).collect();
    let shapes = parallel::map(fields.len(), |place| Shape::of(&fields[place], &columns[place], queue.decimal));

    let sample = Sample { queue, fields, columns: &columns, shapes: &shapes, labels };
    let mut suspects = parallel::map(fields.len(), |place| sample.suspect(place));
    for places in repeated_columns(queue, fields) {
        let Some(why) = sample.why_together(&places, &suspects) else { continue };
        for place in places {
            suspects[place] = Some(whole(&fields[place], why));
        }
    }
    Ok(JudgedFields { rows, columns, shapes, suspects })
}

fn counts_of(truth: Truth, count: f64) -> Counts {
    match truth {
        Truth::Benign => [count, 0.0],
        Truth::Real => [0.0, count],
        Truth::Unlabelled => [0.0, 0.0],
    }
}

fn whole(field: &str, why: &'static str) -> Suspect {
    Suspect { field: field.to_owned(), why, tags: Vec::new() }
}

fn by_name(queue: &Queue, field: &str) -> Option<Suspect> {
    names::is_named_so(queue, field).then(|| whole(field, NAMES_THE_ENDING))
}

/// The column among `fields` that `field` repeats, or else `field` itself.
fn first_of<'a>(field: &'a str, fields: &'a [String]) -> &'a str {
    let first = names::first_column(field).and_then(|first| fields.iter().find(|other| same_name(other, first)));
    first.map_or(field, String::as_str)
}

/// For each name that several columns have, their places in `fields`.
fn repeated_columns(queue: &Queue, fields: &[String]) -> Vec<Vec<usize>> {
    let judged = fields.iter().enumerate().filter(|(_, field)| !names::comes_before_triage(queue, field));
    let mut firsts: Vec<(&str, usize)> = judged.map(|(place, field)| (first_of(field, fields), place)).collect();
    firsts.sort_unstable();
    let repeated = firsts.chunk_by(|a, b| a.0 == b.0).filter(|columns| columns.len() > 1);
    repeated.map(|columns| columns.iter().map(|(_, place)| *place).collect()).collect()
}

/// The judged fields' values in the sampled rows, and the items that each of those rows stands for.
struct Sample<'a> {
    queue: &'a Queue,
    fields: &'a [String],
    columns: &'a [Coded],
    shapes: &'a [Shape],
    labels: Vec<Counts>,
}

impl Sample<'_> {
    fn suspect(&self, place: usize) -> Option<Suspect> {
        let field = &self.fields[place];
        let column = &self.columns[place];
        let shape = self.shapes[place];
        if names::comes_before_triage(self.queue, field) {
            return None;
        }
        if names::is_own_text(self.queue, field, shape) {
            let tags = self.telling_tags(column, shape);
            return (!tags.is_empty()).then(|| Suspect { field: field.clone(), why: TAGGED, tags });
        }
        let by_values = self.why(column, shape).filter(|_| !self.tells_the_rule(place)).map(|why| whole(field, why));
        by_values
            .or_else(|| by_name(self.queue, field))
            .or_else(|| self.grades_an_answer(column).then(|| whole(field, GRADES_THE_VERDICT)))
    }

    /// Whether the field says which rule fired. A queue with one sharp rule and one noisy rule then has two values that all
    /// but give the label away, and every new item has one of them.
    fn tells_the_rule(&self, place: usize) -> bool {
        let words = name_words(&self.fields[place]);
        let is_named_so =
            words.iter().all(|word| RULE_WORDS.contains(&word.as_str()) || NAMING_WORDS.contains(&word.as_str()))
                && words.iter().any(|word| RULE_WORDS.contains(&word.as_str()));
        let column = &self.columns[place];
        if is_named_so && column.texts.iter().all(|text| !Cell::Text(text).is_absent()) {
            return true;
        }
        let mut rules = self.fields.iter().zip(self.columns).filter(|(field, _)| names::is_the_rule(self.queue, field));
        rules.any(|(_, rule)| follows_from(column, rule, &self.labels))
    }

    /// Why a column's values look like hindsight, if they do.
    fn why(&self, column: &Coded, shape: Shape) -> Option<&'static str> {
        let tally = ValueCounts::of(column, &self.labels);
        let values_tell = match shape {
            Shape::Number | Shape::WholeNumber => tally.a_threshold_tells(self.queue.decimal) || tally.values_tell(),
            Shape::Prose | Shape::Tokens | Shape::List => !tally.marks(each_word).of_a_whole_kind().is_empty(),
            _ => tally.values_tell(),
        };
        if values_tell || tally.blanks_tell() {
            Some(GIVES_AWAY)
        } else if tally.is_set_only_on_real() {
            Some(ONLY_ON_REAL)
        } else if shape == Shape::List && !tally.marks(each_entry).of_half_the_real().is_empty() {
            Some(TAGGED)
        } else {
            tally.is_only_on_labelled().then_some(ONLY_ON_LABELLED)
        }
    }

    /// The tags in an item's own text that give the label away.
    fn telling_tags(&self, column: &Coded, shape: Shape) -> Vec<String> {
        let tally = ValueCounts::of(column, &self.labels);
        let marks = tally.marks(each_tag);
        let mut tags = [marks.of_a_whole_kind(), marks.of_half_the_real()].concat();
        // What follows a telling outcome came with it, and would tell as much.
        if !tags.is_empty() {
            let mut notes = tally.marks(each_note).all();
            notes.retain(|note| tags.iter().any(|tag| note.starts_with(&format!("{tag} "))));
            tags.extend(notes);
        }
        tags.sort_unstable();
        tags.dedup();
        // Titles that repeat are the names of rules, such as "Malware: trojan found". What one of them always has is
        // part of its name.
        if shape == Shape::Category && !tags.is_empty() {
            let untagged: HashSet<_> = column.texts.iter().map(|text| without_tags(text, &tags)).collect();
            if untagged.len() == column.texts.len() {
                tags.clear();
            }
        }
        tags
    }

    fn grades_an_answer(&self, column: &Coded) -> bool {
        let mut fields = self.fields.iter().zip(self.columns);
        fields.any(|(field, answer)| {
            names::is_an_answer(self.queue, field) && grades_answer(column, answer, &self.labels)
        })
    }

    /// Why the columns at `places`, which have one name, look like hindsight. Jira spreads an issue's labels over
    /// such columns, so that no single one of them marks every item.
    fn why_together(&self, places: &[usize], suspects: &[Option<Suspect>]) -> Option<&'static str> {
        let mut alone = places.iter().filter_map(|&place| suspects[place].as_ref());
        if let Some(suspect) = alone.find(|suspect| suspect.tags.is_empty()) {
            return Some(suspect.why);
        }
        let first = places[0];
        let holds_numbers = matches!(self.shapes[first], Shape::Number | Shape::WholeNumber | Shape::Time);
        if holds_numbers || names::is_own_text(self.queue, &self.fields[first], self.shapes[first]) {
            return None;
        }
        let lists: Vec<String> = (0..self.labels.len()).map(|row| self.as_list(places, row)).collect();
        let together = FieldColumn::from_cells(Kind::Text, lists.iter().map(|list| Cell::Text(list)));
        self.why(&together.into(), Shape::List)
    }

    fn as_list(&self, places: &[usize], row: usize) -> String {
        let values = places.iter().map(|&place| self.columns[place].text(row));
        values.filter(|value| !value.is_empty()).collect::<Vec<_>>().join("; ")
    }
}

fn each_word(text: &str, visit: &mut dyn FnMut(&str)) {
    each_term(text, |token, term, _| {
        if token != Token::Letters {
            visit(term);
        }
    });
}

fn each_entry(list: &str, visit: &mut dyn FnMut(&str)) {
    for entry in entries(list) {
        visit(entry);
    }
}

fn each_note(text: &str, visit: &mut dyn FnMut(&str)) {
    if let Some(note) = note_in(text) {
        visit(&note);
    }
}

fn each_tag(text: &str, visit: &mut dyn FnMut(&str)) {
    for tag in tags_in(text) {
        visit(&tag);
    }
}
