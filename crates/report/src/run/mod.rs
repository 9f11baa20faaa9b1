//! The report on a run. An output directory and the lab's history both give [`records::SeasonRecords`].

mod directory;
mod history;
mod inventions;
mod leaders;
mod overview;
mod plot;
mod records;
mod season;
mod species;
mod task_overview;
mod task_tables;

use std::path::Path;

use refugium_ancestry::modes::ModesOptions;
use refugium_history::history::History;
use refugium_scenario::Result;
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resolved::Scenario;
use schemars::JsonSchema;
use serde::Serialize;

use directory::RunTables;
use overview::SeasonsOverview;
use season::Season;

/// Unless they are requested, no more seasons are reported in full once they take this much.
const MAX_SEASONS_BYTES: usize = 3_000_000;

#[derive(Serialize, JsonSchema)]
pub struct RunReport {
    title: String,
    world: WorldKind,
    width: u32,
    height: u32,
    /// The rules at the start, as the genebank names them.
    habitat: String,
    /// It is still running, or was killed.
    unfinished: bool,
    /// A command that replays the last season.
    reproduce: Option<String>,
    /// If there is more than a first season.
    #[serde(rename = "night")]
    overview: Option<SeasonsOverview>,
    /// Those that are reported in full, oldest first.
    seasons: Vec<Season>,
}

impl RunReport {
    pub fn from_directory(
        path: &Path,
        title: String,
        requested: &[u64],
        modes: ModesOptions,
    ) -> Result<RunReport> {
        let mut tables = RunTables::read(path)?;
        let recorded = tables.list_seasons(path, requested)?;
        let selected = match requested {
            [] => overview::select_notable_seasons(&tables.ended_seasons, &recorded),
            _ => requested.into(),
        };
        let task_overview = tables.build_task_overview();
        let mut seasons = Vec::new();
        let mut total_bytes = 0;
        for season_id in selected {
            let Some(records) = tables.take_season(season_id) else { continue };
            let season = Season::new(records, &tables.scenario);
            total_bytes += serde_json::to_vec(&season).map_or(0, |json| json.len());
            if total_bytes > MAX_SEASONS_BYTES && requested.is_empty() && !seasons.is_empty() {
                break;
            }
            seasons.push(season);
        }
        seasons.sort_by_key(|season| season.id);
        let season_count = if requested.is_empty() { seasons.len() } else { 1 };
        for season in &mut seasons {
            season.modes = tables.compute_modes(season.id, &ModesOptions { season_count, ..modes })?;
        }

        let mut report = RunReport::new(title, &tables.scenario, seasons);
        report.unfinished = tables.summary.is_none();
        report.reproduce = tables.get_summary_text("reproduce");
        if recorded != [1] {
            report.overview = Some(SeasonsOverview::new(
                &tables.ended_seasons,
                recorded[0],
                tables.get_summary_text("advice"),
                task_overview,
                tables.world_count,
            ));
        }
        Ok(report)
    }

    pub fn from_history(history: &History, title: String, season: u64) -> RunReport {
        let scenario = history.run().scenario();
        RunReport::new(title, scenario, vec![Season::new(history::build_records(history, season), scenario)])
    }

    pub fn list_opening_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if let Some(overview) = &self.overview {
            sentences.extend_from_slice(&overview.sentences);
            sentences.extend(self.seasons.last().map(|season| format!("In season {}:", season.id)));
        }
        if let Some(season) = self.seasons.last() {
            sentences.extend_from_slice(&season.sentences);
            sentences.extend(season.termination.as_ref().map(|termination| termination.explanation.clone()));
            sentences.extend_from_slice(&season.caveats);
        }
        if self.unfinished {
            sentences.push("The run is still going on, or was killed.".into());
        }
        sentences
    }

    fn new(title: String, scenario: &Scenario, seasons: Vec<Season>) -> RunReport {
        let Scenario { world, width, height, .. } = *scenario;
        let habitat = scenario.rules.habitat();
        RunReport {
            title,
            world,
            width,
            height,
            habitat,
            unfinished: false,
            reproduce: None,
            overview: None,
            seasons,
        }
    }
}
