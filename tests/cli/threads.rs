//! The number of threads never changes a result, in worlds that are large enough to use them.

use refugium_simulation::driver::Driver;
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonPolicy;
use refugium_simulation::world::World;

use crate::support::Sandbox;

/// The scenario and its last tick.
const WORLDS: [(&str, u64); 3] = [
    ("world = 'animals'\nwidth = 400\nheight = 400\nanimals = [{ species = 'ram', count = 65000 }]", 800),
    ("world = 'meadow'\nwidth = 400\nheight = 400\nanimals = [{ species = 'plough', count = 65000 }]", 400),
    ("world = 'cells'\nwidth = 1100\nheight = 600", 30),
];

/// Continues `snapshot` as the binary does, in this process, where the engines' counters can be read.
fn count_parallel_ticks(snapshot: &[u8], end_tick: u64, thread_count: usize) -> u64 {
    let mut run = Run::restore(snapshot).unwrap();
    let mut driver = Driver::new(SeasonPolicy::OPEN_ENDED);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
    while run.tick() < end_tick {
        pool.install(|| driver.advance(&mut run, end_tick, &mut [], &Default::default)).unwrap();
    }
    match run.world() {
        World::Animals(world) => world.scheduler_stats().parallel_tick_count,
        World::Cells(world) => world.parallel_tick_count(),
    }
}

#[test]
fn large_world_gives_the_same_result_on_any_number_of_threads() {
    for (scenario, end_tick) in WORLDS {
        let sandbox = Sandbox::new();
        sandbox.write("large.toml", format!("seed = 1\n{scenario}"));
        let expected =
            sandbox.json(&format!("run large.toml --bank none --ticks {end_tick} --threads 1 --json"));
        assert!(expected["births"].as_u64().unwrap() > 1000, "{scenario}");
        let save_tick = end_tick / 4;
        sandbox.ok(&format!("run large.toml --bank none --ticks {save_tick} --threads 2 --save a.snapshot"));
        let actual =
            sandbox.json(&format!("run a.snapshot --bank none --ticks {end_tick} --threads 5 --json"));
        for key in ["checksum", "turns", "births", "deaths", "episodes"] {
            assert_eq!(actual[key], expected[key], "{key} of {scenario}");
        }
        let snapshot = std::fs::read(sandbox.path("a.snapshot")).unwrap();
        assert!(count_parallel_ticks(&snapshot, end_tick, 5) > 0, "it ran on one thread: {scenario}");
    }
}
