//! The columns by which a warehouse's counts tell incidents apart.
//!
//! The certificate counts incidents among the real and the unlabelled items. So these columns are null for benign
//! items, which are most of a table and stay in a few rows.

use cutline_core::mapping::Words;
use cutline_core::queue::{COMMON_SHARE, COUNTED_BURSTS, GroupOrigin, Role, Truth};
use eyre::Result;

use crate::sql::SqlPlan;
use crate::sql::plan::COUNTED_GROUP;
use crate::sql::steps::case;

/// In the query's first step, 1 for an item that is plainly benign and 0 for any other.
pub(crate) const BENIGN: &str = "cutline_benign";

/// A column of the table, under the name that it has in the counts.
pub(crate) struct IncidentColumn {
    pub field: String,
    pub name: String,
    /// In a column with bursts, values that many benign items have are left out, since such values join nothing.
    has_bursts: bool,
}

/// The group, and each field that has bursts.
pub(crate) fn columns(plan: &SqlPlan) -> Vec<IncidentColumn> {
    let mut columns = Vec::new();
    if let Some(field) = plan.roles.get(&Role::Group) {
        let is_known_again = matches!(plan.group_origin, GroupOrigin::Declared | GroupOrigin::Name);
        let name = if is_known_again { field.clone() } else { COUNTED_GROUP.to_owned() };
        columns.push(IncidentColumn { field: field.clone(), name, has_bursts: false });
    }
    for field in &plan.bursts {
        let name = format!("{COUNTED_BURSTS}{field}");
        columns.push(IncidentColumn { field: field.clone(), name, has_bursts: true });
    }
    columns
}

/// The value of [`BENIGN`]. An item with an unknown label keeps its incident, which only makes more rows.
pub(crate) fn is_benign(plan: &SqlPlan) -> Result<String> {
    let mut steps = plan.steps();
    let Some(truth) = plan.read(&mut steps, Role::Truth)? else { return Ok("0".to_owned()) };
    let words = Words::new(&plan.mapping)?;
    let known = Vec::from_iter(words.truth_words().iter().filter(|(word, _)| !word.ends_with('*')));
    // The first meaning of a word is the one that counts.
    let first_meanings = known.iter().filter_map(|(word, _)| known.iter().find(|(other, _)| other == word));
    let mut benign =
        Vec::from_iter(first_meanings.filter(|(_, truth)| *truth == Truth::Benign).map(|(word, _)| &**word));
    benign.sort_unstable();
    benign.dedup();
    if benign.is_empty() {
        return Ok("0".to_owned());
    }
    let word = steps.word(&truth, &benign);
    let is_among = format!("{word} IN ({})", plan.dialect.literals(benign));
    Ok(steps.giving(&case([(is_among, "1".to_owned())], Some("0"))))
}

/// The step that follows `cutline_rows` and blanks `columns` where they join nothing. `others` are the quoted names of
/// the columns that pass through, and `items` is what a row weighs.
pub(crate) fn blanking_step(
    plan: &SqlPlan,
    columns: &[IncidentColumn],
    others: &[String],
    items: &str,
) -> Result<String> {
    let mut values = others.to_vec();
    let mut joins = String::new();
    for (column, number) in columns.iter().zip(1..) {
        let name = plan.dialect.name(&column.name)?;
        let mut joins_others = format!("{BENIGN} = 0");
        if column.has_bursts {
            joins_others += &format!(" AND cutline_common_{number} IS NULL");
            joins += &format!(
                "\n  LEFT JOIN (\n    SELECT {name} AS cutline_common_{number} FROM cutline_rows WHERE {BENIGN} = 1 GROUP BY {name}\n    \
                 HAVING sum({items}) > {COMMON_SHARE} * (SELECT sum({items}) FROM cutline_rows WHERE {BENIGN} = 1)\n  \
                 ) AS cutline_values_{number} ON cutline_common_{number} = {name}"
            );
        }
        values.push(format!("CASE WHEN {joins_others} THEN {name} END AS {name}"));
    }
    let values = textwrap::indent(&values.join(",\n"), "    ");
    Ok(format!("  SELECT\n{values}\n  FROM cutline_rows{joins}\n"))
}
