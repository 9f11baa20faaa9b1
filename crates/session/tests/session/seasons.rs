use refugium_session::effect::{BankStatus, Task, WorldRecipe};
use refugium_session::memory_host::CLIENT;
use refugium_simulation::diagnosis::TerminationKind;
use serde_json::json;

use crate::support::{ANIMALS, CELLS, STARVING, TestLab};

const STALLING: &str = "world = 'animals'\nwidth = 9\nheight = 9\nstall_after = 50\n\
    [[animals]]\ncode = '''\nnop a\nsleep 100\njmpB a\n'''";

fn start_ended_lab(scenario: &str) -> TestLab {
    let mut lab = TestLab::start(scenario);
    lab.run_until_season_end(10_000).unwrap();
    lab.run_command(json!({ "do": "speed", "ticks_per_second": 30 }));
    lab
}

fn read_hold_reason(lab: &mut TestLab) -> String {
    lab.wait(40);
    assert_eq!(lab.get_season(), 1);
    lab.read_page()["status"]["season_end"]["hold_reason"].as_str().unwrap().into()
}

#[test]
fn three_unattended_seasons_survive_a_kill_with_their_reasons_and_branches() {
    let mut lab = start_ended_lab(STARVING);
    let first_id = lab.get_world_id();
    let first_head = lab.history().head_tick();
    lab.seek(2);
    lab.remove_all();
    lab.run_command(json!({ "do": "play" }));
    lab.poll_until(|lab| lab.get_season() == 4 && lab.history().run().tick() > 0);
    let previous = &lab.read_page()["world_info"]["previous_season"];
    assert_eq!(previous["season"], 3);
    assert!(previous["ending"].as_str().unwrap().contains("starv"), "{previous}");

    let mut lab = lab.restart();
    let summaries: Vec<_> = lab.store.worlds.iter().map(|(id, world)| world.record.to_summary(id)).collect();
    assert_eq!(summaries.iter().map(|world| world.season).collect::<Vec<_>>(), [1, 2, 3, 4]);
    for summary in &summaries[..3] {
        assert_eq!(summary.series_id, first_id);
        lab.run_command(json!({ "do": "open_world", "id": summary.id }));
        let page = lab.read_page();
        let expected = format!("It {}.", summary.ending.as_ref().unwrap());
        assert_eq!(page["status"]["season_end"]["explanation"], expected);
        assert_eq!(page["overview"]["timeline"]["ticks"][0], 0);
    }
    lab.run_command(json!({ "do": "open_world", "id": first_id }));
    assert_eq!((lab.history().branch().id, lab.history().run().tick()), (2, 2));
    lab.run_command(json!({ "do": "switch_branch", "id": 1 }));
    assert_eq!(lab.history().run().tick(), first_head);
}

#[test]
fn a_stall_ends_the_season_at_its_check() {
    let mut lab = TestLab::start(STALLING);
    let ending = lab.run_until_season_end(1000).unwrap();
    assert_eq!((ending.kind, ending.tick), (TerminationKind::Stalled, 50));
    assert_eq!(lab.history().points().last().unwrap().sample.tick, 50);
    lab.run_command(json!({ "do": "speed", "ticks_per_second": 30 }));
    lab.wait(14);
    assert_eq!(lab.get_season(), 1);
    lab.wait(2);
    assert_eq!(lab.get_season(), 2);
}

#[test]
fn a_stalled_world_without_a_genebank_takes_its_living_species_along() {
    let mut lab = start_ended_lab(STALLING);
    let genome = lab.history().run().scenario().animals[0].genome.clone();
    assert_eq!(lab.read_page()["status"]["season_end"]["take_along_preset"], "logic");
    lab.run_command(json!({ "do": "take_along" }));
    let scenario = lab.history().run().scenario();
    assert!(scenario.rules.habitat().contains("instruction_set=logic"));
    assert!(scenario.animals.len() > 1 && scenario.animals.iter().all(|group| group.genome == genome));

    // They never walk, so they cannot live there.
    lab.run_until_season_end(100_000).unwrap();
    let notice = &lab.read_page()["status"]["season_end"];
    assert!(notice["explanation"].as_str().unwrap().contains("starv"), "{notice}");
    assert!(notice["take_along_preset"].is_null());
    assert_eq!(
        lab.try_command(json!({ "do": "take_along" })).unwrap(),
        "this world has no animals to take along"
    );
}

#[test]
fn a_world_that_reports_to_the_genebank_is_taken_along_by_a_draw_from_its_habitat() {
    let mut lab = TestLab::start(&format!("{ANIMALS}\nrules.income = 2"));
    let bank = Some("own.db".to_owned());
    lab.session.set_bank_status(BankStatus {
        selected: bank.clone(),
        reporting: bank,
        ..BankStatus::default()
    });
    lab.are_tasks_blocked = true;
    lab.send(json!({ "type": "command", "id": 1, "command": { "do": "take_along" } }));
    let Some((_, Task::CreateWorld(recipe, _))) = lab.tasks.pop_back() else { panic!("no world is created") };
    let WorldRecipe::Config(config) = *recipe else { panic!("it is a next season") };
    assert_eq!(config.document().table()["draw_from"].as_str(), Some("animals income=2"));
}

#[test]
fn draw_from_replaces_the_listed_founders_of_a_new_world() {
    let mut lab = TestLab::start(STALLING);
    lab.run_command(json!({ "do": "start", "values": { "draw_from": "" } }));
    assert_eq!(lab.history().run().scenario().animals.len(), 1);
    lab.run_command(json!({ "do": "start", "values": { "draw_from": "meadow" } }));
    assert!(
        lab.history().run().scenario().animals.iter().any(|group| group.name.as_deref() == Some("grazer"))
    );
}

#[test]
fn the_season_stays_while_another_branch_lives() {
    let mut lab = TestLab::start(CELLS);
    lab.seek(20);
    lab.seek(10);
    lab.remove_all();
    lab.run_command(json!({ "do": "play" }));
    assert_eq!(read_hold_reason(&mut lab), "another branch of this world lives");
    lab.run_command(json!({ "do": "delete_branch", "id": 1 }));
    lab.wait(16);
    assert_eq!(lab.get_season(), 2);
}

#[test]
fn the_season_stays_while_a_dialog_is_open() {
    let mut lab = start_ended_lab(STARVING);
    lab.send(json!({ "type": "dialog", "is_open": true }));
    assert_eq!(read_hold_reason(&mut lab), "a dialog is open");
    lab.session.disconnect_client(CLIENT);
    lab.wait(16);
    assert_eq!(lab.get_season(), 2);
}

#[test]
fn the_season_stays_once_the_user_has_revived_the_world() {
    for (scenario, species) in [(STARVING, None), (STALLING, Some("ram"))] {
        let mut lab = start_ended_lab(scenario);
        lab.run_command(json!({ "do": "pause" }));
        lab.place(0, 0, species);
        assert!(lab.read_page()["status"]["season_end"].is_null());
        lab.run_command(json!({ "do": "play" }));
        lab.wait(40);
        lab.remove_all();
        assert_eq!(read_hold_reason(&mut lab), "you revived this world");
    }
}

#[test]
fn the_season_stays_while_it_cannot_be_saved() {
    let mut lab = TestLab::start(STARVING);
    lab.store.is_read_only = true;
    lab.run_until_season_end(1000).unwrap();
    assert_eq!(read_hold_reason(&mut lab), "this world is not saved");
}

#[test]
fn a_command_during_a_slow_draw_cancels_the_automatic_season() {
    let mut lab = start_ended_lab(STARVING);
    lab.wait(5);
    lab.are_tasks_blocked = true;
    lab.wait(15);
    assert_eq!(lab.read_page()["status"]["is_loading"], true);
    lab.run_command(json!({ "do": "pause" }));
    lab.are_tasks_blocked = false;
    lab.wait(5);
    assert_eq!(lab.get_season(), 1);
}

#[test]
fn the_next_season_has_the_users_rules_and_the_planned_events_only() {
    let mut lab = TestLab::start(&format!("{CELLS}\nevents = [{{ tick = 5, set = {{ grow_every = 9 }} }}]"));
    lab.seek(10);
    lab.run_command(json!({ "do": "rules", "values": { "rules.maturity": "7" } }));
    lab.place(0, 0, None);
    lab.run_command(json!({ "do": "next_season" }));
    let scenario = lab.history().run().scenario();
    assert_eq!(scenario.rules.to_table()["maturity"].as_integer(), Some(7));
    assert_eq!(scenario.events.iter().map(|event| event.tick).collect::<Vec<_>>(), [5]);
}
