//! Keeps recently used kernel rows, within a budget of bytes.

use crate::lanes::{Block, LANES, Real};
use crate::tasks::share_out;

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
    /// Counts the requests.
    clock: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    page: usize,
    first_block: usize,
    sample: usize,
    used: bool,
    asked_at: usize,
}

impl<T: Real> Cache<T> {
    /// Takes no memory for rows until one is stored.
    pub fn new(samples: usize, budget_bytes: usize) -> Self {
        let row_blocks = samples.div_ceil(LANES);
        let capacity =
            (budget_bytes / (row_blocks * size_of::<Block<T>>())).clamp(2, samples.max(2));
        let (pages, slots, slot_of) =
            (Vec::new(), Vec::with_capacity(capacity.min(128)), vec![None; samples]);
        Self { pages, slots, slot_of, row_blocks, capacity, hand: 0, clock: 0 }
    }

    /// The most rows that it holds.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn bytes(&self) -> usize {
        self.pages.iter().map(|page| page.capacity() * size_of::<Block<T>>()).sum()
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.slots.clear();
        self.slot_of.fill(None);
    }

    /// The rows that it holds now.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn holds(&self, sample: usize) -> bool {
        self.slot_of[sample].is_some()
    }

    /// Some kept rows to write, and others to read.
    #[allow(clippy::type_complexity, reason = "two lists of rows")]
    pub fn split(
        &mut self,
        write: &[usize],
        read: &[usize],
    ) -> (Vec<&mut [Block<T>]>, Vec<&[Block<T>]>) {
        let all = self.pages.iter_mut().flat_map(|page| page.chunks_exact_mut(self.row_blocks));
        let mut all = Vec::from_iter(all.map(Some));
        let mut take = |&sample: &usize| {
            self.slot_of[sample]
                .and_then(|slot| all[slot as usize].take())
                .expect("the row is kept")
        };
        (write.iter().map(&mut take).collect(), read.iter().map(|sample| &*take(sample)).collect())
    }

    /// A row that was asked for, and has been kept.
    #[inline]
    pub fn row(&self, sample: usize) -> &[Block<T>] {
        let slot = self.slots[self.slot_of[sample].expect("the row is kept") as usize];
        &self.pages[slot.page][slot.first_block..][..self.row_blocks]
    }

    /// Makes room for a row, and returns it if it has to be filled. The row asked for before stays,
    /// because SMO needs two at once.
    #[inline]
    pub fn ask(&mut self, sample: usize) -> Option<&mut [Block<T>]> {
        let slot = self.claim(sample, self.clock).map(|index| self.slots[index])?;
        let (page, end) = (&mut self.pages[slot.page], slot.first_block + self.row_blocks);
        page.resize(page.len().max(end), Block::splat(0.0));
        Some(&mut page[slot.first_block..end])
    }

    /// Makes room for up to [`Cache::capacity`] rows, and returns the samples whose rows have to be filled.
    pub fn ask_all(&mut self, samples: &[usize]) -> Vec<usize> {
        let (first, last_page) = (self.clock + 1, self.pages.len().saturating_sub(1));
        // Those that are there go first, so that none of them makes room for another.
        let (kept, fresh): (Vec<_>, Vec<_>) =
            samples.iter().partition(|&&sample| self.holds(sample));
        for &sample in kept.iter().chain(&fresh) {
            self.claim(sample, first);
        }
        // The system takes about as long to hand out fresh memory as we do to fill it.
        share_out(&mut self.pages[last_page..], 1, PAGE_BYTES, |_, page| {
            let blocks = page[0].capacity();
            page[0].resize(blocks, Block::splat(0.0))
        });
        fresh
    }

    /// Gives a sample a slot, and returns it if it is new. Rows asked for from `keep_from` on stay.
    #[inline]
    fn claim(&mut self, sample: usize, keep_from: usize) -> Option<usize> {
        let known = self.slot_of[sample].map(|index| index as usize);
        let index = match known {
            Some(index) => index,
            None if self.slots.len() < self.capacity => self.add_slot(),
            None => self.evict(keep_from),
        };
        self.clock += 1;
        self.slot_of[sample] = Some(index as u32);
        let slot = &mut self.slots[index];
        (slot.sample, slot.used, slot.asked_at) = (sample, known.is_some(), self.clock);
        known.is_none().then_some(index)
    }

    fn add_slot(&mut self) -> usize {
        let per_page = (PAGE_BYTES / (self.row_blocks * size_of::<Block<T>>())).max(1);
        let index = self.slots.len();
        if index.is_multiple_of(per_page) {
            self.pages
                .push(Vec::with_capacity(per_page.min(self.capacity - index) * self.row_blocks));
        }
        self.slots.push(Slot {
            page: index / per_page,
            first_block: index % per_page * self.row_blocks,
            ..Slot::default()
        });
        index
    }

    fn evict(&mut self, keep_from: usize) -> usize {
        loop {
            self.hand = (self.hand + 1) % self.slots.len();
            let slot = &mut self.slots[self.hand];
            if !std::mem::take(&mut slot.used) && slot.asked_at < keep_from {
                self.slot_of[slot.sample] = None;
                return self.hand;
            }
        }
    }
}
