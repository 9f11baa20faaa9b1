//! The context in which local instructions are simply executed.

use refugium_genome::Word;

use super::instructions::Context;
use super::memory::{Direction, LabelCache};
use super::operator::Operator;
use super::thread::Registers;
use crate::geometry::Facing;
use crate::rules::Limits;
use crate::tasks::{Task, TaskSet};

pub(crate) struct ConcreteContext<'a> {
    pub limits: Limits,
    pub tag: i32,
    pub memory: &'a mut [Word],
    pub registers: &'a mut Option<Box<Registers>>,
    pub facing: &'a mut Facing,
    /// The write that is due to mutate is shared.
    pub writes_until_mutation: &'a mut u64,
    /// An instruction that performs any other task is shared, and sets `new_task`.
    pub tasks: &'a TaskSet,
    pub new_task: Option<Task>,
    pub label_cache: LabelCache,
}

impl Context for ConcreteContext<'_> {
    type Value = i32;

    #[inline(always)]
    fn limits(&self) -> Limits {
        self.limits
    }

    #[inline(always)]
    fn tag(&self) -> i32 {
        self.tag
    }

    #[inline(always)]
    fn apply_operator(&mut self, operator: Operator, left: i32, right: i32) -> i32 {
        operator.apply(left, right)
    }

    #[inline(always)]
    fn is_nonzero(&mut self, value: i32) -> bool {
        value != 0
    }

    #[inline(always)]
    fn get_constant(&self, value: i32) -> Option<i32> {
        Some(value)
    }

    #[inline(always)]
    fn get_word_count(&mut self, value: i32, _: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn load_register(&self, index: usize) -> i32 {
        self.registers.as_ref().map_or(0, |registers| registers[index])
    }

    #[inline(always)]
    fn store_register(&mut self, index: usize, value: i32) {
        self.registers.get_or_insert_default()[index] = value;
    }

    #[inline(always)]
    fn load_pointer(&self, pointer: i32, _: u8) -> i32 {
        pointer
    }

    #[inline(always)]
    fn memory_len(&self) -> Option<i32> {
        Some(self.memory.len() as i32)
    }

    #[inline(always)]
    fn read_word(&mut self, address: i32) -> Option<Word> {
        self.memory.get(address as usize).copied()
    }

    #[inline(always)]
    fn try_write_word(&mut self, address: i32, word: Word) -> bool {
        match self.memory.get_mut(address as usize) {
            Some(target) if *self.writes_until_mutation > 0 => {
                *self.writes_until_mutation -= 1;
                *target = word;
                self.label_cache.invalidate(address);
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn find_label(&mut self, label: u32, from: i32, direction: Direction) -> Option<Option<i32>> {
        Some(self.label_cache.find_label(self.memory, label, from, direction))
    }

    #[inline(always)]
    fn turn_right(&mut self, quarter_count: u8) {
        *self.facing = self.facing.turn_right(quarter_count);
    }

    #[inline(always)]
    fn check_task(&mut self, value: i32) -> Option<i32> {
        let task = Task::from_value(value, self.limits.input_count);
        self.new_task = task.filter(|&task| !self.tasks.contains(task));
        self.new_task.is_none().then_some(value)
    }
}
