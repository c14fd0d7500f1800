//! The built-in models, and the code behind `derive`.

use std::sync::Arc;

use color_eyre::eyre::{Result, bail};

use super::{Context, Inputs, Scorecard, Scorer};
use crate::queue::{Queue, same_name};

type Prepare = fn(&Scorecard, &Queue, &Context) -> Result<Arc<dyn Scorer>>;

const MODELS: &[(&str, &str)] =
    &[("insight", include_str!("models/insight.toml")), ("message", include_str!("models/message.toml"))];

const DERIVERS: &[(&str, Prepare)] = &[("message", super::message::prepare)];

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    MODELS.iter().map(|(name, _)| *name)
}

pub fn built_in(name: &str) -> Option<Result<Scorecard>> {
    MODELS.iter().find(|(known, _)| same_name(known, name)).map(|(name, text)| Scorecard::parse(text, name))
}

/// The built-in model for a queue with these fields, if their shape leaves no doubt.
pub fn recognise(fields: &[String]) -> Result<Option<Scorecard>> {
    let has = |name: &String| fields.iter().any(|field| same_name(field, name));
    let cards = built_in_names().filter_map(built_in).collect::<Result<Vec<_>>>()?;
    let mut fitting: Vec<_> =
        cards.into_iter().filter(|card| card.recognise.iter().any(|shape| shape.iter().all(has))).collect();
    if let [first, second, ..] = fitting.as_slice() {
        bail!(
            "the queue has the inputs of both the {} and the {} model, whose scores cannot be compared; choose one with --model",
            first.name,
            second.name
        );
    }
    Ok(fitting.pop())
}

pub(super) fn derives(name: &str) -> bool {
    DERIVERS.iter().any(|(known, _)| *known == name)
}

pub(super) fn prepare(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Arc<dyn Scorer>> {
    match DERIVERS.iter().find(|(name, _)| card.derive.as_ref().is_some_and(|wanted| wanted.get_ref() == name)) {
        Some((_, prepare)) => prepare(card, queue, context),
        None => Ok(Arc::new(Inputs::default().fill(card, queue)?)),
    }
}
