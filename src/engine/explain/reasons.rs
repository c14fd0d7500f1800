//! Lays a score's reasons out as the lines of a breakdown, for the dashboard, `score` and the report alike.
//!
//! A breakdown has the reasons that count most, one line for the rest, each flag with its cost, and the total. The
//! points are rounded together, so that the figures as printed add up to the total as printed.

use cutline_core::sorting::Ordered;
use cutline_score::{Explanation, Part, Reason};

use super::format::{counted, listed, rounded, value};

/// How many reasons a folded breakdown gives a line of their own.
const TOP: usize = 3;
/// How many of the folded reasons are named.
const NAMED: usize = 3;

/// How much of a breakdown is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Folded,
    Whole,
}

/// What a line of a breakdown stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Reason,
    /// Several reasons together.
    Folded,
    Flag,
    Total,
}

/// One line of a breakdown.
#[derive(Clone, Debug)]
pub struct Row {
    pub kind: Kind,
    pub words: String,
    /// Such as `+21.4`, or `= 78` for the total. It is empty for a line that gives no points.
    pub points: String,
    /// The points as a share of the largest line's, from −1 to 1.
    pub share: f64,
    pub evidence: String,
    /// What may be left out where there is no room.
    pub more: String,
}

impl Row {
    /// The evidence and what follows it.
    pub fn in_full(&self) -> String {
        joined([self.evidence.clone(), self.more.clone()])
    }
}

/// The lines of an item's breakdown. `score_word` is what the queue calls a score. An item without reasons has none.
pub fn rows(explanation: &Explanation, score_word: &str, extent: Extent) -> Vec<Row> {
    let start = explanation.reasons.iter().find(|reason| reason.part == Part::Start);
    let lines = lines(&explanation.reasons, extent);
    // The start is rounded with the other parts, and comes last among them.
    let points: Vec<f64> = lines.iter().map(|(_, line)| line).chain(start).map(|line| line.points).collect();
    let is_only_part = points.iter().filter(|points| **points != 0.0).count() <= 1 && start.is_none();
    let decimals = decimals(&explanation.reasons);
    let shown = if is_only_part { points.clone() } else { rounded_together(&points, decimals) };
    let largest = lines.iter().map(|(_, line)| line.points.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let mut rows = Vec::new();
    for ((kind, line), &points) in lines.into_iter().zip(&shown) {
        let size = if is_only_part { value(points.abs()) } else { format!("{:.decimals$}", points.abs()) };
        let sign = if line.points < 0.0 { '−' } else { '+' };
        let points = if line.points == 0.0 { String::new() } else { format!("{sign}{size}") };
        let Reason { words, evidence, more, split, .. } = line;
        let more = if extent == Extent::Whole { joined([more, split]) } else { more };
        rows.push(Row { kind, words, points, share: line.points / largest, evidence, more });
    }
    let Some(score) = explanation.score else { return rows };
    if let [only] = rows.as_mut_slice()
        && only.kind == Kind::Reason
        && explanation.band.is_none()
        && start.is_none()
    {
        // One part is its own total.
        only.points = value(score).replace('-', "−");
        only.share = 0.0;
        return rows;
    }
    let sum: f64 = shown.iter().sum();
    let sum = if sum.abs() < 1e-12 { 0.0 } else { sum };
    let total = if is_only_part { value(sum) } else { format!("{sum:.decimals$}") };
    let is_rounded = (points.iter().sum::<f64>() - score).abs() > 0.006;
    // A score near zero can lie on either side of a small bar, which its first decimal does not show.
    let is_coarse = !is_rounded && (sum - score).abs() > 0.05 * score.abs();
    let remarks = [
        is_coarse.then(|| format!("more exactly {}", value(score))),
        start.zip(shown.last()).map(|(start, points)| opening(start, *points, decimals)),
        is_rounded.then(|| rounding(points.iter().sum(), sum, score)),
        explanation.band.clone(),
        explanation.chance.as_ref().map(|chance| format!("{chance} likely real")),
    ];
    rows.push(Row {
        kind: Kind::Total,
        words: score_word.to_owned(),
        points: format!("= {}", total.replace('-', "−")),
        share: 0.0,
        evidence: joined(remarks.into_iter().flatten()),
        more: start.filter(|_| extent == Extent::Whole).map(|start| start.more.clone()).unwrap_or_default(),
    });
    rows
}

/// Such as `rounds to 69`. A total that is printed as a half says why it went the way that it did.
fn rounding(exact: f64, printed: f64, score: f64) -> String {
    let score = value(score);
    if is_half(exact) {
        format!("rounds to the even {score}")
    } else if is_half(printed) {
        format!("{} rounds to {score}", rounded(exact, 3))
    } else {
        format!("rounds to {score}")
    }
}

fn is_half(number: f64) -> bool {
    (number.fract().abs() - 0.5).abs() < 1e-9
}

/// Such as `from a start of 44 (as 36% of earlier items were real)`.
fn opening(start: &Reason, points: f64, decimals: usize) -> String {
    let evidence = if start.evidence.is_empty() { String::new() } else { format!(" ({})", start.evidence) };
    format!("from a start of {points:.decimals$}{evidence}")
}

/// Whether the whole breakdown has lines that the folded one lacks.
pub fn folds_any(explanation: &Explanation) -> bool {
    lines(&explanation.reasons, Extent::Whole).len() > lines(&explanation.reasons, Extent::Folded).len()
}

/// Every line but the start and the total, in the order in which they are shown.
fn lines(reasons: &[Reason], extent: Extent) -> Vec<(Kind, Reason)> {
    let mut ranked = of_part(reasons, Part::Reason);
    ranked.order_greatest_first(|reason| reason.points.abs());
    ranked.splice(..0, of_part(reasons, Part::Narrowing));
    let rest: Vec<&Reason> = reasons.iter().filter(|reason| matches!(reason.part, Part::Rest(_))).collect();
    let silent = of_part(reasons, Part::Silent);
    let smaller = ranked.split_off(if extent == Extent::Whole { ranked.len() } else { ranked.len().min(TOP) });
    let mut lines: Vec<(Kind, Reason)> = ranked.iter().map(|&reason| (Kind::Reason, reason.clone())).collect();
    // Flags come before the small change, since a short screen may show no more.
    lines.extend(of_part(reasons, Part::Flag).into_iter().map(|flag| (Kind::Flag, flag.clone())));
    match extent {
        Extent::Whole => lines.extend(rest.iter().chain(&silent).map(|&reason| (Kind::Folded, reason.clone()))),
        Extent::Folded => lines.extend(folded(&smaller, &rest, &silent).map(|line| (Kind::Folded, line))),
    }
    lines.extend(of_part(reasons, Part::Limit).into_iter().map(|limit| (Kind::Folded, limit.clone())));
    lines
}

fn of_part(reasons: &[Reason], part: Part) -> Vec<&Reason> {
    reasons.iter().filter(|reason| reason.part == part).collect()
}

/// One line for the `smaller` reasons and the `rest`. With neither, it names the signals that gave nothing, since those
/// are why a low score is low.
fn folded(smaller: &[&Reason], rest: &[&Reason], silent: &[&Reason]) -> Option<Reason> {
    let silent: Vec<String> = silent.iter().map(|reason| reason.words.clone()).collect();
    let unlisted: usize = rest.iter().map(|reason| if let Part::Rest(count) = reason.part { count } else { 0 }).sum();
    if smaller.len() + unlisted == 0 {
        return (!silent.is_empty()).then(|| Reason::new("no points for", 0.0, listed(&silent, "or")));
    }
    let points: f64 = smaller.iter().chain(rest).map(|reason| reason.points).sum();
    // Those that pull the same way as their sum are the ones that explain it.
    let leading = smaller.iter().filter(|reason| reason.points * points >= 0.0);
    let named: Vec<String> =
        leading.take(NAMED).map(|reason| reason.name.as_ref().unwrap_or(&reason.words).clone()).collect();
    let opening = if named.is_empty() || named.len() == smaller.len() + unlisted { "" } else { "such as " };
    let nothing = if silent.is_empty() { String::new() } else { format!("no points for {}", listed(&silent, "or")) };
    Some(Reason {
        words: counted((smaller.len() + unlisted) as u64, "smaller reason"),
        points,
        more: joined([format!("{opening}{}", named.join(", ")), nothing]),
        ..Reason::default()
    })
}

/// As few decimals as tell the reasons apart.
fn decimals(reasons: &[Reason]) -> usize {
    let others = reasons.iter().filter(|reason| !matches!(reason.part, Part::Start | Part::Rest(_)));
    let largest = others.map(|reason| reason.points.abs()).fold(0.0, f64::max);
    let most = if largest < 2.0 { 2 } else { 1 };
    let are_whole = reasons.iter().all(|reason| !rounded(reason.points, 6).contains('.'));
    if are_whole { 0 } else { most }
}

/// Rounds each part so that the rounded parts add up to the rounded sum. The parts that were nearest to rounding the
/// other way give way first, so no part moves by as much as one last digit.
fn rounded_together(parts: &[f64], decimals: usize) -> Vec<f64> {
    let per_unit = 10_f64.powi(decimals as i32);
    let mut units: Vec<f64> = parts.iter().map(|part| (part * per_unit).round()).collect();
    let lacking = (parts.iter().sum::<f64>() * per_unit).round() - units.iter().sum::<f64>();
    let way = lacking.signum();
    for _ in 0..(lacking.abs() as usize).min(parts.len()) {
        let gaps = parts.iter().zip(&units).map(|(part, units)| (part * per_unit - units) * way);
        if let Some((place, _)) = gaps.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            units[place] += way;
        }
    }
    units.iter().map(|units| units / per_unit + 0.0).collect()
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(printed: &str) -> f64 {
        printed.trim_start_matches("= ").replace('−', "-").parse().unwrap_or(0.0)
    }

    #[test]
    fn the_printed_parts_add_up_to_the_printed_total() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2_000 {
            let scale = [0.3, 4.0, 60.0][random.usize(..3)];
            let mut reasons = vec![Reason { part: Part::Start, ..Reason::new("start", random.f64() * 50.0, "") }];
            for _ in 0..random.usize(1..12) {
                let part = [Part::Reason, Part::Reason, Part::Flag, Part::Rest(5)][random.usize(..4)];
                reasons.push(Reason { part, ..Reason::new("a", (random.f64() - 0.5) * scale, "") });
            }
            let score: f64 = reasons.iter().map(|reason| reason.points).sum();
            let explanation = Explanation { score: Some(score), reasons, ..Explanation::default() };
            for extent in [Extent::Folded, Extent::Whole] {
                let mut rows = rows(&explanation, "score", extent);
                let total = rows.pop().unwrap();
                let start = number(total.evidence.rsplit(' ').next().unwrap());
                let sum: f64 = rows.iter().map(|row| number(&row.points)).sum();
                assert!((start + sum - number(&total.points)).abs() < 1e-9, "{rows:?} {total:?}");
                assert!((number(&total.points) - score).abs() < 0.051);
            }
        }
    }

    #[test]
    fn three_reasons_stand_alone_and_a_flag_is_never_folded() {
        let mut reasons: Vec<Reason> = (1..=5).map(|size| Reason::new(format!("r{size}"), size.into(), "")).collect();
        reasons.push(Reason { part: Part::Flag, ..Reason::new("thin", -0.5, "few sources") });
        let explanation = Explanation { score: Some(14.5), reasons, ..Explanation::default() };
        let rows = rows(&explanation, "score", Extent::Folded);
        let printed: Vec<String> = rows.iter().map(|row| format!("{} {}", row.words, row.points)).collect();
        assert_eq!(printed, ["r5 +5.0", "r4 +4.0", "r3 +3.0", "thin −0.5", "2 smaller reasons +3.0", "score = 14.5"]);
        assert_eq!(rows[4].more, "r2, r1");
    }
}
