//! The options that mean the same in every command, and how they lie over a policy file.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;
use cutline_core::mapping::{Derivation, FieldNames, Mapping};
use cutline_core::policy::{Bar, Cut, Exception, Goals, Then};
use cutline_core::queue::condition::Condition;
use cutline_core::queue::{Doubt, Role};
use cutline_engine::dataset::learning::{FieldChoices, UsedField};
use cutline_engine::dataset::{Mode, PolicyFile, Request, Selection, load_model};
use cutline_read::{Input, with_preset};
use cutline_score as score;
use eyre::{Result, bail};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use super::notation::NotationArgs;

#[derive(Clone, clap::Args)]
pub struct Queues {
    /// Files or folders to read as one queue; - is standard input
    #[arg(value_name = "QUEUE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    choosing: Choosing,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Choosing rows")]
struct Choosing {
    /// Only the items for which this holds, such as 'host == web-1'. They get no certificate
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<Condition>,
    /// Only the items from this day or time on
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only the items up to the end of this day, or to this time
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

impl Queues {
    pub fn request(self) -> Result<Request> {
        let Choosing { conditions, since, until } = self.choosing;
        Ok(Request {
            inputs: inputs(self.paths),
            selection: Selection { conditions, since, until },
            ..self.options.request()?
        })
    }

    /// The same queue and flags, over another policy file.
    pub fn under(&self, policy: PathBuf) -> Queues {
        let mut queues = self.clone();
        queues.options.deciding.policy = Some(policy);
        queues
    }

    /// For commands that measure thresholds, rather than act on a queue as it stands now.
    pub fn measuring(self) -> Result<Request> {
        Ok(Request { mode: Mode::MEASURE, ..self.request()? })
    }
}

#[derive(Clone, clap::Args)]
pub struct Options {
    #[command(flatten)]
    deciding: Deciding,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    scoring: Scoring,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Deciding")]
struct Deciding {
    /// A policy file, which supplies any of these options; flags win over it
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Close at this confidence and above (0.85 or 85%), or under this score; none closes nothing
    #[arg(long, allow_negative_numbers = true)]
    bar: Option<Bar>,
    /// Always escalate this severity and above; off removes the floor [default: high]
    #[arg(long, value_name = "LEVEL")]
    floor: Option<String>,
    /// Never close an item for which this holds, such as 'host in [dc-01, dc-02]'
    #[arg(long, value_name = "CONDITION")]
    escalate_when: Vec<Condition>,
    /// Close an item for which this holds, unless the floor or another exception keeps it open
    #[arg(long, value_name = "CONDITION")]
    close_when: Vec<Condition>,
    /// Another triager's answers about the same items; an item closes only when all of them close it
    #[arg(long, value_name = "FILE")]
    agree_with: Vec<PathBuf>,
    /// The number that the bar cuts [default: the confidence when there is one]
    #[arg(long, value_name = "NUMBER")]
    cut: Option<CutNumber>,
    /// A high score means benign: close over the bar
    #[arg(long)]
    invert: bool,
    /// Go ahead despite a doubt, with nothing changed: severity, verdict, confidence, direction, scale, model or rule
    #[arg(long, value_name = "DOUBT", value_delimiter = ',')]
    accept: Vec<Doubt>,
    /// Where reviews and closures are kept [default: the policy's, or the queue's file name plus .cutline]
    #[arg(long, value_name = "PATH")]
    store: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum CutNumber {
    Confidence,
    Score,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Measuring")]
struct Measuring {
    /// The share of incidents that may be missed [default: 5%]
    #[arg(long, value_name = "SHARE", value_parser = Goals::parse_share)]
    max_miss: Option<f64>,
    /// Items that people can read in a day
    #[arg(long, value_name = "N", value_parser = Goals::parse_amount)]
    budget: Option<f64>,
    /// An analyst's minutes per item [default: 10]
    #[arg(long, value_name = "N", value_parser = Goals::parse_amount)]
    minutes: Option<f64>,
    /// The days that the queue covers [default: from its first item to its last]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// The zone of days, and of times that name none [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = TimeZone::get)]
    tz: Option<TimeZone>,
    /// The labelled items are a random sample, so unlabelled closures do not count as missed
    #[arg(long)]
    labels_random: bool,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading")]
struct ReadingArgs {
    /// Give a role to a field, such as severity=alert.level; ROLE= takes the role away
    ///
    /// The roles are id, title, time, severity, verdict, confidence, score, truth, reason, group, weight, rule and
    /// entity, which takes several: entity=host,user. A message also has a subject, body, from and thread
    #[arg(long, value_name = "ROLE=FIELD", value_parser = role_and_field)]
    map: Vec<(Mapped, String)>,
    /// The tool that wrote the file, or a preset file [default: recognised from the file]
    #[arg(long, value_name = "NAME|FILE")]
    preset: Option<String>,
    /// Add the fields of another file, matched by id
    #[arg(long, value_name = "FILE")]
    join: Vec<PathBuf>,
    /// Make a field from a part of another, such as 'test=path:(Test\d+)'. A joined file that has it is matched on it
    #[arg(long, value_name = "NAME=FIELD:REGEX", value_parser = derivation)]
    derive: Vec<(String, Derivation)>,
    /// The severities, least severe first [default: info,low,medium,high,critical]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    levels: Vec<String>,
    /// More verdicts that mean close
    #[arg(long, value_name = "V,V", value_delimiter = ',', allow_hyphen_values = true)]
    close: Vec<String>,
    /// More truth values that mean real
    #[arg(long, value_name = "V,V", value_delimiter = ',', allow_hyphen_values = true)]
    real: Vec<String>,
    /// More truth values that mean benign
    #[arg(long, value_name = "V,V", value_delimiter = ',', allow_hyphen_values = true)]
    benign: Vec<String>,
    /// Truth values that are no label
    #[arg(long, value_name = "V,V", value_delimiter = ',', allow_hyphen_values = true)]
    neither: Vec<String>,
    /// What a certain confidence is written as
    #[arg(long, value_parser = ["1", "100"])]
    scale: Option<String>,
    #[command(flatten)]
    notation: NotationArgs,
}

/// What `--map` gives a field to.
#[derive(Clone)]
enum Mapped {
    Role(Role),
    /// The one role that may have several fields.
    Entity,
    ModelInput(score::CardEdit),
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Scoring")]
struct Scoring {
    /// A built-in model or a model file [default: one that the queue's shape leaves no doubt about]
    #[arg(long, value_name = "NAME|FILE")]
    model: Option<String>,
    /// For the learned model: read only these fields; +FIELD adds one to those that are found, and FIELD:KIND reads
    /// it as a category, number, list or text
    #[arg(long = "use", value_name = "FIELD,FIELD", value_delimiter = ',')]
    used: Vec<UsedField>,
    /// Keep these fields from the learned model, and from the triager of `ask`
    #[arg(long, value_name = "FIELD,FIELD", value_delimiter = ',')]
    ignore: Vec<String>,
    /// For the history model: the fields that make items alike, broadest first
    #[arg(long, value_name = "FIELD,FIELD", value_delimiter = ',')]
    keys: Vec<String>,
    /// For the history model: how old a label must be before it counts [default: 1d]
    #[arg(long, value_name = "SPAN", value_parser = delay)]
    label_delay: Option<SignedDuration>,
    /// For the history model: the earlier labels that an item's first key needs before it may close [default: 10]
    #[arg(long, value_name = "N")]
    min_labels: Option<u32>,
    /// For the history and learned models: labelled items from before the queue
    #[arg(long, value_name = "FILE")]
    history: Vec<PathBuf>,
    /// The present, such as 2026-08-06T17:00:00Z [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = moment)]
    now: Option<Timestamp>,
    /// Score each message as of its own arrival, or as of now [default: arrival when measuring a labelled file]
    #[arg(long, value_name = "MOMENT", value_parser = ["arrival", "now"])]
    as_of: Option<String>,
}

fn inputs(paths: Vec<PathBuf>) -> Vec<Input> {
    paths.into_iter().map(Input::from_argument).collect()
}

fn role_and_field(text: &str) -> Result<(Mapped, String), String> {
    let (role, field) = text.split_once('=').ok_or("write it as ROLE=FIELD, such as severity=priority")?;
    if role.trim().eq_ignore_ascii_case("entity") {
        return Ok((Mapped::Entity, field.to_owned()));
    }
    let mapped = match score::CardEdit::input(role.trim(), field.trim()) {
        Some(edit) => Mapped::ModelInput(edit),
        None => Mapped::Role(role.parse()?),
    };
    Ok((mapped, field.trim().to_owned()))
}

fn derivation(text: &str) -> Result<(String, Derivation), String> {
    let parts = text.split_once('=').and_then(|(name, rest)| Some((name.trim(), rest.split_once(':')?)));
    let (name, (from, pattern)) = parts
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write it as NAME=FIELD:REGEX, such as 'site=host:^([a-z]+)-'")?;
    Ok((name.to_owned(), Derivation { from: from.trim().to_owned(), pattern: pattern.to_owned() }))
}

pub(super) fn moment(text: &str) -> Result<Timestamp, String> {
    let moment = text.parse().or_else(|_| TimeZone::UTC.to_timestamp(text.parse()?));
    moment.map_err(|_| "write a time such as 2026-08-06T17:00:00Z; one without a zone is UTC".to_owned())
}

fn delay(text: &str) -> Result<SignedDuration, String> {
    let span = if text == "0" { Ok(Span::new()) } else { text.parse::<Span>() };
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours())).ok();
    duration.filter(|duration| !duration.is_negative()).ok_or_else(|| "write a span such as 1d, 12h or 30m".to_owned())
}

impl Options {
    /// The store that `--store` names, whatever a policy says.
    pub fn store(&self) -> Option<&PathBuf> {
        self.deciding.store.as_ref()
    }

    /// The policy file, when the bar is left to it.
    pub fn policy_that_sets_the_bar(&self) -> Option<&PathBuf> {
        self.deciding.policy.as_ref().filter(|_| self.deciding.bar.is_none())
    }

    pub fn request(self) -> Result<Request> {
        self.over(Request::default())
    }

    /// The flags over the policy file, or over `base` when there is none.
    pub fn over(self, base: Request) -> Result<Request> {
        let Options { deciding, measuring, reading, scoring } = self;
        let mut request = deciding.policy.as_deref().map_or(Ok(base), PolicyFile::read)?;
        if deciding.changes_the_rule() || scoring.model.is_some() {
            // What the policy expects of a run was measured under its own rule.
            request.expected = None;
        }
        deciding.lay_over(&mut request);
        measuring.lay_over(&mut request);
        let keys = scoring.keys.clone();
        scoring.lay_over(&mut request, &reading.map)?;
        reading.lay_over(&mut request, keys)?;
        Ok(request)
    }
}

impl Deciding {
    fn changes_the_rule(&self) -> bool {
        self.cut.is_some()
            || self.invert
            || self.bar.is_some()
            || self.floor.is_some()
            || !self.escalate_when.is_empty()
            || !self.close_when.is_empty()
    }

    fn lay_over(self, request: &mut Request) {
        let cut = self.cut.map(|number| match number {
            CutNumber::Confidence => Cut::Confidence,
            CutNumber::Score => Cut::Score,
        });

        request.others.must_agree |= !self.agree_with.is_empty();
        request.others.files = inputs(self.agree_with);
        request.cut = cut.or(request.cut);
        request.invert |= self.invert;
        request.bar = self.bar.or(request.bar);
        request.accepted.extend(self.accept);
        if self.floor.as_deref().is_some_and(|floor| floor.trim().eq_ignore_ascii_case("off")) {
            request.accepted.insert(Doubt::Severity);
        }
        request.floor = self.floor.or(request.floor.take());
        for when in self.escalate_when {
            Exception::new(when, Then::Escalate).add_to(Arc::make_mut(&mut request.exceptions));
        }
        for when in self.close_when {
            Exception::new(when, Then::Close).add_to(Arc::make_mut(&mut request.exceptions));
        }
        request.store = self.store.or(request.store.take());
    }
}

impl Measuring {
    fn lay_over(self, request: &mut Request) {
        let goals = &mut request.goals;
        goals.max_miss_edited &= self.max_miss.is_none();
        goals.max_miss = self.max_miss.unwrap_or(goals.max_miss);
        goals.budget = self.budget.or(goals.budget);
        goals.minutes = self.minutes.unwrap_or(goals.minutes);
        goals.days = self.days.or(goals.days);
        goals.labels_random |= self.labels_random;
        if let Some(zone) = self.tz {
            request.zone = zone;
        }
    }
}

impl Scoring {
    /// `map` is here for the model's own inputs, which are settings of the model and no roles.
    fn lay_over(self, request: &mut Request, map: &[(Mapped, String)]) -> Result<()> {
        if let Some(name) = &self.model {
            request.model = Some(Arc::new(load_model(name)?));
            request.model_path = score::latest_built_in(name).is_none().then(|| name.into());
        }
        for (mapped, _) in map {
            if let Mapped::ModelInput(edit) = mapped {
                request.edit_model(edit)?;
            }
        }
        if let Some(least) = self.min_labels {
            request.edit_model(&score::CardEdit::MinLabels(least))?;
        }
        request.at_arrival = self.as_of.map(|moment| moment == "arrival").or(request.at_arrival);
        request.label_delay = self.label_delay.or(request.label_delay);
        if !self.history.is_empty() {
            request.history = inputs(self.history);
        } else if let Some(past) =
            request.history.iter().find(|past| !matches!(past, Input::Path(path) if path.exists()))
        {
            bail!(
                "the policy was chosen with the history {}, which is not there; name it with --history FILE",
                past.name()
            );
        }
        request.field_choices = FieldChoices { used: self.used, ignored: self.ignore, switched: None };
        request.now = self.now.or(request.now);
        Ok(())
    }
}

impl ReadingArgs {
    /// `keys` come from the scoring options, and are kept in the mapping.
    fn lay_over(self, request: &mut Request, keys: Vec<String>) -> Result<()> {
        let mut roles = Vec::new();
        let mut entities: Option<Vec<String>> = None;
        for (mapped, field) in self.map {
            match mapped {
                Mapped::Role(role) => roles.push((role, field)),
                Mapped::Entity => {
                    let names = field.split(',').map(str::trim).filter(|name| !name.is_empty());
                    entities.get_or_insert_default().extend(names.map(String::from));
                }
                Mapped::ModelInput(_) => {}
            }
        }
        if roles.iter().any(|(role, _)| *role == Role::Score) {
            // The policy recorded the scale of the field that it named, and this is another field.
            request.score_span = None;
        }
        request.required.extend(roles.iter().map(|(role, _)| *role));
        request.read_options.join = inputs(self.join);
        let mapping = Mapping {
            preset: self.preset,
            levels: self.levels,
            close: self.close,
            real: self.real,
            benign: self.benign,
            neither: self.neither,
            scale: self.scale.map(|scale| if scale == "1" { 1 } else { 100 }),
            derive: self.derive.into_iter().collect(),
            keys,
            entities: entities.map(FieldNames::Several),
            fields: roles.into_iter().map(|(role, field)| (role, FieldNames::One(field))).collect(),
            ..self.notation.to_mapping()
        };
        // A preset that a flag names wins over the policy's mapping, as any flag does.
        let mapping = if request.policy.is_some() { with_preset(mapping)? } else { mapping };
        request.read_options.mapping = mapping.over(std::mem::take(&mut request.read_options.mapping));
        Ok(())
    }
}
