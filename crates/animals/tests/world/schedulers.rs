//! The event-driven scheduler gives the world that the reference one does, wherever it is stopped.

use proptest::prelude::*;
use refugium_animals::{
    MeadowRules, MeadowSetup, Placement, Rules, Setup, Site, Square, TickBatch, World, founders,
};
use refugium_genome::{Op, Word};

use crate::support::*;

fn assert_agree(mut actual: World, stops: impl IntoIterator<Item = u64>) -> World {
    let (mut reference, mut partitioned) = (actual.clone(), actual.clone());
    let mut paused = actual.clone();
    for stop in stops {
        assert_pauses_agree(&mut paused, &mut reference, stop);
        actual.run_until(stop);
        let partition_count = 1 + (actual.seed().wrapping_add(stop) % 3) as usize;
        partitioned.run_partitioned_until(stop, partition_count);
        let expected = reference.state();
        let partitioned = (format!("in {partition_count} partitions"), partitioned.state());
        for (how, actual_state) in
            [("alone".into(), actual.state()), ("with pauses".into(), paused.state()), partitioned]
        {
            for (actual_state, expected) in actual_state.animals.iter().zip(&expected.animals) {
                assert_eq!(actual_state, expected, "{how}, after tick {stop}");
            }
            assert_eq!(actual_state, expected, "{how}, after tick {stop}");
        }
    }
    actual
}

/// Takes both to `stop`, with gaps that grow from one tick.
fn assert_pauses_agree(actual: &mut World, reference: &mut World, stop: u64) {
    let read_values = |world: &World| {
        let animals: Vec<_> = world
            .animals()
            .map(|it| (it.id(), it.square(), it.cputime(), it.memory_len(), it.tasks()))
            .collect();
        (world.tick(), world.totals(), world.food(), animals)
    };
    let (mut batch, mut tick, mut gap) = (TickBatch::until(stop), actual.tick(), 1);
    while tick < stop {
        (tick, gap) = (stop.min(tick + gap), gap + gap / 4 + 1);
        actual.run_batch_until(&mut batch, tick);
        reference.run_reference_until(tick);
        assert_eq!(read_values(actual), read_values(reference));
    }
}

/// What can stand in a loop without ending its transition.
fn any_loop_word() -> impl Strategy<Value = Word> {
    use Op::*;
    let never = [Move, Look, Alloc, Sleep, RunThread, SetSpeed, PushCpuTime];
    let common = prop::sample::select(vec![
        Copy,
        Read,
        Write,
        Divide,
        IncReadPtr,
        IncReadPtr,
        IncWritePtr,
        IncWritePtr,
        PushWritePtr,
        PushCounter,
    ]);
    let any =
        any_word().prop_map(move |word| if never.contains(&word.op()) { Word::new(Eq, 0) } else { word });
    prop_oneof![3 => any, 1 => common.prop_map(|op| Word::new(op, 0))]
}

fn any_sense() -> impl Strategy<Value = Word> {
    prop::sample::select(vec![Op::Look, Op::Smell, Op::PushCpuTime, Op::Alloc])
        .prop_map(|op| Word::new(op, 0))
}

fn any_pointer_user() -> impl Strategy<Value = Word> {
    use Op::*;
    let ops =
        vec![RunThread, RunThread, Move, Alloc, Divide, PushReadPtr, PushWritePtr, IncReadPtr, JmpReadPtrB];
    prop::sample::select(ops).prop_map(|op| Word::new(op, if op == JmpReadPtrB { 99 } else { 0 }))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn agree_in_crowded_worlds(trial in any_trial()) {
        assert_agree(trial.world(), trial.stops);
    }

    /// Skipped copy loops, parked retry loops and secondary threads, each with junk that senses, counts or moves pointers.
    #[test]
    fn agree_on_breeders_with_junk(
        source in prop::sample::select(vec![FIGHTER, POLLER, SITTER, WALKER, FORAGER]),
        junk in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any_loop_word(), any_sense()]), 1..6),
        has_logic in any::<bool>(),
        stops in (1..3000_u64, 1..1500_u64),
    ) {
        let mut words = genome(source).words().to_vec();
        junk.into_iter().for_each(|(index, word)| words.insert(index.index(words.len()), word));
        let rules = Rules { mutation_rate: 0.003, ..Rules::default() };
        let meadow_rules = MeadowRules { max_missed_meals: 999, grow_every: 20, ..logic_rules() };
        let mut world = match has_logic {
            true => build_meadow(3, 2, stops.0, rules, meadow_rules),
            false => empty_world(3, 2, stops.0, rules),
        };
        world.place(&Placement::new(fit_genome(&words, &world), Site::Random(4))).unwrap();
        assert_agree(world, [stops.0, stops.0 + stops.1]);
    }

    /// Pointers beyond about twice the length of memory are kept outside the cached states.
    #[test]
    fn agree_on_any_instruction_with_far_pointers(
        increment in prop::sample::select(vec!["incReadPtr", "incWritePtr", "incReadPtr\nincWritePtr"]),
        count in 60..100_u32,
        words in prop::collection::vec(prop_oneof![any_word(), any_pointer_user()], 1..8),
    ) {
        let source = format!("nop 99\n{increment}\nincCounter 0\npushCounter 0\npush {count}\ngte\nifNotDo 98\njmpB 99\nnop 98");
        let opening = genome(&source);
        let words = [opening.words(), &words, genome("jmpB 98").words()].concat();
        let mut world = empty_world(4, 1, 1, flawless());
        let placement = Placement::new(fit_genome(&words, &world), Site::Random(1));
        world.place(&Placement { cputime: Some(100_000), ..placement }).unwrap();
        let loop_end = u64::from(count) * (opening.words().len() as u64 - 2) - 2;
        assert_agree(world, loop_end..loop_end + 30);
    }

    /// Cycles that move values, or wait to afford an `alloc`, with neighbours that wake or drain them.
    #[test]
    fn agree_on_parked_loops_full_of_junk(
        junk in prop::collection::vec(any_loop_word(), 0..6),
        (word_count, sleep_count, income) in (0..60_u32, 0..9_u32, 1..4_u32),
        has_food in any::<bool>(),
        stops in (1..1500_u64, 1..1500_u64),
    ) {
        let head = genome(&format!("pushCpuTime\nincWritePtr\nnop 99\npush {word_count}\nalloc\nifNotDo 98\nsleep {sleep_count}\ndivide"));
        let words = [head.words(), &junk, genome("jmpB 99\nnop 98\nmove\njmpB 99").words()].concat();
        let rules = Rules { income, memory_price: 20, mortality: 0.0005, ..flawless() };
        let meadow_rules = MeadowRules { max_missed_meals: 999, eat_every: 200, ..logic_rules() };
        let mut world = match has_food {
            true => build_meadow(3, 2, stops.0, rules, meadow_rules),
            false => empty_world(3, 2, stops.0, rules),
        };
        let placement = Placement::new(fit_genome(&words, &world), Site::Random(6));
        world.place(&Placement { cputime: Some(50), ..placement }).unwrap();
        assert_agree(world, [stops.0, stops.0 + stops.1]);
    }

    #[test]
    fn agree_on_loops_full_of_junk(
        before in prop::collection::vec(any_loop_word(), 0..10),
        inside in prop::collection::vec(any_loop_word(), 1..10),
        speed in 1..3_u32,
        has_logic in any::<bool>(),
        stops in (1..3000_u64, 1..3000_u64),
    ) {
        let opening = genome(&format!("setSpeed {speed}\npush 300\nalloc\npop 1\njmpWritePtrF 98"));
        let (head, tail) = (genome("nop 99"), genome("jmpB 99\nnop 98\nnop 97"));
        let words = [opening.words(), &before, head.words(), &inside, tail.words()].concat();
        let rules = Rules { mutation_rate: 0.003, ..Rules::default() };
        let mut world = match has_logic {
            true => build_meadow(4, 1, stops.0, rules, MeadowRules { max_missed_meals: 999, ..logic_rules() }),
            false => empty_world(4, 1, stops.0, rules),
        };
        let placement = Placement::new(fit_genome(&words, &world), Site::Random(3));
        world.place(&Placement { cputime: Some(100_000), ..placement }).unwrap();
        assert_agree(world, [stops.0, stops.0 + stops.1]);
    }
}

#[test]
fn agree_while_genomes_evolve() {
    for (seed, founders) in
        (1..).zip([[FIGHTER; 2], [FIGHTER, POLLER], [FIGHTER, SITTER], [SITTER, FORAGER], [WALKER, POLLER]])
    {
        let rules = Rules { mutation_rate: 0.005, mortality: 0.0001, ..Rules::default() };
        let mut world = empty_world(20, 12, seed, rules);
        founders.iter().for_each(|founder| scatter(&mut world, founder, 20));
        let world = assert_agree(world, [1234, 50_000, 50_001, 150_000]);
        assert!(world.episodes().iter().any(|episode| episode.depth >= 3), "seed {seed} hardly evolved");
    }
}

#[test]
fn agree_on_the_built_in_founders_and_their_descendants() {
    for seed in 1..=3 {
        let mut world = empty_world(30, 20, seed, Rules { mutation_rate: 0.003, ..Rules::default() });
        for founder in founders::animals() {
            world.place(&Placement::new(founder.genome, Site::Random(3))).unwrap();
        }
        assert!(assert_agree(world, [999, 20_000, 60_001]).totals().births > 1000);
    }
}

#[test]
fn agree_while_a_meadow_evolves() {
    let meadow = Some(MeadowSetup { rules: MeadowRules::default(), food: vec![3; 40 * 30] });
    let rules = Rules { mutation_rate: 0.003, ..Rules::default() };
    let mut world = World::new(Setup { width: 40, height: 30, seed: 1, rules, meadow }).unwrap();
    scatter(&mut world, FORAGER, 30);
    let world = assert_agree(world, [777, 40_000, 100_003]);
    assert!(world.totals().deaths.starvation > 100 && world.totals().births > 1000);
}

#[test]
fn agree_while_tasks_evolve_among_walls() {
    let rules = Rules { mutation_rate: 0.004, ..Rules::default() };
    let mut world = build_meadow(
        24,
        20,
        1,
        rules,
        MeadowRules { logic_inputs: 3, reward_supply: 20, grow_every: 40, ..logic_rules() },
    );
    add_terrain(&mut world);
    // It begins with three tasks, so that copying errors soon add and remove some.
    let source = FORAGER.replacen("nop 1\n", "nop 1\ninput 0\nnandInput 1\ndupTop\nnand\n", 1);
    scatter(&mut world, &source, 30);
    let world = assert_agree(world, [777, 20_000, 40_001]);
    assert!(world.task_firsts().iter().filter(|first| world.count_performers(first.task) > 20).count() >= 3);
}

/// Without this the tests above could pass on a scheduler that never takes a short cut.
#[test]
fn copy_loops_and_pollers_are_mostly_skipped() {
    for source in [FIGHTER, POLLER, SITTER, WALKER] {
        let mut world = empty_world(10, 10, 1, flawless());
        scatter(&mut world, source, 20);
        let world = assert_agree(world, [50_000]);
        assert!(
            world.scheduler_stats().interpreted_count < world.totals().instructions / 2,
            "{:?}",
            world.scheduler_stats()
        );
    }
}

#[test]
fn retry_loops_are_parked_whatever_they_compute() {
    for junk in ["mult 1", "push 7\npopM 2", "push 3\nadd 5", "incCounter 1\nlt", "push 4000\nalloc"] {
        let mut world = empty_world(1, 1, 1, flawless());
        put(
            &mut world,
            &format!("pushCpuTime\nincWritePtr\nnop 1\ndivide\npop 1\n{junk}\nsleep 1\njmpB 1"),
            0,
            0,
            50,
        );
        let dispatch_count = assert_agree(world, [10_000]).scheduler_stats().dispatch_count;
        assert!(dispatch_count < 100, "{junk:?} took {dispatch_count} dispatches");
    }
}

#[test]
fn agree_when_a_thread_starts_far_beyond_memory() {
    let mut world = empty_world(4, 4, 1, flawless());
    let source =
        "nop 1\nincReadPtr\npushReadPtr\npush 100\nlt\nifDo 2\njmpB 1\nnop 2\nmove\nrunThread\nsleep 9";
    put(&mut world, source, 0, 0, 3000);
    assert_eq!(assert_agree(world, 1..=720).totals().deaths.fault, 1);
}

#[test]
fn agree_where_ticks_exceed_32_bits() {
    let mut world =
        empty_world(8, 8, 1, Rules { mutation_rate: 0.005, mortality: 0.0002, ..Rules::default() });
    world.idle_until((1 << 32) - 3000);
    for source in [FIGHTER, POLLER, SITTER, WALKER] {
        scatter(&mut world, source, 8);
    }
    assert!(assert_agree(world, [(1 << 32) - 1, (1 << 32) + 3000]).totals().births > 50);
}

#[test]
fn agree_when_rules_and_walls_change_between_batches() {
    let mut actual = empty_world(8, 8, 1, Rules::default());
    for source in [POLLER, SITTER, WALKER] {
        scatter(&mut actual, source, 12);
    }
    let mut expected = actual.clone();
    for round in 1..=12 {
        actual.run_until(u64::from(round) * 700);
        expected.run_reference_until(actual.tick());
        assert_eq!(actual.state(), expected.state(), "round {round}");
        for world in [&mut actual, &mut expected] {
            world.set_wall(Square { x: 3, y: 3 }, round % 2 == 1).unwrap();
            if round % 3 == 0 {
                let (max_memory, mutation_rate) = (4096 >> round.min(7), 0.001 * f64::from(round));
                world
                    .set_rules(Rules { income: round / 3, max_memory, mutation_rate, ..Rules::default() })
                    .unwrap();
            }
        }
    }
    assert!(actual.totals().births > 20);
}

#[test]
fn cache_stays_bounded_under_heavy_mutation() {
    let mut world =
        empty_world(40, 30, 1, Rules { mutation_rate: 0.01, mortality: 0.0002, ..Rules::default() });
    scatter(&mut world, FIGHTER, 100);
    let mut expected = world.clone();
    let mut sizes = Vec::new();
    for tick in (0..=60_000).step_by(1000) {
        world.run_until(tick);
        sizes.push(world.count_cache_bytes());
    }
    assert!(!sizes.is_sorted() && sizes.iter().all(|&size| size < 10 << 20), "{sizes:?}");
    expected.run_reference_until(world.tick());
    assert!(world.state() == expected.state());
}

#[test]
fn reference_scheduler_takes_over_only_where_every_tick_needs_a_dispatch() {
    let restless = format!("nop 1\n{}jmpB 1", "look\n".repeat(20));
    for (source, is_reference_expected) in [(restless.as_str(), true), (FIGHTER, false)] {
        let mut world = empty_world(20, 20, 1, flawless());
        scatter(&mut world, source, 100);
        let world = assert_agree(world, [if is_reference_expected { 2000 } else { 50_000 }]);
        assert_eq!(world.scheduler_stats().reference_tick_count > 0, is_reference_expected);
    }
}

/// Has enough animals and rows to be partitioned.
fn build_large_world(meadow: Option<MeadowSetup>) -> World {
    let rules = Rules { mutation_rate: 0.003, ..Rules::default() };
    let mut world = World::new(Setup { width: 1024, height: 512, seed: 1, rules, meadow }).unwrap();
    for source in [FIGHTER, POLLER, SITTER, WALKER, FORAGER] {
        scatter(&mut world, source, 12_500);
    }
    world
}

fn run_on_threads(thread_count: usize, run: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(run);
}

#[test]
fn thread_count_does_not_change_a_world_that_runs_in_parallel() {
    let meadow = MeadowSetup { rules: MeadowRules::default(), food: vec![20; 1024 * 512] };
    for meadow in [None, Some(meadow)] {
        let start = build_large_world(meadow);
        let mut expected = start.clone();
        expected.run_reference_until(450);
        assert!(expected.totals().births > 10_000 && expected.totals().battles > 100);
        for thread_count in [1, 2, 3] {
            let mut world = start.clone();
            run_on_threads(thread_count, || world.run_until(450));
            assert_eq!(world.scheduler_stats().parallel_tick_count, if thread_count == 1 { 0 } else { 450 });
            assert!(world.state() == expected.state(), "{thread_count} threads");
        }
    }
}

#[test]
fn dispatch_limit_ends_a_batch_early_in_an_exact_state() {
    let start = build_large_world(None);
    for (thread_count, pause_interval) in [(1, 1_000_000), (1, 70), (2, 1_000_000)] {
        let mut world = start.clone();
        let mut batch = TickBatch::until(1_000_000).with_dispatch_limit(400_000);
        run_on_threads(thread_count, || {
            while world.tick() < batch.end_tick() {
                world.run_batch_until(&mut batch, world.tick() + pause_interval);
            }
        });
        assert!(world.tick() == batch.end_tick() && world.tick() < 1000, "ended at {}", world.tick());
        assert_eq!(world.scheduler_stats().parallel_tick_count > 0, thread_count > 1);
        let mut expected = start.clone();
        expected.run_reference_until(world.tick());
        assert!(world.state() == expected.state(), "{thread_count} threads");
    }
}
