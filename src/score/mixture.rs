//! Scores of different models are never ranked together, so a queue that mixes models is refused.

use cutline_core::queue::{FieldColumn, Kind, Queue, Role, same_name};
use eyre::{Report, Result, bail, eyre};

use super::{Scorecard, all_built_in, built_in_names};

pub(super) fn refusal(first: &str, second: &str) -> Report {
    eyre!(
        "the queue mixes the inputs of two models, {first} and {second}, whose scores cannot be compared; \
         split it, or score it with one model at a time by --model"
    )
}

/// A model is recognised from the first records. This looks at all of them, in every file.
pub(super) fn refuse_other_inputs(card: &Scorecard, queue: &Queue) -> Result<()> {
    let fields = queue.source.fields();
    // Reading notes every outer key, but an inner one only when it is asked for.
    let may_have = |path: &String| {
        let outer = path.split('.').next().unwrap_or(path);
        fields.iter().any(|field| same_name(field, path) || same_name(field, outer))
    };
    for other in all_built_in()?.iter().filter(|other| other.name != card.name) {
        for shape in other.recognise.iter().filter(|shape| shape.iter().all(may_have)) {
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

pub fn refuse_mixed_scores(models: &[&str]) -> Result<()> {
    if let Some((first, second)) =
        models.first().and_then(|first| Some((first, models.iter().find(|other| *other != first)?)))
    {
        bail!(
            "the queue mixes the scores of two models, {first} and {second}, which cannot be compared; split it by model"
        );
    }
    Ok(())
}
