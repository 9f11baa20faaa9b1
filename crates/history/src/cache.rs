//! A branch's timeline and some of its keyframes as bytes.
//!
//! The `V1` and `V2` types are frozen: a change needs a new [`CACHE_FORMAT`]. A cache of a later format, or of
//! another scenario, is ignored. Detecting damaged bytes is the store's job.

use std::time::Duration;

use refugium_animals::{Episode, World};
use refugium_genome::{Genome, SpeciesId};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resolved::Scenario;
use refugium_simulation::driver::Clock;
use refugium_simulation::sample::{AnimalSample, Deaths, Sample};
use serde::{Deserialize, Serialize};

use crate::keyframes::{Keyframe, Keyframes};
use crate::lineage::LineageNode;
use crate::markers::{MarkerKind, MarkerRecord};
use crate::names::SpeciesNames;
use crate::recorder::{Recorder, record_actions, restore_keyframe};
use crate::timeline::{SampledSpecies, TimelinePoint, TimelineStore};

const CACHE_FORMAT: u8 = 2;
/// The first and the last keyframe are stored whatever their size.
const MAX_KEYFRAME_BYTES: usize = 16 << 20;
const MAX_KEYFRAME_COUNT: usize = 64;
/// A marker's kind is stored as an index into this.
const MARKER_KINDS: [MarkerKind; 5] =
    [MarkerKind::Saved, MarkerKind::Extinct, MarkerKind::Succeeded, MarkerKind::Action, MarkerKind::Task];

/// Tells whether a branch has changed since it was cached.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct CacheVersion {
    start_tick: u64,
    pub recorded_tick: u64,
    /// Up to `recorded_tick`.
    event_count: usize,
}

#[derive(Serialize, Deserialize)]
struct CacheV2 {
    base: CacheV1,
    /// The task performers and the region populations of each of `base.points`.
    point_counts: Vec<(Vec<u32>, Vec<u32>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CacheV1 {
    event_count: usize,
    /// Of the scenario's identity and its first `event_count` events.
    scenario_hash: u64,
    points: Vec<PointV1>,
    nodes: Vec<NodeV1>,
    markers: Vec<MarkerV1>,
    keyframes: Vec<KeyframeV1>,
}

#[derive(Serialize, Deserialize)]
struct PointV1 {
    counts: [u64; 4],
    deaths: [u64; 7],
    animals: Option<([u64; 4], [f64; 4])>,
    mature: Option<u64>,
    food: Option<u64>,
    census: Vec<(u64, u64)>,
    top_species: Vec<(u64, SpeciesId, u32)>,
}

#[derive(Serialize, Deserialize)]
struct NodeV1 {
    counts: [u64; 5],
    links: [Option<u64>; 3],
    populations: [u32; 2],
    flags: [bool; 4],
    hue: u16,
    family: SpeciesId,
    recorded_ancestor: Option<SpeciesId>,
    genome: Genome,
    parent_genome: Option<Genome>,
}

#[derive(Serialize, Deserialize)]
struct MarkerV1 {
    tick: u64,
    kind: usize,
    episode: Option<(u64, SpeciesId)>,
    peak: u32,
    detail: String,
}

#[derive(Serialize, Deserialize)]
struct KeyframeV1 {
    tick: u64,
    compute_micros: u64,
    state: Vec<u8>,
    episodes: Vec<u64>,
}

impl CacheVersion {
    pub fn from_recorder(recorder: &Recorder) -> CacheVersion {
        let recorded_tick = recorder.recorded_tick;
        let event_count = recorder.run.scenario().events.partition_point(|event| event.tick <= recorded_tick);
        CacheVersion { start_tick: recorder.timeline.get_start_tick(), recorded_tick, event_count }
    }
}

/// The last keyframe of `recorder` must be at its `recorded_tick`.
pub(crate) fn encode_cache(recorder: &Recorder) -> Vec<u8> {
    let points = recorder.timeline.points.iter();
    let point_counts =
        points.map(|point| (point.task_performers.clone(), point.region_populations.clone())).collect();
    let cache = CacheV2 { base: build_cache_v1(recorder), point_counts };
    postcard::to_vec(&(CACHE_FORMAT, cache)).expect("a cache is plain data")
}

pub(crate) fn build_cache_v1(recorder: &Recorder) -> CacheV1 {
    let mut keyframes = recorder.keyframes.clone();
    keyframes.evict_to_budget(MAX_KEYFRAME_BYTES, MAX_KEYFRAME_COUNT);
    let event_count = CacheVersion::from_recorder(recorder).event_count;
    let timeline = &recorder.timeline;
    CacheV1 {
        event_count,
        scenario_hash: hash_scenario(recorder.run.scenario(), event_count),
        points: timeline.points.iter().map(PointV1::from).collect(),
        nodes: timeline.lineage.iter_from(0).map(NodeV1::from).collect(),
        markers: timeline.markers.records.iter().map(MarkerV1::from).collect(),
        keyframes: keyframes.frames.iter().map(KeyframeV1::from).collect(),
    }
}

/// `scenario` may have gained events since, even at the cache's last tick.
pub(crate) fn decode_cache(
    bytes: &[u8],
    scenario: &Scenario,
    names: &mut SpeciesNames,
    clock: Clock,
) -> Option<(Recorder, CacheVersion)> {
    let CacheV2 { base: cache, point_counts } = match bytes.split_first()? {
        (1, bytes) => CacheV2 { base: postcard::from_bytes(bytes).ok()?, point_counts: Vec::new() },
        (&CACHE_FORMAT, bytes) => postcard::from_bytes(bytes).ok()?,
        _ => return None,
    };
    let CacheV1 { event_count, scenario_hash, points, nodes, markers, keyframes: stored_keyframes } = cache;
    let recorded_tick = stored_keyframes.last()?.tick;
    let has_earlier_event =
        scenario.events.get(event_count..)?.iter().any(|event| event.tick < recorded_tick);
    if has_earlier_event || scenario_hash != hash_scenario(scenario, event_count) {
        return None;
    }
    let mut keyframes = Keyframes::default();
    keyframes.frames.extend(stored_keyframes.into_iter().map(Keyframe::from));
    let run = restore_keyframe(keyframes.frames.last()?, scenario).ok()?;
    let needs_counts = run.world().animals().is_some_and(World::has_logic) || !scenario.regions.is_empty();
    if needs_counts && point_counts.is_empty() {
        // Format 1 lacks them, so this opens as a snapshot does, and the backfill records its timeline again.
        return Some((Recorder::new(run, names, clock).0, CacheVersion::default()));
    }

    let mut timeline =
        TimelineStore { node_count_after_pruning: nodes.len() / 2, ..TimelineStore::default() };
    timeline.points.extend(points.into_iter().map(|point| point.into_point(scenario.world)));
    for (point, counts) in timeline.points.iter_mut().zip(point_counts) {
        (point.task_performers, point.region_populations) = counts;
    }
    for node in nodes {
        timeline.lineage.insert_node(node.into());
    }
    for MarkerV1 { tick, kind, episode, peak, detail } in markers {
        let kind = *MARKER_KINDS.get(kind)?;
        timeline.markers.records.push(MarkerRecord { tick, kind, episode, peak, detail });
    }
    record_actions(run.past_events().get(event_count..)?, &mut timeline, names);
    let version = CacheVersion { start_tick: timeline.get_start_tick(), recorded_tick, event_count };
    Some((Recorder::from_parts(run, timeline, keyframes), version))
}

fn hash_scenario(scenario: &Scenario, event_count: usize) -> u64 {
    let json = serde_json::to_vec(&(scenario.identity(), &scenario.events[..event_count]));
    xxhash_rust::xxh3::xxh3_64(&json.expect("events are plain data"))
}

impl From<&TimelinePoint> for PointV1 {
    fn from(point: &TimelinePoint) -> PointV1 {
        let Sample { world: _, tick, population, births, deaths, turns, animals, mature, food } =
            point.sample;
        let Deaths { battle, exhaustion, fault, mortality, starvation, eaten, removed } = deaths;
        PointV1 {
            counts: [tick, population, births, turns],
            deaths: [battle, exhaustion, fault, mortality, starvation, eaten, removed],
            animals: animals.map(|it| {
                let counts = [it.species, it.max_generation, it.true_births, it.instructions];
                (counts, [it.diversity, it.generation, it.genome_length, it.cputime])
            }),
            mature,
            food,
            census: point.census.clone(),
            top_species: point.top_species.iter().map(|it| (it.episode, it.species, it.population)).collect(),
        }
    }
}

impl PointV1 {
    fn into_point(self, world: WorldKind) -> TimelinePoint {
        let PointV1 {
            counts: [tick, population, births, turns],
            deaths,
            animals,
            mature,
            food,
            census,
            top_species,
        } = self;
        let [battle, exhaustion, fault, mortality, starvation, eaten, removed] = deaths;
        let deaths = Deaths { battle, exhaustion, fault, mortality, starvation, eaten, removed };
        let animals = animals.map(|(counts, means)| {
            let [species, max_generation, true_births, instructions] = counts;
            let [diversity, generation, genome_length, cputime] = means;
            AnimalSample {
                species,
                diversity,
                generation,
                max_generation,
                genome_length,
                cputime,
                true_births,
                instructions,
            }
        });
        TimelinePoint {
            sample: Sample { world, tick, population, births, deaths, turns, animals, mature, food },
            census,
            top_species: top_species
                .into_iter()
                .map(|(episode, species, population)| SampledSpecies { episode, species, population })
                .collect(),
            task_performers: Vec::new(),
            region_populations: Vec::new(),
        }
    }
}

impl From<&LineageNode> for NodeV1 {
    fn from(node: &LineageNode) -> NodeV1 {
        let episode = &node.episode;
        NodeV1 {
            counts: [episode.id, episode.began, episode.animals, episode.depth, node.last_seen_tick],
            links: [episode.parent, episode.ended, node.ancestor],
            populations: [episode.population, episode.peak],
            flags: [episode.on_record, episode.saved, episode.succeeded, episode.traced],
            hue: episode.hue,
            family: episode.family,
            recorded_ancestor: episode.ancestor,
            genome: episode.genome.clone(),
            parent_genome: node.parent_genome.clone(),
        }
    }
}

impl From<NodeV1> for LineageNode {
    fn from(node: NodeV1) -> LineageNode {
        let [id, began, animals, depth, last_seen_tick] = node.counts;
        let [parent, ended, ancestor] = node.links;
        let [population, peak] = node.populations;
        let [on_record, saved, succeeded, traced] = node.flags;
        let episode = Episode {
            id,
            parent,
            genome: node.genome,
            began,
            ended,
            population,
            peak,
            animals,
            family: node.family,
            ancestor: node.recorded_ancestor,
            depth,
            hue: node.hue,
            on_record,
            saved,
            succeeded,
            traced,
        };
        LineageNode { episode, ancestor, parent_genome: node.parent_genome, last_seen_tick }
    }
}

impl From<&MarkerRecord> for MarkerV1 {
    fn from(record: &MarkerRecord) -> MarkerV1 {
        let MarkerRecord { tick, kind, episode, peak, detail } = record.clone();
        let kind = MARKER_KINDS.iter().position(|&listed| listed == kind).expect("every kind is listed");
        MarkerV1 { tick, kind, episode, peak, detail }
    }
}

impl From<&Keyframe> for KeyframeV1 {
    fn from(Keyframe { tick, compute_time, state, episodes }: &Keyframe) -> KeyframeV1 {
        let compute_micros = compute_time.as_micros() as u64;
        KeyframeV1 { tick: *tick, compute_micros, state: state.to_vec(), episodes: episodes.to_vec() }
    }
}

impl From<KeyframeV1> for Keyframe {
    fn from(KeyframeV1 { tick, compute_micros, state, episodes }: KeyframeV1) -> Keyframe {
        let compute_time = Duration::from_micros(compute_micros);
        Keyframe { tick, compute_time, state: state.into(), episodes: episodes.into() }
    }
}
