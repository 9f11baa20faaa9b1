//! The settings of the animal world and of the meadow. Each is declared once, with its default and range.

use refugium_genome::{InstructionSet, MAX_WORDS};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_range};
use crate::tasks::Task;

/// The most cputime that a placed animal can be given.
pub const MAX_CPUTIME: i64 = 1_000_000_000_000_000;
pub(crate) const MAX_THREADS: u32 = 16;
/// The pay of all tasks together then fits in a `u32`.
const MAX_REWARD: u32 = 100_000;
const MAX_MEMORY: u32 = MAX_WORDS as u32;
/// The sum of four weights in millionths then fits in a 32-bit `usize`.
const MAX_WEIGHT: f64 = 1000.0;

/// Declares a struct of settings with its schema, its `Default` and its `check_ranges`.
macro_rules! define_settings {
    ($(#[$attribute:meta])* $name:ident {
        $($(#[$help:meta])* $field:ident: $type:ty = $default:expr $(, range($min:expr, $max:expr))?;)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$help])* $(#[schemars(range(min = $min, max = $max))])? pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> $name {
                $name { $($field: $default),* }
            }
        }

        impl $name {
            fn check_ranges(&self) -> Result<(), Error> {
                $($(check_range(stringify!($field), self.$field, $min..=$max)?;)?)*
                Ok(())
            }
        }
    };
}

define_settings! {
    /// The settings of the animal world.
    Rules {
        /// The chance of an error in each `copy` or `write`.
        mutation_rate: f64 = 0.001, range(0.0, 1.0);
        /// The relative frequency of substitutions among copying errors.
        substitution_weight: f64 = 1.0, range(0.0, MAX_WEIGHT);
        /// The relative frequency of insertions among copying errors.
        insertion_weight: f64 = 1.0, range(0.0, MAX_WEIGHT);
        /// The relative frequency of deletions among copying errors.
        deletion_weight: f64 = 1.0, range(0.0, MAX_WEIGHT);
        /// The relative frequency of duplications, which repeat up to 16 words, among copying errors.
        duplication_weight: f64 = 0.0, range(0.0, MAX_WEIGHT);
        /// The chance that an animal dies at the start of its turn, asleep or not.
        mortality: f64 = 0.0, range(0.0, 1.0);
        /// The cputime that every animal gains each tick.
        income: u32 = 1, range(1, 1000);
        /// What an attack costs the attacker, as a share of what the defender loses.
        attacker_share: f64 = 0.9, range(0.0, 0.999_999);
        /// The cputime that `alloc` charges for a word.
        memory_price: u32 = 5, range(0, 1000);
        /// The cputime that an attacker gains for each word of an animal that it kills; at most `memory_price`.
        remains_value: u32 = 5, range(0, 1000);
        /// The share of its cputime that a parent gives to a child.
        child_share: f64 = 0.5, range(0.01, 0.99);
        /// The most words to which a memory can grow.
        max_memory: u32 = MAX_MEMORY, range(1, MAX_MEMORY);
        /// The most threads that an animal can have.
        max_threads: u32 = MAX_THREADS, range(1, MAX_THREADS);
        /// How many squares `look` sees ahead.
        look_range: u32 = 10, range(1, 100);
        /// How many species a run draws from the genebank.
        start_species: u32 = 15, range(1, 10_000);
        /// The cputime of a founder.
        start_cputime: i64 = 3000, range(1, MAX_CPUTIME);
        /// A species is saved when this many of it are alive at once, counting at most one that was placed.
        save_at: u32 = 10, range(2, 1_000_000);
        /// A species scores a success when this many of it are alive at once; at least `save_at`.
        success_at: u32 = 75, range(2, 1_000_000);
    }
}

define_settings! {
    /// The settings that the meadow adds to [`Rules`].
    MeadowRules {
        /// The ticks between two growths of the food.
        grow_every: u32 = 256, range(1, 1_000_000_000);
        /// The ticks between two meals.
        eat_every: u32 = 32, range(1, 1_000_000_000);
        /// Food stops growing at this amount.
        max_food: u32 = 50, range(0, 500_000_000);
        /// The cputime that a meal gives.
        food_value: u32 = 64, range(0, 100_000);
        /// How many meals in a row an animal can miss and live.
        max_missed_meals: u32 = 4, range(0, 1_000_000);
        /// `logic` adds four instructions, with which animals can perform tasks for rewards.
        instruction_set: InstructionSet = InstructionSet::Classic;
        /// How many inputs the logic tasks have.
        logic_inputs: u32 = 2, range(2, 3);
        /// The cputime that the task `echo`, a, adds to a meal.
        reward_echo: u32 = 32, range(0, MAX_REWARD);
        /// The cputime that the task `not`, !a, adds to a meal.
        reward_not: u32 = 64, range(0, MAX_REWARD);
        /// The cputime that the task `nand`, !(a & b), adds to a meal.
        reward_nand: u32 = 64, range(0, MAX_REWARD);
        /// The cputime that the task `and`, a & b, adds to a meal.
        reward_and: u32 = 128, range(0, MAX_REWARD);
        /// The cputime that the task `orn`, a | !b, adds to a meal.
        reward_orn: u32 = 128, range(0, MAX_REWARD);
        /// The cputime that the task `or`, a | b, adds to a meal.
        reward_or: u32 = 256, range(0, MAX_REWARD);
        /// The cputime that the task `andn`, a & !b, adds to a meal.
        reward_andn: u32 = 256, range(0, MAX_REWARD);
        /// The cputime that the task `nor`, !(a | b), adds to a meal.
        reward_nor: u32 = 512, range(0, MAX_REWARD);
        /// The cputime that the task `xor`, a ^ b, adds to a meal.
        reward_xor: u32 = 512, range(0, MAX_REWARD);
        /// The cputime that the task `equ`, !(a ^ b), adds to a meal.
        reward_equ: u32 = 1024, range(0, MAX_REWARD);
        /// The cputime that each task of three inputs adds to a meal.
        reward_three_input: u32 = 512, range(0, MAX_REWARD);
        /// How many performers of a task get its full reward; more share that much. 0 is no limit.
        reward_supply: u32 = 100, range(0, 100_000_000);
    }
}

/// The settings that local instructions depend on.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub max_memory: usize,
    pub has_food: bool,
    pub instruction_set: InstructionSet,
    pub input_count: u8,
}

impl Limits {
    pub fn new(rules: &Rules, meadow: Option<&MeadowRules>) -> Limits {
        Limits {
            max_memory: rules.max_memory as usize,
            has_food: meadow.is_some(),
            instruction_set: meadow.map_or(InstructionSet::Classic, |meadow| meadow.instruction_set),
            input_count: meadow.map_or(0, |meadow| meadow.logic_inputs as u8),
        }
    }

    pub fn has_logic(self) -> bool {
        self.instruction_set == InstructionSet::Logic
    }
}

impl Rules {
    pub fn validate(&self) -> Result<(), Error> {
        self.check_ranges()?;
        if self.list_mutation_weights() == [0; 4] {
            let problem = "is 0, as are insertion_weight, deletion_weight and duplication_weight, but one \
                           must be at least 0.000001 (mutation_rate = 0 disables copying errors)";
            return Err(Error::Setting { name: "substitution_weight", problem: problem.into() });
        }
        if self.remains_value > self.memory_price {
            let problem = format!(
                "is {}, but remains cannot be worth more than memory costs (memory_price is {})",
                self.remains_value, self.memory_price
            );
            return Err(Error::Setting { name: "remains_value", problem });
        }
        if self.success_at < self.save_at {
            let problem = format!(
                "is {}, but a species cannot succeed before it is saved (save_at is {})",
                self.success_at, self.save_at
            );
            return Err(Error::Setting { name: "success_at", problem });
        }
        Ok(())
    }

    /// The weights of deletion, insertion, substitution and duplication, in millionths. The order is part of
    /// the random streams.
    pub(crate) fn list_mutation_weights(&self) -> [usize; 4] {
        [self.deletion_weight, self.insertion_weight, self.substitution_weight, self.duplication_weight]
            .map(|weight| (weight * 1e6 + 0.5) as usize)
    }
}

impl MeadowRules {
    pub fn validate(&self) -> Result<(), Error> {
        self.check_ranges()
    }

    pub fn has_logic(&self) -> bool {
        self.instruction_set == InstructionSet::Logic
    }

    /// Refuses what a running world cannot change: its animals' words and tasks depend on these.
    pub fn check_change(&self, changed: &MeadowRules) -> Result<(), Error> {
        let name = if changed.instruction_set != self.instruction_set {
            "instruction_set"
        } else if changed.logic_inputs != self.logic_inputs {
            "logic_inputs"
        } else {
            return Ok(());
        };
        Err(Error::Setting { name, problem: "cannot change in a running world; start a new one".into() })
    }

    pub fn get_reward(&self, task: Task) -> u32 {
        let named_rewards: [u32; Task::NAMED_COUNT] = [
            self.reward_echo,
            self.reward_not,
            self.reward_nand,
            self.reward_and,
            self.reward_orn,
            self.reward_or,
            self.reward_andn,
            self.reward_nor,
            self.reward_xor,
            self.reward_equ,
        ];
        named_rewards.get(task.index()).copied().unwrap_or(self.reward_three_input)
    }
}

/// A share of an amount, rounded down. Shares count in whole millionths, so that 0.9 of 10 is 9.
#[inline]
pub(crate) fn share_of(amount: i64, share: f64) -> i64 {
    const MILLION: i64 = 1_000_000;
    let millionths = (share * MILLION as f64 + 0.5) as i64;
    amount / MILLION * millionths + amount % MILLION * millionths / MILLION
}
