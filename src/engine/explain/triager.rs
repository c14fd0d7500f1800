//! What is said of one triager, whether it decides alone or is compared with others.

/// The warning for a confidence that runs backwards. `who` starts the sentence: "The triager", or a triager's name.
pub(crate) fn surest_when_wrong(who: &str, auc: f64) -> String {
    format!(
        "{who} is surest when it is wrong: its close verdicts are surer on real items than on benign ones \
         (AUC {auc:.2}). A higher bar closes less but no better; try another prompt, or a second triager."
    )
}
