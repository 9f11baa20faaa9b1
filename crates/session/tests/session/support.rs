//! Drives a session with JSON requests and reads its frames, as a page does.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_session::memory_host::{MemoryHost, MemoryStore};
use refugium_session::protocol::request::parse_request;
use refugium_simulation::run::Run;
use serde_json::{Value, json};

pub const ANIMALS: &str = "world = 'animals'\nwidth = 24\nheight = 16";
pub const CELLS: &str = "world = 'cells'\nwidth = 24\nheight = 16";
/// Its one cell starves.
pub const STARVING: &str =
    "world = 'cells'\nwidth = 9\nheight = 9\nrules.grow_every = 1000\nstart = { food = 0, count = 1 }";

pub struct TestLab {
    host: MemoryHost,
    /// The latest of each part of the frames so far.
    page: Value,
    pixels: Vec<[u8; 4]>,
}

impl TestLab {
    pub fn start(scenario: &str) -> TestLab {
        TestLab::start_with_store(scenario, MemoryStore::default())
    }

    pub fn start_with_store(scenario: &str, store: MemoryStore) -> TestLab {
        let config = ScenarioConfig::parse("test", scenario).unwrap();
        let run = Run::from_config(&config, &BuiltInResources, Draw::Founders, 1).unwrap();
        TestLab { host: MemoryHost::with_store(run, store), page: json!({}), pixels: Vec::new() }
    }

    /// Starts another lab on a copy of the store, as after SIGKILL.
    pub fn restart(&self) -> TestLab {
        TestLab::start_with_store(CELLS, self.store.clone())
    }

    pub fn send(&mut self, request: Value) {
        self.host.send_request(parse_request(&request.to_string()).unwrap());
    }

    /// Returns the message of the command's error, once the command and any seek have finished.
    pub fn try_command(&mut self, command: Value) -> Option<String> {
        self.replies.clear();
        self.send(json!({ "type": "command", "id": 1, "command": command }));
        self.poll_until(|lab| !lab.replies.is_empty());
        let problem = self.replies.remove(0).problem;
        while !self.read_page()["status"]["seeking"].is_null() {}
        problem.map(|problem| problem.message)
    }

    pub fn run_command(&mut self, command: Value) {
        assert_eq!(self.try_command(command), None);
    }

    pub fn seek(&mut self, tick: u64) {
        self.run_command(json!({ "do": "seek", "tick": tick, "pause": true }));
    }

    pub fn remove_all(&mut self) {
        let area = self.history().run().world().area();
        self.run_command(json!({ "do": "remove", "area": area }));
    }

    pub fn place(&mut self, x: u32, y: u32, species: Option<&str>) {
        let area = json!({ "x": x, "y": y, "width": 3, "height": 3 });
        self.run_command(json!({ "do": "place", "area": area, "species": species }));
    }

    pub fn poll_until(&mut self, predicate: impl Fn(&TestLab) -> bool) {
        for _ in 0..100_000 {
            if predicate(self) {
                return;
            }
            self.host.poll();
        }
        panic!("the condition does not hold after 100,000 polls");
    }

    pub fn wait(&mut self, seconds: u64) {
        let deadline = self.now.get() + Duration::from_secs(seconds);
        self.poll_until(|lab| lab.now.get() >= deadline);
    }

    /// Asks for two frames, so that everything which is due has been sent.
    pub fn read_page(&mut self) -> Value {
        for _ in 0..2 {
            self.merge_frame();
            self.send(json!({ "type": "ready" }));
            self.host.poll();
        }
        self.merge_frame();
        self.page.clone()
    }

    /// Returns null if the form has no such field.
    pub fn read_setting(&mut self, key: &str) -> Value {
        let page = self.read_page();
        let settings = page["world_info"]["settings"].as_array().unwrap();
        settings.iter().find(|setting| setting["key"] == key).cloned().unwrap_or_default()
    }

    /// Shows the whole world with a pixel for each square, and returns those pixels and the legend's keys.
    pub fn read_map(&mut self, colouring: &str, highlighted_task: Option<u8>) -> (Vec<[u8; 4]>, Vec<Value>) {
        let area = self.history().run().world().area();
        let view = json!({ "area": area, "pixels_per_square": 1, "colouring": colouring, "highlighted_task": highlighted_task });
        self.send(json!({ "type": "view", "view": view }));
        let keys = self.read_page()["legend"]["keys"].as_array().unwrap().clone();
        (self.pixels.clone(), keys.iter().map(|key| key["label"].clone()).collect())
    }

    pub fn get_checksum(&self) -> String {
        self.history().run().world().checksum()
    }

    pub fn get_world_id(&self) -> String {
        self.session.world().id.clone()
    }

    pub fn get_season(&self) -> u64 {
        self.session.world().origin.season
    }

    fn merge_frame(&mut self) {
        let Some(bytes) = self.host.last_frame.take() else { return };
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (header, pixels) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let Ok(Value::Object(frame)) = serde_json::from_slice(header) else {
            panic!("the header is no object")
        };
        let pixel_count =
            frame["patch"]["columns"].as_u64().unwrap() * frame["patch"]["rows"].as_u64().unwrap();
        self.pixels = pixels.as_chunks().0[..pixel_count as usize].to_vec();
        for (key, value) in frame {
            if !value.is_null() || !["world_info", "overview"].contains(&key.as_str()) {
                self.page[key] = value;
            }
        }
    }
}

impl Deref for TestLab {
    type Target = MemoryHost;

    fn deref(&self) -> &MemoryHost {
        &self.host
    }
}

impl DerefMut for TestLab {
    fn deref_mut(&mut self) -> &mut MemoryHost {
        &mut self.host
    }
}
