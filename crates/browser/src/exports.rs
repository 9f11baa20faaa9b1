//! What the worker's script calls.

use std::cell::Cell;
use std::time::Duration;

use refugium_lab::host::tasks::{PreparedWorld, TaskContext};
use refugium_lab::host::{Host, Message};
use refugium_lab::job::Job;
use refugium_lab::message::Request;
use refugium_lab::platform::{Platform, Reporter};
use refugium_lab::routes;
use refugium_scenario::{Error, Result};
use refugium_session::effect::ClientId;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::host::{BrowserHandle, install_host, with_host};
use crate::imports;
use crate::jobs::{WorkerJobRunner, encode_response};
use crate::platform::BrowserPlatform;

const CLIENT: ClientId = ClientId(0);
const DEFAULT_QUERY: &str = "preset=animals";
/// A tab can close at any time, so a user's action is saved this soon.
const ACTION_SAVE_DELAY: Duration = Duration::from_millis(200);
const BANK_SYNC_INTERVAL: Duration = Duration::from_secs(2);

#[wasm_bindgen(start)]
fn set_panic_hook() {
    std::panic::set_hook(Box::new(|info| imports::report_panic(&info.to_string())));
}

/// Opens the first that it can of: the world that `link_query` and `link_body` give, as for `/api/lab/open`;
/// the saved world `world_id`; and the default world.
#[wasm_bindgen]
pub async fn start_lab(
    link_query: Option<String>,
    link_body: Option<Vec<u8>>,
    world_id: Option<String>,
) -> Result<(), JsError> {
    let platform = BrowserPlatform::new()?;
    let bank = platform.to_lazy_bank();
    let context = TaskContext { platform: platform.clone(), own_bank: bank.clone(), bank, reporter: None };
    // After a failure the lab runs on, and its status shows why.
    let _ = platform.sync_bank().await;

    let mut first = None;
    let mut link_error = None;
    if let Some(query) = link_query {
        match prepare_link(&context, query, link_body).await {
            Ok(prepared) => first = Some(prepared),
            Err(error) => {
                link_error =
                    Some(Error { message: format!("the link does not open: {}", error.message), ..error });
            }
        }
    }
    if let (None, Some(id)) = (&first, world_id) {
        // If this fails, the world is listed with the others, or was never saved.
        first =
            context.load_world(&id).await.ok().map(|prepared| PreparedWorld { is_paused: true, ..*prepared });
    }
    let has_resume_offer = first.is_none();
    let mut first = match first {
        Some(first) => first,
        None => prepare_link(&context, DEFAULT_QUERY.into(), Some(Vec::new())).await?,
    };
    first.notice = link_error.or(first.notice);

    let mut host = Host::new(BrowserHandle(platform), first, context, has_resume_offer).await;
    host.connect_client(
        CLIENT,
        Box::new(|message| match message {
            Message::Reply(text) => imports::send_reply(&text),
            Message::Frame(frame) => imports::send_frame(frame),
        }),
    );
    install_host(host);
    Ok(())
}

#[wasm_bindgen]
pub fn handle_message(text: &str) {
    with_host(|host| host.handle_message(CLIENT, text));
}

#[wasm_bindgen]
pub fn get_body_limit(path: &str) -> usize {
    routes::get_body_limit(path)
}

/// Returns the response as [`encode_response`] does. `request_id` is passed on to the request's jobs.
#[wasm_bindgen]
pub async fn handle_request(
    request_id: u32,
    is_post: bool,
    path: String,
    query: String,
    body: Option<Vec<u8>>,
) -> Vec<u8> {
    let host = BrowserHandle(with_host(|host| host.context.platform.clone()));
    let request = Request { is_post, path, query, body };
    encode_response(routes::handle_request(&host, &WorkerJobRunner { request_id }, request).await)
}

/// Runs about one time slice. Returns the longest delay before the next poll, in milliseconds.
#[wasm_bindgen]
pub fn poll_lab() -> f64 {
    with_host(|host| {
        let now = BrowserPlatform::read_clock();
        if host.session.has_unsaved_actions() {
            host.session.schedule_save_by(now + ACTION_SAVE_DELAY);
        }
        sync_bank_if_due(&host.context.platform, now);
        host.poll().as_secs_f64() * 1000.0
    })
}

/// Makes the next poll save the world, as when the tab is hidden.
#[wasm_bindgen]
pub fn schedule_save() {
    with_host(|host| host.session.schedule_save_by(Duration::ZERO));
}

/// Whether closing the tab would lose more than the last ticks, which replay identically.
#[wasm_bindgen]
pub fn has_unsaved_work() -> bool {
    with_host(|host| {
        let bank = &host.context.platform.bank;
        host.session.has_unsaved_actions() || (bank.has_pending_writes() && bank.get_failure().is_some())
    })
}

/// Returns the response as [`encode_response`] does.
#[wasm_bindgen]
pub fn run_job(job_json: &str) -> Result<Vec<u8>, JsError> {
    let job: Job = serde_json::from_str(job_json)?;
    Ok(encode_response(job.run(&Default::default(), &imports::send_progress)))
}

async fn prepare_link(
    context: &TaskContext<BrowserPlatform>,
    query: String,
    body: Option<Vec<u8>>,
) -> Result<PreparedWorld> {
    Ok(*routes::prepare_upload(context, Request { is_post: true, path: String::new(), query, body }).await?)
}

/// Each save of the world synchronises too. This covers writes that are pending while it is paused.
fn sync_bank_if_due(platform: &BrowserPlatform, now: Duration) {
    thread_local! {
        static NEXT_SYNC_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    }
    if !platform.bank.has_pending_writes() {
        NEXT_SYNC_TIME.set(now + BANK_SYNC_INTERVAL);
    } else if now >= NEXT_SYNC_TIME.get() {
        NEXT_SYNC_TIME.set(now + BANK_SYNC_INTERVAL);
        let platform = platform.clone();
        spawn_local(async move { drop(platform.sync_bank().await) });
    }
}
