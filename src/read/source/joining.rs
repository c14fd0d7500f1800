//! Reads a file that is to be joined, as a source of its own.

use std::ops::ControlFlow;

use cutline_core::mapping::Mapping;
use cutline_core::queue::sheet_key::SheetKey;
use cutline_core::queue::{Records, Role, WarningKind, same_name};
use eyre::{Result, bail};

use super::Source;
use super::join::JoinedFile;
use crate::formats::ReadContext;
use crate::input::{Input, ReadOptions};
use crate::mapping::role_names;

impl Source {
    pub(super) fn read_joined(input: &Input, context: &ReadContext) -> Result<JoinedFile> {
        let mapping = Mapping { encoding: context.options.mapping.encoding.clone(), ..Mapping::default() };
        let source = Source::open(std::slice::from_ref(input), ReadOptions { mapping, ..ReadOptions::default() })?;
        // JSON may bring a new field on any line, so all lines are seen before the id is chosen.
        _ = source.read_through(&[], |_, _| (), |_, ()| Ok(ControlFlow::Continue(())))?;
        let name = input.name();
        let mut fields = source.fields();
        let is_derived = |field: &&String| context.options.mapping.derive.keys().any(|name| same_name(name, field));
        let key = fields.iter().find(is_derived).cloned();
        let Some(id) = key.clone().or_else(|| id_among(&fields, context)) else {
            bail!(
                "{name} has no id to join on (it has {}); name its field `id`, or as the queue's is named",
                fields.join(", ")
            );
        };
        let sheet_keys = SheetKey::field_among(&fields).filter(|_| key.is_none()).cloned();
        let labels = labels_among(&fields, context);
        let sheet_keys = sheet_keys.filter(|_| !labels.is_empty());
        // A sheet's other columns are copies of the queue's own, which a spreadsheet may have damaged.
        if sheet_keys.is_some() {
            let text = format!("{name} is a sheet for labelling, so only '{}' is taken from it.", labels.join("', '"));
            context.warn(WarningKind::JoinOverlap, text);
            fields = labels;
        }
        fields.retain(|field| !same_name(field, &id));
        let mut file = JoinedFile::new(name, &fields);
        let renamed = source.context.renamed.all();
        let mut next = 0;
        file.key = key;
        file.sheet_keys = sheet_keys;
        let ids_from = |id: usize| source.blocks().locate(id).map(|(_, ids)| ids);
        while let Some(ids) = ids_from(next) {
            next = ids.end;
            source.read_records(&Vec::from_iter(ids))?.iter().try_for_each(|record| file.add(record, &id, &renamed))?;
        }
        source.warnings().into_iter().for_each(|warning| context.warn(warning.kind, warning.text));
        file.finish(context)?;
        Ok(file)
    }
}

/// The fields that are named as the queue's truth is, or as a truth usually is.
fn labels_among(fields: &[String], context: &ReadContext) -> Vec<String> {
    let mapping = &context.options.mapping;
    fields.iter().filter(|field| role_names::role_of(field, mapping) == Some(Role::Truth)).cloned().collect()
}

/// The field named as the queue's id is, else one with a usual name, else one that the queue has too or
/// the first, unless it has another role.
fn id_among(fields: &[String], context: &ReadContext) -> Option<String> {
    let among = |name: &String| fields.iter().find(|field| same_name(field, name));
    let mapped = context.options.mapping.fields.get(&Role::Id).and_then(|id| id.names().iter().find_map(among));
    let usual = || role_names::resolve(&Mapping::default(), fields, &[], |role| role == Role::Id).remove(&Role::Id);
    let own = context.fields.all();
    let other =
        || own.iter().filter_map(among).chain(fields.first()).find(|field| role_names::role_named(field).is_none());
    mapped.cloned().or_else(usual).or_else(|| other().cloned())
}
