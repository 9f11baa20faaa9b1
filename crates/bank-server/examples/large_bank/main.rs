//! The part of the genebank's benchmark that works below the command line.
//!
//! - `large_bank grow FILE SPECIES` grows a bank by made-up evolution, unless it is that large already.
//! - `large_bank time FILE` times it as a file and served on loopback, and prints a JSON object for each figure.

mod evolution;

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use evolution::{Evolution, HABITAT};
use refugium_bank_server::{Router, Server, Settings};
use refugium_genebank::Bank;
use refugium_genebank::client::Remotes;
use refugium_genebank::sqlite::BankFile;
use refugium_genebank::writer::Writer;
use refugium_genebank_model::error::Result;
use refugium_genebank_model::query::{Query, Sort};
use serde_json::json;

const CALLS: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["grow", file, species] => Ok(grow(&Bank::open(Path::new(file))?, species.parse()?)?),
        ["time", file] => time(BankFile::open(Path::new(file))?),
        _ => Err("usage: large_bank grow FILE SPECIES, or large_bank time FILE".into()),
    }
}

fn grow(bank: &Bank, wanted: u64) -> Result<()> {
    while size(bank)? < wanted {
        let rate = report(std::slice::from_ref(bank), (wanted - size(bank)?).min(250_000))?;
        eprintln!("{} species; {rate:.0} reports a second", size(bank)?);
    }
    Ok(())
}

fn time(file: BankFile) -> Result<(), Box<dyn Error>> {
    let local = Bank::new(file.clone());
    // Species added since the bank grew have no extinction yet, and would make every draw easy.
    report(std::slice::from_ref(&local), 100)?;
    time_calls("draw from the file", |seed| local.list_least_extinct(HABITAT, seed as u64, 15))?;

    let server = Server::bind(file.clone(), Settings::default(), Router::new())?;
    let url = server.url()?;
    let (_serving, stopped) = std::sync::mpsc::channel::<()>();
    std::thread::spawn(|| server.run_until(move || while stopped.recv().is_ok() {}));
    let data_folder = tempfile::tempdir()?;
    let remotes = Remotes::ignoring_environment(data_folder.path());
    let people = ["a", "b", "c", "d"].map(String::from);
    let mut clients = Vec::new();
    for token in file.issue_tokens(&people, true)?.iter().flatten() {
        remotes.join(&url, token.reveal(), false)?;
        clients.push(Bank::new(remotes.connect(&url)?));
    }
    time_reading(&clients[0])?;
    println!("{}", json!({ "name": "reports", "value": report(&clients, 10_000)? }));
    Ok(())
}

/// Each bank gets one run, which saves this many species. Returns the reports delivered per second.
fn report(banks: &[Bank], species: u64) -> Result<f64> {
    let mut runs = Vec::new();
    for (bank, number) in banks.iter().zip(0..) {
        let mut evolution = Evolution::start(bank, size(bank)? + number)?;
        let mut batches: Vec<_> = (0..species.div_ceil(100)).map(|_| evolution.save(100)).collect();
        batches.push(evolution.end());
        runs.push((Writer::new(bank.clone()), batches));
    }
    let reports: usize = runs.iter().flat_map(|(_, batches)| batches).map(|batch| batch.reports.len()).sum();
    let start = Instant::now();
    for (writer, batches) in &mut runs {
        batches.drain(..).try_for_each(|batch| writer.send(batch))?;
    }
    for (writer, _) in &runs {
        while writer.finish()?.queued > 0 {}
        assert_eq!(writer.finish()?.refused, 0);
    }
    Ok(reports as f64 / start.elapsed().as_secs_f64())
}

fn time_reading(bank: &Bank) -> Result<()> {
    let (species, sample) = (size(bank)?, bank.list_least_extinct(HABITAT, 0, CALLS)?);
    time_calls("draw", |seed| bank.list_least_extinct(HABITAT, seed as u64, 15))?;
    time_calls("one species", |index| bank.find_species(HABITAT, &sample[index].id.to_hex()))?;
    time_calls("100 ancestors", |index| bank.get_lineage(HABITAT, sample[index].id, 100))?;
    time_calls("children", |index| {
        bank.get_page(&Query { parent: sample[index].parent, ..Query::for_habitat(HABITAT) })
    })?;
    time_calls("leaderboard", |_| bank.get_leaderboard(HABITAT, 50))?;
    for sort in [Sort::Successes, Sort::Extinctions, Sort::Newest, Sort::Name] {
        let query = Query { sort, ..Query::for_habitat(HABITAT) };
        let anywhere = |index: usize| match (sort, index as u64 * species / CALLS as u64) {
            (Sort::Name, _) => format!("{}_0", sample[index].id.0 as i64),
            (Sort::Newest, row) => format!("{row}_{row}"),
            (_, row) => format!("1_{row}"),
        };
        let order = format!("{sort:?}").to_lowercase();
        time_calls(&format!("page by {order}"), |index| {
            bank.get_page(&Query { after: Some(anywhere(index)), ..query.clone() })
        })?;
        time_calls(&format!("search by {order}"), |index| {
            bank.get_page(&Query {
                search: Some(sample[index].name[..1 + index % 6].into()),
                ..query.clone()
            })
        })?;
    }
    Ok(())
}

/// Prints the 99th percentile, in milliseconds.
fn time_calls<T>(name: &str, mut call: impl FnMut(usize) -> Result<T>) -> Result<()> {
    let mut times = Vec::new();
    for index in 0..CALLS {
        let start = Instant::now();
        call(index)?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{}", json!({ "name": name, "value": times[CALLS * 99 / 100 - 1].as_secs_f64() * 1e3 }));
    Ok(())
}

fn size(bank: &Bank) -> Result<u64> {
    Ok(bank.get_page(&Query { limit: 1, ..Query::for_habitat(HABITAT) })?.total)
}
