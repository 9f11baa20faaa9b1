//! How one animal is stored.

use crate::census::EpisodeIndex;
use crate::geometry::{Facing, Square};
use crate::machine::Machine;
use crate::random::Rng;
use crate::tasks::TaskSet;
use crate::transitions::{Transition, TransitionId, ValueFile};

pub(crate) const INLINE_THREAD_COUNT: usize = 2;

/// Where an animal's memory and threads are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// In the transition cache.
    Cached,
    /// In the cache, and its next dispatch must first check for a mutation or a death.
    Checked,
    /// In the cache, and repeating a cycle of transitions without being dispatched.
    Parked,
    /// In [`ColdData::machine`].
    Interpreted,
    /// Nowhere yet: it has its genome, and one new thread.
    Newborn,
}

/// What most dispatches and each meal use, in one cache line.
///
/// When a cached thread begins a transition, all its costs, writes and turns are applied here at once. Whoever
/// needs the values at the current tick takes back the part that is still pending.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct HotData {
    /// The cputime less `World::cumulative_income`, wrapping.
    pub balance: i64,
    /// Wraps below 0 while `has_pending_mutation`.
    pub writes_until_mutation: u64,
    /// Rises with the id, but is smaller. [`HotData::FREE_RANK`] marks a free slot.
    pub rank: u32,
    /// The low bits of the tick of its next dispatch.
    pub due: u32,
    pub missed_meals: u32,
    position: [u16; 2],
    /// Unused if there are more.
    pub threads: [CachedThread; INLINE_THREAD_COUNT],
    /// Those of its current transitions are added at each meal, and when a batch ends.
    pub tasks: TaskSet,
    pub facing: Facing,
    pub mode: Mode,
    pub thread_count: u8,
    pub has_pending_mutation: bool,
    pub has_pending_tasks: bool,
    /// Whether its memory may not start with its genome.
    pub is_modified: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ColdData {
    pub id: u64,
    /// 0 for a placed animal.
    pub parent: u64,
    pub born: u64,
    pub generation: u64,
    pub rng: Rng,
    /// The tick at which `mortality` strikes.
    pub dies_at: u64,
    pub children: u32,
    /// Inherited, and read by no rule. See [`crate::World::set_marks`].
    pub mark: u32,
    pub episode: EpisodeIndex,
    pub machine: Option<Box<Machine>>,
    pub overflow: Option<Box<Overflow>>,
    /// The low bits of the tick from which it has been cached, or may be again.
    pub cached_from: u16,
    /// How often in a row it has left the cache soon after entering it.
    pub fallback_count: u8,
    /// The thread that is the primary one whenever it is cached.
    pub primary_index: u8,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CachedThread {
    pub transition: TransitionId,
    /// The low bits of the tick of that transition's exit.
    pub due: u32,
}

/// What few cached animals need.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overflow {
    /// By thread, and continued in `more_values` as far as any thread needs.
    values: [ValueFile; INLINE_THREAD_COUNT],
    more_values: Vec<ValueFile>,
    /// All threads, if there are more than [`INLINE_THREAD_COUNT`].
    pub threads: Vec<CachedThread>,
}

// Speed and memory in large worlds depend on these.
const _: () = assert!(size_of::<HotData>() == 64 && size_of::<ColdData>() <= 80);

impl HotData {
    pub const FREE_RANK: u32 = u32::MAX;

    #[inline(always)]
    pub fn new(square: Square, facing: Facing, balance: i64, mode: Mode) -> HotData {
        HotData {
            balance,
            writes_until_mutation: 0,
            rank: 0,
            due: 0,
            missed_meals: 0,
            position: [square.x as u16, square.y as u16],
            threads: Default::default(),
            tasks: TaskSet::default(),
            facing,
            mode,
            thread_count: 0,
            has_pending_mutation: false,
            has_pending_tasks: false,
            is_modified: false,
        }
    }

    #[inline(always)]
    pub fn is_alive(&self) -> bool {
        self.rank != HotData::FREE_RANK
    }

    #[inline(always)]
    pub fn is_parked(&self) -> bool {
        self.mode == Mode::Parked && self.is_alive()
    }

    #[inline(always)]
    pub fn square(&self) -> Square {
        Square { x: self.position[0].into(), y: self.position[1].into() }
    }

    #[inline(always)]
    pub fn set_square(&mut self, square: Square) {
        self.position = [square.x as u16, square.y as u16];
    }

    #[inline(always)]
    pub fn add_cputime(&mut self, amount: i64) {
        self.balance = self.balance.wrapping_add(amount);
    }
}

impl ColdData {
    pub fn is_placed(&self) -> bool {
        self.parent == 0
    }

    /// `None` if the thread has never needed one.
    #[inline(always)]
    pub fn get_values(&self, thread_index: usize) -> Option<&ValueFile> {
        let overflow = self.overflow.as_ref()?;
        overflow
            .values
            .get(thread_index)
            .or_else(|| overflow.more_values.get(thread_index - INLINE_THREAD_COUNT))
    }
}

impl Overflow {
    /// Defers [`Overflow::get_values_mut`].
    #[inline(always)]
    pub fn lend_values<'a>(
        overflow: &'a mut Option<Box<Overflow>>,
        thread_index: usize,
    ) -> impl FnOnce() -> &'a mut ValueFile {
        move || Overflow::get_values_mut(overflow, thread_index)
    }

    /// Returns a thread's value file, which is created at its first use.
    #[inline(always)]
    pub fn get_values_mut(overflow: &mut Option<Box<Overflow>>, thread_index: usize) -> &mut ValueFile {
        let overflow = overflow.get_or_insert_with(Overflow::allocate);
        let Some(index) = thread_index.checked_sub(INLINE_THREAD_COUNT) else {
            return &mut overflow.values[thread_index];
        };
        overflow.more_values.resize(overflow.more_values.len().max(index + 1), ValueFile::default());
        &mut overflow.more_values[index]
    }

    #[inline(never)]
    fn allocate() -> Box<Overflow> {
        Box::default()
    }
}

impl CachedThread {
    /// The whole turns of `transition`, which is this thread's, before `tick`. It is negative if that begins later.
    #[inline(always)]
    pub fn count_turns_before(self, transition: &Transition, tick: u32) -> i32 {
        tick.wrapping_sub(self.due).wrapping_add(transition.delay) as i32
    }
}
