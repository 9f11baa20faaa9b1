//! Continues the release's snapshots, and panics unless each reaches the release's checksum.

use refugium_simulation::run::Run;

macro_rules! include_fixtures {
    ($($name:literal),*) => {
        [$((
            &include_bytes!(concat!("../release/0.1.0/snapshots/", $name, ".snapshot"))[..],
            include_str!(concat!("../release/0.1.0/snapshots/", $name, ".json")),
        )),*]
    };
}

fn main() {
    for (snapshot, continuation) in include_fixtures!("animals", "meadow", "cells", "threads") {
        let continuation: serde_json::Value = serde_json::from_str(continuation).unwrap();
        let expected = &continuation["summary"];
        let end_tick = expected["tick"].as_u64().unwrap();

        let stored = Run::restore(snapshot).unwrap();
        let replayed = Run::new(stored.scenario().clone()).unwrap();
        let saved_again = Run::restore(&stored.snapshot()).unwrap();
        for mut run in [replayed, saved_again] {
            run.advance_to(end_tick);
            assert_eq!(run.world().checksum(), expected["checksum"]);
            assert_eq!(run.identity(), expected["run"]);
        }
    }
}
