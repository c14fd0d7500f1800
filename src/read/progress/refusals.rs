//! What the items read so far leave in doubt. Each doubt stops the read, and names the flag that settles it.

use color_eyre::eyre::{Result, bail};

use super::Progress;
use crate::queue::{Cell, Level, Queue, Records, Role, Table, same_name};
use crate::read::MappingQuestion;
use crate::read::clues::{self, DecimalClues};
use crate::read::problems::Problem;

impl Progress<'_> {
    /// Taking the first of two columns called severity could close an item that the second calls critical.
    pub(super) fn refuse_namesakes_that_disagree(&self, queue: &Queue) -> Result<()> {
        let deciding = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score];
        let guessed = queue
            .roles
            .iter()
            .filter(|(role, _)| deciding.contains(role) && !self.loader.mapping.fields.contains_key(role));
        for (role, field) in guessed {
            for other in self.loader.source.namesakes(field) {
                let differ = |[a, b]: [Cell; 2]| !a.is_blank() && !b.is_blank() && !same_name(&a.text(), &b.text());
                let first = |start: usize, table: &Table| {
                    Ok((0..table.len)
                        .find(|&row| differ([table.columns[0][row], table.columns[1][row]]))
                        .map(|row| start + row))
                };
                if let Some(row) = queue.scan(&[field.clone(), other.clone()], first)?.into_iter().flatten().next() {
                    return Err(MappingQuestion::Field(*role).ask(format!(
                        "{}: two fields are called {role}, and they differ; choose with --map {role}={field} or --map {role}={other}",
                        queue.record(row)?.place
                    )));
                }
            }
        }
        Ok(())
    }

    /// A stream cannot go back to read `1.234` again, once it has shown that its decimals follow a comma.
    pub(in crate::read) fn refuse_unexpected_decimal_commas(&self) -> Result<()> {
        let DecimalClues { comma, doubtful_point, .. } = self.clues.decimal;
        let doubt = doubtful_point.filter(|_| comma && self.mapping.decimal.is_none());
        doubt.map_or(Ok(()), |doubt| clues::ask_decimal_mark(doubt, &self.loader.source, &self.roles))
    }

    pub(super) fn refuse_what_stayed_ambiguous(&self) -> Result<()> {
        let source = &*self.loader.source;
        if self.loader.mapping.decimal.is_none() {
            self.clues.check_decimal_mark(source, &self.roles)?;
        }
        if let (Some((signed, ())), Some((bare, ()))) =
            (self.clues.score_with_percent_sign, self.clues.bare_score_over_one)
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
            && self.batch.severity.iter().all(|&level| level == Level::UNKNOWN);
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
