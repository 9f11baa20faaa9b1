//! `refugium run`.

mod archive;
mod failures;
mod interruptions;
mod output_files;
mod outputs;
mod refusals;
mod replays;
mod settings;

use std::fs;

use crate::support::{Sandbox, repository};

/// Small worlds that keep evolving, with founders that no tuning of the built-in ones changes.
const SCENARIOS: [(&str, &str); 3] = [
    (
        "animals.toml",
        "world = 'animals'\nwidth = 24\nheight = 16\nseed = 1\nanimals = [{ file = 'ram.gene', count = 8 }]
         rules = { mutation_rate = 0.003, mortality = 1e-4 }\nevents = [{ tick = 333, kill = 0.2 }]",
    ),
    (
        "meadow.toml",
        "world = 'meadow'\nwidth = 40\nheight = 24\nseed = 1\nanimals = [{ file = 'grazer.gene', count = 12 }]",
    ),
    ("cells.toml", "world = 'cells'\nwidth = 50\nheight = 40\nseed = 1\nrules.grow_every = 6"),
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for gene in ["ram.gene", "grazer.gene"] {
        fs::copy(repository("benchmarks/workloads").join(gene), sandbox.path(gene)).unwrap();
    }
    SCENARIOS.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

/// All that a run with `--out out` leaves, but for its snapshots and its timing.
struct RunOutputs(Vec<(&'static str, String)>);

impl RunOutputs {
    fn read(sandbox: &Sandbox) -> RunOutputs {
        let records = [
            "stats.csv",
            "abundance.csv",
            "events.csv",
            "seasons.csv",
            "phylogeny.csv",
            "clades.csv",
            "families.csv",
            "persistence.csv",
            "genomes.csv",
            "resolution.csv",
        ];
        let mut parts = records.map(|name| (name, sandbox.read(&format!("out/{name}")))).to_vec();
        let summary: serde_json::Value = serde_json::from_str(&sandbox.read("out/summary.json")).unwrap();
        parts.push(("checksum", summary["checksum"].as_str().unwrap().into()));
        if sandbox.path(Sandbox::BANK).exists() {
            parts.push(("genebank", sandbox.ok("bank export -")));
        }
        RunOutputs(parts)
    }

    /// Names the first line that differs, since the files are too long to print.
    #[track_caller]
    fn assert_equals(&self, expected: &RunOutputs) {
        assert_eq!(self.0.len(), expected.0.len());
        for ((name, actual), (_, expected)) in self.0.iter().zip(&expected.0) {
            actual
                .lines()
                .zip(expected.lines())
                .for_each(|(line, expected)| assert_eq!(line, expected, "{name}"));
            assert_eq!(actual.len(), expected.len(), "the length of {name}");
        }
    }

    fn from_uninterrupted_run(line: &str) -> RunOutputs {
        let sandbox = sandbox();
        sandbox.ok(line);
        RunOutputs::read(&sandbox)
    }
}

/// Whether the run in `out` has recorded a tick after its first.
fn is_under_way(sandbox: &Sandbox) -> bool {
    fs::read_to_string(sandbox.path("out/stats.csv")).is_ok_and(|stats| stats.lines().count() > 2)
}
