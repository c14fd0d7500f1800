//! How a request proves who sends it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use eyre::{Result, WrapErr, eyre};
use serde_json::Value;

use super::{Address, Client, Options, Request, Secret, escaped};

const MOST_QUOTED: usize = 300;

pub(crate) enum Auth {
    None,
    Bearer(Secret),
    /// Elastic's, already in Base64.
    ApiKey(Secret),
    Basic {
        user: String,
        password: Secret,
    },
    SignIn(Box<SignIn>),
}

impl Auth {
    /// The `Authorization` header.
    pub(super) fn header(&self) -> Result<Option<String>> {
        Ok(match self {
            Auth::None => None,
            Auth::Bearer(token) => Some(format!("Bearer {}", token.reveal().trim())),
            Auth::ApiKey(key) => Some(format!("ApiKey {}", key.reveal().trim())),
            Auth::Basic { user, password } => Some(format!("Basic {}", basic(user, password))),
            Auth::SignIn(sign_in) => Some(format!("Bearer {}", sign_in.token()?.reveal())),
        })
    }

    /// After a refusal: whether another try would bring another token.
    pub(super) fn renew(&self) -> bool {
        matches!(self, Auth::SignIn(sign_in) if sign_in.held().take().is_some())
    }

    /// What to do about a refusal.
    pub(crate) fn remedy(&self) -> String {
        match self {
            Auth::None => "it wants credentials, and none were named".to_owned(),
            Auth::Bearer(secret) | Auth::ApiKey(secret) => {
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
            Auth::Bearer(secret) | Auth::ApiKey(secret) => secret.hide_in(text),
            Auth::Basic { user, password } => password.hide_in(&Secret::new(&basic(user, password), "").hide_in(text)),
            Auth::SignIn(sign_in) => {
                sign_in.held().iter().fold(sign_in.secret.hide_in(text), |text, (token, _)| token.hide_in(&text))
            }
        }
    }
}

fn basic(user: &str, password: &Secret) -> String {
    BASE64_STANDARD.encode(format!("{user}:{}", password.reveal()))
}

/// OAuth 2 client credentials, which are traded for a token whenever the last has run out.
pub(crate) struct SignIn {
    client: Client,
    client_id: String,
    secret: Secret,
    scope: String,
    /// With the moment at which to get another.
    token: Mutex<Option<(Secret, Instant)>>,
}

impl SignIn {
    /// `address` is that of the token endpoint itself.
    pub(crate) fn new(
        address: Address,
        client_id: String,
        secret: Secret,
        scope: String,
        options: &Options,
    ) -> Result<SignIn> {
        let client = Client::new(address, Auth::None, options)?;
        Ok(SignIn { client, client_id, secret, scope, token: Mutex::default() })
    }

    fn held(&self) -> MutexGuard<'_, Option<(Secret, Instant)>> {
        self.token.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn token(&self) -> Result<Secret> {
        let mut held = self.held();
        if let Some((token, _)) = held.as_ref().filter(|(_, until)| Instant::now() < *until) {
            return Ok(token.clone());
        }
        let [id, secret, scope] = [self.client_id.as_str(), self.secret.reveal(), self.scope.as_str()].map(escaped);
        let form = format!("grant_type=client_credentials&client_id={id}&client_secret={secret}&scope={scope}");
        let answer =
            self.client.send(&Request::form(form, self.secret.clone())).and_then(|reply| reply.json::<Value>());
        // Flattened, so that this server's status is never taken for the console's.
        let answer = answer.map_err(|error| eyre!("{error:#}"));
        let answer = answer.wrap_err_with(|| format!("cannot sign in with the secret in {}", self.secret.origin()))?;
        let token = answer["access_token"].as_str().filter(|token| !token.trim().is_empty());
        let token = Secret::new(token.ok_or_else(|| eyre!("the sign-in gave no token"))?, self.secret.origin());
        let lifetime = Duration::from_secs(answer["expires_in"].as_u64().unwrap_or(3600).min(86_400));
        *held = Some((token.clone(), Instant::now() + lifetime.mul_f64(0.9)));
        Ok(token)
    }
}
