//! Ids that only rise, or only fall, from row to row. Such ids cannot repeat, so they need no fingerprints, which would be
//! a third of a large queue's memory.

use std::borrow::Cow;
use std::cmp::Ordering;

use cutline_core::queue::Cell;
use cutline_core::queue::identity::{canonical, is_plainly_canonical};

/// The ids of some rows, each of which is greater than the id before it, or each less. Rows without an id are passed over.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RunningIds {
    first: String,
    last: String,
}

impl RunningIds {
    /// `None` when the ids do not run one way, or there are none.
    pub(crate) fn of(cells: &[Cell]) -> Option<RunningIds> {
        let first = cells.iter().position(|&cell| spelling(cell).is_some())?;
        let cells = &cells[first..];
        let last = match cells[0] {
            Cell::Text(_) => last_of_run(cells, text_key),
            Cell::Number(_) => last_of_run(cells, number_key),
        }?;
        Some(RunningIds { first: spelling(cells[0])?.into_owned(), last: spelling(cells[last])?.into_owned() })
    }

    /// These ids and then the `later` ones, if all run one way.
    pub(crate) fn then(self, later: RunningIds) -> Option<RunningIds> {
        let step = by_length(&self.last, &later.first);
        let goes_on = [&self, &later].iter().all(|run| by_length(&run.first, &run.last) != step.reverse());
        (step.is_ne() && goes_on).then_some(RunningIds { first: self.first, last: later.last })
    }
}

/// The place of the last id among `cells`, which start with one. `None` unless the ids run one way. Where two ids have a
/// `key`, their keys compare as the ids do.
fn last_of_run(cells: &[Cell], key: impl Fn(&Cell) -> Option<u128>) -> Option<usize> {
    let mut last = 0;
    let mut direction = None;
    let mut place = 1;
    while let Some(cell) = cells.get(place) {
        if let Some(order) = compare(&cells[last], cell) {
            if order.is_eq() || *direction.get_or_insert(order) != order {
                return None;
            }
            place += followers(&cells[place..], order, &key);
            last = place;
        }
        place += 1;
    }
    Some(last)
}

/// How many ids after the first of `cells` show by their keys alone that they go on in `order`.
#[inline(never)]
fn followers(cells: &[Cell], order: Ordering, key: impl Fn(&Cell) -> Option<u128>) -> usize {
    let Some(mut last) = key(&cells[0]) else { return 0 };
    let later = cells[1..].iter().map_while(key);
    if order.is_lt() {
        later.take_while(|&own| std::mem::replace(&mut last, own) < own).count()
    } else {
        later.take_while(|&own| std::mem::replace(&mut last, own) > own).count()
    }
}

/// The length and the bytes of a short id that is plainly canonical.
#[inline(always)]
fn text_key(cell: &Cell) -> Option<u128> {
    let Cell::Text(id) = *cell else { return None };
    let bytes = id.as_bytes();
    let (head, tail) = match bytes.len() {
        ..8 => (u32::from_be_bytes(*bytes.first_chunk()?).into(), u32::from_be_bytes(*bytes.last_chunk()?).into()),
        8..16 => (u64::from_be_bytes(*bytes.first_chunk()?) >> 8, u64::from_be_bytes(*bytes.last_chunk()?)),
        _ => return None,
    };
    is_plainly_canonical(id).then(|| u128::from((bytes.len() as u64) << 56 | head) << 64 | u128::from(tail))
}

/// A number that is written as digits alone, so that its text sorts as the number does.
#[inline(always)]
fn number_key(cell: &Cell) -> Option<u128> {
    let Cell::Number(number) = *cell else { return None };
    ((1.0..1e15).contains(&number) && number as i64 as f64 == number).then_some(number as i64 as u128)
}

/// [`by_length`] of two ids in their canonical spellings. `None` when a cell names no id.
#[inline(never)]
fn compare(one: &Cell, other: &Cell) -> Option<Ordering> {
    match (*one, *other) {
        (Cell::Text(one), Cell::Text(other)) if is_plainly_canonical(one) && is_plainly_canonical(other) => {
            Some(by_length(one, other))
        }
        (one, other) => Some(by_length(&spelling(one)?, &spelling(other)?)),
    }
}

fn spelling(cell: Cell<'_>) -> Option<Cow<'_, str>> {
    match cell.inner_text() {
        Cow::Borrowed(text) => canonical(text).map(Cow::Borrowed),
        Cow::Owned(text) => canonical(&text).map(|id| Cow::Owned(id.to_owned())),
    }
}

/// The shorter id comes first, so that A-9 is less than A-10.
fn by_length(one: &str, other: &str) -> Ordering {
    (one.len(), one).cmp(&(other.len(), other))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use cutline_core::queue::identity::fingerprint;
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    fn run(ids: &[&str]) -> Option<RunningIds> {
        RunningIds::of(&Vec::from_iter(ids.iter().map(|id| Cell::Text(id))))
    }

    #[test]
    fn numbered_ids_run_either_way_and_past_blanks() {
        assert!(run(&["", "A-9", "A-10", "N/A", "ALERT-0099", "ALERT-0100"]).is_some());
        assert!(run(&["100", "99.0", " 98"]).is_some());
        assert!(run(&["1", "2"]).unwrap().then(run(&["3"]).unwrap()).is_some());
        assert_eq!(run(&["1", "3"]).unwrap().then(run(&["2", "4"]).unwrap()), None);
    }

    proptest! {
        #![proptest_config(seeded(5000))]

        #[test]
        fn keys_compare_as_their_ids_do(one in "[ab]a{3,13}[ab]a?", other in "[ab]a{3,13}[ab]a?") {
            if let Some((own, others)) = text_key(&Cell::Text(&one)).zip(text_key(&Cell::Text(&other))) {
                prop_assert_eq!(own.cmp(&others), by_length(&one, &other));
            }
        }

        #[test]
        fn ids_that_run_never_repeat(
            texts in prop::collection::vec(r#"(|0|-|1000|1000000|ALERT-00000000|ALERT-0000000000)[12]?(|\.0|\.5| )|\["10001"\]"#, 2..5),
            as_numbers: [bool; 4],
            cut in 1..4_usize,
        ) {
            let cells = texts.iter().zip(as_numbers).map(|(text, as_number)| match text.parse() {
                Ok(number) if as_number => Cell::Number(number),
                _ => Cell::Text(text),
            });
            let cells: Vec<Cell> = cells.collect();
            let (earlier, later) = cells.split_at(cut.min(cells.len() - 1));
            let joined = RunningIds::of(earlier).zip(RunningIds::of(later)).and_then(|(one, other)| one.then(other));
            if joined.is_some() || RunningIds::of(&cells).is_some() {
                let mut met = HashSet::new();
                prop_assert!(cells.iter().filter_map(|&cell| fingerprint(cell)).all(|id| met.insert(id)));
            }
        }
    }
}
