use refugium_scenario::resolved::Scenario;
use refugium_session::record::WorldRecordV1;
use refugium_session::world::LabWorld;
use serde_json::json;

use crate::support::{ANIMALS, CELLS, TestLab};

fn open_world(lab: &mut TestLab, id: &str) {
    lab.run_command(json!({ "do": "open_world", "id": id }));
    assert_eq!(lab.get_world_id(), id);
}

#[test]
fn every_branch_reopens_from_tick_zero_with_or_without_its_cache() {
    let mut lab = TestLab::start(CELLS);
    let id = lab.get_world_id();
    lab.seek(60);
    let mut checksums = vec![lab.get_checksum()];
    for fork_tick in 10..22 {
        lab.seek(fork_tick);
        lab.place(fork_tick as u32, 3, None);
        lab.seek(60);
        checksums.push(lab.get_checksum());
    }
    lab.seek(5);
    let early_checksum = lab.get_checksum();
    lab.wait(12);

    for has_caches in [true, false] {
        let mut lab = lab.restart();
        assert_eq!(lab.store.caches.len(), 13);
        lab.store.caches.retain(|_, _| has_caches);
        open_world(&mut lab, &id);
        for (index, checksum) in checksums.iter().enumerate() {
            lab.run_command(json!({ "do": "switch_branch", "id": index + 1 }));
            assert_eq!(&lab.get_checksum(), checksum);
            let page = lab.read_page();
            let ticks = page["overview"]["timeline"]["ticks"].as_array().unwrap();
            assert_eq!((&ticks[0], ticks.last().unwrap(), ticks.len()), (&json!(0), &json!(60), 61));
            lab.seek(5);
            assert_eq!(lab.get_checksum(), early_checksum);
        }
    }
}

#[test]
fn a_kill_loses_at_most_two_seconds() {
    let mut lab = TestLab::start(CELLS);
    lab.run_command(json!({ "do": "play" }));
    lab.wait(13);
    lab.place(3, 3, None);
    lab.wait(3);
    let mut restarted = lab.restart();
    open_world(&mut restarted, &lab.get_world_id());
    let tick = restarted.history().run().tick();
    assert!(tick + 2 * 30 + 5 >= lab.history().run().tick(), "{tick}");
    lab.seek(tick);
    assert_eq!(restarted.get_checksum(), lab.get_checksum());
}

#[test]
fn no_world_is_deleted_but_by_the_user() {
    let mut lab = TestLab::start(CELLS);
    for _ in 0..25 {
        lab.run_command(json!({ "do": "start", "values": {} }));
    }
    assert_eq!(lab.store.worlds.len(), 26);
    assert!(lab.try_command(json!({ "do": "delete_worlds", "ids": ["0001", lab.get_world_id()] })).is_some());
    lab.run_command(json!({ "do": "delete_worlds", "ids": ["0001", "0002"] }));
    assert_eq!(lab.store.worlds.len(), 24);
}

#[test]
fn deleting_the_current_branch_switches_to_another_and_its_id_is_not_reused() {
    let mut lab = TestLab::start(CELLS);
    assert!(lab.try_command(json!({ "do": "delete_branch", "id": 1 })).is_some());
    lab.seek(20);
    for expected_id in [2, 3] {
        lab.seek(10);
        lab.place(0, 0, None);
        assert_eq!(lab.history().branch().id, expected_id);
        lab.run_command(json!({ "do": "delete_branch", "id": expected_id }));
        assert_eq!((lab.history().list_branches().len(), lab.history().run().tick()), (1, 20));
    }
}

#[test]
fn an_unwritable_store_warns_while_paused_and_asks_before_a_switch() {
    let mut lab = TestLab::start(CELLS);
    let id = lab.get_world_id();
    lab.store.is_read_only = true;
    lab.wait(60);
    let status = &lab.read_page()["status"];
    assert!(status["warnings"][0]["message"].as_str().unwrap().contains("not being saved"));

    let start = json!({ "do": "start", "preset": "animals", "values": {} });
    lab.run_command(start.clone());
    assert!(lab.read_page()["status"]["unconfirmed_switch"].is_object());
    lab.run_command(json!({ "do": "cancel_switch" }));
    assert!(lab.read_page()["status"]["unconfirmed_switch"].is_null());
    assert_eq!(lab.get_world_id(), id);

    lab.run_command(start);
    lab.run_command(json!({ "do": "confirm_switch" }));
    assert_eq!(lab.read_page()["world_info"]["title"], "animals");
    lab.store.is_read_only = false;
    lab.wait(3);
    assert_eq!(lab.read_page()["status"]["warnings"], json!([]));
    assert!(lab.store.worlds.contains_key(&lab.get_world_id()));
}

#[test]
fn two_labs_that_change_one_world_each_keep_their_version() {
    let mut first = TestLab::start(CELLS);
    let id = first.get_world_id();
    first.seek(20);
    first.seek(10);
    first.place(0, 0, None);
    first.wait(3);
    let mut second = first.restart();
    open_world(&mut second, &id);
    second.seek(30);
    second.wait(3);

    first.store = second.store.clone();
    first.place(9, 9, None);
    first.wait(3);
    assert!(first.read_page()["world_info"]["notice"].is_object());
    let mut third = first.restart();
    for lab in [&first, &second] {
        open_world(&mut third, &lab.get_world_id());
        assert_eq!((third.get_checksum(), third.history().list_branches().len()), (lab.get_checksum(), 2));
    }
}

#[test]
fn a_brief_start_does_not_hide_the_world_before_it() {
    let mut lab = TestLab::start(ANIMALS);
    lab.seek(100);
    lab.wait(3);
    let mut brief = lab.restart();
    brief.wait(3);
    let mut third = brief.restart();
    assert_eq!(third.store.worlds.len(), 2);
    assert_eq!(third.read_page()["world_info"]["resumable_world"]["id"], lab.get_world_id());
}

#[test]
fn the_world_runs_on_while_tasks_are_blocked() {
    let mut lab = TestLab::start(ANIMALS);
    lab.are_tasks_blocked = true;
    lab.run_command(json!({ "do": "play" }));
    lab.send(
        json!({ "type": "command", "id": 2, "command": { "do": "release", "species": "ram", "count": "3" } }),
    );
    lab.send(json!({ "type": "command", "id": 3, "command": { "do": "next_season" } }));
    lab.wait(5);
    assert!(lab.history().run().tick() > 1400 && lab.replies.is_empty());
    lab.are_tasks_blocked = false;
    lab.poll_until(|lab| lab.get_season() == 2);
    assert!(lab.replies.len() == 2 && lab.replies.iter().all(|reply| reply.problem.is_none()));
}

#[test]
fn a_record_of_format_1_still_opens() {
    let json = br#"{"format":1,"revision":3,"saved_at":1.5,"series_id":"a","title":"t","season":2,"seed":7,
        "was_used":true,"previous_season":{"world_id":"a","season":1,"ending":"stalled"},"current_branch_id":2,
        "last_branch_id":2,"branches":[{"id":2,"fork_tick":4,"head_tick":9,"population":0,"event_count":1,
        "was_revived":false,"ending":{"has_stalled":false,"tick":9,"description":"died out"}}]}"#;
    let record = WorldRecordV1::from_json(json).unwrap();
    assert_eq!(
        serde_json::to_value(&record).unwrap(),
        serde_json::from_slice::<serde_json::Value>(json).unwrap()
    );
    let error = WorldRecordV1::from_json(br#"{"format":2}"#).unwrap_err();
    assert!(error.message.contains("format is 2"));
}

#[test]
fn a_cache_is_used_after_every_kind_of_action() {
    let mut lab = TestLab::start("world = 'meadow'\nwidth = 24\nheight = 16");
    let area = json!({ "x": 1, "y": 1, "width": 4, "height": 4 });
    lab.seek(50);
    lab.run_command(json!({ "do": "remove", "area": area }));
    lab.run_command(json!({ "do": "food", "area": area, "amount": 9 }));
    lab.run_command(json!({ "do": "rules", "values": { "rules.mortality": "1e-4", "rules.income": "3" } }));
    lab.place(1, 1, Some("cow"));
    lab.seek(100);
    lab.wait(12);
    let id = lab.get_world_id();
    let mut stored = lab.store.worlds[&id].clone();
    for scenario in stored.scenarios.values_mut() {
        *scenario = Scenario::from_toml("test", &scenario.to_toml()).unwrap();
    }
    let cache = &lab.store.caches[&(id.clone(), 1)];
    let world = LabWorld::restore(id, stored, Some(cache), &|| lab.now.get()).unwrap();
    assert_eq!(world.history.run().world().checksum(), lab.get_checksum());
}
