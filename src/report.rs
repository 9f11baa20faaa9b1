//! `refugium report`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use refugium_ancestry::modes::ModesOptions;
use refugium_report::Report;
use refugium_runner::output_file::{OutputGuard, OutputKind, write_atomically};
use refugium_scenario::format::escape_control_chars;
use refugium_scenario::{Error, Result};

#[derive(Args)]
pub struct ReportFlags {
    /// The directory that `run` or `sweep` had as --out. It may still be running
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Where to write the page [default: DIR/report.html]
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    /// Report these seasons in full, as in `--season 3,17` [default: the 12 most notable]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    season: Vec<u64>,
    /// For the MODES metrics: count the genomes that still have descendants this much later
    #[arg(long, value_name = "GENERATIONS", default_value_t = ModesOptions::default().filter_generations)]
    persistence: u64,
    /// The most time points for the MODES metrics [default: up to 60, as far as a few seconds allow]
    #[arg(long, value_name = "N")]
    modes_points: Option<usize>,
    /// Find the MODES metrics' informative sites by contests, as `explain` does, which takes seconds a genome
    #[arg(long)]
    modes_contests: bool,
    /// Open the page in your browser
    #[arg(long)]
    open: bool,
    /// Print the page's figures as JSON, and write no page
    #[arg(long, conflicts_with_all = ["out", "open"])]
    json: bool,
}

pub fn report(flags: ReportFlags, out: &mut dyn Write) -> Result<()> {
    let path = flags.out.unwrap_or_else(|| flags.directory.join("report.html"));
    if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm")) {
        return Err(Error::input(format!("--out must end in .html, and {} does not", path.display())));
    }
    let modes = ModesOptions {
        filter_generations: flags.persistence,
        max_point_count: flags.modes_points,
        uses_contests: flags.modes_contests,
        ..ModesOptions::default()
    };
    let report = Report::from_directory(&flags.directory, &flags.season, modes)?;
    if flags.json {
        serde_json::to_writer(&mut *out, &report).map_err(io::Error::from)?;
        return Ok(writeln!(out)?);
    }
    let write_page = |()| write_atomically(&path, |file| file.write_all(report.to_html().as_bytes()));
    let written = OutputGuard::default().check_output(&path, OutputKind::Report).and_then(write_page);
    written.map_err(|error| error.help("choose another path with --out FILE.html"))?;
    let text = format!("{}\n\nThe report is {}", report.list_opening_sentences().join("\n"), path.display());
    writeln!(out, "{}", escape_control_chars(&text))?;
    if flags.open && open::that_detached(&path).is_err() {
        let _ = writeln!(io::stderr(), "No browser could be started, so open it yourself.");
    }
    Ok(())
}
