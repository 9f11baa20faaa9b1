//! Finds a thread's next action by running a copy of it, alone in an empty world.
//!
//! The search ends at the first sense, so no branch before it depends on the animal's surroundings.

use refugium_animals::{
    Animal, AnimalState, Episode, EpisodeState, Executing, Facing, MeadowRules, MeadowSetup, Rules, Setup,
    State, Thread, ThreadState, World,
};
use refugium_genome::Op;

/// Enough to pass the sleep in a loop that retries `divide`.
const MAX_TICK_COUNT: u64 = 256;
const SIDE: u32 = 3;

#[derive(Clone, Copy)]
pub enum Action {
    /// By `copy` or `write`.
    Store {
        op: Op,
        address: usize,
    },
    /// Of a child that has words.
    Divide(Facing),
    Move(Facing),
    Allocate {
        word_count: usize,
        is_affordable: bool,
    },
    Smell,
    Look,
    /// A pointer is outside memory.
    Fault,
}

#[derive(Default)]
pub struct NextAction {
    /// The duration of the first `sleep` that the thread executes before `action`.
    pub sleep_ticks: Option<u32>,
    /// `None` if there is none within [`MAX_TICK_COUNT`].
    pub action: Option<Action>,
}

/// A thread that is asleep is run from the instruction at which it wakes.
pub fn find_next_action(animal: Animal, thread: &Thread, world: &World) -> NextAction {
    let mut next = NextAction::default();
    let mut copy = isolate_thread(animal, thread, world);
    while next.action.is_none() && copy.tick() < MAX_TICK_COUNT && copy.population() > 0 {
        copy.run_observed_until(copy.tick() + 1, |executing| {
            if next.action.is_none() {
                let sleep = executing.word.filter(|word| word.op() == Op::Sleep && word.operand() > 0);
                next.sleep_ticks = next.sleep_ticks.or(sleep.map(|word| word.operand()));
                next.action = classify_instruction(&executing);
            }
        });
    }
    next
}

fn classify_instruction(&Executing { world, animal, thread, word, .. }: &Executing) -> Option<Action> {
    let Some(word) = word else { return Some(Action::Fault) };
    let thread = &animal.threads()[thread];
    let word_count = animal.memory_len();
    let is_outside = |pointer: i32| !(0..word_count as i32).contains(&pointer);
    match word.op() {
        Op::Copy | Op::Read if is_outside(thread.read()) => Some(Action::Fault),
        Op::Copy | Op::Write if is_outside(thread.write()) => Some(Action::Fault),
        op @ (Op::Copy | Op::Write) => Some(Action::Store { op, address: thread.write() as usize }),
        Op::Divide if thread.read() < thread.write().min(word_count as i32) => {
            Some(Action::Divide(animal.facing()))
        }
        Op::Move => Some(Action::Move(animal.facing())),
        Op::Alloc => {
            let rules = world.rules();
            let requested = usize::try_from(*thread.stack().last()?).ok()?;
            let price = requested as i64 * i64::from(rules.memory_price) + i64::from(thread.speed()).pow(2);
            (requested > 0 && word_count + requested <= rules.max_memory as usize).then_some(
                Action::Allocate { word_count: requested, is_affordable: animal.cputime() > price },
            )
        }
        Op::Smell if world.meadow_rules().is_some() => Some(Action::Smell),
        Op::Look => Some(Action::Look),
        _ => None,
    }
}

/// Returns a world at tick 0 with a copy of `animal` that has only `thread`, and that neither starves nor mutates.
fn isolate_thread(animal: Animal, thread: &Thread, world: &World) -> World {
    let meadow = world.meadow_rules().map(|&rules| MeadowSetup {
        rules: MeadowRules { max_missed_meals: MAX_TICK_COUNT as u32, ..rules },
        food: vec![0; (SIDE * SIDE) as usize],
    });
    let rules = Rules { max_threads: 1, ..*world.rules() };
    let empty = World::new(Setup { width: SIDE, height: SIDE, seed: 0, rules, meadow });
    let mut state = empty.expect("the rules are those of a running world").state();
    if world.has_logic() {
        state.extensions.animal_tasks.push(0);
    }
    let episode = Episode { id: 1, parent: None, population: 1, ..world.episode_of(animal).clone() };
    let thread = ThreadState {
        ip: thread.ip(),
        read: thread.read(),
        write: thread.write(),
        speed: thread.speed(),
        sleep: 0,
        stack: thread.stack(),
        registers: Some(Box::new([thread.slots(), thread.counters()])),
    };
    let animal = AnimalState {
        id: 1,
        parent: 0,
        episode: 1,
        born: 0,
        generation: 0,
        children: 0,
        x: 1,
        y: 1,
        facing: animal.facing() as u8,
        cputime: animal.cputime(),
        missed_meals: 0,
        memory: animal.memory().to_vec(),
        threads: std::iter::once(thread).collect(),
        rng_state: 0,
        writes_until_mutation: u64::MAX,
        dies_at: u64::MAX,
    };
    World::from_state(State {
        animals: vec![animal],
        animals_created: 1,
        episodes: vec![EpisodeState { episode, is_linked_to_parent: false, chain_length: 0 }],
        episodes_begun: 1,
        ..state
    })
    .expect("the state is that of a living animal")
}
