//! Whatever a page asks for, in whatever order, the session answers, stays consistent and loses nothing.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use refugium_session::protocol::request::{Command, Request, parse_request};
use refugium_simulation::run::Run;
use serde_json::{Value, json};

use crate::support::TestLab;

const CASE_COUNT: usize = 36;
const REQUESTS_PER_CASE: usize = 60;
/// These can only fail without a genebank.
const BANK_COMMANDS: [&str; 3] = ["label", "join", "leave"];

/// The values of the `tag` field in the schema of an enum, so that a new variant is fuzzed too.
fn list_variants(schema: schemars::Schema, tag: &str) -> Vec<String> {
    let variants = schema.as_value()["oneOf"].as_array().unwrap();
    variants.iter().map(|variant| variant["properties"][tag]["const"].as_str().unwrap().into()).collect()
}

fn list_request_kinds() -> Vec<String> {
    let mut kinds = list_variants(schemars::schema_for!(Request), "type");
    kinds.retain(|kind| kind != "command");
    kinds.extend(list_variants(schemars::schema_for!(Command), "do"));
    kinds
}

fn generate_number() -> impl Strategy<Value = u64> {
    prop_oneof![8 => 0..8u64, 1 => select(vec![16_384, 1 << 31, u32::MAX.into(), 1 << 53, u64::MAX])]
}

/// Returns the kind of request with it. Every request carries every field, and each kind reads its own.
fn generate_request() -> impl Strategy<Value = (String, Value)> {
    let mut kinds = list_request_kinds();
    // More of what builds a history than of what replaces it.
    kinds.extend(["seek", "seek", "seek", "step", "place", "remove"].map(String::from));
    let texts = vec!["", "0", "3", "3", "-1", "1e99", "../x", "é\0", "9223372036854775807", "[[1]]"];
    let settings = vec![
        "",
        ".",
        "width",
        "seed",
        "mortality",
        "maturity",
        "rules.income",
        "start.food",
        "events.0",
        "draw_from",
        "terrain.walls",
        "rules.logic_inputs",
    ];
    let notices =
        vec!["season_end", "previous_season", "resume", "bank_change", "world_notice", "backfill", "hint"];
    let words = (
        select(kinds),
        select(texts),
        prop::option::weighted(0.7, select(settings)),
        prop::option::weighted(0.8, select(vec!["ram", "cow", "nobody", ""])),
        select(notices),
        select(vec!["species", "cputime", "age", "genome_length", "activity", "tasks"]),
    );
    let numbers =
        (prop::array::uniform7(generate_number()), select(vec![0.0, -1.0, 0.01, 9.0, 1e38]), any::<bool>());
    (words, numbers).prop_map(|((kind, text, setting, species, notice, colouring), (numbers, pixels, flag))| {
        let [x, y, width, height, reach, ..] = numbers.map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        let [.., id, tick] = numbers;
        let area = json!({ "x": x, "y": y, "width": width, "height": height });
        let world_id = format!("{id:04}");
        let is_command = !["ready", "view", "dialog"].contains(&kind.as_str());
        let requires_species = ["release", "label"].contains(&kind.as_str());
        let request = json!({
            "type": if is_command { "command" } else { &kind },
            "id": 1,
            "is_open": flag,
            "view": { "area": area, "pixels_per_square": pixels, "colouring": colouring, "highlighted_task": flag.then_some(x as u8) },
            "command": {
                "do": kind, "area": area, "x": x, "y": y, "reach": reach, "tick": tick, "pause": flag,
                "id": if kind == "open_world" { json!(world_id) } else { json!(id) }, "ids": [world_id],
                "ticks": (x as i32).wrapping_sub(3), "ticks_per_second": flag.then_some(x), "episode": id,
                "amount": x, "is_wall": flag, "species": if requires_species { species.or(Some("ram")) } else { species },
                "count": text, "nickname": text, "add_tags": [text], "url": text, "token": text, "notice": notice,
                "values": BTreeMap::from_iter(setting.map(|setting| (setting, text))),
            },
        });
        (kind, request)
    })
}

/// Returns each branch's head tick, by world id and branch id.
fn list_heads(lab: &TestLab) -> BTreeMap<(String, u64), u64> {
    let mut heads = BTreeMap::new();
    for (id, world) in &lab.store.worlds {
        heads.extend(world.record.branches.iter().map(|branch| ((id.clone(), branch.id), branch.head_tick)));
    }
    let world_id = lab.get_world_id();
    heads.retain(|(id, _), _| *id != world_id);
    for (branch, _) in lab.history().list_branches() {
        heads.insert((world_id.clone(), branch.id), branch.head_tick);
    }
    heads
}

fn check_invariants(lab: &mut TestLab) {
    let page = lab.read_page();
    let history = lab.history();
    assert!(history.run().tick() <= history.head_tick());
    assert!(history.points().is_sorted_by(|a, b| a.sample.tick < b.sample.tick));
    assert_eq!(history.start_tick(), 0);
    if page["status"]["playing"] == false && page["status"]["seeking"].is_null() {
        assert_eq!(page["status"]["tick"], history.run().tick());
        assert_eq!(page["status"]["population"], history.run().world().population());
        assert_eq!(page["world_info"]["world_id"], lab.get_world_id());
        assert_eq!(page["overview"]["branch_id"], history.branch().id);
    }
    let mut replay = Run::new(history.run().scenario().clone()).unwrap();
    replay.advance_to(history.run().tick());
    assert_eq!(replay.world().checksum(), lab.get_checksum(), "the scenario replays the world");
}

#[test]
fn any_sequence_of_requests_is_answered_and_loses_nothing() {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() });
    let requests = generate_request();
    let mut succeeded_kinds = BTreeSet::new();
    let mut failed_kinds = BTreeSet::new();
    for world in ["animals", "meadow", "cells"].into_iter().cycle().take(CASE_COUNT) {
        println!("a new lab with the world {world}");
        let mut lab = TestLab::start(&format!("world = '{world}'\nwidth = 12\nheight = 10"));
        for _ in 0..REQUESTS_PER_CASE {
            let (kind, request) = requests.new_tree(&mut runner).unwrap().current();
            println!("{request}");
            let parsed = parse_request(&request.to_string()).expect("every generated request parses");
            let heads = list_heads(&lab);
            let scenario = lab.history().run().scenario().clone();
            lab.replies.clear();
            lab.send_request(parsed);
            for _ in 0..4 {
                lab.read_page();
            }
            assert_eq!(lab.replies.len(), usize::from(request["type"] == "command"));
            if lab.replies.first().is_some_and(|reply| reply.problem.is_some()) {
                assert_eq!(lab.history().run().scenario(), &scenario, "a failed command changes nothing");
                failed_kinds.insert(kind.clone());
            } else {
                succeeded_kinds.insert(kind.clone());
            }
            if !kind.starts_with("delete") {
                let new_heads = list_heads(&lab);
                assert!(
                    heads.iter().all(|(key, head)| new_heads.get(key) >= Some(head)),
                    "no branch is lost"
                );
            }
            // Otherwise an endless seek makes every later replay long.
            if lab.history().run().tick() > 300 {
                lab.run_command(json!({ "do": "seek", "tick": 3, "pause": true }));
            }
            check_invariants(&mut lab);
        }
        lab.run_command(json!({ "do": "pause" }));
        lab.wait(3);
        let heads = list_heads(&lab);
        let mut restarted = lab.restart();
        restarted.run_command(json!({ "do": "open_world", "id": lab.get_world_id() }));
        check_invariants(&mut restarted);
        let new_heads = list_heads(&restarted);
        assert!(heads.iter().all(|(key, head)| new_heads.get(key) == Some(head)), "every branch is saved");
    }
    for kind in list_request_kinds() {
        let covered = if BANK_COMMANDS.contains(&kind.as_str()) { &failed_kinds } else { &succeeded_kinds };
        assert!(covered.contains(&kind), "no generated `{kind}` request had its effect");
    }
}
