use std::fs;

use crate::support::{Sandbox, assert_superset, read_json_fixture};

fn open_bank() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("genebank", "");
    sandbox
}

#[test]
fn genebank_keeps_its_species_labels_and_scores() {
    let sandbox = open_bank();
    sandbox.assert_bank_contents("class.db", "genebank/export.jsonl");
    let species = sandbox.run_for_json("bank list --habitat mortal.toml --bank class.db --json");
    assert_superset(&species, &read_json_fixture("genebank/list.json"), "list");
}

#[test]
fn genebank_gives_the_release_draw() {
    open_bank().assert_continuation(&read_json_fixture("genebank/draw.json"), 0);
}

#[test]
fn run_scored_by_the_release_does_not_score_again() {
    let sandbox = open_bank();
    let summary = sandbox.run_for_json("run scored.toml --bank class.db --json");
    assert!(summary["episodes"]["extinct"].as_u64().unwrap() > 0);
    sandbox.assert_bank_contents("class.db", "genebank/export.jsonl");
}

#[test]
fn export_and_genebank_file_import_completely() {
    for source in ["export.jsonl", "class.db"] {
        let sandbox = open_bank();
        sandbox.run_command(&format!("bank import {source} --bank new.db"));
        sandbox.assert_bank_contents("new.db", "genebank/export.jsonl");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the data directory is set through XDG_DATA_HOME")]
fn queued_and_refused_reports_are_sent_with_the_stored_token() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("queue/served.db", "served.db");
    let server = sandbox.start_server("bank serve --port 0 --bank served.db");

    // The directory is named after the server's URL, whose port differs from the fixture's.
    let get_directory_name = |url: &str| blake3::hash(url.as_bytes()).to_hex()[..32].to_owned();
    let address = read_json_fixture("queue/address.json");
    assert_eq!(get_directory_name(address["url"].as_str().unwrap()), address["directory"]);
    sandbox
        .copy_fixture("queue/remote", &format!("data/refugium/remotes/{}", get_directory_name(&server.url)));
    fs::write(sandbox.get_path("data/refugium/remotes/default.json"), format!("{:?}", server.url)).unwrap();

    let output = sandbox.build_command("bank send --refused --json").env_remove("REFUGIUM_BANK").output();
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    let expected = serde_json::json!({ "queued": 0, "refused": [] });
    assert_superset(&serde_json::from_slice(&output.stdout).unwrap(), &expected, "send");
    sandbox.assert_bank_contents("served.db", "queue/export.jsonl");
}
