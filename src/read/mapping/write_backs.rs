//! cutline's own closures come back in a console's export. Whatever the mapping says, such closures are no labels.

use cutline_core::queue::condition::Condition;
use cutline_core::queue::pulled::{CLOSURE, COMMENT, STATE, State};
use cutline_core::queue::same_name;

/// For each console: the fields that a closure sets, and the condition under which the export shows that their values
/// are still cutline's.
fn signs() -> [(&'static [&'static str], String); 7] {
    let tagged = format!("kibana.alert.workflow_tags contains '{COMMENT}'");
    let automated = "kibana.alert.workflow_reason == automated_closure";
    let unexplained = "not kibana.alert.workflow_reason contains positive";
    let resolved =
        "status == resolved and not classification contains positive and not classification contains expected";
    [
        (&["dismissed_reason", "dismissed_comment", "state"], format!("dismissed_comment contains '{COMMENT}'")),
        (&["kibana.alert.workflow_reason"], format!("{tagged} and {automated}")),
        (&["kibana.alert.workflow_status"], format!("{tagged} and {unexplained}")),
        (
            &["classification", "status"],
            format!("classificationComment contains '{COMMENT}' and classification == Undetermined"),
        ),
        (&["classification", "status"], format!("comments contains '{COMMENT}' and {resolved}")),
        (&["cutline_closure.state"], format!("{CLOSURE}.comment contains '{COMMENT}'")),
        (&[STATE], format!("{STATE} == {}", State::ClosedByCutline.name())),
    ]
}

/// The conditions under which a value of the field `truth` is cutline's own, each with the fields that the condition
/// reads. Those fields stand beside `truth`, in whatever object wraps `truth`. They are asked for even if unseen so
/// far, since an export may have them only far down.
pub(crate) fn conditions(truth: &str) -> Vec<(Condition, Vec<String>)> {
    let mut conditions = Vec::new();
    for (set_fields, sign) in signs() {
        let Some(wrapper) = set_fields.iter().find_map(|name| wrapper_of(truth, name)) else { continue };
        let condition: Condition = sign.parse().expect("the conditions are constants");
        let fields = condition.fields().iter().map(|field| format!("{wrapper}{field}")).collect();
        conditions.push((condition, fields));
    }
    conditions
}

/// What stands before `name` in the dotted `path`, with its dot. `None` unless the path ends in that name.
fn wrapper_of<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    let (wrapper, ending) = path.split_at_checked(path.len().checked_sub(name.len())?)?;
    (same_name(ending, name) && (wrapper.is_empty() || wrapper.ends_with('.'))).then_some(wrapper)
}
