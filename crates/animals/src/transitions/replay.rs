//! Rebuilds a thread and its memory as they are part of the way through a transition.

use refugium_genome::Word;

use super::cache::TransitionCache;
use super::transition::{SkippedLoop, TransitionId};
use super::values::ValueFile;
use crate::geometry::Facing;
use crate::machine::{ConcreteContext, Core, LabelCache, Step, Thread, execute_local};
use crate::tasks::TaskSet;

impl TransitionCache {
    /// Sets `memory` to that of a primary thread just before `step` of transition `id`.
    pub fn load_memory(&self, id: TransitionId, step: u16, memory: &mut Vec<Word>) {
        memory.clear();
        memory.extend_from_slice(self.memories.get_words(self.get_start_state(id).memory));
        for write in self.get_writes(id).iter().take_while(|write| write.step < step) {
            memory[usize::from(write.address)] = write.word;
        }
    }

    /// Returns the thread after `instruction_count` local instructions of transition `id`, whose first turn is in
    /// `start_tick`. `memory` is set to the thread's view of memory at that point.
    pub fn replay_transition(
        &self,
        id: TransitionId,
        instruction_count: u16,
        start_tick: u64,
        values: Option<&ValueFile>,
        memory: &mut Vec<Word>,
    ) -> Thread {
        let start = self.get_start_state(id);
        self.load_memory(id, 0, memory);
        let Thread { mut core, mut wakes_at, mut registers } = start.to_thread(values, start_tick);
        let (speed, mut step) = (u64::from(start.turn_speed), u64::from(start.turn_step));
        let mut context = ConcreteContext {
            limits: self.limits,
            tag: self.memories.get_info(start.memory).tag,
            memory,
            registers: &mut registers,
            // The caller has these from the transition.
            facing: &mut Facing::default(),
            writes_until_mutation: &mut u64::from(u16::MAX),
            tasks: &TaskSet::ALL,
            new_task: None,
            label_cache: start
                .search_result
                .get()
                .map_or(LabelCache::EMPTY, |address| LabelCache::with_result(start.ip, address)),
        };
        let mut run_instructions =
            |core: &mut Core<i32>, context: &mut ConcreteContext, step: &mut u64, mut count: u16| {
                while let (executed_count, Some(turn_count)) = run_until_sleep(core, context, count) {
                    let delay = (*step + u64::from(executed_count) - 1) / speed + 1 + u64::from(turn_count);
                    (*step, wakes_at, count) = (delay * speed, start_tick + delay, count - executed_count);
                }
                *step += u64::from(count);
            };
        let SkippedLoop { first_count, period_length, period_count, stride } =
            self.get_detail(id).skipped_loop;
        let mut remaining_count = instruction_count;
        if period_count > 0 && instruction_count > first_count {
            run_instructions(&mut core, &mut context, &mut step, first_count);
            let period_count = period_count.min((instruction_count - first_count) / period_length);
            let (skipped_count, word_count) = (period_count * period_length, period_count * stride);
            let writes = self.get_writes(id).iter().skip_while(|write| u64::from(write.step) < step);
            for write in writes.take(word_count.into()) {
                context.memory[usize::from(write.address)] = write.word;
            }
            (core.read, core.write) = (core.read + i32::from(word_count), core.write + i32::from(word_count));
            step += u64::from(skipped_count);
            remaining_count -= first_count + skipped_count;
        }
        run_instructions(&mut core, &mut context, &mut step, remaining_count);
        Thread { core, wakes_at, registers }
    }

    /// The speed of the current turn and its executed instructions, at the start or the exit of `id`.
    pub fn get_turn_progress(&self, id: TransitionId, is_at_exit: bool) -> (u32, u32) {
        let state = if is_at_exit { &self.get_detail(id).end } else { self.get_start_state(id) };
        (state.turn_speed.into(), state.turn_step.into())
    }
}

/// Returns how many of `max_count` instructions were executed, and the operand of the last if that is a `sleep`.
#[inline(never)]
fn run_until_sleep(
    core: &mut Core<i32>,
    context: &mut ConcreteContext,
    max_count: u16,
) -> (u16, Option<u32>) {
    let mut ip = core.ip;
    for count in 0..max_count {
        match execute_local(context.memory[ip as usize], ip, core, context) {
            Step::Next | Step::SpeedChange => ip += 1,
            Step::Jump(address) => ip = address,
            Step::Sleep(turn_count) => {
                core.ip = ip + 1;
                return (count + 1, Some(turn_count));
            }
            Step::Shared => unreachable!("a transition has only local instructions before its exit"),
        }
    }
    core.ip = ip;
    (max_count, None)
}
