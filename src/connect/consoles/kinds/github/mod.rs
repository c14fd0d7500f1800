//! What a GitHub repository has to triage: code scanning alerts, Dependabot alerts and issues.

pub(super) mod alerts;
pub(super) mod issues;
mod repository;
