//! What is known of one season, whichever source it comes from.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use refugium_history::names::SpeciesNames;
use refugium_render::colors::{species_color, to_css};
use refugium_render::image::encode_png;
use refugium_runner::records::rows::{PhylogenyRow, SeasonRow};
use refugium_scenario::format::format_thousands;
use refugium_scenario::resolved::Scenario;
use refugium_simulation::diagnosis::{Diagnosis, TerminationKind};
use refugium_simulation::run::Run;
use refugium_simulation::sample::Sample;
use refugium_simulation::season::StopReason;
use schemars::JsonSchema;
use serde::Serialize;

/// A larger world would take too long to load, and too much of the page.
const MAX_PICTURE_SQUARES: usize = 1 << 20;

/// Ids from here on stand for leaders that have no episode in the records.
pub const FIRST_SYNTHETIC_ID: u64 = 1 << 62;

pub fn to_recorded_id(episode: u64) -> Option<u64> {
    (episode < FIRST_SYNTHETIC_ID).then_some(episode)
}

pub struct SeasonRecords {
    pub season: u64,
    pub seed: Option<u64>,
    /// At least one, sorted by tick.
    pub samples: Vec<Sample>,
    pub censuses: Vec<Census>,
    /// The larger species' own populations, by (episode, tick).
    pub abundance: BTreeMap<(u64, u64), u64>,
    /// Sorted by tick: from each on, this episode leads, or none does.
    pub leader_changes: Vec<(u64, Option<u64>)>,
    /// The name of the leader at the last sample, even if no episode is on record for it.
    pub end_leader_name: Option<String>,
    pub phylogeny: Phylogeny,
    /// The tick and the description of each timed event.
    pub timed_events: Vec<(u64, String)>,
    /// The logic tasks that have been performed.
    pub tasks: Vec<TaskRecord>,
    /// For each sample, the population of each of the scenario's regions, as far as that is known.
    pub region_populations: Vec<Vec<u32>>,
    pub coverage: Coverage,
    pub termination: Option<Termination>,
    pub picture: Option<Picture>,
}

pub struct TaskRecord {
    pub name: String,
    pub first_tick: u64,
    /// The first performer's episode, unless the records lack it.
    pub first_episode: Option<u64>,
    /// One for each of the season's samples.
    pub performers: Vec<u64>,
}

/// The population at one tick, for the plot.
pub struct Census {
    pub tick: u64,
    pub population: u64,
    /// Episodes with their populations, which may include those of rare descendants and need not sum to
    /// `population`.
    pub counts: Vec<(u64, u64)>,
}

/// What a season's records lack.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    /// `--budget` deleted the rows before the first sample.
    pub is_start_deleted: bool,
    /// Release 0.1.0 may have deleted any row.
    pub is_thinned: bool,
    pub may_lack_leaders: bool,
    /// If not 0, most episodes with a lower peak were not recorded.
    pub min_peak: u64,
}

/// The episodes of a season.
#[derive(Default)]
pub struct Phylogeny {
    pub rows: BTreeMap<u64, PhylogenyRow>,
    pub names: SpeciesNames,
    /// The names of episodes that other records mention, but that have no row.
    pub unlisted_names: BTreeMap<u64, String>,
    /// For a founder that evolved in an earlier season: the episode in which it arose, then its ancestors.
    pub origins: BTreeMap<u64, Vec<PhylogenyRow>>,
}

/// Why a world died out or stalled.
#[derive(Serialize, JsonSchema)]
pub struct Termination {
    #[schemars(with = "String", extend("enum" = ["died_out", "stalled"]))]
    pub fate: TerminationKind,
    pub explanation: String,
    advice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Picture {
    tick: u64,
    /// A PNG file in Base64.
    png: String,
}

impl SeasonRecords {
    pub fn first_sample(&self) -> &Sample {
        &self.samples[0]
    }

    pub fn last_sample(&self) -> &Sample {
        &self.samples[self.samples.len() - 1]
    }
}

impl Phylogeny {
    pub fn new(rows: impl IntoIterator<Item = PhylogenyRow>, names: SpeciesNames) -> Phylogeny {
        Phylogeny { rows: rows.into_iter().map(|row| (row.id, row)).collect(), names, ..Phylogeny::default() }
    }

    /// Always an older episode that has a row.
    pub fn get_parent(&self, episode: u64) -> Option<u64> {
        self.rows.get(&episode)?.parent.filter(|parent| *parent < episode && self.rows.contains_key(parent))
    }

    /// The episode itself, then its ancestors.
    pub fn iter_lineage(&self, episode: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(episode), |&episode| self.get_parent(episode))
    }

    pub fn get_name(&self, episode: u64) -> String {
        if let Some(row) = self.rows.get(&episode) {
            return self.names.get_name(row.genome.id());
        }
        self.unlisted_names.get(&episode).cloned().unwrap_or_else(|| format!("episode {episode}"))
    }

    pub fn get_css_color(&self, episode: u64) -> String {
        // Without a row the hue is unknown. Multiples of the golden angle keep neighbours apart.
        let fallback_hue = (episode as u16).wrapping_mul(40_503);
        to_css(species_color(self.rows.get(&episode).map_or(fallback_hue, |row| row.hue)))
    }
}

impl From<Diagnosis> for Termination {
    fn from(diagnosis: Diagnosis) -> Termination {
        Termination {
            fate: diagnosis.fate,
            explanation: format!("It {diagnosis}."),
            advice: Some(diagnosis.advice),
        }
    }
}

impl Termination {
    /// A row does not say when a stall began.
    pub fn from_row(row: &SeasonRow) -> Option<Termination> {
        let (fate, verb) = match row.stopped_because {
            StopReason::DiedOut => (TerminationKind::DiedOut, "died out at"),
            StopReason::Stalled | StopReason::Ticks | StopReason::Interrupted => {
                (TerminationKind::Stalled, "had stalled by")
            }
        };
        let explanation =
            format!("It {verb} tick {}, because {}.", format_thousands(row.ticks), row.explanation.as_ref()?);
        Some(Termination { fate, explanation, advice: None })
    }
}

impl Picture {
    pub fn is_small_enough(scenario: &Scenario) -> bool {
        scenario.area().size() <= MAX_PICTURE_SQUARES
    }

    pub fn from_run(run: &Run) -> Option<Picture> {
        if !Picture::is_small_enough(run.scenario()) || run.world().population() == 0 {
            return None;
        }
        Some(Picture { tick: run.tick(), png: BASE64_STANDARD.encode(encode_png(run.world()).ok()?) })
    }
}
