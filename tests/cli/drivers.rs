//! `run`, a sweep and the lab's session share one driver, and so agree on every sample and on the ending.

use std::collections::BTreeMap;

use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_session::memory_host::MemoryHost;
use refugium_simulation::run::Run;
use refugium_simulation::sample::Measure;

use crate::support::{Sandbox, repository};

const STALL_CHECK_TICK: u64 = 8000;

type Row = BTreeMap<String, String>;

fn read_rows(sandbox: &Sandbox, name: &str) -> Vec<Row> {
    csv::Reader::from_path(sandbox.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn build_scenario() -> String {
    let moss = std::fs::read_to_string(repository("benchmarks/workloads/moss.gene")).unwrap();
    format!(
        "world = 'animals'\nwidth = 6\nheight = 6\nstall_after = 2000\nticks = 50000\nrules.mutation_rate = 0.002
        events = [{{ tick = 1500, kill = 0.5 }}, {{ tick = 3000, set = {{ mutation_rate = 0 }} }}, {{ tick = 4100, kill = 0.1 }}]
        [[animals]]\ncount = 8\ncode = '''\n{moss}'''"
    )
}

#[test]
fn run_sweep_and_session_give_the_same_samples_and_ending() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", build_scenario());
    sandbox.write(
        "experiment.toml",
        format!("scenario = 'world.toml'\nticks = {STALL_CHECK_TICK}\nsample_every = 1\nreplicates = 1"),
    );
    sandbox.ok("sweep experiment.toml --out sweep");
    let sweep_result = read_rows(&sandbox, "sweep/results.csv").remove(0);
    let seed: u64 = sweep_result["seed"].parse().unwrap();

    let summary = sandbox
        .json(&format!("run world.toml --seed {seed} --seasons 1 --bank none --every 1 --out run --json"));
    let stats = read_rows(&sandbox, "run/stats.csv");
    let diagnosis = &summary["diagnosis"];
    assert_eq!(
        (summary["stopped_because"].as_str(), summary["tick"].as_u64()),
        (Some("stalled"), Some(STALL_CHECK_TICK))
    );
    assert!(summary["births"].as_u64() > Some(30) && summary["deaths"]["removed"].as_u64() > Some(10));

    let series = read_rows(&sandbox, "sweep/series.csv");
    assert_eq!(series.len(), stats.len());
    for (sweep_row, run_row) in series.iter().zip(&stats) {
        let is_shared = |column: &str| !["season", "families", "generation_time"].contains(&column);
        for (column, value) in run_row.iter().filter(|(column, _)| is_shared(column)) {
            assert_eq!(&sweep_row[column], value, "{column} at tick {}", run_row["tick"]);
        }
    }
    assert_eq!(summary["checksum"], sweep_result["checksum"]);
    for key in ["fate", "reason", "explanation"] {
        assert_eq!(diagnosis[key], sweep_result[key]);
    }

    let mut config = ScenarioConfig::parse("world.toml", &build_scenario()).unwrap();
    config.set_seed(seed).unwrap();
    let mut host = MemoryHost::new(Run::from_config(&config, &BuiltInResources, Draw::Founders, 0).unwrap());
    let ending = host.run_until_season_end(50_000).unwrap();
    assert_eq!(ending.tick, STALL_CHECK_TICK);
    assert!(ending.description.ends_with(diagnosis["explanation"].as_str().unwrap()));
    assert_eq!(summary["checksum"], host.history().run().world().checksum());
    assert!(host.history().points().len() > 20);
    for point in host.history().points() {
        let rows = &stats[..=point.sample.tick as usize];
        for field in point.sample.fields() {
            let parse_value = |row: &Row| row[field.name].parse::<f64>().unwrap();
            let (actual, expected) = match field.value {
                Measure::Count(count) => (count as f64, parse_value(&rows[rows.len() - 1])),
                Measure::Mean(mean) => (mean.unwrap(), parse_value(&rows[rows.len() - 1])),
                Measure::Total(total) => (total as f64, rows.iter().map(parse_value).sum()),
            };
            assert!((actual - expected).abs() < 1e-4, "{} at tick {}", field.name, point.sample.tick);
        }
    }
}
