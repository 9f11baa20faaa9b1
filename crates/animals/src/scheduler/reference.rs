//! The reference scheduler, which reads like the rules. Tests hold the event-driven one equal to it.

use refugium_genome::Word;

use crate::animal::Animal;
use crate::callbacks::Scheduler;
use crate::population::Slot;
use crate::turn::{TurnProgress, begin_tick, take_turn};
use crate::world::World;

/// An instruction that is about to be paid for and executed.
pub struct Executing<'a> {
    pub tick: u64,
    /// In the middle of the tick: it shows what the instruction before this one did.
    pub world: &'a World,
    pub animal: Animal<'a>,
    /// Which of the animal's threads.
    pub thread: usize,
    /// `None` if the thread's `ip` is outside memory, which is fatal.
    pub word: Option<Word>,
}

impl World {
    /// Gives the same world as [`World::run_until`], one instruction at a time.
    pub fn run_reference_until(&mut self, tick: u64) {
        self.run_observed_until(tick, |_| {});
    }

    /// Runs the reference scheduler, and shows `observer` every instruction.
    pub fn run_observed_until(&mut self, tick: u64, observer: impl FnMut(Executing)) {
        self.decode_all_animals();
        let mut scheduler = ReferenceScheduler { oldest_first: self.population.oldest_first(), observer };
        while self.tick < tick && self.population.len() > 0 {
            begin_tick(self, &mut scheduler);
            for index in 0..scheduler.oldest_first.len() {
                let (id, slot) = scheduler.oldest_first[index];
                if self.population.get_cold(slot).id == id {
                    take_turn(self, &mut scheduler, slot, TurnProgress::default());
                }
            }
            scheduler.oldest_first.retain(|&(id, slot)| self.population.get_cold(slot).id == id);
            self.pay_income();
        }
    }
}

struct ReferenceScheduler<Observer> {
    oldest_first: Vec<(u64, Slot)>,
    observer: Observer,
}

impl<Observer: FnMut(Executing)> Scheduler for ReferenceScheduler<Observer> {
    fn on_birth(&mut self, world: &mut World, slot: Slot, _parent: Slot) {
        world.decode_animal(slot);
        self.oldest_first.push((world.population.get_cold(slot).id, slot));
    }

    #[inline(always)]
    fn on_instruction(&mut self, world: &mut World, slot: Slot, thread: usize) {
        let machine = world.population.get_cold(slot).machine.as_ref();
        let word =
            machine.and_then(|machine| machine.memory.get(machine.threads[thread].core.ip as usize).copied());
        let animal = Animal::new(world, slot);
        (self.observer)(Executing { tick: world.tick, world, animal, thread, word });
    }
}
