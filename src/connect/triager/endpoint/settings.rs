//! The fields of each request but its messages, which change as a run learns what the endpoint takes.

use serde_json::{Map, Value};

const LIMIT: &str = "max_completion_tokens";
/// The limit's name before OpenAI deprecated it. Some endpoints know no other.
const OLDER_LIMIT: &str = "max_tokens";
/// The limits on an answer, in the order in which they are tried. The first is far more than an answer takes, and ends
/// a model that rambles. The others are for a model whose thinking counts towards the limit.
const LIMITS: [u64; 3] = [1000, 4000, 16_000];
/// Fields that some models refuse, and that an answer can do without.
const OPTIONAL: [&str; 3] = ["logprobs", "temperature", "response_format"];

/// A request's fields.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) fields: Map<String, Value>,
    /// The user has chosen the limit on an answer, so it never changes.
    has_own_limit: bool,
}

impl Settings {
    /// The `usual` fields under the user's `parameters`, of which a null leaves a field out.
    pub(crate) fn new(usual: Map<String, Value>, parameters: Vec<(String, Value)>) -> Settings {
        let has_own_limit = parameters.iter().any(|(name, _)| name == LIMIT || name == OLDER_LIMIT);
        let mut settings = Settings { fields: usual, has_own_limit };
        if !has_own_limit {
            settings.fields.insert(LIMIT.to_owned(), LIMITS[0].into());
        }
        for (name, value) in parameters {
            if value.is_null() {
                settings.leave_out(&name);
            } else {
                settings.fields.insert(name, value);
            }
        }
        settings
    }

    /// `top_logprobs` goes with `logprobs`, since endpoints refuse it alone.
    fn leave_out(&mut self, field: &str) {
        self.fields.shift_remove(field);
        if field == "logprobs" {
            self.fields.shift_remove("top_logprobs");
        }
    }

    /// The field that an endpoint's complaint names, if the run can do without it.
    pub(crate) fn refused_in(&self, complaint: &str) -> Option<&'static str> {
        let complaint = complaint.to_lowercase();
        // A complaint about a raised limit is about its size, and not about its name.
        let limit = (self.limit() == Some(LIMITS[0])).then_some(LIMIT);
        OPTIONAL.into_iter().chain(limit).find(|field| self.fields.contains_key(*field) && complaint.contains(field))
    }

    /// Stops sending a field. Returns a sentence for the user, unless another thread has given the field up already.
    pub(crate) fn give_up(&mut self, field: &str) -> Option<String> {
        let value = self.fields.get(field)?.clone();
        self.leave_out(field);
        if field == LIMIT {
            self.fields.insert(OLDER_LIMIT.to_owned(), value);
            return Some(format!("The endpoint refuses {LIMIT}, so the run goes on with {OLDER_LIMIT}."));
        }
        Some(format!("The endpoint refuses {field}, so the run goes on without it."))
    }

    /// The limit on an answer, unless it is the user's.
    pub(crate) fn limit(&self) -> Option<u64> {
        let limit = self.fields.get(LIMIT).or(self.fields.get(OLDER_LIMIT));
        limit.and_then(Value::as_u64).filter(|_| !self.has_own_limit)
    }

    /// The limit to try when an answer has run out of this one.
    pub(crate) fn next_limit(&self) -> Option<u64> {
        let limit = self.limit()?;
        LIMITS.into_iter().find(|next| *next > limit)
    }

    /// Raises the limit to `limit`, and returns whether that is a change.
    pub(crate) fn allow(&mut self, limit: u64) -> bool {
        let is_raised = self.limit().is_some_and(|own| own < limit);
        if is_raised {
            let name = if self.fields.contains_key(OLDER_LIMIT) { OLDER_LIMIT } else { LIMIT };
            self.fields.insert(name.to_owned(), limit.into());
        }
        is_raised
    }
}
