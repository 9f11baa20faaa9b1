//! The simulation thread's loop. Each of the session's tasks gets a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use refugium_lab::host::tasks::{PreparedWorld, TaskContext};
use refugium_lab::host::{Host, HostHandle};
use refugium_lab::platform::Platform;
use refugium_scenario::{Error, Result};

use crate::platform::NativePlatform;

/// A flood of calls, as from a brush, still lets the world advance this often.
const MAX_CALL_DURATION: Duration = Duration::from_millis(50);

pub struct NativeHost {
    host: Host<NativeHandle>,
    calls: Receiver<Call>,
    handle: NativeHandle,
}

#[derive(Clone)]
pub struct NativeHandle {
    calls: Sender<Call>,
    platform: NativePlatform,
}

type Call = Box<dyn FnOnce(&mut Host<NativeHandle>) + Send>;

impl NativeHost {
    pub fn new(first: PreparedWorld, context: TaskContext<NativePlatform>) -> NativeHost {
        let (sender, calls) = mpsc::channel();
        let handle = NativeHandle { calls: sender, platform: context.platform.clone() };
        let host = pollster::block_on(Host::new(handle.clone(), first, context, true));
        NativeHost { host, calls, handle }
    }

    pub fn handle(&self) -> NativeHandle {
        self.handle.clone()
    }

    /// Polls the session once, and then runs calls, waiting for one no longer than the session allows.
    pub fn run_iteration(&mut self) {
        let delay = self.host.poll();
        self.run_calls(delay);
    }

    /// Saves the world, and then delivers the last reports. Returns why some still wait on disk, if they do.
    pub fn close(mut self) -> Result<Option<Error>> {
        let saved = loop {
            let outcome = self.host.session.flush_world(&NativePlatform::read_clock);
            self.host.run_effects();
            match outcome {
                Some(saved) => break saved,
                None => self.run_calls(MAX_CALL_DURATION),
            }
        };
        let reporter = self.host.context.reporter.take();
        let delivered = reporter.as_ref().map(|reporter| reporter.queue.finish()).transpose();
        self.handle.platform.wait_for_retired_reporters();
        saved.map_err(|error| Error {
            message: format!("the world is not saved: {}", error.message),
            ..error
        })?;
        delivered?;
        Ok(reporter.and_then(|reporter| reporter.queue.get_failure()))
    }

    fn run_calls(&mut self, timeout: Duration) {
        let mut next_call = self.calls.recv_timeout(timeout).ok();
        let deadline = NativePlatform::read_clock() + MAX_CALL_DURATION;
        while let Some(call) = next_call {
            call(&mut self.host);
            self.host.run_effects();
            next_call =
                if NativePlatform::read_clock() < deadline { self.calls.try_recv().ok() } else { None };
        }
    }
}

impl NativeHandle {
    pub fn send(&self, operation: impl FnOnce(&mut Host<NativeHandle>) + Send + 'static) {
        // This fails only while the program is exiting.
        let _ = self.calls.send(Box::new(operation));
    }
}

impl HostHandle for NativeHandle {
    type Platform = NativePlatform;

    fn platform(&self) -> &NativePlatform {
        &self.platform
    }

    async fn call<T: Send + 'static>(
        &self,
        operation: impl FnOnce(&mut Host<Self>) -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        self.send(move |host| drop(sender.send(operation(host))));
        receiver.await.map_err(|_| Error::system("the lab is closing"))
    }

    fn spawn<T: Send + 'static>(
        &self,
        task: impl AsyncFnOnce() -> Result<T> + Send + 'static,
        on_result: impl FnOnce(&mut Host<Self>, Result<T>) + Send + 'static,
    ) {
        let handle = self.clone();
        std::thread::spawn(move || {
            // The session waits for every task, so even a panic must complete it.
            let result = catch_unwind(AssertUnwindSafe(|| pollster::block_on(task())))
                .unwrap_or_else(|_| Err(Error::system("a background task panicked")));
            handle.send(move |host| on_result(host, result));
        });
    }
}
