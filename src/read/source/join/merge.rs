//! Makes one value for a field from all that the queue and the joined files say of the field. Of two values that
//! differ, neither is picked: the result is unreadable, which keeps the item open.

use bumpalo::Bump;
use cutline_core::mapping::Words;
use cutline_core::queue::{Cell, Reading, Role, Truth};

/// Merges the queue's `own` value with the `joined` values of a field that plays `role`.
pub(crate) fn merge<'a>(
    role: Option<Role>,
    words: &Words,
    own: Cell<'a>,
    joined: &[&'a str],
    arena: &'a Bump,
) -> Cell<'a> {
    // A row that has no label yet does not contradict a row that has a label.
    let values = joined.iter().map(|text| Cell::Text(text));
    let mut values = values.filter(|&cell| role != Some(Role::Truth) || !lacks_label(words, cell));
    let Some(first) = values.next() else {
        return joined.first().filter(|_| own.is_blank()).map_or(own, |text| Cell::Text(text));
    };
    let own_counts = match role {
        Some(Role::Id) => return own,
        // These roles only describe an item, so a joined value replaces the queue's.
        Some(Role::Title | Role::Time | Role::Reason | Role::Group) if first.is_unreadable() => return own,
        Some(Role::Title | Role::Time | Role::Reason | Role::Group) => false,
        // Labels are joined to correct the queue's, but no known incident is talked away.
        Some(Role::Truth) => words.truth(own) == Reading::Value(Truth::Real),
        _ => !own.is_absent(),
    };
    match values.chain(own_counts.then_some(own)).find(|&other| !mean_the_same(role, words, first, other)) {
        Some(other) if !first.is_unreadable() => {
            Cell::Text(arena.alloc_str(&format!("{}{} or {}", Cell::UNREADABLE, first.text(), other.text())))
        }
        _ => first,
    }
}

fn lacks_label(words: &Words, cell: Cell) -> bool {
    matches!(words.truth(cell), Reading::Missing | Reading::Value(Truth::Unlabelled))
}

/// Two values that cannot be read are not the same.
fn same<T: PartialEq>(a: Reading<T>, b: Reading<T>) -> bool {
    matches!(a, Reading::Value(_)) && a == b
}

/// Whether two values differ only in spelling, as `tp` and `true positive` do for a truth.
fn mean_the_same(role: Option<Role>, words: &Words, a: Cell, b: Cell) -> bool {
    a.text().eq_ignore_ascii_case(&b.text())
        || same(a.number(), b.number())
        || match role {
            Some(Role::Severity) => same(words.level(a), words.level(b)),
            Some(Role::Verdict) => same(words.verdict(a), words.verdict(b)),
            Some(Role::Truth) => same(words.truth(a), words.truth(b)),
            _ => same(a.flag(), b.flag()),
        }
}
