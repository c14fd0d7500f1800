//! The parts that views and the frame are drawn from.
//!
//! Most widgets are a `draw` function that takes the `Screen`, the `DrawContext` and an area. A widget whose size
//! varies also has a `height`, which the layout asks for first. Only the reading pane keeps state.
//!
//! - `controls` arranges the sliders (`bar`, `floor`), the `matrix`, and the lines under it (`outcome`, `verdict`).
//! - `table` draws the list, from `columns`, `cells` and `expansion`.
//! - `pane` shows the item under the cursor, from the lines that `reading` makes.
//! - `progress` and `plan` say how far the served items have been read.
//! - `header`, `notice`, `selection`, `learning` and `footer` are the lines around every view.
//!
//! Widgets are drawn for each step of a drag, so they look counts up in the index and never pass over the queue.

pub(crate) mod bar;
pub(crate) mod cells;
pub(crate) mod columns;
mod comparison;
pub(crate) mod controls;
mod curve;
pub(crate) mod daily_load;
pub(crate) mod expansion;
mod floor;
pub(crate) mod footer;
pub(crate) mod header;
pub(crate) mod learning;
mod matrix;
pub(crate) mod notice;
mod outcome;
pub(crate) mod own_bar;
pub(crate) mod pane;
pub(crate) mod plan;
pub(crate) mod progress;
mod reading;
pub(crate) mod reliability;
mod rewrap;
pub(crate) mod selection;
pub(crate) mod table;
pub(crate) mod verdict;
