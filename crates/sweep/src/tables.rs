//! The tables of a sweep. They hold no clock times, so the same experiment always gives the same bytes.

use std::borrow::Cow;
use std::io::{self, Write};

use refugium_scenario::Result;
use serde::Serialize;

use crate::artifact::ArtifactIndex;
use crate::format::{Outcome, StopV1};
use crate::journal::RunStatus;
use crate::plan::{Plan, Setup};

/// A row for each run. The varied settings are the columns before `replicate`.
pub const RESULTS: &str = "results.csv";
/// A row for each sample of each finished run.
pub const SERIES: &str = "series.csv";
/// A row for each failed run. The file exists only if there is one.
pub const FAILURES: &str = "failures.csv";

/// A column of [`RESULTS`], only if runs start from snapshots.
pub const START_TICK_COLUMN: &str = "start_tick";
/// The last columns that [`RESULTS`] always has.
const DIAGNOSIS_COLUMNS: [&str; 4] = ["fate", "reason", "reason_tick", "explanation"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// Its settings, replicate and seed.
    #[serde(rename = "run")]
    pub description: String,
    #[serde(rename = "error")]
    pub message: String,
}

/// Where the bytes of each table go.
pub(crate) struct TableOutputs<'a> {
    pub results: &'a mut dyn Write,
    pub series: &'a mut dyn Write,
    pub failures: &'a mut dyn Write,
    /// False gives the tables of release 0.1.0.
    pub has_diagnosis_columns: bool,
}

/// Calls `read_status` with each run's index, in the order of the rows.
pub(crate) fn write_tables(
    plan: &Plan,
    artifact_index: &ArtifactIndex,
    mut read_status: impl FnMut(usize) -> Result<RunStatus>,
    outputs: TableOutputs,
) -> io::Result<Vec<Failure>> {
    let mut results = csv::Writer::from_writer(outputs.results);
    let mut series = csv::Writer::from_writer(outputs.series);
    let mut failure_table = csv::Writer::from_writer(outputs.failures);
    let measures = plan.collect_columns();
    let has_species = measures.contains("species");
    let species_column_count = if has_species { 2 } else { 0 };
    let diagnosis_column_count = if outputs.has_diagnosis_columns { DIAGNOSIS_COLUMNS.len() } else { 0 };

    let mut identity_header: Vec<_> = plan.varied_keys.iter().map(|key| escape_formula(key)).collect();
    identity_header.extend(["replicate".into(), "seed".into()]);
    let measure_header: Vec<_> = measures.iter().collect();
    let species_header = &["commonest", "commonest_family"][..species_column_count];
    let diagnosis_header = &DIAGNOSIS_COLUMNS[..diagnosis_column_count];
    let outcome_header = (&measure_header, species_header, "checksum", diagnosis_header);
    let has_snapshots = plan.combinations.iter().any(|combination| combination.setup.start.is_some());
    let mut optional_header = Vec::from_iter(has_snapshots.then_some(START_TICK_COLUMN));
    optional_header.extend(plan.artifacts.iter().map(|artifact| artifact.column_name()));
    results.serialize((&identity_header, "stopped_because", outcome_header, optional_header))?;
    series.serialize((&identity_header, &measure_header))?;
    let empty_outcome = vec![""; measures.len() + species_column_count + 1 + diagnosis_column_count];

    let mut failures = Vec::new();
    for run_index in plan.iter_in_table_order() {
        let (combination, replicate) = plan.get_run(run_index);
        let values: Vec<_> = combination.values.iter().map(|value| escape_formula(value)).collect();
        let identity = (&values, replicate, combination.derive_seed(replicate));
        let mut optional =
            Vec::from_iter(has_snapshots.then(|| combination.setup.get_start_tick().to_string()));
        for &artifact in &plan.artifacts {
            optional.push(artifact_index.find_path(artifact, plan.get_key(run_index)).unwrap_or_default());
        }
        match read_status(run_index).map_err(io::Error::other)? {
            RunStatus::Pending => results.serialize((identity, "pending", &empty_outcome, optional))?,
            RunStatus::Failed(message) => {
                results.serialize((identity, "failed", &empty_outcome, optional))?;
                if failures.is_empty() {
                    failure_table.serialize((&identity_header, "error"))?;
                }
                failure_table.serialize((identity, escape_formula(&message)))?;
                failures.push(Failure { description: plan.describe_run(run_index), message });
            }
            RunStatus::Finished(outcome) => {
                let own_columns = combination.setup.columns.iter();
                let indices: Vec<_> = own_columns.filter_map(|name| measures.get_index_of(&**name)).collect();
                for line in outcome.base.series.lines() {
                    series.serialize((identity, align_line(line, &indices, measures.len())))?;
                }
                let last_row = align_line(outcome.base.last_line.trim_end(), &indices, measures.len());
                let species = [&outcome.base.commonest, &outcome.base.commonest_family];
                let species = &species.map(|name| escape_formula(name))[..species_column_count];
                let diagnosis = &format_diagnosis(&outcome, &combination.setup)[..diagnosis_column_count];
                let checksum = &outcome.base.checksum;
                results.serialize((
                    identity,
                    outcome.base.stop,
                    last_row,
                    species,
                    checksum,
                    diagnosis,
                    optional,
                ))?;
            }
        }
    }
    results.flush()?;
    series.flush()?;
    failure_table.flush()?;
    Ok(failures)
}

/// Puts the fields of `line` at `indices` in a row of `column_count` fields, and leaves the others empty.
fn align_line<'a>(line: &'a str, indices: &[usize], column_count: usize) -> Vec<&'a str> {
    let mut row = vec![""; column_count];
    for (field, &index) in line.split(',').zip(indices) {
        row[index] = field;
    }
    row
}

/// The fields of [`DIAGNOSIS_COLUMNS`].
fn format_diagnosis(outcome: &Outcome, setup: &Setup) -> [String; 4] {
    let Some(extension) = &outcome.extension else {
        // Release 0.1.0 stored no diagnosis, so a run that reached a stall check may have stalled.
        let stall_after = setup.get_scenario().ok().and_then(|scenario| scenario.stall_after);
        let fate = match outcome.base.stop {
            StopV1::DiedOut => "died_out",
            StopV1::Ticks if stall_after.is_some_and(|limit| limit.get() <= setup.ticks) => "unknown",
            StopV1::Ticks => "",
        };
        return [fate, "", "", ""].map(String::from);
    };
    let Some(diagnosis) = &extension.diagnosis else { return Default::default() };
    let explanation = escape_formula(&diagnosis.explanation).into();
    [diagnosis.fate.clone(), diagnosis.reason.clone(), diagnosis.tick.to_string(), explanation]
}

/// Prefixes an apostrophe to text that a spreadsheet would evaluate.
fn escape_formula(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err() {
        return format!("'{text}").into();
    }
    text.into()
}
