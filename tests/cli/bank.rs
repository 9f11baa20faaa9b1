//! `refugium bank` on a file.

use std::fs;

use refugium_genome::{Op, OperandKind};
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains, repository};

const PACER: &str = "nop corner\nsleep 20\nmove\nturnR\njmpB corner\n";
const EVOLVE: &str = "run --seed 1 --ticks 30000 --draw founders";

fn all_species(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    serde_json::from_value(sandbox.json(&format!("bank list --json {flags}"))).unwrap()
}

/// A sandbox whose bank has seen one run.
fn evolved() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(EVOLVE);
    sandbox
}

fn newest(sandbox: &Sandbox, flags: &str) -> Value {
    let species = all_species(sandbox, &format!("--sort newest --limit 1 {flags}")).remove(0);
    assert!(species["parent"].is_string(), "nothing evolved");
    species
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap()
}

#[test]
fn a_new_bank_lists_the_founders_unscored() {
    let founders = all_species(&Sandbox::new(), "");
    assert!(founders.len() >= 15);
    for founder in founders {
        assert!(founder["name"].is_string() && founder["genome"][0].is_u64(), "{founder}");
        assert_eq!((&founder["successes"], &founder["extinctions"]), (&json!(0), &json!(0)));
    }
}

#[test]
fn a_species_can_be_added_found_shown_and_relabelled() {
    let sandbox = Sandbox::new();
    sandbox.write("pacer.gene", PACER);
    let added = sandbox.json("bank add pacer.gene --author Zoë --tag slow --json")[0].clone();
    assert_contains(&sandbox.ok("bank add pacer.gene"), &["had that already"]);
    let name = text(&added, "name");
    for alias in ["PACER", name, &name[..10].to_lowercase(), text(&added, "id")] {
        assert_eq!(sandbox.json(&format!("bank show {alias} --json")), added);
    }
    assert_eq!(all_species(&sandbox, "zoË"), std::slice::from_ref(&added));
    assert_contains(&sandbox.expect(0, "bank list 'no match'").stderr, &["No species matches"]);
    assert_contains(&sandbox.refused("bank show pacre"), &["did you mean `pacer`"]);

    sandbox.write("shown.gene", sandbox.ok("bank show pacer"));
    assert_contains(&sandbox.ok("bank diff shown.gene pacer.gene"), &["the same species"]);
    let relabelled = sandbox.ok("bank label pacer --nickname beadle --untag slow --tag calm");
    assert_eq!(relabelled, format!("{name} (beadle), by Zoë [calm]\n"));
    assert_eq!(sandbox.ok("bank label beadle --clear").trim(), name);
}

#[test]
fn one_faulty_genome_adds_nothing() {
    let sandbox = Sandbox::new();
    let before = all_species(&sandbox, "");
    sandbox.write("pacer.gene", PACER);
    sandbox.write("typo.gene", "move\nslep 5\n");
    assert_contains(&sandbox.refused("bank add pacer.gene typo.gene"), &["typo.gene:2", "`sleep`"]);
    assert_eq!(all_species(&sandbox, ""), before);
}

#[test]
fn a_diff_shows_the_words_that_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("old.gene", PACER);
    sandbox.write("new.gene", PACER.replace("turnR", "turnL\nlook"));
    let diff = sandbox.ok("bank diff old.gene new.gene --context 0");
    let changes = diff.lines().skip(2).filter(|line| line.starts_with(['-', '+']));
    let changes: Vec<_> = changes.map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    assert_eq!(changes, ["- 3 turnR", "+ 3 turnL", "+ 4 look"]);
    assert_contains(&sandbox.refused("bank diff old.gene"), &["no parent"]);
}

#[test]
fn an_evolved_species_leads_back_to_its_founder() {
    let sandbox = evolved();
    let species = newest(&sandbox, "");
    let (name, parent) = (text(&species, "name"), text(&species, "parent"));
    let lineage = sandbox.json(&format!("bank lineage {name} --json"));
    let lineage = lineage.as_array().unwrap();
    assert!(lineage.windows(2).all(|pair| pair[0]["parent"] == pair[1]["id"]));
    assert_eq!((&lineage[0], &lineage.last().unwrap()["id"]), (&species, &species["family"]["id"]));
    assert_contains(&sandbox.ok(&format!("bank lineage {name}")), &[name, "the founder"]);
    assert_eq!(sandbox.json(&format!("bank diff {name} --json"))["old"]["id"], parent);
    assert!(all_species(&sandbox, &format!("--children-of {parent}")).contains(&species));

    let (all, leaders) = (all_species(&sandbox, ""), sandbox.json("bank leaders --limit 100 --json"));
    let most = all.iter().map(|species| species["successes"].as_u64()).max().unwrap();
    assert_eq!(leaders["species"][0]["successes"].as_u64(), most);
    let descendants = leaders["families"].as_array().unwrap().iter().map(|rank| rank["descendants"].as_u64());
    let evolved = all.iter().filter(|species| species["family"]["id"] != species["id"]).count();
    assert_eq!(descendants.sum::<Option<u64>>(), Some(evolved as u64));
}

#[test]
fn other_rules_make_another_habitat() {
    let sandbox = Sandbox::new();
    let founders = all_species(&sandbox, "");
    sandbox.ok(&format!("{EVOLVE} --set rules.save_at=5"));
    assert_eq!(all_species(&sandbox, ""), founders);
    assert_eq!(sandbox.json("bank habitats --json")[0]["name"], "animals save_at=5");
    let species = newest(&sandbox, "--set rules.save_at=5");
    assert_eq!(newest(&sandbox, "--habitat 'animals save_at=5'"), species);
    assert_contains(&sandbox.ok(&format!("bank show {}", text(&species, "name"))), &["animals save_at=5"]);
    assert_contains(&sandbox.refused("bank list --habitat cells"), &["no genomes"]);
}

#[test]
fn importing_twice_or_repeating_a_run_changes_nothing() {
    let sandbox = evolved();
    sandbox.ok("bank export all.jsonl");
    let export = sandbox.read("all.jsonl");
    assert_contains(&sandbox.ok("bank import all.jsonl --bank copy"), &["Species new"]);
    for again in ["all.jsonl", Sandbox::BANK] {
        assert_contains(&sandbox.ok(&format!("bank import {again} --bank copy")), &["already"]);
    }
    assert_contains(&sandbox.run_with_input("bank import - --bank copy", &export).stdout, &["already"]);
    sandbox.ok(&format!("{EVOLVE} --bank copy"));
    assert_eq!(sandbox.ok("bank export --bank copy"), export);

    sandbox.write("cut.jsonl", &export[..export.trim_end().rfind('\n').unwrap()]);
    assert_contains(&sandbox.refused("bank import cut.jsonl --bank empty"), &["cut short"]);
    let lines: Vec<_> = export.lines().collect();
    sandbox.write("gap.jsonl", [&lines[..20], &lines[23..]].concat().join("\n"));
    assert_contains(&sandbox.refused("bank import gap.jsonl --bank empty"), &["gap.jsonl", "footer's count"]);
    assert!(!sandbox.path("empty").exists());
}

#[test]
fn pruning_drops_only_dead_ends_and_a_backup_keeps_them() {
    let sandbox = evolved();
    let before = all_species(&sandbox, "");
    sandbox.ok("bank backup copy");
    let foreseen = sandbox.json("bank prune --dry-run --json");
    assert_eq!(all_species(&sandbox, ""), before);
    assert_eq!(sandbox.json("bank prune --json"), foreseen);
    let after = all_species(&sandbox, "");
    let dropped: Vec<_> = before.iter().filter(|species| !after.contains(species)).collect();
    assert!(!dropped.is_empty() && foreseen["species"] == dropped.len());
    for species in dropped {
        assert!(species["successes"] == 0 && species["extinctions"] != 0, "{species}");
        assert!(after.iter().all(|kept| kept["parent"] != species["id"]));
    }
    assert_eq!(all_species(&sandbox, "--bank copy"), before);
}

#[test]
fn what_is_no_genebank_or_a_newer_one_is_refused_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write("pacer.gene", PACER);
    sandbox.ok("bank add pacer.gene");
    sandbox.ok("bank export all.jsonl");
    // SQLite keeps the format's number in bytes 60 to 63 of a file, and the application's in 68 to 71.
    let altered = |at: usize| {
        let mut bytes = fs::read(sandbox.path(Sandbox::BANK)).unwrap();
        bytes[at] += 1;
        bytes
    };
    for (contents, says) in [
        (b"x".to_vec(), "not a genebank"),
        (PACER.repeat(99).into_bytes(), "not a genebank"),
        (altered(71), "not a genebank"),
        (altered(63), "newer Refugium"),
    ] {
        sandbox.write("other/file", &contents);
        for command in [
            "run --ticks 1",
            "bank list",
            "bank add pacer.gene",
            "bank import all.jsonl",
            "bank prune",
            "bank token new Ada",
            "bank serve --port 0",
        ] {
            assert_contains(&sandbox.refused(&format!("{command} --bank other/file")), &[says, "untouched"]);
        }
        sandbox.refused("bank import other/file");
        sandbox.refused("bank export other/file");
        sandbox.refused("bank backup other/file");
        assert!(fs::read(sandbox.path("other/file")).unwrap() == contents);
        assert_eq!(fs::read_dir(sandbox.path("other")).unwrap().count(), 1);
    }
}

#[test]
fn a_mistyped_bank_is_not_taken_for_an_empty_one() {
    let sandbox = Sandbox::new();
    for command in [
        "list",
        "show ram",
        "show lynx",
        "lineage ram",
        "diff ram",
        "diff lynx ram",
        "leaders",
        "habitats",
        "label ram --tag old",
        "export all.jsonl",
        "backup copy",
        "prune",
        "token list",
        "token revoke Ada",
    ] {
        assert_contains(&sandbox.refused(&format!("bank {command} --bank typo")), &["no genebank at typo"]);
    }
    for address in ["localhost:7575", "bank.example.org"] {
        assert_contains(&sandbox.refused(&format!("run --bank {address}")), &["https://"]);
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn reading_creates_neither_a_default_bank_nor_a_habitat() {
    let sandbox = Sandbox::new();
    let commands =
        ["list", "show ram", "lineage ram", "leaders", "list --habitat meadow", "list --set rules.save_at=5"];
    for command in commands.iter().chain(&["habitats", "diff ram hunter"]) {
        sandbox.ok(&format!("bank {command}"));
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);

    assert_contains(&sandbox.ok("bank label ram --tag old"), &["(ram)", "[old]"]);
    let export = sandbox.ok("bank export");
    for command in commands {
        sandbox.ok(&format!("bank {command}"));
    }
    assert_eq!(sandbox.ok("bank export"), export);
}

#[test]
fn no_output_replaces_a_bank_an_input_or_an_unrelated_file() {
    let sandbox = Sandbox::new();
    sandbox.ok("run --ticks 1 --save world.snapshot");
    sandbox.ok("bank backup other.db");
    sandbox.write("class.csv", "Ada\nBen\n");
    sandbox.write("notes.txt", "An export starts with \"refugium_genebank\".");
    let names = [Sandbox::BANK, "other.db", "world.snapshot", "class.csv", "notes.txt"];
    let read_all = || names.map(|name| fs::read(sandbox.path(name)).unwrap());
    let contents = read_all();
    for name in names.map(|name| format!("./{name}")).into_iter().chain([format!("{}-wal", Sandbox::BANK)]) {
        for command in ["export", "backup", "token new --from class.csv --out"] {
            assert_contains(&sandbox.refused(&format!("bank {command} {name}")), &[&name]);
        }
    }
    assert!(read_all() == contents);
    sandbox.ok("bank export all.jsonl");
    sandbox.ok("bank export all.jsonl");
}

#[test]
fn leaders_are_those_of_the_habitat() {
    let sandbox = evolved();
    sandbox.write("pacer.gene", PACER);
    sandbox.ok("bank add pacer.gene --author Zoë --habitat meadow");
    let meadow = sandbox.json("bank leaders --habitat meadow --json");
    assert_eq!(meadow["families"], json!([]));
    assert_eq!(meadow["authors"][1], json!({ "author": "Zoë", "species": 1, "descendants": 0 }));
    assert!(!sandbox.ok("bank leaders").contains("Zoë"));
}

#[test]
fn the_manual_agrees_with_the_instruction_table_and_names_its_example() {
    let manual = fs::read_to_string(repository("docs/genomes.md")).unwrap();
    for op in Op::ALL {
        let operand = if op.operand_kind() == OperandKind::Unused { "" } else { " n" };
        let row = format!("| {} | `{}{operand}` | {} |", op as u8, op.name(), op.meaning());
        assert!(manual.contains(&row), "docs/genomes.md lacks the row\n{row}");
    }
    let id = refugium_genome::assemble(manual.split("```").nth(1).unwrap()).unwrap().id();
    assert_contains(&manual, &[&id.to_hex(), &id.to_string()]);
}
