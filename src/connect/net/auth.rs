//! How a request proves who sends it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use eyre::{Result, WrapErr, eyre};
use serde_json::Value;

use super::{Secret, escaped};

/// How many characters of a server's words go into a message.
const MOST_QUOTED: usize = 300;

/// The credentials that go with every request to one server.
pub(crate) enum Auth {
    None,
    Bearer(Secret),
    /// Elastic's API key, which is already in Base64.
    ApiKey(Secret),
    /// A key of Azure OpenAI, which has a header of its own.
    AzureKey(Secret),
    Basic {
        user: String,
        password: Secret,
    },
    SignIn(Box<SignIn>),
}

impl Auth {
    /// The name of the header that carries the credentials.
    pub(super) fn header_name(&self) -> &'static str {
        if matches!(self, Auth::AzureKey(_)) { "api-key" } else { "authorization" }
    }

    /// The value of that header.
    pub(super) fn header(&self) -> Result<Option<String>> {
        Ok(match self {
            Auth::None => None,
            Auth::Bearer(token) => Some(format!("Bearer {}", token.reveal().trim())),
            Auth::ApiKey(key) => Some(format!("ApiKey {}", key.reveal().trim())),
            Auth::AzureKey(key) => Some(key.reveal().trim().to_owned()),
            Auth::Basic { user, password } => Some(format!("Basic {}", basic(user, password))),
            Auth::SignIn(sign_in) => Some(format!("Bearer {}", sign_in.token()?.reveal())),
        })
    }

    /// Forgets the token after a refusal, and returns whether another try would bring a new token.
    pub(super) fn renew(&self) -> bool {
        matches!(self, Auth::SignIn(sign_in) if sign_in.held().take().is_some())
    }

    /// What to do about a refusal.
    pub(crate) fn remedy(&self) -> String {
        match self {
            Auth::None => "it wants credentials, and none were named".to_owned(),
            Auth::Bearer(secret) | Auth::ApiKey(secret) | Auth::AzureKey(secret) => {
                format!("the token in {} may be wrong or expired, or lack a permission", secret.origin())
            }
            Auth::Basic { user, password } => {
                format!("check the password in {}, and what {user} is allowed to do", password.origin())
            }
            Auth::SignIn(sign_in) => format!("check what the application {} is allowed to do", sign_in.client_id),
        }
    }

    /// A server's words, fit for a message: on one line, short, and with no secret.
    pub(crate) fn quote(&self, text: &str) -> String {
        let words = self.hide_in(text).split_whitespace().collect::<Vec<_>>().join(" ");
        words.chars().take(MOST_QUOTED).collect::<String>().trim_end_matches('.').to_owned()
    }

    fn hide_in(&self, text: &str) -> String {
        match self {
            Auth::None => text.to_owned(),
            Auth::Bearer(secret) | Auth::ApiKey(secret) | Auth::AzureKey(secret) => secret.hide_in(text),
            Auth::Basic { user, password } => {
                let encoded = Secret::new(&basic(user, password), "");
                password.hide_in(&encoded.hide_in(text))
            }
            Auth::SignIn(sign_in) => {
                let text = sign_in.secret.hide_in(text);
                match &*sign_in.held() {
                    Some((token, _)) => token.hide_in(&text),
                    None => text,
                }
            }
        }
    }
}

fn basic(user: &str, password: &Secret) -> String {
    BASE64_STANDARD.encode(format!("{user}:{}", password.reveal()))
}

/// The server that trades client credentials for a token.
pub(crate) trait TokenEndpoint: Send + Sync {
    /// Posts a form, and returns the JSON answer. `secret` is in the form, and must be kept out of any error.
    fn post_form(&self, form: String, secret: Secret) -> Result<Value>;
}

/// OAuth 2 client credentials, which are traded for a token whenever the last token has run out.
pub(crate) struct SignIn {
    endpoint: Box<dyn TokenEndpoint>,
    client_id: String,
    secret: Secret,
    scope: String,
    /// The current token, and the moment at which to get another.
    token: Mutex<Option<(Secret, Instant)>>,
}

impl SignIn {
    pub(crate) fn new(endpoint: Box<dyn TokenEndpoint>, client_id: String, secret: Secret, scope: String) -> SignIn {
        SignIn { endpoint, client_id, secret, scope, token: Mutex::default() }
    }

    fn held(&self) -> MutexGuard<'_, Option<(Secret, Instant)>> {
        self.token.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The current token, or a new token once nine tenths of the last one's lifetime have passed.
    pub(crate) fn token(&self) -> Result<Secret> {
        let mut held = self.held();
        if let Some((token, _)) = held.as_ref().filter(|(_, until)| Instant::now() < *until) {
            return Ok(token.clone());
        }
        let id = escaped(&self.client_id);
        let secret = escaped(self.secret.reveal());
        let scope = escaped(&self.scope);
        let form = format!("grant_type=client_credentials&client_id={id}&client_secret={secret}&scope={scope}");
        let answer = self.endpoint.post_form(form, self.secret.clone());
        // The error is flattened to text, so that this server's status is never taken for the console's.
        let answer = answer.map_err(|error| eyre!("{error:#}"));
        let answer = answer.wrap_err_with(|| format!("cannot sign in with the secret in {}", self.secret.origin()))?;
        let token = answer["access_token"].as_str().filter(|token| !token.trim().is_empty());
        let token = Secret::new(token.ok_or_else(|| eyre!("the sign-in gave no token"))?, self.secret.origin());
        let lifetime = Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(3600).min(86_400));
        *held = Some((token.clone(), Instant::now() + lifetime.mul_f64(0.9)));
        Ok(token)
    }
}
