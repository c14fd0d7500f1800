//! A stream is decided before the rest of it is known, so nothing that decides may come from its first records.

use std::sync::Arc;

use cutline_core::mapping::{FieldNames, Mapping};
use cutline_core::policy::{Bar, Cut, Then};
use cutline_core::queue::condition::field_named;
use cutline_core::queue::{Records, Role, Roles, lacks_field, same_name};
use cutline_read::{Pace, StreamEvent, role_named};
use cutline_score as score;
use eyre::{Result, bail, ensure};

use super::opened::QueueLoader;
use super::reader::{filled_roles, is_mapped};
use crate::dataset::request::score_span::sampled_scores;
use crate::dataset::warnings::doubts;
use crate::dataset::{Evaluation, Inference, Request};

/// How many records are kept after they are handed on, so that a message about a stream can quote recent ones.
const RECORDS_KEPT: usize = 10_000;
/// Enough scores that a run of low ones is not taken for another scale.
const SCORES_KEPT: usize = 200;

impl QueueLoader {
    /// Opens a file to be followed. What no policy, preset or flag says is fixed beforehand: the bar cuts a
    /// confidence from 0 to 1, and each role that decides is read from the field of its own name.
    pub fn following(mut request: Request) -> Result<QueueLoader> {
        ensure!(request.inputs.len() == 1, "--follow takes one file; run one cutline for each");
        let had_policy = request.is_pinned();
        request.inference = Inference::Pinned;
        let supplied = request.model.as_deref().map_or(Vec::new(), filled_roles);
        let cut = fixed_cut(&request, &supplied)?;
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
        for (role, is_needed) in needed {
            if !is_needed || had_policy || supplied.contains(&role) {
                continue;
            }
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
        take: &mut dyn FnMut(Result<Evaluation, String>) -> Result<()>,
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
        let mut fields = loader.source.fields().into_iter();
        let verdict = fields.find(|field| role_named(field) == Some(Role::Verdict) && !loader.reserved.contains(field));
        match verdict.filter(|_| !is_said) {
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
            let mut unknown =
                exception.when.fields().iter().filter(|name| field_named(name, &fields, &found).is_none());
            // A model may supply any role.
            if let Some(name) = unknown.find(|name| self.request.model.is_none() || name.parse::<Role>().is_err()) {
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
        let cuts_confidence =
            request.choose_cut(|role| roles.contains_key(&role)).is_ok_and(|cut| cut == Cut::Confidence);
        let needed = [Role::Severity, Role::Verdict, Role::Confidence];
        let has_all = needed.into_iter().all(|role| is_final(role, &loader.mapping, &roles));
        let knows_roles = request.is_pinned()
            || self.is_table() && !loader.severity_rests_on_values()
            || cuts_confidence && has_all && card.is_none();
        let knows_bar = cuts_confidence || request.bar.is_some() || card.is_some() || !roles.contains_key(&Role::Score);
        let is_whole_so_far = loader.source.is_open_ended() && self.refuse_lacking_field().is_ok();
        Ok(is_whole_so_far && !looks_at_other_rows && knows_roles && knows_bar)
    }

    /// Whether the source has a header, which names every field that will ever come.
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

/// The cut of a followed stream, from the request alone. `supplied` are the roles that the model fills.
fn fixed_cut(request: &Request, supplied: &[Role]) -> Result<Cut> {
    let mapping = &request.read_options.mapping;
    let has_score = supplied.contains(&Role::Score) || is_mapped(mapping, Role::Score);
    let has_confidence = supplied.contains(&Role::Confidence) || is_mapped(mapping, Role::Confidence);
    let cuts_score = request.invert || has_score && !has_confidence;
    // A policy of exceptions alone has nothing to cut.
    let cuts_nothing = request.cut.is_none()
        && request.model.is_none()
        && request.bar == Some(Bar::None)
        && request.exceptions.iter().any(|each| each.then == Then::Close);
    request.choose_cut(|role| !cuts_nothing && (request.cut.is_some() || (role == Role::Score) == cuts_score))
}

/// Whether a role's field can no longer change. A later line of JSON may bring a field whose name fits the role better.
fn is_final(role: Role, mapping: &Mapping, found: &Roles) -> bool {
    found.get(&role).is_some_and(|field| mapping.fields.contains_key(&role) || same_name(field, role.name()))
}
