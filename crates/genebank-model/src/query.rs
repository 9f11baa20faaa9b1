//! Searching, sorting and paging through a habitat.

use refugium_genome::SpeciesId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::species::Species;

/// The maximum number of species in one response.
pub const MAX_PAGE: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    pub habitat: String,
    /// The start of a name, or any part of a nickname, an author or a tag, in any letter case.
    pub search: Option<String>,
    /// Only the children of this species.
    #[schemars(with = "Option<String>")]
    pub parent: Option<SpeciesId>,
    pub sort: Sort,
    /// The `next` of the page before. A late page is as quick as the first.
    pub after: Option<String>,
    /// From 1 to 1000.
    pub limit: usize,
}

impl Query {
    pub fn for_habitat(habitat: &str) -> Query {
        Query { habitat: habitat.into(), ..Query::default() }
    }
}

impl Default for Query {
    fn default() -> Query {
        Query {
            habitat: String::new(),
            search: None,
            parent: None,
            sort: Sort::default(),
            after: None,
            limit: 50,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    /// Most first.
    #[default]
    Successes,
    /// Fewest first, as in the draw.
    Extinctions,
    Newest,
    Oldest,
    Name,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    pub species: Vec<Species>,
    /// The `after` that gives the next page, unless this is the last.
    pub next: Option<String>,
    /// How many species the whole habitat has, whatever the search.
    pub total: u64,
}
