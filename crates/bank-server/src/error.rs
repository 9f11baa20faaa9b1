//! A bank's error as an HTTP answer.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use refugium_genebank_model::error::BankError;

pub(crate) struct ApiError(pub BankError);

impl From<BankError> for ApiError {
    fn from(error: BankError) -> ApiError {
        ApiError(error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let ApiError(mut error) = self;
        let status = StatusCode::from_u16(error.kind.http_status()).expect("a valid status");
        if status.is_server_error() {
            // The cause names the owner's files, and only the owner can mend it.
            log(&error);
            error =
                BankError::new(error.kind, "the genebank cannot be used just now; its server's log says why");
        }
        let mut response = (status, Json(error)).into_response();
        let extra = match status.as_u16() {
            401 => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            429 | 503 => Some((header::RETRY_AFTER, HeaderValue::from(1))),
            _ => None,
        };
        response.headers_mut().extend(extra);
        response
    }
}

/// Unlike `eprintln!`, this survives a closed standard error.
fn log(line: &dyn std::fmt::Display) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// A parser's complaint, which may quote the request at any length.
pub(crate) fn parse_error(what: &str, cause: &str) -> BankError {
    let shown: String = cause.chars().filter(|c| !c.is_control()).take(300).collect();
    BankError::invalid(format!("{what}: {shown}"))
}
