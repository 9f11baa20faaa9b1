//! Which words each logic task needs.

use rayon::prelude::*;
use refugium_animals::TaskSet;
use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::knockout::knock_out_words;
use crate::contest::CancellationToken;
use crate::habitat::Habitat;
use crate::subject::GenomeUnderTest;
use crate::tasks::{find_performed_tasks, list_task_names};

/// A task that the genome performs, and the words whose knock-outs do not perform it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct TaskRequirement {
    pub name: String,
    pub addresses: Vec<usize>,
    /// The source lines of those words, without repeats.
    pub lines: Vec<usize>,
}

pub(super) struct TaskKnockouts {
    performed: TaskSet,
    /// The tasks that the knock-out of each word loses, by address.
    lost: Vec<TaskSet>,
}

impl TaskKnockouts {
    pub fn measure(
        subject: &GenomeUnderTest,
        habitat: &Habitat,
        cancellation: &CancellationToken,
    ) -> Result<TaskKnockouts> {
        let performed = find_performed_tasks(subject.genome(), habitat)?;
        let find_lost_tasks = |address| {
            if performed.is_empty() {
                return Ok(TaskSet::default());
            }
            cancellation.check_cancelled()?;
            let mutant = knock_out_words(subject.genome(), &[address]);
            let retained = find_performed_tasks(&mutant, habitat)?;
            Ok(performed.iter().filter(|&task| !retained.contains(task)).collect())
        };
        let lost = (0..subject.words().len()).into_par_iter().map(find_lost_tasks).collect::<Result<_>>()?;
        Ok(TaskKnockouts { performed, lost })
    }

    pub fn list_lost_tasks(&self, address: usize) -> Vec<String> {
        list_task_names(self.lost[address])
    }

    pub fn list_requirements(&self, subject: &GenomeUnderTest) -> Vec<TaskRequirement> {
        let mut requirements = Vec::new();
        for task in self.performed.iter() {
            let addresses: Vec<_> =
                (0..self.lost.len()).filter(|&address| self.lost[address].contains(task)).collect();
            let mut lines: Vec<_> = addresses.iter().map(|&address| subject.line(address)).collect();
            lines.dedup();
            requirements.push(TaskRequirement { name: task.name().into(), addresses, lines });
        }
        requirements
    }
}
