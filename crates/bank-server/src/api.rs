//! Each route is declared once, and gives both its handler and its OpenAPI description.

use std::sync::Arc;

use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Json, Router};
use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::error::{ApiError, parse_error};

pub(crate) struct Api {
    pub router: Router,
    paths: Value,
    schemas: SchemaGenerator,
    readers: Workers,
}

impl Api {
    pub fn new() -> Api {
        let schemas = SchemaSettings::draft2020_12()
            .with(|settings| settings.definitions_path = "/components/schemas".into());
        Api {
            router: Router::new(),
            paths: json!({}),
            schemas: schemas.into_generator(),
            readers: Workers::new(8),
        }
    }

    pub fn get<P, A>(
        &mut self,
        path: &str,
        summary: &str,
        answer: impl Fn(P) -> Result<A> + Clone + Send + Sync + 'static,
    ) where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        A: Serialize + JsonSchema,
    {
        let schema = P::json_schema(&mut self.schemas).to_value();
        let parameter = |(name, property): (&String, &Value)| {
            let required =
                schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
            json!({ "name": name, "in": "query", "required": required, "schema": property })
        };
        let parameters: Vec<Value> =
            schema["properties"].as_object().into_iter().flatten().map(parameter).collect();
        let readers = self.readers.clone();
        let handler = move |query: Result<Query<P>, QueryRejection>| async move {
            let Query(parameters) =
                query.map_err(|error| parse_error("the query is malformed", &error.body_text()))?;
            readers.run(move || answer(parameters).map(respond)).await.map_err(ApiError)
        };
        self.add::<A>(path, "get", json!({ "summary": summary, "parameters": parameters }), get(handler));
    }

    /// `operation` is the route's description, less its answers.
    pub fn add<A: JsonSchema>(
        &mut self,
        path: &str,
        method: &str,
        mut operation: Value,
        handler: MethodRouter,
    ) {
        operation["operationId"] = json!(format!("{method}_{}", path.rsplit('/').next().unwrap_or_default()));
        operation["responses"] = json!({
            "200": { "description": "Done", "content": self.content::<A>() },
            "default": { "description": "Refused or failed; nothing was changed", "content": self.content::<BankError>() },
        });
        self.paths[path][method] = operation;
        self.router = std::mem::take(&mut self.router).route(path, handler);
    }

    pub fn content<T: JsonSchema>(&mut self) -> Value {
        json!({ "application/json": { "schema": self.schemas.subschema_for::<T>() } })
    }

    pub fn description(&mut self) -> Value {
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "Refugium genebank",
                "version": env!("CARGO_PKG_VERSION"),
                "description": "A genome is a list of words, each opcode << 24 | operand. A species' identity is 16 \
                    hexadecimal digits, computed from its genome. Without a habitat, the largest is meant. \
                    Every write can be repeated safely.",
            },
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            },
        })
    }
}

pub(crate) fn respond(answer: impl Serialize) -> Response {
    Json(answer).into_response()
}

/// Runs blocking work, a few at a time, which also bounds the connections to the bank.
#[derive(Clone)]
pub(crate) struct Workers(Arc<Semaphore>);

impl Workers {
    pub fn new(count: usize) -> Workers {
        Workers(Arc::new(Semaphore::new(count)))
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.0.clone().acquire_owned().await.expect("never closed");
        let worker = tokio::task::spawn_blocking(move || (work(), permit).0);
        worker.await.unwrap_or_else(|panic| Err(BankError::new(ErrorKind::Storage, panic.to_string())))
    }
}
