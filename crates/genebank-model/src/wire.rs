//! The paths, parameters and bodies of the genebank's HTTP API.

use refugium_genome::SpeciesId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::label::Label;

pub const HEALTH: &str = "/health";
pub const HABITATS: &str = "/api/v1/habitats";
pub const SPECIES: &str = "/api/v1/species";
pub const FIND: &str = "/api/v1/find";
pub const LINEAGE: &str = "/api/v1/lineage";
pub const LEADERBOARD: &str = "/api/v1/leaderboard";
pub const DRAW: &str = "/api/v1/draw";
pub const ENTRIES: &str = "/api/v1/entries";
pub const REPORTS: &str = "/api/v1/reports";
pub const LABEL: &str = "/api/v1/label";
pub const ME: &str = "/api/v1/me";

pub const MAX_BODY_BYTES: usize = 4 << 20;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Empty {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindQuery {
    #[serde(default)]
    pub habitat: String,
    /// A nickname, a name or at least its first six letters, or an identity.
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LineageQuery {
    #[serde(default)]
    pub habitat: String,
    #[schemars(with = "String")]
    pub id: SpeciesId,
    #[serde(default = "default_limit")]
    pub limit: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LeaderboardQuery {
    #[serde(default)]
    pub habitat: String,
    #[serde(default = "default_limit")]
    pub limit: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DrawQuery {
    #[serde(default)]
    pub habitat: String,
    pub seed: u64,
    pub count: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EntriesQuery {
    /// The `next` of the page before.
    #[serde(default)]
    pub after: i64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetLabelRequest {
    #[schemars(with = "String")]
    pub id: SpeciesId,
    pub label: Label,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CurrentUser {
    pub person: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Health {
    /// Always `ok`; a bank that cannot be read answers with an error.
    pub status: String,
    /// The server's version.
    pub refugium: String,
}

fn default_limit() -> usize {
    50
}
