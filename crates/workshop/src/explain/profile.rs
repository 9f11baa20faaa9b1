//! What each line does in real lives: alone, and in a crowd.

use refugium_animals::Animal;
use refugium_scenario::Result;

use crate::contest::ContestOptions;
use crate::habitat::{Habitat, remove_randomness};
use crate::sandbox::{Sandbox, SandboxOptions};
use crate::step::{Effect, Origin, Step};
use crate::subject::GenomeUnderTest;
use crate::tracer::{InstructionTracer, Observer};

const MAX_CHILDREN_ALONE: u64 = 12;
const MAX_STEPS: u64 = 600_000;

#[derive(Clone, Default)]
pub(super) struct InstructionCounts {
    pub runs: u64,
    pub cputime: u64,
    /// A conditional jump was taken, an `alloc` or a `divide` worked, or a `move` was an attack.
    pub hits: u64,
    pub missed_label: u64,
    pub deaths: u64,
    /// Where its search for a label, or the thread that it started, first led.
    pub target: Option<Origin>,
    /// The addresses at which the threads that ran it began.
    pub threads: Vec<usize>,
}

pub(super) struct Profile {
    /// By address, and one more for all the words that are no line of the genome.
    pub counts: Vec<InstructionCounts>,
    pub ticks: u64,
    pub births: u64,
    steps: u64,
    max_births: u64,
    /// By animal, where each of its later threads began.
    starts: foldhash::HashMap<u64, Vec<Origin>>,
}

impl Profile {
    pub fn measure_alone(subject: &GenomeUnderTest, habitat: &Habitat) -> Result<Profile> {
        let mut profile = Profile::new(subject, MAX_CHILDREN_ALONE);
        let mut sandbox = Sandbox::new(subject.genome(), habitat, &SandboxOptions::default())?;
        sandbox.run(habitat.max_ticks(subject.genome()), &mut profile);
        Ok(Profile { ticks: sandbox.world.tick(), ..profile })
    }

    /// Among its own kind and a built-in founder's, so that its dealings with kin and strangers both show.
    pub fn measure_in_crowd(
        subject: &GenomeUnderTest,
        habitat: &Habitat,
        options: &ContestOptions,
    ) -> Result<Profile> {
        let fits = |words: usize| words <= habitat.rules().max_memory as usize;
        let stranger = (habitat.kind.founders().iter().map(|founder| &founder.genome))
            .find(|&genome| genome != subject.genome() && fits(genome.words().len()));
        let entrants: Vec<_> = [subject.genome()].into_iter().chain(stranger).collect();
        let options = ContestOptions { setup: remove_randomness(options.setup.clone()), ..options.clone() };
        let mut world = options.create_world(&entrants, 1)?;
        let mut tracer = InstructionTracer::default();
        tracer.follows_children = true;
        for animal in world.animals().filter(|animal| animal.memory() == subject.words()) {
            tracer.origins.insert(animal.id(), (0..subject.words().len()).map(Some).collect());
        }
        let mut profile = Profile::new(subject, u64::MAX);
        while world.tick() < options.ticks && world.population() > 0 && !profile.is_done() {
            tracer.run_tick(&mut world, &mut profile);
        }
        Ok(Profile { ticks: world.tick(), ..profile })
    }

    fn new(subject: &GenomeUnderTest, max_births: u64) -> Profile {
        let counts = vec![InstructionCounts::default(); subject.words().len() + 1];
        Profile { counts, ticks: 0, births: 0, steps: 0, max_births, starts: Default::default() }
    }
}

impl Observer for Profile {
    fn on_step(&mut self, step: Step, _: Option<(Animal, i64)>) {
        self.steps += 1;
        let elsewhere = self.counts.len() - 1;
        let count = &mut self.counts[step.origin.unwrap_or(elsewhere)];
        count.runs += (step.cost > 0) as u64;
        count.cputime += step.cost as u64;
        let start = step.thread.checked_sub(1).map_or(Some(0), |later| self.starts[&step.animal][later]);
        if let Some(start) = start.filter(|start| !count.threads.contains(start)) {
            count.threads.push(start);
        }
        match step.effect {
            Effect::Found(_, origin) => {
                count.hits += 1;
                count.target = count.target.or(Some(origin));
            }
            Effect::ThreadStarted(origin) => {
                count.target = count.target.or(Some(origin));
                self.starts.entry(step.animal).or_default().push(origin);
            }
            Effect::Born(_) => {
                count.hits += 1;
                self.births += 1;
            }
            Effect::Allocated(_) | Effect::Attacked { .. } => count.hits += 1,
            Effect::NoLabel => count.missed_label += 1,
            Effect::Died(_) => count.deaths += 1,
            _ => {}
        }
    }

    fn is_done(&self) -> bool {
        self.births >= self.max_births || self.steps >= MAX_STEPS
    }
}

impl InstructionCounts {
    pub fn merge(&self, other: &InstructionCounts) -> InstructionCounts {
        let mut threads = [self.threads.as_slice(), &other.threads].concat();
        threads.sort_unstable();
        threads.dedup();
        InstructionCounts {
            runs: self.runs + other.runs,
            cputime: self.cputime + other.cputime,
            hits: self.hits + other.hits,
            missed_label: self.missed_label + other.missed_label,
            deaths: self.deaths + other.deaths,
            target: self.target.or(other.target),
            threads,
        }
    }
}
