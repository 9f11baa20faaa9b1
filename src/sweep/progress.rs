//! A sweep's progress: a bar on a terminal, or lines at growing intervals in a log.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use refugium_scenario::format::{format_count, format_thousands};
use refugium_sweep::executor::Progress;

pub struct SweepProgressBar {
    bar: ProgressBar,
    /// Includes those that earlier commands finished.
    total_run_count: usize,
    /// The time and the fraction of the first update, which includes the progress of resumed runs.
    first_update: Option<(Instant, f64)>,
    next_log_time: Duration,
}

const BAR_STEPS: u64 = 1000;
const FIRST_LOG_TIME: Duration = Duration::from_secs(5);
const MAX_LOG_INTERVAL: Duration = Duration::from_secs(600);

impl SweepProgressBar {
    pub fn new(total_run_count: usize) -> SweepProgressBar {
        let style = ProgressStyle::with_template("{bar:20}  {wide_msg}").expect("a valid template");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style);
        SweepProgressBar { bar, total_run_count, first_update: None, next_log_time: FIRST_LOG_TIME }
    }

    pub fn update(&mut self, Progress { run_count, ended_count, failed_count, fraction }: Progress) {
        let (start_time, start_fraction) = *self.first_update.get_or_insert((Instant::now(), fraction));
        let total = self.total_run_count.max(run_count);
        let ended = format_thousands((total - run_count + ended_count) as u64);
        let mut line = format!("{ended} of {}", format_count(total as u64, "run"));
        if failed_count > 0 {
            line += &format!(", {} failed", format_thousands(failed_count as u64));
        }
        let remaining = start_time.elapsed().as_secs_f64() * (1.0 - fraction) / (fraction - start_fraction);
        if let Ok(remaining) = Duration::try_from_secs_f64(remaining) {
            line += &format!(", about {} left", HumanDuration(remaining));
        }
        if !self.bar.is_hidden() {
            self.bar.set_position((fraction * BAR_STEPS as f64) as u64);
            self.bar.set_message(line);
        } else if start_time.elapsed() >= self.next_log_time {
            let _ = writeln!(io::stderr(), "{line}");
            self.next_log_time += self.next_log_time.min(MAX_LOG_INTERVAL);
        }
    }
}

impl Drop for SweepProgressBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
