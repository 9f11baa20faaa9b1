//! What has happened in a world since its start, in numbers.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// The population, summed over the ticks.
    pub turns: u64,
    /// As many as the rules say took effect, whether the engine stepped through them or not.
    pub instructions: u64,
    pub births: u64,
    /// Births of a child of its parent's species.
    pub true_births: u64,
    /// The parent's age in ticks, summed over the births.
    pub parent_age_sum: u128,
    pub battles: u64,
    pub deaths: Deaths,
    pub errors: Errors,
    pub accounts: Accounts,
}

/// Why an animal left the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Battle,
    Exhaustion,
    Fault,
    Mortality,
    Starvation,
    /// By the user or by a timed event, which is never an extinction.
    Removed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deaths {
    pub battle: u64,
    pub exhaustion: u64,
    pub fault: u64,
    pub mortality: u64,
    pub starvation: u64,
    pub removed: u64,
}

/// Copying errors, by kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Errors {
    pub deletions: u64,
    pub substitutions: u64,
    pub insertions: u64,
}

/// Where all cputime came from and went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accounts {
    pub placed: i128,
    pub income: i128,
    pub meals: i128,
    pub remains: i128,
    pub spent_on_instructions: i128,
    pub spent_on_memory: i128,
    pub lost_in_battle: i128,
    pub lost_at_death: i128,
}

/// Every field must be named, so a new one cannot be forgotten.
macro_rules! add_by_field {
    ($name:ident: $($field:ident),*) => {
        impl AddAssign for $name {
            fn add_assign(&mut self, $name { $($field),* }: $name) {
                $(self.$field += $field;)*
            }
        }
    };
}

add_by_field!(Totals: turns, instructions, births, true_births, parent_age_sum, battles, deaths, errors, accounts);
add_by_field!(Deaths: battle, exhaustion, fault, mortality, starvation, removed);
add_by_field!(Errors: deletions, substitutions, insertions);
add_by_field!(Accounts: placed, income, meals, remains, spent_on_instructions, spent_on_memory, lost_in_battle,
    lost_at_death);

impl Totals {
    /// `count` and `cost` are negative for instructions that were counted early and are taken back.
    #[inline(always)]
    pub(crate) fn count_instructions(&mut self, count: i64, cost: i64) {
        self.instructions = self.instructions.wrapping_add_signed(count);
        self.accounts.spent_on_instructions += i128::from(cost);
    }
}

impl Accounts {
    /// The cputime that the living hold between them.
    pub fn balance(&self) -> i128 {
        let gained = self.placed + self.income + self.meals + self.remains;
        gained - self.spent_on_instructions - self.spent_on_memory - self.lost_in_battle - self.lost_at_death
    }
}

impl Deaths {
    pub(crate) fn count(&mut self, cause: Cause) {
        *match cause {
            Cause::Battle => &mut self.battle,
            Cause::Exhaustion => &mut self.exhaustion,
            Cause::Fault => &mut self.fault,
            Cause::Mortality => &mut self.mortality,
            Cause::Starvation => &mut self.starvation,
            Cause::Removed => &mut self.removed,
        } += 1;
    }
}

/// How much work the event-driven scheduler did. It depends on where a run was paused, and is not saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SchedulerStats {
    /// Turns that the scheduler took in their order.
    pub dispatch_count: u64,
    /// Instructions that were interpreted, recorded or replayed, also those of animals that did not live to
    /// reach them. The rest of [`Totals::instructions`] came from the cache.
    pub interpreted_count: u64,
    /// Transitions that were looked up by their state or recorded, since no link led to them.
    pub miss_count: u64,
    /// Times that a cached animal had to be interpreted.
    pub fallback_count: u64,
    /// Ticks that were run in partitions, side by side.
    pub parallel_tick_count: u64,
    /// Ticks that were left to the reference scheduler.
    pub reference_tick_count: u64,
    /// An estimate, in dispatches, of what those took, and the turns with several exits or threads.
    pub extra_cost: u64,
}

add_by_field!(SchedulerStats: dispatch_count, interpreted_count, miss_count, fallback_count, parallel_tick_count,
    reference_tick_count, extra_cost);

impl SchedulerStats {
    /// In dispatches. The weights are measured times.
    #[inline]
    pub fn estimate_cost(&self) -> u64 {
        let cache_cost = self.interpreted_count / 6 + (self.miss_count + self.fallback_count) * 4;
        self.dispatch_count + cache_cost + self.extra_cost
    }
}
