//! What a client is sent about the world.

use std::collections::BTreeMap;

use refugium_history::listing::CodeLine;
use refugium_history::markers::Marker;
use refugium_history::timeline::Timeline;
use refugium_render::tree::TreeRow;
use refugium_render::viewport::legend::Legend;
use refugium_render::viewport::{Colouring, SampledRegion};
use refugium_scenario::kind::WorldKind;
use schemars::JsonSchema;
use serde::Serialize;

use super::entity::EntityDetail;
use super::problem::Problem;

#[derive(Serialize, JsonSchema)]
pub struct Frame<'a> {
    /// Present only when it has changed.
    pub world_info: Option<&'a WorldInfo>,
    /// Present only when it has changed, which is a few times a second at most.
    pub overview: Option<&'a Overview>,
    pub status: &'a Status,
    pub entity: Option<&'a EntityDetail>,
    pub patch: SampledRegion,
    pub legend: Legend,
    pub events: Vec<VisibleEvent>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct WorldInfo {
    /// Increases each time the session opens a world.
    pub serial: u64,
    pub world_id: String,
    pub title: String,
    pub kind: WorldKind,
    pub width: u32,
    pub height: u32,
    pub seed: String,
    pub season: u64,
    pub habitat: String,
    /// The location of the genebank that new worlds use.
    pub bank: Option<String>,
    /// Whether `bank` is a shared genebank.
    pub joined: bool,
    /// The location of the genebank that this world reports to at this tick.
    pub reports_to: Option<String>,
    /// Whether to offer a new world because `bank` and `reports_to` differ.
    pub has_bank_changed: bool,
    pub settings: Vec<Setting>,
    /// The first is the default.
    pub colourings: Vec<Colouring>,
    pub previous_season: Option<PreviousSeason>,
    /// The world that was open when the lab last stopped.
    pub resumable_world: Option<WorldSummary>,
    /// Something that happened to this world and that the user may dismiss.
    pub notice: Option<Problem>,
    pub is_first_visit: bool,
}

#[derive(Default, PartialEq, Serialize, JsonSchema)]
pub struct Setting {
    pub key: String,
    pub value: String,
    pub help: String,
    pub placeholder: String,
    pub choices: Vec<String>,
    /// Whether it can change in a running world.
    pub is_live: bool,
    /// It has an effect only while the settings with these keys have these values.
    pub requires: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct PreviousSeason {
    pub world_id: String,
    pub season: u64,
    /// How it ended, as a predicate: "died out at tick…".
    pub ending: String,
}

/// A row of the list of saved worlds. The figures are those of the world's current branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct WorldSummary {
    pub id: String,
    /// The id of the first season.
    pub series_id: String,
    pub title: String,
    pub season: u64,
    pub seed: Option<String>,
    pub tick: u64,
    pub population: u64,
    pub branch_count: usize,
    pub ending: Option<String>,
    /// In seconds since 1970.
    pub saved_at: f64,
    /// `false` if the lab was stopped soon after it started this world, without a command.
    #[serde(skip)]
    pub was_used: bool,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct Status {
    pub tick: u64,
    /// The latest tick of this branch.
    pub head: u64,
    /// The target tick of a seek in progress.
    pub seeking: Option<u64>,
    pub playing: bool,
    /// In ticks a second; flat out if absent.
    pub speed: Option<u32>,
    /// The measured ticks a second.
    pub rate: f32,
    pub population: u64,
    pub species: Option<u64>,
    pub generation: Option<f64>,
    pub season_end: Option<SeasonEndNotice>,
    /// Failures that do not stop the world. Each lasts as long as its cause.
    pub warnings: Vec<Problem>,
    /// The save error for which a switch of world awaits confirmation.
    pub unconfirmed_switch: Option<Problem>,
    /// Whether another world is being prepared.
    pub is_loading: bool,
    /// The progress of the replay that extends the timeline back to tick 0.
    pub backfill_fraction: Option<f32>,
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct SeasonEndNotice {
    pub title: &'static str,
    pub explanation: String,
    pub suggested_preset: &'static str,
    /// The preset that `take_along` starts, if the world has stalled.
    pub take_along_preset: Option<&'static str>,
    /// Until the next season begins automatically.
    pub seconds_left: Option<u64>,
    /// Why there is no countdown, as a clause that follows "because".
    pub hold_reason: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    pub timeline: Timeline,
    pub ranking: Vec<RankingRow>,
    pub selected_species: Option<SpeciesDetail>,
    /// The choices of the place tool. The first is its default.
    pub placeable_species: Vec<SpeciesChoice>,
    /// Newest first.
    pub log: Vec<Marker>,
    pub notification: Option<Notification>,
    pub branches: Vec<BranchChoice>,
    pub branch_id: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct SpeciesChoice {
    pub id: String,
    pub name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct BranchChoice {
    pub id: u64,
    pub fork_tick: Option<u64>,
}

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Notification {
    pub marker: Marker,
    /// How many markers of lower priority it stands for.
    pub other_count: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct RankingRow {
    pub episode: u64,
    pub name: String,
    pub colour: String,
    pub population: u32,
    /// Of all living animals.
    pub fraction: f64,
    pub words: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct SpeciesDetail {
    pub episode: u64,
    pub id: String,
    pub name: String,
    pub colour: String,
    pub family: String,
    pub parent: Option<String>,
    pub standing: &'static str,
    /// Whether it qualifies for the genebank, and the world's reports are being delivered.
    pub is_reported: bool,
    pub population: u32,
    pub peak: u32,
    pub start_tick: u64,
    pub end_tick: Option<u64>,
    /// One of its living animals.
    pub animal_id: Option<u64>,
    pub relatives: Vec<TreeRow>,
    pub code: Vec<CodeLine>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct VisibleEvent {
    pub kind: VisibleEventKind,
    pub x: u32,
    pub y: u32,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VisibleEventKind {
    Birth,
    Attack,
    Death,
}
