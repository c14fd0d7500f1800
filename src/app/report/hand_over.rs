//! The summary of a shift, for whoever works the next one. It is plain text that also reads as Markdown.

use std::collections::BTreeMap;
use std::fmt::Write;

use cutline_core::queue::sorted_rows;
use cutline_engine::dataset::finder::subjects;
use cutline_engine::dataset::{Evaluation, OutputKind};
use cutline_engine::explain::format::{age, count, inert, shortened};
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::{Judgement, Review, Stamp, Subject};
use eyre::Result;
use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use crate::state::{Pile, Piles, ReviewLog, settled_in_file};

/// How far back a shift is taken to reach.
const SHIFT: SignedDuration = SignedDuration::from_hours(12);
/// A longer list ends with a count of the rest.
const MOST_LISTED: usize = 15;
const MOST_WAITING_LISTED: usize = 5;
const LONGEST_TITLE: usize = 80;

/// What was decided in the last twelve hours, in any export of the store, and what is left in this queue.
pub fn summary(log: &mut ReviewLog, evaluation: &Evaluation) -> Result<String> {
    let viewer = Stamp::new(evaluation.request.now);
    let since = viewer.at.checked_sub(SHIFT)?;
    let mut recent = Vec::new();
    if let Some((store, reviews)) = log.read_store()? {
        for subject in store.touched_since(since)? {
            recent.extend(reviews.review(&subject).map(|review| (subject, review)));
        }
    }
    let reviewed = log.reviewed()?.into_iter();
    let by_row: HashMap<u32, Review> =
        reviewed.filter_map(|change| Some((change.row as u32, change.review?))).collect();
    let mut page = Page { evaluation, now: viewer.at, text: String::new() };
    writeln!(page.text, "{}{}\n", OutputKind::HAND_OVER_OPENING, inert(&evaluation.request.title()))?;
    let span = format!("{} to {}", page.local(since), page.local(viewer.at));
    writeln!(page.text, "From {}, for {span}.", inert(&viewer.who))?;
    let piles = Piles::sort(evaluation, &by_row, &settled_in_file(&evaluation.queue)?, &viewer, false);
    page.left(&piles, &by_row)?;
    page.decided(&recent, since)?;
    Ok(page.text)
}

struct Page<'a> {
    evaluation: &'a Evaluation,
    now: Timestamp,
    text: String,
}

impl Page<'_> {
    fn local(&self, time: Timestamp) -> String {
        self.evaluation.request.zone.to_datetime(time).strftime("%-d %b %H:%M").to_string()
    }

    /// What the next person takes over.
    fn left(&mut self, piles: &Piles, reviews: &HashMap<u32, Review>) -> Result<()> {
        let queue = &self.evaluation.queue;
        let oldest_first =
            sorted_rows(queue.len(), |row| queue.time_of(row).map_or(f64::NAN, |time| time.seconds() as f64));
        let mut unclaimed = Vec::new();
        let mut claimed = Vec::new();
        let mut snoozed = Vec::new();
        for row in oldest_first.into_iter().map(|row| row as usize) {
            match piles.by_row[row] {
                Pile::Unclaimed => unclaimed.push(row),
                Pile::Mine | Pile::WithOthers => claimed.push(row),
                Pile::Snoozed => snoozed.push(row),
                Pile::Closing | Pile::Decided | Pile::Excluded => {}
            }
        }
        writeln!(self.text, "\n## Waiting: {}", count(unclaimed.len() as u64))?;
        if !unclaimed.is_empty() {
            writeln!(self.text, "\n{}The oldest:\n", self.by_severity(&unclaimed))?;
            self.rows(&unclaimed, MOST_WAITING_LISTED, reviews)?;
        }
        for (heading, rows) in [("Claimed", claimed), ("Snoozed", snoozed)] {
            if !rows.is_empty() {
                writeln!(self.text, "\n## {heading}: {}\n", count(rows.len() as u64))?;
                self.rows(&rows, MOST_LISTED, reviews)?;
            }
        }
        Ok(())
    }

    /// Such as `2 critical, 31 low. `, or nothing for a queue without severities.
    fn by_severity(&self, rows: &[usize]) -> String {
        let queue = &self.evaluation.queue;
        let mut parts = Vec::new();
        for (level, name) in queue.scale.levels() {
            let items = rows.iter().filter(|&&row| queue.level(row) == level).count() as u64;
            if items > 0 {
                parts.insert(0, format!("{} {}", count(items), inert(name)));
            }
        }
        if parts.is_empty() { String::new() } else { parts.join(", ") + ". " }
    }

    fn rows(&mut self, rows: &[usize], most: usize, reviews: &HashMap<u32, Review>) -> Result<()> {
        for &row in rows.iter().take(most) {
            for subject in subjects(&self.evaluation.queue, &[row])? {
                self.item(&subject, reviews.get(&(row as u32)))?;
            }
        }
        self.rest(rows.len(), most)
    }

    fn rest(&mut self, all: usize, most: usize) -> Result<()> {
        if all > most {
            writeln!(self.text, "- and {} more", count((all - most) as u64))?;
        }
        Ok(())
    }

    fn item(&mut self, subject: &Subject, review: Option<&Review>) -> Result<()> {
        let mut asides = Vec::from_iter(subject.timestamp().map(|time| format!("{} old", age(time, self.now))));
        if let Some(review) = review {
            match &review.claim {
                _ if review.is_settled() => asides.push(format!("by {}", review.stamp.who)),
                Some(claim) => asides.push(format!("with {}", claim.who)),
                None => {}
            }
            let until = review.snoozed_until.filter(|until| *until > self.now && !review.is_settled());
            asides.extend(until.map(|until| format!("until {}", self.local(until))));
        }
        let title = shortened(subject.title.as_deref().unwrap_or_default(), LONGEST_TITLE);
        let mut line = format!("{} {title}", subject.id).trim_end().to_owned();
        if !asides.is_empty() {
            write!(line, " ({})", asides.join(", "))?;
        }
        if let Some(note) = review.and_then(Review::note) {
            write!(line, ": {note}")?;
        }
        Ok(writeln!(self.text, "- {}", inert(&line))?)
    }

    /// The counts of each person, and then the items that the next person should know of.
    fn decided(&mut self, recent: &[(Subject, Review)], since: Timestamp) -> Result<()> {
        let terms = Terms::of(self.evaluation);
        let mut by_person: BTreeMap<&str, BTreeMap<&str, u64>> = BTreeMap::new();
        let mut real = Vec::new();
        let mut unsure = Vec::new();
        let mut noted = Vec::new();
        for item @ (_, review) in recent {
            let judgement = review.judgement.filter(|_| review.stamp.at >= since);
            if let Some(judgement) = judgement {
                let word = if review.dismissal.is_some() { "dismissed" } else { terms.judgement(judgement) };
                *by_person.entry(&review.stamp.who).or_default().entry(word).or_default() += 1;
            }
            match judgement {
                Some(Judgement::Real) => real.push(item),
                Some(Judgement::Unsure) => unsure.push(item),
                _ if review.notes.last().is_some_and(|(stamp, _)| stamp.at >= since) => noted.push(item),
                _ => {}
            }
        }
        let all: u64 = by_person.values().flat_map(BTreeMap::values).sum();
        writeln!(self.text, "\n## Reviewed: {}{}", count(all), if all > 0 { "\n" } else { "" })?;
        for (who, counts) in by_person {
            let parts: Vec<String> = counts.iter().map(|(word, items)| format!("{} {word}", count(*items))).collect();
            writeln!(self.text, "- {}: {}", inert(who), parts.join(", "))?;
        }
        for (heading, items) in [(&*format!("Found {}", terms.real), real), ("Unsure", unsure), ("Other notes", noted)]
        {
            if !items.is_empty() {
                writeln!(self.text, "\n## {heading}: {}\n", count(items.len() as u64))?;
                for (subject, review) in items.iter().take(MOST_LISTED) {
                    self.item(subject, Some(review))?;
                }
                self.rest(items.len(), MOST_LISTED)?;
            }
        }
        Ok(())
    }
}
