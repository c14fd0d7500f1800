//! What the engines spell differently. Every name and value reaches the SQL through here.

use eyre::{Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    Duckdb,
    #[value(alias = "databricks")]
    Spark,
    #[value(alias = "postgresql")]
    Postgres,
}

impl Dialect {
    /// A column's or a table's name, quoted.
    pub fn name(self, name: &str) -> Result<String> {
        ensure!(
            !name.is_empty() && !name.contains(char::is_control),
            "{name:?} cannot be a name in SQL, since it is empty or holds a control character; rename it in a view"
        );
        if self != Dialect::Spark {
            return Ok(format!("\"{}\"", name.replace('"', "\"\"")));
        }
        ensure!(!name.contains("${"), "Spark would expand the ${{…}} in the name '{name}'; rename it in a view");
        Ok(format!("`{}`", name.replace('`', "``")))
    }

    /// Dots separate catalog, schema and table. A part that holds a dot stands in double quotes or backticks.
    pub fn table(self, table: &str) -> Result<String> {
        let mut parts = Vec::new();
        let mut part = String::new();
        let mut open = None;
        let mut chars = table.chars().peekable();
        while let Some(c) = chars.next() {
            match open {
                Some(quote) if c == quote && chars.next_if_eq(&quote).is_none() => open = None,
                None if part.is_empty() && matches!(c, '"' | '`') => open = Some(c),
                None if c == '.' => parts.push(self.name(&std::mem::take(&mut part))?),
                _ => part.push(c),
            }
        }
        ensure!(open.is_none(), "the table name {table} opens a quote and does not close it");
        parts.push(self.name(&part)?);
        Ok(parts.join("."))
    }

    /// A column of any type as text. With `nested`, dots lead into a struct, or in PostgreSQL into JSON.
    pub(crate) fn column_text(self, field: &str, nested: bool) -> Result<String> {
        match field.split_once('.').filter(|_| nested && self == Dialect::Postgres) {
            Some((column, path)) => {
                let keys = self.literals(path.split('.'));
                Ok(format!("jsonb_extract_path_text(to_jsonb({}), {keys})", self.name(column)?))
            }
            None => Ok(self.to_text(&self.column(field, nested)?)),
        }
    }

    pub fn column(self, field: &str, nested: bool) -> Result<String> {
        let parts = field.split(|c| nested && c == '.').map(|part| self.name(part));
        Ok(parts.collect::<Result<Vec<_>>>()?.join("."))
    }

    pub(crate) fn to_text(self, value: &str) -> String {
        format!("CAST({value} AS {})", if self == Dialect::Spark { "STRING" } else { "TEXT" })
    }

    /// Text as a quoted value.
    pub(crate) fn literal(self, text: &str) -> String {
        let body: String = text.chars().map(|c| self.escaped(c)).collect();
        // Spark would expand `${…}` before it parses the query.
        let body = if self == Dialect::Spark { body.replace("${", r"$\u007B") } else { body };
        // With the E, a backslash means the same whatever `standard_conforming_strings` is.
        format!("{}'{body}'", if self == Dialect::Postgres && body.contains('\\') { "E" } else { "" })
    }

    /// One character inside a quoted value.
    fn escaped(self, c: char) -> String {
        let is_unseen = c.is_control() || c.is_whitespace() && c != ' ';
        match (self, c) {
            (Dialect::Duckdb | Dialect::Postgres, '\'') => "''".to_owned(),
            (Dialect::Duckdb, c) if is_unseen => format!("' || chr({}) || '", u32::from(c)),
            (Dialect::Duckdb, c) => c.to_string(),
            (_, '\'' | '\\') => format!("\\{c}"),
            (_, c) if is_unseen => format!("\\u{:04X}", u32::from(c)),
            (_, c) => c.to_string(),
        }
    }

    pub(crate) fn literals<'a>(self, texts: impl IntoIterator<Item = &'a str>) -> String {
        texts.into_iter().map(|text| self.literal(text)).collect::<Vec<_>>().join(", ")
    }

    /// Unicode's white space, as the inside of a pattern's brackets.
    pub(crate) fn spaces(self) -> &'static str {
        match self {
            Dialect::Postgres => r"\t-\r \u0085\u00A0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000",
            Dialect::Duckdb | Dialect::Spark => r"\t-\r\x85\pZ",
        }
    }

    /// Whether all of `text` fits the pattern.
    pub fn matches(self, text: &str, pattern: &str) -> String {
        match self {
            Dialect::Duckdb => format!("regexp_full_match({text}, {})", self.literal(pattern)),
            Dialect::Spark => format!("{text} RLIKE {}", self.literal(&format!(r"^({pattern})\z"))),
            Dialect::Postgres => format!("{text} ~ {}", self.literal(&format!("^({pattern})$"))),
        }
    }

    /// Whether some part of `text` fits the pattern.
    pub fn finds(self, text: &str, pattern: &str) -> String {
        let pattern = self.literal(pattern);
        match self {
            Dialect::Duckdb => format!("regexp_matches({text}, {pattern})"),
            Dialect::Spark => format!("({text} RLIKE {pattern})"),
            Dialect::Postgres => format!("({text} ~ {pattern})"),
        }
    }

    /// One character in a pattern, by its number.
    pub(crate) fn code_point(self, letter: char) -> String {
        match (self, u32::from(letter)) {
            (Dialect::Postgres, number @ ..=0xFFFF) => format!(r"\u{number:04X}"),
            (Dialect::Postgres, number) => format!(r"\U{number:08X}"),
            (Dialect::Duckdb | Dialect::Spark, number) => format!(r"\x{{{number:X}}}"),
        }
    }

    /// The whole number at a place, counted from one, in text that is known to be digits and dots. Null past its end.
    pub(crate) fn integer_part(self, text: &str, place: usize) -> String {
        let cast = if self == Dialect::Postgres { "CAST" } else { "TRY_CAST" };
        format!("{cast}(nullif(split_part({text}, '.', {place}), '') AS BIGINT)")
    }

    pub(crate) fn without(self, text: &str, pattern: &str) -> String {
        self.replaced(text, pattern, "")
    }

    pub fn replaced(self, text: &str, pattern: &str, by: &str) -> String {
        let everywhere = if self == Dialect::Spark { "" } else { ", 'g'" };
        format!("regexp_replace({text}, {}{everywhere})", self.literals([pattern, by]))
    }

    /// The number that `table` lists for `key`, or null. Spark cannot compile a CASE with thousands of arms.
    pub(crate) fn looked_up<'a>(self, key: &str, table: impl Iterator<Item = (&'a str, f64)>) -> String {
        let table: Vec<(&str, f64)> = table.collect();
        let keys = self.literals(table.iter().map(|(key, _)| *key));
        let numbers = table.iter().map(|(_, number)| double(*number)).collect::<Vec<_>>().join(", ");
        match self {
            _ if table.is_empty() => "nullif(0e0, 0e0)".to_owned(),
            Dialect::Duckdb => format!("list_extract([{}],\n  list_position([{}], {key}))", numbers, keys),
            Dialect::Spark => {
                format!("try_element_at(map_from_arrays(array({}),\n  array({})), {key})", keys, numbers)
            }
            Dialect::Postgres => {
                let object = serde_json::Value::from_iter(table.iter().copied());
                format!("CAST(CAST({} AS JSONB) ->> {key} AS FLOAT8)", self.literal(&object.to_string()))
            }
        }
    }

    pub fn contains(self, text: &str, part: &str) -> String {
        format!("position({} IN {text}) > 0", self.literal(part))
    }

    /// Text that is known to be a decimal number, as a double. Null when it is too large for one.
    pub(crate) fn to_double(self, text: &str) -> String {
        let most = double(f64::MAX);
        match self {
            // PostgreSQL raises an error where the others overflow or underflow.
            Dialect::Postgres => format!(
                "CASE WHEN abs(CAST({text} AS NUMERIC)) < 1e-300 THEN 0 \
                 WHEN abs(CAST({text} AS NUMERIC)) <= {most} THEN CAST({text} AS FLOAT8) END"
            ),
            Dialect::Duckdb | Dialect::Spark => {
                format!("CASE WHEN abs(TRY_CAST({text} AS DOUBLE)) <= {most} THEN TRY_CAST({text} AS DOUBLE) END")
            }
        }
    }

    /// The nearest whole number, still a double. The engines break ties in different ways.
    pub fn round(self, number: &str) -> String {
        format!("{}({number})", if self == Dialect::Spark { "rint" } else { "round" })
    }
}

/// A literal with every digit. The exponent makes it a double, where `0.85` would be a decimal.
pub(crate) fn double(number: f64) -> String {
    let plain = number == 0.0 || (1e-4..1e6).contains(&number.abs());
    let digits = if plain { format!("{number}e0") } else { format!("{number:e}") };
    if number.is_sign_negative() { format!("({digits})") } else { digits }
}
