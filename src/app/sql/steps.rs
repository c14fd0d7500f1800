//! Named values inside one expression, so that each is written and computed once.

use cutline_core::queue::DecimalMark;

use super::Dialect;

/// Each step's values may use those of earlier steps. The steps are `_step1`, `_step2`…, since a column of the same
/// name would hide them.
pub(crate) struct Steps {
    pub dialect: Dialect,
    /// How the table writes its numbers, when that is known.
    pub decimal: Option<DecimalMark>,
    steps: Vec<Vec<Named>>,
}

/// A value of one step, as SQL, and the name by which later steps refer to it.
struct Named {
    name: String,
    value: String,
}

impl Steps {
    pub(crate) fn new(dialect: Dialect, decimal: Option<DecimalMark>) -> Steps {
        Steps { dialect, decimal, steps: Vec::new() }
    }

    /// Names a value in the earliest step that can hold it, and returns how to refer to it.
    pub(crate) fn define(&mut self, hint: &str, value: String) -> String {
        let depth = (0..self.steps.len())
            .rfind(|step| value.contains(&format!("_step{}.", step + 1)))
            .map_or(0, |step| step + 1);
        if depth == self.steps.len() {
            self.steps.push(Vec::new());
        }
        let step = &mut self.steps[depth];
        let place = step.iter().position(|named| named.value == value).unwrap_or_else(|| {
            let stem: String = hint.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
            // A letter and a number make it a legal name that is no keyword and no other value's.
            let letter = if stem.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "v" };
            step.push(Named { name: format!("{letter}{stem}_{}", step.len() + 1), value });
            step.len() - 1
        });
        format!("_step{}.{}", depth + 1, step[place].name)
    }

    /// One expression that gives `result`.
    pub(crate) fn giving(&self, result: &str) -> String {
        if self.steps.is_empty() {
            return result.to_owned();
        }
        let steps: Vec<String> =
            self.steps.iter().zip(1..).map(|(values, number)| self.opening(number, values)).collect();
        let result = textwrap::indent(result, "  ");
        match self.dialect {
            Dialect::Duckdb => format!("{}\n{result}\n{}", steps.join(" "), ")[1]".repeat(steps.len())),
            Dialect::Spark => format!("{}\n{result}\n{}", steps.join(" "), ")[0]".repeat(steps.len())),
            Dialect::Postgres => format!("(SELECT\n{result}\nFROM {})", steps.join(", ")),
        }
    }

    /// The SQL that binds one step's values. DuckDB and Spark bind them with a lambda, which the caller closes.
    fn opening(&self, number: usize, values: &[Named]) -> String {
        let values = values.iter().map(|Named { name, value }| match self.dialect {
            Dialect::Duckdb => format!("{name} := {value}"),
            Dialect::Spark => format!("'{name}', {value}"),
            Dialect::Postgres => format!("{value} AS {name}"),
        });
        let values = textwrap::indent(&values.collect::<Vec<_>>().join(",\n"), "  ");
        match self.dialect {
            Dialect::Duckdb => format!("list_transform([struct_pack(\n{values}\n)], lambda _step{number}:"),
            Dialect::Spark => format!("transform(array(named_struct(\n{values}\n)), _step{number} ->"),
            // OFFSET 0 stops the planner from copying a value into every place that uses it.
            Dialect::Postgres => format!("LATERAL (SELECT\n{values}\nOFFSET 0) AS _step{number}"),
        }
    }
}

/// The value of the first arm whose condition is true. Null when there is none and no `otherwise`.
pub(crate) fn case(arms: impl IntoIterator<Item = (String, String)>, otherwise: Option<&str>) -> String {
    let arms: String = arms.into_iter().map(|(when, then)| format!("  WHEN {when} THEN {then}\n")).collect();
    match otherwise {
        _ if arms.is_empty() => otherwise.unwrap_or("NULL").to_owned(),
        Some(otherwise) => format!("CASE\n{arms}  ELSE {otherwise}\nEND"),
        None => format!("CASE\n{arms}END"),
    }
}

pub(crate) fn any(conditions: impl IntoIterator<Item = String>) -> String {
    joined(conditions, " OR ", "FALSE")
}

pub(crate) fn all(conditions: impl IntoIterator<Item = String>) -> String {
    joined(conditions, " AND ", "TRUE")
}

fn joined(conditions: impl IntoIterator<Item = String>, joiner: &str, of_none: &str) -> String {
    match conditions.into_iter().collect::<Vec<_>>().as_slice() {
        [] => of_none.to_owned(),
        [only] => only.clone(),
        several => format!("({})", several.join(joiner)),
    }
}
