//! The pages' files, and the transport of their requests.

mod auth;
mod forward;
mod live;

use std::sync::Arc;

pub use auth::Auth;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};
use forward::forward_request;
use refugium_genebank::Bank;
use refugium_lab::routes::{handle_bank_request, handle_request};

use crate::bundle::Bundle;
use crate::host::NativeHandle;

/// The genebank's pages, read-only and without authentication. They need `/api/v1/` beside them.
pub fn bank_pages(bank: Bank) -> Router {
    let forward = |State(bank): State<Bank>, request: Request| {
        forward_request(request, move |jobs, request| {
            pollster::block_on(handle_bank_request(&bank, jobs, request))
        })
    };
    Router::new()
        .route("/api/lab/{route}", get(forward))
        .with_state(bank)
        .merge(build_file_router())
        .layer(middleware::map_response(add_security_headers))
}

pub fn build_lab_router(host: NativeHandle, auth: Arc<Auth>) -> Router {
    let forward = |State(host): State<NativeHandle>, request: Request| {
        forward_request(request, move |jobs, request| {
            pollster::block_on(handle_request(&host, jobs, request))
        })
    };
    Router::new()
        .route("/api/lab/live", get(live::upgrade_socket))
        .route("/api/{*route}", get(forward).post(forward))
        .with_state(host)
        .merge(build_file_router())
        .layer(middleware::from_fn_with_state(auth, auth::authenticate))
        .layer(middleware::map_response(add_security_headers))
}

fn build_file_router() -> Router {
    Router::new()
        .route("/", get(|| async { get_bundled_file("index.html") }))
        .route("/assets/{name}", get(|uri: Uri| async move { get_bundled_file(&uri.path()[1..]) }))
}

fn get_bundled_file(path: &str) -> Response {
    match Bundle::get(path) {
        Some(file) => {
            ([(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())], file.data).into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn add_security_headers(mut response: Response) -> Response {
    let policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
