//! Reads as much of a queue as can be read, to show how the queue is understood and what is wrong with it.

use cutline_core::mapping::{FieldNames, Mapping};
use cutline_core::queue::{Queue, Records, Truth, Warning};
use cutline_engine::dataset::{Analysis, QueueLoader, Request, incidents};
use cutline_read::{Loaded, MappingQuestion, Source};
use eyre::Result;

/// A queue as far as it could be read, with what stood in the way of the rest.
pub struct Inspection {
    loader: QueueLoader,
    pub(crate) queue: Queue,
    pub(crate) mapping: Mapping,
    /// The name of the model that scores the queue.
    pub(crate) model: Option<String>,
    /// What must be settled before another command reads the queue.
    pub(crate) questions: Vec<String>,
    pub(crate) warnings: Vec<Warning>,
}

impl Inspection {
    /// A role that cannot be read yet is left out, so that the rest can still be shown. `read` makes one pass over the
    /// queue, and may show its progress.
    pub fn of(mut request: Request, read: fn(&QueueLoader) -> Result<Loaded>) -> Result<Inspection> {
        let mut loader = QueueLoader::new(request.clone())?;
        let mut questions = Vec::new();
        let loaded = loop {
            let error = match read(&loader) {
                Ok(loaded) => break loaded,
                Err(error) => error,
            };
            let Some(role) = MappingQuestion::of(&error).map(MappingQuestion::role) else { return Err(error) };
            let no_field = FieldNames::One(String::new());
            if request.read_options.mapping.fields.insert(role, no_field.clone()) == Some(no_field) {
                return Err(error);
            }
            questions.push(format!("{error:#}"));
            loader = QueueLoader::on(loader.reader.source, request.clone())?;
        };
        let mut whole = loaded.clone();
        incidents::find(&loader.request, None, &mut whole, true)?;
        let (Loaded { queue, mapping, mut warnings }, model) = match loader.assemble(loaded) {
            Ok(evaluation) if questions.is_empty() => {
                let model = evaluation.analysis.model.map(|model| model.card.name.clone());
                let Analysis { queue, mapping, warnings, .. } = evaluation.analysis;
                (Loaded { queue, mapping, warnings }, model)
            }
            Err(error) if questions.is_empty() => {
                questions.push(format!("{error:#}"));
                (whole.clone(), None)
            }
            _ => (whole.clone(), None),
        };
        warnings.extend(whole.warnings);
        Warning::arrange(&mut warnings);
        Ok(Inspection { loader, queue, mapping, model, questions, warnings })
    }

    pub(crate) fn source(&self) -> &Source {
        &self.loader.reader.source
    }

    pub(crate) fn items(&self) -> u64 {
        self.items_where(|_| true)
    }

    pub(crate) fn unreadable(&self) -> u64 {
        self.items_where(|row| self.queue.marks[row].any_unreadable())
    }

    /// The number of items at each level of severity, by the level's name.
    pub(crate) fn by_level(&self) -> Vec<(&str, u64)> {
        let levels = self.queue.scale.levels();
        levels.map(|(level, name)| (name, self.items_where(|row| self.queue.level(row) == level))).collect()
    }

    /// The number of real, benign and unlabelled items.
    pub(crate) fn by_truth(&self) -> Vec<(&str, u64)> {
        Truth::ALL.map(|truth| (truth.name(), self.items_where(|row| self.queue.truth[row] == truth))).into()
    }

    fn items_where(&self, counts: impl Fn(usize) -> bool) -> u64 {
        (0..self.queue.len()).filter(|&row| counts(row)).map(|row| self.queue.weight_of(row)).sum()
    }

    pub(crate) fn burst_fields(&self) -> Vec<&str> {
        self.queue.bursts.iter().map(|bursts| bursts.field.as_str()).collect()
    }

    /// The fields that hold a value rather than further fields.
    pub(crate) fn fields(&self) -> Vec<String> {
        let fields = self.source().fields();
        let parents = fields.iter().flat_map(|field| field.match_indices('.').map(|(dot, _)| &field[..dot]));
        let parents: foldhash::HashSet<&str> = parents.collect();
        fields
            .iter()
            .filter(|field| !parents.contains(field.as_str()) || self.has_plain_value(field))
            .cloned()
            .collect()
    }

    /// Whether some record of the sample has something other than an object in this field.
    fn has_plain_value(&self, field: &str) -> bool {
        self.source().sample().iter().filter_map(|record| record.get(field)).any(|value| !value.is_object())
    }
}
