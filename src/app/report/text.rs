//! Results for people at a terminal.

use cutline_core::policy::{Bar, Counts, Figures, Floor, Load, Outcome, Slice, Stop};
use cutline_core::queue::{Marks, Record, Role};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{amount, capitalised, count, counted, hours, inert, value};
use cutline_engine::explain::reasons::{self, Extent, Kind, Row};
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{decision, exceptions, grounds, headline, reports, sample, sentences, verdict};
use cutline_score::Body;
use unicode_width::UnicodeWidthStr;

/// The column at which paragraphs wrap.
const WIDTH: usize = 100;

/// Columns in `align` run left (`<`) or right (`>`). Each line is indented by two spaces.
pub fn table(align: &str, rows: &[Vec<String>]) -> String {
    let widths: Vec<usize> = (0..align.len()).map(|column| column_width(rows, column)).collect();
    rows.iter().map(|row| table_line(row, &widths, align)).collect()
}

fn column_width(rows: &[Vec<String>], column: usize) -> usize {
    let cells = rows.iter().filter_map(|row| row.get(column));
    cells.map(|cell| inert(cell).width()).max().unwrap_or(0)
}

fn table_line(row: &[String], widths: &[usize], align: &str) -> String {
    let mut line = String::new();
    for ((cell, width), side) in row.iter().zip(widths).zip(align.chars()) {
        let cell = inert(cell);
        let padding = " ".repeat(width - cell.width());
        line += &if side == '>' { format!("  {padding}{cell}") } else { format!("  {cell}{padding}") };
    }
    format!("{}\n", line.trim_end())
}

/// A sentence or several, wrapped beside a heading.
pub fn paragraph(heading: &str, text: &str) -> String {
    let first = format!("{heading:<13}");
    let rest = " ".repeat(13);
    let options = textwrap::Options::new(WIDTH).initial_indent(&first).subsequent_indent(&rest);
    textwrap::fill(&inert(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}

/// One row of a [`table`].
pub fn cells(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

/// What `eval` prints. `bars` are the stops of the sweep; without any, the evaluation picks its own.
pub fn evaluation(evaluation: &Evaluation, bars: &[Bar]) -> String {
    let figures = evaluation.figures();
    let mut out = format!("{}\n\n", inert(&summary(evaluation, &figures)));
    out += &paragraph("Rule", &sentences::rule(evaluation, figures.setting));
    out += &format!("\n{}\n", matrix(evaluation, &figures.counts));
    let headline = evaluation.headline();
    out += &paragraph("Saved", &headline::saved(&headline, &evaluation.goals));
    out += &paragraph("Missed", &headline::missed(&headline, Terms::of(evaluation)));
    if figures.setting.floor != Floor::Off {
        out += &paragraph("Floor", &floor_cost(evaluation, &figures));
    }
    out += &paragraph("Load", &load(&figures.load));
    if let Some(budget) = sentences::budget(&figures, evaluation.goals.budget) {
        out += &paragraph("Budget", &budget);
    }
    let certificate = evaluation.certificate();
    out += &paragraph("Certificate", &verdict::in_full(evaluation, &certificate));
    out += &paragraph("", &grounds::assumptions(evaluation, &certificate).join(" "));
    if let Some(own) = certificate.sample.as_ref().filter(|_| certificate.deciding_sample().is_none()) {
        out += &paragraph("Sample", &capitalised(&sample::findings(own)));
    }
    if !evaluation.exceptions.list.is_empty() {
        let rows: Vec<Vec<String>> =
            exceptions::rows(evaluation).into_iter().map(|row| vec![row.name, row.action, row.effect]).collect();
        out += &format!("\nExceptions\n{}", table("<<<", &rows));
    }
    if evaluation.cut.has_number() {
        out += &format!("\nSweep\n{}", sweep(evaluation, &figures, bars));
    }
    out
}

fn floor_cost(evaluation: &Evaluation, figures: &Figures) -> String {
    format!(
        "{} and above: {}. It alone kept {} open, {} of them real.",
        figures.setting.floor.name(&evaluation.queue.scale),
        load(&figures.floor_load),
        count(figures.overridden),
        count(figures.incidents_saved)
    )
}

fn sweep(evaluation: &Evaluation, figures: &Figures, bars: &[Bar]) -> String {
    let mut rows = vec![[cells(&[""]), stop_header()].concat()];
    for stop in evaluation.sweep(bars) {
        let mark = if stop.setting == figures.setting { "▸" } else { "" };
        rows.push([cells(&[mark]), stop_cells(&stop)].concat());
    }
    table("<>>>><", &rows)
}

/// A count with its word, or `None` when there is nothing to count.
pub fn nonzero(number: u64, what: &str) -> Option<String> {
    (number > 0).then(|| format!("{} {what}", count(number)))
}

/// The parts that are present, with `separator` between them.
pub fn joined(parts: &[Option<String>], separator: &str) -> String {
    let present: Vec<&str> = parts.iter().flatten().map(String::as_str).collect();
    present.join(separator)
}

/// The first and the last day of the queue. `None` for a queue without times.
pub(super) fn span(evaluation: &Evaluation) -> Option<String> {
    let (first, last) = evaluation.calendar.as_ref()?.span();
    Some(format!("{first} to {last}"))
}

/// The first line, which says what was read.
fn summary(evaluation: &Evaluation, figures: &Figures) -> String {
    let parts = [
        Some(evaluation.request.title()),
        Some(evaluation.request.selection.in_words()).filter(|words| !words.is_empty()),
        Some(counted(figures.counts.total(), "item")),
        figures.days.map(|days| counted(days.into(), "day")),
        span(evaluation),
        evaluation.model.as_ref().map(|model| format!("{} model", model.card.name)),
        nonzero(evaluation.index.unreadable, lacking_evidence(evaluation)),
        nonzero(figures.counts.of(Outcome::Excluded), "excluded"),
    ];
    joined(&parts, " · ")
}

/// The word for items that cannot close for lack of evidence. A model also flags a value that it has never seen.
fn lacking_evidence(evaluation: &Evaluation) -> &'static str {
    match evaluation.why_unfitted() {
        Some(_) => "unscored",
        None if evaluation.model.is_some() => "flagged",
        None => "unreadable",
    }
}

fn matrix(evaluation: &Evaluation, counts: &Counts) -> String {
    let mut rows = vec![
        cells(&["", &evaluation.words.escalated, "", &evaluation.words.closed]),
        matrix_row(counts, "real", Outcome::Caught, Outcome::Missed),
        matrix_row(counts, "benign", Outcome::Noise, Outcome::Cleared),
    ];
    if counts.unlabelled() > 0 {
        rows.push(cells(&[
            "unlabelled",
            &count(counts.of(Outcome::Escalated)),
            "",
            &count(counts.of(Outcome::Closed)),
        ]));
    }
    table("<><><", &rows)
}

fn matrix_row(counts: &Counts, truth: &str, kept: Outcome, closed: Outcome) -> Vec<String> {
    cells(&[truth, &count(counts.of(kept)), kept.name(), &count(counts.of(closed)), closed.name()])
}

fn load(load: &Load) -> String {
    let per_day = load.per_day.map(|per_day| format!(", {} a day", amount(per_day)));
    let peak = load.peak_day.map(|peak| format!(" (peak {})", count(peak)));
    format!("{} to read{}{}", count(load.items), per_day.unwrap_or_default(), peak.unwrap_or_default())
}

fn stop_header() -> Vec<String> {
    cells(&["bar", "hours saved", "missed", "read a day", ""])
}

fn stop_cells(stop: &Stop) -> Vec<String> {
    let mut standing = Vec::new();
    if stop.certified {
        standing.push("certified");
    }
    if stop.load.over_budget == Some(true) {
        standing.push("over budget");
    }
    vec![
        stop.setting.bar.to_string(),
        hours(stop.minutes_saved),
        count(stop.incidents_missed),
        stop.load.per_day.map_or("-".to_owned(), amount),
        standing.join(", "),
    ]
}

/// The best certified bar of each floor.
pub(super) fn floors(evaluation: &Evaluation, best: &[(Floor, Option<Stop>)]) -> String {
    let mut rows = vec![[cells(&["", "floor"]), stop_header()].concat()];
    for (floor, stop) in best {
        let mark = if *floor == evaluation.setting.floor { "▸" } else { "" };
        let figures = match stop {
            Some(stop) => stop_cells(stop),
            None => cells(&["-", "-", "-", "-", reports::NO_BAR_AT_FLOOR]),
        };
        rows.push([cells(&[mark, floor.name(&evaluation.queue.scale)]), figures].concat());
    }
    format!("\n{}\n{}", reports::BEST_OF_EACH_FLOOR, table("<<>>>><", &rows))
}

/// The matrix for each value of `field`, which may be several fields with commas between them.
pub fn slices(field: &str, slices: &[Slice]) -> String {
    const SHOWN: usize = 60;
    const CELLS: [Outcome; 4] = [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed];
    let mut header = cells(&[&field.replace(',', " · "), "items"]);
    header.extend(cells(&CELLS.map(Outcome::name)));
    header.push("unlabelled".to_owned());
    let mut rows = vec![header];
    for Slice { value, counts, .. } in slices.iter().take(SHOWN) {
        let name = if value.is_empty() { "(none)".to_owned() } else { value.chars().take(80).collect() };
        let mut row = vec![name, count(counts.total())];
        row.extend(CELLS.map(|cell| count(counts.of(cell))));
        row.push(count(counts.unlabelled()));
        rows.push(row);
    }
    let mut out = format!("\nSlices\n{}", table("<>>>>>>", &rows));
    if slices.len() > SHOWN {
        out += &format!("  and {} more; --json has them all\n", slices.len() - SHOWN);
    }
    out
}

/// The heading over the lines that [`item_line`] makes.
pub const ITEM_HEADER: &str = "   score  decision  rule        id  title  ⚑ flags";

/// One line of `score`.
pub fn item_line(evaluation: &Evaluation, row: usize, record: &Record) -> String {
    let queue = &evaluation.queue;
    let explanation = evaluation.explain(row, record);
    let rule = evaluation.decider().rule(row, evaluation.setting);
    let score = explanation.score.map_or("-".to_owned(), value);
    let title = queue.title_of(row, record).map(|title| format!("  {title}")).unwrap_or_default();
    let flags: String = explanation.flags.iter().map(|flag| format!("  ⚑ {flag}")).collect();
    inert(&format!("{score:>8}  {:<8}  {:<10}  {}{title}{flags}", rule.decision(), rule.name(), queue.id_of(record)))
        .into_owned()
}

/// An item's breakdown and decision, and what its model shows of it.
pub fn item_in_full(evaluation: &Evaluation, row: usize, record: &Record, extent: Extent) -> String {
    let queue = &evaluation.queue;
    let explanation = evaluation.explain_in_words(row, record);
    let title = queue.title_of(row, record).map(|title| format!("  {title}")).unwrap_or_default();
    let mut out = format!("{}\n\n", inert(&format!("{}{title}  ({})", queue.id_of(record), record.place)));
    if !explanation.reasons.is_empty() {
        out += &breakdown(&reasons::rows(&explanation, &evaluation.words.score, extent), extent);
        if extent == Extent::Folded && reasons::folds_any(&explanation) {
            out += "  --all shows every part.\n";
        }
        out += "\n";
    }
    if let Some(header) = explanation.table.first() {
        out += &format!("{}\n", table(&"<".repeat(header.len()), &explanation.table));
    }
    for note in &explanation.notes {
        out += &paragraph("Note", note);
    }
    if let Some(reason) = queue.role_text(record, Role::Reason) {
        out += &paragraph("Reason", &reason);
    }
    out += &paragraph("Decision", &decision::in_one_text(evaluation, row, &explanation));
    out + &model_sections(evaluation, row, record)
}

/// A breakdown as a table, whose last column wraps.
fn breakdown(rows: &[Row], extent: Extent) -> String {
    const LEAST_EVIDENCE: usize = 40;
    let mut cells = Vec::new();
    for row in rows {
        let mark = if row.kind == Kind::Flag { "⚑ " } else { "" };
        cells.push(vec![format!("{mark}{}", row.words), row.points.clone()]);
    }
    let room = WIDTH.saturating_sub(column_width(&cells, 0) + column_width(&cells, 1) + 6).max(LEAST_EVIDENCE);
    let mut lines = Vec::new();
    for (row, mut line) in rows.iter().zip(cells) {
        let whole = row.in_full();
        let is_shortened = extent == Extent::Folded && row.kind == Kind::Reason && whole.width() > room;
        for piece in textwrap::wrap(&inert(if is_shortened { &row.evidence } else { &whole }), room) {
            line.push(piece.into_owned());
            lines.push(std::mem::replace(&mut line, vec![String::new(); 2]));
        }
    }
    table("<><", &lines)
}

/// The sections that the model adds to the dashboard's detail view. An excluded item has none.
fn model_sections(evaluation: &Evaluation, row: usize, record: &Record) -> String {
    let mut out = String::new();
    let Some(model) = &evaluation.model else { return out };
    if evaluation.queue.marks[row].has(Marks::EXCLUDED) {
        return out;
    }
    for section in model.scorer.sections(&model.card, &evaluation.queue, row, record) {
        let body = match section.body {
            Body::Facts(facts) => {
                let rows: Vec<Vec<String>> = facts.into_iter().map(|(name, value)| vec![name, value]).collect();
                table("<<", &rows)
            }
            Body::Text(words, _) => textwrap::indent(&textwrap::fill(&inert(&words), WIDTH - 2), "  ") + "\n",
        };
        out += &format!("\n{}\n{body}", inert(&section.title));
    }
    out
}
