//! Watches the engine run, and works out what each instruction of some animals did.
//!
//! Nothing here executes an instruction: effects are read off the world before and after. The world must
//! have no copying errors.

use foldhash::HashMap;
use refugium_animals::{Animal, Cause, Executing, Facing, Square, World};
use refugium_genome::{Op, Word};

use crate::behavior::{Behavior, Pointer};
use crate::step::{Child, DivideFailure, Effect, Origin, Registers, Step};

pub(crate) trait Observer {
    fn before_step(&mut self, _executing: &Executing, _origins: &[Origin]) {}

    /// `after` is the animal, unless it has just died, with its cputime before the tick's income.
    fn on_step(&mut self, step: Step, after: Option<(Animal, i64)>);

    /// Asked between ticks.
    fn is_done(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(crate) struct InstructionTracer {
    /// For each animal that is followed, the origin of each word of its memory.
    pub origins: HashMap<u64, Vec<Origin>>,
    /// Whether the children of those that are followed are followed too.
    pub follows_children: bool,
    pending: Option<PendingStep>,
}

/// An instruction whose effect is not yet known.
struct PendingStep {
    step: Step,
    square: Square,
    ahead: Square,
    is_blocked: bool,
    top: i32,
    children: u32,
}

impl InstructionTracer {
    /// Runs one tick.
    pub fn run_tick(&mut self, world: &mut World, observer: &mut impl Observer) {
        // A thread keeps the speed that it began its turn with, whatever `setSpeed` does.
        let (mut running, mut speed) = (None, 1);
        world.run_observed_until(world.tick() + 1, |executing| {
            self.complete_pending_step(executing.world, 0, observer);
            if let Some(origins) = self.origins.get(&executing.animal.id()) {
                observer.before_step(&executing, origins);
                let turn = (executing.animal.id(), executing.thread);
                if running.replace(turn) != Some(turn) {
                    speed = executing.animal.threads()[executing.thread].speed();
                }
                self.pending = Some(PendingStep::new(&executing, origins, speed));
            }
        });
        self.complete_pending_step(world, world.rules().income as i64, observer);
    }

    fn complete_pending_step(&mut self, world: &World, income: i64, observer: &mut impl Observer) {
        let Some(pending) = self.pending.take() else { return };
        let id = pending.step.animal;
        let at = |square| world.animal_at(square).filter(|animal| animal.id() == id);
        let Some(animal) = at(pending.square).or_else(|| at(pending.ahead)) else {
            self.origins.remove(&id);
            let mut step = pending.step;
            let exhausted = step.word.is_some() && step.before.cputime <= step.cost;
            if exhausted || step.word.is_none() {
                step.cost = 0;
            }
            step.effect = Effect::Died(if exhausted { Cause::Exhaustion } else { Cause::Fault });
            return observer.on_step(step, None);
        };
        let cputime = animal.cputime() - income;
        let origins = self.origins.get_mut(&id).expect("only those that are followed are pending");
        let effect = pending.compute_effect(world, animal, cputime, origins);
        let mut step = Step { effect, ..pending.step };
        match &step.effect {
            Effect::Allocated(_) => step.cost = step.before.cputime - cputime,
            Effect::Born(child) if self.follows_children => {
                self.origins.insert(child.id, child.origins.clone());
            }
            _ => {}
        }
        observer.on_step(step, Some((animal, cputime)));
    }
}

impl PendingStep {
    fn new(
        &Executing { tick, world, animal, thread, word }: &Executing,
        origins: &[Origin],
        speed: u32,
    ) -> PendingStep {
        let before = Registers { speed, ..Registers::from_thread(animal, thread) };
        let origin = origins.get(before.ip as usize).copied().flatten();
        let cost = i64::from(before.speed).pow(2);
        let ahead = get_square_ahead(world, animal.square(), animal.facing());
        let takes_top = matches!(
            word.map(|word| Behavior::from_op(word.op())),
            Some(Behavior::Allocate | Behavior::Branch { .. })
        );
        PendingStep {
            step: Step {
                tick,
                animal: animal.id(),
                thread,
                word,
                origin,
                before,
                cost,
                effect: Effect::None,
            },
            square: animal.square(),
            ahead,
            is_blocked: world.animal_at(ahead).is_some(),
            top: takes_top.then(|| animal.threads()[thread].stack().pop()).flatten().unwrap_or(0),
            children: animal.children(),
        }
    }

    /// Also keeps `origins` in step with the animal's memory.
    fn compute_effect(
        &self,
        world: &World,
        animal: Animal,
        cputime: i64,
        origins: &mut Vec<Origin>,
    ) -> Effect {
        let Step { word: Some(word), before, thread, cost, .. } = self.step else { return Effect::None };
        let after = Registers::from_thread(animal, thread);
        let get_seek_effect = |pointer: i32| match animal.memory().get(pointer as usize) {
            Some(&found) if found == Word::new(Op::Nop, word.operand()) => {
                Effect::Found(pointer as usize, origins[pointer as usize])
            }
            _ => Effect::NoLabel,
        };
        match Behavior::from_op(word.op()) {
            Behavior::Seek { pointer: Pointer::Instruction, .. } => get_seek_effect(after.ip),
            Behavior::Seek { pointer: Pointer::Read, .. } => get_seek_effect(after.read),
            Behavior::Seek { pointer: Pointer::Write, .. } => get_seek_effect(after.write),
            Behavior::Branch { on_zero } if (self.top == 0) == on_zero => get_seek_effect(after.ip),
            Behavior::Allocate if animal.threads()[thread].stack().pop() == Some(1) => {
                origins.resize(after.memory, None);
                Effect::Allocated(self.top)
            }
            Behavior::Allocate => Effect::AllocRefused(self.top),
            Behavior::Store => {
                let origin = if word.op() == Op::Copy { origins[before.read as usize] } else { None };
                let over = std::mem::replace(&mut origins[before.write as usize], origin);
                Effect::Wrote { word: animal.memory()[before.write as usize], over }
            }
            Behavior::Divide => {
                match world.animal_at(self.ahead).filter(|_| animal.children() > self.children) {
                    Some(child) => {
                        let genome = world.episode_of(child).genome.clone();
                        let start = before.read as usize;
                        let origins = origins.drain(start..start + genome.words().len()).collect();
                        let cputime = before.cputime - cost - cputime;
                        Effect::Born(Box::new(Child { id: child.id(), genome, origins, cputime }))
                    }
                    None if before.read >= before.write.min(before.memory as i32) => {
                        Effect::DivideRefused(DivideFailure::NoWords)
                    }
                    None if self.is_blocked => Effect::DivideRefused(DivideFailure::Blocked),
                    None => Effect::DivideRefused(DivideFailure::TooPoor),
                }
            }
            Behavior::Move if self.is_blocked => Effect::Attacked { killed: animal.square() == self.ahead },
            Behavior::Move => Effect::Moved,
            Behavior::StartThread if after.threads > before.threads => {
                Effect::ThreadStarted(origins.get(before.read as usize).copied().flatten())
            }
            Behavior::Branch { .. }
            | Behavior::StartThread
            | Behavior::AdvanceRead
            | Behavior::Compute
            | Behavior::Other => Effect::None,
        }
    }
}

fn get_square_ahead(world: &World, Square { x, y }: Square, facing: Facing) -> Square {
    let (width, height) = (world.width(), world.height());
    match facing {
        Facing::North => Square { x, y: (y + height - 1) % height },
        Facing::East => Square { x: (x + 1) % width, y },
        Facing::South => Square { x, y: (y + 1) % height },
        Facing::West => Square { x: (x + width - 1) % width, y },
    }
}
