use std::io::{self, Write};

use clap::Args;
use refugium_scenario::Result;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::Fitness;
use refugium_workshop::invasion::Invasions;
use refugium_workshop::tournament::{
    DEFAULT_INVADER_FRACTION, Format, Ranking, Tournament, collect_entrants,
};

use super::input::{ANIMAL_HELP, InputFlags, POPULATIONS_HELP};
use super::output::{OutputFlags, parse_count, run_with_progress, write_notes};
use crate::flags::ThreadsFlag;
use crate::table::Column::{Number, Text};
use crate::table::{Column, format_table};

const FITNESS_COLUMNS: [Column; 2] = [Number("selection coefficient"), Number("95% interval")];

#[derive(Args)]
pub struct TournamentFlags {
    #[arg(required = true, value_name = "ANIMAL", help = format!("{ANIMAL_HELP}. One alone meets its parent, or else the founders"))]
    animals: Vec<String>,
    /// Enter each animal's parent too, or its nearest known ancestor
    #[arg(long)]
    parent: bool,
    /// Enter the built-in founders too
    #[arg(long)]
    founders: bool,
    /// Give every pair worlds of its own, instead of putting all in one
    #[arg(long)]
    duels: bool,
    /// A round is two contests from one seed, with the starting squares exchanged
    #[arg(long, value_name = "N", default_value_t = Tournament::default().rounds)]
    rounds: u64,
    /// The length of a contest
    #[arg(long, value_name = "N", value_parser = parse_count, default_value_t = Tournament::default().ticks)]
    ticks: u64,
    /// How many animals each entrant starts with [default: an equal part of an established population]
    #[arg(long, value_name = "N")]
    count: Option<u32>,
    #[arg(long, value_name = "N", default_value_t = Tournament::default().seed)]
    seed: u64,
    /// Keep copying errors on, as a changed mutation_rate does; mutants count for their family
    #[arg(long)]
    mutation: bool,
    /// Also let each entrant invade an established population of each other, from --share
    #[arg(long)]
    invade: bool,
    /// The invader's share of the population at the start
    #[arg(long = "share", value_name = "SHARE", requires = "invade", default_value_t = DEFAULT_INVADER_FRACTION)]
    invader_fraction: f64,
    #[arg(long, help = POPULATIONS_HELP)]
    populations: bool,
    /// Leave out the selection coefficients against the last entrant, which take about half of the time
    #[arg(long)]
    no_fitness: bool,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(flags: &TournamentFlags, out: &mut dyn Write) -> Result<()> {
    flags.threads.apply()?;
    let named = flags.input.load_entrants(&flags.animals, flags.populations)?;
    let habitat = flags.input.load_habitat(&named, &["seed"])?;
    let entrants = collect_entrants(named, flags.parent, flags.founders, &habitat)?;
    let tournament = Tournament {
        format: if flags.duels { Format::Duels } else { Format::Melee },
        rounds: flags.rounds,
        ticks: flags.ticks,
        animal_count: flags.count,
        seed: flags.seed,
        mutation: flags.mutation || flags.input.is_assigned("rules.mutation_rate"),
        measures_fitness: !flags.no_fitness,
        invader_fraction: flags.invade.then_some(flags.invader_fraction),
    };
    let cancellation = CancellationToken::default();
    let ranking =
        run_with_progress(|on_progress| tournament.run(&entrants, &habitat, &cancellation, on_progress))?;
    flags.output.print_result(&ranking, out, |out| write_ranking(&ranking, out))
}

fn write_ranking(ranking: &Ranking, out: &mut dyn Write) -> io::Result<()> {
    let Ranking { habitat, width, height, tournament, standings, .. } = ranking;
    let contests = format_count(ranking.contests, "contest");
    let ticks = format_count(tournament.ticks, "tick");
    writeln!(out, "{contests} of {ticks} in {habitat}, {width} × {height}, seed {}", tournament.seed)?;
    let animals = format_count(tournament.animal_count.unwrap_or_default().into(), "animal");
    let errors = if tournament.mutation { "on" } else { "off" };
    writeln!(out, "Each entrant starts with {animals}. Copying errors are {errors}.")?;
    write_notes(&ranking.notes, out)?;

    let opponents: Vec<_> = (1..=standings[0].against.len()).map(|rank| format!("v {rank}")).collect();
    let mut columns = vec![Number("rank"), Text("animal")];
    columns.extend(["share", "95% interval", "won", "died out"].map(Number));
    columns.extend(opponents.iter().map(|heading| Number(heading)));
    let mut rows = Vec::new();
    for (rank, standing) in (1..).zip(standings) {
        let interval = standing.fraction;
        let mut cells = vec![
            format_thousands(rank),
            standing.name.clone(),
            format!("{:.1}%", interval.mean * 100.0),
            format!("{:.1}% to {:.1}%", interval.low * 100.0, interval.high * 100.0),
            format_thousands(standing.wins),
            format_thousands(standing.extinctions),
        ];
        for fraction in &standing.against {
            cells.push(fraction.map_or("-".into(), |fraction| format!("{:.0}%", fraction * 100.0)));
        }
        rows.push(cells);
    }
    writeln!(out, "\n{}\n{}", format_table(&columns, rows), ranking.summary)?;
    if let Some(resident) = &ranking.resident {
        write_fitness(ranking, resident, out)?;
    }
    if let (Some(invasions), Some(fraction)) = (&ranking.invasions, tournament.invader_fraction) {
        write_invasions(invasions, fraction, out)?;
    }
    Ok(())
}

fn write_fitness(ranking: &Ranking, resident: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Vec::new();
    for standing in ranking.standings.iter().filter(|standing| standing.entrant + 1 < ranking.standings.len())
    {
        rows.push([vec![standing.name.clone()], format_fitness(standing.fitness)].concat());
    }
    let table = format_table(&[&[Text("animal")], &FITNESS_COLUMNS[..]].concat(), rows);
    write!(out, "\nFitness per generation, in an established population of {resident}:\n{table}")
}

fn write_invasions(invasions: &Invasions, fraction: f64, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = Vec::new();
    for pair in &invasions.pairs {
        rows.push([vec![pair.invader.clone(), pair.resident.clone()], format_fitness(pair.fitness)].concat());
    }
    let table = format_table(&[&[Text("invader"), Text("resident")], &FITNESS_COLUMNS[..]].concat(), rows);
    writeln!(out, "\nInvasions from {:.1}%:\n{table}\n{}", fraction * 100.0, invasions.summary)
}

/// The cells of [`FITNESS_COLUMNS`].
fn format_fitness(fitness: Option<Fitness>) -> Vec<String> {
    let Some(fitness) = fitness else { return vec!["-".into(); FITNESS_COLUMNS.len()] };
    vec![format!("{:+.3}", fitness.selection_coefficient), fitness.format_interval()]
}
