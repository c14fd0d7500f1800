//! What follows from one version of the model file: the limit on tone, and the matrix.

use cutline_core::parallel;
use cutline_core::queue::{FieldColumn, same_name};
use eyre::Result;

use super::evidence::Signal;
use super::settings::Settings;
use crate::{Engine, Inputs, Scorecard, Scored};

/// The most of the urgency that tone may be.
const TONE_SHARE: f64 = 0.25;

/// What must be worked out again when the user changes a weight or a cell of the matrix.
pub(crate) struct Weighing {
    /// The text of the model file that this weighing was made for.
    pub text: String,
    pub settings: Settings,
    /// The mailbox's inputs, with tone held to its share.
    pub inputs: Inputs,
}

impl Weighing {
    pub(crate) fn new(card: &Scorecard, inputs: &Inputs, tones: &[f64]) -> Result<Weighing> {
        let reads_tone = card.signals.iter().filter(|signal| same_name(signal.input(), Signal::Tone.name()));
        let weight: f64 = reads_tone.map(|signal| signal.weight).sum();

        // The limit comes from the score without tone, so that it holds under any weights and guards.
        let toneless = with_tone(inputs, vec![0.0; tones.len()]);
        let engine = Engine::new(card, &toneless);
        let held = parallel::map_runs(tones.len(), |rows| {
            let mut scratch = Vec::new();
            let held = rows.map(|row| match engine.score_row(row, &mut scratch) {
                Scored::Score(rest) if weight > 0.0 => {
                    let limit = (rest * TONE_SHARE / (1.0 - TONE_SHARE)).min(card.range().1 * TONE_SHARE).max(0.0);
                    // Whole points, so that rounding the total cannot tip the share over.
                    (tones[row] * weight).round().min(limit.floor()) / weight
                }
                _ => tones[row],
            });
            held.collect()
        });
        Ok(Weighing {
            text: card.text.clone(),
            settings: Settings::of(card)?,
            inputs: with_tone(inputs, parallel::joined(held)),
        })
    }
}

fn with_tone(inputs: &Inputs, tones: Vec<f64>) -> Inputs {
    let mut inputs = inputs.clone();
    inputs.insert(Signal::Tone.name(), FieldColumn::Numbers(tones));
    inputs
}
