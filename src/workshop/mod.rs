//! `refugium check`, `trace`, `explain`, `tournament`, `fitness` and `mutants`.

mod check;
mod explain;
mod fitness;
mod input;
mod mutants;
pub mod output;
mod tournament;
mod trace;

use std::io::Write;
use std::process::ExitCode;

use clap::Subcommand;
use refugium_scenario::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Raise an animal alone, and say whether it breeds true or why it does not
    Check(check::CheckFlags),
    /// List an animal's life instruction by instruction
    Trace(trace::TraceFlags),
    /// Annotate a genome: what each line does and costs, and what happens without it
    Explain(explain::ExplainFlags),
    /// Rank animals by seeded contests
    Tournament(tournament::TournamentFlags),
    /// Measure an animal's selection coefficient in an established population of another
    Fitness(fitness::FitnessFlags),
    /// Measure the fitness effects of an animal's one-step mutants
    Mutants(mutants::MutantsFlags),
}

pub fn run(command: Command, out: &mut dyn Write) -> Result<ExitCode> {
    match command {
        Command::Check(flags) => return check::run(&flags, out),
        Command::Trace(flags) => trace::run(&flags, out)?,
        Command::Explain(flags) => explain::run(&flags, out)?,
        Command::Tournament(flags) => tournament::run(&flags, out)?,
        Command::Fitness(flags) => fitness::run(&flags, out)?,
        Command::Mutants(flags) => mutants::run(&flags, out)?,
    }
    Ok(ExitCode::SUCCESS)
}
