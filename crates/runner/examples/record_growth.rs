//! Shows how the records grow, with the size at which detail starts to fall scaled down.
//!
//! `record_growth SOURCE TICKS SEASONS FULL_DETAIL_BYTES DIRECTORY`. With 1 season it doubles the ticks
//! up to `TICKS`; with more, it doubles the seasons up to `SEASONS`.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_runner::job::{Job, Observer};
use refugium_runner::output_directory::reader::OutputReader;
use refugium_runner::output_directory::writer::OutputOptions;
use refugium_scenario::limit::Limit;

const DOUBLING_COUNT: u32 = 5;

struct SilentObserver;

impl Observer for SilentObserver {}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [source, ticks, seasons, full_detail_bytes, directory] = &arguments[..] else {
        return Err("usage: record_growth SOURCE TICKS SEASONS FULL_DETAIL_BYTES DIRECTORY".into());
    };
    let (ticks, season_count): (Limit, u64) = (ticks.parse()?, seasons.parse()?);
    let directory = Path::new(directory);
    let mut job = Job::new(source);
    job.overrides.seed = Some(4);
    job.bank = LazyBank::new(BankLocation::File(directory.with_added_extension("db")));
    job.output = Some(OutputOptions {
        full_detail_bytes: full_detail_bytes.parse()?,
        ..OutputOptions::new(directory)
    });
    println!("season,tick,every,record_bytes,scenario_bytes");
    for shift in (0..=DOUBLING_COUNT).rev() {
        if season_count > 1 {
            job.overrides.ticks = Some(ticks);
            job.seasons = Some(Limit::new((season_count >> shift).max(1)));
        } else {
            job.overrides.ticks = Some(Limit::new(ticks.get() >> shift));
        }
        let result = job.run(&AtomicBool::new(false), &mut SilentObserver)?;
        let every = OutputReader::open(directory)?.read_resolution()?.last().map_or(0, |row| row.every);
        let record_bytes =
            sum_file_sizes(directory, "csv") + sum_file_sizes(&directory.join("snapshots"), "csv");
        let scenario_bytes = sum_file_sizes(&directory.join("seasons"), "toml");
        println!("{},{},{every},{record_bytes},{scenario_bytes}", result.season, result.run.tick());
    }
    Ok(())
}

fn sum_file_sizes(directory: &Path, extension: &str) -> u64 {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.path().extension().is_some_and(|actual| actual == extension));
    matching.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
}
