//! A turn that may reach over a boundary, which is taken while every partition waits.
//!
//! The animal is moved to an empty staging partition. Before each instruction, so is everything that the
//! instruction can touch. Afterwards each animal goes to the partition that owns its square.

use super::partition::{Partition, find_owner};
use crate::callbacks::Scheduler;
use crate::geometry::Square;
use crate::interactions::list_squares_in_reach;
use crate::population::Slot;
use crate::scheduler::event_driven::boundary::PROVISIONAL_RANK;
use crate::scheduler::event_driven::scheduler_state::EventScheduler;
use crate::tasks::Task;
use crate::turn::{TurnProgress, take_turn};
use crate::world::{Cursor, World};

/// Takes the turn of the animal of `rank`, if it still stands on `square` and is due.
pub(super) fn run_boundary_turn(
    partitions: &mut [Partition],
    staging: &mut Partition,
    rank: u32,
    square: Square,
) {
    let home = find_owner(partitions, square);
    let World { tick, cumulative_income, .. } = home.world;
    let is_due = |&slot: &Slot| {
        home.world.population[slot].rank == rank && home.world.population[slot].due == tick as u32
    };
    let Some(slot) = home.world.grid.occupant(square).filter(is_due) else { return };
    home.world.cursor = Cursor::before_thread(rank, 0);
    let animal = home.extract_animal(slot);

    for partition in partitions.iter_mut().chain([&mut *staging]) {
        partition.world.cursor = Cursor::after_animal(rank);
    }
    (staging.world.tick, staging.world.cumulative_income) = (tick, cumulative_income);
    staging.world.population.last_rank = PROVISIONAL_RANK;
    staging.world.scheduler_stats.dispatch_count += 1;
    let slot = animal.insert_into(&mut staging.world, &mut staging.scheduler);
    let mut scheduler =
        BoundaryScheduler { partitions, staging: &mut staging.scheduler, vacated: Vec::new() };
    take_turn(&mut staging.world, &mut scheduler, slot, TurnProgress::default());
    let vacated = scheduler.vacated;

    for slot in staging.world.population.list_slots() {
        let home = find_owner(partitions, staging.world.population[slot].square());
        staging.extract_animal(slot).insert_into(&mut home.world, &mut home.scheduler);
    }
    for square in vacated {
        let home = find_owner(partitions, square);
        home.scheduler.on_square_vacated(&mut home.world, square);
    }
}

struct BoundaryScheduler<'a> {
    partitions: &'a mut [Partition],
    staging: &'a mut EventScheduler,
    /// Their parked neighbours are woken once every animal is back; none acts before that.
    vacated: Vec<Square>,
}

impl Scheduler for BoundaryScheduler<'_> {
    fn on_instruction(&mut self, world: &mut World, slot: Slot, index: usize) {
        self.staging.on_instruction(world, slot, index);
        let machine = world.get_machine(slot);
        let Some(word) = machine.memory.get(machine.threads[index].ip() as usize) else { return };
        let animal = &world.population[slot];
        for square in list_squares_in_reach(word.op().reach(), world, animal.square(), animal.facing)
            .collect::<Vec<_>>()
        {
            let home = find_owner(self.partitions, square);
            if let (Some(target), Some(source)) = (&mut world.meadow, &home.world.meadow) {
                target.copy_patch(source, world.grid.index(square));
            }
            if home.world.grid.is_wall(square) {
                world.grid.set_wall(square, true);
            }
            if let Some(occupant) = home.world.grid.occupant(square) {
                home.extract_animal(occupant).insert_into(world, self.staging);
            }
        }
    }

    fn on_birth(&mut self, world: &mut World, slot: Slot, parent: Slot) {
        self.staging
            .boundary
            .as_mut()
            .expect("a partition has a boundary")
            .log
            .record_birth(world, slot, parent);
        world.decode_animal(slot);
    }

    fn on_death(&mut self, world: &World, slot: Slot) {
        self.staging.on_death(world, slot);
    }

    fn on_first_task(&mut self, world: &World, slot: Slot, task: Task) {
        self.staging.on_first_task(world, slot, task);
    }

    fn on_square_vacated(&mut self, _: &mut World, square: Square) {
        self.vacated.push(square);
    }
}
