use std::io::{self, Write};

use clap::Args;
use refugium_scenario::Result;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::{AssayOptions, Comparison, Conditions, compare_fitness};

use super::input::{ANIMAL_HELP, InputFlags, POPULATIONS_HELP};
use super::output::{OutputFlags, parse_count, run_with_progress, write_notes};
use crate::flags::ThreadsFlag;

#[derive(Args)]
pub struct FitnessFlags {
    #[arg(value_name = "ANIMAL", help = ANIMAL_HELP)]
    challenger: String,
    /// The animal whose population it enters [default: its nearest known ancestor]
    resident: Option<String>,
    /// A round is two contests in one established population
    #[arg(long, value_name = "N", default_value_t = AssayOptions::default().rounds)]
    rounds: u64,
    /// Remove this share of the challengers in each generation, as a control with a known answer
    #[arg(long, value_name = "SHARE", default_value_t = AssayOptions::default().handicap)]
    handicap: f64,
    #[command(flatten)]
    assay: AssayFlags,
    #[arg(long, help = POPULATIONS_HELP)]
    populations: bool,
    /// Keep copying errors on, as a changed mutation_rate does; mutants count for their family
    #[arg(long)]
    mutation: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

/// The flags that `fitness` and `mutants` share.
#[derive(Args)]
pub struct AssayFlags {
    /// The challenger's share of the population at the start
    #[arg(long = "share", value_name = "SHARE", default_value_t = AssayOptions::default().fraction)]
    fraction: f64,
    /// The length of a contest, in the resident's generations
    #[arg(long, value_name = "N", value_parser = parse_count, default_value_t = AssayOptions::default().generations)]
    generations: u64,
    #[arg(long, value_name = "N", default_value_t = AssayOptions::default().seed)]
    seed: u64,
}

impl AssayFlags {
    pub fn to_options(&self, rounds: u64) -> AssayOptions {
        let AssayFlags { fraction, generations, seed } = *self;
        AssayOptions { rounds, fraction, generations, seed, ..AssayOptions::default() }
    }
}

pub fn run(flags: &FitnessFlags, out: &mut dyn Write) -> Result<()> {
    flags.threads.apply()?;
    let names: Vec<_> = [flags.challenger.clone()].into_iter().chain(flags.resident.clone()).collect();
    let subjects = flags.input.load_entrants(&names, flags.populations)?;
    let habitat = flags.input.load_habitat(&subjects, &["seed"])?;
    let options = AssayOptions {
        handicap: flags.handicap,
        mutation: flags.mutation || flags.input.is_assigned("rules.mutation_rate"),
        ..flags.assay.to_options(flags.rounds)
    };
    let cancellation = CancellationToken::default();
    let comparison = run_with_progress(|on_progress| {
        compare_fitness(&subjects[0], subjects.get(1), &habitat, &options, &cancellation, on_progress)
    })?;
    flags.output.print_result(&comparison, out, |out| write_comparison(&comparison, out))
}

pub fn write_conditions(resident: &str, conditions: &Conditions, out: &mut dyn Write) -> io::Result<()> {
    let Conditions { habitat, width, height, options, .. } = conditions;
    let AssayOptions { rounds, generations, seed, .. } = options;
    writeln!(
        out,
        "{rounds} rounds of {generations} generations in {habitat}, {width} × {height}, seed {seed}"
    )?;
    let animal_count = format_thousands(conditions.animal_count);
    let ticks = format_count(conditions.generation_ticks, "tick");
    let errors = if options.mutation { "on" } else { "off" };
    writeln!(
        out,
        "{resident} holds about {animal_count} animals, and a generation takes {ticks}. Copying errors are {errors}."
    )
}

fn write_comparison(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let Comparison { resident, fitness, conditions, summary, notes, .. } = comparison;
    write_conditions(resident, conditions, out)?;
    write_notes(notes, out)?;
    writeln!(out, "\nSelection coefficient  {:+.3} per generation", fitness.selection_coefficient)?;
    writeln!(out, "95% interval           {}", fitness.format_interval())?;
    let fractions = [conditions.options.fraction, fitness.warm_up_fraction, fitness.final_fraction];
    let [start, middle, end] = fractions.map(|fraction| format!("{:.1}%", fraction * 100.0));
    writeln!(
        out,
        "Share                  {start} at the start, {middle} after the warm-up, {end} at the end"
    )?;
    writeln!(out, "\n{summary}")
}
