//! The items read so far, and what the user should be told about them.

mod refusals;

use std::collections::BTreeMap;
use std::sync::Arc;

use cutline_core::mapping::{FieldNames, Mapping, Words};
use cutline_core::queue::{
    Cell, IdRules, Level, NO_GROUP, Queue, RecordIds, Records, Role, Roles, Scale, Verdict, WarningKind, lacks_field,
};
use eyre::Result;
use foldhash::HashMap;

use super::loader::{Loaded, Loader};
use super::row_filter::{Filtered, LeftOut};
use super::warnings;
use crate::decode::batch::Batch;
use crate::decode::notation::{DecimalNotation, Notation};
use crate::decode::problems::{Problem, Problems};
use crate::mapping::MappingQuestion;
use crate::source::SAMPLED_RECORDS;

pub struct LoadInProgress<'a> {
    loader: &'a Loader,
    pub(super) mapping: Mapping,
    roles: Roles,
    scale: Scale,
    /// The items that have not been handed on.
    pending: Pending,
    /// From here on: of all records so far.
    problems: Problems,
    pub(super) evidence: Evidence,
    /// Severities that the mapping does not know, and other tools use.
    usual_levels: Vec<String>,
}

/// What the records so far show of how the file is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    notation: Notation,
    /// Of a model's numbers in the first records.
    model_notation: DecimalNotation,
    has_known_level: bool,
}

#[derive(Clone, Default)]
struct Pending {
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
    notation: Notation,
}

impl<'a> LoadInProgress<'a> {
    /// `evidence` is that of the records which the source has released.
    pub(super) fn new(loader: &'a Loader, mapping: Mapping, roles: Roles, scale: Scale, evidence: Evidence) -> Self {
        let pending = Pending { first_id: loader.source.first_id(), ..Pending::default() };
        LoadInProgress {
            loader,
            mapping,
            roles,
            scale,
            pending,
            problems: Problems::default(),
            evidence,
            usual_levels: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.pending.batch.marks.len()
    }

    /// The id of the first record that has not been read.
    pub(super) fn next_id(&self) -> usize {
        self.pending.first_id + self.rows() + self.pending.left_out.rows()
    }

    /// Whether live input has gone quiet. It waits a moment to find out.
    pub fn is_waiting(&self) -> bool {
        self.loader.source.is_quiet_after(self.next_id())
    }

    /// A copy of the queue so far.
    pub fn snapshot(&self) -> Result<Loaded> {
        self.loaded(self.pending.clone())
    }

    pub(super) fn forget_items(&mut self) {
        self.pending = Pending { first_id: self.next_id(), ..Pending::default() };
    }

    /// The items since the last call.
    pub(super) fn take_items(&mut self) -> Result<Loaded> {
        let next = Pending { first_id: self.next_id(), ..Pending::default() };
        let pending = std::mem::replace(&mut self.pending, next);
        let mut loaded = self.loaded(pending)?;
        Arc::make_mut(&mut loaded.queue.id_rules).findings = loaded.queue.findings()?;
        Ok(loaded)
    }

    /// With the checks and warnings that only the whole queue allows.
    pub(super) fn into_whole(mut self) -> Result<Loaded> {
        self.refuse_what_stayed_ambiguous()?;
        let filled = std::mem::take(&mut self.pending.filled);
        let mut loaded = self.take_items()?;
        self.refuse_namesakes_that_disagree(&loaded.queue)?;
        Arc::make_mut(&mut loaded.queue.id_rules).colliding = loaded.queue.colliding_ids()?;
        loaded.warnings.extend(warnings::on_files(&self.loader.source, &filled, &loaded.queue.roles));
        loaded.warnings.extend(self.loader.source.joins.unmatched(&loaded.queue)?);
        Ok(loaded)
    }

    pub(super) fn absorb(&mut self, first_id: usize, Filtered { decoded, kept, left_out }: Filtered) -> Result<()> {
        let pending = &mut self.pending;
        let id_of = |row: usize| first_id + kept.as_ref().map_or(row, |kept| kept[row]);
        if kept.is_some() || pending.listed.is_some() {
            let listed = pending.listed.get_or_insert_with(|| (pending.first_id..first_id).collect());
            listed.extend((0..decoded.batch.marks.len()).map(id_of));
        }
        self.evidence.has_known_level =
            self.evidence.has_known_level || decoded.batch.severity.iter().any(|&level| level != Level::UNKNOWN);
        self.usual_levels.extend(decoded.usual_levels);
        pending.left_out.add(left_out);
        pending.batch.append(decoded.batch, self.loader.source.share_read())?;
        for group in decoded.groups {
            let next = pending.group_numbers.len() as u32;
            pending.groups.push(group.map_or(NO_GROUP, |hash| *pending.group_numbers.entry(hash).or_insert(next)));
        }
        decoded.filled.into_iter().for_each(|role| pending.filled.entry(role).or_default().push(first_id));
        pending.problems.absorb(decoded.problems.clone(), id_of);
        pending.notation.absorb(decoded.notation, id_of);
        self.problems.absorb(decoded.problems, id_of);
        self.evidence.notation.absorb(decoded.notation, id_of);
        self.observe_model_numbers(first_id)
    }

    /// A queue with only a model's inputs has no role whose numbers could show how the file writes them.
    fn observe_model_numbers(&mut self, first_id: usize) -> Result<()> {
        let Loader { source, numbers, .. } = self.loader;
        if numbers.is_empty() || first_id >= SAMPLED_RECORDS {
            return Ok(());
        }
        for (id, record) in
            (first_id..).zip(source.fetch(&Vec::from_iter(first_id..self.next_id().min(SAMPLED_RECORDS)))?)
        {
            for text in numbers.iter().filter_map(|field| record.text(field)) {
                self.evidence.model_notation.observe(Cell::Text(&text), (id, Role::Score));
            }
        }
        Ok(())
    }

    /// Takes what the values show into the mapping. True when the items so far were read without it.
    pub(super) fn learn(&mut self, at_end: bool) -> bool {
        let DecimalNotation { point, comma, .. } = self.evidence.model_notation;
        self.evidence.notation.decimal.comma |= comma && !point && (at_end || self.next_id() >= SAMPLED_RECORDS);
        let met = std::mem::take(&mut self.usual_levels);
        let has_new_levels = self.loader.learns_levels() && Words::learn_levels(&mut self.mapping, &met);
        self.evidence.notation.settle(&mut self.mapping) || has_new_levels
    }

    fn loaded(&self, pending: Pending) -> Result<Loaded> {
        let Pending { first_id, listed, left_out, mut batch, groups, mut problems, .. } = pending;
        let source = &self.loader.source;
        let roles = self.roles_present()?;
        let mut warnings = source.warnings();
        warnings.extend(warnings::on_rows_left_out(left_out, self.loader));
        for &role in self.roles.keys().filter(|role| !roles.contains_key(role)) {
            problems.forget(Problem::Missing(role));
            batch.forget(role);
        }
        warnings.extend(problems.describe(&**source, &roles)?);
        if self.evidence.notation.time.zoneless {
            let zone = self.loader.zone.iana_name().unwrap_or("the given zone");
            warnings.push(
                WarningKind::Zoneless.says(format!("Times without a zone were read as {zone}; --tz names another.")),
            );
        }
        if self.evidence.notation.time.serial {
            let text =
                "Times such as 46082.5 were read as a spreadsheet's day numbers; if they are not, use --map time=.";
            warnings.push(WarningKind::SerialDates.says(text));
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
        let run = RecordIds::Run(first_id..first_id + batch.marks.len());
        let queue = Queue {
            source: source.clone(),
            decimal: mapping.decimal,
            date_order: mapping.date_order,
            record_ids: listed.map_or(run, |ids| RecordIds::Listed(Arc::new(ids))),
            scale: if roles.contains_key(&Role::Severity) { self.scale.clone() } else { Scale::default() },
            unsure: batch.unsure().map(Arc::new),
            marks: Arc::new(batch.marks),
            truth: Arc::new(batch.truth),
            severity: column(&roles, Role::Severity, batch.severity),
            verdict: column(&roles, Role::Verdict, batch.verdict),
            confidence: column(&roles, Role::Confidence, batch.confidence),
            score: column(&roles, Role::Score, batch.score),
            time: column(&roles, Role::Time, batch.time),
            group: column(&roles, Role::Group, groups),
            group_origin: Default::default(),
            bursts: Arc::default(),
            weight: column(&roles, Role::Weight, batch.weight),
            ids: column(&roles, Role::Id, batch.ids).filter(|ids| !ids.is_empty()),
            rows_are_updates: mapping.rows_are_updates(),
            id_rules: Arc::new(IdRules { scope: self.loader.id_scope(), ..IdRules::default() }),
            labels: None,
            repeats: None,
            seen: None,
            exceptions: None,
            roles,
        };
        Ok(Loaded { queue, mapping, warnings })
    }

    /// Without those whose field the queue lacks, which is an error when the role is required.
    fn roles_present(&self) -> Result<Roles> {
        let fields = self.loader.source.fields();
        let mut roles = self.roles.clone();
        for (role, field) in self.roles.iter().filter(|(role, field)| !self.loader.has(**role, field, &fields)) {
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
