//! Who led, and when. Leaders are read from the records, never recomputed.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::IndexMap;
use refugium_scenario::format::{format_count, format_percent, format_thousands};
use schemars::JsonSchema;
use serde::Serialize;

use super::records::{SeasonRecords, to_recorded_id};

const MAX_LISTED_LEADERS: usize = 9;

/// A species that has led.
#[derive(Serialize, JsonSchema)]
pub struct DominantSpecies {
    /// Null if the species was too small for the records to give it one.
    pub episode: Option<u64>,
    name: String,
    /// For CSS.
    colour: String,
    /// The first tick at which the records have it as the leader.
    tick: u64,
    /// Who led until then. Null if nobody did, or if the records may lack leaders.
    displaced: Option<String>,
    /// The fraction of the recorded ticks for which it led. Null if the records may lack leaders.
    share_of_time: Option<f32>,
    /// Its largest share of the animals at any sample, whether or not it led then.
    greatest_share: Option<f32>,
}

/// An unbroken period with one leader.
pub struct Period {
    pub episode: u64,
    pub start_tick: u64,
    pub end_tick: u64,
}

pub struct Succession<'a> {
    records: &'a SeasonRecords,
    pub periods: Vec<Period>,
    /// In the order in which they first led.
    totals: IndexMap<u64, LeaderTotals>,
}

struct LeaderTotals {
    first_tick: u64,
    predecessor: Option<u64>,
    duration: u64,
}

impl<'a> Succession<'a> {
    pub fn new(records: &'a SeasonRecords) -> Succession<'a> {
        let mut changes = records.leader_changes.clone();
        changes.dedup_by_key(|(_, leader)| *leader);
        let mut periods = Vec::new();
        let mut totals = IndexMap::new();
        let mut predecessor = None;
        for (index, &(start_tick, leader)) in changes.iter().enumerate() {
            if let Some(episode) = leader {
                let end_tick = changes.get(index + 1).map_or(records.last_sample().tick, |&(tick, _)| tick);
                periods.push(Period { episode, start_tick, end_tick });
                let first_totals = LeaderTotals { first_tick: start_tick, predecessor, duration: 0 };
                totals.entry(episode).or_insert(first_totals).duration += end_tick - start_tick;
            }
            predecessor = leader;
        }
        Succession { records, periods, totals }
    }

    /// In a world that has died out, this is the last species that led.
    pub fn get_last_leader(&self) -> Option<u64> {
        self.periods.last().map(|period| period.episode)
    }

    /// The last leader and those that led longest, in the order in which they first led.
    pub fn list_notable_leaders(&self) -> Vec<DominantSpecies> {
        let mut leaders: Vec<_> = self.totals.iter().collect();
        leaders.sort_by_key(|&(&episode, totals)| {
            Reverse((Some(episode) == self.get_last_leader(), totals.duration))
        });
        leaders.truncate(MAX_LISTED_LEADERS);
        leaders.sort_by_key(|(_, totals)| totals.first_tick);
        let phylogeny = &self.records.phylogeny;
        let is_complete = !self.records.coverage.may_lack_leaders;
        let to_row = |(&episode, totals): (&u64, &LeaderTotals)| DominantSpecies {
            episode: to_recorded_id(episode),
            name: phylogeny.get_name(episode),
            colour: phylogeny.get_css_color(episode),
            tick: totals.first_tick,
            displaced: totals.predecessor.filter(|_| is_complete).map(|episode| phylogeny.get_name(episode)),
            share_of_time: is_complete
                .then(|| totals.duration as f32 / self.get_recorded_ticks().max(1) as f32),
            greatest_share: self.find_greatest_share(episode),
        };
        leaders.into_iter().map(to_row).collect()
    }

    pub fn describe_leaders(&self) -> Option<String> {
        let (&episode, totals) = self.totals.iter().min_by_key(|(_, totals)| Reverse(totals.duration))?;
        let name = self.records.phylogeny.get_name(episode);
        // A species that returns has several episodes.
        let names: HashSet<_> = self.totals.keys().map(|&id| self.records.phylogeny.get_name(id)).collect();
        let species = format_count(names.len() as u64, "species");
        if self.records.coverage.may_lack_leaders {
            return Some(format!("At least {species} led."));
        }
        if self.totals.len() == 1 {
            return Some(format!(
                "{name} is the only leader on record, from tick {}.",
                format_thousands(totals.first_tick)
            ));
        }
        let time = format_percent(totals.duration, self.get_recorded_ticks());
        Some(format!("Of the {species} on record as leaders, {name} led longest, for {time} of the time."))
    }

    pub fn describe_end_leader(&self) -> Option<String> {
        let SeasonRecords { phylogeny, abundance, leader_changes, end_leader_name, .. } = self.records;
        let mut sentence = format!("At the end {}", end_leader_name.as_ref()?);
        let Some(&(_, Some(episode))) = leader_changes.last() else { return Some(sentence + " leads.") };
        let root = phylogeny.iter_lineage(episode).last().unwrap_or(episode);
        if root != episode {
            let steps = phylogeny.rows[&episode].depth.saturating_sub(phylogeny.rows[&root].depth);
            sentence += &format!(", {} from {},", format_count(steps, "step"), phylogeny.get_name(root));
        }
        sentence += " leads";
        let last = self.records.last_sample();
        if let Some(&count) = abundance.get(&(episode, last.tick)) {
            sentence += &format!(" with {} of the animals", format_percent(count, last.population));
        }
        Some(sentence + ".")
    }

    fn get_recorded_ticks(&self) -> u64 {
        self.records.last_sample().tick - self.records.first_sample().tick
    }

    fn find_greatest_share(&self, episode: u64) -> Option<f32> {
        let samples = &self.records.samples;
        let mut shares = Vec::new();
        for (&(_, tick), &count) in self.records.abundance.range((episode, 0)..=(episode, u64::MAX)) {
            if let Ok(index) = samples.binary_search_by_key(&tick, |sample| sample.tick) {
                shares.push(count as f32 / samples[index].population.max(1) as f32);
            }
        }
        shares.into_iter().reduce(f32::max)
    }
}
