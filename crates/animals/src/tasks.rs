//! The logic tasks: which there are, and which of them a value performs.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// The same in every world. Their low bytes hold each combination of three bits once, so the low byte of
/// a function of them is its truth table.
pub const LOGIC_INPUTS: [u32; 3] = [0x5c96_a3aa, 0x3a5c_69cc, 0x69a3_5cf0];

/// The functions of one or two inputs, with the truth table of each over the inputs `a` and `b`.
const NAMED_TASKS: [(&str, u8); 10] = {
    let (a, b) = (LOGIC_INPUTS[0] as u8, LOGIC_INPUTS[1] as u8);
    [
        ("echo", a),
        ("not", !a),
        ("nand", !(a & b)),
        ("and", a & b),
        ("orn", a | !b),
        ("or", a | b),
        ("andn", a & !b),
        ("nor", !(a | b)),
        ("xor", a ^ b),
        ("equ", !(a ^ b)),
    ]
};

/// A logic function, whatever the order of its inputs. The named ones come first, then those of three
/// inputs by truth table. Snapshots store this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Task(u8);

/// A set of tasks, small enough for every animal to carry. Bit `n` is the task of index `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed(2))]
pub struct TaskSet {
    low_bits: u64,
    high_bits: u16,
}

/// What a value must be to perform a task, by its low byte.
struct TruthTable {
    value: u32,
    task: Task,
    /// The number of inputs that a world needs for this function. A constant is never a task.
    min_input_count: u8,
}

static TRUTH_TABLES: [TruthTable; 256] = build_truth_tables();

impl Task {
    pub const COUNT: usize = 78;
    /// The tasks of one or two inputs, which have names and rewards of their own.
    pub const NAMED_COUNT: usize = NAMED_TASKS.len();

    pub fn all() -> impl Iterator<Item = Task> {
        (0..Task::COUNT as u8).map(Task)
    }

    pub fn from_name(name: &str) -> Option<Task> {
        Task::all().find(|task| task.name().eq_ignore_ascii_case(name))
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// `equ`, or `t128` for a function of three inputs.
    pub fn name(self) -> &'static str {
        static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
            let mut names: Vec<String> = NAMED_TASKS.iter().map(|(name, _)| name.to_string()).collect();
            // A task's first truth table is its smallest.
            for (bits, table) in TRUTH_TABLES.iter().enumerate() {
                if table.task.index() == names.len() {
                    names.push(format!("t{bits}"));
                }
            }
            names
        });
        &NAMES[self.index()]
    }

    /// The task that pushing `value` performs in a world with `input_count` inputs.
    #[inline(always)]
    pub fn from_value(value: i32, input_count: u8) -> Option<Task> {
        let table = &TRUTH_TABLES[value as u8 as usize];
        (table.value == value as u32 && table.min_input_count <= input_count).then_some(table.task)
    }
}

impl TryFrom<u8> for Task {
    type Error = String;

    fn try_from(index: u8) -> Result<Task, String> {
        if usize::from(index) < Task::COUNT {
            Ok(Task(index))
        } else {
            Err(format!("no task has index {index}"))
        }
    }
}

impl TaskSet {
    pub(crate) const ALL: TaskSet = TaskSet::from_any_bits(u128::MAX);

    #[inline(always)]
    const fn from_any_bits(bits: u128) -> TaskSet {
        TaskSet { low_bits: bits as u64, high_bits: (bits >> 64) as u16 }
    }

    /// The tasks that are not in `other`.
    #[inline(always)]
    pub(crate) fn difference(self, other: TaskSet) -> TaskSet {
        TaskSet::from_any_bits(self.to_bits() & !other.to_bits())
    }

    #[inline(always)]
    pub(crate) fn union(self, other: TaskSet) -> TaskSet {
        TaskSet::from_any_bits(self.to_bits() | other.to_bits())
    }

    #[inline(always)]
    pub fn contains(self, task: Task) -> bool {
        let bits = if task.0 < 64 { self.low_bits } else { self.high_bits.into() };
        bits >> (task.0 % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn contains_all(self, other: TaskSet) -> bool {
        other.difference(self).is_empty()
    }

    #[inline(always)]
    pub fn insert(&mut self, task: Task) {
        *self = self.union(TaskSet::from_any_bits(1 << task.0));
    }

    pub fn len(self) -> usize {
        self.to_bits().count_ones() as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.to_bits() == 0
    }

    /// In the order of the table of tasks.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Task> {
        let mut bits = self.to_bits();
        std::iter::from_fn(move || {
            let index = bits.lowest_one()?;
            bits &= bits - 1;
            Some(Task(index as u8))
        })
    }

    /// Bit `n` is the task of index `n`.
    #[inline]
    pub fn to_bits(self) -> u128 {
        u128::from(self.high_bits) << 64 | u128::from(self.low_bits)
    }

    /// Returns `None` if a bit is no task's.
    pub fn from_bits(bits: u128) -> Option<TaskSet> {
        (bits >> Task::COUNT == 0).then(|| TaskSet::from_any_bits(bits))
    }
}

impl FromIterator<Task> for TaskSet {
    fn from_iter<I: IntoIterator<Item = Task>>(tasks: I) -> TaskSet {
        let mut set = TaskSet::default();
        for task in tasks {
            set.insert(task);
        }
        set
    }
}

/// The function with the truth table `bits`, of the inputs in this order.
const fn evaluate_function(bits: u8, order: [usize; 3]) -> u32 {
    let mut value = 0;
    let mut position = 0;
    while position < 32 {
        let row = (LOGIC_INPUTS[order[0]] >> position & 1)
            | (LOGIC_INPUTS[order[1]] >> position & 1) << 1
            | (LOGIC_INPUTS[order[2]] >> position & 1) << 2;
        value |= (bits as u32 >> row & 1) << position;
        position += 1;
    }
    value
}

const fn build_truth_tables() -> [TruthTable; 256] {
    const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    const UNASSIGNED: u8 = u8::MAX;
    let mut tables = [const { TruthTable { value: 0, task: Task(0), min_input_count: UNASSIGNED } }; 256];
    let mut task_count = 0;
    // The named tasks, and then every truth table but those of the two constants.
    let mut candidate = 0;
    while candidate < NAMED_TASKS.len() + 254 {
        let bits = if candidate < NAMED_TASKS.len() {
            NAMED_TASKS[candidate].1
        } else {
            (candidate - NAMED_TASKS.len() + 1) as u8
        };
        candidate += 1;
        if tables[bits as usize].min_input_count != UNASSIGNED {
            continue;
        }
        let mut order = 0;
        while order < ORDERS.len() {
            let value = evaluate_function(bits, ORDERS[order]);
            let permuted_bits = value as u8;
            let needs_third_input = permuted_bits >> 4 != permuted_bits & 0xf;
            let min_input_count = if needs_third_input { 3 } else { 2 };
            tables[permuted_bits as usize] = TruthTable { value, task: Task(task_count), min_input_count };
            order += 1;
        }
        task_count += 1;
    }
    assert!(task_count as usize == Task::COUNT);
    tables
}
