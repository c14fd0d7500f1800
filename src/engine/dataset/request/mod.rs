//! What the user asked for, from flags and a policy file, before any data is read.

mod mode;
mod saved;
pub(super) mod score_span;
mod selection;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::{Bar, Cut, Exception, Goals, PolicyScope, Shares};
use cutline_core::queue::{Doubt, Role};
use cutline_read::{Input, ReadOptions};
use cutline_score as score;
use cutline_score::Scorecard;
use eyre::{Result, WrapErr, ensure};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

pub use self::mode::{Inference, Mode};
pub use self::saved::SavedPolicy;
pub(crate) use self::saved::{BurstFields, SavedRule};
use self::score_span::ScoreSpan;
pub use self::selection::Selection;
use crate::dataset::learning::FieldChoices;

/// For each field, the share of items that have it.
pub(crate) type FilledShares = BTreeMap<String, f64>;

/// All that a run is asked to do. A policy file supplies one, and flags are then laid over it.
#[derive(Clone)]
pub struct Request {
    pub inputs: Vec<Input>,
    pub read_options: ReadOptions,
    /// Mapped roles whose field must be there.
    pub required: Vec<Role>,
    pub inference: Inference,
    /// The policy file that the request came from.
    pub policy: Option<PathBuf>,
    /// What that file says of its sign-off.
    pub saved: Option<Arc<SavedPolicy>>,
    /// The rules and the triager that the policy has seen. `None` covers everything.
    pub scope: Option<Arc<PolicyScope>>,
    /// The policy file says nothing of what closes.
    pub policy_sets_no_rule: bool,
    /// The doubts whose guess the user has confirmed.
    pub accepted: BTreeSet<Doubt>,
    /// Where the scores lay that the policy was chosen on.
    pub score_span: Option<ScoreSpan>,
    /// The fields that the policy reads, and that only some of the items which it was chosen on had.
    pub sparse_fields: FilledShares,
    pub model: Option<Arc<Scorecard>>,
    /// The file that the model was read from.
    pub model_path: Option<PathBuf>,
    pub cut: Option<Cut>,
    /// A high score means benign.
    pub invert: bool,
    pub bar: Option<Bar>,
    /// The name of a severity, or `off`. It can be checked only once the queue's scale is known.
    pub floor: Option<String>,
    pub exceptions: Arc<Vec<Exception>>,
    /// The rows that are measured or learned from.
    pub selection: Selection,
    pub goals: Goals,
    pub zone: TimeZone,
    /// The present, when the user has given another than the clock's.
    pub now: Option<Timestamp>,
    pub mode: Mode,
    /// The user's own choice between each message's arrival and the present.
    pub at_arrival: Option<bool>,
    /// How long after an item's arrival its label counts as known.
    pub label_delay: Option<SignedDuration>,
    /// Labelled items from before the queue.
    pub history: Vec<Input>,
    /// The fields that a model may learn from, or that the user vouches for.
    pub field_choices: FieldChoices,
    /// The store that was named. See [`Request::store_path`] for the one in use.
    pub store: Option<PathBuf>,
    /// The store that a policy was given when nobody named one. Its queues' own stores are linked to it.
    pub shared_store: Option<PathBuf>,
    /// Fields that the policy took from a joined file, and must again.
    pub joined: Vec<String>,
    /// What the policy did on the export that it was chosen on, unless a flag has changed it.
    pub expected: Option<Shares>,
    pub others: OtherTriagers,
    /// The last day of the items that the policy was chosen on.
    pub compared_until: Option<jiff::civil::Date>,
}

/// The files in which other triagers answer about the queue's items.
#[derive(Clone, Default)]
pub struct OtherTriagers {
    pub files: Vec<Input>,
    /// An item closes only when every triager closes it. Otherwise the other triagers are only compared.
    pub must_agree: bool,
    /// How a policy reads each file. The policy needs as many files as it has mappings.
    pub mappings: Vec<Mapping>,
}

impl Default for Request {
    fn default() -> Request {
        Request {
            inputs: Vec::new(),
            read_options: ReadOptions::default(),
            required: Vec::new(),
            inference: Inference::Allowed,
            policy: None,
            saved: None,
            scope: None,
            policy_sets_no_rule: false,
            accepted: BTreeSet::new(),
            score_span: None,
            sparse_fields: FilledShares::new(),
            model: None,
            model_path: None,
            cut: None,
            invert: false,
            bar: None,
            floor: None,
            exceptions: Arc::default(),
            selection: Selection::default(),
            goals: Goals::default(),
            zone: TimeZone::UTC,
            now: None,
            mode: Mode::default(),
            at_arrival: None,
            label_delay: None,
            history: Vec::new(),
            field_choices: FieldChoices::default(),
            store: None,
            shared_store: None,
            joined: Vec::new(),
            expected: None,
            others: OtherTriagers::default(),
            compared_until: None,
        }
    }
}

impl Request {
    /// Such as `march.csv`, or `march.csv and 2 more`.
    pub fn title(&self) -> String {
        let first = self.inputs.first().map(Input::name).unwrap_or_default();
        let name = Path::new(&first).file_name().map_or(first.clone(), |name| name.display().to_string());
        match self.inputs.len() {
            0 | 1 => name,
            count => format!("{name} and {} more", count - 1),
        }
    }

    /// Whether the model and the roles that decide are fixed, and so never found by name or shape.
    pub fn is_pinned(&self) -> bool {
        self.inference == Inference::Pinned
    }

    /// Whether the request's model is fitted on every reading, and does not come with its points.
    pub fn learns(&self) -> bool {
        self.model.as_ref().is_some_and(|card| card.is_unfitted())
    }

    /// Changes the model, or the built-in one that has the setting when none was chosen.
    pub fn edit_model(&mut self, edit: &cutline_score::CardEdit) -> Result<()> {
        let card = match self.model.take() {
            Some(card) => card,
            None => Arc::new(load_model(edit.model_name())?),
        };
        self.model = Some(Arc::new(edit.apply(&card)?));
        Ok(())
    }

    /// The day on which exceptions are judged to have expired.
    pub fn today(&self) -> jiff::civil::Date {
        self.zone.to_datetime(self.now.unwrap_or_else(Timestamp::now)).date()
    }

    /// What the bar cuts, given the roles that a queue or a table has.
    pub fn choose_cut(&self, has: impl Fn(Role) -> bool) -> Result<Cut> {
        // A confidence is one of a learned model's inputs.
        let of_model = self.model.as_ref().filter(|card| card.is_made_by_fitting()).map(|_| Cut::Score);
        Cut::choose(self.cut.or(of_model), self.invert, &has).checked(self.invert, &has)
    }
}

/// A built-in model by its name, or a model file.
pub fn load_model(name: &str) -> Result<Scorecard> {
    if let Some(card) = score::latest_built_in(name) {
        return card;
    }
    ensure!(
        Path::new(name).exists(),
        "'{name}' is neither a model file nor a built-in model ({})",
        score::built_in_names().collect::<Vec<_>>().join(", ")
    );
    Scorecard::parse(&std::fs::read_to_string(name).wrap_err_with(|| format!("cannot read {name}"))?, name)
}
