//! Choosing the keys of the history model, best first.

use cutline_app::state::{Command, LoadReason};
use cutline_core::queue::{Queue, Role, is_hidden};
use cutline_score::Scorecard;
use cutline_score::history::RankedKeys;

use crate::component::Context;
use crate::dialogs::Picker;
use crate::words::field_choices;

/// Asks which keys to go by. The preset's keys come first, then the `ranked` keys, then every other field.
pub(crate) fn offer(ranked: &[RankedKeys], cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    let fields = field_choices(cx.state);
    let telling = evaluation.telling_fields().truth;

    let usual = (evaluation.mapping.keys.len() > 1).then(|| evaluation.mapping.keys.clone());
    let best = ranked.iter().filter(|own| !own.is_filled_in_later).map(|own| own.keys.clone());
    let mut choices: Vec<Vec<String>> = Vec::new();
    for keys in usual.into_iter().chain(best).chain(fields.into_iter().map(|field| vec![field])) {
        if keys.iter().all(|name| may_be_key(name, &evaluation.queue, &telling)) && !choices.contains(&keys) {
            choices.push(keys);
        }
    }
    let shown = choices.iter().map(|keys| (keys.join(", "), remark(keys, ranked))).collect();
    cx.open(Picker::with_asides("Items are alike when they share", shown, move |chosen, cx| {
        let mut request = cx.state.request();
        request.read_options.mapping.keys = choices[chosen].clone();
        request.model = Scorecard::by_earlier_labels().ok().map(Into::into);
        request.cut = None;
        request.bar = None;
        cx.run(Command::Load(request.into(), LoadReason::Model));
    }));
}

/// Learning from the truth itself, or from a time or an id, would say nothing of the next item.
fn may_be_key(name: &String, queue: &Queue, telling: &[String]) -> bool {
    let is_time_or_id = [Role::Time, Role::Id].iter().any(|role| queue.roles.get(role) == Some(name));
    queue.find_field(name).is_some() && !is_time_or_id && !is_hidden(name, telling)
}

/// What the picker says beside a choice of keys.
fn remark(keys: &[String], ranked: &[RankedKeys]) -> String {
    match ranked.iter().find(|own| own.keys == keys) {
        Some(own) if own.is_filled_in_later => "looks filled in after triage".to_owned(),
        Some(own) => format!("AUC {:.2}", own.auc),
        None => String::new(),
    }
}
