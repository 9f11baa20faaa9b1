//! Turns a second on the default world: `cargo bench -p refugium-cells`.

use std::time::Instant;

use refugium_cells::{Setup, SimdLevel, World, reference};

fn main() {
    let widest = SimdLevel::available()[0];
    for simd_level in SimdLevel::available() {
        measure(128, 50_000, simd_level, 1, false);
    }
    measure(128, 50_000, widest, 1, true);
    for (side, ticks, tracks_ids) in [(600, 2000, false), (4096, 500, false), (4096, 100, true)] {
        for threads in [1, 2] {
            measure(side, ticks, widest, threads, tracks_ids);
        }
    }

    let mut state = World::new(&Setup::default()).expect("a valid setup").state();
    let start = Instant::now();
    (0..1000).for_each(|_| reference::step(&mut state));
    report("128 x 128, reference stepper", state.totals.turns, start);
}

fn measure(side: u32, ticks: u64, simd_level: SimdLevel, threads: usize, tracks_ids: bool) {
    let mut world =
        World::new(&Setup { width: side, height: side, ..Setup::default() }).expect("a valid setup");
    world.set_simd_level(simd_level);
    if tracks_ids {
        world.track_numbers();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads");
    let start = Instant::now();
    pool.install(|| world.run_until(ticks));
    let numbered = if tracks_ids { ", numbered" } else { "" };
    report(
        &format!("{side} x {side}, {}, threads: {threads}{numbered}", simd_level.name),
        world.totals().turns,
        start,
    );
}

fn report(name: &str, turns: u64, start: Instant) {
    println!("{name:<46}{:>8.1} M turns/s", turns as f64 / start.elapsed().as_secs_f64() / 1e6);
}
