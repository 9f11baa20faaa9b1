//! Listening, and putting the routes together.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::time::Duration;

use axum::routing::{any, get};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use refugium_genebank::Bank;
use refugium_genebank::sqlite::BankFile;
use refugium_genebank_model::error::{BankError, ErrorKind};
use refugium_genebank_model::wire::{self, Empty, Health};

use crate::api::Api;
use crate::error::ApiError;
use crate::{guard, read_routes, write_routes};

#[derive(Clone, Debug)]
pub struct Settings {
    pub address: SocketAddr,
    /// Host names under which a proxy passes requests on. They matter only on loopback.
    pub names: Vec<String>,
    /// For each token.
    pub reports_per_second: u32,
}

impl Settings {
    pub const DEFAULT_RATE: u32 = 50_000;
}

impl Default for Settings {
    /// A free port on loopback.
    fn default() -> Settings {
        Settings {
            address: (Ipv4Addr::LOCALHOST, 0).into(),
            names: Vec::new(),
            reports_per_second: Settings::DEFAULT_RATE,
        }
    }
}

/// Holds its port from the moment that it is made.
pub struct Server {
    listener: TcpListener,
    router: Router,
}

impl Server {
    /// `pages` are served beside the API, behind the same guard.
    pub fn bind(file: BankFile, settings: Settings, pages: Router) -> io::Result<Server> {
        let bank = Bank::new(file.clone());
        let mut api = Api::new();
        read_routes::add_routes(&mut api, &bank);
        write_routes::add_routes(&mut api, file, settings.reports_per_second);
        api.get(wire::HEALTH, "Whether the bank can be read", move |Empty {}| {
            bank.list_habitats()
                .map(|_| Health { status: "ok".into(), refugium: env!("CARGO_PKG_VERSION").into() })
        });
        let description = Json(api.description());
        let no_such_route = || async {
            ApiError(
                BankError::new(ErrorKind::NotFound, "there is no such route")
                    .help("/openapi.json lists them"),
            )
        };
        let names: guard::Names = settings.address.ip().is_loopback().then(|| settings.names.into());
        let router = (api.router)
            .route("/openapi.json", get(|| async { description }))
            .route("/api/v1/{*rest}", any(no_such_route))
            .merge(pages)
            .layer(middleware::from_fn_with_state(names, guard::check_host));
        Ok(Server { listener: TcpListener::bind(settings.address)?, router })
    }

    pub fn url(&self) -> io::Result<String> {
        Ok(format!("http://{}", self.listener.local_addr()?))
    }

    /// Serves until `stop` returns, then gives the requests in hand a moment to end.
    pub fn run_until(self, stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let (stopping, mut stopped) = tokio::sync::watch::channel(());
        std::thread::spawn(move || (stop(), stopping));
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_multi_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            let mut also_stopped = stopped.clone();
            let serving = axum::serve(listener, self.router).with_graceful_shutdown(async move {
                let _ = also_stopped.changed().await;
            });
            let deadline = async {
                let _ = stopped.changed().await;
                tokio::time::sleep(Duration::from_secs(2)).await;
            };
            tokio::select! {
                result = serving => result,
                () = deadline => Ok(()),
            }
        })
    }
}
