//! The *local* instructions: those that neither read nor change anything that another animal can see or
//! affect. They are defined once, over a [`Context`] that either executes them or also records them.

use std::ops::Range;

use refugium_genome::{Op, Word};

use super::memory::Direction;
use super::operator::Operator;
use super::thread::{Core, REGISTER_COUNT};
use crate::rules::Limits;
use crate::tasks::LOGIC_INPUTS;

pub(crate) enum Step {
    Next,
    /// The thread continues at this address.
    Jump(i32),
    /// As [`Step::Next`], and the thread's speed has changed.
    SpeedChange,
    /// The thread's turn is over, and it skips this many more. It continues at the next address.
    Sleep(u32),
    /// Nothing was done: the instruction needs more than the context has.
    Shared,
}

/// What local instructions use besides the thread's [`Core`]. A method that returns `None` or `false` has
/// changed nothing, and makes the instruction shared.
pub(crate) trait Context {
    type Value: Copy + Default + From<i32>;

    fn limits(&self) -> Limits;
    fn tag(&self) -> i32;

    fn apply_operator(&mut self, operator: Operator, left: Self::Value, right: Self::Value) -> Self::Value;
    fn is_nonzero(&mut self, value: Self::Value) -> bool;
    fn get_constant(&self, value: Self::Value) -> Option<i32>;
    /// Returns `value` if that is in `0..=max_count` or is 0, and otherwise any number outside that range.
    fn get_word_count(&mut self, value: Self::Value, max_count: i32) -> i32;

    /// `index` is that of [`super::Registers`].
    fn load_register(&self, index: usize) -> Self::Value;
    fn store_register(&mut self, index: usize, value: Self::Value);

    /// `index` is 0 for `read`, and 1 for `write`.
    fn load_pointer(&self, pointer: i32, index: u8) -> Self::Value;

    fn memory_len(&self) -> Option<i32>;
    fn read_word(&mut self, address: i32) -> Option<Word>;
    fn try_write_word(&mut self, address: i32, word: Word) -> bool;
    /// The inner value is the result of [`super::find_label`].
    fn find_label(&mut self, label: u32, from: i32, direction: Direction) -> Option<Option<i32>>;

    fn turn_right(&mut self, quarter_count: u8);
    /// Returns `value`, which a logic instruction is about to push.
    fn check_task(&mut self, value: Self::Value) -> Option<Self::Value>;
}

/// Executes `word`, which is at address `ip`. Setting `core.ip` is left to the caller.
#[inline(always)]
pub(crate) fn execute_local<C: Context>(
    word: Word,
    ip: i32,
    core: &mut Core<C::Value>,
    context: &mut C,
) -> Step {
    try_execute(word, ip, core, context).unwrap_or(Step::Shared)
}

#[inline(always)]
fn try_execute<C: Context>(word: Word, ip: i32, core: &mut Core<C::Value>, context: &mut C) -> Option<Step> {
    use Direction::{Backward, Forward};
    let operand = word.operand();
    let slot = || operand as usize % REGISTER_COUNT;
    let counter = || REGISTER_COUNT + slot();
    let stack = &mut core.stack;
    let jump_to = |label: Option<i32>| Some(label.map_or(Step::Next, Step::Jump));
    match word.op() {
        Op::Nop => {}

        Op::Push => stack.push((operand as i32).into()),
        Op::Pop => stack.discard(operand),
        Op::DupTop if stack.depth() == 0 => {}
        Op::DupTop => stack.push(stack.peek()),
        Op::Swap => {
            let (top, lower) = (stack.pop(), stack.pop());
            stack.push(top);
            stack.push(lower);
        }
        Op::Add => {
            let sum = context.apply_operator(Operator::Add, stack.pop(), (operand as i32).into());
            stack.push(sum);
        }
        Op::Mult => {
            let product = context.apply_operator(Operator::Multiply, stack.pop(), (operand as i32).into());
            stack.push(product);
        }
        Op::Lt => push_comparison(Operator::Less, core, context),
        Op::Gte => push_comparison(Operator::GreaterOrEqual, core, context),
        Op::Eq => push_comparison(Operator::Equal, core, context),

        Op::PushM => stack.push(context.load_register(slot())),
        Op::PopM => context.store_register(slot(), stack.pop()),
        Op::PushCounter => stack.push(context.load_register(counter())),
        Op::ResetCounter => context.store_register(counter(), 0.into()),
        Op::IncCounter => {
            let sum = context.apply_operator(Operator::Add, context.load_register(counter()), 1.into());
            context.store_register(counter(), sum);
        }

        Op::JmpF => return jump_to(context.find_label(operand, ip, Forward)?),
        Op::JmpB => return jump_to(context.find_label(operand, ip, Backward)?),
        op @ (Op::IfDo | Op::IfNotDo) => {
            let is_taken = context.is_nonzero(stack.peek()) == (op == Op::IfNotDo);
            let label = if is_taken { context.find_label(operand, ip, Forward)? } else { None };
            stack.discard(1);
            return jump_to(label);
        }

        Op::JmpReadPtrF => core.read = context.find_label(operand, ip, Forward)?.unwrap_or(core.read),
        Op::JmpReadPtrB => core.read = context.find_label(operand, ip, Backward)?.unwrap_or(core.read),
        Op::JmpWritePtrF => core.write = context.find_label(operand, ip, Forward)?.unwrap_or(core.write),
        Op::JmpWritePtrB => core.write = context.find_label(operand, ip, Backward)?.unwrap_or(core.write),
        Op::IncReadPtr => core.read = core.read.saturating_add(1),
        Op::IncWritePtr => core.write = core.write.saturating_add(1),
        Op::PushReadPtr => stack.push(context.load_pointer(core.read, 0)),
        Op::PushWritePtr => stack.push(context.load_pointer(core.write, 1)),
        Op::PushMemSize => stack.push(context.memory_len()?.into()),
        Op::PushSpeciesHashcode => stack.push(context.tag().into()),

        Op::Read => stack.push((context.read_word(core.read)?.bits() as i32).into()),
        Op::Copy => {
            let word = context.read_word(core.read)?;
            context.try_write_word(core.write, word).then_some(())?;
        }
        Op::Write => {
            let word =
                Word::wrapping(context.get_constant(stack.peek())? as u32, context.limits().instruction_set);
            context.try_write_word(core.write, word).then_some(())?;
            stack.discard(1);
        }

        Op::Input => stack.push(context.check_task(get_input(operand, context.limits()).into())?),
        op @ (Op::Nand | Op::NandInput) => {
            let (other, pop_count) = if op == Op::Nand {
                (stack.peek_below(1), 2)
            } else {
                (get_input(operand, context.limits()).into(), 1)
            };
            let value = context.apply_operator(Operator::Nand, stack.peek(), other);
            let value = context.check_task(value)?;
            stack.discard(pop_count);
            stack.push(value);
        }

        Op::TurnR => context.turn_right(1),
        Op::TurnL => context.turn_right(3),
        Op::SetSpeed if core.speed == operand.max(1) => {}
        Op::SetSpeed => {
            core.speed = operand.max(1);
            return Some(Step::SpeedChange);
        }
        Op::Sleep if operand == 0 => {}
        Op::Sleep => return Some(Step::Sleep(operand)),

        // These are local when their result does not depend on the world.
        Op::Smell if !context.limits().has_food => stack.push(0.into()),
        Op::Divide if core.read >= core.write.min(context.memory_len().unwrap_or(i32::MAX)) => {
            stack.push(0.into())
        }
        Op::Alloc => {
            let free_count = context.limits().max_memory as i32 - context.memory_len().unwrap_or(0);
            let count = context.get_word_count(stack.pop(), free_count);
            if (1..=free_count).contains(&count) {
                stack.push(count.into());
                return None;
            }
            stack.push(i32::from(count == 0 && free_count >= 0).into());
        }

        Op::Smell | Op::Divide | Op::PushCpuTime | Op::RunThread | Op::Look | Op::Move => return None,
    }
    Some(Step::Next)
}

/// The label that `word` searches for, and the direction; `None` if it searches for none.
pub(crate) fn get_search(word: Word) -> Option<(u32, Direction)> {
    use Op::*;
    let is_forward = matches!(word.op(), JmpF | IfDo | IfNotDo | JmpReadPtrF | JmpWritePtrF);
    let is_backward = matches!(word.op(), JmpB | JmpReadPtrB | JmpWritePtrB);
    let direction = if is_forward { Direction::Forward } else { Direction::Backward };
    (is_forward || is_backward).then_some((word.operand(), direction))
}

/// The addresses that `divide` turns into a child.
#[inline]
pub(crate) fn get_child_range<V>(core: &Core<V>, memory_len: usize) -> Range<usize> {
    core.read as usize..(core.write as usize).min(memory_len)
}

/// The effect of a shared `divide` on the machine.
pub(crate) fn complete_divide<V>(core: &mut Core<V>, memory: &mut Vec<Word>, is_success: bool)
where
    V: Copy + Default + From<i32>,
{
    if is_success {
        memory.drain(get_child_range(core, memory.len()));
    }
    core.stack.push(i32::from(is_success).into());
}

/// The effect of a shared `alloc` on the machine. `word_count` is 0 if it failed.
pub(crate) fn complete_alloc<V>(core: &mut Core<V>, memory: &mut Vec<Word>, word_count: usize)
where
    V: Copy + Default + From<i32>,
{
    memory.reserve_exact(word_count);
    memory.resize(memory.len() + word_count, Word::new(Op::Nop, 0));
    core.stack.discard(1);
    core.stack.push(i32::from(word_count > 0).into());
}

#[inline(always)]
fn get_input(operand: u32, limits: Limits) -> i32 {
    // Constant divisors need no division instruction.
    let index = if limits.input_count == 3 { operand % 3 } else { operand % 2 };
    LOGIC_INPUTS[index as usize] as i32
}

/// Replaces the top two values by their comparison, or fewer than two by 0.
#[inline(always)]
fn push_comparison<C: Context>(operator: Operator, core: &mut Core<C::Value>, context: &mut C) {
    let stack = &mut core.stack;
    let result = match stack.depth() {
        0 | 1 => 0.into(),
        _ => context.apply_operator(operator, stack.peek_below(1), stack.peek()),
    };
    stack.discard(2);
    stack.push(result);
}
