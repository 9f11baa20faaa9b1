//! Runs a route of `refugium-lab` on a thread of its own, and its jobs only for as long as the page listens.

use std::convert::Infallible;
use std::sync::{Mutex, PoisonError};

use axum::body::Body;
use axum::extract::Request as HttpRequest;
use axum::http::{Method, header};
use axum::response::Response as HttpResponse;
use futures_util::stream::{self, StreamExt};
use refugium_lab::job::{Job, JobRunner};
use refugium_lab::message::{JSON_LINES, Request, Response};
use refugium_lab::routes::get_body_limit;
use refugium_scenario::{Error, Result};
use refugium_workshop::contest::CancellationToken;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

/// Runs jobs on the route's own thread.
pub struct InlineJobRunner {
    cancellation: CancellationToken,
    outputs: UnboundedSender<Output>,
}

enum Output {
    ProgressLine(Vec<u8>),
    Response(Response),
}

/// The server drops this when the connection closes.
struct CancelOnDrop {
    cancellation: CancellationToken,
    outputs: UnboundedReceiver<Output>,
}

pub async fn forward_request(
    request: HttpRequest,
    run_route: impl FnOnce(&InlineJobRunner, Request) -> Response + Send + 'static,
) -> HttpResponse {
    let request = convert_request(request).await;
    let (sender, outputs) = mpsc::unbounded_channel();
    let cancellation = CancellationToken::default();
    let mut receiver = CancelOnDrop { cancellation: cancellation.clone(), outputs };
    tokio::task::spawn_blocking(move || {
        let jobs = InlineJobRunner { cancellation, outputs: sender };
        jobs.send_output(Output::Response(run_route(&jobs, request)));
    });
    let first_line = match receiver.outputs.recv().await {
        Some(Output::ProgressLine(line)) => line,
        Some(Output::Response(response)) => return convert_response(response),
        None => return convert_response(Error::system("the request's thread panicked").into()),
    };
    let later_lines = stream::unfold(receiver, async |mut receiver| match receiver.outputs.recv().await? {
        Output::ProgressLine(line) | Output::Response(Response { body: line, .. }) => Some((line, receiver)),
    });
    let body = Body::from_stream(stream::iter([first_line]).chain(later_lines).map(Ok::<_, Infallible>));
    HttpResponse::builder().header(header::CONTENT_TYPE, JSON_LINES).body(body).expect("a valid header")
}

async fn convert_request(request: HttpRequest) -> Request {
    let (parts, body) = request.into_parts();
    let path = parts.uri.path();
    // The token is the transport's own parameter.
    let parameters =
        parts.uri.query().unwrap_or_default().split('&').filter(|pair| !pair.starts_with("token="));
    Request {
        is_post: parts.method == Method::POST,
        path: path.into(),
        query: Vec::from_iter(parameters).join("&"),
        body: axum::body::to_bytes(body, get_body_limit(path)).await.ok().map(Vec::from),
    }
}

fn convert_response(Response { status, content_type, file_name, body }: Response) -> HttpResponse {
    let mut builder = HttpResponse::builder().status(status).header(header::CONTENT_TYPE, content_type);
    if let Some(name) = file_name {
        builder = builder.header(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""));
    }
    builder.body(body.into()).expect("the status and the headers are valid")
}

impl InlineJobRunner {
    fn send_output(&self, output: Output) {
        // This fails only if the page has gone.
        let _ = self.outputs.send(output);
    }
}

impl JobRunner for InlineJobRunner {
    async fn run_job(&self, job: Job) -> Result<Response> {
        static BACKGROUND_LOCK: Mutex<()> = Mutex::new(());
        let _guard =
            job.is_background().then(|| BACKGROUND_LOCK.lock().unwrap_or_else(PoisonError::into_inner));
        let is_parallel = job.is_parallel();
        let run = || job.run(&self.cancellation, &|line| self.send_output(Output::ProgressLine(line)));
        if !is_parallel {
            return Ok(run());
        }
        // In the global pool, a large world's bands would queue behind the contests.
        Ok(rayon::ThreadPoolBuilder::new().build().map_err(Error::system)?.install(run))
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.cancellation.cancel();
    }
}
