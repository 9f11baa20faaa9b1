//! `refugium.World`.

use std::path::PathBuf;

use parking_lot::FairMutex;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyMapping, PyType};
use refugium_render::image::encode_png;
use refugium_runner::bank::LazyBank;
use refugium_runner::output_directory::snapshot_archive::SnapshotArchive;
use refugium_runner::output_file::{OutputGuard, OutputKind, write_atomically};
use refugium_runner::recorded_run::RecordedRun;
use refugium_runner::source::NativeResources;
use refugium_scenario::Error;
use refugium_scenario::continuation::RESEED_KEY;
use refugium_scenario::document::deserialize_value;
use refugium_scenario::event::EventEntry;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::limit::Limit;
use refugium_scenario::normalize::normalize_table;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::Draw;
use refugium_simulation::season::{SeasonPolicy, StopReason};
use refugium_simulation::summary::build_summary;
use toml::Table;

use crate::bank;
use crate::columns::Columns;
use crate::convert::{self, Origin, Rectangle, from_json, keywords};
use crate::error::Result;
use crate::genome::Genome;
use crate::grid::Grid;
use crate::tables;
use crate::threads::{in_pool, may_use_threads};

/// A world of animals or cells, with its records.
///
/// `source` is a preset's name, the path of a scenario or a snapshot, or a scenario as a dict.
/// `set` overrides settings by dotted key, and `reseed` gives a snapshot new random streams.
/// Founders are drawn from `bank`, or else from the built-in ones.
#[pyclass(frozen, module = "refugium")]
pub struct World {
    kind: WorldKind,
    /// Boxed, since it needs a stricter alignment than Python gives its objects.
    /// Fair, or a run would take it back at once and keep other threads from looking.
    recorded: Box<FairMutex<RecordedRun>>,
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (source = None, *, seed = None, reseed = None, set = None, bank = None, sample_every = None))]
    fn new(
        py: Python,
        source: Option<&Bound<PyAny>>,
        seed: Option<i128>,
        reseed: Option<i128>,
        set: Option<&Bound<PyMapping>>,
        bank: Option<&Bound<PyAny>>,
        sample_every: Option<&Bound<PyAny>>,
    ) -> Result<World> {
        let seed = seed.map(convert_seed).transpose()?;
        let overrides = PyDict::new(py);
        if let Some(set) = set {
            overrides.update(set)?;
        }
        if let Some(seed) = reseed {
            overrides.set_item(RESEED_KEY, convert_seed(seed)?)?;
        }
        let origin = Origin::new(source, "animals", Some(overrides.as_mapping()), seed)?;
        let every = sample_every.map(convert::limit).transpose()?;
        let bank = bank.map(bank::to_lazy_bank).transpose()?.unwrap_or_else(LazyBank::none);
        World::make(py, || RecordedRun::new(origin.open(&bank)?.start_run(Draw::Bank)?, every))
    }

    /// Runs for `ticks` more, or `until` a tick, or else to the scenario's end, and gives this world.
    ///
    /// It stops early if nobody lives. Other threads run meanwhile, and Ctrl-C leaves the world intact.
    /// The directory `archive` gets a snapshot at each multiple of `archive_every`.
    #[pyo3(signature = (ticks = None, *, until = None, archive = None, archive_every = None))]
    fn run<'py>(
        slf: Bound<'py, World>,
        ticks: Option<&Bound<PyAny>>,
        until: Option<&Bound<PyAny>>,
        archive: Option<PathBuf>,
        archive_every: Option<&Bound<PyAny>>,
    ) -> Result<Bound<'py, World>> {
        let (py, world) = (slf.py(), slf.get());
        let (now, end) = world.with_lock(py, |it| (it.run().tick(), it.run().scenario().ticks));
        let last = match (ticks.map(convert::limit).transpose()?, until.map(convert::limit).transpose()?) {
            (Some(_), Some(_)) => Err(Error::input("give either `ticks` or `until`"))?,
            (None, Some(until)) if until.get() < now => {
                Err(Error::input(format!("the world is at tick {} already", format_thousands(now))))?
            }
            (Some(ticks), None) => Limit::new(now + ticks.get()),
            (None, until) => until.unwrap_or(end),
        };
        let archive = match (archive, archive_every.map(convert::limit).transpose()?) {
            (Some(directory), Some(interval)) => {
                SnapshotArchive::check_interval(interval.get(), now, last)?;
                Some(SnapshotArchive { directory, interval: interval.get(), has_seasons: false })
            }
            (None, None) => None,
            _ => Err(Error::input("give both `archive` and `archive_every`, or neither"))?,
        };
        if let Some(archive) = &archive {
            world.with(py, |it| archive.add_if_due(it.run()))?;
        }
        // Between two batches Python may take a signal, and another thread may look at the world.
        while world.with(py, |it| advance_with_archive(it, last.get(), archive.as_ref()))? {
            py.check_signals()?;
        }
        Ok(slf)
    }

    /// Gives this world new random streams from this tick on, as `--reseed` does, and returns it.
    fn reseed<'py>(slf: Bound<'py, World>, seed: i128) -> Result<Bound<'py, World>> {
        let entry = EventEntry { reseed: Some(convert_seed(seed)?), ..EventEntry::default() };
        slf.get().apply_event(slf.py(), entry)?;
        Ok(slf)
    }

    /// "animals", "cells" or "meadow".
    #[getter]
    fn kind(&self) -> &str {
        self.kind.name()
    }

    #[getter]
    fn width(&self, py: Python) -> u32 {
        self.with_lock(py, |it| it.run().scenario().width)
    }

    #[getter]
    fn height(&self, py: Python) -> u32 {
        self.with_lock(py, |it| it.run().scenario().height)
    }

    #[getter]
    fn seed(&self, py: Python) -> u64 {
        self.with_lock(py, |it| it.run().scenario().seed)
    }

    /// The last tick that has been run.
    #[getter]
    fn tick(&self, py: Python) -> u64 {
        self.with_lock(py, |it| it.run().tick())
    }

    #[getter]
    fn population(&self, py: Python) -> Result<u64> {
        self.with(py, |it| Ok(it.run().world().population()))
    }

    /// Of the whole state, as the command line prints it.
    #[getter]
    fn checksum(&self, py: Python) -> Result<String> {
        self.with(py, |it| Ok(it.run().world().checksum()))
    }

    /// A copy of the rules as they are now.
    #[getter]
    fn rules(&self, py: Python) -> Result<Py<PyAny>> {
        from_json(py, &self.with_lock(py, |it| it.run().world().rules()))
    }

    /// A scenario file's text that replays this world up to now, with all that was done to it.
    #[getter]
    fn scenario(&self, py: Python) -> String {
        self.with_lock(py, |it| {
            Scenario { ticks: Limit::new(it.run().tick()), ..it.run().scenario().clone() }.to_toml()
        })
    }

    /// The figures that `refugium run --json` prints.
    fn summary(&self, py: Python) -> Result<Py<PyAny>> {
        let summary = self.with(py, |it| {
            let stop = SeasonPolicy::SINGLE_RUN.find_stop_reason(it.run());
            Ok(build_summary(it.run(), stop.unwrap_or(StopReason::Ticks)))
        });
        from_json(py, &summary?)
    }

    /// What `refugium run --state` writes: every animal's memory and threads.
    fn state(&self, py: Python) -> Result<Py<PyAny>> {
        let mut json = Vec::new();
        self.with(py, |it| Ok(it.run().write_state(&mut json)?))?;
        convert::loads(py, &json)
    }

    /// A new array, indexed [y, x].
    ///
    /// Cells have the layers occupied, mature and food. Animals have occupied and walls, and episode, facing,
    /// cputime, generation and age, which are -1 on an empty square. The meadow also has food, fertility and tasks.
    #[pyo3(signature = (layer = "occupied"))]
    fn grid(&self, py: Python, layer: &str) -> Result<Grid> {
        self.with(py, |it| Grid::of(it.run().world(), layer))
    }

    /// Columns with a row for each living animal.
    fn animals(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::animals(it.run()))
    }

    /// Columns with a row for each living cell.
    fn cells(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::cells(it.run()))
    }

    /// Columns with a row for each living species and its genome, the commonest first.
    fn species(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::species(it.run()))
    }

    /// The columns of stats.csv. Births and deaths count since the row before.
    fn stats(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::stats(it))
    }

    /// The columns of abundance.csv: the larger species' numbers over time.
    fn abundance(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::abundance(it))
    }

    /// The columns of clades.csv: the whole population over time, by ancestor.
    fn clades(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::clades(it))
    }

    /// The columns of tasks.csv: the performers of each logic task over time.
    fn tasks(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::tasks(it))
    }

    /// The columns of regions.csv: the statistics of each named region over time.
    fn regions(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::regions(it))
    }

    /// The columns of families.csv: the population of each founder's family over time.
    fn families(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::families(it))
    }

    /// The columns of resolution.csv: how detailed the other records are from each tick on.
    fn resolution(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::resolution(it))
    }

    /// The columns of events.csv: rises, extinctions and what was done to the world.
    fn events(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::events(it))
    }

    /// The columns of phylogeny.csv, parents first.
    fn phylogeny(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::phylogeny(it))
    }

    /// The columns of persistence.csv: whose descendants were still alive 50 generations later.
    fn persistence(&self, py: Python) -> Result<Columns> {
        self.with(py, |it| tables::persistence(it))
    }

    /// Adds animals of a genome, or cells, on free squares, and tells how many found one.
    ///
    /// The settings are those of a scenario's [[animals]] or [[cells]], such as count, or x and y.
    #[pyo3(signature = (genome = None, *, area = None, **settings))]
    fn add(
        &self,
        py: Python,
        genome: Option<&Genome>,
        area: Option<Rectangle>,
        settings: Option<&Bound<PyDict>>,
    ) -> Result<u64> {
        if genome.is_some() && self.kind == WorldKind::Cells {
            Err(Error::input("cells have no genomes"))?;
        }
        let described = genome.map(|genome| Table::try_from(&genome.group)).transpose();
        let mut add = described.map_err(Error::system)?.unwrap_or_default();
        add.extend(keywords(settings)?);
        self.apply_event(py, EventEntry { add: Some(add), ..build_event_in_area(area) })
    }

    /// Removes a random share of those that live in an area, by default all, and tells how many.
    #[pyo3(signature = (share = 1.0, *, area = None))]
    fn kill(&self, py: Python, share: f64, area: Option<Rectangle>) -> Result<u64> {
        self.apply_event(py, EventEntry { kill: Some(share), ..build_event_in_area(area) })
    }

    /// Changes rules from now on, as in set_rules(mortality=1e-4).
    #[pyo3(signature = (**rules))]
    fn set_rules(&self, py: Python, rules: Option<&Bound<PyDict>>) -> Result<()> {
        self.apply_event(py, EventEntry { set: Some(keywords(rules)?), ..build_event_in_area(None) })
            .map(drop)
    }

    /// Lays food: a number, an array indexed [y, x], a pattern, or a CSV or PNG file.
    #[pyo3(signature = (food, *, area = None))]
    fn set_food(&self, py: Python, food: &Bound<PyAny>, area: Option<Rectangle>) -> Result<()> {
        self.apply_layout(py, "food", food, area).map(drop)
    }

    /// Builds walls where a layout is true or above 0, removes the others, and tells how many animals that killed.
    #[pyo3(signature = (walls, *, area = None))]
    fn set_walls(&self, py: Python, walls: &Bound<PyAny>, area: Option<Rectangle>) -> Result<u64> {
        self.apply_layout(py, "walls", walls, area)
    }

    /// Sets what each square's food gains at a growth, from 0 to 255. It takes any layout, as set_food does.
    #[pyo3(signature = (fertility, *, area = None))]
    fn set_fertility(&self, py: Python, fertility: &Bound<PyAny>, area: Option<Rectangle>) -> Result<()> {
        self.apply_layout(py, "fertility", fertility, area).map(drop)
    }

    /// A picture of the world, as the bytes of a PNG file.
    fn png(&self, py: Python) -> Result<Vec<u8>> {
        self.with(py, |it| encode_png(it.run().world()))
    }

    /// Writes a snapshot, which World(path) and the command line open. Unlike a pickle, it has no records.
    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        OutputGuard::default().check_output(&path, OutputKind::Snapshot)?;
        self.with(py, |it| write_atomically(&path, |out| out.write_all(&it.encode_snapshot())))
    }

    /// An independent world with the same state and records.
    fn copy(&self, py: Python) -> Result<World> {
        self.with(py, |it| Ok(World::from(it.clone())))
    }

    fn __copy__(&self, py: Python) -> Result<World> {
        self.copy(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,))> {
        let bytes = self.with(py, |it| Ok(it.to_bytes()))?;
        Ok((py.get_type::<World>().getattr("_unpickle")?, (PyBytes::new(py, &bytes),)))
    }

    #[classmethod]
    fn _unpickle(class: &Bound<PyType>, bytes: &[u8]) -> Result<World> {
        World::make(class.py(), || RecordedRun::from_bytes(bytes))
    }

    fn __repr__(&self, py: Python) -> Result<String> {
        self.with(py, |it| {
            let Scenario { width, height, seed, .. } = it.run().scenario();
            let (kind, tick) = (self.kind.name(), format_thousands(it.run().tick()));
            let living = format_count(it.run().world().population(), self.kind.info().entity_name);
            Ok(format!("<World {kind} {width} x {height}, seed {seed}: {living} at tick {tick}>"))
        })
    }

    /// What a notebook shows.
    fn _repr_png_(&self, py: Python) -> Result<Vec<u8>> {
        self.png(py)
    }
}

impl World {
    /// Works on the run without the GIL.
    pub fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut RecordedRun) -> refugium_scenario::Result<T> + Send,
    ) -> Result<T> {
        Ok(self.with_lock(py, |it| {
            if may_use_threads(it.run().scenario()) { in_pool(|| work(it)) } else { work(it) }
        })?)
    }

    /// For what is at hand, whatever the size of the world.
    fn with_lock<T: Send>(&self, py: Python, read: impl FnOnce(&mut RecordedRun) -> T + Send) -> T {
        py.detach(|| read(&mut self.recorded.lock()))
    }

    fn make(
        py: Python,
        build: impl FnOnce() -> refugium_scenario::Result<RecordedRun> + Send,
    ) -> Result<World> {
        Ok(py.detach(|| in_pool(build))?.into())
    }

    /// `action` is the key of an event that takes a layout.
    fn apply_layout(
        &self,
        py: Python,
        action: &str,
        layout: &Bound<PyAny>,
        area: Option<Rectangle>,
    ) -> Result<u64> {
        let mut table = Table::from_iter([(action.to_owned(), convert::value(layout)?)]);
        normalize_table(&mut table);
        let entry = deserialize_value(table.into())?;
        self.apply_event(py, EventEntry { area: area.map(|it| it.0), ..entry })
    }

    fn apply_event(&self, py: Python, entry: EventEntry) -> Result<u64> {
        self.with(py, |it| it.apply_event(entry, &NativeResources::new("", &LazyBank::none())))
    }
}

impl From<RecordedRun> for World {
    fn from(recorded: RecordedRun) -> World {
        World { kind: recorded.run().scenario().world, recorded: Box::new(FairMutex::new(recorded)) }
    }
}

fn convert_seed(seed: i128) -> refugium_scenario::Result<u64> {
    u64::try_from(seed).map_err(|_| Error::input(format!("the seed must be from 0 to {}", i64::MAX)))
}

/// As [`RecordedRun::advance`], and stops the batch where `archive` needs a snapshot.
fn advance_with_archive(
    recorded: &mut RecordedRun,
    last_tick: u64,
    archive: Option<&SnapshotArchive>,
) -> refugium_scenario::Result<bool> {
    let Some(archive) = archive else { return recorded.advance(last_tick) };
    recorded.advance(last_tick.min(archive.find_next_tick(recorded.run().tick())))?;
    let run = recorded.run();
    archive.add_if_due(run)?;
    Ok(run.tick() < last_tick && !run.is_dead())
}

fn build_event_in_area(area: Option<Rectangle>) -> EventEntry {
    EventEntry { area: area.map(|it| it.0), ..EventEntry::default() }
}
