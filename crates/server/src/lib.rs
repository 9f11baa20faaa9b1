//! `refugium-lab` on this machine: files, threads and HTTP.

mod bundle;
mod host;
mod http;
mod launch;
mod platform;
mod site;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use host::NativeHost;
use http::Auth;
pub use http::bank_pages;
use platform::NativePlatform;
pub use platform::start_with_fallback;
use refugium_genebank_model::report::Batch;
use refugium_lab::host::tasks::TaskContext;
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_scenario::{Error, Result};
use refugium_session::world::Origin;
use refugium_simulation::run::Run;
pub use site::write_site;

const DEFAULT_PORT: u16 = 7337;

pub struct LabOptions {
    /// What the page calls the world.
    pub title: String,
    pub run: Run,
    /// Reports from a snapshot, to send again.
    pub unsent: Vec<Batch>,
    /// How the world differs from what was asked for.
    pub notice: Option<Error>,
    pub bank: LazyBank,
    pub data_directory: PathBuf,
    pub is_paused: bool,
    /// If absent, 7337 or else any free port.
    pub port: Option<u16>,
}

/// A lab that has its port, but does not answer yet.
pub struct Lab {
    listener: TcpListener,
    port: u16,
    auth: Arc<Auth>,
    host: NativeHost,
    data_directory: PathBuf,
}

impl Lab {
    /// Listens on loopback only.
    pub fn bind(options: LabOptions) -> Result<Lab> {
        let LabOptions { title, run, unsent, notice, bank, data_directory, is_paused, port } = options;
        let bind_port = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            Some(port) => bind_port(port).map_err(|cause| {
                Error::input(format!("cannot listen on port {port}: {cause}"))
                    .help("--port 0 picks a free one")
            })?,
            None => bind_port(DEFAULT_PORT).or_else(|_| bind_port(0)).map_err(Error::system)?,
        };
        let port = listener.local_addr().map_err(Error::system)?.port();
        let own_bank = match bank.location() {
            BankLocation::Url(_) => LazyBank::new(BankLocation::default_local()?),
            BankLocation::File(_) | BankLocation::None => bank.clone(),
        };
        let platform = NativePlatform::new(&data_directory);
        let context = TaskContext { platform, bank, own_bank, reporter: None };
        let mut first = context.prepare_run(run, Origin::new(title), unsent, notice)?;
        first.is_paused = is_paused;
        let auth = Arc::new(Auth::new()?);
        Ok(Lab { listener, port, auth, host: NativeHost::new(*first, context), data_directory })
    }

    /// With the token that every request needs.
    pub fn get_url(&self) -> String {
        self.format_url(self.auth.token())
    }

    /// Writes a private page that leads a browser to the lab once, and returns its path. Other users can
    /// read a command line, so this is what to pass to a browser. The page is deleted once it is used.
    pub fn write_launch_file(&self) -> std::io::Result<PathBuf> {
        self.auth.issue_one_time_token(|token| {
            launch::write_redirect_file(&self.format_url(token), &self.data_directory)
        })
    }

    /// Serves until `should_stop`, then saves the world and sends the genebank its last reports.
    /// Returns a warning if some of those could not be delivered.
    pub fn run(self, should_stop: impl Fn() -> bool) -> Result<Option<Error>> {
        let Lab { listener, auth, mut host, .. } = self;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(Error::system)?;
        listener.set_nonblocking(true).map_err(Error::system)?;
        let router = http::build_lab_router(host.handle(), auth.clone());
        let listener =
            runtime.block_on(async { tokio::net::TcpListener::from_std(listener) }).map_err(Error::system)?;
        // Small replies must not wait to be joined by others.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        runtime.spawn(axum::serve(listener, router).into_future());
        while !should_stop() {
            host.run_iteration();
        }
        auth.revoke_one_time_token();
        // No command may arrive between the last save and the exit.
        runtime.shutdown_timeout(Duration::from_millis(100));
        host.close()
    }

    fn format_url(&self, token: &str) -> String {
        format!("http://127.0.0.1:{}/?token={token}", self.port)
    }
}
