//! The labelled rows of a queue, as the learner counts them.

use cutline_core::queue::{Marks, Queue, Truth, counted};
use cutline_score::learned::LEAST_LABELS;

/// Whether the row has a label, and a record that can be read.
pub(crate) fn is_usable(queue: &Queue, row: usize) -> bool {
    queue.truth[row] != Truth::Unlabelled && !queue.marks[row].has(Marks::BROKEN)
}

/// Such as `3 more real labels`, when these rows are too few to judge a field by.
pub(crate) fn shortfall(queue: &Queue, rows: impl Iterator<Item = usize>) -> Option<String> {
    let mut real = 0;
    let mut benign = 0;
    for row in rows {
        if queue.truth[row] == Truth::Real {
            real += 1;
        } else {
            benign += 1;
        }
    }
    let mut lacking = Vec::new();
    if real < LEAST_LABELS {
        lacking.push(counted((LEAST_LABELS - real) as u64, "more real label"));
    }
    if benign < LEAST_LABELS {
        lacking.push(counted((LEAST_LABELS - benign) as u64, "more benign label"));
    }
    (!lacking.is_empty()).then(|| lacking.join(" and "))
}

/// For each of `rows`, the place of its incident among theirs, earliest first. Copies of one item are one incident.
pub(crate) fn incidents(queue: &Queue, rows: &[usize]) -> Vec<u32> {
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|&place| queue.time_of(rows[place]));
    let mut known = foldhash::HashMap::default();
    let mut incidents = vec![0; rows.len()];
    let mut next = 0;
    for place in order {
        let item = queue.repeated(rows[place]);
        let group = queue.group_of(item.map_or(rows[place], |first| first as usize));
        let name = group.map(|group| (true, group)).or(item.map(|item| (false, item)));
        incidents[place] = name.map_or(next, |name| *known.entry(name).or_insert(next));
        next += u32::from(incidents[place] == next);
    }
    incidents
}

/// At most `most` of each truth, evenly spread, each with the number of items that it stands for.
pub(crate) fn thinned(queue: &Queue, rows: &[usize], most: usize) -> (Vec<usize>, Vec<f64>) {
    let steps = Truth::ALL.map(|truth| rows.iter().filter(|&&row| queue.truth[row] == truth).count().div_ceil(most));
    // An odd step is less likely to fall in time with a pattern in the file.
    let steps = steps.map(|step| step | 1);
    let mut met = [0; 3];
    let kept = rows.iter().filter_map(|&row| {
        let truth = queue.truth[row] as usize;
        met[truth] += 1;
        ((met[truth] - 1) % steps[truth] == 0).then(|| (row, steps[truth] as f64 * queue.weight_of(row).max(1) as f64))
    });
    kept.unzip()
}
