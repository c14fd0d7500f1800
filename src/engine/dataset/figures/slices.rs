//! What items are sliced and folded by: any field, a role, or a stretch of time.

use cutline_core::policy::{self, Slice};
use cutline_core::queue::{Cell, FieldColumn, Kind, Role, lacks_field, same_name};
use cutline_core::sorting::Ordered;
use cutline_score::Model;
use eyre::{Result, bail};
use foldhash::HashMap;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::dataset::Evaluation;
use crate::dataset::incidents::holds_fields;

const PERIODS: [&str; 4] = ["day", "week", "month", "weekday"];

/// For each crossed text, its value of each field.
type Parts = HashMap<Box<str>, Vec<String>>;

impl Evaluation {
    /// Each item's value of `name`, as text. Names with commas between them are crossed.
    pub fn keys(&self, name: &str) -> Result<FieldColumn> {
        self.crossed(name).map(|(keys, _)| keys)
    }

    /// The keys, and the parts of each crossed key. There are no parts unless `name` is several names.
    fn crossed(&self, name: &str) -> Result<(FieldColumn, Parts)> {
        if !name.contains(',') || self.queue.find_field(name).is_some() {
            return Ok((self.keys_of_one(name)?, HashMap::default()));
        }
        let mut codes = vec![0; self.queue.len()];
        let mut values = vec![Vec::new()];
        for name in name.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let FieldColumn::Texts { codes: own, texts } = self.keys_of_one(name)? else { continue };
            let mut pairs = HashMap::default();
            let mut longer = Vec::new();
            for (code, own) in codes.iter_mut().zip(own) {
                let earlier = *code;
                *code = *pairs.entry((earlier, own)).or_insert_with(|| {
                    longer.push([&values[earlier as usize][..], &[texts[own as usize].to_string()]].concat());
                    longer.len() as u32 - 1
                });
            }
            values = longer;
        }
        let texts: Vec<Box<str>> = values.iter().map(|parts| joined(parts).into()).collect();
        let parts = texts.iter().cloned().zip(values).collect();
        Ok((FieldColumn::Texts { codes, texts }, parts))
    }

    fn keys_of_one(&self, name: &str) -> Result<FieldColumn> {
        let queue = &self.queue;
        let role = name.parse::<Role>().ok();
        if role == Some(Role::Severity) && queue.severity.is_some() {
            let texts = queue.scale.names().iter().map(|name| name.as_str().into()).chain([Box::default()]).collect();
            let codes =
                (0..queue.len()).map(|row| u32::from(queue.level(row).0).min(queue.scale.len() as u32)).collect();
            return Ok(FieldColumn::Texts { codes, texts });
        }
        if role == Some(Role::Truth) {
            return Ok(FieldColumn::from_cells(Kind::Text, queue.truth.iter().map(|truth| Cell::Text(truth.name()))));
        }
        if let Some(field) = queue.find_field(name).or_else(|| queue.roles.get(&role?).cloned()) {
            return queue.column(&field, Kind::Text).map(|keys| self.by_whole_thread(&field, keys));
        }
        let period = name.to_lowercase();
        if !PERIODS.contains(&period.as_str()) {
            bail!("cannot slice by '{name}': {}", lacks_field(name, &self.key_names()));
        }
        let Some(calendar) = &self.calendar else {
            bail!("slicing by {period} needs a time; name its field with --map time=FIELD");
        };
        let labels: Vec<String> =
            calendar.dates().iter().map(|&date| label(&period, date)).chain([String::new()]).collect();
        let days =
            (0..queue.len()).map(|row| queue.time_of(row).map_or(labels.len() - 1, |time| calendar.day_of(time)));
        Ok(FieldColumn::looked_up(&labels, days))
    }

    /// A reply may name only the message that it answers, so each message takes the thread of the first in its conversation.
    fn by_whole_thread(&self, field: &str, keys: FieldColumn) -> FieldColumn {
        let threaded =
            self.model.as_ref().filter(|model| model.card.fields_of("thread").iter().any(|own| same_name(own, field)));
        match (threaded.and_then(Model::thread_starts), keys) {
            (Some(starts), FieldColumn::Texts { codes, texts }) => {
                FieldColumn::Texts { codes: starts.into_iter().map(|start| codes[start]).collect(), texts }
            }
            (_, keys) => keys,
        }
    }

    /// Everything that [`Evaluation::keys`] takes, the likeliest first.
    pub fn key_names(&self) -> Vec<String> {
        const TELLING: [&str; 7] = ["rule", "detector", "host", "assigner", "category", "source", "from"];
        let fields = self.queue.source.fields();
        let telling = TELLING.iter().filter_map(|name| self.queue.find_field(name));
        let severity = self.queue.severity.iter().map(|_| "severity".to_owned());
        let periods = PERIODS.into_iter().filter(|_| self.calendar.is_some()).map(String::from);
        let names = self.mapping.keys.iter().cloned().chain(telling).chain(severity).chain(periods);
        let mut seen = foldhash::HashSet::default();
        names
            .chain(fields.iter().take(500).cloned())
            .filter(|name| !holds_fields(name, &fields) && seen.insert(name.to_lowercase()))
            .collect()
    }

    /// The matrix for each value of `name`, most misses first, then most noise, then most items.
    pub fn slices(&self, name: &str) -> Result<Vec<Slice>> {
        let (keys, mut parts) = self.crossed(name)?;
        let mut slices = policy::slices(&self.queue, self.cut, self.setting, &keys);
        for slice in &mut slices {
            slice.parts = parts.remove(slice.value.as_str()).unwrap_or_default();
        }
        if !PERIODS.contains(&name) && name != "severity" {
            slices.order_by_key(|slice| {
                let missed = slice.counts.of(policy::Outcome::Missed);
                let noise = slice.counts.of(policy::Outcome::Noise);
                std::cmp::Reverse((missed, noise, slice.counts.total()))
            });
        }
        Ok(slices)
    }
}

/// Such as `login · web-1`. A part that could be taken for another is quoted, so no two slices have one text.
fn joined(parts: &[String]) -> String {
    parts.iter().map(|part| shown_part(part)).collect::<Vec<_>>().join(" · ")
}

fn shown_part(part: &str) -> String {
    match part {
        "" => "(none)".to_owned(),
        _ if part == "(none)" || part.contains('·') || part.starts_with('"') => format!("{part:?}"),
        _ => part.to_owned(),
    }
}

fn label(period: &str, date: Date) -> String {
    match period {
        "week" => format!("week of {}", date.saturating_sub(i32::from(date.weekday().to_monday_zero_offset()).days())),
        "month" => date.strftime("%Y-%m").to_string(),
        "weekday" => date.strftime("%A").to_string(),
        _ => date.to_string(),
    }
}
