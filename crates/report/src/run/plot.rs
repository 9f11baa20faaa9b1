//! The Muller plot of a season, with its leaders marked.

use std::collections::BTreeMap;

use refugium_render::charts::build_maturity_bands;
use refugium_render::muller::{Band, layout_bands};
use refugium_simulation::sample::Sample;
use schemars::JsonSchema;
use serde::Serialize;

use super::leaders::Period;
use super::records::{Census, SeasonRecords, to_recorded_id};

pub const MAX_POINTS: usize = 300;
/// Stands for the animals that a census does not list. No episode has this id.
const UNLISTED: u64 = 0;
const UNLISTED_COLOR: &str = "#344252";

#[derive(Default, Serialize, JsonSchema)]
pub struct Plot {
    ticks: Vec<u64>,
    bands: Vec<Band>,
    /// Who led when, without periods that are too short to see. Empty if the records may lack leaders.
    #[serde(rename = "reigns")]
    periods: Vec<DominancePeriod>,
    #[serde(rename = "pins")]
    anchors: Vec<LabelAnchor>,
}

#[derive(Serialize, JsonSchema)]
struct DominancePeriod {
    episode: Option<u64>,
    name: String,
    /// For CSS.
    colour: String,
    from: u64,
    to: u64,
}

/// Where a leader's band has the most space for a label.
#[derive(Serialize, JsonSchema)]
struct LabelAnchor {
    episode: u64,
    tick: u64,
    /// In thousandths of the plot's height.
    height: u16,
}

impl Plot {
    pub fn from_maturity(samples: &[Sample]) -> Plot {
        let ticks = samples.iter().map(|sample| sample.tick).collect();
        Plot { ticks, bands: build_maturity_bands(samples), ..Plot::default() }
    }

    pub fn from_species(records: &SeasonRecords, periods: &[Period], labelled_episodes: &[u64]) -> Plot {
        let phylogeny = &records.phylogeny;
        let groups = group_censuses(&records.censuses);
        let ticks: Vec<u64> = groups.iter().map(|group| group[group.len() / 2].tick).collect();
        let sums: Vec<_> = groups.into_iter().map(sum_censuses).collect();
        let sums: Vec<_> = sums.iter().map(Vec::as_slice).collect();
        let get_parent = |episode| {
            // A species of unknown descent opens inside the band of the unlisted.
            let is_unknown = episode != UNLISTED && !phylogeny.rows.contains_key(&episode);
            if is_unknown { Some(UNLISTED) } else { phylogeny.get_parent(episode) }
        };
        let mut bands = layout_bands(&sums, get_parent, labelled_episodes);
        for band in &mut bands {
            band.episode.take_if(|episode| *episode == UNLISTED);
            band.name = band.episode.map_or("rarer species".into(), |episode| phylogeny.get_name(episode));
            band.colour =
                band.episode.map_or(UNLISTED_COLOR.into(), |episode| phylogeny.get_css_color(episode));
        }

        let min_duration =
            (records.last_sample().tick - records.first_sample().tick) / (2 * MAX_POINTS as u64);
        let mut visible_periods = Vec::new();
        for &Period { episode, start_tick: from, end_tick: to } in periods {
            if to - from > min_duration && !records.coverage.may_lack_leaders {
                let name = phylogeny.get_name(episode);
                visible_periods.push(DominancePeriod {
                    episode: to_recorded_id(episode),
                    name,
                    colour: phylogeny.get_css_color(episode),
                    from,
                    to,
                });
            }
        }
        let anchors =
            labelled_episodes.iter().filter_map(|&episode| find_anchor(episode, &bands, &ticks)).collect();
        Plot { ticks, bands, periods: visible_periods, anchors }
    }
}

/// The first census, the last, and those between in groups of one size.
fn group_censuses(censuses: &[Census]) -> Vec<&[Census]> {
    let [first, between @ .., last] = censuses else { return censuses.chunks(1).collect() };
    let mut groups = vec![std::slice::from_ref(first)];
    groups.extend(between.chunks(between.len().div_ceil(MAX_POINTS).max(1)));
    groups.push(std::slice::from_ref(last));
    groups
}

fn sum_censuses(group: &[Census]) -> Vec<(u64, u64)> {
    let mut sums = BTreeMap::<u64, u64>::new();
    for census in group {
        let mut unlisted_count = census.population;
        for &(episode, count) in &census.counts {
            *sums.entry(episode).or_default() += count;
            unlisted_count = unlisted_count.saturating_sub(count);
        }
        *sums.entry(UNLISTED).or_default() += unlisted_count;
    }
    sums.into_iter().collect()
}

fn find_anchor(episode: u64, bands: &[Band], ticks: &[u64]) -> Option<LabelAnchor> {
    let band_index = bands.iter().position(|band| band.episode == Some(episode))?;
    let get_extent = |band: &Band, tick_index: usize| {
        let index = tick_index.checked_sub(band.first)?;
        Some((*band.lower.get(index)?, band.upper[index])).filter(|(lower, upper)| lower < upper)
    };
    let mut best = None;
    for (tick_index, &tick) in ticks.iter().enumerate() {
        let Some((mut bottom, top)) = get_extent(&bands[band_index], tick_index) else { continue };
        // A label at the very edge would be cut in half.
        let is_inside = tick_index.min(ticks.len() - 1 - tick_index) >= ticks.len() / 50;
        // Later bands are painted over this one.
        let mut covered: Vec<_> =
            bands[band_index + 1..].iter().filter_map(|it| get_extent(it, tick_index)).collect();
        covered.sort_unstable();
        for (lower, upper) in covered.into_iter().chain([(top, top)]) {
            let gap = lower.min(top).saturating_sub(bottom);
            best = best.max(Some((gap > 0, is_inside, gap, tick, bottom.min(top) + gap / 2)));
            bottom = bottom.max(upper);
        }
    }
    let (.., tick, height) = best?;
    Some(LabelAnchor { episode, tick, height })
}
