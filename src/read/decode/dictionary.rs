//! Reads a column that its file keeps as a dictionary once for each entry, not once for each row.

use cutline_core::queue::{Cell, Cells};
use multiversion::multiversion;

const FEW_ENTRIES: usize = 16;
const ROWS_AT_ONCE: usize = 128;

/// The value of each of `cells`. `None` unless they are coded, with few enough entries to repay the work. Also `None` when
/// `read` refuses an entry, since that entry's rows then each need a note.
#[inline(never)]
pub(crate) fn by_entry<T: Copy>(cells: &Cells, filler: T, mut read: impl FnMut(Cell) -> Option<T>) -> Option<Vec<T>> {
    let Cells::Coded { dictionary, entries } = cells else { return None };
    let (first, last) = least_and_greatest(entries)?;
    let span = (last - first) as usize + 1;
    if span > entries.len() / 2 {
        return None;
    }
    // An entry that no row has says nothing of how the column is written, so it is not read.
    let mut in_use = vec![false; span];
    for chunk in entries.chunks(ROWS_AT_ONCE) {
        for entry in chunk {
            in_use[(entry - first) as usize] = true;
        }
        // The few words of a column have all been met after a few rows.
        if span <= FEW_ENTRIES && !in_use.contains(&false) {
            break;
        }
    }
    let mut values = vec![filler; span];
    for ((value, &cell), is_used) in values.iter_mut().zip(&dictionary[first as usize..]).zip(in_use) {
        if is_used {
            *value = read(cell)?;
        }
    }
    Some(entries.iter().map(|entry| values[(entry - first) as usize]).collect())
}

/// Plain x86-64 cannot take the least of several numbers at once, so a second copy is compiled for processors that can.
#[multiversion(targets("x86_64+avx2"))]
fn least_and_greatest(entries: &[u32]) -> Option<(u32, u32)> {
    let mut least = *entries.first()?;
    let mut greatest = least;
    for &entry in entries {
        least = least.min(entry);
        greatest = greatest.max(entry);
    }
    Some((least, greatest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_entries_in_use_are_read_and_one_refusal_gives_up() {
        let words = ["", "", "", "", "", "1", "refused", "2"].map(Cell::Text);
        let cells = Cells::Coded { dictionary: &words, entries: vec![7, 5, 5, 7, 7, 5] };
        let mut asked = 0;
        let numbers = by_entry(&cells, 0.0, |cell| {
            asked += 1;
            cell.number().value()
        });
        assert_eq!(numbers, Some(vec![2.0, 1.0, 1.0, 2.0, 2.0, 1.0]));
        assert_eq!(asked, 2);
        assert_eq!(by_entry(&cells, 0.0, |cell| cell.number().value().filter(|&number| number < 2.0)), None);
    }
}
