//! The store of living animals.

use std::ops::{Index, IndexMut};

use crate::animal_data::{CachedThread, ColdData, HotData, INLINE_THREAD_COUNT};

/// Where an animal is stored. Slots are reused, and nothing that a user sees depends on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub u32);

/// Indexing gives an animal's hot data.
#[derive(Clone, Default)]
pub(crate) struct Population {
    hot: Vec<HotData>,
    cold: Vec<ColdData>,
    /// The last freed is reused first, since it is still in the processor's cache.
    free: Vec<Slot>,
    /// The highest rank that has been given.
    pub last_rank: u32,
}

impl Population {
    #[inline]
    pub fn len(&self) -> usize {
        self.hot.len() - self.free.len()
    }

    /// Capacity that is never used costs no physical memory, whereas growing holds two copies at once.
    pub fn reserve(&mut self, count: usize) {
        const GROWTH_FACTOR: usize = 4;
        let required_count = self.hot.len() + count.saturating_sub(self.free.len());
        if required_count > self.hot.capacity() {
            let capacity =
                (required_count * GROWTH_FACTOR).min(required_count + required_count.max(1 << 22) / 2);
            self.hot.reserve_exact(capacity - self.hot.len());
            self.cold.reserve_exact(capacity - self.cold.len());
        }
    }

    /// Returns by how much the slots of the other's animals have risen.
    pub fn append(&mut self, mut other: Population) -> u32 {
        let first_slot = self.hot.len() as u32;
        if first_slot == 0 {
            *self = other;
        } else {
            self.hot.append(&mut other.hot);
            self.cold.append(&mut other.cold);
            self.free.extend(other.free.iter().map(|slot| Slot(first_slot + slot.0)));
        }
        first_slot
    }

    /// Gives the animal the next rank. A scheduler that relies on ranks renumbers them before they saturate.
    #[inline(always)]
    pub fn insert_youngest(&mut self, hot: HotData, cold: ColdData) -> Slot {
        self.last_rank = (self.last_rank + 1).min(HotData::FREE_RANK - 1);
        let slot = self.insert(hot, cold);
        self[slot].rank = self.last_rank;
        slot
    }

    #[inline(always)]
    pub fn insert(&mut self, hot: HotData, cold: ColdData) -> Slot {
        if let Some(slot) = self.free.pop() {
            (self.hot[slot.0 as usize], self.cold[slot.0 as usize]) = (hot, cold);
            return slot;
        }
        self.reserve(1);
        self.hot.push(hot);
        self.cold.push(cold);
        Slot(self.hot.len() as u32 - 1)
    }

    #[inline(always)]
    pub fn release(&mut self, slot: Slot) {
        let (hot, cold) = self.get_both_mut(slot);
        (hot.rank, cold.id, cold.machine, cold.overflow) = (HotData::FREE_RANK, 0, None, None);
        self.free.push(slot);
    }

    pub fn extract(&mut self, slot: Slot) -> (HotData, ColdData) {
        let data = (self[slot].clone(), std::mem::take(self.get_cold_mut(slot)));
        self.release(slot);
        data
    }

    #[inline(always)]
    pub fn get_cold(&self, slot: Slot) -> &ColdData {
        &self.cold[slot.0 as usize]
    }

    #[inline(always)]
    pub fn get_cold_mut(&mut self, slot: Slot) -> &mut ColdData {
        &mut self.cold[slot.0 as usize]
    }

    #[inline(always)]
    pub fn get_both_mut(&mut self, slot: Slot) -> (&mut HotData, &mut ColdData) {
        (&mut self.hot[slot.0 as usize], &mut self.cold[slot.0 as usize])
    }

    /// Empty unless the animal is in the transition cache.
    #[inline(always)]
    pub fn get_threads(&self, slot: Slot) -> &[CachedThread] {
        let hot = &self[slot];
        match hot.threads.get(..hot.thread_count.into()) {
            Some(threads) => threads,
            None => &self.get_cold(slot).overflow.as_ref().expect("it holds the threads").threads,
        }
    }

    #[inline(always)]
    pub fn get_threads_mut(&mut self, slot: Slot) -> &mut [CachedThread] {
        let hot = &mut self.hot[slot.0 as usize];
        match hot.threads.get_mut(..hot.thread_count.into()) {
            Some(threads) => threads,
            None => &mut self.cold[slot.0 as usize].overflow.as_mut().expect("it holds the threads").threads,
        }
    }

    /// Returns its index. The caller must set it.
    #[inline(always)]
    pub fn add_thread(&mut self, slot: Slot) -> usize {
        let (hot, cold) = self.get_both_mut(slot);
        let index = usize::from(hot.thread_count);
        hot.thread_count += 1;
        if index >= INLINE_THREAD_COUNT {
            let threads = &mut cold.overflow.get_or_insert_default().threads;
            if index == INLINE_THREAD_COUNT {
                threads.extend(hot.threads);
            }
            threads.push(CachedThread::default());
        }
        index
    }

    /// In no meaningful order.
    pub fn iter_living(&self) -> impl Iterator<Item = (Slot, &HotData)> {
        (0..).map(Slot).zip(&self.hot).filter(|(_, animal)| animal.is_alive())
    }

    /// In no meaningful order.
    pub fn iter_living_mut(&mut self) -> impl Iterator<Item = (Slot, &mut HotData)> {
        (0..).map(Slot).zip(&mut self.hot).filter(|(_, animal)| animal.is_alive())
    }

    /// Free slots too. It borrows nothing, so the caller can change animals on the way.
    pub fn iter_all_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.hot.len() as u32).map(Slot)
    }

    /// In no meaningful order.
    pub fn list_slots(&self) -> Vec<Slot> {
        self.iter_living().map(|(slot, _)| slot).collect()
    }

    /// Each animal's id and slot.
    pub fn oldest_first(&self) -> Vec<(u64, Slot)> {
        let mut order = Vec::with_capacity(self.len());
        order.extend(self.iter_living().map(|(slot, _)| (self.get_cold(slot).id, slot)));
        order.sort_unstable_by_key(|&(id, _)| id);
        order
    }

    /// Gives the animals the ranks from 1 up.
    pub fn renumber_ranks(&mut self) {
        for (rank, (_, slot)) in (1..).zip(self.oldest_first()) {
            self[slot].rank = rank;
        }
        self.last_rank = self.len() as u32;
    }
}

impl Index<Slot> for Population {
    type Output = HotData;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &HotData {
        &self.hot[slot.0 as usize]
    }
}

impl IndexMut<Slot> for Population {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut HotData {
        &mut self.hot[slot.0 as usize]
    }
}
