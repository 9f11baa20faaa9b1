//! Finds the transition that a thread takes next, and records it if it is new.

use refugium_genome::Word;

use super::cache::{DecisionNode, TransitionCache};
use super::state::{CachedState, SearchResult};
use super::transition::{Exit, Link, TransitionId};
use super::values::{FIRST_POINTER, FIRST_REGISTER, FIRST_SENSED, FIRST_STACKED, Operand, ValueFile};
use crate::machine::{Thread, complete_alloc, complete_divide, find_label, get_child_range, get_search};
use crate::tasks::Task;

/// Where a [`Link`] is stored.
#[derive(Clone, Copy)]
enum LinkLocation {
    Root(usize),
    Node(usize, usize),
}

impl TransitionCache {
    /// The transition after the exit of `id`, if that needs neither the value file nor a recording.
    #[inline(always)]
    pub fn get_successor(&self, id: TransitionId, is_success: bool) -> Option<TransitionId> {
        self[id].next[usize::from(is_success)].transition()
    }

    /// The transition after the exit of `id`. `get_values` returns the thread's value file, with the moves of
    /// `id` executed and any sensed values set.
    #[inline(always)]
    pub fn find_successor<'a>(
        &mut self,
        id: TransitionId,
        is_success: bool,
        get_values: impl FnOnce() -> &'a mut ValueFile,
    ) -> TransitionId {
        let link = self[id].next[usize::from(is_success)];
        match link.transition() {
            Some(successor) => successor,
            None if link.node_index().is_some() => self.decide_successor(id, is_success, link, get_values()),
            None => self.link_successor(id, is_success, get_values),
        }
    }

    /// The transition after the [`Exit::Search`] of `id`. `primary` is the transition of the animal's primary
    /// thread, which has executed the instructions before `primary_step`.
    #[inline(never)]
    pub fn find_search_successor<'a>(
        &mut self,
        id: TransitionId,
        (primary, primary_step): (TransitionId, u16),
        get_values: impl FnOnce() -> &'a mut ValueFile,
    ) -> TransitionId {
        let mut memory = std::mem::take(&mut self.scratch.memory);
        self.load_memory(primary, primary_step, &mut memory);
        let end = self.get_detail(id).end;
        let (label, direction) = get_search(memory[end.ip as usize]).expect("the exit is a search");
        let address = find_label(&memory, label, end.ip as usize, direction);
        self.scratch.memory = memory;
        if address.is_none() {
            return self.find_successor(id, false, get_values);
        }
        self.find_transition(&CachedState { search_result: SearchResult::new(address), ..end }, get_values).1
    }

    /// The first transition of an animal with `genome`, which must fit in the memory limit.
    pub fn find_first_transition(&mut self, genome: &[Word], tag: i32) -> TransitionId {
        let state = CachedState::new(self.memories.intern_genome(genome, tag), 0, false);
        self.find_transition(&state, || unreachable!("a new thread has no values")).1
    }

    /// The first transition of the thread that the [`Exit::RunThread`] of `id` starts.
    #[inline(always)]
    pub fn find_spawned_transition(&mut self, id: TransitionId) -> TransitionId {
        if self[id].argument == 0 {
            let end = &self.get_detail(id).end;
            let state = CachedState::new(self.memories.get_info(end.memory).genome, end.read, true);
            let (_, spawned) = self.find_transition(&state, || unreachable!("a new thread has no values"));
            self.transitions[id.0 as usize].argument = spawned.0;
        }
        TransitionId(self[id].argument)
    }

    /// The transition that `thread` begins with its next turn. `memory` is `None` for a secondary thread.
    pub fn find_thread_transition<'a>(
        &mut self,
        thread: &Thread,
        (genome, tag): (&[Word], i32),
        memory: Option<&[Word]>,
        get_values: impl FnOnce() -> &'a mut ValueFile,
    ) -> TransitionId {
        let genome = self.memories.intern_genome(genome, tag);
        let memory_id = memory.map_or(genome, |memory| self.memories.intern_memory(memory, genome));
        let mut state = CachedState::new(memory_id, 0, memory.is_none());
        let mut values = ValueFile::default();
        let mut target = FIRST_STACKED;
        // Which values were sensed is unknown by now. These are likely to be the same in other animals.
        let is_common = |value: i32| {
            (-1..=1).contains(&value)
                || memory.is_some_and(|memory| value == memory.len() as i32)
                || Task::from_value(value, self.limits.input_count).is_some()
        };
        let stack = thread.core.stack.to_array().map(|value| {
            if is_common(value) {
                return value.into();
            }
            values[target] = value;
            target += 1;
            Operand::from_source(target - 1)
        });
        state.set_pointers(&thread.core);
        state.set_stack(&stack, thread.core.stack.depth());
        state.extract_far_pointers(memory.map_or(0, <[Word]>::len), |pointer, index| {
            values[FIRST_POINTER + index] = pointer
        });
        state.set_step(0);
        for (index, &value) in (0..).zip(thread.registers.iter().flat_map(|registers| registers.iter())) {
            values[FIRST_REGISTER + index] = value;
            state.register_mask |= u32::from(value != 0) << index;
        }
        let initialize_values = || {
            let file = get_values();
            *file = values;
            file
        };
        self.find_transition(&state, initialize_values).1
    }

    /// The genome of the child that the [`Exit::Divide`] of `id` gives.
    pub fn get_child_words(&self, id: TransitionId) -> &[Word] {
        let end = &self.get_detail(id).end;
        let memory = self.memories.get_words(end.memory);
        &memory[get_child_range(&end.get_core(), memory.len())]
    }

    #[inline(never)]
    fn decide_successor(
        &mut self,
        id: TransitionId,
        is_success: bool,
        link: Link,
        values: &mut ValueFile,
    ) -> TransitionId {
        self.walk_decision_tree(link, values)
            .unwrap_or_else(|| self.link_successor(id, is_success, || values))
    }

    #[inline(always)]
    pub(super) fn walk_decision_tree(&self, mut link: Link, values: &mut ValueFile) -> Option<TransitionId> {
        while let Some(index) = link.node_index() {
            let node = &self.nodes[index];
            link = node.next[values.execute(&node.operation)];
        }
        link.transition()
    }

    #[cold]
    #[inline(never)]
    fn link_successor<'a>(
        &mut self,
        id: TransitionId,
        is_success: bool,
        get_values: impl FnOnce() -> &'a mut ValueFile,
    ) -> TransitionId {
        let state = self.apply_exit(id, is_success);
        let (root, successor) = self.find_transition(&state, get_values);
        self.transitions[id.0 as usize].next[usize::from(is_success)] = root;
        successor
    }

    /// The state just after the exit of `id`.
    fn apply_exit(&mut self, id: TransitionId, is_success: bool) -> CachedState {
        let (transition, mut state) = (self[id], self.get_detail(id).end);
        if transition.exit == Exit::Search {
            state.search_result = SearchResult::new(None);
        }
        if !transition.exit.is_instruction() {
            return state;
        }
        let mut core = state.get_core();
        core.ip += 1;
        for index in 0..transition.exit.count_sensed_values() {
            core.stack.push(Operand::from_source(FIRST_SENSED + index));
        }
        let memory = &mut self.scratch.memory;
        if is_success {
            memory.clear();
            memory.extend_from_slice(self.memories.get_words(state.memory));
        }
        if transition.exit == Exit::Alloc {
            complete_alloc(&mut core, memory, if is_success { transition.argument as usize } else { 0 });
        } else if transition.exit == Exit::Divide {
            complete_divide(&mut core, memory, is_success);
        }
        if is_success {
            state.memory = self.memories.intern_memory(memory, self.memories.get_info(state.memory).genome);
        }
        state.set_pointers(&core);
        state.set_stack(&core.stack.to_array(), core.stack.depth());
        state.set_step(u32::from(state.turn_step) + 1);
        state
    }

    /// Also returns the root of the state's decision tree.
    #[inline(always)]
    fn find_transition<'a>(
        &mut self,
        state: &CachedState,
        get_values: impl FnOnce() -> &'a mut ValueFile,
    ) -> (Link, TransitionId) {
        if state.has_values() {
            self.find_transition_for(state, get_values())
        } else {
            self.find_transition_for(state, &mut ValueFile::default())
        }
    }

    #[inline(never)]
    fn find_transition_for(&mut self, state: &CachedState, values: &mut ValueFile) -> (Link, TransitionId) {
        self.miss_count += 1;
        let index = self.intern_state(state);
        let id = self.walk_decision_tree(self.states[index].root, values).unwrap_or_else(|| {
            let id = self.record_transition(index, values);
            self.insert_decision_path(index, id, values);
            id
        });
        (self.states[index].root, id)
    }

    /// Adds the operations of the last recording to the decision tree of a state, with the leaf `id`.
    fn insert_decision_path(&mut self, state_index: usize, id: TransitionId, values: &ValueFile) {
        let mut location = LinkLocation::Root(state_index);
        for operation_index in 0..self.scratch.operations.len() {
            let operation = self.scratch.operations[operation_index];
            let node_index = loop {
                let Some(index) = self.get_link_mut(location).node_index() else {
                    *self.get_link_mut(location) = Link::to_node(self.nodes.len());
                    self.nodes.push(DecisionNode { operation, next: Default::default() });
                    break self.nodes.len() - 1;
                };
                if self.nodes[index].operation == operation {
                    break index;
                }
                // Only a branch on a value itself can differ: this node has another value.
                location = LinkLocation::Node(index, 0);
            };
            location = LinkLocation::Node(node_index, values.get_branch(&operation));
        }
        *self.get_link_mut(location) = Link::to_transition(id);
    }

    fn get_link_mut(&mut self, location: LinkLocation) -> &mut Link {
        match location {
            LinkLocation::Root(index) => &mut self.states[index].root,
            LinkLocation::Node(index, branch) => &mut self.nodes[index].next[branch],
        }
    }
}
