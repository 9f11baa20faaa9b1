//! Whether `explain` tells a sense that is carried from one that is used, and from one that pays.

use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::resources::BuiltInResources;
use refugium_workshop::explain::{Impact, SenseEffect};
use refugium_workshop::habitat::Habitat;

use crate::{BREEDER, edit_breeder, explain, founder, parse_genome};

fn parse_small_habitat(settings: &str) -> Habitat {
    let config = ScenarioConfig::parse("test", &format!("width = 32\nheight = 32\n{settings}")).unwrap();
    Habitat::from_config(&config, &BuiltInResources).unwrap()
}

#[test]
fn effect_of_a_sense_follows_from_what_is_done_with_its_reading() {
    let habitat = parse_small_habitat("world = 'animals'");
    assert_eq!(explain(&parse_genome(BREEDER), &habitat).senses, None);
    for (body, expected) in [
        ("jmpF end\nlook", SenseEffect::NeverExecuted),
        ("look\npop 4", SenseEffect::NoEffect),
        // A distance is never 0, and cputime is always above 0.
        ("look\nifDo end\nturnL", SenseEffect::NoEffect),
        ("pushCpuTime\nifDo end\nturnL", SenseEffect::NoEffect),
        ("smell\nifDo end\nturnL", SenseEffect::NoEffect),
        ("look\npush 1\neq\nifDo end\nturnL", SenseEffect::ChangesBehavior),
        ("pushCpuTime\npush 2000\nlt\nifDo end\nturnL", SenseEffect::ChangesBehavior),
    ] {
        let subject = parse_genome(&edit_breeder("sleep 200\n", &format!("sleep 200\n{body}\nnop end\n")));
        let senses = explain(&subject, &habitat).senses.unwrap();
        let sense = &senses.instructions[0];
        assert_eq!(sense.effect, expected, "{body}");
        assert_eq!(sense.knockout.is_some(), expected == SenseEffect::ChangesBehavior, "{body}");
        assert_eq!(senses.knockout.is_some(), sense.knockout.is_some() && sense.instruction == "look");
    }
}

#[test]
fn look_is_untestable_in_a_genome_that_depends_on_its_length() {
    let source = edit_breeder("pushMemSize\n", "look\npop 4\npush 24\n");
    let senses = explain(&parse_genome(&source), &parse_small_habitat("world = 'animals'")).senses.unwrap();
    assert_eq!(senses.instructions[0].effect, SenseEffect::Untestable);
}

#[test]
fn steering_by_smell_pays_on_patchy_ground() {
    let habitat =
        parse_small_habitat("world = 'meadow'\nterrain.fertility = { pattern = 'patches', size = 6 }");
    let senses = explain(&founder("forager"), &habitat).senses.unwrap();
    assert_eq!(senses.instructions[0].effect, SenseEffect::ChangesBehavior);
    let knockout = senses.knockout.unwrap();
    assert_eq!(knockout.impact, Impact::Harmful, "{senses:?}");
    assert!(knockout.share.unwrap().high < 0.5);
}

#[test]
fn summary_says_when_the_population_dies_out() {
    let senses =
        explain(&founder("forager"), &parse_small_habitat("world = 'meadow'\nterrain.fertility = 0")).senses;
    assert!(senses.unwrap().summary.contains("dies out"));
}
