//! The stage that builds the analysis: which rows a score has seen, what the exceptions match, and the counts.

use std::sync::Arc;

use cutline_core::policy::{Goals, Index, NovelRows, Setting};
use cutline_core::queue::{Calendar, WarningKind};
use cutline_read::fields_like_truth;
use eyre::Result;

use super::draft::Draft;
use super::labelled::has_labels;
use super::opened::QueueLoader;
use super::scored::Scored;
use super::settled::Settled;
use crate::dataset::exceptions::{Exceptions, kept_open};
use crate::dataset::hindsight::seen_scores;
use crate::dataset::{Analysis, Evaluation};
use crate::explain::live;

/// An evaluation whose figures are right, and whose warnings still lack the advice and the doubts.
pub(super) struct Indexed<'a> {
    pub loader: &'a QueueLoader,
    pub evaluation: Evaluation,
}

impl<'a> Indexed<'a> {
    pub(super) fn new(settled: Settled<'a>) -> Result<Indexed<'a>> {
        let loader = settled.scored.draft.loader;
        let request = &loader.request;
        let setting = settled.setting;
        let mut analysis = unindexed(settled)?;
        if let Some(seen) = analysis.model.as_ref().and_then(|model| model.card.tuned_on.as_ref()) {
            analysis.seen_by_model = analysis.seen_rows(seen)?;
        }
        let stop = request.stop_in_force()?;
        analysis.is_stopped = stop.is_some() && !request.mode.is_measuring();
        analysis.reindex(request.exceptions.clone(), setting.bar)?;
        analysis.note_stop(stop);
        let novelties = kept_open::novelties(&analysis.queue, &analysis.novel);
        if !novelties.is_empty() {
            analysis.warnings.push(WarningKind::OutOfScope.says(live::out_of_scope(&novelties)));
        }
        analysis.name_the_joint_number();
        let goals = Goals { candidates: analysis.candidates(), ..request.goals };
        Ok(Indexed { loader, evaluation: Evaluation { analysis, setting, goals } })
    }
}

/// The analysis with empty places for all that [`Analysis::reindex`] works out.
fn unindexed(settled: Settled) -> Result<Analysis> {
    let Settled { scored, cut, setting: Setting { bar, .. }, whole, draws } = settled;
    let Scored { draft, model, context, history_keys } = scored;
    let Draft { loader, queue, mapping, mut warnings, triagers, has_reused_ids, own_fit, unsplit, left_out } = draft;
    let request = &loader.request;
    let is_measuring = request.mode.is_measuring();

    let calendar = queue.time.as_ref().and_then(|times| Calendar::spanning(times, &request.zone)).map(Arc::new);
    let (seen_by_scores, warning) = seen_scores::find(request, &queue, &history_keys)?.unzip();
    if is_measuring {
        warnings.extend(warning);
    }
    let lacks_truth = is_measuring && !has_labels(&queue);
    Ok(Analysis {
        likely_truths: if lacks_truth { fields_like_truth(&queue, &mapping)? } else { Vec::new() },
        request: request.clone(),
        words: model.as_ref().map(|model| model.card.words.clone()).unwrap_or_default(),
        queue,
        model,
        own_fit,
        context,
        mapping,
        cut,
        calendar,
        exceptions: Exceptions::none(bar, request.today()),
        novel: NovelRows::default(),
        is_stopped: false,
        stop: None,
        whole,
        unsplit,
        triagers,
        has_reused_ids,
        seen_by_model: None,
        seen_by_scores,
        index: Index::default(),
        evidence: Arc::default(),
        left_out,
        draws,
        in_view: Arc::default(),
        joined: loader.reader.source.joined_fields(),
        axis: None,
        separation: None,
        warnings,
    })
}
