//! Which animals are to be dispatched in which tick.

use fearless_simd::{Level, Simd, dispatch, i32x16, prelude::*};

use crate::population::{Population, Slot};

/// In ticks. An entry for a later revolution is examined, and put back, once in each.
const BUCKET_COUNT: usize = 1024;

const INLINE_SLOT_COUNT: usize = 32;

/// Ranks are renumbered above this. A tick has at most one birth per square, so they stay below the limit.
pub(super) const MAX_RANK: u32 = ScheduleKey::RANK_LIMIT / 2;

/// An animal's rank and slot in one number, so that sorting keys puts the oldest animal first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ScheduleKey(u64);

impl ScheduleKey {
    /// Ranks count from 1, so this is no animal's.
    const MIN: ScheduleKey = ScheduleKey(0);
    /// Ranks stay below this.
    pub const RANK_LIMIT: u32 = i32::MAX as u32;

    #[inline(always)]
    pub fn new(rank: u32, slot: Slot) -> ScheduleKey {
        ScheduleKey(u64::from(rank) << 32 | u64::from(slot.0))
    }

    #[inline(always)]
    pub fn rank(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        Slot(self.0 as u32)
    }
}

/// Adding an entry reads only `lengths`, which stays in the processor's first cache.
struct Buckets {
    /// Of `inline_slots`.
    lengths: [u8; BUCKET_COUNT],
    inline_slots: [InlineSlots; BUCKET_COUNT],
    overflow_slots: [Vec<Slot>; BUCKET_COUNT],
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct InlineSlots([Slot; INLINE_SLOT_COUNT]);

/// Ticks are given by their low 32 bits. Entries are never withdrawn, so one may be out of date.
pub(super) struct TimingWheel {
    buckets: Box<Buckets>,
    open_tick: u32,
    /// The open tick's keys, in order.
    open_keys: Vec<ScheduleKey>,
    next_index: usize,
    simd_level: Level,
}

impl TimingWheel {
    pub fn new(finished_tick: u32) -> TimingWheel {
        let buckets = Box::new(Buckets {
            lengths: [0; _],
            inline_slots: [InlineSlots([Slot(0); _]); _],
            overflow_slots: [const { Vec::new() }; _],
        });
        TimingWheel {
            buckets,
            open_tick: finished_tick,
            open_keys: Vec::new(),
            next_index: 0,
            simd_level: Level::new(),
        }
    }

    /// A key for the open tick must come after the one being dispatched.
    #[inline(always)]
    pub fn schedule(&mut self, key: ScheduleKey, tick: u32) {
        if tick == self.open_tick {
            return self.insert_into_open_tick(key);
        }
        let index = tick as usize % BUCKET_COUNT;
        let length = &mut self.buckets.lengths[index];
        if let Some(entry) = self.buckets.inline_slots[index].0.get_mut(usize::from(*length)) {
            (*entry, *length) = (key.slot(), *length + 1);
        } else {
            self.buckets.overflow_slots[index].push(key.slot());
        }
    }

    /// Reading all animals' ranks at once also overlaps their cache misses.
    #[inline(always)]
    pub fn open_tick(&mut self, tick: u32, population: &Population) {
        (self.open_tick, self.next_index) = (tick, 0);
        self.open_keys.clear();
        let (index, buckets) = (tick as usize % BUCKET_COUNT, &mut *self.buckets);
        let mut bucket = &buckets.inline_slots[index].0[..std::mem::take(&mut buckets.lengths[index]).into()];
        if bucket.len() == INLINE_SLOT_COUNT {
            buckets.overflow_slots[index].extend_from_slice(bucket);
            bucket = &buckets.overflow_slots[index];
        }
        let keys = &mut self.open_keys;
        match bucket.len() {
            0 => {}
            1..=16 => {
                dispatch!(self.simd_level, simd => sort_by_counting::<_, 1>(simd, bucket, population, keys))
            }
            17..32 => {
                dispatch!(self.simd_level, simd => sort_by_counting::<_, 2>(simd, bucket, population, keys))
            }
            32..=96 => {
                dispatch!(self.simd_level, simd => sort_by_counting::<_, 6>(simd, bucket, population, keys));
                buckets.overflow_slots[index].clear();
            }
            _ => {
                // Taken, or every bucket would come to hold a buffer as large as the busiest tick's.
                let slots = std::mem::take(&mut buckets.overflow_slots[index]).into_iter();
                self.open_keys.extend(slots.map(|slot| ScheduleKey::new(population[slot].rank, slot)));
                self.open_keys.retain(|key| key.rank() < ScheduleKey::RANK_LIMIT);
                self.open_keys.sort_unstable();
            }
        }
    }

    /// Puts back a key of the open tick, if `due` is a whole number of revolutions later.
    #[inline]
    pub fn keep_if_early(&mut self, key: ScheduleKey, due: u32) {
        if (due.wrapping_sub(self.open_tick) as usize).is_multiple_of(BUCKET_COUNT) {
            self.schedule(key, due);
        }
    }

    #[inline(always)]
    pub fn pop_before(&mut self, rank: u32) -> Option<ScheduleKey> {
        let key = *self.open_keys.get(self.next_index).filter(|key| key.rank() < rank)?;
        self.next_index += 1;
        Some(key)
    }

    #[inline(always)]
    pub fn upcoming_keys(&self) -> &[ScheduleKey] {
        &self.open_keys[self.next_index..]
    }

    #[cold]
    fn insert_into_open_tick(&mut self, key: ScheduleKey) {
        let offset = self.upcoming_keys().iter().take_while(|&&other| other < key).count();
        self.open_keys.insert(self.next_index + offset, key);
    }
}

/// Most ticks have few keys. Counting how many ranks precede each takes a few vector instructions, and no
/// branch that can be mispredicted.
#[inline(always)]
fn sort_by_counting<S: Simd, const VECTOR_COUNT: usize>(
    simd: S,
    bucket: &[Slot],
    population: &Population,
    sorted: &mut Vec<ScheduleKey>,
) {
    // A free slot's rank sorts last here, and is never dispatched.
    let mut ranks = [[0_i32; 16]; VECTOR_COUNT];
    for (rank, &slot) in ranks.as_flattened_mut().iter_mut().zip(bucket.iter()) {
        *rank = (population[slot].rank & ScheduleKey::RANK_LIMIT) as i32;
    }
    let vectors = ranks.map(|lanes| i32x16::simd_from(simd, lanes));
    let mut counts = [i32x16::splat(simd, 0); VECTOR_COUNT];
    for &other in ranks.as_flattened().iter().take(bucket.len()) {
        for (count, vector) in counts.iter_mut().zip(vectors) {
            *count -= (i32x16::splat(simd, other) - vector) >> 31;
        }
    }
    // An animal that was scheduled twice leaves a gap.
    sorted.resize(bucket.len(), ScheduleKey::MIN);
    let indices = counts.map(<[i32; 16]>::from);
    for ((&slot, &rank), &index) in bucket.iter().zip(ranks.as_flattened()).zip(indices.as_flattened()) {
        sorted[index as usize] = ScheduleKey::new(rank as u32, slot);
    }
}
