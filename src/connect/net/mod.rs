//! The one way to another machine: addresses, secrets, certificates, proxies, time-outs, size limits and retries.
//!
//! A [`Client`] is tied to one [`Address`], and follows no redirect or link that leads elsewhere, so its [`Auth`]
//! reaches nobody else. Plain text is allowed on loopback only. A failure is either [`transient`], which [`Retry`] tries
//! again, or final, and a final [`refusal`] keeps its status for [`status_of`]. A server's words pass through
//! [`Auth::quote`] before they reach a message, because servers repeat the secrets that they were sent.
//!
//! Start at `Client::send_once` in `http.rs`. IMAP gets only a socket from here, through [`connect`].

mod address;
mod auth;
mod http;
mod options;
mod proxy;
mod reply;
mod retry;
mod secret;
mod tls;
pub(crate) mod wait;

pub(crate) use address::{Address, escaped};
pub(crate) use auth::{Auth, SignIn};
pub(crate) use http::{Client, Request, refusal, status_of};
pub(crate) use options::Options;
pub(crate) use reply::Reply;
pub(crate) use retry::{Retry, rate_limit, transient};
pub(crate) use secret::Secret;
pub(crate) use tls::{Stream, connect};
