//! A stream is decided before the rest of it is known, so nothing that decides may come from its first records.

use std::sync::Arc;

use cutline_core::mapping::FieldNames;
use cutline_core::policy::{Bar, Cut, Then};
use cutline_core::queue::condition::field_named;
use cutline_core::queue::{Records, Role, lacks_field, same_name};
use cutline_read::{Pace, StreamEvent, role_named};
use cutline_score as score;
use eyre::{Result, bail, ensure};

use super::opened::QueueLoader;
use super::reader::is_mapped;
use crate::dataset::request::score_span::sampled_scores;
use crate::dataset::warnings::doubts;
use crate::dataset::{Evaluation, Inference, Request};

/// Of those that have been handed on, so that a message about a stream can quote its recent records.
const RECORDS_KEPT: usize = 10_000;
/// Enough that a run of low scores is not taken for another scale.
const SCORES_KEPT: usize = 200;

impl QueueLoader {
    /// Opens a file to be followed. What no policy, preset or flag says is fixed beforehand: the bar cuts a
    /// confidence from 0 to 1, and each role that decides is read from the field of its own name.
    pub fn following(mut request: Request) -> Result<QueueLoader> {
        ensure!(request.inputs.len() == 1, "--follow takes one file; run one cutline for each");
        let had_policy = request.is_pinned();
        request.inference = Inference::Pinned;
        let supplied = request.model.iter().flat_map(|card| card.supplies.iter().chain([&Role::Score]));
        let supplied: Vec<Role> = supplied.copied().collect();
        let has = |role| supplied.contains(&role) || is_mapped(&request.read_options.mapping, role);
        let cuts_score = request.invert || has(Role::Score) && !has(Role::Confidence);
        // A policy of exceptions alone has nothing to cut.
        let cuts_nothing = request.cut.is_none()
            && request.model.is_none()
            && request.bar == Some(Bar::None)
            && request.exceptions.iter().any(|each| each.then == Then::Close);
        let cut = request
            .choose_cut(|role| !cuts_nothing && (request.cut.is_some() || (role == Role::Score) == cuts_score))?;
        request.cut = Some(cut);
        ensure!(has_bar(&request, cut), "a stream has no range of scores to take a bar from; give --bar or --policy");
        let floor_is_off = request.floor.as_deref().is_some_and(|floor| floor.trim().eq_ignore_ascii_case("off"));
        request.mode = request.mode.at(Pace::Followed);
        let mut loader = QueueLoader::new(request)?;
        let needed = [
            (Role::Severity, !floor_is_off),
            (Role::Verdict, matches!(cut, Cut::Confidence | Cut::Verdict) || loader.has_field("verdict")),
            (Role::Confidence, cut == Cut::Confidence),
            (Role::Score, matches!(cut, Cut::Score | Cut::InvertedScore)),
        ];
        let needed = needed.into_iter().filter(|(role, needed)| *needed && !had_policy && !supplied.contains(role));
        for (role, _) in needed {
            loader.reader.mapping.fields.entry(role).or_insert(FieldNames::One(role.name().to_owned()));
            loader.reader.required.push(role);
        }
        loader.reader.mapping.scale.get_or_insert(1);
        // The first record may be a broken one, and a reopened item is known by its id.
        if !loader.reader.roles().contains_key(&Role::Id) {
            loader.reader.mapping.fields.entry(Role::Id).or_insert(FieldNames::One("id".to_owned()));
        }
        if loader.is_table() {
            loader.refuse_lacking_field()?;
        }
        Ok(loader)
    }

    /// Makes an evaluation of each run of items as it arrives, or says why they are held back. Unless the stream
    /// `is_read_again`, a run's text can be read only until `take` returns.
    pub fn stream(
        &self,
        is_read_again: bool,
        mut take: impl FnMut(Result<Evaluation, String>) -> Result<()>,
    ) -> Result<()> {
        let mut models = Vec::new();
        let earlier = Arc::default();
        let mut latest_scores = Vec::new();
        self.reader.stream((!is_read_again).then_some(RECORDS_KEPT), |event| match event {
            StreamEvent::Waiting(doubt) => take(Err(doubt)),
            StreamEvent::Items(loaded) if loaded.queue.is_empty() => self.refuse_unread_verdict(),
            StreamEvent::Items(loaded) => {
                self.refuse_unread_verdict()?;
                models.extend(score::models_behind_scores(&loaded.queue)?);
                models.dedup();
                score::refuse_mixed_scores(&models)?;
                let mut batch = self.assemble_after(Some(Arc::clone(&earlier)), *loaded, &mut |_| Ok(()))?;
                doubt_the_scale(&mut batch, &mut latest_scores);
                take(Ok(batch))
            }
        })
    }

    /// A verdict that the stream ignored would let items close that a triager wants escalated.
    pub fn refuse_unread_verdict(&self) -> Result<()> {
        let QueueLoader { request, reader: loader, .. } = self;
        let is_said = loader.mapping.fields.contains_key(&Role::Verdict)
            || request.is_pinned() && request.policy.is_some()
            || loader.roles().contains_key(&Role::Verdict)
            || loader.mapping.preset.is_some()
            || request.model.as_ref().is_some_and(|card| card.supplies.contains(&Role::Verdict));
        let is_verdict = |field: &String| role_named(field) == Some(Role::Verdict) && !loader.reserved.contains(field);
        match loader.source.fields().into_iter().find(is_verdict).filter(|_| !is_said) {
            Some(field) => bail!(
                "'{field}' looks like a verdict, and a stream does not guess; use it with --map verdict={field}, or \
                 leave it out with --map verdict="
            ),
            None => Ok(()),
        }
    }

    /// Says which field that a policy or a flag needs is in no record so far.
    pub fn refuse_lacking_field(&self) -> Result<()> {
        self.refuse_lacking_input()?;
        let loader = &self.reader;
        let fields = self.reader.source.fields();
        let found = loader.roles();
        for exception in self.request.exceptions.iter().filter(|_| !fields.is_empty()) {
            let is_supplied = |name: &str| self.request.model.is_some() && name.parse::<Role>().is_ok();
            let is_known = |name: &&String| field_named(name, &fields, &found).is_some() || is_supplied(name);
            if let Some(name) = exception.when.fields().iter().find(|name| !is_known(name)) {
                bail!("the exception '{}' reads '{name}', but {}", exception.name, lacks_field(name, &fields));
            }
        }
        let lacking = loader.required.iter().filter(|role| !found.contains_key(role) && !fields.is_empty());
        let mut lacking = lacking.filter_map(|role| Some((role, loader.mapping.fields.get(role)?.names().first()?)));
        let Some((role, field)) = lacking.next() else { return Ok(()) };
        let other = match role {
            Role::Severity => ", or use --floor off",
            Role::Verdict | Role::Confidence => ", or cut a score with --cut score",
            _ => "",
        };
        let lacks = lacks_field(field, &fields);
        bail!("the {role} should come from '{field}', but {lacks}; name the right one with --map {role}=FIELD{other}")
    }

    /// Whether the items of a pipe can be decided as they come, exactly as they would be at its end.
    pub fn is_settled(&self) -> Result<bool> {
        let QueueLoader { request, reader: loader, .. } = self;
        let recognised = if request.is_pinned() { None } else { score::recognise(&loader.source.fields())? };
        let card = request.model.as_deref().or(recognised.as_ref());
        let looks_at_other_rows = card.is_some_and(|card| !card.scores_each_item_alone())
            || loader.mapping.rows_are_updates()
            || loader.update_fields().is_some()
            || !request.read_options.join.is_empty()
            || !request.others.files.is_empty();
        let roles = loader.roles();
        let has = |role| roles.contains_key(&role);
        let cuts_confidence = request.choose_cut(has).is_ok_and(|cut| cut == Cut::Confidence);
        // A later line of JSON may bring a field whose name fits a role better.
        let is_final = |role: Role| {
            loader.mapping.fields.contains_key(&role) && has(role)
                || roles.get(&role).is_some_and(|field| same_name(field, role.name()))
        };
        let has_all = [Role::Severity, Role::Verdict, Role::Confidence].into_iter().all(is_final);
        let knows_roles = request.is_pinned()
            || self.is_table() && !loader.severity_rests_on_values()
            || cuts_confidence && has_all && card.is_none();
        let knows_bar = cuts_confidence || request.bar.is_some() || card.is_some() || !has(Role::Score);
        let is_whole_so_far = loader.source.is_open_ended() && self.refuse_lacking_field().is_ok();
        Ok(is_whole_so_far && !looks_at_other_rows && knows_roles && knows_bar)
    }

    /// A header names every field that will ever come.
    fn is_table(&self) -> bool {
        self.reader.source.formats().iter().any(|format| format.starts_with("CSV") || format.starts_with("TSV"))
    }

    fn has_field(&self, name: &str) -> bool {
        self.reader.source.fields().iter().any(|field| same_name(field, name))
    }
}

/// A slow stream's batches are too small to show a scale, so the latest scores are judged together.
fn doubt_the_scale(batch: &mut Evaluation, latest_scores: &mut Vec<f64>) {
    if batch.request.score_span.is_none() {
        return;
    }
    latest_scores.extend(sampled_scores(&batch.queue));
    latest_scores.drain(..latest_scores.len().saturating_sub(SCORES_KEPT));
    let warning = doubts::other_scale(batch, latest_scores);
    if !batch.doubts_the_bar() {
        batch.analysis.warnings.extend(warning);
        batch.drop_accepted_doubts();
    }
}

fn has_bar(request: &Request, cut: Cut) -> bool {
    request.bar.is_some() || request.model.is_some() || !matches!(cut, Cut::Score | Cut::InvertedScore)
}
