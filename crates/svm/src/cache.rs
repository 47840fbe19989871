//! Keeps recently used kernel rows, within a budget of bytes.

use crate::lanes::{Block, LANES, Real};

/// A second-chance cache: a hand sweeps the slots and evicts the first not used since its last pass.
pub(crate) struct Cache<T> {
    slots: Vec<Slot<T>>,
    slot_of: Vec<Option<u32>>,
    capacity: usize,
    hand: usize,
    /// The sample asked for last. It is never evicted, because SMO needs two rows at once.
    latest: usize,
}

struct Slot<T> {
    row: Box<[Block<T>]>,
    sample: usize,
    used: bool,
}

impl<T: Real> Cache<T> {
    /// Takes no memory for a row until one is stored.
    pub fn new(samples: usize, budget_bytes: usize) -> Self {
        let capacity = (budget_bytes / Self::row_bytes(samples)).max(2);
        Self { slots: Vec::new(), slot_of: vec![None; samples], capacity, hand: 0, latest: 0 }
    }

    fn row_bytes(samples: usize) -> usize {
        samples.div_ceil(LANES) * size_of::<Block<T>>()
    }

    pub fn bytes(&self) -> usize {
        self.slots.len() * Self::row_bytes(self.slot_of.len())
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.slot_of.fill(None);
    }

    #[inline]
    pub fn get(&self, sample: usize) -> Option<&[Block<T>]> {
        self.slot_of[sample].map(|slot| &*self.slots[slot as usize].row)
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
        let index = if self.slots.len() < self.capacity {
            let row = vec![Block::splat(0.0); self.slot_of.len().div_ceil(LANES)].into();
            self.slots.push(Slot { row, sample, used: false });
            self.slots.len() - 1
        } else {
            self.evict()
        };
        self.slot_of[sample] = Some(index as u32);
        self.slots[index].sample = sample;
        &mut self.slots[index].row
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
