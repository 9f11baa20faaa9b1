//! A page's requests and their responses, as HTTP or a worker's messages carry them.

use refugium_genebank_model::error::BankError;
use refugium_scenario::error::{Error, ErrorKind, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::wire::{Answer, Problem};

pub const JSON_LINES: &str = "application/x-ndjson";

pub struct Request {
    /// Otherwise it is a GET.
    pub is_post: bool,
    pub path: String,
    /// Percent-encoded, without the `?`.
    pub query: String,
    /// `None` if it is incomplete, or exceeds [`get_body_limit`](crate::routes::get_body_limit).
    pub body: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Response {
    /// As in HTTP.
    pub status: u16,
    pub content_type: String,
    /// The name under which the browser should save `body`.
    pub file_name: Option<String>,
    pub body: Vec<u8>,
}

impl Request {
    pub(crate) fn parse_query<T: DeserializeOwned>(&self) -> Result<T> {
        serde_urlencoded::from_str(&self.query)
            .map_err(|cause| Error::input(format!("the query is malformed: {cause}")))
    }
}

impl Response {
    pub(crate) fn new(content_type: &str, body: Vec<u8>) -> Response {
        Response { status: 200, content_type: content_type.into(), file_name: None, body }
    }

    pub(crate) fn from_json(value: &impl Serialize) -> Response {
        Response::new("application/json", serde_json::to_vec(value).expect("responses are plain data"))
    }

    /// Of `name`, only letters, digits, dots and hyphens are kept.
    pub(crate) fn from_file(name: &str, bytes: Vec<u8>) -> Response {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        let file_name = Some(name.trim_start_matches(['-', '.']).into());
        Response { file_name, ..Response::new("application/octet-stream", bytes) }
    }

    /// The last line of a workshop route's response.
    pub(crate) fn from_answer<T: Serialize>(result: Result<T>) -> Response {
        let answer = result.map_or_else(|error| Answer::Problem(error.into()), Answer::Result);
        Response::new(JSON_LINES, answer.to_line())
    }

    pub(crate) fn not_found() -> Response {
        Response { status: 404, ..Error::input("there is no such route").into() }
    }

    pub(crate) fn is_success(&self) -> bool {
        self.status == 200
    }
}

impl From<Error> for Response {
    fn from(error: Error) -> Response {
        let status = if error.kind == ErrorKind::Input { 400 } else { 500 };
        Response { status, ..Response::from_json(&Problem::from(error)) }
    }
}

impl From<BankError> for Response {
    fn from(error: BankError) -> Response {
        Response { status: error.kind.http_status(), ..Response::from_json(&error) }
    }
}

impl<T: Serialize> Answer<T> {
    pub(crate) fn to_line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("answers are plain data");
        line.push(b'\n');
        line
    }
}

pub(crate) fn parse_json<T: DeserializeOwned>(text: &[u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|cause| Error::input(format!("the request is malformed: {cause}")))
}
