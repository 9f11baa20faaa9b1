//! `refugium lineage` and `phylogeny`.

mod lineage;
mod phylogeny;
mod replay_progress;

use std::io::Write;

use clap::Subcommand;
use refugium_scenario::Result;

#[derive(Subcommand)]
pub enum Command {
    /// List the line of descent of a run's leader, with each step's mutation, fitness and tasks
    Lineage(lineage::LineageFlags),
    /// Export a run's phylogeny with every living animal's line, as CSV or Newick
    Phylogeny(phylogeny::PhylogenyFlags),
}

pub fn run(command: Command, out: &mut dyn Write) -> Result<()> {
    match command {
        Command::Lineage(flags) => lineage::run(&flags, out),
        Command::Phylogeny(flags) => phylogeny::run(&flags, out),
    }
}
