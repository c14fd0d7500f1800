//! cutline's own closures come back in a console's export. Whatever the mapping says, they are no labels.

use cutline_core::queue::condition::Condition;
use cutline_core::queue::pulled::{CLOSURE, COMMENT, STATE, State};
use cutline_core::queue::same_name;

/// For each console: the fields that a closure sets, and how its export shows that they are still cutline's.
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

/// The conditions under which a value of the field `truth` is cutline's own, each with the fields that it reads.
/// Those stand beside `truth`, in whatever wraps it, and an export may have them only far down.
pub(crate) fn conditions(truth: &str) -> Vec<(Condition, Vec<String>)> {
    let wrapper_of = |set: &str| {
        let (wrapper, name) = truth.split_at_checked(truth.len().checked_sub(set.len())?)?;
        (same_name(name, set) && (wrapper.is_empty() || wrapper.ends_with('.'))).then_some(wrapper)
    };
    let of = |(set, sign): (&[&str], String)| {
        let wrapper = set.iter().find_map(|name| wrapper_of(name))?;
        let condition: Condition = sign.parse().expect("the conditions are constants");
        let fields = condition.fields().iter().map(|field| format!("{wrapper}{field}")).collect();
        Some((condition, fields))
    };
    signs().into_iter().filter_map(of).collect()
}
