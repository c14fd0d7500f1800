//! Requests to one server. Nothing that it answers can send them, or their credentials, to another.

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use eyre::{Report, Result, bail, eyre};
use serde_json::Value;
use ureq::{Agent, http};

use super::auth::TokenEndpoint;
use super::proxy::{self, Proxy};
use super::{Address, Auth, Options, Reply, Retry, Secret, rate_limit, tls, transient, wait};

/// The limit on one answer, after it is decompressed.
const MOST_BYTES: u64 = 64 << 20;
const MOST_REDIRECTS: usize = 5;

/// An HTTP client for one server. Threads may share it.
pub(crate) struct Client {
    agent: Agent,
    address: Address,
    auth: Auth,
    headers: &'static [(&'static str, &'static str)],
    proxy: Option<Proxy>,
    retry: Retry,
    /// How many requests have got through, on any thread.
    successes: AtomicU64,
    timeout: Duration,
}

/// A request that can be sent, and sent again.
pub(crate) struct Request {
    method: &'static str,
    target: Target,
    /// The body's content type, and its text.
    body: Option<(&'static str, String)>,
    /// A secret that the body holds, to be kept out of messages.
    secret: Option<Secret>,
}

enum Target {
    /// A path under the client's address, starting with a slash.
    Path(String),
    /// A link as the server gave it.
    Link(String),
}

impl Request {
    pub(crate) fn get(path: impl Into<String>) -> Request {
        Request { method: "GET", target: Target::Path(path.into()), body: None, secret: None }
    }

    /// A GET of a next page.
    pub(crate) fn link(link: impl Into<String>) -> Request {
        Request { target: Target::Link(link.into()), ..Request::get("") }
    }

    pub(crate) fn json(method: &'static str, path: impl Into<String>, body: &Value) -> Request {
        Request { method, body: Some(("application/json", body.to_string())), ..Request::get(path) }
    }

    fn form(form: String, secret: Secret) -> Request {
        let body = Some(("application/x-www-form-urlencoded", form));
        Request { method: "POST", body, secret: Some(secret), ..Request::get("") }
    }
}

/// An answer that waiting would not change.
#[derive(Debug)]
struct Refusal {
    status: u16,
    message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}

/// The status of an answer that waiting would not change, such as 400, 401, 404 or 409.
pub(crate) fn status_of(error: &Report) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.status)
}

/// Another protocol's refusal takes the status that HTTP would give it.
pub(crate) fn refusal(status: u16, message: String) -> Report {
    Report::new(Refusal { status, message })
}

impl Client {
    pub(crate) fn new(address: Address, auth: Auth, options: &Options) -> Result<Client> {
        let proxy = Proxy::for_address(&address)?;
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(proxy.as_ref().map(|proxy| proxy.server.clone()))
            .tls_config(tls::for_http(&address, options)?)
            .timeout_global(Some(options.timeout))
            .user_agent(concat!("cutline/", env!("CARGO_PKG_VERSION")))
            .accept("application/json");
        let agent = config.build().new_agent();
        let retry = options.retry.clone();
        let successes = AtomicU64::new(0);
        Ok(Client { agent, address, auth, headers: &[], proxy, retry, successes, timeout: options.timeout })
    }

    /// Adds headers that go with every request.
    pub(crate) fn with_headers(self, headers: &'static [(&'static str, &'static str)]) -> Client {
        Client { headers, ..self }
    }

    /// Sends with retries, for a request that does no harm when it arrives twice. Any status but 2xx is an error.
    pub(crate) fn send(&self, request: &Request) -> Result<Reply> {
        self.retry.run_among(&self.successes, || self.send_once(request))
    }

    /// Sends without retries, for a write, which may have taken effect though its answer was lost. A failure may be
    /// [`transient`].
    pub(crate) fn send_once(&self, request: &Request) -> Result<Reply> {
        let mut url = match &request.target {
            Target::Path(path) => self.address.join(path),
            Target::Link(link) => self.follow(request, link)?,
        };
        let mut is_renewed = false;
        for _ in 0..=MOST_REDIRECTS {
            let reply = self.exchange(request, &url)?;
            let keeps_method = matches!(reply.status, 307 | 308) || request.method == "GET";
            match (reply.status, reply.header("location")) {
                (200..=299, _) => return Ok(reply),
                (300..=399, Some(link)) => {
                    url = self.follow(request, link)?;
                    if !keeps_method {
                        return Err(self.failure(request, &reply));
                    }
                }
                (401, _) if !is_renewed && self.auth.renew() => is_renewed = true,
                _ => return Err(self.failure(request, &reply)),
            }
        }
        bail!("{} redirects in a circle", self.address)
    }

    /// See [`Auth::quote`].
    pub(crate) fn quote(&self, text: &str) -> String {
        self.auth.quote(text)
    }

    /// See [`Auth::remedy`].
    pub(crate) fn remedy(&self) -> String {
        self.auth.remedy()
    }

    /// The URL of a link that the server gave. The error for a link that leads elsewhere quotes no secret.
    fn follow(&self, request: &Request, link: &str) -> Result<String> {
        self.address.follow(link).map_err(|error| eyre!(self.hide(request, &error.to_string())))
    }

    /// [`Client::quote`], which also hides the secret in the request's body.
    fn hide(&self, request: &Request, text: &str) -> String {
        match &request.secret {
            Some(secret) => self.quote(&secret.hide_in(text)),
            None => self.quote(text),
        }
    }

    /// One request to `url` and its answer, whatever the status.
    fn exchange(&self, request: &Request, url: &str) -> Result<Reply> {
        let asked = self.hide(request, &format!("{} {}", request.method, url.split('?').next().unwrap_or(url)));
        let mut head = http::Request::builder().method(request.method).uri(url.replace(' ', "%20"));
        if let Some(authorization) = self.auth.header()? {
            head = head.header(self.auth.header_name(), authorization.as_str());
        }
        if let Some((content_type, _)) = &request.body {
            head = head.header("content-type", *content_type);
        }
        for (name, value) in self.headers {
            head = head.header(*name, *value);
        }
        self.transfer(head, request, &asked).map_err(|error| self.transfer_failure(request, &asked, error))
    }

    /// Sends a request, and reads its whole answer. `asked` names the request in messages.
    fn transfer(&self, head: http::request::Builder, request: &Request, asked: &str) -> Result<Reply, ureq::Error> {
        let response = match &request.body {
            Some((_, body)) => self.agent.run(head.body(body.as_str())?)?,
            None => self.agent.run(head.body(())?)?,
        };
        let (parts, body) = response.into_parts();
        let body = body.into_with_config().limit(MOST_BYTES).read_to_vec()?;
        Ok(Reply { status: parts.status.as_u16(), headers: parts.headers, body, asked: asked.to_owned() })
    }

    /// The error for a request that got no whole answer. It is transient where waiting may help.
    fn transfer_failure(&self, request: &Request, asked: &str, error: ureq::Error) -> Report {
        let proxy = self.proxy.as_ref();
        if let (ureq::Error::ConnectProxyFailed(account), Some(proxy)) = (&error, proxy) {
            return proxy.refusal(&self.address, proxy::status_in(account));
        }
        match error {
            ureq::Error::Io(error) => tls::failure(&self.address, proxy, &error),
            ureq::Error::Rustls(error) => tls::failure(&self.address, proxy, &std::io::Error::other(error)),
            ureq::Error::Timeout(_) => transient(format!("{asked} got no whole answer in {:?}", self.timeout), None),
            ureq::Error::BodyExceedsLimit(_) => {
                eyre!("{asked} answered with more than the limit of {} MiB; ask for less at once", MOST_BYTES >> 20)
            }
            ureq::Error::ConnectionFailed | ureq::Error::Protocol(_) | ureq::Error::Decompress(..) => {
                transient(format!("{asked} failed: {}", self.hide(request, &error.to_string())), None)
            }
            _ => eyre!("{asked} failed: {}", self.hide(request, &error.to_string())),
        }
    }

    /// The error for an answer whose status is no success.
    fn failure(&self, request: &Request, reply: &Reply) -> Report {
        let status = reply.status;
        let complaint = self.hide(request, &reply.complaint());
        let said = if complaint.is_empty() { String::new() } else { format!(" ({complaint})") };
        let message = format!("{} answered {status}{said}", reply.asked);
        // GitHub gives some of its limits as 403, and asks for a minute where it names no time.
        let unnamed_wait = complaint.contains("secondary rate limit").then_some(Duration::from_secs(60));
        let wait = wait::in_headers(reply).or(unnamed_wait);
        match (status, wait) {
            // OpenAI gives an account that is out of credit the status of a rate limit.
            (429, _) if reply.text().contains("\"insufficient_quota\"") => refusal(402, message),
            (429, _) | (403, Some(_)) => rate_limit(message, wait.or_else(|| wait::in_words(&reply.text()))),
            (408 | 500 | 502..=599, _) => transient(message, wait),
            (401 | 403, _) if request.secret.is_none() => refusal(status, format!("{message}; {}", self.auth.remedy())),
            _ => refusal(status, message),
        }
    }
}

impl TokenEndpoint for Client {
    fn post_form(&self, form: String, secret: Secret) -> Result<Value> {
        self.send(&Request::form(form, secret))?.json()
    }
}
