//! `cutline audit`: lists, searches, checks and reopens what a store holds, and dismisses items.

mod dismissing;
mod label_file;
mod listing;
mod reviewing;

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use cutline_app::report::records::{Format, trail};
use cutline_app::report::text;
use cutline_core::mapping::Mapping;
use cutline_core::policy::Goals;
use cutline_core::queue::condition::{Condition, Selector};
use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::dataset::{PolicyFile, Request};
use cutline_engine::explain;
use cutline_engine::explain::format::capitalised;
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::{Action, Judgement, ReviewIndex, Search, SearchState, Stamp, Store};
use eyre::{OptionExt, Report, Result, ensure, eyre};
use jiff::tz::TimeZone;

use self::listing::Listing;
use super::named_store::NamedStore;
use super::{Answer, console};

/// The options that search closures, and mean nothing for any other record.
const OF_CLOSURES: [&str; 7] = ["closed_by", "rule", "conditions", "search", "sampled", "unchecked", "reopened"];

#[derive(clap::Args)]
#[command(group(ArgGroup::new("subject").args(["reviews", "excluded", "sample"])))]
#[command(group(ArgGroup::new("state").args(["sampled", "unchecked", "reopened"])))]
#[command(group(ArgGroup::new("deed").args(["reopen", "real", "benign", "labels", "dismiss", "undo"]).multiple(true)
    .conflicts_with_all(["subject", "id", "date", "since", "until", "reopen_all"]).conflicts_with_all(OF_CLOSURES)))]
#[command(group(ArgGroup::new("noted").args(["reopen", "real", "benign", "labels", "dismiss", "undo", "reopen_all"])
    .multiple(true)))]
#[command(after_help = "A search that finds nothing exits 1.

Examples:
  cutline audit --store live.cutline --where 'host == web-3' --since 2026-03-01 --csv
  cutline audit --store live.cutline --reopen A-1042 --note 'part of the March incident'
  cutline audit --store live.cutline --closed-by old.toml --reopen-all --yes
  cutline audit pulled.jsonl --store live.cutline --dismiss A-7 --reason expected --note 'a backup'
  cutline audit --store live.cutline --labels checked.csv")]
#[command(mut_args = in_audits_words)]
pub struct Args {
    #[command(flatten)]
    store: NamedStore,
    /// Print a line of JSON for each record
    #[arg(long)]
    json: bool,
    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// List reviews, notes, reopenings and undos
    #[arg(long, conflicts_with_all = OF_CLOSURES, help_heading = "Other records")]
    reviews: bool,
    /// List the ids that a check excluded
    #[arg(long, conflicts_with_all = OF_CLOSURES, help_heading = "Other records")]
    excluded: bool,
    /// Print what the checked sample says of all that the store has closed
    #[arg(long, conflicts_with_all = OF_CLOSURES, conflicts_with_all = ["id", "date", "since", "until"])]
    #[arg(help_heading = "Other records")]
    sample: bool,
    /// With --sample: the share of incidents that may be missed [default: 5%]
    #[arg(long, value_name = "SHARE", value_parser = Goals::parse_share, help_heading = "Other records")]
    max_miss: Option<f64>,

    /// Only this item, in full
    #[arg(long, allow_hyphen_values = true, help_heading = "Searching")]
    id: Vec<String>,
    /// The detection rule that raised the item, or the rule that closed it
    #[arg(long, help_heading = "Searching")]
    rule: Option<String>,
    /// Closed by this policy: its file, or its number in the store
    #[arg(long, value_name = "FILE|NUMBER", help_heading = "Searching")]
    closed_by: Option<PathBuf>,
    /// A condition on the item's fields, such as 'host == web-3'
    #[arg(long = "where", value_name = "CONDITION", help_heading = "Searching")]
    conditions: Vec<Condition>,
    /// Text that stands anywhere in the item
    #[arg(long, value_name = "TEXT", help_heading = "Searching")]
    search: Vec<String>,
    /// It came, or was closed, on this day
    #[arg(long, conflicts_with_all = ["since", "until"], help_heading = "Searching")]
    date: Option<String>,
    /// On or after this day or time
    #[arg(long, value_name = "DATE", help_heading = "Searching")]
    since: Option<String>,
    /// On or before this day or time
    #[arg(long, value_name = "DATE", help_heading = "Searching")]
    until: Option<String>,
    /// The zone of those days, and of the times in --labels [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = TimeZone::get, help_heading = "Searching")]
    tz: Option<TimeZone>,
    /// Marked for a person to check
    #[arg(long, help_heading = "Searching")]
    sampled: bool,
    /// Marked for a check, and not yet reviewed
    #[arg(long, help_heading = "Searching")]
    unchecked: bool,
    /// Reopened since
    #[arg(long, help_heading = "Searching")]
    reopened: bool,

    /// Reopen a closure, so that its item escalates from now on
    #[arg(long, value_name = "ID", allow_hyphen_values = true, help_heading = "Reviewing")]
    reopen: Vec<String>,
    /// Reopen every closure that the search finds. Without --yes, only list them
    #[arg(long, conflicts_with = "subject", help_heading = "Reviewing")]
    reopen_all: bool,
    /// Carry out --reopen-all
    #[arg(long, requires = "reopen_all", help_heading = "Reviewing")]
    yes: bool,
    /// Review an item as benign, for the next push to close in your name
    #[arg(long, value_name = "ID", allow_hyphen_values = true, help_heading = "Reviewing")]
    #[arg(conflicts_with_all = ["reopen", "real", "benign", "labels", "undo"])]
    dismiss: Vec<String>,
    /// Why it is dismissed: false-positive, expected or test [default: false-positive]
    #[arg(long, requires = "dismiss", help_heading = "Reviewing")]
    reason: Option<DismissalReason>,
    /// Take back an item's dismissal
    #[arg(long, value_name = "ID", allow_hyphen_values = true, help_heading = "Reviewing")]
    #[arg(conflicts_with_all = ["reopen", "real", "benign", "labels"])]
    undo: Vec<String>,
    /// Review a closure as real. With --labels: more truth values that mean real, such as WAHR,ja
    #[arg(long, value_name = "ID", allow_hyphen_values = true, help_heading = "Reviewing")]
    real: Vec<String>,
    /// Review a closure as benign. With --labels: more truth values that mean benign
    #[arg(long, value_name = "ID", allow_hyphen_values = true, help_heading = "Reviewing")]
    benign: Vec<String>,
    /// Review the items that a file's truth field labels, by cutline's key or else by id
    #[arg(long, value_name = "FILE", conflicts_with = "reopen", help_heading = "Reviewing")]
    labels: Option<PathBuf>,
    /// A note to keep with that
    #[arg(long, value_name = "TEXT", requires = "noted", help_heading = "Reviewing")]
    note: Option<String>,
    #[command(flatten)]
    reading: label_file::LabelFileArgs,
}

/// An audit takes more from a policy than the other commands that name a store.
fn in_audits_words(arg: clap::Arg) -> clap::Arg {
    if arg.get_id() == "policy" { arg.help("A policy file, for its store, zone and target") } else { arg }
}

pub fn run(args: Args) -> Result<Answer> {
    let mut request = args.to_request()?;
    let path = request.store_path().ok_or_eyre("name the store with --store PATH, or the queue that it belongs to")?;
    let note = args.note.as_deref();
    let stamp = Stamp::new(request.now);
    if let Some(labels) = &args.labels {
        // The labels of a queue's own items can be the first thing in its store.
        ensure!(path.exists() || !request.inputs.is_empty(), no_store_at(&path));
        return label_file::run(labels, args.to_mapping(), &request, note, &stamp);
    }
    if !args.dismiss.is_empty() {
        let mapping = &mut request.read_options.mapping;
        *mapping = args.reading.to_mapping().over(std::mem::take(mapping));
        return dismissing::dismiss(request, &args.dismiss, args.reason.unwrap_or_default(), note, &stamp);
    }
    ensure!(
        args.reading.to_mapping() == Mapping::default(),
        "the options that say how to read labels need --labels FILE"
    );
    let store = Store::open(&path)?.ok_or_else(|| no_store_at(&path))?;
    let reviews = ReviewIndex::of(&store)?;
    let mut search = args.to_search(&request.zone)?;
    // Whoever names only a policy means its closures, and not everything in its store.
    let meant = request.policy.as_ref().filter(|_| args.reopen_all && search.is_empty());
    if let Some(policy) = args.closed_by.as_ref().or(meant) {
        search.policies = policy_numbers(policy, &store)?;
    }
    if !args.undo.is_empty() {
        return dismissing::undo(Store::create(&path)?, &args.undo, &reviews, note, &stamp);
    }
    if args.deeds().any(|(_, ids)| !ids.is_empty()) {
        return reviewing::by_id(Store::create(&path)?, args.deeds(), &reviews, note, &stamp);
    }
    let listing = Listing { store: &store, reviews: &reviews, search: &search, format: args.format() };
    if args.reopen_all {
        let writer = args.yes.then(|| Store::create(&path)).transpose()?;
        return reviewing::reopen_all(&listing, writer, note, &stamp);
    }
    if args.sample {
        return sample(&listing, args.max_miss.unwrap_or(request.goals.max_miss));
    }
    let found = if args.reviews {
        listing.reviews()?
    } else if args.excluded {
        listing.exclusions()?
    } else {
        listing.closures()?
    };
    if found == 0 && args.unchecked {
        console::say("No closure that is marked for a check still waits for one. Without --unchecked, all are listed.");
    }
    Ok(if found == 0 && !search.is_empty() { Answer::No } else { Answer::Done })
}

/// The store's policies that a number or a file names.
fn policy_numbers(policy: &Path, store: &Store) -> Result<Vec<i64>> {
    if let Some(number) = policy.to_str().and_then(|text| text.parse().ok()) {
        return Ok(vec![number]);
    }
    let saved = PolicyFile::read(policy)?.saved;
    let numbers = saved.map(|saved| store.policies_from_file(&saved.hash)).transpose()?.unwrap_or_default();
    ensure!(
        !numbers.is_empty(),
        "the store has no run of {} as it is now; name the policy with --closed-by NUMBER, as `cutline status` lists it",
        policy.display()
    );
    Ok(numbers)
}

fn no_store_at(path: &Path) -> Report {
    eyre!("there is no store at {}; `cutline apply` and reviewing make one", path.display())
}

/// Prints what the checked sample says of all that the store has closed.
fn sample(listing: &Listing, max_miss: f64) -> Result<Answer> {
    let Some(sample) = listing.store.sample(listing.reviews, max_miss)? else {
        console::say(explain::reports::no_audit_sample(listing.store.has_closed_weighted_rows()?));
        return Ok(Answer::No);
    };
    match listing.format {
        Some(format) => _ = listing::print(format, &[], |put| put(trail::sample(&sample, Terms::PLAIN)))?,
        None => {
            let policy = text::paragraph("Policy", &sample.source.policy);
            let findings = capitalised(&explain::sample::in_full(&sample, Terms::PLAIN));
            console::print(&(policy + &text::paragraph("Sample", &findings)))?;
        }
    }
    Ok(Answer::Done)
}

fn words(lists: &[String]) -> Vec<String> {
    lists.iter().flat_map(|list| list.split(',')).map(String::from).collect()
}

impl Args {
    /// The policy's request, with the store, the queue and the zone that the arguments name.
    fn to_request(&self) -> Result<Request> {
        let mut request = self.store.to_request()?;
        request.zone = self.tz.clone().unwrap_or(request.zone);
        Ok(request)
    }

    /// `None` is text for people.
    fn format(&self) -> Option<Format> {
        if self.json {
            Some(Format::JsonLines)
        } else if self.csv {
            Some(Format::Csv)
        } else {
            None
        }
    }

    fn state(&self) -> Option<SearchState> {
        if self.sampled {
            Some(SearchState::Sampled)
        } else if self.unchecked {
            Some(SearchState::Unchecked)
        } else if self.reopened {
            Some(SearchState::Reopened)
        } else {
            None
        }
    }

    fn to_search(&self, zone: &TimeZone) -> Result<Search> {
        let since = self.since.as_ref().or(self.date.as_ref());
        let until = self.until.as_ref().or(self.date.as_ref());
        let conditions = self.conditions.iter().map(|condition| Selector::new(condition.clone(), zone));
        Ok(Search {
            ids: self.id.clone(),
            rule: self.rule.clone(),
            conditions: conditions.collect::<Result<_, _>>().map_err(Report::msg)?,
            words: self.search.clone(),
            since: since.map(|text| Search::span(text, zone)).transpose()?.map(|(start, _)| start),
            until: until.map(|text| Search::span(text, zone)).transpose()?.map(|(_, end)| end),
            state: self.state(),
            policies: Vec::new(),
        })
    }

    /// How to read --labels. Beside that option, --real and --benign take words, as they do in every other command.
    fn to_mapping(&self) -> Mapping {
        Mapping { real: words(&self.real), benign: words(&self.benign), ..self.reading.to_mapping() }
    }

    /// Each action with the ids that it is asked for, in the order in which the actions are recorded.
    fn deeds(&self) -> impl Iterator<Item = (Action, &Vec<String>)> {
        let deeds = [
            (Action::Reopen, &self.reopen),
            (Action::Judge(Judgement::Benign), &self.benign),
            (Action::Judge(Judgement::Real), &self.real),
        ];
        deeds.into_iter()
    }
}
