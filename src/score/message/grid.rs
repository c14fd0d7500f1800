//! The priority matrix as the dashboard shows and changes it.

use std::sync::Arc;

use cutline_core::queue::Queue;
use cutline_core::sorting::Ordered;
use eyre::{OptionExt, Result};

use super::mailbox::Mailbox;
use super::priority::{Mood, Tier};
use crate::Model;

/// The tier for each band of urgency and each mood, and how many messages each cell has.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Most urgent first.
    pub rows: Vec<GridRow>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GridRow {
    pub band: String,
    /// The urgency at which the band starts.
    pub from: f64,
    /// In the order of [`Mood::ALL`].
    pub cells: [GridCell; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridCell {
    pub tier: Tier,
    pub messages: u64,
}

impl Grid {
    /// `None` for any other model. This passes over the queue once, so keep the grid until the next rescoring.
    pub fn of(model: &Model, queue: &Queue) -> Option<Grid> {
        let weighing = Mailbox::behind(model)?.weighing(&model.card).ok()?;
        let rows = model.card.bands.iter().map(|band| {
            let negative = GridCell { tier: weighing.settings.tier(&band.name, Mood::Negative)?, messages: 0 };
            let other = GridCell { tier: weighing.settings.tier(&band.name, Mood::NeutralOrPositive)?, messages: 0 };
            Some(GridRow { band: band.name.clone(), from: band.from, cells: [negative, other] })
        });
        let mut grid = Grid { rows: rows.collect::<Option<_>>()? };
        grid.rows.order_greatest_first(|row| row.from);
        for item in 0..queue.len() {
            if let Some((row, mood)) = grid.place_of(model, queue, item) {
                grid.rows[row].cells[mood as usize].messages += queue.weight_of(item);
            }
        }
        Some(grid)
    }

    /// The row and column of a message, unless it is unscored.
    pub(crate) fn place_of(&self, model: &Model, queue: &Queue, item: usize) -> Option<(usize, Mood)> {
        let band = model.card.band(queue.score_of(item)?)?;
        Some((self.rows.iter().position(|row| row.band == band)?, Mailbox::behind(model)?.mood(item)))
    }

    /// The model with one cell changed in its file. No text is read again when that model scores.
    pub fn with_tier(&self, model: &Model, row: usize, mood: Mood, tier: Tier) -> Result<Model> {
        let band = &self.rows.get(row).ok_or_eyre("the matrix has no such row")?.band;
        let card = model.card.edited(|file| {
            if let Some(cell) = file["settings"]["priority"][band][&mood.key()].as_value_mut() {
                let spacing = cell.decor().clone();
                *cell = tier.name().into();
                *cell.decor_mut() = spacing;
            }
        })?;
        Ok(Model { card: Arc::new(card), scorer: model.scorer.clone() })
    }
}
