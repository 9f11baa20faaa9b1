//! A thread's state between two instructions, as the key of its transitions.

use std::hash::{Hash, Hasher};

use super::memories::MemoryId;
use super::values::{FIRST_POINTER, FIRST_REGISTER, Operand, ValueFile};
use crate::machine::{Core, Registers, STACK_SIZE, Stack, Thread};

/// A faster thread is interpreted. Its cost soon kills it.
pub(crate) const MAX_SPEED: u32 = 64;

/// A primary thread's pointer of this value stands for one in the value file, which is beyond memory. A loop that
/// advances a pointer without using it then repeats its states.
pub(super) const FAR_POINTER: i32 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct CachedState {
    /// For a secondary thread, the genome.
    pub memory: MemoryId,
    pub ip: i32,
    pub read: i32,
    pub write: i32,
    /// That of the next turn.
    pub speed: u32,
    /// Bit `n` is set if register `n` is in the value file. The others are 0.
    pub register_mask: u32,
    /// From the bottom up: a constant, or an index into the value file.
    pub stack: [i32; STACK_SIZE],
    pub depth: u8,
    /// Bit `n` is set if `stack[n]` is an index.
    pub stack_mask: u8,
    /// The speed of the current turn, and the number of its instructions that have been executed.
    pub turn_speed: u8,
    pub turn_step: u8,
    pub is_secondary: bool,
    pub search_result: SearchResult,
}

/// The result of the first instruction's label search, after [`super::Exit::Search`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct SearchResult(u16);

const _: () = assert!(size_of::<CachedState>() == 64);

impl SearchResult {
    pub fn new(address: Option<usize>) -> SearchResult {
        SearchResult(address.map_or(1, |address| address as u16 + 2))
    }

    /// The outer `None` means that there was no search.
    pub fn get(self) -> Option<Option<i32>> {
        (self.0 > 0).then(|| self.0.checked_sub(2).map(i32::from))
    }
}

impl Hash for CachedState {
    /// Far quicker than a write for each field.
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let pack = |values: [i32; 4]| values.iter().fold(0, |bits, &value| bits << 32 | value as u32 as u128);
        let [lower, upper] = [0, 1].map(|half| self.stack.as_chunks().0[half]);
        let counts =
            i32::from_le_bytes([self.depth, self.stack_mask, self.turn_step, self.is_secondary.into()]);
        hasher.write_u128(pack([self.memory.0 as i32, self.ip, self.read, self.write]));
        hasher.write_u128(pack(lower));
        hasher.write_u128(pack(upper));
        hasher.write_u128(pack([
            self.speed as i32,
            self.register_mask as i32,
            counts,
            self.search_result.0.into(),
        ]));
    }
}

impl CachedState {
    /// That of a new thread.
    pub fn new(memory: MemoryId, ip: i32, is_secondary: bool) -> CachedState {
        CachedState { memory, ip, speed: 1, turn_speed: 1, is_secondary, ..CachedState::default() }
    }

    pub fn has_values(&self) -> bool {
        self.stack_mask != 0 || self.register_mask != 0 || self.read.max(self.write) == FAR_POINTER
    }

    #[inline(always)]
    pub fn get_core(&self) -> Core<Operand> {
        let mut values = self.stack.map(Operand::from);
        let mut remaining_mask = self.stack_mask;
        while let Some(index) = remaining_mask.lowest_one() {
            remaining_mask &= remaining_mask - 1;
            values[index as usize] = Operand::from_source(self.stack[index as usize] as u8);
        }
        let stack = Stack::from_array(values, self.depth.into());
        Core { ip: self.ip, read: self.read, write: self.write, speed: self.speed, stack }
    }

    /// Sets all of `core` but its stack.
    #[inline(always)]
    pub fn set_pointers<V>(&mut self, core: &Core<V>) {
        (self.ip, self.read, self.write, self.speed) = (core.ip, core.read, core.write, core.speed);
    }

    /// Replaces the pointers that are far beyond `memory_len` by [`FAR_POINTER`], and gives `store` the value of each
    /// and its index: 0 for `read`, 1 for `write`.
    #[inline(always)]
    pub fn extract_far_pointers(&mut self, memory_len: usize, mut store: impl FnMut(i32, u8)) {
        let max_pointer = get_max_near_pointer(memory_len);
        if self.read.max(self.write) > max_pointer && !self.is_secondary {
            for (pointer, index) in [(&mut self.read, 0), (&mut self.write, 1)] {
                if *pointer > max_pointer {
                    store(std::mem::replace(pointer, FAR_POINTER), index);
                }
            }
        }
    }

    /// `values` is as [`Stack::to_array`] gives it. Each must be a constant or have no offset.
    #[inline(always)]
    pub fn set_stack(&mut self, values: &[Operand; STACK_SIZE], depth: usize) {
        self.stack = values.map(|operand| operand.offset() | i32::from(operand.source()));
        (self.depth, self.stack_mask) = (depth as u8, 0);
        for (index, operand) in values.iter().enumerate().take(depth) {
            self.stack_mask |= u8::from(!operand.is_constant()) << index;
        }
    }

    /// `step` counts from the start of a turn at `turn_speed`.
    pub fn set_step(&mut self, step: u32) {
        self.turn_step = (step % u32::from(self.turn_speed)) as u8;
        if self.turn_step == 0 {
            self.turn_speed = self.speed.min(MAX_SPEED + 1) as u8;
        }
    }

    /// `values` may be `None` unless [`CachedState::has_values`].
    pub fn to_thread(self, values: Option<&ValueFile>, wakes_at: u64) -> Thread {
        let get_value = |operand: Operand| values.map_or(operand.offset(), |values| values.evaluate(operand));
        let Core { ip, read, write, speed, stack } = self.get_core();
        let [read, write] = [(read, 0), (write, 1)]
            .map(|(pointer, index)| get_value(get_pointer(pointer, index, self.is_secondary)));
        let core = Core { ip, read, write, speed, stack: stack.values().map(get_value).collect() };
        let registers = values.filter(|_| self.register_mask != 0).map(|values| {
            let get_register =
                |index| values[FIRST_REGISTER + index as u8] * (self.register_mask >> index & 1) as i32;
            Box::<Registers>::new(std::array::from_fn(get_register))
        });
        Thread { core, wakes_at, registers }
    }
}

/// A primary thread's pointer above this leaves the state. After a birth, the write pointer is at about twice the
/// length.
#[inline(always)]
pub(super) fn get_max_near_pointer(memory_len: usize) -> i32 {
    2 * memory_len as i32 + 32
}

/// The value of a cached pointer. `index` is 0 for `read`, and 1 for `write`.
#[inline(always)]
pub(super) fn get_pointer(pointer: i32, index: u8, is_secondary: bool) -> Operand {
    if pointer < FAR_POINTER || is_secondary {
        pointer.into()
    } else {
        Operand::new(FIRST_POINTER + index, pointer - FAR_POINTER)
    }
}
