//! Finds the settings of an experiment that cannot act on its runs.
//!
//! Combinations get different seeds, so a report would present chance as the effect of such a setting.
//! Scenarios are compared by a fingerprint of only those parts that can act before the last tick.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;
use refugium_scenario::animal_group::AnimalGroup;
use refugium_scenario::event::{Action, TimedEvent};
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::rules::Rules;
use refugium_scenario::{Error, Result};
use toml::{Table, Value};

use crate::assignment::Assignment;
use crate::experiment::{Experiment, SCENARIO_KEY};
use crate::plan::Plan;

/// Refuses a setting that acts in no combination, and two values of a setting that always act alike.
/// Returns warnings about what has no effect in only some combinations.
pub fn check_effects(experiment: &Experiment, plan: &Plan, has_bank: bool) -> Result<Vec<String>> {
    let scenarios = plan.combinations.iter().map(|it| it.setup.get_scenario()).collect::<Result<Vec<_>>>()?;
    for assignment in experiment.fixed.iter().chain(experiment.get_varied(0)) {
        check_setting(experiment, assignment, &scenarios)?;
    }
    let fingerprint = |scenario: &&Scenario| {
        compute_fingerprint(&strip_labels(scenario), |rules| {
            rules.retain(|name, value| match name {
                "save_at" | "success_at" => has_bank,
                // Food first grows at this tick.
                "grow_every" => value.as_integer() <= Some(scenario.ticks.get() as i64),
                _ => true,
            });
        })
    };
    let mut fingerprints: Vec<u64> = scenarios.par_iter().map(fingerprint).collect();
    // The snapshots of one run share their scenario.
    for (fingerprint, combination) in fingerprints.iter_mut().zip(&plan.combinations) {
        *fingerprint ^= combination.setup.get_start_id().unwrap_or(0);
    }
    check_values(experiment, &fingerprints)?;
    let mut warnings = Vec::new();
    for assignment in experiment.get_varied(0).into_iter().filter(|it| experiment.has_top_level_key(&it.key))
    {
        warnings.push(format!(
            "`{}` at the top of the file has no effect, since it is also varied",
            assignment.key
        ));
    }
    warnings.extend(describe_late_events(&scenarios));
    warnings.extend(describe_duplicates(plan, &fingerprints));
    Ok(warnings)
}

/// What replacing or removing a setting shows about it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// The scenario stays the same, as it does if the setting repeats a default.
    Inconclusive,
    Ineffective,
    Effective,
}

fn check_setting(experiment: &Experiment, assignment: &Assignment, scenarios: &[&Scenario]) -> Result<()> {
    // An empty list only switches off what the scenario lists.
    if assignment.key == SCENARIO_KEY || (!assignment.is_varied() && assignment.value == Value::Array(vec![]))
    {
        return Ok(());
    }
    let probe = |index: usize| probe_setting(experiment, index, &assignment.key, scenarios[index]);
    // `try_reduce` stops at the first combination in which the setting acts.
    let evidence = (0..scenarios.len()).into_par_iter().map(probe);
    let strongest = evidence
        .map(|evidence| (evidence != Evidence::Effective).then_some(evidence))
        .try_reduce(|| Evidence::Inconclusive, |first, second| Some(first.max(second)));
    if strongest != Some(Evidence::Ineffective) {
        return Ok(());
    }
    let message = format!("`{}` cannot act on any run", assignment.typed_key);
    let path_length = assignment.source_path.len() - usize::from(assignment.is_varied());
    let error = Error::input(message).help(explain_no_effect(&assignment.key, scenarios[0]));
    Err(experiment.attach_span(error, &assignment.source_path[..path_length]))
}

/// Resolves one combination without the setting `key`, and with nearby values if it is a number.
fn probe_setting(
    experiment: &Experiment,
    combination_index: usize,
    key: &str,
    scenario: &Scenario,
) -> Evidence {
    let assignments = experiment.fixed.iter().chain(experiment.get_varied(combination_index));
    let (probed, others): (Vec<_>, Vec<_>) = assignments.partition(|it| it.key == key);
    let nearby_values: Vec<Value> = match probed[0].value {
        Value::Integer(number) => vec![number.saturating_add(1).into(), number.saturating_sub(1).into()],
        Value::Float(number) => vec![(number + 1.0).into(), (number / 2.0).into()],
        _ => Vec::new(),
    };
    let resolve = |value: Option<Value>| {
        let replacement = value.map(|value| Assignment { value, ..probed[0].clone() });
        let resolved = experiment.resolve_scenario(others.iter().copied().chain(&replacement).collect());
        resolved.map(|origin| origin.scenario)
    };
    let fingerprint = compute_fingerprint(scenario, |_| {});
    let mut evidence = match resolve(None) {
        Ok(variant) if variant == *scenario => Evidence::Inconclusive,
        Ok(variant) if compute_fingerprint(&variant, |_| {}) == fingerprint => Evidence::Ineffective,
        _ => return Evidence::Effective,
    };
    for value in nearby_values.into_iter().filter(|value| *value != probed[0].value) {
        match resolve(Some(value)) {
            Ok(variant) if compute_fingerprint(&variant, |_| {}) != fingerprint => {
                return Evidence::Effective;
            }
            Ok(_) => evidence = Evidence::Ineffective,
            Err(_) => {}
        }
    }
    evidence
}

fn explain_no_effect(key: &str, scenario: &Scenario) -> String {
    let last_tick = scenario.ticks.get();
    let first_late_tick = scenario.events.iter().map(|event| event.tick).find(|&tick| tick >= last_tick);
    match first_late_tick {
        _ if key.ends_with("start_species") => {
            "only a run that lists no animals draws any, at its start".into()
        }
        _ if key.ends_with("start_cputime") => {
            "no animal is placed without a `cputime` while it applies".into()
        }
        Some(tick) if key.starts_with("events") => format!(
            "runs end at tick {}, too early for the event at tick {}; raise `ticks`, or move the event",
            format_thousands(last_tick),
            format_thousands(tick)
        ),
        _ if key.starts_with("events") => {
            "the event changes nothing, or another at its tick overrides it".into()
        }
        _ if key.starts_with("rules") || key.starts_with("start.food") => {
            "an event at tick 0, or another setting, overrides it; set that one instead".into()
        }
        _ => "this scenario does not use it, or another setting overrides it".into(),
    }
}

/// Refuses two values of one axis whose `fingerprints` are equal whatever the other axes' values.
fn check_values(experiment: &Experiment, fingerprints: &[u64]) -> Result<()> {
    let mut hashers: Vec<_> =
        experiment.axes.iter().map(|axis| vec![DefaultHasher::new(); axis.len()]).collect();
    for (combination_index, &fingerprint) in fingerprints.iter().enumerate() {
        for (axis_hashers, value_index) in
            hashers.iter_mut().zip(experiment.get_value_indices(combination_index))
        {
            axis_hashers[value_index].write_u64(fingerprint);
        }
    }
    for (axis, axis_hashers) in experiment.axes.iter().zip(hashers) {
        let mut values_by_hash = HashMap::new();
        for (assignments, hasher) in axis.iter().zip(axis_hashers) {
            let Some(earlier) = values_by_hash.insert(hasher.finish(), assignments) else { continue };
            let index = (0..earlier.len()).find(|&index| earlier[index].value != assignments[index].value);
            let (first, second) = (&earlier[index.unwrap_or(0)], &assignments[index.unwrap_or(0)]);
            let message = format!(
                "the difference between {} and {} in `{}` cannot act on any run",
                first.value, second.value, second.typed_key
            );
            let help = match second.key.as_str() {
                "rules.save_at" | "rules.success_at" => "it changes only what a genebank is told; add --bank",
                _ => "their runs would differ only by chance; keep one of the two",
            };
            return Err(experiment.attach_span(Error::input(message).help(help), &second.source_path));
        }
    }
    Ok(())
}

fn describe_late_events(scenarios: &[&Scenario]) -> Option<String> {
    let mut messages = scenarios.iter().filter_map(|scenario| scenario.describe_unreachable_events());
    let first_message = messages.next()?;
    let affected_count = format_thousands(messages.count() as u64 + 1);
    Some(format!(
        "{first_message} (in {affected_count} of {})",
        format_count(scenarios.len() as u64, "combination")
    ))
}

fn describe_duplicates(plan: &Plan, fingerprints: &[u64]) -> Option<String> {
    let mut values_by_fingerprint = HashMap::new();
    for (combination, fingerprint) in plan.combinations.iter().zip(fingerprints) {
        if let Some(earlier) = values_by_fingerprint.insert(fingerprint, &combination.values) {
            return Some(format!(
                "some combinations of ({}) differ only by chance, such as ({}) and ({})",
                plan.varied_keys.join(", "),
                earlier.join(", "),
                combination.values.join(", ")
            ));
        }
    }
    None
}

/// Removes what changes only the names in the tables, or a stall check that never comes.
fn strip_labels(scenario: &Scenario) -> Scenario {
    let mut scenario = scenario.clone();
    let added_groups = scenario.events.iter_mut().filter_map(|event| match &mut event.action {
        Action::AddAnimals(group) => Some(group),
        _ => None,
    });
    for group in scenario.animals.iter_mut().chain(added_groups) {
        group.name = None;
        group.author = None;
        group.family_name = None;
    }
    scenario.regions.clear();
    if scenario.stall_after > Some(scenario.ticks) {
        scenario.stall_after = Some(Limit::FOREVER);
    }
    scenario
}

/// Equal for two scenarios whose runs have the same distribution by construction.
/// `filter_rules` may remove rules that are not to count.
fn compute_fingerprint(scenario: &Scenario, filter_rules: impl Fn(&mut Table)) -> u64 {
    let mut effective = Scenario { events: Vec::new(), ..scenario.clone() };
    let mut rules = scenario.rules;
    let draw_rules = rules.animals().filter(|_| scenario.needs_draw);
    let draw = draw_rules.map(|rules| (rules.start_species, rules.start_cputime));
    let fill_cputime = |group: &mut AnimalGroup, rules: &Rules| {
        group.cputime = group.cputime.or(rules.animals().map(|rules| rules.start_cputime));
    };
    effective.animals.retain(|group| group.count > 0);
    effective.animals.iter_mut().for_each(|group| fill_cputime(group, &rules));

    // The rules that apply after each tick at which they change.
    let mut rule_changes = vec![(0, list_running_rules(&rules))];
    let last_tick = scenario.ticks.get();
    for event in scenario.events.iter().take_while(|event| event.tick <= last_tick) {
        let area = event.area.filter(|area| *area != scenario.area());
        let mut action = event.action.clone();
        match &mut action {
            Action::Set(_) if event.repetition.is_some() => {}
            Action::Set(changes) => {
                rules = rules.with_changes(changes).unwrap_or(rules);
                if event.tick < last_tick {
                    rule_changes.pop_if(|(tick, _)| *tick == event.tick);
                    rule_changes.push((event.tick, list_running_rules(&rules)));
                }
                continue;
            }
            Action::Kill(0.0)
            | Action::AddCells { count: 0, .. }
            | Action::AddAnimals(AnimalGroup { count: 0, .. }) => {
                continue;
            }
            Action::AddAnimals(group) => fill_cputime(group, &rules),
            Action::Food(_) if event.tick == 0 && area.is_none() => effective.start.food = None,
            Action::Kill(_)
            | Action::AddCells { .. }
            | Action::Food(_)
            | Action::Walls(_)
            | Action::Fertility(_)
            | Action::Reseed(_) => {}
        }
        effective.events.push(TimedEvent { action, area, ..*event });
    }
    rule_changes.iter_mut().for_each(|(_, rules)| filter_rules(rules));
    rule_changes.dedup_by(|later, earlier| later.1 == earlier.1);
    effective.rules = Rules::default_for(scenario.world);

    let mut hasher = DefaultHasher::new();
    serde_json::to_vec(&(effective, draw, rule_changes)).expect("plain data").hash(&mut hasher);
    hasher.finish()
}

/// Without the rules that apply only when animals are drawn or placed.
fn list_running_rules(rules: &Rules) -> Table {
    let mut table = rules.to_table();
    table.retain(|name, _| name != "start_species" && name != "start_cputime");
    table
}
