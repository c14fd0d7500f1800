//! A warning as the screen words it, with a key in place of its advice about flags.

use cutline_core::queue::{Role, Warning, WarningKind};
use cutline_engine::dataset::Evaluation;
use cutline_read::Input;

use super::action::Action;

/// The action that mends what a warning is about, and what the user would do with it.
fn remedy(warning: &Warning) -> Option<(Action, &'static str)> {
    match warning.kind {
        WarningKind::Backwards => Some((Action::Invert, "turn the score round")),
        WarningKind::BarUnits | WarningKind::GuessedBar | WarningKind::NoRule | WarningKind::OtherScale => {
            Some((Action::Settings, "type a bar"))
        }
        WarningKind::NoSignal => Some((Action::Learn, "learn a score from labels")),
        WarningKind::UnusedField(Role::Group) | WarningKind::RepeatedIds => {
            Some((Action::Mapping, "name the field that says which items are one incident"))
        }
        WarningKind::Unreadable(Role::Severity | Role::Truth | Role::Verdict) | WarningKind::NoCloseVerdict => {
            Some((Action::Mapping, "say what the values mean"))
        }
        WarningKind::Missing(_) | WarningKind::RoleLost(_) | WarningKind::UnusedField(_) | WarningKind::UnknownDays => {
            Some((Action::Mapping, "say which field holds what"))
        }
        _ => None,
    }
}

/// Where a key does what a flag would, the key takes the place of the advice about the flag.
pub(crate) fn warning_in_words<'a>(
    warning: &Warning,
    evaluation: &Evaluation,
    key: &dyn Fn(Action) -> &'a str,
) -> String {
    match remedy(warning) {
        Some((action, aim)) => format!("{} Use {} to {aim}.", without_flags(warning, evaluation), key(action)),
        None => without_folder(&warning.text, evaluation),
    }
}

/// What a warning has found, without its advice about flags.
pub(crate) fn without_flags(warning: &Warning, evaluation: &Evaluation) -> String {
    let mut findings = Vec::new();
    for (place, sentence) in warning.text.split(". ").enumerate() {
        let mut clauses = Vec::new();
        for clause in sentence.trim_end_matches('.').split("; ") {
            // The opening says what is wrong, even if it quotes a value that looks like a flag.
            let is_opening = place == 0 && clauses.is_empty();
            if !is_opening && names_flag(clause) {
                break;
            }
            clauses.push(clause);
        }
        if !clauses.is_empty() {
            findings.push(clauses.join("; "));
        }
    }
    without_folder(&format!("{}.", findings.join(". ")), evaluation)
}

fn names_flag(clause: &str) -> bool {
    clause.split(' ').any(|word| word.starts_with("--"))
}

/// A queue of one file is called by its name alone, as in the header. Its folder would crowd out the finding.
fn without_folder(text: &str, evaluation: &Evaluation) -> String {
    match evaluation.request.inputs.as_slice() {
        [Input::Path(path)] if path.is_absolute() => {
            text.replace(&*path.to_string_lossy(), &path.file_name().unwrap_or_default().to_string_lossy())
        }
        _ => text.to_owned(),
    }
}
