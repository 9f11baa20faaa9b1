//! Who may use the lab: whoever has its token, from one of its own pages.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{Query, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use refugium_scenario::{Error, Result};
use serde::Deserialize;
use tempfile::TempPath;

pub struct Auth {
    token: String,
    one_time_token: String,
    /// The file that holds `one_time_token`, which is valid only while this exists.
    launch_file: Mutex<Option<TempPath>>,
}

#[derive(Deserialize)]
struct Credentials {
    token: String,
}

impl Auth {
    pub fn new() -> Result<Auth> {
        Ok(Auth {
            token: generate_token()?,
            one_time_token: generate_token()?,
            launch_file: Mutex::default(),
        })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Passes `write_file` a token that can be exchanged for the real one once. Returns the file's path.
    pub fn issue_one_time_token(
        &self,
        write_file: impl FnOnce(&str) -> io::Result<TempPath>,
    ) -> io::Result<PathBuf> {
        let file = write_file(&self.one_time_token)?;
        Ok(self.lock_launch_file().insert(file).to_path_buf())
    }

    /// Deletes its file too. Returns whether it was valid.
    pub fn revoke_one_time_token(&self) -> bool {
        self.lock_launch_file().take().is_some()
    }

    fn lock_launch_file(&self) -> MutexGuard<'_, Option<TempPath>> {
        self.launch_file.lock().expect("nothing panics while it holds this lock")
    }
}

pub async fn authenticate(State(auth): State<Arc<Auth>>, request: Request, next: Next) -> Response {
    match reject_unauthorized(&auth, &request) {
        Some(response) => response,
        None => next.run(request).await,
    }
}

fn reject_unauthorized(auth: &Auth, request: &Request) -> Option<Response> {
    let get_header =
        |name: HeaderName| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = get_header(header::HOST).unwrap_or_default();
    // Any port will do, since a tunnel may have another at its near end.
    if !host.parse().is_ok_and(|it: Authority| ["127.0.0.1", "localhost", "[::1]"].contains(&it.host())) {
        return Some(
            (StatusCode::FORBIDDEN, "The lab answers only to 127.0.0.1 and localhost.\n").into_response(),
        );
    }
    if get_header(header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Some((StatusCode::FORBIDDEN, "The lab answers only to its own pages.\n").into_response());
    }
    let in_query = Query::<Credentials>::try_from_uri(request.uri()).ok().map(|query| query.0.token);
    let in_header = get_header(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    // Comparing hashes takes the same time however much of a guess is right.
    let given_hash = blake3::hash(in_header.or(in_query.as_deref()).unwrap_or_default().as_bytes());
    let is_given = |token: &str| given_hash == blake3::hash(token.as_bytes());
    // The scripts, styles and fonts are the same for everyone.
    if is_given(&auth.token) || request.uri().path().starts_with("/assets/") {
        None
    } else if is_given(&auth.one_time_token) && auth.revoke_one_time_token() {
        Some(Redirect::to(&format!("/?token={}", auth.token)).into_response())
    } else {
        let advice = "This address lacks the lab's token. Open the whole URL that `refugium` printed.\n";
        Some((StatusCode::UNAUTHORIZED, advice).into_response())
    }
}

fn generate_token() -> Result<String> {
    let generate_half = || getrandom::u64().map_err(Error::system);
    Ok(format!("{:016x}{:016x}", generate_half()?, generate_half()?))
}
