//! The items read so far, and the queue and warnings that they make.

use std::collections::BTreeMap;
use std::sync::Arc;

use cutline_core::mapping::{FieldNames, Mapping, Words};
use cutline_core::queue::{
    Cell, IdRules, Level, NO_GROUP, Outline, Queue, RecordIds, Records, Role, Roles, Scale, Verdict, Warning,
    WarningKind, lacks_field,
};
use eyre::Result;
use foldhash::HashMap;

use crate::decode::batch::Batch;
use crate::decode::notation::{DecimalNotation, Notation};
use crate::decode::problems::{Problem, Problems};
use crate::load::loader::{Loaded, Loader};
use crate::load::row_filter::{Filtered, LeftOut};
use crate::load::warnings;
use crate::mapping::MappingQuestion;
use crate::source::SAMPLED_RECORDS;

/// What one pass has read so far.
pub struct LoadInProgress<'a> {
    pub(super) loader: &'a Loader,
    /// The loader's mapping, with what the values have shown.
    pub(in crate::load) mapping: Mapping,
    pub(super) roles: Roles,
    scale: Scale,
    /// The items that have not been handed on.
    pub(super) pending: Pending,
    /// The problems of all records so far, whether or not their items have been handed on.
    pub(super) problems: Problems,
    pub(in crate::load) evidence: Evidence,
    /// Severities that the mapping does not know, and other tools use.
    usual_levels: Vec<String>,
}

/// What the records so far show of how the file is written.
#[derive(Clone, Copy, Default)]
pub(in crate::load) struct Evidence {
    pub(super) notation: Notation,
    /// The decimal marks in a model's inputs, in the first records.
    pub(super) model_notation: DecimalNotation,
    /// Whether some severity was on the scale.
    pub(super) has_known_level: bool,
}

/// The items that have not been handed on, and what their values showed.
#[derive(Clone, Default)]
pub(super) struct Pending {
    first_id: usize,
    /// The record id of each item. `None` until some record is left out, since the ids are a plain run until then.
    listed: Option<Vec<usize>>,
    left_out: LeftOut,
    batch: Batch,
    groups: Vec<u32>,
    /// A small number for the hash of each group.
    group_numbers: HashMap<u64, u32>,
    /// For each role, the first record of every table in which the role has a value.
    pub(super) filled: BTreeMap<Role, Vec<usize>>,
    problems: Problems,
    pub(super) notation: Notation,
}

/// The record ids of one table's items.
struct TableIds {
    first_id: usize,
    /// The rows that are items. `None` when every row is an item.
    kept: Option<Vec<usize>>,
}

impl TableIds {
    #[inline]
    fn of(&self, item: usize) -> usize {
        self.first_id + self.kept.as_ref().map_or(item, |kept| kept[item])
    }
}

impl<'a> LoadInProgress<'a> {
    /// `evidence` comes from the records that the source has released, which this pass will not see.
    pub(in crate::load) fn new(
        loader: &'a Loader,
        mapping: Mapping,
        roles: Roles,
        scale: Scale,
        evidence: Evidence,
    ) -> Self {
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

    /// How many items have been read and not handed on.
    pub fn rows(&self) -> usize {
        self.pending.batch.marks.len()
    }

    /// The id of the first record that has not been read.
    pub(in crate::load) fn next_id(&self) -> usize {
        self.pending.first_id + self.rows() + self.pending.left_out.rows()
    }

    /// Whether the order of the pending items' ids fails to show that they are distinct.
    pub(in crate::load) fn ids_may_repeat(&self) -> bool {
        self.rows() > 0 && self.pending.batch.running_ids.is_none()
    }

    /// Whether live input has gone quiet. Finding out takes a moment.
    pub fn is_waiting(&self) -> bool {
        self.loader.source.is_quiet_after(self.next_id())
    }

    /// A copy of the queue so far.
    pub fn snapshot(&self) -> Result<Loaded> {
        self.loaded(self.pending.clone())
    }

    /// Drops the pending items, because an earlier pass has handed them on.
    pub(in crate::load) fn forget_items(&mut self) {
        self.pending = Pending { first_id: self.next_id(), ..Pending::default() };
    }

    /// The items since the last call.
    pub(in crate::load) fn take_items(&mut self) -> Result<Loaded> {
        let next = Pending { first_id: self.next_id(), ..Pending::default() };
        let pending = std::mem::replace(&mut self.pending, next);
        let mut loaded = self.loaded(pending)?;
        Arc::make_mut(&mut loaded.queue.id_rules).findings = loaded.queue.findings()?;
        Ok(loaded)
    }

    /// Adds the next table, whose first record has `first_id`.
    pub(in crate::load) fn absorb(
        &mut self,
        first_id: usize,
        Filtered { decoded, kept, left_out }: Filtered,
    ) -> Result<()> {
        let pending = &mut self.pending;
        let ids = TableIds { first_id, kept };
        if ids.kept.is_some() || pending.listed.is_some() {
            let listed = pending.listed.get_or_insert_with(|| (pending.first_id..first_id).collect());
            listed.extend((0..decoded.batch.marks.len()).map(|row| ids.of(row)));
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
        for role in decoded.filled {
            pending.filled.entry(role).or_default().push(first_id);
        }
        pending.problems.absorb(decoded.problems.clone(), &|row| ids.of(row));
        pending.notation.absorb(decoded.notation, &|row| ids.of(row));
        self.problems.absorb(decoded.problems, &|row| ids.of(row));
        self.evidence.notation.absorb(decoded.notation, &|row| ids.of(row));
        self.observe_model_numbers(first_id)
    }

    /// Notes the decimal marks in a model's inputs. A queue with only such inputs has no role whose numbers could show
    /// how the file writes numbers.
    fn observe_model_numbers(&mut self, first_id: usize) -> Result<()> {
        let Loader { source, numbers, .. } = self.loader;
        if numbers.is_empty() || first_id >= SAMPLED_RECORDS {
            return Ok(());
        }
        let ids = first_id..self.next_id().min(SAMPLED_RECORDS);
        let records = source.fetch(&Vec::from_iter(ids.clone()))?;
        for (id, record) in ids.zip(records) {
            for text in numbers.iter().filter_map(|field| record.text(field)) {
                self.evidence.model_notation.observe(Cell::Text(&text), (id, Role::Score));
            }
        }
        Ok(())
    }

    /// Takes what the values show into the mapping. True when the mapping changed, so that the items so far must be
    /// read again.
    pub(in crate::load) fn learn(&mut self, at_end: bool) -> bool {
        let DecimalNotation { point, comma, .. } = self.evidence.model_notation;
        self.evidence.notation.decimal.comma |= comma && !point && (at_end || self.next_id() >= SAMPLED_RECORDS);
        let met = std::mem::take(&mut self.usual_levels);
        let has_new_levels = self.loader.learns_levels() && Words::learn_levels(&mut self.mapping, &met);
        self.evidence.notation.settle(&mut self.mapping) || has_new_levels
    }

    /// Makes a queue of `pending`.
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
        warnings.extend(self.warnings_on_values(&batch, &roles));
        let mapping = self.mapping_as_used(&roles);
        let run = RecordIds::Run(first_id..first_id + batch.marks.len());
        let groups = Arc::new(groups);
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
            group: roles.contains_key(&Role::Group).then(|| groups.clone()),
            likely_group: self.loader.likely_group_under(&self.roles).map(|field| (field.clone(), groups)),
            group_origin: Default::default(),
            bursts: Arc::default(),
            weight: column(&roles, Role::Weight, batch.weight),
            last_ids: column(&roles, Role::Id, batch.last_ids).unwrap_or_default(),
            has_distinct_ids: batch.running_ids.is_some(),
            bodies: None,
            rows_are_updates: mapping.rows_are_updates(),
            id_rules: Arc::new(IdRules { scope: self.loader.id_scope(), ..IdRules::default() }),
            labels: None,
            repeats: None,
            seen: None,
            exceptions: None,
            outline: Arc::new(self.outline(&mapping)),
            roles,
        };
        Ok(Loaded { queue, mapping, warnings })
    }

    fn outline(&self, mapping: &Mapping) -> Outline {
        let source = &self.loader.source;
        crate::find_outline(mapping, &source.fields(), source.sample())
    }

    /// Warnings about values that could be read, though perhaps not as they were meant.
    fn warnings_on_values(&self, batch: &Batch, roles: &Roles) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if self.evidence.notation.time.zoneless {
            let zone = self.loader.zone.iana_name().unwrap_or("the given zone");
            let text = format!("Times without a zone were read as {zone}; --tz names another.");
            warnings.push(WarningKind::Zoneless.says(text));
        }
        if self.evidence.notation.time.serial {
            let text =
                "Times such as 46082.5 were read as a spreadsheet's day numbers; if they are not, use --map time=.";
            warnings.push(WarningKind::SerialDates.says(text));
        }
        if !batch.verdict.is_empty() && roles.contains_key(&Role::Verdict) && !batch.verdict.contains(&Verdict::Close) {
            let text = "No verdict means close, so nothing closes; name the values that do with --close.";
            warnings.push(WarningKind::NoCloseVerdict.says(text));
        }
        warnings
    }

    /// The roles whose field the queue has. Lacking the field of a required role is an error.
    fn roles_present(&self) -> Result<Roles> {
        let fields = self.loader.source.fields();
        let mut roles = self.roles.clone();
        for (role, field) in self.roles.iter().filter(|(role, field)| !self.loader.has(**role, field, &fields)) {
            // A preset promises a severity. Dropping that role would drop the floor, so the items are flagged instead.
            let promised = *role == Role::Severity && self.mapping.preset.is_some();
            if !self.loader.required.contains(role) {
                roles.retain(|other, _| other != role || promised);
            } else if !self.loader.source.is_live() && !fields.is_empty() {
                // A stream's first records may lack a field. In a stream, items without the field are flagged, and
                // escalate.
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

/// `values` as a queue's column, if the queue has `role`.
fn column<T>(roles: &Roles, role: Role, values: Vec<T>) -> Option<Arc<Vec<T>>> {
    roles.contains_key(&role).then(|| Arc::new(values))
}
