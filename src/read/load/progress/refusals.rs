//! What the items read so far leave in doubt. Each doubt stops the read, and names the flag that settles it.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Marks, Queue, Records, Role, Table, Warning, WarningKind, lacks_field, same_name};
use eyre::{Report, Result, bail};

use super::items::LoadInProgress;
use crate::decode::problems::Problem;
use crate::load::loader::Loaded;
use crate::load::warnings;
use crate::mapping::MappingQuestion;
use crate::source::SAMPLED_RECORDS;

impl LoadInProgress<'_> {
    /// The queue at the end of the input, with the checks and warnings that only a whole queue allows.
    pub(in crate::load) fn into_whole(mut self) -> Result<Loaded> {
        self.refuse_what_stayed_ambiguous()?;
        let filled = std::mem::take(&mut self.pending.filled);
        let mut loaded = self.take_items()?;
        self.refuse_namesakes_that_disagree(&loaded.queue)?;
        Arc::make_mut(&mut loaded.queue.id_rules).colliding = loaded.queue.colliding_ids()?;
        loaded.warnings.extend(warnings::on_files(&self.loader.source, &filled, &loaded.queue.roles));
        loaded.warnings.extend(self.loader.source.joins.unmatched(&loaded.queue)?);
        loaded.warnings.extend(self.lacking_entities());
        Ok(loaded)
    }

    /// An entity decides nothing, so a misspelt one stops nothing. A policy's entities may well be absent from a pull.
    fn lacking_entities(&self) -> Vec<Warning> {
        let source = &self.loader.source;
        let declared = &source.options().mapping;
        let Some(named) = declared.entities.as_ref().filter(|_| !declared.resolved) else { return Vec::new() };
        let fields = source.fields();
        let mut warnings = Vec::new();
        for name in named.names() {
            if !fields.is_empty() && self.mapping.locate(name, &fields).is_none() {
                let text = format!("'{name}' is to be an entity, but {}.", lacks_field(name, &fields));
                warnings.push(WarningKind::SparseField.says(text));
            }
        }
        warnings
    }

    /// What the user has said. A followed file's mapping holds assumptions too.
    fn declared(&self) -> &Mapping {
        let source = &self.loader.source;
        if source.is_followed() { &source.options().mapping } else { &self.loader.mapping }
    }

    /// Each role that decides and was found by name, with the role's field and another field of that name.
    fn namesakes(&self) -> Vec<(Role, &String, String)> {
        let deciding = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score];
        let mut namesakes = Vec::new();
        for (role, field) in &self.roles {
            if deciding.contains(role) && !self.declared().fields.contains_key(role) {
                namesakes.extend(self.loader.source.namesakes(field).into_iter().map(|other| (*role, field, other)));
            }
        }
        namesakes
    }

    /// Why a stream must wait while two fields share a deciding role's name.
    pub(in crate::load) fn namesake_doubt(&self) -> Option<String> {
        let (_, field, other) = self.namesakes().into_iter().next()?;
        Some(format!("'{field}' and '{other}' may come to differ; choose one with --map"))
    }

    /// Taking the first of two columns called severity could close an item that the second calls critical.
    fn refuse_namesakes_that_disagree(&self, queue: &Queue) -> Result<()> {
        for (role, field, other) in self.namesakes() {
            let rows = queue.scan(&[field.clone(), other.clone()], |start, table| {
                Ok(first_difference(table).map(|row| start + row))
            })?;
            if let Some(row) = rows.into_iter().flatten().next() {
                return Err(MappingQuestion::Field(role).ask(format!(
                        "{}: two fields are called {role}, and they differ; choose with --map {role}={field} or --map {role}={other}",
                        queue.record(row)?.place
                    )));
            }
        }
        Ok(())
    }

    /// Why the items that have not been handed on could yet be refused, or read in another way.
    pub(in crate::load) fn doubt(&self) -> Option<String> {
        if let Err(refusal) = self.refuse_contradictions().and_then(|()| self.refuse_what_stayed_ambiguous()) {
            return Some(format!("{refusal:#}"));
        }
        let pending = &self.pending.notation;
        let of_role = pending.decimal.doubtful_point.filter(|_| !self.evidence.notation.decimal.point);
        let model = &self.evidence.model_notation;
        let of_model = model.doubtful_point.filter(|_| !model.point && self.next_id() < SAMPLED_RECORDS);
        if let Some(place) = of_role.or(of_model).filter(|_| self.mapping.decimal.is_none()) {
            return Some(format!("{:#}", self.ask_decimal_mark(place)));
        }
        let scale_is_open = self.evidence.notation.fraction.is_none() && self.declared().scale.is_none();
        if pending.bare_confidence_from_one && scale_is_open {
            let doubt = "no confidence so far is a fraction, so they may be percentages; say which with --scale 1 or --scale 100";
            return Some(doubt.to_owned());
        }
        None
    }

    /// The items since the last call, all flagged if there is a doubt. `disagreement` remembers that two namesake
    /// fields differed, which no later record can undo.
    pub(in crate::load) fn take_flagging_doubt(&mut self, disagreement: &mut Option<String>) -> Result<Loaded> {
        let doubt = self.doubt();
        let mut loaded = self.take_items()?;
        if disagreement.is_none() {
            *disagreement = self.refuse_namesakes_that_disagree(&loaded.queue).err().map(|error| format!("{error:#}"));
        }
        if let Some(doubt) = disagreement.clone().or(doubt) {
            for marks in Arc::make_mut(&mut loaded.queue.marks) {
                *marks = marks.with(Marks::BROKEN);
            }
            let text = format!("Items are flagged and escalate while this is in doubt: {doubt}.");
            loaded.warnings.push(WarningKind::StreamDoubt.says(text));
        }
        Ok(loaded)
    }

    /// The question about a number whose mark is in doubt, in the record with this id.
    fn ask_decimal_mark(&self, (id, role): (usize, Role)) -> Report {
        let record = match self.loader.source.fetch(&[id]) {
            Ok(mut records) => records.remove(0),
            Err(error) => return error,
        };
        let value = self.roles.get(&role).and_then(|field| Some(format!("'{}' in '{field}'", record.text(field)?)));
        MappingQuestion::DecimalMark(role).ask(format!(
            "{}: {} may have a decimal mark or a thousands mark; say which mark starts the decimals \
             with --decimal point or --decimal comma",
            record.place,
            value.as_deref().unwrap_or("a number")
        ))
    }

    /// Fails on a doubt that no later record can settle.
    pub(in crate::load) fn refuse_contradictions(&self) -> Result<()> {
        let source = &*self.loader.source;
        let said = &self.loader.mapping;
        if let (None, Some(fraction), Some(percentage)) =
            (said.scale, self.evidence.notation.fraction, self.evidence.notation.percentage)
        {
            let records = source.fetch(&[fraction.0, percentage.0])?;
            return Err(MappingQuestion::Scale.ask(format!(
                "the confidence mixes two scales: {} has {}, a fraction, and {} has {}, a percentage; \
                 say which is meant with --scale 1 or --scale 100",
                records[0].place, fraction.1, records[1].place, percentage.1
            )));
        }
        if said.date_order.is_none() && self.evidence.notation.time.day_first && self.evidence.notation.time.month_first
        {
            let message = "some times put the day first and others the month; \
                           say which is meant with --date-order dmy or mdy";
            return Err(MappingQuestion::DateOrder.ask(message.to_owned()));
        }
        Ok(())
    }

    /// Fails on a doubt that later records could have settled, for when the input ends here.
    fn refuse_what_stayed_ambiguous(&self) -> Result<()> {
        let source = &*self.loader.source;
        if let Some(place) = self.evidence.notation.decimal.doubt().filter(|_| self.loader.mapping.decimal.is_none()) {
            return Err(self.ask_decimal_mark(place));
        }
        let of_model = self.evidence.model_notation;
        let has_both_marks = of_model.point && of_model.comma && self.loader.mapping.decimal.is_none();
        if let Some(place) = of_model.doubtful_point.filter(|_| has_both_marks) {
            return Err(self.ask_decimal_mark(place));
        }
        if let (Some((signed, ())), Some((bare, ()))) =
            (self.evidence.notation.score_with_percent_sign, self.evidence.notation.bare_score_over_one)
        {
            let records = source.fetch(&[signed, bare])?;
            bail!(
                "the score mixes two scales: {} has a percent sign, which makes 90% read as 0.9, and {} has a number \
                 over 1 without one; write them all one way",
                records[0].place,
                records[1].place
            );
        }
        if let Some(dates) = self.problems.get(Problem::AmbiguousDate) {
            return Err(MappingQuestion::DateOrder.ask(format!(
                "{}: {} can be read with the day or the month first; say which with --date-order dmy or mdy",
                dates.places(source)?,
                dates.values()
            )));
        }
        let unordered = self.mapping.severity_values.is_empty()
            && self.mapping.severity_from.is_empty()
            && !self.evidence.has_known_level;
        if let Some(numbers) = self.problems.get(Problem::NumericSeverity).filter(|_| unordered) {
            return Err(MappingQuestion::Levels.ask(format!(
                "{}: the severities are numbers ({}), and tools order those in opposite ways; list them from least \
                 to most severe with --levels, such as --levels 1,2,3, name the tool with --preset, or leave the \
                 field out with --map severity=",
                numbers.places(source)?,
                numbers.values()
            )));
        }
        Ok(())
    }
}

/// The first row in which a table's two columns both have a value, and the values differ.
fn first_difference(table: &Table) -> Option<usize> {
    (0..table.len).find(|&row| {
        let first = table.columns[0][row];
        let second = table.columns[1][row];
        !first.is_blank() && !second.is_blank() && !same_name(&first.text(), &second.text())
    })
}
