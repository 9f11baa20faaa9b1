//! Why a world died out or stalled. A reason is given only with the evidence for it.

use refugium_animals as animals;
use refugium_scenario::event::{Action, TimedEvent};
use refugium_scenario::format::{format_count, format_percent, format_thousands};
use serde::{Deserialize, Serialize};

use crate::run::Run;
use crate::sample::Counters;
use crate::stall::StallDetector;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub fate: TerminationKind,
    pub reason: Reason,
    /// The tick of the extinction, or since which generations have stood still.
    pub tick: u64,
    /// The evidence, as a clause that can follow "because".
    pub explanation: String,
    /// What to try instead, as a sentence.
    pub advice: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TerminationKind {
    DiedOut,
    Stalled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Most animals are old, and too rich to be killed.
    Hoarders,
    /// The world is full, and few die.
    Gridlock,
    /// There are free squares, but the survivors have few children.
    Barren,
    /// Children are born, but start no lasting lineages.
    DoomedYoung,
    NobodyPlaced,
    Removed,
    NeverBred,
    /// Most children were not true copies.
    CopyingErrors,
    Starvation,
    Mortality,
    /// Deaths exceeded births, and no cause above explains most of them.
    Decline,
}

/// The reason, its explanation and the advice.
type Cause = (Reason, String, &'static str);

/// A hoarder has lived through a whole check interval, and holds this many times a founder's cputime.
const HOARDER_CPUTIME_FACTOR: i64 = 3;
/// Fewer births are no evidence of a rate of copying errors.
const MIN_BIRTH_COUNT: u64 = 10;

const STALL_ADVICE: &str =
    "Try the `mortal` preset (rules.mortality = 1e-4) or the `meadow`, where nobody lasts for ever.";
const CHECK_ADVICE: &str = "`refugium check ANIMAL` says whether an animal can breed, and why not.";

/// Returns `None` while the world is alive and its generations advance.
pub fn diagnose_run(run: &Run) -> Option<Diagnosis> {
    if run.is_dead() {
        let (reason, mut explanation, advice) = diagnose_extinction(run);
        if let Some((tick, event)) = find_suspect_event(run) {
            explanation += &format!(", after the event at tick {} ({event})", format_thousands(tick));
        }
        let fate = TerminationKind::DiedOut;
        return Some(Diagnosis { fate, reason, tick: run.tick(), explanation, advice: advice.into() });
    }
    let tick = run.stalled_since()?;
    let (reason, explanation, advice) = diagnose_stall(run.world().animals()?, &run.state.stall_detector);
    Some(Diagnosis { fate: TerminationKind::Stalled, reason, tick, explanation, advice: advice.into() })
}

fn diagnose_stall(world: &animals::World, StallDetector { latest, previous, .. }: &StallDetector) -> Cause {
    let population = world.population() as u64;
    let square_count = world.count_habitable_squares() as u64;
    let birth_count = world.birth_count() - previous.births;
    let tick_count = format_thousands(world.tick() - previous.tick);
    let births = format!("{} in the last {tick_count} ticks", format_count(birth_count, "birth"));

    let mut hoards = Vec::new();
    for animal in world.animals() {
        let is_old = world.tick() - animal.born() >= latest.tick - previous.tick;
        if is_old && animal.cputime() > HOARDER_CPUTIME_FACTOR * world.rules().start_cputime {
            hoards.push(animal.cputime() as u64);
        }
    }
    let hoarder_count = hoards.len();
    if hoarder_count as u64 * 2 >= population && population * 2 >= square_count {
        let median = format_thousands(*hoards.select_nth_unstable(hoarder_count / 2).1);
        let explanation = format!(
            "hoarders hold {} of the squares: they have saved up a median of {median} cputime, which \
             no attacker can match, and there is little room for children ({births})",
            format_percent(hoarder_count as u64, square_count)
        );
        return (Reason::Hoarders, explanation, STALL_ADVICE);
    }
    if population * 10 >= square_count * 9 {
        let occupied = format_percent(population, square_count);
        let explanation = format!(
            "{occupied} of the squares are taken, and too few die to make room for children ({births})"
        );
        return (Reason::Gridlock, explanation, STALL_ADVICE);
    }
    if birth_count < population {
        let survivors = format_count(population, "survivor");
        let free = format_percent(square_count - population, square_count);
        let explanation =
            format!("the {survivors} hardly breed, although {free} of the squares are free ({births})");
        return (Reason::Barren, explanation, CHECK_ADVICE);
    }
    let explanation =
        format!("the same old parents have all the children, whose own lines do not last ({births})");
    (Reason::DoomedYoung, explanation, CHECK_ADVICE)
}

/// Judges by the deaths since the population's final collapse began.
fn diagnose_extinction(run: &Run) -> Cause {
    let info = run.scenario().world.info();
    let totals = run.read_counters();
    if totals.deaths.total() == 0 {
        let explanation = format!("it started with no {}s", info.entity_name);
        return (Reason::NobodyPlaced, explanation, "Raise the count or the density.");
    }
    let baseline = &run.state.collapse_tracker.baseline;
    let deaths = totals.deaths.subtract(&baseline.deaths);
    // Battles and meals leave a winner, so they cannot end a world.
    let candidates = [
        ("faults (a pointer outside memory)", deaths.fault),
        ("exhaustion (running out of cputime)", deaths.exhaustion),
        ("mortality", deaths.mortality),
        ("starvation", deaths.starvation),
        ("removal", deaths.removed),
    ];
    let (main_cause, main_count) = candidates.into_iter().max_by_key(|&(_, count)| count).expect("not empty");
    let is_majority = |count: u64| count * 2 > deaths.total() - deaths.battle - deaths.eaten;
    let evidence = format!(
        "{} of the last {} came from {main_cause}",
        format_percent(main_count, deaths.total()),
        format_count(deaths.total(), "death")
    );

    const KILL_ADVICE: &str = "Kill a smaller fraction, or add some afterwards.";
    let suspect = find_suspect_event(run);
    if suspect.is_some_and(|(tick, event)| {
        tick == run.tick() && matches!(event.action, Action::Kill(_) | Action::Walls(_))
    }) {
        return (Reason::Removed, format!("the last {}s were removed", info.entity_name), KILL_ADVICE);
    }
    if is_majority(deaths.removed) {
        return (
            Reason::Removed,
            format!("the survivors of a removal did not recover: {evidence}"),
            KILL_ADVICE,
        );
    }
    if totals.births == 0 && info.has_animals {
        return (Reason::NeverBred, format!("no founder ever had a child; {evidence}"), CHECK_ADVICE);
    }
    if totals.births == 0 {
        let explanation = format!("no cell ever had a child; {evidence}");
        return (Reason::NeverBred, explanation, "Start with more cells, or with more food.");
    }
    if let Some(true_copies) = find_low_fidelity(run, &totals) {
        let explanation =
            format!("only {true_copies} of the children were true copies of their parent; {evidence}");
        return (Reason::CopyingErrors, explanation, "Lower rules.mutation_rate, or use shorter genomes.");
    }
    if is_majority(deaths.starvation) {
        let advice = "Try a larger world, where some always find food, or a lower rules.grow_every.";
        return (Reason::Starvation, format!("too few found food: {evidence}"), advice);
    }
    if is_majority(deaths.mortality) {
        let explanation = format!("births did not make up for deaths by chance: {evidence}");
        return (Reason::Mortality, explanation, "Lower rules.mortality.");
    }
    let explanation = format!("deaths outran births: {evidence}");
    (Reason::Decline, explanation, "Try another seed, more founders or a larger world.")
}

/// The percentage of true copies among the recent births, if copying errors have made it less than half.
/// Barren mutants can outlive the last birth by far, so this looks further back than the collapse,
/// unless an event began that.
fn find_low_fidelity(run: &Run, totals: &Counters) -> Option<String> {
    if run.world().rules().animals()?.mutation_rate == 0.0 {
        return None;
    }
    let (births_before, true_births_before) = match run.state.collapse_tracker.suspect {
        Some(suspect) => (suspect.before.births, suspect.before.true_births),
        None => (run.state.stall_detector.previous.births, run.state.stall_detector.previous.true_births),
    };
    let birth_count = totals.births.saturating_sub(births_before);
    let true_birth_count = totals.true_births.saturating_sub(true_births_before);
    let is_low = birth_count >= MIN_BIRTH_COUNT && true_birth_count * 2 < birth_count;
    is_low.then(|| format_percent(true_birth_count, birth_count))
}

/// With the tick at which it last occurred.
fn find_suspect_event(run: &Run) -> Option<(u64, &TimedEvent)> {
    let suspect = run.state.collapse_tracker.suspect?;
    Some((suspect.before.tick, run.past_events().get(suspect.index)?))
}

impl std::fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let tick = format_thousands(self.tick);
        match self.fate {
            TerminationKind::DiedOut => write!(f, "died out at tick {tick}, because {}", self.explanation),
            TerminationKind::Stalled => write!(f, "stalled after tick {tick}, because {}", self.explanation),
        }
    }
}
