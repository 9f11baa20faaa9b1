//! Where a [`Driver`](crate::driver::Driver) pushes a run's samples and events.

use refugium_animals::Episode;
use refugium_scenario::Result;
use refugium_scenario::event::TimedEvent;
use refugium_scenario::resolved::Scenario;

use crate::events::RunEvents;
use crate::regions::{FamilySample, RegionSample, sample_families, sample_regions};
use crate::run::Run;
use crate::sample::Sample;
use crate::tasks::{TaskSample, sample_tasks};
use crate::world::World;

/// Nothing that a sink does changes the run's result.
pub trait RunSink {
    /// [`RunSink::on_sample`] is called as soon as the run has reached this tick, and must move it on.
    fn next_sample_tick(&self) -> u64 {
        u64::MAX
    }

    /// Called with the events since the last call: before each sample, and at the end of each batch.
    fn on_events(&mut self, _run: RunView, _events: &RunEvents) -> Result<()> {
        Ok(())
    }

    fn on_sample(&mut self, _run: RunView) -> Result<()> {
        Ok(())
    }

    /// Called after each sample. Returns new marks for the animals, in the order of
    /// [`RunView::iter_marked_animals`]. An animal has one mark, so only one sink of a run may set them.
    fn take_marks(&mut self) -> Option<Vec<u32>> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct MarkedAnimal<'a> {
    /// See [`RunSink::take_marks`]. It is 0 if neither it nor an ancestor was marked.
    pub mark: u32,
    pub generation: u64,
    pub episode: &'a Episode,
}

/// The parts of a run that a sink may read.
#[derive(Clone, Copy)]
pub struct RunView<'a>(&'a Run);

impl<'a> From<&'a Run> for RunView<'a> {
    fn from(run: &'a Run) -> RunView<'a> {
        RunView(run)
    }
}

impl<'a> RunView<'a> {
    pub fn scenario(self) -> &'a Scenario {
        self.0.scenario()
    }

    pub fn tick(self) -> u64 {
        self.0.tick()
    }

    pub fn population(self) -> u64 {
        self.0.world().population()
    }

    /// See [`Run::sample`].
    pub fn sample(self) -> Sample {
        self.0.sample()
    }

    /// `None` unless this is a logic world.
    pub fn sample_tasks(self) -> Option<Vec<TaskSample>> {
        sample_tasks(self.0.world())
    }

    /// This visits every square of every region.
    pub fn sample_regions(self) -> Vec<RegionSample> {
        sample_regions(self.0.world(), self.scenario())
    }

    pub fn sample_families(self) -> Vec<FamilySample> {
        sample_families(self.0.world())
    }

    pub fn past_events(self) -> &'a [TimedEvent] {
        self.0.past_events()
    }

    /// The episodes of the living species, oldest first.
    pub fn episodes(self) -> Vec<&'a Episode> {
        self.0.world().animals().map(|world| world.episodes()).unwrap_or_default()
    }

    /// Each of [`RunView::episodes`], with the nearest that is in the phylogeny: itself or an ancestor.
    pub fn episodes_with_traced(self) -> impl Iterator<Item = (&'a Episode, &'a Episode)> {
        self.0.world().animals().into_iter().flat_map(|world| world.episodes_with_traced())
    }

    /// See [`refugium_animals::World::list_retained_episodes`].
    pub fn list_retained_episodes(self) -> Vec<&'a Episode> {
        self.0.world().animals().map(|world| world.list_retained_episodes()).unwrap_or_default()
    }

    /// In row order.
    pub fn iter_marked_animals(self) -> impl Iterator<Item = MarkedAnimal<'a>> {
        self.0.world().animals().into_iter().flat_map(|world| {
            world.iter_marked_animals().map(|(animal, mark)| MarkedAnimal {
                mark,
                generation: animal.generation(),
                episode: world.episode_of(animal),
            })
        })
    }

    /// The parent's age in ticks, summed over the births. `None` in the cell world.
    pub fn get_parent_age_sum(self) -> Option<u128> {
        self.0.world().animals().map(|world| world.get_parent_age_sum())
    }
}

/// Pushes `events` to every sink, and a sample to those for which one is due. One sink's error does not
/// keep anything from the others; the first is returned.
pub(crate) fn push_to_sinks(sinks: &mut [&mut dyn RunSink], run: &mut Run, events: &RunEvents) -> Result<()> {
    let mut result = Ok(());
    for sink in sinks {
        let mut sink_result = sink.on_events(RunView(run), events);
        if sink_result.is_ok() && sink.next_sample_tick() <= run.tick() {
            sink_result = sink.on_sample(RunView(run));
            if let (Some(marks), World::Animals(world)) = (sink.take_marks(), run.world_mut()) {
                world.set_marks(&marks);
            }
        }
        result = result.and(sink_result);
    }
    result
}

pub(crate) fn find_next_sample_tick(sinks: &[&mut dyn RunSink]) -> u64 {
    sinks.iter().map(|sink| sink.next_sample_tick()).min().unwrap_or(u64::MAX)
}
