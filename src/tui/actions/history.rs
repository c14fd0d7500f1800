//! Choosing the keys of the history model, best first.

use cutline_app::state::{Command, LoadReason};
use cutline_core::queue::{Role, is_hidden};
use cutline_engine::dataset::{Request, load_model};
use cutline_score::history::RankedKeys;

use crate::component::Context;
use crate::dialogs::Picker;
use crate::words::field_choices;

/// The preset's keys, then the `ranked` ones, then every other field.
pub(crate) fn offer(ranked: &[RankedKeys], cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    let fields = field_choices(cx.state);
    let telling = evaluation.telling_fields().truth;
    // Learning from the truth itself, or from a period, would say nothing of the next item.
    let may_be_key = |name: &String| {
        let is_given = [Role::Time, Role::Id].iter().any(|role| evaluation.queue.roles.get(role) == Some(name));
        evaluation.queue.find_field(name).is_some() && !is_given && !is_hidden(name, &telling)
    };
    let usual = (evaluation.mapping.keys.len() > 1).then(|| evaluation.mapping.keys.clone());
    let best = ranked.iter().filter(|own| !own.is_filled_in_later).map(|own| own.keys.clone());
    let mut choices: Vec<Vec<String>> = Vec::new();
    for keys in usual.into_iter().chain(best).chain(fields.into_iter().map(|field| vec![field])) {
        if keys.iter().all(may_be_key) && !choices.contains(&keys) {
            choices.push(keys);
        }
    }
    let aside = |keys: &Vec<String>| match ranked.iter().find(|own| own.keys == *keys) {
        Some(own) if own.is_filled_in_later => "looks filled in after triage".to_owned(),
        Some(own) => format!("AUC {:.2}", own.auc),
        None => String::new(),
    };
    let shown = choices.iter().map(|keys| (keys.join(", "), aside(keys))).collect();
    cx.open(Picker::with_asides("Items are alike when they share", shown, move |chosen, cx| {
        let mut request = Request::clone(&cx.state.evaluation().request);
        request.read_options.mapping.keys = choices[chosen].clone();
        request.model = load_model("history").ok().map(Into::into);
        request.cut = None;
        request.bar = None;
        cx.run(Command::Load(request.into(), LoadReason::Model));
    }));
}
