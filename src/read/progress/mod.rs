//! The items read so far, and what the user should be told about them.

mod refusals;

use std::collections::BTreeMap;
use std::sync::Arc;

use color_eyre::eyre::Result;
use foldhash::HashMap;

use super::batch::Batch;
use super::clues::Clues;
use super::problems::{Problem, Problems};
use super::sieve::{LeftOut, Sifted};
use super::{FieldNames, Loaded, Loader, Mapping, MappingQuestion, warnings};
use crate::queue::{
    NO_GROUP, Queue, RecordIds, Records, Role, Roles, Scale, Verdict, Warning, WarningKind, lacks_field, same_name,
};

pub struct Progress<'a> {
    loader: &'a Loader,
    pub(super) mapping: Mapping,
    roles: Roles,
    scale: Scale,
    first_id: usize,
    /// The record of each item, once some record has been left out.
    listed: Option<Vec<usize>>,
    left_out: LeftOut,
    batch: Batch,
    groups: Vec<u32>,
    group_numbers: HashMap<u64, u32>,
    /// For each role, the first record of every table in which it has a value.
    filled: BTreeMap<Role, Vec<usize>>,
    problems: Problems,
    clues: Clues,
}

impl<'a> Progress<'a> {
    pub(super) fn new(loader: &'a Loader, mapping: Mapping, roles: Roles, scale: Scale, first_id: usize) -> Self {
        Progress {
            loader,
            mapping,
            roles,
            scale,
            first_id,
            listed: None,
            left_out: LeftOut::default(),
            batch: Batch::default(),
            groups: Vec::new(),
            group_numbers: HashMap::default(),
            filled: BTreeMap::new(),
            problems: Problems::default(),
            clues: Clues::default(),
        }
    }

    pub fn rows(&self) -> usize {
        self.batch.marks.len()
    }

    /// Whether live input has gone quiet. It waits a moment to find out.
    pub fn is_waiting(&self) -> bool {
        self.loader.source.is_quiet_after(self.first_id + self.rows() + self.left_out.rows())
    }

    /// A copy of the queue so far.
    pub fn snapshot(&self) -> Result<Loaded> {
        self.loaded(self.batch.clone(), self.groups.clone(), self.listed.clone())
    }

    pub(super) fn into_loaded(mut self) -> Result<Loaded> {
        self.take_loaded()
    }

    fn take_loaded(&mut self) -> Result<Loaded> {
        let (batch, groups, listed) =
            (std::mem::take(&mut self.batch), std::mem::take(&mut self.groups), self.listed.take());
        self.loaded(batch, groups, listed)
    }

    /// With the checks and warnings that only the whole queue allows.
    pub(super) fn into_whole(mut self) -> Result<Loaded> {
        self.refuse_what_stayed_ambiguous()?;
        let mut loaded = self.take_loaded()?;
        self.refuse_namesakes_that_disagree(&loaded.queue)?;
        loaded.warnings.extend(
            warnings::on_files(&self.loader.source, &self.filled, &loaded.queue.roles)
                .into_iter()
                .map(|text| WarningKind::File.says(text)),
        );
        loaded.warnings.extend(
            self.loader.source.joins.unmatched(&loaded.queue)?.into_iter().map(|text| WarningKind::Join.says(text)),
        );
        Ok(loaded)
    }

    pub(super) fn absorb(&mut self, first_id: usize, Sifted { decoded, kept, left_out }: Sifted) -> Result<()> {
        let id_of = |row: usize| first_id + kept.as_ref().map_or(row, |kept| kept[row]);
        if kept.is_some() || self.listed.is_some() {
            let listed = self.listed.get_or_insert_with(|| (self.first_id..first_id).collect());
            listed.extend((0..decoded.batch.marks.len()).map(id_of));
        }
        self.left_out.add(left_out);
        self.batch.append(decoded.batch, self.loader.source.share_read())?;
        for group in decoded.groups {
            let next = self.group_numbers.len() as u32;
            self.groups.push(group.map_or(NO_GROUP, |hash| *self.group_numbers.entry(hash).or_insert(next)));
        }
        decoded.filled.into_iter().for_each(|role| self.filled.entry(role).or_default().push(first_id));
        self.problems.absorb(decoded.problems, id_of);
        self.clues.absorb(decoded.clues, id_of);
        Ok(())
    }

    /// Takes what the clues settle into the mapping. True when the items so far were read without it.
    pub(super) fn learn(&mut self) -> Result<bool> {
        self.clues.settle(&mut self.mapping, &self.loader.mapping, &self.loader.source)
    }

    fn loaded(&self, mut batch: Batch, groups: Vec<u32>, listed: Option<Vec<usize>>) -> Result<Loaded> {
        let source = &self.loader.source;
        let roles = self.roles_present()?;
        let mut warnings: Vec<Warning> = source.notes().into_iter().map(|text| WarningKind::File.says(text)).collect();
        warnings.extend(
            warnings::on_rows_left_out(self.left_out, self.loader)
                .into_iter()
                .map(|text| WarningKind::RowsLeftOut.says(text)),
        );
        let mut problems = self.problems.clone();
        for &role in self.roles.keys().filter(|role| !roles.contains_key(role)) {
            problems.forget(Problem::Missing(role));
            batch.forget(role);
        }
        warnings.extend(problems.describe(&**source, &roles)?);
        if self.clues.time.zoneless {
            let zone = self.loader.zone.iana_name().unwrap_or("the given zone");
            warnings.push(
                WarningKind::Zoneless.says(format!("Times without a zone were read as {zone}; --tz names another.")),
            );
        }
        if !batch.verdict.is_empty() && roles.contains_key(&Role::Verdict) && !batch.verdict.contains(&Verdict::Close) {
            warnings.push(
                WarningKind::NoCloseVerdict
                    .says("No verdict means close, so nothing closes; name the values that do with --close."),
            );
        }
        fn column<T>(roles: &Roles, role: Role, values: Vec<T>) -> Option<Arc<Vec<T>>> {
            roles.contains_key(&role).then(|| Arc::new(values))
        }
        let mapping = self.mapping_as_used(&roles);
        let run = RecordIds::Run(self.first_id..self.first_id + batch.marks.len());
        let queue = Queue {
            source: source.clone(),
            decimal: mapping.decimal,
            record_ids: listed.map_or(run, |ids| RecordIds::Listed(Arc::new(ids))),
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
            rows_are_updates: mapping.updated.is_some(),
            labels: None,
            repeats: None,
            seen: None,
            roles,
        };
        Ok(Loaded { queue, mapping, warnings })
    }

    /// Without those whose field the queue lacks, which is an error when the role is required.
    fn roles_present(&self) -> Result<Roles> {
        let fields = self.loader.source.fields();
        let mut roles = self.roles.clone();
        for (role, field) in self.roles.iter().filter(|(_, field)| !fields.iter().any(|known| same_name(known, field)))
        {
            // A preset promises a severity. Without it there would be no floor, so its items are flagged instead.
            let promised = *role == Role::Severity && self.mapping.preset.is_some();
            if !self.loader.required.contains(role) {
                roles.retain(|other, _| other != role || promised);
            } else if !self.loader.source.is_live() && !fields.is_empty() {
                // A stream's first records may lack a field. There, items without it are flagged, and escalate.
                return Err(MappingQuestion::Field(*role).ask(format!(
                    "the {role} should come from '{field}', but {}; name the right one with --map {role}=FIELD",
                    lacks_field(field, &fields)
                )));
            }
        }
        Ok(roles)
    }

    /// What a policy must hold to read the next export the same way.
    fn mapping_as_used(&self, roles: &Roles) -> Mapping {
        let mut mapping = Mapping {
            resolved: true,
            scale: self.mapping.scale.or(Some(1)).filter(|_| roles.contains_key(&Role::Confidence)),
            ..self.mapping.clone()
        };
        // A role that was taken away stays away, and a preset's labels may only come with a later export.
        mapping
            .fields
            .retain(|role, field| field.names().is_empty() || *role == Role::Truth && mapping.preset.is_some());
        mapping.fields.extend(roles.iter().map(|(role, field)| (*role, FieldNames::One(field.clone()))));
        mapping
    }
}
