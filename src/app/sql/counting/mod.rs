//! The query that reduces a table to weighted rows. It groups by values as they are written and keeps the
//! columns' names, so cutline reads the rows with the table's own policy.

mod incidents;

use cutline_core::policy::Cut;
use cutline_core::queue::{DecimalMark, Role, same_name};
use cutline_score as score;
use eyre::{Result, ensure};

use self::incidents::{BENIGN, IncidentColumn};
use super::dialect::double;
use super::plan::COUNT_COLUMN;
use super::reading::has_percent_sign;
use super::steps::case;
use super::{Dialect, SqlPlan, comment, day};

/// What the user asks of the counting query.
pub struct Counting {
    pub table: String,
    /// More columns to keep, for slices.
    pub by: Vec<String>,
    /// Rounds the number that the bar cuts, so that fewer rows differ.
    pub decimals: Option<u8>,
    /// The options that must be given again when the rows are opened.
    pub options: Vec<String>,
}

impl Counting {
    /// The query, under a comment that says how to save its rows and open them.
    pub fn query(&self, plan: &SqlPlan) -> Result<String> {
        let dialect = plan.dialect;
        let table = dialect.table(&self.table)?;
        let fields = self.kept_fields(plan)?;
        ensure!(!fields.is_empty(), "there is no column to count by; name one with --map ROLE=COLUMN");
        let mut weight_name = COUNT_COLUMN.to_owned();
        while is_among(&fields, &weight_name) {
            weight_name.push('_');
        }
        let mut names = fields.iter().map(|field| dialect.name(field)).collect::<Result<Vec<_>>>()?;
        let values =
            fields.iter().zip(&names).map(|(field, name)| Ok(format!("{} AS {name}", self.value(plan, field)?)));
        let mut values = values.collect::<Result<Vec<_>>>()?;
        let mut steps = plan.steps();
        let items = dialect.name(&weight_name)?;
        let weight = plan.weight(&mut steps)?;
        if let Some(weight) = &weight {
            values.push(format!("{} AS {items}", steps.giving(weight)));
        }
        let mut of_incidents = incidents::columns(plan);
        of_incidents.retain(|column| !is_among(&fields, &column.name));
        let mut counted_rows = "cutline_rows";
        let mut second_step = String::new();
        if !of_incidents.is_empty() {
            let others = Vec::from_iter(names.iter().chain(weight.as_ref().map(|_| &items)).cloned());
            let row_items = if weight.is_some() { format!("coalesce({items}, 1)") } else { "1".to_owned() };
            let blanking = incidents::blanking_step(plan, &of_incidents, &others, &row_items)?;
            counted_rows = "cutline_incidents";
            second_step = format!(", {counted_rows} AS (\n{blanking})");
            values.push(format!("{} AS {BENIGN}", incidents::is_benign(plan)?));
        }
        for IncidentColumn { field, name, .. } in &of_incidents {
            let name = dialect.name(name)?;
            values.push(format!("{} AS {name}", plan.column_text(field)?));
            names.push(name);
        }
        let counts = counts(counted_rows, &names.join(", "), &items, weight.is_some());
        let values = textwrap::indent(&values.join(",\n"), "    ");
        let mut instructions = self.instructions(plan, &table, &fields, &weight_name);
        instructions[0] += plan.needs_latest_rows();
        let header = comment(&instructions);
        Ok(format!("{header}WITH cutline_rows AS (\n  SELECT\n{values}\n  FROM {table}\n){second_step}\n{counts}\n"))
    }

    fn kept_fields(&self, plan: &SqlPlan) -> Result<Vec<String>> {
        let roles = [Role::Time, Role::Severity, Role::Verdict, Role::Confidence, Role::Score, Role::Truth];
        // Of the confidence and the score, only the number that the bar cuts is kept.
        let roles = roles
            .into_iter()
            .filter(|&role| !matches!(role, Role::Confidence | Role::Score) || plan.number_role() == Some(role));
        let of_roles = roles.filter_map(|role| plan.roles.get(&role).cloned());
        let mut fields: Vec<String> = Vec::new();
        for field in of_roles.chain(plan.input_fields()?).chain(self.by.iter().cloned()) {
            if !is_among(&fields, &field) {
                fields.push(field);
            }
        }
        Ok(fields)
    }

    /// What the query groups by for one field: its day, its rounded number, or its text.
    fn value(&self, plan: &SqlPlan, field: &str) -> Result<String> {
        let has_other_use =
            plan.roles.values().chain(&plan.input_fields()?).filter(|other| same_name(other, field)).count() > 1;
        let cut_field = plan.number_role().filter(|role| *role == Role::Confidence || plan.card.is_none());
        ensure!(
            self.decimals.is_none() || cut_field.is_some(),
            "--decimals rounds the column that the bar cuts, and there is none here; leave it out"
        );
        match self.decimals.filter(|_| cut_field.is_some_and(|role| plays(plan, field, role))) {
            Some(decimals) => {
                ensure!(!has_other_use, "--decimals would round '{field}', which has another use too; leave it out");
                rounded(plan, field, decimals)
            }
            None if plays(plan, field, Role::Time) && !has_other_use => day::day(plan, field),
            None => plan.column_text(field),
        }
    }

    /// The options with which cutline reads the counted rows as it would read the table.
    fn options_to_open(&self, plan: &SqlPlan, fields: &[String], weight_name: &str) -> Vec<String> {
        let mut options = self.options.clone();
        if plan.columns.is_some() {
            // The few columns that are left may not show what the sample's shape showed, so that is spelt out.
            for (role, field) in plan.roles.iter() {
                if is_among(fields, field) && *role != Role::Group {
                    options.extend(["--map".to_owned(), format!("{role}={field}")]);
                }
            }
            let built_in = plan.card.iter().map(|card| &card.name).find(|name| score::built_in(name).is_some());
            for (flag, name) in [("--model", built_in), ("--preset", plan.mapping.preset.as_ref())] {
                let is_given = self.options.iter().any(|own| own.starts_with(flag) || own.starts_with("--policy"));
                if let Some(name) = name
                    && !is_given
                {
                    options.extend([flag.to_owned(), name.clone()]);
                }
            }
        }
        // A role whose column is not kept must be taken away, or cutline would miss the column.
        for (role, field) in plan.roles.iter() {
            if !matches!(role, Role::Weight | Role::Group | Role::Rule) && !is_among(fields, field) {
                options.extend(["--map".to_owned(), format!("{role}=")]);
            }
        }
        options.extend(["--map".to_owned(), format!("weight={weight_name}")]);
        options
    }

    /// The paragraphs of the query's comment.
    fn instructions(&self, plan: &SqlPlan, table: &str, fields: &[String], weight_name: &str) -> Vec<String> {
        let options = self.options_to_open(plan, fields, weight_name);
        let options: Vec<String> = options.iter().map(|option| shell_word(option)).collect();
        let save = match plan.dialect {
            Dialect::Duckdb => "  COPY (<this query>) TO 'counts.csv'",
            Dialect::Spark => "  spark.sql(query).write.parquet(\"counts\")",
            Dialect::Postgres => "  psql --csv -f query.sql > counts.csv",
        };
        let saved = if plan.dialect == Dialect::Spark { "counts/*.parquet" } else { "counts.csv" };
        let mut lacks =
            vec!["single items to list, review or apply a policy to", "slices by a column that --by did not keep"];
        if !plan.roles.contains_key(&Role::Group) && plan.bursts.is_empty() {
            lacks.push(
                "a count of incidents, since no column is known to tell them apart (name one with --map group=COLUMN)",
            );
        }
        if plan.columns.is_none() {
            lacks.push("an allowance for bursts, which only --sample can show");
        }
        let size = match (self.decimals, &plan.card) {
            (Some(decimals), _) => {
                format!("They are exact for bars of up to {decimals} decimals in the column's own units.")
            }
            (None, Some(_)) => "Every input of the model is kept, so the rows may be many.".to_owned(),
            (None, None) => "If the rows are still too many, --decimals 3 makes them fewer.".to_owned(),
        };
        let zone = plan.zone.iana_name().unwrap_or_default();
        vec![
            format!("Counts {table} into weighted rows for cutline. Save them:"),
            save.to_owned(),
            "Then open them with eval, tune, report or the dashboard:".to_owned(),
            format!("  cutline eval {saved} {}", options.join(" ")),
            format!("They give the table's matrix, sweep and figures per day in {zone}, at any bar and floor. {size}"),
            format!("They cannot give: {}; days in another zone.", lacks.join("; ")),
        ]
    }
}

fn is_among(fields: &[String], name: &str) -> bool {
    fields.iter().any(|field| same_name(field, name))
}

fn plays(plan: &SqlPlan, field: &str, role: Role) -> bool {
    plan.roles.get(&role).is_some_and(|own| own == field)
}

/// The last step, which counts `rows` by the columns `names` into the column `items`.
fn counts(rows: &str, names: &str, items: &str, has_weights: bool) -> String {
    if !has_weights {
        return format!("SELECT {names}, count(*) AS {items}\nFROM {rows}\nGROUP BY {names}");
    }
    // A row whose weight is unreadable stays a row, which cutline counts once and escalates.
    format!(
        "SELECT {names}, CAST(sum({items}) AS BIGINT) AS {items}\nFROM {rows}\nWHERE {items} IS NOT NULL\n\
         GROUP BY {names}\nUNION ALL\nSELECT {names}, {items}\nFROM {rows}\nWHERE {items} IS NULL"
    )
}

/// Rounds so that an item clears a bar with these decimals exactly when it did before.
fn rounded(plan: &SqlPlan, field: &str, decimals: u8) -> Result<String> {
    ensure!(
        plan.mapping.decimal != Some(DecimalMark::Comma),
        "--decimals writes decimal points, and '{field}' has decimal commas; cast it to a number in a view"
    );
    let mut steps = plan.steps();
    let written = plan.column_text(field)?;
    let field = steps.field("cut", std::slice::from_ref(&written));
    let number = steps.number(&field);
    let units = format!("1e{decimals}");
    // A confidence just out of range must stay so, and a percent sign changes the units.
    let range = match (plan.cut, plan.mapping.scale) {
        (Cut::Confidence, scale) => format!("0 AND {}", scale.unwrap_or(1)),
        _ => format!("-1e{0} AND 1e{0}", 15 - decimals),
    };
    let is_plain = format!("{number} BETWEEN {range} AND NOT {}", has_percent_sign(&field.text));
    let nearest = steps.define("nearest", case([(is_plain, plan.dialect.round(&format!("{number} * {units}")))], None));
    // A score closes under the bar and a confidence from it up, so for both it is the lower neighbour that decides alike.
    let (passed, step) = if plan.cut == Cut::InvertedScore { ("<", double(1.0)) } else { (">", double(-1.0)) };
    let digits = format!("{nearest} + CASE WHEN {nearest} / {units} {passed} {number} THEN {step} ELSE 0 END");
    Ok(steps.giving(&format!("coalesce({}, {written})", plan.dialect.to_text(&format!("({digits}) / {units}")))))
}

/// Quotes text for a shell, where that is needed.
fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_=./,%:@+".contains(c));
    if is_plain {
        return text.to_owned();
    }
    // A comment may not hold `${`, so the quotes close and open again between the two.
    format!("'{}'", text.replace('\'', r"'\''").replace("${", "$''{"))
}
