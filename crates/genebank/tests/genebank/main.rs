mod authors;
mod browse;
mod draw;
mod exchange;
mod file;
mod prune;
mod scores;
mod writer;

use std::path::PathBuf;

use refugium_genebank::Bank;
use refugium_genebank::export::ValidatedExport;
use refugium_genebank::sqlite::BankFile;
use refugium_genebank_model::draw::DrawOptions;
use refugium_genebank_model::draw::Founder;
use refugium_genebank_model::error::Result;
use refugium_genebank_model::query::{Query, Sort};
use refugium_genebank_model::report::WriteStats;
use refugium_genebank_model::report::{Batch, Outcome, Report};
use refugium_genebank_model::species::Species;
use refugium_genome::{Genome, assemble};
use tempfile::TempDir;

const HABITAT: &str = "animals";

struct Scratch {
    bank: Bank,
    file: BankFile,
    path: PathBuf,
    _directory: TempDir,
}

fn scratch() -> Scratch {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("new/bank.sqlite");
    let file = BankFile::open(&path).unwrap();
    Scratch { bank: Bank::new(file.clone()), file, path, _directory: directory }
}

fn genome(number: u32) -> Genome {
    assemble(&format!("nop 1\npushMemSize\nalloc\nsleep {number}\nmove\nturnR\njmpB 1")).unwrap()
}

fn founders(count: u32) -> Vec<Founder> {
    let founder = |n| Founder {
        name: format!("founder {n}"),
        author: "Refugium".into(),
        genome: genome(1_000_000 + n),
    };
    (0..count).map(founder).collect()
}

fn report(outcome: Outcome, number: u32) -> Report {
    Report {
        outcome,
        genome: genome(number),
        first_tick: 5,
        family: genome(number).id(),
        parent: None,
        label: None,
    }
}

fn child(outcome: Outcome, number: u32, parent: u32) -> Report {
    Report { parent: Some(genome(parent).id()), family: genome(parent).id(), ..report(outcome, number) }
}

fn batch(run: &str, reports: impl IntoIterator<Item = Report>) -> Batch {
    Batch { habitat: HABITAT.into(), run: run.into(), reports: reports.into_iter().collect() }
}

fn species(bank: &Bank, number: u32) -> Species {
    bank.find_species(HABITAT, &genome(number).id().to_hex()).unwrap()
}

fn counts(bank: &Bank, number: u32) -> (u64, u64) {
    let species = species(bank, number);
    (species.successes, species.extinctions)
}

fn number(genome: &Genome) -> u32 {
    genome.words()[3].operand()
}

fn all_pages(bank: &Bank, mut query: Query) -> Vec<Species> {
    let mut all = Vec::new();
    loop {
        let page = bank.get_page(&query).unwrap();
        all.extend(page.species);
        query.after = page.next;
        if query.after.is_none() {
            return all;
        }
    }
}

fn everything(bank: &Bank) -> Vec<Species> {
    all_pages(bank, Query { sort: Sort::Oldest, limit: 1000, ..Query::for_habitat(HABITAT) })
}

fn exported(bank: &Bank) -> String {
    let mut text = Vec::new();
    refugium_genebank::export::write_export(&**bank, &mut text).unwrap().unwrap();
    String::from_utf8(text).unwrap()
}

fn draw_options(seed: u64, count: usize) -> DrawOptions {
    DrawOptions { seed, count, max_genome_length: usize::MAX, instruction_set: Default::default() }
}

fn import_text(bank: &Bank, text: &str) -> Result<WriteStats> {
    ValidatedExport::new(std::io::Cursor::new(text))?.import_into(&**bank)
}
