//! Turns a source into a file to join: chooses its id and its fields, and takes its values.

use std::ops::ControlFlow;

use cutline_core::queue::sheet_key::SheetKey;
use cutline_core::queue::{Records, Role, WarningKind, same_name};
use eyre::{Result, bail};

use super::inputs::Source;
use super::join::JoinedFile;
use crate::formats::ReadContext;
use crate::mapping::role_names;

impl Source {
    /// `context` is that of the queue to which this source is joined.
    pub(super) fn to_joined_file(&self, name: String, context: &ReadContext) -> Result<JoinedFile> {
        // JSON may bring a new field on any line, so all lines are seen before the id is chosen.
        _ = self.read_through(&[], &|_, _| (), &mut |_, ()| Ok(ControlFlow::Continue(())))?;
        let mut fields = self.fields();
        let derived = &context.options.mapping.derive;
        let key = fields.iter().find(|field| derived.keys().any(|name| same_name(name, field))).cloned();
        let batch_id = batch_id_among(&fields).cloned();
        let Some(id) = key.clone().or(batch_id.clone()).or_else(|| id_among(&fields, context)) else {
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
        // A batch's own `id` names the request, and must not replace the item's.
        let passed_over = batch_id.and_then(|_| fields.extract_if(.., |field| same_name(field, "id")).next());
        let mut file = JoinedFile::new(name, &fields);
        file.passed_over = passed_over;
        file.key = key;
        file.sheet_keys = sheet_keys;
        self.add_records_to(&mut file, &id)?;
        for warning in self.warnings() {
            context.warn(warning.kind, warning.text);
        }
        file.finish(context)?;
        Ok(file)
    }

    /// Adds every record, a block at a time. A pass must have counted the blocks.
    fn add_records_to(&self, file: &mut JoinedFile, id_field: &str) -> Result<()> {
        let renamed = self.context.renamed.all();
        let mut next = 0;
        while let Some((_, ids)) = self.locate(next) {
            next = ids.end;
            for record in self.read_records(&Vec::from_iter(ids))? {
                file.add(&record, id_field, &renamed)?;
            }
        }
        Ok(())
    }
}

/// The fields that are named as the queue's truth is, or as a truth usually is.
fn labels_among(fields: &[String], context: &ReadContext) -> Vec<String> {
    let mapping = &context.options.mapping;
    fields.iter().filter(|field| role_names::role_of(field, mapping) == Some(Role::Truth)).cloned().collect()
}

/// In the results of a batch of requests to a language model, the field that has the id which the sender gave each.
fn batch_id_among(fields: &[String]) -> Option<&String> {
    // Each provider's name for that field, with how the name of a field beside it starts.
    const BATCHES: [(&str, &str); 6] = [
        ("custom_id", "response"),
        ("custom_id", "result"),
        ("custom_id", "error"),
        ("recordId", "modelOutput"),
        ("recordId", "modelInput"),
        ("key", "response.candidates"),
    ];
    let mut batches = BATCHES.iter().filter(|(_, beside)| fields.iter().any(|field| field.starts_with(beside)));
    batches.find_map(|(id, _)| named(fields, id))
}

/// The field to join on: a field named as the queue's id is, else a field with a usual name for an id. Failing both, a
/// field that the queue has too, or the first field, unless its name gives it another role.
fn id_among(fields: &[String], context: &ReadContext) -> Option<String> {
    let mapped = context.options.mapping.fields.get(&Role::Id);
    if let Some(field) = mapped.and_then(|id| id.names().iter().find_map(|name| named(fields, name))) {
        return Some(field.clone());
    }
    if let Some(field) = role_names::field_for(Role::Id, fields) {
        return Some(field);
    }
    if let Some(field) = named(fields, "custom_id") {
        return Some(field.clone());
    }
    let own = context.fields.all();
    let shared = own.iter().filter_map(|name| named(fields, name));
    shared.chain(fields.first()).find(|field| role_names::role_named(field).is_none()).cloned()
}

fn named<'f>(fields: &'f [String], name: &str) -> Option<&'f String> {
    fields.iter().find(|field| same_name(field, name))
}
