use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use refugium_ancestry::newick::format_newick;
use refugium_ancestry::phylogeny::{Phylogeny, Selection};
use refugium_runner::output_file::{OutputGuard, OutputKind, write_atomically};
use refugium_runner::records::rows::format_csv;
use refugium_runner::species_index::SpeciesIndex;
use refugium_scenario::Result;
use refugium_scenario::format::{format_count, format_thousands};

use super::replay_progress::run_with_replay_progress;

const NEWICK_EXTENSIONS: [&str; 4] = ["nwk", "newick", "tre", "tree"];

#[derive(Args)]
pub struct PhylogenyFlags {
    /// The directory that `run` had as --out, or a snapshot
    #[arg(value_name = "DIR")]
    source: PathBuf,
    /// [default: the last]
    #[arg(long, value_name = "N")]
    season: Option<u64>,
    /// The episodes of phylogeny.csv (saved), the living and their ancestors (living), or both
    #[arg(long, default_value = "all", value_parser = PossibleValuesParser::new(["all", "saved", "living"]).try_map(|name| name.parse::<Selection>()))]
    include: Selection,
    /// Write Newick instead of CSV, as --out FILE.nwk does
    #[arg(long)]
    newick: bool,
    /// Run the season again, for the episodes that a long run's records leave out
    #[arg(long)]
    replay: bool,
    /// [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(flags: &PhylogenyFlags, out: &mut dyn Write) -> Result<()> {
    let extension = flags.out.as_ref().and_then(|path| path.extension()).unwrap_or_default();
    let is_newick = flags.newick || NEWICK_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it));
    if let Some(path) = &flags.out {
        let kind = if is_newick { OutputKind::Newick } else { OutputKind::Phylogeny };
        OutputGuard::default().check_output(path, kind)?;
    }
    let mut phylogeny = Phylogeny::read(&flags.source, flags.season, None)?;
    let rows = run_with_replay_progress(|on_progress| {
        if flags.replay {
            phylogeny.replay_season(on_progress)?;
        }
        phylogeny.select_rows(flags.include, on_progress)
    })?;
    // The records have the others. Failing to index a name must not fail the export.
    let unsaved = rows.iter().filter(|row| !phylogeny.is_in_records(row.id));
    let species = unsaved.map(|row| (&row.genome, row.family.as_str()));
    let _ =
        SpeciesIndex::open_default().and_then(|index| index.add_by_family_name(&phylogeny.scenario, species));

    let bytes = if is_newick { format_newick(&rows).into_bytes() } else { format_csv(&rows) };
    let Some(path) = &flags.out else { return Ok(out.write_all(&bytes)?) };
    write_atomically(path, |file| file.write_all(&bytes))?;
    let animal_count = rows.iter().map(|row| u64::from(row.population)).sum();
    Ok(writeln!(
        out,
        "{} has {}, with {} alive at tick {}.",
        path.display(),
        format_count(rows.len() as u64, "episode"),
        format_count(animal_count, "animal"),
        format_thousands(phylogeny.tick)
    )?)
}
