mod http;
mod queue;
mod remote;
mod tokens;

use std::net::SocketAddr;
use std::sync::mpsc;
use std::thread::JoinHandle;

use refugium_bank_server::{Router, Server, Settings};
use refugium_genebank::Bank;
use refugium_genebank::client::{RemoteBank, Remotes};
use refugium_genebank::sqlite::BankFile;
use refugium_genebank::token::Token;
use refugium_genebank_model::draw::DrawOptions;
use refugium_genebank_model::report::{Batch, Outcome, Report};
use refugium_genome::{Genome, assemble};
use tempfile::TempDir;

const HABITAT: &str = "animals";

/// A served bank, and a directory for its users' data.
struct Class {
    file: BankFile,
    /// The owner's view.
    bank: Bank,
    url: String,
    settings: Settings,
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    directory: TempDir,
}

impl Class {
    fn new() -> Class {
        Class::with(Settings::default())
    }

    fn with(settings: Settings) -> Class {
        let directory = TempDir::new().unwrap();
        let file = BankFile::open(&directory.path().join("bank")).unwrap();
        let mut class = Class {
            bank: Bank::new(file.clone()),
            file,
            url: String::new(),
            settings,
            running: None,
            directory,
        };
        class.start();
        class
    }

    fn start(&mut self) {
        let server = Server::bind(self.file.clone(), self.settings.clone(), Router::new()).unwrap();
        self.url = server.url().unwrap();
        self.settings.address = self.url["http://".len()..].parse::<SocketAddr>().unwrap();
        let (stop, stopped) = mpsc::channel();
        self.running = Some((
            stop,
            std::thread::spawn(|| server.run_until(move || while stopped.recv().is_ok() {}).unwrap()),
        ));
    }

    fn stop(&mut self) {
        let (stop, thread) = self.running.take().unwrap();
        drop(stop);
        thread.join().unwrap();
    }

    fn token(&self, person: &str) -> Token {
        self.file.issue_tokens(&[person.into()], true).unwrap().remove(0).unwrap()
    }

    fn remotes(&self, person: &str) -> Remotes {
        Remotes::ignoring_environment(&self.directory.path().join(person))
    }

    fn join(&self, person: &str) -> RemoteBank {
        self.remotes(person).join(&self.url, self.token(person).reveal(), false).unwrap();
        self.remotes(person).connect(&self.url).unwrap()
    }

    fn counts(&self, number: u32) -> (u64, u64) {
        let species = self.bank.find_species(HABITAT, &genome(number).id().to_hex()).unwrap();
        (species.successes, species.extinctions)
    }
}

fn genome(number: u32) -> Genome {
    assemble(&format!("nop 1\nsleep {number}\nmove\njmpB 1")).unwrap()
}

fn report(outcome: Outcome, number: u32, parent: Option<u32>) -> Report {
    let (family, parent) = (genome(parent.unwrap_or(number)).id(), parent.map(|parent| genome(parent).id()));
    Report { outcome, genome: genome(number), first_tick: 5, family, parent, label: None }
}

fn batch(run: &str, reports: impl IntoIterator<Item = Report>) -> Batch {
    Batch { habitat: HABITAT.into(), run: run.into(), reports: reports.into_iter().collect() }
}

fn exported(bank: &Bank) -> String {
    let mut text = Vec::new();
    refugium_genebank::export::write_export(&**bank, &mut text).unwrap().unwrap();
    String::from_utf8(text).unwrap()
}

fn draw_options(seed: u64, count: usize) -> DrawOptions {
    DrawOptions { seed, count, max_genome_length: usize::MAX, instruction_set: Default::default() }
}
