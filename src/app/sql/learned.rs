//! A learned model's points in SQL.

use cutline_core::queue::condition::ERROR_VALUE;
use cutline_score::learned::{Learned, Term, TermKind};
use cutline_score::values::{LIST_MARKS, MISSING_MARKS, PAIR_JOINER};
use eyre::Result;

use super::SqlPlan;
use super::dialect::double;
use super::plan::refuse_text;
use super::reading::Field;
use super::steps::{Steps, any, case};

/// A list's entries are bracketed in runs of this many, since engines limit how deep an expression may be.
const RUN: usize = 64;

/// A learned model's score, in pieces of SQL.
pub(crate) struct Points {
    /// The starting value, and then what each term adds.
    pub(crate) addends: Vec<String>,
    /// When any of these conditions holds, the model has nothing to go on.
    pub doubts: Vec<String>,
}

pub(crate) fn points(steps: &mut Steps, plan: &SqlPlan, learned: &Learned) -> Result<Points> {
    let mut points = Points { addends: vec![double(learned.start)], doubts: Vec::new() };
    if learned.terms.is_empty() {
        points.doubts.push("TRUE".to_owned());
    }
    for term in &learned.terms {
        let mut fields = Vec::new();
        for name in &term.fields {
            let column = plan.column_text(&plan.locate(name).unwrap_or(name.clone()))?;
            fields.push(steps.field(name, &[column]));
        }
        for (name, field) in term.fields.iter().zip(&fields) {
            if learned.was_never_blank(name) {
                points.doubts.push(steps.is_absent(field));
                points.doubts.push(is_lost(steps, field));
            }
        }
        match term.kind {
            TermKind::Text => refuse_text(learned)?,
            TermKind::List => list(steps, term, &fields[0], &mut points),
            TermKind::Category | TermKind::Number | TermKind::Pair => value(steps, term, &fields, &mut points),
        }
    }
    Ok(points)
}

/// Whether a field holds a spreadsheet's error or a data frame's mark for a missing value.
fn is_lost(steps: &mut Steps, field: &Field) -> String {
    let lowered = steps.lowered(&field.text, &["abcdefghijklmnopqrstuvwxyz"]);
    let pattern = format!("{ERROR_VALUE}|{}", MISSING_MARKS.join("|"));
    steps.define(&format!("{}_lost", field.hint), steps.dialect.matches(&lowered, &pattern))
}

/// A field's value as a category, as in [`cutline_score::values::category`].
fn category(steps: &mut Steps, field: &Field) -> String {
    let text = &field.text;
    let alphabets = ["ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"];
    let arms = [
        (steps.is_absent(field), "''".to_owned()),
        (steps.dialect.matches(text, "[0-9]+[.]0"), steps.dialect.without(text, "[.]0$")),
    ];
    let lowered = format!("translate({text}, {})", steps.dialect.literals(alphabets));
    steps.define(&format!("{}_category", field.hint), case(arms, Some(&lowered)))
}

/// Adds the points of a term that has one value for each item: a category, a number's range, or a pair of such.
fn value(steps: &mut Steps, term: &Term, fields: &[Field], points: &mut Points) {
    let dialect = steps.dialect;
    let mut sides = Vec::new();
    for (side, field) in fields.iter().enumerate() {
        let Some(edges) = term.edges_of(side) else {
            sides.push(category(steps, field));
            continue;
        };
        let number = steps.number(field);
        points.doubts.push(format!("({number} IS NULL AND NOT {})", steps.is_absent(field)));
        if let Some([low, high]) = term.within {
            points.doubts.push(format!("{number} NOT BETWEEN {} AND {}", double(low), double(high)));
        }
        let ends = edges
            .at
            .iter()
            .map(|edge| format!("{number} < {}", double(*edge)))
            .chain([format!("{number} IS NOT NULL")]);
        let range = case(ends.zip(edges.names.iter().map(|name| dialect.literal(name))), Some("''"));
        sides.push(steps.define(&format!("{}_range", field.hint), range));
    }
    let key = steps.define(&term.name(), sides.join(&format!(" || {} || ", dialect.literal(PAIR_JOINER))));
    let found = steps.define(&format!("{}_points", term.name()), dialect.looked_up(&key, listed(term)));
    if term.required {
        points.doubts.push(format!("({key} = '' OR {found} IS NULL)"));
    }
    points.addends.push(format!("coalesce({found}, {})", double(term.other)));
}

/// Adds the points of each entry of a list. The list is written as `,a,b,`, so that an entry is found only whole.
fn list(steps: &mut Steps, term: &Term, field: &Field, points: &mut Points) {
    let dialect = steps.dialect;
    let text = category(steps, field);
    let marks = dialect.literals([&*String::from_iter(LIST_MARKS), &",".repeat(LIST_MARKS.len())]);
    let entries =
        steps.define(&field.hint, dialect.replaced(&format!("',' || translate({text}, {marks}) || ','"), " *, *", ","));
    let mut known = Vec::new();
    let listed = listed(term).collect::<Vec<_>>();
    for run in listed.chunks(RUN) {
        let mut addends = Vec::new();
        let mut tests = Vec::new();
        for (entry, worth) in run {
            let has_entry = dialect.contains(&entries, &format!(",{entry},"));
            addends.push(format!("CASE WHEN {has_entry} THEN {} ELSE 0 END", double(*worth)));
            tests.push(has_entry);
        }
        points.addends.push(format!("({})", addends.join("\n  + ")));
        known.push(any(tests));
    }
    if term.required {
        points.doubts.push(format!("NOT ({})", any(known)));
    }
}

/// A NUL cannot stand in a query, so a value with one counts as never seen.
fn listed(term: &Term) -> impl Iterator<Item = (&str, f64)> {
    term.values().into_iter().filter(|(value, _)| !value.contains('\0'))
}
