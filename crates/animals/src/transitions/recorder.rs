//! The context in which a transition is recorded. It tracks which values depend on the value file.

use refugium_genome::Word;

use super::state::{CachedState, SearchResult, get_pointer};
use super::transition::{Exit, SkippedLoop, TaskRecord, WriteRecord};
use super::values::{
    FIRST_POINTER, FIRST_REGISTER, FIRST_STACKED, FIRST_TEMPORARY, Move, Operand, Operation, Origin,
    SWAP_INDEX, ValueFile,
};
use crate::machine::{Context, Core, Direction, LabelCache, Operator, REGISTER_COUNT};
use crate::rules::Limits;
use crate::tasks::{Task, TaskSet};

/// An `alloc` can need this many temporaries.
const MAX_OPERATIONS_PER_INSTRUCTION: u8 = 5;

pub(super) struct Recorder<'a> {
    pub limits: Limits,
    pub tag: i32,
    pub known_tasks: TaskSet,
    pub is_secondary: bool,
    pub search_result: SearchResult,
    pub memory: &'a mut [Word],
    /// The lowest address whose word has changed, and one past the highest that has been read.
    pub min_changed_address: usize,
    pub read_extent: usize,
    pub step: u32,
    /// The transition is cut before this step.
    pub end_step: u32,
    /// The step of the last write, moved on by any sleep since, and the pointers at a backward jump after that.
    pub loop_start: u32,
    pub loop_pointers: [i32; 2],
    pub label_cache: LabelCache,
    /// The instructions before the current span, less that span's first step.
    pub count_offset: u32,
    pub values: &'a mut ValueFile,
    pub register_mask: u32,
    /// Valid where `stored_mask` has a bit.
    pub stored_registers: [Operand; 2 * REGISTER_COUNT],
    pub stored_mask: u32,
    pub operations: &'a mut Vec<Operation>,
    pub writes: &'a mut Vec<WriteRecord>,
    pub first_write: usize,
    pub task_records: &'a mut Vec<TaskRecord>,
    pub tasks: TaskSet,
    /// Holds the quarter turns so far for each count of instructions from `first_turn_count` on.
    pub turn_tables: &'a mut Vec<u8>,
    pub turn_table: usize,
    pub first_turn_count: u32,
    pub turn_count: u8,
    pub skipped_loop: SkippedLoop,
    pub remaining_skip_attempts: u8,
    /// The top of the stack and its depth at the last two backward jumps.
    pub loop_stacks: [(Operand, usize); 2],
}

impl Recorder<'_> {
    /// Sets `end` from `core`, with each value that is not a constant at its canonical index in the value file.
    pub fn collect_moves(
        &self,
        core: &Core<Operand>,
        exit: Exit,
        end: &mut CachedState,
        moves: &mut Vec<Move>,
    ) {
        let mut push_move = |operand: Operand, target| {
            let (source, offset) = (operand.source(), operand.offset());
            if (source, offset) != (target, 0) {
                moves.push(Move { offset, source, target });
            }
        };
        let (mut stack, depth) = (core.stack.to_array(), core.stack.depth());
        // `alloc` needs its word count as a constant.
        let value_count = depth - usize::from(exit == Exit::Alloc);
        let is_variable =
            |operand: &&mut Operand| !operand.is_constant() || operand.has_origin(Origin::Arithmetic);
        for (target, operand) in (FIRST_STACKED..).zip(stack[..value_count].iter_mut().filter(is_variable)) {
            push_move(std::mem::replace(operand, Operand::from_source(target)), target);
        }
        end.set_pointers(core);
        end.set_stack(&stack, depth);
        // A pointer that `alloc` may bring inside memory must stay in the state.
        let memory_len =
            self.memory.len() + if exit == Exit::Alloc { stack[depth - 1].offset() as usize } else { 0 };
        end.extract_far_pointers(memory_len, |pointer, index| {
            push_move(get_pointer(pointer, index, false), FIRST_POINTER + index)
        });

        end.register_mask = self.register_mask & !self.stored_mask;
        let mut remaining_mask = self.stored_mask;
        while let Some(index) = remaining_mask.lowest_one() {
            remaining_mask &= remaining_mask - 1;
            let operand = self.stored_registers[index as usize];
            if !operand.is_constant() || operand.offset() != 0 {
                end.register_mask |= 1 << index;
                push_move(operand, FIRST_REGISTER + index as u8);
            }
        }
    }

    /// Makes the transition depend on whether both pointers stay beyond memory, if they are in the value file, when
    /// that grows by `word_count`. Returns whether they do.
    pub fn check_far_pointers(&mut self, core: &Core<Operand>, word_count: i32) -> bool {
        let memory_len = Operand::from(self.memory.len() as i32 + word_count);
        [(core.read, 0), (core.write, 1)].into_iter().all(|(pointer, index)| {
            let pointer = self.load_pointer(pointer, index);
            pointer.is_constant() || self.emit_test(Operator::Less, memory_len, pointer)
        })
    }

    /// Returns the table's index and the range of instruction counts that it covers.
    pub fn finish_turn_table(&mut self) -> (u32, [u16; 2]) {
        let table = &mut self.turn_tables[self.turn_table..];
        if table.is_empty() {
            return (0, [0, 0]);
        }
        for turn_count in table.iter_mut() {
            *turn_count = self.turn_count.wrapping_sub(*turn_count) % 4;
        }
        let first = self.first_turn_count as u16;
        (self.turn_table as u32, [first, first + table.len() as u16 - 1])
    }

    /// Returns the result of a search that gave `address` in the genome; `None` if the rest of memory matters.
    #[inline(never)]
    fn check_secondary_search(
        &mut self,
        address: Option<i32>,
        from: i32,
        direction: Direction,
    ) -> Option<Option<i32>> {
        if let Some(address) = std::mem::take(&mut self.search_result).get() {
            self.read_extent = self.read_extent.max(from as usize + 1);
            return Some(address);
        }
        let address = address.filter(|&address| (address > from) == (direction == Direction::Forward))?;
        self.read_extent = self.read_extent.max(address as usize + 1);
        Some(Some(address))
    }

    #[inline(never)]
    fn emit_operation(&mut self, operator: Operator, left: Operand, right: Operand) -> Operand {
        let target = FIRST_TEMPORARY + self.operations.len() as u8;
        let operation = Operation { left, right, operator, target, is_branch: false };
        self.values.execute(&operation);
        self.operations.push(operation);
        if target + MAX_OPERATIONS_PER_INSTRUCTION >= SWAP_INDEX {
            self.end_step = 0;
        }
        Operand::from_source(target)
    }

    /// Makes the transition depend on whether `value` is 0, and returns whether it is not.
    #[inline(never)]
    fn emit_branch(&mut self, value: Operand) -> bool {
        let is_last_result =
            self.operations.last().is_some_and(|last| value == Operand::from_source(last.target));
        if !is_last_result {
            self.emit_operation(Operator::Equal, value, 0.into());
        }
        self.operations.last_mut().expect("an operation was emitted").is_branch = true;
        self.values.evaluate(value) != 0
    }

    /// Makes the transition depend on whether the result is 0, and returns whether it is not.
    #[inline(never)]
    fn emit_test(&mut self, operator: Operator, left: Operand, right: Operand) -> bool {
        let result = self.emit_operation(operator, left, right);
        self.emit_branch(result)
    }

    /// Makes the transition depend on `value` itself, and returns that.
    fn emit_value_branch(&mut self, value: Operand) -> i32 {
        let constant = self.values.evaluate(value);
        self.emit_test(Operator::Equal, value, constant.into());
        constant
    }
}

impl Context for Recorder<'_> {
    type Value = Operand;

    #[inline(always)]
    fn limits(&self) -> Limits {
        self.limits
    }

    #[inline(always)]
    fn tag(&self) -> i32 {
        self.tag
    }

    #[inline(always)]
    fn apply_operator(&mut self, operator: Operator, left: Operand, right: Operand) -> Operand {
        if left.is_constant() && right.is_constant() {
            let result = operator.apply(left.offset(), right.offset());
            let is_computed = matches!(operator, Operator::Add | Operator::Multiply);
            return if is_computed {
                Operand::from(result).with_origin(Origin::Arithmetic)
            } else {
                result.into()
            };
        }
        // Saturating additions of constants that are not negative can be merged.
        if operator == Operator::Add
            && let Some(offset) = left.offset().checked_add(right.offset())
        {
            return Operand::new(left.source(), offset);
        }
        self.emit_operation(operator, left, right)
    }

    #[inline(always)]
    fn is_nonzero(&mut self, value: Operand) -> bool {
        if value.is_constant() { value.offset() != 0 } else { self.emit_branch(value) }
    }

    #[inline(always)]
    fn get_constant(&self, value: Operand) -> Option<i32> {
        value.is_constant().then_some(value.offset())
    }

    #[inline(always)]
    fn get_word_count(&mut self, value: Operand, max_count: i32) -> i32 {
        if value.is_constant() {
            value.offset()
        } else if self.emit_test(Operator::Less, value, 0.into())
            || self.emit_test(Operator::Less, max_count.max(0).into(), value)
        {
            -1
        } else {
            self.emit_value_branch(value)
        }
    }

    #[inline(always)]
    fn load_register(&self, index: usize) -> Operand {
        if self.stored_mask >> index & 1 == 1 {
            self.stored_registers[index]
        } else if self.register_mask >> index & 1 == 1 {
            Operand::from_source(FIRST_REGISTER + index as u8)
        } else {
            0.into()
        }
    }

    #[inline(always)]
    fn store_register(&mut self, index: usize, value: Operand) {
        self.stored_mask |= 1 << index;
        self.stored_registers[index] = value;
    }

    #[inline(always)]
    fn load_pointer(&self, pointer: i32, index: u8) -> Operand {
        get_pointer(pointer, index, self.is_secondary)
    }

    #[inline(always)]
    fn memory_len(&self) -> Option<i32> {
        (!self.is_secondary).then_some(self.memory.len() as i32)
    }

    #[inline(always)]
    fn read_word(&mut self, address: i32) -> Option<Word> {
        let word = *self.memory.get(address as usize)?;
        if self.is_secondary {
            self.read_extent = self.read_extent.max(address as usize + 1);
        }
        Some(word)
    }

    #[inline(always)]
    fn try_write_word(&mut self, address: i32, word: Word) -> bool {
        let Some(target) = self.memory.get_mut(address as usize).filter(|_| !self.is_secondary) else {
            return false;
        };
        if std::mem::replace(target, word) != word {
            self.min_changed_address = self.min_changed_address.min(address as usize);
        }
        self.label_cache.invalidate(address);
        self.loop_start = self.step;
        self.writes.push(WriteRecord { step: self.step as u16, address: address as u16, word });
        true
    }

    #[inline(always)]
    fn find_label(&mut self, label: u32, from: i32, direction: Direction) -> Option<Option<i32>> {
        let address = self.label_cache.find_label(self.memory, label, from, direction);
        if self.is_secondary { self.check_secondary_search(address, from, direction) } else { Some(address) }
    }

    #[inline(never)]
    fn turn_right(&mut self, quarter_count: u8) {
        let executed_count = self.count_offset.wrapping_add(self.step);
        if self.turn_tables.len() == self.turn_table {
            self.first_turn_count = executed_count;
        }
        let table_len = (executed_count - self.first_turn_count) as usize + 1;
        self.turn_tables.resize(self.turn_table + table_len, self.turn_count);
        self.turn_count = (self.turn_count + quarter_count) % 4;
        self.turn_tables.push(self.turn_count);
    }

    #[inline(always)]
    fn check_task(&mut self, value: Operand) -> Option<Operand> {
        let is_task = !value.is_constant()
            && self.emit_test(Operator::IsTask, value, i32::from(self.limits.input_count).into());
        let value = if is_task { self.emit_value_branch(value).into() } else { value };
        if value.is_constant()
            && let Some(task) = Task::from_value(value.offset(), self.limits.input_count)
            && !self.tasks.contains(task)
        {
            self.known_tasks.contains(task).then_some(())?;
            self.tasks.insert(task);
            self.task_records.push(TaskRecord { step: self.step as u16, task });
        }
        Some(value)
    }
}
