//! A policy's exceptions on one queue: what each matches, has seen and does.

use std::sync::Arc;

use cutline_core::parallel;
use cutline_core::policy::{
    Bar, Counts, Cut, Decider, Exception, MOST_EXCEPTIONS, Matches, Resolver, Rule, Setting, Then,
};
use cutline_core::queue::condition::{Bound, Condition, ConditionRows, FieldSource, Match, field_named};
use cutline_core::queue::{
    Column, Effect, Level, Queue, Role, Seen, Truth, Verdict, Warning, WarningKind, counted, is_hidden,
};
use eyre::{Result, WrapErr, bail, ensure};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::dataset::policy_file::exception::LANGUAGE;

/// A list of exceptions, with the rows of one queue that each matches and has seen.
#[derive(Clone)]
pub struct Exceptions {
    pub list: Arc<Vec<Exception>>,
    matches: Vec<Matches>,
    /// The columns that the matches were found in. A match is stale once a column that it read is replaced.
    columns: RoleColumns,
    /// The policy's own bar, which tells a stricter own bar from a looser one.
    pub bar: Bar,
    /// The day on which exceptions are judged to have expired.
    pub today: Date,
}

/// The columns that a model or another triager may replace.
#[derive(Clone, Default)]
struct RoleColumns {
    severity: Option<Column<Level>>,
    verdict: Option<Column<Verdict>>,
    confidence: Option<Column<f64>>,
    score: Option<Column<f64>>,
}

impl RoleColumns {
    fn of(queue: &Queue) -> RoleColumns {
        let Queue { severity, verdict, confidence, score, .. } = queue.clone();
        RoleColumns { severity, verdict, confidence, score }
    }

    /// Whether the queue still has each of these columns that the condition reads.
    fn hold_for(&self, bound: &Bound, queue: &Queue) -> bool {
        fn is_same<T>(then: &Option<Column<T>>, now: &Option<Column<T>>) -> bool {
            then.as_ref().map(Arc::as_ptr) == now.as_ref().map(Arc::as_ptr)
        }
        bound.sources.iter().all(|source| match source {
            FieldSource::Role(Role::Severity) => is_same(&self.severity, &queue.severity),
            FieldSource::Role(Role::Verdict) => is_same(&self.verdict, &queue.verdict),
            FieldSource::Role(Role::Confidence) => is_same(&self.confidence, &queue.confidence),
            FieldSource::Role(Role::Score) => is_same(&self.score, &queue.score),
            FieldSource::Role(role) => *role == Role::Time,
            _ => true,
        })
    }
}

/// The queue that exceptions are matched in.
pub struct Target<'a> {
    pub queue: &'a Queue,
    pub cut: Cut,
    pub zone: &'a TimeZone,
    /// Fields that are filled in after triage.
    pub withheld: &'a [String],
    /// What a record says of the queue's rows.
    pub(crate) seen_rows: &'a dyn Fn(&Seen) -> Result<Option<Column<bool>>>,
    /// The queue has more records than these, so a field that these lack may still come.
    pub is_partial: bool,
}

/// What one exception does under a setting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExceptionFigures {
    /// Items for which the exception's condition holds.
    pub matched: u64,
    pub matched_real: u64,
    /// The outcomes of the items that it decides.
    pub decided: Counts,
    /// Items that it escalates, and that would close without any exception.
    pub kept_open: u64,
    /// The real items among `kept_open`.
    pub saved: u64,
    /// Items that escalate because a missing value leaves the condition open.
    pub unreadable: u64,
}

impl Exceptions {
    pub fn none(bar: Bar, today: Date) -> Exceptions {
        Exceptions { list: Arc::default(), matches: Vec::new(), columns: RoleColumns::default(), bar, today }
    }

    /// Matches `list` in the same rows as these exceptions. What is known of a condition or a record is not worked out
    /// again.
    pub fn changed(&self, list: Arc<Vec<Exception>>, bar: Bar, target: &Target) -> Result<Exceptions> {
        ensure!(
            list.len() <= MOST_EXCEPTIONS,
            "a policy holds at most {MOST_EXCEPTIONS} exceptions; join some with `in [a, b]`"
        );
        let mut matches: Vec<Matches> = Vec::new();
        let mut unknown: Vec<(usize, Bound)> = Vec::new();
        for (place, exception) in list.iter().enumerate() {
            let name = format!("the exception '{}'", exception.name);
            ensure!(
                list[..place].iter().all(|other| other.name != exception.name),
                "{name} is there twice; give each a name of its own"
            );
            exception.check(target.cut, bar).wrap_err_with(|| name.clone())?;
            let mut known = self.list.iter().zip(&self.matches);
            let seen =
                match known.clone().chain(list.iter().zip(&matches)).find(|(other, _)| other.seen == exception.seen) {
                    Some((_, matches)) => matches.seen.clone(),
                    None => exception.seen.as_deref().map_or(Ok(None), target.seen_rows)?,
                };
            let findings = match (bind(exception, target), known.find(|(other, _)| other.when == exception.when)) {
                (Ok(bound), Some((_, matches))) if self.columns.hold_for(&bound, target.queue) => {
                    matches.findings.clone()
                }
                (Ok(bound), _) => {
                    unknown.push((place, bound));
                    Arc::default()
                }
                (Err(_), _)
                    if target.queue.is_empty() || target.is_partial && lacks_a_field(exception, target.queue) =>
                {
                    Arc::new(all_open(target.queue))
                }
                (Err(error), _) => return Err(error.wrap_err(name)),
            };
            matches.push(Matches { findings, seen });
        }
        let (places, bounds): (Vec<usize>, Vec<Bound>) = unknown.into_iter().unzip();
        for (place, findings) in places.into_iter().zip(Bound::findings(&bounds, target.queue)?) {
            matches[place].findings = Arc::new(findings);
        }
        Ok(Exceptions { list, matches, columns: RoleColumns::of(target.queue), bar, today: self.today })
    }

    /// Whether each exception's own bar is on the same side of `bar` as of the bar that it was resolved under.
    pub(crate) fn hold_at(&self, cut: Cut, bar: Bar) -> bool {
        self.list.iter().all(|each| each.closes_more(cut, bar) == each.closes_more(cut, self.bar))
    }

    /// Whether anything can close that the bar would not.
    pub fn close_more(&self, cut: Cut, bar: Bar) -> bool {
        self.list.iter().any(|each| each.is_in_force(self.today) && each.closes_more(cut, bar))
    }

    /// Whether some rows are evidence for the exception called `name`, because it was not fitted to them.
    pub fn has_unseen_rows(&self, name: &str) -> bool {
        let own = self.list.iter().zip(&self.matches).find(|(each, _)| each.name == name);
        own.is_some_and(|(_, matches)| matches.seen.as_ref().is_none_or(|seen| seen.contains(&false)))
    }

    /// A warning for each exception of the language's first version that would let more items close in today's.
    pub(crate) fn held_back(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (exception, Matches { findings, .. }) in self.list.iter().zip(&self.matches) {
            let Some(current) = findings.by_current_version.as_ref().filter(|_| exception.is_in_force(self.today))
            else {
                continue;
            };
            let rows = match exception.then {
                Then::Escalate => findings.possible.count_beyond(&current.possible),
                Then::Close | Then::Bar(_) => current.complete.count_beyond(&findings.complete),
            };
            if rows > 0 {
                warnings.push(WarningKind::Exception.says(format!(
                    "The exception '{}' may date from before conditions had wildcards, ranges, dates and lists, so it \
                     closes no more than it did then. That affects {}. Add language = {LANGUAGE} to it if it says what you mean.",
                    exception.name,
                    counted(rows as u64, "item")
                )));
            }
        }
        warnings
    }

    pub(crate) fn resolver(&self, cut: Cut) -> Resolver<'_> {
        Resolver { exceptions: &self.list, matches: &self.matches, cut, bar: self.bar, today: self.today }
    }

    /// The place of the exception that has a say in this row's outcome.
    pub fn deciding(&self, decider: &Decider, row: usize, setting: Setting) -> Option<usize> {
        let excepted = decider.excepted(row);
        let rule = decider.rule(row, setting);
        let has_say = match excepted.effect {
            Effect::None | Effect::OutOfScope | Effect::Stopped => false,
            Effect::MayFailOwnBar => rule == Rule::Unreadable && decider.clears(row, setting.bar),
            _ => rule != Rule::Check && setting.floor.lets_through(decider.level(row)),
        };
        has_say.then_some(usize::from(excepted.by))
    }

    /// What each exception does. This passes over every matched row, so it is work for a thread when the queue is
    /// large.
    pub fn figures(&self, queue: &Queue, cut: Cut, setting: Setting) -> Vec<ExceptionFigures> {
        let plain = Queue { exceptions: None, ..queue.clone() };
        let decider = Decider::new(queue, cut);
        let without = Decider::new(&plain, cut);
        parallel::map(self.matches.len(), |place| self.figures_of(place, queue, &decider, &without, setting))
    }

    /// `without` decides as `decider` would if there were no exceptions.
    fn figures_of(
        &self,
        place: usize,
        queue: &Queue,
        decider: &Decider,
        without: &Decider,
        setting: Setting,
    ) -> ExceptionFigures {
        let findings = &self.matches[place].findings;
        let mut figures = ExceptionFigures::default();
        for row in findings.possible.rows() {
            let weight = queue.weight_of(row);
            figures.matched += weight * u64::from(findings.holds.has(row));
            figures.matched_real += weight * u64::from(findings.holds.has(row) && queue.truth[row] == Truth::Real);
            if self.deciding(decider, row, setting) == Some(place) {
                let rule = decider.rule(row, setting);
                let is_kept = !rule.closes() && without.rule(row, setting).closes();
                figures.decided.add(decider.outcome(row, setting), weight);
                figures.kept_open += weight * u64::from(is_kept);
                figures.saved += weight * u64::from(is_kept && queue.truth[row] == Truth::Real);
                figures.unreadable += weight * u64::from(rule == Rule::Unreadable && !findings.complete.has(row));
            }
        }
        figures
    }
}

fn bind(exception: &Exception, target: &Target) -> Result<Bound> {
    let bound = Bound::new(&exception.when, target.queue, target.zone, &[])?;
    refuse_hindsight(&exception.when, &bound.sources, target.withheld)?;
    Ok(bound)
}

/// Fails if a condition reads the truth, or one of the `withheld` fields, which are filled in after triage.
pub fn refuse_hindsight(when: &Condition, sources: &[FieldSource], withheld: &[String]) -> Result<()> {
    for (name, source) in when.fields().iter().zip(sources) {
        if *source == FieldSource::Role(Role::Truth)
            || matches!(source, FieldSource::Field(field) if is_hidden(field, withheld))
        {
            bail!("'{name}' is only known after triage, so it cannot decide; use a field that a new item has");
        }
    }
    Ok(())
}

fn lacks_a_field(exception: &Exception, queue: &Queue) -> bool {
    let fields = queue.source.fields();
    exception.when.fields().iter().any(|name| field_named(name, &fields, &queue.roles).is_none())
}

fn all_open(queue: &Queue) -> ConditionRows {
    let mut findings = ConditionRows::default();
    for row in 0..queue.len() {
        findings.push(row, Match::Open, || false);
    }
    findings
}
