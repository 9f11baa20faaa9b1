//! Ctrl-C and SIGTERM ask for a clean stop, and a second Ctrl-C ends the process at once.
//! SIGHUP is left as it was, so that `nohup` works.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use refugium_scenario::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// `timeout` sends its signal twice, to the process and to its group, and that is one request.
const DUPLICATE_SIGNAL_WINDOW: Duration = Duration::from_millis(20);
/// A shell reports a process that a signal killed as this plus the signal's number.
const SIGNAL_STATUS_BASE: u8 = 128;

#[derive(Default)]
pub struct Interrupt {
    pub flag: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

impl Interrupt {
    pub fn listen() -> Result<Interrupt> {
        let interrupt = Interrupt::default();
        let is_stopping = Arc::new(AtomicBool::new(false));
        flag::register_conditional_shutdown(
            SIGINT,
            i32::from(SIGNAL_STATUS_BASE) + SIGINT,
            is_stopping.clone(),
        )
        .map_err(Error::system)?;
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, interrupt.signal.clone(), signal as usize).map_err(Error::system)?;
            flag::register(signal, interrupt.flag.clone()).map_err(Error::system)?;
        }
        // Caught, a limit on the size of files becomes an error of the write, like a full disk.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).map_err(Error::system)?;

        let is_interrupted = interrupt.flag.clone();
        let watch_flag = move || {
            while !is_interrupted.load(Ordering::Relaxed) {
                thread::sleep(DUPLICATE_SIGNAL_WINDOW);
            }
            thread::sleep(DUPLICATE_SIGNAL_WINDOW);
            is_stopping.store(true, Ordering::SeqCst);
        };
        thread::Builder::new().stack_size(64 << 10).spawn(watch_flag).map_err(Error::system)?;
        Ok(interrupt)
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(SIGNAL_STATUS_BASE + self.signal.load(Ordering::Relaxed) as u8)
    }
}
