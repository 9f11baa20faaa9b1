//! What the rules report to the scheduler that runs them.

use crate::geometry::Square;
use crate::population::Slot;
use crate::tasks::Task;
use crate::world::World;

pub(crate) trait Scheduler {
    /// The child is in [`crate::animal_data::Mode::Newborn`], which the scheduler must change.
    fn on_birth(&mut self, world: &mut World, slot: Slot, parent: Slot);

    /// The animal is about to be removed.
    fn on_death(&mut self, _world: &World, _slot: Slot) {}

    /// The animal lost cputime to an attack, and lives with `cputime`.
    fn on_cputime_reduced(&mut self, _world: &mut World, _slot: Slot, _cputime: i64) {}

    /// The animal has performed `task`, which is new to `world`'s census.
    fn on_first_task(&mut self, _world: &World, _slot: Slot, _task: Task) {}

    fn on_square_vacated(&mut self, _world: &mut World, _square: Square) {}

    /// Thread number `index` is about to execute an instruction.
    fn on_instruction(&mut self, world: &mut World, slot: Slot, index: usize);
}
