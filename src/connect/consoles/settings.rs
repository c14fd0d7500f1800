//! The keys of a source file. No message quotes a value, since a secret may have been put there by mistake.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eyre::{Result, bail, ensure, eyre};
use jiff::SignedDuration;
use toml::{Table, Value};

use crate::net::{Address, Auth, Client, Options, Retry, Secret, SignIn, escaped};

const COMMON_KEYS: [&str; 4] = ["kind", "timeout", "retries", "pause"];
/// The keys of every kind that cutline calls over the network itself.
pub(crate) const NETWORK_KEYS: [&str; 3] = ["url", "ca_file", "page_size"];
/// The keys of the kinds that sign in through Microsoft.
pub(crate) const SIGN_IN_KEYS: [&str; 5] = ["tenant", "client_id", "client_secret_env", "login_url", "token_env"];
const MICROSOFT_LOGIN: &str = "https://login.microsoftonline.com";

/// A parsed source file, from which each kind of console takes its own keys.
pub(crate) struct Settings {
    table: Table,
    /// The folder of the source file.
    pub(crate) folder: PathBuf,
    pub options: Options,
}

impl Settings {
    /// Paths are relative to `folder`.
    pub(crate) fn parse(text: &str, folder: &Path, retry: Retry) -> Result<Settings> {
        let table = text.parse().map_err(|error: toml::de::Error| {
            let line = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default().split('\n').count();
            eyre!("line {line}: {}; a source is TOML, with lines such as kind = \"github\"", error.message().trim())
        })?;
        let mut settings = Settings { table, folder: Path::new(".").join(folder), options: Options::default() };
        settings.options = Options {
            authority: settings.text("ca_file")?.map(|path| folder.join(path)),
            timeout: settings.span("timeout")?.unwrap_or(settings.options.timeout),
            retry: Retry { times: settings.number("retries", 0, 100)?.unwrap_or(retry.times), ..retry },
        };
        ensure!(!settings.options.timeout.is_zero(), "timeout must be more than nothing, such as \"60s\"");
        Ok(settings)
    }

    /// Refuses any key but the kind's `own` and the common keys. A misspelt key would otherwise silently do nothing.
    pub(crate) fn refuse_all_but(&self, own: &[&[&str]]) -> Result<()> {
        let known = [own.concat(), COMMON_KEYS.to_vec()].concat();
        match self.table.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) if known.contains(&format!("{key}_env").as_str()) => {
                bail!(
                    "a secret does not belong in this file; put {key} in an environment variable, and name that in {key}_env"
                )
            }
            Some(key) => bail!("this kind has no key '{key}'; it takes {}", known.join(", ")),
            None => Ok(()),
        }
    }

    pub(crate) fn text(&self, key: &str) -> Result<Option<String>> {
        match self.table.get(key) {
            Some(Value::String(text)) if !text.trim().is_empty() && !text.contains(char::is_control) => {
                Ok(Some(text.trim().to_owned()))
            }
            Some(_) => bail!("{key} must be one line of text in quotes"),
            None => Ok(None),
        }
    }

    /// The text of a key that must be there. `example` goes into the message when the key is missing.
    pub(crate) fn needed(&self, key: &str, example: &str) -> Result<String> {
        self.text(key)?.ok_or_else(|| eyre!("{key} is missing; add a line such as {key} = \"{example}\""))
    }

    /// A list of texts that must be there, and must not be empty. `example` goes into the message when it is not.
    pub(crate) fn words(&self, key: &str, example: &str) -> Result<Vec<String>> {
        let list = self.table.get(key).and_then(Value::as_array).filter(|list| !list.is_empty());
        let words = list.and_then(|list| list.iter().map(|word| word.as_str().map(String::from)).collect());
        words.ok_or_else(|| eyre!("{key} must be a list of texts in quotes, such as {key} = {example}"))
    }

    fn number(&self, key: &str, least: u32, most: u32) -> Result<Option<u32>> {
        let Some(value) = self.table.get(key) else { return Ok(None) };
        match value.as_integer().and_then(|number| u32::try_from(number).ok()) {
            Some(number) if (least..=most).contains(&number) => Ok(Some(number)),
            _ => bail!("{key} must be a whole number from {least} to {most}"),
        }
    }

    pub(crate) fn page_size(&self, usual: u32, most: u32) -> Result<u32> {
        Ok(self.number("page_size", 1, most)?.unwrap_or(usual))
    }

    pub(crate) fn span(&self, key: &str) -> Result<Option<Duration>> {
        let Some(value) = self.table.get(key) else { return Ok(None) };
        match span_of(value) {
            Some(span) if span.as_secs() <= 3600 => Ok(Some(span)),
            _ => bail!("{key} must be a span of up to an hour, such as \"30s\" or \"500ms\""),
        }
    }

    /// The `url` key. `usual` is the default for a service that most people reach at one address.
    pub(crate) fn address(&self, protocol: &str, usual: Option<&str>) -> Result<Address> {
        let url = match usual {
            Some(usual) => self.text("url")?.unwrap_or(usual.to_owned()),
            None => self.needed("url", &format!("{protocol}s://HOST:PORT"))?,
        };
        Address::parse(&url, protocol)
    }

    /// The credentials, by whichever one secret the file names. `scope` is what client credentials ask a token for.
    pub(crate) fn auth(&self, scope: &str) -> Result<Auth> {
        const SECRETS: [&str; 4] = ["token_env", "api_key_env", "password_env", "client_secret_env"];
        let named: Vec<&str> = SECRETS.into_iter().filter(|key| self.table.contains_key(*key)).collect();
        ensure!(named.len() < 2, "{} are two ways to sign in; keep one", named.join(" and "));
        let Some(key) = named.first() else {
            ensure!(!self.table.contains_key("user"), "user needs a password; name its variable in password_env");
            ensure!(
                !self.table.contains_key("client_id"),
                "client_id needs a secret; name its variable in client_secret_env"
            );
            return Ok(Auth::None);
        };
        let secret = Secret::from_env(&self.needed(key, "VARIABLE")?, key)?;
        Ok(match *key {
            "token_env" => Auth::Bearer(secret),
            "api_key_env" => Auth::ApiKey(secret),
            "password_env" => Auth::Basic { user: self.needed("user", "cutline")?, password: secret },
            _ => Auth::SignIn(Box::new(self.sign_in(secret, scope)?)),
        })
    }

    /// [`Settings::auth`], for a console that takes a token in place of a user's password.
    pub(crate) fn auth_as_user(&self) -> Result<Auth> {
        Ok(match (self.auth("")?, self.text("user")?) {
            (Auth::Bearer(password), Some(user)) => Auth::Basic { user, password },
            (auth, _) => auth,
        })
    }

    /// Client credentials for the tenant's token endpoint at Microsoft, or at `login_url`.
    fn sign_in(&self, secret: Secret, scope: &str) -> Result<SignIn> {
        let login = self.text("login_url")?.unwrap_or(MICROSOFT_LOGIN.to_owned());
        let tenant = escaped(&self.needed("tenant", "TENANT-ID")?);
        let address = Address::parse(&format!("{}/{tenant}/oauth2/v2.0/token", login.trim_end_matches('/')), "http")?;
        let client_id = self.needed("client_id", "APPLICATION-ID")?;
        let endpoint = Client::new(address, Auth::None, &self.options)?;
        Ok(SignIn::new(Box::new(endpoint), client_id, secret, scope.to_owned()))
    }

    pub(crate) fn client(&self, address: &Address) -> Result<Client> {
        Client::new(address.clone(), self.auth(&format!("{address}/.default"))?, &self.options)
    }
}

/// A whole number of seconds, or a text such as `500ms`.
fn span_of(value: &Value) -> Option<Duration> {
    match value {
        Value::Integer(seconds) => u64::try_from(*seconds).ok().map(Duration::from_secs),
        _ => value.as_str()?.parse::<SignedDuration>().ok()?.try_into().ok(),
    }
}
