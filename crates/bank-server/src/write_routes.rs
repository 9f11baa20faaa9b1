//! The routes that need a token.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, header};
use axum::routing::{get, post};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use refugium_genebank::sqlite::{BankFile, Member};
use refugium_genebank::token::Token;
use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use refugium_genebank_model::report::{Batch, WriteStats};
use refugium_genebank_model::wire::{self, CurrentUser, Empty, MAX_BODY_BYTES, SetLabelRequest};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::api::{Api, Workers, respond};
use crate::error::{ApiError, parse_error};
use crate::rate_limit::RateLimiter;

pub(crate) fn add_routes(api: &mut Api, file: BankFile, reports_per_second: u32) {
    // One request is parsed while another is written.
    let (authenticators, writers) = (Workers::new(4), Workers::new(2));
    let state =
        Arc::new(WriteState { file, rate: RateLimiter::new(reports_per_second), authenticators, writers });
    add_post(
        api,
        &state,
        wire::REPORTS,
        "Report what happened in runs",
        |state, member, batches: Vec<Batch>| {
            batches.iter().try_for_each(Batch::check)?;
            state.merge(member, batches.iter().flat_map(Batch::to_entries).collect())
        },
    );
    add_post(api, &state, wire::ENTRIES, "Add or import species", WriteState::merge);
    add_post(
        api,
        &state,
        wire::LABEL,
        "Name and tag a species",
        |state, member, SetLabelRequest { id, label }| {
            state.file.set_label_as(member, id, label).map(|()| Empty {})
        },
    );
    let me = move |headers: HeaderMap| async move {
        state
            .authenticate(&headers)
            .await
            .map(|member| respond(CurrentUser { person: member.person }))
            .map_err(ApiError)
    };
    api.add::<CurrentUser>(
        wire::ME,
        "get",
        json!({ "summary": "Whose token this is", "security": [{ "token": [] }] }),
        get(me),
    );
}

const BODY_TIMEOUT: Duration = Duration::from_secs(60);

struct WriteState {
    file: BankFile,
    rate: RateLimiter,
    authenticators: Workers,
    writers: Workers,
}

impl WriteState {
    /// Looked up for every request, so that revoking takes effect at once.
    async fn authenticate(&self, headers: &HeaderMap) -> Result<Member> {
        let credentials =
            headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(BankError::new(ErrorKind::Unauthorized, "writing needs a token")
                .help("send it in the header `Authorization: Bearer TOKEN`"));
        };
        let (file, token) = (self.file.clone(), Token::parse(token)?);
        self.authenticators.run(move || file.authenticate(&token)).await
    }

    fn merge(&self, member: &Member, entries: Vec<Entry>) -> Result<WriteStats> {
        let reports = entries.iter().map(|entry| entry.episodes.len().max(1)).sum();
        self.rate.charge(member.contributor, reports, Instant::now());
        self.file.merge_entries_as(member, &entries)
    }
}

fn add_post<B, A>(
    api: &mut Api,
    state: &Arc<WriteState>,
    path: &str,
    summary: &str,
    operation: fn(&WriteState, &Member, B) -> Result<A>,
) where
    B: DeserializeOwned + JsonSchema + 'static,
    A: Serialize + JsonSchema + 'static,
{
    let state = state.clone();
    let handler = move |headers: HeaderMap, mut body: Body| async move {
        let result = async {
            let member = state.authenticate(&headers).await?;
            state.rate.admit(member.contributor, Instant::now())?;
            let json = read_body(&mut body).await?;
            let work = move |state: &WriteState| {
                let request = serde_json::from_slice(&json)
                    .map_err(|error| parse_error("the body is invalid", &error.to_string()));
                request.and_then(|request| operation(state, &member, request)).map(respond)
            };
            let shared = state.clone();
            state.writers.run(move || work(&shared)).await
        };
        let result = result.await;
        if result.is_err() {
            discard_body(body).await;
        }
        result.map_err(ApiError)
    };
    let body = json!({ "required": true, "content": api.content::<B>() });
    let operation = json!({ "summary": summary, "security": [{ "token": [] }], "requestBody": body });
    api.add::<A>(path, "post", operation, post(handler));
}

async fn read_body(body: &mut Body) -> Result<Bytes> {
    match tokio::time::timeout(BODY_TIMEOUT, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => {
            let message = format!("the body is larger than the limit of {} MiB", MAX_BODY_BYTES >> 20);
            Err(BankError::new(ErrorKind::TooLarge, message).help("send it in smaller batches"))
        }
        _ => Err(BankError::new(ErrorKind::Unreachable, "a request's body is incomplete")),
    }
}

/// A client that is still sending when the connection closes never sees why it was refused.
async fn discard_body(mut body: Body) {
    let read = async { while let Some(Ok(_)) = body.frame().await {} };
    let _ = tokio::time::timeout(Duration::from_secs(2), read).await;
}
