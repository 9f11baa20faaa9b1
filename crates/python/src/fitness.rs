//! `refugium.fitness`, `refugium.mutants` and `refugium.tournament`.

#![expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyMapping;
use refugium_figure::FigureFile;
use refugium_runner::output_file::OutputGuard;
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::{AssayOptions, compare_fitness};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::mutants::{MutantOptions, parse_mutation_kind, scan_mutants};
use refugium_workshop::subject::GenomeUnderTest;
use refugium_workshop::tournament::{DEFAULT_INVADER_FRACTION, Format, Tournament, collect_entrants};

use crate::convert::from_json;
use crate::error::Result;
use crate::genome::Genome;
use crate::habitat::{load_habitat, refuse_changes};
use crate::threads::in_pool;
use crate::world::World;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// `invade=True` or `invade=0.01`.
#[derive(FromPyObject)]
pub enum InvadeArgument {
    Switch(bool),
    Fraction(f64),
}

/// The selection coefficient of `challenger` in a population of `resident`: what `refugium fitness --json` prints.
///
/// Each is a Genome, or a World, which stands for its whole population. An option that is None has the command's default.
#[pyfunction(name = "fitness")]
#[pyo3(signature = (challenger, resident, world = None, *, set = None, rounds = None, generations = None, share = None,
    handicap = 0.0, seed = None, mutation = false))]
pub fn measure_fitness(
    challenger: &Bound<PyAny>,
    resident: &Bound<PyAny>,
    world: Option<&Bound<PyAny>>,
    set: Option<&Bound<PyMapping>>,
    rounds: Option<u64>,
    generations: Option<u64>,
    share: Option<f64>,
    handicap: f64,
    seed: Option<u64>,
    mutation: bool,
) -> Result<Py<PyAny>> {
    let subjects = [load_entrant(challenger, "challenger")?, load_entrant(resident, "resident")?];
    let habitat = resolve_habitat(challenger.py(), &subjects, world, set)?;
    let defaults =
        AssayOptions { handicap, mutation: mutation || sets_mutation_rate(set)?, ..AssayOptions::default() };
    let options = override_options(defaults, rounds, generations, share, seed);
    let comparison = run_interruptibly(challenger.py(), |cancellation| {
        compare_fitness(&subjects[0], Some(&subjects[1]), &habitat, &options, cancellation, drop)
    })?;
    from_json(challenger.py(), &comparison)
}

/// The fitness effects of a genome's one-step mutants: what `refugium mutants --json` prints.
///
/// `picture` is the path of a .png or .svg file to draw. An option that is None has the command's default.
#[pyfunction(name = "mutants")]
#[pyo3(signature = (genome, world = None, *, set = None, samples = None, kinds = Vec::new(), rounds = None,
    generations = None, share = None, seed = None, full_size = false, picture = None))]
pub fn measure_mutants(
    py: Python,
    genome: &Genome,
    world: Option<&Bound<PyAny>>,
    set: Option<&Bound<PyMapping>>,
    samples: Option<u64>,
    kinds: Vec<String>,
    rounds: Option<u64>,
    generations: Option<u64>,
    share: Option<f64>,
    seed: Option<u64>,
    full_size: bool,
    picture: Option<PathBuf>,
) -> Result<Py<PyAny>> {
    let subjects = [genome.to_subject()?];
    let habitat = resolve_habitat(py, &subjects, world, set)?;
    let defaults = MutantOptions::default();
    let options = MutantOptions {
        kinds: kinds
            .iter()
            .map(|name| parse_mutation_kind(name))
            .collect::<refugium_scenario::Result<_>>()?,
        sample_count: samples.unwrap_or(defaults.sample_count),
        is_full_size: full_size,
        assay: override_options(defaults.assay, rounds, generations, share, seed),
    };
    let figure = picture.map(|path| FigureFile::check(&path, &mut OutputGuard::default())).transpose()?;
    let scan = run_interruptibly(py, |cancellation| {
        let scan = scan_mutants(&subjects[0], &habitat, &options, cancellation, drop)?;
        figure.map(|figure| figure.write_mutants(&scan)).transpose()?;
        Ok(scan)
    })?;
    from_json(py, &scan)
}

/// Ranks the entrants by seeded contests: what `refugium tournament --json` prints.
///
/// Each is a Genome, or a World, which stands for its whole population. An option that is None has the command's default.
#[pyfunction(name = "tournament")]
#[pyo3(signature = (entrants, world = None, *, set = None, founders = false, duels = false, rounds = None, ticks = None,
    count = None, seed = None, mutation = false, fitness = true, invade = None))]
pub fn run_tournament(
    entrants: &Bound<PyAny>,
    world: Option<&Bound<PyAny>>,
    set: Option<&Bound<PyMapping>>,
    founders: bool,
    duels: bool,
    rounds: Option<u64>,
    ticks: Option<u64>,
    count: Option<u32>,
    seed: Option<u64>,
    mutation: bool,
    fitness: bool,
    invade: Option<InvadeArgument>,
) -> Result<Py<PyAny>> {
    let py = entrants.py();
    let mut subjects = Vec::new();
    for entrant in entrants.try_iter()? {
        subjects.push(load_entrant(&entrant?, &format!("entrant {}", subjects.len() + 1))?);
    }
    let habitat = resolve_habitat(py, &subjects, world, set)?;
    let subjects = collect_entrants(subjects, false, founders, &habitat)?;
    let defaults = Tournament::default();
    let tournament = Tournament {
        format: if duels { Format::Duels } else { Format::Melee },
        rounds: rounds.unwrap_or(defaults.rounds),
        ticks: ticks.unwrap_or(defaults.ticks),
        animal_count: count,
        seed: seed.unwrap_or(defaults.seed),
        mutation: mutation || sets_mutation_rate(set)?,
        measures_fitness: fitness,
        invader_fraction: match invade {
            None | Some(InvadeArgument::Switch(false)) => None,
            Some(InvadeArgument::Switch(true)) => Some(DEFAULT_INVADER_FRACTION),
            Some(InvadeArgument::Fraction(fraction)) => Some(fraction),
        },
    };
    from_json(
        py,
        &run_interruptibly(py, |cancellation| tournament.run(&subjects, &habitat, cancellation, drop))?,
    )
}

/// As [`load_habitat`], and `world` may also be a World.
fn resolve_habitat(
    py: Python,
    subjects: &[GenomeUnderTest],
    world: Option<&Bound<PyAny>>,
    set: Option<&Bound<PyMapping>>,
) -> Result<Habitat> {
    match world.and_then(|world| world.cast::<World>().ok()) {
        Some(world) => refuse_changes(world.get().with(py, |it| Habitat::from_run(it.run()))?, set),
        None => load_habitat(py, subjects, world, set),
    }
}

/// A World is called `population_name`.
fn load_entrant(entrant: &Bound<PyAny>, population_name: &str) -> Result<GenomeUnderTest> {
    if let Ok(world) = entrant.cast::<World>() {
        return world
            .get()
            .with(entrant.py(), |it| GenomeUnderTest::from_population(population_name, it.run()));
    }
    let Ok(genome) = entrant.cast::<Genome>() else {
        let type_name = entrant.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "{population_name} must be a Genome or a World, not {type_name}"
        ))
        .into());
    };
    Ok(genome.get().to_subject()?)
}

fn sets_mutation_rate(set: Option<&Bound<PyMapping>>) -> PyResult<bool> {
    set.map_or(Ok(false), |set| set.contains("rules.mutation_rate"))
}

fn override_options(
    defaults: AssayOptions,
    rounds: Option<u64>,
    generations: Option<u64>,
    fraction: Option<f64>,
    seed: Option<u64>,
) -> AssayOptions {
    AssayOptions {
        rounds: rounds.unwrap_or(defaults.rounds),
        generations: generations.unwrap_or(defaults.generations),
        fraction: fraction.unwrap_or(defaults.fraction),
        seed: seed.unwrap_or(defaults.seed),
        ..defaults
    }
}

/// Runs `work` on other threads, and cancels it when a signal handler raises, as that of Ctrl-C does.
pub fn run_interruptibly<T: Send>(
    py: Python,
    work: impl FnOnce(&CancellationToken) -> refugium_scenario::Result<T> + Send,
) -> Result<T> {
    let cancellation = &CancellationToken::default();
    py.detach(|| {
        std::thread::scope(|scope| {
            // Dropping the sender ends the wait, also after a panic.
            let (sender, receiver) = mpsc::channel::<()>();
            let worker = scope.spawn(move || {
                let _sender = sender;
                in_pool(|| work(cancellation))
            });
            while receiver.recv_timeout(SIGNAL_POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| cancellation.cancel())?;
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
        })
    })
}
