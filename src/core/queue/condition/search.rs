//! Finds the rows of many conditions in one queue, as a policy's exceptions need.
//!
//! Each field is read once. A comparison is judged once for each distinct value, and a condition only on the rows that
//! its narrowest comparison leaves.

use std::sync::OnceLock;

use eyre::Result;
use foldhash::HashMap;

use super::bound::role_cell;
use super::matcher::PlainValue;
use super::{Bound, ConditionRows, FieldSource, FieldTest, Logic, Match, Operator};
use crate::parallel;
use crate::queue::{Cell, FieldColumn, Kind, Queue};

/// With fewer conditions, sorting a column's rows by their values takes longer than it saves.
const LEAST_CONDITIONS_TO_SORT: usize = 4;
/// A comparison is narrow if it leaves less than one row in so many.
const NARROW: usize = 16;

/// One field of every row.
struct Values<'a> {
    codes: &'a [u32],
    texts: &'a [Box<str>],
    /// For each of `texts`, what every comparison would otherwise work out again.
    plain: Vec<Option<PlainValue<'a>>>,
    /// All rows in the order of their codes, and where the rows of each code end.
    by_code: OnceLock<(Vec<u32>, Vec<u32>)>,
}

impl<'a> Values<'a> {
    fn of(column: &'a FieldColumn) -> Option<Values<'a>> {
        let FieldColumn::Texts { codes, texts } = column else { return None };
        let plain = parallel::map_rows(texts.len(), |code| PlainValue::of(&texts[code]));
        Some(Values { codes, texts, plain, by_code: OnceLock::new() })
    }

    fn rows_with(&self, code: usize) -> &[u32] {
        let (rows, ends) = self.by_code.get_or_init(|| self.sorted_rows());
        let start = code.checked_sub(1).map_or(0, |before| ends[before]);
        &rows[start as usize..ends[code] as usize]
    }

    fn sorted_rows(&self) -> (Vec<u32>, Vec<u32>) {
        let mut next = vec![0; self.texts.len()];
        for &code in self.codes {
            next[code as usize] += 1;
        }
        let mut start = 0;
        for count in &mut next {
            start += std::mem::replace(count, start);
        }
        let mut rows = vec![0; self.codes.len()];
        for (&code, row) in self.codes.iter().zip(0..) {
            rows[next[code as usize] as usize] = row;
            next[code as usize] += 1;
        }
        (rows, next)
    }
}

/// What one comparison comes to for each distinct value of a column.
struct Judged<'a> {
    values: &'a Values<'a>,
    /// `None` for a blank in a repeated column, which only pads the row.
    outcomes: Vec<Option<Match>>,
}

impl Judged<'_> {
    /// The rows for which the comparison may hold, in no order. `None` unless they are few.
    fn few_rows(&self) -> Option<Vec<u32>> {
        let mut rows = Vec::new();
        for (code, _) in self.outcomes.iter().enumerate().filter(|(_, outcome)| **outcome != Some(Match::No)) {
            let more = self.values.rows_with(code);
            if (rows.len() + more.len()) * NARROW > self.values.codes.len() {
                return None;
            }
            rows.extend_from_slice(more);
        }
        Some(rows)
    }
}

/// The search for one condition.
struct Search<'a> {
    bound: &'a Bound,
    queue: &'a Queue,
    columns: &'a HashMap<&'a String, Values<'a>>,
    may_sort: bool,
}

impl Bound {
    /// What each of `bounds` comes to when missing values are left open.
    pub fn findings(bounds: &[Bound], queue: &Queue) -> Result<Vec<ConditionRows>> {
        let mut fields: Vec<&String> = bounds.iter().flat_map(Bound::fields).collect();
        fields.sort_unstable();
        fields.dedup();
        let read = queue.columns(&Vec::from_iter(fields.iter().map(|&field| (vec![field.clone()], Kind::Text))))?;
        let columns = fields.into_iter().zip(&read).filter_map(|(field, column)| Some((field, Values::of(column)?)));
        let columns = &columns.collect();
        let may_sort = bounds.len() >= LEAST_CONDITIONS_TO_SORT;
        Ok(parallel::map_items(bounds.iter(), |bound| Search { bound, queue, columns, may_sort }.find()))
    }
}

impl<'a> Search<'a> {
    /// A condition of the first version matches only where today's reading and the plain reading agree.
    fn find(&self) -> ConditionRows {
        let mut judged = Vec::from_iter((0..self.bound.matchers.len()).map(|index| self.judge_distinct(index)));
        if !self.bound.condition.is_first_version() {
            return self.find_in_rows(&judged);
        }
        let mut current = None;
        let agreed = Vec::from_iter((0..judged.len()).map(|index| self.agreed(index, &judged)));
        if judged.iter().zip(&agreed).any(|(own, agreed)| own.first().is_some_and(|own| own.outcomes != *agreed)) {
            current = Some(Box::new(self.find_in_rows(&judged)));
        }
        for (own, agreed) in judged.iter_mut().zip(agreed) {
            if let Some(first) = own.first_mut() {
                first.outcomes = agreed;
            }
        }
        ConditionRows { by_current_version: current, ..self.find_in_rows(&judged) }
    }

    /// One comparison on each column that it reads.
    fn judge_distinct(&self, index: usize) -> Vec<Judged<'a>> {
        let Some(matcher) = &self.bound.matchers[index] else { return Vec::new() };
        let mut judged = Vec::new();
        for field in self.bound.columns_of(self.bound.condition.comparisons()[index].field) {
            let Some(values) = self.columns.get(field) else { continue };
            let is_repeat = !judged.is_empty();
            let outcomes = parallel::map_rows(values.texts.len(), |code| {
                let cell = Cell::Text(&values.texts[code]);
                (!is_repeat || !cell.is_absent()).then(|| matcher.judge_prepared(cell, values.plain[code].as_ref()))
            });
            judged.push(Judged { values, outcomes });
        }
        judged
    }

    /// A comparison's outcomes on its first column, held to the plain reading too.
    fn agreed(&self, index: usize, judged: &[Vec<Judged>]) -> Vec<Option<Match>> {
        let condition = &self.bound.condition;
        let comparison = &condition.comparisons()[index];
        let Some(Judged { values, outcomes }) = judged[index].first() else { return Vec::new() };
        let is_number = condition.kind_of(comparison.field) == Kind::Number;
        parallel::map_rows(outcomes.len(), |code| {
            let text = Cell::Text(&values.texts[code]);
            let number = is_number.then(|| text.number_in(self.queue.decimal).value()).flatten();
            let plain = comparison.judge(number.map_or(text, Cell::Number));
            outcomes[code].map(|outcome| outcome.agreed_with(Match::of(plain)))
        })
    }

    /// Rows outside which `logic` comes to no, ascending. `None` unless they are few.
    fn few_rows(logic: &Logic, judged: &[Vec<Judged>]) -> Option<Vec<u32>> {
        let mut rows = match logic {
            Logic::Compare(index) => match judged[*index].as_slice() {
                [only] => only.few_rows()?,
                _ => return None,
            },
            Logic::Not(_) => return None,
            Logic::All(parts) => parts.iter().find_map(|part| Search::few_rows(part, judged))?,
            Logic::Any(parts) => {
                parts.iter().map(|part| Search::few_rows(part, judged)).collect::<Option<Vec<_>>>()?.concat()
            }
        };
        rows.sort_unstable();
        rows.dedup();
        Some(rows)
    }

    /// Puts the outcomes of the comparisons together, row by row.
    fn find_in_rows(&self, judged: &[Vec<Judged>]) -> ConditionRows {
        let Bound { condition, sources, .. } = self.bound;
        let comparisons = condition.comparisons();
        let few = self.may_sort.then(|| Search::few_rows(condition.logic(), judged)).flatten();
        let mut findings = ConditionRows::default();
        let mut outcomes = vec![Match::Open; comparisons.len()];
        for place in 0..few.as_ref().map_or(self.queue.len(), Vec::len) {
            let row = few.as_ref().map_or(place, |rows| rows[place] as usize);
            for ((comparison, columns), outcome) in comparisons.iter().zip(judged).zip(&mut outcomes) {
                *outcome = match sources[comparison.field] {
                    FieldSource::Role(role) => Match::of(comparison.judge(role_cell(self.queue, role, row))),
                    _ => {
                        let values = columns.iter().filter_map(|own| own.outcomes[own.values.codes[row] as usize]);
                        values.reduce(Match::beside).unwrap_or(Match::Open)
                    }
                };
            }
            let outcome = condition.logic().judge(&outcomes);
            findings.push(row, outcome, || comparisons.iter().zip(&outcomes).all(|(test, &own)| has_value(test, own)));
        }
        findings
    }
}

/// Whether an outcome shows that the comparison had a value to read.
fn has_value(comparison: &FieldTest, outcome: Match) -> bool {
    if comparison.operator == Operator::Present { outcome == Match::Yes } else { outcome != Match::Open }
}
