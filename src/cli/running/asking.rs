//! The step of a run that gets the triager's verdicts on a pull.

use std::io::{BufWriter, Write};
use std::path::Path;

use cutline_connect::consoles::{News, Snapshot};
use cutline_connect::triager::RunEvent;
use cutline_core::queue::{Records, Role, same_name};
use cutline_engine::dataset::{Evaluation, OtherTriagers, QueueLoader, Request};
use cutline_engine::explain::format::count;
use cutline_read::system::signals::interruptible;
use cutline_read::{Input, Source};
use eyre::{Report, Result, eyre};

use super::ended::Ended;
use crate::cli::console;
use crate::cli::triager::{Answers, TriagerArgs, warn_of_gaps};

/// The names under which `ask` adds a verdict.
const VERDICT_FIELDS: [&str; 2] = ["verdict", "triage_verdict"];

/// A pull with the triager's answers added.
pub struct Asked {
    pub queue: Snapshot,
    pub answers: Answers,
    /// Why no item has an answer.
    pub failure: Option<Report>,
}

/// The request that reads a pull as the policy does, but decides nothing and so needs no triager's answer.
pub fn before_answers(policy: &Request, pull: &Path) -> Request {
    Request {
        inputs: vec![Input::Path(pull.to_owned())],
        required: Vec::new(),
        // A model that takes a triager's grades tells which question to ask.
        model: policy.model.clone().filter(|card| card.takes_grades()),
        cut: None,
        invert: false,
        bar: None,
        floor: None,
        score_span: None,
        scope: None,
        exceptions: Default::default(),
        history: Vec::new(),
        others: OtherTriagers::default(),
        ..policy.clone()
    }
}

/// `None` when there is no triager, and the policy needs none. A triager that fails, or that the policy needs and the
/// command lacks, leaves every item without an answer. The floor and the exceptions can then still reopen.
pub fn ask(triager: &TriagerArgs, news: &News, policy: &Request, pull: &Path) -> Result<Option<Asked>> {
    let request = before_answers(policy, pull);
    if !triager.is_given() && !lacks_verdicts(policy, &request)? {
        return Ok(None);
    }
    let loader = QueueLoader::new(request)?;
    let evaluation = loader.assemble(console::read(&loader)?)?;
    let answers = if triager.is_given() {
        answers(triager, news, &evaluation)
    } else {
        Err(eyre!("the policy rests on a triager's verdicts; name that triager with --with or --endpoint"))
    };
    let (answers, failure) = match answers {
        Ok(answers) => (answers, None),
        Err(error) if error.is::<Ended>() => return Err(error),
        Err(error) => {
            let answers = Answers::none(&evaluation, "the triager could not be asked");
            (answers, Some(error.wrap_err("every item that needs a verdict was escalated")))
        }
    };
    let name = Path::new(pull.file_name().unwrap_or_default()).with_extension("jsonl");
    let (queue, file) = Snapshot::create(&name)?;
    let mut out = BufWriter::new(file);
    answers.write_queue(&evaluation, &mut |lines| Ok(out.write_all(lines.as_bytes())?))?;
    out.flush()?;
    Ok(Some(Asked { queue, answers, failure }))
}

/// Whether the policy reads the verdict that `ask` adds, and the pull has no such field.
fn lacks_verdicts(policy: &Request, pull: &Request) -> Result<bool> {
    let mapped = policy.read_options.mapping.fields.get(&Role::Verdict).map_or(&[][..], |field| field.names());
    let Some(field) = mapped.iter().find(|field| VERDICT_FIELDS.contains(&field.as_str())) else { return Ok(false) };
    let fields = Source::open(&pull.inputs, pull.read_options.clone())?.fields();
    Ok(!fields.iter().any(|own| same_name(own, field)))
}

/// An item whose content the triager has judged before is answered from the store.
fn answers(triager: &TriagerArgs, news: &News, evaluation: &Evaluation) -> Result<Answers> {
    let mut questions = triager.questions(evaluation, console::tell_of_wait)?;
    let is_wanted = news.rows_to_ask(evaluation)?;
    questions.outgoing.items.retain(|item| is_wanted[item.row]);
    let store = evaluation.request.create_store()?;
    let mut progress = console::ProgressMeter::start();
    let outcomes = interruptible(|stop| {
        questions.run.run(&questions.outgoing.items, Some(store), stop, &mut |event| {
            if let RunEvent::Asked { done, of, .. } = event {
                progress.show(Some(done as f64 / of as f64), || format!("{} of {} asked", count(done), count(of)));
            }
        })
    })?;
    drop(progress);
    let outcomes = outcomes.ok_or_else(|| eyre!("it was told to stop; the answers so far are kept").wrap_err(Ended))?;
    let answers = questions.answered(outcomes?);
    warn_of_gaps(&questions.outgoing, &answers);
    Ok(answers)
}
