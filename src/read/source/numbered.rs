//! A source's blocks in order, and the ids of the records in each.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::formats::Block;

#[derive(Default)]
pub(crate) struct NumberedBlocks {
    /// How many blocks have been released, and how many records were in them.
    pub(crate) first_index: usize,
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

    /// The id after the last record that has been counted.
    pub(crate) fn end(&self) -> usize {
        self.ends.back().copied().unwrap_or(self.first_id)
    }

    /// `None` until the blocks before it have been counted, and once it has been released.
    pub(crate) fn first_id_of(&self, index: usize) -> Option<usize> {
        let before = index.checked_sub(self.first_index)?.checked_sub(1);
        before.map_or(Some(self.first_id), |before| self.ends.get(before).copied())
    }

    /// The block that holds a record, or the first that has not been counted.
    pub(crate) fn index_of(&self, id: usize) -> usize {
        self.first_index + self.ends.partition_point(|&end| end <= id)
    }

    /// The block that holds a record, and the ids of all its records.
    pub(crate) fn locate(&self, id: usize) -> Option<(Arc<dyn Block>, Range<usize>)> {
        let index = Some(self.index_of(id)).filter(|_| id >= self.first_id)?;
        Some((self.get(index)?, self.first_id_of(index)?..self.first_id_of(index + 1)?))
    }

    pub(crate) fn release_before(&mut self, id: usize) {
        while let Some(end) = self.ends.pop_front_if(|end| *end <= id) {
            self.blocks.pop_front();
            self.first_index = self.first_index + 1;
            self.first_id = end;
        }
    }
}
