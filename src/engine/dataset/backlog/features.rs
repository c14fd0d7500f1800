//! What the order of a backlog may learn from.

use std::sync::Arc;

use cutline_core::policy::Cut;
use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Cell, Role, Table, count, lacks_field};
use cutline_core::sorting::Ordered;
use cutline_score::backlog::{Corpus, Document, FirstOrder, Ranker};
use eyre::{Result, bail, ensure};

use crate::dataset::Analysis;
use crate::dataset::field_paths::{is_within_any, objects};
use crate::dataset::hindsight::{self, Suspect, without_tags};

/// Every item's words are held in memory.
const MOST_ITEMS: usize = 1_000_000;
const MOST_FIELDS: usize = 1000;
/// A value up to this long is also a term as a whole, as a rule's name or a path should be.
const LONGEST_VALUE_BYTES: usize = 60;

impl Analysis {
    /// The fields whose words and values the order learns from.
    pub fn backlog_fields(&self) -> Result<Vec<String>> {
        const NO_EVIDENCE: [Role; 6] =
            [Role::Id, Role::Time, Role::Group, Role::Weight, Role::Reason, Role::Confidence];
        let all = self.queue.source.fields();
        let choices = &self.request.field_choices;
        let telling = self.telling_fields();
        let used: Vec<&String> = choices.used.iter().map(|used| &used.name).collect();
        let mut named = used.iter().copied().chain(&choices.ignored);
        if let Some(name) = named.find(|name| self.queue.find_field(name).is_none()) {
            bail!("cannot use or ignore '{name}': {}", lacks_field(name, &all));
        }
        let roles = NO_EVIDENCE.iter().filter_map(|role| self.queue.roles.get(role));
        let hidden = self.model.iter().flat_map(|model| &model.card.hidden);
        let passed_over: Vec<&String> = roles.chain(hidden).chain(&telling.score).collect();
        let barred: Vec<&String> = telling.truth.iter().chain(&choices.ignored).collect();
        let takes_all = choices.used.iter().all(|used| used.is_added);
        let mut fields = all.clone();
        fields.retain(|field| !is_within_any(field, &barred));
        let objects = objects(&self.queue)?;
        fields.retain(|field| !objects.contains(field));
        fields.retain(|field| {
            is_within_any(field, &used)
                || takes_all && !is_within_any(field, &passed_over) && !hindsight::is_named_so(&self.queue, field)
        });
        ensure!(!fields.is_empty(), "the items have no text or other field to learn an order from");
        ensure!(
            fields.len() <= MOST_FIELDS,
            "likeliest first reads up to {MOST_FIELDS} fields, and this queue has {}; name some with --use",
            count(fields.len() as u64)
        );
        Ok(fields)
    }

    /// What the labels at hand show to be hindsight among [`Analysis::backlog_fields`].
    pub fn backlog_hindsight(&self) -> Result<Vec<Suspect>> {
        hindsight::suspects(&self.queue, &self.request.field_choices.not_vouched_for(&self.backlog_fields()?))
    }

    /// Reads every item's text but for `hindsight`, which takes seconds on a large queue.
    pub fn ranker(&self, hindsight: &[Suspect]) -> Result<Ranker> {
        let queue = &self.queue;
        let fields = self.backlog_fields()?;
        let suspects: Vec<Option<&Suspect>> =
            fields.iter().map(|field| hindsight.iter().find(|suspect| suspect.field == *field)).collect();
        ensure!(
            queue.len() <= MOST_ITEMS,
            "likeliest first takes up to {} items, and this queue has {}; split it",
            count(MOST_ITEMS as u64),
            count(queue.len() as u64)
        );
        let scores = self.given_scores();
        let sample = self.sample_of_scores();
        let tenths: Vec<f64> = (1..10).filter_map(|tenth| sample.get(sample.len() * tenth / 10).copied()).collect();
        let title = fields.iter().position(|field| queue.role_of(field) == Some(Role::Title));
        let documents = queue.scan(&fields, |first_row, table| {
            let mut documents = Vec::with_capacity(table.len);
            for index in 0..table.len {
                let mut document = document(table, index, &suspects, title, queue.len());
                if let Some(score) = scores.map(|scores| scores[first_row + index]).filter(|score| !score.is_nan()) {
                    document.add_value(fields.len(), &tenths.partition_point(|&tenth| tenth < score).to_string());
                }
                documents.push(document.finish());
            }
            Ok(documents)
        })?;
        let ranks: Vec<f32> = scores.into_iter().flatten().map(|&score| self.rank_of(score, &sample)).collect();
        Ok(Ranker::new(Corpus::new(documents.into_iter().flatten().collect(), &ranks)))
    }

    /// The order before any label is known: by the words if there are any, else by the score, else at random.
    pub fn first_order(&self, words: &str) -> FirstOrder {
        let sign = if self.cut == Cut::InvertedScore { -1.0 } else { 1.0 };
        match self.given_scores() {
            _ if !words.trim().is_empty() => FirstOrder::Words(words.trim().to_owned()),
            Some(scores) => FirstOrder::Score(Arc::new(scores.iter().map(|score| sign * score).collect())),
            None => FirstOrder::Random,
        }
    }

    /// The scores, unless they were made from this queue's labels, of which an order may know only those read.
    pub fn given_scores(&self) -> Option<&[f64]> {
        let learns = self.model.as_ref().is_some_and(|model| model.card.scores_by_labels());
        self.queue.score.as_deref().filter(|_| !learns).map(Vec::as_slice)
    }

    /// In ascending order.
    fn sample_of_scores(&self) -> Vec<f64> {
        let mut scores: Vec<f64> = self.queue.spread_rows(1000).filter_map(|row| self.queue.score_of(row)).collect();
        scores.order_by(f64::total_cmp);
        scores
    }

    /// The share of the `sample` that is less likely to be real than this score. A missing score lies in the middle.
    fn rank_of(&self, score: f64, sample: &[f64]) -> f32 {
        if score.is_nan() || sample.is_empty() {
            return 0.5;
        }
        let under = sample.partition_point(|&other| other < score);
        let up_to = sample.partition_point(|&other| other <= score);
        let rank = (under + up_to) as f32 / (2 * sample.len()) as f32;
        if self.cut == Cut::InvertedScore { 1.0 - rank } else { rank }
    }
}

/// One item's terms. `suspects` has the hindsight in each of the table's columns, `title` is the title's column, and
/// `items` the length of the queue.
fn document(
    table: &Table,
    index: usize,
    suspects: &[Option<&Suspect>],
    title: Option<usize>,
    items: usize,
) -> Document {
    let mut document = Document::among(items);
    for (field, cells) in table.columns.iter().enumerate().filter(|(_, cells)| !cells[index].is_absent()) {
        let text = cells[index].text();
        let text = match suspects[field] {
            None => text.as_ref().into(),
            Some(suspect) if suspect.tags.is_empty() => continue,
            Some(suspect) => without_tags(&text, &suspect.tags),
        };
        if text.len() <= LONGEST_VALUE_BYTES {
            document.add_value(field, canonical(&text).unwrap_or_default());
        }
        if Cell::Text(&text).number().value().is_none() {
            document.add_text(&text);
        }
        if title == Some(field) {
            document.add_title(field, &text);
        }
    }
    document
}
