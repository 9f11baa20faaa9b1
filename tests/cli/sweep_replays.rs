//! Sweeps that start from snapshots, and the files that sweeps keep.

use std::collections::{HashMap, HashSet};
use std::fs;

use crate::support::{Sandbox, assert_contains};

const REPLAYS: &str = "replicates = 2\nduration = 1500\nsample_every = 500
set.events = [{ tick = 2400, kill = 0.1 }]
[vary]\nscenario = 'history/archive'\n'rules.mortality' = [0.0001, 0.001]";

fn create_history() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .ok("run mortal --set width=30 --seed 1 --ticks 2000 --bank none --out history --archive-every 1000");
    sandbox
}

pub fn read_rows(sandbox: &Sandbox, path: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(sandbox.path(path)).unwrap().into_deserialize().map(Result::unwrap).collect()
}

#[test]
fn each_row_is_its_snapshot_reseeded() {
    let sandbox = create_history();
    sandbox.write("e.toml", REPLAYS);
    sandbox.ok("sweep e.toml --out out");
    let rows = read_rows(&sandbox, "out/results.csv");
    assert_eq!(rows.iter().map(|row| &row["checksum"]).collect::<HashSet<_>>().len(), 12);
    let series = read_rows(&sandbox, "out/series.csv");
    for (row, samples) in rows.iter().zip(series.chunks(4)) {
        let [source, seed, tick, mortality] =
            ["scenario", "seed", "tick", "rules.mortality"].map(|name| &row[name]);
        let replay = sandbox.json(&format!(
            "run {source} --reseed {seed} --ticks {tick} --set rules.mortality={mortality} \
             --set 'events=[{{tick=2400, kill=0.1}}]' --bank none --json"
        ));
        assert_eq!(replay["checksum"], row["checksum"]);
        assert_eq!((&samples[0]["tick"], &*samples[0]["births"]), (&row["start_tick"], "0"));
        assert_eq!(tick.parse::<u64>().unwrap(), row["start_tick"].parse::<u64>().unwrap() + 1500);
    }
    let report = sandbox.json("report out --json");
    assert_eq!(report["effects"][0]["values"], serde_json::json!(["0", "1000", "2000"]));
}

#[test]
fn replays_resume_from_checkpoints_and_after_the_archive_is_written_again() {
    let sandbox = create_history();
    sandbox.write("e.toml", REPLAYS);
    sandbox.ok("sweep e.toml --out expected");
    sandbox.expect(1, "sweep e.toml --out out --timeout 1e-9");
    sandbox.ok("run mortal --set width=30 --seed 1 --ticks 2500 --bank none --out history --archive-every 1000 --overwrite");
    assert_eq!(sandbox.json("sweep e.toml --out expected --dry-run --json")["missing"], 0);
    sandbox.ok("sweep e.toml --out out");
    for name in ["results.csv", "series.csv"] {
        assert!(sandbox.read(&format!("out/{name}")) == sandbox.read(&format!("expected/{name}")), "{name}");
    }
    sandbox.ok("run mortal --set width=30 --seed 2 --ticks 2000 --bank none --out history --archive-every 1000 --overwrite");
    assert_contains(&sandbox.refused("sweep e.toml --out out"), &["another experiment"]);
}

#[test]
fn setting_that_a_snapshot_cannot_take_is_refused() {
    let sandbox = create_history();
    for (settings, expected) in [
        ("", "the snapshot is at tick 2,000 already"),
        ("duration = 9\nticks = 3000", "give one of them"),
        ("duration = 9\nvary.width = [20, 30]", "cannot change in a running world"),
        ("duration = 9\nvary.reseed = [1, 2]", "every run gets a seed"),
        ("duration = 9\nset.events = [{ tick = 5, kill = 1 }]", "an event at tick 5"),
        ("duration = 9\nvary.'rules.start_species' = [3, 4]", "cannot act"),
        ("duration = 9\nkeep = ['pictures']", "did you mean `picture`"),
    ] {
        sandbox.write("e.toml", format!("scenario = 'history/archive/000000002000.snapshot'\n{settings}"));
        assert_contains(&sandbox.refused("sweep e.toml --out out"), &[expected]);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn kept_files_match_their_rows_and_are_added_to_a_finished_sweep() {
    let sandbox = Sandbox::new();
    let experiment = "scenario = 'animals'\nticks = 900\nset.height = 10
        [vary]\nwidth = [12, 14, 16]\n'rules.mortality' = [0, 1]";
    sandbox.write("e.toml", experiment);
    sandbox.ok("sweep e.toml --out out");
    sandbox.write("e.toml", format!("keep = ['picture', 'snapshot', 'leader']\n{experiment}"));
    assert_eq!(sandbox.json("sweep e.toml --out out --json")["finished"], 6);
    assert_eq!(sandbox.json("sweep e.toml --out out --dry-run --json")["missing"], 0);
    let rows = read_rows(&sandbox, "out/results.csv");
    for row in &rows {
        let run =
            sandbox.json(&format!("run out/{} --picture p.png --bank none --json", row["snapshot_file"]));
        assert_eq!(run["checksum"], row["checksum"]);
        let [picture, expected] = [&format!("out/{}", row["picture_file"]), "p.png"]
            .map(|name| fs::read(sandbox.path(name)).unwrap());
        assert!(picture == expected);
        assert_eq!(row["leader_file"].is_empty(), row["population"] == "0");
        if let Some(name) = run["leaders"][0]["name"].as_str() {
            sandbox.write(
                "one.toml",
                format!("world = 'animals'\nanimals = [{{ file = 'out/{}' }}]", row["leader_file"]),
            );
            assert_eq!(sandbox.json("run one.toml --ticks 0 --bank none --json")["leaders"][0]["name"], name);
        }
    }

    let report = sandbox.json("report out --json");
    let pair = &report["heat_maps"][0];
    let population =
        pair["maps"].as_array().unwrap().iter().find(|map| map["column"] == "population").unwrap();
    for row in &rows {
        let find_index = |axis: &str| {
            let value = &row[pair[axis]["setting"].as_str().unwrap()];
            pair[axis]["values"].as_array().unwrap().iter().position(|it| it == value).unwrap()
        };
        let (x, y) = (find_index("x"), find_index("y"));
        assert_eq!(population["means"][3 * y + x].as_f64(), row["population"].parse().ok());
        assert_eq!(report["pictures"]["rows"][y]["pictures"][x]["file"], row["picture_file"]);
    }

    let edited_path = format!("out/{}", rows[0]["leader_file"]);
    sandbox.write(&edited_path, "# edited");
    fs::remove_file(sandbox.path(&format!("out/{}", rows[0]["picture_file"]))).unwrap();
    sandbox.ok("sweep e.toml --out out");
    assert_eq!(
        (sandbox.read(&edited_path), read_rows(&sandbox, "out/results.csv")),
        ("# edited".into(), rows)
    );
}

#[test]
fn leader_in_the_results_is_found_by_name() {
    let sandbox = Sandbox::new();
    let settings = "set = { width = 16, height = 16, 'rules.mutation_rate' = 0.005 }";
    sandbox.write("e.toml", format!("scenario = 'mortal'\nreplicates = 3\nticks = 200000\n{settings}"));
    sandbox.ok("sweep e.toml --out out");
    let row = read_rows(&sandbox, "out/results.csv")
        .into_iter()
        .find(|row| row["commonest"] != row["commonest_family"])
        .expect("a mutant leads");
    sandbox
        .write("one.toml", format!("world = 'animals'\nanimals = [{{ species = '{}' }}]", row["commonest"]));
    let leader = &sandbox.json("run one.toml --ticks 0 --json")["leaders"][0];
    assert_eq!([&leader["name"], &leader["family"]], [&row["commonest"], &row["commonest_family"]]);
}
