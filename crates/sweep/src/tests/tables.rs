use std::fs;

use refugium_genebank::Bank;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_simulation::regions::sample_regions;
use refugium_simulation::run::Run;

use super::{ANIMALS, Fixture, parse_rows};
use crate::directory::Sweep;
use crate::executor::ExecutorOptions;

#[test]
fn thread_count_does_not_change_the_tables() {
    let tables = [1, 2, 5].map(|count| {
        let fixture = Fixture::new();
        fixture
            .run_with_options(ANIMALS, ExecutorOptions { thread_count: Some(count), ..Default::default() });
        fixture.read_tables()
    });
    assert_eq!(parse_rows(&tables[0][0]).len(), 6);
    assert!(tables.iter().all(|other| *other == tables[0]));
}

#[test]
fn row_equals_the_run_with_its_seed_and_settings() {
    for row in parse_rows(&Fixture::new().run_for_tables(ANIMALS)[0]) {
        let mut config = Preset::find("animals").unwrap().to_config();
        for key in ["seed", "rules.mutation_rate"] {
            config.assign(&format!("{key}={}", row[key])).unwrap();
        }
        for key in ["width", "height"] {
            config.set(key, 20).unwrap();
        }
        let mut run = Run::new(config.resolve(&BuiltInResources, Draw::Founders, 0).unwrap()).unwrap();
        run.advance_to(3000);
        assert_eq!(row["checksum"], run.world().checksum());
        assert_eq!(row["births"], run.sample().births.to_string());
    }
}

#[test]
fn worlds_of_different_kinds_share_the_tables() {
    let fixture = Fixture::new();
    let duel = "world = 'animals'\n[[animals]]\nspecies = 'ram'\ncount = 3\n\
                [[animals]]\nname = 'A1, x'\ncode = 'sleep'\n[[events]]\ntick = 150\nkill = 1";
    fs::write(fixture.get_path("=duel.toml"), duel).unwrap();
    let [results, series] = fixture
        .run_for_tables("ticks = 250\nsample_every = 100\nvary.scenario = ['cells', '=duel.toml']")
        .map(|table| parse_rows(&table));
    assert_eq!([&results[0]["family.ram"], &results[1]["mature"]], ["", ""]);
    assert_eq!(
        ["scenario", "stopped_because", "tick"].map(|key| &results[1][key]),
        ["'=duel.toml", "died_out", "150"]
    );
    let duel: Vec<_> = series[4..].iter().map(|row| [&row["tick"], &row["population"]]).collect();
    assert_eq!([duel[0], duel[2], duel[3]], [["0", "4"], ["200", "0"], ["250", "0"]]);
    assert_eq!([&series[4]["family.ram"], &series[4]["species.A1, x"]], ["3", "1"]);
    let births: u64 = series[..4].iter().map(|row| row["births"].parse::<u64>().unwrap()).sum();
    assert_eq!([&births.to_string(), &series[3]["food"]], [&results[0]["births"], &results[0]["food"]]);
}

#[test]
fn sending_reports_is_idempotent() {
    let fixture = Fixture::new();
    fixture.run_for_tables(&ANIMALS.replace("3000", "20000"));
    let sweep = Sweep::open(&fixture.get_path("out")).unwrap();
    let bank = Bank::open(&fixture.get_path("bank")).unwrap();
    assert!(sweep.send_reports(&bank).unwrap().extinctions > 0);
    assert_eq!(bank.list_habitats().unwrap().len(), 2);
    assert_eq!(sweep.send_reports(&bank).unwrap(), Default::default());
}

#[test]
fn each_region_has_columns_that_match_its_run() {
    let fixture = Fixture::new();
    let scenario = "world = 'meadow'\nwidth = 20\nheight = 10\nterrain.walls = 'border'\n\
                    regions = [{ name = 'a, b', area = [0, 0, 10, 10] }, { name = 'wall', area = [0, 0, 20, 1] }]";
    fs::write(fixture.get_path("regions.toml"), scenario).unwrap();
    let [results, series] =
        fixture.run_for_tables("scenario = 'regions.toml'\nticks = 2000").map(|table| parse_rows(&table));
    let mut config = ScenarioConfig::parse("test", scenario).unwrap();
    config.assign(&format!("seed={}", results[0]["seed"])).unwrap();
    let mut run = Run::from_config(&config, &BuiltInResources, Draw::Founders, 0).unwrap();
    run.advance_to(2000);
    let expected = &sample_regions(run.world(), run.scenario())[0];
    assert!(expected.population > 0);
    for row in [&results[0], series.last().unwrap()] {
        assert_eq!(row["region.a, b"], expected.population.to_string());
        assert_eq!(row["region_endemic.a, b"], expected.endemic.unwrap().to_string());
        assert_eq!(row["region_generation.a, b"], format!("{:.4}", expected.generation.unwrap()));
        assert_eq!([&row["region.wall"], &row["region_generation.wall"]], ["0", ""]);
        assert!(!row.contains_key("region_tasks.wall"));
    }
}
