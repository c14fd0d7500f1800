//! Reads a source into a queue. When later records show that a column is written in another way than
//! the first ones suggested, the pass starts again with what was learnt.

use std::ops::ControlFlow;
use std::sync::Arc;

use color_eyre::eyre::Result;
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::decode::{Batch, Clues, Decoded, Decoder};
use super::problems::{Problem, Problems};
use super::{DateOrder, FieldNames, Mapping, Question, Source, role_names};
use crate::queue::{Level, NO_GROUP, Queue, RecordIds, Records, Role, Roles, Scale, Verdict, same_name};

pub struct Loader {
    pub source: Arc<Source>,
    /// What the user or a policy has said.
    pub mapping: Mapping,
    /// Roles that may be found by name when the mapping leaves them open.
    pub guessed: Vec<Role>,
    /// Mapped roles whose field must be there.
    pub required: Vec<Role>,
    /// Fields that a model reads as signals, which are never given a role by name.
    pub reserved: Vec<String>,
    pub zone: TimeZone,
}

#[derive(Clone)]
pub struct Loaded {
    pub queue: Queue,
    /// With every role and scale as it was used, so that it can be saved in a policy.
    pub mapping: Mapping,
    pub warnings: Vec<String>,
}

/// The items read so far.
pub struct Progress<'a> {
    loader: &'a Loader,
    mapping: Mapping,
    roles: Roles,
    scale: Scale,
    first_id: usize,
    batch: Batch,
    groups: Vec<u32>,
    group_numbers: HashMap<u64, u32>,
    problems: Problems,
    clues: Clues,
}

impl Loader {
    /// Reads everything. `watch` is called as the queue grows, and stops the read by failing.
    pub fn load(&self, mut watch: impl FnMut(&Progress) -> Result<()>) -> Result<Loaded> {
        let mut mapping = self.mapping.clone();
        loop {
            let mut progress = self.start(mapping.clone());
            let decoder = Decoder::new(&mapping, &progress.roles, &self.zone)?;
            progress.scale = decoder.words.scale.clone();
            let mut fields_seen = self.source.field_count();
            let flow = self.source.read_through(
                &decoder.fields,
                |table| decoder.decode(table),
                |first_id, decoded| {
                    progress.absorb(first_id, decoded);
                    let new_fields = std::mem::replace(&mut fields_seen, self.source.field_count()) != fields_seen;
                    if progress.learn()? || new_fields && self.roles_under(&mapping) != progress.roles {
                        return Ok(ControlFlow::Break(()));
                    }
                    watch(&progress).map(ControlFlow::Continue)
                },
            )?;
            if flow.is_continue() && self.roles_under(&mapping) == progress.roles {
                progress.check_complete()?;
                return progress.into_loaded();
            }
            mapping = progress.mapping;
        }
    }

    /// Hands on the items as they arrive, a queue at a time, and keeps none. It cannot start again, so
    /// the roles are fixed by the first records and the scales by the mapping.
    pub fn stream(&self, mut take: impl FnMut(Loaded) -> Result<()>) -> Result<()> {
        let mapping = Mapping { scale: self.mapping.scale.or(Some(1)), ..self.mapping.clone() };
        let roles = self.roles_under(&mapping);
        let decoder = Decoder::new(&mapping, &roles, &self.zone)?;
        let flow = self.source.read_through(
            &decoder.fields,
            |table| decoder.decode(table),
            |first_id, decoded| {
                let scale = decoder.words.scale.clone();
                let mut progress = Progress { first_id, roles: roles.clone(), scale, ..self.start(mapping.clone()) };
                progress.absorb(first_id, decoded);
                take(progress.into_loaded()?).map(ControlFlow::Continue)
            },
        );
        flow.map(drop)
    }

    /// The field that would play each role, as far as the records read so far show.
    pub fn roles(&self) -> Roles {
        let (mut roles, fields) = (self.roles_under(&self.mapping), self.source.fields());
        roles.retain(|_, field| fields.iter().any(|known| same_name(known, field)));
        roles
    }

    fn roles_under(&self, mapping: &Mapping) -> Roles {
        role_names::resolve(mapping, &self.source.fields(), &self.reserved, |role| self.guessed.contains(&role))
    }

    fn start(&self, mapping: Mapping) -> Progress<'_> {
        Progress {
            loader: self,
            roles: self.roles_under(&mapping),
            mapping,
            scale: Scale::default(),
            first_id: 0,
            batch: Batch::default(),
            groups: Vec::new(),
            group_numbers: HashMap::default(),
            problems: Problems::default(),
            clues: Clues::default(),
        }
    }
}

impl Progress<'_> {
    pub fn rows(&self) -> usize {
        self.batch.marks.len()
    }

    /// A copy of the queue so far.
    pub fn snapshot(&self) -> Result<Loaded> {
        self.loaded(self.batch.clone(), self.groups.clone())
    }

    fn into_loaded(mut self) -> Result<Loaded> {
        let (batch, groups) = (std::mem::take(&mut self.batch), std::mem::take(&mut self.groups));
        self.loaded(batch, groups)
    }

    fn absorb(&mut self, first_id: usize, decoded: Decoded) {
        self.batch.append(decoded.batch);
        for group in decoded.groups {
            let next = self.group_numbers.len() as u32;
            self.groups.push(group.map_or(NO_GROUP, |hash| *self.group_numbers.entry(hash).or_insert(next)));
        }
        self.problems.absorb(decoded.problems, first_id);
        self.clues.absorb(decoded.clues, first_id);
    }

    /// Takes what the clues settle into the mapping. True when the items so far were read without it.
    fn learn(&mut self) -> Result<bool> {
        let (declared, source) = (&self.loader.mapping, &self.loader.source);
        let before = (self.mapping.scale, self.mapping.date_order);
        match (declared.scale, self.clues.fraction, self.clues.percentage) {
            (None, Some(fraction), Some(percentage)) => {
                let records = source.fetch(&[fraction.0, percentage.0])?;
                return Err(Question::Scale.ask(format!(
                    "the confidence mixes two scales: {} has {}, a fraction, and {} has {}, a percentage; \
                     say which is meant with --scale 1 or --scale 100",
                    records[0].place, fraction.1, records[1].place, percentage.1
                )));
            }
            (None, None, Some(_)) => self.mapping.scale = Some(100),
            _ => {}
        }
        match (declared.date_order, self.clues.time.day_first, self.clues.time.month_first) {
            (None, true, true) => {
                return Err(Question::DateOrder.ask(format!(
                    "some times put the day first and others the month; say which is meant with --date-order dmy or mdy"
                )));
            }
            (None, true, false) => self.mapping.date_order = Some(DateOrder::Dmy),
            (None, false, true) => self.mapping.date_order = Some(DateOrder::Mdy),
            _ => {}
        }
        Ok(before != (self.mapping.scale, self.mapping.date_order))
    }

    /// Refuses what stayed ambiguous to the end.
    fn check_complete(&self) -> Result<()> {
        let source = &*self.loader.source;
        if let Some(dates) = self.problems.get(Problem::AmbiguousDate) {
            return Err(Question::DateOrder.ask(format!(
                "{}: {} can be read with the day or the month first; say which with --date-order dmy or mdy",
                dates.places(source)?,
                dates.values()
            )));
        }
        let no_level_read = self.batch.severity.iter().all(|&level| level == Level::UNKNOWN);
        if let Some(numbers) = self.problems.get(Problem::NumericSeverity).filter(|_| no_level_read) {
            return Err(Question::Levels.ask(format!(
                "{}: the severities are numbers ({}), and tools order those in opposite ways; list them from least \
                 to most severe with --levels, such as --levels 1,2,3, or leave the field out with --map severity=",
                numbers.places(source)?,
                numbers.values()
            )));
        }
        Ok(())
    }

    fn loaded(&self, batch: Batch, groups: Vec<u32>) -> Result<Loaded> {
        let source = &self.loader.source;
        let fields = source.fields();
        let mut warnings = source.notes();
        let mut roles = self.roles.clone();
        let mut problems = self.problems.clone();
        for (role, field) in self.roles.iter().filter(|(_, field)| !fields.iter().any(|known| same_name(known, field)))
        {
            // A stream's first records may lack a field. Items without it are flagged, and escalate.
            if self.loader.required.contains(role) && (source.is_live() || fields.is_empty()) {
                continue;
            }
            if self.loader.required.contains(role) {
                return Err(Question::Field(*role).ask(no_such_field(*role, field, &fields)));
            }
            roles.remove(role);
            problems.forget(Problem::Missing(*role));
        }
        warnings.extend(problems.describe(&**source, &roles)?);
        if self.clues.time.zoneless {
            let zone = self.loader.zone.iana_name().unwrap_or("the given zone");
            warnings.push(format!("Times without a zone were read as {zone}; --tz names another."));
        }
        if !batch.verdict.is_empty() && roles.contains_key(&Role::Verdict) && !batch.verdict.contains(&Verdict::Close) {
            warnings
                .push("No verdict means close, so nothing closes; name the values that do with --close.".to_owned());
        }
        fn column<T>(roles: &Roles, role: Role, values: Vec<T>) -> Option<Arc<Vec<T>>> {
            roles.contains_key(&role).then(|| Arc::new(values))
        }
        let mapping = Mapping {
            fields: roles.iter().map(|(role, field)| (*role, FieldNames::One(field.clone()))).collect(),
            scale: self.mapping.scale.or(Some(1)).filter(|_| roles.contains_key(&Role::Confidence)),
            ..self.mapping.clone()
        };
        let queue = Queue {
            source: source.clone(),
            record_ids: RecordIds::Run(self.first_id..self.first_id + batch.marks.len()),
            scale: if roles.contains_key(&Role::Severity) { self.scale.clone() } else { Scale::default() },
            marks: Arc::new(batch.marks),
            truth: Arc::new(batch.truth),
            severity: column(&roles, Role::Severity, batch.severity),
            verdict: column(&roles, Role::Verdict, batch.verdict),
            confidence: column(&roles, Role::Confidence, batch.confidence),
            score: column(&roles, Role::Score, batch.score),
            time: column(&roles, Role::Time, batch.time),
            group: column(&roles, Role::Group, groups),
            weight: column(&roles, Role::Weight, batch.weight),
            roles,
        };
        Ok(Loaded { queue, mapping, warnings })
    }
}

fn no_such_field(role: Role, field: &str, fields: &[String]) -> String {
    format!(
        "the {role} should come from '{field}', but {}; name the right one with --map {role}=FIELD",
        crate::queue::lacks_field(field, fields)
    )
}
