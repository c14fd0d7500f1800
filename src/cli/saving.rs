//! What `--save` does for a policy before the queue is read.

use std::path::Path;

use cutline_engine::dataset::{Output, OutputKind, ReplacedPolicy, Request};
use eyre::{Result, WrapErr};

use super::console;

/// Guards the file, and adds to the request the exceptions that it keeps from the policy which is there. They are
/// added now, so that the figures describe the policy that is saved.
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
