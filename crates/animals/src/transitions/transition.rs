//! The record of one transition.

use refugium_genome::{Op, Reach, Word};

use super::state::CachedState;
use super::timeline::Timeline;
use crate::tasks::Task;

/// An index into a cache. The default stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TransitionId(pub(super) u32);

/// A transition, a node of the decision tree that leads to one, or 0 if that has not been recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Link(i32);

/// What the scheduler must do at the end of a transition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Exit {
    Move,
    Divide,
    Alloc,
    Look,
    Smell,
    PushCpuTime,
    RunThread,
    /// A secondary thread's `pushMemSize`.
    PushMemSize,
    /// The animal dies of a pointer outside memory.
    Fault,
    /// Nothing: the transition was cut at a limit.
    #[default]
    Continue,
    /// Find a label for a secondary thread. The instruction belongs to the next transition.
    Search,
    /// Interpret the next instruction, which cannot be cached.
    Interpret,
    /// The same for a secondary thread that needs to be the primary one.
    Conflict,
}

/// All that a dispatch reads of a transition, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Transition {
    /// By the outcome of the exit: 1 for success, else 0.
    pub(super) next: [Link; 2],
    /// The ticks from the first turn to that of the exit.
    pub delay: u32,
    /// The word count of `alloc`, or the first transition of the thread that `runThread` starts.
    pub(super) argument: u32,
    /// See [`super::cycle`].
    pub(super) cycle_index: u32,
    pub(super) timeline: Timeline,
    /// With the exit, if that is an instruction.
    pub instruction_count: u16,
    pub write_count: u16,
    /// The length of memory throughout, for a primary thread.
    pub memory_len: u16,
    /// For a primary thread, this many words at the start of memory equal the genome throughout. A secondary
    /// thread needs this many to.
    pub prefix_len: u16,
    /// Where the cache lists the turns that remain after each count of instructions in `turn_range`.
    pub(super) turn_table: u32,
    pub(super) turn_range: [u16; 2],
    pub(super) first_move: u32,
    pub move_count: u8,
    pub exit: Exit,
    pub speed: u8,
    /// In quarters to the right.
    pub turn_count: u8,
    /// Whether the next transition begins in the tick after the exit, rather than in the same.
    pub ends_turn: bool,
    /// Whether `divide` gives a child with the parent's genome.
    pub is_true_copy: bool,
    pub has_tasks: bool,
    pub role: Role,
}

/// A thread's access to memory. One thread of an animal is primary; the rest can only read the genome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    #[default]
    Primary,
    /// Primary, and memory does not start with the whole genome throughout the transition.
    Modifying,
    Secondary,
}

/// The rest of a transition.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TransitionDetail {
    pub start_index: u32,
    /// At the exit, with the moves executed.
    pub end: CachedState,
    pub skipped_loop: SkippedLoop,
    pub first_write: u32,
    pub first_task: u32,
    pub task_count: u8,
}

/// The periods of a copy loop that were skipped after `first_count` instructions. Each has `period_length`
/// instructions, copies `stride` words and advances both pointers by as many.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SkippedLoop {
    pub first_count: u16,
    pub period_length: u16,
    pub period_count: u16,
    pub stride: u16,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct WriteRecord {
    pub step: u16,
    pub address: u16,
    pub word: Word,
}

/// A transition's first performance of a task.
#[derive(Clone, Copy, Debug)]
pub(super) struct TaskRecord {
    pub step: u16,
    pub task: Task,
}

/// Transitions that lead back to the first of them as long as each `divide` and `alloc` fails. They write
/// nothing, and have a speed of 1.
#[derive(Clone, Copy)]
pub(crate) struct Cycle {
    /// The last step, which is the first transition again.
    pub total: CycleStep,
    pub(super) first_step: u32,
    pub(super) step_count: u8,
    /// Bit `n` is set if some `divide` is `n` quarter turns to the right of the facing at the first exit.
    pub direction_mask: u8,
    /// Whether the cycle changes or reads the value file.
    pub has_values: bool,
    /// Whether it does more there than add to counters.
    pub(super) needs_fixed_point: bool,
    /// The smallest `alloc`, if there is one.
    pub min_word_count: Option<u32>,
    /// The entries of the value file that the cycle adds constants to, and uses in no other way.
    pub(super) counter_mask: u64,
}

/// A transition of a cycle, and the sums from the cycle's first exit to this one's.
#[derive(Clone, Copy, Default)]
pub(crate) struct CycleStep {
    pub transition: TransitionId,
    pub tick_count: u32,
    pub instruction_count: u32,
    /// In quarters to the right, wrapping.
    pub turn_count: u8,
}

const _: () = assert!(size_of::<Transition>() == 64);

impl SkippedLoop {
    pub fn count_instructions(self) -> u16 {
        self.period_length * self.period_count
    }
}

impl TransitionId {
    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.0 == 0
    }
}

impl Link {
    pub fn to_transition(id: TransitionId) -> Link {
        Link(id.0 as i32)
    }

    pub fn to_node(index: usize) -> Link {
        Link(!(index as i32))
    }

    #[inline(always)]
    pub fn transition(self) -> Option<TransitionId> {
        (self.0 > 0).then_some(TransitionId(self.0 as u32))
    }

    #[inline(always)]
    pub fn node_index(self) -> Option<usize> {
        (self.0 < 0).then_some(!self.0 as usize)
    }
}

impl Exit {
    /// Whether the exit is an instruction of the transition, which is paid for with it.
    pub(super) fn is_instruction(self) -> bool {
        !matches!(self, Exit::Continue | Exit::Search | Exit::Interpret | Exit::Conflict)
    }

    /// `None` if the instruction in the tick of the exit is not known.
    pub fn get_reach(self) -> Option<Reach> {
        match self {
            Exit::Move => Some(Op::Move.reach()),
            Exit::Divide => Some(Op::Divide.reach()),
            Exit::Look => Some(Op::Look.reach()),
            Exit::Smell => Some(Op::Smell.reach()),
            Exit::Alloc | Exit::PushCpuTime | Exit::RunThread | Exit::PushMemSize | Exit::Fault => {
                Some(Reach::None)
            }
            Exit::Continue | Exit::Search | Exit::Interpret | Exit::Conflict => None,
        }
    }

    /// The number of sensed values that it pushes.
    pub(super) fn count_sensed_values(self) -> u8 {
        let is_single = matches!(self, Exit::Smell | Exit::PushCpuTime | Exit::PushMemSize);
        if self == Exit::Look { 4 } else { is_single.into() }
    }
}

impl Transition {
    /// What each instruction costs.
    #[inline(always)]
    pub fn unit_cost(&self) -> i64 {
        i64::from(self.speed) * i64::from(self.speed)
    }

    #[inline(always)]
    pub fn alloc_word_count(&self) -> u32 {
        self.argument
    }

    #[inline(always)]
    pub fn is_primary(&self) -> bool {
        self.role != Role::Secondary
    }

    #[inline(always)]
    pub fn modifies_genome(&self) -> bool {
        self.role == Role::Modifying
    }

    /// The first step after `turn_count` whole turns, which is negative for a transition that begins later.
    #[inline(always)]
    pub fn get_step(&self, turn_count: i32) -> u16 {
        (i64::from(turn_count) * i64::from(self.speed)).clamp(0, u16::MAX.into()) as u16
    }

    /// The local instructions before `step`.
    #[inline(always)]
    pub fn count_instructions(&self, step: u16) -> u16 {
        self.timeline.count_instructions(step)
    }
}
