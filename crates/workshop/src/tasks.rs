//! Which logic tasks a genome performs.

use refugium_animals::{Animal, TaskSet};
use refugium_genome::Genome;
use refugium_scenario::Result;

use crate::habitat::Habitat;
use crate::sandbox::{Sandbox, SandboxOptions};
use crate::step::{Effect, Step};
use crate::tracer::Observer;

const MAX_CHILDREN: u32 = 3;
const MAX_STEPS: u64 = 200_000;

#[derive(Default)]
struct TaskObserver {
    tasks: TaskSet,
    child_count: u32,
    step_count: u64,
}

/// The tasks that `genome` performs alone, up to its third child or the end of the wait for one. It is empty
/// outside logic worlds.
pub fn find_performed_tasks(genome: &Genome, habitat: &Habitat) -> Result<TaskSet> {
    let mut observer = TaskObserver::default();
    if habitat.has_logic() {
        Sandbox::new(genome, habitat, &SandboxOptions::default())?
            .run(habitat.max_ticks(genome), &mut observer);
    }
    Ok(observer.tasks)
}

impl Observer for TaskObserver {
    fn on_step(&mut self, step: Step, after: Option<(Animal, i64)>) {
        self.step_count += 1;
        self.child_count += u32::from(matches!(step.effect, Effect::Born(_)));
        if let Some((animal, _)) = after {
            self.tasks = animal.tasks();
        }
    }

    fn is_done(&self) -> bool {
        self.child_count >= MAX_CHILDREN || self.step_count >= MAX_STEPS
    }
}

pub(crate) fn list_task_names(tasks: TaskSet) -> Vec<String> {
    tasks.iter().map(|task| task.name().into()).collect()
}
