//! Drives the dashboard without a terminal: events in, jobs run in turn, text out.

mod compare;
mod doubts;
mod exceptions;
mod harness;
mod learning;
mod live;
mod monkey;
mod reading;
mod screens;
mod serving;
mod shift;
mod tour;
mod tuning;
mod verdict;
mod work;
