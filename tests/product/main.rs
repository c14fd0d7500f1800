//! Runs the built `cutline` as a user would. One binary, so that it links once.

mod backlog;
mod compare;
mod conditions;
mod consoles;
mod deciding;
mod doubts;
mod exceptions;
mod files;
mod hindsight;
mod incidents;
mod manual;
mod messages;
mod models;
mod next_policy;
mod outputs;
mod precedent;
mod pty;
mod report;
mod review;
mod sql;
mod support;
mod terminal;
mod unreadable;
mod verdict;
