//! Follows `docs/tutorial.md`: saves each genome that it shows, and runs each command.

use crate::support::{Sandbox, repository};

#[test]
fn every_command_of_the_tutorial_prints_what_it_shows() {
    let tutorial = std::fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let (sandbox, mut commands) = (Sandbox::new(), 0);
    for block in tutorial.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let (first, rest) = text.split_once('\n').unwrap();
        match language {
            "gene" => sandbox.write(first.strip_prefix("# ").expect("a genome begins with its name"), text),
            "console" => {
                assert_eq!(sandbox.ok(first.strip_prefix("$ refugium ").unwrap()), rest, "{first}");
                commands += 1;
            }
            other => panic!("a block of `{other}` cannot be tested"),
        }
    }
    assert!(commands >= 6, "{commands}");
}
