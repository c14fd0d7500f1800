//! Styles named by their purpose. The terminal's own background always shows through, and real against
//! benign is orange against blue, which every common colour blindness tells apart.

use cutline_core::policy::Outcome;
use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

/// The set of colours, by the terminal's background.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Dark,
    Light,
    /// No colour.
    None,
}

impl Theme {
    /// Picks a colour of the 256-colour palette, or the modifier that stands in for it on a screen without colour.
    fn ink(self, dark: u8, light: u8, plain: Modifier) -> Style {
        match self {
            Theme::Dark => Style::new().fg(Color::Indexed(dark)),
            Theme::Light => Style::new().fg(Color::Indexed(light)),
            Theme::None => Style::new().add_modifier(plain),
        }
    }

    pub fn text(self) -> Style {
        Style::new()
    }

    pub(crate) fn strong(self) -> Style {
        Style::new().bold()
    }

    /// Labels, units and remarks.
    pub(crate) fn quiet(self) -> Style {
        self.ink(246, 242, Modifier::empty())
    }

    pub(crate) fn border(self) -> Style {
        self.ink(240, 249, Modifier::DIM)
    }

    /// Handles, keys and whatever else can be acted on.
    pub(crate) fn accent(self) -> Style {
        self.ink(183, 91, Modifier::BOLD)
    }

    /// A key that a sentence names, and what stands at its two edges.
    pub(crate) fn key(self) -> (Style, [&'static str; 2]) {
        if self.has_colour() { (self.accent().reversed(), [" ", " "]) } else { (self.strong(), ["[", "]"]) }
    }

    pub fn real(self) -> Style {
        self.ink(215, 166, Modifier::empty())
    }

    pub fn benign(self) -> Style {
        self.ink(75, 25, Modifier::empty())
    }

    /// A check that passes.
    pub(crate) fn good(self) -> Style {
        self.ink(79, 29, Modifier::empty())
    }

    /// Something unproven, or a warning.
    pub(crate) fn caution(self) -> Style {
        self.ink(221, 130, Modifier::empty())
    }

    /// A miss, a failure, or a load over the budget.
    pub(crate) fn bad(self) -> Style {
        self.ink(203, 124, Modifier::empty()).bold()
    }

    /// The background of the line under the cursor.
    pub(crate) fn selected(self) -> Style {
        match self {
            Theme::Dark => Style::new().bg(Color::Indexed(237)),
            Theme::Light => Style::new().bg(Color::Indexed(254)),
            Theme::None => Style::new().reversed(),
        }
    }

    /// What fills the empty part of a solid bar.
    pub(crate) fn track(self) -> (&'static str, Style) {
        if self.has_colour() { (" ", self.selected()) } else { ("·", Style::new()) }
    }

    /// The words that a score rests on.
    pub fn evidence(self) -> Style {
        self.caution().underlined()
    }

    /// What a search has matched.
    pub fn found(self) -> Style {
        self.caution().reversed().bold()
    }

    pub(crate) fn has_colour(self) -> bool {
        self != Theme::None
    }

    pub fn outcome(self, outcome: Outcome) -> Style {
        match outcome {
            Outcome::Missed => self.bad(),
            Outcome::Caught => self.real(),
            Outcome::Cleared => self.benign(),
            Outcome::Noise | Outcome::Excluded => self.quiet(),
            Outcome::Escalated | Outcome::Closed => self.text(),
        }
    }

    /// The style of a cell of the matrix. A count of zero misses is drawn quietly, since it is no alarm.
    pub fn counted(self, outcome: Outcome, items: u64) -> Style {
        if outcome == Outcome::Missed && items == 0 { self.quiet() } else { self.outcome(outcome) }
    }

    /// The style of a level, by how far the level stands under the top of its scale.
    pub(crate) fn severity(self, from_top: usize) -> Style {
        [self.bad(), self.caution(), self.text()].get(from_top).copied().unwrap_or(self.quiet())
    }
}
