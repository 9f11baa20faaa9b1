//! The worker's one host. Routes and tasks run on its thread, between two time slices.

use std::cell::RefCell;

use refugium_lab::host::{Host, HostHandle};
use refugium_scenario::Result;
use wasm_bindgen_futures::spawn_local;

use crate::imports::schedule_poll;
use crate::platform::BrowserPlatform;

thread_local! {
    static HOST: RefCell<Option<Host<BrowserHandle>>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub struct BrowserHandle(pub BrowserPlatform);

pub fn install_host(host: Host<BrowserHandle>) {
    HOST.set(Some(host));
}

pub fn with_host<T>(operation: impl FnOnce(&mut Host<BrowserHandle>) -> T) -> T {
    HOST.with_borrow_mut(|host| {
        let host = host.as_mut().expect("the worker calls `start_lab` first");
        let value = operation(host);
        host.run_effects();
        value
    })
}

impl HostHandle for BrowserHandle {
    type Platform = BrowserPlatform;

    fn platform(&self) -> &BrowserPlatform {
        &self.0
    }

    async fn call<T: Send + 'static>(
        &self,
        operation: impl FnOnce(&mut Host<Self>) -> T + Send + 'static,
    ) -> Result<T> {
        schedule_poll();
        Ok(with_host(operation))
    }

    fn spawn<T: Send + 'static>(
        &self,
        task: impl AsyncFnOnce() -> Result<T> + Send + 'static,
        on_result: impl FnOnce(&mut Host<Self>, Result<T>) + Send + 'static,
    ) {
        spawn_local(async move {
            let result = task().await;
            with_host(|host| on_result(host, result));
            schedule_poll();
        });
    }
}
