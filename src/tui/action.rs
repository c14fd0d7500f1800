//! Everything that a key or a click can ask for.

use cutline_core::policy::{Bar, Floor, Outcome, Setting};
use cutline_engine::store::Judgement;

use super::cursor::{Motion, Way};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tab {
    Queue,
    TradeOff,
    Slices,
    Audit,
    Trust,
    Model,
    Compare,
    Exceptions,
}

impl Tab {
    pub(crate) const ALL: [Tab; 8] =
        [Tab::Queue, Tab::TradeOff, Tab::Slices, Tab::Audit, Tab::Trust, Tab::Model, Tab::Compare, Tab::Exceptions];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Tab::Queue => "Queue",
            Tab::TradeOff => "Trade-off",
            Tab::Slices => "Slices",
            Tab::Audit => "Audit",
            Tab::Trust => "Trust",
            Tab::Model => "Model",
            Tab::Compare => "Compare",
            Tab::Exceptions => "Exceptions",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Nothing,
    Quit,
    Suspend,
    Back,
    Help,
    Palette,
    Posture,
    Blind,
    Warnings,
    Tour,
    ToggleMouse,
    Mapping,
    Pull,
    Show(Tab),
    NextTab(Way),

    Bar(Way),
    BarFine(Way),
    Floor(Way),
    FloorEnd(Way),
    SetBar(Bar),
    SetFloor(Floor),
    Set(Setting),
    BestBar,
    Pin,
    TypeBar,
    TypeFloor,
    EditTarget,
    EditMinutes,
    EditBudget,
    SwitchPresent,
    Invert,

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
    ChooseSort,
    ChooseColumns,
    /// A click on a heading, by its place among those that the view sorts by.
    Heading(usize),
    Search,
    Filter,
    ChooseField,
    CrossField,
    CopyId,
    OpenLink,
    /// Down or up in the reading pane.
    ScrollText(isize),

    Review(Judgement),
    Note,
    Tag,
    Undo,
    Select,
    SelectAll,
    UnreviewedOnly,
    Likeliest,
    Plan,
    Progress,
    Apply,
    Reopen,
    NextAuditList,

    Adjust(Way),
    SetKnob(usize, f64),
    NextTier(usize),
    ResetModel,
    Learn,
    TakeTruth,
    SwitchField,

    AddException,
    SwitchException,
    RemoveException,
    SetOwnBar(Bar),
    Suggest,
    ChooseRows,
    AddTriager,

    SavePolicy,
    SaveReport,
    SaveModel,
    Export,

    Confirm,
    /// On the mapping screen: a row, and one of its choices.
    Choose(usize, usize),
}
