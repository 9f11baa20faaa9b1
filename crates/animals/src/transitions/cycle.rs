//! Finds the cycles of transitions that a thread repeats while its shared instructions fail.

use super::cache::TransitionCache;
use super::transition::{Cycle, CycleStep, Exit, Transition, TransitionId};
use super::values::ValueFile;

const MAX_CYCLE_LENGTH: usize = 16;
/// Keeps the ticks of a parked thread comparable in 32 bits.
const MAX_PERIOD: u32 = 1 << 26;

/// Values of `Transition::cycle_index`, which is otherwise an index plus 1.
const UNKNOWN: u32 = 0;
const NO_CYCLE: u32 = u32::MAX;

/// How a cycle uses the entries of the value file, as bit masks.
#[derive(Default)]
struct ValueUse {
    incremented: u64,
    assigned: u64,
    read: u64,
}

impl Transition {
    #[inline(always)]
    pub fn may_begin_cycle(&self) -> bool {
        self.cycle_index != NO_CYCLE
    }
}

impl TransitionCache {
    /// The cycle that [`TransitionCache::find_cycle`] has found for `id`.
    #[inline(always)]
    pub fn get_cycle(&self, id: TransitionId) -> Option<&Cycle> {
        self.cycles.get(self[id].cycle_index.wrapping_sub(1) as usize)
    }

    /// The first is the cycle's first transition, with sums of 0. The last is [`Cycle::total`].
    #[inline(always)]
    pub fn get_cycle_steps(&self, cycle: &Cycle) -> &[CycleStep] {
        &self.cycle_steps[cycle.first_step as usize..][..cycle.step_count.into()]
    }

    /// The cycle that begins at the exit of `id`, as far as the recorded transitions show one for the thread's values.
    #[inline(always)]
    pub fn find_cycle<'a>(
        &mut self,
        id: TransitionId,
        get_values: impl FnOnce() -> Option<&'a ValueFile>,
    ) -> Option<&Cycle> {
        if self[id].cycle_index == UNKNOWN {
            self.transitions[id.0 as usize].cycle_index = self.search_for_cycle(id, get_values());
        }
        self.get_cycle(id)
    }

    /// Whether a thread follows `cycle` for ever: one repetition changes nothing but counters.
    #[inline(always)]
    pub fn is_fixed_point<'a>(
        &self,
        cycle: &Cycle,
        get_values: impl FnOnce() -> Option<&'a ValueFile>,
    ) -> bool {
        !cycle.needs_fixed_point || get_values().is_some_and(|values| self.check_fixed_point(cycle, values))
    }

    /// Takes `values`, for which [`TransitionCache::is_fixed_point`] holds, through `cycle_count` whole cycles and
    /// `step_count` more transitions.
    pub fn advance_cycle_values(
        &self,
        cycle: &Cycle,
        cycle_count: u32,
        step_count: usize,
        values: &mut ValueFile,
    ) {
        let steps = self.get_cycle_steps(cycle);
        if cycle.counter_mask != 0 {
            for step in steps[1..].iter().flat_map(|step| self.get_moves(&self[step.transition])) {
                // No offset is negative, so one saturation equals many.
                let increase = i64::from(cycle_count) * i64::from(step.offset);
                let sum = i64::from(values[step.target])
                    + increase * (cycle.counter_mask >> step.target & 1) as i64;
                values[step.target] = sum.min(i32::MAX.into()) as i32;
            }
        }
        for step in &steps[..step_count] {
            self.follow_failure(step.transition, values);
        }
    }

    /// The recorded transition after a failed exit of `id`, with `values` updated for it.
    #[inline(always)]
    fn follow_failure(&self, id: TransitionId, values: &mut ValueFile) -> Option<TransitionId> {
        self.execute_moves(&self[id], values);
        self.walk_decision_tree(self[id].next[0], values)
    }

    #[inline(never)]
    fn check_fixed_point(&self, cycle: &Cycle, values: &ValueFile) -> bool {
        let mut next_values = values.clone();
        self.get_cycle_steps(cycle).array_windows().all(|[step, next]| {
            self.follow_failure(step.transition, &mut next_values) == Some(next.transition)
        }) && values.is_equal_except(&mut next_values, cycle.counter_mask)
    }

    #[inline(never)]
    fn search_for_cycle(&mut self, first: TransitionId, values: Option<&ValueFile>) -> u32 {
        let mut steps = [CycleStep { transition: first, ..CycleStep::default() }; MAX_CYCLE_LENGTH + 1];
        let mut values = values.cloned().unwrap_or_default();
        for index in 1..steps.len() {
            let step = steps[index - 1];
            let transition = &self[step.transition];
            let can_repeat = matches!(transition.exit, Exit::Divide | Exit::Alloc | Exit::Continue)
                && transition.speed == 1
                && transition.write_count == 0
                && !transition.has_tasks;
            if !can_repeat || step.tick_count > MAX_PERIOD {
                return NO_CYCLE;
            }
            let Some(id) = self.follow_failure(step.transition, &mut values) else { return UNKNOWN };
            let next = &self[id];
            steps[index] = CycleStep {
                transition: id,
                tick_count: step.tick_count + u32::from(transition.ends_turn) + next.delay,
                instruction_count: step.instruction_count + u32::from(next.instruction_count),
                turn_count: step.turn_count.wrapping_add(next.turn_count),
            };
            if id == first {
                return self.insert_cycle(&steps[..=index]);
            }
            if id == step.transition {
                break;
            }
        }
        NO_CYCLE
    }

    /// Returns its `Transition::cycle_index`.
    fn insert_cycle(&mut self, steps: &[CycleStep]) -> u32 {
        let total = steps[steps.len() - 1];
        let (mut direction_mask, mut min_word_count) = (0_u8, None);
        let mut value_use = ValueUse::default();
        for step in &steps[1..] {
            let transition = &self[step.transition];
            if transition.exit == Exit::Divide {
                direction_mask |= 1 << (step.turn_count % 4);
            } else if transition.exit == Exit::Alloc {
                min_word_count = Some(transition.argument.min(min_word_count.unwrap_or(u32::MAX)));
            }
            self.collect_value_use(transition, &mut value_use);
        }
        // Other repetitions begin with other facings.
        for _ in 0..3 {
            let rotated = direction_mask << (total.turn_count % 4);
            direction_mask |= (rotated | rotated >> 4) & 0xf;
        }
        let counter_mask = value_use.incremented & !value_use.assigned;
        if total.tick_count > MAX_PERIOD || counter_mask & value_use.read != 0 {
            return NO_CYCLE;
        }
        let needs_fixed_point = value_use.assigned != 0;
        self.cycles.push(Cycle {
            total,
            first_step: self.cycle_steps.len() as u32,
            step_count: steps.len() as u8,
            direction_mask,
            has_values: needs_fixed_point || counter_mask != 0,
            needs_fixed_point,
            min_word_count,
            counter_mask,
        });
        self.cycle_steps.extend_from_slice(steps);
        self.cycles.len() as u32
    }

    /// Adds the moves of `transition`, and the operations that may follow its failure.
    fn collect_value_use(&self, transition: &Transition, value_use: &mut ValueUse) {
        for step in self.get_moves(transition) {
            if step.source == step.target {
                value_use.incremented |= 1 << step.target;
            } else {
                value_use.assigned |= 1 << step.target;
                value_use.read |= 1 << step.source;
            }
        }
        let mut links: Vec<_> = transition.next[0].node_index().into_iter().collect();
        while let Some(index) = links.pop() {
            let node = &self.nodes[index];
            value_use.assigned |= 1 << node.operation.target;
            value_use.read |= 1 << node.operation.left.source() | 1 << node.operation.right.source();
            links.extend(node.next.iter().filter_map(|link| link.node_index()));
        }
    }
}
