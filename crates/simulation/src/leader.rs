//! The one definition of leader, peak and share, for the records, the report and the lab.
//!
//! - The *leader* at a tick is the species with the most living animals; of equals, the older episode.
//! - An episode's *peak* is the most of its animals that were alive at once, counted at every birth.
//! - A species' *share* at a tick is its own animals over all living animals at that tick.

use refugium_animals::Episode;
use refugium_genome::SpeciesId;
use serde::Serialize;

use crate::rank::get_rank_key;
use crate::sink::RunView;

/// One of the most numerous species.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Leader {
    pub id: SpeciesId,
    pub name: String,
    pub nickname: Option<String>,
    pub population: u32,
    /// The name of the founder that it descends from.
    pub family: String,
    /// The length of its genome.
    pub words: usize,
    /// The tick at which its episode began.
    pub since: u64,
}

/// The living species, leader first.
pub fn rank_species<'a>(run: RunView<'a>) -> Vec<&'a Episode> {
    let mut episodes = run.episodes();
    episodes.sort_unstable_by_key(|episode| get_rank_key(episode.population.into(), episode.id));
    episodes
}

/// The first `count` of [`rank_species`].
pub fn list_leaders(run: RunView, count: usize) -> Vec<Leader> {
    let scenario = run.scenario();
    let mut leaders = Vec::new();
    for episode in rank_species(run).into_iter().take(count) {
        let id = episode.genome.id();
        let name = id.to_string();
        leaders.push(Leader {
            id,
            nickname: scenario.find_nickname(id).filter(|nickname| *nickname != name).map(String::from),
            name,
            population: episode.population,
            family: scenario.get_display_name(episode.family),
            words: episode.genome.words().len(),
            since: episode.began,
        });
    }
    leaders
}
