//! The workshop's routes. Only `release` changes the world.

use refugium_animals::founders;
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genome::Op;
use refugium_runner::bank::LazyBank;
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resources::find_species;
use refugium_scenario::{Error, Result};
use refugium_workshop::subject::{Ancestor, GenomeUnderTest};
use refugium_workshop::tournament::Tournament;
use serde::Deserialize;

use crate::analysis::{Analysis, Tool, WorldSettings};
use crate::host::HostHandle;
use crate::job::{Job, JobRunner};
use crate::message::{Request, Response, parse_json};
use crate::platform::Platform;
use crate::store::drafts::DraftStore;
use crate::wire::{
    AssemblyResult, Draft, EditorReference, FounderCard, GenomeSource, InstructionHelp, ReleaseRequest,
};

const MAX_REQUEST_BYTES: usize = 32 << 20;
const MAX_GENOME_FILE_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
struct FileQuery {
    name: String,
}

pub fn get_body_limit(route: &str) -> usize {
    if route == "read" { MAX_GENOME_FILE_BYTES } else { MAX_REQUEST_BYTES }
}

pub async fn route_request(
    host: &impl HostHandle,
    jobs: &impl JobRunner,
    route: &str,
    request: Request,
) -> Response {
    let result = run_route(host, jobs, route, request).await;
    result.unwrap_or_else(|error| Response::from_answer::<()>(Err(error)))
}

pub fn get_reference() -> Response {
    let to_help =
        |op: Op| InstructionHelp { name: op.name(), operand: op.operand_kind(), meaning: op.meaning() };
    let mut cards = Vec::new();
    for (world, founders) in
        [(WorldKind::Animals, founders::animals()), (WorldKind::Meadow, founders::meadow())]
    {
        for founder in founders {
            cards.push(FounderCard { name: founder.name, description: founder.description, world });
        }
    }
    Response::from_json(&EditorReference {
        instructions: Op::ALL.map(to_help).into(),
        founders: cards,
        tournament: Tournament::default(),
    })
}

async fn run_route(
    host: &impl HostHandle,
    jobs: &impl JobRunner,
    route: &str,
    mut request: Request,
) -> Result<Response> {
    let Some(body) = request.body.take() else {
        let description = if route == "read" { "genome's file" } else { "request" };
        let limit = format!("a {description} may have up to {} MB", get_body_limit(route) >> 20);
        return Err(Error::input(format!("the {description} is too large or incomplete")).help(limit));
    };
    let drafts = DraftStore::new(host.platform());
    Ok(match route {
        "read" => Response::from_answer(Draft::from_file(&request.parse_query::<FileQuery>()?.name, &body)),
        "open" => Response::from_answer(open_genome(host, parse_json(&body)?).await),
        "review" => Response::from_answer(assemble_draft(host, parse_json(&body)?).await),
        "release" => Response::from_answer(release_draft(host, parse_json(&body)?).await),
        "check" => run_analysis(host, jobs, Tool::Check, body).await?,
        "debug" => run_analysis(host, jobs, Tool::Debug, body).await?,
        "explain" => run_analysis(host, jobs, Tool::Explain, body).await?,
        "tournament" => run_analysis(host, jobs, Tool::Tournament, body).await?,
        "drafts/list" => Response::from_answer(drafts.list_drafts().await),
        "drafts/load" => {
            Response::from_answer(drafts.load_draft(&parse_json::<[String; 1]>(&body)?[0]).await)
        }
        "drafts/save" => Response::from_answer(drafts.save_draft(parse_json(&body)?).await),
        "drafts/delete" => Response::from_answer(drafts.delete_draft(&parse_json(&body)?).await),
        _ => Response::not_found(),
    })
}

async fn run_analysis(
    host: &impl HostHandle,
    jobs: &impl JobRunner,
    tool: Tool,
    request: Vec<u8>,
) -> Result<Response> {
    let captured = host.call(|host| {
        let run = host.session.world().history.run();
        let world = WorldSettings { scenario: run.scenario().clone(), rules: run.world().rules() };
        (world, host.context.bank.clone())
    });
    let (world, bank) = captured.await?;
    jobs.run_job(Job::Analysis(Box::new(Analysis::new(tool, request, world, &bank)?))).await
}

async fn open_genome(host: &impl HostHandle, source: GenomeSource) -> Result<Draft> {
    let bank = host.get_bank().await?;
    let kind = get_world_kind(host).await?;
    let mut subject;
    match source {
        GenomeSource::Species(name) => {
            subject = GenomeUnderTest::from_species(find_species(name.trim(), WorldKind::Animals, &bank)?)?;
            add_banked_ancestors(&mut subject, &bank)?;
        }
        GenomeSource::Episode(episode) => {
            let ancestry = host.call(move |host| host.session.list_ancestry(episode)).await??;
            let ancestry = ancestry.into_iter().map(|(name, genome)| Ancestor { name, genome }).collect();
            subject = GenomeUnderTest::from_ancestry(ancestry, kind)?;
            // A species of the world is usable without a genebank.
            let _ = add_banked_ancestors(&mut subject, &bank);
        }
    }
    Ok(Draft::from_subject(subject, kind))
}

fn add_banked_ancestors(subject: &mut GenomeUnderTest, bank: &LazyBank) -> Result<()> {
    if let Some(id) = subject.find_earliest_species() {
        subject.prepend_lineage(bank.get_known_lineage(id)?);
    }
    Ok(())
}

async fn assemble_draft(host: &impl HostHandle, draft: Draft) -> Result<AssemblyResult> {
    let kind = match draft.world {
        Some(kind) => kind,
        None => get_world_kind(host).await?,
    };
    draft.assemble_and_lint(kind)
}

async fn release_draft<H: HostHandle>(
    host: &H,
    ReleaseRequest { draft, count }: ReleaseRequest,
) -> Result<()> {
    let subject = draft.to_subject()?;
    let is_edited = draft.ancestry.last().is_none_or(|opened| opened.genome != *subject.genome());
    // An edited genome founds a family of its own.
    let founder = subject.ancestors.first().filter(|_| !is_edited);
    let species = SampledSpecies {
        family: founder.map_or(subject.genome(), |founder| &founder.genome).id(),
        family_name: founder.map_or(&subject.name, |founder| &founder.name).clone(),
        name: subject.name,
        genome: subject.listing.genome,
    };
    host.call(move |host| host.session.release_and_select(species.into(), &count, &H::Platform::read_clock))
        .await?
}

async fn get_world_kind(host: &impl HostHandle) -> Result<WorldKind> {
    host.call(|host| host.session.world().history.run().scenario().world).await
}
