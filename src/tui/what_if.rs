//! Changing the model on screen. The queue is rescored off the drawing thread, and the newest change wins.

use std::sync::Arc;

use color_eyre::eyre::Result;

use super::action::{Action, Motion, View, Way};
use super::app::App;
use super::cursor::Cursor;
use super::jobs::Lane;
use crate::dataset::{Request, load_model};
use crate::policy::Separation;
use crate::queue::Role;
use crate::score::message::{Grid, Mood, Tier};
use crate::score::{Knob, Model, Part, Scorecard};

#[derive(Default)]
pub struct WhatIf {
    /// As it was loaded.
    original: Option<Arc<Scorecard>>,
    /// As the sliders stand. The evaluation follows a moment later.
    pub card: Option<Arc<Scorecard>>,
    pub knobs: Vec<Knob>,
    /// The priority matrix, for mail.
    pub grid: Option<Grid>,
    /// Among the matrix's cells, and then the knobs.
    pub cursor: Cursor,
    pub merits: Vec<SignalValue>,
    /// Why the model file could not be read again.
    pub file_error: Option<String>,
}

/// Whether a signal or a guard earns its weight.
pub struct SignalValue {
    pub part: Part,
    pub separation: Option<Separation>,
    /// The share of items on which it is over zero.
    pub fires: f64,
}

impl WhatIf {
    pub fn is_changed(&self) -> bool {
        self.card.as_ref().zip(self.original.as_ref()).is_some_and(|(card, original)| !Arc::ptr_eq(card, original))
    }

    pub fn cells(&self) -> usize {
        self.grid.as_ref().map_or(0, |grid| grid.rows.len() * Mood::ALL.len())
    }

    pub fn value_of(&self, knob: &Knob) -> f64 {
        self.card.as_ref().and_then(|card| card.value_of(knob)).unwrap_or(knob.value)
    }
}

impl App {
    /// After a load. Changes made on screen carry over to more items under the same model.
    pub fn adopt_model(&mut self) {
        let loaded = self.evaluation.model.as_ref().map(|model| model.card.clone());
        if self.what_if.original.as_ref().map(|card| &card.text) != loaded.as_ref().map(|card| &card.text) {
            let knobs = loaded.iter().flat_map(|card| card.knobs()).collect();
            self.what_if = WhatIf { original: loaded.clone(), card: loaded, knobs, ..WhatIf::default() };
        } else if self.what_if.is_changed() {
            self.rebuild();
        }
    }

    /// Rescores if the card has changed, and indexes again with every review so far.
    pub fn rebuild(&mut self) {
        let (mut evaluation, card, truths) =
            (self.evaluation.clone(), self.what_if.card.clone(), self.reviews.truths.clone());
        let deliveries = self.loading.deliveries;
        let work = move || {
            for (row, truth) in truths {
                Arc::make_mut(&mut evaluation.analysis.queue.truth)[row as usize] = truth;
            }
            match card.zip(evaluation.model.clone()).filter(|(card, model)| card.text != model.card.text) {
                Some((card, model)) => evaluation.rescored(Model { card, ..model }),
                None => {
                    evaluation.analysis.reindex();
                    Ok(evaluation.analysis)
                }
            }
        };
        self.reviews.patches = 0;
        self.start(Lane::Model, work, move |app, analysis| {
            if app.loading.deliveries == deliveries {
                app.evaluation.analysis = analysis;
                app.count_reviews();
                app.scores_changed();
            }
        });
    }

    pub fn refresh_separations(&mut self) {
        let Some(model) = self.evaluation.model.clone().filter(|_| self.view == View::Model) else { return };
        let queue = self.evaluation.queue.clone();
        let measure = move || {
            let probe = model.probe();
            let merit = |(part, _)| {
                let values = queue
                    .spread_rows(50_000)
                    .filter_map(|row| Some((probe.value(part, row)?, queue.weight_of(row) as f64)));
                let (fired, all) = values.fold((0.0, 0.0), |(fired, all), (value, weight)| {
                    (fired + weight * f64::from(value > 0.0), all + weight)
                });
                SignalValue {
                    part,
                    separation: Separation::of(&queue, |row| probe.value(part, row)),
                    fires: fired / f64::max(all, 1.0),
                }
            };
            Ok((probe.parts().into_iter().map(merit).collect(), Grid::of(&model, &queue)))
        };
        // While a slider is held, the cores are better spent on rescoring.
        if self.drag.is_none() {
            self.start(Lane::Merits, measure, |app, (merits, grid)| {
                (app.what_if.merits, app.what_if.grid) = (merits, grid)
            });
        }
    }

    pub fn move_among_knobs(&mut self, motion: Motion) {
        let motion = if let Motion::Wheel(lines) = motion { Motion::Line(lines.signum()) } else { motion };
        let len = self.what_if.cells() + self.what_if.knobs.len();
        self.what_if.cursor.go(motion, len, len);
    }

    pub fn adjust(&mut self, way: Way) {
        let at = self.what_if.cursor.at;
        let Some(index) = at.checked_sub(self.what_if.cells()) else { return self.step_tier(at, way) };
        match self.what_if.knobs.get(index) {
            Some(knob) => self.set_knob(index, knob.snap(self.what_if.value_of(knob) + knob.step * way.sign() as f64)),
            None => self.step_bar(way),
        }
    }

    pub fn knob_as_it_is(&self, index: usize) -> Action {
        self.what_if
            .knobs
            .get(index)
            .map_or(Action::Nothing, |knob| Action::SetKnob(index, self.what_if.value_of(knob)))
    }

    pub fn set_knob(&mut self, index: usize, value: f64) {
        let (Some(knob), Some(card)) = (self.what_if.knobs.get(index), &self.what_if.card) else { return };
        let turned = (value != self.what_if.value_of(knob)).then(|| card.turned(knob, value));
        self.what_if.cursor.at = self.what_if.cells() + index;
        match turned {
            Some(card) => self.change_card(card),
            None => self.refresh_separations(),
        }
    }

    pub fn next_tier(&mut self, cell: usize) {
        if std::mem::replace(&mut self.what_if.cursor.at, cell) == cell {
            self.step_tier(cell, Way::Up);
        }
    }

    fn step_tier(&mut self, cell: usize, way: Way) {
        let (row, mood) = (cell / Mood::ALL.len(), Mood::ALL[cell % Mood::ALL.len()]);
        let (Some(grid), Some(model), Some(card)) =
            (&mut self.what_if.grid, &self.evaluation.model, self.what_if.card.clone())
        else {
            return;
        };
        let Some(tier) = grid.rows.get_mut(row).map(|row| &mut row.cells[mood as usize].tier) else { return };
        *tier = way.cycle(&Tier::ALL, tier).unwrap_or(*tier);
        let tier = *tier;
        let changed = grid.with_tier(&Model { card, ..model.clone() }, row, mood, tier);
        self.change_card(changed.map(|model| Scorecard::clone(&model.card)));
    }

    fn change_card(&mut self, card: Result<Scorecard>) {
        let as_loaded = |card: &Scorecard| {
            let settings = |card: &Scorecard| card.settings::<toml::Table>().ok();
            self.what_if.knobs.iter().all(|knob| card.value_of(knob) == Some(knob.value))
                && self.what_if.original.as_deref().map(settings) == Some(settings(card))
        };
        match card.and_then(|card| card.tuned(&self.evaluation.as_tuning_data())) {
            Ok(card) if as_loaded(&card) => self.reset_model(),
            Ok(card) => {
                (self.what_if.card, self.evaluation.analysis.index.voided) = (Some(Arc::new(card)), true);
                self.rebuild();
            }
            Err(error) => self.fail(&format!("{error:#}")),
        }
    }

    pub fn reset_model(&mut self) {
        if self.what_if.is_changed() {
            self.what_if.card = self.what_if.original.clone();
            self.evaluation.analysis.index.voided =
                self.what_if.card.as_ref().is_some_and(|card| self.evaluation.was_tuned_here(card));
            self.rebuild();
        }
    }

    /// An edit made with this queue's labels in view voids the certificate, as a dragged weight does.
    pub fn model_file_changed(&mut self, card: Result<Scorecard>) {
        match card.and_then(|card| card.tuned(&self.evaluation.as_tuning_data())) {
            Ok(card) => {
                self.what_if.file_error = None;
                let request = Request { model: Some(Arc::new(card)), ..Request::clone(&self.evaluation.request) };
                self.load(request, |app| app.tell("The model file changed, and the queue was scored again."));
            }
            Err(error) => {
                let message = format!("The last good model is kept. {error:#}");
                self.fail(&message);
                self.what_if.file_error = Some(message);
            }
        }
    }

    pub fn model_gives_severity(&self) -> bool {
        self.evaluation.model.as_ref().is_some_and(|model| model.card.supplies.contains(&Role::Severity))
    }

    pub fn can_offer_history(&self) -> bool {
        let evaluation = &self.evaluation;
        evaluation.queue.score.is_none()
            && evaluation.queue.time.is_some()
            && evaluation.index.counts(self.setting()).labelled() > 0
    }

    pub fn score_by_history(&mut self, keys: Vec<String>) {
        let mut request = Request::clone(&self.evaluation.request);
        (request.model, request.read_options.mapping.keys) = (load_model("history").ok().map(Arc::new), keys);
        (request.cut, request.bar) = (None, None);
        self.load(request, |app| app.show(View::Queue));
    }
}
