use refugium_scenario::error::ErrorKind;

use super::Fixture;

/// Checks that the experiment `text` is refused with `expected_message`, pointing at `expected_source`.
#[track_caller]
fn assert_refused(text: &str, expected_message: &str, expected_source: &str) {
    let error = Fixture::new().build_plan(text).expect_err(text);
    assert!(error.kind == ErrorKind::Input && error.to_string().contains(expected_message), "{error}");
    let source = error.source_span.as_ref().expect(text);
    assert_eq!(&source.text[source.span.clone()], expected_source, "{error}");
}

#[test]
fn seeds_depend_on_the_varied_values_but_not_on_their_spelling() {
    let derive_seed = |text| {
        let (plan, _) = Fixture::new().build_plan(&format!("scenario = 'animals'\n{text}")).unwrap();
        plan.combinations[0].derive_seed(1)
    };
    let expected = derive_seed("[vary]\nwidth = [30]\n'rules.mortality' = [0.001]");
    assert_eq!(expected, derive_seed("seed = 1\n[vary]\nrules.mortality = [1e-3, 0]\nwidth = [30, 40]"));
    assert_eq!(expected, derive_seed("[vary]\n'width, rules.mortality' = [[30, 0.001]]"));
    assert_ne!(expected, derive_seed("seed = 2\n[vary]\nwidth = [30]\n'rules.mortality' = [0.001]"));
    assert_ne!(expected, derive_seed("[vary]\nwidth = [31]\n'rules.mortality' = [0.001]"));
}

#[test]
fn invalid_settings_anywhere_in_the_grid_are_refused_at_their_line() {
    for (text, expected_message, expected_source) in [
        ("[vary]\n'rules.mutaton_rate' = [0.1]", "did you mean `mutation_rate`", "0.1"),
        ("[vary]\nmutation_rate = [0.1]", "rules.mutation_rate", "0.1"),
        ("[vary]\nwidth = [9, 10]\nrules.mortality = [0, 7]", "mortality", "7"),
        ("[vary]\n'Rules.Mortality' = [0, 7]", "mortality", "7"),
        ("[vary]\nwidth = [10, 'wide']", "whole number", "'wide'"),
        ("[vary]\nwidth = [10, 20, 10]", "the same scenario", "10"),
        ("[vary]\nwidth = 10", "list of values", "width = 10"),
        ("[vary]\n'width, height' = [[9, 9], [9]]", "lists of 2", "[9]"),
        ("[vary]\n'rules.max_memory' = [1000, 2]", "no built-in founder fits", "2"),
        ("[vary]\nscenario = ['cells', 'meadwo']", "did you mean `meadow`", "'meadwo'"),
        ("[set]\nwidht = 3", "did you mean `width`", "widht = 3"),
        ("width = 30", "go under [set] or [vary]", "width = 30"),
        ("replicate = 2", "did you mean `replicates`", "replicate = 2"),
        ("replicates = 10_000_001", "at most 10,000,000 runs", "replicates = 10_000_001"),
        ("ticks = 'forever'", "must end", "ticks = 'forever'"),
        ("sample_every = 1", "at most 100,000 samples", "sample_every = 1"),
    ] {
        assert_refused(&format!("scenario = 'animals'\n{text}"), expected_message, expected_source);
    }
    let overfull = "scenario = 'cells'\nset.start.count = 500\nvary.width = [100, 2]";
    assert!(Fixture::new().build_plan(overfull).unwrap_err().message.contains("(with width = 2)"));
}

#[test]
fn reserved_and_repeated_keys_are_refused_in_any_spelling() {
    for (text, expected_message, expected_source) in [
        ("[vary]\nseed = [1, 2]", "a seed of its own", "1"),
        ("[vary]\nSeed = [1, 2]", "a seed of its own", "1"),
        ("[set]\nSEED = 3", "a seed of its own", "SEED = 3"),
        ("[vary]\n'width, Seed' = [[30, 1]]", "a seed of its own", "[30, 1]"),
        ("[set]\nReplicates = 3", "top of the file", "Replicates = 3"),
        ("[set]\nwidth = 30\n[vary]\nwidth = [40]", "given twice", "40"),
        ("[set]\nwidth = 30\n[vary]\nWidth = [40, 41]", "given twice", "40"),
        ("[set]\n'rules.income' = 2\nrules.income = 3", "given twice", "income = 3"),
        ("[set]\n'events.0.tick' = 2\n'events.00.tick' = 3", "given twice", "'events.00.tick' = 3"),
        ("[set]\n'events.0.set.income' = 2\n[vary]\n'events.0.set.rules.income' = [3]", "given twice", "3"),
        ("ticks = 10\n[set]\nticks = 20", "given twice", "ticks = 20"),
    ] {
        assert_refused(&format!("scenario = 'drought'\n{text}"), expected_message, expected_source);
    }
}

#[test]
fn settings_that_cannot_act_are_refused() {
    // The drought's events are at ticks 50,000 and 100,000.
    let drought = "scenario = 'drought'\nticks = 20000";
    let rams = "scenario = 'animals'\n[set]\nanimals = [{ species = 'ram', cputime = 900 }]";
    let with_event = |event| format!("scenario = 'meadow'\nticks = 900\n[set]\nevents = [{event}]");
    let overridden = with_event("{ tick = 0, set = { income = 3 } }");
    for (header, setting, expected_message) in [
        (format!("{drought}\n[vary]"), "'events.0.set.grow_every' = [512, 4096]", "event at tick 50,000"),
        (format!("{drought}\n[vary]"), "'events.0.set.grow_every' = [512]", "raise `ticks`"),
        (format!("{drought}\n[vary]"), "'events.0.tick' = [30000, 40000]", "raise `ticks`"),
        (
            format!("{drought}\n[vary]"),
            "'width, events.1.tick' = [[9, 70000], [10, 80000]]",
            "`events.1.tick`",
        ),
        (format!("{drought}\n[set]"), "'events.0.set.grow_every' = 1024", "raise `ticks`"),
        (format!("{drought}\n[set]"), "events = [{ tick = 20001, kill = 0.5 }]", "raise `ticks`"),
        ("scenario = 'drought'\nticks = 50000\n[vary]".into(), "'events.0.set.income' = [2, 3]", "too early"),
        (format!("{overridden}\n[vary]"), "'rules.income' = [1, 2]", "an event at tick 0"),
        (overridden.clone(), "'rules.income' = 2", "an event at tick 0"),
        (with_event("{ tick = 0, food = 9 }"), "'start.food' = 1", "an event at tick 0"),
        (format!("{rams}\n[vary]"), "'rules.start_species' = [3, 5]", "lists no animals"),
        (rams.into(), "'rules.start_cputime' = 50", "without a `cputime`"),
        ("scenario = 'cells'\n[set]".into(), "stall_after = 5", "does not use it"),
        ("scenario = 'cells'\n[set]\n'start.density' = 0.1".into(), "'start.count' = 5", "overrides it"),
    ] {
        assert_refused(&format!("{header}\n{setting}"), expected_message, setting);
    }
    // In these, the setting can act, but two of its values act alike.
    for (text, expected_source) in [
        (format!("{drought}\n[vary]\n'events.0.tick' = [100, 30000, 40000]"), "40000"),
        (format!("{rams}\n[vary]\n'animals.0.name' = ['a', 'b']"), "'b'"),
        (format!("{drought}\n[vary]\nrules.grow_every = [20000, 20001, 50000]"), "50000"),
        (format!("{drought}\n[vary]\nrules.save_at = [5, 20]"), "20"),
        (format!("{drought}\n[vary]\nstall_after = [30000, 40000]"), "40000"),
    ] {
        assert_refused(&text, "cannot act on any run", expected_source);
    }
    let idle_event = with_event("{ tick = 5, kill = 0 }");
    let setting = "'events.0.tick' = [10, 20]";
    assert_refused(&format!("{idle_event}\n[vary]\n{setting}"), "changes nothing", setting);
}

#[test]
fn settings_that_act_in_some_combination_or_repeat_a_default_are_accepted() {
    let kill = "[set]\nevents = [{ tick = 5, kill = 0.5 }]\n[vary]";
    for (text, expected_warning) in [
        ("set = { rules.mutation_rate = 0.001, rules_version = 1, world = 'meadow' }", ""),
        ("ticks = 900\nset = { events = [], stall_after = 'forever' }", ""),
        ("ticks = 900\nset.events = [{ tick = 1, set = { income = 3 } }]\nvary.rules.income = [1, 2]", ""),
        ("ticks = 900\nset.events = [{ tick = 900, kill = 1 }]", ""),
        ("vary.rules.start_cputime = [1000, 2000]", ""),
        ("vary.'events.0.set.grow_every' = [256, 1024]", ""),
        ("ticks = 900\nvary.ticks = [100000, 200000]", "`ticks` at the top of the file has no effect"),
        ("ticks = 900", "at tick 50,000"),
        ("ticks = 900\nvary.'events.0.tick' = [100, 2000]", "will not happen"),
        (&format!("{kill}\n'events.0.kill' = [0, 1]\n'events.0.tick' = [7, 8]"), "such as (0, 7) and (0, 8)"),
    ] {
        let (_, warnings) = Fixture::new().build_plan(&format!("scenario = 'drought'\n{text}")).unwrap();
        let warnings = warnings.concat();
        assert!(warnings.contains(expected_warning), "{text}: {warnings}");
        assert_eq!(warnings.is_empty(), expected_warning.is_empty(), "{text}: {warnings}");
    }
}
