//! Keeps recently used kernel rows, within a budget of bytes.

use crate::lanes::{Block, LANES, Real};

/// Rows are allocated about this many bytes at a time.
const PAGE_BYTES: usize = 1 << 17;

/// A second-chance cache: a hand sweeps the slots and evicts the first not used since its last pass.
pub(crate) struct Cache<T> {
    pages: Vec<Vec<Block<T>>>,
    slots: Vec<Slot>,
    slot_of: Vec<Option<u32>>,
    row_blocks: usize,
    capacity: usize,
    hand: usize,
    /// The sample asked for last. It is never evicted, because SMO needs two rows at once.
    latest: usize,
}

#[derive(Clone, Copy)]
struct Slot {
    page: usize,
    first_block: usize,
    sample: usize,
    used: bool,
}

impl<T: Real> Cache<T> {
    /// Takes no memory for rows until one is stored.
    pub fn new(samples: usize, budget_bytes: usize) -> Self {
        let row_blocks = samples.div_ceil(LANES);
        let capacity =
            (budget_bytes / (row_blocks * size_of::<Block<T>>())).clamp(2, samples.max(2));
        let slot_of = vec![None; samples];
        Self {
            pages: Vec::new(),
            slots: Vec::new(),
            slot_of,
            row_blocks,
            capacity,
            hand: 0,
            latest: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.pages.iter().map(|page| page.capacity() * size_of::<Block<T>>()).sum()
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.slots.clear();
        self.slot_of.fill(None);
    }

    #[inline]
    pub fn get(&self, sample: usize) -> Option<&[Block<T>]> {
        let slot = self.slots[self.slot_of[sample]? as usize];
        Some(&self.pages[slot.page][slot.first_block..][..self.row_blocks])
    }

    /// Makes sure that a row is there, calling `fill` if it wasn't.
    #[inline]
    pub fn fetch(&mut self, sample: usize, fill: impl FnOnce(&mut [Block<T>])) {
        match self.slot_of[sample] {
            Some(slot) => self.slots[slot as usize].used = true,
            None => fill(self.make_room(sample)),
        }
        self.latest = sample;
    }

    fn make_room(&mut self, sample: usize) -> &mut [Block<T>] {
        let index = if self.slots.len() < self.capacity { self.add_slot() } else { self.evict() };
        self.slot_of[sample] = Some(index as u32);
        let slot = &mut self.slots[index];
        slot.sample = sample;
        &mut self.pages[slot.page][slot.first_block..][..self.row_blocks]
    }

    fn add_slot(&mut self) -> usize {
        if self.pages.last().is_none_or(|page| page.capacity() - page.len() < self.row_blocks) {
            let rows = PAGE_BYTES / (self.row_blocks * size_of::<Block<T>>());
            let rows = rows.clamp(1, self.capacity - self.slots.len());
            self.pages.push(Vec::with_capacity(rows * self.row_blocks));
        }
        let page = self.pages.len() - 1;
        let first_block = self.pages[page].len();
        self.pages[page].resize(first_block + self.row_blocks, Block::splat(0.0));
        self.slots.push(Slot { page, first_block, sample: 0, used: false });
        self.slots.len() - 1
    }

    fn evict(&mut self) -> usize {
        loop {
            self.hand = (self.hand + 1) % self.slots.len();
            let slot = &mut self.slots[self.hand];
            if !std::mem::take(&mut slot.used) && slot.sample != self.latest {
                self.slot_of[slot.sample] = None;
                return self.hand;
            }
        }
    }
}
