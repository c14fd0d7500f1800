//! Fits a learned model to a queue: to all of its labels, or to the earlier ones so that the rest can measure it.

use cutline_core::policy::Goals;
use cutline_core::queue::{Queue, Seen, Truth, Warning, WarningKind, count, counted};
use cutline_core::sorting::Ordered;
use cutline_score::Scorecard;
use cutline_score::learned::{self, Examples, LeftOut, TermKind};
use eyre::{Result, bail, ensure};
use jiff::tz::TimeZone;

use super::FieldChoices;
use super::fields::{self, Fields};
use super::sample::{incidents, is_usable, shortfall, thinned};
use super::split::split;

/// The most rows of each truth that are fitted to when there is text, since every word of every row is held in memory.
const MOST_ROWS_WITH_TEXT: usize = 50_000;

/// Gets the share of a fit that is done, and stops it by failing.
pub type FitProgress<'a> = &'a mut dyn FnMut(f64) -> Result<()>;

/// All that a fit needs.
pub(crate) struct Learner<'a> {
    /// The model that has yet to be fitted.
    pub card: &'a Scorecard,
    pub queue: &'a Queue,
    /// The fields that give the answer away.
    pub withheld: Vec<String>,
    pub choices: &'a FieldChoices,
    pub goals: &'a Goals,
    pub zone: &'a TimeZone,
    /// For each row, how many items its label stands for: 1/s for a closure that was sampled at the share s, and else 1.
    /// `None` when all labels were got alike.
    pub weights: Option<Vec<f64>>,
}

/// A model of the earlier part of a queue.
pub(crate) struct Trained {
    /// Still unfitted when there are too few labels.
    pub card: Scorecard,
    /// The rows that the model has not seen, ascending.
    pub unseen: Vec<usize>,
    pub is_fitted: bool,
    /// What the model learned from, or why it could not learn.
    pub summary: Warning,
}

/// What came of fitting a model to the very queue that it scores.
#[derive(Clone)]
pub(crate) enum OwnFit {
    /// There is no model, or it came with its points.
    None,
    /// The model is still unfitted, for the reason that the warning gives.
    TooFewLabels(Warning),
    OnEarlierPart,
}

impl Learner<'_> {
    /// Fits a model for later queues. Too few labels are an error.
    pub(crate) fn on_every_label(&self, progress: FitProgress) -> Result<Scorecard> {
        let queue = self.queue;
        let rows: Vec<usize> = (0..queue.len()).filter(|&row| is_usable(queue, row)).collect();
        ensure!(!rows.is_empty(), "no item has a truth to learn from; name its field with --map truth=FIELD");
        progress(0.0)?;
        match self.fields(&rows)? {
            Ok(fields) => self.fit(fields, &rows, &Seen::of(queue, rows.iter().copied(), self.zone)?, progress),
            Err(lacking) => bail!("there are too few labels to learn from: it needs {lacking}"),
        }
    }

    /// Fits a model that the rest of this queue can measure. Too few labels are only a warning, since reviews may add
    /// more.
    pub(crate) fn on_earlier_part(&self, progress: FitProgress) -> Result<Trained> {
        let queue = self.queue;
        let split = split(self.queue, self.goals, self.zone);
        progress(0.0)?;
        let fields = match self.fields(&split.fitted)? {
            Ok(fields) => fields,
            Err(lacking) => return Ok(self.untrained(&lacking)),
        };
        let seen = split.seen(queue, self.zone)?;
        let mut is_seen = seen.rows_in(queue, self.zone)?;
        for &row in &split.fitted {
            is_seen[row] = true;
        }
        let unseen: Vec<usize> = (0..queue.len()).filter(|&row| !is_seen[row]).collect();
        ensure!(
            !unseen.is_empty(),
            "every later item shares an id, a group or its text with an earlier one, so none is left to measure a learned model; \
             check the id's and the group's field, or use `cutline learn` and try its model on another export"
        );
        let fitted = counted(split.fitted.len() as u64, "label");
        let left = count(unseen.len() as u64);
        let summary = match seen.last_day() {
            Some(day) => format!("The model learned from {fitted} up to {day}, and has not seen {left} later items."),
            None => format!("The model learned from {fitted}, in whole groups, and has not seen {left} other items."),
        };
        let card = self.fit(fields, &split.fitted, &seen, progress)?;
        let summary = WarningKind::Split.says(summary + " Only those measure it.");
        Ok(Trained { card, unseen, is_fitted: true, summary })
    }

    fn untrained(&self, lacking: &str) -> Trained {
        let obstacle = if self.queue.truth.iter().all(|&truth| truth == Truth::Unlabelled) {
            "No item has a truth to learn from. Name its field with --map truth=FIELD.".to_owned()
        } else {
            format!("Too few labels to learn a score: it needs {lacking} in the two thirds that it is fitted to.")
        };
        let unseen = (0..self.queue.len()).collect();
        Trained { card: self.card.clone(), unseen, is_fitted: false, summary: WarningKind::Learning.says(obstacle) }
    }

    /// The fields to fit to the labels of `rows`, or else the labels that are lacking. With a score to start from, one
    /// label is enough.
    fn fields(&self, rows: &[usize]) -> Result<Result<Fields, String>> {
        let lacking = shortfall(self.queue, rows.iter().copied());
        if let Some(lacking) = lacking.clone().filter(|_| rows.is_empty()) {
            return Ok(Err(lacking));
        }
        let fields = fields::choose(self.queue, rows, &self.withheld, self.choices)?;
        Ok(lacking.filter(|_| !fields.has_a_start(self.queue)).map_or(Ok(fields), Err))
    }

    fn fit(&self, mut fields: Fields, labelled: &[usize], seen: &Seen, progress: FitProgress) -> Result<Scorecard> {
        let queue = self.queue;
        let (rows, counts) =
            thinned(queue, labelled, if fields.has_text() { MOST_ROWS_WITH_TEXT } else { labelled.len() });
        let real = rows.iter().map(|&row| queue.truth[row] == Truth::Real).collect();
        let weights = self.weights.as_ref().map(|weights| rows.iter().map(|&row| weights[row]).collect());
        let is_thinned = rows.len() < labelled.len();
        let examples = Examples { real, counts, weights, is_thinned, incidents: incidents(queue, &rows) };
        let mut fitted = learned::fit(fields.read(queue, &rows)?, &examples, &fields.insisted, progress)?;
        for term in fitted.learned.terms.iter_mut().filter(|term| term.kind == TermKind::Text) {
            term.tags = term.fields.iter().map(|field| fields.tags_of(field).to_vec()).collect();
        }
        let in_use = fitted.learned.inputs();
        let tried = fields.used.into_iter().map(|(field, _)| field).chain(fields.signals);
        let idle = tried.filter(|field| !in_use.contains(field));
        let idle = idle.map(|field| LeftOut { field, why: "it does not help to tell real from benign".to_owned() });
        fitted.learned.left_out = fields.left_out.into_iter().chain(idle).collect();
        fitted.learned.left_out.order_by_key(|left| left.leak().is_none());
        match &self.choices.switched {
            Some(switched) => self.card.fitted(fitted, &seen.with(&switched.in_view)),
            None => self.card.fitted(fitted, seen),
        }
    }
}
