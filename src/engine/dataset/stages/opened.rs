//! The first stage: the source is open, and all that can be known before its items are read is known.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Queue, Records, Role, Warning, counted, lacks_field, same_name};
use cutline_read::{Loaded, Loader, Pace, Source};
use cutline_score::Scorecard;
use eyre::{Result, WrapErr, bail, ensure};

use super::reader;
use crate::dataset::hindsight::known_fields;
use crate::dataset::labels::{header_truth, reviews};
use crate::dataset::learning::{Learner, sample_weights};
use crate::dataset::triagers::{TriagerFile, only_explains};
use crate::dataset::{OtherTriagers, Request, Selection, incidents};

/// A source whose first records have been read, and the model that fits it.
pub struct QueueLoader {
    pub request: Arc<Request>,
    pub reader: Loader,
    /// The model, chosen or recognised. It is still unfitted when it is to learn from the queue itself.
    pub(super) card: Option<Arc<Scorecard>>,
    /// The labelled items of `--history`.
    pub(super) past: Option<Queue>,
    /// The files of the other triagers, read in full.
    pub(super) others: Vec<TriagerFile>,
}

impl QueueLoader {
    /// Opens the request's inputs.
    pub fn new(request: Request) -> Result<QueueLoader> {
        let source = Source::open_at(request.mode.pace(), &request.inputs, request.read_options.clone())?;
        let source = Arc::new(source);
        match QueueLoader::on(source.clone(), request.clone()) {
            Err(refusal) => QueueLoader::inside_envelope(source, request).unwrap_or(Err(refusal)),
            opened => opened,
        }
    }

    /// Opens files again at the path of their records, if that path is beyond doubt. A policy then saves the path.
    fn inside_envelope(source: Arc<Source>, mut request: Request) -> Option<Result<QueueLoader>> {
        let can_be_read_again = request.inputs.iter().chain(&request.read_options.join).all(|input| !input.is_pipe());
        let (reader, card) = reader::with_model(source, &request).ok().filter(|_| can_be_read_again)?;
        let path = reader.unknown_envelope().filter(|_| !has_own_shape(card.as_deref()))?.sure_path?;
        request.read_options.mapping.records = Some(path.clone());
        Some(QueueLoader::new(request).inspect(|loader| loader.reader.source.note_found_records(&path)))
    }

    /// For a source that is open already, such as standard input under another mapping.
    pub fn on(source: Arc<Source>, request: Request) -> Result<QueueLoader> {
        refuse_lacking_join(&source, &request)?;
        let (reader, card) = reader::with_model(source, &request)?;
        if !has_own_shape(card.as_deref()) {
            reader.refuse_unknown_envelope()?;
        }
        if let Some(card) = card.as_deref().filter(|_| request.others.must_agree) {
            refuse_deciding_model(card, &reader, &request)?;
        }
        let others = TriagerFile::read_all(&request)?;
        let mut loader = QueueLoader { request: Arc::new(request), reader, card, past: None, others };
        loader.past = loader.read_past()?;
        loader.fit_to_past()?;
        Ok(loader)
    }

    fn read_past(&self) -> Result<Option<Queue>> {
        if self.request.history.is_empty() {
            return Ok(None);
        }
        let loader = QueueLoader::new(Request {
            inputs: self.request.history.clone(),
            mode: self.request.mode.at(Pace::Bulk),
            required: Vec::new(),
            history: Vec::new(),
            joined: Vec::new(),
            exceptions: Arc::default(),
            selection: Selection::default(),
            others: OtherTriagers::default(),
            ..Request::clone(&self.request)
        })?;
        let mut past = reviews::overlay(&loader.request, loader.reader.load(|_| Ok(()))?)?;
        incidents::find(&loader.request, self.card.as_deref(), &mut past, self.learns())?;
        let Loaded { queue, mapping, .. } = past;
        header_truth::to_learn_from(&loader.request, &queue, &mapping).map(Some)
    }

    /// An unfitted model learns from the history when there is one, which leaves the whole queue to measure it.
    fn fit_to_past(&mut self) -> Result<()> {
        let Some(card) = self.unfitted_card() else { return Ok(()) };
        let Some(past) = &self.past else {
            ensure!(
                !self.request.mode.is_followed(),
                "a followed file has no earlier part to learn from; fit a model with `cutline learn`, or give --history"
            );
            return Ok(());
        };
        let learner = self.learner(card, past, &self.reader.mapping, &mut Vec::new())?;
        let fitted = learner.on_every_label(&mut |_| Ok(())).wrap_err("--history")?;
        self.card = Some(Arc::new(fitted));
        Ok(())
    }

    /// The field that would be tried first as the group, as far as names show.
    pub fn named_group(&self) -> Option<String> {
        incidents::named_group(&self.reader.mapping, &self.reader.source.fields(), &self.reader.roles())
    }

    /// Whether a model is fitted to the queue itself, so that nothing can be scored before the whole queue is read.
    pub fn learns(&self) -> bool {
        self.unfitted_card().is_some()
    }

    pub(super) fn unfitted_card(&self) -> Option<&Scorecard> {
        self.card.as_deref().filter(|card| card.is_unfitted())
    }

    /// `warnings` gains a note when the labels of a live policy's sample are weighed.
    pub(super) fn learner<'a>(
        &'a self,
        card: &'a Scorecard,
        queue: &'a Queue,
        mapping: &Mapping,
        warnings: &mut Vec<Warning>,
    ) -> Result<Learner<'a>> {
        let Request { field_choices: choices, goals, zone, .. } = &*self.request;
        let weights = sample_weights(&self.request, queue)?.map(|weights| {
            warnings.push(weights.note);
            weights.by_row
        });
        Ok(Learner { card, queue, withheld: known_fields(queue, mapping), choices, goals, zone, weights })
    }

    /// The rows that `--where`, `--since` and `--until` choose. `None` when the request selects nothing.
    pub(super) fn chosen_rows(&self, queue: &Queue, warnings: &mut Vec<Warning>) -> Result<Option<Vec<usize>>> {
        let Request { selection, zone, mode, .. } = &*self.request;
        if selection.is_everything() {
            return Ok(None);
        }
        let (rows, warning) = selection.rows(queue, zone)?;
        ensure!(
            !rows.is_empty() || queue.is_empty() || mode.is_followed(),
            "none of the {} is chosen by '{}'",
            counted(queue.len() as u64, "row"),
            selection.in_words()
        );
        warnings.extend(warning);
        Ok(Some(rows))
    }

    /// Names a field that a learned model reads and no record so far has.
    pub(super) fn refuse_lacking_input(&self) -> Result<()> {
        let fields = self.reader.source.fields();
        let mut read = self.card.iter().flat_map(|card| card.fitted_fields());
        match read.find(|own| !fields.is_empty() && !fields.iter().any(|field| same_name(field, own))) {
            Some(field) => bail!(
                "the model reads '{field}', but {}; export that field too, or learn again with --ignore {field}",
                lacks_field(&field, &fields)
            ),
            None => Ok(()),
        }
    }
}

/// Whether a model knows what its items look like. Such an item may hold lists of scored things, as an envelope does.
fn has_own_shape(card: Option<&Scorecard>) -> bool {
    card.is_some_and(|card| !card.is_unfitted())
}

fn refuse_lacking_join(source: &Source, request: &Request) -> Result<()> {
    let joined = source.joined_fields();
    for field in &request.joined {
        ensure!(
            joined.iter().any(|own| same_name(own, field)),
            "the policy decides by '{field}' from a joined file; give this export's with --join FILE"
        );
    }
    Ok(())
}

/// Triagers agree on what their files say, so a model beside them may explain items but not decide them.
fn refuse_deciding_model(card: &Scorecard, reader: &Loader, request: &Request) -> Result<()> {
    let roles = reader.roles();
    let cut = request.choose_cut(|role| role == Role::Score || roles.contains_key(&role))?;
    ensure!(
        only_explains(card, cut),
        "triagers agree on the answers in their files, and a model scores this queue; save its scores with \
         `cutline score --json`, or use the file's own with --map score=FIELD"
    );
    Ok(())
}
