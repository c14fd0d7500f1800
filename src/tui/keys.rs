//! The one table of keys. It drives dispatch, the footer, help and the manual's page.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use cutline_core::mapping::FieldNames;
use cutline_core::policy::Outcome;
use cutline_engine::store::Judgement;
use eyre::{Result, bail, ensure};

use super::action::{Action, Tab};
use super::cursor::Motion::{First, Last, Line, Page};
use super::cursor::Way::{Down, Up};

/// Where a key works. A view's own keys win over the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Thresholds,
    Moving,
    Only(Tab),
    Reviewing,
    General,
}

impl Scope {
    /// In the order of the help and the manual.
    pub(crate) const ALL: [Scope; 9] = [
        Scope::Thresholds,
        Scope::Moving,
        Scope::Only(Tab::Queue),
        Scope::Reviewing,
        Scope::Only(Tab::Slices),
        Scope::Only(Tab::Audit),
        Scope::Only(Tab::Model),
        Scope::Only(Tab::Exceptions),
        Scope::General,
    ];

    /// The scope's heading in the help and the manual.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Scope::Thresholds => "Thresholds",
            Scope::Moving => "Moving",
            Scope::Only(tab) => tab.name(),
            Scope::Reviewing => "Reviewing",
            Scope::General => "General",
        }
    }

    /// The tab to go to for a key of this scope: the current tab if the key works there, or else the first where it does.
    pub(crate) fn home(self, current: Tab) -> Tab {
        if self.covers(current) {
            return current;
        }
        Tab::ALL.into_iter().find(|&tab| self.covers(tab)).unwrap_or(current)
    }

    /// Whether some view has the keys of both scopes.
    fn overlaps(self, other: Scope) -> bool {
        Tab::ALL.into_iter().any(|tab| self.covers(tab) && other.covers(tab))
    }

    /// Whether the scope's keys work in a view.
    fn covers(self, tab: Tab) -> bool {
        match self {
            Scope::Only(own) => own == tab,
            Scope::Reviewing => matches!(tab, Tab::Queue | Tab::Audit | Tab::Compare),
            _ => true,
        }
    }
}

const QUEUE: Scope = Scope::Only(Tab::Queue);
const SLICES: Scope = Scope::Only(Tab::Slices);
const AUDIT: Scope = Scope::Only(Tab::Audit);
const EXCEPTIONS: Scope = Scope::Only(Tab::Exceptions);
const MODEL: Scope = Scope::Only(Tab::Model);

/// Scope, the name that a config file uses, keys, action, description.
#[rustfmt::skip]
const TABLE: &[(Scope, &str, &[&str], Action, &str)] = &[
    (Scope::Thresholds, "bar_down", &["left", "h"], Action::Bar(Down), "lower the bar"),
    (Scope::Thresholds, "bar_up", &["right", "l"], Action::Bar(Up), "raise the bar"),
    (Scope::Thresholds, "bar_down_fine", &[",", "shift-left"], Action::BarFine(Down), "lower the bar by one value"),
    (Scope::Thresholds, "bar_up_fine", &[".", "shift-right"], Action::BarFine(Up), "raise the bar by one value"),
    (Scope::Thresholds, "type_bar", &["B"], Action::TypeBar, "type the bar"),
    (Scope::Thresholds, "floor_down", &["["], Action::Floor(Down), "lower the floor"),
    (Scope::Thresholds, "floor_up", &["]"], Action::Floor(Up), "raise the floor"),
    (Scope::Thresholds, "floor_lowest", &["{"], Action::FloorEnd(Down), "floor to the lowest level"),
    (Scope::Thresholds, "floor_off", &["}"], Action::FloorEnd(Up), "floor off"),
    (Scope::Thresholds, "type_floor", &["F"], Action::TypeFloor, "type the floor"),
    (Scope::Thresholds, "best_bar", &["c"], Action::BestBar, "best certified bar"),
    (Scope::Thresholds, "plan", &["N"], Action::Plan, "plan the labels to certify it"),
    (Scope::Thresholds, "missed", &["m"], Action::OpenCell(Outcome::Missed), "list the missed"),
    (Scope::Thresholds, "next_cell", &["o"], Action::NextCell(Up), "list the next outcome"),
    (Scope::Thresholds, "previous_cell", &["O"], Action::NextCell(Down), "list the previous outcome"),
    (Scope::Thresholds, "pin", &["p"], Action::Pin, "pin this setting, or unpin it"),
    (Scope::Thresholds, "changed", &["P"], Action::ListChanged, "list what changed sides"),
    (Scope::Thresholds, "target", &["T"], Action::EditTarget, "edit the miss target"),
    (Scope::Thresholds, "minutes", &["M"], Action::EditMinutes, "edit minutes per item"),
    (Scope::Thresholds, "budget", &["D"], Action::EditBudget, "edit the daily budget"),
    (Scope::Thresholds, "invert", &["~"], Action::Invert, "turn the score round"),
    (Scope::Thresholds, "add_exception", &["+"], Action::AddException, "make an exception of this"),
    (Scope::Thresholds, "suggest", &["*"], Action::Suggest, "suggest exceptions"),
    (Scope::Thresholds, "choose_rows", &["V"], Action::ChooseRows, "measure only some rows"),
    (Scope::Thresholds, "save_policy", &["w"], Action::SavePolicy, "save the policy"),
    (Scope::Thresholds, "report", &["R"], Action::SaveReport, "write the sign-off report"),
    (Scope::Thresholds, "apply", &["A"], Action::Apply, "apply: close items for real"),
    (Scope::Moving, "up", &["up", "k"], Action::Move(Line(-1)), "up"),
    (Scope::Moving, "down", &["down", "j"], Action::Move(Line(1)), "down"),
    (Scope::Moving, "page_up", &["pageup", "ctrl-u"], Action::Move(Page(-1)), "a page up"),
    (Scope::Moving, "page_down", &["pagedown", "ctrl-d"], Action::Move(Page(1)), "a page down"),
    (Scope::Moving, "first", &["home", "g"], Action::Move(First), "to the top"),
    (Scope::Moving, "last", &["end", "G"], Action::Move(Last), "to the bottom"),
    (Scope::Moving, "open", &["enter"], Action::Open, "expand or open"),
    (Scope::Moving, "back", &["esc"], Action::Back, "cancel a drag, or go back"),
    (QUEUE, "detail", &["d"], Action::Detail, "open the item in full"),
    (QUEUE, "text_down", &["J"], Action::ScrollText(1), "scroll the reading pane down"),
    (QUEUE, "text_up", &["K"], Action::ScrollText(-1), "scroll the reading pane up"),
    (QUEUE, "open_link", &["e"], Action::OpenLink, "open its link in the browser"),
    (QUEUE, "search", &["/"], Action::Search, "search fields and notes"),
    (QUEUE, "filter", &["f"], Action::Filter, "filter by a condition"),
    (QUEUE, "sort", &["s"], Action::NextSort, "sort by the next column"),
    (QUEUE, "reverse", &["S"], Action::ReverseSort, "reverse the order"),
    (QUEUE, "sort_by", &[">"], Action::ChooseSort, "sort by any field"),
    (QUEUE, "columns", &["C"], Action::ChooseColumns, "show or hide a column"),
    (QUEUE, "fold", &["z"], Action::ChooseField, "fold by a field"),
    (QUEUE, "copy_id", &["y"], Action::CopyId, "copy the id"),
    (QUEUE, "select", &["space"], Action::Select, "select the item"),
    (QUEUE, "select_all", &["a"], Action::SelectAll, "select all that are listed"),
    (QUEUE, "unreviewed", &["x"], Action::UnreviewedOnly, "unreviewed only"),
    (QUEUE, "note", &["n"], Action::Note, "write a note"),
    (QUEUE, "tag", &["#"], Action::Tag, "add or remove tags"),
    (Scope::Reviewing, "real", &["r"], Action::Review(Judgement::Real), "review as real"),
    (Scope::Reviewing, "benign", &["b"], Action::Review(Judgement::Benign), "review as benign"),
    (Scope::Reviewing, "unsure", &["u"], Action::Review(Judgement::Unsure), "review as unsure"),
    (Scope::Reviewing, "undo", &["U", "backspace"], Action::Undo, "undo the last review"),
    (Scope::Reviewing, "likeliest", &["ctrl-l"], Action::Likeliest, "read likeliest first"),
    (Scope::Reviewing, "progress", &["%"], Action::Progress, "see when it is safe to stop"),
    (Scope::Reviewing, "export", &["E"], Action::Export, "export what is listed"),
    (SLICES, "slice_by", &["z"], Action::ChooseField, "slice by another field"),
    (SLICES, "slice_again", &["Z"], Action::CrossField, "slice by a further field"),
    (SLICES, "sort_slices", &["s"], Action::NextSort, "sort by the next column"),
    (AUDIT, "search_audit", &["/"], Action::Search, "search the closures"),
    (AUDIT, "audit_list", &["s"], Action::NextAuditList, "closures, sample or reviews"),
    (AUDIT, "reopen", &["x"], Action::Reopen, "reopen the closure"),
    (MODEL, "less", &["left", "h"], Action::Adjust(Down), "lower the value"),
    (MODEL, "more", &["right", "l"], Action::Adjust(Up), "raise the value"),
    (MODEL, "switch_field", &["space"], Action::SwitchField, "switch the field on or off"),
    (MODEL, "reset_model", &["0"], Action::ResetModel, "reset the model"),
    (MODEL, "save_model", &["W"], Action::SaveModel, "save the model as TOML"),
    (EXCEPTIONS, "switch_exception", &["space"], Action::SwitchException, "switch it on or off"),
    (EXCEPTIONS, "remove_exception", &["-", "delete"], Action::RemoveException, "remove the exception"),
    (EXCEPTIONS, "exception_why", &["n"], Action::Note, "say why it is there"),
    (Scope::General, "palette", &[":", "ctrl-p"], Action::Palette, "find any action by name"),
    (Scope::General, "posture", &["v"], Action::Posture, "switch: tuning or working"),
    (Scope::General, "blind", &["ctrl-b"], Action::Blind, "start or end a blind review"),
    (Scope::General, "queue", &["1"], Action::Show(Tab::Queue), "the queue view"),
    (Scope::General, "trade_off", &["2"], Action::Show(Tab::TradeOff), "the trade-off view"),
    (Scope::General, "slices", &["3"], Action::Show(Tab::Slices), "the slices view"),
    (Scope::General, "audit", &["4"], Action::Show(Tab::Audit), "the audit view"),
    (Scope::General, "trust", &["5"], Action::Show(Tab::Trust), "the trust view"),
    (Scope::General, "model", &["6"], Action::Show(Tab::Model), "the model view"),
    (Scope::General, "compare", &["7"], Action::Show(Tab::Compare), "the compare view"),
    (Scope::General, "exceptions", &["8", "X"], Action::Show(Tab::Exceptions), "the exceptions view"),
    (Scope::General, "next_view", &["tab"], Action::NextTab(Up), "next view"),
    (Scope::General, "previous_view", &["shift-tab"], Action::NextTab(Down), "previous view"),
    (Scope::General, "warnings", &["!"], Action::Warnings, "warnings about this queue"),
    (Scope::General, "mapping", &["i"], Action::Mapping, "map fields to roles"),
    (Scope::General, "take_truth", &["Y"], Action::TakeTruth, "take the likely truth field"),
    (Scope::General, "learn", &["L"], Action::Learn, "learn a score from the labels"),
    (Scope::General, "add_triager", &["="], Action::AddTriager, "compare with another triager"),
    (Scope::General, "pull", &["ctrl-r"], Action::Pull, "pull from the console again"),
    (Scope::General, "present", &["@"], Action::SwitchPresent, "score mail as of arrival or now"),
    (Scope::General, "tour", &["t"], Action::Tour, "guided tour"),
    (Scope::General, "mouse", &["ctrl-t"], Action::ToggleMouse, "free the mouse, to copy text"),
    (Scope::General, "suspend", &["ctrl-z"], Action::Suspend, "suspend"),
    (Scope::General, "help", &["?"], Action::Help, "help"),
    (Scope::General, "quit", &["q", "ctrl-c"], Action::Quit, "quit"),
];

/// The keys that the table and a config file call by a word.
pub(crate) const NAMED_KEYS: [(KeyCode, &str); 14] = [
    (KeyCode::Left, "left"),
    (KeyCode::Right, "right"),
    (KeyCode::Up, "up"),
    (KeyCode::Down, "down"),
    (KeyCode::PageUp, "pageup"),
    (KeyCode::PageDown, "pagedown"),
    (KeyCode::Home, "home"),
    (KeyCode::End, "end"),
    (KeyCode::Enter, "enter"),
    (KeyCode::Esc, "esc"),
    (KeyCode::Tab, "tab"),
    (KeyCode::Backspace, "backspace"),
    (KeyCode::Delete, "delete"),
    (KeyCode::Char(' '), "space"),
];

/// A row of the table, with the keys that the user has chosen for it.
#[derive(Clone)]
pub(crate) struct Binding {
    pub scope: Scope,
    pub name: &'static str,
    pub keys: Vec<String>,
    pub action: Action,
    pub description: &'static str,
}

/// The table of keys, after the user's config file has changed it.
#[derive(Clone)]
pub struct Keymap(Vec<Binding>);

impl Keymap {
    /// Applies the user's choices to the table. A remapped key is taken from any action that had it in the same views.
    pub(crate) fn new(remapped: &BTreeMap<String, FieldNames>) -> Result<Keymap> {
        let mut bindings = Vec::new();
        for &(scope, name, keys, action, description) in TABLE {
            let keys = keys.iter().map(|key| key.to_string()).collect();
            bindings.push(Binding { scope, name, keys, action, description });
        }
        for (name, keys) in remapped {
            let scope = scope_of(name)?;
            let keys = keys.names();
            for key in keys {
                check_key(key)?;
            }
            for other in &mut bindings {
                if other.name == name {
                    other.keys = keys.to_vec();
                } else if scope.overlaps(other.scope)
                    && let Some(key) = other.keys.iter().find(|key| keys.contains(key))
                {
                    let is_chosen_twice = remapped.get(other.name).is_some_and(|own| own.names().contains(key));
                    ensure!(!is_chosen_twice, "'{key}' is given to both {name} and {}", other.name);
                    other.keys.retain(|key| !keys.contains(key));
                }
            }
        }
        Ok(Keymap(bindings))
    }

    /// What a key does in a view.
    pub(crate) fn action(&self, tab: Tab, event: KeyEvent) -> Option<Action> {
        let key = key_name(event)?;
        let bound = self.0.iter().filter(|binding| binding.scope.covers(tab) && binding.keys.contains(&key));
        bound.max_by_key(|binding| binding.scope == Scope::Only(tab)).map(|binding| binding.action)
    }

    /// The bindings of one scope, in the order of the table.
    pub(crate) fn in_scope(&self, scope: Scope) -> impl Iterator<Item = &Binding> {
        self.0.iter().filter(move |binding| binding.scope == scope)
    }

    /// The first key of an action in a view, as the screen writes it.
    pub(crate) fn key(&self, tab: Tab, action: Action) -> &str {
        let bound = self.0.iter().filter(|binding| binding.action == action);
        let binding = bound.max_by_key(|binding| binding.scope.covers(tab));
        binding.and_then(|binding| binding.keys.first()).map_or("", |key| symbol(key))
    }
}

/// A key's name as the screen writes it.
pub(crate) fn symbol(key: &str) -> &str {
    match key {
        "left" => "←",
        "right" => "→",
        "up" => "↑",
        "down" => "↓",
        "shift-left" => "shift-←",
        "shift-right" => "shift-→",
        other => other,
    }
}

/// The scope of the action that a config file calls `name`.
fn scope_of(name: &str) -> Result<Scope> {
    if let Some(&(scope, ..)) = TABLE.iter().find(|(_, known, ..)| *known == name) {
        return Ok(scope);
    }
    let nearest = TABLE.iter().map(|&(_, known, ..)| known).min_by_key(|known| strsim::levenshtein(known, name));
    bail!("no action is called '{name}'; the nearest is '{}'", nearest.unwrap_or_default());
}

/// A pressed key as the table writes it, such as `ctrl-l`.
fn key_name(event: KeyEvent) -> Option<String> {
    let named = NAMED_KEYS.iter().find(|(code, _)| *code == event.code).map(|(_, name)| name.to_string());
    // Shift is part of a letter already.
    let (name, can_shift) = match (named, event.code) {
        (Some(name), _) => (name, true),
        (_, KeyCode::BackTab) => ("shift-tab".to_owned(), false),
        (_, KeyCode::F(number)) => (format!("f{number}"), true),
        (_, KeyCode::Char(letter)) => (letter.to_string(), false),
        _ => return None,
    };
    let control = if event.modifiers.contains(KeyModifiers::CONTROL) { "ctrl-" } else { "" };
    let alt = if event.modifiers.contains(KeyModifiers::ALT) { "alt-" } else { "" };
    let shift = if can_shift && event.modifiers.contains(KeyModifiers::SHIFT) { "shift-" } else { "" };
    Some(format!("{control}{alt}{shift}{name}"))
}

/// Refuses a name in a config file that no key press would ever match.
fn check_key(key: &str) -> Result<()> {
    let bare = ["ctrl-", "alt-", "shift-"].iter().fold(key, |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest));
    let is_function = bare.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    let is_letter = bare.chars().count() == 1 && !key.contains("shift-");
    let is_named = NAMED_KEYS.iter().any(|(_, name)| *name == bare);
    ensure!(
        is_letter || is_function || is_named,
        "'{key}' is not a key; write one such as a, A, ctrl-a, enter, shift-left or f2"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remapped(pairs: &[(&str, &str)]) -> Result<Keymap> {
        Keymap::new(&pairs.iter().map(|(name, key)| (name.to_string(), FieldNames::One(key.to_string()))).collect())
    }

    #[test]
    fn a_remapped_key_leaves_its_old_action() {
        let keymap = remapped(&[("real", "j")]).unwrap();
        assert_eq!(keymap.action(Tab::Queue, KeyCode::Char('j').into()), Some(Action::Review(Judgement::Real)));
        assert_eq!(keymap.action(Tab::Queue, KeyCode::Char('r').into()), None);
        assert_eq!(keymap.key(Tab::Queue, Action::Review(Judgement::Real)), "j");
    }

    #[test]
    fn mistakes_in_remapping_are_named() {
        for (pairs, named) in [
            (&[("rael", "j")][..], "'real'"),
            (&[("real", "Enterr")], "not a key"),
            (&[("real", "9"), ("benign", "9")], "both"),
        ] {
            assert!(remapped(pairs).err().unwrap().to_string().contains(named));
        }
    }

    #[test]
    fn the_manual_lists_the_table() {
        let keymap = remapped(&[]).unwrap();
        let mut tables = String::new();
        for scope in Scope::ALL {
            tables += &format!("\n## {}\n\n| keys | action | name |\n|---|---|---|\n", scope.title());
            for binding in keymap.in_scope(scope) {
                let keys: Vec<String> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
                tables += &format!("| {} | {} | `{}` |\n", keys.join(" "), binding.description, binding.name);
            }
        }
        assert!(include_str!("../../docs/keys.md").ends_with(&tables), "docs/keys.md should end with:\n{tables}");
    }
}
