//! Finds any action by its name or by another word for it, and shows its key for next time.

use cutline_core::sorting::Ordered;

use super::picker::{Choice, Picker};
use crate::action::Action;
use crate::component::Context;
use crate::key_table::MOVING;
use crate::keys::{Binding, symbol};
use crate::panel::Panel;

/// A picker of every action but moving. Choosing an action of another panel goes to that panel first.
pub(crate) fn palette(cx: &Context) -> Picker {
    let mut bindings: Vec<&Binding> = cx.keymap.bindings().iter().filter(|binding| is_offered(binding)).collect();
    // What has no key comes first, since the help shows the rest.
    bindings.order_by_key(|binding| (!binding.scope.covers(cx.panel), !binding.keys.is_empty()));
    let choices = bindings.iter().map(|binding| choice(binding, cx.panel)).collect();
    let actions: Vec<_> = bindings.iter().map(|binding| (binding.scope.home(cx.panel), binding.action)).collect();
    Picker::of_choices("Do", choices, move |index, cx| {
        let (home, action) = actions[index];
        if home != cx.panel {
            cx.show(home);
        }
        cx.send(action);
    })
}

fn is_offered(binding: &Binding) -> bool {
    binding.section != MOVING && binding.action != Action::Palette
}

/// A binding's line in the palette: what it does and where, and then its key and its name.
fn choice(binding: &Binding, current: Panel) -> Choice {
    let home = binding.scope.home(current);
    let place = if home == current { String::new() } else { format!("{}: ", home.name()) };
    let key = binding.keys.first().map_or("", |key| symbol(key));
    Choice {
        name: format!("{place}{}", binding.description),
        aside: format!("{key:<6}{}", binding.name),
        short_name: binding.name.to_owned(),
        synonyms: binding.synonyms.to_owned(),
    }
}
