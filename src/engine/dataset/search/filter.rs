//! Which items a filter means. Beside a queue's names, it knows what cutline and its reviewers say of an item.

use std::collections::BTreeSet;

use cutline_core::policy::Outcome;
use cutline_core::queue::condition::pattern::has_wildcard;
use cutline_core::queue::condition::{Bound, Condition, Constant, FieldSource, Literal, Operator};
use cutline_core::queue::{Cell, Role, is_hidden};
use eyre::{Result, ensure, eyre};
use foldhash::HashMap;

use crate::dataset::Evaluation;
use crate::store::{Judgement, Review};

/// A name that a filter knows beside the fields of the queue.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Own {
    Outcome,
    Decision,
    DecidedBy,
    Exception,
    Flags,
    Band,
    Review,
    Note,
    Reviewer,
    Tag,
    /// Whether the item has one of these tags.
    Tagged(Vec<String>),
}

const OWN: [(&str, Own); 10] = [
    ("outcome", Own::Outcome),
    ("decision", Own::Decision),
    ("decided_by", Own::DecidedBy),
    ("exception", Own::Exception),
    ("flags", Own::Flags),
    ("band", Own::Band),
    ("review", Own::Review),
    ("note", Own::Note),
    ("reviewer", Own::Reviewer),
    ("tag", Own::Tag),
];

impl Own {
    /// A queue's own field comes before the newer of these names, and `cutline.note` reaches past it.
    fn named(name: &str, evaluation: &Evaluation) -> Option<Own> {
        let bare = name.strip_prefix("cutline.").unwrap_or(name);
        let (_, own) = OWN.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(bare))?;
        let is_held = match own {
            _ if own.is_handover() || own == Own::Exception => evaluation.queue.find_field(name).is_none(),
            _ if bare != name => false,
            Own::Band => evaluation.model.is_some(),
            _ => true,
        };
        is_held.then_some(own)
    }

    /// Whether people have added the value, in a review, so that it tells a blind reviewer nothing hidden.
    fn is_handover(&self) -> bool {
        matches!(self, Own::Review | Own::Note | Own::Reviewer | Own::Tag | Own::Tagged(_))
    }

    /// The values that the name can have, when they are a fixed few.
    fn words(&self) -> Option<Vec<&'static str>> {
        match self {
            Own::Outcome => Some(Outcome::ALL.map(Outcome::name).into()),
            Own::Decision => Some(vec!["close", "escalate", "exclude"]),
            Own::Review => Some(vec!["real", "benign", "unsure", "none"]),
            _ => None,
        }
    }
}

/// A condition that is bound to one queue.
#[derive(Clone, PartialEq)]
pub struct Filter {
    bound: Bound,
    /// What each [`FieldSource::Other`] stands for.
    own: Vec<Own>,
}

impl Filter {
    pub fn new(text: &str, evaluation: &Evaluation) -> Result<Filter> {
        let condition: Condition = text.parse().map_err(|message: String| eyre!(message))?;
        let named = condition.fields().iter().filter_map(|name| Some((name.as_str(), Own::named(name, evaluation)?)));
        let (names, mut own): (Vec<&str>, Vec<Own>) = named.unzip();
        let mut bound = Bound::new(&condition, &evaluation.queue, &evaluation.request.zone, &names)?;
        for (comparison, matcher) in bound.condition.comparisons_mut().iter_mut().zip(&mut bound.matchers) {
            let FieldSource::Other(place) = bound.sources[comparison.field] else { continue };
            if own[place] == Own::Tag && matches!(comparison.operator, Operator::Equal | Operator::NotEqual) {
                ensure!(
                    comparison.values.iter().all(|literal| !has_wildcard(literal)),
                    "a tag takes no wildcard; write tag contains PART"
                );
                // An item has several tags, so each such test becomes a question of its own.
                let tags = comparison.values.iter().map(|literal| literal.value.to_string());
                own.push(Own::Tagged(tags.map(|tag| tag.trim_start_matches('#').to_owned()).collect()));
                bound.sources.push(FieldSource::Other(own.len() - 1));
                comparison.field = bound.sources.len() - 1;
                comparison.values = vec![Literal::implied(Constant::Number(1.0), 0)];
                *matcher = None;
            } else if let Some(words) = own[place].words() {
                comparison.refuse_unknown_words(&words)?;
                *matcher = None;
            }
        }
        Ok(Filter { bound, own })
    }

    /// The names that a filter knows beside the queue's fields.
    pub fn own_names(evaluation: &Evaluation) -> Vec<&'static str> {
        let roles = Role::ALL.into_iter().filter(|&role| evaluation.queue.has_column(role)).map(Role::name);
        roles
            .chain(OWN.into_iter().map(|(name, _)| name).filter(|name| Own::named(name, evaluation).is_some()))
            .collect()
    }

    /// The values of one of [`Filter::own_names`], when they are few.
    pub fn own_values(name: &str, evaluation: &Evaluation, reviews: &HashMap<u32, Review>) -> Option<Vec<String>> {
        match name.parse().ok().filter(|&role| evaluation.queue.has_column(role)) {
            Some(Role::Severity) => return Some(evaluation.queue.scale.names().to_vec()),
            Some(role) => return Some(FieldSource::words_of(role).iter().map(|word| word.to_string()).collect()),
            None => {}
        }
        Some(match Own::named(name, evaluation)? {
            Own::Tag => distinct(reviews.values().flat_map(|review| &review.tags).collect()),
            Own::Reviewer => distinct(reviews.values().map(|review| &review.stamp.who).collect()),
            Own::Exception => distinct(evaluation.exceptions.list.iter().map(|each| &each.name).collect()),
            own => own.words().into_iter().flatten().map(String::from).collect(),
        })
    }

    pub fn text(&self) -> &str {
        self.bound.condition.text()
    }

    /// Whether moving a slider or reviewing an item can change what the filter matches.
    pub fn is_live(&self) -> bool {
        self.bound.sources.contains(&FieldSource::Role(Role::Truth))
            || self.own.iter().any(|own| !matches!(own, Own::Flags | Own::Band))
    }

    /// Whether the filter would tell a blind reviewer something that is hidden.
    pub fn reveals(&self, hidden: &[String]) -> bool {
        self.bound.sources.iter().any(|source| match source {
            FieldSource::Role(role) => !matches!(role, Role::Severity | Role::Time),
            FieldSource::Other(place) => !self.own[*place].is_handover(),
            FieldSource::Field(field) => is_hidden(field, hidden),
        })
    }

    /// For each row, whether the filter holds. `reviews` are by row.
    pub fn matches(&self, evaluation: &Evaluation, reviews: &HashMap<u32, Review>) -> Result<Vec<bool>> {
        let queue = &evaluation.queue;
        let decider = evaluation.decider();
        let setting = evaluation.setting;
        let mut flags = Vec::new();
        if self.own.contains(&Own::Flags) {
            queue.convert_records(
                0..queue.len(),
                |row, record| evaluation.explain(row, record).flags.join(" "),
                |more| {
                    flags.extend(more);
                    Ok(())
                },
            )?;
        }
        let notes = self.texts_if_read(Own::Note, reviews, Review::all_notes);
        let tags = self.texts_if_read(Own::Tag, reviews, |review| review.tags.join(" "));
        self.bound.matches(queue, |place, row| {
            Cell::Text(match &self.own[place] {
                Own::Outcome => decider.outcome(row, setting).name(),
                Own::Decision => decider.rule(row, setting).decision(),
                Own::DecidedBy => decider.rule(row, setting).name(),
                Own::Exception => evaluation.exception_of(row, setting).map_or("", |exception| &exception.name),
                Own::Flags => &flags[row],
                Own::Band => evaluation
                    .model
                    .as_ref()
                    .and_then(|model| model.card.band(queue.score_of(row)?))
                    .unwrap_or_default(),
                Own::Review => {
                    reviews.get(&(row as u32)).and_then(|review| review.judgement).map_or("none", Judgement::name)
                }
                Own::Reviewer => reviews.get(&(row as u32)).map_or("", |review| &review.stamp.who),
                Own::Note => notes.get(&(row as u32)).map_or("", String::as_str),
                Own::Tag => tags.get(&(row as u32)).map_or("", String::as_str),
                Own::Tagged(wanted) => {
                    return Cell::Number(
                        reviews
                            .get(&(row as u32))
                            .is_some_and(|review| review.tags.iter().any(|tag| wanted.contains(tag)))
                            .into(),
                    );
                }
            })
        })
    }

    /// The `text` of each review, by row. It is empty unless the filter reads `own`.
    fn texts_if_read(
        &self,
        own: Own,
        reviews: &HashMap<u32, Review>,
        text: fn(&Review) -> String,
    ) -> HashMap<u32, String> {
        if !self.own.contains(&own) {
            return HashMap::default();
        }
        reviews.iter().map(|(&row, review)| (row, text(review))).collect()
    }
}

fn distinct(values: BTreeSet<&String>) -> Vec<String> {
    values.into_iter().cloned().collect()
}
