//! The tables that hold transitions.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use refugium_genome::Word;

use super::memories::{Memories, widen_hash};
use super::state::CachedState;
use super::transition::{
    Cycle, CycleStep, Exit, Link, TaskRecord, Transition, TransitionDetail, TransitionId, WriteRecord,
};
use super::values::{Move, Operation, ValueFile};
use crate::rules::Limits;
use crate::tasks::TaskSet;

/// Only grows. [`super::Importer`] copies what is still in use into a new one.
#[derive(Clone)]
pub(crate) struct TransitionCache {
    pub(super) limits: Limits,
    /// A transition ends before any other task, so that its first performance in a world is dispatched.
    pub(super) known_tasks: TaskSet,
    /// These three are by [`TransitionId`]. `task_sets` is empty without logic.
    pub(super) transitions: Vec<Transition>,
    pub(super) details: Vec<TransitionDetail>,
    pub(super) task_sets: Vec<TaskSet>,
    pub(super) states: Vec<StateEntry>,
    state_indices: HashTable<u32>,
    pub(super) memories: Memories,
    pub(super) nodes: Vec<DecisionNode>,
    pub(super) moves: Vec<Move>,
    pub(super) writes: Vec<WriteRecord>,
    pub(super) tasks: Vec<TaskRecord>,
    pub(super) turn_tables: Vec<u8>,
    pub(super) cycles: Vec<Cycle>,
    pub(super) cycle_steps: Vec<CycleStep>,
    pub(super) scratch: Scratch,
    /// The instructions that have been recorded.
    pub recorded_instruction_count: u64,
    /// The lookups that had to hash a state.
    pub miss_count: u64,
    /// [`TransitionCache::count_bytes`] when all that it held was in use.
    pub compacted_bytes: usize,
}

#[derive(Clone, Copy)]
pub(super) struct StateEntry {
    pub state: CachedState,
    /// Leads to the transition for the thread's values.
    pub root: Link,
    hash: u32,
}

#[derive(Clone, Copy)]
pub(super) struct DecisionNode {
    pub operation: Operation,
    /// By [`ValueFile::get_branch`].
    pub next: [Link; 2],
}

/// Buffers that are reused between recordings.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    pub memory: Vec<Word>,
    pub operations: Vec<Operation>,
    pub moves: Vec<Move>,
}

impl TransitionCache {
    pub fn new(limits: Limits, known_tasks: TaskSet) -> TransitionCache {
        TransitionCache {
            limits,
            known_tasks,
            // Index 0 stands for none.
            transitions: vec![Transition::default()],
            details: vec![TransitionDetail::default()],
            task_sets: vec![TaskSet::default()],
            states: Vec::new(),
            state_indices: HashTable::new(),
            memories: Memories::default(),
            nodes: Vec::new(),
            moves: Vec::new(),
            writes: Vec::new(),
            tasks: Vec::new(),
            turn_tables: vec![0],
            cycles: Vec::new(),
            cycle_steps: Vec::new(),
            scratch: Scratch::default(),
            recorded_instruction_count: 0,
            miss_count: 0,
            compacted_bytes: 0,
        }
    }

    /// An empty cache that can grow as large as this one without being copied.
    pub fn build_successor(&self, known_tasks: TaskSet) -> TransitionCache {
        let mut cache = TransitionCache::new(self.limits, known_tasks);
        cache.transitions.reserve(self.transitions.capacity() - 1);
        cache.details.reserve(self.details.capacity() - 1);
        cache.states.reserve(self.states.capacity());
        cache.writes.reserve(self.writes.capacity());
        cache.state_indices = HashTable::with_capacity(self.state_indices.len());
        cache.memories = Memories::with_capacity_of(&self.memories);
        cache
    }

    /// An empty cache with the allocations of this one's large tables.
    pub fn into_empty(mut self, known_tasks: TaskSet) -> TransitionCache {
        self.transitions.truncate(1);
        self.details.truncate(1);
        self.task_sets.truncate(1);
        self.states.clear();
        self.state_indices.clear();
        self.writes.clear();
        self.memories.clear();
        let TransitionCache {
            transitions, details, task_sets, states, state_indices, writes, memories, ..
        } = self;
        let empty = TransitionCache::new(self.limits, known_tasks);
        TransitionCache { transitions, details, task_sets, states, state_indices, writes, memories, ..empty }
    }

    #[inline(always)]
    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub fn known_tasks(&self) -> TaskSet {
        self.known_tasks
    }

    #[inline]
    pub fn count_bytes(&self) -> usize {
        size_of_val(&self.transitions[..])
            + size_of_val(&self.details[..])
            + size_of_val(&self.task_sets[..])
            + size_of_val(&self.states[..])
            + size_of_val(&self.nodes[..])
            + size_of_val(&self.moves[..])
            + size_of_val(&self.writes[..])
            + size_of_val(&self.tasks[..])
            + size_of_val(&self.cycles[..])
            + size_of_val(&self.cycle_steps[..])
            + self.turn_tables.len()
            + self.state_indices.len() * 8
            + self.memories.count_bytes()
    }

    /// The quarter turns to the right that remain after `executed_count` instructions of `transition`.
    #[inline(always)]
    pub fn get_remaining_turns(&self, transition: &Transition, executed_count: u16) -> u8 {
        let [first, last] = transition.turn_range;
        let offset = executed_count.min(last).saturating_sub(first);
        self.turn_tables[transition.turn_table as usize + usize::from(offset)]
    }

    /// For prefetching; `id` need not be valid.
    #[inline(always)]
    pub fn get_address(&self, id: TransitionId) -> *const Transition {
        self.transitions.as_ptr().wrapping_add(id.0 as usize)
    }

    /// The speed of the thread in the tick of the exit of `id`, or its speed in the tick before if that is higher.
    #[inline(always)]
    pub fn get_max_speed(&self, id: TransitionId) -> u32 {
        let transition = &self[id];
        let speed = transition.speed.into();
        if transition.exit == Exit::Continue { self.get_detail(id).end.speed.max(speed) } else { speed }
    }

    /// All tasks of a transition that has some.
    #[inline(always)]
    pub fn get_tasks(&self, id: TransitionId) -> TaskSet {
        self.task_sets[id.0 as usize]
    }

    pub fn get_tasks_before(&self, id: TransitionId, step: u16) -> TaskSet {
        let records = self.get_task_records(id).iter();
        records.take_while(|record| record.step < step).map(|record| record.task).collect()
    }

    pub fn count_writes_from(&self, id: TransitionId, step: u16) -> u64 {
        let writes = self.get_writes(id);
        (writes.len() - writes.partition_point(|write| write.step < step)) as u64
    }

    /// The ticks from the transition's first turn to that of its write number `index`.
    pub fn get_write_delay(&self, id: TransitionId, index: usize) -> u32 {
        u32::from(self.get_writes(id)[index].step) / u32::from(self[id].speed)
    }

    /// Leaves `values` as they are at the exit.
    #[inline(always)]
    pub fn execute_moves(&self, transition: &Transition, values: &mut ValueFile) {
        values.execute_moves(self.get_moves(transition));
    }

    #[inline(always)]
    pub(super) fn get_moves(&self, transition: &Transition) -> &[Move] {
        &self.moves[transition.first_move as usize..][..transition.move_count.into()]
    }

    pub(super) fn get_detail(&self, id: TransitionId) -> &TransitionDetail {
        &self.details[id.0 as usize]
    }

    pub(super) fn get_start_state(&self, id: TransitionId) -> &CachedState {
        &self.states[self.get_detail(id).start_index as usize].state
    }

    pub(super) fn get_writes(&self, id: TransitionId) -> &[WriteRecord] {
        &self.writes[self.get_detail(id).first_write as usize..][..self[id].write_count.into()]
    }

    pub(super) fn get_task_records(&self, id: TransitionId) -> &[TaskRecord] {
        let detail = self.get_detail(id);
        &self.tasks[detail.first_task as usize..][..detail.task_count.into()]
    }

    /// Returns its index in `states`.
    pub(super) fn intern_state(&mut self, state: &CachedState) -> usize {
        let hash = FixedState::default().hash_one(state) as u32;
        let is_match = |&index: &u32| self.states[index as usize].state == *state;
        if let Some(&index) = self.state_indices.find(widen_hash(hash), is_match) {
            return index as usize;
        }
        let index = self.states.len();
        self.states.push(StateEntry { state: *state, root: Link::default(), hash });
        let get_hash = |&index: &u32| widen_hash(self.states[index as usize].hash);
        self.state_indices.insert_unique(widen_hash(hash), index as u32, get_hash);
        index
    }

    pub(super) fn push_transition(
        &mut self,
        transition: Transition,
        detail: TransitionDetail,
        tasks: TaskSet,
    ) -> TransitionId {
        let id = TransitionId(self.transitions.len() as u32);
        self.transitions.push(transition);
        self.details.push(detail);
        if self.limits.has_logic() {
            self.task_sets.push(tasks);
        }
        id
    }
}

impl Index<TransitionId> for TransitionCache {
    type Output = Transition;

    #[inline(always)]
    fn index(&self, id: TransitionId) -> &Transition {
        &self.transitions[id.0 as usize]
    }
}
