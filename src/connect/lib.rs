//! Everything in cutline that talks to another machine or program.
//!
//! - [`consoles`] pulls a queue from an alert console or a mailbox, and pushes a store's closures back. Start at
//!   [`consoles::ConsoleSource`].
//! - [`triager`] asks the user's own command or language model for verdicts. Start at [`triager::TriagerRun`].
//! - `net` is the one client that both use. It owns addresses, secrets, certificates, time-outs and retries.
//! - `program` runs a triager or a console that is a program of the user's own.
//!
//! This crate decides nothing by itself: a push asks `cutline_engine` again about each item before it writes. All I/O
//! is blocking, and parallel work uses threads.
//!
//! The Rust interface is internal to cutline, and may change in any release.

pub mod consoles;
pub(crate) mod net;
pub mod triager;
