//! cutline's own closures come back in a console's export. Whatever the mapping says, such closures are no labels.

use cutline_core::queue::condition::Condition;
use cutline_core::queue::pulled::{CLOSURE, COMMENT, STATE, State};
use cutline_core::queue::same_name;

/// The usual names of the fields in which a ticket system says how a ticket ended. cutline's closure sets them, or the
/// user's own program or workflow does.
const ENDINGS: [&str; 13] = [
    "state",
    "state_reason",
    "stateReason",
    "status",
    "status.name",
    "statusCategory.key",
    "statusCategory.name",
    "resolution",
    "resolution.name",
    "resolution_code",
    "close_code",
    "close_reason",
    "closed_reason",
];

/// For each console: the fields that a closure sets, and the condition under which the export shows that their values
/// are still cutline's.
fn signs() -> [(&'static [&'static str], String); 10] {
    let tagged = format!("kibana.alert.workflow_tags contains '{COMMENT}'");
    let automated = "kibana.alert.workflow_reason == automated_closure";
    let unexplained = "not kibana.alert.workflow_reason contains positive";
    let declined = "resolution contains won or resolution contains declined";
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
        // Jira's CSV repeats the column for each comment, and its API has all comments in one field.
        (&["resolution", "resolution.name"], format!("({}) and ({declined})", in_any_comment())),
        (&["status", "status.name"], in_any_comment()),
        (&["stateReason", "state"], format!("comments contains '{COMMENT}' and stateReason == NOT_PLANNED")),
        (&["cutline_closure.state"], format!("{CLOSURE}.comment contains '{COMMENT}'")),
        (&[STATE], is_stamped_as_own()),
    ]
}

fn is_stamped_as_own() -> String {
    format!("{STATE} == {}", State::ClosedByCutline.name())
}

fn in_any_comment() -> String {
    let columns = ["comment".to_owned()].into_iter().chain((2..=9).map(|number| format!("comment_{number}")));
    columns.map(|column| format!("{column} contains '{COMMENT}'")).collect::<Vec<_>>().join(" or ")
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
    // A pull's stamps stand at the top of a record, whatever wraps `truth`.
    if ENDINGS.iter().any(|name| wrapper_of(truth, name).is_some()) {
        let condition: Condition = is_stamped_as_own().parse().expect("the condition is a constant");
        conditions.push((condition, vec![STATE.to_owned()]));
    }
    conditions
}

/// What stands before `name` in the dotted `path`, with its dot. `None` unless the path ends in that name.
fn wrapper_of<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    let (wrapper, ending) = path.split_at_checked(path.len().checked_sub(name.len())?)?;
    (same_name(ending, name) && (wrapper.is_empty() || wrapper.ends_with('.'))).then_some(wrapper)
}
