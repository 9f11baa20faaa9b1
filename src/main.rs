//! The `refugium` command: flags in, text out.

mod ancestry;
mod bank;
mod flags;
mod presets;
mod report;
mod run;
mod serve;
mod signals;
mod site;
mod sweep;
mod table;
mod workshop;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use refugium_scenario::error::ErrorKind;
use refugium_scenario::{Error, Result};

/// It reuses freed pages and asks for huge ones, which makes large worlds about a fifth faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An artificial-life laboratory: self-copying animals, foraging cells and a genebank.
///
/// Without a command it starts the lab and opens it in your browser.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Options of the lab")]
    lab: serve::LabFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Watch, inspect and steer a world in a browser
    Serve(Box<serve::ServeFlags>),
    /// Write the lab as a static web site, which needs no installation to use
    Site(site::SiteFlags),
    /// Run a world without a browser
    Run(Box<run::RunFlags>),
    /// Browse, change and share the genebank
    Bank(Box<bank::BankFlags>),
    /// Run an experiment: many runs, here or on a cluster, into two tables
    Sweep(Box<sweep::SweepFlags>),
    /// Write one HTML page about the folder of a run or a sweep
    Report(report::ReportFlags),
    #[command(flatten)]
    Ancestry(ancestry::Command),
    #[command(hide = true)]
    SweepJob(sweep::JobFlags),
    #[command(flatten)]
    Workshop(workshop::Command),
    /// List the built-in scenarios, or print one as a commented file to start from
    Presets { name: Option<String> },
    /// Print a script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let Cli { command, lab } = Cli::parse();
    let command = command.unwrap_or_else(|| Command::Serve(Box::new(serve::ServeFlags::opening(lab))));
    let mut out = BufWriter::new(io::stdout());
    let outcome = dispatch(command, &mut out);
    let flushed = out.flush();
    match outcome.and_then(|status| Ok(flushed.map(|()| status)?)) {
        Ok(status) => status,
        Err(error) if error.kind == ErrorKind::ClosedPipe => ExitCode::SUCCESS,
        Err(error) => {
            print_error(&error);
            ExitCode::from(if error.kind == ErrorKind::Input { 2 } else { 1 })
        }
    }
}

/// In colour if standard error is a terminal that allows it.
fn print_error(error: &Error) {
    let _ = writeln!(anstream::stderr(), "{}", error.render(true));
}

/// Results go to `out`, never through `println!`, which panics on a closed pipe.
fn dispatch(command: Command, out: &mut dyn Write) -> Result<ExitCode> {
    match command {
        Command::Serve(flags) => serve::serve(*flags, out)?,
        Command::Site(flags) => site::run_site(flags, out)?,
        Command::Run(flags) => return run::run(*flags, out),
        Command::Bank(flags) => bank::bank(*flags, out)?,
        Command::Sweep(flags) => return sweep::sweep(*flags, out),
        Command::Report(flags) => report::report(flags, out)?,
        Command::Ancestry(command) => ancestry::run(command, out)?,
        Command::SweepJob(flags) => return sweep::job(flags, out),
        Command::Workshop(command) => return workshop::run(command, out),
        Command::Presets { name } => presets::presets(name.as_deref(), out)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "refugium", &mut script);
            out.write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
