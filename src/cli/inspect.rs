//! `cutline inspect`: how a file is read, and what is wrong with it.

use cutline_app::report::text;
use cutline_core::mapping::{FieldNames, Mapping};
use cutline_core::queue::{Queue, Records, Role, Truth, Warning};
use cutline_engine::dataset::{Analysis, QueueLoader, Request, incidents};
use cutline_engine::explain::format::{count, counted, shortened};
use cutline_engine::explain::grounds::why_guessed;
use cutline_read::{Loaded, MappingQuestion, Source};
use eyre::Result;
use serde_json::{Map, Value, json};

use super::options::Queues;
use super::{Answer, console};

const EXAMPLES: usize = 3;
const EXAMPLE_CHARS: usize = 32;
const OTHER_FIELDS_SHOWN: usize = 60;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline inspect alerts.csv
  cutline inspect export.json --map severity=alert.level --levels 1,2,3")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    queues: Queues,
}

struct Inspection {
    loader: QueueLoader,
    queue: Queue,
    mapping: Mapping,
    model: Option<String>,
    /// What must be settled before another command reads the queue.
    questions: Vec<String>,
    warnings: Vec<Warning>,
}

pub fn run(args: Args) -> Result<Answer> {
    let inspection = Inspection::of(args.queues.measuring()?)?;
    console::print(&if args.json { format!("{:#}\n", inspection.json()) } else { inspection.text() })?;
    Ok(Answer::Done)
}

impl Inspection {
    /// A role that cannot be read yet is left out, so that the rest can still be shown.
    fn of(mut request: Request) -> Result<Inspection> {
        let mut loader = QueueLoader::new(request.clone())?;
        let mut questions = Vec::new();
        let loaded = loop {
            let error = match console::read(&loader) {
                Ok(loaded) => break loaded,
                Err(error) => error,
            };
            let Some(role) = MappingQuestion::of(&error).map(MappingQuestion::role) else { return Err(error) };
            let no_field = FieldNames::One(String::new());
            if request.read_options.mapping.fields.insert(role, no_field.clone()) == Some(no_field) {
                return Err(error);
            }
            questions.push(format!("{error:#}"));
            loader = QueueLoader::on(loader.reader.source, request.clone())?;
        };
        let mut whole = loaded.clone();
        incidents::find(&loader.request, None, &mut whole, true)?;
        let (Loaded { queue, mapping, mut warnings }, model) = match loader.assemble(loaded) {
            Ok(evaluation) if questions.is_empty() => {
                let model = evaluation.analysis.model.map(|model| model.card.name.clone());
                let Analysis { queue, mapping, warnings, .. } = evaluation.analysis;
                (Loaded { queue, mapping, warnings }, model)
            }
            Err(error) if questions.is_empty() => {
                questions.push(format!("{error:#}"));
                (whole.clone(), None)
            }
            _ => (whole.clone(), None),
        };
        warnings.extend(whole.warnings);
        Warning::arrange(&mut warnings);
        Ok(Inspection { loader, queue, mapping, model, questions, warnings })
    }

    fn source(&self) -> &Source {
        &self.loader.reader.source
    }

    fn items(&self, counts: impl Fn(usize) -> bool) -> u64 {
        (0..self.queue.len()).filter(|&row| counts(row)).map(|row| self.queue.weight_of(row)).sum()
    }

    fn by_level(&self) -> Vec<(&str, u64)> {
        self.queue
            .scale
            .levels()
            .map(|(level, name)| (name, self.items(|row| self.queue.level(row) == level)))
            .collect()
    }

    fn by_truth(&self) -> Vec<(&str, u64)> {
        Truth::ALL.map(|truth| (truth.name(), self.items(|row| self.queue.truth[row] == truth))).into()
    }

    fn unreadable(&self) -> u64 {
        self.items(|row| self.queue.marks[row].any_unreadable())
    }

    /// The table of fields shows a declared group.
    fn guessed_group(&self) -> Option<String> {
        let field = self.queue.roles.get(&Role::Group)?;
        let why = why_guessed(self.queue.group_origin)?;
        Some(format!(
            "'{field}' tells the incidents apart, {why}. --map group=FIELD names another, and --map group= none."
        ))
    }

    fn burst_fields(&self) -> Vec<&str> {
        self.queue.bursts.iter().map(|bursts| bursts.field.as_str()).collect()
    }

    fn bursts(&self) -> Option<String> {
        let fields = Some(self.burst_fields()).filter(|fields| !fields.is_empty())?.join(", ");
        Some(format!("In {fields}. A certificate must also hold when real items with one value on one day count once."))
    }

    /// The fields that hold a value rather than further fields.
    fn fields(&self) -> Vec<String> {
        let fields = self.source().fields();
        let parents = fields.iter().flat_map(|field| field.match_indices('.').map(|(dot, _)| &field[..dot]));
        let parents: foldhash::HashSet<&str> = parents.collect();
        let is_value = |field: &&String| {
            !parents.contains(field.as_str())
                || self.source().sample().iter().filter_map(|record| record.get(field)).any(|value| !value.is_object())
        };
        fields.iter().filter(is_value).cloned().collect()
    }

    fn json(&self) -> Value {
        let object = |counts: Vec<(&str, u64)>| -> Map<String, Value> {
            counts.into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect()
        };
        let files = self.source().files().into_iter().map(|(name, ids)| json!({"name": name, "rows": ids.len()}));
        json!({
            "format": self.source().formats().join(", "),
            "preset": self.mapping.preset,
            "model": self.model,
            "files": files.collect::<Vec<_>>(),
            "items": self.items(|_| true),
            "unreadable": self.unreadable(),
            "severity": object(self.by_level()),
            "truth": object(self.by_truth()),
            "roles": self.queue.roles,
            "group_origin": self.queue.group.as_ref().map(|_| self.queue.group_origin),
            "bursts": self.burst_fields(),
            "fields": self.fields(),
            "mapping": self.mapping,
            "unsettled": self.questions,
            "warnings": self.questions.iter().chain(self.warnings.iter().map(|warning| &warning.text)).collect::<Vec<_>>(),
        })
    }

    fn text(&self) -> String {
        let listed = |counts: Vec<(&str, u64)>| {
            counts.iter().map(|(name, items)| format!("{} {name}", count(*items))).collect::<Vec<_>>().join(", ")
        };
        let files = counted(self.source().files().len() as u64, "file");
        let facts = [
            ("Format", format!("{}, {files}", self.source().formats().join(", "))),
            ("Preset", self.mapping.preset.clone().unwrap_or_else(|| "none".to_owned())),
            ("Model", self.model.clone().unwrap_or_default()),
            ("Items", format!("{}, of which {} unreadable", count(self.items(|_| true)), count(self.unreadable()))),
            ("Severity", listed(self.by_level())),
            ("Truth", listed(self.by_truth())),
            ("Group", self.guessed_group().unwrap_or_default()),
            ("Bursts", self.bursts().unwrap_or_default()),
        ];
        let facts = facts.iter().filter(|(_, fact)| !fact.is_empty());
        let mut report: String = facts.map(|(heading, fact)| text::paragraph(heading, fact)).collect();
        report += &format!("\n{}\n", self.field_table());
        let questions = self.questions.iter().map(|problem| text::paragraph("To settle", problem));
        report.extend(questions.chain(self.warnings.iter().map(|warning| text::paragraph("Warning", &warning.text))));
        if self.questions.is_empty() && self.warnings.is_empty() {
            report += "No problems found.\n";
        }
        report
    }

    fn field_table(&self) -> String {
        let first_rows: Vec<usize> = (0..self.queue.len().min(self.source().sample().len())).collect();
        let records = self.queue.records(&first_rows).unwrap_or_default();
        let row = |role: &str, field: &str| {
            let mut seen = foldhash::HashSet::default();
            let values =
                records.iter().filter_map(|record| record.text(field)).filter(|value| seen.insert(value.clone()));
            let examples: Vec<String> = values.take(EXAMPLES).map(|value| shortened(&value, EXAMPLE_CHARS)).collect();
            vec![role.to_owned(), field.to_owned(), examples.join(" · ")]
        };
        let roles = &self.queue.roles;
        let others: Vec<String> =
            self.fields().into_iter().filter(|field| !roles.values().any(|used| used == field)).collect();
        let mut rows = vec![["role", "field", "values"].map(String::from).to_vec()];
        rows.extend(roles.iter().map(|(role, field)| row(Role::name(*role), field)));
        rows.extend(others.iter().take(OTHER_FIELDS_SHOWN).map(|field| row("", field)));
        if others.len() > OTHER_FIELDS_SHOWN {
            rows.push(vec![
                String::new(),
                format!("and {} more, which --json lists", others.len() - OTHER_FIELDS_SHOWN),
            ]);
        }
        text::table("<<<", &rows)
    }
}
