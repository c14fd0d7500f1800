//! The search for the certified bar that clears the most benign items.

use cutline_core::policy::{Bar, Floor, Setting, Stop};
use cutline_engine::dataset::Evaluation;
use eyre::Result;

/// What the search found.
pub struct Tuning {
    /// The best certified stop at the evaluation's own floor. `None` when nothing can be closed there.
    pub best: Option<Stop>,
    /// The best certified stop of every floor, to show what another floor would give.
    pub floors: Vec<(Floor, Option<Stop>)>,
}

/// Searches every floor, and moves the evaluation's bar to the best of its own floor.
pub fn tune(evaluation: &mut Evaluation) -> Result<Tuning> {
    let mut floors = Vec::new();
    for floor in Floor::all(&evaluation.queue.scale) {
        floors.push((floor, best_stop(evaluation, floor)));
    }
    let best = best_stop(evaluation, evaluation.setting.floor);
    evaluation.set_bar(best.map_or(Bar::None, |stop| stop.setting.bar))?;
    // The bar may have passed an exception's own bar, which changes what counts as evidence.
    let best = best.filter(|stop| evaluation.certifies(stop.setting));
    Ok(Tuning { best, floors })
}

fn best_stop(evaluation: &Evaluation, floor: Floor) -> Option<Stop> {
    let bar = evaluation.best_bar(floor)?;
    Some(evaluation.stop(Setting { bar, floor }))
}
