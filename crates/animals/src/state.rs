//! A world as the rules describe it, without any scheduler state. Snapshots are made from this.

use std::collections::{HashMap, HashSet};

use refugium_genome::{MAX_WORDS, Word};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::animal::Animal;
use crate::animal_data::{ColdData, HotData, Mode};
use crate::census::EpisodeIndex;
use crate::episode::{Episode, Event};
use crate::error::Error;
use crate::geometry::{Facing, Square};
use crate::machine::{Core, Machine, STACK_SIZE, Thread};
use crate::random::Rng;
use crate::rewards::TaskFirst;
use crate::rules::MAX_THREADS;
use crate::tasks::TaskSet;
use crate::totals::Totals;
use crate::world::{MeadowSetup, Setup, World};

/// No run gets this far, and below it no sum in the engine can overflow.
const MAX_COUNT: u64 = 1 << 61;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// With the current rules and food.
    pub setup: Setup,
    pub tick: u64,
    /// Oldest first.
    pub animals: Vec<AnimalState>,
    pub animals_created: u64,
    pub rng_state: u64,
    /// The living, and the ancestors that they may yet report, oldest first.
    pub episodes: Vec<EpisodeState>,
    pub episodes_begun: u64,
    pub events: Vec<Event>,
    pub totals: Totals,
    pub extensions: StateExtensions,
}

/// The state that release 0.1.0 did not store. Each list is empty in a world without such things.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateExtensions {
    /// For every square, in row order.
    pub walls: Vec<bool>,
    pub fertility: Vec<u8>,
    /// [`TaskSet::to_bits`] of each of [`State::animals`].
    pub animal_tasks: Vec<u128>,
    pub task_firsts: Vec<TaskFirst>,
    /// As [`World::set_marks`] takes them.
    pub marks: Vec<u32>,
    /// Replaces that of [`State::totals`].
    pub parent_age_sum: u128,
}

/// Frozen: its postcard encoding is stored in snapshots and hashed by [`World::checksum`]. New state of
/// animals goes into a further list in [`State`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnimalState {
    pub id: u64,
    /// 0 for a placed animal.
    pub parent: u64,
    pub episode: u64,
    pub born: u64,
    pub generation: u64,
    pub children: u32,
    pub x: u32,
    pub y: u32,
    /// Quarter turns clockwise from north.
    pub facing: u8,
    pub cputime: i64,
    pub missed_meals: u32,
    pub memory: Vec<Word>,
    pub threads: SmallVec<ThreadState, 1>,
    pub rng_state: u64,
    pub writes_until_mutation: u64,
    pub dies_at: u64,
}

/// Frozen, as [`AnimalState`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ThreadState {
    pub ip: i32,
    pub read: i32,
    pub write: i32,
    pub speed: u32,
    pub sleep: u32,
    pub stack: Vec<i32>,
    /// The slots and the counters, unless all are 0.
    pub registers: Option<Box<[[i32; 16]; 2]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EpisodeState {
    pub episode: Episode,
    pub is_linked_to_parent: bool,
    /// The number of links from it to an episode that is traced or on record.
    pub chain_length: u64,
}

/// Returns [`Error::InvalidState`] with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(Error::InvalidState(format!($($message)+)));
        }
    };
}

impl World {
    pub fn state(&self) -> State {
        State { animals: self.iter_animal_states().collect(), ..self.state_without_animals() }
    }

    /// For a caller that streams [`World::iter_animal_states`].
    pub fn state_without_animals(&self) -> State {
        let meadow =
            self.meadow.as_ref().map(|it| MeadowSetup { rules: it.rules, food: it.collect_food(&self.grid) });
        let episodes = self.census.nodes().into_iter().map(|node| EpisodeState {
            episode: node.episode.clone(),
            is_linked_to_parent: node.link.is_some(),
            chain_length: node.line,
        });
        State {
            setup: Setup {
                width: self.width(),
                height: self.height(),
                seed: self.seed,
                rules: self.rules,
                meadow,
            },
            tick: self.tick,
            animals: Vec::new(),
            animals_created: self.animals_created,
            rng_state: self.rng.0,
            episodes: episodes.collect(),
            episodes_begun: self.census.episodes_begun,
            events: self.census.events.clone(),
            totals: self.totals(),
            extensions: self.state_extensions(),
        }
    }

    pub fn from_state(state: State) -> Result<World, Error> {
        let max_count = state.tick.max(state.animals_created).max(state.episodes_begun);
        require!(max_count <= MAX_COUNT, "a tick or an id of {max_count} exceeds {MAX_COUNT}");
        require!(state.animals.is_sorted_by(|a, b| a.id < b.id), "animals must be sorted by id");
        let mut world = World::new(state.setup)?;
        world.tick = state.tick;
        world.animals_created = state.animals_created;
        world.rng = Rng(state.rng_state);
        world.totals = state.totals;
        world.census.episodes_begun = state.episodes_begun;
        world.census.events = state.events;

        let mut episodes = world.restore_episodes(state.episodes)?;
        world.population.reserve(state.animals.len());
        for animal in state.animals {
            let Some((entry, animal_count)) = episodes.get_mut(&animal.episode) else {
                return Err(Error::InvalidState(format!("episode {} is missing", animal.episode)));
            };
            *animal_count += 1;
            world.restore_animal(animal, *entry)?;
        }
        for node in world.census.nodes() {
            let Episode { id, population, .. } = node.episode;
            let (_, animal_count) = episodes[&id];
            require!(
                animal_count == population,
                "episode {id} has population {population}, but {animal_count} stored"
            );
        }
        world.restore_extensions(state.extensions)?;
        Ok(world)
    }

    pub fn state_extensions(&self) -> StateExtensions {
        let mut animal_tasks = Vec::new();
        if self.has_logic() {
            let slots = self.population.oldest_first();
            animal_tasks.extend(slots.into_iter().map(|(_, slot)| self.population[slot].tasks.to_bits()));
        }
        let crate::Terrain { walls, fertility } = self.terrain();
        StateExtensions {
            walls,
            fertility,
            animal_tasks,
            task_firsts: self.task_firsts().to_vec(),
            marks: self.list_marks(),
            parent_age_sum: self.totals.parent_age_sum,
        }
    }

    fn restore_extensions(&mut self, extensions: StateExtensions) -> Result<(), Error> {
        let StateExtensions { walls, fertility, animal_tasks, task_firsts, marks, parent_age_sum } =
            extensions;
        require!(parent_age_sum <= u128::from(MAX_COUNT).pow(2), "parent_age_sum is {parent_age_sum}");
        self.totals.parent_age_sum = parent_age_sum;
        self.set_marks(&marks);
        let (width, square_count) = (self.width(), self.grid.squares());
        for length in [walls.len(), fertility.len()] {
            require!(
                length == 0 || length == square_count,
                "its terrain has {length} of {square_count} squares"
            );
        }
        for (index, &is_wall) in (0..).zip(&walls) {
            let (x, y) = (index % width, index / width);
            require!(!is_wall || self.is_free(Square { x, y }), "an animal is on the wall at ({x}, {y})");
        }
        self.apply_terrain(&crate::Terrain { walls, fertility })?;

        let expected_count = if self.has_logic() { self.population() } else { 0 };
        let stored_count = animal_tasks.len();
        require!(
            stored_count == expected_count,
            "it has tasks for {stored_count} of {expected_count} animals"
        );
        require!(
            task_firsts.is_sorted_by(|a, b| a.task < b.task),
            "first performances must be sorted by task"
        );
        let ever_performed: TaskSet = task_firsts.iter().map(|first| first.task).collect();
        self.census.restore_task_firsts(task_firsts);
        let Some(meadow) = self.meadow.as_mut().filter(|_| stored_count > 0) else { return Ok(()) };
        for ((id, slot), bits) in self.population.oldest_first().into_iter().zip(animal_tasks) {
            let Some(tasks) = TaskSet::from_bits(bits).filter(|&tasks| ever_performed.contains_all(tasks))
            else {
                return Err(Error::InvalidState(format!("animal {id} has a task that was never performed")));
            };
            self.population[slot].tasks = tasks;
            meadow.performers.add_animal(tasks);
        }
        Ok(())
    }

    /// A hash of the tick, the animals, the food, the terrain and the random streams.
    pub fn checksum(&self) -> u64 {
        fn hash_value(hasher: &mut xxhash_rust::xxh3::Xxh3, buffer: &mut Vec<u8>, value: &impl Serialize) {
            buffer.clear();
            postcard::to_extend(value, buffer).expect("plain data");
            hasher.update(buffer);
        }
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        let mut buffer = Vec::new();
        let header = (self.width(), self.height(), self.seed, self.tick, self.animals_created, self.rng.0);
        hash_value(&mut hasher, &mut buffer, &(header, self.food()));
        for animal in self.iter_animal_states() {
            hash_value(&mut hasher, &mut buffer, &animal);
        }
        // A world without terrain or logic keeps the checksum that it had before they existed.
        let StateExtensions { walls, fertility, animal_tasks, .. } = self.state_extensions();
        if !(walls.is_empty() && fertility.is_empty() && animal_tasks.is_empty()) {
            hash_value(&mut hasher, &mut buffer, &(walls, fertility, animal_tasks));
        }
        hasher.digest()
    }

    /// Oldest first.
    pub fn iter_animal_states(&self) -> impl ExactSizeIterator<Item = AnimalState> {
        self.population.oldest_first().into_iter().map(|(id, slot)| {
            let (animal, cold) = (Animal::new(self, slot), self.population.get_cold(slot));
            let Machine { memory, threads, .. } = self.get_machine(slot).into_owned();
            AnimalState {
                id,
                parent: cold.parent,
                episode: self.episode_of(animal).id,
                born: cold.born,
                generation: cold.generation,
                children: cold.children,
                x: animal.square().x,
                y: animal.square().y,
                facing: animal.facing() as u8,
                cputime: animal.cputime(),
                missed_meals: animal.missed_meals(),
                memory,
                threads: threads.iter().map(|thread| ThreadState::from_thread(thread, self.tick)).collect(),
                rng_state: cold.rng.0,
                writes_until_mutation: self.get_writes_until_mutation(slot),
                dies_at: cold.dies_at,
            }
        })
    }

    /// Returns each episode's entry by id, with an animal count of 0.
    fn restore_episodes(
        &mut self,
        episodes: Vec<EpisodeState>,
    ) -> Result<HashMap<u64, (EpisodeIndex, u32)>, Error> {
        require!(episodes.is_sorted_by(|a, b| a.episode.id < b.episode.id), "episodes must be sorted by id");
        let mut entries = HashMap::with_capacity(episodes.len());
        let mut living_genomes = HashSet::new();
        for EpisodeState { episode, is_linked_to_parent, chain_length } in episodes {
            let Episode { id, population, ended, .. } = episode;
            let max_id = self.census.episodes_begun;
            require!(id <= max_id, "episode id {id} exceeds episodes_begun ({max_id})");
            let max_count = chain_length.max(episode.depth).max(episode.animals);
            require!(max_count <= MAX_COUNT, "episode {id} has a count of {max_count}, above {MAX_COUNT}");
            let is_alive = population > 0;
            require!(
                is_alive == ended.is_none(),
                "episode {id} has population {population} and end {ended:?}"
            );
            let is_unique = !is_alive || living_genomes.insert(episode.genome.clone());
            require!(is_unique, "episode {id} has the genome of another living episode");
            let mut link = None;
            if is_linked_to_parent {
                link = episode.parent.and_then(|parent| entries.get(&parent)).map(|&(entry, _)| entry);
                require!(link.is_some(), "the parent of episode {id} is missing");
            }
            entries.insert(id, (self.census.insert(episode, link, chain_length), 0));
        }
        Ok(entries)
    }

    fn restore_animal(&mut self, state: AnimalState, episode: EpisodeIndex) -> Result<(), Error> {
        let AnimalState { id, parent, born, generation, children, x, y, facing, .. } = state;
        let AnimalState { cputime, missed_meals, dies_at, .. } = state;
        let World { tick, animals_created, .. } = *self;
        let square = Square { x, y };
        let word_count = state.memory.len();
        let thread_count = state.threads.len();
        require!((1..=animals_created).contains(&id), "animal id {id} must be in 1..={animals_created}");
        require!(
            (born..dies_at).contains(&tick),
            "animal {id} lives in {born}..{dies_at}, not at tick {tick}"
        );
        let is_free = self.grid.contains(square) && self.grid.occupant(square).is_none();
        require!(is_free, "animal {id} is on ({x}, {y}), which is occupied or outside the grid");
        let instruction_set = self.instruction_set();
        let has_valid_words = state.memory.iter().all(|word| instruction_set.contains(word.op()));
        require!(has_valid_words, "animal {id} has an instruction that the world does not");
        require!(facing < 4, "animal {id} has facing {facing}");
        require!((1..=MAX_COUNT as i64).contains(&cputime), "animal {id} has cputime {cputime}");
        require!(generation <= MAX_COUNT, "animal {id} has generation {generation}");
        require!(missed_meals < u32::MAX, "animal {id} has missed {missed_meals} meals");
        require!(word_count <= MAX_WORDS, "animal {id} has {word_count} words, above {MAX_WORDS}");
        require!(
            (1..=MAX_THREADS as usize).contains(&thread_count),
            "animal {id} has {thread_count} threads"
        );

        let threads = state.threads.into_iter().map(|it| it.into_thread(tick)).collect::<Result<_, _>>()?;
        let machine =
            Some(Box::new(Machine { tag: self.census.node(episode).tag, memory: state.memory, threads }));
        let rng = Rng(state.rng_state);
        let cold = ColdData {
            id,
            parent,
            born,
            generation,
            rng,
            dies_at,
            children,
            episode,
            machine,
            ..ColdData::default()
        };
        self.census.node_mut(episode).placed_count += u32::from(cold.is_placed());
        let mut hot = HotData::new(square, Facing::ALL[facing as usize], cputime, Mode::Interpreted);
        (hot.missed_meals, hot.writes_until_mutation) = (missed_meals, state.writes_until_mutation);
        let slot = self.population.insert_youngest(hot, cold);
        self.grid.set(square, Some(slot));
        Ok(())
    }
}

impl ThreadState {
    fn from_thread(thread: &Thread, tick: u64) -> ThreadState {
        let Core { ip, read, write, speed, .. } = thread.core;
        let has_registers = thread.registers.as_ref().is_some_and(|registers| **registers != [0; _]);
        let registers = has_registers.then(|| Box::new([thread.slots(), thread.counters()]));
        ThreadState { ip, read, write, speed, sleep: thread.sleep(tick), stack: thread.stack(), registers }
    }

    fn into_thread(self, tick: u64) -> Result<Thread, Error> {
        let ThreadState { ip, read, write, speed, sleep, stack, registers } = self;
        require!(ip >= 0 && read >= 0 && write >= -1, "a thread has ip {ip}, read {read} and write {write}");
        require!((1..=Word::MAX_OPERAND).contains(&speed), "a thread has speed {speed}");
        require!(sleep <= Word::MAX_OPERAND, "a thread sleeps for {sleep} turns");
        require!(stack.len() <= STACK_SIZE, "a thread's stack has {} values", stack.len());
        let registers =
            registers.map(|both| Box::new(std::array::from_fn(|index| both.as_flattened()[index])));
        let core = Core { ip, read, write, speed, stack: stack.into_iter().collect() };
        Ok(Thread { core, wakes_at: tick + 1 + u64::from(sleep), registers })
    }
}
