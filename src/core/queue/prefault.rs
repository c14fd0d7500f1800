//! Maps a growing column's memory ahead of it. A fault for each page is a sixth of the time to read a large queue.

/// Says that `items` more are about to be pushed into room that `column` has reserved.
#[cfg(target_os = "linux")]
pub fn prefault<T>(column: &mut Vec<T>, items: usize) {
    // The step is a multiple of every page size, and small enough to be in the cache still when it is written.
    const STEP: usize = 1 << 16;
    let room = column.spare_capacity_mut().as_mut_ptr_range();
    let first = room.start.addr().next_multiple_of(STEP);
    let end = (room.start.addr() + items * size_of::<T>()).next_multiple_of(STEP).min(room.end.addr() / STEP * STEP);
    if first < end {
        let pages = room.start.with_addr(first).cast();
        let advice = rustix::mm::Advice::LinuxPopulateWrite;
        // SAFETY: the pages lie within the vector's own room, and this advice changes no byte. A kernel before 5.14
        // refuses it, and then maps each page as it is written.
        _ = unsafe { rustix::mm::madvise(pages, end - first, advice) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn prefault<T>(_: &mut Vec<T>, _: usize) {}
