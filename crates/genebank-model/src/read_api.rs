//! The routes of the HTTP API that change nothing, for any transport.

use refugium_genome::InstructionSet;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::draw::DrawOptions;
use crate::error::Result;
use crate::query::Query;
use crate::store::{Store, list_drawable_species};
use crate::wire::{self, DrawQuery, Empty, EntriesQuery, FindQuery, LeaderboardQuery, LineageQuery};

pub trait RouteVisitor {
    /// `handler` takes the parameters in the query string, and returns the body of the response.
    fn visit_route<P, A>(&mut self, path: &str, summary: &str, handler: fn(&dyn Store, P) -> Result<A>)
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        A: Serialize + JsonSchema + 'static;
}

pub fn visit_read_routes(visitor: &mut impl RouteVisitor) {
    visitor.visit_route(wire::HABITATS, "The habitats, largest first", |bank, Empty {}| bank.list_habitats());
    visitor.visit_route(wire::SPECIES, "Search, sort and page through a habitat", |bank, query: Query| {
        bank.get_page(&Query { habitat: resolve_habitat(bank, query.habitat)?, ..query })
    });
    visitor.visit_route(wire::FIND, "One species", |bank, FindQuery { habitat, name }| {
        bank.find_species(&resolve_habitat(bank, habitat)?, &name)
    });
    visitor.visit_route(
        wire::LINEAGE,
        "A species and its ancestors, nearest first",
        |bank, LineageQuery { habitat, id, limit }| {
            bank.get_lineage(&resolve_habitat(bank, habitat)?, id, limit)
        },
    );
    visitor.visit_route(
        wire::LEADERBOARD,
        "The leading species, families and authors",
        |bank, LeaderboardQuery { habitat, limit }| {
            bank.get_leaderboard(&resolve_habitat(bank, habitat)?, limit)
        },
    );
    visitor.visit_route(
        wire::DRAW,
        "Species that fit the habitat's max_memory and instruction set, and have the fewest extinctions; \
         the seed breaks ties",
        |bank, DrawQuery { habitat, seed, count }| {
            let habitat = resolve_habitat(bank, habitat)?;
            let max_genome_length = parse_max_memory(&habitat);
            let instruction_set = parse_instruction_set(&habitat);
            list_drawable_species(
                bank,
                &habitat,
                DrawOptions { seed, count, max_genome_length, instruction_set },
            )
        },
    );
    visitor.visit_route(
        wire::ENTRIES,
        "Everything in the bank, a page at a time",
        |bank, EntriesQuery { after }| bank.get_entries(after),
    );
}

/// A habitat's name lists the rules that differ from the defaults, and the default fits every genome.
fn parse_max_memory(habitat: &str) -> usize {
    habitat.split(' ').find_map(|rule| rule.strip_prefix("max_memory=")?.parse().ok()).unwrap_or(usize::MAX)
}

fn parse_instruction_set(habitat: &str) -> InstructionSet {
    let has_logic = habitat.split(' ').any(|rule| rule == "instruction_set=logic");
    if has_logic { InstructionSet::Logic } else { InstructionSet::Classic }
}

fn resolve_habitat(bank: &dyn Store, habitat: String) -> Result<String> {
    if !habitat.is_empty() {
        return Ok(habitat);
    }
    Ok(bank.list_habitats()?.into_iter().next().map(|largest| largest.name).unwrap_or_default())
}
