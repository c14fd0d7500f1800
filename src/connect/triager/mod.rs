//! Gets answers about a queue's items from the user's own triager.
//!
//! First a [`Disclosure`] settles what may leave: never the truth, and by default no secret and nothing that was filled
//! in after triage. [`Outgoing`] narrows every item by it. Then a [`TriagerRun`] hands batches to a [`TriagerClient`], which is
//! a [`TriagerCommand`] or an [`Endpoint`], and keeps each good answer in the store so that none is paid for twice.
//! [`AnswerKind`] checks an answer and adds it to its item. An item without a usable answer escalates.

mod answer;
mod call;
mod command;
mod disclosed;
mod disclosure;
mod endpoint;
mod outgoing;
mod reply;
pub mod rubric;
mod run;
mod scripts;
mod secrets;

pub use answer::{AnswerKind, AskResult, CONFIDENCE_KIND};
pub use call::{Tokens, TriagerClient};
pub use command::TriagerCommand;
pub use disclosure::Disclosure;
pub use endpoint::{Endpoint, EndpointOptions};
pub use outgoing::Outgoing;
pub use run::{RunEvent, TriagerRun};
