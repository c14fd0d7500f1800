//! The lines of the reading pane, with the fields on them that the cursor can stop at.

use cutline_engine::dataset::context::Link;
use ratatui::text::Line;

/// A field that leads to the items which share it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stop {
    pub(crate) link: Link,
    /// What the list of those items is called, such as `host db-04`.
    pub(crate) name: String,
    pub(crate) line: usize,
    /// The columns that the field's value takes.
    pub(crate) columns: std::ops::Range<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Sheet {
    pub(crate) lines: Vec<Line<'static>>,
    /// In the order of reading.
    pub(crate) stops: Vec<Stop>,
}

impl From<Vec<Line<'static>>> for Sheet {
    fn from(lines: Vec<Line<'static>>) -> Sheet {
        Sheet { lines, stops: Vec::new() }
    }
}

impl Sheet {
    /// Makes some columns of the line that will be added next a stop.
    pub(crate) fn stop_on_next_line(&mut self, link: Link, name: String, from: usize, width: usize) {
        self.stops.push(Stop { link, name, line: self.lines.len(), columns: from..from + width });
    }

    /// Adds a line that says more about the first field.
    pub(crate) fn insert_under_first_stop(&mut self, line: Line<'static>) {
        let Some((first, others)) = self.stops.split_first_mut() else { return };
        self.lines.insert(first.line + 1, line);
        for stop in others {
            stop.line += 1;
        }
    }

    /// Adds another sheet straight under this one.
    pub(crate) fn append(&mut self, other: impl Into<Sheet>) {
        let Sheet { lines, stops } = other.into();
        let top = self.lines.len();
        self.stops.extend(stops.into_iter().map(|stop| Stop { line: top + stop.line, ..stop }));
        self.lines.extend(lines);
    }

    /// Adds another sheet after a blank line, unless either is empty.
    pub(crate) fn paragraph(&mut self, other: impl Into<Sheet>) {
        let other = other.into();
        if !self.lines.is_empty() && !other.lines.is_empty() {
            self.lines.push(Line::default());
        }
        self.append(other);
    }
}
