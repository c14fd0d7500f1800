//! `cutline audit --labels`: reads a sheet of labels, stores them, and says why any was left out.

use std::path::Path;
use std::sync::Arc;

use cutline_core::mapping::{FieldNames, Mapping};
use cutline_core::queue::sheet_key::SheetKey;
use cutline_core::queue::{Records, Role, Warning, same_name};
use cutline_engine::apply::labels;
use cutline_engine::apply::sheet::{Cause, KnownItems, Label, Sheet};
use cutline_engine::dataset::{QueueLoader, Request};
use cutline_engine::explain::format::{count, counted};
use cutline_engine::store::{Stamp, Store};
use cutline_read::{Input, ReadOptions, Source};
use eyre::{Result, ensure};

use crate::cli::notation::NotationArgs;
use crate::cli::{Answer, console};

/// The roles that are not read from a sheet. Labels decide nothing, so a blank in such a field is no fault.
const UNREAD: [Role; 4] = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score];
/// The roles that a key makes needless, so that whatever a spreadsheet has done to their fields is no fault either.
const REPLACED_BY_KEY: [Role; 3] = [Role::Id, Role::Time, Role::Title];

#[derive(clap::Args)]
#[command(next_help_heading = "Reading --labels")]
pub struct LabelFileArgs {
    /// The field that has a role, such as truth=outcome
    #[arg(long, value_name = "ROLE=FIELD", value_parser = role_and_field)]
    map: Vec<(Role, String)>,
    /// The tool that wrote the file, or a preset file [default: recognised from the file]
    #[arg(long, value_name = "NAME|FILE")]
    preset: Option<String>,
    /// Truth values that are no label
    #[arg(long, value_name = "V,V", value_delimiter = ',', allow_hyphen_values = true)]
    neither: Vec<String>,
    #[command(flatten)]
    notation: NotationArgs,
}

impl LabelFileArgs {
    pub fn to_mapping(&self) -> Mapping {
        Mapping {
            preset: self.preset.clone(),
            neither: self.neither.clone(),
            fields: self.map.iter().map(|(role, field)| (*role, FieldNames::One(field.clone()))).collect(),
            ..self.notation.to_mapping()
        }
    }
}

fn role_and_field(text: &str) -> Result<(Role, String), String> {
    let (role, field) = text.split_once('=').ok_or("write it as ROLE=FIELD, such as truth=outcome")?;
    Ok((role.parse()?, field.trim().to_owned()))
}

/// `flags` say how to read the sheet. `request` has the queue, if one is named, and what a policy says of it.
pub fn run(path: &Path, flags: Mapping, request: &Request, note: Option<&str>, stamp: &Stamp) -> Result<Answer> {
    let sheet = read(path, flags, request)?;
    if sheet.labels.is_empty() {
        console::warn(format!("No row of {} is labelled real or benign.", path.display()));
    }
    let store_path = request.needed_store_path()?;
    let mut store = if store_path.exists() { Store::create(&store_path)? } else { request.create_store()? };
    let mut known = KnownItems::in_store(&store, &sheet)?;
    let lacking = known.lacking(&sheet);
    if !request.inputs.is_empty() {
        match QueueLoader::new(request.clone()).and_then(|loader| loader.load(|_| Ok(()))) {
            Ok(evaluation) => known.add_from(&evaluation.queue, &lacking)?,
            Err(_) if lacking.is_empty() => {}
            // The loader's own message would advise flags that describe the sheet here.
            Err(_) => console::warn(format!(
                "{} cannot be read as it is, so only the store was searched; name its policy with --policy.",
                request.title()
            )),
        }
    }
    let imported = labels::import(&mut store, &sheet, &known, note, stamp)?;
    for (cause, labels) in &imported.left_out {
        console::warn(left_out(*cause, labels));
    }
    console::say(&format!(
        "Reviewed {} as real and {} as benign; {} were so already.",
        count(imported.real),
        count(imported.benign),
        count(imported.known)
    ));
    Ok(if imported.real + imported.benign + imported.known == 0 { Answer::No } else { Answer::Done })
}

fn read(path: &Path, flags: Mapping, request: &Request) -> Result<Sheet> {
    let inputs = vec![Input::from_argument(path.to_owned())];
    let source = Arc::new(Source::open(&inputs, ReadOptions { mapping: flags.clone(), ..ReadOptions::default() })?);
    let fields = source.fields();
    let mut sheet_request = Request {
        inputs,
        required: flags.fields.keys().copied().collect(),
        zone: request.zone.clone(),
        ..Request::default()
    };
    sheet_request.read_options.mapping = with_words_of(&request.read_options.mapping, flags, &fields);
    let (sheet, warnings) = match read_by_key(&source, &fields, &sheet_request)? {
        Some(keyed) => keyed,
        None => read_without(&UNREAD, &source, &sheet_request)?,
    };
    console::warn_of_each(&warnings);
    Ok(sheet)
}

/// `None` unless every label of the sheet has cutline's key.
fn read_by_key(source: &Arc<Source>, fields: &[String], request: &Request) -> Result<Option<(Sheet, Vec<Warning>)>> {
    if SheetKey::field_among(fields).is_none() {
        return Ok(None);
    }
    let unread = [UNREAD.as_slice(), &REPLACED_BY_KEY].concat();
    let (sheet, warnings) = read_without(&unread, source, request)?;
    Ok(sheet.is_all_keyed().then_some((sheet, warnings)))
}

/// Reads the sheet as if it had no field for the `unread` roles.
fn read_without(unread: &[Role], source: &Arc<Source>, request: &Request) -> Result<(Sheet, Vec<Warning>)> {
    let mut request = request.clone();
    request.required.retain(|role| !unread.contains(role));
    let fields = &mut request.read_options.mapping.fields;
    fields.extend(unread.iter().map(|role| (*role, FieldNames::One(String::new()))));
    let loader = QueueLoader::on(source.clone(), request)?;
    let loaded = console::read(&loader)?;
    ensure!(
        loaded.queue.roles.contains_key(&Role::Truth),
        "the labels have no truth; add a column of that name, or name the field with --map truth=FIELD"
    );
    Ok((Sheet::of(&loaded.queue, &loader.request.zone)?, loaded.warnings))
}

/// Adds a policy's words for real and benign. A preset's words speak only of its own field: OCSF's 1 means benign,
/// and a 1 that someone types into a sheet does not.
fn with_words_of(policy: &Mapping, mut flags: Mapping, fields: &[String]) -> Mapping {
    let truth = policy.fields.get(&Role::Truth).map_or(&[][..], FieldNames::names);
    let has_field = truth.iter().any(|name| fields.iter().any(|field| same_name(field, name)));
    if policy.preset.is_some() && !has_field {
        return flags;
    }
    let given = [flags.real.as_slice(), &flags.benign, &flags.neither].concat();
    for (words, more) in
        [(&mut flags.real, &policy.real), (&mut flags.benign, &policy.benign), (&mut flags.neither, &policy.neither)]
    {
        words.extend(more.iter().filter(|word| !given.iter().any(|own| same_name(own, word))).cloned());
    }
    flags
}

/// The warning for the labels that were left out for one cause.
fn left_out(cause: Cause, labels: &[&Label]) -> String {
    let why = match cause {
        Cause::UnknownKey => {
            "had a key that no closure, escalation or planned item has; name the store or the queue that the sheet came from"
        }
        Cause::UnknownId if labels[0].row.id.is_empty() => {
            "had no id and no key; keep the sheet's cutline.key column, or name the id's field with --map id=FIELD"
        }
        Cause::UnknownId => "matched no closure, escalation or planned item",
        Cause::RoundedId => "had an id that a spreadsheet has rounded; keep the sheet's cutline.key column",
        Cause::LostZeros => {
            "said benign of an id that may have lost its leading zeros in a spreadsheet; keep the sheet's cutline.key \
             column, or add a time"
        }
        Cause::OtherTime => {
            "had another time than the item with that id; name the zone with --tz, or leave times out with --map time="
        }
        Cause::OtherTitle => "had another title than the item with that id; to leave titles out, use --map title=",
        Cause::SeveralItems => "said benign of an id that names several items; add a time, with its seconds",
        Cause::Opposed => "said benign of an item that another row calls real",
    };
    let first = labels[0];
    let example = if first.row.id.is_empty() { String::new() } else { format!(", such as '{}',", first.row.id) };
    format!("Left out: {}{example} {why}. See {}.", counted(labels.len() as u64, "label"), first.place)
}
