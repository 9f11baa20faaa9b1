use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use refugium_figure::FigureFile;
use refugium_runner::output_file::OutputGuard;
use refugium_scenario::Result;
use refugium_scenario::format::format_count;
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::Effect;
use refugium_workshop::mutants::{
    EffectSummary, MutantOptions, MutantScan, parse_mutation_kind, scan_mutants,
};

use super::fitness::{AssayFlags, write_conditions};
use super::input::{ANIMAL_HELP, InputFlags};
use super::output::{OutputFlags, parse_count, run_with_progress, write_notes};
use crate::flags::ThreadsFlag;
use crate::table::Column::{Number, Text};
use crate::table::format_table;

const MAX_BAR_WIDTH: usize = 50;
const MAX_LISTED_MUTANTS: usize = 10;

#[derive(Args)]
pub struct MutantsFlags {
    #[arg(help = ANIMAL_HELP)]
    animal: String,
    /// The most mutants of each kind. A longer genome is sampled at this many positions
    #[arg(long, value_name = "N", value_parser = parse_count, default_value_t = MutantOptions::default().sample_count)]
    samples: u64,
    /// Any of substitution, insertion, deletion and duplication [default: the first three, and the last if the world has it]
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<String>,
    /// The rounds for each mutant. A round is two contests in one established population
    #[arg(long, value_name = "N", default_value_t = MutantOptions::default().assay.rounds)]
    rounds: u64,
    #[command(flatten)]
    assay: AssayFlags,
    /// Keep the world's size also for a genome that is slow to simulate
    #[arg(long)]
    full_size: bool,
    /// Draw the distribution, and each mutant by position
    #[arg(long, value_name = "FILE.png|FILE.svg")]
    picture: Option<PathBuf>,
    /// Print one row for each mutant, as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(flags: &MutantsFlags, out: &mut dyn Write) -> Result<()> {
    flags.threads.apply()?;
    let subject = flags.input.load_genome(&flags.animal)?;
    let habitat = flags.input.load_habitat(std::slice::from_ref(&subject), &["seed"])?;
    let options = MutantOptions {
        kinds: flags.kinds.iter().map(|name| parse_mutation_kind(name)).collect::<Result<_>>()?,
        sample_count: flags.samples,
        is_full_size: flags.full_size,
        assay: flags.assay.to_options(flags.rounds),
    };
    let mut guard = OutputGuard::default();
    guard.add_input(Path::new(&flags.animal));
    flags.input.add_inputs(&mut guard)?;
    let figure = flags.picture.as_deref().map(|path| FigureFile::check(path, &mut guard)).transpose()?;
    let cancellation = CancellationToken::default();
    let scan = run_with_progress(|on_progress| {
        scan_mutants(&subject, &habitat, &options, &cancellation, on_progress)
    })?;
    // Neither a closed pipe nor a failed write may lose the other output.
    let figure_result = figure.map_or(Ok(()), |figure| figure.write_mutants(&scan));
    let print_result = if flags.csv {
        write_csv(&scan, out).map_err(Into::into)
    } else {
        flags.output.print_result(&scan, out, |out| write_scan(&scan, out))
    };
    figure_result.and(print_result)
}

fn write_csv(scan: &MutantScan, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = "kind,position,line,instruction,new,species,selection_coefficient,low,high,p_value,effect";
    writer.write_record(header.split(','))?;
    for mutant in &scan.mutants {
        let fitness = mutant.fitness;
        writer.serialize((
            (mutant.kind, mutant.position, mutant.line, &mutant.instruction, &mutant.new, &mutant.species),
            (fitness.selection_coefficient, fitness.low, fitness.high, fitness.p_value, fitness.effect),
        ))?;
    }
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

fn write_scan(scan: &MutantScan, out: &mut dyn Write) -> io::Result<()> {
    let mutants = format_count(scan.mutants.len() as u64, "one-step mutant");
    writeln!(out, "{mutants} of {}, which has {}", scan.name, format_count(scan.word_count as u64, "word"))?;
    write_conditions(&scan.name, &scan.conditions, out)?;
    write_notes(&scan.notes, out)?;
    writeln!(out, "s is the selection coefficient per generation: -1 is lethal, and 0 neutral.")?;
    writeln!(out, "\nMean s at each position:\n{}", format_sites(scan))?;
    writeln!(out, "{}", format_histogram(scan))?;
    write!(out, "{}", format_kinds(scan))?;
    write_beneficial_mutants(scan, out)
}

fn format_sites(scan: &MutantScan) -> String {
    let mut columns = vec![Number("position"), Number("line"), Text("instruction")];
    columns.extend(scan.kinds.iter().map(|summary| Number(summary.kind.name())));
    let mut rows = Vec::new();
    for site in &scan.sites {
        let mut cells = vec![site.position.to_string(), site.line.to_string(), site.instruction.clone()];
        cells.extend(site.means.iter().map(|mean| mean.map_or(String::new(), |mean| format!("{mean:+.2}"))));
        rows.push(cells);
    }
    format_table(&columns, rows)
}

fn format_histogram(scan: &MutantScan) -> String {
    let totals: Vec<usize> = scan.histogram.iter().map(|bin| bin.counts.iter().sum()).collect();
    let max_total = totals.iter().copied().max().unwrap_or(0).max(1);
    let mut rows = Vec::new();
    for (bin, total) in scan.histogram.iter().zip(totals) {
        let label = format!("{}{:+.1}", if bin.center >= 1.0 { "≥ " } else { "" }, bin.center);
        rows.push([label, total.to_string(), "█".repeat((total * MAX_BAR_WIDTH).div_ceil(max_total))]);
    }
    format_table(&[Number("s"), Number("mutants"), Text("")], rows)
}

fn format_kinds(scan: &MutantScan) -> String {
    let format_row = |name: &str, effects: &EffectSummary| {
        let mut cells = vec![name.to_string(), effects.count.to_string()];
        let fractions = [effects.lethal, effects.harmful, effects.neutral, effects.beneficial];
        cells.extend(fractions.map(|fraction| format!("{:.0}%", fraction * 100.0)));
        cells.push(format!("{:+.3}", effects.mean));
        cells
    };
    let mut rows: Vec<_> = scan.kinds.iter().map(|it| format_row(it.kind.name(), &it.effects)).collect();
    rows.extend(scan.overall.iter().map(|effects| format_row("all, by weight", effects)));
    let mut columns = vec![Text("kind"), Number("mutants")];
    columns.extend(Effect::ALL.map(|effect| Number(effect.name())));
    columns.push(Number("mean s"));
    format_table(&columns, rows)
}

fn write_beneficial_mutants(scan: &MutantScan, out: &mut dyn Write) -> io::Result<()> {
    let mut beneficial: Vec<_> =
        scan.mutants.iter().filter(|mutant| mutant.fitness.effect == Effect::Beneficial).collect();
    if beneficial.is_empty() {
        return writeln!(out, "\nNone of these mutants is clearly beneficial.");
    }
    beneficial.sort_by(|a, b| b.fitness.selection_coefficient.total_cmp(&a.fitness.selection_coefficient));
    let mut rows = Vec::new();
    for mutant in beneficial.iter().take(MAX_LISTED_MUTANTS) {
        rows.push([
            mutant.kind.name().into(),
            mutant.line.to_string(),
            mutant.instruction.clone(),
            mutant.new.clone(),
            format!("{:+.3}", mutant.fitness.selection_coefficient),
            mutant.fitness.format_interval(),
        ]);
    }
    let columns =
        [Text("kind"), Number("line"), Text("at"), Text("new"), Number("s"), Number("95% interval")];
    write!(out, "\nThe most beneficial:\n{}", format_table(&columns, rows))
}
