//! The one line in which a run says what it did.

use cutline_app::report::records::trail;
use cutline_app::report::text::{joined, nonzero};
use cutline_connect::consoles::Report;
use cutline_engine::apply::Ending;
use cutline_engine::explain::format::counted;
use jiff::Timestamp;

use super::Args;

/// What each step of a round came to.
pub struct Tally<'a> {
    pub ending: &'a Ending,
    pub report: &'a Report,
    /// The labels on the items that have closed or changed in the console.
    pub labels: u64,
}

impl Tally<'_> {
    /// Such as `7 items: 4 closed, 3 escalated. Console: 4 closed, 1 reopened. Read 2 labels.` Under `--every` the line
    /// starts with the time, since nothing else in a log tells the rounds apart.
    pub fn line(&self, args: &Args, began: Timestamp) -> String {
        let parts = [
            args.every.map(|_| trail::moment(began)),
            Some(trail::ending(self.ending)),
            written(self.report, args.writing.yes),
            (self.labels > 0).then(|| format!("Read {}.", counted(self.labels, "label"))),
        ];
        joined(&parts, " ")
    }
}

/// What became of the console. `None` when it needed no write.
fn written(report: &Report, is_real: bool) -> Option<String> {
    let [closed, dismissed, reopened, skipped] = if is_real {
        ["closed", "dismissed", "reopened", "skipped"]
    } else {
        ["to close", "to dismiss", "to reopen", "to skip"]
    };
    let counts = [
        nonzero(report.closed, closed),
        nonzero(report.dismissed, dismissed),
        nonzero(report.reopened, reopened),
        nonzero(report.skipped, skipped),
        nonzero(report.failed, "failed"),
        nonzero(report.held_back, "held back"),
        nonzero(report.left, "waiting"),
    ];
    let counts = joined(&counts, ", ");
    let advice = if is_real { "" } else { "; nothing is written without --yes" };
    (!counts.is_empty()).then(|| format!("Console: {counts}{advice}."))
}
