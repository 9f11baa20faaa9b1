use refugium_scenario::resolved::Scenario;
use refugium_simulation::run::Run;
use serde_json::{Value, json};

use crate::support::{ANIMALS, CELLS, TestLab};

const MEADOW: &str = "world = 'meadow'\nwidth = 24\nheight = 16";

fn build_area(x: u32, width: u32) -> Value {
    json!({ "x": x, "y": 0, "width": width, "height": 2 })
}

fn count_walls(lab: &TestLab) -> usize {
    let world = lab.history().run().world();
    world.area().size() - world.animals().unwrap().count_habitable_squares()
}

#[test]
fn brushes_are_events_that_rewind_and_replay_and_do_not_end_scoring() {
    let mut lab = TestLab::start(MEADOW);
    lab.seek(100);
    lab.run_command(json!({ "do": "walls", "area": build_area(0, 5), "is_wall": true }));
    lab.seek(200);
    lab.run_command(json!({ "do": "walls", "area": build_area(0, 2), "is_wall": false }));
    lab.run_command(json!({ "do": "fertility", "area": build_area(8, 3), "amount": 9 }));
    lab.run_command(json!({ "do": "fertility", "area": build_area(12, 3), "amount": 0 }));
    for (tick, wall_count, expected_keys) in
        [(99, 0, vec![]), (100, 10, vec!["wall"]), (1000, 6, vec!["wall", "barren", "fertile, up to ×9"])]
    {
        lab.seek(tick);
        assert_eq!(count_walls(&lab), wall_count);
        assert_eq!(lab.read_map("species", None).1, expected_keys);
    }
    assert!(lab.history().run().is_scoring());
    let exported = Scenario::from_toml("test", &lab.history().run().scenario().to_toml()).unwrap();
    let mut replay = Run::new(exported).unwrap();
    replay.advance_to(1000);
    assert_eq!(replay.world().checksum(), lab.get_checksum());
}

#[test]
fn fertility_shows_before_any_food_has_grown() {
    let mut lab = TestLab::start(
        "world = 'meadow'\nwidth = 3\nheight = 1\nanimals = []\nterrain.fertility = [[0, 1, 2]]",
    );
    let pixels = lab.read_map("species", None).0;
    assert!(pixels[0] != pixels[1] && pixels[1] != pixels[2] && pixels[0] != pixels[2]);
}

#[test]
fn a_brush_that_cannot_act_says_why() {
    let walls = json!({ "do": "walls", "area": build_area(0, 1), "is_wall": true });
    let fertility = json!({ "do": "fertility", "area": build_area(0, 1), "amount": 256 });
    for (scenario, command, expected) in [
        (CELLS, walls, "has no walls"),
        (ANIMALS, fertility.clone(), "only the meadow"),
        (MEADOW, fertility, "from 0 to 255"),
    ] {
        assert!(TestLab::start(scenario).try_command(command).unwrap().contains(expected));
    }
}

#[test]
fn the_form_starts_a_world_with_terrain_and_one_without() {
    assert!(TestLab::start(CELLS).read_setting("terrain.walls").is_null());
    assert!(TestLab::start(ANIMALS).read_setting("terrain.fertility").is_null());
    let mut lab = TestLab::start(MEADOW);
    for key in ["terrain.walls", "terrain.fertility"] {
        let choices = lab.read_setting(key)["choices"].as_array().unwrap().clone();
        for choice in choices.iter().rev() {
            lab.run_command(json!({ "do": "start", "values": { key: choice } }));
            assert_eq!(&lab.read_setting(key)["value"], choice);
            let terrain = lab.history().run().world().animals().unwrap().terrain();
            assert_eq!(terrain == Default::default(), *choice == choices[0], "{key} = {choice}");
        }
    }
}
