//! `refugium.sweep`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use refugium_runner::bank::LazyBank;
use refugium_sweep::directory::Sweep;
use refugium_sweep::executor::ExecutorOptions;
use refugium_sweep::preparation::prepare_plan;

use crate::bank;
use crate::convert::from_json;
use crate::error::Result;
use crate::threads::in_pool;

/// Does what `refugium sweep EXPERIMENT --out OUT` does, and gives what its `--json` prints.
///
/// Ctrl-C saves the runs in progress and writes the tables. Another call finishes the sweep.
#[pyfunction]
#[pyo3(signature = (experiment, out, *, threads = None, bank = None))]
pub fn sweep(
    py: Python,
    experiment: PathBuf,
    out: PathBuf,
    threads: Option<NonZeroUsize>,
    bank: Option<&Bound<PyAny>>,
) -> Result<Py<PyAny>> {
    let bank = bank.map(bank::to_lazy_bank).transpose()?.unwrap_or_else(LazyBank::none);
    let (plan, warnings) = py.detach(|| in_pool(|| prepare_plan(&experiment, Some(&out), &bank)))?;
    for warning in warnings {
        py.import("warnings")?.call_method1("warn", (warning,))?;
    }
    let options = ExecutorOptions { thread_count: threads.map(NonZeroUsize::get), ..Default::default() };
    let mut signal_error = None;
    let summary = py.detach(|| -> refugium_scenario::Result<_> {
        let bank = bank.open()?;
        let mut sweep = Sweep::create(&out, plan)?;
        let interrupt = AtomicBool::new(false);
        sweep.execute_missing_runs(&options, &interrupt, &mut |_| {
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                signal_error = Some(error);
                interrupt.store(true, Ordering::Relaxed);
            }
        })?;
        let mut summary = serde_json::json!(sweep.write_tables()?);
        // The tables are complete without the index.
        let _ = sweep.index_leaders();
        let bank = bank.filter(|_| signal_error.is_none());
        summary["bank"] = serde_json::json!(bank.map(|bank| sweep.send_reports(&bank)).transpose()?);
        Ok(summary)
    });
    match signal_error {
        Some(error) => Err(error.into()),
        None => from_json(py, &summary?),
    }
}
