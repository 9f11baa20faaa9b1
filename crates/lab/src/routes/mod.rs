//! The routes that the pages use, besides the session's own connection.

mod bank;
mod bank_tasks;
mod files;
mod gallery;
mod upload;
mod workshop;

use refugium_genebank::Bank;
use refugium_genome::Op;
use refugium_scenario::Result;
pub use upload::prepare_upload;

use crate::host::HostHandle;
use crate::job::JobRunner;
use crate::message::{Request, Response};
use crate::platform::Platform;
use crate::store::worlds::WorldStore;
use crate::wire::Site;

const SITE_PATH: &str = "/api/lab/site";
const WORKSHOP_PREFIX: &str = "/api/lab/workshop/";

/// A transport should not read more than this of a request's body.
pub fn get_body_limit(path: &str) -> usize {
    match path.strip_prefix(WORKSHOP_PREFIX) {
        Some(route) => workshop::get_body_limit(route),
        None if ["/api/lab/open", "/api/lab/bank/import"].contains(&path) => files::MAX_FILE_BYTES,
        None => 0,
    }
}

pub async fn handle_request(host: &impl HostHandle, jobs: &impl JobRunner, request: Request) -> Response {
    route_request(host, jobs, request).await.unwrap_or_else(Response::from)
}

/// For the genebank's pages without a world. They change nothing.
pub async fn handle_bank_request(bank: &Bank, jobs: &impl JobRunner, request: Request) -> Response {
    if request.path == SITE_PATH {
        return describe_site(false);
    }
    bank::route_request(bank, jobs, &request).await.unwrap_or_else(Response::from)
}

async fn route_request(host: &impl HostHandle, jobs: &impl JobRunner, request: Request) -> Result<Response> {
    let path = request.path.clone();
    if request.is_post {
        return Ok(match (path.as_str(), path.strip_prefix(WORKSHOP_PREFIX)) {
            (_, Some(route)) => workshop::route_request(host, jobs, route, request).await,
            ("/api/lab/open", _) => upload::open_upload(host, request).await,
            ("/api/lab/bank/import", _) => files::import_bank(host, request).await,
            _ => Response::not_found(),
        });
    }
    if let Some(kind) = path.strip_prefix("/api/lab/download/") {
        return files::download_file(host, kind.into()).await;
    }
    if let Some(name) = path.strip_prefix("/api/lab/presets/") {
        return gallery::get_thumbnail(jobs, name).await;
    }
    match path.as_str() {
        SITE_PATH => Ok(describe_site(true)),
        "/api/lab/presets" => gallery::list_presets(),
        "/api/lab/workshop/handbook" => Ok(workshop::get_reference()),
        "/api/lab/worlds" => Ok(Response::from_json(&WorldStore::new(host.platform()).list_worlds().await)),
        // On request only, since it takes a while in a large world.
        "/api/lab/checksum" => {
            let checksum = host.call(|host| host.session.world().history.run().world().checksum()).await?;
            Ok(Response::from_json(&checksum))
        }
        _ => {
            // After a failure, which the status shows, the genebank is still readable.
            let _ = host.platform().sync_bank().await;
            match host.get_bank().await?.open()? {
                Some(bank) if path == "/api/lab/bank/export" => files::export_bank(&bank),
                Some(bank) => bank::route_request(&bank, jobs, &request).await,
                None => Ok(Response::not_found()),
            }
        }
    }
}

fn describe_site(has_world: bool) -> Response {
    let meanings = Op::ALL.iter().map(|op| (op.name(), op.meaning())).collect();
    Response::from_json(&Site { has_world, meanings })
}
