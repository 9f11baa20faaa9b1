use crate::support::{Sandbox, assert_contains, repository, wait_until};

/// Both engines, and runs that last long enough to be caught in the middle.
const EXPERIMENT: &str = r#"
replicates = 2
set = { width = 40, height = 30 }

[vary]
"scenario, ticks" = [["cells", 200], ["mortal", 12000], ["meadow", 4000]]
"#;

fn sandbox_with(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("e.toml", experiment);
    sandbox
}

fn tables(sandbox: &Sandbox, folder: &str) -> [String; 2] {
    ["results.csv", "series.csv"].map(|name| sandbox.read(&format!("{folder}/{name}")))
}

fn column(table: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let at = reader.headers().unwrap().iter().position(|header| header == name).expect(name);
    reader.records().map(|row| row.unwrap()[at].to_owned()).collect()
}

/// The files of a folder that are whole, which those being written are not.
fn files_in(sandbox: &Sandbox, folder: &str) -> usize {
    let found = sandbox.path(folder).read_dir().into_iter().flatten().flatten();
    found.filter(|found| !found.file_name().to_string_lossy().starts_with('.')).count()
}

#[test]
fn threads_and_kills_change_no_byte() {
    let sandbox = sandbox_with(EXPERIMENT);
    sandbox.ok("sweep e.toml --out one --threads 1");
    sandbox.ok("sweep e.toml --out two --threads 2");
    assert_eq!(column(&sandbox.read("one/results.csv"), "replicate").concat(), "121212");
    assert!(tables(&sandbox, "one") == tables(&sandbox, "two"));

    let missing = || sandbox.json("sweep e.toml --out killed --dry-run --json")["missing"].as_u64().unwrap();
    for (threads, left) in [(1, 5), (2, 3)] {
        let sweep =
            sandbox.spawn(&format!("sweep e.toml --out killed --threads {threads} --save-every 0.001"));
        wait_until("some runs have finished", || missing() <= left);
        sweep.stop_with("KILL");
    }
    sandbox.ok("sweep e.toml --out killed");
    assert!(tables(&sandbox, "one") == tables(&sandbox, "killed"));
    assert!(!sandbox.path(Sandbox::BANK).exists());
}

#[test]
fn a_signal_saves_the_run_under_way_and_writes_the_tables_so_far() {
    let sandbox = sandbox_with("scenario = 'mortal'\n[vary]\nticks = [10, 1e12]");
    let sweep = sandbox.spawn("sweep e.toml --out out --threads 1 --save-every 0.2");
    let missing = || sandbox.json("sweep e.toml --out out --dry-run --json")["missing"] == 1;
    wait_until("the long run is saved", || missing() && files_in(&sandbox, "out/work/checkpoints") > 0);
    assert_contains(&sandbox.refused("sweep e.toml --out out"), &["another sweep is running"]);
    let ended = sweep.stop_with("TERM");
    assert_eq!(ended.status, Some(143));
    assert_contains(&ended.stdout, &["1 of 2 runs finished", "repeat"]);
    assert_eq!(column(&sandbox.read("out/results.csv"), "stopped_because"), ["ticks", "pending"]);
}

#[test]
fn a_row_is_what_run_gives_for_its_seed() {
    let sandbox = sandbox_with("scenario = 'meadow'\nticks = 500\nvary.rules.mutation_rate = [0.01]");
    sandbox.ok("sweep e.toml --out out");
    let field = |name| column(&sandbox.read("out/results.csv"), name).remove(0);
    let run = sandbox.json(&format!(
        "run meadow --bank none --ticks 500 --set rules.mutation_rate=0.01 --seed {} --json",
        field("seed")
    ));
    assert_eq!(run["checksum"], field("checksum"));
    assert_eq!(run["births"].to_string(), field("births"));
}

#[test]
fn a_mistake_in_the_last_combination_stops_the_first_run() {
    for (vary, says) in [
        ("'rules.mortalty' = [0, 0.1]", &["e.toml:4", "did you mean `mortality`"][..]),
        ("'rules.mortality' = [0, 0.1, 7]", &["e.toml:4", "mortality", "7"]),
        ("width = [80, 1]\nheight = [40, 1]", &["width = 1, height = 1"]),
    ] {
        let sandbox = sandbox_with(&format!("scenario = 'animals'\nticks = 1e12\n[vary]\n{vary}"));
        assert_contains(&sandbox.refused("sweep e.toml --out out"), says);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_failed_run_is_reported_and_the_rest_are_kept() {
    // A run of no ticks cannot overrun, however slow the machine.
    let sandbox = sandbox_with("scenario = 'mortal'\nreplicates = 2\n[vary]\nticks = [1e12, 0]");
    let ended = sandbox.expect(1, "sweep e.toml --out out --timeout 0.05");
    assert_contains(&ended.stderr, &["failed: ticks = 1000000000000, replicate 2", "timeout"]);
    let stops = column(&sandbox.read("out/results.csv"), "stopped_because");
    assert_eq!(stops, ["failed", "failed", "ticks", "ticks"]);
    assert_eq!(column(&sandbox.read("out/failures.csv"), "replicate"), ["1", "2"]);
}

#[test]
fn a_dry_run_shows_the_plan_of_each_example_and_writes_nothing() {
    let sandbox = Sandbox::new();
    for (example, runs) in [("mutation", 80), ("regrowth", 120), ("contest", 300)] {
        let path = repository(&format!("examples/{example}.toml"));
        let plan = sandbox.ok(&format!("sweep '{}' --out out --dry-run", path.display()));
        assert_contains(&plan, &["first seed", &format!("= {runs} runs, with {runs} to do")]);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_genebank_is_told_only_when_named_and_only_once() {
    let sandbox = sandbox_with("scenario = 'animals'\nticks = 20000\nset = { width = 20, height = 20 }");
    sandbox.ok("sweep e.toml --out out");
    let told = || sandbox.json("sweep e.toml --out out --bank told.db --json")["bank"]["extinctions"].clone();
    assert_ne!(told(), 0);
    assert_eq!(told(), 0);
    assert!(!sandbox.path(Sandbox::BANK).exists());
}

#[test]
fn a_machine_without_slurm_says_so() {
    let sandbox = sandbox_with(EXPERIMENT);
    let ended = crate::support::Ended::of(sandbox.command("sweep e.toml --out out --slurm").env("PATH", ""));
    assert_eq!(ended.status, Some(2));
    assert_contains(&ended.stderr, &["no `scontrol` on this machine"]);
}

#[test]
fn stalls_and_extinctions_have_the_reason_and_tick_that_run_gives() {
    let settings = ["stall_after=2000", "animals=[{ code = 'sleep 999999', count = 9 }]"];
    let sandbox = sandbox_with(&format!(
        "scenario = 'animals'\nticks = 7000\n[set]\n{}\n[vary]\n'rules.mortality' = [0, 0.05]",
        settings.join("\n")
    ));
    sandbox.ok("sweep e.toml --out out");
    let results = sandbox.read("out/results.csv");
    assert_eq!(column(&results, "fate"), ["stalled", "died_out"]);
    for row_index in 0..2 {
        let get_field = |name| column(&results, name).remove(row_index);
        let summary = sandbox.json(&format!(
            "run animals --bank none --ticks 7000 --set {} --set \"{}\" --set rules.mortality={} --seed {} --json",
            settings[0],
            settings[1],
            get_field("rules.mortality"),
            get_field("seed")
        ));
        assert_eq!(summary["stopped_because"], get_field("stopped_because"));
        for key in ["fate", "reason", "explanation"] {
            assert_eq!(summary["diagnosis"][key], get_field(key));
        }
        assert_eq!(summary["diagnosis"]["tick"].to_string(), get_field("reason_tick"));
    }
}

#[test]
fn ineffective_setting_is_refused_at_its_line_before_anything_is_written() {
    for setting in ["'events.0.set.grow_every' = [512, 4096]", "Seed = [1, 2]"] {
        let sandbox = sandbox_with(&format!("scenario = 'drought'\nticks = 20000\n[vary]\n{setting}"));
        assert_contains(&sandbox.refused("sweep e.toml --out out"), &["e.toml:4", "cannot act"]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn table_that_is_an_input_is_refused() {
    let sandbox = sandbox_with(EXPERIMENT);
    assert_contains(
        &sandbox.refused("sweep e.toml --out . --bank results.csv"),
        &["results.csv is an input"],
    );
}
