//! Everything that is stored about one species. Reports, additions and imports are all merged in this form.

use refugium_genome::{Genome, SpeciesId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{BankError, Result};
use crate::label::{Label, check_text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[schemars(with = "Vec<u32>")]
    pub genome: Genome,
    /// Without one, the species founds a family.
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    pub family: Option<SpeciesId>,
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    pub parent: Option<SpeciesId>,
    #[serde(default, skip_serializing_if = "Label::is_empty")]
    pub label: Label,
    pub episodes: Vec<Episode>,
}

/// A species' life in one run. Its counts are the sums over its episodes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Episode {
    pub habitat: String,
    /// Absent if the species was added to the habitat by hand.
    #[serde(default)]
    pub run: Option<String>,
    #[serde(default)]
    pub first_tick: u64,
    #[serde(default)]
    pub succeeded: bool,
    #[serde(default)]
    pub extinct: bool,
}

/// One page of a genebank, ancestors before their descendants.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EntryPage {
    pub entries: Vec<Entry>,
    /// The `after` that gives the next page, unless this is the last.
    pub next: Option<i64>,
}

impl Entry {
    /// A species that is added to `habitat` by hand.
    pub fn added(habitat: &str, genome: Genome, label: Label) -> Entry {
        let episode =
            Episode { habitat: habitat.into(), run: None, first_tick: 0, succeeded: false, extinct: false };
        Entry { genome, family: None, parent: None, label, episodes: vec![episode] }
    }

    pub fn check(&self) -> Result<()> {
        self.label.check()?;
        for episode in &self.episodes {
            check_habitat(&episode.habitat)?;
            if let Some(run) = &episode.run {
                check_run(run)?;
            } else if episode.succeeded || episode.extinct {
                return Err(BankError::invalid("an episode that scores needs the identity of its `run`"));
            }
        }
        Ok(())
    }
}

pub(crate) fn check_habitat(habitat: &str) -> Result<()> {
    check_text("habitat", habitat, 2048)?;
    // Another spelling would split a habitat's scores in two.
    let canonical = habitat.trim().to_ascii_lowercase();
    if canonical != habitat {
        return Err(BankError::invalid(format!("the habitat `{habitat}` must be spelt `{canonical}`")));
    }
    Ok(())
}

pub(crate) fn check_run(run: &str) -> Result<()> {
    check_text("run's identity", run, 128)
}
