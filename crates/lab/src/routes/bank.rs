//! What the genebank's pages read.

use refugium_genebank::Bank;
use refugium_genebank_model::error::BankError;
use refugium_genebank_model::read_api::{RouteVisitor, visit_read_routes};
use refugium_genebank_model::store::Store;
use refugium_scenario::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::bank_tasks::list_species_tasks;
use crate::job::JobRunner;
use crate::message::{Request, Response};
use crate::wire::{CodeLine, Comparison};

#[derive(Deserialize)]
struct SpeciesQuery {
    species: String,
    against: Option<String>,
}

/// Runs the route of the genebank's own API that `request` names.
struct Dispatcher<'a> {
    bank: &'a Bank,
    request: &'a Request,
    response: Option<Response>,
}

pub async fn route_request(bank: &Bank, jobs: &impl JobRunner, request: &Request) -> Result<Response> {
    match request.path.as_str() {
        "/api/lab/compare" => compare_genomes(bank, request.parse_query()?),
        "/api/lab/gene" => download_gene(bank, request.parse_query()?),
        "/api/lab/tasks" => list_species_tasks(bank, jobs, request.parse_query()?).await,
        _ => {
            let mut dispatcher = Dispatcher { bank, request, response: None };
            visit_read_routes(&mut dispatcher);
            Ok(dispatcher.response.unwrap_or_else(Response::not_found))
        }
    }
}

impl RouteVisitor for Dispatcher<'_> {
    fn visit_route<P: DeserializeOwned, A: Serialize>(
        &mut self,
        path: &str,
        _summary: &str,
        handler: fn(&dyn Store, P) -> Result<A, BankError>,
    ) {
        if path != self.request.path {
            return;
        }
        self.response = Some(match self.request.parse_query().map(|query| handler(&**self.bank, query)) {
            Ok(Ok(value)) => Response::from_json(&value),
            Ok(Err(error)) => error.into(),
            Err(error) => error.into(),
        });
    }
}

fn compare_genomes(bank: &Bank, query: SpeciesQuery) -> Result<Response> {
    let species = bank.find_species("", &query.species)?;
    let other = query.against.map(|name| bank.find_species("", &name)).transpose()?;
    let code = CodeLine::compare(species.genome.words(), other.as_ref().map(|other| other.genome.words()));
    Ok(Response::from_json(&Comparison { against: other.map(|other| other.display_name().into()), code }))
}

fn download_gene(bank: &Bank, query: SpeciesQuery) -> Result<Response> {
    let species = bank.find_species("", &query.species)?;
    let text = format!("# {}\n{}", species.name, species.genome);
    Ok(Response::from_file(&format!("{}.gene", species.name), text.into()))
}
