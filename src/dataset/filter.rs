//! Which items a filter means.

use eyre::{Result, bail, eyre};
use foldhash::HashMap;
use jiff::civil::{Date, DateTime};
use rayon::prelude::*;

use super::Evaluation;
use crate::policy::{Decider, Outcome};
use crate::queue::condition::{Comparison, Condition, Constant, Literal, Operator};
use crate::queue::{Cell, Role, Table, lacks_field};
use crate::store::{Judgement, Review};

/// Names that a filter reads from the decision's own columns, as the screen shows them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Own {
    Score,
    Confidence,
    Severity,
    Verdict,
    Truth,
    Time,
    Outcome,
    Decision,
    DecidedBy,
    Flags,
    Band,
    Review,
    Note,
    Reviewer,
    Tag,
}

const OWN: [(&str, Own); 15] = [
    ("score", Own::Score),
    ("confidence", Own::Confidence),
    ("severity", Own::Severity),
    ("verdict", Own::Verdict),
    ("truth", Own::Truth),
    ("time", Own::Time),
    ("outcome", Own::Outcome),
    ("decision", Own::Decision),
    ("decided_by", Own::DecidedBy),
    ("flags", Own::Flags),
    ("band", Own::Band),
    ("review", Own::Review),
    ("note", Own::Note),
    ("reviewer", Own::Reviewer),
    ("tag", Own::Tag),
];

/// What people have added. A queue's own field of such a name comes first, and `cutline.note` reaches past it.
const HANDOVER: [Own; 4] = [Own::Review, Own::Note, Own::Reviewer, Own::Tag];

impl Own {
    fn named(name: &str, evaluation: &Evaluation) -> Option<Own> {
        let (queue, bare) = (&evaluation.queue, name.strip_prefix("cutline.").unwrap_or(name));
        let (_, own) = OWN.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(bare))?;
        let is_held = match own {
            _ if HANDOVER.contains(&own) => queue.find_field(name).is_none(),
            _ if bare != name => false,
            Own::Score => queue.score.is_some(),
            Own::Confidence => queue.confidence.is_some(),
            Own::Severity => queue.severity.is_some(),
            Own::Verdict => queue.verdict.is_some(),
            Own::Time => queue.time.is_some(),
            Own::Band => evaluation.model.is_some(),
            _ => true,
        };
        is_held.then_some(own)
    }

    /// Its values, when they are a fixed few.
    fn words(self) -> Option<Vec<&'static str>> {
        match self {
            Own::Outcome => Some(Outcome::ALL.map(Outcome::name).into()),
            Own::Truth => Some(vec!["real", "benign", "unlabelled"]),
            Own::Verdict => Some(vec!["close", "escalate"]),
            Own::Decision => Some(vec!["close", "escalate", "exclude"]),
            Own::Review => Some(vec!["real", "benign", "unsure", "none"]),
            _ => None,
        }
    }
}

#[derive(Clone, PartialEq)]
enum Origin {
    Own(Own),
    /// An index into the fields that are read from the source.
    Field(usize),
    /// Whether the item has one of these tags.
    Tagged(Vec<String>),
}

/// A condition whose names have been checked against a queue.
#[derive(Clone, PartialEq)]
pub struct Filter {
    condition: Condition,
    origins: Vec<Origin>,
    fields: Vec<String>,
}

impl Filter {
    pub fn new(text: &str, evaluation: &Evaluation) -> Result<Filter> {
        let mut condition: Condition = text.parse().map_err(|message: String| eyre!(message))?;
        let queue = &evaluation.queue;
        let (mut origins, mut fields) = (Vec::new(), Vec::new());
        for name in condition.fields() {
            let role = name.parse::<Role>().ok();
            if let Some(own) = Own::named(name, evaluation) {
                origins.push(Origin::Own(own));
            } else if let Some(field) = queue.find_field(name).or_else(|| queue.roles.get(&role?).cloned()) {
                origins.push(Origin::Field(fields.len()));
                fields.push(field);
            } else {
                bail!("'{name}': {}", lacks_field(name, &queue.source.fields()));
            }
        }
        if origins.contains(&Origin::Own(Own::Severity)) {
            condition = condition.on_scale(&queue.scale).map_err(|message| eyre!(message))?;
        }
        for comparison in condition.comparisons_mut() {
            match origins[comparison.field] {
                Origin::Own(Own::Time) => read_times(comparison, evaluation)?,
                Origin::Own(Own::Tag) if matches!(comparison.operator, Operator::Equal | Operator::NotEqual) => {
                    // An item has several tags, so each such test becomes a question of its own.
                    let tags = comparison.values.iter().map(|literal| literal.value.to_string());
                    origins.push(Origin::Tagged(tags.map(|tag| tag.trim_start_matches('#').to_owned()).collect()));
                    let yes = Literal { value: Constant::Number(1.0), span: 0..0 };
                    (comparison.field, comparison.values) = (origins.len() - 1, vec![yes]);
                }
                Origin::Own(own) => own.words().map_or(Ok(()), |words| known_words(comparison, &words))?,
                _ => {}
            }
        }
        Ok(Filter { condition, origins, fields })
    }

    /// The names that it knows beside the queue's fields.
    pub fn own_names(evaluation: &Evaluation) -> Vec<&'static str> {
        OWN.into_iter().map(|(name, _)| name).filter(|name| Own::named(name, evaluation).is_some()).collect()
    }

    /// The values of such a name, when they are few.
    pub fn own_values(name: &str, evaluation: &Evaluation, reviews: &HashMap<u32, Review>) -> Option<Vec<String>> {
        let distinct = |values: std::collections::BTreeSet<&String>| values.into_iter().cloned().collect();
        match Own::named(name, evaluation)? {
            Own::Severity => Some(evaluation.queue.scale.names().to_vec()),
            Own::Tag => Some(distinct(reviews.values().flat_map(|review| &review.tags).collect())),
            Own::Reviewer => Some(distinct(reviews.values().map(|review| &review.stamp.who).collect())),
            own => Some(own.words().into_iter().flatten().map(String::from).collect()),
        }
    }

    pub fn text(&self) -> &str {
        self.condition.text()
    }

    fn reads(&self, any: &[Own]) -> bool {
        self.origins.iter().any(|origin| matches!(origin, Origin::Own(own) if any.contains(own)))
    }

    /// Whether moving a slider or reviewing an item can change what it matches.
    pub fn is_live(&self) -> bool {
        self.reads(&[Own::Truth, Own::Outcome, Own::Decision, Own::DecidedBy]) || self.reads(&HANDOVER)
    }

    /// Whether it would tell a blind reviewer something that is hidden.
    pub fn reveals(&self, hidden: &[String]) -> bool {
        let harmless = |origin: &Origin| match origin {
            Origin::Own(own) => matches!(own, Own::Severity | Own::Time) || HANDOVER.contains(own),
            Origin::Tagged(_) => true,
            Origin::Field(index) => !is_hidden(&self.fields[*index], hidden),
        };
        !self.origins.iter().all(harmless)
    }

    pub fn matches(&self, evaluation: &Evaluation, reviews: &HashMap<u32, Review>) -> Result<Vec<bool>> {
        let (queue, decider) = (&evaluation.queue, evaluation.decider());
        let mut flags = Vec::new();
        if self.reads(&[Own::Flags]) {
            let of = |row, record| evaluation.explain(row, &record).flags.join(" ");
            queue.convert_records(0..queue.len(), of, |more| {
                flags.extend(more);
                Ok(())
            })?;
        }
        let joined = |own: Own, text: fn(&Review) -> String| -> HashMap<u32, String> {
            reviews.iter().filter(|_| self.reads(&[own])).map(|(&row, review)| (row, text(review))).collect()
        };
        let (notes, tags) = (joined(Own::Note, Review::all_notes), joined(Own::Tag, |review| review.tags.join(" ")));
        let holds = |row: usize, table: &Table, index: usize| {
            let review = || reviews.get(&(row as u32));
            self.condition.holds(&|field| match self.origins[field] {
                Origin::Own(Own::Review) => {
                    Cell::Text(review().and_then(|review| review.judgement).map_or("none", Judgement::name))
                }
                Origin::Own(Own::Reviewer) => Cell::Text(review().map_or("", |review| &review.stamp.who)),
                Origin::Own(Own::Note) => Cell::Text(notes.get(&(row as u32)).map_or("", String::as_str)),
                Origin::Own(Own::Tag) => Cell::Text(tags.get(&(row as u32)).map_or("", String::as_str)),
                Origin::Tagged(ref wanted) => Cell::Number(
                    review().is_some_and(|review| review.tags.iter().any(|tag| wanted.contains(tag))).into(),
                ),
                Origin::Own(own) => own_cell(own, evaluation, &decider, &flags, row),
                Origin::Field(column) => table.columns[column][index],
            })
        };
        if self.fields.is_empty() {
            return Ok((0..queue.len()).into_par_iter().map(|row| holds(row, &Table::default(), 0)).collect());
        }
        let test = |first: usize, table: &Table| {
            Ok((0..table.len).map(|index| holds(first + index, table, index)).collect::<Vec<_>>())
        };
        Ok(queue.scan(&self.fields, test)?.concat())
    }
}

/// Whether a field is one of `hidden`, lies inside one, or holds one.
pub fn is_hidden(field: &str, hidden: &[String]) -> bool {
    let (field, inside) = (field.to_lowercase() + ".", |other: &String| other.to_lowercase() + ".");
    hidden.iter().map(inside).any(|other| field.starts_with(&other) || other.starts_with(&field))
}

fn own_cell<'a>(own: Own, evaluation: &'a Evaluation, decider: &Decider, flags: &'a [String], row: usize) -> Cell<'a> {
    let (queue, setting) = (&evaluation.queue, evaluation.setting);
    let number = |number: Option<f64>| number.map_or(Cell::MISSING, Cell::Number);
    match own {
        Own::Score => number(queue.score_of(row)),
        Own::Confidence => number(queue.confidence_of(row)),
        Own::Severity => number(queue.scale.name(queue.level(row)).map(|_| queue.level(row).0.into())),
        Own::Time => number(queue.time_of(row).map(|time| time.seconds() as f64)),
        Own::Verdict => Cell::Text(queue.verdict.as_ref().map_or("", |verdicts| verdicts[row].name())),
        Own::Truth => Cell::Text(queue.truth[row].name()),
        Own::Outcome => Cell::Text(decider.outcome(row, setting).name()),
        Own::Decision => Cell::Text(decider.rule(row, setting).decision()),
        Own::DecidedBy => Cell::Text(decider.rule(row, setting).name()),
        Own::Review | Own::Note | Own::Reviewer | Own::Tag => Cell::MISSING,
        Own::Flags => Cell::Text(&flags[row]),
        Own::Band => Cell::Text(
            evaluation.model.as_ref().and_then(|model| model.card.band(queue.score_of(row)?)).unwrap_or_default(),
        ),
    }
}

/// A misspelt word would match nothing, and say nothing.
fn known_words(comparison: &Comparison, words: &[&str]) -> Result<()> {
    match comparison.values.iter().map(|literal| literal.value.to_string()).find(|word| !words.contains(&word.as_str()))
    {
        Some(word) if comparison.operator != Operator::Contains => bail!("'{word}' is not one of {}", words.join(", ")),
        _ => Ok(()),
    }
}

/// A date alone is its whole day, so `time <= 2026-03-05` takes that day in.
fn read_times(comparison: &mut Comparison, evaluation: &Evaluation) -> Result<()> {
    if matches!(comparison.operator, Operator::Equal | Operator::NotEqual | Operator::Contains) {
        bail!("compare a time with < or >, such as time >= 2026-03-05 and time <= 2026-03-06");
    }
    let to_day_end = matches!(comparison.operator, Operator::LessOrEqual | Operator::Greater);
    for literal in &mut comparison.values {
        let text = literal.value.to_string();
        let local = match text.parse::<Date>() {
            Ok(date) if text.len() == 10 && to_day_end => Ok(date.at(23, 59, 59, 0)),
            _ => text.parse::<DateTime>(),
        };
        let stamp = text.parse().or_else(|_| evaluation.request.zone.to_timestamp(local?));
        let stamp = stamp.map_err(|_| eyre!("'{text}' is not a time such as 2026-03-05 or 2026-03-05T14:00"))?;
        literal.value = Constant::Number(stamp.as_second() as f64);
    }
    Ok(())
}
