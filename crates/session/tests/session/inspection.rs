use refugium_scenario::Error;
use refugium_scenario::event::Action;
use refugium_scenario::presets::Preset;
use refugium_session::effect::BankStatus;
use serde_json::{Value, json};

use crate::support::{ANIMALS, CELLS, TestLab};

fn read_setting(lab: &mut TestLab, key: &str) -> Value {
    lab.read_setting(key)["value"].clone()
}

#[test]
fn settings_have_the_values_of_the_current_tick() {
    let mut lab = TestLab::start(CELLS);
    let initial = read_setting(&mut lab, "rules.maturity");
    lab.seek(10);
    lab.run_command(json!({ "do": "rules", "values": { "rules.maturity": "77" } }));
    assert_eq!(read_setting(&mut lab, "rules.maturity"), "77");
    lab.seek(9);
    assert_eq!(read_setting(&mut lab, "rules.maturity"), initial);

    let mut lab =
        TestLab::start(&format!("width = 20\nheight = 20\n{}", Preset::find("drought").unwrap().text));
    let event = lab.history().run().scenario().events[0].clone();
    let Action::Set(changes) = event.action else { panic!("the drought begins with a change of rules") };
    let (name, value) = changes.iter().next().unwrap();
    lab.seek(event.tick - 1);
    assert_ne!(read_setting(&mut lab, &format!("rules.{name}")), value.to_string());
    lab.seek(event.tick);
    assert_eq!(read_setting(&mut lab, &format!("rules.{name}")), value.to_string());
}

#[test]
fn a_selected_species_stays_the_one_to_place_after_a_rewind_to_before_its_origin() {
    let mut lab = TestLab::start(ANIMALS);
    lab.seek(8000);
    let mutant = lab.history().run().world().animals().unwrap().episodes().last().unwrap().id;
    lab.run_command(json!({ "do": "select_species", "episode": mutant }));
    let species = lab.read_page()["overview"]["selected_species"]["id"].clone();
    lab.seek(5);
    lab.remove_all();
    for x in [0, 5] {
        assert_eq!(lab.read_page()["overview"]["placeable_species"][0]["id"], species);
        lab.place(x, 0, species.as_str());
    }
    let selected = &lab.read_page()["overview"]["selected_species"];
    assert_eq!((&selected["id"], &selected["population"]), (&species, &json!(6)));
}

#[test]
fn a_followed_animal_shows_its_values_at_death_however_fast_it_was_followed() {
    let mut lab = TestLab::start(&format!("{ANIMALS}\nrules.mortality = 3e-4"));
    lab.seek(500);
    let world = lab.history().run().world().animals().unwrap();
    let animals: Vec<_> = world.animals().take(6).map(|animal| (animal.id(), animal.born())).collect();
    let mut late_birth_count = 0;
    for (id, born) in animals {
        lab.seek(500);
        lab.run_command(json!({ "do": "follow_animal", "id": id }));
        let first = lab.read_page()["entity"]["animal"].clone();
        lab.run_command(json!({ "do": "speed" }));
        lab.run_command(json!({ "do": "play" }));
        lab.poll_until(|lab| lab.history().run().world().animals().unwrap().animal(id).is_none());
        lab.run_command(json!({ "do": "pause" }));
        let dead = lab.read_page()["entity"].clone();
        let last_alive_tick = dead["absence"]["last_alive_tick"].as_u64().unwrap();
        assert_eq!(dead["animal"]["age"], last_alive_tick + 1 - born);

        lab.seek(last_alive_tick);
        let last = lab.read_page()["entity"].clone();
        assert!(last["absence"].is_null());
        assert_eq!(dead["animal"]["children"], last["animal"]["children"]);
        if dead["absence"]["text"].as_str().unwrap().contains("mortality") {
            assert_eq!(dead["animal"]["cputime"], last["animal"]["cputime"]);
        }
        late_birth_count += usize::from(dead["animal"]["children"] != first["children"]);
    }
    assert!(late_birth_count > 0);
}

#[test]
fn a_cell_is_followed_after_running_flat_out_has_dropped_the_ids() {
    let scenario = "world = 'cells'\nwidth = 100\nheight = 100";
    let mut lab = TestLab::start(scenario);
    assert!(lab.run_until_season_end(20).is_none());
    lab.run_command(json!({ "do": "pause" }));
    let start_tick = lab.history().run().tick();
    let mut numbered_lab = TestLab::start(scenario);
    numbered_lab.seek(start_tick);
    let get_square = |entity: &Value| (entity["x"].clone(), entity["y"].clone(), entity["absence"].is_null());
    let (mut alive_count, mut dead_count) = (0, 0);
    for lab in [&mut lab, &mut numbered_lab] {
        lab.run_command(json!({ "do": "follow", "x": 50, "y": 50, "reach": 64 }));
    }
    assert_eq!(lab.read_page()["entity"]["id"], 0);
    assert_ne!(numbered_lab.read_page()["entity"]["id"], 0);
    for tick in start_tick + 1..start_tick + 60 {
        lab.seek(tick);
        numbered_lab.seek(tick);
        let (actual, expected) = (&lab.read_page()["entity"], &numbered_lab.read_page()["entity"]);
        assert_eq!((get_square(actual), &actual["absence"]), (get_square(expected), &expected["absence"]));
        *(if actual["absence"].is_null() { &mut alive_count } else { &mut dead_count }) += 1;
    }
    assert!(alive_count > 0 && dead_count > 0, "{alive_count} {dead_count}");
    lab.seek(start_tick - 1);
    assert!(lab.read_page()["entity"]["absence"]["text"].as_str().unwrap().contains("has no number"));
}

#[test]
fn a_new_branch_stops_following_an_animal_that_is_not_born_yet() {
    let mut lab = TestLab::start(ANIMALS);
    lab.seek(2000);
    let youngest = lab.history().run().world().animals().unwrap().animals().map(|animal| animal.id()).max();
    lab.run_command(json!({ "do": "follow_animal", "id": youngest }));
    lab.seek(5);
    assert!(lab.read_page()["entity"]["absence"].is_object());
    lab.place(0, 0, Some("ram"));
    assert!(lab.read_page()["entity"].is_null());
}

#[test]
fn the_page_says_where_the_world_reports_and_why_reports_do_not_arrive() {
    let mut lab = TestLab::start(ANIMALS);
    let own = Some("own.db".to_owned());
    let status = BankStatus { selected: own.clone(), reporting: own, ..BankStatus::default() };
    lab.session.set_bank_status(status.clone());
    lab.seek(3000);
    assert_eq!(lab.read_page()["world_info"]["has_bank_changed"], false);

    let delivery_error = Some(Error::system("revoked").help("join again"));
    lab.session.set_bank_status(BankStatus {
        selected: Some("https://bank".into()),
        delivery_error,
        ..status
    });
    lab.wait(60);
    let page = lab.read_page();
    assert_eq!(
        (&page["world_info"]["reports_to"], &page["world_info"]["has_bank_changed"]),
        (&json!("own.db"), &json!(true))
    );
    assert_eq!(page["status"]["warnings"][0]["help"], "join again");
    let log = page["overview"]["log"].as_array().unwrap();
    assert!(!log.is_empty() && log.iter().all(|marker| !marker["text"].as_str().unwrap().contains("saved")));

    lab.run_command(json!({ "do": "rules", "values": { "rules.mortality": "1e-4" } }));
    assert!(lab.read_page()["world_info"]["reports_to"].is_null());
}

#[test]
fn playback_keeps_to_its_speed_and_sends_no_frame_unasked() {
    let mut lab = TestLab::start(CELLS);
    lab.run_command(json!({ "do": "speed", "ticks_per_second": 10 }));
    lab.run_command(json!({ "do": "play" }));
    lab.wait(1);
    lab.last_frame = None;
    let start_tick = lab.history().run().tick();
    lab.wait(10);
    assert!((99..=102).contains(&(lab.history().run().tick() - start_tick)));
    assert!(lab.last_frame.is_none());
}

#[test]
fn a_large_world_is_sampled_coarsely_only_while_it_runs_flat_out() {
    let mut lab = TestLab::start("world = 'animals'\nwidth = 600\nheight = 300");
    assert_eq!(lab.read_map("species", None).0.len(), 600 * 300);
    for (command, expected_step) in [("play", 1), ("speed", 3), ("pause", 1)] {
        lab.run_command(json!({ "do": command }));
        assert_eq!(lab.read_page()["patch"]["step"], expected_step, "after {command}");
    }
}

#[test]
fn a_paused_world_sends_nothing_new() {
    let mut lab = TestLab::start(ANIMALS);
    lab.seek(100);
    lab.read_page();
    lab.wait(30);
    assert!(lab.last_frame.is_none());
}
