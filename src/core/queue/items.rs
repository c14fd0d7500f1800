//! The queue itself: one column for each role that the decision or the evidence reads.

use std::sync::Arc;

use super::{
    Bursts, Cell, DateOrder, DecimalMark, Excepted, GroupOrigin, IdRules, Level, Marks, NO_GROUP, Outline, Record,
    RecordIds, Records, Role, Roles, Scale, Time, Truth, Verdict, same_name,
};
use crate::parallel;

/// One value per item. Shared, so that a queue is cheap to hand to another thread.
pub type Column<T> = Arc<Vec<T>>;

/// The items of one export, by column. A clone shares the columns.
///
/// A column is `None` when the whole queue lacks that role. An absent number is NaN.
#[derive(Clone)]
pub struct Queue {
    /// Where the fields that are not held here are read from.
    pub source: Arc<dyn Records>,
    /// The source's record behind each item.
    pub record_ids: RecordIds,
    pub roles: Roles,
    /// The entities, whose role may have several fields, and the columns that suit a list.
    pub outline: Arc<Outline>,
    /// How the source writes its numbers, when that is known.
    pub decimal: Option<DecimalMark>,
    /// How the source writes a date such as 01/02/2026, when that is known.
    pub date_order: Option<DateOrder>,
    /// Empty when the queue has no severity.
    pub scale: Scale,
    pub marks: Column<Marks>,
    /// Each row's label, with any review laid over the file's own.
    pub truth: Column<Truth>,
    pub severity: Option<Column<Level>>,
    pub verdict: Option<Column<Verdict>>,
    pub confidence: Option<Column<f64>>,
    pub score: Option<Column<f64>>,
    pub time: Option<Column<Time>>,
    /// Each row's group, numbered from zero without gaps, or [`NO_GROUP`].
    pub group: Option<Column<u32>>,
    /// Meaningful only while there is a `group`.
    pub group_origin: GroupOrigin,
    /// A field whose name suggests the group, with the groups that it would give. They were taken as the queue was
    /// read, which saves [`Queue::group_by`] a second reading.
    pub likely_group: Option<(String, Column<u32>)>,
    /// The fields in which real items come in bursts, each with its clusters.
    pub bursts: Arc<Vec<Bursts>>,
    /// How many items each row stands for.
    pub weight: Option<Column<u64>>,
    /// The fingerprints of the last rows' ids, as far back as they were taken while the queue was read. The others are read
    /// again when needed.
    pub last_ids: Column<u64>,
    /// Reading the queue showed that no id repeats.
    pub has_distinct_ids: bool,
    /// The field that holds the items' bodies, and their fingerprints, once the search for copies has taken them.
    pub bodies: Option<(String, Column<u64>)>,
    /// Rows with one id are updates of one item, whatever their times and titles.
    pub rows_are_updates: bool,
    pub id_rules: Arc<IdRules>,
    /// The file's own labels, once reviews have been laid over them in `truth`.
    pub labels: Option<Column<Truth>>,
    /// The rows that the file labels with a word such as "unsure". `None` when there are none.
    pub unsure: Option<Column<bool>>,
    /// For the rows of an item that has several, one of those rows. [`NO_GROUP`] for any other row.
    pub repeats: Option<Column<u32>>,
    /// The rows whose labels the model or an exception was fitted to, which are no evidence for that model or
    /// exception.
    pub seen: Option<Column<bool>>,
    /// What the policy's exceptions make of each row.
    pub exceptions: Option<Column<Excepted>>,
}

impl Queue {
    /// The number of rows. With weights, each may stand for many items.
    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    #[inline]
    pub fn level(&self, row: usize) -> Level {
        self.severity.as_ref().map_or(Level::UNKNOWN, |levels| levels[row])
    }

    #[inline]
    pub fn weight_of(&self, row: usize) -> u64 {
        self.weight.as_ref().map_or(1, |weights| weights[row])
    }

    #[inline]
    pub fn time_of(&self, row: usize) -> Option<Time> {
        self.time.as_ref().and_then(|times| times[row].known())
    }

    #[inline]
    pub fn group_of(&self, row: usize) -> Option<u32> {
        self.group.as_ref().map(|groups| groups[row]).filter(|&group| group != NO_GROUP)
    }

    /// The file's own label, whatever a review says.
    #[inline]
    pub fn label_of(&self, row: usize) -> Truth {
        self.labels.as_ref().unwrap_or(&self.truth)[row]
    }

    /// Lays a review over the file's label.
    pub fn set_truth(&mut self, row: usize, truth: Truth) {
        self.labels.get_or_insert_with(|| self.truth.clone());
        Arc::make_mut(&mut self.truth)[row] = truth;
    }

    /// The row that stands for all the rows of this item, when it has several.
    #[inline]
    pub fn repeated(&self, row: usize) -> Option<u32> {
        self.repeats.as_ref().map(|repeats| repeats[row]).filter(|&first| first != NO_GROUP)
    }

    /// A number that is the same for all the rows of one item.
    #[inline]
    pub fn item_of(&self, row: usize) -> usize {
        self.repeated(row).map_or(row, |first| first as usize)
    }

    /// The file says that someone looked and could not tell, and no review has settled it.
    #[inline]
    pub fn is_unsure(&self, row: usize) -> bool {
        self.unsure.as_ref().is_some_and(|unsure| unsure[row]) && self.truth[row] == Truth::Unlabelled
    }

    /// Whether the model or an exception was fitted to the row's label.
    #[inline]
    pub fn is_seen(&self, row: usize) -> bool {
        self.seen.as_ref().is_some_and(|seen| seen[row])
    }

    /// The queue of only these rows, which ascend.
    pub fn select(&self, rows: &[usize]) -> Queue {
        fn pick<T: Copy>(column: &Column<T>, rows: &[usize]) -> Column<T> {
            Arc::new(rows.iter().map(|&row| column[row]).collect())
        }
        fn maybe<T: Copy>(column: &Option<Column<T>>, rows: &[usize]) -> Option<Column<T>> {
            column.as_ref().map(|column| pick(column, rows))
        }
        let bursts = self.bursts.iter().map(|bursts| Bursts {
            field: bursts.field.clone(),
            kind: bursts.kind,
            clusters: renumbered(&bursts.clusters, rows, |_, earlier| earlier),
        });
        Queue {
            source: self.source.clone(),
            record_ids: RecordIds::Listed(Arc::new(rows.iter().map(|&row| self.record_ids.of(row)).collect())),
            roles: self.roles.clone(),
            outline: self.outline.clone(),
            decimal: self.decimal,
            date_order: self.date_order,
            scale: self.scale.clone(),
            marks: pick(&self.marks, rows),
            truth: pick(&self.truth, rows),
            severity: maybe(&self.severity, rows),
            verdict: maybe(&self.verdict, rows),
            confidence: maybe(&self.confidence, rows),
            score: maybe(&self.score, rows),
            time: maybe(&self.time, rows),
            group: self.group.as_ref().map(|groups| renumbered(groups, rows, |_, earlier| earlier)),
            group_origin: self.group_origin,
            likely_group: None,
            bursts: Arc::new(bursts.collect()),
            weight: maybe(&self.weight, rows),
            last_ids: if self.last_ids.len() == self.len() { pick(&self.last_ids, rows) } else { Column::default() },
            has_distinct_ids: self.has_distinct_ids,
            bodies: self.bodies.as_ref().map(|(field, texts)| (field.clone(), pick(texts, rows))),
            rows_are_updates: self.rows_are_updates,
            id_rules: self.id_rules.clone(),
            labels: maybe(&self.labels, rows),
            unsure: maybe(&self.unsure, rows),
            repeats: self.repeats.as_ref().map(|repeats| renumbered(repeats, rows, |row, _| row)),
            seen: maybe(&self.seen, rows),
            exceptions: maybe(&self.exceptions, rows),
        }
    }

    pub fn score_of(&self, row: usize) -> Option<f64> {
        number_at(&self.score, row)
    }

    pub fn confidence_of(&self, row: usize) -> Option<f64> {
        number_at(&self.confidence, row)
    }

    /// Whether the role is held as values, and not only as a field.
    pub fn has_column(&self, role: Role) -> bool {
        match role {
            Role::Score => self.score.is_some(),
            Role::Confidence => self.confidence.is_some(),
            Role::Severity => self.severity.is_some(),
            Role::Verdict => self.verdict.is_some(),
            Role::Time => self.time.is_some(),
            _ => role == Role::Truth,
        }
    }

    /// The role that a field plays. [`Role::Rule`] does not count, since its field is read like any other.
    pub fn role_of(&self, field: &str) -> Option<Role> {
        self.roles.iter().find(|(role, own)| **role != Role::Rule && same_name(own, field)).map(|(role, _)| *role)
    }

    /// The text of a role in one of this queue's records, unless it is blank.
    pub fn role_text(&self, record: &Record, role: Role) -> Option<String> {
        let text = record.text(self.roles.get(&role)?)?;
        Some(Cell::Text(&text).unwrapped().unwrap_or(text)).filter(|text| !text.is_empty())
    }

    /// An item's title. An excluded item shows none, since the check may be about who may read the item.
    pub fn title_of(&self, row: usize, record: &Record) -> Option<String> {
        self.role_text(record, Role::Title).filter(|_| !self.marks[row].has(Marks::EXCLUDED))
    }

    /// The real rows, ascending.
    pub(crate) fn real_rows(&self) -> Vec<u32> {
        parallel::joined(parallel::map_runs(self.len(), |rows| {
            // Every row is written, and only a real row is kept, since a branch on the label would be mispredicted.
            let mut real = vec![0; rows.len()];
            let mut found = 0;
            for (&truth, row) in self.truth[rows.clone()].iter().zip(rows.start as u32..) {
                real[found] = row;
                found += usize::from(truth == Truth::Real);
            }
            real[..found].to_vec()
        }))
    }

    /// About `most` rows, evenly spread, for estimates that must stay quick on a large queue.
    pub fn spread_rows(&self, most: usize) -> impl Iterator<Item = usize> + use<> {
        // An odd step is less likely to fall in time with a pattern in the file.
        let step = self.len().div_ceil(most).max(1) | 1;
        (0..self.len()).step_by(step)
    }
}

/// The values at `rows`. Each is replaced by what `number` gives for its first new row and for how many distinct values
/// came before it. [`NO_GROUP`] stays as it is.
fn renumbered(column: &[u32], rows: &[usize], number: fn(u32, u32) -> u32) -> Column<u32> {
    let mut numbers = foldhash::HashMap::default();
    let mut values = Vec::with_capacity(rows.len());
    for (&old_row, new_row) in rows.iter().zip(0..) {
        let next = number(new_row, numbers.len() as u32);
        values.push(match column[old_row] {
            NO_GROUP => NO_GROUP,
            value => *numbers.entry(value).or_insert(next),
        });
    }
    Arc::new(values)
}

fn number_at(column: &Option<Column<f64>>, row: usize) -> Option<f64> {
    column.as_ref().map(|values| values[row]).filter(|value| !value.is_nan())
}
