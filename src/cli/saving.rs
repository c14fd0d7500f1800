//! What `--save` does for a policy: the file is guarded before the queue is read, and written afterwards.

use std::path::Path;

use cutline_engine::dataset::{Evaluation, Output, OutputKind, PolicyFile, ReplacedPolicy, Request};
use cutline_engine::explain::live;
use eyre::{Result, WrapErr};
use jiff::Timestamp;

use super::console;

/// Guards the file, and adds to the request the exceptions that are kept from the policy in that file. The exceptions
/// are added before the queue is read, so that the figures describe the policy that is saved.
pub fn policy_output(path: Option<&Path>, request: &mut Request) -> Result<Option<Output>> {
    let Some(path) = path else { return Ok(None) };
    let output = Output::guard(path, OutputKind::Policy, request).wrap_err("--save")?;
    let replaced = ReplacedPolicy::at(&output, &request.exceptions)?;
    if replaced.keeps_any() {
        request.exceptions = replaced.joined_with(&request.exceptions);
    }
    for sentence in replaced.in_words(path) {
        console::say(&sentence);
    }
    Ok(Some(output))
}

/// What the saved policy's sample will cost and buy.
pub fn price(evaluation: &Evaluation) -> String {
    format!("{}\n{}", live::price(&evaluation.price()), live::LIMITS)
}

/// Writes the evaluation's policy, with a record of the data that the policy was chosen on.
pub fn write_policy(evaluation: &Evaluation, output: &Output) -> Result<()> {
    let now = evaluation.request.now.unwrap_or_else(Timestamp::now);
    let mut file = PolicyFile::signed(evaluation, output.path(), now)?;
    let sentences = file.take_over_from(output, &evaluation.request)?;
    file.write(output)?;
    for sentence in sentences {
        console::say(&sentence);
    }
    Ok(())
}
