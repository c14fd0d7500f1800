//! Drives the dashboard without a terminal: events in, jobs run in turn, text out.

mod harness;
mod monkey;
mod screens;
mod work;
