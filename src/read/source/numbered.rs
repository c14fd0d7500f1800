//! A source's blocks in order, and the ids of the records in each.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::formats::Block;

/// The blocks that have been read and not released. A block's records get their ids when a pass counts the block.
#[derive(Default)]
pub(crate) struct NumberedBlocks {
    /// How many blocks have been released.
    pub(crate) first_index: usize,
    /// How many records the released blocks had.
    pub(crate) first_id: usize,
    blocks: VecDeque<Arc<dyn Block>>,
    /// The id after the last record of each block that has been counted.
    ends: VecDeque<usize>,
}

impl NumberedBlocks {
    pub(crate) fn push(&mut self, block: Arc<dyn Block>) {
        self.blocks.push_back(block);
    }

    pub(crate) fn next_index(&self) -> usize {
        self.first_index + self.blocks.len()
    }

    pub(crate) fn get(&self, index: usize) -> Option<Arc<dyn Block>> {
        self.blocks.get(index.checked_sub(self.first_index)?).cloned()
    }

    /// Notes where a block's records end, unless an earlier pass has.
    pub(crate) fn count(&mut self, index: usize, end: usize) {
        if index == self.first_index + self.ends.len() {
            self.ends.push_back(end);
        }
    }

    /// The share of the blocks so far that have been counted.
    pub(crate) fn share_counted(&self) -> f64 {
        (self.first_index + self.ends.len()) as f64 / self.next_index().max(1) as f64
    }

    /// The id after the last record that has been counted.
    fn end(&self) -> usize {
        self.ends.back().copied().unwrap_or(self.first_id)
    }

    /// The id of a block's first record. `None` until the blocks before it have been counted, and once the block has
    /// been released.
    pub(crate) fn first_id_of(&self, index: usize) -> Option<usize> {
        let before = index.checked_sub(self.first_index)?.checked_sub(1);
        before.map_or(Some(self.first_id), |before| self.ends.get(before).copied())
    }

    /// The id at which the block at `index` starts, or the end of the counted records if that id is not known.
    pub(crate) fn boundary(&self, index: usize) -> usize {
        if index == 0 { 0 } else { self.first_id_of(index).unwrap_or(self.end()) }
    }

    /// The index of the block that holds a record, or of the first block that has not been counted.
    pub(crate) fn index_of(&self, id: usize) -> usize {
        self.first_index + self.ends.partition_point(|&end| end <= id)
    }

    /// The block that holds a record, and the ids of all its records.
    pub(crate) fn locate(&self, id: usize) -> Option<(Arc<dyn Block>, Range<usize>)> {
        if id < self.first_id {
            return None;
        }
        let index = self.index_of(id);
        Some((self.get(index)?, self.first_id_of(index)?..self.first_id_of(index + 1)?))
    }

    pub(crate) fn release_before(&mut self, id: usize) {
        while let Some(end) = self.ends.pop_front_if(|end| *end <= id) {
            self.blocks.pop_front();
            self.first_index += 1;
            self.first_id = end;
        }
    }
}
