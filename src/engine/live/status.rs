//! The status of a store: its state, its months, what is new, and who changed what.

use std::path::Path;

use cutline_core::policy::live::{Alarm, Day, LiveState, Quarter, Totals, held_to};
use cutline_core::policy::{Drift, Goals, Novelty, PolicyScope};
use cutline_core::queue::Role;
use eyre::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::history::{Event, History, PolicyUse};
use crate::dataset::{PolicyFile, Request};
use crate::store::{Backlog, NoveltyCount, SignOff, Stop, Store};

/// Where the running test stands. It costs a row for each day, so every run can ask.
#[derive(Clone, Debug, PartialEq)]
pub struct Health {
    pub state: LiveState,
    /// Present exactly when the state is stopped.
    pub stop: Option<Stop>,
    /// The target of the policy that ran last.
    pub max_miss: f64,
    /// The quarter of the latest items. `None` before the first item.
    pub quarter: Option<Quarter>,
    /// The quarter before it, if that had items.
    pub last_quarter: Option<Quarter>,
    /// How far the detector has come towards a stop, from 0 to 1.
    pub alarm: f64,
    /// The sampled closures that wait for a check. `Search` with the state `Unchecked` lists them.
    pub waiting: Backlog,
}

/// One calendar month.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Month {
    pub first_day: Date,
    pub totals: Totals,
}

impl Month {
    /// Such as `2026-04`.
    pub fn name(&self) -> String {
        format!("{:04}-{:02}", self.first_day.year(), self.first_day.month())
    }
}

/// All that a store says of the policies that have run into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// The moment that the status is of.
    pub now: Timestamp,
    pub health: Health,
    /// The days of the first and the last item.
    pub span: Option<(Date, Date)>,
    /// Everything since the store was made.
    pub totals: Totals,
    /// Each month that had items, oldest first.
    pub months: Vec<Month>,
    /// Each quarter that had items, oldest first.
    pub quarters: Vec<Quarter>,
    /// The rules and triagers that the latest policy does not cover, the most frequent first.
    pub new: Vec<NoveltyCount>,
    /// The latest policy's shares that have moved since it was chosen.
    pub drift: Vec<Drift>,
    /// In the order of their first runs.
    pub policies: Vec<PolicyUse>,
    /// Each first run of a policy, each stop and each resumption, oldest first.
    pub events: Vec<Event>,
}

impl Health {
    pub(crate) fn of(store: &Store, now: Timestamp) -> Result<Health> {
        store.in_one_view(|| Ok(Health::with_days(store, store.latest_sign_off()?.as_ref(), now)?.0))
    }

    /// `sign_off` is that of the store's last run.
    fn with_days(store: &Store, sign_off: Option<&SignOff>, now: Timestamp) -> Result<(Health, Vec<Day>)> {
        let (course, waiting) = store.course(now)?;
        let stop = store.stop_in_force(now)?;
        let max_miss = sign_off.map_or(Goals::default().max_miss, |sign_off| sign_off.max_miss);
        let quarter = latest_day(&course.days, now).map(|day| quarter_around(day, &course.days, sign_off));
        let day_before = quarter.and_then(|quarter| quarter.first_day.yesterday().ok());
        let last_quarter = day_before.map(|day| quarter_around(day, &course.days, sign_off));
        let health = Health {
            state: match (&stop, quarter) {
                (Some(_), _) => LiveState::Stopped,
                (None, Some(quarter)) => quarter.state,
                (None, None) => LiveState::Unproven,
            },
            stop,
            max_miss,
            quarter,
            last_quarter: last_quarter.filter(|quarter| quarter.totals.closed + quarter.totals.escalated > 0),
            alarm: Alarm::after(&held_to(&course.since_start, max_miss), max_miss).level(),
            waiting,
        };
        Ok((health, course.days))
    }
}

/// The day of the latest item. A stray date in the future does not count, unless all are in the future.
fn latest_day(days: &[Day], now: Timestamp) -> Option<Date> {
    let tomorrow = TimeZone::UTC.to_datetime(now).date().saturating_add(1.day());
    days.iter().rfind(|day| day.date <= tomorrow).or(days.last()).map(|day| day.date)
}

fn quarter_around(day: Date, days: &[Day], sign_off: Option<&SignOff>) -> Quarter {
    Quarter::around(day, days, sign_off.is_none_or(|sign_off| !sign_off.is_weighted))
}

impl Status {
    /// Reads the store and changes nothing. The cost grows with its days and policies, and not with its items.
    pub fn of(store: &Store, now: Timestamp) -> Result<Status> {
        if store.predates_its_ledger()? {
            let mut copy = store.private_copy()?;
            copy.complete_ledger()?;
            return Status::of(&copy, now);
        }
        store.in_one_view(|| Status::read(store, now))
    }

    fn read(store: &Store, now: Timestamp) -> Result<Status> {
        let History { policies, events } = History::of(store)?;
        let latest = policies.iter().find(|policy| policy.is_latest);
        let sign_off = latest.map(|policy| &policy.sign_off);
        let (health, days) = Health::with_days(store, sign_off, now)?;
        let months = days.chunk_by(|one, other| one.date.first_of_month() == other.date.first_of_month());
        let quarters = days.chunk_by(|one, other| Quarter::first_day_of(one.date) == Quarter::first_day_of(other.date));
        Ok(Status {
            now,
            health,
            span: days.first().zip(days.last()).map(|(first, last)| (first.date, last.date)),
            totals: Totals::of(&days),
            months: months
                .map(|days| Month { first_day: days[0].date.first_of_month(), totals: Totals::of(days) })
                .collect(),
            quarters: quarters.map(|days| quarter_around(days[0].date, days, sign_off)).collect(),
            new: latest.map_or(Ok(Vec::new()), |policy| still_new(store, policy))?,
            drift: sign_off.map_or(Ok(Vec::new()), |sign_off| store.drift(sign_off))?,
            policies,
            events,
        })
    }

    /// The policy that ran last.
    pub fn latest_policy(&self) -> Option<&PolicyUse> {
        self.policies.iter().find(|policy| policy.is_latest)
    }
}

fn still_new(store: &Store, latest: &PolicyUse) -> Result<Vec<NoveltyCount>> {
    let mut new = store.novelties()?;
    if !new.is_empty() {
        let policy = PolicyFile::parse(&latest.policy.text, Path::new("the store's latest policy"))?;
        new.retain(|count| !covers(&policy, &count.novelty));
    }
    Ok(new)
}

fn covers(policy: &Request, novelty: &Novelty) -> bool {
    let rule_field = policy.read_options.mapping.fields.get(&Role::Rule).and_then(|field| field.names().first());
    let mut named = policy.exceptions.iter().flat_map(|exception| exception.rules_named(rule_field));
    policy.scope.as_ref().is_none_or(|scope| scope.covers(novelty))
        || novelty.name == PolicyScope::RULE && named.any(|rule| rule == novelty.value.to_lowercase())
}
