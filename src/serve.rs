//! `refugium serve`, and `refugium` alone.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering;

use clap::Args;
use refugium_runner::bank::get_data_directory;
use refugium_runner::source::{Overrides, Source};
use refugium_scenario::Result;
use refugium_scenario::resources::Draw;
use refugium_server::{Lab, LabOptions, start_with_fallback};
use refugium_simulation::run::Run;

use crate::flags::BankFlag;
use crate::signals::Interrupt;

const DEFAULT_SOURCE: &str = "animals";

#[derive(Args)]
pub struct ServeFlags {
    /// A preset's name, a scenario file or a snapshot
    #[arg(default_value = DEFAULT_SOURCE)]
    source: String,
    /// Open the lab in your browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    lab: LabFlags,
}

#[derive(Args)]
pub struct LabFlags {
    /// The port on 127.0.0.1; 0 picks a free one [default: 7337, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The seed [default: the scenario's, else random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Override the scenario, as in `--set width=200 --set rules.mortality=1e-4`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Start from the genebank, or afresh from the built-in founders
    #[arg(long, value_name = "bank|founders", default_value = "bank")]
    draw: Draw,
    #[command(flatten)]
    bank: BankFlag,
    /// Start with the world paused
    #[arg(long)]
    paused: bool,
}

impl ServeFlags {
    pub fn opening(lab: LabFlags) -> ServeFlags {
        ServeFlags { source: DEFAULT_SOURCE.into(), open: true, lab }
    }
}

pub fn serve(ServeFlags { source, open, lab: flags }: ServeFlags, out: &mut dyn Write) -> Result<()> {
    let interrupt = Interrupt::listen()?;
    // Closing the terminal saves the world too. Under `nohup` there is none, and the lab lives on.
    #[cfg(unix)]
    if io::IsTerminal::is_terminal(&io::stderr()) {
        signal_hook::flag::register(signal_hook::consts::SIGHUP, interrupt.flag.clone())
            .map_err(refugium_scenario::Error::system)?;
    }
    let bank = flags.bank.choice()?;
    let overrides = Overrides { seed: flags.seed, ticks: None, set: flags.set };
    let (run, unsent, notice) = match Source::open(&source, &bank)?.apply_overrides(&overrides)? {
        Source::Config(config, resources) => {
            let (run, notice) = start_with_fallback(&resources, &bank, |resources, entropy| {
                Run::from_config(&config, resources, flags.draw, entropy)
            })?;
            (run, Vec::new(), notice)
        }
        Source::Snapshot(snapshot) => (snapshot.run, snapshot.unsent, None),
    };
    if let Some(notice) = &notice {
        let _ = writeln!(io::stderr(), "warning: {notice}");
    }
    let lab = Lab::bind(LabOptions {
        run,
        unsent,
        notice,
        title: Path::new(&source).file_stem().unwrap_or_default().to_string_lossy().into(),
        bank,
        data_directory: get_data_directory()?,
        is_paused: flags.paused,
        port: flags.port,
    })?;
    writeln!(out, "{}", lab.get_url())?;
    out.flush()?;
    let _ = writeln!(io::stderr(), "The lab is at that address. Ctrl-C saves the world and stops.");
    if open && lab.write_launch_file().and_then(open::that_detached).is_err() {
        let _ = writeln!(io::stderr(), "No browser could be started, so open it yourself.");
    }
    if let Some(warning) = lab.run(|| interrupt.flag.load(Ordering::Relaxed))? {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
    Ok(())
}
