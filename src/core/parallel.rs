//! Work on every core.
//!
//! A rayon chain is compiled anew for each closure, which makes the build slow. The functions here
//! hand rayon numbered tasks through one `dyn` call, so rayon is compiled once. A task is a whole run of rows, and the
//! loop over its rows is still compiled with the caller's closure inside it.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// A run of rows is at most this long, so that a slow run does not leave the other cores idle.
const LONGEST_RUN: usize = 1 << 16;
/// A short list is cut into this many runs for each thread.
const RUNS_A_THREAD: usize = 8;

/// Makes the calling thread one of the workers, so that the program starts one thread fewer.
pub fn start() -> eyre::Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?)
}

pub fn threads() -> usize {
    rayon::current_num_threads()
}

/// Calls `task` with each number below `count`.
#[inline(never)]
pub fn each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(task);
}

/// Runs two tasks side by side.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let mut tasks = (Some(first), Some(second));
    let mut results = (None, None);
    both(&mut || results.0 = tasks.0.take().map(|task| task()), &mut || results.1 = tasks.1.take().map(|task| task()));
    results.0.zip(results.1).expect("both tasks have run")
}

#[inline(never)]
fn both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}

/// Runs `task` on this thread, and `other` on the rest meanwhile.
#[inline(never)]
pub fn beside(other: &mut (dyn FnMut() + Send), task: &mut dyn FnMut()) {
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| other());
        task();
    });
}

/// What `task` gives for each number below `count`, in order. Each call is a task of its own, so use [`map_rows`] or
/// [`map_runs`] where a call is quick.
pub fn map<T: Send>(count: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut slots = Vec::new();
    slots.resize_with(count, || Mutex::new(None));
    each(count, &|place| {
        let result = task(place);
        *slots[place].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    let mut results = Vec::with_capacity(count);
    for slot in &slots {
        results.push(take(slot));
    }
    results
}

/// As [`map`], for tasks that each take an item, such as a mutable slice.
pub fn map_items<I: Send, T: Send>(items: impl IntoIterator<Item = I>, task: impl Fn(I) -> T + Sync) -> Vec<T> {
    let mut slots = Vec::new();
    for item in items {
        slots.push(Mutex::new(Some(item)));
    }
    map(slots.len(), |place| task(take(&slots[place])))
}

fn take<T>(slot: &Mutex<Option<T>>) -> T {
    slot.lock().unwrap_or_else(PoisonError::into_inner).take().expect("a slot is filled once and emptied once")
}

/// Cuts `len` rows into runs, and gives what `task` makes of each run, in order.
pub fn map_runs<T: Send>(len: usize, task: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    map_runs_of(run_length(len), len, task)
}

/// As [`map_runs`], with runs of `run` rows. A sum of floats needs runs that do not depend on the number of cores.
pub fn map_runs_of<T: Send>(run: usize, len: usize, task: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let run = run.max(1);
    map(len.div_ceil(run), |place| task(place * run..len.min((place + 1) * run)))
}

/// A column with a value for each of `len` rows.
pub fn map_rows<T: Clone + Default + Send>(len: usize, value_of: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut column = vec![T::default(); len];
    let run = run_length(len);
    map_items(column.chunks_mut(run).enumerate(), |(place, values)| {
        for (value, row) in values.iter_mut().zip(place * run..) {
            *value = value_of(row);
        }
    });
    column
}

/// Two columns with a value for each of `len` rows. Each run has a scratch value, so that no row need allocate.
pub fn map_rows_to_two<Scratch: Default, A: Clone + Default + Send, B: Clone + Default + Send>(
    len: usize,
    values_of: impl Fn(usize, &mut Scratch) -> (A, B) + Sync,
) -> (Vec<A>, Vec<B>) {
    let mut firsts = vec![A::default(); len];
    let mut seconds = vec![B::default(); len];
    let run = run_length(len);
    map_items(firsts.chunks_mut(run).zip(seconds.chunks_mut(run)).enumerate(), |(place, (firsts, seconds))| {
        let mut scratch = Scratch::default();
        for ((first, second), row) in firsts.iter_mut().zip(seconds).zip(place * run..) {
            (*first, *second) = values_of(row, &mut scratch);
        }
    });
    (firsts, seconds)
}

/// Joins the runs that [`map_runs`] made into one list. Each run is freed as soon as it has been moved.
pub fn joined<T>(runs: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(runs.iter().map(Vec::len).sum());
    for mut run in runs {
        all.append(&mut run);
    }
    all
}

fn run_length(len: usize) -> usize {
    len.div_ceil(threads() * RUNS_A_THREAD).clamp(1, LONGEST_RUN)
}

/// Sorts on every core. To sort rows by a key, pack the key into the high bits and the row into the low bits.
#[inline(never)]
pub fn sort(integers: &mut [u64]) {
    integers.par_sort_unstable();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_keeps_the_order_of_the_rows() {
        for len in [0, 1, 15, 16, 17, 1000, LONGEST_RUN * threads() * RUNS_A_THREAD + 1] {
            let rows: Vec<usize> = (0..len).collect();
            assert_eq!(map_rows(len, |row| row), rows);
            assert_eq!(joined(map_runs(len, Vec::from_iter)), rows);
            let doubled: Vec<usize> = rows.iter().map(|row| row * 2).collect();
            assert_eq!(map_rows_to_two(len, |row, (): &mut ()| (row, row * 2)), (rows, doubled));
        }
        assert_eq!(map_items(["a", "bc"], str::len), [1, 2]);
        assert_eq!(join(|| 1, || "two"), (1, "two"));
    }
}
