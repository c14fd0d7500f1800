//! The sign-off report: one HTML file that needs no script, no network and no other file.
//!
//! It prints as two pages. The first has the verdict, the worst of what the rule does and the signature, and the second
//! has the grounds. Every list on them has a limit, so that they fit. All else is in an appendix that does not print.
//!
//! [`page()`] gathers one JSON context, with a key for each section, and renders `templates/page.html` with it. The
//! templates lay out what they are given and compute no figure. `chart.rs` has the geometry that all plots share.
//! [`reading`] and [`status`] are the two other reports, which share its head, its style sheet and its parts.

mod chart;
mod distribution;
mod environment;
mod fields;
mod learned;
mod missed;
mod page;
mod plots;
pub mod reading;
mod sections;
mod slices;
pub mod status;
mod tiles;
mod trade_off;

pub use self::page::page;
