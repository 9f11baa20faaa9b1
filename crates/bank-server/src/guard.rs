//! Keeps web pages from reading a bank that listens on loopback, by a name that they point at it.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use refugium_genebank_model::error::{BankError, ErrorKind};

use crate::error::ApiError;

/// The names, besides `localhost` and plain addresses, that the server answers to. `None` means any.
pub(crate) type Names = Option<Arc<[String]>>;

pub(crate) async fn check_host(State(names): State<Names>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let known = |names: &[String], host: &str| {
        host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || names
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|name| name.eq_ignore_ascii_case(host))
    };
    let mut response = if names.is_none_or(|names| host.is_some_and(|host| known(&names, host.host()))) {
        next.run(request).await
    } else {
        let error = BankError::new(ErrorKind::Forbidden, "the genebank does not answer to this host name")
            .help("its owner can allow the name with `refugium bank serve --name NAME`");
        ApiError(error).into_response()
    };
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
