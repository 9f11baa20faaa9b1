//! The frozen types of format 1, which release 0.1.0 wrote. Never add, remove, reorder or retype a field.

use refugium_animals::{self as animals, AnimalState};
use refugium_cells as cells;
use refugium_genebank_model::{label, report};
use refugium_genome::{Genome, SpeciesId};
use refugium_scenario::Result;
use refugium_scenario::rules::Rules;
use serde::{Deserialize, Serialize};

use super::framing::build_corruption_error;
use super::stored::{Stored, define_stored};
use crate::{events, run, sample, scoring, stall, world};

/// The job's state follows it.
#[derive(Serialize, Deserialize)]
pub(super) struct Payload<W = World<AnimalRules, MeadowRules, CellRules>> {
    pub scenario_toml: String,
    pub world: W,
    pub run_state: RunState,
    pub unsent: Vec<Batch>,
}

// Rules are decoded only to be skipped, since the scenario has them by name.
pub(super) type AnimalRules = (f64, f64, u32, f64, u32, u32, f64, u32, u32, u32, u32, i64, u32, u32);
pub(super) type MeadowRules = [u32; 5];
pub(super) type CellRules = (u64, u64, u64, u32);

#[derive(Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a snapshot has one")]
pub(super) enum World<A, M, C, L = Vec<AnimalState>> {
    Animals {
        width: u32,
        height: u32,
        seed: u64,
        rules: A,
        meadow: Option<(M, Vec<u32>)>,
        tick: u64,
        animals: L,
        animals_created: u64,
        rng_state: u64,
        episodes: Vec<EpisodeState>,
        episodes_begun: u64,
        events: Vec<SpeciesEvent>,
        totals: AnimalTotals,
    },
    Cells {
        width: u32,
        height: u32,
        seed: u64,
        rules: C,
        tick: u64,
        totals: CellTotals,
        last_number: u64,
        tracks_numbers: bool,
        food: Vec<u32>,
        cells: Vec<Cell>,
    },
}

define_stored! { pub(super) struct EpisodeState as animals::EpisodeState {
    episode: Episode, is_linked_to_parent: bool, chain_length: u64
}}
define_stored! { struct Episode as animals::Episode {
    id: u64, parent: Option<u64>, genome: Genome, began: u64, ended: Option<u64>, population: u32, peak: u32,
    animals: u64, family: SpeciesId, ancestor: Option<SpeciesId>, depth: u64, hue: u16, on_record: bool,
    saved: bool, succeeded: bool, traced: bool
}}
define_stored! { pub(super) struct SpeciesEvent as animals::Event { tick: u64, kind: EventKind, episode: Episode } }
define_stored! { enum EventKind as animals::EventKind { Traced, Saved, Succeeded, Extinct, Removed } }
define_stored! { pub(super) struct AnimalTotals as animals::Totals {
    turns: u64, instructions: u64, births: u64, true_births: u64, battles: u64, deaths: AnimalDeaths,
    errors: MutationCounts, accounts: Accounts; skip parent_age_sum
}}
define_stored! { struct AnimalDeaths as animals::Deaths {
    battle: u64, exhaustion: u64, fault: u64, mortality: u64, starvation: u64, removed: u64
}}
define_stored! { struct MutationCounts as animals::Errors { deletions: u64, substitutions: u64, insertions: u64 } }
define_stored! { struct Accounts as animals::Accounts {
    placed: i128, income: i128, meals: i128, remains: i128, spent_on_instructions: i128, spent_on_memory: i128,
    lost_in_battle: i128, lost_at_death: i128
}}

define_stored! { pub(super) struct CellTotals as cells::Totals { turns: u64, births: u64, eaten: u64, starved: u64 } }
define_stored! { pub(super) struct Cell as cells::Cell {
    x: u32, y: u32, countdown: u64, hunger: u64, number: Option<u64>
}}

define_stored! { pub(super) struct RunState as run::RunState {
    applied_event_count: usize, have_rules_changed: bool, removed_count: u64, episode_counts: EpisodeCounts,
    stall_detector: StallDetector, compute_seconds: f64, pending_events: RunEvents;
    skip history_forks, collapse_tracker
}}
define_stored! { struct EpisodeCounts as scoring::EpisodeCounts { saved: u64, succeeded: u64, extinct: u64 } }
define_stored! { struct StallDetector as stall::StallDetector {
    stalled_since: Option<u64>, latest: StallSample, previous: StallSample
}}
define_stored! { struct StallSample as stall::StallSample {
    tick: u64, generation: f64, births: u64, true_births: u64, deaths: Deaths
}}
define_stored! { pub(super) struct Deaths as sample::Deaths {
    battle: u64, exhaustion: u64, fault: u64, mortality: u64, starvation: u64, eaten: u64, removed: u64
}}
define_stored! { struct RunEvents as events::RunEvents {
    species: Vec<SpeciesEvent>, applied: Vec<AppliedEvent>, batches: Vec<Batch>
}}
define_stored! { struct AppliedEvent as events::AppliedEvent {
    tick: u64, action: String, description: String, affected: u64
}}

// Sweeps' journals and Python's pickles also store these.
define_stored! { pub struct Batch as report::Batch { habitat: String, run: String, reports: Vec<Report> } }
define_stored! { struct Report as report::Report {
    outcome: Outcome, genome: Genome, first_tick: u64, family: SpeciesId, parent: Option<SpeciesId>,
    label: Option<Label>
}}
define_stored! { enum Outcome as report::Outcome { Saved, Succeeded, Extinct } }
define_stored! { struct Label as label::Label { nickname: Option<String>, author: Option<String>, tags: Vec<String> } }

/// Serialises as the list of a world's [`AnimalState`]s, without holding them all.
pub(super) struct AnimalList<'a>(&'a animals::World);

impl Serialize for AnimalList<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter_animal_states())
    }
}

impl<'a> World<(), (), (), AnimalList<'a>> {
    pub fn from_world(world: &'a world::World) -> Self {
        match world {
            world::World::Animals(world) => {
                let animals::State {
                    setup,
                    tick,
                    animals: _,
                    animals_created,
                    rng_state,
                    episodes,
                    episodes_begun,
                    events,
                    totals,
                    extensions: _,
                } = world.state_without_animals();
                let animals::Setup { width, height, seed, rules: _, meadow } = setup;
                World::Animals {
                    width,
                    height,
                    seed,
                    rules: (),
                    meadow: meadow.map(|meadow| ((), meadow.food)),
                    tick,
                    animals: AnimalList(world),
                    animals_created,
                    rng_state,
                    episodes: Stored::from_live(episodes),
                    episodes_begun,
                    events: Stored::from_live(events),
                    totals: Stored::from_live(totals),
                }
            }
            world::World::Cells(world) => {
                let cells::State {
                    width,
                    height,
                    seed,
                    rules: _,
                    tick,
                    totals,
                    last_number,
                    tracks_numbers,
                    food,
                    cells,
                } = world.state();
                let totals = Stored::from_live(totals);
                let cells = Stored::from_live(cells);
                World::Cells {
                    width,
                    height,
                    seed,
                    rules: (),
                    tick,
                    totals,
                    last_number,
                    tracks_numbers,
                    food,
                    cells,
                }
            }
        }
    }
}

impl<A, M, C> World<A, M, C> {
    pub fn tick(&self) -> u64 {
        match *self {
            World::Animals { tick, .. } | World::Cells { tick, .. } => tick,
        }
    }

    pub fn into_world(self, rules: Rules, extensions: animals::StateExtensions) -> Result<world::World> {
        let kind_error = build_corruption_error("its world is not of its scenario's kind");
        match self {
            World::Animals {
                width,
                height,
                seed,
                rules: _,
                meadow,
                tick,
                animals,
                animals_created,
                rng_state,
                episodes,
                episodes_begun,
                events,
                totals,
            } => {
                let (rules, meadow) = match (rules, meadow) {
                    (Rules::Animals(rules), None) => (rules, None),
                    (Rules::Meadow(animal_rules, rules), Some((_, food))) => {
                        (animal_rules, Some(animals::MeadowSetup { rules, food }))
                    }
                    _ => return Err(kind_error),
                };
                let state = animals::State {
                    setup: animals::Setup { width, height, seed, rules, meadow },
                    tick,
                    animals,
                    animals_created,
                    rng_state,
                    episodes: episodes.into_live(),
                    episodes_begun,
                    events: events.into_live(),
                    totals: totals.into_live(),
                    extensions,
                };
                animals::World::from_state(state).map(world::World::Animals).map_err(build_corruption_error)
            }
            World::Cells {
                width,
                height,
                seed,
                rules: _,
                tick,
                totals,
                last_number,
                tracks_numbers,
                food,
                cells,
            } => {
                let Rules::Cells(rules) = rules else { return Err(kind_error) };
                let totals = totals.into_live();
                let cells = cells.into_live();
                let state = cells::State {
                    width,
                    height,
                    seed,
                    rules,
                    tick,
                    totals,
                    last_number,
                    tracks_numbers,
                    food,
                    cells,
                };
                cells::World::from_state(&state).map(world::World::Cells).map_err(build_corruption_error)
            }
        }
    }
}
