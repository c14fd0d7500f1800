//! Finds closures by id, rule, field, date, state or words.

use std::sync::Arc;

use cutline_core::queue::condition::{Condition, Selector};
use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Place, Record, Role, Scale};
use eyre::{Result, bail, eyre};
use foldhash::HashMap;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use rusqlite::Connection;

use super::{Closure, DecidedItem, Policy, ReviewIndex, Run, Stamp, Store, Subject, timestamp};

/// Where alert tools name the rule that fired.
const RULE_FIELDS: [&str; 12] = [
    "rule",
    "rule.id",
    "rule.name",
    "rule.description",
    "rule_id",
    "rule_name",
    "rule_title",
    "ruleId",
    "detector",
    "kibana.alert.rule.name",
    "alert.signature",
    "alert.signature_id",
];

/// A closure must meet every part that is given.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Any of these.
    pub ids: Vec<String>,
    /// The rule that closed it, or the detection rule that raised it.
    pub rule: Option<String>,
    pub conditions: Vec<Selector>,
    /// Each stands somewhere in the item.
    pub words: Vec<String>,
    /// It came, or was closed, from this moment on…
    pub since: Option<Timestamp>,
    /// …and up to this one.
    pub until: Option<Timestamp>,
    pub state: Option<SearchState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchState {
    Sampled,
    /// Sampled, and waiting for a person.
    Unchecked,
    Reopened,
}

impl Search {
    /// Terms such as `id:A-7`, `rule:"Odd login"`, `since:2026-03-01`, `until:…`, `on:…` and `is:unchecked`, and
    /// then either a condition or plain words.
    pub fn typed(text: &str, zone: &TimeZone) -> Result<Search> {
        let mut search = Search::default();
        let mut rest = Vec::new();
        let mut quoted = false;
        let ends_term = |c: char| {
            quoted ^= c == '"';
            c.is_whitespace() && !quoted
        };
        for term in text.split(ends_term).filter(|term| !term.is_empty()) {
            match term.split_once(':').map(|(name, value)| (name, value.trim_matches('"'))) {
                Some(("id", id)) => search.ids.push(id.to_owned()),
                Some(("rule", rule)) => search.rule = Some(rule.to_owned()),
                Some(("since", time)) => search.since = Some(Search::span(time, zone)?.0),
                Some(("until", time)) => search.until = Some(Search::span(time, zone)?.1),
                Some(("on", day)) => (search.since, search.until) = Some(Search::span(day, zone)?).unzip(),
                Some(("is", "sampled")) => search.state = Some(SearchState::Sampled),
                Some(("is", "unchecked")) => search.state = Some(SearchState::Unchecked),
                Some(("is", "reopened")) => search.state = Some(SearchState::Reopened),
                Some(("is", other)) => bail!("'{other}' is not a state; write is:sampled, is:unchecked or is:reopened"),
                _ => rest.push(term),
            }
        }
        let compares = |term: &&str| term.contains(['=', '<', '>']) || ["in", "contains"].contains(term);
        match rest.iter().any(compares).then(|| rest.join(" ").parse::<Condition>()) {
            Some(Ok(condition)) => search.conditions.push(Selector::new(condition, zone).map_err(eyre::Report::msg)?),
            Some(Err(error)) if text.contains(['=', '<', '>']) => bail!("{error}"),
            _ => search.words = rest.iter().map(|word| word.trim_matches('"').to_owned()).collect(),
        }
        Ok(search)
    }

    /// The first and the last moment of a date, or one moment twice.
    pub fn span(text: &str, zone: &TimeZone) -> Result<(Timestamp, Timestamp)> {
        let moment = |time: DateTime| time.to_zoned_datetime(zone.clone()).ok().map(|time| time.timestamp());
        let span = if text.contains(':') {
            text.parse().ok().or_else(|| moment(text.parse().ok()?)).map(|moment| (moment, moment))
        } else {
            text.parse::<Date>().ok().and_then(|day| moment(day.into()).zip(moment(day.at(23, 59, 59, 999_999_999))))
        };
        span.ok_or_else(|| eyre!("'{text}' is not a date; write 2026-03-01, or a time such as 2026-03-01T14:00:00Z"))
    }

    pub fn covers(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since.as_millisecond() <= time.as_millisecond())
            && self.until.is_none_or(|until| time <= until)
    }

    pub fn names(&self, subject: &Subject) -> bool {
        self.ids.is_empty() || self.keys().any(|key| [&subject.id, &subject.identity.key].iter().any(|own| *own == key))
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(|id| canonical(id).unwrap_or(id.trim()))
    }

    pub fn is_empty(&self) -> bool {
        let Search { ids, rule, conditions, words, since, until, state } = self;
        ids.len() + conditions.len() + words.len() == 0 && (rule, since, until, state) == (&None, &None, &None, &None)
    }

    fn finds(&self, closure: &Closure) -> bool {
        let entry = &closure.entry;
        let review = closure.review.as_ref();
        let in_state = match self.state {
            None | Some(SearchState::Sampled) => true,
            Some(SearchState::Unchecked) => review.is_none_or(|review| review.judgement.is_none()),
            Some(SearchState::Reopened) => review.is_some_and(|review| review.reopened),
        };
        let dated = self.covers(closure.at) || entry.subject.timestamp().is_some_and(|time| self.covers(time));
        in_state
            && dated
            && self.names(&entry.subject)
            && self.has_words(entry)
            && self.has_fields(entry, &closure.run.scale)
    }

    fn has_words(&self, entry: &DecidedItem) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let text = format!("{} {}", entry.subject.id, entry.item).to_lowercase();
        // The item is JSON, so a backslash or a quote is looked for as JSON writes it.
        self.words.iter().all(|word| text.contains(&word.to_lowercase().replace('\\', "\\\\").replace('"', "\\\"")))
    }

    fn has_fields(&self, entry: &DecidedItem, scale: &Scale) -> bool {
        if self.rule.is_none() && self.conditions.is_empty() {
            return true;
        }
        let record = entry.record();
        let is_rule = |rule: &String| {
            let mut names = RULE_FIELDS.iter().filter_map(|field| record.text(field)).chain([entry.rule.clone()]);
            names.any(|name| name.eq_ignore_ascii_case(rule.trim()))
        };
        self.rule.as_ref().is_none_or(is_rule)
            && self.conditions.iter().all(|selector| {
                let fields = selector.condition.fields().iter();
                let texts = fields.map(|field| compared_text(entry, &record, field, scale).unwrap_or_default());
                selector.selects(&texts.collect::<Vec<_>>(), scale)
            })
    }
}

/// A field of a closure as a condition compares it. A severity is its place on the scale.
fn compared_text(entry: &DecidedItem, record: &Record, field: &str, scale: &Scale) -> Option<String> {
    match field.parse() {
        Ok(Role::Severity) => Some(scale.find(entry.severity.as_ref()?)?.0.to_string()),
        _ => record.text(field).or_else(|| entry.role(field)),
    }
}

impl DecidedItem {
    /// The item as it was when it was decided.
    pub fn record(&self) -> Record {
        let place = Place::Record(self.place.as_str().into(), 1);
        Record { place, fields: serde_json::from_str(&self.item).unwrap_or_default(), fault: None }
    }

    fn role(&self, name: &str) -> Option<String> {
        match name.to_lowercase().as_str() {
            "id" => Some(self.subject.id.clone()),
            "title" => self.subject.title.clone(),
            "reason" => self.reason.clone(),
            "confidence" => self.confidence.map(|number| number.to_string()),
            "score" => self.score.map(|number| number.to_string()),
            "rule" => Some(self.rule.clone()),
            "exception" => self.exception.clone(),
            _ => None,
        }
    }
}

fn run(connection: &Connection, number: i64) -> rusqlite::Result<Run> {
    let mut statement = connection.prepare_cached(
        "SELECT policy, text, decides, in_words, queue, share, who, at
         FROM runs JOIN policies ON policies.number = policy WHERE runs.number = ?",
    )?;
    statement.query_row([number], |row| {
        let policy = Policy { text: row.get(1)?, decides: row.get(2)?, in_words: row.get(3)? };
        Ok(Run {
            number,
            policy_number: row.get(0)?,
            scale: policy.scale(),
            policy,
            queue: row.get(4)?,
            share: row.get(5)?,
            stamp: Stamp { who: row.get(6)?, at: timestamp(row.get(7)?) },
        })
    })
}

impl Store {
    /// Every closure that the search finds, oldest first.
    pub fn each_closure(
        &self,
        search: &Search,
        reviews: &ReviewIndex,
        mut take: impl FnMut(Closure) -> Result<()>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        self.walk_closures(search, reviews, "ASC", |closure| {
            outcome = take(closure);
            outcome.is_ok()
        })?;
        outcome
    }

    /// The newest `limit` closures that the search finds, and how many it finds in all.
    pub fn newest_closures(&self, search: &Search, reviews: &ReviewIndex, limit: usize) -> Result<(Vec<Closure>, u64)> {
        let mut found = Vec::new();
        let mut total = 0;
        self.walk_closures(search, reviews, "DESC", |closure| {
            total += 1;
            found.extend((found.len() < limit).then_some(closure));
            found.len() < limit || !search.is_empty()
        })?;
        if search.is_empty() {
            const ALL: &str = "SELECT coalesce(max(number), 0) FROM closures";
            total = self.read(|connection| connection.query_row(ALL, [], |row| row.get::<_, i64>(0)))? as u64;
        }
        Ok((found, total))
    }

    fn walk_closures(
        &self,
        search: &Search,
        reviews: &ReviewIndex,
        order: &str,
        mut take: impl FnMut(Closure) -> bool,
    ) -> Result<()> {
        // Only an item without an id is shown by another name than its key, and its key starts with '#'.
        let by_id = "number IN (SELECT number FROM closures WHERE key IN (SELECT value FROM json_each(?1))
            UNION SELECT number FROM closures WHERE key > '#' AND key < '$' AND id IN (SELECT value FROM json_each(?1)))";
        let by_id = if search.ids.is_empty() { "?1 NOT NULL" } else { by_id };
        let sampled = if matches!(search.state, Some(SearchState::Sampled | SearchState::Unchecked)) {
            "sampled"
        } else {
            "true"
        };
        let columns = DecidedItem::COLUMNS;
        let query = format!(
            "SELECT {columns}, number, at, sampled, run FROM closures WHERE {by_id} AND {sampled} ORDER BY number {order}"
        );
        let ids = serde_json::Value::from_iter(search.keys()).to_string();
        self.read(|connection| {
            let mut runs: HashMap<i64, Arc<Run>> = HashMap::default();
            let mut statement = connection.prepare(&query)?;
            let mut rows = statement.query([ids])?;
            while let Some(row) = rows.next()? {
                let entry = DecidedItem::read(row)?;
                let run_number = row.get(20)?;
                let run = match runs.get(&run_number) {
                    Some(run) => run.clone(),
                    None => runs.entry(run_number).or_insert(Arc::new(run(connection, run_number)?)).clone(),
                };
                let number = row.get(17)?;
                let at = timestamp(row.get(18)?);
                let sampled = row.get(19)?;
                let closure = Closure { number, at, sampled, review: reviews.review(&entry.subject), entry, run };
                if search.finds(&closure) && !take(closure) {
                    break;
                }
            }
            Ok(())
        })
    }
}
