//! `refugium run`.

mod pictures;
mod progress;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use refugium_runner::job::{Job, JobResult};
use refugium_runner::output_directory::writer::{MIN_BUDGET, OutputOptions};
use refugium_runner::output_file::{OutputKind, write_atomically};
use refugium_runner::source::Overrides;
use refugium_runner::species_index::SpeciesIndex;
use refugium_scenario::continuation::RESEED_KEY;
use refugium_scenario::limit::Limit;
use refugium_scenario::resources::Draw;
use refugium_scenario::{Error, Result};
use refugium_simulation::season::StopReason;

use crate::flags::{BankFlag, ThreadsFlag};
use crate::signals::Interrupt;
use pictures::{ImageRecorder, PictureFlags};
use progress::Progress;

#[derive(Args)]
pub struct RunFlags {
    /// A preset's name, a scenario file, a snapshot, or the output directory of a run to continue
    #[arg(default_value = "animals")]
    source: String,
    /// Stop after this tick, counted from the world's start [default: a few seconds' worth, or until it stalls]
    #[arg(long, value_name = "N|forever")]
    ticks: Option<Limit>,
    /// When the world dies out, stalls or reaches --ticks, start a new one from the genebank
    #[arg(long, value_name = "N|forever")]
    seasons: Option<Limit>,
    /// Run up to 256 seasons at a time on one genebank. The result depends on this, never on --threads [default: 1]
    #[arg(long, value_name = "W")]
    worlds: Option<u64>,
    /// Start from the genebank, or afresh from the built-in founders [default: bank]
    #[arg(long, value_parser = PossibleValuesParser::new(["bank", "founders"]).try_map(|name| name.parse::<Draw>()))]
    draw: Option<Draw>,
    /// Draw the first season's founders from another habitat of the genebank, and score in this world's own
    #[arg(long, value_name = "HABITAT")]
    draw_from: Option<String>,
    /// The seed [default: the scenario's, else random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Give a snapshot's world new random streams from its tick on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    reseed: Option<u64>,
    /// Override the scenario, as in `--set width=200 --set rules.mortality=1e-4`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    bank: BankFlag,
    /// Write a snapshot when the run stops
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the final state as JSON; `-` is standard output
    #[arg(long, value_name = "FILE|-")]
    state: Option<PathBuf>,
    #[command(flatten)]
    pictures: PictureFlags,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Records")]
struct OutputFlags {
    /// Keep records and snapshots in this directory. Repeating the command finishes an interrupted run
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write a row every TICKS exactly, and every episode [default: 1000, or 10 for cells, and less detail once the records pass 48 MB]
    #[arg(long, value_name = "TICKS", requires = "out", value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
    /// Delete the oldest records to stay within MB, snapshots apart [default: delete nothing]
    #[arg(long, value_name = "MB", requires = "out", value_parser = parse_megabytes)]
    budget: Option<f64>,
    /// The time between snapshots [default: 30, or more in a world that takes long to save]
    #[arg(long, value_name = "SECONDS", requires = "out", value_parser = parse_seconds)]
    snapshot_every: Option<Duration>,
    /// Keep a snapshot at each multiple of TICKS in DIR/archive, to replay with --reseed
    #[arg(long, value_name = "TICKS", requires = "out")]
    archive_every: Option<Limit>,
    /// Delete another run, or a finished one, that is in the directory
    #[arg(long, requires = "out")]
    overwrite: bool,
}

pub fn run(flags: RunFlags, out: &mut dyn Write) -> Result<ExitCode> {
    let interrupt = Interrupt::listen()?;
    flags.threads.apply()?;
    let state_path = flags.state.as_deref().filter(|&path| path != "-");
    let mut other_outputs = Vec::from_iter(state_path.map(|path| (path.into(), OutputKind::State)));
    other_outputs.extend(flags.pictures.list_outputs()?);
    if flags.worlds > Some(1) && flags.pictures.has_film() {
        let error = Error::input("--film cannot follow seasons that run side by side");
        return Err(error.help("film one afterwards: add --film to its \"To reproduce\" command"));
    }
    let mut set = Vec::new();
    if let Some(habitat) = &flags.draw_from {
        // A JSON string is a TOML string too.
        set.extend(["animals=draw".into(), format!("draw_from={}", serde_json::json!(habitat))]);
    }
    set.extend(flags.set);
    set.extend(flags.reseed.map(|seed| format!("{RESEED_KEY}={seed}")));
    let job = Job {
        source: flags.source,
        overrides: Overrides { seed: flags.seed, ticks: flags.ticks, set },
        bank: flags.bank.choice()?,
        draw: flags.draw,
        seasons: flags.seasons,
        worlds: flags.worlds,
        output: flags.output.into_options(),
        save: flags.save,
        other_outputs,
        needs_cell_ids: flags.state.is_some(),
        species_index: SpeciesIndex::open_default().ok(),
    };
    let mut images = ImageRecorder::new(flags.pictures, Progress::default());
    let mut result = job.run(&interrupt.flag, &mut images)?;

    // One output's failure must not cost the others.
    let mut errors = std::mem::take(&mut result.errors);
    errors.extend(images.write_files(result.run.world()));
    if let Some(path) = state_path {
        errors.extend(write_atomically(path, |out| result.run.write_state(out)).err());
    }
    if let (Some(_), Some(index)) = (&flags.state, &job.species_index) {
        // The state names every animal's species. The job has warned already if the index cannot be written.
        let _ = index.add_leaders(&result.run, usize::MAX);
    }
    let prints_state = flags.state.is_some() && state_path.is_none();
    let print_result = print_results(&result, &job, prints_state, flags.json, out);
    if let Some(last_error) = errors.pop() {
        errors.iter().for_each(crate::print_error);
        return Err(last_error);
    }
    print_result?;
    let is_interrupted = result.summary.stopped_because == StopReason::Interrupted;
    Ok(if is_interrupted { interrupt.exit_code() } else { ExitCode::SUCCESS })
}

fn print_results(
    result: &JobResult,
    job: &Job,
    prints_state: bool,
    json: bool,
    out: &mut dyn Write,
) -> Result<()> {
    if prints_state {
        result.run.write_state(out)?;
    }
    if json {
        writeln!(out, "{}", serde_json::to_string(result).map_err(Error::system)?)?;
    } else if prints_state {
        out.flush()?;
        let _ = summary::write_summary(result, job, &mut io::stderr());
    } else {
        summary::write_summary(result, job, out)?;
    }
    Ok(out.flush()?)
}

impl OutputFlags {
    fn into_options(self) -> Option<OutputOptions> {
        Some(OutputOptions {
            every: self.every,
            budget: self.budget.map(|megabytes| (megabytes * 1e6) as u64),
            snapshot_interval: self.snapshot_every,
            archive_interval: self.archive_every.map(Limit::get),
            overwrite: self.overwrite,
            ..OutputOptions::new(self.out?)
        })
    }
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "give a number of seconds, such as 30 or 0.5".into())
}

fn parse_megabytes(text: &str) -> Result<f64, String> {
    let min_megabytes = MIN_BUDGET as f64 / 1e6;
    let megabytes =
        text.to_lowercase().trim_end_matches("mb").trim().parse().ok().filter(|&size| size >= min_megabytes);
    megabytes.ok_or_else(|| format!("give a number of megabytes, from {min_megabytes} up"))
}
