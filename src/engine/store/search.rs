//! Finds closures by id, rule, field, date, state or words.

use std::sync::Arc;

use cutline_core::queue::condition::{Condition, Selector};
use cutline_core::queue::identity::canonical;
use cutline_core::queue::{Place, Record, Role, Scale};
use eyre::{Result, bail, eyre};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use super::stamp::timestamp;
use super::{Closure, DecidedItem, ReviewIndex, Run, Store, Subject};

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
    /// The item has any of these ids.
    pub ids: Vec<String>,
    /// The rule that closed the item, or the detection rule that raised it.
    pub rule: Option<String>,
    pub conditions: Vec<Selector>,
    /// Each word stands somewhere in the item.
    pub words: Vec<String>,
    /// The item came, or was closed, at this moment or later.
    pub since: Option<Timestamp>,
    /// The item came, or was closed, at this moment or earlier.
    pub until: Option<Timestamp>,
    pub state: Option<SearchState>,
    /// The item was closed by one of the policies that have these numbers.
    pub policies: Vec<i64>,
}

/// What has become of a closure since it was logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchState {
    Sampled,
    /// Sampled, and waiting for a person.
    Unchecked,
    Reopened,
}

impl Search {
    /// Terms such as `id:A-7`, `rule:"Odd login"`, `policy:2`, `since:2026-03-01`, `until:…`, `on:…` and `is:unchecked`, and
    /// then either a condition or plain words.
    pub fn typed(text: &str, zone: &TimeZone) -> Result<Search> {
        let mut search = Search::default();
        let mut rest = Vec::new();
        for term in terms_of(text) {
            match term.split_once(':').map(|(name, value)| (name, value.trim_matches('"'))) {
                Some(("id", id)) => search.ids.push(id.to_owned()),
                Some(("rule", rule)) => search.rule = Some(rule.to_owned()),
                Some(("policy", number)) => {
                    search.policies.push(number.parse().map_err(|_| eyre!("write a policy's number, as in policy:2"))?);
                }
                Some(("since", time)) => search.since = Some(Search::span(time, zone)?.0),
                Some(("until", time)) => search.until = Some(Search::span(time, zone)?.1),
                Some(("on", day)) => {
                    let (first, last) = Search::span(day, zone)?;
                    search.since = Some(first);
                    search.until = Some(last);
                }
                Some(("is", "sampled")) => search.state = Some(SearchState::Sampled),
                Some(("is", "unchecked")) => search.state = Some(SearchState::Unchecked),
                Some(("is", "reopened")) => search.state = Some(SearchState::Reopened),
                Some(("is", other)) => bail!("'{other}' is not a state; write is:sampled, is:unchecked or is:reopened"),
                _ => rest.push(term),
            }
        }
        match rest.iter().any(|term| is_comparison(term)).then(|| rest.join(" ").parse::<Condition>()) {
            Some(Ok(condition)) => search.conditions.push(Selector::new(condition, zone).map_err(eyre::Report::msg)?),
            Some(Err(error)) if text.contains(['=', '<', '>']) => bail!("{error}"),
            _ => search.words = rest.iter().map(|word| word.trim_matches('"').to_owned()).collect(),
        }
        Ok(search)
    }

    /// The first and the last moment of a date, or one moment twice.
    pub fn span(text: &str, zone: &TimeZone) -> Result<(Timestamp, Timestamp)> {
        let span = if text.contains(':') {
            let moment = text.parse().ok().or_else(|| moment_in(zone, text.parse().ok()?));
            moment.map(|moment| (moment, moment))
        } else {
            text.parse().ok().and_then(|day| whole_day(zone, day))
        };
        span.ok_or_else(|| eyre!("'{text}' is not a date; write 2026-03-01, or a time such as 2026-03-01T14:00:00Z"))
    }

    /// Whether a moment lies between `since` and `until`. Stored moments have only milliseconds.
    pub fn covers(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since.as_millisecond() <= time.as_millisecond())
            && self.until.is_none_or(|until| time <= until)
    }

    /// Whether the search asks for this item's id, or for no id at all.
    pub fn names(&self, subject: &Subject) -> bool {
        self.ids.is_empty() || self.keys().any(|key| [&subject.id, &subject.identity.key].iter().any(|own| *own == key))
    }

    fn keys(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(|id| canonical(id).unwrap_or(id.trim()))
    }

    pub fn is_empty(&self) -> bool {
        let Search { ids, rule, conditions, words, since, until, state, policies } = self;
        ids.is_empty()
            && rule.is_none()
            && conditions.is_empty()
            && words.is_empty()
            && since.is_none()
            && until.is_none()
            && state.is_none()
            && policies.is_empty()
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
            && (self.policies.is_empty() || self.policies.contains(&closure.run.policy_number))
            && self.names(&entry.subject)
            && self.has_words(entry)
            && self.has_fields(entry, &closure.run.scale)
    }

    fn has_words(&self, entry: &DecidedItem) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let text = format!("{} {}", entry.subject.id, entry.item()).to_lowercase();
        // The item is JSON, so a backslash or a quote is looked for as JSON writes it.
        self.words.iter().all(|word| text.contains(&word.to_lowercase().replace('\\', "\\\\").replace('"', "\\\"")))
    }

    fn has_fields(&self, entry: &DecidedItem, scale: &Scale) -> bool {
        if self.rule.is_none() && self.conditions.is_empty() {
            return true;
        }
        let record = entry.record();
        self.rule.as_ref().is_none_or(|rule| has_rule(entry, &record, rule))
            && self.conditions.iter().all(|selector| meets(entry, &record, selector, scale))
    }
}

/// Splits a typed search at white space, except inside double quotes.
fn terms_of(text: &str) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    let terms = text.split(move |c: char| {
        quoted ^= c == '"';
        c.is_whitespace() && !quoted
    });
    terms.filter(|term| !term.is_empty())
}

/// Whether a term may be, or hold, the operator of a condition.
fn is_comparison(term: &str) -> bool {
    term.contains(['=', '<', '>']) || ["in", "contains"].contains(&term)
}

fn moment_in(zone: &TimeZone, time: DateTime) -> Option<Timestamp> {
    Some(time.to_zoned_datetime(zone.clone()).ok()?.timestamp())
}

fn whole_day(zone: &TimeZone, day: Date) -> Option<(Timestamp, Timestamp)> {
    let first = moment_in(zone, day.into())?;
    let last = moment_in(zone, day.at(23, 59, 59, 999_999_999))?;
    Some((first, last))
}

/// Whether `rule` names the detection rule that raised an item, or cutline's rule that closed it.
fn has_rule(entry: &DecidedItem, record: &Record, rule: &str) -> bool {
    let mut names = RULE_FIELDS.iter().filter_map(|field| record.text(field)).chain([entry.rule().to_owned()]);
    names.any(|name| name.eq_ignore_ascii_case(rule.trim()))
}

fn meets(entry: &DecidedItem, record: &Record, selector: &Selector, scale: &Scale) -> bool {
    let fields = selector.condition.fields().iter();
    let texts: Vec<String> =
        fields.map(|field| compared_text(entry, record, field, scale).unwrap_or_default()).collect();
    selector.selects(&texts, scale)
}

/// A field of a closure as a condition compares it. A severity is its place on the scale.
fn compared_text(entry: &DecidedItem, record: &Record, field: &str, scale: &Scale) -> Option<String> {
    match field.parse() {
        Ok(Role::Severity) => Some(scale.find(entry.severity()?)?.0.to_string()),
        _ => record.text(field).or_else(|| entry.role(field)),
    }
}

impl DecidedItem {
    /// The item as it was when it was decided.
    pub fn record(&self) -> Record {
        let place = Place::Record(self.place().into(), 1);
        Record { place, fields: serde_json::from_str(self.item()).unwrap_or_default(), fault: None }
    }

    /// What the store recorded for a role, for a condition that names no field of the item.
    fn role(&self, name: &str) -> Option<String> {
        match name.to_lowercase().as_str() {
            "id" => Some(self.subject.id.clone()),
            "title" => self.subject.title.clone(),
            "reason" => self.reason().map(String::from),
            "confidence" => self.confidence.map(|number| number.to_string()),
            "score" => self.score.map(|number| number.to_string()),
            "rule" => Some(self.rule().to_owned()),
            "exception" => self.exception().map(String::from),
            _ => None,
        }
    }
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
        self.walk_closures(search, reviews, "ASC", &mut |closure| {
            outcome = take(closure);
            outcome.is_ok()
        })?;
        outcome
    }

    /// The newest `limit` closures that the search finds, and how many it finds in all.
    pub fn newest_closures(&self, search: &Search, reviews: &ReviewIndex, limit: usize) -> Result<(Vec<Closure>, u64)> {
        let mut found = Vec::new();
        let mut total = 0;
        self.walk_closures(search, reviews, "DESC", &mut |closure| {
            total += 1;
            if found.len() < limit {
                found.push(closure);
            }
            // Closures are numbered without gaps, so an empty search can stop early and still know its total.
            found.len() < limit || !search.is_empty()
        })?;
        if search.is_empty() {
            const ALL: &str = "SELECT coalesce(max(number), 0) FROM closures";
            total = self.read(|connection| connection.query_row(ALL, [], |row| row.get::<_, i64>(0)))? as u64;
        }
        Ok((found, total))
    }

    /// Hands `take` each closure that the search finds, in the SQL `order` of their numbers, until it returns false.
    fn walk_closures(
        &self,
        search: &Search,
        reviews: &ReviewIndex,
        order: &str,
        take: &mut dyn FnMut(Closure) -> bool,
    ) -> Result<()> {
        // Only an item without an id is shown by another name than its key, and its key starts with '#'.
        let by_id = "number IN (SELECT number FROM closures WHERE key IN (SELECT value FROM json_each(?1))
            UNION SELECT number FROM closures WHERE key > '#' AND key < '$' AND id IN (SELECT value FROM json_each(?1)))";
        let by_id = if search.ids.is_empty() { "?1 NOT NULL" } else { by_id };
        let sampled = match search.state {
            Some(SearchState::Sampled) => "sampled",
            // A label that came in a later pull is a check too.
            Some(SearchState::Unchecked) => {
                "sampled AND NOT EXISTS (SELECT 1 FROM ledger WHERE ledger.key = closures.key AND is_label_late
                    AND ledger.time IN (0, closures.time)
                    AND (ledger.time > 0 OR ledger.title = 0 OR title_text IS closures.title))"
            }
            _ => "true",
        };
        let columns = DecidedItem::COLUMNS;
        let query = format!(
            "SELECT {columns}, number, at, sampled, run FROM closures WHERE {by_id} AND {sampled} ORDER BY number {order}"
        );
        let ids = serde_json::Value::from_iter(search.keys()).to_string();
        self.read(|connection| {
            let mut last_run: Option<Arc<Run>> = None;
            let mut statement = connection.prepare(&query)?;
            let mut rows = statement.query([ids])?;
            while let Some(row) = rows.next()? {
                let entry = DecidedItem::read(row)?;
                let run_number = row.get(20)?;
                let run = match last_run.take().filter(|run| run.number == run_number) {
                    Some(run) => run,
                    None => Arc::new(self.run(connection, run_number)?),
                };
                last_run = Some(run.clone());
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
