//! The lines of one log that wait to be written.

use std::collections::VecDeque;

use net_model::LogLine;

use super::block::{Block, OpenBlock};

/// Compressed, which is about half a million ordinary lines.
const ROOM: usize = 24 << 20;
/// What one transaction takes, so that other writes get their turn.
const BATCH_BYTES: usize = 2 << 20;
/// The bytes counted for the block itself, since one of a single short line is mostly that.
const BLOCK_BYTES: usize = 128;

#[derive(Default)]
pub(crate) struct Pending {
    open: Option<OpenBlock>,
    sealed: VecDeque<Block>,
    /// Counts a block until it is written.
    bytes: usize,
    pub(crate) dropped: u64,
    is_closed: bool,
}

fn bytes(block: &Block) -> usize {
    block.data.len() + BLOCK_BYTES
}

impl Pending {
    pub(crate) fn fill(&self) -> f64 {
        self.bytes as f64 / ROOM as f64
    }

    pub(crate) fn has_room(&self) -> bool {
        self.bytes < ROOM
    }

    /// Drops the line if there is no room. Says whether it has filled a batch.
    pub(crate) fn push(&mut self, site: &str, line: &LogLine<'_>) -> bool {
        if self.is_closed || !self.has_room() {
            self.dropped += 1;
            return false;
        }
        let before = self.bytes;
        if self
            .open
            .as_ref()
            .is_some_and(|open| !open.takes(site, line.time))
        {
            self.seal();
        }
        self.open
            .get_or_insert_with(|| OpenBlock::new(site, line.time))
            .push(line);
        before < BATCH_BYTES && self.bytes >= BATCH_BYTES
    }

    /// Returns how many blocks wait.
    pub(crate) fn seal(&mut self) -> usize {
        if let Some(block) = self.open.take().map(OpenBlock::seal) {
            self.bytes += bytes(&block);
            self.sealed.push_back(block);
        }
        self.sealed.len()
    }

    /// `room` is what a small disk allows for one batch.
    pub(crate) fn take_batch(&mut self, room: usize) -> Vec<Block> {
        let mut taken = 0;
        let has_room = |block: &&Block| {
            let before = taken;
            taken += bytes(block);
            before < BATCH_BYTES.min(room)
        };
        let count = self.sealed.iter().take_while(has_room).count();
        self.sealed.drain(..count).collect()
    }

    pub(crate) fn release(&mut self, written: &[Block]) {
        self.bytes -= written.iter().map(bytes).sum::<usize>();
    }

    pub(crate) fn put_back(&mut self, blocks: Vec<Block>) {
        blocks
            .into_iter()
            .rev()
            .for_each(|block| self.sealed.push_front(block));
    }

    pub(crate) fn close(&mut self) {
        self.is_closed = true;
        self.seal();
        self.dropped += self.sealed.drain(..).map(|block| block.lines).sum::<u64>();
    }
}
