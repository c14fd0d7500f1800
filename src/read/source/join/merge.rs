//! One value for a field from all that the queue and the joined files say of it. Neither of two that differ is picked.

use bumpalo::Bump;
use cutline_core::mapping::Words;
use cutline_core::queue::{Cell, Reading, Role, Truth};

pub(crate) fn merge<'a>(
    role: Option<Role>,
    words: &Words,
    own: Cell<'a>,
    joined: &[&'a str],
    arena: &'a Bump,
) -> Cell<'a> {
    let label = |cell: Cell| words.truth(cell);
    // A row that has no label yet does not contradict one that has.
    let speaks = |cell: &Cell| {
        role != Some(Role::Truth) || !matches!(label(*cell), Reading::Missing | Reading::Value(Truth::Unlabelled))
    };
    let mut values = joined.iter().map(|text| Cell::Text(text)).filter(speaks);
    let Some(first) = values.next() else {
        return joined.first().filter(|_| own.is_blank()).map_or(own, |text| Cell::Text(text));
    };
    let differs = |other: &Cell| !mean_the_same(role, words, first, *other);
    let own_counts = match role {
        Some(Role::Id) => return own,
        // These only describe an item, so a joined value replaces the queue's.
        Some(Role::Title | Role::Time | Role::Reason | Role::Group) if first.is_unreadable() => return own,
        Some(Role::Title | Role::Time | Role::Reason | Role::Group) => false,
        // Labels are joined to correct the queue's, but no known incident is talked away.
        Some(Role::Truth) => label(own) == Reading::Value(Truth::Real),
        _ => !own.is_absent(),
    };
    match values.chain(own_counts.then_some(own)).find(differs) {
        Some(other) if !first.is_unreadable() => {
            Cell::Text(arena.alloc_str(&format!("{}{} or {}", Cell::UNREADABLE, first.text(), other.text())))
        }
        _ => first,
    }
}

fn mean_the_same(role: Option<Role>, words: &Words, a: Cell, b: Cell) -> bool {
    fn same<T: PartialEq>(a: Reading<T>, b: Reading<T>) -> bool {
        matches!(a, Reading::Value(_)) && a == b
    }
    a.text().eq_ignore_ascii_case(&b.text())
        || same(a.number(), b.number())
        || match role {
            Some(Role::Severity) => same(words.level(a), words.level(b)),
            Some(Role::Verdict) => same(words.verdict(a), words.verdict(b)),
            Some(Role::Truth) => same(words.truth(a), words.truth(b)),
            _ => same(a.flag(), b.flag()),
        }
}
