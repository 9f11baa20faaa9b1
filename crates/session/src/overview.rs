//! The slowly changing part of a frame: the timeline, the ranking and the selected species.

use std::time::Duration;

use refugium_animals::Episode;
use refugium_history::family::build_tree_rows;
use refugium_history::history::History;
use refugium_history::listing::CodeLine;
use refugium_render::colors;
use refugium_simulation::leader::rank_species;

use crate::protocol::frame::{BranchChoice, Notification, Overview, RankingRow, SpeciesDetail};
use crate::selection::SpeciesSelection;

const RANKING_LENGTH: usize = 30;
const LOG_LENGTH: usize = 100;
const NOTIFICATION_DURATION: Duration = Duration::from_secs(5);

/// Reduces the species' markers to one notification at a time.
#[derive(Default)]
pub struct NotificationThrottle {
    /// With the time at which it appeared.
    current: Option<(Duration, Notification)>,
    last_notified_tick: u64,
}

impl NotificationThrottle {
    /// Nothing up to `tick` is notified.
    pub fn from_tick(tick: u64) -> NotificationThrottle {
        NotificationThrottle { current: None, last_notified_tick: tick }
    }

    pub fn update(&mut self, history: &History, now: Duration) -> Option<Notification> {
        let tick = history.run().tick();
        if tick < self.last_notified_tick {
            *self = NotificationThrottle::from_tick(tick);
        } else if self
            .current
            .as_ref()
            .is_none_or(|(start_time, _)| now >= *start_time + NOTIFICATION_DURATION)
        {
            let top = history.find_top_marker_after(self.last_notified_tick);
            self.current = top.map(|(marker, other_count)| (now, Notification { marker, other_count }));
            self.last_notified_tick = tick;
        }
        self.current.as_ref().map(|(_, notification)| notification.clone())
    }
}

/// `is_reporting` says whether the world's reports are reaching a genebank.
pub fn build_overview(
    history: &mut History,
    selection: &SpeciesSelection,
    notification: Option<Notification>,
    is_reporting: bool,
) -> Overview {
    let animal_id = history.pin_episode(selection.episode());
    let world = history.run().world();
    let living = rank_species(history.run().into());
    let mut ranking = Vec::new();
    for episode in living.iter().take(RANKING_LENGTH) {
        ranking.push(RankingRow {
            episode: episode.id,
            name: history.names.get_name(episode.genome.id()),
            colour: colors::to_css(colors::species_color(episode.hue)),
            population: episode.population,
            fraction: f64::from(episode.population) / world.population() as f64,
            words: episode.genome.words().len(),
        });
    }
    let selected_species = selection.episode().and_then(|id| {
        let living = living.iter().copied().find(|episode| episode.id == id);
        build_species_detail(history, id, living, animal_id, is_reporting)
    });
    let branches = history.list_branches().into_iter();
    Overview {
        timeline: history.build_timeline(),
        ranking,
        selected_species,
        placeable_species: selection.list_choices(history),
        log: history.list_latest_markers(LOG_LENGTH),
        notification,
        branches: branches.map(|(info, _)| BranchChoice { id: info.id, fork_tick: info.fork_tick }).collect(),
        branch_id: history.branch().id,
    }
}

fn build_species_detail(
    history: &History,
    id: u64,
    living: Option<&Episode>,
    animal_id: Option<u64>,
    is_reporting: bool,
) -> Option<SpeciesDetail> {
    let world = history.run().world().animals()?;
    let node = history.lineage().get(id)?;
    let episode = living.unwrap_or(&node.episode);
    let names = &history.names;
    let standing = if episode.began > world.tick() {
        "yet to come"
    } else if living.is_none() {
        "extinct"
    } else if episode.succeeded {
        "succeeded"
    } else if episode.saved {
        "established"
    } else if episode.parent.is_none() {
        "founder"
    } else {
        "not yet established"
    };
    let parent_genome = node.parent_genome.as_ref();
    Some(SpeciesDetail {
        episode: id,
        id: episode.genome.id().to_hex(),
        name: names.get_name(episode.genome.id()),
        colour: colors::to_css(colors::species_color(episode.hue)),
        family: names.get_name(episode.family),
        parent: parent_genome.map(|parent| names.get_name(parent.id())),
        standing,
        is_reported: episode.on_record && is_reporting,
        population: living.map_or(0, |episode| episode.population),
        peak: episode.peak,
        start_tick: episode.began,
        end_tick: episode.ended,
        animal_id,
        relatives: build_tree_rows(id, history.lineage(), world, names),
        code: CodeLine::compare(episode.genome.words(), parent_genome.map(|parent| parent.words())),
    })
}
