//! Puts questions to the triager in parallel batches, and keeps each answer as it comes.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::answer::{Kind, Outcome};
use super::disclosure::{Disclosed, Disclosure};
use super::triager::{Reply, Triager};
use crate::cli::console::{self, Progress};
use crate::cli::signals::interruption;
use crate::dataset::Evaluation;
use crate::explain::format::{count, counted};
use crate::queue::{Marks, Record, Role};
use crate::store::Store;

/// A command that has answered nothing in this many calls is broken, and is not called for the rest.
const SILENT_CALLS: usize = 12;

pub struct Question {
    pub row: usize,
    /// The item's own, with a number added when another has it too.
    pub id: String,
    line: String,
    /// The same for the same item, triager and rubric, wherever the item stands in its file.
    hash: String,
}

pub struct Questions {
    pub all: Vec<Question>,
    pub disclosed: Disclosed,
}

impl Questions {
    /// An excluded item is not sent. Nor is one that could not be parsed, since its text may hold its truth.
    pub fn of(evaluation: &Evaluation, disclosure: &Disclosure, triager: &Triager, kind: Kind) -> Result<Questions> {
        let queue = &evaluation.queue;
        let (mut all, mut disclosed, mut taken) = (Vec::new(), Disclosed::default(), HashSet::default());
        let mut add = |row: usize, mut record: Record| {
            let (own_id, mut id) = (queue.role_text(&record, Role::Id), queue.id_of(&record));
            while !taken.insert(id.clone()) {
                id = format!("{id}#{}", row + 1);
            }
            disclosure.narrow(&mut record.fields, &mut disclosed);
            let mut item = Value::Object(record.fields);
            let hash =
                xxh3_128_with_seed(format!("{} {own_id:?} {item}", kind.rubric()).as_bytes(), triager.fingerprint);
            if Record::show(&item["id"]) != id {
                item["id"] = id.as_str().into();
            }
            all.push(Question { row, id, line: format!("{item}\n"), hash: format!("{hash:032x}") });
        };
        let rows = (0..queue.len()).filter(|&row| !queue.marks[row].has(Marks::EXCLUDED));
        queue.convert_records(
            rows,
            |row, record| (row, record),
            |records| {
                records
                    .into_iter()
                    .filter(|(_, record)| record.fault.is_none())
                    .for_each(|(row, record)| add(row, record));
                Ok(())
            },
        )?;
        Ok(Questions { all, disclosed })
    }
}

pub struct Asking {
    pub triager: Triager,
    pub kind: Kind,
    pub batch: usize,
    pub jobs: usize,
    pub fresh: bool,
}

impl Asking {
    /// An outcome for each question. Only good answers are kept, so the next run asks about the rest.
    pub fn run(&self, questions: &[Question], mut store: Option<Store>) -> Result<Vec<Outcome>> {
        let mut outcomes = self.kept_answers(questions, store.as_ref())?;
        let open: Vec<usize> = (0..questions.len()).filter(|&place| outcomes[place].is_err()).collect();
        let reused = (questions.len() - open.len()) as u64;
        if reused > 0 {
            console::say(&format!("Using {} from an earlier run; --fresh asks again.", counted(reused, "answer")));
        }
        let stop = interruption()?;
        let (mut progress, mut calls, mut done) = (Progress::start(), 0, 0);
        let (mut has_answered, mut silence) = (reused > 0 || open.is_empty(), String::new());
        let ending = self.call_all(questions, &open, &stop, |batch, reply| {
            let mut answers = self.answers_in(&reply.output);
            let mut good = Vec::new();
            silence = why_unanswered(&reply, answers.is_empty());
            for &place in batch {
                let answer = answers.remove(&questions[place].id);
                has_answered |= answer.is_some();
                outcomes[place] = answer.unwrap_or_else(|| Err(silence.clone()));
                good.extend(
                    outcomes[place].as_ref().map(|answer| (questions[place].hash.as_str(), answer.to_string())),
                );
            }
            store.as_mut().map_or(Ok(()), |store| store.add_answers(&good, Timestamp::now()))?;
            (calls, done) = (calls + 1, done + batch.len());
            let share = done as f64 / open.len() as f64;
            progress.show(Some(share), || format!("{} of {} asked", count(done as u64), count(open.len() as u64)));
            ensure!(has_answered || calls < SILENT_CALLS.max(self.jobs * 2), "{NOTHING}: {silence}");
            Ok(())
        });
        ending?;
        if stop.load(Relaxed) {
            bail!("stopped{}", if store.is_some() { "; run the same command to go on from here" } else { "" });
        }
        ensure!(has_answered, "{NOTHING}: {silence}");
        Ok(outcomes)
    }

    fn kept_answers(&self, questions: &[Question], store: Option<&Store>) -> Result<Vec<Outcome>> {
        let kept = match store.filter(|_| !self.fresh) {
            Some(store) => store.answers(questions.iter().map(|question| question.hash.as_str()))?,
            None => vec![None; questions.len()],
        };
        let outcome =
            |kept: Option<String>| kept.and_then(|json| serde_json::from_str(&json).ok()).ok_or(String::new());
        Ok(kept.into_iter().map(outcome).collect())
    }

    /// `take` runs on this thread. When it fails, the calls under way are ended.
    fn call_all(
        &self,
        questions: &[Question],
        open: &[usize],
        stop: &AtomicBool,
        mut take: impl FnMut(&[usize], Reply) -> Result<()>,
    ) -> Result<()> {
        let (batches, next): (Vec<&[usize]>, _) = (open.chunks(self.batch).collect(), AtomicUsize::new(0));
        thread::scope(|scope| {
            let (sender, replies) = mpsc::sync_channel(0);
            for sender in vec![sender; self.jobs] {
                let (batches, next) = (&batches, &next);
                scope.spawn(move || {
                    while let Some(&batch) = batches.get(next.fetch_add(1, Relaxed)).filter(|_| !stop.load(Relaxed)) {
                        let input: String = batch.iter().map(|&place| questions[place].line.as_str()).collect();
                        _ = sender.send((batch, self.triager.call(&input, stop)));
                    }
                });
            }
            let taken =
                replies.iter().try_for_each(|(batch, reply)| take(batch, reply.wrap_err("cannot run the command")?));
            taken.inspect_err(|_| stop.store(true, Relaxed))
        })
    }

    /// By id. Lines of anything else, such as a model's chatter, are passed over.
    fn answers_in(&self, output: &str) -> HashMap<String, Outcome> {
        let mut answers: HashMap<String, Outcome> = HashMap::default();
        let whole = serde_json::Deserializer::from_str(output).into_iter().collect::<Result<Vec<Value>, _>>();
        let values =
            whole.unwrap_or_else(|_| output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect());
        let lines = values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        for line in lines {
            let Some(id) = line.get("id").or(line.get("cid")).map(Record::show) else { continue };
            let outcome = self.kind.read(line);
            let earlier = answers.entry(id).or_insert_with(|| outcome.clone());
            if *earlier != outcome {
                *earlier = Err("it got two different answers".to_owned());
            }
        }
        answers
    }
}

const NOTHING: &str = "the command answered no item";

fn why_unanswered(reply: &Reply, has_no_answers: bool) -> String {
    let first_line = reply.output.lines().find(|line| !line.trim().is_empty());
    match (&reply.fault, first_line) {
        (Some(fault), _) => fault.clone(),
        (None, None) => "the command printed nothing".to_owned(),
        (None, Some(line)) if has_no_answers => {
            format!(
                "the command printed '{}', not a line of JSON with an id",
                line.chars().take(60).collect::<String>()
            )
        }
        (None, Some(_)) => "no line of the command's had the item's id".to_owned(),
    }
}
