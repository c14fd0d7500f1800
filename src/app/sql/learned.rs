//! A learned model's points in SQL.

use cutline_core::queue::condition::ERROR_VALUE;
use cutline_score::learned::{Learned, Term, TermKind};
use cutline_score::values::{MISSING_MARKS, PAIR_JOINER, ReadingRules, SECOND_FORMS};
use eyre::Result;

use super::SqlPlan;
use super::dialect::double;
use super::plan::reads_text;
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
            TermKind::Text => return Err(reads_text(&term.fields)),
            TermKind::List | TermKind::Parts => list(steps, term, &fields[0], &mut points),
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
fn category(steps: &mut Steps, term: &Term, field: &Field) -> String {
    let text = &field.text;
    let arms = [
        (steps.is_absent(field), "''".to_owned()),
        (steps.dialect.matches(text, "[0-9]+[.]0"), steps.dialect.without(text, "[.]0$")),
    ];
    let lowered = lowered(steps, term, text);
    steps.define(&format!("{}_category", field.hint), case(arms, Some(&lowered)))
}

/// The text in lower case, as far as that matters to the term's values.
fn lowered(steps: &Steps, term: &Term, text: &str) -> String {
    if term.reading == ReadingRules::One {
        return steps.translated(text, ('A'..='Z').zip('a'..='z'));
    }
    let values: Vec<&str> = listed(term).map(|(value, _)| value).collect();
    let second_forms = SECOND_FORMS.into_iter().filter(|(_, first)| values.iter().any(|value| value.contains(*first)));
    steps.lowered(&steps.translated(text, second_forms), &values)
}

/// Adds the points of a term that has one value for each item: a category, a number's range, or a pair of such.
fn value(steps: &mut Steps, term: &Term, fields: &[Field], points: &mut Points) {
    let dialect = steps.dialect;
    let mut sides = Vec::new();
    for (side, field) in fields.iter().enumerate() {
        let Some(edges) = term.edges_of(side) else {
            sides.push(category(steps, term, field));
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
    } else if term.kind == TermKind::Category {
        points.doubts.push(is_new_list(steps, term, &key, &found));
    }
    points.addends.push(format!("coalesce({found}, {})", double(term.other)));
}

/// Whether a category's value is not listed, and is a list with an entry that is.
fn is_new_list(steps: &mut Steps, term: &Term, key: &str, found: &str) -> String {
    let dialect = steps.dialect;
    let entries = entries(steps, term, key);
    let is_list = format!(
        "{found} IS NULL AND {} <> {key}",
        steps.translated(key, term.kind.marks().iter().map(|&mark| (mark, ' ')))
    );
    let values = listed(term).filter(|(value, _)| !value.is_empty() && !value.contains(term.kind.marks()));
    let tests: Vec<String> = values.map(|(value, _)| dialect.contains(&entries, &format!(",{value},"))).collect();
    let runs = tests.chunks(RUN).map(|run| format!("({})", any(run.to_vec())));
    case([(is_list, any(runs.collect::<Vec<_>>()))], Some("FALSE"))
}

/// A value written as `,a,b,`, so that an entry is found only whole.
fn entries(steps: &mut Steps, term: &Term, value: &str) -> String {
    let with_commas = steps.translated(value, term.kind.marks().iter().map(|&mark| (mark, ',')));
    let entries = steps.dialect.replaced(&format!("',' || {with_commas} || ','"), " *,[ ,]*", ",");
    steps.define(&format!("{}_entries", term.name()), entries)
}

/// Adds the points of each entry of a list, or of each part of a path.
fn list(steps: &mut Steps, term: &Term, field: &Field, points: &mut Points) {
    let dialect = steps.dialect;
    let text = category(steps, term, field);
    let entries = entries(steps, term, &text);
    let listed = listed(term).collect::<Vec<_>>();
    for run in listed.chunks(RUN) {
        let mut addends = Vec::new();
        for (entry, worth) in run {
            let has_entry = dialect.contains(&entries, &format!(",{entry},"));
            addends.push(format!("CASE WHEN {has_entry} THEN {} ELSE 0 END", double(*worth)));
        }
        points.addends.push(format!("({})", addends.join("\n  + ")));
    }
    if term.required {
        points.doubts.push(is_empty_or_has_new_entry(steps, term, &entries));
    }
}

/// With each entry between commas of its own, a list has no new entry when the known ones take up all of its length.
fn is_empty_or_has_new_entry(steps: &mut Steps, term: &Term, entries: &str) -> String {
    let apart = steps.define(&format!("{}_apart", term.name()), format!("replace({entries}, ',', ',,')"));
    let mut lengths = Vec::new();
    for (entry, _) in listed(term) {
        let entry = steps.dialect.literal(&format!(",{entry},"));
        lengths.push(format!("(length({apart}) - length(replace({apart}, {entry}, '')))"));
    }
    let runs: String = lengths.chunks(RUN).map(|run| format!(" + ({})", run.join("\n  + "))).collect();
    format!("({entries} = ',' OR length({apart}) > 2{runs})")
}

/// A NUL cannot stand in a query, so a value with one counts as never seen.
fn listed(term: &Term) -> impl Iterator<Item = (&str, f64)> {
    term.values().into_iter().filter(|(value, _)| !value.contains('\0'))
}
