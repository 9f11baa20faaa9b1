use std::collections::{BTreeMap, HashMap};

use refugium_genome::Op;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_simulation::run::Run;

use super::describe_activity;

const DIVIDER: &str = "incWritePtr\nnop a\ndivide\nsleep 30\njmpB a";
const WALKER: &str = "nop a\nmove\njmpB a";
const NEIGHBOR: &str = "{ x = 0, y = 0, code = \"nop a\\nsleep 9999\\njmpB a\" }";
const WALL: &str = "terrain.walls = [[1, 0, 0], [0, 0, 0]]";

fn run_scenario(text: &str, tick: u64) -> Run {
    let config = ScenarioConfig::parse("test", text).unwrap();
    let mut run = Run::from_config(&config, &BuiltInResources, Draw::Founders, 1).unwrap();
    run.advance_to(tick);
    run
}

/// The animal faces the square (0, 0), across the edge of the world.
fn describe_at(tick: u64, code: &str, settings: &str, neighbor: &str) -> String {
    let animal = format!("{{ x = 2, y = 0, facing = 'east', code = {code:?} }}");
    let text =
        format!("world = 'meadow'\nwidth = 3\nheight = 2\n{settings}\nanimals = [{animal}, {neighbor}]");
    let run = run_scenario(&text, tick);
    let world = run.world().animals().unwrap();
    describe_activity(world.animal(1).unwrap(), world)
}

#[test]
fn each_activity_has_its_sentence() {
    let copier = "push 38\nalloc\njmpWritePtrF 0\nnop a\ncopy\nincWritePtr\njmpB a";
    let two_threads = "jmpReadPtrF b\nrunThread\nnop a\nlook\njmpB a\nnop b\nmove\njmpB b";
    let hungry = "start.food = 0";
    for (tick, code, settings, neighbor, expected) in [
        (0, copier, "", "", "Buying 38 words of memory."),
        (0, copier, "rules.start_cputime = 50", "", "Short of the cputime for 38 words of memory."),
        (3 + 4 * 11, copier, "", "", "Copying word 12 of 38."),
        (0, "incWritePtr\nwrite", "", "", "Overwriting its own code at address 1."),
        (0, DIVIDER, "", "", "About to divide."),
        (0, DIVIDER, WALL, "", "Waiting to divide, because the square ahead is a wall."),
        (
            14,
            DIVIDER,
            "",
            NEIGHBOR,
            "Waiting to divide, because the square ahead is occupied; asleep for 20 more ticks.",
        ),
        (0, WALKER, "", "", "Walking."),
        (0, WALKER, WALL, "", "Walking into a wall."),
        (0, WALKER, "", NEIGHBOR, "Attacking the animal ahead."),
        (0, "turnR\nmove", "", NEIGHBOR, "Walking."),
        (0, "sleep 7\nmove", "", "", "About to sleep for 7 ticks."),
        (7, "sleep 7\nmove", "", "", "Asleep for 1 more tick."),
        (0, "smell", "", "", "Smelling for food."),
        (2, two_threads, "", "", "Looking ahead; walking."),
        (0, "nop a\njmpB a", "", "", "Running code that neither moves nor copies."),
        (0, "push 1", "", "", "About to die of a pointer outside its memory."),
        (64, WALKER, hungry, "", "Walking."),
        (96, WALKER, hungry, "", "Walking; starving, after 3 missed meals."),
    ] {
        assert_eq!(describe_at(tick, code, settings, neighbor), expected, "{code:?} at tick {tick}");
    }
}

#[test]
fn evolved_animals_go_on_to_do_what_their_sentence_says() {
    const VISIBLE_OPS: [Op; 5] = [Op::Copy, Op::Write, Op::Move, Op::Look, Op::Sleep];
    let mut checked_counts = BTreeMap::new();
    for preset in ["animals", "logic"] {
        let run =
            run_scenario(&format!("width = 40\nheight = 40\n{}", Preset::find(preset).unwrap().text), 20_000);
        let world = run.world().animals().unwrap();
        let mut first_ticks = HashMap::new();
        let mut first_ops = HashMap::new();
        world.clone().run_observed_until(world.tick() + 100, |executing| {
            let animal = executing.animal;
            first_ticks.entry(animal.id()).or_insert(executing.tick);
            if let Some(op) = executing.word.map(|word| word.op()).filter(|op| VISIBLE_OPS.contains(op)) {
                first_ops.entry(animal.id()).or_insert((op, animal.threads()[executing.thread].write()));
            }
        });
        for animal in world.animals() {
            let sentence = describe_activity(animal, world);
            let Some(&(op, write)) = first_ops.get(&animal.id()) else { continue };
            let words: Vec<&str> = sentence.split([' ', '.', ';']).collect();
            match words[0] {
                "Asleep" => assert_eq!((first_ticks[&animal.id()] - world.tick() - 1).to_string(), words[2]),
                _ if animal.threads().len() > 1 => continue,
                "Copying" => {
                    let offset = write as usize - world.episode_of(animal).genome.words().len();
                    assert_eq!((op, (offset + 1).to_string().as_str()), (Op::Copy, words[2]));
                }
                "Walking" | "Attacking" => assert_eq!(op, Op::Move),
                _ => continue,
            }
            *checked_counts.entry(words[0].to_owned()).or_insert(0) += 1;
        }
    }
    assert!(checked_counts.len() >= 3, "{checked_counts:?}");
}
