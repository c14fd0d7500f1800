//! The bar that a queue starts with: the one that was asked for, if it suits the cut, or else a default.

use cutline_core::policy::{Bar, Cut};
use cutline_core::queue::Queue;
use cutline_score::Model;
use eyre::{Result, bail};

/// For a confidence whose model names no bar of its own.
const CONFIDENCE_BAR: f64 = 0.9;

pub(in crate::dataset) fn choose_bar(
    queue: &Queue,
    cut: Cut,
    model: Option<&Model>,
    asked: Option<Bar>,
) -> Result<Bar> {
    match (asked, cut) {
        (Some(Bar::At(_)), Cut::Nothing) if queue.confidence.is_some() => bail!(
            "a confidence without a verdict is not cut, since it then usually means \"sure that this is real\"; \
             if so, use --map score=confidence"
        ),
        (Some(Bar::At(_)), Cut::Verdict | Cut::Nothing) => bail!(
            "the bar needs a confidence or a score, and the queue has neither; name one with \
             --map confidence=FIELD or --map score=FIELD"
        ),
        (Some(bar), _) => cut.check(bar).map(|()| bar),
        (None, Cut::Nothing) => Ok(Bar::None),
        (None, Cut::Verdict) => Ok(Bar::OPEN),
        (None, Cut::Confidence) => {
            let of_model = model.and_then(|model| model.scorer.confidence_bar(&model.card));
            Ok(Bar::At(of_model.unwrap_or(CONFIDENCE_BAR)))
        }
        (None, Cut::Score | Cut::InvertedScore) => match model {
            Some(model) => Ok(Bar::At(model.card.gate())),
            None => Ok(middle_of_scores(queue)),
        },
    }
}

fn middle_of_scores(queue: &Queue) -> Bar {
    let mut low = f64::INFINITY;
    let mut high = f64::NEG_INFINITY;
    for &score in queue.score.as_deref().map_or(&[][..], Vec::as_slice) {
        low = low.min(score);
        high = high.max(score);
    }
    // Twelve digits drop the float noise of the halving, which would otherwise be printed.
    format!("{:.11e}", low.midpoint(high)).parse().unwrap_or(Bar::None)
}
