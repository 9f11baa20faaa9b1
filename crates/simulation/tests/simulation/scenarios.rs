use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::error::ErrorKind;
use refugium_scenario::limit::Limit;
use refugium_scenario::presets::Preset;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{BuiltInResources, Draw, decode_text, decode_toml};
use refugium_simulation::run::Run;

use crate::support::*;

#[test]
fn an_error_names_its_line_and_a_fix() {
    let cases = [
        ("world = 'animals'\nwidht = 3", 2, "did you mean `width`?"),
        ("wrold = 'animals'", 1, "did you mean `world`?"),
        ("world = 'animal'", 1, "did you mean `animals`?"),
        ("World = 'animals'\nWidht = 3", 2, "did you mean `width`?"),
        ("world = 'animals'\nwidth = 3\nwidth = 4", 3, "keep one"),
        ("world = 'animals'\nwidth\u{a0}= 3", 2, "no-break space"),
        ("world = 'animals'\nwidth = 1.000", 2, "whole number"),
        ("world = 'animals'\n[rules]\nmortality = 0,001", 3, "no comma"),
        ("world = 'animals'\n[[animals]]\nfile = \"C:\\Users\\ram.gene\"", 3, "single quotes"),
        ("world = 'animals'\n[[animals]]\ncode = 'move'\nticks = 5", 4, "at the top"),
        ("scenario = 'animals'\nreplicates = 2", 1, "refugium sweep"),
        ("world = animals", 1, "quotes"),
        ("world = 'animals'\n[rules]\nincome = 2\nmutation_rat = 0", 4, "did you mean `mutation_rate`?"),
        ("world = 'animals'\nmortality = 0.1", 2, "put it under [rules]"),
        ("world = 'animals'\n[rules]\nticks = 5", 3, "above [rules]"),
        ("world = 'animals'\n[rules]\ngrow_every = 5", 3, "world = \"meadow\""),
        ("world = 'animals'\n[rules]\nmortality = 2", 3, "from 0 to 1"),
        ("world = 'animals'\n[rules]\nmortality = nan", 3, "from 0 to 1"),
        ("world = 'animals'\n[rules]\nattacker_share = 1.0", 3, "0.999999"),
        ("world = 'meadow'\n[rules]\neat_every = 'often'", 3, "must be a whole number"),
        ("world = 'animals'\nwidth = -4", 2, "must be a whole number"),
        ("world = 'animals'\nticks = 1.5", 2, "whole number"),
        ("world = 'animals'\nticks = 100.000", 2, "thousands or a fraction"),
        ("world = 'animals'\nrules_version = 99", 2, "version 99 of the rules"),
        ("world = 'animals'\nwidth = 16000\nheight = 16001", 3, "at most 67108864 squares"),
        ("world = 'animals'\n[[animals]]\nfile = 'ram.gene'\ncount = 9999999999", 4, "more animals"),
        ("world = 'animals'\n[[animals]]\nfile = 'ram.gene'\ncuont = 2", 4, "did you mean `count`?"),
        ("world = 'animals'\n[[animals]]\nfile = 'rma.gene'", 3, "cannot read"),
        ("world = 'animals'\n[[animals]]\nspecies = 'ramm'", 3, "did you mean `ram`?"),
        ("world = 'animals'\n[[animals]]\ncode = 'move'\nfacing = 'nroth'", 4, "did you mean `north`?"),
        ("world = 'animals'\n[[animals]]\ncode = '''\nnop 1\nmvoe\n'''", 5, "did you mean `move`?"),
        ("world = 'animals'\n[[animals]]\ncode = 'move'\nx = 1\ny = 40", 5, "outside"),
        ("world = 'animals'\n[[animals]]\ncode = 'move'\n[[animals]]\ncount = 2", 4, "exactly one of"),
        ("world = 'animals'\nanimals = [\n{code='move',x=1,y=1},\n{code='look',x=1,y=1}]", 4, "already"),
        ("world = 'animals'\n[start]\nfood = 3", 3, "has no food"),
        ("world = 'animals'\n[rules]\nmax_memory = 5", 3, "no built-in founder fits"),
        ("world = 'cells'\nheight = 0", 2, "from 1 to"),
        ("world = 'cells'\n[rules]\ngrow_every = 0", 3, "from 1 to"),
        ("world = 'cells'\n[start]\ncount = 20000", 3, "more cells"),
        ("world = 'cells'\n[[cells]]\nx = 1\ny = 1\n[[cells]]\nx = 1\ny = 1", 6, "same square"),
        ("world = 'cells'\n[[cells]]\nx = 128\ny = 1", 3, "off the"),
        ("world = 'cells'\n[[events]]\ntick = 5\nkill = 50", 4, "fraction from 0 to 1"),
        ("world = 'cells'\n[[events]]\nkill = 1", 2, "needs a `tick`"),
        ("world = 'animals'\n[[events]]\ntick = 5\nset = { mortalty = 0.1 }", 4, "did you mean `mortality`?"),
        ("world = 'animals'\n[[events]]\ntick = 5\nset = { width = 9 }", 4, "cannot change"),
    ];
    for (text, line, fix) in cases {
        let error = try_start_run(text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        assert_eq!(error.kind, ErrorKind::Input, "{error}");
        assert_eq!(
            error.source_span.as_ref().map(|place| (&*place.name, place.line())),
            Some(("test.toml", line)),
            "{error}"
        );
        assert!(error.to_string().contains(fix), "{error}");
    }
}

#[test]
fn an_error_in_an_override_points_at_the_override() {
    let mut config = parse_config("world = 'animals'\n[rules]\nmortality = 0.1").unwrap();
    config.assign("rules.mortality=7").unwrap();
    let error = config.resolve_rules().unwrap_err();
    assert_eq!(error.source_span.unwrap().text, "rules.mortality = 7");
}

#[test]
fn overrides_reach_tables_lists_and_bare_words() {
    let mut animals = parse_config(ANIMALS).unwrap();
    for assignment in ["width=30", "rules.income = 2", "animals.0.count=3", "ticks=forever"] {
        animals.assign(assignment).unwrap();
    }
    let scenario = resolve_config(&animals);
    assert_eq!((scenario.width, scenario.animals[0].count, scenario.ticks), (30, 3, Limit::FOREVER));
    assert_eq!(scenario.rules.habitat(), "animals income=2 mortality=0.0001 mutation_rate=0.003");

    let mut cells = Preset::find("cells").unwrap().to_config();
    cells.assign("start.count=7").unwrap();
    cells.assign("rules.starvation=same-square").unwrap();
    let run = Run::from_config(&cells, &BuiltInResources, Draw::Bank, 1).unwrap();
    assert_eq!((run.world().population(), run.habitat()), (7, "cells starvation=same-square"));
}

#[test]
fn letter_case_line_ends_and_exponents_change_nothing() {
    let clean = "world = 'meadow'\nseed = 1\nstart.food = { pattern = 'gradient', towards = 'up' }
        [[animals]]\nname = 'Bob'\nfacing = 'east'\ncputime = 20000\ncode = '''\nnop\nmove'''
        [[events]]\ntick = 100000\nkill = 1";
    let resolve = |text: &str| resolve_config(&parse_config(text).unwrap());
    for other in [
        clean.to_uppercase().replace("BOB", "Bob"),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        decode_text(clean.replace('\n', "\r").as_bytes()),
        clean.replace("20000", "2e4").replace("100000", "1e5"),
    ] {
        assert_eq!(resolve(&other), resolve(clean), "{other}");
    }
    assert_eq!(resolve(clean).animals[0].name.as_deref(), Some("Bob"));
}

#[test]
fn errors_name_encodings_and_invisible_characters() {
    let error = decode_toml("old.toml", b"# \xe9t\xe9\nname = 'No #1 B\xe9lier'").unwrap_err().to_string();
    assert!(error.contains("Windows-1252") && error.contains("old.toml:2:"), "{error}");
    assert!(decode_toml("old.toml", b"# \xe9t\xe9\nname = 'Belier'").is_ok());
    assert!(decode_toml("stored.toml", "name = 'B\u{fffd}lier'".as_bytes()).is_ok());
    for (text, expected) in [("ticks = 1\u{200b}", "U+200B"), ("ticks\u{2009}= 1", "U+2009")] {
        let error = parse_config(text).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn counts_can_be_typed_in_the_usual_ways() {
    for text in ["1000000", "1_000_000", "1,000,000", "1e6"] {
        assert_eq!(text.parse(), Ok(Limit::new(1_000_000)));
    }
    for text in ["1,5", "-1", "0.5", "100.000", "", "nan", "inf", "many"] {
        assert!(text.parse::<Limit>().is_err(), "{text}");
    }
}

#[test]
fn a_scenario_without_file_access_reads_no_path() {
    let gene = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/ram.gene");
    let texts = [
        format!("world = 'animals'\n[[animals]]\nfile = '{gene}'"),
        format!("world = 'animals'\n[[events]]\ntick = 1\nadd = {{ file = '{gene}' }}"),
        format!("world = 'cells'\nstart.food = '{gene}'"),
        format!("world = 'meadow'\n[[events]]\ntick = 1\nfood = {{ file = '{gene}' }}"),
    ];
    for text in texts {
        let error = parse_config(&text).unwrap().resolve_unseeded(&BuiltInResources);
        assert!(error.unwrap_err().message.contains("cannot read the file"), "{text}");
    }
}

#[test]
fn every_preset_resolves_to_a_scenario_that_reads_back_and_prints_as_its_equal() {
    for preset in Preset::ALL {
        let resolve = |mut config: ScenarioConfig| {
            config.set_seed(5).unwrap();
            resolve_config(&config)
        };
        let scenario = resolve(preset.to_config());
        assert_eq!(
            Scenario::from_toml("resolved", &scenario.to_toml()).unwrap(),
            scenario,
            "{}",
            preset.name
        );
        assert_eq!(
            resolve(parse_config(&preset.to_commented_toml().unwrap()).unwrap()),
            scenario,
            "{}",
            preset.name
        );
    }
}

#[test]
fn a_habitat_is_the_world_and_the_rules_that_differ() {
    let habitat = |text: &str| parse_config(text).unwrap().resolve_rules().unwrap().habitat();
    assert_eq!(
        habitat("world = 'animals'\nwidth = 9\nseed = 4\nrules = { mortality = 0, income = 1 }"),
        "animals"
    );
    assert_eq!(
        habitat("world = 'meadow'\nrules = { mutation_rate = 0, eat_every = 8 }"),
        "meadow eat_every=8 mutation_rate=0.0"
    );
}

#[test]
fn identity_follows_the_start_and_nothing_else() {
    let identity = |assignment: &str| {
        let mut config = parse_config(ANIMALS).unwrap();
        config.assign(assignment).unwrap();
        resolve_config(&config).identity()
    };
    // Genebanks hold identities, so a change to this one would let old runs score again.
    assert_eq!(identity("seed=1"), "72eadfab8f681a02df9ad3a8ed706ffc");
    for same in [
        "ticks=5",
        "stall_after=7",
        "animals.0.name=other",
        "animals.0.cputime=3000",
        "events=[{tick=9,kill=1}]",
    ] {
        assert_eq!(identity(same), identity("seed=1"), "{same}");
    }
    for other in ["seed=2", "width=25", "rules.income=2", "animals.0.count=9", "animals.0.file=moss.gene"] {
        assert_ne!(identity(other), identity("seed=1"), "{other}");
    }
}

#[test]
fn no_seed_puts_a_random_animal_on_a_chosen_square() {
    for seed in 0..20 {
        let text = format!(
            "world = 'animals'\nwidth = 2\nheight = 2\nseed = {seed}
            animals = [{{ code = 'move', count = 3 }}, {{ code = 'look', x = 1, y = 1 }}]"
        );
        assert_eq!(start_run(&text).world().population(), 4);
    }
}

#[test]
fn an_empty_list_is_an_empty_world() {
    for text in ["world = 'meadow'\nanimals = []", "world = 'cells'\ncells = []"] {
        let run = start_run(text);
        assert_eq!(run.world().population(), 0, "{text}");
        assert_eq!(Run::restore(&run.snapshot()).unwrap().scenario(), run.scenario());
    }
    let mut config = parse_config(ANIMALS).unwrap();
    config.assign("animals=draw").unwrap();
    assert!(resolve_config(&config).is_drawn());
}

#[test]
fn a_setting_that_cannot_act_gets_a_warning_at_its_line() {
    let cases = [
        (
            "world = 'meadow'\n[[events]]\ntick = 9\nkill = 0.1\n[[events]]\ntick = 250000\nkill = 0.9",
            Some(6),
        ),
        ("world = 'meadow'\n[[events]]\ntick = 200000\nkill = 0.9", None),
        ("world = 'cells'\nstall_after = 5", Some(2)),
        ("world = 'cells'\ncells = [{ x = 1, y = 1 }]\nstart.count = 5", Some(3)),
    ];
    for (text, expected_line) in cases {
        let config = parse_config(text).unwrap();
        let warnings = config.find_ineffective_settings(&resolve_config(&config));
        let lines: Vec<_> =
            warnings.iter().map(|warning| warning.source_span.as_ref().unwrap().line()).collect();
        assert_eq!(lines, expected_line.as_slice(), "{text}");
    }
}
