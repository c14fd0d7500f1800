//! How a learned model names an input that is a signal of the message model, and no field of the queue.

pub(super) const PREFIX: &str = "message@";

/// The version and the signal that an input such as `message@3 problem` names. `None` for a field.
pub(super) fn parts_of(input: &str) -> Option<(u32, &str)> {
    let (version, signal) = input.strip_prefix(PREFIX)?.split_once(' ')?;
    Some((version.parse().ok()?, signal))
}

/// The signal that an input names, such as `problem`. `None` for a field.
pub(super) fn signal_of(input: &str) -> Option<&str> {
    parts_of(input).map(|(_, signal)| signal)
}
