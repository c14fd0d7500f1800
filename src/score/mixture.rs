//! Recognises a queue's model by its fields, and refuses a queue that mixes models, whose scores cannot be compared.

use cutline_core::queue::{FieldColumn, Kind, Queue, Role, same_name};
use eyre::{Report, Result, bail, eyre};

use super::{Scorecard, all_built_in, built_in_names};

/// The built-in model for a queue with these fields, if their shape leaves no doubt.
pub fn recognise(fields: &[String]) -> Result<Option<Scorecard>> {
    let cards = all_built_in()?;
    let mut fitting: Vec<_> = cards.into_iter().filter(|card| card.is_recognised_by(fields)).collect();
    if let [first, second, ..] = fitting.as_slice() {
        return Err(refusal(&first.name, &second.name));
    }
    Ok(fitting.pop().map(|mut card| {
        card.recognised = true;
        card
    }))
}

fn refusal(first: &str, second: &str) -> Report {
    eyre!(
        "the queue mixes the inputs of two models, {first} and {second}, whose scores cannot be compared; \
         split it, or score it with one model at a time by --model"
    )
}

/// Fails if any record has another model's inputs. Recognition saw only the first records, so this reads every file.
pub(super) fn refuse_other_inputs(card: &Scorecard, queue: &Queue) -> Result<()> {
    let fields = queue.source.fields();

    for other in all_built_in()?.iter().filter(|other| other.name != card.name) {
        for shape in other.recognise.iter().filter(|shape| shape.iter().all(|path| may_have(&fields, path))) {
            let fits = queue.scan(shape, |_, table| {
                Ok((0..table.len).any(|row| table.columns.iter().all(|cells| !cells[row].is_blank())))
            })?;
            if fits.contains(&true) {
                return Err(refusal(&card.name, &other.name));
            }
        }
    }
    Ok(())
}

/// The built-in models that a `model` field says made the file's scores.
pub fn models_behind_scores(queue: &Queue) -> Result<Vec<&'static str>> {
    let Some(field) = queue.find_field("model").filter(|_| queue.roles.contains_key(&Role::Score)) else {
        return Ok(Vec::new());
    };
    let FieldColumn::Texts { texts, .. } = queue.column(&field, Kind::Text)? else { return Ok(Vec::new()) };
    Ok(built_in_names().filter(|name| texts.iter().any(|text| same_name(text, name))).collect())
}

/// Fails if `models`, as [`models_behind_scores`] gives them, holds two different names.
pub fn refuse_mixed_scores(models: &[&str]) -> Result<()> {
    let Some(first) = models.first() else { return Ok(()) };
    if let Some(second) = models.iter().find(|other| *other != first) {
        bail!(
            "the queue mixes the scores of two models, {first} and {second}, which cannot be compared; split it by model"
        );
    }
    Ok(())
}

/// Whether a record may have the field at `path`. Reading notes every outer key, but an inner key only when asked.
fn may_have(fields: &[String], path: &str) -> bool {
    let outer = path.split('.').next().unwrap_or(path);
    fields.iter().any(|field| same_name(field, path) || same_name(field, outer))
}
