//! Copies the transitions that threads are in from one cache to another. All else is recorded again on demand.

use super::cache::TransitionCache;
use super::memories::MemoryId;
use super::state::CachedState;
use super::transition::{Exit, Link, Transition, TransitionDetail, TransitionId};

pub(crate) struct Importer<'a> {
    source: &'a TransitionCache,
    /// By the id in `source`; the default until it is copied.
    transitions: Vec<TransitionId>,
    /// The same for memories, plus 1.
    memories: Vec<u32>,
}

impl<'a> Importer<'a> {
    pub fn new(source: &'a TransitionCache) -> Importer<'a> {
        let transitions = vec![TransitionId::default(); source.transitions.len()];
        Importer { source, transitions, memories: vec![0; source.memories.count_memories()] }
    }

    /// Returns the id in `target`, which must be the same cache in every call.
    #[inline]
    pub fn import_transition(&mut self, id: TransitionId, target: &mut TransitionCache) -> TransitionId {
        if self.transitions[id.0 as usize].is_none() {
            self.transitions[id.0 as usize] = self.copy_transition(id, target);
        }
        self.transitions[id.0 as usize]
    }

    fn copy_transition(&mut self, id: TransitionId, target: &mut TransitionCache) -> TransitionId {
        let source = self.source;
        let (original, original_detail) = (&source[id], source.get_detail(id));
        let start = self.import_state(source.get_start_state(id), target);
        let detail = TransitionDetail {
            start_index: target.intern_state(&start) as u32,
            end: self.import_state(&original_detail.end, target),
            first_write: append(&mut target.writes, source.get_writes(id)),
            first_task: append(&mut target.tasks, source.get_task_records(id)),
            ..*original_detail
        };
        let [first_turn, last_turn] = original.turn_range;
        let turn_table =
            &source.turn_tables[original.turn_table as usize..][..=(last_turn - first_turn).into()];
        let transition = Transition {
            next: Default::default(),
            argument: if original.exit == Exit::Alloc { original.argument } else { 0 },
            cycle_index: 0,
            turn_table: if original.turn_table == 0 {
                0
            } else {
                append(&mut target.turn_tables, turn_table)
            },
            first_move: append(&mut target.moves, source.get_moves(original)),
            ..*original
        };
        let copy = target.push_transition(transition, detail, source.get_tasks_before(id, u16::MAX));
        // `Exit::Interpret` may be at a task that `target` knows.
        let is_root = source.states[original_detail.start_index as usize].root == Link::to_transition(id);
        let root = &mut target.states[detail.start_index as usize].root;
        if is_root && original.exit != Exit::Interpret && *root == Link::default() {
            *root = Link::to_transition(copy);
        }
        copy
    }

    fn import_state(&mut self, state: &CachedState, target: &mut TransitionCache) -> CachedState {
        CachedState { memory: self.import_memory(state.memory, target), ..*state }
    }

    fn import_memory(&mut self, id: MemoryId, target: &mut TransitionCache) -> MemoryId {
        if self.memories[id.0 as usize] == 0 {
            let (info, words) = (self.source.memories.get_info(id), self.source.memories.get_words(id));
            let copy = if info.genome == id {
                target.memories.intern_genome(words, info.tag)
            } else {
                let genome = self.import_memory(info.genome, target);
                target.memories.intern_memory(words, genome)
            };
            self.memories[id.0 as usize] = copy.0 + 1;
        }
        MemoryId(self.memories[id.0 as usize] - 1)
    }
}

/// Returns the index of the first of `items`.
fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> u32 {
    list.extend_from_slice(items);
    (list.len() - items.len()) as u32
}
