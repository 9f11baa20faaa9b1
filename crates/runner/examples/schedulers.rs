//! Runs an animal world on under both schedulers, and prints what each took as JSON.
//!
//! `cargo run --release --example schedulers -- SOURCE TICKS`

use std::time::Instant;

use refugium_runner::bank::LazyBank;
use refugium_runner::source::Source;
use refugium_scenario::resources::Draw;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, source, ticks] = &arguments[..] else { return Err("give a source and a number of ticks".into()) };
    let run = Source::open(source, &LazyBank::none())?.start_run(Draw::Founders)?.run;
    let start = run.world().animals().ok_or("that is not a world of animals")?;
    let (mut event_driven, mut reference, end) =
        (start.clone(), start.clone(), start.tick() + ticks.parse::<u64>()?);

    let start_time = Instant::now();
    event_driven.run_until(end);
    let event_seconds = start_time.elapsed().as_secs_f64();
    reference.run_reference_until(end);
    let reference_seconds = start_time.elapsed().as_secs_f64() - event_seconds;
    if event_driven.checksum() != reference.checksum() {
        return Err("the schedulers disagree".into());
    }

    let figures = serde_json::json!({
        "event_seconds": event_seconds,
        "reference_seconds": reference_seconds,
        "instructions": event_driven.totals().instructions - start.totals().instructions,
        "interpreted": event_driven.scheduler_stats().interpreted_count,
    });
    println!("{figures}");
    Ok(())
}
