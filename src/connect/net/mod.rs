//! The one way to another machine: addresses, secrets, certificates, time-outs, size limits and retries.

mod address;
mod auth;
mod http;
mod reply;
mod retry;
mod secret;
mod tls;

use std::path::PathBuf;
use std::time::Duration;

pub use address::{Address, escaped};
pub use auth::{Auth, SignIn};
pub use http::{Client, Request, refusal, status_of};
pub use reply::Reply;
pub use retry::{Retry, transient};
pub use secret::Secret;
pub use tls::{Stream, connect};

#[derive(Clone)]
pub struct Options {
    /// A PEM file of the authorities to trust, in place of the public ones.
    pub authority: Option<PathBuf>,
    /// For one request, with all of its answer.
    pub timeout: Duration,
    pub retry: Retry,
}

impl Default for Options {
    fn default() -> Options {
        Options { authority: None, timeout: Duration::from_secs(60), retry: Retry::default() }
    }
}
