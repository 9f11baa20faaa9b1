use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use refugium_scenario::{Error, Result};
use refugium_simulation::driver::Driver;
use refugium_simulation::events::RunEvents;
use refugium_simulation::run::Run;
use refugium_simulation::sample::Sample;
use refugium_simulation::season::{SeasonPolicy, StopReason};
use refugium_simulation::sink::{RunSink, RunView};

use crate::support::*;

#[derive(Default)]
struct RecordingSink {
    interval: u64,
    samples: Vec<Sample>,
    species_events: Vec<refugium_animals::Event>,
}

impl RunSink for RecordingSink {
    fn next_sample_tick(&self) -> u64 {
        self.samples.len() as u64 * self.interval
    }

    fn on_events(&mut self, _: RunView, events: &RunEvents) -> Result<()> {
        self.species_events.extend(events.species.iter().cloned());
        Ok(())
    }

    fn on_sample(&mut self, run: RunView) -> Result<()> {
        self.samples.push(run.sample());
        Ok(())
    }
}

struct FailingSink;

impl RunSink for FailingSink {
    fn on_events(&mut self, _: RunView, _: &RunEvents) -> Result<()> {
        Err(Error::input("the sink failed"))
    }
}

/// The clock is irregular, so that batches end at arbitrary ticks.
pub fn drive_to_end(run: &mut Run, policy: SeasonPolicy, sinks: &mut [&mut dyn RunSink]) -> StopReason {
    let call_count = Cell::new(0u64);
    let clock = || {
        Duration::from_millis(call_count.replace(call_count.get() + 1).pow(2) % 97 + call_count.get() * 20)
    };
    let mut driver = Driver::new(policy);
    loop {
        if let Some(stop) = driver.advance(run, u64::MAX, sinks, &clock).unwrap() {
            return stop;
        }
    }
}

#[test]
fn each_sink_gets_the_samples_of_a_run_that_stops_at_its_ticks() {
    for world in [ANIMALS, MEADOW, CELLS] {
        let text = format!("ticks = 6000\n{world}[[events]]\ntick = 1400\nkill = 0.3");
        let mut sinks = [700, 1000].map(|interval| RecordingSink { interval, ..RecordingSink::default() });
        let [first, second] = &mut sinks;
        let mut run = start_run(&text);
        assert_eq!(drive_to_end(&mut run, SeasonPolicy::SINGLE_RUN, &mut [first, second]), StopReason::Ticks);

        for sink in sinks {
            let mut reference = start_run(&text);
            let mut expected_samples = Vec::new();
            let mut expected_events = Vec::new();
            for tick in (0..=6000).step_by(sink.interval as usize) {
                expected_events.extend(reference.advance_to(tick).species);
                expected_samples.push(reference.sample());
            }
            expected_events.extend(reference.advance_to(6000).species);
            assert_eq!(sink.samples, expected_samples);
            assert_eq!(sink.species_events, expected_events);
            assert_eq!(run.world().checksum(), reference.world().checksum());
        }
    }
}

#[test]
fn a_failing_sink_neither_starves_the_others_nor_leaves_a_batch_unfinished() {
    let mut run = start_run(ANIMALS);
    let mut recording = RecordingSink { interval: 10, ..RecordingSink::default() };
    let mut driver = Driver::new(SeasonPolicy::SINGLE_RUN);
    let result = driver.advance(&mut run, 100, &mut [&mut FailingSink, &mut recording], &|| Duration::ZERO);
    assert_eq!(result.unwrap_err().message, "the sink failed");
    assert_eq!(recording.samples.len(), 11);
    assert_eq!(run.world().checksum(), run_to_tick(ANIMALS, 100).world().checksum());
}

#[test]
fn the_batch_after_an_event_is_short_however_fast_the_world_was() {
    let mut run = start_run(
        "world = 'animals'\nticks = 'forever'\nanimals = []
        events = [{ tick = 900000, add = { file = 'ram.gene', count = 500 } }]",
    );
    let mut driver = Driver::new(SeasonPolicy::SINGLE_RUN);
    let mut end_ticks = Vec::new();
    while run.tick() <= 900_000 {
        driver.advance(&mut run, u64::MAX, &mut [], &|| Duration::ZERO).unwrap();
        end_ticks.push(run.tick());
    }
    assert!(end_ticks.len() < 12 && end_ticks.ends_with(&[900_000, 900_256]), "{end_ticks:?}");
}

#[test]
fn an_interrupt_ends_a_batch_early_and_changes_no_result() {
    let text =
        "world = 'animals'\nwidth = 1024\nheight = 512\nseed = 1\nanimals = [{ code = 'sleep 999999' }]";
    let interrupt = AtomicBool::new(false);
    let mut driver = Driver::new_interruptible(SeasonPolicy::UNTIL_EXTINCTION, &interrupt);
    let mut run = start_run(text);
    while run.tick() < 10_000 {
        driver.advance(&mut run, u64::MAX, &mut [], &|| Duration::ZERO).unwrap();
    }
    let start_tick = run.tick();
    interrupt.store(true, Ordering::Relaxed);
    driver.advance(&mut run, u64::MAX, &mut [], &|| Duration::ZERO).unwrap();
    // The scheduler runs this many ticks ahead in a world of this size.
    assert!(run.tick() - start_tick <= 512, "{start_tick} to {}", run.tick());
    assert_eq!(run.world().checksum(), run_to_tick(text, run.tick()).world().checksum());
}
