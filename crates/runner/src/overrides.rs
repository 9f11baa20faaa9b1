//! `--seed`, `--ticks` and `--set`, for a scenario or for a snapshot.

use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::document::parse_assignment;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::limit::Limit;
use refugium_scenario::resources::ResourceLoader;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;

use crate::output_directory::lock::check_last_tick;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    pub seed: Option<u64>,
    pub ticks: Option<Limit>,
    /// Each is `KEY=VALUE`. `--reseed N` is `reseed=N`.
    pub set: Vec<String>,
}

impl Overrides {
    pub(crate) fn apply_to_config(&self, config: &mut ScenarioConfig) -> Result<()> {
        for assignment in &self.set {
            config.assign(assignment)?;
        }
        if let Some(seed) = self.seed {
            config.set_seed(seed)?;
        }
        if let Some(ticks) = self.ticks {
            config.set_ticks(ticks)?;
        }
        Ok(())
    }

    /// Only the last tick, the random streams, the rules and the future events can change.
    pub fn apply_to_run(
        &self,
        run: &mut Run,
        resources: &dyn ResourceLoader,
        warn: &mut dyn FnMut(&str),
    ) -> Result<()> {
        if let Some(seed) = self.seed.filter(|&seed| seed != run.scenario().seed) {
            return Err(Error::input(format!("a snapshot keeps its seed, which is {}", run.scenario().seed))
                .help(format!("for new random streams from its tick on, use --reseed {seed}")));
        }
        if let Some(ticks) = self.ticks {
            check_last_tick(run.tick(), ticks)?;
            run.set_ticks(ticks);
        }
        let assignments = self.set.iter().map(|it| parse_assignment(it)).collect::<Result<Vec<_>>>()?;
        let events = run.scenario().resolve_continuation(run.tick(), &assignments, resources)?;
        if assignments.iter().any(|(key, _)| key.eq_ignore_ascii_case("events"))
            && let Some(first) = run.future_events().first()
            && !run.future_events().iter().all(|event| events.contains(event))
        {
            warn(&format!(
                "`events` replaces the snapshot's {}, from tick {} ({first}) on",
                format_count(run.future_events().len() as u64, "future event"),
                format_thousands(first.tick)
            ));
        }
        run.replace_future_events(events)
    }
}
