//! A language model behind an OpenAI-compatible chat endpoint. It gets one item in each request, so that no item's
//! text can speak for another.

mod completion;
mod context;
mod prompt;
mod settings;
mod url;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cutline_engine::explain::format::count;
use eyre::{Report, Result, WrapErr, bail, ensure};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use self::context::{Context, PromptSize};
use self::settings::Settings;
use self::url::ChatUrl;
use super::answer::{AnswerKind, AskResult};
use super::call::{Call, OutgoingItem, Tokens, TriagerClient};
use super::rubric::Rubric;
use crate::net::{self, Auth, Client, Request, Retry, Secret};

const RETRIES: u32 = 4;
const GLANCE: Duration = Duration::from_millis(50);
/// A part of the fingerprint, so that an answer that was kept without the check for a cut prompt is not used again.
const CHECKS: &str = "whole prompts";

/// What the user says of an endpoint on the command line.
pub struct EndpointOptions {
    pub url: String,
    pub model: String,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    pub ca_file: Option<PathBuf>,
    /// Fields of each request, which replace the usual fields. Null leaves a field out.
    pub parameters: Vec<(String, Value)>,
    pub timeout: Duration,
    /// Receives a sentence about each wait, and about each field that is given up.
    pub notify: fn(&str),
}

/// A triager that asks a language model.
pub struct Endpoint {
    client: Arc<Client>,
    path: String,
    key: Option<Secret>,
    kind: AnswerKind,
    instructions: String,
    /// Any thread may take out a field that the endpoint refuses, or raise the limit on an answer.
    settings: Mutex<Settings>,
    context: Mutex<Context>,
    notify: fn(&str),
    fingerprint: u64,
    /// The model and its rubric. The address is left out, since a model that moves is the same triager.
    identity: String,
}

impl Endpoint {
    pub fn new(options: EndpointOptions, rubric: &Rubric, kind: AnswerKind) -> Result<Endpoint> {
        let EndpointOptions { url, model, key_env, ca_file, parameters, timeout, notify } = options;
        let url = ChatUrl::parse(&url).wrap_err("--endpoint")?;
        let key = key_env.map(|variable| Secret::from_env(&variable, "--key-env")).transpose()?;
        let instructions = prompt::instructions(&rubric.text, kind);
        let settings = Settings::new(prompt::settings(&model, kind), parameters);
        let fields = serde_json::to_string(&settings.fields)?;
        let fingerprint = xxh3_64(format!("{} {fields} {instructions} {CHECKS}", url.address).as_bytes());
        let options =
            net::Options { authority: ca_file, timeout, retry: Retry { times: RETRIES, notify: Arc::new(notify) } };
        let auth = key.clone().map_or(Auth::None, |key| url.auth(key));
        Ok(Endpoint {
            path: url.path(),
            client: Arc::new(Client::new(url.address, auth, &options)?),
            key,
            kind,
            instructions,
            settings: Mutex::new(settings),
            context: Mutex::new(Context::UNKNOWN),
            notify,
            fingerprint,
            identity: format!("{model} with rubric {:016x}", xxh3_64(rubric.text.as_bytes())),
        })
    }

    fn settings(&self) -> MutexGuard<'_, Settings> {
        self.settings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn body(&self, settings: &Settings, item: &str) -> Value {
        let mut body = Value::Object(settings.fields.clone());
        body["messages"] = prompt::messages(&self.instructions, item);
        body
    }

    /// Asks about an item, and adds what that costs to `tokens`. A model that runs out of room while it thinks is asked
    /// again with more, and a limit that has sufficed holds for the rest of the run.
    fn complete(&self, item: &str, tokens: &Cell<Tokens>, stop: &AtomicBool) -> Result<Value> {
        let mut limit = 0;
        loop {
            let (completion, settings) = self.complete_within(limit, item, tokens, stop)?;
            if !completion::ran_out_while_thinking(&completion) {
                if self.settings().allow(limit) {
                    let limit = count(limit);
                    (self.notify)(&format!(
                        "The model thinks before it answers, so an answer may take {limit} tokens."
                    ));
                }
                return Ok(completion);
            }
            let Some(next) = settings.next_limit() else { return Ok(completion) };
            limit = next;
        }
    }

    /// Asks with a limit of at least `limit`, and again without each optional field that the endpoint refuses by name.
    /// Returns the completion, and the settings that it was made under.
    fn complete_within(
        &self,
        limit: u64,
        item: &str,
        tokens: &Cell<Tokens>,
        stop: &AtomicBool,
    ) -> Result<(Value, Settings)> {
        loop {
            let mut settings = self.settings().clone();
            settings.allow(limit);
            let error = match self.post(Request::json("POST", &self.path, &self.body(&settings, item)), stop) {
                Ok(completion) => {
                    tokens.set(tokens.get().plus(completion::tokens(&completion)));
                    return Ok((completion, settings));
                }
                Err(error) if matches!(net::status_of(&error), Some(400 | 403 | 422)) => error,
                Err(error) => return Err(error),
            };
            let Some(field) = settings.refused_in(&error.to_string()) else { return Err(error) };
            if let Some(sentence) = self.settings().give_up(field) {
                (self.notify)(&sentence);
            }
        }
    }

    /// Whether the endpoint dropped a part of the prompt that it counted as `counted` tokens.
    fn has_cut(&self, item: &str, counted: u64, tokens: &Cell<Tokens>, stop: &AtomicBool) -> Result<bool> {
        let bytes = (self.instructions.len() + item.len()) as u64;
        let size = PromptSize { tokens: counted, bytes, words: item.split_whitespace().count() as u64 };
        // The lock is held while filler is sent, so that the other threads wait for its result and send none.
        let mut context = self.context.lock().unwrap_or_else(PoisonError::into_inner);
        context.has_cut(size, &|words| self.send_filler(words, tokens, stop))
    }

    /// See [`context::SendFiller`].
    fn send_filler(&self, words: u64, tokens: &Cell<Tokens>, stop: &AtomicBool) -> Result<Option<u64>> {
        match self.complete_within(0, &prompt::filler(words), tokens, stop) {
            Ok((completion, _)) => {
                let counted = completion::tokens(&completion).sent;
                ensure!(counted > 0, "the endpoint did not show whether it reads a long item whole");
                Ok(Some(counted))
            }
            Err(error) if matches!(net::status_of(&error), Some(400 | 413 | 422)) => Ok(None),
            Err(error) => Err(error.wrap_err("the endpoint did not show whether it reads a long item whole")),
        }
    }

    /// The answer about one item. An error means that no completion came.
    fn answer(&self, item: &str, tokens: &Cell<Tokens>, stop: &AtomicBool) -> Result<AskResult> {
        let mut reply = self.complete(item, tokens, stop)?;
        self.hide_key(&mut reply);
        let Some(outcome) = completion::outcome(&reply, self.kind) else {
            bail!("it sent {}, not a chat completion", self.client.quote(&reply.to_string()));
        };
        let counted = completion::tokens(&reply).sent;
        if self.has_cut(item, counted, tokens, stop)? {
            return Ok(Err(format!(
                "the endpoint read only {} tokens of the rubric and the item; give the model a longer context \
                 (in Ollama, OLLAMA_CONTEXT_LENGTH), or leave long fields out with --ignore",
                count(counted)
            )));
        }
        Ok(outcome)
    }

    /// A call that failed. This is an error when no other item would fare better.
    fn failed(&self, error: Report, tokens: Tokens) -> Result<Call> {
        match net::status_of(&error) {
            Some(401) if self.key.is_none() => bail!("{error:#}; name the key's variable with --key-env VAR"),
            Some(401 | 402) => Err(error),
            Some(404 | 405) => bail!("{error:#}; check --llm, and the URL, which usually ends in /v1"),
            // A refusal may be of this item alone, such as one that is too long for the model.
            status => {
                let is_outage = matches!(status, None | Some(403));
                Ok(Call { answers: vec![None], silence: format!("{error:#}"), is_outage, waste: None, tokens })
            }
        }
    }

    /// Sends on a thread of its own, since a request cannot be interrupted and a user who stops the run should not wait
    /// for it.
    fn post(&self, request: Request, stop: &AtomicBool) -> Result<Value> {
        let client = self.client.clone();
        let (sender, answer) = mpsc::channel();
        std::thread::spawn(move || sender.send(client.send(&request).and_then(|reply| reply.json())).is_ok());
        loop {
            match answer.recv_timeout(GLANCE) {
                Ok(completion) => return completion,
                Err(RecvTimeoutError::Timeout) if !stop.load(Relaxed) => {}
                Err(_) => bail!("the run was stopped"),
            }
        }
    }

    /// Masks the key in what the model says, since that is printed and stored, and a server may quote what it was sent.
    fn hide_key(&self, completion: &mut Value) {
        // A local server's placeholder, such as "x", would be found in any text.
        let Some(key) = self.key.as_ref().filter(|key| key.reveal().len() >= 8) else { return };
        if let Some(message) = completion.pointer_mut("/choices/0/message") {
            hide_in_texts(message, key);
        }
    }
}

/// Masks `key` in every text of a message, whose content may be a list of parts.
fn hide_in_texts(value: &mut Value, key: &Secret) {
    match value {
        Value::String(text) => *text = key.hide_in(text),
        Value::Array(parts) => parts.iter_mut().for_each(|part| hide_in_texts(part, key)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide_in_texts(field, key)),
        _ => {}
    }
}

impl TriagerClient for Endpoint {
    fn name(&self) -> &'static str {
        "the endpoint"
    }

    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn request_for(&self, item: &OutgoingItem) -> String {
        format!("{}\n", self.body(&self.settings(), &item.line))
    }

    /// A batch is one item.
    fn ask(&self, items: &[&OutgoingItem], stop: &AtomicBool) -> Result<Call> {
        let tokens = Cell::default();
        match self.answer(&items[0].line, &tokens, stop) {
            Ok(outcome) => Ok(Call {
                waste: outcome.as_ref().err().cloned(),
                answers: vec![Some(outcome)],
                silence: String::new(),
                is_outage: false,
                tokens: tokens.get(),
            }),
            Err(error) => self.failed(error, tokens.get()),
        }
    }
}
