//! The one table of actions: what each is called, its keys, and the words that the palette finds it by.
//!
//! At most 50 actions have a key, and no key is in two rows. A new action gets no key: the palette finds it, prose
//! names it as `:name`, and a user can give it a key in the config file.

use cutline_core::policy::Outcome;
use cutline_engine::store::Judgement;

use super::action::Action;
use super::cursor::Motion::{First, Last, Line, Page};
use super::cursor::Way::{Down, Up};
use super::panel::{LiveTab, Panel, Tab};

/// Where an action works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Everywhere,
    /// The panels that list the queue's items.
    Lists,
    Only(Panel),
}

impl Scope {
    pub(crate) fn covers(self, panel: Panel) -> bool {
        match self {
            Scope::Everywhere => true,
            Scope::Lists => panel.lists_items(),
            Scope::Only(own) => own == panel,
        }
    }

    /// The panel to go to for an action of this scope: the current panel if it works there, or else the first where it
    /// does.
    pub(crate) fn home(self, current: Panel) -> Panel {
        if self.covers(current) {
            return current;
        }
        Panel::ALL.into_iter().find(|&panel| self.covers(panel)).unwrap_or(current)
    }
}

const ANY: Scope = Scope::Everywhere;
const LISTS: Scope = Scope::Lists;
const WORK: Scope = Scope::Only(Panel::Work);
const SLICES: Scope = Scope::Only(Panel::Slices);
const EXCEPTIONS: Scope = Scope::Only(Panel::Exceptions);
const MODEL: Scope = Scope::Only(Panel::Model);
const LIVE: Scope = Scope::Only(Panel::Live);

/// Scope, the name that a config file uses, keys, action, description, and other words for it.
pub(crate) type Row = (Scope, &'static str, &'static [&'static str], Action, &'static str, &'static str);

/// The section whose actions the palette leaves out, since nobody looks a cursor key up.
pub(crate) const MOVING: &str = "Moving";

/// The rows under their headings, in the order of the help and the manual.
#[rustfmt::skip]
pub(crate) const TABLE: &[(&str, &[Row])] = &[
    ("Views", &[
        (ANY, "tune", &["1"], Action::Go(Tab::Tune), "Tune: what may close?", "sliders matrix confusion precision recall"),
        (ANY, "work", &["2"], Action::Go(Tab::Work), "Work: what needs me now?", "inbox read triage shift"),
        (ANY, "rules", &["3"], Action::Go(Tab::Rules), "Rules: where is it wrong?", ""),
        (ANY, "live", &["4"], Action::Go(Tab::Live), "Live: is it still safe?", "status production monitor"),
        (ANY, "next_view", &["tab"], Action::NextTab(Up), "the view's next panel", ""),
        (ANY, "previous_view", &[], Action::NextTab(Down), "the view's previous panel", ""),
        (ANY, "queue", &[], Action::Show(Panel::Items), "the items under the sliders", "list alerts"),
        (ANY, "trade_off", &[], Action::Show(Panel::TradeOff), "the trade-off: how much can close?", "sweep curve roc"),
        (ANY, "trust", &[], Action::Show(Panel::Trust), "will this setting hold?", "certificate drift calibration auc"),
        (ANY, "compare", &[], Action::Show(Panel::Triagers), "which triager should close?", "triagers llm disagreements"),
        (ANY, "slices", &[], Action::Show(Panel::Slices), "the counts for each value of a field", "pivot segment noisy"),
        (ANY, "exceptions", &[], Action::Show(Panel::Exceptions), "list the exceptions", "allowlist whitelist suppressions"),
        (ANY, "model", &[], Action::Show(Panel::Model), "what the model goes by", "weights features importance signals"),
        (ANY, "audit", &[], Action::Show(Panel::Live), "what has been closed", "log history closures"),
        (ANY, "posture", &[], Action::TuneOrWork, "switch between Tune and Work", ""),
    ]),
    (MOVING, &[
        (ANY, "up", &["up", "k"], Action::Move(Line(-1)), "up", ""),
        (ANY, "down", &["down", "j"], Action::Move(Line(1)), "down", ""),
        (ANY, "bar_down", &["left", "h"], Action::Bar(Down), "left: a slider, or the fields", ""),
        (ANY, "bar_up", &["right", "l"], Action::Bar(Up), "right: a slider, or the fields", ""),
        (ANY, "page_up", &["pageup", "ctrl-u"], Action::Move(Page(-1)), "a page up", ""),
        (ANY, "page_down", &["pagedown", "ctrl-d"], Action::Move(Page(1)), "a page down", ""),
        (ANY, "first", &["home", "g"], Action::Move(First), "to the top", ""),
        (ANY, "last", &["end", "G"], Action::Move(Last), "to the bottom", ""),
        (ANY, "text_down", &["J"], Action::ScrollText(1), "down the item's text", ""),
        (ANY, "text_up", &["K"], Action::ScrollText(-1), "up the item's text", ""),
        (ANY, "open", &["enter"], Action::Open, "open, or show why", ""),
        (ANY, "back", &["esc"], Action::Back, "go back, or cancel a drag", ""),
        (WORK, "next_field", &[], Action::NextField(Up), "to the item's next field", ""),
        (WORK, "previous_field", &[], Action::NextField(Down), "to the item's previous field", ""),
        (MODEL, "less", &[], Action::Adjust(Down), "lower the weight", ""),
        (MODEL, "more", &[], Action::Adjust(Up), "raise the weight", ""),
    ]),
    ("The setting", &[
        (ANY, "bar_down_fine", &[",", "shift-left"], Action::BarFine(Down), "lower the bar by one value", ""),
        (ANY, "bar_up_fine", &[".", "shift-right"], Action::BarFine(Up), "raise the bar by one value", ""),
        (ANY, "floor_down", &["["], Action::Floor(Down), "lower the floor", ""),
        (ANY, "floor_up", &["]"], Action::Floor(Up), "raise the floor", ""),
        (ANY, "best_bar", &["c"], Action::BestBar, "the best certified bar", "optimal optimise optimize auto threshold"),
        (ANY, "missed", &["m"], Action::OpenCell(Outcome::Missed), "list the missed", "false negatives"),
        (ANY, "settings", &["S"], Action::Settings, "type bar, target, budget…", "options preferences form"),
        (ANY, "add_exception", &["+"], Action::AddException, "make an exception of this", "suppress allowlist whitelist mute ignore"),
        (ANY, "learn", &["L"], Action::Learn, "learn a score from labels", "train fit machine learning"),
        (ANY, "save_policy", &["w"], Action::SavePolicy, "save the policy", "write"),
        (ANY, "report", &["R"], Action::SaveReport, "write the sign-off report", "html pdf print record"),
        (ANY, "apply", &["A"], Action::Apply, "apply: close items for real", "run deploy auto-close"),
        (ANY, "type_bar", &[], Action::TypeBar, "type the bar", "threshold cutoff cut-off confidence score"),
        (ANY, "type_floor", &[], Action::TypeFloor, "type the floor", "severity"),
        (ANY, "target", &[], Action::EditTarget, "edit the miss target", "recall tolerance max-miss risk"),
        (ANY, "minutes", &[], Action::EditMinutes, "edit the minutes for an item", "time cost hours"),
        (ANY, "budget", &[], Action::EditBudget, "edit the daily budget", "capacity workload"),
        (ANY, "floor_lowest", &[], Action::FloorEnd(Down), "floor to the lowest level", ""),
        (ANY, "floor_off", &[], Action::FloorEnd(Up), "floor off", ""),
        (ANY, "plan", &[], Action::Plan, "plan the labels to certify it", "sample pause"),
        (ANY, "next_cell", &[], Action::NextCell(Up), "list the next box", "caught noise cleared outcome true positives"),
        (ANY, "previous_cell", &[], Action::NextCell(Down), "list the previous box", ""),
        (ANY, "pin", &[], Action::Pin, "pin this setting, or unpin it", "baseline"),
        (ANY, "changed", &[], Action::ListChanged, "list what changed sides since the pin", "diff"),
        (ANY, "invert", &[], Action::Invert, "turn the score round", "flip backwards direction"),
        (ANY, "choose_rows", &[], Action::ChooseRows, "measure only some rows", "where since until dates subset"),
        (ANY, "add_triager", &[], Action::AddTriager, "add a triager to compare with", "second llm prompt"),
    ]),
    ("Finding", &[
        (ANY, "search", &["/"], Action::Search, "search fields and notes", "find grep"),
        (ANY, "filter", &["f"], Action::Filter, "filter by a condition", "query where"),
        (ANY, "sort_by", &["s"], Action::ChooseSort, "columns: sort, show, fold", "order"),
        (WORK, "views", &["v"], Action::Views, "saved views", "bookmarks searches"),
        (LISTS, "columns", &[], Action::ChooseColumns, "show or hide a column", "fields"),
        (LISTS, "fold", &[], Action::ChooseField, "fold by a field", "group dedupe incident thread"),
        (LISTS, "sort", &[], Action::NextSort, "sort by the next column", ""),
        (LISTS, "reverse", &[], Action::ReverseSort, "reverse the order", "ascending descending"),
        (LISTS, "unreviewed", &[], Action::UnreviewedOnly, "list only what is unreviewed", "pending todo undecided"),
        (LISTS, "detail", &[], Action::Detail, "open the item in full", "raw json explain"),
        (LISTS, "open_link", &[], Action::OpenLink, "open its link in the browser", "url"),
        (LISTS, "copy_id", &[], Action::CopyId, "copy the id", "yank clipboard"),
        (WORK, "save_view", &[], Action::SaveView, "save this view", "bookmark"),
        (ANY, "export", &[], Action::Export, "export what is listed", "csv download"),
    ]),
    ("Deciding", &[
        (ANY, "real", &["r"], Action::Review(Judgement::Real), "review as real", "true positive escalate relevant include urgent"),
        (ANY, "benign", &["b"], Action::Review(Judgement::Benign), "review as benign", "false positive irrelevant exclude routine"),
        (ANY, "unsure", &["u"], Action::Review(Judgement::Unsure), "review as unsure", "maybe skip"),
        (WORK, "dismiss", &["d"], Action::Dismiss, "dismiss in the console", "close resolve false positive"),
        (WORK, "claim", &["a"], Action::Claim, "claim it as yours", "assign take own"),
        (WORK, "snooze", &["z"], Action::Snooze, "snooze it", "later defer remind"),
        (LIVE, "reopen", &["x"], Action::Reopen, "reopen a closure", "restore"),
        (ANY, "note", &["n"], Action::Note, "write a note", "comment annotate remark"),
        (ANY, "select", &["space"], Action::Select, "tick or untick", "mark toggle switch"),
        (ANY, "undo", &["U", "backspace"], Action::Undo, "undo the last decision", "revert"),
        (LISTS, "select_all", &[], Action::SelectAll, "tick all that are listed", "bulk"),
        (LISTS, "tag", &[], Action::Tag, "add or remove tags", "label"),
        (ANY, "likeliest", &[], Action::Likeliest, "read the likeliest first, or stop", "active learning screening rank backlog"),
        (ANY, "progress", &[], Action::Progress, "see when it is safe to stop", "stopping recall"),
        (ANY, "blind", &[], Action::Blind, "start or end a blind review", "hide scores"),
        (WORK, "hand_over", &[], Action::HandOver, "write a summary of the shift", "handover handoff"),
    ]),
    ("Rules and Live", &[
        (SLICES, "slice_by", &[], Action::ChooseField, "slice by another field", "group"),
        (SLICES, "slice_again", &[], Action::CrossField, "slice by a further field", "cross"),
        (SLICES, "sort_slices", &[], Action::NextSort, "sort the slices by the next column", ""),
        (ANY, "suggest", &[], Action::Suggest, "suggest exceptions", "noisy recommend"),
        (EXCEPTIONS, "switch_exception", &[], Action::SwitchException, "switch the exception on or off", "enable disable"),
        (EXCEPTIONS, "remove_exception", &[], Action::RemoveException, "remove the exception", "delete"),
        (EXCEPTIONS, "exception_why", &[], Action::Note, "say why the exception is there", "reason"),
        (MODEL, "switch_field", &[], Action::SwitchField, "switch the field on or off", "feature"),
        (MODEL, "reset_model", &[], Action::ResetModel, "reset the model", "weights"),
        (MODEL, "save_model", &[], Action::SaveModel, "save the model as TOML", "export"),
        (LIVE, "check_sample", &[], Action::ShowLive(LiveTab::Check), "check the sample, blind", "audit spot verify"),
        (LIVE, "stop", &[], Action::Stop, "stop the policy: close nothing", "halt pause kill switch"),
        (LIVE, "resume", &[], Action::Resume, "resume the stopped policy", "restart continue"),
        (LIVE, "search_audit", &[], Action::Search, "search the closures", ""),
        (LIVE, "audit_list", &[], Action::NextAuditList, "closures, sample or reviews", ""),
    ]),
    ("General", &[
        (ANY, "palette", &[":", "ctrl-p"], Action::Palette, "find any other action", ""),
        (ANY, "yes", &["Y"], Action::Answer(true), "yes to the question at the top", "accept doubt"),
        (ANY, "no", &["N"], Action::Answer(false), "no to the question at the top", "decline"),
        (ANY, "warnings", &["!"], Action::Warnings, "warnings about this queue", "problems errors doubts"),
        (ANY, "tour", &["t"], Action::Tour, "a five-minute tour", "tutorial guide demo"),
        (ANY, "help", &["?"], Action::Help, "help", "keys shortcuts"),
        (ANY, "quit", &["q", "ctrl-c"], Action::Quit, "quit", "exit"),
        (ANY, "mapping", &[], Action::Mapping, "map fields to roles", "schema import"),
        (ANY, "take_truth", &[], Action::TakeTruth, "take the likely truth field", "ground labels"),
        (ANY, "pull", &[], Action::Pull, "pull from the console again", "refresh reload fetch sync"),
        (ANY, "present", &[], Action::SwitchPresent, "score mail as of arrival or now", ""),
        (ANY, "mouse", &[], Action::ToggleMouse, "free the mouse, to copy text", "selection"),
        (ANY, "suspend", &[], Action::Suspend, "suspend, as Ctrl-Z does", "background shell"),
    ]),
];
