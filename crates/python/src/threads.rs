//! The threads that large worlds run on.

use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resolved::Scenario;

/// Far fewer squares than the animals that it takes for a second core to pay.
const SMALL: u64 = 10_000;

/// Other worlds stay on the thread that runs them, so that any number can run side by side.
pub fn may_use_threads(scenario: &Scenario) -> bool {
    scenario.world == WorldKind::Cells || u64::from(scenario.width) * u64::from(scenario.height) > SMALL
}

/// A forked child inherits rayon's global pool without its threads, and would wait on it for ever.
/// So each process makes a pool of its own.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let process = std::process::id();
    let pool = {
        let mut made = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        made.take_if(|(owner, _)| *owner != process);
        let new = || ThreadPoolBuilder::new().build().expect("the system can start threads");
        made.get_or_insert_with(|| (process, Box::leak(Box::new(new())))).1
    };
    pool.install(work)
}
