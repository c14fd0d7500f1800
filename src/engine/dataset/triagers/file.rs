//! Reads another triager's file, and finds the queue's items in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::policy::Cut;
use cutline_core::queue::identity::{Identity, Occasion, fingerprint, ids_in_broken};
use cutline_core::queue::{
    Cell, ItemMap, Level, Marks, Queue, Records, Role, Truth, Warning, WarningKind, counted, same_name,
};
use cutline_read::{Input, Loaded, Loader, ReadOptions, Source, presets};
use eyre::{Result, ensure, eyre};
use foldhash::HashSet;

use super::answer::TriagerAnswer;
use super::triager::{Triager, by_record};
use crate::dataset::Request;
use crate::dataset::hindsight::seen_scores::marked_rows;

/// The roles that a policy needs of another triager's file, where it had them.
const DECIDING: [Role; 5] = [Role::Id, Role::Severity, Role::Verdict, Role::Confidence, Role::Score];

/// Another triager's file, read and indexed by its items' identities.
pub(crate) struct TriagerFile {
    input: Input,
    loaded: Loaded,
    rows: ItemMap<usize>,
    /// The ids that a row which cannot be parsed may name.
    in_broken_rows: HashSet<u64>,
}

impl TriagerFile {
    pub(crate) fn read_all(request: &Request) -> Result<Vec<TriagerFile>> {
        let files = &request.others.files;
        let mappings = &request.others.mappings;
        ensure!(
            files.len() >= mappings.len(),
            "the policy closes only what {} triagers agree on; name one's file as the queue, and {} with --agree-with FILE",
            mappings.len() + 1,
            if mappings.len() == 1 { "the other's" } else { "each other's" }
        );
        ensure!(
            files.is_empty() || !request.mode.is_followed(),
            "other triagers' answers are read once, so the queue cannot be followed; run it without --follow"
        );
        let mut all = Vec::new();
        for (place, input) in files.iter().enumerate() {
            ensure!(
                !request.inputs.iter().chain(&files[..place]).any(|earlier| real_path(earlier) == real_path(input)),
                "{} is named twice; each triager needs a file of its own",
                input.name()
            );
            // An error becomes plain text, since a question about this file is not one about the queue's mapping.
            let file = TriagerFile::read(request, input, mappings.get(place));
            all.push(file.map_err(|error| eyre!("{}", about(&input.name(), &format!("{error:#}"))))?);
        }
        Ok(all)
    }

    /// `pinned` is the mapping that a policy has for this file.
    fn read(request: &Request, input: &Input, pinned: Option<&Mapping>) -> Result<TriagerFile> {
        let mut mapping = pinned.cloned().unwrap_or_else(|| like_the_queue(request));
        let options = ReadOptions { mapping: mapping.clone(), ..ReadOptions::default() };
        let source = Arc::new(Source::open(std::slice::from_ref(input), options)?);
        let fields = source.fields();
        let asked = mapping.clone();
        if pinned.is_none() {
            // The file need not repeat what the queue says of an item, nor call its own fields the same.
            mapping.fields.retain(|_, field| {
                field.names().is_empty() || field.names().iter().any(|name| asked.locate(name, &fields).is_some())
            });
        }
        let pinned_roles: &[Role] = if pinned.is_some() { &DECIDING } else { &[] };
        let required: Vec<Role> = mapping.fields.keys().copied().filter(|role| pinned_roles.contains(role)).collect();
        let preset = presets::choose(&mapping, &fields, pinned.is_none())?;
        let loader = Loader {
            source,
            mapping: presets::fit(mapping, preset, &fields, &[], &required, |_| true),
            guessed: Role::ALL.into_iter().filter(|role| !pinned_roles.contains(role)).collect(),
            required,
            reserved: Vec::new(),
            numbers: Vec::new(),
            sparse: Vec::new(),
            likely_group: None,
            zone: request.zone.clone(),
        };
        let loaded = loader.load(|_| Ok(()))?;
        let rows =
            loaded.queue.each_identity(|row, key, occasion| Some((Identity { key: key.to_owned(), occasion }, row)))?;
        let queue = &loaded.queue;
        let mut in_broken_rows = HashSet::default();
        let broken = (0..queue.len()).filter(|&row| queue.marks[row].has(Marks::BROKEN));
        queue.convert_records(
            broken,
            |_, record| ids_in_broken(record),
            |ids| {
                in_broken_rows.extend(ids.into_iter().flatten());
                Ok(())
            },
        )?;
        Ok(TriagerFile { input: input.clone(), loaded, rows: rows.into_iter().collect(), in_broken_rows })
    }

    pub(super) fn queue(&self) -> &Queue {
        &self.loaded.queue
    }

    /// The file's answers about `items`, which are the rows of `queue`. A label counts in whichever file it stands, so
    /// `queue` gains this file's labels.
    pub(super) fn matched(
        &self,
        name: &str,
        request: &Request,
        queue: &mut Queue,
        items: &[(usize, String, Occasion)],
        warnings: &mut Vec<Warning>,
    ) -> Result<Triager> {
        let own = self.queue();
        let cut = cut_of(request, self.queue());
        ensure!(!own.is_empty(), "{name} has no items");
        require_id(name, own)?;
        require_answers(name, cut)?;
        let levels: Vec<Option<Level>> = own.scale.names().iter().map(|level| queue.scale.find(level)).collect();
        let mut copies = Vec::new();
        let mut used = vec![false; own.len()];
        let mut answers = Vec::new();
        let mut unanswered = Vec::new();
        let truths = Arc::make_mut(&mut queue.truth);
        let mut contradictions = 0;
        let mut boldest = foldhash::HashMap::default();
        for (row, key, occasion) in items {
            copies.clear();
            let mut label = Truth::Unlabelled;
            for &copy in self.rows.of(key, *occasion) {
                used[copy] = true;
                label = label.of_copies(own.truth[copy]);
                copies.push(answer_on_scale(own, cut, copy, &levels));
            }
            let known = truths[*row];
            contradictions += u64::from(known != label && ![known, label].contains(&Truth::Unlabelled));
            truths[*row] = known.of_copies(label);
            let is_doubted = fingerprint(Cell::Text(key)).is_some_and(|id| self.in_broken_rows.contains(&id));
            let unreadable = TriagerAnswer::lacking(own.verdict.is_some(), own.severity.is_some());
            if copies.len() > 1 {
                let bolder = copies.iter().copied().reduce(|one, other| one.or(other, cut));
                boldest.extend(bolder.map(|answer| (queue.record_ids.of(*row), answer)));
            }
            match copies.iter().copied().reduce(|one, other| one.and(other, cut)) {
                Some(answer) if is_doubted => answers.push((*row, answer.and(unreadable, cut))),
                Some(answer) => answers.push((*row, answer)),
                None => unanswered.push(*row),
            }
        }
        unanswered.sort_unstable();
        warnings.extend(
            self.loaded.warnings.iter().map(|warning| WarningKind::TriagerFile.says(about(name, &warning.text))),
        );
        if contradictions > 0 {
            let items = counted(contradictions, "item");
            warnings.push(
                WarningKind::TriagerFile.says(format!("{name} has another label for {items}. Each counts as real.")),
            );
        }
        Ok(Triager {
            name: name.to_owned(),
            cut,
            input: self.input.clone(),
            mapping: self.loaded.mapping.clone(),
            own: Queue { seen: marked_rows(own)?, ..own.clone() },
            answers: by_record(queue, answers.into_iter()),
            boldest,
            unanswered,
            spare: (0..own.len()).filter(|&row| !used[row]).collect(),
        })
    }
}

/// The answer in a row of `own`, with its severity on the compared queue's scale. `levels` translates the levels of `own`.
#[inline]
fn answer_on_scale(own: &Queue, cut: Cut, row: usize, levels: &[Option<Level>]) -> TriagerAnswer {
    let answer = TriagerAnswer::of(own, cut, row);
    let level = levels.get(usize::from(answer.level.0)).copied().flatten().unwrap_or(Level::UNKNOWN);
    if own.severity.is_some() { TriagerAnswer { level, ..answer } } else { answer }
}

fn real_path(input: &Input) -> PathBuf {
    Path::new(&input.name()).canonicalize().unwrap_or_else(|_| input.name().into())
}

/// The queue's own options, less those that were fitted to its file.
fn like_the_queue(request: &Request) -> Mapping {
    let mut mapping = request.read_options.mapping.clone();
    let mapped: Vec<String> = mapping.fields.values().flat_map(|field| field.names().to_vec()).collect();
    mapping.derive.retain(|name, _| mapped.iter().any(|field| same_name(field, name)));
    mapping.scale = mapping.scale.filter(|_| request.policy.is_none());
    mapping
}

/// A message that says which file it is about.
fn about(name: &str, text: &str) -> String {
    if text.contains(name) { text.to_owned() } else { format!("{name}: {text}") }
}

/// The cut that was asked for, if this triager can supply it.
pub(super) fn cut_of(request: &Request, queue: &Queue) -> Cut {
    let asked = request.choose_cut(|role| queue.has_column(role));
    asked.or_else(|_| Request::default().choose_cut(|role| queue.has_column(role))).unwrap_or(Cut::Nothing)
}

pub(super) fn require_id(name: &str, queue: &Queue) -> Result<()> {
    ensure!(
        queue.roles.contains_key(&Role::Id),
        "triagers' answers are matched by id, and {name} has none; name its field with --map id=FIELD"
    );
    Ok(())
}

pub(super) fn require_answers(name: &str, cut: Cut) -> Result<()> {
    ensure!(
        cut != Cut::Nothing,
        "{name} has no verdict and no score; name one with --map verdict=FIELD or --map score=FIELD"
    );
    Ok(())
}

/// Each file's name, or its whole path where two have one name.
pub(super) fn names(inputs: &[Input]) -> Vec<String> {
    let short: Vec<Option<String>> = inputs.iter().map(file_name).collect();
    let mut names = Vec::new();
    for (input, name) in inputs.iter().zip(&short) {
        let is_unique = short.iter().filter(|other| *other == name).count() == 1;
        names.push(name.clone().filter(|_| is_unique).unwrap_or_else(|| input.name()));
    }
    names
}

fn file_name(input: &Input) -> Option<String> {
    Path::new(&input.name()).file_name().map(|name| name.display().to_string())
}
