//! What it means for the figures that rows of a queue repeat.

use cutline_core::queue::repeats::{Repeated, Repetition};
use cutline_core::queue::{GroupOrigin, Queue, Role, Warning, WarningKind, count};

/// The warning about one of the things that [`Queue::find_repeats`] has found in `queue`.
pub(crate) fn warning(queue: &Queue, repetition: &Repetition) -> Warning {
    match repetition.of {
        Repeated::Item => same_items(repetition),
        Repeated::Id => reused_ids(queue, repetition),
        Repeated::Text => same_texts(queue, repetition),
    }
}

fn same_items(repetition: &Repetition) -> Warning {
    let found = rows_repeat(repetition, "an earlier item");
    let effect = "The matrix counts every row, and the certificate each item once.";
    WarningKind::RepeatedItems.says(format!("{found}; do the exports overlap? {effect}"))
}

fn reused_ids(queue: &Queue, repetition: &Repetition) -> Warning {
    let field = queue.roles.get(&Role::Id).cloned().unwrap_or_default();
    let found = rows_repeat(repetition, &format!("an earlier id in '{field}' with another time or title"));
    let effect = match queue.group.as_ref().map(|_| queue.group_origin) {
        None => format!("Each counts as an item; if they belong to one incident, use --map group={field}."),
        Some(GroupOrigin::RepeatedIds) => {
            "Each is an item, and those with one id count as one incident; --map group=FIELD names another.".into()
        }
        Some(_) => "Each counts as an item.".into(),
    };
    WarningKind::RepeatedIds.says(format!("{found}. {effect}"))
}

fn same_texts(queue: &Queue, repetition: &Repetition) -> Warning {
    let what = if queue.holds_papers() { "an earlier paper's DOI or title" } else { "an earlier item's text" };
    let found = rows_repeat(repetition, what);
    let effect = "The matrix counts every row, and the certificate and the stopping rule count each item once.";
    WarningKind::RepeatedItems.says(format!("{found}. {effect}"))
}

/// Such as `2 rows repeat an earlier item, such as 'a1' at alerts.csv line 9, …`.
fn rows_repeat(repetition: &Repetition, what: &str) -> String {
    let examples: Vec<String> = repetition.examples.iter().map(|(id, place)| format!("'{id}' at {place}")).collect();
    let verb = if repetition.rows == 1 { "row repeats" } else { "rows repeat" };
    format!("{} {verb} {what}, such as {}", count(repetition.rows), examples.join(", "))
}
