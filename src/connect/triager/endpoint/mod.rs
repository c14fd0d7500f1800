//! A language model behind an OpenAI-compatible chat endpoint. It gets one item in each request, so that no item's
//! text can speak for another.

mod completion;
mod prompt;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use eyre::{Result, WrapErr, bail};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::answer::AnswerKind;
use super::call::{Call, OutgoingItem, Tokens, TriagerClient};
use super::rubric::Rubric;
use crate::net::{self, Address, Auth, Client, Request, Retry, Secret};

const PATH: &str = "/chat/completions";
const RETRIES: u32 = 4;
const GLANCE: Duration = Duration::from_millis(50);
/// Fields that some models refuse, and that an answer can do without.
const OPTIONAL: [&str; 3] = ["logprobs", "temperature", "response_format"];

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
    key: Option<Secret>,
    kind: AnswerKind,
    instructions: String,
    /// Every field of a request but its messages. Any thread may take out a field that the endpoint refuses.
    settings: Mutex<Map<String, Value>>,
    notify: fn(&str),
    fingerprint: u64,
}

impl Endpoint {
    pub fn new(options: EndpointOptions, rubric: &Rubric, kind: AnswerKind) -> Result<Endpoint> {
        let EndpointOptions { url, model, key_env, ca_file, parameters, timeout, notify } = options;
        let url = url.trim().trim_end_matches('/');
        let address = Address::parse(url.strip_suffix(PATH).unwrap_or(url), "http").wrap_err("--endpoint")?;
        let key = key_env.map(|variable| Secret::from_env(&variable, "--key-env")).transpose()?;
        let instructions = prompt::instructions(&rubric.text, kind);
        let mut settings = prompt::settings(&model, kind);
        for (name, value) in parameters {
            if value.is_null() {
                leave_out(&mut settings, &name);
            } else {
                settings.insert(name, value);
            }
        }
        let fingerprint = xxh3_64(format!("{address} {} {instructions}", serde_json::to_string(&settings)?).as_bytes());
        let options =
            net::Options { authority: ca_file, timeout, retry: Retry { times: RETRIES, notify: Arc::new(notify) } };
        let client = Arc::new(Client::new(address, key.clone().map_or(Auth::None, Auth::Bearer), &options)?);
        Ok(Endpoint { client, key, kind, instructions, settings: Mutex::new(settings), notify, fingerprint })
    }

    fn settings(&self) -> MutexGuard<'_, Map<String, Value>> {
        self.settings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn body(&self, item: &OutgoingItem) -> Value {
        let mut body = Value::Object(self.settings().clone());
        body["messages"] = prompt::messages(&self.instructions, &item.line);
        body
    }

    /// Asks again without each optional field that the endpoint refuses by name.
    fn complete(&self, item: &OutgoingItem, stop: &AtomicBool) -> Result<Value> {
        loop {
            let body = self.body(item);
            let error = match self.post(Request::json("POST", PATH, &body), stop) {
                Err(error) if matches!(net::status_of(&error), Some(400 | 403 | 422)) => error,
                done => return done,
            };
            let complaint = error.to_string();
            let refused = OPTIONAL.into_iter().find(|field| body.get(field).is_some() && complaint.contains(field));
            let Some(field) = refused else { return Err(error) };
            let mut settings = self.settings();
            if settings.contains_key(field) {
                leave_out(&mut settings, field);
                (self.notify)(&format!("The endpoint refuses {field}, so the run goes on without it."));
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
        for place in ["/choices/0/message/content", "/choices/0/message/refusal"] {
            if let Some(Value::String(text)) = completion.pointer_mut(place) {
                *text = key.hide_in(text);
            }
        }
    }
}

/// Removes a field from the requests. `top_logprobs` goes with `logprobs`, since endpoints refuse it alone.
fn leave_out(settings: &mut Map<String, Value>, field: &str) {
    settings.retain(|name, _| name != field);
    if field == "logprobs" {
        settings.retain(|name, _| name != "top_logprobs");
    }
}

/// A call that left its one item without an answer.
fn unanswered(silence: String, is_outage: bool) -> Call {
    Call { answers: vec![None], silence, is_outage, tokens: Tokens::default() }
}

impl TriagerClient for Endpoint {
    fn name(&self) -> &'static str {
        "the endpoint"
    }

    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    fn request_for(&self, item: &OutgoingItem) -> String {
        format!("{}\n", self.body(item))
    }

    /// A batch is one item.
    fn ask(&self, items: &[&OutgoingItem], stop: &AtomicBool) -> Result<Call> {
        let mut reply = match self.complete(items[0], stop) {
            Ok(reply) => reply,
            Err(error) => {
                return match net::status_of(&error) {
                    Some(401) if self.key.is_none() => bail!("{error:#}; name the key's variable with --key-env VAR"),
                    Some(401 | 402) => Err(error),
                    Some(404 | 405) => bail!("{error:#}; check --llm, and the URL, which usually ends in /v1"),
                    // A refusal may be of this item alone, such as one that is too long for the model.
                    status => Ok(unanswered(format!("{error:#}"), matches!(status, None | Some(403)))),
                };
            }
        };
        self.hide_key(&mut reply);
        let tokens = completion::tokens(&reply);
        Ok(match completion::outcome(&reply, self.kind) {
            Some(outcome) => Call { answers: vec![Some(outcome)], silence: String::new(), is_outage: false, tokens },
            None => {
                unanswered(format!("it sent {}, not a chat completion", self.client.quote(&reply.to_string())), true)
            }
        })
    }
}
