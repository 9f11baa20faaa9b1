//! An experiment file, and the checks that turn it into a plan.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use refugium_runner::bank::LazyBank;
use refugium_runner::files::read_toml;
use refugium_scenario::continuation::RESEED_KEY;
use refugium_scenario::document::Document;
use refugium_scenario::format::format_thousands;
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use serde::Deserialize;
use toml::{Table, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::artifact::Artifact;
use crate::assignment::{Assignment, flatten_table, to_canonical_string};
use crate::columns::Columns;
use crate::origin::{Origin, ResolvedOrigin, list_archived_names};
use crate::plan::{Combination, Plan, Setup};
use crate::range::{expand_range, is_range};
use crate::start_snapshot::{StartSnapshot, branch_run};

const MAX_COMBINATIONS: u64 = 100_000;
const MAX_RUNS: u64 = 10_000_000;
const MAX_SAMPLES: u64 = 100_000;
const TICKS_AND_DURATION: &str = "`ticks` and `duration` both say where a run ends; give one of them";
pub(crate) const SCENARIO_KEY: &str = "scenario";

/// A scenario, the settings to vary, and how many times to run each combination of them.
pub struct Experiment {
    document: Document,
    raw: RawExperiment,
    /// By the name that the file gives them.
    origins: HashMap<String, Origin>,
    pub(crate) fixed: Vec<Assignment>,
    /// For each axis of the grid, its values. A value has an assignment for each key of the axis.
    pub(crate) axes: Vec<Vec<Vec<Assignment>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawExperiment {
    scenario: Option<String>,
    seed: Option<u64>,
    replicates: Option<u64>,
    ticks: Option<Limit>,
    duration: Option<Limit>,
    sample_every: Option<Limit>,
    #[serde(default)]
    keep: BTreeSet<Artifact>,
    #[serde(default)]
    set: Table,
    #[serde(default)]
    vary: Table,
}

impl Experiment {
    /// `bank` is opened only for a `species` that is not built in.
    pub fn read(path: &Path, bank: &LazyBank) -> Result<Experiment> {
        let document = Document::parse(&path.display().to_string(), &read_toml(path)?)?;
        if document.table().contains_key("world") {
            let error = Error::input("this is a scenario, not an experiment").key("world");
            return Err(document.attach_key_span(error.help("name it in another file: scenario = \"FILE\"")));
        }
        let raw: RawExperiment = document.deserialize_table(document.table().clone()).map_err(|error| {
            match error.key.as_deref() {
                Some(
                    "width" | "height" | "stall_after" | "rules" | "start" | "animals" | "cells" | "events",
                ) => error.help(
                    "a scenario's settings go under [set] or [vary], as in \"rules.mortality\" = 0.001",
                ),
                _ => error,
            }
        })?;
        let fixed = flatten_table(&raw.set, &["set".into()]);
        let mut experiment = Experiment { document, raw, origins: HashMap::new(), fixed, axes: Vec::new() };
        let directory = path.parent().unwrap_or(path);
        for list in flatten_table(&experiment.raw.vary, &["vary".into()]) {
            experiment.axes.push(experiment.parse_axis(&list, directory)?);
        }
        experiment.check_keys()?;
        experiment.check_size()?;
        experiment.origins = experiment.read_origins(directory, bank)?;
        Ok(experiment)
    }

    /// Builds the world of every combination once, so that no run starts unless all can.
    pub fn build_plan(&self) -> Result<Plan> {
        let build = |index| {
            let varied = self.get_varied(index);
            self.build_combination(&varied).map_err(|error| self.attribute_error(error, &varied))
        };
        // Collected first, so that the error is that of the first combination whatever the threads do.
        let results: Vec<_> = (0..self.count_combinations() as usize).into_par_iter().map(build).collect();
        let combinations = results.into_iter().collect::<Result<Vec<_>>>()?;
        self.check_duplicates(&combinations)?;
        let varied_keys = self.get_varied(0).iter().map(|it| it.typed_key.clone()).collect();
        let has_species =
            combinations.iter().any(|it| it.setup.columns.iter().any(|name| &**name == "species"));
        if self.raw.keep.contains(&Artifact::Leader) && !has_species {
            let error = Error::input("cells have no genomes, so there is no leader to keep").key("keep");
            return Err(self.document.attach_key_span(error));
        }
        let artifacts = self.raw.keep.iter().copied().collect();
        Ok(Plan::new(varied_keys, self.raw.replicates.unwrap_or(1), combinations, artifacts))
    }

    /// The scenario, genome and food files that have been read so far.
    pub fn list_input_paths(&self) -> Vec<PathBuf> {
        self.origins.values().flat_map(Origin::list_input_paths).collect()
    }

    /// For each axis, the index of its value in a combination. The last axis changes fastest.
    pub(crate) fn get_value_indices(&self, mut combination_index: usize) -> Vec<usize> {
        let mut indices = vec![0; self.axes.len()];
        for (index, axis) in indices.iter_mut().zip(&self.axes).rev() {
            *index = combination_index % axis.len();
            combination_index /= axis.len();
        }
        indices
    }

    pub(crate) fn get_varied(&self, combination_index: usize) -> Vec<&Assignment> {
        let value_indices = self.get_value_indices(combination_index);
        self.axes.iter().zip(value_indices).flat_map(|(axis, index)| &axis[index]).collect()
    }

    /// Applies `assignments`, which must include the fixed ones, to the scenario that they or the file name.
    pub(crate) fn resolve_scenario(&self, mut assignments: Vec<&Assignment>) -> Result<ResolvedOrigin> {
        let mut name = self.raw.scenario.as_deref();
        if let Some(index) = assignments.iter().position(|it| it.key == SCENARIO_KEY) {
            name = assignments.remove(index).value.as_str();
        }
        let origin = &self.origins[name.unwrap_or_default()];
        let end_of_duration = self.raw.duration.map(|it| Limit::new(origin.get_start_tick() + it.get()));
        // A list is set before any of its items, whatever the order in the file.
        assignments.sort_by_key(|assignment| &assignment.key);
        origin.resolve(end_of_duration.or(self.raw.ticks), &assignments)
    }

    pub(crate) fn has_top_level_key(&self, key: &str) -> bool {
        self.document.table().contains_key(key)
    }

    pub(crate) fn attach_span(&self, error: Error, path: &[String]) -> Error {
        self.document.attach_span(error, path.iter().map(String::as_str))
    }

    fn count_combinations(&self) -> u64 {
        self.axes.iter().fold(1, |count, axis| count.saturating_mul(axis.len() as u64))
    }

    fn build_combination(&self, varied: &[&Assignment]) -> Result<Combination> {
        let ResolvedOrigin { scenario, start, config } =
            self.resolve_scenario(self.fixed.iter().chain(varied.iter().copied()).collect())?;
        let setup = self.build_setup(scenario, start).map_err(|error| match &config {
            Some(config) => config.attach_span(error),
            None => error,
        })?;
        let values: Vec<_> = varied.iter().map(|it| to_canonical_string(&it.value)).collect();
        let mut lines: Vec<_> =
            varied.iter().zip(&values).map(|(it, value)| format!("{}={value}", it.typed_key)).collect();
        lines.sort();
        let seed_base = xxh3_64_with_seed(lines.join("\n").as_bytes(), self.raw.seed.unwrap_or(1));
        Ok(Combination { values, setup, seed_base })
    }

    fn build_setup(&self, scenario: Scenario, start: Option<StartSnapshot>) -> Result<Setup> {
        let Some(last_tick) = scenario.ticks.finite() else {
            let error = Error::input("the runs of an experiment must end");
            return Err(error.help("set `ticks` to a number").key("ticks"));
        };
        let ticks = last_tick - start.as_ref().map_or(0, |start| start.tick);
        let sample_every = self.raw.sample_every.map_or_else(|| choose_sample_interval(ticks), Limit::get);
        if ticks / sample_every > MAX_SAMPLES {
            let error = Error::input(format!("a run has at most {} samples", format_thousands(MAX_SAMPLES)));
            return Err(error
                .help(format!("raise it to {}", ticks.div_ceil(MAX_SAMPLES)))
                .key("sample_every"));
        }
        let run = match &start {
            Some(start) => {
                let mut run = start.restore_run(Path::new(""))?;
                branch_run(&mut run, &scenario, 0)?;
                run
            }
            None => Run::new(scenario.with_seed(0)?)?,
        };
        let columns = Columns::new(&scenario).list_names((&run).into());
        Ok(Setup::new(scenario, start, sample_every, columns))
    }

    /// A key such as `"width, height"` takes its values in step. Archives are relative to `directory`.
    fn parse_axis(&self, list: &Assignment, directory: &Path) -> Result<Vec<Vec<Assignment>>> {
        let keys: Vec<_> = list.typed_key.split(',').map(str::trim).collect();
        let items = match &list.value {
            Value::Array(items) if !items.is_empty() => items,
            value if is_range(value) || (list.key == SCENARIO_KEY && value.is_str()) => {
                std::slice::from_ref(value)
            }
            _ => {
                let error = Error::input(format!("`{}` needs a list of values, or a range", list.typed_key));
                let help = "write [1, 2, 3] or { from = 1, to = 3 }; a setting that never changes belongs under [set]";
                return Err(self.attach_span(error.help(help), &list.source_path));
            }
        };
        let mut axis = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let item_path = [&list.source_path[..], &[index.to_string()]].concat();
            let rows = expand_item(item, list, keys.len(), directory);
            for values in rows.map_err(|error| self.attach_span(error, &item_path))? {
                let pairs = keys.iter().zip(values);
                axis.push(pairs.map(|(key, value)| Assignment::new(key, value, item_path.clone())).collect());
            }
            // The size check refuses it.
            if axis.len() as u64 > MAX_COMBINATIONS {
                break;
            }
        }
        Ok(axis)
    }

    fn check_keys(&self) -> Result<()> {
        let assignments: Vec<_> = self.fixed.iter().chain(self.get_varied(0)).collect();
        for (index, assignment) in assignments.iter().enumerate() {
            let key = assignment.key.as_str();
            let is_fixed = !assignment.is_varied();
            let error = if key == "seed" || key == RESEED_KEY {
                Error::input(format!(
                    "`{}` cannot act: every run gets a seed of its own",
                    assignment.typed_key
                ))
                .help("set `replicates`, and the experiment's `seed`, at the top of the file")
            } else if ["replicates", "sample_every", "duration", "keep"].contains(&key)
                || (key == SCENARIO_KEY && is_fixed)
            {
                Error::input(format!("`{key}` belongs at the top of the file, above [set] and [vary]"))
            } else if assignments[..index].iter().any(|earlier| earlier.key == key)
                || (key == "ticks" && is_fixed && self.raw.ticks.is_some())
            {
                Error::input(format!("`{key}` is given twice"))
            } else if key == "ticks" && self.raw.duration.is_some() {
                Error::input(TICKS_AND_DURATION)
            } else if is_fixed && is_range(&assignment.value) {
                Error::input(format!("`{key}` has a range, which belongs under [vary]"))
            } else {
                continue;
            };
            return Err(self.attach_span(error, &assignment.source_path));
        }
        Ok(())
    }

    fn check_size(&self) -> Result<()> {
        let limit_error = |what, limit| {
            Error::input(format!("an experiment has at most {} {what}", format_thousands(limit)))
        };
        let replicate_count = self.raw.replicates.unwrap_or(1);
        let error = if replicate_count == 0 {
            Error::input("there must be at least 1 replicate").key("replicates")
        } else if self.raw.duration.is_some() && self.raw.ticks.is_some() {
            Error::input(TICKS_AND_DURATION).key("duration")
        } else if self.raw.sample_every == Some(Limit::new(0)) {
            Error::input("sample_every must be at least 1").key("sample_every")
        } else if self.count_combinations() > MAX_COMBINATIONS {
            limit_error("combinations of settings", MAX_COMBINATIONS).key("vary")
        } else if self.count_combinations().saturating_mul(replicate_count) > MAX_RUNS {
            limit_error("runs", MAX_RUNS).key("replicates")
        } else {
            return Ok(());
        };
        Err(self.document.attach_key_span(error))
    }

    /// Two combinations with one setup would present chance as the effect of a setting.
    fn check_duplicates(&self, combinations: &[Combination]) -> Result<()> {
        let mut indices_by_id = HashMap::new();
        for (index, combination) in combinations.iter().enumerate() {
            let Some(earlier_index) = indices_by_id.insert(combination.setup.id, index) else { continue };
            for (first, second) in self.get_varied(earlier_index).into_iter().zip(self.get_varied(index)) {
                if first.source_path != second.source_path || first.value != second.value {
                    let message = format!("{} and {} give the same scenario", first.value, second.value);
                    let help =
                        format!("list each value once, and check that this scenario uses `{}`", first.key);
                    return Err(self.attach_span(Error::input(message).help(help), &second.source_path));
                }
            }
        }
        Ok(())
    }

    fn read_origins(&self, directory: &Path, bank: &LazyBank) -> Result<HashMap<String, Origin>> {
        let varied = self.axes.iter().flatten().flatten().filter(|it| it.key == SCENARIO_KEY);
        let mut names: Vec<_> = varied.map(|it| (it.value.as_str(), it.source_path.clone())).collect();
        if names.is_empty() {
            names.push((self.raw.scenario.as_deref(), vec![SCENARIO_KEY.into()]));
        }
        let mut origins = HashMap::new();
        for (name, path) in names {
            let Some(name) = name else {
                let error = Error::input(format!("{} must name a scenario", self.document.name()));
                let help = "write scenario = \"animals\", or the name of another preset or of a file";
                return Err(self.attach_span(error.help(help), &path));
            };
            match Origin::read(name, directory, bank) {
                Ok(origin) => origins.insert(name.into(), origin),
                Err(error) if error.source_span.is_some() => return Err(error),
                Err(error) => return Err(self.attach_span(error, &path)),
            };
        }
        Ok(origins)
    }

    /// Points `error` at the experiment if that gave the setting at fault, and names the combination.
    fn attribute_error(&self, mut error: Error, varied: &[&Assignment]) -> Error {
        let key = error.key.as_deref().unwrap_or_default().to_owned();
        let key_prefix = format!("{key}.");
        let is_related = |assignment: &&Assignment| {
            let own_prefix = format!("{}.", assignment.key);
            key_prefix.starts_with(&own_prefix) || own_prefix.starts_with(&key_prefix)
        };
        let source_assignment = varied.iter().copied().chain(&self.fixed).find(is_related);
        if varied.len() > usize::from(source_assignment.is_some_and(Assignment::is_varied)) {
            let settings: Vec<_> =
                varied.iter().map(|it| format!("{} = {}", it.typed_key, it.value)).collect();
            error.message += &format!(" (with {})", settings.join(", "));
        }
        if error.source_span.as_ref().is_some_and(|place| !place.is_override) {
            return error;
        }
        if let Some(assignment) = source_assignment {
            return self.attach_span(error, &assignment.source_path);
        }
        if self.has_top_level_key(&key) {
            return self.attach_span(error, &[key]);
        }
        error
    }
}

/// Gives 100 samples, or as few as 10 in a run so short that sampling would dominate its cost.
fn choose_sample_interval(ticks: u64) -> u64 {
    (ticks / 100).max((ticks / 10).clamp(1, 100))
}

/// The values that one item of `list` stands for. Each row has a value for each of `key_count` keys.
fn expand_item(
    item: &Value,
    list: &Assignment,
    key_count: usize,
    directory: &Path,
) -> Result<Vec<Vec<Value>>> {
    if is_range(item) {
        return Ok(expand_range(item)?.into_iter().map(|value| vec![value; key_count]).collect());
    }
    if let Some(name) = item.as_str().filter(|_| list.key == SCENARIO_KEY) {
        let archived_names = list_archived_names(name, directory);
        if !archived_names.is_empty() {
            return Ok(archived_names.into_iter().map(|name| vec![name.into()]).collect());
        }
    }
    match item {
        _ if key_count == 1 => Ok(vec![vec![item.clone()]]),
        Value::Array(values) if values.len() == key_count => Ok(vec![values.clone()]),
        _ => Err(Error::input(format!("`{}` takes lists of {key_count} values", list.typed_key))),
    }
}
