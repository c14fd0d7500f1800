//! Gathers the sections of the sign-off report, and renders them.

use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::{exceptions, reports};
use eyre::Result;
use serde_json::json;

use super::environment::render;
use super::fields::Fields;
use super::{distribution, learned, missed, plots, sections, slices, tiles, trade_off};

/// `by` names the fields to slice by. Without any, the page picks fields that suit the queue.
pub fn page(evaluation: &Evaluation, by: &[String]) -> Result<String> {
    let figures = evaluation.figures();
    let headline = evaluation.headline();
    let fields = Fields::of(evaluation)?;
    let sliced_by = if by.is_empty() { fields.for_slices() } else { by.to_vec() };
    let slices = slices::of(evaluation, &sliced_by, headline.fitted)?;
    let context = json!({
        "about": sections::about(evaluation, &figures)?,
        "answer": sections::answer(evaluation, &figures),
        "tiles": tiles::all(evaluation, &figures, &headline),
        "basis": reports::basis(&headline),
        "headline": sections::headline(&headline),
        "counts": sections::counts(&figures.counts),
        "floor": sections::floor(evaluation, &figures),
        "load": sections::load(&figures.load),
        "sweep": sections::sweep(evaluation),
        "certificate": sections::certificate(evaluation),
        "backtest": sections::backtest(evaluation),
        "distribution": distribution::plot(evaluation),
        "trade_off": trade_off::plot(evaluation),
        "daily": plots::load_per_day(evaluation),
        "reliability": plots::reliability(evaluation),
        "learned": learned::section(evaluation),
        "slices": slices.tables,
        "worst": slices.worst,
        "missed": missed::list(evaluation, &figures, &fields, headline.fitted)?,
        "exceptions": exceptions::rows(evaluation),
        "selection": evaluation.request.selection.in_words(),
        "warnings": evaluation.warnings,
    });
    render("page.html", &context)
}
