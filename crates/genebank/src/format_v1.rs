//! The stored forms of exports, queued reports and tokens, all in JSON.
//!
//! These types are frozen: a change to the model must change only the conversions. A new field needs
//! a default, and anything else a new format.

use refugium_genebank_model::{entry, label, report};
use refugium_genome::{Genome, SpeciesId};
use serde::{Deserialize, Serialize};

/// The first line of an export.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExportHeader {
    #[serde(rename = "refugium_genebank")]
    pub format: u32,
}

/// The last line of an export.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExportFooter {
    #[serde(rename = "species")]
    pub species_count: u64,
}

/// A line of an export.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    genome: Genome,
    family: Option<SpeciesId>,
    parent: Option<SpeciesId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<Label>,
    episodes: Vec<Episode>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Episode {
    habitat: String,
    run: Option<String>,
    #[serde(default)]
    first_tick: u64,
    #[serde(default)]
    succeeded: bool,
    #[serde(default)]
    extinct: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Label {
    nickname: Option<String>,
    author: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
}

/// A spool file is an array of these.
#[derive(Serialize, Deserialize)]
pub(crate) struct Batch {
    habitat: String,
    run: String,
    reports: Vec<Report>,
}

#[derive(Serialize, Deserialize)]
struct Report {
    outcome: Outcome,
    genome: Genome,
    first_tick: u64,
    family: SpeciesId,
    parent: Option<SpeciesId>,
    label: Option<Label>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Saved,
    Succeeded,
    Extinct,
}

/// A file in `refused`.
#[derive(Serialize, Deserialize)]
pub(crate) struct DeadLetterFile {
    pub reason: String,
    pub batches: Vec<Batch>,
}

/// `token.json`. Beside the servers' directories, `default.json` holds a URL as a JSON string.
#[derive(Serialize, Deserialize)]
pub(crate) struct Membership {
    pub token: String,
    pub allow_http: bool,
    /// The token's owner. Absent from the files of release 0.1.0.
    pub person: Option<String>,
    /// The hash of `REFUGIUM_TOKEN` at the time of joining. `token` takes precedence over that token.
    pub replaced_token_hash: Option<String>,
}

impl From<entry::Entry> for Entry {
    fn from(entry::Entry { genome, family, parent, label, episodes }: entry::Entry) -> Entry {
        let encode_episode = |entry::Episode { habitat, run, first_tick, succeeded, extinct }| Episode {
            habitat,
            run,
            first_tick,
            succeeded,
            extinct,
        };
        let label = (!label.is_empty()).then(|| label.into());
        Entry { genome, family, parent, label, episodes: episodes.into_iter().map(encode_episode).collect() }
    }
}

impl From<Entry> for entry::Entry {
    fn from(Entry { genome, family, parent, label, episodes }: Entry) -> entry::Entry {
        let decode_episode = |Episode { habitat, run, first_tick, succeeded, extinct }| entry::Episode {
            habitat,
            run,
            first_tick,
            succeeded,
            extinct,
        };
        let label = label.map(Into::into).unwrap_or_default();
        let episodes = episodes.into_iter().map(decode_episode).collect();
        entry::Entry { genome, family, parent, label, episodes }
    }
}

impl From<label::Label> for Label {
    fn from(label::Label { nickname, author, tags }: label::Label) -> Label {
        Label { nickname, author, tags }
    }
}

impl From<Label> for label::Label {
    fn from(Label { nickname, author, tags }: Label) -> label::Label {
        label::Label { nickname, author, tags }
    }
}

pub(crate) fn encode_batches(batches: &[report::Batch]) -> Vec<Batch> {
    let encode_report = |report::Report { outcome, genome, first_tick, family, parent, label }| {
        let outcome = match outcome {
            report::Outcome::Saved => Outcome::Saved,
            report::Outcome::Succeeded => Outcome::Succeeded,
            report::Outcome::Extinct => Outcome::Extinct,
        };
        Report { outcome, genome, first_tick, family, parent, label: label.map(Into::into) }
    };
    let encode_batch = |report::Batch { habitat, run, reports }| Batch {
        habitat,
        run,
        reports: reports.into_iter().map(encode_report).collect(),
    };
    batches.iter().cloned().map(encode_batch).collect()
}

pub(crate) fn decode_batches(batches: Vec<Batch>) -> Vec<report::Batch> {
    let decode_report = |Report { outcome, genome, first_tick, family, parent, label }| {
        let outcome = match outcome {
            Outcome::Saved => report::Outcome::Saved,
            Outcome::Succeeded => report::Outcome::Succeeded,
            Outcome::Extinct => report::Outcome::Extinct,
        };
        report::Report { outcome, genome, first_tick, family, parent, label: label.map(Into::into) }
    };
    let decode_batch = |Batch { habitat, run, reports }| report::Batch {
        habitat,
        run,
        reports: reports.into_iter().map(decode_report).collect(),
    };
    batches.into_iter().map(decode_batch).collect()
}
