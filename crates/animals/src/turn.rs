//! An interpreted animal's turn, and the meadow's meals, as both schedulers run them.

use refugium_genome::{Op, Word};

use crate::callbacks::Scheduler;
use crate::census::EpisodeIndex;
use crate::grid::Grid;
use crate::interactions::{
    Actor, can_start_thread, look_ahead, saturate_cputime, smell_food, step_or_attack, try_buy_memory,
    try_divide,
};
use crate::machine::{
    ConcreteContext, LabelCache, Machine, Step, Thread, apply_mutation, complete_alloc, complete_divide,
    execute_local, get_child_range,
};
use crate::meadow::Meadow;
use crate::population::{Population, Slot};
use crate::rewards::PayTable;
use crate::rules::MeadowRules;
use crate::tasks::{Task, TaskSet};
use crate::totals::Cause;
use crate::world::{Cursor, World};

/// The point in a turn from which to take it. The default is its beginning.
#[derive(Clone, Copy, Default)]
pub(crate) struct TurnProgress {
    pub thread_index: usize,
    /// The instructions that this thread has executed in the turn, and if any, its speed in the turn.
    pub executed_count: u32,
    pub speed: u32,
}

/// Returns whether the animal is still alive.
#[inline(always)]
pub(crate) fn take_turn(
    world: &mut World,
    scheduler: &mut impl Scheduler,
    slot: Slot,
    from: TurnProgress,
) -> bool {
    let result = run_threads(world, scheduler, slot, from);
    if let Err(cause) = result {
        kill_animal(world, scheduler, slot, cause);
    }
    result.is_ok()
}

#[inline(always)]
fn run_threads(
    world: &mut World,
    scheduler: &mut impl Scheduler,
    slot: Slot,
    from: TurnProgress,
) -> Result<(), Cause> {
    if world.population.get_cold(slot).dies_at <= world.tick {
        return Err(Cause::Mortality);
    }
    let mut executed_count = from.executed_count;
    for index in from.thread_index..get_machine_mut(world, slot).threads.len() {
        let tick = world.tick;
        let thread = &get_machine_mut(world, slot).threads[index];
        if thread.wakes_at > tick {
            continue;
        }
        let speed = if executed_count > 0 { from.speed } else { thread.core.speed };
        let cost = i64::from(speed) * i64::from(speed);
        for _ in std::mem::take(&mut executed_count)..speed {
            scheduler.on_instruction(world, slot, index);
            if !execute_instruction(world, scheduler, slot, index, cost)? {
                break;
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn get_machine_mut(world: &mut World, slot: Slot) -> &mut Machine {
    world.population.get_cold_mut(slot).machine.as_mut().expect("the animal is interpreted")
}

/// Returns whether the thread is still awake.
#[inline(always)]
fn execute_instruction(
    world: &mut World,
    scheduler: &mut impl Scheduler,
    slot: Slot,
    index: usize,
    cost: i64,
) -> Result<bool, Cause> {
    let machine = get_machine_mut(world, slot);
    let word = *machine.memory.get(machine.threads[index].core.ip as usize).ok_or(Cause::Fault)?;
    if world.get_min_cputime(slot) <= cost {
        return Err(Cause::Exhaustion);
    }
    world.charge_instructions(slot, 1, cost);
    loop {
        let limits = world.limits();
        let (animal, cold) = world.population.get_both_mut(slot);
        let machine = cold.machine.as_mut().expect("the animal is interpreted");
        let thread = &mut machine.threads[index];
        let mut context = ConcreteContext {
            limits,
            tag: machine.tag,
            memory: &mut machine.memory,
            registers: &mut thread.registers,
            facing: &mut animal.facing,
            writes_until_mutation: &mut animal.writes_until_mutation,
            tasks: &animal.tasks,
            new_task: None,
            label_cache: LabelCache::EMPTY,
        };
        match execute_local(word, thread.core.ip, &mut thread.core, &mut context) {
            Step::Next | Step::SpeedChange => thread.core.ip += 1,
            Step::Jump(ip) => thread.core.ip = ip,
            Step::Sleep(turn_count) => {
                thread.core.ip += 1;
                thread.start_sleep(world.tick, turn_count);
                return Ok(false);
            }
            Step::Shared => {
                if let Some(task) = context.new_task {
                    // With the task performed, the instruction is local.
                    perform_task(world, scheduler, slot, task);
                    continue;
                }
                thread.core.ip += 1;
                execute_shared(word, world, scheduler, slot, index)?;
            }
        }
        return Ok(true);
    }
}

/// Executes a word that [`execute_local`] declined.
#[inline(never)]
fn execute_shared(
    word: Word,
    world: &mut World,
    scheduler: &mut impl Scheduler,
    slot: Slot,
    index: usize,
) -> Result<(), Cause> {
    use Op::*;
    let animal = &world.population[slot];
    let actor =
        Actor { slot, square: animal.square(), facing: animal.facing, cputime: world.get_min_cputime(slot) };
    let push_values = |values: &[i32], world: &mut World| {
        let stack = &mut get_machine_mut(world, slot).threads[index].core.stack;
        values.iter().for_each(|&value| stack.push(value));
    };
    match word.op() {
        Move => step_or_attack(world, scheduler, actor),
        Divide => {
            let find_episode = |world: &mut World, parent: EpisodeIndex| {
                let machine =
                    world.population.get_cold(slot).machine.as_ref().expect("the animal is interpreted");
                let words =
                    &machine.memory[get_child_range(&machine.threads[index].core, machine.memory.len())];
                world.census.episode_of_child(words, parent, world.tick)
            };
            let is_success = try_divide(world, scheduler, actor, find_episode);
            let Machine { memory, threads, .. } = get_machine_mut(world, slot);
            complete_divide(&mut threads[index].core, memory, is_success);
        }
        Alloc => {
            let word_count = get_machine_mut(world, slot).threads[index].core.stack.peek() as u32;
            let bought_count = if try_buy_memory(world, actor, word_count) { word_count } else { 0 };
            let Machine { memory, threads, .. } = get_machine_mut(world, slot);
            complete_alloc(&mut threads[index].core, memory, bought_count as usize);
        }
        Look => push_values(&look_ahead(world, actor), world),
        Smell => push_values(&[smell_food(world, actor)], world),
        PushCpuTime => push_values(&[saturate_cputime(actor.cputime)], world),
        RunThread => {
            let machine =
                world.population.get_cold_mut(slot).machine.as_mut().expect("the animal is interpreted");
            if can_start_thread(&world.rules, machine.threads.len()) {
                machine.threads.push(Thread::new(machine.threads[index].core.read, world.tick));
            }
        }
        Read => return Err(Cause::Fault),
        op @ (Copy | Write) => write_with_mutation(op, world, slot, index)?,
        Nop | Add | Push | PushM | PopM | PushMemSize | PushWritePtr | PushReadPtr | JmpReadPtrB
        | JmpReadPtrF | IncReadPtr | JmpWritePtrB | JmpWritePtrF | IncWritePtr | JmpB | Lt | Gte | IfDo
        | TurnR | Sleep | IfNotDo | JmpF | Mult | Pop | IncCounter | ResetCounter | PushCounter | DupTop
        | Eq | SetSpeed | PushSpeciesHashcode | TurnL | Input | Nand | NandInput | Swap => {
            unreachable!("{word:?} is local")
        }
    }
    Ok(())
}

#[inline(never)]
fn perform_task(world: &mut World, scheduler: &mut impl Scheduler, slot: Slot, task: Task) {
    world.add_tasks(slot, TaskSet::from_iter([task]));
    let episode = world.population.get_cold(slot).episode;
    if world.count_performers(task) == 1 && world.census.record_task(episode, task, world.tick) {
        scheduler.on_first_task(world, slot, task);
    }
}

/// A `copy` or `write` that is not local has a pointer outside memory, or is due to mutate.
fn write_with_mutation(op: Op, world: &mut World, slot: Slot, index: usize) -> Result<(), Cause> {
    let limits = world.limits();
    let (animal, cold) = world.population.get_both_mut(slot);
    let machine = cold.machine.as_mut().expect("the animal is interpreted");
    let (core, memory) = (&mut machine.threads[index].core, &mut machine.memory);
    let word = if op == Op::Copy {
        *memory.get(core.read as usize).ok_or(Cause::Fault)?
    } else {
        Word::wrapping(core.stack.pop() as u32, limits.instruction_set)
    };
    memory.get(core.write as usize).ok_or(Cause::Fault)?;
    apply_mutation(
        word,
        &mut core.write,
        memory,
        limits,
        &world.rules,
        &mut cold.rng,
        &mut world.totals.errors,
    );
    animal.writes_until_mutation = cold.rng.sample_trials(world.mutation);
    Ok(())
}

#[inline(never)]
pub(crate) fn kill_animal(world: &mut World, scheduler: &mut impl Scheduler, slot: Slot, cause: Cause) {
    let square = world.population[slot].square();
    scheduler.on_death(world, slot);
    world.remove_dead_animal(slot, cause, None);
    scheduler.on_square_vacated(world, square);
}

/// Begins the next tick, with the meadow's growth and meals.
#[inline(always)]
pub(crate) fn begin_tick(world: &mut World, scheduler: &mut impl Scheduler) {
    world.tick += 1;
    world.cursor = Cursor::START_OF_TICK;
    if let Some(meadow) = &mut world.meadow {
        let is_meal_due = world.tick.is_multiple_of(meadow.rules.eat_every.into());
        if world.tick.is_multiple_of(meadow.rules.grow_every.into()) {
            meadow.grow(1);
        }
        if is_meal_due {
            feed_animals(world, scheduler);
        }
    }
    world.totals.turns += world.population.len() as u64;
}

#[inline(never)]
fn feed_animals(world: &mut World, scheduler: &mut impl Scheduler) {
    world.sync_all_tasks();
    let Some(meadow) = &mut world.meadow else { return };
    let performers = meadow.global_performers.as_ref().unwrap_or(&meadow.performers);
    let pay_table = meadow.rules.has_logic().then(|| PayTable::new(&meadow.rules, performers));
    let (population, grid, mut starved) = (&mut world.population, &world.grid, Vec::new());
    let total_gain = match pay_table {
        Some(table) => serve_meals(population, grid, meadow, &mut starved, |tasks| table.get_pay(tasks)),
        None => serve_meals(population, grid, meadow, &mut starved, |_| 0),
    };
    world.totals.accounts.meals += i128::from(total_gain);
    starved.sort_unstable_by_key(|&slot| world.population.get_cold(slot).id);
    for slot in starved {
        kill_animal(world, scheduler, slot, Cause::Starvation);
    }
}

/// Returns the cputime that all animals gained.
#[inline(never)]
fn serve_meals(
    population: &mut Population,
    grid: &Grid,
    meadow: &mut Meadow,
    starved: &mut Vec<Slot>,
    get_pay: impl Fn(TaskSet) -> u32,
) -> i64 {
    let MeadowRules { food_value, max_missed_meals, .. } = meadow.rules;
    let mut total_gain = 0;
    for (slot, animal) in population.iter_living_mut() {
        let amount = meadow.take_food(grid.index(animal.square()));
        let gain = i64::from(amount * (food_value + get_pay(animal.tasks)));
        total_gain += gain;
        animal.add_cputime(gain);
        animal.missed_meals = (animal.missed_meals + 1) * (1 - amount);
        if animal.missed_meals > max_missed_meals {
            std::hint::cold_path();
            starved.push(slot);
        }
    }
    total_gain
}
