//! Who performs each logic task, and what the tasks pay at a meal.

use refugium_genome::SpeciesId;

use crate::rules::MeadowRules;
use crate::tasks::{Task, TaskSet};

/// The first time that any animal of a world performed a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskFirst {
    pub task: Task,
    pub tick: u64,
    /// The performer's episode, which is traced, and its species.
    pub episode: u64,
    pub species: SpeciesId,
}

/// The number of living performers of each task.
#[derive(Clone, Copy)]
pub(crate) struct PerformerCounts(pub [u32; Task::COUNT]);

impl Default for PerformerCounts {
    fn default() -> PerformerCounts {
        PerformerCounts([0; Task::COUNT])
    }
}

impl PerformerCounts {
    #[inline]
    pub fn add_animal(&mut self, tasks: TaskSet) {
        if !tasks.is_empty() {
            tasks.iter().for_each(|task| self.0[task.index()] += 1);
        }
    }

    #[inline]
    pub fn remove_animal(&mut self, tasks: TaskSet) {
        if !tasks.is_empty() {
            tasks.iter().for_each(|task| self.0[task.index()] -= 1);
        }
    }
}

impl std::ops::AddAssign for PerformerCounts {
    fn add_assign(&mut self, other: PerformerCounts) {
        for (count, other_count) in self.0.iter_mut().zip(other.0) {
            *count += other_count;
        }
    }
}

/// What each set of tasks pays at one meal, as a sum over groups of four tasks. An animal then needs a
/// few lookups and no branch, however many tasks it has.
pub(crate) struct PayTable {
    /// By group, and by which of the group's tasks an animal has.
    sums: [[u32; 16]; GROUP_COUNT],
    has_three_inputs: bool,
}

const GROUP_COUNT: usize = Task::COUNT.div_ceil(4);
const NAMED_GROUP_COUNT: usize = Task::NAMED_COUNT.div_ceil(4);

impl PayTable {
    pub fn new(rules: &MeadowRules, performers: &PerformerCounts) -> PayTable {
        let has_three_inputs = rules.logic_inputs == 3;
        let mut sums = [[0; 16]; GROUP_COUNT];
        for task in Task::all() {
            let count = performers.0[task.index()];
            if count == 0 {
                continue;
            }
            let supply = if rules.reward_supply == 0 { count } else { rules.reward_supply.min(count) };
            let pay = (u64::from(rules.get_reward(task)) * u64::from(supply) / u64::from(count)) as u32;
            for (subset, sum) in (0..).zip(&mut sums[task.index() / 4]) {
                *sum += pay * (subset >> (task.index() % 4) & 1);
            }
        }
        PayTable { sums, has_three_inputs }
    }

    #[inline(always)]
    pub fn get_pay(&self, tasks: TaskSet) -> u32 {
        let get_sum = |group: usize| self.sums[group][(tasks.to_bits() >> (group * 4)) as usize % 16];
        if self.has_three_inputs {
            (0..GROUP_COUNT).map(get_sum).sum()
        } else {
            (0..NAMED_GROUP_COUNT).map(get_sum).sum()
        }
    }
}
