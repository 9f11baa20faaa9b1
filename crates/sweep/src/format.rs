//! Everything that a sweep stores under `work/` and `slurm/`, apart from the types that work with it.
//!
//! The types here are frozen. JSON depends on their field names, and postcard on the order of their fields.
//! New data goes into a JSON field with a default, such as those of [`OutcomeExtension`].

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use refugium_genebank_model::report::Batch;
use refugium_genome::{Genome, SpeciesId};
use refugium_scenario::{Error, Result};
use refugium_simulation::snapshot::format_v1::Batch as BatchV1;
use refugium_simulation::snapshot::stored::Stored;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const FORMAT_VERSION: u32 = 1;
pub(crate) const ENTRY_HEADER_BYTES: usize = 40;

/// The key of a run in the journals. It survives changes to the rest of the experiment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RunKey {
    pub setup_id: u64,
    pub seed: u64,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    contents: T,
}

/// `plan.json`.
#[derive(Serialize, Deserialize)]
pub(crate) struct PlanV1 {
    pub varied: Vec<String>,
    pub replicates: u64,
    pub columns: Vec<String>,
    pub combinations: Vec<CombinationV1>,
    #[serde(default)]
    pub retired: Vec<CombinationV1>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<ArtifactV1>,
}

/// A file that can be kept for each run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ArtifactV1 {
    Picture,
    Snapshot,
    Leader,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StartSnapshotV1 {
    pub id: u64,
    pub tick: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CombinationV1 {
    pub values: Vec<String>,
    pub ticks: u64,
    pub sample_every: u64,
    /// Indices into [`PlanV1::columns`].
    pub columns: Vec<usize>,
    pub seeds: u64,
    pub setup: u64,
    pub scenario: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<StartSnapshotV1>,
}

/// `orders.json`: what the tasks of one Slurm submission are to execute.
#[derive(Serialize, Deserialize)]
pub(crate) struct TaskManifestV1 {
    pub plan: PlanV1,
    pub runs: Vec<usize>,
    pub tasks: usize,
    #[serde(rename = "crew")]
    pub options: ExecutorOptionsV1,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ExecutorOptionsV1 {
    pub threads: Option<usize>,
    pub timeout: Option<Duration>,
    pub save_every: Duration,
}

/// `jobs.json`: the jobs of one Slurm submission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubmissionV1 {
    /// Holds the scripts and the logs.
    #[serde(rename = "folder")]
    pub directory: PathBuf,
    pub array: JobIdV1,
    pub tables: Option<JobIdV1>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobIdV1 {
    #[serde(rename = "number")]
    pub id: u64,
    /// Given if `--clusters` chose one.
    pub cluster: Option<String>,
}

/// All that is stored of a finished run.
pub(crate) struct Outcome {
    pub base: OutcomeV1,
    /// Release 0.1.0 wrote none.
    pub extension: Option<OutcomeExtension>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OutcomeV1 {
    pub stop: StopV1,
    /// The comma-separated measures at the last tick.
    pub last_line: String,
    /// Such a line for each sample.
    pub series: String,
    pub commonest: String,
    pub commonest_family: String,
    pub checksum: String,
    pub legacy_batch: Option<BatchV1>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StopV1 {
    Ticks,
    DiedOut,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OutcomeExtension {
    pub diagnosis: Option<DiagnosisV1>,
    /// In the JSON of the genebank's HTTP API, which is itself versioned.
    pub batches: Vec<Batch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leader: Option<LeaderV1>,
}

/// The species that [`OutcomeV1::commonest`] names.
#[derive(Serialize, Deserialize)]
pub(crate) struct LeaderV1 {
    pub genome: Genome,
    pub family: SpeciesId,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DiagnosisV1 {
    pub fate: String,
    pub reason: String,
    pub tick: u64,
    pub explanation: String,
}

/// A run in progress.
#[derive(Serialize, Deserialize)]
pub(crate) struct CheckpointV1 {
    /// Also holds the run's reports so far.
    pub snapshot: Vec<u8>,
    pub series: String,
    pub previous_totals: Vec<u64>,
    pub next_sample_tick: Option<u64>,
    pub legacy_batch: Option<BatchV1>,
}

impl Outcome {
    pub fn encode(&self) -> Vec<u8> {
        encode_body(&self.base, &serde_json::to_vec(&self.extension).expect("plain data"))
    }

    pub fn decode(body: &[u8]) -> io::Result<Outcome> {
        let (base, trailer) = decode_body(body)?;
        let extension = if trailer.is_empty() { None } else { serde_json::from_slice(&trailer)? };
        Ok(Outcome { base, extension })
    }

    pub fn has_leader(&self) -> bool {
        !self.base.commonest.is_empty()
    }

    pub fn into_batches(self) -> impl Iterator<Item = Batch> {
        let legacy_batch = self.base.legacy_batch.into_live();
        legacy_batch.into_iter().chain(self.extension.unwrap_or_default().batches)
    }
}

/// An entry of a journal, or a whole checkpoint file: five little-endian `u64` (the two halves of `key`,
/// `is_finished`, the length of `body`, and a hash of all that), then `body`.
pub(crate) fn encode_entry(key: RunKey, is_finished: bool, body: &[u8]) -> Vec<u8> {
    let fields = [key.setup_id, key.seed, is_finished.into(), body.len() as u64].map(u64::to_le_bytes);
    let fields = fields.as_flattened();
    [fields, &hash_entry(fields, body).to_le_bytes(), body].concat()
}

/// Fills `body`, and returns the key and `is_finished`. `None` at the end, and at a truncated or corrupt entry.
pub(crate) fn read_entry(reader: &mut impl Read, body: &mut Vec<u8>) -> io::Result<Option<(RunKey, bool)>> {
    let mut header = [0; ENTRY_HEADER_BYTES];
    match reader.read_exact(&mut header) {
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        other => other?,
    }
    let [setup_id, seed, is_finished, length, expected_hash] =
        std::array::from_fn(|index| u64::from_le_bytes(header.as_chunks().0[index]));
    body.clear();
    reader.take(length).read_to_end(body)?;
    if hash_entry(&header[..32], body) != expected_hash {
        return Ok(None);
    }
    Ok(Some((RunKey { setup_id, seed }, is_finished == 1)))
}

/// One zstd frame of `value` in postcard, followed by `trailer`.
pub(crate) fn encode_body(value: &impl Serialize, trailer: &[u8]) -> Vec<u8> {
    let mut bytes = postcard::to_vec(value).expect("plain data");
    bytes.extend(trailer);
    zstd::bulk::compress(&bytes, 1).expect("compressing into memory")
}

/// Returns the value and the trailer.
pub(crate) fn decode_body<T: DeserializeOwned>(body: &[u8]) -> io::Result<(T, Vec<u8>)> {
    let bytes = zstd::decode_all(body)?;
    let (value, trailer) = postcard::take_from_bytes(&bytes).map_err(io::Error::other)?;
    Ok((value, trailer.into()))
}

pub(crate) fn write_json(out: &mut dyn Write, contents: &impl Serialize) -> io::Result<()> {
    Ok(serde_json::to_writer(out, &Versioned { format: FORMAT_VERSION, contents })?)
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let version = parse_json::<IgnoredAny>(path)?.format;
    if version != FORMAT_VERSION {
        let message =
            format!("{} has format {version}, but this release reads {FORMAT_VERSION}", path.display());
        return Err(Error::input(message).help("finish the sweep with the release that wrote it"));
    }
    Ok(parse_json(path)?.contents)
}

fn parse_json<T: DeserializeOwned>(path: &Path) -> Result<Versioned<T>> {
    let file = File::open(path).map_err(|cause| Error::io("read", path, cause))?;
    serde_json::from_reader(BufReader::new(file))
        .map_err(|cause| Error::input(format!("{} is corrupt: {cause}", path.display())))
}

fn hash_entry(header_fields: &[u8], body: &[u8]) -> u64 {
    xxh3_64_with_seed(body, xxh3_64(header_fields))
}
