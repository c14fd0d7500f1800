//! Values that could not be read: how many there are, and where the first few lie.

use std::collections::BTreeMap;

use cutline_core::queue::{Cell, Place, Records, Role, Roles, Warning, WarningKind, counted};
use eyre::Result;

/// How many places and values a warning names.
const EXAMPLES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Problem {
    /// A whole record could not be parsed.
    Broken,
    Unreadable(Role),
    Missing(Role),
    /// A severity is a number that no scale orders. This leads to a question, not to a warning.
    NumericSeverity,
    /// A date reads with either the day or the month first. This leads to a question too.
    AmbiguousDate,
}

/// How often one problem occurred, with examples.
#[derive(Clone, Debug, Default)]
pub(crate) struct Occurrences {
    pub count: u64,
    /// The first occurrences: rows of a table at first, and record ids once [`Problems::absorb`] has taken them.
    examples: Vec<usize>,
    values: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Problems(BTreeMap<Problem, Occurrences>);

impl Occurrences {
    fn add(&mut self, ids: impl IntoIterator<Item = usize>, values: impl IntoIterator<Item = impl AsRef<str>>) {
        self.examples.extend(ids.into_iter().take(EXAMPLES - self.examples.len()));
        for value in values.into_iter().take(EXAMPLES - self.values.len()) {
            let value = value.as_ref();
            let value = &value[..value.floor_char_boundary(40)];
            if !self.values.iter().any(|known| known == value) {
                self.values.push(value.to_owned());
            }
        }
    }

    fn has_number(&self, fits: fn(f64) -> bool) -> bool {
        self.values.iter().filter_map(|value| Cell::Text(value).number().value()).any(fits)
    }

    /// The example values, such as `'n/k', 'Error'`.
    pub(crate) fn values(&self) -> String {
        self.values.iter().map(|value| format!("'{value}'")).collect::<Vec<_>>().join(", ")
    }

    /// The example places, such as `q.csv line 4, line 9`. If the first record is broken, the text says why.
    pub(crate) fn places(&self, source: &dyn Records) -> Result<String> {
        let records = source.fetch(&self.examples)?;
        let mut text = String::new();
        let mut last_file = String::new();
        for record in &records {
            let place = record.place.to_string();
            let (Place::Line(file, _) | Place::Record(file, _)) = &record.place;
            // A file is named only once for a run of places in that file.
            let shown = if **file == last_file { &place[file.len() + 1..] } else { &place };
            text += &format!("{}{shown}", if text.is_empty() { "" } else { ", " });
            if let Some(fault) = record.fault.as_ref().filter(|_| last_file.is_empty()) {
                text += &format!(" ({fault})");
            }
            last_file = file.to_string();
        }
        if self.count > records.len() as u64 {
            text += &format!(" and {} more", self.count - records.len() as u64);
        }
        Ok(text)
    }
}

impl Problems {
    #[cold]
    pub(crate) fn note(&mut self, problem: Problem, row: usize, cell: Cell) {
        let occurrences = self.0.entry(problem).or_default();
        occurrences.count += 1;
        occurrences.add([row], [cell.text()]);
    }

    pub(crate) fn get(&self, problem: Problem) -> Option<&Occurrences> {
        self.0.get(&problem)
    }

    pub(crate) fn forget(&mut self, problem: Problem) {
        self.0.remove(&problem);
    }

    /// Adds the problems of a later table. `id_of` turns that table's rows into record ids.
    pub(crate) fn absorb(&mut self, other: Problems, id_of: &dyn Fn(usize) -> usize) {
        for (problem, more) in other.0 {
            let occurrences = self.0.entry(problem).or_default();
            occurrences.count += more.count;
            occurrences.add(more.examples.iter().map(|&row| id_of(row)), more.values);
        }
    }

    /// One sentence for each kind of problem, with its remedy.
    pub(crate) fn describe(&self, source: &dyn Records, roles: &Roles) -> Result<Vec<Warning>> {
        let mut sentences = Vec::new();
        for (problem, occurrences) in &self.0 {
            let rows = counted(occurrences.count, "row");
            let (kind, what, effect) = match problem {
                Problem::Broken => {
                    (WarningKind::Unparsed, format!("{rows} could not be parsed"), "Kept, flagged and escalated.")
                }
                Problem::Missing(role) => (
                    WarningKind::Missing(*role),
                    format!("{rows} with no {role} in '{}'", field_of(roles, *role)),
                    effect(*role),
                ),
                Problem::Unreadable(role) => (
                    WarningKind::Unreadable(*role),
                    format!(
                        "{rows} with an unreadable {role} in '{}' ({})",
                        field_of(roles, *role),
                        occurrences.values()
                    ),
                    remedy(*role, occurrences),
                ),
                Problem::NumericSeverity | Problem::AmbiguousDate => continue,
            };
            sentences.push(kind.says(format!("{what}: {}. {effect}", occurrences.places(source)?)));
        }
        Ok(sentences)
    }
}

fn field_of(roles: &Roles, role: Role) -> &str {
    roles.get(&role).map_or("", String::as_str)
}

/// What becomes of an item that has no usable value for `role`.
fn effect(role: Role) -> &'static str {
    match role {
        Role::Severity => "Flagged, and escalated while a floor is set.",
        Role::Confidence | Role::Score => "Flagged, and escalated while the bar cuts that field.",
        Role::Time => "Left out of the peak day.",
        Role::Weight => "Counted once, flagged and escalated.",
        _ => "Flagged and escalated.",
    }
}

/// The [`effect`] of an unreadable value, with the option that would make such values readable.
fn remedy(role: Role, occurrences: &Occurrences) -> &'static str {
    match role {
        Role::Severity => "Flagged, and escalated while a floor is set; --levels declares another scale.",
        Role::Confidence if occurrences.has_number(|number| number < 0.0) => {
            "Flagged, and escalated while the bar cuts that field. A negative one may be a log-probability: export \
             exp() of it, or cut it as it is with --map score=FIELD --cut score --invert."
        }
        Role::Confidence if occurrences.has_number(|number| number > 1.0 && number <= 100.0) => {
            "Flagged, and escalated while the bar cuts that field; percentages need --scale 100."
        }
        Role::Truth if occurrences.has_number(|number| number == -1.0) => {
            "Counted as unlabelled, while 1 counts as real. If -1 marks an outlier and 1 the rest, use --real -1 \
             --benign 1; otherwise --benign -1 or --neither -1."
        }
        Role::Truth => "Counted as unlabelled; sort such values with --real, --benign or --neither.",
        Role::Time => {
            "Left out of the peak day; say how they are written with --time-format, such as '%d/%m/%Y %H:%M'. A zone's \
             short name that several zones have, such as IST, needs --tz."
        }
        other => effect(other),
    }
}
