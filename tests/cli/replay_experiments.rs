//! The replay and phase experiments of `docs/experiments.md`, with fewer runs.

use std::fs;

use crate::support::{Sandbox, repository};
use crate::sweep_replays::read_rows;

#[test]
fn cells_last_without_food_up_to_about_three_times_the_bite_interval() {
    let sandbox = Sandbox::new();
    let experiment = fs::read_to_string(repository("experiments/phases/bare.toml")).unwrap();
    let (settings, _) = experiment.split_once("[vary]").unwrap();
    let vary =
        "[vary]\n'rules.eat_every, rules.maturity' = [[1, 2], [1, 3], [2, 5], [2, 7], [4, 10], [4, 13]]";
    sandbox.write("bare.toml", format!("{settings}{vary}"));
    sandbox.ok("sweep bare.toml --out out");
    let rows = read_rows(&sandbox, "out/results.csv");
    assert_eq!(rows.len(), 18);
    for row in rows {
        let [e, s] = ["rules.eat_every", "rules.maturity"].map(|name| row[name].parse::<u64>().unwrap());
        assert_eq!((row["population"] != "0", &*row["food"]), (s < 3 * e, "0"), "e = {e}, s = {s}");
    }
    fs::copy(repository("experiments/phases/sweep.toml"), sandbox.path("sweep.toml")).unwrap();
    assert_eq!(sandbox.json("sweep sweep.toml --dry-run --json")["runs"], 864);
}

#[test]
fn equ_evolves_more_often_from_after_xor_than_from_the_founders() {
    let sandbox = Sandbox::new();
    sandbox.ok("run logic --seed 1 --ticks 200000 --bank none --out early --archive-every 200000");
    sandbox.write("few.toml", "replicates = 4\nduration = 100_000\nvary.scenario = 'early/archive'");
    sandbox.ok("sweep few.toml --out out");
    let rows = read_rows(&sandbox, "out/results.csv");
    let count_successes = |start_tick: &str| {
        let replays = rows.iter().filter(|row| row["start_tick"] == start_tick);
        let counts =
            replays.map(|row| ["task.equ", "population"].map(|name| row[name].parse::<u64>().unwrap()));
        counts.filter(|[performers, population]| performers * 10 > *population).count()
    };
    let [before, after] = ["0", "200000"].map(count_successes);
    assert!(before == 0 && after >= 2, "{before} and {after} of 4");
}
