//! Skips the iterations of a copy loop while a transition is recorded. New species are mostly copy loops to record.
//!
//! One period of the loop is executed with the values that depend on the pointers marked. If it leaves the stack as
//! it was, has copied consecutive words, and used marked values only to branch, then the following periods are the
//! same until such a branch changes.

use refugium_genome::Op;

use super::recorder::Recorder;
use super::transition::{SkippedLoop, WriteRecord};
use super::values::{Operand, Origin};
use crate::machine::{Core, Step, execute_local, find_label, get_search};

/// The stack may alternate between two iterations.
const MAX_ITERATIONS_PER_PERIOD: usize = 2;
const MAX_PERIOD_STEPS: u32 = 256;

/// What limits the repetition of one period.
struct Guards {
    /// Both pointers can advance by this much without changing a comparison.
    max_advance: i32,
    /// Whether the period branches on a word that it reads not being 0.
    tests_word: bool,
    /// `write - read` at each `copy`.
    copy_distance: Option<i32>,
    /// The highest address that was executed or found.
    max_address: i32,
}

impl Recorder<'_> {
    /// `core.ip` is the head of a loop that has just written. Executes some of it, and skips as much as is exact.
    #[inline(never)]
    pub(super) fn skip_copy_loop(&mut self, core: &mut Core<Operand>) {
        let (start, start_step, first_write) = (*core, self.step, self.writes.len());
        let mut guards =
            Guards { max_advance: i32::MAX, tests_word: false, copy_distance: None, max_address: 0 };
        for _ in 0..MAX_ITERATIONS_PER_PERIOD {
            if self.probe_iteration(core, &mut guards).is_none() {
                return;
            }
            if core.stack.values().eq(start.stack.values()) {
                return self.repeat_period(core, &start, self.step - start_step, first_write, &guards);
            }
        }
    }

    /// Executes instructions until `core.ip` is back at its value. `None` if it stopped at one that does not fit.
    fn probe_iteration(&mut self, core: &mut Core<Operand>, guards: &mut Guards) -> Option<()> {
        use Op::*;
        let head = core.ip;
        for _ in 0..MAX_PERIOD_STEPS.min(self.end_step.saturating_sub(self.step)) {
            let word = *self.memory.get(core.ip as usize)?;
            let operands = [core.stack.peek(), core.stack.peek_below(1)];
            let is_fixed =
                |index: usize| operands[index].is_constant() && !operands[index].depends_on_pointers();
            let mut origin = None;
            match word.op() {
                Nop | Push | Pop | DupTop | Swap | PushM | PushCounter | PushMemSize
                | PushSpeciesHashcode | Input | IncReadPtr | IncWritePtr | JmpF | JmpB => {}
                Add | Mult | NandInput if is_fixed(0) => {}
                Nand | Lt | Gte | Eq if is_fixed(0) && is_fixed(1) => {}
                SetSpeed if word.operand().max(1) == core.speed => {}
                Read => origin = Some(Origin::Word),
                PushReadPtr | PushWritePtr => origin = Some(Origin::Pointer),
                Copy if *guards.copy_distance.get_or_insert(core.write - core.read)
                    == core.write - core.read => {}
                IfDo | IfNotDo if is_fixed(0) => {}
                IfDo | IfNotDo if operands[0].has_origin(Origin::Word) && operands[0].offset() != 0 => {
                    guards.tests_word = true
                }
                Lt | Gte | Eq => {
                    let index = (0..2)
                        .find(|&index| operands[index].has_origin(Origin::Pointer) && is_fixed(1 - index))?;
                    let gap = operands[1 - index].offset().saturating_sub(operands[index].offset());
                    if gap >= 0 {
                        guards.max_advance = guards.max_advance.min(gap - 1);
                    }
                }
                // Copying cannot create a label that is missing.
                JmpReadPtrF | JmpReadPtrB | JmpWritePtrF | JmpWritePtrB => {
                    let (label, direction) = get_search(word)?;
                    find_label(self.memory, label, core.ip as usize, direction).is_none().then_some(())?;
                }
                Add | Mult | NandInput | Nand | SetSpeed | Copy | IfDo | IfNotDo | PopM | IncCounter
                | ResetCounter | RunThread | Alloc | Divide | Look | TurnR | TurnL | Move | Sleep
                | PushCpuTime | Write | Smell => {
                    return None;
                }
            }
            let ip = core.ip;
            core.ip = match execute_local(word, ip, core, self) {
                Step::Next => ip + 1,
                Step::Jump(address) => address,
                Step::SpeedChange | Step::Sleep(_) | Step::Shared => return None,
            };
            self.step += 1;
            if let Some(origin) = origin {
                let value = core.stack.pop();
                core.stack.push(value.with_origin(origin));
            }
            // A search that wraps passes through the words being written.
            if (core.ip < ip) != (word.op() == JmpB) {
                return None;
            }
            guards.max_address = guards.max_address.max(ip).max(core.ip);
            if core.ip == head {
                return Some(());
            }
        }
        None
    }

    /// `start` is `core` as it was `step_count` steps ago, when `writes` had `first_write` entries.
    fn repeat_period(
        &mut self,
        core: &mut Core<Operand>,
        start: &Core<Operand>,
        step_count: u32,
        first_write: usize,
        guards: &Guards,
    ) {
        let (writes, Some(distance)) = (&self.writes[first_write..], guards.copy_distance) else { return };
        let (stride, first_address) = (writes.len() as i32, i32::from(writes[0].address));
        let is_copy_loop = (core.read - start.read, core.write - start.write) == (stride, stride)
            && (first_address..).zip(writes).all(|(address, write)| address == i32::from(write.address))
            && first_address > guards.max_address
            && distance > 0
            && start.stack.values().all(|operand| !operand.depends_on_pointers());
        if !is_copy_loop {
            return;
        }
        // All that is read lies below the first write, and all that is written lies inside memory.
        let last_write = first_address + stride - 1;
        let mut advance = guards
            .max_advance
            .min(first_address - 1 - core.read)
            .min(self.memory.len() as i32 - 1 - last_write);
        if guards.tests_word && advance > 0 {
            let words = &self.memory[start.read as usize..=(core.read + advance) as usize];
            let nonzero_count = words.iter().position(|word| word.bits() == 0).unwrap_or(words.len());
            advance = nonzero_count as i32 - 1 - stride;
        }
        let period_count = (advance / stride).min(((self.end_step - self.step) / step_count) as i32);
        if period_count <= 0 {
            return;
        }
        let word_count = (period_count * stride) as usize;
        let (source, target) = ((last_write + 1 - distance) as usize, last_write as usize + 1);
        let (lower, upper) = self.memory.split_at_mut(target);
        let (sources, targets) = (&lower[source..][..word_count], &mut upper[..word_count]);
        if let Some(offset) = sources.iter().zip(&*targets).position(|(source, target)| source != target) {
            self.min_changed_address = self.min_changed_address.min(target + offset);
        }
        targets.copy_from_slice(sources);
        self.writes.reserve(word_count);
        for (index, &word) in (first_write..).zip(sources) {
            let WriteRecord { step, address, .. } = self.writes[index];
            self.writes.push(WriteRecord {
                step: step + step_count as u16,
                address: address + stride as u16,
                word,
            });
        }
        self.skipped_loop = SkippedLoop {
            first_count: self.count_offset.wrapping_add(self.step) as u16,
            period_length: step_count as u16,
            period_count: period_count as u16,
            stride: stride as u16,
        };
        (core.read, core.write) = (core.read + word_count as i32, core.write + word_count as i32);
        self.step += period_count as u32 * step_count;
        (self.loop_start, self.remaining_skip_attempts) = (self.step, 0);
    }
}
