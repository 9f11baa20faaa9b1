use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use refugium_genebank::export::write_export;
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_runner::job::{Job, JobResult, Observer};
use refugium_runner::output_directory::reader::OutputReader;
use refugium_runner::output_directory::writer::OutputOptions;
use refugium_runner::records::rows::PhylogenyRow;
use refugium_scenario::Result;
use refugium_scenario::error::ErrorKind;
use refugium_scenario::limit::Limit;
use refugium_simulation::run::Run;
use tempfile::TempDir;

/// Small worlds that keep evolving, with founders that no tuning of the built-in ones changes.
pub const ANIMALS: &str = "world = 'animals'\nwidth = 24\nheight = 16\nseed = 1
    rules = { mutation_rate = 0.003, mortality = 1e-4 }\n[[animals]]\nfile = 'ram.gene'\ncount = 8\n";
pub const MEADOW: &str =
    "world = 'meadow'\nwidth = 40\nheight = 24\nseed = 1\n[[animals]]\nfile = 'grazer.gene'\ncount = 12\n";
pub const CELLS: &str = "world = 'cells'\nwidth = 50\nheight = 40\nseed = 1\nrules = { grow_every = 6 }\n";

/// A temporary directory with genomes, a genebank and the output directory `out`.
pub struct Fixture(TempDir);

impl Fixture {
    pub fn new() -> Fixture {
        let fixture = Fixture(TempDir::new().unwrap());
        let workloads = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benchmarks/workloads");
        for name in ["ram.gene", "grazer.gene"] {
            fs::copy(workloads.join(name), fixture.get_path(name)).unwrap();
        }
        fixture
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn get_bank(&self) -> LazyBank {
        LazyBank::new(BankLocation::File(self.get_path("bank.db")))
    }

    /// A job whose source is the file or directory `name`, with no output directory.
    pub fn build_job_from(&self, name: &str) -> Job {
        Job { bank: self.get_bank(), ..Job::new(self.get_path(name).to_str().unwrap()) }
    }

    pub fn build_job(&self, scenario: &str, ticks: u64, configure: impl FnOnce(&mut OutputOptions)) -> Job {
        fs::write(self.get_path("source.toml"), scenario).unwrap();
        let mut options = OutputOptions::new(self.get_path("out"));
        configure(&mut options);
        let mut job = Job { output: Some(options), ..self.build_job_from("source.toml") };
        job.overrides.ticks = Some(Limit::new(ticks));
        job
    }

    pub fn open_reader(&self) -> OutputReader {
        OutputReader::open(&self.get_path("out")).unwrap()
    }

    pub fn read_records(&self) -> [String; 9] {
        [
            "stats",
            "abundance",
            "clades",
            "events",
            "seasons",
            "phylogeny",
            "resolution",
            "persistence",
            "genomes",
        ]
        .map(|name| fs::read_to_string(self.get_path(&format!("out/{name}.csv"))).unwrap())
    }

    /// Every file in `out`, by path.
    pub fn read_output_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = BTreeMap::new();
        let mut directories = vec![self.get_path("out")];
        while let Some(directory) = directories.pop() {
            for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() {
                    directories.push(path);
                } else {
                    files.insert(path.clone(), fs::read(path).unwrap());
                }
            }
        }
        files
    }

    pub fn export_bank(&self) -> String {
        let mut export = Vec::new();
        write_export(&*self.get_bank().open().unwrap().unwrap(), &mut export).unwrap().unwrap();
        String::from_utf8(export).unwrap()
    }
}

/// Records a job's warnings, and interrupts it at a given season and tick.
struct RecordingObserver<'a> {
    stop_at: Option<(u64, u64)>,
    interrupt: &'a AtomicBool,
    warnings: Vec<String>,
}

impl Observer for RecordingObserver<'_> {
    fn next_progress_tick(&self) -> Option<u64> {
        self.stop_at.map(|(_, tick)| tick)
    }

    fn on_progress(&mut self, run: &Run, season: u64) {
        self.interrupt
            .store(self.stop_at.is_some_and(|stop| (season, run.tick()) >= stop), Ordering::Relaxed);
    }

    fn on_warning(&mut self, message: &str) {
        self.warnings.push(message.into());
    }
}

fn try_job(job: &Job, stop_at: Option<(u64, u64)>) -> Result<(JobResult, Vec<String>)> {
    let interrupt = AtomicBool::new(false);
    let mut observer = RecordingObserver { stop_at, interrupt: &interrupt, warnings: Vec::new() };
    let result = job.run(&interrupt, &mut observer)?;
    assert_eq!(result.errors, []);
    Ok((result, observer.warnings))
}

#[track_caller]
pub fn finish_with_warnings(job: &Job) -> (JobResult, Vec<String>) {
    try_job(job, None).unwrap()
}

#[track_caller]
pub fn finish_job(job: &Job) -> JobResult {
    finish_with_warnings(job).0
}

#[track_caller]
pub fn interrupt_job(job: &Job, season: u64, tick: u64) -> JobResult {
    try_job(job, Some((season, tick))).unwrap().0
}

#[track_caller]
pub fn expect_error(job: &Job, expected: &str) {
    let error = try_job(job, None).err().expect("an error");
    assert_eq!(error.kind, ErrorKind::Input, "{error}");
    assert!(error.to_string().contains(expected), "no {expected:?} in: {error}");
}

pub fn with_seasons(job: Job, season_count: u64) -> Job {
    Job { seasons: Some(Limit::new(season_count)), ..job }
}

#[track_caller]
pub fn assert_is_a_forest(rows: &[PhylogenyRow]) {
    let mut seen: HashMap<u64, &PhylogenyRow> = HashMap::new();
    for row in rows {
        if let Some(parent) = row.parent {
            let parent = seen.get(&parent).unwrap_or_else(|| panic!("{} comes before its parent", row.id));
            assert!(parent.origin_time <= row.origin_time && parent.season == row.season);
        }
        assert!(seen.insert(row.id, row).is_none(), "{} has two rows", row.id);
    }
}
