//! Everything that a key or a click can ask for.

use super::list::Sort;
use super::panels::SliceSort;
use crate::policy::{Bar, Floor, Outcome, Setting};
use crate::store::Judgement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Queue,
    TradeOff,
    Slices,
    Audit,
    Trust,
    Model,
}

impl View {
    pub const ALL: [View; 6] = [View::Queue, View::TradeOff, View::Slices, View::Audit, View::Trust, View::Model];

    pub fn name(self) -> &'static str {
        match self {
            View::Queue => "Queue",
            View::TradeOff => "Trade-off",
            View::Slices => "Slices",
            View::Audit => "Audit",
            View::Trust => "Trust",
            View::Model => "Model",
        }
    }
}

/// Left or right along a slider, or back and on through a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Down,
    Up,
}

impl Way {
    pub fn sign(self) -> isize {
        if self == Way::Up { 1 } else { -1 }
    }

    /// The neighbour of `current` in a ring. One that is not in it leads to an end.
    pub fn cycle<T: Clone + PartialEq>(self, ring: &[T], current: &T) -> Option<T> {
        let next = match ring.iter().position(|other| other == current) {
            Some(index) => (index as isize + self.sign()).rem_euclid(ring.len() as isize) as usize,
            None if self == Way::Up => 0,
            None => ring.len().checked_sub(1)?,
        };
        ring.get(next).cloned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Line(isize),
    Page(isize),
    /// Moves the window and the cursor together.
    Wheel(isize),
    First,
    Last,
    To(usize),
}

/// What a typed line is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Bar,
    Floor,
    Target,
    Minutes,
    Budget,
    Search,
    Filter,
    Note,
    SavePolicy,
    SaveReport,
    SaveModel,
    SaveMapping,
    Export,
    AuditSearch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Nothing,
    Quit,
    Suspend,
    Back,
    Help,
    Warnings,
    Tour,
    ToggleMouse,
    Mapping,
    Show(View),
    NextView(Way),

    Bar(Way),
    BarFine(Way),
    Floor(Way),
    FloorEnd(Way),
    SetBar(Bar),
    SetFloor(Floor),
    Set(Setting),
    BestBar,
    Pin,
    Ask(Question),
    SwitchPresent,

    Move(Motion),
    /// Moves to an entry, or opens it when the cursor is there already.
    Click(usize),
    Open,
    Detail,
    OpenCell(Outcome),
    NextCell(Way),
    ListChanged,
    NextSort,
    ReverseSort,
    SortBy(Sort),
    SortSlices(SliceSort),
    ChooseField,
    CopyId,

    Review(Judgement),
    Undo,
    Select,
    SelectAll,
    UnreviewedOnly,
    Apply,
    Reopen,
    NextAuditList,

    Adjust(Way),
    SetKnob(usize, f64),
    NextTier(usize),
    ResetModel,

    Confirm,
    /// On the mapping screen: a row, and one of its choices.
    Choose(usize, usize),
}
