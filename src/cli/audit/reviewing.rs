//! Reviews and reopens closures from the command line, by id or from a file of labels.

use std::path::Path;

use eyre::{Result, ensure};
use foldhash::HashSet;

use crate::apply::labels;
use crate::cli::{Answer, console};
use crate::dataset::{QueueLoader, Request};
use crate::explain::format::{count, counted};
use crate::queue::Role;
use crate::queue::identity::Identity;
use crate::read::{FieldNames, Input, Mapping};
use crate::store::{Action, Closure, ReviewIndex, Search, Stamp, Store};

pub fn role_and_field(text: &str) -> Result<(Role, String), String> {
    let (role, field) = text.split_once('=').ok_or("write it as ROLE=FIELD, such as truth=outcome")?;
    Ok((role.parse()?, field.trim().to_owned()))
}

/// Every id is looked up before anything is written, so that a mistyped one changes nothing.
pub fn by_id<'a>(
    mut store: Store,
    asked: impl Iterator<Item = (Action, &'a Vec<String>)>,
    reviews: &ReviewIndex,
    note: Option<&str>,
    stamp: &Stamp,
) -> Result<Answer> {
    let (mut items, mut taken, mut said) = (Vec::new(), HashSet::default(), Vec::new());
    for (action, ids) in asked.filter(|(_, ids)| !ids.is_empty()) {
        let before = items.len();
        for id in ids {
            let search = Search { ids: vec![id.clone()], ..Search::default() };
            let (closures, _) = store.newest_closures(&search, reviews, usize::MAX)?;
            ensure!(
                !closures.is_empty(),
                "no closure has the id '{id}'; `cutline audit` lists them, and --labels takes a plan's labels"
            );
            let meant = if action == Action::Reopen { closures } else { next_to_judge(closures, &mut taken) };
            items.extend(meant.into_iter().map(|closure| (action, closure.chosen_by(), closure.entry.subject)));
        }
        let closures = counted((items.len() - before) as u64, "closure");
        said.push(match action {
            Action::Reopen => format!("Reopened {closures}."),
            _ => format!("Reviewed {closures} as {}.", action.name()),
        });
    }
    store.decide_all(&items, note, stamp)?;
    console::say(&said.join("\n"));
    Ok(Answer::Done)
}

/// The versions of the one item that a judgement of an id is about, among its closures, newest first. Where the id was
/// used again, that is the newest that waits for one, so that Tuesday's review never overrules Monday's.
fn next_to_judge(mut closures: Vec<Closure>, taken: &mut HashSet<i64>) -> Vec<Closure> {
    let is_judged = |closure: &Closure| closure.review.as_ref().is_some_and(|review| review.judgement.is_some());
    let waiting = closures.iter().filter(|closure| !is_judged(closure) && !taken.contains(&closure.number));
    let meant = waiting.min_by_key(|closure| !closure.sampled).or(closures.first());
    let meant = meant.map(|closure| closure.entry.subject.identity.clone());
    let is_meant = |own: &Identity| meant.as_ref().is_some_and(|meant| own.occasion.is_same(meant.occasion));
    closures.retain(|closure| is_meant(&closure.entry.subject.identity));
    taken.extend(closures.iter().map(|closure| closure.number));
    closures
}

/// `policy` lends its zone and its words for real and benign.
pub fn by_file(
    mut store: Store,
    path: &Path,
    map: &[(Role, String)],
    policy: &Request,
    note: Option<&str>,
    stamp: &Stamp,
) -> Result<Answer> {
    let Mapping { real, benign, neither, .. } = policy.read_options.mapping.clone();
    // Labels decide nothing, so a blank in one of these is no fault.
    let unread = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score].map(|role| (role, String::new()));
    let fields = unread.into_iter().chain(map.to_vec()).map(|(role, field)| (role, FieldNames::One(field))).collect();
    let mut request = Request {
        inputs: vec![Input::from_argument(path.to_owned())],
        required: map.iter().map(|(role, _)| *role).collect(),
        zone: policy.zone.clone(),
        ..Request::default()
    };
    request.read_options.mapping = Mapping { real, benign, neither, fields, ..Mapping::default() };
    let loaded = console::read(&QueueLoader::new(request)?)?;
    loaded.warnings.iter().for_each(console::warn);
    let imported = labels::import(&mut store, &loaded.queue, note, stamp)?;
    let left_out = [
        (&imported.unmatched, "matched no closure and no planned item"),
        (
            &imported.doubtful,
            "said benign of an id that names several items, or that another row calls real; add a time",
        ),
    ];
    for (ids, why) in left_out.into_iter().filter(|(ids, _)| !ids.is_empty()) {
        console::warn(format!("Left out: {}, such as '{}', {why}.", counted(ids.len() as u64, "label"), ids[0]));
    }
    let (real, benign, known) = (count(imported.real), count(imported.benign), count(imported.known));
    console::say(&format!("Reviewed {real} as real and {benign} as benign; {known} were so already."));
    Ok(if imported.real + imported.benign + imported.known == 0 { Answer::No } else { Answer::Done })
}
