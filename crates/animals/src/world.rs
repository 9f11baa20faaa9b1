//! A world: how it is made, and what can be read from it.

use std::any::Any;

use refugium_genome::InstructionSet;

use crate::animal_data::{ColdData, HotData, Mode};
use crate::census::{Census, EpisodeIndex};
use crate::episode::{Episode, Event};
use crate::error::{Error, check_range};
use crate::event_log::{AnimalEvent, AnimalEventLog, TrackedDeath};
use crate::geometry::{Facing, Square};
use crate::grid::{Grid, check_size};
use crate::meadow::{MAX_FOOD, Meadow};
use crate::population::{Population, Slot};
use crate::random::{Geometric, Rng};
use crate::rewards::TaskFirst;
use crate::rules::{Limits, MeadowRules, Rules};
use crate::tasks::{Task, TaskSet};
use crate::totals::{Deaths, SchedulerStats, Totals};
use crate::transitions::TransitionCache;

/// An empty world at tick 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub width: u32,
    pub height: u32,
    pub seed: u64,
    pub rules: Rules,
    pub meadow: Option<MeadowSetup>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeadowSetup {
    pub rules: MeadowRules,
    /// For every square, in row order.
    pub food: Vec<u32>,
}

/// Between calls a world is exactly as the rules describe it after [`World::tick`].
#[derive(Clone)]
pub struct World {
    pub(crate) seed: u64,
    pub(crate) tick: u64,
    pub(crate) rules: Rules,
    pub(crate) mutation: Geometric,
    pub(crate) mortality: Geometric,
    pub(crate) grid: Grid,
    pub(crate) meadow: Option<Meadow>,
    pub(crate) population: Population,
    pub(crate) transitions: TransitionCache,
    pub(crate) cursor: Cursor,
    /// The income of an animal that has lived in every tick, wrapping. See [`HotData::balance`].
    pub(crate) cumulative_income: i64,
    pub(crate) animals_created: u64,
    pub(crate) census: Census,
    /// For placing and removing animals.
    pub(crate) rng: Rng,
    /// With the instructions of every animal's current transitions.
    pub(crate) totals: Totals,
    pub(crate) event_log: AnimalEventLog,
    pub(crate) scheduler_stats: SchedulerStats,
    pub(crate) scheduler_cache: SchedulerCache,
}

/// How far the current tick has got: the turns of lower ranks, and of lower threads of this rank, are over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cursor(u64);

impl Cursor {
    pub const START_OF_TICK: Cursor = Cursor(0);
    pub const END_OF_TICK: Cursor = Cursor(u64::MAX);

    /// The thread has yet to execute anything of its current transition in this tick.
    #[inline(always)]
    pub fn before_thread(rank: u32, thread_index: usize) -> Cursor {
        Cursor(u64::from(rank) << 8 | (thread_index as u64) << 1)
    }

    /// The thread has executed all of its current transition.
    #[inline(always)]
    pub fn at_exit(rank: u32, thread_index: usize) -> Cursor {
        Cursor(Cursor::before_thread(rank, thread_index).0 | 1)
    }

    /// The animal of `rank` has had its whole turn.
    pub fn after_animal(rank: u32) -> Cursor {
        Cursor(u64::from(rank) << 8 | 0xff)
    }

    pub fn rank(self) -> u32 {
        (self.0 >> 8) as u32
    }
}

/// What a scheduler keeps between batches. It is opaque to the rules and changes no result. An edit drops it,
/// and a clone of the world starts without it.
#[derive(Default)]
pub(crate) struct SchedulerCache(pub Option<Box<dyn Any + Send + Sync>>);

impl Clone for SchedulerCache {
    fn clone(&self) -> SchedulerCache {
        SchedulerCache(None)
    }
}

impl World {
    pub fn new(setup: Setup) -> Result<World, Error> {
        let Setup { width, height, seed, rules, meadow } = setup;
        check_size(width, height)?;
        rules.validate()?;
        if let Some(MeadowSetup { rules, food }) = &meadow {
            rules.validate()?;
            let squares = width as usize * height as usize;
            if food.len() != squares {
                return Err(Error::FoodSize { given: food.len(), squares });
            }
            check_range("food", food.iter().copied().max().unwrap_or(0), 0..=MAX_FOOD)?;
        }
        let limits = Limits::new(&rules, meadow.as_ref().map(|meadow| &meadow.rules));
        Ok(World {
            seed,
            tick: 0,
            rules,
            mutation: Geometric::new(rules.mutation_rate),
            mortality: Geometric::new(rules.mortality),
            grid: Grid::new(width, height),
            meadow: meadow.map(|meadow| Meadow::new(meadow.rules, &meadow.food)),
            population: Population::default(),
            transitions: TransitionCache::new(limits, TaskSet::default()),
            cursor: Cursor::END_OF_TICK,
            cumulative_income: 0,
            animals_created: 0,
            census: Census::default(),
            rng: Rng::for_world(seed),
            totals: Totals::default(),
            event_log: AnimalEventLog::default(),
            scheduler_stats: SchedulerStats::default(),
            scheduler_cache: SchedulerCache::default(),
        })
    }

    /// The last tick that has been run.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn width(&self) -> u32 {
        self.grid.width
    }

    pub fn height(&self) -> u32 {
        self.grid.height
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn meadow_rules(&self) -> Option<&MeadowRules> {
        self.meadow.as_ref().map(|meadow| &meadow.rules)
    }

    /// As in [`World::totals`], in constant time.
    pub fn birth_count(&self) -> u64 {
        self.totals.births
    }

    pub fn true_birth_count(&self) -> u64 {
        self.totals.true_births
    }

    pub fn deaths(&self) -> Deaths {
        self.totals.deaths
    }

    pub fn population(&self) -> usize {
        self.population.len()
    }

    /// How many species are alive.
    pub fn species(&self) -> usize {
        self.census.species()
    }

    /// The episodes of the living species, oldest first.
    pub fn episodes(&self) -> Vec<&Episode> {
        self.census.living_nodes().map(|node| &node.episode).collect()
    }

    /// Each of [`World::episodes`], with the nearest that has been traced: itself, or else an ancestor.
    pub fn episodes_with_traced(&self) -> impl Iterator<Item = (&Episode, &Episode)> {
        let living = self.census.living_nodes();
        living.map(|node| (&node.episode, self.census.untraced_line(node).last().unwrap_or(&node.episode)))
    }

    /// `None` outside the meadow, and outside the grid.
    pub fn food_at(&self, square: Square) -> Option<u32> {
        let meadow = self.meadow.as_ref().filter(|_| self.grid.contains(square))?;
        Some(if self.grid.is_wall(square) { 0 } else { meadow.food(self.grid.index(square)) })
    }

    /// For every square, in row order; `None` outside the meadow.
    pub fn food(&self) -> Option<Vec<u32>> {
        self.meadow.as_ref().map(|meadow| meadow.collect_food(&self.grid))
    }

    pub fn instruction_set(&self) -> InstructionSet {
        self.meadow_rules().map_or(InstructionSet::Classic, |rules| rules.instruction_set)
    }

    /// Whether its animals can perform logic tasks.
    pub fn has_logic(&self) -> bool {
        self.meadow_rules().is_some_and(MeadowRules::has_logic)
    }

    /// The living animals that have performed `task`.
    pub fn count_performers(&self, task: Task) -> u32 {
        self.meadow.as_ref().map_or(0, |meadow| meadow.performers.0[task.index()])
    }

    /// One for each task that has ever been performed, in the order of the table of tasks.
    pub fn task_firsts(&self) -> &[TaskFirst] {
        &self.census.task_firsts
    }

    pub(crate) fn list_known_tasks(&self) -> TaskSet {
        self.task_firsts().iter().map(|first| first.task).collect()
    }

    /// What has happened to species since the last call, in order.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.census.events)
    }

    /// Whether to keep the latest few thousand births, attacks and deaths for [`World::take_animal_events`].
    pub fn watch(&mut self, is_watched: bool) {
        self.event_log.is_watched = is_watched;
    }

    pub fn take_animal_events(&mut self) -> Vec<AnimalEvent> {
        self.event_log.recent.drain(..).collect()
    }

    /// Keeps this animal's death for [`World::tracked_death`], watched or not.
    pub fn follow(&mut self, animal: Option<u64>) {
        (self.event_log.followed, self.event_log.tracked_death) = (animal, None);
    }

    pub fn tracked_death(&self) -> Option<TrackedDeath> {
        self.event_log.tracked_death
    }

    #[inline(always)]
    pub(crate) fn limits(&self) -> Limits {
        self.transitions.limits()
    }

    #[inline]
    pub fn scheduler_stats(&self) -> SchedulerStats {
        let mut stats = self.scheduler_stats;
        stats.interpreted_count += self.transitions.recorded_instruction_count;
        stats.miss_count += self.transitions.miss_count;
        stats
    }

    /// Returns the previous cache, from which the transitions of any cached animals must be imported.
    pub(crate) fn replace_cache(&mut self, cache: TransitionCache) -> TransitionCache {
        self.scheduler_stats = self.scheduler_stats();
        self.census.clear_first_transitions();
        std::mem::replace(&mut self.transitions, cache)
    }

    /// The last step of a tick.
    #[inline(always)]
    pub(crate) fn pay_income(&mut self) {
        self.cursor = Cursor::END_OF_TICK;
        self.cumulative_income = self.cumulative_income.wrapping_add(self.rules.income.into());
        self.totals.accounts.income +=
            i128::from(self.population.len() as u64 * u64::from(self.rules.income));
    }

    /// Charges an animal for `count` instructions, or refunds them if that is negative.
    #[inline(always)]
    pub(crate) fn charge_instructions(&mut self, slot: Slot, count: i64, cost: i64) {
        self.population[slot].add_cputime(-cost);
        self.totals.count_instructions(count, cost);
    }

    /// Puts a new animal of generation 0 on an empty square. `parent` is an animal's id, or 0 for a placed one.
    #[inline(always)]
    pub(crate) fn create_animal(
        &mut self,
        episode: EpisodeIndex,
        parent: u64,
        square: Square,
        facing: Facing,
        cputime: i64,
    ) -> Slot {
        self.animals_created += 1;
        let mut rng = Rng::for_animal(self.seed, self.tick, self.grid.index(square));
        let mut hot =
            HotData::new(square, facing, cputime.wrapping_sub(self.cumulative_income), Mode::Newborn);
        hot.writes_until_mutation = rng.sample_trials(self.mutation);
        let cold = ColdData {
            id: self.animals_created,
            parent,
            born: self.tick,
            dies_at: rng.sample_trials(self.mortality).saturating_add(self.tick + 1),
            rng,
            episode,
            ..ColdData::default()
        };
        let slot = self.population.insert_youngest(hot, cold);
        self.grid.set(square, Some(slot));
        self.census.count_arrival(episode, parent == 0, &self.rules, self.tick);
        slot
    }

    /// Adds the tasks that the animal has not yet performed.
    #[inline]
    pub(crate) fn add_tasks(&mut self, slot: Slot, tasks: TaskSet) {
        let (animal, Some(meadow)) = (&mut self.population[slot], &mut self.meadow) else { return };
        meadow.performers.add_animal(tasks.difference(animal.tasks));
        animal.tasks = animal.tasks.union(tasks);
    }
}
