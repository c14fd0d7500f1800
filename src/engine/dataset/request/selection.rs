//! Choosing the rows that are measured or learned from.

use cutline_core::queue::condition::{Bound, Condition};
use cutline_core::queue::{Cell, Queue, Warning, WarningKind, counted};
use eyre::{Result, WrapErr, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::store::Search;

/// The rows that `--where`, `--since` and `--until` choose. The default chooses every row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// A chosen row meets all of these conditions.
    pub conditions: Vec<Condition>,
    /// A day or a time, as it was typed.
    pub since: Option<String>,
    pub until: Option<String>,
}

impl Selection {
    /// Reads what [`Selection::in_words`] writes. A condition alone needs no `where`.
    pub fn parse(text: &str, zone: &TimeZone) -> Result<Selection> {
        let mut selection = Selection::default();
        let mut rest = text.trim();
        while let Some((word @ ("since" | "until"), after)) = rest.split_once(' ') {
            let (day, after) = after.trim_start().split_once([' ', ',']).unwrap_or((after.trim_start(), ""));
            span_of(day, zone)?;
            let end = if word == "since" { &mut selection.since } else { &mut selection.until };
            *end = Some(day.to_owned());
            rest = after.trim_start();
        }
        if !rest.is_empty() {
            selection.conditions.push(rest.strip_prefix("where ").unwrap_or(rest).parse().map_err(eyre::Report::msg)?);
        }
        Ok(selection)
    }

    pub fn is_everything(&self) -> bool {
        *self == Selection::default()
    }

    pub fn has_days(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    /// Fails if rows are chosen by a condition. Whatever gives a verdict on the policy calls this, with its flag or its
    /// command as `what`.
    pub fn refuse_conditions(&self, what: &str) -> Result<()> {
        ensure!(
            self.conditions.is_empty(),
            "--where could leave the misses out, so {what} does not take it; choose days with --since and --until"
        );
        Ok(())
    }

    pub fn refuse_in_apply(&self) -> Result<()> {
        ensure!(
            self.is_everything(),
            "applying a policy must account for every item, so it takes no choice of rows ({}); keep some open with --escalate-when",
            self.in_words()
        );
        Ok(())
    }

    /// Such as `since 2026-03-01, where host == web`.
    pub fn in_words(&self) -> String {
        let mut parts = Vec::new();
        if let Some(day) = &self.since {
            parts.push(format!("since {day}"));
        }
        if let Some(day) = &self.until {
            parts.push(format!("until {day}"));
        }
        match self.conditions.as_slice() {
            [] => {}
            [only] => parts.push(format!("where {}", only.text())),
            several => {
                let bracketed: Vec<String> = several.iter().map(|each| format!("({})", each.text())).collect();
                parts.push(format!("where {}", bracketed.join(" and ")));
            }
        }
        parts.join(", ")
    }

    /// The first and the last moment of the chosen days.
    pub fn span(&self, zone: &TimeZone) -> Result<(Option<Timestamp>, Option<Timestamp>)> {
        let since = self.since.as_ref().map(|text| span_of(text, zone)).transpose()?;
        let until = self.until.as_ref().map(|text| span_of(text, zone)).transpose()?;
        Ok((since.map(|span| span.0), until.map(|span| span.1)))
    }

    /// The chosen rows, and a warning about the rows that no day could choose because they have no time.
    pub fn rows(&self, queue: &Queue, zone: &TimeZone) -> Result<(Vec<usize>, Option<Warning>)> {
        let mut rows: Vec<usize> = (0..queue.len()).collect();
        for condition in self.conditions.iter().filter(|_| !queue.is_empty()) {
            let matches =
                Bound::new(condition, queue, zone, &[]).wrap_err("--where")?.matches(queue, |_, _| Cell::MISSING)?;
            rows.retain(|&row| matches[row]);
        }
        let (since, until) = self.span(zone)?;
        if !self.has_days() {
            return Ok((rows, None));
        }
        ensure!(
            queue.time.is_some() || queue.is_empty(),
            "choosing days needs a time; name its field with --map time=FIELD"
        );
        ensure!(since.zip(until).is_none_or(|(since, until)| since <= until), "--since comes after --until");
        let days = Search { since, until, ..Search::default() };
        let undated = rows.iter().filter(|&&row| queue.time_of(row).is_none()).count();
        rows.retain(|&row| queue.time_of(row).is_some_and(|time| days.covers(time.timestamp())));
        let warning = format!("The chosen days leave out {} with no readable time.", counted(undated as u64, "row"));
        Ok((rows, (undated > 0).then(|| WarningKind::Undated.says(warning))))
    }
}

/// The first and the last moment of a year or a date, or one moment twice.
fn span_of(text: &str, zone: &TimeZone) -> Result<(Timestamp, Timestamp)> {
    let is_a_year = text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_digit());
    if !is_a_year {
        return Search::span(text, zone);
    }
    let (first, _) = Search::span(&format!("{text}-01-01"), zone)?;
    let (_, last) = Search::span(&format!("{text}-12-31"), zone)?;
    Ok((first, last))
}
