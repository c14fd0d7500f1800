//! A spreadsheet's rows of sums, which are not items.

use cutline_core::queue::{Cell, WarningKind};

use crate::formats::context::ReadContext;

const TOTALS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sum"];

/// Whether a word such as "Total" may start with this byte.
#[inline]
pub(crate) fn may_start_with(byte: u8) -> bool {
    matches!(byte.to_ascii_lowercase(), b't' | b'g' | b's')
}

/// Whether a row's first cell is a word such as "Total".
#[inline]
pub(crate) fn names_totals(label: &str) -> bool {
    // Every row comes through here, and few start as these words do.
    let may_be = label.bytes().next().is_some_and(may_start_with);
    may_be && TOTALS.iter().any(|word| word.eq_ignore_ascii_case(label.strip_suffix(':').unwrap_or(label)))
}

/// Whether a row is a spreadsheet's row of sums, which would count as an item with the score or weight of all other
/// rows. Such a row is blank under the columns of text; a row that fills every cell may be an item called Total.
pub(crate) fn is_totals(mut cells: impl Iterator<Item = impl AsRef<str>>) -> bool {
    if !cells.next().is_some_and(|label| names_totals(label.as_ref().trim())) {
        return false;
    }
    let mut has_blank = false;
    for text in cells {
        let text = text.as_ref();
        if Cell::Text(text).is_absent() {
            has_blank = true;
        } else if text.bytes().any(|byte| byte.is_ascii_alphabetic()) {
            return false;
        }
    }
    has_blank
}

pub(crate) fn note_totals(name: &str, context: &ReadContext) {
    context.warn(WarningKind::TotalsRow, format!("{name}: a row of totals was left out."));
}
