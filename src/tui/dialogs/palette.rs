//! Finds any action by its name, and shows its key for next time.

use super::picker::Picker;
use crate::action::{Action, Tab};
use crate::component::Context;
use crate::keys::{Binding, Scope, symbol};

/// A picker of every action but moving. Choosing an action of another view goes to that view first.
pub(crate) fn palette(cx: &Context) -> Picker {
    let bindings =
        Scope::ALL.into_iter().filter(|&scope| scope != Scope::Moving).flat_map(|scope| cx.keymap.in_scope(scope));
    let mut bindings: Vec<&Binding> = bindings.filter(|binding| binding.action != Action::Palette).collect();
    bindings.sort_by_key(|binding| (binding.scope.home(cx.tab) != cx.tab, binding.scope == Scope::Thresholds));
    let choices = bindings.iter().map(|binding| choice(binding, cx.tab)).collect();
    let actions: Vec<_> = bindings.iter().map(|binding| (binding.scope.home(cx.tab), binding.action)).collect();
    Picker::with_asides("Do", choices, move |index, cx| {
        let (home, action) = actions[index];
        cx.show(home);
        cx.send(action);
    })
}

/// A binding's line in the palette: what it does and where, and then its key and its name.
fn choice(binding: &Binding, current: Tab) -> (String, String) {
    let home = binding.scope.home(current);
    let place = if home == current { String::new() } else { format!("{}: ", home.name()) };
    let key = binding.keys.first().map_or("", |key| symbol(key));
    (format!("{place}{}", binding.description), format!("{key:<7} {}", binding.name))
}
