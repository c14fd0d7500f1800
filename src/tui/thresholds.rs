//! Moving the bar and the floor. None of this closes anything.

use super::action::{Action, Way};
use super::app::App;
use crate::dataset::Analysis;
use crate::dataset::Evaluation;
use crate::explain::sentences;
use crate::policy::{Bar, Cut, Floor, Setting};

/// The stops that the arrow keys visit.
const COARSE_STOPS: usize = 21;

/// The bar at each of `count` places from left to right, with `none` at the strict end.
pub fn bar_stops(evaluation: &Evaluation, count: usize) -> Vec<Bar> {
    let values = evaluation.axis.iter().flat_map(|axis| axis.stops(count.saturating_sub(1))).map(Bar::At);
    match evaluation.cut {
        Cut::Nothing => vec![Bar::None],
        Cut::Verdict => vec![Bar::OPEN, Bar::None],
        Cut::Score => [Bar::None].into_iter().chain(values).collect(),
        Cut::Confidence | Cut::InvertedScore => values.chain([Bar::None]).collect(),
    }
}

/// A number that grows from left to right along the track.
fn place(cut: Cut, bar: Bar) -> f64 {
    bar.value().unwrap_or(if cut.tightens_upward() { f64::INFINITY } else { f64::NEG_INFINITY })
}

/// The first of the stops that are nearest to a bar.
pub fn stop_of(cut: Cut, stops: &[Bar], bar: Bar) -> usize {
    let distance = |stop: &Bar| if *stop == bar { 0.0 } else { (place(cut, *stop) - place(cut, bar)).abs() };
    (0..stops.len()).min_by(|&a, &b| distance(&stops[a]).total_cmp(&distance(&stops[b]))).unwrap_or(0)
}

impl App {
    pub fn set(&mut self, setting: Setting) {
        if setting != self.setting() {
            (self.evaluation.setting, self.setting_was_moved) = (setting, true);
            self.outcomes_changed();
        }
    }

    pub fn set_bar(&mut self, bar: Bar) {
        self.set(Setting { bar, ..self.setting() });
    }

    pub fn set_floor(&mut self, floor: Floor) {
        self.set(Setting { floor, ..self.setting() });
    }

    pub fn step_bar(&mut self, way: Way) {
        let (cut, stops) = (self.evaluation.cut, bar_stops(&self.evaluation, COARSE_STOPS + 1));
        let here = place(cut, self.setting().bar);
        let next = match way {
            Way::Up => stops.into_iter().find(|&stop| place(cut, stop) > here),
            Way::Down => stops.into_iter().rfind(|&stop| place(cut, stop) < here),
        };
        self.set_bar(next.unwrap_or(self.setting().bar));
    }

    pub fn step_bar_finely(&mut self, way: Way) {
        let (index, bar) = (&self.evaluation.index, self.setting().bar);
        self.set_bar(if (way == Way::Up) == index.cut.tightens_upward() {
            index.stricter(bar)
        } else {
            index.looser(bar)
        });
    }

    /// To the next row of the sweep, up or down.
    pub fn step_sweep(&mut self, rows: isize) {
        let stops = self.evaluation.sweep(&[]);
        let here = stops.iter().position(|stop| stop.setting == self.setting());
        if let Some(stop) = stops.get(here.map_or(0, |here| here.saturating_add_signed(rows))) {
            self.set(stop.setting);
        }
    }

    pub fn step_floor(&mut self, steps: isize) {
        let floors = Floor::all(&self.evaluation.queue.scale);
        let here = self.setting().floor.position(floors.len() - 1);
        self.set_floor(floors[here.saturating_add_signed(steps).min(floors.len() - 1)]);
    }

    pub fn go_to_best_bar(&mut self) {
        let Evaluation { analysis: Analysis { index, .. }, goals, setting } = &self.evaluation;
        match index.best_bar(setting.floor, goals) {
            Some(bar) => {
                self.set_bar(bar);
                self.tell("This is the certified bar that clears the most benign items at this floor.");
            }
            None => self.fail(&format!("Nothing can be certified here: {}", sentences::why_no_bar(&self.evaluation))),
        }
    }

    pub fn toggle_pin(&mut self) {
        self.pinned = Some(self.setting()).filter(|&setting| self.pinned != Some(setting));
        let key = self.key(Action::ListChanged).to_owned();
        match self.pinned {
            Some(_) => {
                self.tell(&format!("Pinned. Figures now show their change, and {key} lists what changed sides."))
            }
            None => self.tell("Unpinned."),
        }
        self.outcomes_changed();
    }
}
