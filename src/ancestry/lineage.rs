use std::fs;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Args;
use refugium_ancestry::lineage::{Line, Lineage, LineageOptions, LineageStep};
use refugium_ancestry::phylogeny::Phylogeny;
use refugium_runner::output_file::{OutputGuard, OutputKind, write_atomically};
use refugium_runner::species_index::SpeciesIndex;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::{Error, Result};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::AssayOptions;

use super::replay_progress::run_with_replay_progress;
use crate::flags::ThreadsFlag;
use crate::table::Column::{Number, Text};
use crate::table::format_table;
use crate::workshop::output::{OutputFlags, run_with_progress, write_notes};

/// Measuring a longer line takes minutes, so the user is told how to shorten it.
const LONG_LINE_STEP_COUNT: usize = 200;

#[derive(Args)]
pub struct LineageFlags {
    /// The directory that `run` had as --out, or a snapshot
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// Any species that the run names [default: the leader]
    #[arg(long, value_name = "NAME")]
    species: Option<String>,
    /// [default: the last, or the last that names --species]
    #[arg(long, value_name = "N")]
    season: Option<u64>,
    /// List only the last N steps
    #[arg(long, value_name = "N")]
    last: Option<NonZero<usize>>,
    /// Write each step's genome into this directory, as a .gene file
    #[arg(long, value_name = "DIR")]
    genomes: Option<PathBuf>,
    /// Run even a long season again, if its records leave steps out
    #[arg(long)]
    replay: bool,
    /// Skip the contests, which take most of the time
    #[arg(long)]
    no_fitness: bool,
    /// The rounds of contests between each step and its parent
    #[arg(long, value_name = "N", default_value_t = AssayOptions::default().rounds, conflicts_with = "no_fitness")]
    rounds: u64,
    /// The seed of the contests
    #[arg(long, value_name = "N", default_value_t = AssayOptions::default().seed, conflicts_with = "no_fitness")]
    seed: u64,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(flags: &LineageFlags, out: &mut dyn Write) -> Result<()> {
    flags.threads.apply()?;
    let mut phylogeny = Phylogeny::read(&flags.source, flags.season, flags.species.as_deref())?;
    let options = LineageOptions {
        species: flags.species.clone(),
        always_replays: flags.replay,
        max_step_count: flags.last.map(NonZero::get),
    };
    let mut line =
        run_with_replay_progress(|on_progress| Line::trace(&mut phylogeny, &options, on_progress))?;
    let Lineage { steps, family, .. } = &line.lineage;
    if let Some(directory) = &flags.genomes {
        write_genomes(steps, directory)?;
    }
    // Failing to index a name must not fail the listing.
    let species = steps.iter().map(|step| (&step.genome, family.as_str()));
    let _ =
        SpeciesIndex::open_default().and_then(|index| index.add_by_family_name(&phylogeny.scenario, species));

    if !flags.no_fitness {
        if steps.len() > LONG_LINE_STEP_COUNT {
            let step_count = format_count(steps.len() as u64, "step");
            eprintln!(
                "note: measuring the fitness of {step_count} takes a while; --last N or --no-fitness is quicker"
            );
        }
        let assay = AssayOptions { rounds: flags.rounds, seed: flags.seed, ..AssayOptions::default() };
        run_with_progress(|on_progress| {
            line.measure_fitnesses(&assay, &CancellationToken::default(), on_progress)
        })?;
    }
    flags.output.print_result(&line.lineage, out, |out| write_lineage(&line.lineage, flags, out))
}

/// Checks every path before it writes any file. A file that has its contents already is left alone.
fn write_genomes(steps: &[LineageStep], directory: &Path) -> Result<()> {
    fs::create_dir_all(directory).map_err(|cause| Error::io("create the directory", directory, cause))?;
    let mut files = Vec::new();
    for step in steps {
        let (path, source) = (directory.join(step.get_file_name()), step.genome.to_string());
        if !fs::read(&path).is_ok_and(|bytes| bytes == source.as_bytes()) {
            OutputGuard::default().check_output(&path, OutputKind::NewFile)?;
            files.push((path, source));
        }
    }
    files.iter().try_for_each(|(path, source)| write_atomically(path, |out| out.write_all(source.as_bytes())))
}

fn write_lineage(lineage: &Lineage, flags: &LineageFlags, out: &mut dyn Write) -> io::Result<()> {
    let Lineage { species, family, season, steps, .. } = lineage;
    let step_count = format_count(steps.last().map_or(0, |step| step.step), "step");
    let has_seasons = *season > 1;
    let in_season = if has_seasons { format!(" in season {season}") } else { String::new() };
    writeln!(
        out,
        "The line of {species}{in_season}, of the {family} family: {step_count} from its founder.\n"
    )?;

    let has_tasks = steps.iter().any(|step| !step.tasks.is_empty());
    let select_heading = |is_shown: bool, heading| if is_shown { heading } else { "" };
    let columns = [
        Number("Step"),
        Text("Species"),
        Number(select_heading(has_seasons, "Season")),
        Number("Arose"),
        Number("Peak"),
        Number("Words"),
        Text(select_heading(!flags.no_fitness, "Fitness")),
        Text("Mutation"),
        Text(select_heading(has_tasks, "Tasks")),
    ];
    let format_row = |step: &LineageStep| {
        let fitness = match &step.fitness {
            Some(fitness) => fitness.to_string(),
            None if step.parent.is_some() && !flags.no_fitness => "parent not viable".into(),
            None => String::new(),
        };
        let mutations =
            step.mutations.iter().map(|edit| format!("word {}: {}", edit.position + 1, edit.text));
        [
            step.step.to_string(),
            step.nickname.clone().unwrap_or_else(|| step.species.clone()),
            if has_seasons { step.season.to_string() } else { String::new() },
            format_thousands(step.tick),
            format_thousands(step.peak.into()),
            step.genome.words().len().to_string(),
            fitness,
            mutations.collect::<Vec<_>>().join("\n"),
            format_tasks(step),
        ]
    };
    writeln!(out, "{}", format_table(&columns, steps.iter().map(format_row)))?;
    if !flags.no_fitness {
        writeln!(
            out,
            "Fitness: the selection coefficient per generation against the row above, with its 95% interval."
        )?;
    }
    if has_tasks {
        writeln!(
            out,
            "Tasks: those that it performs alone, or commonly among its own kind; + marks a gain, and - a loss."
        )?;
    }
    if let Some(directory) = &flags.genomes {
        writeln!(out, "The genomes are in {}.", directory.display())?;
    }
    write_notes(&lineage.notes, out)
}

fn format_tasks(step: &LineageStep) -> String {
    let mut names = Vec::new();
    for task in &step.tasks {
        names.push(format!("{}{task}", if step.gained_tasks.contains(task) { "+" } else { "" }));
    }
    names.extend(step.lost_tasks.iter().map(|task| format!("-{task}")));
    names.join(" ")
}
