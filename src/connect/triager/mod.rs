//! Gets answers about a queue's items from the user's own triager.

mod answer;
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
pub use command::TriagerCommand;
pub use disclosure::Disclosure;
pub use endpoint::{Endpoint, EndpointOptions};
pub use outgoing::Outgoing;
pub use run::{RunEvent, Tokens, Triager, TriagerRun};
