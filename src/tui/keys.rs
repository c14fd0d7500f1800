//! The keys in force: the table of actions, with the user's own choices. Dispatch, the footer, the help and the
//! palette all ask here.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use cutline_app::own_action::OwnAction;
use cutline_core::mapping::FieldNames;
use eyre::{Result, bail, ensure};

use super::action::Action;
use super::key_table::{Scope, TABLE};
use super::panel::Panel;
use super::text::as_key;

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
    /// The heading that the help and the manual list it under.
    pub section: &'static str,
    pub scope: Scope,
    pub name: &'static str,
    pub keys: Vec<String>,
    pub action: Action,
    pub description: &'static str,
    /// Other words that the palette finds it by.
    pub synonyms: &'static str,
    /// What a sentence calls it: its first key, or else what to type for it in the palette.
    in_prose: String,
}

/// The table of keys, after the user's config file has changed it.
#[derive(Clone)]
pub struct Keymap {
    bindings: Vec<Binding>,
    /// The user's own commands, in the order of the config file.
    own: Vec<OwnAction>,
}

impl Keymap {
    /// Applies the user's choices to the table.
    pub(crate) fn new(remapped: &BTreeMap<String, FieldNames>) -> Result<Keymap> {
        let mut keymap = Keymap { bindings: Vec::new(), own: Vec::new() };
        for &(section, rows) in TABLE {
            for &(scope, name, keys, action, description, synonyms) in rows {
                let keys = keys.iter().map(|key| key.to_string()).collect();
                let in_prose = String::new();
                keymap.bindings.push(Binding { section, scope, name, keys, action, description, synonyms, in_prose });
            }
        }
        for (name, keys) in remapped {
            keymap.assign(name, keys.names(), remapped)?;
        }
        keymap.name_in_prose();
        Ok(keymap)
    }

    /// Adds a command of the user's own. Its key is taken from any action that has it by default.
    pub(crate) fn add_own(
        &mut self,
        own: OwnAction,
        key: Option<String>,
        remapped: &BTreeMap<String, FieldNames>,
    ) -> Result<()> {
        ensure!(
            !own.name.trim().is_empty() && !own.command.trim().is_empty(),
            "an [[action]] needs a name and a command"
        );
        ensure!(
            self.scope_of(&own.name).is_err(),
            "there is already an action called '{}'; give yours another name",
            own.name
        );
        for other in &self.bindings {
            let is_chosen = remapped.contains_key(other.name) || matches!(other.action, Action::Own(_));
            if let Some(key) = key.as_ref().filter(|key| is_chosen && other.keys.contains(key)) {
                bail!("'{key}' is given to both {} and {}", own.name, other.name);
            }
        }
        // A config file is read once, and its names are needed until the program ends.
        let name: &'static str = own.name.clone().leak();
        self.bindings.push(Binding {
            section: "Your own",
            scope: Scope::Lists,
            name,
            keys: Vec::new(),
            action: Action::Own(self.own.len()),
            description: name,
            synonyms: "",
            in_prose: String::new(),
        });
        self.own.push(own);
        self.assign(name, key.as_slice(), remapped)?;
        self.name_in_prose();
        Ok(())
    }

    pub(crate) fn own_action(&self, place: usize) -> Option<&OwnAction> {
        self.own.get(place)
    }

    /// Gives an action its keys, and takes them from the actions that had them. A key that is given to an action of
    /// some panels keeps its other meaning in the rest.
    fn assign(&mut self, name: &str, keys: &[String], remapped: &BTreeMap<String, FieldNames>) -> Result<()> {
        let scope = self.scope_of(name)?;
        keys.iter().try_for_each(|key| check_key(key))?;
        for other in &mut self.bindings {
            if other.name == name {
                other.keys = keys.to_vec();
                continue;
            }
            let Some(key) = other.keys.iter().find(|key| keys.contains(key)) else { continue };
            let is_chosen_twice = remapped.get(other.name).is_some_and(|own| own.names().contains(key));
            if is_chosen_twice {
                ensure!(scope != other.scope, "'{key}' is given to both {name} and {}", other.name);
            } else if Panel::ALL.into_iter().all(|panel| scope.covers(panel) || !other.scope.covers(panel)) {
                other.keys.retain(|key| !keys.contains(key));
            }
        }
        Ok(())
    }

    /// The scope of the action that a config file calls `name`.
    fn scope_of(&self, name: &str) -> Result<Scope> {
        if let Some(binding) = self.bindings.iter().find(|binding| binding.name == name) {
            return Ok(binding.scope);
        }
        let nearest =
            self.bindings.iter().map(|binding| binding.name).min_by_key(|known| strsim::levenshtein(known, name));
        bail!("no action is called '{name}'; the nearest is '{}'", nearest.unwrap_or_default());
    }

    fn name_in_prose(&mut self) {
        let palette = self.bare_key(Panel::Items, Action::Palette).unwrap_or_default();
        let opener = if palette.len() > 1 { format!("{palette}\u{A0}") } else { palette.to_owned() };
        for binding in &mut self.bindings {
            binding.in_prose = match binding.keys.first() {
                Some(key) => as_key(symbol(key)),
                None => as_key(&format!("{opener}{}", binding.name)),
            };
        }
    }

    /// What a key does in a panel. Where a config file gives a key twice, the action of fewer panels has it.
    pub(crate) fn action(&self, panel: Panel, event: KeyEvent) -> Option<Action> {
        let key = key_name(event)?;
        let bound = self.bindings.iter().filter(|binding| binding.scope.covers(panel) && binding.keys.contains(&key));
        let own = bound.max_by_key(|binding| narrowness(binding.scope)).map(|binding| binding.action);
        own.or(by_convention(&key))
    }

    /// The binding of a key that does nothing in the panel on screen, for saying where the key works.
    pub(crate) fn elsewhere(&self, event: KeyEvent) -> Option<&Binding> {
        let key = key_name(event)?;
        self.bindings.iter().find(|binding| binding.keys.contains(&key))
    }

    /// In the order of the table.
    pub(crate) fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The binding to name for an action: one that works in the panel, and of those one that has a key.
    fn binding(&self, panel: Panel, action: Action) -> Option<&Binding> {
        let bound = self.bindings.iter().filter(|binding| binding.action == action);
        bound.min_by_key(|binding| (!binding.scope.covers(panel), binding.keys.is_empty()))
    }

    /// The first key of an action, with nothing around it. `None` when only the palette has the action.
    pub(crate) fn bare_key(&self, panel: Panel, action: Action) -> Option<&str> {
        self.binding(panel, action)?.keys.first().map(|key| symbol(key))
    }

    /// What a sentence says for an action. It is marked so that the screen draws it as a key.
    pub(crate) fn key(&self, panel: Panel, action: Action) -> &str {
        self.binding(panel, action).map_or("", |binding| &binding.in_prose)
    }
}

fn narrowness(scope: Scope) -> u8 {
    match scope {
        Scope::Everywhere => 0,
        Scope::Lists => 1,
        Scope::Only(_) => 2,
    }
}

/// What a key does in any terminal program, unless the user has given it to an action.
fn by_convention(key: &str) -> Option<Action> {
    (key == "ctrl-z").then_some(Action::Suspend)
}

/// A key's name as the screen writes it.
pub(crate) fn symbol(key: &str) -> &str {
    match key {
        "left" => "←",
        "right" => "→",
        "up" => "↑",
        "down" => "↓",
        "pageup" => "pgup",
        "pagedown" => "pgdn",
        "shift-left" => "shift-←",
        "shift-right" => "shift-→",
        other => other,
    }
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
    use cutline_engine::store::Judgement;

    use super::*;

    fn remapped(pairs: &[(&str, &str)]) -> Result<Keymap> {
        Keymap::new(&pairs.iter().map(|(name, key)| (name.to_string(), FieldNames::One(key.to_string()))).collect())
    }

    #[test]
    fn a_remapped_key_leaves_its_old_action() {
        let keymap = remapped(&[("real", "j")]).unwrap();
        assert_eq!(keymap.action(Panel::Items, KeyCode::Char('j').into()), Some(Action::Review(Judgement::Real)));
        assert_eq!(keymap.action(Panel::Items, KeyCode::Char('r').into()), None);
        assert_eq!(keymap.bare_key(Panel::Items, Action::Review(Judgement::Real)), Some("j"));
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
    fn at_most_fifty_actions_have_a_key_and_no_key_has_two_meanings() {
        let keymap = remapped(&[]).unwrap();
        assert!(keymap.bindings.iter().filter(|binding| !binding.keys.is_empty()).count() <= 50);
        let mut taken = std::collections::BTreeSet::new();
        for key in keymap.bindings.iter().flat_map(|binding| &binding.keys) {
            assert!(taken.insert(key), "{key}");
        }
    }

    #[test]
    fn every_name_that_a_released_version_had_can_be_given_a_key() {
        const RELEASED: &str = "bar_down bar_up bar_down_fine bar_up_fine type_bar floor_down floor_up floor_lowest \
            floor_off type_floor best_bar plan missed next_cell previous_cell pin changed target minutes \
            budget invert add_exception suggest choose_rows save_policy report apply up down page_up \
            page_down first last open back detail text_down text_up open_link search filter sort reverse \
            sort_by columns fold copy_id select select_all unreviewed note tag real benign unsure undo \
            likeliest progress export slice_by slice_again sort_slices search_audit audit_list reopen \
            less more switch_field reset_model save_model switch_exception remove_exception \
            exception_why palette posture blind queue trade_off slices audit trust model compare \
            exceptions next_view previous_view warnings mapping take_truth learn add_triager pull \
            present tour mouse suspend help quit";
        for name in RELEASED.split(' ') {
            let keymap = remapped(&[(name, "f5")]).unwrap();
            let binding = keymap.bindings.iter().find(|binding| binding.name == name).unwrap();
            let action = keymap.action(binding.scope.home(Panel::Items), KeyCode::F(5).into());
            assert_eq!(action, Some(binding.action), "{name}");
        }
    }

    #[test]
    fn a_config_may_still_give_one_key_to_actions_of_different_panels() {
        let keymap = remapped(&[("unreviewed", "x"), ("reopen", "x"), ("fold", "z")]).unwrap();
        assert_eq!(keymap.action(Panel::Work, KeyCode::Char('x').into()), Some(Action::UnreviewedOnly));
        assert_eq!(keymap.action(Panel::Live, KeyCode::Char('x').into()), Some(Action::Reopen));
        assert_eq!(keymap.action(Panel::Work, KeyCode::Char('z').into()), Some(Action::ChooseField));
    }

    #[test]
    fn the_manual_lists_the_table() {
        let mut tables = String::new();
        for &(section, rows) in TABLE {
            tables += &format!("\n## {section}\n\n| keys | action | name |\n|---|---|---|\n");
            for (_, name, keys, _, description, _) in rows {
                let keys: Vec<String> = keys.iter().map(|key| format!("`{key}`")).collect();
                tables += &format!("| {} | {description} | `{name}` |\n", keys.join(" "));
            }
        }
        assert!(include_str!("../../docs/keys.md").ends_with(&tables), "docs/keys.md should end with:\n{tables}");
    }
}
