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

pub(crate) use address::{Address, escaped};
pub(crate) use auth::{Auth, SignIn};
pub(crate) use http::{Client, Request};
pub(crate) use http::{refusal, status_of};
pub(crate) use reply::Reply;
pub(crate) use retry::Retry;
pub(crate) use retry::transient;
pub(crate) use secret::Secret;
pub(crate) use tls::{Stream, connect};

#[derive(Clone)]
pub(crate) struct Options {
    /// A PEM file of the authorities to trust, in place of the public ones.
    pub(crate) authority: Option<PathBuf>,
    /// For one request, with all of its answer.
    pub timeout: Duration,
    pub(crate) retry: Retry,
}

impl Default for Options {
    fn default() -> Options {
        Options { authority: None, timeout: Duration::from_secs(60), retry: Retry::default() }
    }
}
