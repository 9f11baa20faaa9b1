//! The results of genebank queries.

use refugium_genome::{Genome, SpeciesId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::label::Label;

/// A species, with its counts in the habitat that was asked about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Species {
    #[schemars(with = "String")]
    pub id: SpeciesId,
    /// Follows from the genome alone.
    pub name: String,
    pub nickname: Option<String>,
    /// Who wrote it. A species that evolved has none; its family may.
    pub author: Option<String>,
    pub tags: Vec<String>,
    pub family: Family,
    /// Its nearest banked ancestor when it was first reported.
    #[schemars(with = "Option<String>")]
    pub parent: Option<SpeciesId>,
    pub successes: u64,
    pub extinctions: u64,
    #[schemars(with = "Vec<u32>")]
    pub genome: Genome,
}

/// The founder at the root of a lineage, however many runs ago.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Family {
    #[schemars(with = "String")]
    pub id: SpeciesId,
    /// The founder's nickname, or else its name.
    pub name: String,
    pub author: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Habitat {
    pub name: String,
    pub species: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Leaderboard {
    /// By successes in the habitat.
    pub species: Vec<Species>,
    /// By descendants in the habitat.
    pub families: Vec<FamilyRank>,
    /// By the descendants of their species in the habitat.
    pub authors: Vec<AuthorRank>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FamilyRank {
    pub family: Family,
    pub descendants: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AuthorRank {
    pub author: String,
    /// How many of their species are in the habitat, or have descendants there.
    pub species: u64,
    pub descendants: u64,
}

impl Species {
    /// The nickname, or else the name.
    pub fn display_name(&self) -> &str {
        self.nickname.as_deref().unwrap_or(&self.name)
    }

    pub fn label(&self) -> Label {
        Label { nickname: self.nickname.clone(), author: self.author.clone(), tags: self.tags.clone() }
    }
}
