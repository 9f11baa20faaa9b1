use proptest::prelude::*;
use refugium_workshop::sandbox::SandboxOptions;
use refugium_workshop::trace::{Debugger, DebuggerState, StepCommand, TraceOptions, trace_genome};

use crate::{BREEDER, animals, create_seeded_config, create_world, founder, generate_mutant, parse_genome};

fn go(source: &str, breakpoints: &[usize], step: u64, motion: StepCommand) -> DebuggerState {
    let debugger = Debugger {
        subject: &parse_genome(source),
        habitat: &animals(),
        sandbox_options: &SandboxOptions::default(),
        breakpoints,
    };
    debugger.seek(step, motion).unwrap()
}

#[test]
fn a_trace_ends_at_the_first_birth() {
    let trace = trace_genome(
        &parse_genome(BREEDER),
        &animals(),
        &SandboxOptions::default(),
        &TraceOptions::default(),
    )
    .unwrap();
    let last = trace.steps.last().unwrap();
    assert_eq!((last.step, last.tick, last.line), (206, 406, Some(18)));
    assert_eq!(last.note, "a child of 22 words with 1,544 cputime: a true copy");
    assert_eq!((trace.steps[3].note.as_str(), trace.steps[3].cputime), ("buys 22 words", 3089));
    assert_eq!(trace.ending, "Stopped at a birth, on tick 406.");
}

#[test]
fn a_trace_can_keep_to_some_lines_and_ticks() {
    let options = TraceOptions { from: 500, ticks: Some(1300), lines: vec![18] };
    let traced =
        |options| trace_genome(&parse_genome(BREEDER), &animals(), &SandboxOptions::default(), options);
    assert_eq!(traced(&options).unwrap().steps.iter().map(|step| step.tick).collect::<Vec<_>>(), [817, 1228]);
    let error = traced(&TraceOptions { lines: vec![99], ..options.clone() }).unwrap_err();
    assert_eq!(error.message, "there is no instruction on line 99 of test");
}

#[test]
fn company_can_be_seen_and_attacked() {
    let sandbox_options = SandboxOptions {
        neighbor: Some(parse_genome("sleep 9999").listing.genome),
        ..SandboxOptions::default()
    };
    let trace =
        trace_genome(&founder("hunter"), &animals(), &sandbox_options, &TraceOptions::default()).unwrap();
    assert!(trace.steps.iter().any(|step| step.instruction == "look" && step.stack.last() == Some(&3)));
    assert!(trace.steps.iter().any(|step| step.note == "kills the animal ahead"));
}

#[test]
fn breakpoints_work_in_both_directions() {
    let first = go(BREEDER, &[9], 0, StepCommand::Forward);
    assert_eq!((first.step, first.threads[0].line, first.next_thread), (8, Some(9), Some(1)));
    assert_eq!(first.memory[22].text, "nop 0");
    let second = go(BREEDER, &[9], first.step, StepCommand::Forward);
    assert_eq!((second.memory[22].text.as_str(), second.memory[22].line), ("nop start", Some(1)));
    assert_eq!(go(BREEDER, &[9], second.step, StepCommand::Backward), first);
    assert_eq!(go(BREEDER, &[9], first.step, StepCommand::Backward).step, 0);
    assert_eq!(go(BREEDER, &[], 0, StepCommand::Forward).threads[0].line, Some(18));
}

#[test]
fn the_debugger_stops_at_death() {
    let end = go("push 7\nmove", &[], 0, StepCommand::Forward);
    assert_eq!((end.step, end.next_thread, end.threads[0].ip), (3, None, 2));
    assert_eq!(end.ending.as_deref(), Some("It died of a fault on tick 3."));
    assert_eq!(go("push 7\nmove", &[], 1000, StepCommand::Stay), end);
    assert_eq!(go("push 7\nmove", &[], 2, StepCommand::Stay).ending, None);
}

proptest! {
    #![proptest_config(create_seeded_config(100))]

    #[test]
    fn the_debugger_shows_what_the_engine_holds(mutant in generate_mutant(), step in 0..400_usize) {
        let mut states = Vec::new();
        create_world(mutant.genome(), &animals()).run_observed_until(1500, |it| {
            if it.animal.id() == 1 {
                let threads: Vec<_> = it.animal.threads().iter().map(|it| (it.ip(), it.read(), it.write(), it.stack())).collect();
                states.push((it.tick, it.animal.cputime(), it.animal.memory_len(), threads));
            }
        });
        if let Some(expected) = states.get(step) {
            let sandbox_options = &SandboxOptions { keep_children: true, ..SandboxOptions::default() };
            let debugger = Debugger { subject: &mutant, habitat: &animals(), sandbox_options, breakpoints: &[] };
            let state = debugger.seek(step as u64, StepCommand::Stay).unwrap();
            let threads = state.threads.into_iter().map(|it| (it.ip, it.read, it.write, it.stack)).collect();
            prop_assert_eq!(&(state.tick, state.cputime, state.memory.len(), threads), expected);
        }
    }
}
