//! Detects the turns in one partition that may touch a square of another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use refugium_genome::{Op, Reach};

use super::census_log::CensusLog;
use super::timing_wheel::ScheduleKey;
use crate::animal_data::Mode;
use crate::geometry::Square;
use crate::interactions::list_squares_in_reach;
use crate::population::Slot;
use crate::world::World;

/// Ranks above this belong to the newborn, until the tick is over.
pub(super) const PROVISIONAL_RANK: u32 = ScheduleKey::RANK_LIMIT / 4 * 3;

pub(super) struct BoundaryTracker {
    rows: Range<u32>,
    /// By tick.
    boundary_turns: BinaryHeap<Reverse<(u64, ScheduleKey)>>,
    pub log: CensusLog,
}

impl BoundaryTracker {
    pub fn new(partition_index: usize, rows: Range<u32>) -> BoundaryTracker {
        BoundaryTracker { rows, boundary_turns: BinaryHeap::new(), log: CensusLog::new(partition_index) }
    }

    /// Records the turn in `due` if it may cross. Returns whether it can be scheduled yet.
    #[inline(never)]
    pub fn register_turn(&mut self, world: &World, key: ScheduleKey, due: u32) -> bool {
        if key.rank() > PROVISIONAL_RANK || self.rows.is_empty() {
            return false;
        }
        if self.may_cross(world, key.slot(), due) {
            self.boundary_turns
                .push(Reverse((world.tick + u64::from(due.wrapping_sub(world.tick as u32)), key)));
        }
        true
    }

    /// A parked animal is woken without a boundary check, so its `divide` must not reach another partition.
    pub fn allows_parking(&self, square: Square) -> bool {
        self.count_rows_to_boundary(square) > 0
    }

    /// Some of these may be out of date.
    pub fn take_boundary_turns(&mut self, tick: u64) -> Vec<ScheduleKey> {
        let mut keys = Vec::new();
        while let Some(&Reverse((due, key))) = self.boundary_turns.peek()
            && due <= tick
        {
            self.boundary_turns.pop();
            keys.extend((due == tick).then_some(key));
        }
        keys
    }

    #[inline(always)]
    fn may_cross(&self, world: &World, slot: Slot, due: u32) -> bool {
        let (animal, machine) = (&world.population[slot], &world.population.get_cold(slot).machine);
        let threads = world.population.get_threads(slot);
        let speeds = threads.iter().map(|thread| world.transitions.get_max_speed(thread.transition));
        let mut max_instruction_count: u32 = speeds.sum();
        if threads.is_empty() {
            max_instruction_count =
                machine.iter().flat_map(|it| &it.threads).map(|thread| thread.speed()).sum();
        }
        // It could walk for all but one instruction of a turn, and then look.
        if self.count_rows_to_boundary(animal.square()) + 1 >= max_instruction_count + world.rules.look_range
        {
            return false;
        }
        let (reach, facing) = match (animal.mode, threads) {
            (Mode::Parked, _) => return false,
            (Mode::Cached, [thread]) if max_instruction_count == 1 && thread.due == due => {
                (world.transitions[thread.transition].exit.get_reach(), animal.facing)
            }
            (Mode::Interpreted, _) if max_instruction_count == 1 => {
                let machine = machine.as_ref().expect("the animal is interpreted");
                let op =
                    machine.memory.get(machine.threads[0].ip() as usize).map_or(Op::Nop, |word| word.op());
                (Some(op.reach()), animal.facing)
            }
            _ => (None, animal.facing),
        };
        let is_outside = |square: Square| !self.rows.contains(&square.y);
        reach.is_none_or(|reach: Reach| {
            list_squares_in_reach(reach, world, animal.square(), facing).any(is_outside)
        })
    }

    /// 0 in the partition's first and last row.
    #[inline(always)]
    fn count_rows_to_boundary(&self, square: Square) -> u32 {
        (square.y - self.rows.start).min(self.rows.end - 1 - square.y)
    }
}
