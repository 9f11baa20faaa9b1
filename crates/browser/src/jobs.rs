//! Jobs run in workers of their own, which a cancellation terminates.

use js_sys::Uint8Array;
use refugium_lab::job::{Job, JobRunner};
use refugium_lab::message::Response;
use refugium_scenario::{Error, Result};
use wasm_bindgen::JsValue;

use crate::imports::{self, describe_exception, resolve_promise};

pub struct WorkerJobRunner {
    pub request_id: u32,
}

impl JobRunner for WorkerJobRunner {
    async fn run_job(&self, job: Job) -> Result<Response> {
        let json = serde_json::to_string(&job).map_err(Error::system)?;
        let promise = imports::run_job(self.request_id, &json, job.is_background());
        let bytes = resolve_promise(promise, convert_error).await?;
        decode_response(&Uint8Array::from(bytes).to_vec())
    }
}

/// One line of JSON with the status, the content type and the file name, and then the body.
pub fn encode_response(Response { status, content_type, file_name, body }: Response) -> Vec<u8> {
    let mut bytes = serde_json::to_vec(&(status, content_type, file_name)).expect("plain data");
    bytes.push(b'\n');
    bytes.extend(body);
    bytes
}

fn decode_response(bytes: &[u8]) -> Result<Response> {
    let header_length = bytes.iter().position(|&byte| byte == b'\n').unwrap_or_default();
    let (status, content_type, file_name) =
        serde_json::from_slice(&bytes[..header_length]).map_err(Error::system)?;
    Ok(Response { status, content_type, file_name, body: bytes[header_length + 1..].into() })
}

fn convert_error(exception: JsValue) -> Error {
    Error::system(format!("the computation failed: {}", describe_exception(exception).1))
}
