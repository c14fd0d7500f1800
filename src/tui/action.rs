//! Everything that a key or a click can ask for.

use cutline_core::policy::{Bar, Floor, Outcome, Setting};
use cutline_engine::store::Judgement;

use super::cursor::{Motion, Way};
use super::panel::{LiveTab, Panel, Tab};

/// What the user asks for. `key_table.rs` describes each action that a key or the palette can ask for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// Takes a key or a click, so that nothing underneath gets it.
    Nothing,
    Quit,
    Suspend,
    Back,
    Help,
    Palette,
    TuneOrWork,
    Blind,
    Warnings,
    Tour,
    ToggleMouse,
    Mapping,
    Pull,
    /// Goes to a view, at the panel that it was left on.
    Go(Tab),
    Show(Panel),
    /// Goes to the next panel of the view, or the next tab of a dialog.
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
    Settings,
    TypeBar,
    TypeFloor,
    EditTarget,
    EditMinutes,
    EditBudget,
    SwitchPresent,
    Invert,

    Move(Motion),
    /// Moves to an entry, or opens the entry when the cursor is there already.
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
    /// A click on a heading, by its place among the headings that the view sorts by.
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
    ShowLive(LiveTab),
    Stop,
    Resume,

    Dismiss,
    Claim,
    Snooze,
    NextField(Way),
    /// A click on a field, by its place among the fields of the reading pane.
    OpenField(usize),
    Views,
    SaveView,
    HandOver,
    /// One of the user's own commands, by its place in the config file.
    Own(usize),

    Adjust(Way),
    /// Gives the model's knob at this place a value.
    SetKnob(usize, f64),
    /// A click on a cell of the priority matrix.
    NextTier(usize),
    ResetModel,
    Learn,
    TakeTruth,
    SwitchField,

    AddException,
    SwitchException,
    RemoveException,
    /// Moves the bar of an exception, and not the policy's.
    SetOwnBar(Bar),
    Suggest,
    ChooseRows,
    AddTriager,

    SavePolicy,
    SaveReport,
    SaveModel,
    Export,

    /// The answer yes.
    Confirm,
    /// Yes or no to the question under the header. In a dialog, a no that does more than close it.
    Answer(bool),
    /// A row of a second list on screen, and on the mapping screen one of that row's choices.
    Choose(usize, usize),
}
