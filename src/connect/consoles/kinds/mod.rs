//! The kinds of console. A new kind is a file that implements `Console`, and a line here.

mod command;
mod defender;
mod elastic;
mod github;
mod imap;
mod jira;
mod kind;
mod odata;
mod opensearch;
mod search_answer;
mod sentinel;
pub(super) mod taken;
mod trail;

use self::kind::Kind;

pub(crate) const KINDS: [Kind; 11] = [
    opensearch::KIND,
    imap::KIND,
    github::alerts::CODE_SCANNING,
    github::alerts::DEPENDABOT,
    github::issues::GITHUB_ISSUES,
    github::issues::GITEA,
    jira::KIND,
    elastic::KIND,
    sentinel::KIND,
    defender::KIND,
    command::KIND,
];
