//! Fields that are taken out of another's text: by a path into the JSON that it holds, or by a regular expression.

use std::sync::{Arc, PoisonError, RwLock};

use bumpalo::Bump;
use cutline_core::mapping::Mapping;
use cutline_core::queue::{Cell, Record, Table, same_name, text_in_json};
use eyre::{Result, ensure, eyre};
use regex::Regex;

use crate::formats::Block;

#[derive(Clone, Default)]
pub(crate) struct DerivedFields {
    /// The fields that hold JSON in the first records.
    pub(crate) holding_json: Vec<String>,
    pub rules: Vec<Rule>,
}

#[derive(Clone)]
pub(crate) struct Rule {
    pub name: String,
    pub from: String,
    pattern: Regex,
}

impl Rule {
    pub(crate) fn all(mapping: &Mapping) -> Result<Vec<Rule>> {
        let rules = mapping.derive.iter().map(|(name, derivation)| {
            let is_origin = |other: &String| other != name && same_name(other, &derivation.from);
            if let Some((origin, first)) = mapping.derive.iter().find(|(other, _)| is_origin(other)) {
                ensure!(
                    same_name(origin, &first.from),
                    "'{name}' is derived from '{origin}', which is derived too; take it straight from '{}'",
                    first.from
                );
            }
            let pattern =
                Regex::new(&derivation.pattern).map_err(|error| eyre!("the pattern for '{name}': {error}"))?;
            Ok(Rule { name: name.clone(), from: derivation.from.clone(), pattern })
        });
        rules.collect()
    }

    /// Empty when the pattern does not match.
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

    /// The field that holds JSON, and the path into that.
    fn holder<'f>(&self, field: &'f str) -> Option<(&'f str, &'f str)> {
        let mut splits = field.match_indices('.').map(|(dot, _)| (&field[..dot], &field[dot + 1..]));
        splits.find(|(outer, _)| self.holding_json.iter().any(|holder| same_name(holder, outer)))
    }

    fn source<'f>(&'f self, field: &'f str) -> &'f str {
        self.rule(field).map_or(field, |rule| &rule.from)
    }

    /// The file's own field that this one is taken out of.
    pub(crate) fn origin_of(&self, field: &str) -> Option<String> {
        let source = self.source(field);
        Some(self.holder(source).map_or(source, |(holder, _)| holder).to_owned()).filter(|origin| origin != field)
    }
}

/// A block with the derived fields beside its own.
pub(crate) struct WithDerived(pub Arc<dyn Block>, pub Arc<RwLock<Arc<DerivedFields>>>);

impl WithDerived {
    fn fields(&self) -> Arc<DerivedFields> {
        self.1.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Block for WithDerived {
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()> {
        let derived = self.fields();
        let sources: Vec<&str> = fields.iter().map(|field| derived.source(field)).collect();
        let holders: Vec<_> =
            sources.iter().enumerate().filter_map(|(column, source)| Some((column, derived.holder(source)?))).collect();
        if holders.is_empty() && fields.iter().all(|field| derived.rule(field).is_none()) {
            return self.0.project(fields, visit);
        }
        let wanted = sources.iter().copied().chain(holders.iter().map(|(_, (holder, _))| *holder));
        self.0.project(&wanted.map(String::from).collect::<Vec<_>>(), &mut |table| {
            let arena = Bump::new();
            let (own, texts) = table.columns.split_at(fields.len());
            let mut columns = own.to_vec();
            for ((column, (_, path)), texts) in holders.iter().zip(texts) {
                for (cell, text) in columns[*column].iter_mut().zip(texts).filter(|(cell, _)| cell.is_blank()) {
                    *cell = Cell::Text(arena.alloc_str(&text_in_json(&text.text(), path).unwrap_or_default()));
                }
            }
            for (column, rule) in
                columns.iter_mut().zip(fields).filter_map(|(column, field)| Some((column, derived.rule(field)?)))
            {
                column.iter_mut().for_each(|cell| *cell = Cell::Text(arena.alloc_str(rule.part(&cell.text()))));
            }
            visit(&table.with_columns(columns))
        })
    }

    fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        let mut records = self.0.records(rows)?;
        let derived = self.fields();
        for record in records.iter_mut().filter(|record| record.fault.is_none() && !derived.rules.is_empty()) {
            let part =
                |rule: &Rule| (rule.name.clone(), rule.part(&record.text(&rule.from).unwrap_or_default()).into());
            let parts: Vec<_> = derived.rules.iter().map(part).collect();
            record.fields.extend(parts);
        }
        Ok(records)
    }

    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        match self.fields().rules.is_empty() {
            true => self.0.each_record(rows, visit),
            false => self.records(rows).map(|records| records.iter().for_each(visit)),
        }
    }
}
