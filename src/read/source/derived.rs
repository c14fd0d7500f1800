//! Fields that are taken out of another field's text: by a path into the JSON that the text holds, or by a regular
//! expression.

use std::sync::{Arc, PoisonError, RwLock};

use bumpalo::Bump;
use cutline_core::mapping::Mapping;
use cutline_core::queue::{Cell, Record, Table, same_name, text_in_json};
use eyre::{Result, ensure, eyre};
use regex::Regex;
use serde_json::Value;

use crate::formats::Block;

/// Both kinds of derived fields of one source.
#[derive(Clone, Default)]
pub(crate) struct DerivedFields {
    /// The fields that hold JSON in the first records.
    pub(crate) holding_json: Vec<String>,
    pub rules: Vec<Rule>,
}

/// Derives the field `name` from the field `from` by a regular expression.
#[derive(Clone)]
pub(crate) struct Rule {
    pub name: String,
    pub from: String,
    pattern: Regex,
}

impl Rule {
    pub(crate) fn all(mapping: &Mapping) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        for (name, derivation) in &mapping.derive {
            let mut others = mapping.derive.iter().filter(|(other, _)| *other != name);
            if let Some((origin, first)) = others.find(|(other, _)| same_name(other, &derivation.from)) {
                ensure!(
                    same_name(origin, &first.from),
                    "'{name}' is derived from '{origin}', which is derived too; take it straight from '{}'",
                    first.from
                );
            }
            let pattern =
                Regex::new(&derivation.pattern).map_err(|error| eyre!("the pattern for '{name}': {error}"))?;
            rules.push(Rule { name: name.clone(), from: derivation.from.clone(), pattern });
        }
        Ok(rules)
    }

    /// The derived field's name and value in `record`.
    fn field_of(&self, record: &Record) -> (String, Value) {
        let text = record.text(&self.from).unwrap_or_default();
        (self.name.clone(), self.part(&text).into())
    }

    /// The first group that matched, or the whole match of a pattern without groups. Empty when the pattern does not
    /// match.
    fn part<'t>(&self, text: &'t str) -> &'t str {
        let Some(groups) = self.pattern.captures(text) else { return "" };
        let first = groups.iter().skip(usize::from(groups.len() > 1)).flatten().next();
        first.map_or("", |part| part.as_str())
    }
}

impl DerivedFields {
    fn rule(&self, field: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| same_name(&rule.name, field))
    }

    /// Splits `field` into the field that holds JSON, and the path into that JSON.
    fn holder<'f>(&self, field: &'f str) -> Option<(&'f str, &'f str)> {
        let mut splits = field.match_indices('.').map(|(dot, _)| (&field[..dot], &field[dot + 1..]));
        splits.find(|(outer, _)| self.holding_json.iter().any(|holder| same_name(holder, outer)))
    }

    /// The field that a rule derives `field` from, else `field` itself.
    fn source<'f>(&'f self, field: &'f str) -> &'f str {
        self.rule(field).map_or(field, |rule| &rule.from)
    }

    /// The file's own field that `field` is taken out of.
    pub(crate) fn origin_of(&self, field: &str) -> Option<String> {
        let source = self.source(field);
        Some(self.holder(source).map_or(source, |(holder, _)| holder).to_owned()).filter(|origin| origin != field)
    }
}

/// A block with the derived fields beside its own.
pub(crate) struct WithDerived {
    pub block: Arc<dyn Block>,
    pub derived: Arc<RwLock<Arc<DerivedFields>>>,
}

impl WithDerived {
    fn fields(&self) -> Arc<DerivedFields> {
        self.derived.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Block for WithDerived {
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()> {
        let derived = self.fields();
        let sources: Vec<&str> = fields.iter().map(|field| derived.source(field)).collect();
        let holders: Vec<_> =
            sources.iter().enumerate().filter_map(|(column, source)| Some((column, derived.holder(source)?))).collect();
        if holders.is_empty() && fields.iter().all(|field| derived.rule(field).is_none()) {
            return self.block.project(fields, visit);
        }
        let wanted = sources.iter().copied().chain(holders.iter().map(|(_, (holder, _))| *holder));
        self.block.project(&wanted.map(String::from).collect::<Vec<_>>(), &mut |table| {
            let arena = Bump::new();
            let (own, texts) = table.columns.split_at(fields.len());
            let mut columns = own.to_vec();
            for ((column, (_, path)), texts) in holders.iter().zip(texts) {
                for (cell, text) in
                    columns[*column].to_mut().iter_mut().zip(texts.iter()).filter(|(cell, _)| cell.is_blank())
                {
                    *cell = Cell::Text(arena.alloc_str(&text_in_json(&text.text(), path).unwrap_or_default()));
                }
            }
            for (column, field) in columns.iter_mut().zip(fields) {
                let Some(rule) = derived.rule(field) else { continue };
                for cell in column.to_mut() {
                    *cell = Cell::Text(arena.alloc_str(rule.part(&cell.text())));
                }
            }
            visit(&table.with_columns(columns))
        })
    }

    fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        let mut records = self.block.records(rows)?;
        let derived = self.fields();
        for record in records.iter_mut().filter(|record| record.fault.is_none() && !derived.rules.is_empty()) {
            let parts: Vec<_> = derived.rules.iter().map(|rule| rule.field_of(record)).collect();
            record.fields.extend(parts);
        }
        Ok(records)
    }

    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        if self.fields().rules.is_empty() {
            return self.block.each_record(rows, visit);
        }
        for record in &self.records(rows)? {
            visit(record);
        }
        Ok(())
    }
}
