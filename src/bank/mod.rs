//! `refugium bank`.

mod browse;
mod change;
mod class_list;
mod compare;
mod exchange;
mod join;
mod output;
mod serve;
mod target;
mod tokens;

use std::io::Write;

use clap::{Args, Subcommand};
use refugium_scenario::error::Result;

use crate::flags::BankFlag;
use output::Output;
use target::BankTarget;

#[derive(Args)]
pub struct BankFlags {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    bank: BankFlag,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List or search the species of a habitat
    List(browse::List),
    /// Print a species' record and genome, as a .gene file
    Show(browse::SpeciesArgs),
    /// Add hand-written species
    Add(change::Add),
    /// Compare two genomes, or a species with its parent
    Diff(compare::Diff),
    /// Trace a species back to its founder
    Lineage(browse::SpeciesArgs),
    /// Rank species, families and authors
    Leaders(browse::Leaders),
    /// List the habitats
    Habitats,
    /// Give a species a nickname, an author or tags
    Label(change::Relabel),
    /// Write every species and score as text
    Export(exchange::Export),
    /// Merge an export, or another genebank's file, into this one
    Import(exchange::Import),
    /// Drop extinct species that never succeeded, keeping lineages whole
    Prune(change::Prune),
    /// Copy the genebank, tokens included, even while it is in use
    Backup(exchange::Backup),
    /// Share the genebank over HTTP
    Serve(serve::Serve),
    /// Decide who may write to a shared genebank
    #[command(subcommand)]
    Token(tokens::Command),
    /// Use a shared genebank from now on
    Join(join::Join),
    /// Forget a shared genebank's token, and go back to your own genebank
    Leave(join::Leave),
    /// Deliver the reports that wait for a shared genebank
    Send(join::Send),
}

pub fn bank(flags: BankFlags, out: &mut dyn Write) -> Result<()> {
    let out = &mut Output { out, json: flags.json };
    let target = || flags.bank.choice().map(BankTarget::new);
    match flags.command {
        Command::List(list) => list.run(&target()?, out),
        Command::Show(one) => one.print_record(&target()?, out),
        Command::Add(add) => add.run(&target()?, out),
        Command::Diff(diff) => diff.run(&target()?, out),
        Command::Lineage(one) => one.print_lineage(&target()?, out),
        Command::Leaders(leaders) => leaders.run(&target()?, out),
        Command::Habitats => browse::list_habitats(&target()?, out),
        Command::Label(relabel) => relabel.run(&target()?, out),
        Command::Export(export) => export.run(&target()?, out),
        Command::Import(import) => import.run(&target()?, out),
        Command::Prune(prune) => prune.run(&target()?, out),
        Command::Backup(backup) => backup.run(&target()?, out),
        Command::Serve(serve) => serve.run(&target()?, out),
        Command::Token(command) => command.run(&target()?, out),
        Command::Join(join) => join.run(out),
        Command::Leave(leave) => leave.run(out),
        Command::Send(send) => send.run(&target()?, out),
    }
}
