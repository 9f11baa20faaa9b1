//! `refugium.lineage`, `phylogeny`, `newick`, `modes` and `find_species`.

use std::num::NonZero;
use std::path::PathBuf;

use pyo3::prelude::*;
use refugium_ancestry::lineage::{Line, LineageOptions};
use refugium_ancestry::modes::{Modes, ModesOptions};
use refugium_ancestry::newick::format_newick;
use refugium_ancestry::phylogeny::Phylogeny;
use refugium_runner::bank::LazyBank;
use refugium_runner::records::rows::PhylogenyRow;
use refugium_scenario::Error;
use refugium_scenario::kind::WorldKind;
use refugium_workshop::fitness::AssayOptions;

use crate::columns::Columns;
use crate::convert::from_json;
use crate::error::Result;
use crate::fitness::run_interruptibly;
use crate::genome::Genome;
use crate::tables::build_phylogeny_columns;
use crate::world::World;

/// A world with its records, or the path of an output directory or a snapshot.
#[derive(FromPyObject)]
pub enum RunSource {
    World(Py<World>),
    Path(PathBuf),
}

impl RunSource {
    fn load_phylogeny(&self, py: Python, season: Option<u64>, species: Option<&str>) -> Result<Phylogeny> {
        match self {
            RunSource::World(world) => {
                check_first_season(season)?;
                world.get().with(py, |recorded| Phylogeny::from_recorded_run(recorded))
            }
            RunSource::Path(path) => Ok(py.detach(|| Phylogeny::read(path, season, species))?),
        }
    }

    fn select_rows(
        &self,
        py: Python,
        include: &str,
        season: Option<u64>,
        replay: bool,
    ) -> Result<Vec<PhylogenyRow>> {
        let selection = include.parse()?;
        let mut phylogeny = self.load_phylogeny(py, season, None)?;
        run_interruptibly(py, |cancellation| {
            let on_progress = |_, _| cancellation.check_cancelled();
            if replay {
                phylogeny.replay_season(&on_progress)?;
            }
            phylogeny.select_rows(selection, &on_progress)
        })
    }
}

/// What `refugium lineage --json` prints: the line of descent of the leader, or of `species`.
///
/// `source` is a World, or the path of an output directory or a snapshot.
#[pyfunction]
#[pyo3(signature = (source, species = None, *, season = None, last = None, fitness = true, rounds = None, seed = None, replay = false))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn lineage(
    py: Python,
    source: RunSource,
    species: Option<String>,
    season: Option<u64>,
    last: Option<NonZero<usize>>,
    fitness: bool,
    rounds: Option<u64>,
    seed: Option<u64>,
    replay: bool,
) -> Result<Py<PyAny>> {
    let mut phylogeny = source.load_phylogeny(py, season, species.as_deref())?;
    let options = LineageOptions { species, always_replays: replay, max_step_count: last.map(NonZero::get) };
    let defaults = AssayOptions::default();
    let assay = AssayOptions {
        rounds: rounds.unwrap_or(defaults.rounds),
        seed: seed.unwrap_or(defaults.seed),
        ..defaults
    };
    let lineage = run_interruptibly(py, |cancellation| {
        let mut line = Line::trace(&mut phylogeny, &options, &|_, _| cancellation.check_cancelled())?;
        if fitness {
            line.measure_fitnesses(&assay, cancellation, &|_| {})?;
        }
        Ok(line.lineage)
    })?;
    from_json(py, &lineage)
}

/// The columns of `refugium phylogeny`. `include` is "all", "saved" or "living".
#[pyfunction]
#[pyo3(signature = (source, *, include = "all", season = None, replay = false))]
pub fn phylogeny(
    py: Python,
    source: RunSource,
    include: &str,
    season: Option<u64>,
    replay: bool,
) -> Result<Columns> {
    Ok(build_phylogeny_columns(&source.select_rows(py, include, season, replay)?))
}

/// What `refugium phylogeny --newick` prints.
#[pyfunction]
#[pyo3(signature = (source, *, include = "all", season = None, replay = false))]
pub fn newick(
    py: Python,
    source: RunSource,
    include: &str,
    season: Option<u64>,
    replay: bool,
) -> Result<String> {
    Ok(format_newick(&source.select_rows(py, include, season, replay)?))
}

/// The MODES metrics of a World or an output directory, as `refugium report --season N --json` has them.
#[pyfunction]
#[pyo3(signature = (source, *, season = None, persistence = None, points = None, contests = false))]
pub fn modes(
    py: Python,
    source: RunSource,
    season: Option<u64>,
    persistence: Option<u64>,
    points: Option<usize>,
    contests: bool,
) -> Result<Py<PyAny>> {
    let defaults = ModesOptions::default();
    let filter_generations = persistence.unwrap_or(defaults.filter_generations);
    let options =
        ModesOptions { filter_generations, max_point_count: points, uses_contests: contests, ..defaults };
    let modes = match source {
        RunSource::World(world) => {
            check_first_season(season)?;
            let (rows, scenario) = world.get().with(py, |it| {
                Ok((it.list_rows(|tables| &tables.persistence), it.run().scenario().clone()))
            })?;
            run_interruptibly(py, |cancellation| Modes::from_rows(&rows, &scenario, &options, cancellation))?
        }
        RunSource::Path(path) => {
            run_interruptibly(py, |cancellation| Modes::read(&path, season, &options, cancellation))?
        }
    };
    from_json(py, &modes)
}

/// The genome that the command line takes `name` for: a founder, a species in the genebank, or one that a run named.
///
/// `bank` is as `--bank`. With `source`, a World or an output directory, it looks only in that run.
#[pyfunction]
#[pyo3(signature = (name, source = None, *, bank = None))]
pub fn find_species(
    py: Python,
    name: &str,
    source: Option<RunSource>,
    bank: Option<&Bound<PyAny>>,
) -> Result<Genome> {
    if let Some(source) = source {
        let mut phylogeny = source.load_phylogeny(py, None, Some(name))?;
        let species = run_interruptibly(py, |it| phylogeny.find_species(name, &|_, _| it.check_cancelled()))?;
        return Ok(species.into());
    }
    let bank = match bank {
        Some(bank) => crate::bank::to_lazy_bank(bank)?,
        None => LazyBank::parse(None)?,
    };
    Ok(py.detach(|| refugium_scenario::resources::find_species(name, WorldKind::Animals, &bank))?.into())
}

fn check_first_season(season: Option<u64>) -> refugium_scenario::Result<()> {
    match season {
        None | Some(1) => Ok(()),
        Some(season) => Err(Error::input(format!("`season` is {season}, but a World has only season 1"))),
    }
}
