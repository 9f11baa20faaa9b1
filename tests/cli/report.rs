//! `refugium report`. Its figures are held against the records that they come from.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, wait_until};

const SMALL: &str = "--seed 1 --bank none --set width=30 --set height=20";
/// Evolves within a short run.
const LIVELY: &str = "mortal --set rules.mutation_rate=0.003 --ticks 60000 --every 500";
const SWEEP: &str = r#"
scenario = "cells"
replicates = 4
ticks = 300
[vary]
"rules.grow_every" = [1000, 8, 16]
"width, height" = [[12, 12], [16, 16]]
"#;

type Row = HashMap<String, String>;

fn rows(sandbox: &Sandbox, name: &str) -> Vec<Row> {
    csv::Reader::from_path(sandbox.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn each(list: &Value, key: &str) -> Value {
    items(list).iter().map(|item| item[key].clone()).collect()
}

fn find<'a>(list: &'a Value, key: &str, value: impl Into<Value>) -> &'a Value {
    let value = value.into();
    items(list).iter().find(|item| item[key] == value).unwrap_or_else(|| panic!("no {key} is {value}"))
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!(
        (found.as_f64().unwrap() - expected).abs() <= 1e-3 * expected.max(1.0),
        "{found} is not {expected}"
    );
}

#[test]
fn a_run_is_told_as_its_records_have_it() {
    let sandbox = Sandbox::new();
    let summary = sandbox.json(&format!("run {LIVELY} {SMALL} --out night --json"));
    let report = sandbox.json("report night --json");
    let season = &report["seasons"][0];
    assert_eq!(report["reproduce"], summary["reproduce"]);
    for figure in ["population", "species", "births"] {
        assert_eq!(season[figure], summary[figure]);
    }
    for cause in ["battle", "mortality", "fault"] {
        assert_eq!(find(&season["deaths"], "name", cause)["count"], summary["deaths"][cause]);
    }

    let phylogeny = rows(&sandbox, "night/phylogeny.csv");
    let row = |id: &str| phylogeny.iter().find(|row| row["id"] == id);
    let mut mutants = 0;
    for portrait in items(&season["portraits"]) {
        let own = row(&portrait["episode"].to_string()).unwrap();
        let line = std::iter::successors(Some(own), |it| row(it["ancestor_list"].trim_matches(['[', ']'])));
        let steps = items(&portrait["descent"]);
        for (step, ancestor) in steps.iter().rev().zip(line) {
            assert_eq!(step["tick"].to_string(), ancestor["origin_time"]);
            assert!(!items(&step["edits"]).is_empty());
            mutants += 1;
        }
        sandbox.write("saved.gene", portrait["source"].as_str().unwrap());
        let genome = refugium_runner::files::read_genome(&sandbox.path("saved.gene")).unwrap();
        assert_eq!(genome.id().to_string(), own["info"]);
    }
    assert!(mutants > 0);

    assert!(!sandbox.path("night/report.html").exists());
    assert_contains(&sandbox.ok("report night"), &["In 60,000 ticks", "night/report.html"]);
    let page = sandbox.read("night/report.html");
    sandbox.ok("report night --out again.HTML");
    assert!(page == sandbox.read("again.HTML"));
}

#[test]
fn it_says_why_a_world_died_or_stalled() {
    let sandbox = Sandbox::new();
    let worlds = [
        ("starved", "cells --set rules.grow_every=100000 --ticks 5000", "died_out"),
        (
            "frozen",
            "clones --set stall_after=2000 --set 'animals=[{code=\"sleep 999999\"}]' --ticks 30000",
            "stalled",
        ),
        ("empty", "cells --set start.density=0", "died_out"),
    ];
    for (name, world, fate) in worlds {
        let diagnosis = &sandbox.json(&format!("run {world} {SMALL} --out {name} --json"))["diagnosis"];
        let setback = &sandbox.json(&format!("report {name} --json"))["seasons"][0]["setback"];
        assert_eq!((&setback["fate"], &setback["advice"]), (&json!(fate), &diagnosis["advice"]));
        assert_contains(
            &sandbox.ok(&format!("report {name}")),
            &[diagnosis["explanation"].as_str().unwrap()],
        );
    }
}

#[test]
fn of_many_seasons_all_are_listed_and_some_are_told() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run mortal {SMALL} --seasons 20 --ticks 2000 --every 100 --out night"));
    let report = sandbox.json("report night --json");
    assert_eq!(each(&report["night"]["seasons"], "number"), json!((1..=20).collect::<Vec<_>>()));
    let generation = |row: &&Row| row["generation"].parse::<f64>().unwrap().round() as u64;
    let seasons = rows(&sandbox, "night/seasons.csv");
    let furthest: u64 = seasons.iter().max_by_key(generation).unwrap()["season"].parse().unwrap();
    assert_eq!(items(&report["seasons"]).len(), 12);
    for number in [1, furthest, 20] {
        let (told, row) = (find(&report["seasons"], "number", number), &seasons[number as usize - 1]);
        assert_eq!(
            (told["population"].to_string(), &told["seed"]),
            (row["population"].clone(), &json!(row["seed"]))
        );
    }
    assert_eq!(each(&sandbox.json("report night --season 7,3,7 --json")["seasons"], "number"), json!([3, 7]));
    assert_contains(&sandbox.refused("report night --season 21"), &["season 21", "season 1 to season 20"]);
}

#[test]
fn a_founder_from_the_genebank_is_traced_to_the_season_in_which_it_arose() {
    let sandbox = Sandbox::new();
    let world =
        "mortal --seed 1 --set width=30 --set height=20 --set rules.mutation_rate=0.003 --ticks 20000";
    sandbox.ok(&format!("run {world} --seasons 4 --out night"));
    let (report, phylogeny) =
        (sandbox.json("report night --season 4 --json"), rows(&sandbox, "night/phylogeny.csv"));
    let portraits = items(&report["seasons"][0]["portraits"]).iter();
    let evolved: Vec<_> = portraits.filter(|it| it["depth"] == 0 && !it["since"].is_null()).collect();
    assert!(!evolved.is_empty());
    for portrait in evolved {
        let (id, step) = (portrait["episode"].to_string(), items(&portrait["descent"]).last().unwrap());
        let species = &phylogeny.iter().find(|row| row["id"] == id).unwrap()["info"];
        let first = phylogeny.iter().find(|row| row["info"] == *species && row["depth"] != "0").unwrap();
        assert_eq!(
            format!("{} {}", step["season"], step["tick"]),
            format!("{} {}", first["season"], first["origin_time"])
        );
    }
}

#[test]
fn a_run_is_reported_before_its_first_snapshot() {
    let sandbox = Sandbox::new();
    let _run =
        sandbox.spawn(&format!("run mortal {SMALL} --ticks forever --snapshot-every 1000 --out night"));
    let mut report = Value::Null;
    wait_until("somebody leads", || {
        report = serde_json::from_str(&sandbox.run("report night --json").stdout).unwrap_or_default();
        !report["seasons"][0]["leaders"][0].is_null()
    });
    assert_eq!(report["unfinished"], true);
    assert!(report["seasons"][0]["leaders"][0]["name"].as_str().unwrap().len() > 2);
}

#[test]
fn rare_species_count_with_an_ancestor() {
    let sandbox = Sandbox::new();
    let world = "animals --set rules.mutation_rate=0.03 --set 'animals=[{species=\"ram\", count=30}]'";
    sandbox.ok(&format!("run {world} {SMALL} --ticks 20000 --out clouds"));
    let report = sandbox.json("report clouds --json");
    let last_rows = rows(&sandbox, "clouds/abundance.csv").into_iter().filter(|row| row["tick"] == "20000");
    let listed_count: u64 = last_rows.map(|row| row["population"].parse::<u64>().unwrap()).sum();
    assert!(listed_count * 2 < report["seasons"][0]["population"].as_u64().unwrap());
    let band = find(&report["seasons"][0]["plot"]["bands"], "name", "ram");
    assert_eq!(
        [items(&band["lower"]).last(), items(&band["upper"]).last()],
        [Some(&json!(0)), Some(&json!(1000))]
    );
}

#[test]
fn report_of_records_cut_by_a_budget_says_where_they_start() {
    let sandbox = Sandbox::new();
    let world = "mortal --set rules.mutation_rate=0.004 --ticks 150000 --every 20 --budget 0.5";
    sandbox.ok(&format!("run {world} {SMALL} --out night"));
    let season = &sandbox.json("report night --json")["seasons"][0];
    let stats = rows(&sandbox, "night/stats.csv");
    assert_ne!(stats[0]["tick"], "0");
    assert_eq!(season["ticks"][0].to_string(), stats[0]["tick"]);
    assert_contains(&season["caveats"].to_string(), &["--budget deleted"]);
    assert_contains(&season["story"][0].to_string(), &["from tick"]);
    // The first leader's row in `events.csv` is deleted too.
    assert_eq!(season["plot"]["reigns"][0]["from"], season["ticks"][0]);
}

#[test]
fn report_says_that_a_budget_deleted_earlier_seasons() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run mortal {SMALL} --seasons 2 --ticks 40000 --every 20 --budget 0.5 --out night"));
    assert_contains(&sandbox.ok("report night"), &["before season 2 were deleted", "In season 2:"]);
}

#[test]
fn a_sweep_gives_means_and_intervals_by_setting() {
    let sandbox = Sandbox::new();
    sandbox.write("sweep.toml", SWEEP);
    sandbox.ok("sweep sweep.toml --out sweep");
    let report = sandbox.json("report sweep --json");
    assert_eq!(each(&report["effects"], "setting"), json!(["rules.grow_every", "width, height"]));
    let effect = &report["effects"][0];
    assert_eq!(effect["values"], json!(["8", "16", "1000"]));
    assert_eq!(effect["splits"], json!(["12, 12", "16, 16"]));

    let populations = |table: &str, wanted: &dyn Fn(&Row) -> bool| -> Vec<f64> {
        let rows =
            rows(&sandbox, table).into_iter().filter(|row| row["rules.grow_every"] == "8" && wanted(row));
        rows.map(|row| row["population"].parse().unwrap()).collect()
    };
    let last = populations("sweep/results.csv", &|row| row["width"] == "16");
    let mean = last.iter().sum::<f64>() / 4.0;
    let deviation = (last.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 3.0).sqrt();
    let estimate = &find(&effect["outcomes"], "column", "population")["estimates"][1][0];
    assert!(deviation > 0.0);
    assert_near(&estimate["mean"], mean);
    // Student's t for three degrees of freedom.
    assert_near(&estimate["interval"][1], mean + 3.1824 * deviation / 2.0);

    // Four of four give an exact lower bound of 0.025^(1/4).
    let starved = &find(&effect["outcomes"], "column", "died_out")["estimates"][0][2];
    assert_near(&starved["mean"], 1.0);
    assert_near(&starved["interval"][0], 0.3976);

    let slice = find(&effect["over_time"], "within", "16, 16");
    let point = &find(&slice["courses"], "column", "population")["curves"][0]["points"][3];
    let tick = point[0].to_string();
    let then = populations("sweep/series.csv", &|row| row["tick"] == tick && row["width"] == "16");
    assert_near(&point[1]["mean"], then.iter().sum::<f64>() / 4.0);

    // A sweep that is under way has no tables yet, and is given none.
    let results = sandbox.read("sweep/results.csv");
    std::fs::remove_file(sandbox.path("sweep/results.csv")).unwrap();
    assert_eq!(sandbox.json("report sweep --json"), report);
    assert!(!sandbox.path("sweep/results.csv").exists());

    // Just the table will do, as a spreadsheet saves it.
    sandbox.write("copy/results.csv", format!("\u{feff}{}\r\n", results.replace('\n', "\r\n")));
    assert_eq!(sandbox.json("report copy --json")["effects"][0]["outcomes"], effect["outcomes"]);
}

#[test]
fn bad_input_is_refused_and_harms_nothing() {
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.refused("report nowhere"), &["nowhere"]);
    assert_contains(&sandbox.refused("report ."), &["not the directory of a run or a sweep"]);
    sandbox.ok(&format!("run cells {SMALL} --ticks 30 --out run"));
    let stats = sandbox.read("run/stats.csv");
    assert_contains(&sandbox.refused("report run --out run/stats.csv"), &["must end in .html"]);
    assert_eq!(sandbox.read("run/stats.csv"), stats);
    sandbox.write("run/report.html", "<p>my notes");
    assert_contains(&sandbox.refused("report run"), &["report.html", "not an earlier report"]);
    assert_eq!(sandbox.read("run/report.html"), "<p>my notes");
    sandbox.write("run/stats.csv", format!("{stats}{}\n", stats.lines().nth(1).unwrap()));
    assert_contains(&sandbox.refused("report run"), &["stats.csv", "line 6 is out of order"]);
    sandbox.write("sweep/results.csv", "replicate,stopped_because,population\n1,ticks,many\n");
    assert_contains(&sandbox.refused("report sweep"), &["results.csv", "`population` on line 2"]);
}
