//! Finds any action by its name, and shows its key for next time.

use super::picker::Picker;
use crate::action::Action;
use crate::component::Context;
use crate::keys::{Binding, Scope, symbol};

pub(crate) fn palette(cx: &Context) -> Picker {
    let bindings =
        Scope::ALL.into_iter().filter(|&scope| scope != Scope::Moving).flat_map(|scope| cx.keymap.in_scope(scope));
    let mut bindings: Vec<&Binding> = bindings.filter(|binding| binding.action != Action::Palette).collect();
    bindings.sort_by_key(|binding| (binding.scope.home(cx.tab) != cx.tab, binding.scope == Scope::Thresholds));
    let choice = |binding: &&Binding| {
        let home = binding.scope.home(cx.tab);
        let place = if home == cx.tab { String::new() } else { format!("{}: ", home.name()) };
        let key = binding.keys.first().map_or("", |key| symbol(key));
        (format!("{place}{}", binding.description), format!("{key:<7} {}", binding.name))
    };
    let actions: Vec<_> = bindings.iter().map(|binding| (binding.scope.home(cx.tab), binding.action)).collect();
    Picker::with_asides("Do", bindings.iter().map(choice).collect(), move |index, cx| {
        cx.show(actions[index].0);
        cx.send(actions[index].1);
    })
}
