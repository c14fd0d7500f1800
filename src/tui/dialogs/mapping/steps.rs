//! What the mapping screen asks about, taken from the first records.

use cutline_core::queue::{Cell, Reading, Record, Records, Role, Truth, Verdict};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::QueueLoader;
use cutline_engine::explain::format::count;
use cutline_read::MappingQuestion;
use eyre::Result;

/// A field with more distinct values than this is not a list of words to sort.
const MOST_VALUES: usize = 32;
/// Places among the choices for a truth.
pub(super) const REAL: usize = 0;
pub(super) const BENIGN: usize = 1;
pub(super) const NEITHER: usize = 2;
/// A place among the choices for a verdict.
pub(super) const CLOSE: usize = 0;
const FIELDS_HELP: &str = "Give fields their roles. Closing needs a verdict or a score, measuring needs a truth, and a floor needs a severity.";

/// One page of questions.
pub(super) struct Step {
    pub kind: Kind,
    pub rows: Vec<Row>,
    /// The user changed something here, or the mapping cannot do without this step.
    pub is_needed: bool,
}

/// What a step asks about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Fields,
    Truths,
    Verdicts,
    Severities,
    /// The reader could not tell which of two meanings a value has.
    Doubt(MappingQuestion),
}

/// A field or a value, and what the user has said of it.
pub(super) struct Row {
    pub name: String,
    /// Sample values, or how often this value occurs.
    pub aside: String,
    /// An index into the step's choices.
    pub choice: Option<usize>,
}

impl Kind {
    pub(super) fn is_about(self, role: Role) -> bool {
        matches!(
            (self, role),
            (Kind::Truths, Role::Truth) | (Kind::Verdicts, Role::Verdict) | (Kind::Severities, Role::Severity)
        )
    }

    pub(super) fn title_and_help(self) -> (&'static str, &'static str) {
        match self {
            Kind::Fields => ("Fields", FIELDS_HELP),
            Kind::Truths => ("Truth", "Which values mean real, and which benign? One that is left open is no label."),
            Kind::Verdicts => ("Verdicts", "Which verdicts mean close? Everything else escalates."),
            Kind::Severities => {
                ("Severities", "Put them in order: the least severe at the top, the most severe at the bottom.")
            }
            Kind::Doubt(_) => ("Meaning", "Which is meant?"),
        }
    }

    /// The answers that a row can have. Answers are read by their place in this list.
    pub(super) fn choices(self) -> Vec<&'static str> {
        match self {
            Kind::Fields => Role::ALL.map(Role::name).into(),
            Kind::Truths => vec!["real", "benign", "neither"],
            Kind::Verdicts => vec!["close", "escalate"],
            Kind::Severities => vec!["← less severe", "→ more severe"],
            Kind::Doubt(MappingQuestion::Scale) => vec!["0 to 1", "0 to 100"],
            Kind::Doubt(MappingQuestion::DateOrder) => vec!["day first", "month first"],
            Kind::Doubt(_) => vec!["1,234.5", "1.234,5"],
        }
    }
}

impl Step {
    /// The names of the rows that have this choice.
    pub(super) fn names_with(&self, choice: usize) -> Vec<String> {
        self.rows.iter().filter(|row| row.choice == Some(choice)).map(|row| row.name.clone()).collect()
    }

    /// What would come of this step as it stands, when that is probably not what the user wants.
    pub(super) fn caveat(&self) -> Option<&'static str> {
        let mut chosen = self.rows.iter().filter_map(|row| row.choice);
        match self.kind {
            Kind::Fields => {
                let has_cut = chosen.any(|choice| matches!(Role::ALL[choice], Role::Verdict | Role::Score));
                (!has_cut).then_some("No field is the verdict or the score yet.")
            }
            Kind::Truths => {
                chosen.all(|choice| choice != REAL).then_some("No value means real yet, so no miss can be counted.")
            }
            Kind::Verdicts => {
                chosen.all(|choice| choice != CLOSE).then_some("No value means close yet, so nothing would close.")
            }
            _ => None,
        }
    }
}

/// The first step: a row for each field, with a few of its values and the role that the reader gave it.
pub(super) fn fields_step(loader: &QueueLoader) -> Step {
    let source = &loader.reader.source;
    let mut roles = loader.reader.roles();
    roles.extend(loader.named_group().map(|field| (Role::Group, field)));
    let mut rows: Vec<(String, Vec<String>)> = roles.values().map(|field| (field.clone(), Vec::new())).collect();
    for record in source.sample().iter().filter(|record| record.fault.is_none()).take(50) {
        for (path, value) in record.leaves().into_iter().take(500) {
            let index = rows.iter().position(|(name, _)| *name == path).unwrap_or_else(|| {
                rows.push((path.into(), Vec::new()));
                rows.len() - 1
            });
            let text: String = Record::show(value).chars().take(60).collect();
            if !text.is_empty() && rows[index].1.len() < 8 && !rows[index].1.contains(&text) {
                rows[index].1.push(text);
            }
        }
    }
    let order = source.fields();
    rows.order_by_key(|(name, _)| order.iter().position(|field| field == name));
    rows.dedup_by(|later, first| later.0 == first.0);
    let rows = rows.into_iter().map(|(name, samples)| Row {
        choice: Role::ALL.iter().position(|role| roles.get(role) == Some(&name)),
        aside: samples.join(" · "),
        name,
    });
    Step { kind: Kind::Fields, rows: rows.collect(), is_needed: true }
}

/// A step for the values of each role that has words to sort.
pub(super) fn value_steps(loader: &QueueLoader, question: Option<MappingQuestion>) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (kind, role) in
        [(Kind::Truths, Role::Truth), (Kind::Verdicts, Role::Verdict), (Kind::Severities, Role::Severity)]
    {
        let Some(survey) = loader.reader.roles().get(&role).map(|field| loader.reader.survey(field)).transpose()?
        else {
            continue;
        };
        let mut values: Vec<_> =
            survey.values.into_iter().filter(|value| !Cell::Text(&value.text).is_absent()).collect();
        // What the screen shows is what Enter accepts, moved or not.
        let is_needed = kind == Kind::Severities;
        if values.is_empty()
            || kind == Kind::Severities
                && (values.len() > MOST_VALUES || values.iter().all(|value| value.level.value().is_some()))
        {
            continue;
        }
        if kind == Kind::Severities {
            values.order_by(|a, b| {
                let by_level = a.level.value().cmp(&b.level.value());
                let by_number = severity_number(&a.text).total_cmp(&severity_number(&b.text));
                by_level.then(by_number).then(a.text.cmp(&b.text))
            });
        }
        let rows = values.into_iter().take(MOST_VALUES).map(|value| Row {
            choice: match kind {
                Kind::Truths => Truth::ALL.iter().position(|&truth| value.truth == Reading::Value(truth)),
                Kind::Verdicts => Some(usize::from(value.verdict != Reading::Value(Verdict::Close))),
                _ => None,
            },
            aside: format!("{} of {}", count(value.count as u64), count(survey.records as u64)),
            name: value.text,
        });
        steps.push(Step { kind, rows: rows.collect(), is_needed });
    }
    if let Some(question @ (MappingQuestion::Scale | MappingQuestion::DateOrder | MappingQuestion::DecimalMark(_))) =
        question
    {
        let row = Row { name: question.role().to_string(), aside: String::new(), choice: None };
        steps.push(Step { kind: Kind::Doubt(question), rows: vec![row], is_needed: true });
    }
    Ok(steps)
}

/// A number that grows with severity. After a prefix it runs the other way, since P1 and Sev1 are the most severe of
/// their kind wherever such names are used.
fn severity_number(text: &str) -> f64 {
    let digits = text.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let number = digits.parse().unwrap_or(f64::NAN);
    if digits.len() < text.len() { -number } else { number }
}
