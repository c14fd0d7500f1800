//! Gets answers about a queue's items from the user's own triager.

mod answer;
mod command;
mod disclosure;
mod outgoing;
mod reply;
pub mod rubric;
mod run;

pub use answer::{AnswerKind, Outcome};
pub use command::TriagerCommand;
pub use disclosure::Disclosure;
pub use outgoing::Outgoing;
pub use run::{RunEvent, TriagerRun};
