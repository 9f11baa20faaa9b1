//! The logic tasks that `check` and `explain` attribute to a genome and to its words.

use refugium_scenario::kind::WorldKind;
use refugium_workshop::check::check_genome;
use refugium_workshop::habitat::Habitat;

use crate::{create_habitat, explain, founder, meadow, parse_genome};

const LOGIC: &str = "meadow instruction_set=logic";

#[test]
fn check_lists_tasks_only_in_a_logic_world() {
    let barren = parse_genome("input 0\nnandInput 1\ndupTop\nnand");
    let habitat = Habitat::from_kind_and_genome(WorldKind::Animals, barren.genome()).unwrap();
    assert_eq!(check_genome(&barren, &habitat).unwrap().tasks.unwrap(), ["echo", "nand", "and"]);
    assert_eq!(check_genome(&founder("cow"), &create_habitat(LOGIC)).unwrap().tasks, Some(Vec::new()));
    assert_eq!(check_genome(&founder("cow"), &meadow()).unwrap().tasks, None);
}

#[test]
fn explain_names_the_words_that_each_task_needs() {
    let cow = founder("cow").genome().to_string();
    let (label, rest) = cow.split_once('\n').unwrap();
    let source = format!("{label}\ninput 0\nnandInput 1\ndupTop\nnand\npop 1\n{rest}");
    let explanation = explain(&parse_genome(&source), &create_habitat(LOGIC));
    let needs: Vec<_> = explanation.tasks.iter().map(|task| (&*task.name, &task.lines[..])).collect();
    assert_eq!(needs, [("echo", &[2][..]), ("nand", &[2, 3]), ("and", &[2, 3, 4, 5])]);
    assert_eq!(explanation.lines[2].lost_tasks, ["nand", "and"]);
    assert!(explanation.lines[5].lost_tasks.is_empty());
}
