//! What the worker's script provides, as `Environment` in `web/src/worker/module.ts`.

use js_sys::{Error as JsError, Promise};
use refugium_scenario::{Error, Result};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(js_namespace = environment)]
extern "C" {
    #[wasm_bindgen(js_name = sendReply)]
    pub fn send_reply(text: &str);

    #[wasm_bindgen(js_name = sendFrame)]
    pub fn send_frame(frame: Vec<u8>);

    #[wasm_bindgen(js_name = sendProgress)]
    pub fn send_progress(line: Vec<u8>);

    #[wasm_bindgen(js_name = reportPanic)]
    pub fn report_panic(message: &str);

    #[wasm_bindgen(js_name = schedulePoll)]
    pub fn schedule_poll();

    #[wasm_bindgen(js_name = runJob)]
    pub fn run_job(request_id: u32, job_json: &str, is_background: bool) -> Promise;

    #[wasm_bindgen(catch, js_name = beginTransaction)]
    pub fn begin_transaction(is_write: bool) -> Result<JsTransaction, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn read_monotonic_millis() -> f64;

    /// `FileTransaction` in `web/src/worker/storage.ts`.
    pub type JsTransaction;

    #[wasm_bindgen(method, js_name = readFile)]
    pub fn read_file(this: &JsTransaction, path: &str) -> Promise;

    #[wasm_bindgen(method, js_name = listDirectory)]
    pub fn list_directory(this: &JsTransaction, path: &str) -> Promise;

    #[wasm_bindgen(method, catch, js_name = writeFile)]
    pub fn write_file(this: &JsTransaction, path: &str, bytes: Vec<u8>) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = removeFile)]
    pub fn remove_file(this: &JsTransaction, path: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = removeDirectory)]
    pub fn remove_directory(this: &JsTransaction, path: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method)]
    pub fn commit(this: &JsTransaction) -> Promise;

    #[wasm_bindgen(method)]
    pub fn abort(this: &JsTransaction);
}

/// Returns the name and the message of a JavaScript exception.
pub fn describe_exception(exception: JsValue) -> (String, String) {
    match exception.dyn_into::<JsError>() {
        Ok(error) => (error.name().into(), error.message().into()),
        Err(value) => (String::new(), format!("{value:?}")),
    }
}

pub async fn resolve_promise(promise: Promise, convert_error: fn(JsValue) -> Error) -> Result<JsValue> {
    JsFuture::from(promise).await.map_err(convert_error)
}
