//! Results for people at a terminal.

use cutline_core::policy::{Bar, Counts, Figures, Floor, Load, Outcome, Slice, Stop};
use cutline_core::queue::{Record, Role};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{amount, capitalised, count, counted, hours, inert, value};
use cutline_engine::explain::terms::Terms;
use cutline_engine::explain::{decision, exceptions, grounds, headline, sample, sentences, verdict};
use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;

/// Columns in `align` run left (`<`) or right (`>`). Each line is indented by two spaces.
pub fn table(align: &str, rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| inert(cell).width()).max();
    let widths: Vec<usize> = (0..align.len()).map(|column| width(column).unwrap_or(0)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).zip(align.chars()).map(|((cell, width), side)| {
            let (cell, padding) = (inert(cell), " ".repeat(width - inert(cell).width()));
            if side == '>' { format!("  {padding}{cell}") } else { format!("  {cell}{padding}") }
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// A sentence or several, wrapped beside a heading.
pub fn paragraph(heading: &str, text: &str) -> String {
    let first = format!("{heading:<13}");
    let rest = " ".repeat(13);
    let options = textwrap::Options::new(WIDTH).initial_indent(&first).subsequent_indent(&rest);
    textwrap::fill(&inert(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}

fn cells(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

pub fn evaluation(evaluation: &Evaluation, bars: &[Bar]) -> String {
    let figures = evaluation.figures();
    let mut out = format!("{}\n\n", inert(&summary(evaluation, &figures)));
    out += &paragraph("Rule", &sentences::rule(evaluation, figures.setting));
    out += &format!("\n{}\n", matrix(evaluation, &figures.counts));
    let headline = evaluation.headline();
    out += &paragraph("Saved", &headline::saved(&headline, &evaluation.goals));
    out += &paragraph("Missed", &headline::missed(&headline, Terms::of(evaluation)));
    if figures.setting.floor != Floor::Off {
        let floor = format!(
            "{} and above: {}. It alone kept {} open, {} of them real.",
            figures.setting.floor.name(&evaluation.queue.scale),
            load(&figures.floor_load),
            count(figures.overridden),
            count(figures.incidents_saved)
        );
        out += &paragraph("Floor", &floor);
    }
    out += &paragraph("Load", &load(&figures.load));
    out.extend(sentences::budget(&figures, evaluation.goals.budget).map(|budget| paragraph("Budget", &budget)));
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
        let rows = evaluation.sweep(bars).into_iter().map(|stop| {
            let mark = if stop.setting == figures.setting { "▸" } else { "" };
            [vec![mark.to_owned()], stop_cells(&stop)].concat()
        });
        let header = [cells(&[""]), stop_header()].concat();
        out += &format!("\nSweep\n{}", table("<>>>><", &[header].into_iter().chain(rows).collect::<Vec<_>>()));
    }
    out
}

fn summary(evaluation: &Evaluation, figures: &Figures) -> String {
    let span = evaluation.calendar.as_ref().map(|calendar| format!("{} to {}", calendar.span().0, calendar.span().1));
    let nonzero = |number: u64, what: &str| (number > 0).then(|| format!("{} {what}", count(number)));
    let parts = [
        Some(evaluation.request.title()),
        Some(evaluation.request.selection.in_words()).filter(|words| !words.is_empty()),
        Some(counted(figures.counts.total(), "item")),
        figures.days.map(|days| counted(days.into(), "day")),
        span,
        evaluation.model.as_ref().map(|model| format!("{} model", model.card.name)),
        nonzero(evaluation.index.unreadable, "unreadable"),
        nonzero(figures.counts.of(Outcome::Excluded), "excluded"),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn matrix(evaluation: &Evaluation, counts: &Counts) -> String {
    let row = |truth: &str, kept: Outcome, closed: Outcome| {
        cells(&[truth, &count(counts.of(kept)), kept.name(), &count(counts.of(closed)), closed.name()])
    };
    let mut rows = vec![
        cells(&["", &evaluation.words.escalated, "", &evaluation.words.closed]),
        row("real", Outcome::Caught, Outcome::Missed),
        row("benign", Outcome::Noise, Outcome::Cleared),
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

fn load(load: &Load) -> String {
    let per_day = load.per_day.map(|per_day| format!(", {} a day", amount(per_day)));
    let peak = load.peak_day.map(|peak| format!(" (peak {})", count(peak)));
    format!("{} to read{}{}", count(load.items), per_day.unwrap_or_default(), peak.unwrap_or_default())
}

fn stop_header() -> Vec<String> {
    cells(&["bar", "hours saved", "missed", "read a day", ""])
}

fn stop_cells(stop: &Stop) -> Vec<String> {
    let standing = [(stop.certified, "certified"), (stop.load.over_budget == Some(true), "over budget")];
    vec![
        stop.setting.bar.to_string(),
        hours(stop.minutes_saved),
        count(stop.incidents_missed),
        stop.load.per_day.map_or("-".to_owned(), amount),
        standing.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect::<Vec<_>>().join(", "),
    ]
}

/// The best certified bar of each floor.
pub fn floors(evaluation: &Evaluation, best: &[(Floor, Option<Stop>)]) -> String {
    let rows = best.iter().map(|(floor, stop)| {
        let mark = if *floor == evaluation.setting.floor { "▸" } else { "" };
        let figures =
            stop.as_ref().map_or_else(|| cells(&["-", "-", "-", "-", "no certified bar clears anything"]), stop_cells);
        [cells(&[mark, floor.name(&evaluation.queue.scale)]), figures].concat()
    });
    let header = [cells(&["", "floor"]), stop_header()].concat();
    format!(
        "\nBest certified bar of each floor\n{}",
        table("<<>>>><", &[header].into_iter().chain(rows).collect::<Vec<_>>())
    )
}

pub fn slices(field: &str, slices: &[Slice]) -> String {
    const SHOWN: usize = 60;
    const CELLS: [Outcome; 4] = [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed];
    let header =
        [cells(&[&field.replace(',', " · "), "items"]), cells(&CELLS.map(Outcome::name)), cells(&["unlabelled"])]
            .concat();
    let rows = slices.iter().take(SHOWN).map(|Slice { value, counts, .. }| {
        let figures =
            [counts.total()].into_iter().chain(CELLS.map(|cell| counts.of(cell))).chain([counts.unlabelled()]);
        let name = if value.is_empty() { "(none)".to_owned() } else { value.chars().take(80).collect() };
        [name].into_iter().chain(figures.map(count)).collect()
    });
    let more = slices
        .len()
        .checked_sub(SHOWN)
        .filter(|more| *more > 0)
        .map(|more| format!("  and {more} more; --json has them all\n"));
    format!(
        "\nSlices\n{}{}",
        table("<>>>>>>", &[header].into_iter().chain(rows).collect::<Vec<_>>()),
        more.unwrap_or_default()
    )
}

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

/// An item's breakdown and decision.
pub fn item_in_full(evaluation: &Evaluation, row: usize, record: &Record) -> String {
    let queue = &evaluation.queue;
    let explanation = evaluation.explain(row, record);
    let title = queue.title_of(row, record).unwrap_or_default();
    let mut out = format!("{}\n\n", inert(&format!("{}  {title}  ({})", queue.id_of(record), record.place)));
    if let Some(score) = explanation.score {
        let shown = explanation.steps.iter().filter(|step| step.name != "rounding" || step.points.abs() >= 0.005);
        let steps = shown.map(|step| {
            let product =
                step.factors.map(|(signal, weight)| format!("{} × {weight}", value(signal))).unwrap_or_default();
            vec![step.name.clone(), product, format!("{:+.2}", step.points), step.note.clone()]
        });
        let total = cells(&[
            &evaluation.words.score,
            "",
            &format!("{score:.2}"),
            explanation.band.as_deref().unwrap_or_default(),
        ]);
        out += &format!("{}\n", table("<>><", &steps.chain([total]).collect::<Vec<_>>()));
    }
    if let Some(header) = explanation.table.first() {
        out += &format!("{}\n", table(&"<".repeat(header.len()), &explanation.table));
    }
    out.extend((!explanation.flags.is_empty()).then(|| paragraph("Flags", &explanation.flags.join(", "))));
    out.extend(explanation.notes.iter().map(|note| paragraph("Note", note)));
    out.extend(queue.role_text(record, Role::Reason).map(|reason| paragraph("Reason", &reason)));
    out + &paragraph("Decision", &decision::in_full(evaluation, row, &explanation).join(" "))
}
