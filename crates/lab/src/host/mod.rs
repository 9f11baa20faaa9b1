//! The host of a session: it carries out the session's effects.

pub mod banks;
pub mod tasks;

use std::collections::BTreeMap;
use std::time::Duration;

use banks::{WorldReporter, format_location, is_shared};
use refugium_genebank_model::report::Batch;
use refugium_runner::bank::LazyBank;
use refugium_scenario::Result;
use refugium_session::effect::{BankStatus, ClientId, Effect, Task, TaskId, TaskOutput};
use refugium_session::protocol::request::parse_request;
use refugium_session::session::{Session, SessionOptions};
use tasks::{PreparedWorld, TaskContext, TaskResult};

use crate::platform::Platform;
use crate::store::worlds::WorldStore;

pub struct Host<H: HostHandle> {
    pub session: Session,
    pub context: TaskContext<H::Platform>,
    clients: BTreeMap<ClientId, ClientSender>,
    handle: H,
    /// By world id: the reporter and the unsent reports of each world that the session may open.
    prepared_reporters: BTreeMap<String, (Option<WorldReporter>, Vec<Batch>)>,
}

/// The way to a [`Host`] from routes and tasks. After each closure that it runs on the host, it must call
/// [`Host::run_effects`].
pub trait HostHandle: Clone + Sized + 'static {
    type Platform: Platform;

    fn platform(&self) -> &Self::Platform;

    /// Runs `operation` between two time slices.
    async fn call<T: Send + 'static>(
        &self,
        operation: impl FnOnce(&mut Host<Self>) -> T + Send + 'static,
    ) -> Result<T>;

    /// Starts `task`, and later passes its result to `on_result`, between two time slices.
    fn spawn<T: Send + 'static>(
        &self,
        task: impl AsyncFnOnce() -> Result<T> + Send + 'static,
        on_result: impl FnOnce(&mut Host<Self>, Result<T>) + Send + 'static,
    );

    /// The genebank for new worlds.
    async fn get_bank(&self) -> Result<LazyBank> {
        self.call(|host| host.context.bank.clone()).await
    }
}

/// From the session to a page.
pub enum Message {
    Reply(String),
    Frame(Vec<u8>),
}

pub type ClientSender = Box<dyn Fn(Message)>;

impl<H: HostHandle> Host<H> {
    /// `has_resume_offer` makes the session offer to continue the latest saved world.
    pub async fn new(
        handle: H,
        first: PreparedWorld,
        context: TaskContext<H::Platform>,
        has_resume_offer: bool,
    ) -> Host<H> {
        let PreparedWorld { world, notice, reporter, unsent, is_paused } = first;
        let store = WorldStore::new(&context.platform);
        let options = SessionOptions {
            is_paused,
            is_first_visit: !store.has_seen_hint().await,
            saved_worlds: if has_resume_offer { store.list_worlds().await } else { Vec::new() },
            notice,
        };
        let mut host = Host {
            prepared_reporters: BTreeMap::from([(world.id.clone(), (reporter, unsent))]),
            session: Session::new(world, options, &H::Platform::read_clock),
            context,
            clients: BTreeMap::new(),
            handle,
        };
        host.run_effects();
        host
    }

    pub fn connect_client(&mut self, client: ClientId, sender: ClientSender) {
        self.clients.insert(client, sender);
    }

    pub fn disconnect_client(&mut self, client: ClientId) {
        self.clients.remove(&client);
        self.session.disconnect_client(client);
    }

    /// `text` is a request of the session's protocol.
    pub fn handle_message(&mut self, client: ClientId, text: &str) {
        match parse_request(text) {
            Ok(request) => self.session.handle_request(client, request, &H::Platform::read_clock),
            Err(reply) => self.send_message(client, Message::Reply(reply.to_json())),
        }
    }

    /// Runs about one time slice. Returns the longest delay before the next poll.
    pub fn poll(&mut self) -> Duration {
        self.update_bank_status();
        let delay = self.session.poll(&H::Platform::read_clock);
        self.run_effects();
        delay
    }

    pub fn run_effects(&mut self) {
        for effect in self.session.take_effects() {
            match effect {
                Effect::SendReply(client, reply) => {
                    self.send_message(client, Message::Reply(reply.to_json()))
                }
                Effect::SendFrame(client, frame) => self.send_message(client, Message::Frame(frame)),
                Effect::SendReports(batches) => self.send_reports(batches),
                Effect::WorldOpened(id) => self.switch_reporter(&id),
                Effect::StartTask(id, task) => self.start_task(id, task),
            }
        }
    }

    pub(crate) fn open_world(&mut self, prepared: PreparedWorld) {
        let PreparedWorld { world, notice, reporter, unsent, is_paused } = prepared;
        self.prepared_reporters.insert(world.id.clone(), (reporter, unsent));
        self.session.open_world(world, notice, is_paused);
    }

    fn send_message(&self, client: ClientId, message: Message) {
        if let Some(send) = self.clients.get(&client) {
            send(message);
        }
    }

    fn send_reports(&self, batches: Vec<Batch>) {
        let Some(reporter) = &self.context.reporter else { return };
        for batch in batches {
            reporter.queue.enqueue(batch);
        }
    }

    fn switch_reporter(&mut self, world_id: &str) {
        let (reporter, unsent) = self.prepared_reporters.remove(world_id).unwrap_or_default();
        let previous = std::mem::replace(&mut self.context.reporter, reporter);
        let unused = std::mem::take(&mut self.prepared_reporters).into_values();
        let retired = previous.into_iter().chain(unused.filter_map(|(reporter, _)| reporter));
        // Whatever this fails to deliver is stored with the previous world.
        self.context.platform.retire_reporters(retired.map(|reporter| reporter.queue).collect());
        self.send_reports(unsent);
        self.update_bank_status();
    }

    fn update_bank_status(&mut self) {
        let reporter = self.context.reporter.as_ref();
        self.session.set_bank_status(BankStatus {
            selected: format_location(self.context.bank.location()),
            is_shared: is_shared(self.context.bank.location()),
            reporting: reporter.and_then(|reporter| format_location(&reporter.location)),
            delivery_error: reporter.and_then(|reporter| reporter.queue.get_failure()),
            is_full: reporter.is_some_and(|reporter| reporter.queue.is_full()),
        });
    }

    fn start_task(&self, id: TaskId, task: Task) {
        let context = self.context.clone();
        self.handle.spawn(
            async move || context.run_task(task).await,
            move |host, result| {
                let output = result.map(|result| host.apply_task_result(result));
                host.session.complete_task(id, output, &H::Platform::read_clock);
            },
        );
    }

    fn apply_task_result(&mut self, result: TaskResult) -> TaskOutput {
        match result {
            TaskResult::Output(output) => output,
            TaskResult::World(prepared) => {
                let PreparedWorld { world, notice, reporter, unsent, .. } = *prepared;
                self.prepared_reporters.insert(world.id.clone(), (reporter, unsent));
                TaskOutput::World { world: Box::new(world), notice }
            }
            TaskResult::BankSelected(bank) => {
                self.context.bank = bank;
                TaskOutput::Done
            }
        }
    }
}
