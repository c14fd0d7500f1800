//! The one table of keys. It drives dispatch, the footer, help and the manual's page.

use std::collections::BTreeMap;

use color_eyre::eyre::{Result, bail, ensure};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Motion::{First, Last, Line, Page};
use super::action::Way::{Down, Up};
use super::action::{Action, Question, View};
use crate::policy::Outcome;
use crate::read::FieldNames;
use crate::store::Judgement;

/// Where a key works. A view's own keys win over the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Thresholds,
    Moving,
    Only(View),
    Reviewing,
    General,
}

impl Context {
    pub const ALL: [Context; 8] = [
        Context::Thresholds,
        Context::Moving,
        Context::Only(View::Queue),
        Context::Reviewing,
        Context::Only(View::Slices),
        Context::Only(View::Audit),
        Context::Only(View::Model),
        Context::General,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Context::Thresholds => "Thresholds",
            Context::Moving => "Moving",
            Context::Only(view) => view.name(),
            Context::Reviewing => "Reviewing",
            Context::General => "General",
        }
    }

    fn covers(self, view: View) -> bool {
        match self {
            Context::Only(own) => own == view,
            Context::Reviewing => matches!(view, View::Queue | View::Audit),
            _ => true,
        }
    }
}

const QUEUE: Context = Context::Only(View::Queue);
const SLICES: Context = Context::Only(View::Slices);
const AUDIT: Context = Context::Only(View::Audit);
const MODEL: Context = Context::Only(View::Model);

/// Context, the name that a config file uses, keys, action, description.
#[rustfmt::skip]
const TABLE: &[(Context, &str, &[&str], Action, &str)] = &[
    (Context::Thresholds, "bar_down", &["left", "h"], Action::Bar(Down), "lower the bar"),
    (Context::Thresholds, "bar_up", &["right", "l"], Action::Bar(Up), "raise the bar"),
    (Context::Thresholds, "bar_down_fine", &[",", "shift-left"], Action::BarFine(Down), "lower it past one value"),
    (Context::Thresholds, "bar_up_fine", &[".", "shift-right"], Action::BarFine(Up), "raise it past one value"),
    (Context::Thresholds, "type_bar", &["B"], Action::Ask(Question::Bar), "type the bar"),
    (Context::Thresholds, "floor_down", &["["], Action::Floor(Down), "lower the floor"),
    (Context::Thresholds, "floor_up", &["]"], Action::Floor(Up), "raise the floor"),
    (Context::Thresholds, "floor_lowest", &["{"], Action::FloorEnd(Down), "floor to the lowest level"),
    (Context::Thresholds, "floor_off", &["}"], Action::FloorEnd(Up), "floor off"),
    (Context::Thresholds, "type_floor", &["F"], Action::Ask(Question::Floor), "type the floor"),
    (Context::Thresholds, "best_bar", &["c"], Action::BestBar, "best certified bar"),
    (Context::Thresholds, "missed", &["m"], Action::OpenCell(Outcome::Missed), "list the missed"),
    (Context::Thresholds, "next_cell", &["o"], Action::NextCell(Up), "list the next outcome"),
    (Context::Thresholds, "previous_cell", &["O"], Action::NextCell(Down), "list the previous outcome"),
    (Context::Thresholds, "pin", &["p"], Action::Pin, "pin this setting, or unpin it"),
    (Context::Thresholds, "changed", &["P"], Action::ListChanged, "list what changed sides"),
    (Context::Thresholds, "target", &["T"], Action::Ask(Question::Target), "edit the miss target"),
    (Context::Thresholds, "minutes", &["M"], Action::Ask(Question::Minutes), "edit minutes per item"),
    (Context::Thresholds, "budget", &["D"], Action::Ask(Question::Budget), "edit the daily budget"),
    (Context::Thresholds, "save_policy", &["w"], Action::Ask(Question::SavePolicy), "save the policy"),
    (Context::Thresholds, "report", &["R"], Action::Ask(Question::SaveReport), "write the sign-off report"),
    (Context::Thresholds, "apply", &["A"], Action::Apply, "apply: close items for real"),
    (Context::Moving, "up", &["up", "k"], Action::Move(Line(-1)), "up"),
    (Context::Moving, "down", &["down", "j"], Action::Move(Line(1)), "down"),
    (Context::Moving, "page_up", &["pageup", "ctrl-u"], Action::Move(Page(-1)), "a page up"),
    (Context::Moving, "page_down", &["pagedown", "ctrl-d"], Action::Move(Page(1)), "a page down"),
    (Context::Moving, "first", &["home", "g"], Action::Move(First), "to the top"),
    (Context::Moving, "last", &["end", "G"], Action::Move(Last), "to the bottom"),
    (Context::Moving, "open", &["enter"], Action::Open, "expand or open"),
    (Context::Moving, "back", &["esc"], Action::Back, "cancel a drag, or go back"),
    (QUEUE, "detail", &["d"], Action::Detail, "every field of the item"),
    (QUEUE, "search", &["/"], Action::Ask(Question::Search), "search all fields"),
    (QUEUE, "filter", &["f"], Action::Ask(Question::Filter), "filter by a condition"),
    (QUEUE, "sort", &["s"], Action::NextSort, "sort by the next column"),
    (QUEUE, "reverse", &["S"], Action::ReverseSort, "reverse the order"),
    (QUEUE, "fold", &["z"], Action::ChooseField, "fold by a field"),
    (QUEUE, "copy_id", &["y"], Action::CopyId, "copy the id"),
    (QUEUE, "select", &["space"], Action::Select, "select the item"),
    (QUEUE, "select_all", &["a"], Action::SelectAll, "select all that are listed"),
    (QUEUE, "unreviewed", &["x"], Action::UnreviewedOnly, "unreviewed only"),
    (QUEUE, "note", &["n"], Action::Ask(Question::Note), "write a note"),
    (Context::Reviewing, "real", &["r"], Action::Review(Judgement::Real), "review as real"),
    (Context::Reviewing, "benign", &["b"], Action::Review(Judgement::Benign), "review as benign"),
    (Context::Reviewing, "unsure", &["u"], Action::Review(Judgement::Unsure), "review as unsure"),
    (Context::Reviewing, "undo", &["U", "backspace"], Action::Undo, "undo the last review"),
    (Context::Reviewing, "export", &["E"], Action::Ask(Question::Export), "export what is listed"),
    (SLICES, "slice_by", &["z"], Action::ChooseField, "slice by another field"),
    (SLICES, "sort_slices", &["s"], Action::NextSort, "sort by the next column"),
    (AUDIT, "search_audit", &["/"], Action::Ask(Question::AuditSearch), "search the closures"),
    (AUDIT, "audit_list", &["s"], Action::NextAuditList, "closures, sample or reviews"),
    (AUDIT, "reopen", &["x"], Action::Reopen, "reopen the closure"),
    (MODEL, "less", &["left", "h"], Action::Adjust(Down), "lower the value"),
    (MODEL, "more", &["right", "l"], Action::Adjust(Up), "raise the value"),
    (MODEL, "reset_model", &["0"], Action::ResetModel, "reset the model"),
    (MODEL, "save_model", &["W"], Action::Ask(Question::SaveModel), "save the model as TOML"),
    (Context::General, "queue", &["1"], Action::Show(View::Queue), "queue"),
    (Context::General, "trade_off", &["2"], Action::Show(View::TradeOff), "trade-off"),
    (Context::General, "slices", &["3"], Action::Show(View::Slices), "slices"),
    (Context::General, "audit", &["4"], Action::Show(View::Audit), "audit"),
    (Context::General, "trust", &["5"], Action::Show(View::Trust), "trust"),
    (Context::General, "model", &["6"], Action::Show(View::Model), "model"),
    (Context::General, "next_view", &["tab"], Action::NextView(Up), "next view"),
    (Context::General, "previous_view", &["shift-tab"], Action::NextView(Down), "previous view"),
    (Context::General, "warnings", &["!"], Action::Warnings, "warnings about this queue"),
    (Context::General, "mapping", &["i"], Action::Mapping, "map fields to roles"),
    (Context::General, "present", &["@"], Action::SwitchPresent, "score mail as of arrival or now"),
    (Context::General, "tour", &["t"], Action::Tour, "guided tour"),
    (Context::General, "mouse", &["ctrl-t"], Action::ToggleMouse, "free the mouse, to copy text"),
    (Context::General, "suspend", &["ctrl-z"], Action::Suspend, "suspend"),
    (Context::General, "help", &["?"], Action::Help, "help"),
    (Context::General, "quit", &["q", "ctrl-c"], Action::Quit, "quit"),
];

const NAMED_KEYS: [(KeyCode, &str); 14] = [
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

#[derive(Clone)]
pub struct Binding {
    pub context: Context,
    pub name: &'static str,
    pub keys: Vec<String>,
    pub action: Action,
    pub description: &'static str,
}

#[derive(Clone)]
pub struct Keymap(Vec<Binding>);

impl Keymap {
    /// A remapped key is taken from whatever had it in the same views.
    pub fn new(remapped: &BTreeMap<String, FieldNames>) -> Result<Keymap> {
        let binding = |&(context, name, keys, action, description): &(Context, _, &[&str], _, _)| Binding {
            context,
            name,
            keys: keys.iter().map(|key| key.to_string()).collect(),
            action,
            description,
        };
        let mut bindings: Vec<Binding> = TABLE.iter().map(binding).collect();
        for (name, keys) in remapped {
            let Some(context) = bindings.iter().find(|binding| binding.name == name).map(|binding| binding.context)
            else {
                let nearest = TABLE.iter().map(|row| row.1).min_by_key(|known| strsim::levenshtein(known, name));
                bail!("no action is called '{name}'; the nearest is '{}'", nearest.unwrap_or_default());
            };
            keys.names().iter().try_for_each(|key| check_key(key))?;
            for other in &mut bindings {
                let meet = View::ALL.into_iter().any(|view| context.covers(view) && other.context.covers(view));
                if other.name == name {
                    other.keys = keys.names().to_vec();
                } else if let Some(key) = other.keys.iter().find(|key| meet && keys.names().contains(key)) {
                    let chosen = remapped.get(other.name).is_some_and(|own| own.names().contains(key));
                    ensure!(!chosen, "'{key}' is given to both {name} and {}", other.name);
                    other.keys.retain(|key| !keys.names().contains(key));
                }
            }
        }
        Ok(Keymap(bindings))
    }

    pub fn action(&self, view: View, event: KeyEvent) -> Option<Action> {
        let key = key_name(event)?;
        let bound = self.0.iter().filter(|binding| binding.context.covers(view) && binding.keys.contains(&key));
        bound.max_by_key(|binding| binding.context == Context::Only(view)).map(|binding| binding.action)
    }

    pub fn in_context(&self, context: Context) -> impl Iterator<Item = &Binding> {
        self.0.iter().filter(move |binding| binding.context == context)
    }

    /// The first key of an action in a view, as the screen writes it.
    pub fn key(&self, view: View, action: Action) -> &str {
        let bound = self.0.iter().filter(|binding| binding.action == action);
        let binding = bound.max_by_key(|binding| binding.context.covers(view));
        binding.and_then(|binding| binding.keys.first()).map_or("", |key| symbol(key))
    }
}

pub fn symbol(key: &str) -> &str {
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

fn key_name(event: KeyEvent) -> Option<String> {
    let named = NAMED_KEYS.iter().find(|(code, _)| *code == event.code).map(|(_, name)| name.to_string());
    let (name, can_shift) = match (named, event.code) {
        (Some(name), _) => (name, true),
        (_, KeyCode::BackTab) => ("shift-tab".to_owned(), false),
        (_, KeyCode::F(number)) => (format!("f{number}"), true),
        (_, KeyCode::Char(letter)) => (letter.to_string(), false),
        _ => return None,
    };
    let prefix = |modifier, text| if event.modifiers.contains(modifier) { text } else { "" };
    let shift = if can_shift { prefix(KeyModifiers::SHIFT, "shift-") } else { "" };
    Some(format!("{}{}{shift}{name}", prefix(KeyModifiers::CONTROL, "ctrl-"), prefix(KeyModifiers::ALT, "alt-")))
}

fn check_key(key: &str) -> Result<()> {
    let bare = ["ctrl-", "alt-", "shift-"].iter().fold(key, |rest, prefix| rest.strip_prefix(prefix).unwrap_or(rest));
    let is_function = bare.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    ensure!(
        bare.chars().count() == 1 && !key.contains("shift-")
            || is_function
            || NAMED_KEYS.iter().any(|(_, name)| *name == bare),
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
        assert_eq!(keymap.action(View::Queue, KeyCode::Char('j').into()), Some(Action::Review(Judgement::Real)));
        assert_eq!(keymap.action(View::Queue, KeyCode::Char('r').into()), None);
        assert_eq!(keymap.key(View::Queue, Action::Review(Judgement::Real)), "j");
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
        let section = |context: Context| {
            let rows = keymap.in_context(context).map(|binding| {
                let keys: Vec<String> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
                format!("| {} | {} | `{}` |\n", keys.join(" "), binding.description, binding.name)
            });
            format!("\n## {}\n\n| keys | action | name |\n|---|---|---|\n{}", context.title(), rows.collect::<String>())
        };
        let tables: String = Context::ALL.into_iter().map(section).collect();
        assert!(include_str!("../../docs/keys.md").ends_with(&tables), "docs/keys.md should end with:\n{tables}");
    }
}
