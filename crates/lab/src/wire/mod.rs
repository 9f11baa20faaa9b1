//! The bodies of the HTTP routes. `web/src/wire.ts` is generated from these and the session's protocol.

mod workshop;

use std::collections::BTreeMap;

pub use refugium_history::listing::CodeLine;
use refugium_scenario::kind::WorldKind;
pub use refugium_session::protocol::problem::Problem;
use schemars::JsonSchema;
use serde::Serialize;
pub use workshop::*;

/// What a page needs to know before anything else.
#[derive(Serialize, JsonSchema)]
pub struct Site {
    pub has_world: bool,
    /// One line of help for each instruction.
    pub meanings: BTreeMap<&'static str, &'static str>,
}

#[derive(Serialize, JsonSchema)]
pub struct PresetCard {
    pub name: &'static str,
    pub description: &'static str,
    pub kind: WorldKind,
}

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    /// The name of the species that `code` is compared with.
    pub against: Option<String>,
    pub code: Vec<CodeLine>,
}

#[derive(Serialize, JsonSchema)]
pub struct SpeciesTasks {
    /// The names of the tasks, by species id. Absent if the habitat has no logic tasks.
    pub tasks: Option<BTreeMap<String, Vec<String>>>,
}

#[cfg(test)]
mod tests {
    use refugium_genebank_model::{query, species};
    use refugium_session::protocol::frame::{Frame, WorldSummary};
    use refugium_session::protocol::request::{Reply, Request};

    use super::*;

    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "only its schema is wanted")]
    struct Wire {
        live: (Request, Reply, Frame<'static>),
        fetched: (Site, PresetCard, WorldSummary, Comparison, SpeciesTasks),
        genebank: (species::Habitat, query::Page, species::Leaderboard),
        workshop: WorkshopSchema,
        report: refugium_report::Report,
    }

    /// The pages' types follow these, so that neither side can change alone.
    #[test]
    fn the_schema_of_the_pages_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/wire.schema.json");
        let schema =
            schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Wire>();
        let current = format!("{:#}\n", schema.as_value());
        if std::fs::read_to_string(path).ok().as_ref() != Some(&current) {
            std::fs::write(path, current).unwrap();
            panic!("web/wire.schema.json was out of date and is now rewritten; run `npm run wire` in web/");
        }
    }
}
