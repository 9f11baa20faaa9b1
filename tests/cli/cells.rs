//! The cell world's presets, its food files and the pictures.

use std::fs;

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn each_preset_lasts_with_its_usual_population() {
    let sandbox = Sandbox::new();
    let usual = [("hedges", 1495), ("waves", 2312), ("bloom", 1476), ("crystal", 6990), ("famine", 2925)];
    for (preset, usual) in usual {
        let turns = |ticks| {
            let summary = sandbox.json(&format!("run {preset} --seed 1 --ticks {ticks} --json"));
            summary["turns"].as_u64().unwrap()
        };
        let mean = (turns(5000) - turns(1000)) / 4000;
        assert!(mean.abs_diff(usual) < usual / 8, "{preset} has {mean} cells on average");
    }
}

#[test]
fn bloom_starts_in_the_middle_of_any_board() {
    let sandbox = Sandbox::new();
    let state = sandbox.json("run bloom --seed 1 --set width=30 --ticks 0 --state -");
    let span = |axis: &str| {
        let all: Vec<_> = state["cells"].as_array().unwrap().iter().map(|cell| cell[axis].as_u64()).collect();
        (all.iter().min().unwrap().unwrap(), all.iter().max().unwrap().unwrap())
    };
    assert_eq!((span("x"), span("y")), ((10, 19), (59, 68)));
}

#[test]
fn a_snapshot_needs_no_food_file_and_keeps_the_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("field.csv", "9;8;7;6;5;4\r\n".repeat(6));
    let start =
        "run cells --seed 1 --set width=6 --set height=6 --set start.count=12 --set start.food=field.csv";
    let first = sandbox.json(&format!("{start} --ticks 0 --state -"));
    assert_eq!(first["food"][5], json!([9, 8, 7, 6, 5, 4]));
    let expected = sandbox.json(&format!("{start} --ticks 9 --state -"));
    assert!(expected["cells"][0]["number"].is_u64());

    sandbox.json(&format!("{start} --ticks 4 --save half --json"));
    fs::remove_file(sandbox.path("field.csv")).unwrap();
    assert_eq!(sandbox.json("run half --ticks 9 --state -"), expected);
}

#[test]
fn every_world_can_be_drawn_without_changing_it() {
    for world in ["animals", "meadow", "cells"] {
        let sandbox = Sandbox::new();
        let plain =
            format!("run {world} --bank none --seed 1 --set width=330 --set height=8 --ticks 5 --json");
        let drawn = sandbox.json(&format!("{plain} --picture last.png --film run.GIF"));
        assert_eq!(drawn["checksum"], sandbox.json(&plain)["checksum"]);
        assert!(fs::read(sandbox.path("last.png")).unwrap().starts_with(b"\x89PNG"));
        assert!(fs::read(sandbox.path("run.GIF")).unwrap().starts_with(b"GIF89a"));
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let refusals = [
        ("--set start.count=16385", "more cells (16385) than squares"),
        ("--set cells=[{x=1,y=1},{x=1,y=1}]", "same square"),
        ("--set cells=[{x=128,y=1}]", "off the 128 x 128 board"),
        ("--set rules.grow_every=0", "grow_every is 0"),
        ("--set start.food=-1", "negative"),
        ("--set start.food=[[1,2],[3]]", "ragged"),
        ("--picture last.jpg", "ends in .png"),
        ("--film missing/run.gif --ticks forever", "missing"),
    ];
    for (arguments, cause) in refusals {
        let message = sandbox.refused(&format!("run cells {arguments}"));
        assert!(message.lines().next().unwrap().contains(cause), "{message:?} should say {cause:?}");
    }
}
