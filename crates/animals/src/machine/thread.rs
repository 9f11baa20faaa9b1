//! One of an animal's threads.

use super::stack::Stack;

/// The number of slots, and also of counters.
pub(crate) const REGISTER_COUNT: usize = 16;

/// The slots, and then the counters.
pub(crate) type Registers = [i32; 2 * REGISTER_COUNT];

/// The part of a thread that most instructions use, with stack values of type `V`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Core<V> {
    pub ip: i32,
    pub read: i32,
    pub write: i32,
    /// That of its next turn.
    pub speed: u32,
    pub stack: Stack<V>,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub(crate) core: Core<i32>,
    /// The tick of its next turn, or an earlier one. Unlike a sleep count, this needs no update in each tick.
    pub(crate) wakes_at: u64,
    /// Most animals never use slots or counters, and so do not allocate them.
    pub(crate) registers: Option<Box<Registers>>,
}

impl<V: Copy + Default> Core<V> {
    pub fn new(ip: i32) -> Core<V> {
        Core { ip, read: 0, write: 0, speed: 1, stack: Stack::default() }
    }
}

impl Thread {
    pub fn ip(&self) -> i32 {
        self.core.ip
    }

    pub fn read(&self) -> i32 {
        self.core.read
    }

    pub fn write(&self) -> i32 {
        self.core.write
    }

    pub fn speed(&self) -> u32 {
        self.core.speed
    }

    /// The turns still to skip, once the world has finished `tick`.
    pub fn sleep(&self, tick: u64) -> u32 {
        self.wakes_at.saturating_sub(tick + 1) as u32
    }

    /// From the bottom up.
    pub fn stack(&self) -> Vec<i32> {
        self.core.stack.values().collect()
    }

    pub fn slots(&self) -> [i32; REGISTER_COUNT] {
        self.registers.as_ref().map_or_default(|registers| registers.as_chunks().0[0])
    }

    pub fn counters(&self) -> [i32; REGISTER_COUNT] {
        self.registers.as_ref().map_or_default(|registers| registers.as_chunks().0[1])
    }

    /// A thread started during `tick`, which waits for the next.
    pub(crate) fn new(ip: i32, tick: u64) -> Thread {
        Thread { core: Core::new(ip), wakes_at: tick + 1, registers: None }
    }

    #[inline]
    pub(crate) fn start_sleep(&mut self, tick: u64, turn_count: u32) {
        self.wakes_at = tick + 1 + u64::from(turn_count);
    }
}
