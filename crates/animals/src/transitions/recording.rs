//! Records a transition by executing its instructions.

use refugium_genome::{Op, Word};

use super::cache::TransitionCache;
use super::recorder::Recorder;
use super::state::{CachedState, MAX_SPEED, SearchResult, get_max_near_pointer};
use super::timeline::{MAX_STEP, Timeline};
use super::transition::{Exit, Role, SkippedLoop, Transition, TransitionDetail, TransitionId};
use super::values::{Operand, ValueFile, sequentialize_moves};
use crate::machine::{Core, LabelCache, Step, execute_local, get_child_range, get_search};
use crate::tasks::TaskSet;

/// A loop that writes nothing is cut after this many steps; sooner if its pointers stand still, since it may
/// then be endless, and recording more of it is of no use.
const MAX_LOOP_STEPS: u32 = 256;
const MAX_STATIONARY_LOOP_STEPS: u32 = 32;
/// Bounds the work that is lost when a mutation or a death interrupts a transition.
const MAX_SPAN_STEPS: u32 = 16_384;
const MAX_SKIP_ATTEMPTS: u8 = 3;

impl TransitionCache {
    /// Leaves the operations that chose the transition in `scratch.operations`, and their results in `values`.
    pub(super) fn record_transition(&mut self, start_index: usize, values: &mut ValueFile) -> TransitionId {
        let start = self.states[start_index].state;
        let info = *self.memories.get_info(start.memory);
        let scratch = &mut self.scratch;
        scratch.operations.clear();
        scratch.memory.clear();
        scratch.memory.extend_from_slice(self.memories.get_words(start.memory));
        let (first_write, first_task, first_move) = (self.writes.len(), self.tasks.len(), self.moves.len());
        let mut core = start.get_core();
        let mut recorder = Recorder {
            limits: self.limits,
            tag: info.tag,
            known_tasks: self.known_tasks,
            is_secondary: start.is_secondary,
            search_result: start.search_result,
            memory: &mut scratch.memory,
            min_changed_address: usize::MAX,
            read_extent: 0,
            step: start.turn_step.into(),
            end_step: MAX_SPAN_STEPS,
            loop_start: 0,
            loop_pointers: [0; 2],
            label_cache: LabelCache::EMPTY,
            count_offset: 0,
            values,
            register_mask: start.register_mask,
            stored_registers: [Operand::default(); _],
            stored_mask: 0,
            operations: &mut scratch.operations,
            writes: &mut self.writes,
            task_records: &mut self.tasks,
            tasks: TaskSet::default(),
            turn_table: self.turn_tables.len(),
            turn_tables: &mut self.turn_tables,
            first_turn_count: 0,
            turn_count: 0,
            skipped_loop: SkippedLoop::default(),
            remaining_skip_attempts: MAX_SKIP_ATTEMPTS,
            loop_stacks: Default::default(),
            first_write,
        };
        let speed = u32::from(start.turn_speed);
        let mut timeline = Timeline::default();
        let (exit, is_paid) = recorder.run_to_exit(&mut core, speed, &mut timeline);
        let local_count = timeline.count_instructions(u16::MAX);
        self.recorded_instruction_count +=
            u64::from(local_count - recorder.skipped_loop.count_instructions());

        let (turn_table, turn_range) = recorder.finish_turn_table();
        let mut end = CachedState { search_result: SearchResult::default(), ..start };
        recorder.collect_moves(&core, exit, &mut end, &mut scratch.moves);
        end.set_step(recorder.step);
        let Recorder { min_changed_address, read_extent, step, turn_count, tasks, skipped_loop, .. } =
            recorder;
        if matches!(exit, Exit::Interpret | Exit::Conflict) {
            // The thread is replayed from the values with which it began.
            scratch.moves.clear();
        }
        sequentialize_moves(&mut scratch.moves, &mut self.moves);
        if min_changed_address != usize::MAX {
            end.memory = self.memories.intern_memory(&scratch.memory, info.genome);
        }

        let (memory, genome) = (&scratch.memory, self.memories.get_words(info.genome));
        let unchanged_len = min_changed_address.min(info.prefix_len.into());
        let (role, prefix_len) = match start.is_secondary {
            true => (Role::Secondary, read_extent),
            false if unchanged_len < genome.len() => (Role::Modifying, unchanged_len),
            false => (Role::Primary, unchanged_len),
        };
        let transition = Transition {
            next: Default::default(),
            delay: step / speed,
            argument: if exit == Exit::Alloc { core.stack.peek().offset() as u32 } else { 0 },
            cycle_index: 0,
            timeline,
            instruction_count: local_count + u16::from(is_paid),
            write_count: (self.writes.len() - first_write) as u16,
            memory_len: memory.len() as u16,
            prefix_len: prefix_len as u16,
            turn_table,
            turn_range,
            first_move: first_move as u32,
            move_count: (self.moves.len() - first_move) as u8,
            exit,
            speed: speed as u8,
            turn_count,
            ends_turn: exit.is_instruction() && (step + 1).is_multiple_of(speed),
            is_true_copy: exit == Exit::Divide && memory[get_child_range(&core, memory.len())] == *genome,
            has_tasks: self.tasks.len() > first_task,
            role,
        };
        let detail = TransitionDetail {
            start_index: start_index as u32,
            end,
            skipped_loop,
            first_write: first_write as u32,
            first_task: first_task as u32,
            task_count: (self.tasks.len() - first_task) as u8,
        };
        self.push_transition(transition, detail, tasks)
    }
}

impl Recorder<'_> {
    /// Returns the exit, and whether the animal pays for an instruction there.
    #[inline(never)]
    fn run_to_exit(&mut self, core: &mut Core<Operand>, speed: u32, timeline: &mut Timeline) -> (Exit, bool) {
        let outside_exit = if self.is_secondary { Exit::Conflict } else { Exit::Fault };
        if speed > MAX_SPEED {
            let is_inside = (core.ip as usize) < self.memory.len();
            return (if is_inside { Exit::Interpret } else { outside_exit }, false);
        }
        let mut span_start = self.step;
        self.count_offset = span_start.wrapping_neg();
        self.loop_start = span_start;
        let exit = loop {
            if core.speed != speed {
                self.end_step = self.end_step.min(self.step.next_multiple_of(speed));
            }
            let step = self.run_until_event(core);
            self.read_extent = self.read_extent.max(core.ip as usize + 1);
            match step {
                None if self.step >= self.end_step => break (Exit::Continue, false),
                None => break (outside_exit, false),
                Some(Step::Next | Step::Jump(_) | Step::SpeedChange) => {
                    (core.ip, self.step) = (core.ip + 1, self.step + 1)
                }
                Some(Step::Sleep(turn_count)) => {
                    core.ip += 1;
                    let span_end = self.step + 1;
                    if !timeline.push_span(span_start, span_end) {
                        self.end_step = 0;
                    }
                    self.step = (self.step / speed + 1 + turn_count) * speed;
                    span_start = self.step;
                    let idle_step_count = span_start - span_end;
                    self.count_offset = self.count_offset.wrapping_sub(idle_step_count);
                    self.loop_start += idle_step_count;
                    if self.end_step > 0 && core.speed == speed {
                        self.end_step = (self.end_step + idle_step_count).min(MAX_STEP);
                    }
                }
                Some(Step::Shared) => {
                    let exit = self.classify_exit(self.memory[core.ip as usize], core);
                    break (exit, exit.is_instruction());
                }
            }
        };
        self.read_extent = self.read_extent.min(self.memory.len());
        timeline.push_span(span_start, self.step);
        exit
    }

    /// Stops with `core.ip` at an instruction that gave another step than `Next` or `Jump`, and returns that.
    /// `None` at `end_step`, or outside memory.
    #[inline(never)]
    fn run_until_event(&mut self, core: &mut Core<Operand>) -> Option<Step> {
        let mut ip = core.ip;
        let event = loop {
            let Some(&word) = self.memory.get(ip as usize).filter(|_| self.step < self.end_step) else {
                break None;
            };
            match execute_local(word, ip, core, self) {
                Step::Next => ip += 1,
                Step::Jump(address) => {
                    if address < ip {
                        (core.ip, self.step) = (address, self.step + 1);
                        self.check_loop(core, ip);
                        ip = core.ip;
                        continue;
                    }
                    ip = address;
                }
                step @ (Step::SpeedChange | Step::Sleep(_) | Step::Shared) => break Some(step),
            }
            self.step += 1;
        };
        core.ip = ip;
        event
    }

    /// After the backward jump at `ip`: skips its loop if that copies, or cuts the transition if it has written nothing
    /// for long.
    #[inline(always)]
    fn check_loop(&mut self, core: &mut Core<Operand>, ip: i32) {
        self.read_extent = self.read_extent.max(ip as usize + 1);
        if self.remaining_skip_attempts > 0 && self.writes.len() > self.first_write {
            // Probing is slow, so it waits until the stack seems to repeat.
            let stack = (core.stack.peek(), core.stack.depth());
            if stack.1 <= 1 || self.loop_stacks.contains(&stack) {
                self.remaining_skip_attempts -= 1;
                self.skip_copy_loop(core);
            }
            self.loop_stacks = [stack, self.loop_stacks[0]];
        }
        if self.step < self.loop_start + MAX_STATIONARY_LOOP_STEPS {
            return;
        }
        let is_stationary =
            std::mem::replace(&mut self.loop_pointers, [core.read, core.write]) == self.loop_pointers;
        if is_stationary || self.step >= self.loop_start + MAX_LOOP_STEPS {
            self.end_step = 0;
        }
    }

    fn classify_exit(&mut self, word: Word, core: &Core<Operand>) -> Exit {
        use Op::*;
        match word.op() {
            Move => Exit::Move,
            Look => Exit::Look,
            Smell => Exit::Smell,
            PushCpuTime => Exit::PushCpuTime,
            PushMemSize => Exit::PushMemSize,
            // The new thread starts at the read pointer, which must therefore be in the state.
            RunThread if core.read > get_max_near_pointer(self.memory.len()) => Exit::Interpret,
            RunThread => Exit::RunThread,
            Input | Nand | NandInput => Exit::Interpret,
            Write if !core.stack.peek().is_constant() => Exit::Interpret,
            Alloc | Divide | Copy | Read | Write if self.is_secondary => Exit::Conflict,
            Alloc if self.check_far_pointers(core, core.stack.peek().offset()) => Exit::Alloc,
            Alloc => Exit::Interpret,
            Divide => Exit::Divide,
            Copy | Read | Write => Exit::Fault,
            Nop | Add | Push | PushM | PopM | PushWritePtr | PushReadPtr | JmpReadPtrB | JmpReadPtrF
            | IncReadPtr | JmpWritePtrB | JmpWritePtrF | IncWritePtr | JmpB | Lt | Gte | IfDo | TurnR
            | Sleep | IfNotDo | JmpF | Mult | Pop | IncCounter | ResetCounter | PushCounter | DupTop | Eq
            | SetSpeed | PushSpeciesHashcode | TurnL | Swap => {
                assert!(get_search(word).is_some(), "{word:?} is local");
                Exit::Search
            }
        }
    }
}
